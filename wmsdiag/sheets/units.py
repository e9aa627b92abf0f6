"""Refuses to add up quantities of one item that are in different units."""

from collections.abc import Sequence

from wmsdiag.sheets.keys import key_text
from wmsdiag.sheets.numbers import Number
from wmsdiag.sheets.tables import AS_ABOVE, Cell, UnreadableFile, quoted


class Units:
    """Remembers each key's unit in one value column."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._spellings: dict[Cell, str] = {"": "", AS_ABOVE: ""}
        self._unit_of: dict[str, str] = {}

    def check(
        self, lines: Sequence[int], keys: Sequence[str], units: Sequence[Cell], numbers: Sequence[Number]
    ) -> None:
        for cell in set(units).difference(self._spellings):
            self._spellings[cell] = key_text(cell).upper().rstrip(".")
        for line, key, unit, number in zip(lines, keys, map(self._spellings.__getitem__, units), numbers, strict=True):
            if unit and number and self._unit_of.setdefault(key, unit) != unit:
                raise UnreadableFile(
                    f"Line {line} of {self._name} counts in {quoted(unit)}, and an earlier row with the same key in "
                    f"{quoted(self._unit_of[key])}, so they cannot be added. Export the quantities in one unit, or add "
                    "the unit's column to `keys`. If that column is not the quantity's unit, rename it."
                )
