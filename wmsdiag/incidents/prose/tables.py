"""Reads the rows that an anomaly quotes in a table or in a sentence."""

import re
from itertools import groupby

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.lines import Line
from wmsdiag.incidents.prose.literals import ELIDED
from wmsdiag.incidents.prose.words import CLOSE, OPEN
from wmsdiag.tools.registry import TOOLS

_FIELD = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
_PAIR = re.compile(
    rf"(?:{OPEN}\"?(?P<quoted>[A-Z][a-z]\w*)\"? ?[:=]|\b(?P<plain>[A-Z][a-z]\w*) ?=) ?"
    rf"(?P<value>\"[^\"\n]*\"|[\w-]+(?:[.:][\w-]+)*)(?(quoted){CLOSE})"
)


def row_in_words(text: str) -> Object:
    """Returns the fields that are given as `Weight: 0` or Weight = 0, unless they are of several rows."""
    pairs = [(each["quoted"] or each["plain"], each["value"]) for each in _PAIR.finditer(text)]
    row = {name: jsontext.loads_or_text(value) for name, value in pairs}
    return row if len(row) == len(set(pairs)) else {}


def with_quoted_tables(lines: list[Line]) -> list[Line]:
    """Returns the lines with each table of data as one line of quoted JSON."""
    rows = {line.number: line.cells for line in lines[1:] if _is_data(line.cells)}
    rewritten: list[Line] = []
    for columns, group in groupby(lines, key=lambda line: list(rows.get(line.number, ()))):
        if not columns:
            rewritten += group
            continue
        starts = [line for line in group if line.cells]
        text = jsontext.compact([_typed(line.cells) for line in starts])
        rewritten.append(Line(starts[0].number, f"{OPEN}{text}{CLOSE}", is_quoted=True, depth=starts[0].depth))
    return rewritten


def _is_data(cells: Object) -> bool:
    """False for a row of calls, or of what was expected and observed."""
    for header, cell in cells.items():
        is_label = words.role_of(header) in ("call", "observed", "expected", "control")
        if is_label or any(tool in cell for tool in TOOLS):
            return False
    return any(map(_FIELD.fullmatch, cells))


def _typed(cells: Object) -> Object:
    """A column such as `#` is the writer's own, and an empty cell may be null, empty text or left out."""
    row: Object = {}
    for header, cell in cells.items():
        if _FIELD.fullmatch(header):
            row[header] = jsontext.loads_or_text(cell) if cell.strip("-\u2013\u2014 ") else ELIDED
    return row
