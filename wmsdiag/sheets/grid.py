"""Opens a file by what it holds, whatever its name says."""

from dataclasses import dataclass

from wmsdiag.sheets.delimited import read_delimited
from wmsdiag.sheets.tables import Table, UnreadableFile
from wmsdiag.sheets.workbooks import is_workbook, read_workbook

MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Grid:
    """The tables in which a file's rows may be, the likeliest first. `header.find_header` chooses one.

    A workbook has a table for each sheet, or for the one asked for. A text file has one for each separator in it.
    """

    name: str
    tables: list[Table]
    sheet_names: list[str]


def read_grid(name: str, content: bytes, sheet: str | None) -> Grid:
    """Opens a CSV file or a workbook. `name` is for messages."""
    if len(content) > MAX_BYTES:
        raise UnreadableFile(
            f"{name} is larger than {MAX_BYTES // 1_000_000} MB. Export fewer columns, or one warehouse at a time."
        )
    if is_workbook(content):
        tables, sheet_names = read_workbook(name, content, sheet)
        return Grid(name, tables, sheet_names)
    tables = read_delimited(name, content)
    if sheet is not None:
        raise UnreadableFile(f"{name} is a text file, which has no sheets. Leave out `sheet`.")
    return Grid(name, tables, [])
