"""Keeps the newest of the lines that several files give, in bounded memory."""

import heapq
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.plain import LogEntry
from wmsdiag.logs.times import as_time


class Line(NamedTuple):
    """A line that was found, and its entry."""

    file: LogFile
    entry: LogEntry
    text: str
    # Its block, its offset there, and how many lines of the block are above it.
    block: int = 0
    start: int = 0
    lines_above: int = 0
    # How its entry's message starts.
    message: bytes = b""

    @property
    def time(self) -> str:
        return self.entry.time or as_time(self.file.modified)


class Newest:
    """The `count` newest lines. Each file keeps its own order, even where its clock went back."""

    def __init__(self, files: Iterable[LogFile], count: int) -> None:
        self._count = count
        self._lines: dict[LogFile, list[Line]] = {file: [] for file in files}
        self._room = dict.fromkeys(self._lines, count)
        self._held = 0

    def room(self, file: LogFile) -> int:
        """How many more lines of the file could be among the newest."""
        return self._room[file]

    def add(self, file: LogFile, lines: list[Line]) -> None:
        """Takes lines that are last first, and come before any that the file has given so far."""
        self._lines[file] += lines
        self._room[file] -= len(lines)
        self._held += len(lines)
        if self._held > 2 * self._count:
            self._drop_the_rest()

    def lines(self) -> list[Line]:
        merged = heapq.merge(*self._lines.values(), key=lambda line: line.time, reverse=True)
        return list(islice(merged, self._count))

    def _drop_the_rest(self) -> None:
        kept: dict[LogFile, list[Line]] = {file: [] for file in self._lines}
        for line in self.lines():
            kept[line.file].append(line)
        for file, lines in kept.items():
            if len(lines) < len(self._lines[file]):
                self._room[file] = 0
        self._lines = kept
        self._held = self._count
