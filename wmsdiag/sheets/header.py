"""Finds the line that names the columns."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.sheets.grid import Grid
from wmsdiag.sheets.tables import Cell, Row, Table, UnreadableFile

MAX_TITLE_LINES = 200


@dataclass(frozen=True)
class Header:
    """A table's header. `positions` has the index in `cells` of each column that was asked for."""

    table: Table
    line: int
    cells: list[str]
    positions: list[int]


def plain(cell: Cell) -> str:
    """Returns a cell's text in lower case, without accents, and with single spaces."""
    letters = unicodedata.normalize("NFKD", spelled(cell)).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def spelled(cell: Cell) -> str:
    """Returns a cell's text on one line."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(str(cell).split())


def find_header(grid: Grid, columns: Sequence[str]) -> Header:
    """Returns the first line that names all the columns. Only one sheet may have such a line."""
    wanted = set(map(plain, columns))
    found: list[tuple[Table, Row]] = []
    near: list[tuple[Table, Row]] = []
    for table in grid.tables:
        for row in islice(table.rows(), MAX_TITLE_LINES):
            if wanted <= set(map(plain, row[1])):
                found.append((table, row))
                break
            near.append((table, row))
        if found and table.sheet is None:
            break
    if not found:
        raise _missing(grid, columns, near)
    if len(found) > 1:
        sheets = ", ".join(repr(table.sheet) for table, _ in found)
        raise UnreadableFile(f"Several sheets of {grid.name} have these columns: {sheets}. Give `sheet`.")
    table, (line, cells) = found[0]
    names = list(map(spelled, cells))
    return Header(table, line, names, [_position(grid.name, line, names, column) for column in columns])


def _position(name: str, line: int, names: list[str], column: str) -> int:
    alike = [index for index, each in enumerate(names) if plain(each) == plain(column)]
    exact = [index for index in alike if names[index] == column]
    positions = exact or alike
    if len(positions) > 1:
        raise UnreadableFile(
            f"Line {line} of {name} has {len(positions)} columns named {column!r}. Rename all but one."
        )
    return positions[0]


def _missing(grid: Grid, columns: Sequence[str], rows: list[tuple[Table, Row]]) -> ToolError:
    wanted = set(map(plain, columns))

    def likeness(candidate: tuple[Table, Row]) -> tuple[int, int]:
        texts = {plain(cell) for cell in candidate[1][1] if isinstance(cell, str) and any(map(str.isalpha, cell))}
        return len(wanted & texts), len(texts)

    rows = [(table, (line, cells)) for table, (line, cells) in rows if any(cell != "" for cell in cells)]
    if not rows:
        return UnreadableFile(f"{grid.name} has no cells to read. Export it again.")
    table, (line, cells) = max(rows, key=likeness)
    names = [spelled(cell)[:60] for cell in cells if cell != ""][:100]
    column = next(column for column in columns if plain(column) not in map(plain, cells))
    message, suggestions, valid = unknown_name("column", column, names)
    place = f"line {line}" if table.sheet is None else f"line {line} of the sheet {table.sheet!r}"
    return ToolError(
        "invalid_argument", f"The header of {grid.name} seems to be {place}. {message}", suggestions, valid
    )
