"""Reads one log file as numbered blocks, in any order, and knows from their times which a window can skip."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import blocks
from wmsdiag.logs.blocks import Block, ended, without_long_lines
from wmsdiag.logs.counting import count_lines, count_newlines
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.index import Boundary, Indexes
from wmsdiag.logs.layouts.detection import detect_layout
from wmsdiag.logs.layouts.plain import NO_ENTRY, LogEntry
from wmsdiag.logs.layouts.w3c import W3c
from wmsdiag.logs.lines import Excerpt
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.recognition import is_log
from wmsdiag.logs.source import CHUNK_BYTES, LogBytes

MIN_BLOCK_BYTES = 8 * 1024
MAX_BLOCK_BYTES = 2 * 1024 * 1024
# How far a block is stretched to end where an entry does.
REACH_BYTES = 64 * 1024
# How far above a line the start of its entry is looked for.
MAX_ENTRY_BYTES = 2 * 1024 * 1024
_BLOCKS_IN_A_FILE = 32
_PROBE_BYTES = 1024


class FileReader:
    """An opened log file. Its methods may be called from several threads."""

    def __init__(self, file: LogFile, layouts: Sequence[LogLayout], indexes: Indexes, tick: Callable[[], None]) -> None:
        self.file = file
        self.source = source = LogBytes(file, tick)
        self._index = indexes.of(file.content, source)
        self.detected = detect_layout(source, file, layouts, self._w3c())
        self._layout = self.detected.layout
        self.is_log = is_log(file.name, source, self._layout)
        self._boundaries: dict[int, Boundary] = self._index.boundaries.setdefault(self._layout, {})
        self._without_boundary: set[int] = set()
        # A power of two, so that the index outlasts some growth.
        wanted = 1 << (source.size // _BLOCKS_IN_A_FILE).bit_length()
        self._block_bytes = min(max(wanted, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES)
        self.block_count = len(range(source.encoding.start, source.size, self._block_bytes))

    def edges(self, number: int) -> tuple[Boundary, Boundary] | None:
        """Where a block starts and ends. None for an empty one, whose bytes a long line or entry has taken."""
        start = self._boundary(number)
        if start is None:
            return None
        later = (self._boundary(each) for each in range(number + 1, self.block_count))
        end = next(filter(None, later), Boundary(self.source.size, self.detected.last, starts_entry=True))
        return (start, end) if start.offset < end.offset else None

    def block(self, number: int, matcher: Matcher | None = None, redact: Callable[[str], str] = str) -> Block:
        """Reads a block. Of a line that is too long to hold, it keeps the start and what `matcher` finds."""
        edges = self.edges(number)
        if edges is None:
            return Block(b"", self._layout)
        start = edges[0].offset
        end = edges[1].offset
        encoding = self.source.encoding
        excerpts = dict[int, Excerpt]()
        if end - start <= 2 * self._block_bytes:
            data = ended(encoding.to_text(self.source.read(start, end)))
        else:
            data, excerpts = without_long_lines(self._chunks(start, end), encoding, partial(Excerpt, matcher, redact))
        inherited = NO_ENTRY if edges[0].starts_entry else self._entry_before(start)
        return Block(data, self._layout.within(data, start), inherited, excerpts, redact)

    def count(self, number: int, block: Block | None = None) -> int:
        """How many lines a block has. Pass the `block` if it has been read, to save reading it again."""
        edges = self.edges(number)
        if edges is None:
            return 0
        key = edges[0].offset, edges[1].offset
        if key in self._index.lines:
            return self._index.lines[key]
        encoding = self.source.encoding
        if block is None and encoding.codec == "utf-8" and not encoding.has_cr_lines:
            lines = sum(count_newlines(chunk) for chunk in self._chunks(*key, 2 * MAX_BLOCK_BYTES))
        else:
            lines = count_lines((block or self.block(number)).data)
        # The last block may end in an unfinished line, or in space that is reserved and then written in place.
        if edges[1].offset < self.source.size:
            self._index.lines[key] = lines
        return lines

    def counts(self, numbers: range) -> list[int]:
        return [self.count(number) for number in numbers]

    def _chunks(self, start: int, end: int, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        return (self.source.read(at, min(at + size, end)) for at in range(start, end, size))

    def _boundary(self, number: int) -> Boundary | None:
        first = self.source.encoding.start
        if number == 0:
            return Boundary(first, self.detected.first, starts_entry=True)
        position = first + number * self._block_bytes
        if position not in self._boundaries and position not in self._without_boundary:
            if found := self._find_boundary(position):
                self._boundaries[position] = found
            else:
                self._without_boundary.add(position)
        return self._boundaries.get(position)

    def _find_boundary(self, position: int) -> Boundary | None:
        """The start of the first entry within reach of a position, or else of the first line beyond that."""
        encoding = self.source.encoding
        reach = REACH_BYTES if self.detected.has_entries else 0
        for size in (_PROBE_BYTES, 16 * _PROBE_BYTES, 2 * REACH_BYTES, REACH_BYTES + 3 * blocks.LONG_LINE_BYTES):
            raw = self.source.read(position, position + size)
            above = None
            for start, end in pairwise(encoding.line_starts(raw)):
                line = encoding.to_text(raw[start:end])
                # With the line above, by which a layout may tell whether this one goes on from it.
                if above is not None:
                    layout = self._layout.within(above + line, position + start - 1)
                    entry = layout.entry_at(above + line, len(above))
                    if entry or start > reach:
                        return Boundary(position + start, entry.time if entry else None, bool(entry))
                above = line
            if len(raw) < size:
                break
        return None

    def _entry_before(self, offset: int) -> LogEntry:
        if not self.detected.has_entries:
            return NO_ENTRY
        data = self.source.sample(offset - MAX_ENTRY_BYTES, offset)
        layout = self._layout.within(data, max(offset - MAX_ENTRY_BYTES, 0))
        entries = (layout.entry_at(data, start) for start in Block(data, layout).starts_backward())
        return next(filter(None, entries), NO_ENTRY)

    def _w3c(self) -> W3c | None:
        """The layout of a W3C log. Its columns change where the site was restarted, so all of it is looked through."""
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
