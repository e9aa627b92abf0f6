"""Finds values by the names of their columns, where a table has its names apart from its rows."""

import csv
import io
import re
from collections.abc import Callable
from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.wms.rows import column_names

# Takes the name of a column and a value in it.
Change = Callable[[str, Any], Any]

_HEADER = re.compile(r'\ufeff?"?[^\W\d][\w .-]{0,60}"?(?:(?P<delimiter>[;,\t|])"?[^\W\d][\w .-]{0,60}"?){1,200}\r?\n')
_COLUMNS_KEYS = ("columns", "fields", "headers")


def with_columns_changed(text: str, is_wanted: Callable[[str], bool], change: Change) -> str:
    """Applies `change` to the cells of a CSV text. Any other text stays as it is, and so does any other line."""
    header = _HEADER.match(text)
    if header is None:
        return text
    delimiter = header["delimiter"]
    names = [name.strip('\ufeff" \r\n') for name in header[0].split(delimiter)]
    if not any(map(is_wanted, names)):
        return text
    lines = text[header.end() :].split("\n")
    return header[0] + "\n".join(_line(line, delimiter, names, change) for line in lines)


def with_cells_changed(document: Any, change: Change) -> Any:
    """Applies `change` to the cells of each table in a JSON value that is written as columns and lists of cells."""
    if isinstance(document, list):
        return [with_cells_changed(item, change) for item in document]
    if not isinstance(document, dict):
        return document
    changed = {key: with_cells_changed(member, change) for key, member in document.items()}
    if names := _names_in(document):
        for key, member in changed.items():
            if isinstance(member, list) and key.lower() not in _COLUMNS_KEYS:
                changed[key] = [_cells(row, names, change) for row in member]
    return changed


def _names_in(table: Object) -> list[str] | None:
    for key, member in table.items():
        if key.lower() in _COLUMNS_KEYS and isinstance(member, list):
            return column_names(member)
    return None


def _cells(row: Any, names: list[str], change: Change) -> Any:
    if not isinstance(row, list) or len(row) != len(names):
        return row
    return [change(name, cell) for name, cell in zip(names, row, strict=True)]


def _line(line: str, delimiter: str, names: list[str], change: Change) -> str:
    content = line.removesuffix("\r")
    try:
        cells = next(csv.reader([content], delimiter=delimiter), [])
    except csv.Error:
        return line
    changed = _cells(cells, names, change)
    if changed == cells:
        return line
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, lineterminator=line.removeprefix(content)).writerow(changed)
    return written.getvalue()
