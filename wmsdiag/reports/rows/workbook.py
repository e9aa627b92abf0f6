"""Writes an answer as an Excel workbook: its rows, and then a sheet that says what they are and what they lack."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from wmsdiag import __version__
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import clip, compact, printable
from wmsdiag.base.plurals import counted
from wmsdiag.linq.literals import Kind
from wmsdiag.reports.rows import cells
from wmsdiag.reports.rows.answer import Answer, Fact, Rows
from wmsdiag.reports.rows.items import text_of
from wmsdiag.reports.rows.plain import Progress

# Excel's limits. The header takes one of a sheet's rows, and a cell counts in UTF-16.
ROWS_PER_SHEET = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_MAX_TIP = 200
_MAX_IN_TEXT_FORMAT = 255
_CUT = "[… cut, as a cell holds no more]"
_MAX_WIDTH = 60
_ABOUT_WIDTH = 100
_LINE_HEIGHT = 15
# The one list beside a tool's items that is data too. The others are remarks.
_TIMELINE = "timeline"
_RED = "#C00000"
_HEADER = {"bold": True, "bg_color": "#E7ECF2", "bottom": 1}
# It stands over the numbers, and clear of the filter's button.
_NUMBERS_HEADER = _HEADER | {"align": "right", "indent": 2}
_ROWS_SAMPLED = 100


def write_workbook(answer: Answer, file: BinaryIO, now: datetime, progress: Progress) -> list[str]:
    """Returns warnings of its own, which the workbook has too."""
    with TemporaryDirectory(prefix="wmsdiag-", ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        warnings = _Writer(book, answer, progress).write(now)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return warnings


class _Writer:
    """Fills a workbook from top to bottom, so that no row stays in memory."""

    def __init__(self, book: Any, answer: Answer, progress: Progress) -> None:
        self._book = book
        self._answer = answer
        self._progress = progress
        self._formats: dict[object, Any] = {}
        self._cut_texts = 0
        self._long_numbers = 0

    def write(self, now: datetime) -> list[str]:
        answer = self._answer
        name = "Rows (incomplete)" if answer.shortfalls else "Rows"
        sheets = self._rows(answer.rows, name, self._progress)
        own = []
        if len(sheets) > 1:
            own.append(f"A sheet holds {ROWS_PER_SHEET:,} rows, so they are on {len(sheets)} sheets.")
        if self._long_numbers:
            own.append(
                f"Numbers of over 15 digits are text, so that none is rounded. SUM skips them: {self._long_numbers:,}."
            )
        # It is filled last, when all that it has to tell is known.
        count = len([*answer.shortfalls, *answer.warnings, *own]) + bool(self._cut_texts)
        about = self._book.add_worksheet(f"About ({counted(count, 'warning')})" if count else "About")
        facts: list[Fact | Rows] = []
        for fact in answer.facts if answer.is_list else ():
            if isinstance(fact, Fact) or fact.is_grid:
                facts.append(fact)
            elif fact.name == _TIMELINE:
                self._rows(fact, fact.name, lambda number: None)
            else:
                facts += [Fact(fact.name, _sentence(fact.header, row)) for row in fact]
        if self._cut_texts:
            own.append(
                f"Texts of over {_MAX_CHARACTERS:,} characters are cut at a marker: {self._cut_texts:,}. "
                "CSV and JSON have them whole."
            )
        warnings = [*answer.shortfalls, *answer.warnings, *own]
        self._about(about, warnings, facts, now)
        if warnings:
            about.set_tab_color(_RED)
            # It shows beside the first cell, which is selected when the workbook opens.
            message = clip(printable(" ".join(warnings)), _MAX_TIP)
            tip = {"input_title": "See the sheet About", "input_message": message}
            sheets[0].data_validation(0, 0, 0, 0, {"validate": "any", **tip})
        return own

    def _rows(self, rows: Rows, name: str, progress: Callable[[int], None]) -> list[Any]:
        """Writes rows on as many sheets as they need."""
        kinds = list(map(self._answer.kind_of, rows.columns))
        inexact = _inexact_times(rows, kinds)
        header = rows.header + [f"{rows.header[index]} (clock time)" for index in inexact]
        if len(header) > _MAX_COLUMNS:
            raise InputError(f"The rows have {len(header):,} columns, and a sheet {_MAX_COLUMNS:,}. Write CSV instead.")
        numeric: set[int] = set()
        for row in islice(rows, _ROWS_SAMPLED):
            numeric.update(index for index, value in enumerate(row) if cells.is_number(value, kinds[index]))
        remaining = iter(rows)
        sheets: list[Any] = []
        for start in range(0, max(rows.items.count, 1), ROWS_PER_SHEET):
            sheet = self._book.add_worksheet(f"{name} {len(sheets) + 1}" if sheets else name)
            sheets.append(sheet)
            widths = []
            for index, text in enumerate(header):
                style = _NUMBERS_HEADER if index in numeric else _HEADER
                # The filter's button takes some room.
                widths.append(self._text(sheet, 0, index, text, **style) + 3)
            last = 0
            for last, row in enumerate(islice(remaining, ROWS_PER_SHEET), 1):
                for index, value in enumerate(row):
                    widths[index] = max(widths[index], self._value(sheet, last, index, value, kinds[index]))
                for index, of_time in enumerate(inexact, len(row)):
                    if cell := cells.time_cell(row[of_time]):
                        widths[index] = max(widths[index], self._typed(sheet, last, index, cell))
                progress(start + last)
            for index, width in enumerate(widths):
                sheet.set_column(index, index, min(width, _MAX_WIDTH) * 1.1 + 1)
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            # On paper too, the sheet's name says if its rows are incomplete.
            sheet.set_header("&A")
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
            if header:
                sheet.autofilter(0, 0, last, len(header) - 1)
        return sheets

    def _about(self, sheet: Any, warnings: Sequence[str], facts: Sequence[Fact | Rows], now: datetime) -> None:
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, 5, _ABOUT_WIDTH / 5)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        row = 0
        for line in self._about_lines(warnings, facts, now):
            if isinstance(line, Rows):
                row = self._grid(sheet, row, line)
            elif line is not None:
                self._fact(sheet, row, line, is_warning=row < len(warnings))
            row += 1

    def _about_lines(
        self, warnings: Sequence[str], facts: Sequence[Fact | Rows], now: datetime
    ) -> Iterator[Fact | Rows | None]:
        """Yields the lines of the sheet About. None is an empty one."""
        answer = self._answer
        for warning in warnings:
            yield Fact("Warning", warning)
        if warnings:
            yield None
        if answer.is_list:
            yield Fact("Rows", answer.extent)
        yield from facts
        if answer.hint:
            yield Fact("Hint", answer.hint)
        yield None
        yield Fact("Tool", answer.tool)
        for name, value in answer.arguments.items():
            yield Fact(f"Argument {name}", value if isinstance(value, str) else compact(value))
        yield Fact("Profile", answer.result["profile"])
        yield Fact("Written", f"{now.astimezone().isoformat(' ', 'seconds')} by wmsdiag {__version__}")

    def _fact(self, sheet: Any, row: int, fact: Fact, *, is_warning: bool) -> None:
        colour = {"font_color": _RED} if is_warning else {}
        self._text(sheet, row, 0, fact.name, bold=True, valign="top", text_wrap=True, **colour)
        if cells.is_number(fact.value, Kind.OTHER):
            self._value(sheet, row, 1, fact.value, Kind.OTHER)
            return
        text = text_of(fact.value)
        # A spreadsheet fits no row to the text of merged cells.
        height = sum(len(line) // _ABOUT_WIDTH + 1 for line in text.split("\n"))
        sheet.set_row(row, _LINE_HEIGHT * min(height, 27))
        sheet.merge_range(row, 1, row, 5, "")
        self._text(sheet, row, 1, text, valign="top", text_wrap=True, **colour)

    def _grid(self, sheet: Any, row: int, rows: Rows) -> int:
        """Writes a small table between two empty lines, and returns the number of the second."""
        row += 1
        for index, name in enumerate(rows.header):
            self._text(sheet, row, index, name or rows.name, **_HEADER, align="right" if name else "left")
        for values in rows:
            row += 1
            for index, value in enumerate(values):
                self._value(sheet, row, index, value, Kind.OTHER)
        return row + 1

    def _value(self, sheet: Any, row: int, column: int, value: Any, kind: Kind) -> int:
        """Writes a value as its type allows, and returns the width that it needs."""
        if value is None:
            return 0
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
            return len("FALSE")
        if cells.is_number(value, kind):
            if cell := cells.number_cell(value):
                return self._typed(sheet, row, column, cell)
            self._long_numbers += 1
        elif kind in cells.TIME_KINDS and (cell := cells.time_cell(value)) and cell.is_exact:
            return self._typed(sheet, row, column, cell)
        return self._text(sheet, row, column, text_of(value))

    def _typed(self, sheet: Any, row: int, column: int, cell: cells.TypedCell) -> int:
        style = self._format(num_format=cell.number_format)
        if isinstance(cell.value, datetime):
            sheet.write_datetime(row, column, cell.value, style)
            return len(cell.number_format)
        sheet.write_number(row, column, cell.value, style)
        return len(f"{cell.value:.0f}") + len(cell.number_format) - 1

    def _text(self, sheet: Any, row: int, column: int, text: str, **style: Any) -> int:
        if len(text) > _MAX_CHARACTERS // 2 and len(encoded := text.encode("utf-16-le")) > 2 * _MAX_CHARACTERS:
            self._cut_texts += 1
            text = encoded[: 2 * (_MAX_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
        # In this format a code stays text when it is edited. But Excel would show a long text as ####.
        if len(text) <= _MAX_IN_TEXT_FORMAT:
            style["num_format"] = "@"
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for its own markup, and put it into the sheet unescaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], self._format(**style))
        elif text:
            sheet.write_string(row, column, text, self._format(**style))
        return len(text)

    def _format(self, **style: Any) -> Any:
        key = tuple(style.items())
        if key not in self._formats:
            self._formats[key] = self._book.add_format(style)
        return self._formats[key]


def _sentence(header: Sequence[str], row: Sequence[Any]) -> str:
    """Spells a row of remarks: its first value, which says what it is about, and then the others in brackets."""
    first, *others = map(text_of, row)
    details = "; ".join(f"{name}: {text}" for name, text in zip(header[1:], others, strict=True) if text)
    return f"{first} ({details})" if details else first


def _inexact_times(rows: Rows, kinds: Sequence[Kind]) -> list[int]:
    """Returns the columns in which some time has to stay text. Each gets a second column to sort and filter by."""
    undecided = [index for index, kind in enumerate(kinds) if kind in cells.TIME_KINDS]
    inexact = []
    for row in rows:
        if not undecided:
            break
        for index in list(undecided):
            cell = cells.time_cell(row[index])
            if cell and not cell.is_exact:
                undecided.remove(index)
                inexact.append(index)
    return sorted(inexact)
