"""Decides which of the WMS's values a file means by `000123`, `ab-1` or `AB-1 `.

A value that the WMS has exactly so means itself. Any other means the one value that it equals but for spaces, then
case, then accents, then leading zeros. If there are several, it is not guessed.
"""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse
from types import MappingProxyType

from wmsdiag.analysis.reconciliation.ledger import key_of, parts_of


def _without_spaces(text: str) -> str:
    return " ".join(text.split())


def _in_one_case(text: str) -> str:
    return _without_spaces(text).upper()


def without_accents(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each))


def _in_plain_letters(text: str) -> str:
    upper = _in_one_case(text)
    return upper if upper.isascii() else without_accents(upper)


def loosely(text: str) -> str:
    """Returns what all the spellings of a code have in common."""
    plain = text.upper()
    if " " in plain or not (plain.isascii() and plain.isprintable()):
        plain = _in_plain_letters(text)
    return plain.lstrip("0") or plain[:1]


# From the strictest to the loosest, each by what it ignores last.
_FORMS: MappingProxyType[str, Callable[[str], str]] = MappingProxyType(
    {"spaces": _without_spaces, "case": _in_one_case, "accents": _in_plain_letters, "leading zeros": loosely}
)


class Spellings:
    """The values that the WMS has for one text field."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values: set[str] = set()
        # By their loose form: the values that differ from it, joined to save memory.
        self._others: dict[str, str] = {}
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        for value in values:
            if value not in self._values:
                self._values.add(value)
                loose = loosely(value)
                if loose in self._others and loose != value:
                    self._others[loose] = key_of((self._others[loose], value))
                elif loose != value:
                    self._others[loose] = value

    def without(self, values: Iterable[str]) -> "Spellings":
        return Spellings(self._values.difference(values))

    def __contains__(self, text: str) -> bool:
        return text in self._values

    def unknown(self, texts: Iterable[str]) -> Iterator[str]:
        """Yields the texts that the WMS does not have exactly so."""
        return filterfalse(self._values.__contains__, texts)

    def like(self, text: str) -> Sequence[str]:
        """Returns the values that differ from a text at most in spaces, case, accents and leading zeros."""
        return self._of_form(loosely(text))

    def lookalikes(self) -> list[Sequence[str]]:
        """Returns each set of values that differ only so."""
        return [alike for alike in map(self._of_form, self._others) if len(alike) > 1]

    def _of_form(self, loose: str) -> list[str]:
        alike = [loose] if loose in self._values else []
        if loose in self._others:
            alike += parts_of(self._others[loose])
        return alike

    def meant_by(self, text: str) -> tuple[Collection[str], str | None]:
        """Returns the values that a text could mean, and what has to be ignored for that. An unknown one is itself."""
        if text not in self._values and (alike := self.like(text)):
            # A short cut for what is by far the commonest case.
            if len(alike) == 1 and alike[0].lstrip("0") == text.lstrip("0"):
                return alike, "leading zeros"
            for ignored, form in _FORMS.items():
                wanted = form(text)
                if found := [value for value in alike if form(value) == wanted]:
                    return found, ignored
        return (text,), None
