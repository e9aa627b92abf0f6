"""Takes the blocks of some files, the newest first as far as can be told. Search, tail and summary all read this way.

Any block may hold an entry of any time, so a window passes over a block only once its clocks have been read.
"""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from wmsdiag.base.calls import Gap
from wmsdiag.base.times import EASTMOST
from wmsdiag.logs import remarks
from wmsdiag.logs.ages import is_archive, written_long_before
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.plain import LogEntry
from wmsdiag.logs.lookout import Lookout
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.times import DateOrder, as_time, earliest, in_utc, latest, to_the_second

_READ_AHEAD = 4
_PROGRESS_SECONDS = 1
# With more hits than this in a block, reading its clocks is quicker than finding that each hit is outside the window.
_MANY_HITS = 200
_AT_ONCE = as_time(datetime.max)


class SweptBlock(NamedTuple):
    """A block that was read, and its lines that match the query."""

    reader: FileReader
    block: Block
    # None where there is no query.
    lines: list[int] | None
    # For each pattern of the lookout, the lines that match it.
    watched: list[list[int]]
    # The time at which the block starts, as near as that is known.
    time: str | None

    @property
    def file(self) -> LogFile:
        return self.reader.file

    @property
    def number(self) -> int:
        return self.block.number


@dataclass
class _Cursor:
    """How far back an opened file has been read."""

    reader: FileReader
    # The time that it has been read back to.
    time: str | None
    # The numbers of the blocks that are still to be started, the next one last.
    unstarted: list[int]
    # How many of its blocks are still to be handed over.
    unread: int
    # The file with the latest time here is read next.
    priority: str = ""

    def __lt__(self, other: "_Cursor") -> bool:
        return self.priority > other.priority

    def update_priority(self) -> None:
        # Finishing such a file at once frees its handle, or the space that it was expanded into.
        if self.reader.source.is_compressed or self.reader.block_count == 1:
            self.priority = _AT_ONCE
        else:
            self.priority = in_utc(self.time or _latest_in(self.reader.file))


class _Outcome(NamedTuple):
    """What the reading of one block gave."""

    # None if nothing in the block is of use.
    part: SweptBlock | None
    # The earlier of the times at its edges.
    time: str | None = None
    # The times of its entries, if it was passed over because they are outside the window.
    outside: tuple[str, str] | None = None


class Sweep:
    """Reads the blocks of the files for one question, and remembers how far back it got in each."""

    def __init__(
        self, scan: LogScan, selection: Selection, matcher: Matcher | None = None, lookout: Lookout | None = None
    ) -> None:
        self.scan = scan
        self.selection = selection
        self.matcher = matcher
        # The files whose lines are counted as they are read, since lines further down will need numbers.
        self.numbered: set[LogFile] = set()
        # Set when time has run out.
        self.read_back_to: str | None = None
        self._lookout = lookout
        self._cursors: dict[LogFile, _Cursor] = {}
        self._finished: set[LogFile] = set()
        self._first_lines: dict[LogFile, list[int]] = {}
        self._reported = scan.deadline.clock()

    def parts(self, files: Sequence[LogFile]) -> Iterator[SweptBlock]:
        """Yields the blocks that may hold something for the question. The files go back in time together."""
        yield from self.parts_in_time(files)
        if self.scan.is_out_of_time:
            self._warn_of_time(self._unfinished(files))

    def parts_in_time(self, files: Sequence[LogFile]) -> Iterator[SweptBlock]:
        """Does what `parts` does, but leaves it to the caller to say if time ran out."""
        for part in self._newest_first(files):
            self.selection.survey(part.block, part.reader.survey_bytes, partial(self.scan.warn, name=part.file.name))
            if self._lookout:
                self._lookout.take_samples(part.block, part.lines or [], part.watched, self.selection)
            yield part
        if self.scan.is_out_of_time:
            self.read_back_to = self._time_reached(self._unfinished(files))

    def finish(self, file: LogFile) -> None:
        """Stops reading a file. One that has given lines stays open, since their context and numbers are still due."""
        self._finished.add(file)
        if file not in self.scan.contributors:
            self.scan.release(file)

    def entries(self, part: SweptBlock) -> list[Span]:
        """Returns the entries that the filters accept, and that have one of the part's lines if it has any."""
        doubt = partial(self.scan.warn, name=part.file.name)
        if part.lines is not None:
            return self.selection.entries(part.block, part.lines, doubt)
        return self.selection.all_entries(part.block, part.reader.detected.prefix, doubt)

    def note_shown(self, reader: FileReader, entry: LogEntry) -> None:
        """Warns if the instant or the order of an entry that the answer shows is a guess."""
        if entry.time and (doubt := reader.zoning.doubt_about(entry.time)):
            self.scan.warn(doubt, reader.file.name)

    def line_number(self, file: LogFile, block: int, lines_above: int) -> int | None:
        """Returns the number of the line that has so many above it in its block, or None if they cannot be counted."""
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
        """Returns the times of the first and the last entry in these files, as far as they were opened."""
        times: list[str] = []
        for file in files:
            if reader := self.scan.relevant_reader(file):
                times += reader.coverage or ()
        if not times:
            return None
        return earliest(times), latest(times)

    def _newest_first(self, files: Sequence[LogFile]) -> Iterator[SweptBlock]:
        old = written_long_before(files, self.selection.since)
        self._finished.update(file for file in old if is_archive(file))
        unopened = deque(sorted((file for file in files if file not in self._finished), key=_latest_in, reverse=True))
        opening = self.scan.open_each(list(unopened))
        waiting: list[_Cursor] = []
        started: deque[tuple[_Cursor, Future[_Outcome]]] = deque()
        # A tail is usually done after one block.
        ahead = 1
        while (unopened or waiting or started) and not self.scan.is_out_of_time:
            must_open = bool(unopened) and (not waiting or _latest_in(unopened[0]) > waiting[0].priority)
            # A file is taken only between reads, as taking an archive frees the one before.
            if must_open and not started:
                unopened.popleft()
                file, reader = next(opening)
                if cursor := self._begin(file, reader, is_old=file in old):
                    heapq.heappush(waiting, cursor)
            elif waiting and not must_open and len(started) < ahead:
                cursor = heapq.heappop(waiting)
                if cursor.reader.file not in self._finished:
                    started.append((cursor, self._start(cursor, waiting)))
            else:
                cursor, future = started.popleft()
                if cursor.reader.file not in self._finished:
                    yield from self._receive(cursor, future)
                self._report(files)
                ahead = _READ_AHEAD

    def _begin(self, file: LogFile, reader: FileReader | None, *, is_old: bool) -> _Cursor | None:
        """Returns a cursor at the newest end of a file that has just been opened, or None if it need not be read."""
        if reader is None:
            if not self.scan.is_out_of_time:
                self.finish(file)
            return None
        if reader.detected.is_ambiguous:
            is_year_first = reader.detected.layout.date_order == DateOrder.YEAR_FIRST
            self.scan.warn(remarks.AMBIGUOUS_YEARS if is_year_first else remarks.AMBIGUOUS_DATES, file.name)
        if not reader.block_count or (is_old and self.selection.starts_after(reader)):
            self.finish(file)
            return None
        numbers = list(range(reader.block_count))
        if reader.zoning.is_newest_first:
            numbers.reverse()
        cursor = _Cursor(reader, reader.coverage[1] if reader.coverage else None, numbers, len(numbers))
        cursor.update_priority()
        self._cursors[file] = cursor
        return cursor

    def _start(self, cursor: _Cursor, waiting: list[_Cursor]) -> Future[_Outcome]:
        """Starts on a file's next block, and puts the file back among those that wait if it has more."""
        self.scan.hold(cursor.reader.file)
        future = self.scan.deadline.start(partial(self._read, cursor.reader, cursor.unstarted.pop()))
        if cursor.unstarted:
            cursor.update_priority()
            heapq.heappush(waiting, cursor)
        return future

    def _read(self, reader: FileReader, number: int) -> _Outcome:
        if reader.edges(number) is None:
            return _Outcome(None)
        time = reader.earlier_edge(number)
        if span := self._if_outside(reader, reader.known_span(number)):
            return _Outcome(None, time, span)
        block = reader.block(number, self.matcher, self.scan.redact)
        lines, watched = self._search(block)
        span = None
        if self.selection.has_window and (lines is None or len(lines) > _MANY_HITS or reader.block_count == 1):
            span = self._if_outside(reader, reader.span_of(block))
        if reader.file in self.numbered:
            reader.count(number, block)
        is_of_no_use = lines == [] and not self.selection.is_active and not any(watched)
        if span or is_of_no_use:
            # Freed by the thread that read it, its memory serves for the next block, which halves the time to read.
            return _Outcome(None, time, span)
        return _Outcome(SweptBlock(reader, block, lines, watched, reader.time_at_start(number)), time)

    def _search(self, block: Block) -> tuple[list[int] | None, list[list[int]]]:
        if self.matcher is None:
            return None, []
        if self._lookout:
            return self._lookout.search(block, self.matcher)
        return block.matches(self.matcher), []

    def _if_outside(self, reader: FileReader, span: tuple[str, str] | None) -> tuple[str, str] | None:
        """Returns a block's span with its offsets if the window does not reach into it, and None otherwise."""
        if span is None:
            return None
        span = reader.zoning.widest(*span)
        return None if self.selection.overlaps(*span) else span

    def _receive(self, cursor: _Cursor, future: Future[_Outcome]) -> Iterator[SweptBlock]:
        file = cursor.reader.file
        outcome = self.scan.outcome(file, future)
        if outcome is None:
            if not self.scan.is_out_of_time:
                self.finish(file)
            return
        if outcome.outside and self.selection.is_in_doubt_between(*outcome.outside):
            self.scan.warn(remarks.WINDOW_IN_DOUBT, file.name)
        # In a file that is out of order, the blocks that are still unread may be of any time.
        if cursor.reader.is_in_order:
            cursor.time = outcome.time or cursor.time
        if outcome.part:
            yield outcome.part
        cursor.unread -= 1
        if not cursor.unread:
            self.finish(file)

    def _report(self, files: Sequence[LogFile]) -> None:
        now = self.scan.deadline.clock()
        if now - self._reported < _PROGRESS_SECONDS:
            return
        self._reported = now
        left = 0.0
        for file in files:
            if file not in self._finished:
                cursor = self._cursors.get(file)
                left += file.size * (cursor.unread / cursor.reader.block_count if cursor else 1)
        size = sum(file.size for file in files)
        self.scan.progress(f"Read {(size - left) / 1e6:,.0f} of {size / 1e6:,.0f} MB of logs")

    def _unfinished(self, files: Sequence[LogFile]) -> list[LogFile]:
        return [file for file in files if file not in self._finished]

    def _end(self, covered: tuple[str, str]) -> str:
        return earliest([covered[1], self.selection.until or covered[1]])

    def _time_reached(self, unfinished: list[LogFile]) -> str | None:
        covered = self.coverage(self.scan.scope)
        if covered is None:
            return None
        reached = [covered[0]]
        for file in unfinished:
            cursor = self._cursors.get(file)
            reached.append(cursor.time if cursor and cursor.time else _latest_in(file))
        return earliest([latest(reached), self._end(covered)])

    def _warn_of_time(self, unfinished: list[LogFile]) -> None:
        text = "Time ran out before these files were read back to their start"
        if self.read_back_to and (covered := self.coverage(self.scan.scope)):
            start = to_the_second(self.read_back_to)
            end = self._end(covered)
            text = (
                f"Time ran out. The answer covers {start} to {to_the_second(end)}; for older entries, call again with "
                f"until={start}. Not read back to their start"
            )
        for file in unfinished:
            self.scan.warn(Gap("log_out_of_time", text), file.name)


def _latest_in(file: LogFile) -> str:
    """Guesses the time of a file's last entry, to choose when to open it. The guess is late where that is cheap."""
    return in_utc(as_time(file.modified if is_archive(file) else file.modified + EASTMOST))
