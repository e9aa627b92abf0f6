"""Finds the line that names the columns."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise, zip_longest

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.sheets.grid import Grid
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.tables import AS_ABOVE, Cell, Row, Table, UnreadableFile, without_text_marks

MAX_TITLE_LINES = 200
_MAX_FILTER_LINES = 10


@dataclass(frozen=True)
class Header:
    """A table's header. `positions` has the index in `cells` of each column that was asked for."""

    table: Table
    line: int
    cells: list[str]
    positions: list[int]
    titles: list[Row]

    def rows_below(self) -> Iterator[Row]:
        return dropwhile(lambda row: row[0] <= self.line, self.table.rows())


def plain(cell: Cell) -> str:
    """Returns a cell's text in lower case, without accents, and with single spaces."""
    text = spelled(cell)
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def spelled(cell: Cell) -> str:
    """Returns a cell's text on one line."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(without_text_marks(str(cell)).replace("_x000D_", " ").split())


def find_header(grid: Grid, columns: Sequence[str]) -> Header:
    """Returns the first line that names all the columns. Only one sheet may have such a line."""
    found: list[Header] = []
    passed: list[tuple[Table, Row]] = []
    failures: list[UnreadableFile] = []
    for table in grid.tables:
        above: list[Row] = []
        try:
            row = _first_with(table, columns, above)
        except UnreadableFile as failure:
            # Another separator, or another sheet, may have the table.
            failures.append(failure)
            continue
        if row is None:
            passed += [(table, each) for each in above]
            continue
        line, cells = row
        names = list(map(spelled, cells))
        found.append(Header(table, line, names, [_position(grid.name, line, names, each) for each in columns], above))
        if table.sheet is None:
            return found[0]
    if failures:
        raise UnreadableFile(failures[0].message + (" Or give `sheet`, to read another." if found else ""))
    if not found:
        raise _missing(grid, columns, passed)
    if len(found) > 1:
        sheets = ", ".join(repr(header.table.sheet) for header in found)
        raise UnreadableFile(f"Several sheets of {grid.name} have these columns: {sheets}. Give `sheet`.")
    return found[0]


def _first_with(table: Table, columns: Sequence[str], above: list[Row]) -> Row | None:
    """Returns the header that has all the columns, and adds the rows before it to `above`."""
    wanted = set(map(plain, columns))
    rows = islice(table.rows(), MAX_TITLE_LINES)
    for line, found in rows:
        cells = [above[-1][1][index] if cell == AS_ABOVE and table.sheet else cell for index, cell in enumerate(found)]
        if wanted <= set(map(plain, cells)):
            *titles, header = _down_to_header((line, cells), rows, wanted)
            above += titles
            return header
        above.append((line, cells))
    # A header may have two lines, with each name on only one of them.
    for index, ((_, upper), (line, lower)) in enumerate(pairwise(above)):
        cells = [low or up for up, low in zip_longest(upper, lower, fillvalue="")]
        if wanted <= set(map(plain, cells)) and not any(map(readings, lower)):
            del above[index + 1 :]
            return line, cells
    return None


def _down_to_header(first: Row, below: Iterator[Row], wanted: set[str]) -> list[Row]:
    """Returns the rows from `first` to the header. A title, such as a list of filters, may name the columns too."""
    positions = [index for index, cell in enumerate(first[1]) if plain(cell) in wanted]
    rows = [first]
    for line, cells in islice(below, _MAX_FILTER_LINES):
        rows.append((line, cells))
        in_place = [cells[each] for each in positions if each < len(cells)]
        if wanted <= set(map(plain, cells)) and not wanted <= set(map(plain, in_place)):
            return rows
        if any(map(readings, in_place)):
            break
    return [first]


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
    for table, (line, cells) in rows:
        is_one_text = table.sheet is None and len(cells) == 1 and "  " in str(cells[0])
        if is_one_text and len(wanted) > 1 and all(f" {name} " in f" {plain(cells[0])} " for name in wanted):
            return UnreadableFile(
                f"Line {line} of {grid.name} has its columns lined up with spaces, which is not read. Export it as "
                "CSV, or import it into a spreadsheet program as fixed-width text and save it as .xlsx."
            )
    table, (line, cells) = max(rows, key=likeness)
    names = [spelled(cell)[:60] for cell in cells if cell != ""][:100]
    column = next(column for column in columns if plain(column) not in map(plain, cells))
    message, suggestions, valid = unknown_name("column", column, names)
    place = f"line {line}" if table.sheet is None else f"line {line} of the sheet {table.sheet!r}"
    if len(grid.sheet_names) > 1:
        message += f" To read another sheet, give `sheet`: {', '.join(grid.sheet_names)}."
    return ToolError(
        "invalid_argument", f"The header of {grid.name} seems to be {place}. {message}", suggestions, valid
    )
