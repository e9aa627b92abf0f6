"""Finds the time and the level of a line of text, wherever the usual .NET loggers put them."""

import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from wmsdiag.config.profiles import Level
from wmsdiag.logs import durations, levels
from wmsdiag.logs.times import STAMP, DateOrder, day_of, time_of

# Put before a word of a message, it makes that word an error code. No log's text holds it.
CODE_MARK = b"\0"
_PARTS = {b"field": levels.FIELD, b"word": levels.WORD, b"stamp": STAMP}
# A space may come first, from a level that is aligned to the right, or the byte order mark of an appended file.
HEADER = re.compile(
    rb"""(?:[ ]|\xef\xbb\xbf)? (?P<before> (?: (?:%(field)s|%(word)s) [ \t|:;,-]*+ ){0,4}? ) [\[(<"]? %(stamp)s"""
    % _PARTS,
    re.VERBOSE,
)
# What log4net and NLog write by default. HEADER and levels.LEADING read it alike, in four times as long.
_USUAL = re.compile(
    rb"(20\d\d-\d\d-\d\d) ((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)[.,](\d{1,6})(?: \[\d+\] |\|)(INFO|WARN|ERROR)[ |][ \t|:]*"
)
_ANY_PREFIX = re.compile(rb"(?P<before> \S [^\n]{0,120}? ) (?<!\w) %(stamp)s" % _PARTS, re.VERBOSE)
# The start of an entry that has no date, or one that cannot be read.
_UNDATED = re.compile(
    rb"""(?P<before> (?:%(word)s [ ]+)? ) [\[(<]? (?:[A-Za-z]{3,9},?[ ]+){0,2} (?P<day> [\d/.-]{1,10} [ T]+ )?
        \d\d?:\d\d:\d\d (?:[.,]\d+)?
    | (?= (?:trce|dbug|info|warn|fail|crit):[ ] )"""
    % _PARTS,
    re.VERBOSE,
)
_REAL_LEVEL = re.compile(rb"(TRACE|DEBUG|INFO|WARN|ERROR|FATAL)(?:\||[ ]+(?=\S+ - ))")
_LOG4NET_MARKS = (b"[Header]", b"[Footer]")
_UNINDENTED = re.compile(rb"\n(?![ ]{2}|[\t\r\n])")


class LogEntry(NamedTuple):
    """What the first line of a log entry says. None is for what it lacks, or writes in a way that is not known."""

    time: str | None
    level: Level | None
    # Where in that line its message starts.
    body: int = 0
    # In a W3C log, the names of its columns.
    columns: tuple[bytes, ...] = ()


# These two are equal, so compare them with `is`. The first stands for a line that belongs to no entry.
NO_ENTRY = LogEntry(None, None)
# This stands for a line that describes the file, such as one that names its columns.
DIRECTIVE = LogEntry(None, None)


@dataclass(frozen=True)
class EntryLayout:
    """Entries that start with their time, or with a level or a few short fields and then their time.

    The methods take whole lines of text, and the offset of one of them.
    """

    date_order: DateOrder = DateOrder.DAY_FIRST
    # True if the format says that times without an offset are in UTC.
    writes_utc: ClassVar[bool] = False
    # True if entries usually go on with unindented lines, which then say nothing of another layout.
    is_delimited: ClassVar[bool] = False

    @property
    def trouble(self) -> bytes:
        """A pattern that matches at least one line of every entry whose level is warning or above."""
        return levels.TROUBLE

    @property
    def timed(self) -> bytes:
        """A pattern that matches at least one line of every entry that states a duration."""
        return durations.MAY_STATE_ONE

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        """The entry that this line starts, if it starts one."""
        if (usual := _USUAL.match(data, start)) and day_of(usual[1], self.date_order):
            day, clock, fraction, word = usual.groups()
            time = b"%sT%s.%s" % (day, clock, fraction.ljust(6, b"0"))
            return LogEntry(time.decode(), levels.level_of(word), usual.end() - start)
        if header := HEADER.match(data, start):
            return self._entry(header, time_of(header, self.date_order))
        if header := _UNDATED.match(data, start):
            entry = self._entry(header, None)
            # A clock alone may well be part of a message.
            return entry if entry.level or header["day"] else None
        return DIRECTIVE if data.startswith(_LOG4NET_MARKS, start) else None

    def starts_entry(self, data: bytes, start: int) -> bool:
        return bool(_USUAL.match(data, start) or HEADER.match(data, start) or self.entry_at(data, start))

    def entry_end(self, data: bytes, start: int) -> int:
        """Where the next entry after this line starts, or else the end of the text."""
        while line := _UNINDENTED.search(data, start):
            start = line.end()
            if start == len(data) or self.starts_entry(data, start):
                return start
        return len(data)

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        """What the entry with this text says, its exception included."""
        return text[entry.body :]

    def dated_line(self, data: bytes, start: int) -> bytes:
        """The line, or the part of one, in which the entry that starts here writes its time."""
        return line_at(data, start)

    def within(self, data: bytes, offset: int) -> Self:
        """The layout for the text that starts at this offset of the file."""
        return self

    def _entry(self, header: re.Match[bytes], time: str | None) -> LogEntry:
        data = header.string
        start, end = header.span()
        if header["before"] and (level := levels.find_level(header["before"])[0]):
            return LogEntry(time, level, end - start)
        if found := levels.LEADING.match(data, end):
            # What looks like a level may be the name of a logger or a thread, if the real one follows.
            is_doubtful = found["bare"] and found["bare"].istitle() and data.startswith(b"|", found.end("bare"))
            if (is_doubtful or len(found["enclosed"] or b"") == 1) and (real := _REAL_LEVEL.match(data, found.end())):
                return LogEntry(time, levels.level_of(real[1]), real.end() - start)
            return LogEntry(time, levels.level_of(found["bare"] or found["enclosed"]), found.end() - start)
        rest = data[end : data.index(b"\n", end)]
        level, length = levels.find_level(rest)
        # A level at the end of the line follows the message.
        if rest[length:].strip():
            end += length
        return LogEntry(time, level, end - start)


@dataclass(frozen=True)
class Prefixed(EntryLayout):
    """Entries with any text before their time. In other files, such lines are part of a message."""

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        if header := HEADER.match(data, start) or _ANY_PREFIX.match(data, start):
            return self._entry(header, time_of(header, self.date_order))
        return super().entry_at(data, start)


@dataclass(frozen=True)
class Timeless(EntryLayout):
    """Entries that start with their level and have no time. In other files, such lines are part of a message."""

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        entry = super().entry_at(data, start)
        if (
            entry is None
            and not data.startswith((b"  ", b"\t"), start)
            and (found := levels.LEADING.match(data, start))
        ):
            return LogEntry(None, levels.level_of(found["bare"] or found["enclosed"]), found.end() - start)
        return entry


def line_at(data: bytes, start: int) -> bytes:
    return data[start : data.index(b"\n", start)].rstrip(b"\r\0")
