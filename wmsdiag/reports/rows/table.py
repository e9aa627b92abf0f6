"""Lays an answer out for a terminal. No row is cut: what is too wide goes on below."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len

from wmsdiag.base.jsontext import Object, printable
from wmsdiag.linq.literals import Kind
from wmsdiag.reports.rows import cells
from wmsdiag.reports.rows.answer import LEFT_OUT, Answer, Fact, Rows
from wmsdiag.reports.rows.items import Items, text_of

_GAP = "  "
_INDENT = "    "
# A column of longer texts is wrapped, where that lets the table fit.
_MIN_WRAPPED = 32
# In a table that does not fit, a wider column goes under its row.
_MAX_IN_A_PART = 45
# Rows with fewer of their cells filled read better with their values below them than in several tables.
_MIN_FILLED = 0.6
# One huge text must not pad every other row to its length.
_MAX_ALIGNED = 400
_MAX_NAMES = 10
_WORD = re.compile(r"\s*\S+|\s+")


def lines(answer: Answer, width: int) -> Iterator[str]:
    """Yields the rows, and then what stands beside them, which so stays on the screen."""
    if answer.is_list:
        yield from _Table(answer.rows, width).lines()
        yield f"({answer.extent})"
    yield from beside(answer, width)


def beside(answer: Answer, width: int) -> Iterator[str]:
    """Yields what stands beside the rows: plain facts, further tables, and the tool's advice."""
    plain: list[Fact] = []
    tables: list[Rows] = []
    for fact in answer.facts:
        if isinstance(fact, Fact):
            plain.append(fact)
        elif fact.name.startswith(LEFT_OUT):
            tables.append(replace(fact, items=Items([_with_few_names(item) for item in fact.items])))
        else:
            tables.append(fact)
    if plain and answer.is_list:
        yield ""
    yield from _record(plain, width)
    for rows in tables:
        yield ""
        yield f"{_shown(rows.name)}:"
        yield from _Table(rows, width).lines()
    if answer.hint:
        yield ""
        yield from _wrapped(_shown(answer.hint), width)


def _with_few_names(remark: Object) -> Object:
    """Shortens a remark's lists of what was left out, which would push the answer off the screen."""
    shortened = dict(remark)
    for key, value in remark.items():
        if isinstance(value, list) and len(value) > _MAX_NAMES:
            names = text_of(value[:_MAX_NAMES])
            shortened[key] = f"{names} and {len(value) - _MAX_NAMES:,} more, which --format json lists"
    return shortened


def _record(pairs: Sequence[Fact], width: int) -> Iterator[str]:
    """Yields each name with its value beside it."""
    names = [_shown(name) for name, _ in pairs]
    name_width = max(map(cell_len, names), default=0)
    room = width - name_width - len(_GAP)
    for name, (_, value) in zip(names, pairs, strict=True):
        for label, line in zip_longest([name], _wrapped(_shown(value), room), fillvalue=""):
            yield (_padded(label, name_width) + _GAP + line).rstrip()


@dataclass
class _TableColumn:
    """A column, and how much room its values need."""

    index: int
    name: str
    # The rest of a nested column's name, after its first key.
    member: str
    # The name of a nested column takes two lines.
    heading: str
    width: int = 0
    # How narrow it can get without splitting a word.
    least: int = 0
    filled: int = 0
    is_numeric: bool = True

    def measure(self, text: str) -> None:
        width = max(map(_width_of, text.split("\n")))
        self.width = max(self.width, width)
        if width > self.least:
            longest_word = max(map(_width_of, text.split()), default=0)
            self.least = max(self.least, longest_word, min(width, _MIN_WRAPPED))


class _Table:
    """Measures some rows, and chooses the layout in which they fit."""

    def __init__(self, rows: Rows, width: int) -> None:
        self._rows = rows
        self._width = width
        self._count = rows.items.count
        self._columns = []
        for index, (first, *rest) in enumerate(rows.columns):
            name = _shown(rows.header[index])
            member = _shown(".".join(rest))
            heading = f"{_shown(first)}\n{member}" if rest and width < sys.maxsize else name
            self._columns.append(_TableColumn(index, name, member, heading))
            self._columns[-1].measure(heading)
        for row in rows:
            for column, value in zip(self._columns, row, strict=True):
                if value is not None:
                    column.measure(_shown(value))
                    column.filled += 1
                    column.is_numeric = column.is_numeric and cells.is_number(value, Kind.OTHER)

    def lines(self) -> Iterator[str]:
        if not self._columns:
            return
        if self._narrow():
            yield from self._grid(self._columns, below=[], number_width=0)
            return
        number_width = len(str(self._count))
        room = self._width - number_width - len(_GAP)
        # The first column mostly names the row, so it stays in the table if it can.
        first, *others = self._columns
        long = [first] if first.width > room else []
        long += [column for column in others if column.width > min(_MAX_IN_A_PART, room)]
        short = [column for column in self._columns if column not in long]
        plain = [column for column in short if not column.member]
        if len(_parts(short, self._width)) == 1:
            yield from self._grid(short, below=long, number_width=0)
        elif self._count == 1 or not plain:
            yield from self._records()
        elif self._reads_across(short, long):
            *earlier, last = _parts(short, room)
            for part in earlier:
                yield from self._grid(part, below=[], number_width=number_width)
                yield ""
            yield from self._grid(last, below=long, number_width=number_width)
        else:
            head = _parts(plain, self._width)[0]
            rest = [column for column in self._columns if column not in head]
            yield from self._grid(head, below=rest, number_width=0)

    def _reads_across(self, short: Sequence[_TableColumn], long: Sequence[_TableColumn]) -> bool:
        """Returns whether several tables suit the rows. Findings, events and other rows with a text stay together."""
        if any(self._is_filled([column]) for column in long):
            return False
        left_over = len(short) - len(_parts(short, self._width)[0])
        return left_over > 1 and self._is_filled(short)

    def _narrow(self) -> bool:
        """Narrows the widest columns until the table fits. Returns False, and changes nothing, if it cannot."""
        room = self._width - len(_GAP) * (len(self._columns) - 1)
        for cap in range(min(room, max(column.width for column in self._columns)), -1, -1):
            widths = [max(column.least, min(column.width, cap)) for column in self._columns]
            if sum(widths) <= room:
                for column, width in zip(self._columns, widths, strict=True):
                    column.width = width
                return True
        return False

    def _is_filled(self, columns: Sequence[_TableColumn]) -> bool:
        return sum(column.filled for column in columns) >= _MIN_FILLED * self._count * len(columns)

    def _grid(self, columns: Sequence[_TableColumn], below: Sequence[_TableColumn], number_width: int) -> Iterator[str]:
        """Yields a table. The values of the columns `below` go under their row, and its number before it if asked."""

        def across(number: str, texts: Sequence[str]) -> Iterator[str]:
            wrapped = [_wrapped(text, column.width) for column, text in zip(columns, texts, strict=True)]
            for label, *parts in zip_longest([number], *wrapped, fillvalue=""):
                line = [label.rjust(number_width)] if number_width else []
                for column, part in zip(columns, parts, strict=True):
                    line.append(_padded(part, column.width, is_right=column.is_numeric))
                yield _GAP.join(line).rstrip()

        yield from across("#", [column.heading for column in columns])
        yield from across("-" * number_width, ["-" * min(column.width, _MAX_ALIGNED) for column in columns])
        for number, row in enumerate(self._rows, 1):
            yield from across(str(number), [_shown(row[column.index]) for column in columns])
            for line in _record(_grouped(row, below), self._width - len(_INDENT)):
                yield _INDENT + line

    def _records(self) -> Iterator[str]:
        for number, row in enumerate(self._rows, 1):
            yield f"-- {number} ".ljust(self._width, "-")
            yield from _record(_filled(row, self._columns), self._width)
        if not self._count:
            yield from _wrapped(_GAP.join(column.name for column in self._columns), self._width)


def _parts(columns: Sequence[_TableColumn], room: int) -> list[list[_TableColumn]]:
    """Divides columns among as many tables as they need."""
    parts: list[list[_TableColumn]] = []
    left = -1
    for column in columns:
        if column.width > left:
            parts.append([])
            left = room
        parts[-1].append(column)
        left -= column.width + len(_GAP)
    return parts


def _filled(row: Sequence[Any], columns: Sequence[_TableColumn]) -> list[Fact]:
    return [Fact(column.name, row[column.index]) for column in columns if row[column.index] not in (None, [])]


def _grouped(row: Sequence[Any], columns: Sequence[_TableColumn]) -> list[Fact]:
    """Returns a row's values with those of one object under one name, since long names leave a text no room."""
    texts: dict[str, list[str]] = {}
    for column in columns:
        value = row[column.index]
        if value in (None, []):
            continue
        if column.member:
            name = column.name.removesuffix(f".{column.member}")
            texts.setdefault(name, []).append(f"{column.member}: {text_of(value)}")
        else:
            texts.setdefault(column.name, []).append(text_of(value))
    return [Fact(name, "\n".join(each)) for name, each in texts.items()]


def _shown(value: Any) -> str:
    return printable(text_of(value).replace("\r\n", "\n"))


def _width_of(line: str) -> int:
    return len(line) if line.isascii() else cell_len(line)


def _padded(text: str, width: int, *, is_right: bool = False) -> str:
    padding = " " * (min(width, _MAX_ALIGNED) - _width_of(text))
    return padding + text if is_right else text + padding


def _wrapped(text: str, width: int) -> list[str]:
    """Breaks a text between words. A word that is longer than a line stays whole, so that it can be copied."""
    wrapped = []
    for line in text.split("\n"):
        if _width_of(line) <= width:
            wrapped.append(line)
            continue
        current = ""
        for word in _WORD.findall(line):
            if current and _width_of(current + word) > width:
                wrapped.append(current)
                current = word.lstrip()
            else:
                current += word
        wrapped.append(current)
    return wrapped
