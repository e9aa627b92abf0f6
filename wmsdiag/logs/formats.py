"""Layouts that are more than a time and a level in a line of text."""

import csv
import io
import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

import re2

from wmsdiag.base.jsontext import walk
from wmsdiag.config.profiles import Level, LogLayout
from wmsdiag.logs import levels
from wmsdiag.logs.encoding import without_cp1252
from wmsdiag.logs.layouts import DIRECTIVE, HEADER, Layout, LogEntry, line_at
from wmsdiag.logs.times import STAMP, as_time, find_time, time_of

_TIME_KEYS = ("@t", "time", "timestamp", "@timestamp", "date", "datetime", "longdate", "ts")
_LEVEL_KEYS = ("@l", "level", "loglevel", "log.level", "severity", "lvl")
_LOGGER_KEYS = ("logger", "category", "sourcecontext")
_MESSAGE_KEYS = ("@m", "message", "renderedmessage", "@mt", "messagetemplate", "msg")
_EXCEPTION_KEY = re.compile("@x|exception|error|stack")
SQL_SERVER_LINE = re.compile(
    rb"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d\d (?:spid\d+s?|Server|Logon|Backup) +)(?:Error: \d+, Severity: (\d+))?"
)
_SQL_SERVER_WARNING = rb"warning|failed|failure|deadlock|taking longer than|paged out|stack dump"
ORACLE_LINE = re.compile(STAMP + rb"[ \r]*\n", re.VERBOSE)
_ORACLE_ERROR = rb"\b(?:ORA|TNS)-0*[1-9]|\berrors? in file|\bfatal\b"
_ORACLE_WARNING = rb"\bwarning\b|checkpoint not complete|cannot allocate new log"
_W3C_DIRECTIVE = re.compile(rb"#(?:Fields|Date):[^\n]*\n")
# What HTTP.sys writes when it closes a connection that has served its purpose.
_ROUTINE_REASON = b"Timer_ConnectionIdle"


@dataclass(frozen=True)
class JsonLines(Layout):
    """One JSON object a line, as NLog, Serilog and Microsoft's console logger write them."""

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        if not data.startswith(b"{", start):
            return super().entry_at(data, start)
        values = _json_object(line_at(data, start))
        # Serilog leaves out the level Information.
        level = _text_of(values, _LEVEL_KEYS) or (b"info" if "@t" in values else b"")
        return LogEntry(find_time(_text_of(values, _TIME_KEYS), self.day_first), levels.level_of(level))

    def starts_entry(self, data: bytes, start: int) -> bool:
        return data.startswith(b"{", start) or super().starts_entry(data, start)

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        values = _json_object(text.partition(b"\n")[0])
        logger, message = _text_of(values, _LOGGER_KEYS), _text_of(values, _MESSAGE_KEYS)
        exception = _flat([value for key, value in values.items() if _EXCEPTION_KEY.search(key)]).encode(
            errors="replace"
        )
        if not (message or exception):
            # Under keys that are not known. In their quotes, all its texts would be taken for values.
            others = [value for key, value in values.items() if key not in (*_TIME_KEYS, *_LEVEL_KEYS)]
            return _flat(others).replace("\n", " ").encode(errors="replace") or super().message(text, entry)
        return b"%s\n%s" % (b" - ".join(filter(None, [logger, message])), exception)


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        values = json.loads(without_cp1252(line).rstrip(b"\r,"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else {}


def _text_of(values: dict[str, Any], keys: tuple[str, ...]) -> bytes:
    return _flat(next((values[key] for key in keys if values.get(key)), "")).encode(errors="replace")


def _flat(value: Any) -> str:
    """The texts in a value, one to a line. An exception's type is joined to its message, as .NET prints them."""
    texts = "\n".join(each for each in walk(value) if isinstance(each, str))
    return re.sub(r"(?m)^([\w.]+Exception)\n(?=\S)", r"\1: ", texts)


@dataclass(frozen=True)
class Csv(Layout):
    """Rows with a time and a level in any columns. A quoted value may go on over more lines."""

    delimiter: str = ","

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        cells = self._cells(line_at(data, start))
        stamp = next(filter(None, map(_whole_stamp, cells)), None)
        level = next(filter(None, (levels.level_of(cell) for cell in cells if 1 < len(cell) < 20)), None)
        if stamp and (level or _whole_stamp(cells[0])):
            return LogEntry(time_of(stamp, self.day_first), level)
        if any(cell.lower().decode("latin-1") in _LEVEL_KEYS for cell in cells):
            return DIRECTIVE
        return super().entry_at(data, start)

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        if entry.body:
            return super().message(text, entry)
        cells = self._cells(text)
        return b" ".join(
            cell for cell in cells if not (_whole_stamp(cell) or levels.level_of(cell[:20]) or cell.isdigit())
        )

    def _cells(self, row: bytes) -> list[bytes]:
        try:
            reader = csv.reader(io.StringIO(row.decode("latin-1"), newline=""), delimiter=self.delimiter)
            cells = next(reader, [])
        except csv.Error:
            return []
        # An exception may follow the row, outside any quotes.
        rest = row.split(b"\n", reader.line_num)[reader.line_num :]
        return [*(cell.encode("latin-1").strip() for cell in cells), *(b"\n" + each for each in rest if each)]


_whole_stamp = re.compile(STAMP, re.VERBOSE).fullmatch


@dataclass(frozen=True)
class SqlServer(Layout):
    """SQL Server's ERRORLOG. A line with an error's number and severity is followed by one with its message."""

    @property
    def trouble(self) -> bytes:
        return b"|".join([rb"Error: \d+, Severity", _SQL_SERVER_WARNING, super().trouble])

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        line = SQL_SERVER_LINE.match(data, start)
        if line is None:
            return super().entry_at(data, start)
        above = SQL_SERVER_LINE.match(data, data.rfind(b"\n", 0, start - 1) + 1) if start else None
        level: Level = "info"
        if line[2]:
            level = _level_of_severity(int(line[2]))
        elif above and above[2] and above[1].split()[-1] == line[1].split()[-1]:
            return None
        elif re.search(_SQL_SERVER_WARNING, line_at(data, start), re.IGNORECASE):
            level = "warning"
        return LogEntry(find_time(line[1], self.day_first), level, len(line[1]))

    def starts_entry(self, data: bytes, start: int) -> bool:
        return self.entry_at(data, start) is not None

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        first, _, rest = text[entry.body :].partition(b"\n")
        if line := SQL_SERVER_LINE.match(rest):
            return b"%s %s" % (first.rstrip(), rest[line.end() :])
        return super().message(text, entry)


def _level_of_severity(severity: int) -> Level:
    if severity >= 20:
        return "fatal"
    return "error" if severity > 10 else "info"


@dataclass(frozen=True)
class OracleAlert(Layout):
    """Oracle's alert log: a time on a line of its own, and then what happened."""

    @property
    def trouble(self) -> bytes:
        return _ORACLE_ERROR + b"|" + _ORACLE_WARNING

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        line = ORACLE_LINE.match(data, start)
        if line is None:
            return None
        text = data[line.end() : self.entry_end(data, start)]
        level: Level = "info"
        if re.search(_ORACLE_ERROR, text, re.IGNORECASE):
            level = "error"
        elif re.search(_ORACLE_WARNING, text, re.IGNORECASE):
            level = "warning"
        return LogEntry(time_of(line, self.day_first), level, line.end() - start)

    def starts_entry(self, data: bytes, start: int) -> bool:
        return bool(ORACLE_LINE.match(data, start))

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        """From the line that gives the entry its level: several events may share one time."""
        body = super().message(text, entry)
        found = re.search(rb"\b(?:ORA|TNS)-0*[1-9]", body) or re.search(self.trouble, body, re.IGNORECASE)
        return body[body.rfind(b"\n", 0, found.start()) + 1 :] if found else body


class Section(NamedTuple):
    """The rows of a W3C log from `start` on: their columns, and their date if no column has it."""

    start: int
    fields: tuple[bytes, ...] = ()
    date: bytes = b""

    def after(self, directive: bytes, start: int) -> "Section":
        name, _, values = directive.partition(b":")
        if name == b"#Fields":
            return Section(start, tuple(values.split()), self.date)
        return Section(start, self.fields, values.strip().partition(b" ")[0])


@dataclass(frozen=True)
class W3c(Layout):
    """The logs of IIS and of HTTP.sys (HTTPERR), whose `#Fields:` lines name the columns."""

    sections: tuple[Section, ...] = (Section(0),)

    @property
    def trouble(self) -> bytes:
        columns = {section.fields for section in self.sections}
        if any(b"s-reason" in fields for fields in columns):
            return b"^"
        places = {fields.index(b"sc-status") for fields in columns if b"sc-status" in fields}
        return b"|".join(rb"^(?:\S+[ \t]+){%d}[45]" % place for place in sorted(places)) or b"^"

    def within(self, data: bytes, offset: int) -> Self:
        sections = [self._section(offset)._replace(start=0)]
        for directive in _W3C_DIRECTIVE.finditer(data):
            if not directive.start() or data.startswith(b"\n", directive.start() - 1):
                sections.append(sections[-1].after(directive[0], directive.start()))
        return replace(self, sections=tuple(sections))

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        line = line_at(data, start)
        if line.startswith(b"#"):
            return DIRECTIVE
        section = self._section(start)
        row = dict(zip(section.fields, line.split(), strict=False))
        time = find_time(b"%s %s" % (row.get(b"date", section.date), row.get(b"time", b"")), self.day_first)
        return LogEntry(time, _level_of_request(row), columns=section.fields) if row else None

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        row = dict(zip(entry.columns, text.split(), strict=False))
        path = row.get(b"cs-uri-stem") or row.get(b"cs-uri", b"").partition(b"?")[0]
        words = [row.get(b"cs-method"), path, CODE_MARK + row.get(b"sc-status", b"-")]
        if b"s-reason" in row:
            words.append(CODE_MARK + row[b"s-reason"])
        return b" ".join(word for word in words if word and word.removeprefix(CODE_MARK) != b"-")

    def _section(self, offset: int) -> Section:
        return self.sections[bisect_right(self.sections, offset, key=lambda section: section.start) - 1]


# Put before a word of a message, it makes that word an error code. No log's text holds it.
CODE_MARK = b"\0"


def _level_of_request(row: dict[bytes, bytes]) -> Level | None:
    status = row.get(b"sc-status", b"")
    if re.fullmatch(rb"5\d\d", status):
        return "error"
    if re.fullmatch(rb"4\d\d", status):
        return "warning"
    if b"s-reason" in row:
        return "info" if row[b"s-reason"] == _ROUTINE_REASON else "warning"
    return "info" if status.isdigit() else None


@dataclass(frozen=True, kw_only=True)
class Custom(Layout):
    """A layout from a profile's `log_layouts`."""

    settings: LogLayout
    pattern: Any = field(compare=False)

    @classmethod
    def of(cls, settings: LogLayout) -> Self:
        return cls(settings=settings, pattern=re2.compile((settings.pattern or "").encode()))

    @property
    def trouble(self) -> bytes:
        words = [word for word, level in self.settings.levels.items() if level in levels.TROUBLE_LEVELS]
        # A word outside ASCII may be in either encoding.
        own = [re.escape(word).encode() if word.isascii() else rb"[\x80-\xff]" for word in words]
        return b"|".join([*own, rb"warn|wrn|err|eror|severe|fail|fehler|adver|avert|fat|ftl|crit|emerg|\b[WEF]\b"])

    def match(self, line: bytes) -> Any:
        return self.pattern.match(without_cp1252(line.rstrip(b"\r\n")))

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        match = self.match(line_at(data, start))
        if match is None:
            return super().entry_at(data, start)
        found = {name.decode(): text for name, text in match.groupdict(b"").items()}
        word = found.get("level", b"").decode().strip().casefold()
        own = next((level for name, level in self.settings.levels.items() if name.casefold() == word), None)
        body = match.start(self.pattern.groupindex[b"message"]) if found.get("message") else match.end()
        return LogEntry(self._time(found.get("time", b"")), own or levels.level_of(word.encode()), body)

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        return super().message(without_cp1252(text), entry)

    def _time(self, written: bytes) -> str | None:
        if self.settings.time_format is None:
            return find_time(written, self.day_first)
        try:
            return as_time(datetime.strptime(written.decode().strip(), self.settings.time_format))
        except ValueError:
            return None


def delimiter_of(line: bytes) -> str | None:
    """The comma or semicolon that sets a time apart in this line, as in a row of CSV."""
    header = HEADER.match(line)
    if header and (after := re.match(rb'"?([,;])', line[header.end() :])):
        return after[1].decode()
    inner = re.search(rb'([,;]) "? (?:%s) "? (?:\1|\r?$)' % STAMP, line[:300], re.VERBOSE) if not header else None
    return inner[1].decode() if inner else None
