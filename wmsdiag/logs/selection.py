"""Decides which blocks and entries a question is about, and notices lines that cannot be decided on."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from wmsdiag.base.calls import Gap
from wmsdiag.config.profiles import Level
from wmsdiag.logs import levels, remarks
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.counting import count_lines_without
from wmsdiag.logs.finder import finder
from wmsdiag.logs.layouts.detection import is_foreign
from wmsdiag.logs.layouts.plain import DIRECTIVE, NO_ENTRY, LogEntry, line_at
from wmsdiag.logs.times import between, shifted

# A clock goes back an hour when summer time ends, and threads write a little out of order.
_SLACK = timedelta(minutes=62)
_SURVEY_BYTES = 4096
_UNINDENTED = re.compile(rb"\n([^\s][^\n]*)")
_CLOCK = re.compile(rb"\d:\d\d|^\W?\d{10}")
# An entry that was written straight after half of another.
_JOINED = re.compile(rb"[^\s\"'(\[=]20\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d.{0,40}\b(?:WARN|ERROR|FATAL)\b")


class Selection:
    """The filters of one question. The bounds are times, and are included."""

    def __init__(self, since: str | None, until: str | None, level: Level | None, *, needs_time: bool = False) -> None:
        self.since = since
        self.until = until
        self.has_window = bool(since or until)
        self._needs_time = self.has_window or needs_time
        self.is_active = self._needs_time or level is not None
        self._levels = levels.LEVELS[levels.LEVELS.index(level) :] if level else None
        # What is missed where lines are in a layout that is not known.
        self._unknown_layout = remarks.NO_LEVEL if level else remarks.NO_TIME
        self._is_for_trouble = level in levels.TROUBLE_LEVELS

    def may_be_between(self, first: str | None, last: str | None) -> bool:
        """Whether the window can hold an entry that was written between entries of these two times."""
        if first is None or last is None or first > last:
            return True
        return self.overlaps(shifted(first, -_SLACK), shifted(last, _SLACK))

    def may_be_in(self, block: Block, first: str | None, last: str | None) -> bool:
        """Whether a block can hold an entry of the window. One just outside it can, if the clock went back."""
        if first is None or last is None or first > last or self.overlaps(first, last):
            return True
        if f":{first[14:16]}:".encode() not in line_at(block.data, 0):
            # The log writes its times in a way that this would not find.
            return True
        if self.since and last < self.since:
            return bool(finder(_minutes(self.since, shifted(self.since, _SLACK))).lines(block.data))
        until = str(self.until)
        return bool(finder(_minutes(shifted(until, -_SLACK), until)).lines(block.data))

    def entries(self, block: Block, lines: Iterable[int], doubt: Callable[[Gap], None]) -> list[Span]:
        """The wanted entries that these lines are part of. `doubt` is told of any that the filters cannot judge."""
        wanted = []
        for span in block.entries(lines):
            if self._accepts(block, span, doubt):
                wanted.append(span)
                if self.is_active and _holds_entries(block, span):
                    doubt(self._unknown_layout)
            elif self._levels and self.is_in_time(span.entry) and _hides_trouble(block, span):
                doubt(remarks.NO_LEVEL)
        return wanted

    def all_entries(self, block: Block, prefix: bytes, doubt: Callable[[Gap], None]) -> list[Span]:
        """Like `entries`, for all the lines. `prefix` is what the file's entries were seen to start with."""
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

    def _accepts(self, block: Block, span: Span, doubt: Callable[[Gap], None]) -> bool:
        entry = span.entry
        if entry is DIRECTIVE or (entry is NO_ENTRY and block.data[span.start : span.end].isspace()):
            return not self.is_active
        if not self.is_in_time(entry) or (self._levels and entry.level and entry.level not in self._levels):
            return False
        if self._levels and entry.level is None:
            doubt(remarks.NO_LEVEL)
            return False
        if self._needs_time and entry.time is None:
            doubt(remarks.NO_TIME)
            return False
        return True

    def survey(self, block: Block, doubt: Callable[[Gap], None]) -> None:
        """Tries the filters on the block's first entries, which a search for a few lines would not look at."""
        if self.is_active:
            for span in block.entries(block.starts(0, min(_SURVEY_BYTES, len(block.data)))):
                self._accepts(block, span, doubt)
                if is_foreign(block, span):
                    doubt(self._unknown_layout)

    def is_in_time(self, entry: LogEntry) -> bool:
        return entry.time is None or self.overlaps(entry.time, entry.time)

    def overlaps(self, first: str, last: str) -> bool:
        return (self.since is None or last >= self.since) and (self.until is None or first <= self.until)


@lru_cache(maxsize=16)
def _minutes(first: str, last: str) -> bytes:
    """A pattern that matches each minute from one time to another, on a clock of 24 hours or of 12."""
    spellings = set()
    for minutes in range(between(first, last) // timedelta(minutes=1) + 1):
        moment = datetime.fromisoformat(first) + timedelta(minutes=minutes)
        spellings.add(b"%d:%02d:" % (moment.hour, moment.minute))
        spellings.add(b"%d:%02d:" % (moment.hour % 12 or 12, moment.minute))
    return b"|".join(sorted(spellings))


def _holds_entries(block: Block, span: Span) -> bool:
    """Whether lines that go on from an entry look like entries of their own, in another layout."""
    lines = _UNINDENTED.findall(block.data, span.start, span.end)
    for line in lines:
        if levels.JSON_MENTION.search(line) or (_CLOCK.search(line, 0, 40) and levels.MENTION.search(line)):
            return True
    return bool(lines) and is_foreign(block, span)


def _hides_trouble(block: Block, span: Span) -> bool:
    """Whether an entry whose level is too low to be wanted seems to hold a warning or an error of another one."""
    lines = _UNINDENTED.findall(block.data, span.start, span.end)
    is_joined = _JOINED.search(block.data, span.start + 4, span.end)
    return bool(is_joined) or any(map(levels.MENTION.search, lines)) or _holds_entries(block, span)
