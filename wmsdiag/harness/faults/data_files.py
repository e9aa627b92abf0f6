"""The ways in which a user's CSV file or workbook breaks."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NoReturn

from wmsdiag.base.data_files import DataFile
from wmsdiag.base.errors import ToolError
from wmsdiag.harness.faults.model import Fault, Place
from wmsdiag.sheets.grid import read_grid
from wmsdiag.sheets.workbooks import is_workbook

_GARBAGE = hashlib.shake_128(b"garbage").digest(4096)


def faults_in(given: Mapping[Place, Any]) -> Iterator[Fault]:
    """Yields the faults for each data file that an undisturbed replay was given."""
    for place, file in given.items():
        if not isinstance(file, DataFile):
            continue
        subject = f"the file {file.name}"
        yield Fault(place, "a file that may not be read", subject, _forbidden)
        yield Fault(place, "an empty file", subject, _emptied)
        yield Fault(place, "garbage in place of the file", subject, _overwritten)
        yield Fault(place, "a file that ends in zeros", subject, _half_written)
        yield Fault(place, "a file that is cut short", subject, _cut_short)


def _forbidden(file: DataFile) -> NoReturn:
    raise ToolError("invalid_argument", f"{file.name} may not be read: an injected fault.")


def _emptied(file: DataFile) -> DataFile:
    return replace(file, content=b"")


def _overwritten(file: DataFile) -> DataFile:
    return replace(file, content=_GARBAGE)


def _cut_short(file: DataFile) -> DataFile:
    """A text ends before the last separator of a row. Cut after that, it would be a whole file with fewer rows."""
    if is_workbook(file.content):
        return replace(file, content=_first_half(file))
    table = read_grid(file.name, file.content, None).tables[0]
    text = file.content.decode(str(table.encoding))
    rows = list(re.finditer(rf"{re.escape(str(table.separator))}[^\r\n]*", text))
    if not rows:
        return _emptied(file)
    middle = rows[len(rows) // 2]
    end = middle.start() + middle[0].rstrip(f"{table.separator} ").rfind(str(table.separator))
    return replace(file, content=text[: max(end, middle.start())].encode(str(table.encoding)))


def _first_half(file: DataFile) -> bytes:
    return file.content[: len(file.content) // 2]


def _half_written(file: DataFile) -> DataFile:
    """Returns what a copy leaves if it breaks off after it has reserved the file's room."""
    return replace(file, content=_first_half(file).ljust(len(file.content), b"\0"))
