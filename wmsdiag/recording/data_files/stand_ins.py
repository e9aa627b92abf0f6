"""Replaces the cells of a data file that a call does not compare.

No name says what such a cell holds: a title, or a column called `Kunde`, may name a person. So none is kept. The reader
tells totals and footers from items by these cells, so a stand-in keeps what it goes by: whether a cell is a number
or has words or digits, whether it equals another, and the words that make it a label.
"""

import re

from wmsdiag.sheets.header import plain, spelled
from wmsdiag.sheets.labels import Label, is_footer, is_footer_word, is_scope, label_of, subject_of
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.tables import Cell, is_error

_STAND_IN = re.compile(r"(Total )?«(masked [a-z]+)? ?\d*»:?")
# The heading of a group may end with the number of its rows.
_COUNTED = re.compile(r"(?P<name>.+) (?P<count>\(\d{1,5}\))")
_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_AS_LETTERS = str.maketrans("1234567890", "abcdefghij")
# It tells Excel the separator.
_DECLARATION = re.compile(r"sep=.?", re.IGNORECASE)
_MAX_LABEL_LENGTH = 200


class StandIns:
    """The stand-ins of one file. They are counted off, and so say nothing of what they replace."""

    def __init__(self) -> None:
        self._by_cell: dict[Cell, Cell] = {}
        # By their plain text: what the file's keys have become.
        self._keys: dict[str, Cell] = {}
        self._numbers: dict[str, int] = {}
        self._figures: dict[str, str] = {}

    def add_key(self, key: str, private: str) -> None:
        """Takes note of a key, which the label of a subtotal may repeat."""
        self._keys[plain(key)] = private

    def of(self, cell: Cell) -> Cell:
        if cell not in self._by_cell:
            self._by_cell[cell] = self._made_for(cell)
        return self._by_cell[cell]

    def _made_for(self, cell: Cell) -> Cell:
        text = spelled(cell)
        if not _WORD.search(text) or is_error(cell) or _STAND_IN.fullmatch(text) or _DECLARATION.fullmatch(text):
            return cell
        if label_of(cell) is Label.PHRASE and not is_scope(subject := subject_of(cell)):
            return f"Total {self._keys.get(subject) or self._numbered(subject)}"
        if any(_role(text)):
            return _label_alone(text[:_MAX_LABEL_LENGTH])
        if counted := _COUNTED.fullmatch(text):
            return f"{self.of(counted['name'])} {counted['count']}"
        if readings(cell) and not any(map(str.isalpha, text)):
            return self._figures.setdefault(text, f"{len(self._figures) + 1:07}")
        if not isinstance(cell, str):
            return f"«{self._number(text)}»"
        return self._numbered(plain(cell)) + (":" if text.endswith(":") else "")

    def _numbered(self, text: str) -> str:
        """Texts that differ only in their digits, as the titles of pages do, get stand-ins that differ only so."""
        parts = []
        if any(map(str.isalpha, text)):
            words = self._number(_DIGITS.sub("", text))
            parts.append(f"masked {str(words).translate(_AS_LETTERS)}")
        if _DIGITS.search(text):
            parts.append(str(self._number(text)))
        return f"«{' '.join(parts)}»"

    def _number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers) + 1)


def _role(text: str) -> tuple[Label | None, bool, bool, bool]:
    label = label_of(text)
    return label, label is Label.PHRASE and is_scope(subject_of(text)), is_footer(text), is_footer_word(text)


def _label_alone(text: str) -> str:
    """Blots out each word that a label can do without: `Printed by Jane Doe` becomes `Printed by x x`."""
    role = _role(text)
    for word in reversed(list(_WORD.finditer(text))):
        blot = "0" if word[0][0].isdigit() else "x"
        blotted = text[: word.start()] + blot + text[word.end() :]
        if _role(blotted) == role:
            text = blotted
    return text
