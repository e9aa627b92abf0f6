"""The forms in which a recording stores a data file. Both are text, so that a person can read them before sharing.

A text file is its `text` and `encoding`, which give back its bytes. A workbook is the cells of its `sheets`, of which a
replay makes a new workbook. Its properties, comments, formulas and pictures are never stored.
"""

import csv
import io
from datetime import date, datetime, time, timedelta
from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.sheets.tables import Cell, Row, Table

# JSON has no type for these, so each is stored under its name. A reader knows it in a workbook by its format.
_TIMES: dict[str, tuple[Any, str]] = {
    "datetime": (datetime, "yyyy-mm-dd hh:mm:ss"),
    "date": (date, "yyyy-mm-dd"),
    "time": (time, "hh:mm:ss"),
}
_DURATION_FORMAT = "[h]:mm:ss"


def of_text(content: bytes, table: Table, rows: list[Row], changed: list[Row]) -> Object:
    """Returns a text file in which only the rows that have changed are written anew, each on as many lines."""
    lines = list(io.StringIO(content.decode(str(table.encoding)), newline=""))
    ends = [*(line - 1 for line, _ in rows[1:]), len(lines)]
    written = []
    for (line, old), (_, new), end in zip(rows, changed, ends, strict=True):
        record = lines[line - 1 : end]
        written += record if new == old else [_record(record, list(map(str, new)), str(table.separator))]
    return {"encoding": table.encoding, "text": "".join(written)}


def _record(old_lines: list[str], cells: list[str], separator: str) -> str:
    ending = old_lines[-1].removeprefix(old_lines[-1].rstrip("\r\n"))
    # A list that is drawn with bars has one before its first cell too, and quotes nothing.
    if separator == "|" and old_lines[0].lstrip().startswith("|") and old_lines[0].count("|") >= len(cells):
        return f"|{'|'.join(cells)}|{ending}"
    cells[0] += "\n" * (len(old_lines) - 1 - "".join(cells).count("\n"))
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerow(cells)
    return written.getvalue().removesuffix("\r\n") + ending


def of_sheets(sheets: dict[str, list[Row]]) -> Object:
    stored = []
    for name, rows in sheets.items():
        by_line = dict(rows)
        lines = range(1, max(by_line, default=0) + 1)
        stored.append({"name": name, "rows": [list(map(_stored_cell, by_line.get(line, ()))) for line in lines]})
    return {"sheets": stored}


def _stored_cell(cell: Cell) -> Any:
    if isinstance(cell, timedelta):
        return {"seconds": cell.total_seconds()}
    if isinstance(cell, date | time):
        return {type(cell).__name__: cell.isoformat()}
    return cell


def cell_of(stored: Any) -> Cell:
    """Raises ValueError or TypeError if it is no stored cell."""
    match stored:
        case str() | int() | float():
            return stored
        case {"seconds": seconds}:
            return timedelta(seconds=seconds)
        case dict() if len(stored) == 1 and stored.keys() <= _TIMES.keys():
            [(name, text)] = stored.items()
            cell: Cell = _TIMES[name][0].fromisoformat(text)
            return cell
    raise ValueError(f"{stored!r} is no cell")


def bytes_of(content: Object) -> bytes:
    if "sheets" in content:
        return _workbook(content["sheets"])
    return str(content["text"]).encode(content["encoding"], "replace")


def _workbook(sheets: list[Object]) -> bytes:
    import xlsxwriter  # Only a replay of a workbook needs it.

    written = io.BytesIO()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as workbook:
        formats = {kind: workbook.add_format({"num_format": pattern}) for kind, pattern in _TIMES.values()}
        formats[timedelta] = workbook.add_format({"num_format": _DURATION_FORMAT})
        for sheet in sheets:
            worksheet = workbook.add_worksheet()
            # Other programs allow names that Excel does not, and `add_worksheet` would refuse those.
            worksheet.name = sheet["name"]
            for line, row in enumerate(sheet["rows"]):
                for position, cell in enumerate(map(cell_of, row)):
                    if isinstance(cell, str) and cell:
                        worksheet.write_string(line, position, cell)
                    else:
                        worksheet.write(line, position, cell, formats.get(type(cell)))
    return written.getvalue()
