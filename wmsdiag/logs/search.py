"""The lines that match a query, newest first."""

import heapq
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from wmsdiag.logs.blocks import forward
from wmsdiag.logs.encoding import without_cp1252
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.hits import Hit, Mark, with_context
from wmsdiag.logs.layouts import Entries, EntryFilter
from wmsdiag.logs.lines import Lines, join, shorten
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.questions import Answer, Search
from wmsdiag.logs.scan import LogScan


def search(scan: LogScan, files: Sequence[LogFile], question: Search) -> Answer:
    matcher = Matcher(question.query, regex=question.regex)
    max_hits = question.offset + question.limit + 1
    # Plain ASCII is found alike in both encodings.
    is_ascii = question.query.isascii() and not question.regex
    newest: list[Hit] = []
    total = 0
    for file in files:
        matches = _FileMatches(file, question, matcher, max_hits)
        for batch in join(scan.read(file, forward(file, keep_cp1252=is_ascii)), matcher):
            matches.read(batch)
        if matches.wanted.layout_unknown:
            scan.warn_of_layout(file)
        total += matches.total
        if matches.hits:
            # Merging, unlike sorting, keeps each file in its own order even where its clock went back.
            merged = heapq.merge(newest, reversed(matches.hits), key=lambda hit: hit.time, reverse=True)
            newest = list(islice(merged, max_hits))
    scan.deadline.allow_finishing()
    items = with_context(scan, newest[question.offset :], question.context_lines)
    return scan.answer(items, question.limit, total)


class _FileMatches:
    """Counts the hits of one file, and keeps the last `max_hits`."""

    def __init__(self, file: LogFile, question: Search, matcher: Matcher, max_hits: int) -> None:
        self.total = 0
        self.hits: deque[Hit] = deque(maxlen=max_hits)
        self.wanted = EntryFilter(question)
        self._file = file
        self._file_time = file.modified.replace(tzinfo=None).isoformat(timespec="microseconds")
        self._matcher = matcher
        self._max_hits = max_hits
        self._context_lines = question.context_lines
        self._entries = Entries()
        self._line = 1
        self._marks = deque([Mark(offset=0, line=1)])

    def read(self, batch: Lines) -> None:
        mark = self._mark(batch)
        data = self._matcher.prepare(batch.data)
        if batch.excerpt:
            spans = [(0, len(data) - 1)] if batch.excerpt.matched else []
        else:
            spans = list(self._matcher.lines(data))
        if not self.wanted.active:
            # These would only be pushed out again: counting them is enough.
            self.total += len(spans[: -self._max_hits])
            spans = spans[-self._max_hits :]
        for start, end in self._accepted(data, spans):
            line = without_cp1252(data[start:end])
            text = batch.excerpt.text() if batch.excerpt else shorten(line, self._matcher).decode()
            time = self._entries.current.time if self._entries.current else self._file_time
            self.hits.append(Hit(time, self._file, self._line, text, mark))
            self.total += 1

    def _accepted(self, data: bytes, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Moves through `data`, stopping on each span that the filter accepts."""
        position = 0
        for start, end in spans:
            self._skip(data, position, start)
            self._entries.read(data[start:end])
            if self.wanted.accepts(self._entries.current):
                yield start, end
            self._line += 1
            position = end + 1
        self._skip(data, position, len(data))
        # Shows the filter an entry even where nothing matched, so that it can tell an unknown layout.
        self.wanted.accepts(self._entries.current)

    def _skip(self, data: bytes, start: int, end: int) -> None:
        if start < end:
            self._entries.skip(data, start, end)
            # Four times as fast as bytes.count, which would take longer than the search.
            self._line += end - start - len(data[start:end].replace(b"\n", b""))

    def _mark(self, batch: Lines) -> Mark:
        """The latest place from which the context of this batch's hits can be read."""
        if batch.offset is not None:
            self._marks.append(Mark(batch.offset, self._line))
        while len(self._marks) > 1 and self._marks[1].line <= self._line - self._context_lines:
            self._marks.popleft()
        return self._marks[0]
