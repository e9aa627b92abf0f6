"""Reads the sheets of an Excel or OpenDocument workbook."""

import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.sheets import packages
from wmsdiag.sheets.tables import AS_ABOVE, NOT_CALCULATED, Cell, Row, Table, UnreadableFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 300_000_000
# The reader sets memory aside for every cell up to the last row and column, empty or not.
MAX_CELLS = 20_000_000

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(name: str, content: bytes, sheet: str | None) -> tuple[list[Table], list[str]]:
    """Returns a table for each visible sheet, or for `sheet` alone, and the names of all the sheets."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _explaining_failures(name, content):
        if content.startswith(_ZIP) and _unpacked_size(content) > MAX_UNPACKED_BYTES:
            raise UnreadableFile(
                f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB. Save the sheet as CSV."
            )
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as opened:
            sheets = [each for each in opened.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if sheet is None:
        chosen = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    else:
        alike = [each for each in names if each.strip().casefold() == sheet.strip().casefold()]
        chosen = [sheet] if sheet in names else alike
        if not chosen:
            raise ToolError("invalid_argument", *unknown_name("sheet", sheet, names))
    workbook = _Workbook(name, content)
    return [Table(partial(workbook.rows, each), sheet=each) for each in chosen], names


def _unpacked_size(content: bytes) -> int:
    return sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())


@contextmanager
def _explaining_failures(name: str, content: bytes) -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except (CalamineError, BadZipFile, ParseError, zlib.error, EOFError, KeyError, OSError, RuntimeError) as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in content or b"manifest:encryption-data" in content:
            raise UnreadableFile(f"{name} is protected by a password. Save a copy without one.") from None
        raise UnreadableFile(
            f"{name} is damaged, cut short, or not a workbook. Export it again, and unpack it if it is an archive."
        ) from None


@dataclass(frozen=True)
class _Sheet:
    """A sheet's cells, and the columns in which each line has a marker in place of what is stored."""

    cells: "CalamineSheet"
    markers: dict[int, dict[int, str]]


class _Workbook:
    """Keeps one sheet in memory, from the first look at its top until it has been read to its end."""

    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        self._content = content
        self._loaded: _Sheet | None = None

    def rows(self, sheet_name: str) -> Iterator[Row]:
        from python_calamine import CellError

        if self._loaded is None or self._loaded.cells.name != sheet_name:
            self._loaded = None
            with _explaining_failures(self._name, self._content):
                self._loaded = self._load(sheet_name)
        sheet = self._loaded
        if sheet.cells.start is None:
            return
        # The rows start at the first column that holds something.
        first_column = sheet.cells.start[1]
        stored: Iterator[Sequence[Cell | CellError]] = sheet.cells.iter_rows(preserve_errors=True)
        line = 0
        for line, found in enumerate(stored, 1):
            cells = [
                cell.strip() if isinstance(cell, str) else cell.value if isinstance(cell, CellError) else cell
                for cell in found
            ]
            if line in sheet.markers:
                _mark(cells, sheet.markers[line], first_column)
            yield line, cells
        for later in sorted(each for each in sheet.markers if each > line):
            cells = [""] * sheet.cells.width
            _mark(cells, sheet.markers[later], first_column)
            yield later, cells
        self._loaded = None

    def _load(self, sheet_name: str) -> _Sheet:
        from python_calamine import CalamineWorkbook

        kind = packages.kind_of(self._content)
        markers: dict[int, dict[int, str]] = {}
        if kind == "xlsx":
            if packages.cell_count(self._content, sheet_name, MAX_CELLS) > MAX_CELLS:
                raise UnreadableFile(
                    f"The sheet {sheet_name!r} of {self._name} spans more than {MAX_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save the table as CSV."
                )
            for row, column in packages.formulas_without_results(self._content, sheet_name):
                markers.setdefault(row + 1, {})[column] = NOT_CALCULATED
        with CalamineWorkbook.from_filelike(io.BytesIO(self._content)) as workbook:
            cells = workbook.get_sheet_by_name(sheet_name, load_merged_cells=kind != "ods")
        merges = packages.ods_merges(self._content, sheet_name) if kind == "ods" else cells.merged_cell_ranges
        last_row = cells.end[0] if cells.end else 0
        for (top, column), (bottom, _) in merges:
            for row in range(top + 1, min(bottom, last_row) + 1):
                markers.setdefault(row + 1, {})[column] = AS_ABOVE
        return _Sheet(cells, markers)


def _mark(cells: list[Cell], markers: dict[int, str], first_column: int) -> None:
    for column, marker in markers.items():
        position = column - first_column
        # LibreOffice can keep a value under a merged cell, and counts it in its sums.
        if 0 <= position < len(cells) and not cells[position]:
            cells[position] = marker
