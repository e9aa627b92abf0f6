"""Makes small files, and reads them as reconcile_file does."""

import io

import pytest
import xlsxwriter

from wmsdiag.base.errors import ToolError
from wmsdiag.sheets.extract import read_extract
from wmsdiag.sheets.grid import read_grid


def read(content, keys=("Item",), values=("Qty",), decimal=None, sheet=None):
    if isinstance(content, str):
        content = content.encode()
    return read_extract(read_grid("stock", content, sheet), keys, values, decimal)


def sums(extract):
    return {"/".join(item.key): item.sums[0] for item in extract.items}


def notes(extract):
    return {note.kind: note.lines for note in extract.notes}


def refusal(content, **arguments):
    with pytest.raises(ToolError) as caught:
        read(content, **arguments)
    assert caught.value.code == "invalid_argument"
    return caught.value.message


def workbook(edit=None, **sheets):
    """Returns an xlsx file with these rows on each sheet. `edit` may change the workbook before it is closed."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, cells in enumerate(rows):
                sheet.write_row(index, 0, cells)
        if edit:
            edit(book, book.worksheets()[0])
    return file.getvalue()
