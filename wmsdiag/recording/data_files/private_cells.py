"""Decides what each cell of a data file becomes."""

from dataclasses import dataclass

from wmsdiag.privacy.policy import Policy
from wmsdiag.recording.data_files.stand_ins import StandIns
from wmsdiag.sheets.header import plain
from wmsdiag.sheets.keys import key_text
from wmsdiag.sheets.labels import is_unit_column
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.quantities import is_empty
from wmsdiag.sheets.tables import AS_ABOVE, Cell, Row, has_text_marks

# A longer text in a column of units is something else.
_MAX_UNIT_LENGTH = 12


@dataclass(frozen=True)
class Columns:
    """Where a table has what a call compares. Without a header, `keys` and `values` are empty."""

    header_line: int
    names: list[str]
    # The names that the call gives, or may have meant.
    wanted: list[str]
    keys: list[int]
    values: list[int]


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
        self._redacted: dict[tuple[str, Cell], Cell] = {}

    def rows(self, rows: list[Row], columns: Columns) -> list[Row]:
        wanted = set(map(plain, columns.wanted))
        units = {position for position, name in enumerate(columns.names) if is_unit_column(name)}
        private = []
        for line, cells in rows:
            is_below = 0 < columns.header_line < line
            row = []
            for position, cell in enumerate(cells):
                name = columns.names[position] if is_below and position < len(columns.names) else ""
                new = self._compared(cell, position, columns) if is_below else None
                if new is None and (cell == "" or plain(cell) in wanted):
                    new = cell
                if new is None:
                    is_unit = position in units and (line == columns.header_line or _may_be_unit(cell, is_below))
                    new = self._other(name, cell, is_needed=is_unit)
                row.append(new)
            private.append((line, row))
        return private

    def _compared(self, cell: Cell, position: int, columns: Columns) -> Cell | None:
        """Returns what a key or a quantity becomes, and None for any other cell."""
        if position in columns.keys:
            key = key_text(cell)
            private = self._keys[columns.keys.index(position)].get(key)
            if private == key or cell == AS_ABOVE:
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
        if (name, cell) not in self._redacted:
            hidden = self._policy.field(name, cell) if isinstance(cell, str | int) else cell
            self._redacted[name, cell] = self._policy.error(hidden) if isinstance(hidden, str) else hidden
        return self._redacted[name, cell]


def _may_be_unit(cell: Cell, is_below_header: bool) -> bool:
    return is_below_header and isinstance(cell, str) and len(cell) <= _MAX_UNIT_LENGTH and " " not in cell
