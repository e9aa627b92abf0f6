"""Lays an answer out for a terminal. Nothing is cut: what is too wide goes on below."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len

from wmsdiag.base.jsontext import printable
from wmsdiag.reports.rows.answer import Answer, Fact, Rows
from wmsdiag.reports.rows.items import text_of

_GAP = "  "
# A column of longer texts is wrapped, where that lets the table fit.
_MIN_WRAPPED = 24
# Rows with a longer text, or with fewer of their cells filled, read better one below the other than in several tables.
_MAX_IN_A_PART = 60
_MIN_FILLED = 0.6
# One huge text must not pad every other row to its length.
_MAX_ALIGNED = 400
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
        else:
            tables.append(fact)
    if plain and answer.is_list:
        yield ""
    yield from _record([(name, "none" if value is None else value) for name, value in plain], width)
    for rows in tables:
        yield ""
        yield f"{_shown(rows.name)}:"
        yield from _Table(rows, width).lines()
    if answer.hint:
        yield ""
        yield from _wrapped(_shown(answer.hint), width)


def _record(pairs: Sequence[tuple[str, Any]], width: int) -> Iterator[str]:
    """Yields each name with its value beside it."""
    names = [_shown(name) for name, _ in pairs]
    name_width = max(map(cell_len, names), default=0)
    room = max(width - name_width - len(_GAP), _MIN_WRAPPED)
    for name, (_, value) in zip(names, pairs, strict=True):
        for label, line in zip_longest([name], _wrapped(_shown(value), room), fillvalue=""):
            yield (_padded(label, name_width) + _GAP + line).rstrip()


class _Table:
    """Measures some rows, and chooses the layout in which they fit."""

    def __init__(self, rows: Rows, width: int) -> None:
        self._rows = rows
        self._width = width
        self._header = list(map(_shown, rows.header))
        self._widths = list(map(_widest_line, self._header))
        # How narrow each column can get without splitting a word.
        self._least = list(self._widths)
        self._is_numeric = [True] * len(self._header)
        self._filled = 0
        for row in rows:
            self._measure(row)

    def lines(self) -> Iterator[str]:
        if not self._header:
            return
        everything = range(len(self._header))
        if self._narrow():
            yield from self._grid(everything, is_numbered=False)
        elif self._reads_well_in_parts():
            for number, part in enumerate(self._parts()):
                if number:
                    yield ""
                yield from self._grid(part, is_numbered=True)
        else:
            yield from self._records()

    def _measure(self, row: list[Any]) -> None:
        for index, value in enumerate(row):
            if value is None:
                continue
            self._filled += 1
            if type(value) is bool or not isinstance(value, int | float):
                self._is_numeric[index] = False
            text = _shown(value)
            width = _widest_line(text)
            self._widths[index] = max(self._widths[index], width)
            if width > self._least[index]:
                longest_word = max(map(cell_len, text.split()), default=0)
                self._least[index] = max(self._least[index], longest_word, min(width, _MIN_WRAPPED))

    def _narrow(self) -> bool:
        """Narrows the widest columns until the table fits. Returns False, and changes nothing, if it cannot."""
        room = self._width - len(_GAP) * (len(self._widths) - 1)
        if sum(self._least) > room:
            return False
        if sum(self._widths) <= room:
            return True
        for cap in range(room, -1, -1):
            widths = [max(least, min(full, cap)) for least, full in zip(self._least, self._widths, strict=True)]
            if sum(widths) <= room:
                self._widths = widths
                break
        return True

    def _reads_well_in_parts(self) -> bool:
        count = self._rows.items.count
        is_filled = self._filled >= _MIN_FILLED * count * len(self._header)
        return count != 1 and is_filled and max(self._widths) <= min(_MAX_IN_A_PART, self._room_in_a_part)

    @property
    def _number_width(self) -> int:
        return len(str(self._rows.items.count))

    @property
    def _room_in_a_part(self) -> int:
        return self._width - self._number_width - len(_GAP)

    def _parts(self) -> list[list[int]]:
        """Divides the columns among several tables, whose rows are numbered alike."""
        parts: list[list[int]] = []
        left = 0
        for index, width in enumerate(self._widths):
            if width > left or not parts:
                parts.append([])
                left = self._room_in_a_part
            parts[-1].append(index)
            left -= width + len(_GAP)
        return parts

    def _grid(self, indexes: Sequence[int], *, is_numbered: bool) -> Iterator[str]:
        def across(number: str, texts: Sequence[str]) -> Iterator[str]:
            cells = [_wrapped(text, self._widths[index]) for index, text in zip(indexes, texts, strict=True)]
            for label, *parts in zip_longest([number], *cells, fillvalue=""):
                line = [label.rjust(self._number_width)] if is_numbered else []
                for index, part in zip(indexes, parts, strict=True):
                    line.append(_padded(part, self._widths[index], is_right=self._is_numeric[index]))
                yield _GAP.join(line).rstrip()

        yield from across("#", [self._header[index] for index in indexes])
        yield from across("-" * self._number_width, ["-" * min(self._widths[index], _MAX_ALIGNED) for index in indexes])
        for number, row in enumerate(self._rows, 1):
            yield from across(str(number), [_shown(row[index]) for index in indexes])

    def _records(self) -> Iterator[str]:
        for number, row in enumerate(self._rows, 1):
            yield f"-- {number} ".ljust(self._width, "-")
            pairs = zip(self._header, row, strict=True)
            yield from _record([(name, value) for name, value in pairs if value not in (None, [])], self._width)
        if not self._rows.items.count:
            yield from _wrapped(_GAP.join(self._header), self._width)


def _shown(value: Any) -> str:
    return printable(text_of(value).replace("\r\n", "\n"))


def _width_of(line: str) -> int:
    return len(line) if line.isascii() else cell_len(line)


def _widest_line(text: str) -> int:
    return max(map(_width_of, text.split("\n")))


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
