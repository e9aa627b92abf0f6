"""Reads the quantities of one file, which must all have the same decimal mark."""

from collections.abc import Iterable, Iterator, Sequence

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.numbers import Mark, Quantity, plain_decimals, readings, usual_reading
from wmsdiag.sheets.tables import AS_ABOVE, NOT_CALCULATED, Cell, UnreadableFile, is_error, quoted

# A merged quantity counts once, and a dash is how accountants write nothing.
_EMPTY = frozenset(["", AS_ABOVE, "-", "\N{EN DASH}", "\N{EM DASH}", "NULL", '=""'])
_NAMES = {".": "point", ",": "comma"}
_REMEMBERED = 10_000
NOTHING = Quantity(0, notes=("empty_value",))


def is_empty(cell: Cell) -> bool:
    return cell in _EMPTY


class Quantities:
    """Reads cells with the decimal mark that was given, or else with that of the first number that can have only one.

    Only the value columns settle the mark. Files with semicolons have either, and so do other columns' codes and dates.
    """

    def __init__(self, name: str, header: Header, positions: Sequence[int], given: Mark | None) -> None:
        self.mark = given
        self._name = name
        self._header = header
        self._positions = positions
        self._reason = f"`decimal` is {given!r}"
        self._known: dict[Cell, Quantity] = {}

    def read_all(self, column: Sequence[Cell]) -> list[Quantity] | None:
        """Reads many cells at once. Returns None if one is no number, or raises the question of the mark."""
        known = self._known
        if len(known) > _REMEMBERED:
            known.clear()
        # As a dictionary's key, True is 1.
        if self._header.table.sheet is not None and bool in map(type, column):
            return None
        new = set(column).difference(known)
        if self.mark:
            known.update(plain_decimals([cell for cell in new if isinstance(cell, str)], self.mark))
        for cell in new.difference(known):
            quantity = self._certain(cell)
            if quantity is None:
                return None
            known[cell] = quantity
        return list(map(known.__getitem__, column))

    def _certain(self, cell: Cell) -> Quantity | None:
        if cell in _EMPTY:
            return NOTHING
        if isinstance(cell, str):
            if cell.isdecimal() and len(cell) <= 30:
                return Quantity(int(cell))
            if self.mark and (usual := usual_reading(cell, self.mark)):
                return usual
        found = readings(cell)
        if self.mark:
            return found.get(self.mark)
        return found["."] if len(found) == 2 and found["."] == found[","] else None

    def read(self, line: int, position: int, cell: Cell) -> Quantity:
        """Reads a cell, or says why it cannot be read."""
        if certain := self._certain(cell):
            return certain
        found = readings(cell)
        place = f"Line {line} of {self._name} has {quoted(cell)} in {self._header.cells[position]!r}"
        if not found:
            raise UnreadableFile(f"{place}, {_why_no_number(cell)}")
        if self.mark is None:
            self._settle([(line, cell)] if len(found) == 1 else self._texts_with_marks())
        if self.mark is None:
            raise UnreadableFile(
                f"{place}, which is {found['.'].number} with a decimal point and {found[','].number} with a decimal "
                'comma. No other quantity shows which the file has. Give `decimal`: "." or ",".'
            )
        if self.mark not in found:
            raise UnreadableFile(
                f"{place}, which cannot have a decimal {_NAMES[self.mark]}, but {self._reason}. Correct one of the two."
            )
        return found[self.mark]

    def _settle(self, cells: Iterable[tuple[int, Cell]]) -> None:
        for line, cell in cells:
            found = readings(cell)
            if len(found) == 1:
                [self.mark] = found
                self._reason = f"line {line} has {quoted(cell)}"
                return

    def _texts_with_marks(self) -> Iterator[tuple[int, str]]:
        for line, cells in self._header.rows_below():
            for position in self._positions:
                cell = cells[position] if position < len(cells) else ""
                if isinstance(cell, str) and ("." in cell or "," in cell):
                    yield line, cell


def _why_no_number(cell: Cell) -> str:
    if cell == NOT_CALCULATED:
        return "which stands for a formula with no result. Recalculate the workbook in a spreadsheet, and save it."
    if is_error(cell):
        return "which is a spreadsheet's error. Correct the cell, or remove the row."
    if not isinstance(cell, str | bool | float):
        return "which is a date or a time. A spreadsheet may have made it of a number: export the file again."
    return "which is not a number. Correct the cell, or remove the row."
