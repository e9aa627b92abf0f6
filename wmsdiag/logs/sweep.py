"""Takes the blocks of some files that lie within a window, newest first. Search, tail and summary all read this way."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from wmsdiag.base.calls import Gap
from wmsdiag.logs import remarks
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.times import as_time, shifted

_READ_AHEAD = 4
_PROGRESS_SECONDS = 1
# No time zone is further ahead of UTC, the zone of a file's own time.
_MAX_ZONE = timedelta(hours=14)


class SweptBlock(NamedTuple):
    """A block that was read, and its lines that match the query."""

    file: LogFile
    number: int
    block: Block
    # None where there is no query.
    lines: list[int] | None


@dataclass
class _Cursor:
    """How far back a file has been read."""

    file: LogFile
    # The file with the latest time here is read next. Until the file is opened, this is a guess.
    priority: str
    reader: FileReader | None = None
    # The time that it has been read back to.
    time: str | None = None
    # How many of its blocks are still to be started, and still to be handed over.
    unstarted: int = 0
    unread: int = 0

    def __lt__(self, other: "_Cursor") -> bool:
        return self.priority > other.priority


# What was found in a block, if the window reaches into it, and the time at which the block starts.
_Outcome = tuple[SweptBlock | None, str | None]


class Sweep:
    """Reads the blocks of the files for one question, and remembers how far back it got in each."""

    def __init__(self, scan: LogScan, selection: Selection, matcher: Matcher | None = None) -> None:
        self.scan = scan
        self.selection = selection
        self.matcher = matcher
        # The files whose lines are counted as they are read, since lines further down will need numbers.
        self.numbered: set[LogFile] = set()
        # The files of which no more is wanted.
        self.finished: set[LogFile] = set()
        # Set when time has run out.
        self.read_back_to: str | None = None
        self._first_lines: dict[LogFile, list[int]] = {}
        self._reported = scan.deadline.clock()

    def parts(self, files: Sequence[LogFile], *, one_by_one: bool = False) -> Iterator[SweptBlock]:
        """Yields each file's blocks from its last. Unless `one_by_one`, the files go back in time together."""
        cursors = [_Cursor(file, _latest_in(file)) for file in files]
        groups = [cursors]
        if one_by_one:
            groups = [[cursor] for cursor in cursors]
        for group in groups:
            for part in self._newest_first(group, partial(self._report, cursors)):
                self.selection.survey(part.block, partial(self.scan.warn, name=part.file.name))
                yield part
        if self.scan.is_out_of_time:
            self._warn_of_time([each for each in cursors if each.file not in self.finished])

    def entries(self, part: SweptBlock) -> list[Span]:
        """The entries that the filters accept, and that have one of the part's lines if it has any."""
        doubt = partial(self.scan.warn, name=part.file.name)
        if part.lines is not None:
            return self.selection.entries(part.block, part.lines, doubt)
        return self.selection.all_entries(part.block, self.scan.readers[part.file].detected.prefix, doubt)

    def line_number(self, file: LogFile, block: int, lines_above: int) -> int | None:
        """The number of the line that has so many above it in its block. None if they could not be counted."""
        first_lines = self._first_lines.setdefault(file, [1])
        if block >= len(first_lines) and (reader := self.scan.open(file)):
            numbers = range(len(first_lines) - 1, block)
            halves = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
            for future in [self.scan.deadline.start(partial(reader.counts, half)) for half in halves]:
                counts = self.scan.outcome(file, future)
                if counts is None:
                    break
                for count in counts:
                    first_lines.append(first_lines[-1] + count)
        if block >= len(first_lines):
            self.scan.warn(remarks.NO_LINE_NUMBERS)
            return None
        return file.content.line_number(first_lines[block] + lines_above)

    def coverage(self, files: Iterable[LogFile]) -> tuple[str, str] | None:
        """The times of the first and the last entry in these files, as far as they were opened."""
        times: list[str] = []
        for file in files:
            if reader := self.scan.relevant_reader(file):
                times += filter(None, (reader.detected.first, reader.detected.last))
        if not times:
            return None
        return min(times), max(times)

    def _newest_first(self, cursors: list[_Cursor], report: Callable[[], None]) -> Iterator[SweptBlock]:
        waiting = sorted(cursors)
        started: deque[tuple[_Cursor, Future[_Outcome]]] = deque()
        # A tail is usually done after one block.
        ahead = 1
        while (waiting or started) and not self.scan.is_out_of_time:
            # A file is opened only between reads, as opening an archive frees the one before.
            if waiting and len(started) < ahead and (waiting[0].reader or not started):
                cursor = heapq.heappop(waiting)
                if future := self._start(cursor):
                    started.append((cursor, future))
                if cursor.unstarted and cursor.file not in self.finished:
                    heapq.heappush(waiting, cursor)
                continue
            cursor, future = started.popleft()
            if cursor.file not in self.finished and (part := self._receive(cursor, future)):
                yield part
            report()
            ahead = _READ_AHEAD

    def _start(self, cursor: _Cursor) -> Future[_Outcome] | None:
        """Opens the file, or else starts on its next block."""
        if cursor.reader is None:
            self._open(cursor)
            future = None
        else:
            cursor.unstarted -= 1
            future = self.scan.deadline.start(partial(self._read, cursor.reader, cursor.unstarted))
        if cursor.reader and cursor.reader.source.is_compressed:
            # It is read to its start at once, so that only one archive is expanded at a time.
            cursor.priority = as_time(datetime.max)
        elif cursor.time:
            cursor.priority = cursor.time
        return future

    def _open(self, cursor: _Cursor) -> None:
        file = cursor.file
        if not ends_before(file, self.selection.since):
            cursor.reader = self.scan.open(file)
        if cursor.reader:
            cursor.time = cursor.reader.detected.last
            cursor.unstarted = cursor.unread = cursor.reader.block_count
            if cursor.reader.detected.is_ambiguous:
                self.scan.warn(remarks.AMBIGUOUS_DATES, file.name)
        if not cursor.unread and not self.scan.is_out_of_time:
            self.finished.add(file)

    def _read(self, reader: FileReader, number: int) -> _Outcome:
        edges = reader.edges(number)
        if edges is None:
            return None, None
        first = edges[0].time
        last = edges[1].time
        if not self.selection.may_be_between(first, last):
            return None, first
        block = reader.block(number, self.matcher, self.scan.redact)
        if reader.file in self.numbered:
            reader.count(number, block)
        if not self.selection.may_be_in(block, first, last):
            return None, first
        lines = block.matches(self.matcher) if self.matcher else None
        if lines == [] and not self.selection.is_active:
            # Freed by the thread that read it, its memory serves for the next block, which halves the time to read.
            return None, first
        return SweptBlock(reader.file, number, block, lines), first

    def _receive(self, cursor: _Cursor, future: Future[_Outcome]) -> SweptBlock | None:
        outcome = self.scan.outcome(cursor.file, future)
        if outcome is None:
            if not self.scan.is_out_of_time:
                self.finished.add(cursor.file)
            return None
        part, time = outcome
        cursor.time = time or cursor.time
        cursor.unread -= 1
        if not cursor.unread:
            self.finished.add(cursor.file)
        return part

    def _report(self, cursors: list[_Cursor]) -> None:
        now = self.scan.deadline.clock()
        if now - self._reported < _PROGRESS_SECONDS:
            return
        self._reported = now
        left = 0.0
        for each in cursors:
            if each.file not in self.finished:
                left += each.file.size * (each.unread / each.reader.block_count if each.reader else 1)
        size = sum(each.file.size for each in cursors)
        self.scan.progress(f"Read {(size - left) / 1e6:,.0f} of {size / 1e6:,.0f} MB of logs")

    def _warn_of_time(self, unfinished: list[_Cursor]) -> None:
        text = "Time ran out before these files were read back to their start"
        if covered := self.coverage(self.scan.scope):
            end = min(covered[1], self.selection.until or covered[1])
            start = min(max([covered[0], *(each.time or each.priority for each in unfinished)]), end)
            self.read_back_to = start
            text = (
                f"Time ran out. The answer covers {start[:19]} to {end[:19]}; for older entries, call again with "
                f"until={start[:19]}. Not read back to their start"
            )
        for cursor in unfinished:
            self.scan.warn(Gap("log_out_of_time", text), cursor.file.name)


def ends_before(file: LogFile, since: str | None) -> bool:
    """Whether a file is an archive that was last written well before `since`, and so need not be expanded."""
    return bool(_is_archive(file) and since and shifted(as_time(file.modified), _MAX_ZONE) < since)


def _is_archive(file: LogFile) -> bool:
    return file.name.lower().endswith(".gz") or ".zip/" in file.name.lower()


def _latest_in(file: LogFile) -> str:
    """Guesses the time of a file's last entry. The guess is late for a plain file, which is cheap to check."""
    return as_time(file.modified if _is_archive(file) else file.modified + _MAX_ZONE)
