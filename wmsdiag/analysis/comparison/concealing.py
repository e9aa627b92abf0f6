"""Keeps the secrets and the masked fields of both profiles out of a comparison."""

import re
from collections.abc import Sequence

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.privacy.masking import Masker
from wmsdiag.privacy.pseudonyms import PSEUDONYM, Pseudonyms
from wmsdiag.privacy.secrets import MIN_LENGTH_IN_RESULTS, Secrets
from wmsdiag.wms.contract import REDACTED

_REDACTED = re.compile(REDACTED)
_CONCEALED = re.compile(f"{REDACTED}|{PSEUDONYM.pattern}")
# Remembering a value, to mask it where it is quoted, takes memory.
_MAX_REMEMBERED_ROWS = 50_000
_MAX_SAMPLES = 20_000


class Concealer:
    """What either profile hides is hidden on both sides, because the two often hold the same data."""

    def __init__(self, secrets: Sequence[Secrets], patterns: Sequence[str]) -> None:
        self._secrets = secrets
        self._patterns = patterns
        self._pseudonyms = Pseudonyms()
        self._rows = 0
        self._samples: tuple[set[str], set[str]] = (set(), set())
        # Of the samples, those that both sides have. And some pseudonyms that were not made here.
        self._shared: set[str] = set()
        self._received: set[str] = set()
        # Pseudonyms depend on a key, and a dump may come from a machine with another. One that both sides have
        # shows that the key is the same, and only then do two that differ stand for different values.
        self.has_one_key = False

    def masked(self, rows: list[Object]) -> list[Object]:
        """The rows with a pseudonym for each text of a masked field."""
        if not self._patterns:
            return rows
        self._rows += len(rows)
        if len(self._received) < _MAX_SAMPLES:
            self._received.update(PSEUDONYM.findall(compact(rows)))
        masker = Masker(self._patterns, self._pseudonyms if self._rows <= _MAX_REMEMBERED_ROWS else Pseudonyms())
        # Quotations are left for `text`: here, they would depend on which rows came first.
        return [
            {
                name: masker.fields(value, name) if masker.covers(name) or _has_members(value) else value
                for name, value in row.items()
            }
            for row in rows
        ]

    def observe(self, side: int, text: str) -> None:
        """Takes note of the pseudonyms in a text of side 0 or side 1."""
        found = PSEUDONYM.findall(text)
        self._shared |= self._samples[1 - side].intersection(found)
        if len(self._samples[side]) < _MAX_SAMPLES:
            self._samples[side].update(found)
        # One that was made here for both sides says nothing of the key of those that came masked.
        self.has_one_key = bool(self._shared & self._received if self._received else self._shared)

    def text(self, text: str) -> str:
        """A text as it may be shown."""
        return self._pseudonyms.in_text(self.without_secrets(text))

    def without_secrets(self, text: str) -> str:
        for secrets in self._secrets:
            text = secrets.redact(text, MIN_LENGTH_IN_RESULTS)
        return text

    def may_be_equal(self, before: str, after: str) -> bool:
        """Whether two texts differ only where one of them is concealed."""
        marks = _CONCEALED
        if self.has_one_key and PSEUDONYM.search(before) and PSEUDONYM.search(after):
            marks = _REDACTED
        return _fits(marks.split(before), after) or _fits(marks.split(after), before)

    def is_unmatchable(self, code: str) -> bool:
        """Whether the other side could have this code under another spelling."""
        return REDACTED in code or (not self.has_one_key and bool(PSEUDONYM.search(code)))


def is_concealed(text: str) -> bool:
    """Whether some of a text is redacted or masked."""
    return REDACTED in text or bool(PSEUDONYM.search(text))


def _has_members(value: object) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, str) and value.startswith(("{", "[", "<")))


def _fits(pieces: list[str], text: str) -> bool:
    """Whether the text is these pieces with anything between them."""
    if len(pieces) == 1 or not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.endswith(pieces[-1], position)
