"""Decides which blocks and entries a question is about, and notices lines that cannot be decided on."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from wmsdiag.base.times import Time
from wmsdiag.base.windows import Bound, Window
from wmsdiag.config.profiles import Level
from wmsdiag.logs import levels, remarks
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.counting import count_lines_without
from wmsdiag.logs.finder import finder
from wmsdiag.logs.layouts.detection import is_foreign
from wmsdiag.logs.layouts.plain import DIRECTIVE, NO_ENTRY, LogEntry
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.remarks import LogRemark
from wmsdiag.logs.times import CLOCK, MINUTE, as_time

_SURVEY_BYTES = 4096
_UNINDENTED = re.compile(rb"\n([^\s][^\n]*)")
_CLOCK = re.compile(rb"\d:\d\d|^\W?\d{10}")
# An entry that was written straight after half of another.
_JOINED = re.compile(rb"[^\s\"'(\[=]20\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d.{0,40}\b(?:WARN|ERROR|FATAL)\b")


Doubt = Callable[[LogRemark], None]


class Selection:
    """The filters of one question."""

    def __init__(self, window: Window, level: Level | None = None) -> None:
        self.window = window
        # The ends of the window as times. They are included.
        self.since = _as_time(window.since)
        self.until = _as_time(window.until)
        self.has_window = bool(window.ends)
        self._needs_time = self.has_window or window.baseline_until is not None
        self.is_active = self._needs_time or level is not None
        self._levels = levels.LEVELS[levels.LEVELS.index(level) :] if level else None
        # What is missed where lines are in a layout that is not known.
        self._unknown_layout = remarks.NO_LEVEL if level else remarks.NO_TIME
        self._is_for_trouble = level in levels.TROUBLE_LEVELS
        # By offset: the ends of the window on a clock that has it.
        self._clocks: dict[str, tuple[str, str]] = {}
        # By minute and offset: whether a time's side of a bound depends on a zone that is not known.
        self._doubts: dict[str, bool] = {}

    def is_in_time(self, entry: LogEntry) -> bool:
        """Returns whether an entry is in the window, or has no time and so could be."""
        if entry.time is None or not self.has_window:
            return True
        since, until = self._ends_for(entry.time)
        return since <= entry.time[:CLOCK] <= until

    def overlaps(self, first: str, last: str) -> bool:
        """Returns whether the window holds any time from one to another."""
        return last[:CLOCK] >= self._ends_for(last)[0] and first[:CLOCK] <= self._ends_for(first)[1]

    def clamped(self, time: str) -> str:
        """Returns the time of the window that is nearest to a time, with that time's offset."""
        since, until = self._ends_for(time)
        return min(max(time[:CLOCK], since), until) + time[CLOCK:]

    def starts_after(self, reader: FileReader) -> bool:
        """Returns whether the samples of a file's entries all end before the window starts."""
        if reader.coverage is None:
            return False
        last = reader.coverage[1]
        return last[:CLOCK] < self._ends_for(last)[0]

    def is_in_doubt_between(self, first: str, last: str) -> bool:
        """Returns whether entries outside the window, between these times, could be in it if zones were known."""
        return self._is_in_doubt(first) or self._is_in_doubt(last)

    def lines(self, block: Block, lines: Sequence[int], doubt: Doubt = lambda _: None) -> list[int]:
        """Returns those of the lines whose entries the filters accept."""
        if not self.is_active:
            return list(lines)
        accepted: list[int] = []
        for span in self.entries(block, lines, doubt):
            accepted += lines[bisect_left(lines, span.start) : bisect_left(lines, span.end)]
        return accepted

    def entries(self, block: Block, lines: Iterable[int], doubt: Doubt) -> list[Span]:
        """Returns the wanted entries that these lines are in. `doubt` is told of any that the filters cannot judge."""
        wanted = []
        for span in block.entries(lines):
            if self._accepts(block, span, doubt):
                wanted.append(span)
                if self.is_active and _holds_entries(block, span):
                    doubt(self._unknown_layout)
            elif self._levels and self.is_in_time(span.entry) and _hides_trouble(block, span):
                doubt(remarks.NO_LEVEL)
        return wanted

    def all_entries(self, block: Block, prefix: bytes, doubt: Doubt) -> list[Span]:
        """Does what `entries` does, for all the lines. `prefix` is what the file's entries were seen to start with."""
        if not self._is_for_trouble:
            return self.entries(block, block.starts(), doubt)
        lines = finder(block.layout.trouble).lines(block.data)
        wanted = self.entries(block, lines if block.inherited is NO_ENTRY else [0, *lines], doubt)
        texts = b"".join([block.data[start:end] for start, end, _ in wanted])
        # Other lines that start differently may be in another layout. Counting them is quicker than finding them.
        usual = (prefix, b"  ")
        if prefix.strip() and count_lines_without(block.data, usual) > count_lines_without(texts, usual):
            unlike = re.finditer(rb"\n(?!%s|\s|$)" % re.escape(prefix), b"\n" + block.data)
            self.entries(block, (line.start() for line in unlike), doubt)
        return wanted

    def survey(self, block: Block, step: int, doubt: Doubt) -> None:
        """Tries the filters on a few entries at every `step` bytes, which a search for a few lines would not see."""
        if not self.is_active:
            return
        for position in range(0, len(block.data), step):
            start = block.data.rfind(b"\n", 0, position) + 1
            for span in block.entries(block.starts(start, min(position + _SURVEY_BYTES, len(block.data)))):
                self._can_judge(block, span, doubt)
                if is_foreign(block, span):
                    doubt(self._unknown_layout)

    def _accepts(self, block: Block, span: Span, doubt: Doubt) -> bool:
        entry = span.entry
        if not self.is_active:
            return True
        if self._levels and entry.level and entry.level not in self._levels:
            return False
        if not self._can_judge(block, span, doubt):
            return False
        if entry.time is None or not self._needs_time:
            return True
        if self._is_in_doubt(entry.time):
            doubt(remarks.WINDOW_IN_DOUBT)
        is_in_time = self.is_in_time(entry)
        if guess := block.zoning.doubt_about(entry.time):
            # Either of its two instants may be the true one.
            is_in_time = any(self.overlaps(each, each) for each in block.zoning.readings(entry.time))
            if is_in_time:
                doubt(guess)
        return is_in_time

    def _can_judge(self, block: Block, span: Span, doubt: Doubt) -> bool:
        """Returns whether these lines are an entry with all that the filters need, and tells `doubt` what one lacks."""
        entry = span.entry
        if entry is DIRECTIVE or (entry is NO_ENTRY and block.data[span.start : span.end].isspace()):
            return False
        if self._levels and entry.level is None:
            if self.is_in_time(entry):
                doubt(remarks.NO_LEVEL)
            return False
        if self._needs_time and entry.time is None:
            if not self._levels or entry.level in self._levels:
                doubt(remarks.NO_TIME)
            return False
        return True

    def _ends_for(self, time: str) -> tuple[str, str]:
        """Returns the ends of the window on the clock that a time is written on, to be compared with it as texts."""
        offset = time[CLOCK:]
        if offset not in self._clocks:
            zone = datetime.fromisoformat(time).tzinfo
            since = self.window.since.clock_in(zone) if self.window.since else datetime.min
            until = self.window.until.clock_in(zone) if self.window.until else datetime.max
            self._clocks[offset] = as_time(since), as_time(until)
        return self._clocks[offset]

    def _is_in_doubt(self, time: str) -> bool:
        minute = time[:MINUTE] + time[CLOCK:]
        if minute not in self._doubts:
            parsed = Time.parse(minute)
            split = self.window.baseline_until
            is_near_split = split is not None and split.is_in_doubt(parsed, None)
            self._doubts[minute] = is_near_split or self.window.is_in_doubt(parsed, None)
        return self._doubts[minute]


def _as_time(bound: Bound | None) -> str | None:
    return as_time(bound.time.moment) if bound else None


def _holds_entries(block: Block, span: Span) -> bool:
    """Returns whether lines that go on from an entry look like entries of their own, in another layout."""
    lines = _UNINDENTED.findall(block.data, span.start, span.end)
    for line in lines:
        if levels.JSON_MENTION.search(line) or (_CLOCK.search(line, 0, 40) and levels.MENTION.search(line)):
            return True
    return bool(lines) and is_foreign(block, span)


def _hides_trouble(block: Block, span: Span) -> bool:
    """Returns whether an entry whose level is too low seems to hold a warning or an error of another one."""
    # In such a layout, an entry's own message is on its later lines.
    if block.layout.is_delimited and span.entry.level:
        return _holds_entries(block, span)
    lines = _UNINDENTED.findall(block.data, span.start, span.end)
    is_joined = _JOINED.search(block.data, span.start + 4, span.end)
    return bool(is_joined) or any(map(levels.MENTION.search, lines)) or _holds_entries(block, span)
