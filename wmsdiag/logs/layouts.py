"""Reads the time and level of entries written by log4net, NLog, Serilog and IIS."""

import re
from types import MappingProxyType
from typing import NamedTuple, get_args

from wmsdiag.logs.questions import Level, Reading

LEVELS: tuple[Level, ...] = get_args(Level)
_SPELLINGS: tuple[tuple[Level, bytes], ...] = (
    ("trace", b"TRACE VERBOSE VRB TRC"),
    ("debug", b"DEBUG DBG"),
    ("info", b"INFO INFORMATION INF NOTICE"),
    ("warning", b"WARN WARNING WRN"),
    ("error", b"ERROR ERR SEVERE"),
    ("fatal", b"FATAL FTL CRITICAL"),
)
_LEVEL_OF = MappingProxyType({word: level for level, words in _SPELLINGS for word in words.split()})
_HEADER = re.compile(
    rb"""(20\d\d-\d\d-\d\d) [ T] (\d\d:\d\d:\d\d) (?:[.,](\d+))? (?:Z|[ ]?[+-]\d\d:\d\d)?
    (?: [ \t|]+ (?: \[(%(level)s)\]                     # Serilog
                  | (?:\[.{0,100}?\][ ]+)? (%(level)s)\b  # log4net, after its thread, and NLog
    ))? [ \t|:]*"""
    % {b"level": b"|".join(_LEVEL_OF)},
    re.VERBOSE | re.IGNORECASE,
)
_LINE_WITH_A_TIME = re.compile(rb"\n20\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d")


class LogEntry(NamedTuple):
    """What the first line of a log entry says."""

    # YYYY-MM-DDTHH:MM:SS.ffffff, so that times compare as text.
    time: str
    level: Level | None
    message: bytes
    # The HTTP status of an IIS request.
    status: str = ""


class Entries:
    """Follows a file's lines in order, and knows which entry the latest belongs to."""

    def __init__(self) -> None:
        self.current: LogEntry | None = None
        self._fields: list[bytes] = []
        self._date = b""

    def read(self, line: bytes) -> LogEntry | None:
        """The entry that this line starts, if it starts one."""
        if line.startswith(b"#"):
            self._read_directive(line)
            return None
        entry = self._request(line) if self._fields else _header(line)
        if entry is not None:
            self.current = entry
        return entry

    def skip(self, data: bytes, start: int, end: int) -> None:
        """Advances as if each line of `data[start:end]` were read, but parses only those that can change the state."""
        if (self._fields or data.startswith(b"#", start)) and data.find(b"#", start, end) >= 0:
            for line in data[start:end].split(b"\n"):
                self.read(line)
            return
        if not (self._fields or self.current or _LINE_WITH_A_TIME.search(data, start, end)):
            # Spares a file in an unknown layout from being tried line by line.
            end = min(end, start + 1)
        lead = b"\n" if self._fields else b"\n20"
        while end > start:
            begin = max(data.rfind(lead, start, end - 1) + 1, start)
            if self.read(data[begin : data.index(b"\n", begin)]):
                return
            end = begin

    def _read_directive(self, line: bytes) -> None:
        name, *values = line.split()
        if name == b"#Fields:":
            self._fields = values
        elif name == b"#Date:" and values:
            self._date = values[0]
        if self._fields:
            self.current = None

    def _request(self, line: bytes) -> LogEntry | None:
        row = dict(zip(self._fields, line.split(), strict=False))
        entry = _header(b"%s %s" % (row.get(b"date", self._date), row.get(b"time", b"")))
        if entry is None:
            return None
        status = row.get(b"sc-status", b"").decode(errors="ignore")
        message = b"%s %s" % (row.get(b"cs-method", b""), row.get(b"cs-uri-stem", b""))
        return LogEntry(entry.time, _level_of_status(status), message, status)


class EntryFilter:
    """Decides on the entries of one file, and notices when none had what it takes to decide."""

    def __init__(self, question: Reading) -> None:
        self.active = bool(question.since or question.until or question.level)
        self._since = _padded(question.since, "0") if question.since else ""
        self._until = _padded(question.until, "9") if question.until else None
        self._levels = LEVELS[LEVELS.index(question.level) :] if question.level else None
        self._asked = self._understood = False

    @property
    def layout_unknown(self) -> bool:
        return self._asked and not self._understood

    def accepts(self, entry: LogEntry | None) -> bool:
        if not self.active:
            return True
        self._asked = True
        if entry is None or (self._levels and entry.level is None):
            return False
        self._understood = True
        if entry.time < self._since:
            return False
        if self._until is not None and entry.time > self._until:
            return False
        return self._levels is None or entry.level in self._levels


def _header(line: bytes) -> LogEntry | None:
    match = _HEADER.match(line)
    if match is None:
        return None
    date, time, fraction, bracketed, bare = match.groups(b"")
    moment = b"%sT%s.%s" % (date, time, fraction[:6].ljust(6, b"0"))
    return LogEntry(moment.decode(), _LEVEL_OF.get((bracketed or bare).upper()), line[match.end() :])


def _level_of_status(status: str) -> Level | None:
    if not status.isdecimal():
        return None
    if status.startswith("5"):
        return "error"
    if status.startswith("4"):
        return "warning"
    return "info"


def _padded(bound: str, filler: str) -> str:
    """Pads a time bound to microseconds, so that a bound without a fraction covers the whole of its second."""
    seconds, _, fraction = bound.partition(".")
    if not fraction:
        return f"{seconds}.{filler * 6}"
    return f"{seconds}.{fraction.ljust(6, '0')}"
