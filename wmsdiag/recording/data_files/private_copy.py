"""Makes the copy of a data file that a recording may keep, and checks that it is read as the file was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.policy import Policy
from wmsdiag.recording.data_files import contents, side_calls
from wmsdiag.recording.data_files.keys import ReadRows, Unmatchable, private_keys
from wmsdiag.recording.data_files.private_cells import Columns, PrivateCells
from wmsdiag.recording.data_files.side_calls import SMALLER_FILE, NotKept
from wmsdiag.recording.interactions import SideCall
from wmsdiag.sheets.extract import Extract, read_extract
from wmsdiag.sheets.grid import Grid, read_grid
from wmsdiag.sheets.header import MAX_TITLE_LINES, Header, find_header, spelled
from wmsdiag.sheets.keys import key_text
from wmsdiag.sheets.labels import is_footer, label_of
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.numbers import Number, readings
from wmsdiag.sheets.tables import Row, Table

MAX_CELLS = 100_000
_MASK_LESS = "Compare by other fields, or hide less with `mask` and `mask_personal`."


@dataclass(frozen=True)
class _Part:
    """A table that the copy is to have."""

    table: Table
    rows: list[Row]
    columns: Columns


def with_private_copy(policy: Policy, reading: SideCall, replies: Sequence[ReadRows]) -> SideCall:
    """Returns a reading as it may be stored. If it can have no copy, it has the error that says why.

    A file that cannot even be split into cells cannot be checked, so only the reader's error is kept of it.
    """
    if not reading.answer:
        return reading
    file = side_calls.file_in(reading.answer)
    try:
        content, has_masked_keys = _copy(policy.for_data_files(), side_calls.question_of(reading), file, replies)
    except ToolError as error:
        return replace(reading, answer=None, error=error.to_json())
    answer: Object = {"name": policy.text(file.name), "content": content}
    if has_masked_keys or side_calls.has_masked_keys(reading):
        answer["masked_keys"] = True
    return replace(reading, answer=answer)


def _copy(policy: Policy, question: FileQuestion, file: DataFile, replies: Sequence[ReadRows]) -> tuple[Object, bool]:
    """Returns the content to store, and whether any of its keys has changed."""
    for field in question.values.values():
        if policy.may_hide(field.name, (field.table,)):
            raise NotKept(file.name, f"{field.name} is masked, and pseudonyms have no sum. {_MASK_LESS}")
    extract = _extract(file, question)
    parts = _parts(file, question, is_refused=extract is None)
    keys = []
    for index, column in enumerate(question.keys):
        cells = _keys_in(parts, extract, index)
        try:
            changed = private_keys(policy, question, column, cells, replies)
            if changed and extract and len(extract.damaged):
                raise Unmatchable("a spreadsheet has damaged some keys of the file")
        except Unmatchable as reason:
            problem = f"{question.keys[column].name} is masked, and its pseudonyms would not match, as {reason}"
            raise NotKept(file.name, f"{problem}. {_MASK_LESS}") from None
        keys.append({cell: changed.get(cell, cell) for cell in cells})

    cells_of = PrivateCells(policy, file.name, keys)
    tables = [(part.table, part.rows, cells_of.rows(part.rows, part.columns)) for part in parts]
    if parts[0].table.sheet is None:
        content = contents.of_text(file.content, *tables[0])
    else:
        sheets = {}
        for number, (table, _, rows) in enumerate(tables, start=1):
            sheets[cells_of.sheet_name(str(table.sheet), number, is_read=len(tables) == 1)] = rows
        content = contents.of_sheets(sheets)
    copy = DataFile(file.name, contents.bytes_of(content))
    sheet = question.sheet and policy.text(question.sheet)
    if copy != file and _sums(_extract(copy, replace(question, sheet=sheet)), None) != _sums(extract, keys):
        raise NotKept(
            file.name,
            "with its private cells hidden, it would be read differently. Delete its titles, totals and the columns "
            "that are not compared, and record that. A tenant's profile that masks nothing keeps the whole file.",
        )
    return content, any(old != new for column in keys for old, new in column.items())


def _parts(file: DataFile, question: FileQuestion, *, is_refused: bool) -> list[_Part]:
    """Returns the table that has the columns. If no single one has, it returns all that the reader has looked at."""
    named = [*question.keys, *question.values]
    grid = _grid(file, question.sheet)
    try:
        header = find_header(grid, named)
    except ToolError as error:
        return _parts_without_header(grid, named, error)
    count = len(question.keys)
    columns = Columns(header.line, header.cells, named, header.positions[:count], header.positions[count:])
    rows = _all_rows(file.name, header.table)
    if is_refused:
        columns = replace(columns, shifted_lines=frozenset(_shifted_lines(header, count)))
    return [_Part(header.table, rows, columns)]


def _shifted_lines(header: Header, key_count: int) -> Iterator[int]:
    layout = Layout(header, key_count)
    for line, cells in header.rows_below():
        is_short = len(cells) < len(header.cells)
        if layout.has_spilled(cells) or (is_short and layout.has_slipped(layout.padded(cells))):
            yield line


def _grid(file: DataFile, sheet: str | None) -> Grid:
    try:
        return read_grid(file.name, file.content, sheet)
    except ToolError as error:
        if not error.valid:
            raise
    # The workbook has no such sheet. Its copy needs the others, to fail in the same way.
    return read_grid(file.name, file.content, None)


def _parts_without_header(grid: Grid, named: list[str], error: ToolError) -> list[_Part]:
    """The error has the names of the row that is most like a header, and those of them that may have been meant."""
    parts = []
    for table in grid.tables:
        rows = _all_rows(grid.name, table)
        columns = Columns(0, [], [*named, *error.suggestions], [], [])
        for line, cells in islice(rows, MAX_TITLE_LINES):
            if error.valid and [spelled(cell) for cell in cells if cell != ""] == error.valid:
                columns = replace(columns, header_line=line, names=list(map(spelled, cells)))
                break
        parts.append(_Part(table, rows, columns))
    if not parts:
        raise error
    if parts[0].table.sheet is None:
        return [max(parts, key=lambda part: part.columns.header_line > 0)]
    return parts


def _all_rows(name: str, table: Table) -> list[Row]:
    rows = []
    cell_count = 0
    for row in table.rows():
        rows.append(row)
        cell_count += len(row[1])
        if table.sheet is not None and cell_count > MAX_CELLS:
            raise NotKept(name, f"its sheet is over the limit of {MAX_CELLS:,} cells. {SMALLER_FILE}")
    return rows


def _extract(file: DataFile, question: FileQuestion) -> Extract | None:
    try:
        grid = read_grid(file.name, file.content, question.sheet)
        return read_extract(grid, list(question.keys), list(question.values), question.decimal)
    except ToolError:
        return None


def _keys_in(parts: list[_Part], extract: Extract | None, index: int) -> list[str]:
    """Returns the keys of one column, without the headings and footers that stand in it."""
    if extract:
        found = [item.key[index] for item in (*extract.items, *extract.damaged)]
    else:
        found = [key for part in parts for key in _keys_beside_numbers(part, index)]
    return list(dict.fromkeys(found))


def _keys_beside_numbers(part: _Part, index: int) -> Iterator[str]:
    """Yields what would be keys if the reader had not stopped, so that the copy still serves once that is mended."""
    columns = part.columns
    if not columns.keys:
        return
    for line, cells in part.rows:
        is_in_place = line > columns.header_line and line not in columns.shifted_lines
        if is_in_place and len(cells) > max(*columns.keys, *columns.values):
            cell = cells[columns.keys[index]]
            if any(readings(cells[each]) for each in columns.values) and not (label_of(cell) or is_footer(cell)):
                yield key_text(cell)


def _sums(extract: Extract | None, keys: list[dict[str, str]] | None) -> dict[tuple[object, ...], Number] | None:
    """Returns all that a comparison takes from a file, under the keys that `keys` gives."""
    if extract is None:
        return None
    sums: dict[tuple[object, ...], Number] = {}
    for is_damaged, items in enumerate((extract.items, extract.damaged)):
        for item in items:
            key = item.key
            if keys:
                key = tuple(column[part] for column, part in zip(keys, key, strict=True))
            for index, number in enumerate((item.rows, *item.sums)):
                sums[is_damaged, key, index] = sums.get((is_damaged, key, index), 0) + number
    return sums
