"""Reads one log file as numbered blocks, in any order, and knows what times they hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from functools import partial
from itertools import pairwise

from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import blocks
from wmsdiag.logs.blocks import Block, ended, without_long_lines
from wmsdiag.logs.clocks import read_clocks
from wmsdiag.logs.counting import count_lines, count_newlines
from wmsdiag.logs.encoding import HEAD_BYTES
from wmsdiag.logs.files import LogFile, Original
from wmsdiag.logs.index import Boundary, Index, Indexes
from wmsdiag.logs.layouts.detection import detect_layout
from wmsdiag.logs.layouts.plain import NO_ENTRY, LogEntry
from wmsdiag.logs.layouts.w3c import W3c
from wmsdiag.logs.lines import Excerpt
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.recognition import is_log
from wmsdiag.logs.source import CHUNK_BYTES, LogBytes
from wmsdiag.logs.time_samples import TimeSamples, zoning_of
from wmsdiag.logs.times import CLOCK, earliest, latest
from wmsdiag.logs.zoning import Place, RepeatedHour, Zoning

MIN_BLOCK_BYTES = 256 * 1024
MAX_BLOCK_BYTES = 2 * 1024 * 1024
# How far a block is stretched to end where an entry does.
REACH_BYTES = 64 * 1024
# How far above a line the start of its entry is looked for.
MAX_ENTRY_BYTES = 2 * 1024 * 1024
# In a smaller file, a block whose clocks cannot be read quickly is parsed line by line.
_MAX_PARSED_BYTES = 4 * 1024 * 1024
_BLOCKS_IN_A_FILE = 32
_SAMPLED_EDGES = 12
_MIN_SURVEY_BYTES = 32 * 1024
_PROBE_BYTES = 1024

_Span = tuple[str, str]


class FileReader:
    """An opened log file. Its methods may be called from several threads."""

    def __init__(
        self,
        file: LogFile,
        layouts: Sequence[LogLayout],
        zone: tzinfo | None,
        indexes: Indexes,
        tick: Callable[[], None],
    ) -> None:
        """`zone` is that of times without an offset, unless the file's format or one of the layouts gives another."""
        self.file = file
        self.source = source = LogBytes(file, tick)
        # Files that start alike may be one file and its copy.
        self.head_hash = hash(source.read(0, HEAD_BYTES))
        # A log of messages is put together anew for each question.
        self._index = Index() if is_message_log(file.name) else indexes.of(file.content, source)
        self.detected = detect_layout(source, file, layouts, self._w3c())
        self._layout = self.detected.layout
        self.is_log = is_log(file.name, source, self._layout)
        self._boundaries: dict[int, Boundary] = self._index.boundaries.setdefault(self._layout, {})
        self._without_boundary: set[int] = set()
        self._spans = self._index.spans.setdefault(self._layout, {})
        # By the number of a block. Unlike the index, it has the last block too, and those that have no span.
        self._spans_now: dict[int, _Span | None] = {}
        # A power of two, so that the index outlasts some growth.
        wanted = 1 << (source.size // _BLOCKS_IN_A_FILE).bit_length()
        self._block_bytes = min(max(wanted, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES)
        self.block_count = len(range(source.encoding.start, source.size, self._block_bytes))
        # How far apart the places are at which a filter checks that it understands the entries.
        self.survey_bytes = min(max(wanted, _MIN_SURVEY_BYTES), MAX_BLOCK_BYTES)

        samples = self._sample_times()
        # The blocks that are read to work out the zoning have their times as written.
        self.zoning = Zoning()
        self.zoning = zoning_of(samples, self.detected.zone or zone, self._entries_around)
        times = samples.placed(self.zoning)
        # The times of its earliest and its latest entry, going by those at its ends and at a few places between.
        self.coverage = (earliest(times), latest(times)) if times else None
        # Whether those times all go one way. Single entries may still be out of their place.
        self.is_in_order = samples.are_in_order(self.zoning)
        if original := file.content.original:
            self.coverage = original.covers
            self.detected = self.detected._replace(has_only_trouble=original.has_only_trouble)

    @property
    def original(self) -> Original | None:
        """What a copy of a part of the file has to keep beside its lines."""
        return Original(self.coverage, self.detected.has_only_trouble) if self.coverage else None

    def edges(self, number: int) -> tuple[Boundary, Boundary] | None:
        """Returns where a block starts and ends, or None if a long line or entry has taken all its bytes."""
        start = self._boundary(number)
        if start is None:
            return None
        last_time = self.detected.tail_times[-1] if self.detected.tail_times else None
        later = (self._boundary(each) for each in range(number + 1, self.block_count))
        end = next(filter(None, later), Boundary(self.source.size, last_time, starts_entry=True))
        return (start, end) if start.offset < end.offset else None

    def times_at_edges(self, number: int) -> _Span | None:
        """Returns the written times at the two edges of a block, the earlier first."""
        times = [edge.time for edge in self.edges(number) or () if edge.time]
        return (earliest(times), latest(times)) if len(times) == 2 else None

    def earlier_edge(self, number: int) -> str | None:
        """Returns the time back to which the file has been read once this block has."""
        times = self.times_at_edges(number)
        return self.zoning.placed(times[0], (number, 0)) if times else None

    def time_at_start(self, number: int) -> str | None:
        """Returns the time at which a block starts, or else the nearest block above it that starts with one."""
        for above in range(number, -1, -1) if self.coverage else ():
            start = self._boundary(above)
            if start and start.time:
                return self.zoning.placed(start.time, (above, 0))
        return None

    def span_of(self, block: Block) -> _Span | None:
        """Returns two written times that no entry of the block lies outside of, if they can be found quickly."""
        number = block.number
        if number not in self._spans_now:
            self._spans_now[number] = self.known_span(number) or self._find_span(block)
        return self._spans_now[number]

    def known_span(self, number: int) -> _Span | None:
        """Returns the span of a block if an earlier call has found it."""
        key = self._lasting_key(number)
        return self._spans.get(key) if key else None

    def likely_span(self, block: Block) -> _Span | None:
        """Returns the block's span, or the times at its edges if the file is too large to parse and looks in order."""
        span = self.span_of(block)
        if span is None and self.is_in_order and self.source.size > _MAX_PARSED_BYTES:
            return self.times_at_edges(block.number)
        return span

    def block(self, number: int, matcher: Matcher | None = None, redact: Callable[[str], str] = str) -> Block:
        """Reads a block. Of a line that is too long to hold, it keeps the start and what `matcher` finds."""
        edges = self.edges(number)
        if edges is None:
            return Block(b"", self._layout, number=number)
        start = edges[0].offset
        end = edges[1].offset
        encoding = self.source.encoding
        excerpts = dict[int, Excerpt]()
        if end - start <= 2 * self._block_bytes:
            data = ended(encoding.to_text(self.source.read_checked(start, end)))
        else:
            chunks = (self.source.read_checked(*piece) for piece in _pieces(start, end, CHUNK_BYTES))
            data, excerpts = without_long_lines(chunks, encoding, partial(Excerpt, matcher, redact))
        inherited = NO_ENTRY if edges[0].starts_entry else self._entry_before(number, start)
        return Block(data, self._layout.within(data, start), inherited, excerpts, redact, number, self.zoning)

    def count(self, number: int, block: Block | None = None) -> int:
        """Returns how many lines a block has. Pass the `block` if it has been read, to save reading it again."""
        edges = self.edges(number)
        if edges is None:
            return 0
        key = self._lasting_key(number)
        if key and key in self._index.lines:
            return self._index.lines[key]
        encoding = self.source.encoding
        if block is None and encoding.has_plain_lines:
            pieces = _pieces(edges[0].offset, edges[1].offset, 2 * MAX_BLOCK_BYTES)
            lines = sum(count_newlines(self.source.read(*piece)) for piece in pieces)
        else:
            lines = count_lines((block or self.block(number)).data)
        if key:
            self._index.lines[key] = lines
        return lines

    def counts(self, numbers: range) -> list[int]:
        return [self.count(number) for number in numbers]

    def _lasting_key(self, number: int) -> tuple[int, int] | None:
        """Returns a block's key in the index. The last block has none, since its end may be written in place."""
        edges = self.edges(number)
        if edges is None or edges[1].offset == self.source.size:
            return None
        return edges[0].offset, edges[1].offset

    def _find_span(self, block: Block) -> _Span | None:
        clocks = read_clocks(block.data, block.layout, to_the_minute=True)
        if clocks is None or block.inherited is not NO_ENTRY:
            return None
        if key := self._lasting_key(block.number):
            self._spans[key] = clocks.span
            if b"\0" not in block.data:
                self._index.lines[key] = clocks.newline_count
        return clocks.span

    def _sample_times(self) -> TimeSamples:
        middle = []
        if self.detected.head_times or self.detected.tail_times:
            step = self.block_count // _SAMPLED_EDGES or 1
            for number in range(step, self.block_count, step):
                boundary = self._boundary(number)
                if boundary and boundary.time:
                    middle.append(((number, 0), boundary.time))
        return TimeSamples.of(self.detected.head_times, middle, self.detected.tail_times, self.block_count)

    def _entries_around(self, hour: RepeatedHour) -> list[tuple[Place, str]]:
        """Returns the entries with no offset in the blocks that have this hour, at least the first of each minute."""
        entries: list[tuple[Place, str]] = []
        for number in range(self.block_count):
            times = self.times_at_edges(number)
            if times and not hour.widened().overlaps(*times):
                continue
            block = self.block(number)
            if clocks := read_clocks(block.data, block.layout, to_the_minute=True):
                found = clocks.entries()
            else:
                found = [(span.start, span.entry.time or "") for span in block.entries(block.starts())]
            for start, time in found:
                if len(time) == CLOCK and not (entries and entries[-1][1] == time):
                    entries.append(((number, start), time))
        return entries

    def _boundary(self, number: int) -> Boundary | None:
        first = self.source.encoding.start
        if number == 0:
            return Boundary(first, next(iter(self.detected.head_times), None), starts_entry=True)
        position = first + number * self._block_bytes
        if position not in self._boundaries and position not in self._without_boundary:
            if found := self._find_boundary(position):
                self._boundaries[position] = found
            else:
                self._without_boundary.add(position)
        return self._boundaries.get(position)

    def _find_boundary(self, position: int) -> Boundary | None:
        """Returns the start of the first entry within reach of a position, or else of the first line beyond that."""
        sizes = (_PROBE_BYTES, 16 * _PROBE_BYTES, 2 * REACH_BYTES, REACH_BYTES + 3 * blocks.LONG_LINE_BYTES)
        for size in sizes:
            raw = self.source.read(position, position + size)
            boundary = self._boundary_in(raw, position)
            # An entry of several lines may have its time beyond the first probe.
            is_cut_short = boundary and boundary.starts_entry and boundary.time is None and size == _PROBE_BYTES
            if len(raw) < size or (boundary and not is_cut_short):
                return boundary
        return None

    def _boundary_in(self, raw: bytes, position: int) -> Boundary | None:
        encoding = self.source.encoding
        reach = REACH_BYTES if self.detected.has_entries else 0
        lines = [(start, encoding.to_text(raw[start:end])) for start, end in pairwise(encoding.line_starts(raw))]
        text = b"".join(line for _, line in lines)
        offset = 0
        # A layout may look at the line above, to tell whether a line goes on from it. So the first is not tried.
        for (_, above), (start, _) in pairwise(lines):
            offset += len(above)
            entry = self._layout.within(b"", position + start - 1).entry_at(text, offset)
            if entry or start > reach:
                return Boundary(position + start, entry.time if entry else None, bool(entry))
        return None

    def _entry_before(self, number: int, offset: int) -> LogEntry:
        if not self.detected.has_entries:
            return NO_ENTRY
        data = self.source.sample(offset - MAX_ENTRY_BYTES, offset)
        layout = self._layout.within(data, max(offset - MAX_ENTRY_BYTES, 0))
        above = Block(data, layout, number=number - 1, zoning=self.zoning)
        return next(filter(None, map(above.entry_at, above.starts_backward())), NO_ENTRY)

    def _w3c(self) -> W3c | None:
        """Returns the layout of a W3C log. Its columns change at a restart, so all of it is looked through."""
        source = self.source
        codec = self.source.encoding.codec
        head = source.sample(0, source.encoding.start + _PROBE_BYTES)
        if not (head.startswith(b"#") and re.search(rb"(?m)^#(Fields|Software):", head)):
            return None
        sections, done = self._index.sections
        marks = re.compile(b"|".join(name.encode(codec) for name in ("#Fields:", "#Date:")))
        for start in range(done, source.size, CHUNK_BYTES):
            raw = source.read(start, start + CHUNK_BYTES + 8 * _PROBE_BYTES)
            for mark in marks.finditer(raw) if b"#" in raw else ():
                if mark.start() < CHUNK_BYTES and start + mark.start() >= sections[-1].start:
                    line = source.encoding.to_text(raw[mark.start() : mark.start() + 8 * _PROBE_BYTES])
                    sections += (sections[-1].after(line.partition(b"\n")[0], start + mark.start()),)
            # Short of the end, which may be written in place.
            if start + 2 * CHUNK_BYTES < source.size:
                self._index.sections = sections, start + CHUNK_BYTES
        return W3c(sections=sections)


def _pieces(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    return ((at, min(at + size, end)) for at in range(start, end, size))
