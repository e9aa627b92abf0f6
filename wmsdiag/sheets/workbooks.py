"""Reads the sheets of an Excel or OpenDocument workbook."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.sheets.tables import Cell, Row, Table, UnreadableFile

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(name: str, content: bytes, sheet: str | None) -> tuple[list[Table], list[str]]:
    """Returns a table for each sheet, or for `sheet` alone, and the names of all the sheets."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError:
        raise UnreadableFile(f"{name} is damaged, cut short or no workbook. Export it again.") from None
    names = workbook.sheet_names
    chosen = [each for each in names if sheet is None or each.strip().casefold() == sheet.strip().casefold()]
    if sheet is not None and not chosen:
        raise ToolError("invalid_argument", *unknown_name("sheet", sheet, names))
    return [Table(partial(_rows, workbook, each), sheet=each) for each in chosen], names


def _rows(workbook: "CalamineWorkbook", sheet: str) -> Iterator[Row]:
    from python_calamine import CellError

    loaded = workbook.get_sheet_by_name(sheet, load_merged_cells=False)
    if loaded.start is None:
        return
    rows: Iterator[Sequence[Cell | CellError]] = loaded.iter_rows(preserve_errors=True)
    for line, found in enumerate(rows, 1):
        cells: list[Cell] = []
        for cell in found:
            if isinstance(cell, str):
                cells.append(cell.strip())
            elif isinstance(cell, CellError):
                cells.append(cell.value)
            else:
                cells.append(cell)
        yield line, cells
