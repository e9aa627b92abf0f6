"""Decides what each cell of a data file becomes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from wmsdiag.privacy.policy import Policy
from wmsdiag.recording.data_files.stand_ins import StandIns
from wmsdiag.sheets.header import plain, spelled
from wmsdiag.sheets.keys import DITTO_MARKS, key_text
from wmsdiag.sheets.labels import is_description_column, is_unit_column
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.quantities import is_empty
from wmsdiag.sheets.tables import Cell, Row, has_text_marks

# A longer text in a column of units is something else.
_MAX_UNIT_LENGTH = 12
# A quantity that the reader refuses, such as `1.2.3`, `12 CR` or a date. A report of that needs the cell.
_ODD_QUANTITY = re.compile(r"\W*\d[\d\W]{0,20}(\w{1,3}\W*)?")


@dataclass(frozen=True)
class Columns:
    """Where a table has what a call compares. Without a header, `keys` and `values` are empty."""

    header_line: int
    names: list[str]
    # The names that the call gives, or may have meant.
    wanted: list[str]
    keys: list[int]
    values: list[int]
    # The rows whose cells seem to be in the wrong columns, so that a phone number may stand where the quantity should.
    shifted_lines: frozenset[int] = frozenset()


class PrivateCells:
    """Keeps a file's quantities, and its keys as the WMS's rows are kept.

    If the policy masks anything, every other cell gets a stand-in. Otherwise it loses only secrets and identities.
    """

    def __init__(self, policy: Policy, file_name: str, keys: list[dict[str, str]]) -> None:
        """`keys` has, for each key column, what each of its keys becomes."""
        self._policy = policy
        self._file_name = file_name
        self._keys = keys
        self._masks = policy.masks_personal or bool(policy.patterns)
        self._stand_ins = StandIns()
        for column in keys:
            for key, private in column.items():
                self._stand_ins.add_key(key, private)

    def rows(self, rows: list[Row], columns: Columns) -> list[Row]:
        wanted = set(map(plain, columns.wanted))
        units = {position for position, name in enumerate(columns.names) if is_unit_column(name)}

        def above(position: int, cell: Cell, *, is_header: bool) -> Cell:
            if cell == "" or plain(cell) in wanted:
                return cell
            # The reader tells items apart by such a column.
            if self._masks and is_header and is_description_column(spelled(cell)):
                return f"«description {position + 1}»"
            return self._other("", cell, is_needed=is_header and position in units)

        # A column repeats its cells. To a cache that ignores types, True is 1.
        @lru_cache(maxsize=None, typed=True)
        def below(position: int, cell: Cell) -> Cell:
            if (compared := self._compared(cell, position, columns)) is not None:
                return compared
            name = columns.names[position] if position < len(columns.names) else ""
            if cell == "" or plain(cell) == plain(name):
                return above(position, cell, is_header=True)
            is_unit = position in units and isinstance(cell, str) and len(cell) <= _MAX_UNIT_LENGTH
            is_quantity = position in columns.values and bool(_ODD_QUANTITY.fullmatch(spelled(cell)))
            return self._other(name, cell, is_needed=is_unit or is_quantity)

        private = []
        for line, cells in rows:
            if 0 < columns.header_line < line and not (self._masks and line in columns.shifted_lines):
                row = [below(position, cell) for position, cell in enumerate(cells)]
            else:
                is_header = line == columns.header_line
                row = [above(position, cell, is_header=is_header) for position, cell in enumerate(cells)]
            private.append((line, row))
        return private

    def sheet_name(self, name: str, number: int, *, is_read: bool) -> str:
        """The name of the sheet that is read is part of the answer. Any other may name a customer."""
        if self._masks and not is_read:
            return f"«sheet {number}»"
        return self._policy.text(name)

    def _compared(self, cell: Cell, position: int, columns: Columns) -> Cell | None:
        """Returns what a key or a quantity becomes, and None for any other cell."""
        if position in columns.keys:
            key = key_text(cell)
            private = self._keys[columns.keys.index(position)].get(key)
            if private == key or cell in DITTO_MARKS:
                return cell
            if private is not None:
                return f"'{private}" if has_text_marks(cell) else private
        elif position in columns.values and (is_empty(cell) or readings(cell)):
            return cell
        return None

    def _other(self, name: str, cell: Cell, *, is_needed: bool) -> Cell:
        if self._masks and not is_needed:
            stand_in = self._stand_ins.of(cell)
            if stand_in != cell:
                self._policy.account.masked.add(f"what is not compared of {self._file_name}")
            return stand_in
        text = cell if isinstance(cell, str) else spelled(cell)
        hidden = self._policy.error(self._policy.field(name, text))
        return cell if hidden == text else hidden
