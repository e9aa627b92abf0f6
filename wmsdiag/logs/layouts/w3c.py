"""The logs of IIS and of HTTP.sys, in the W3C extended format."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from wmsdiag.config.profiles import Level
from wmsdiag.logs.layouts.plain import CODE_MARK, DIRECTIVE, EntryLayout, LogEntry, line_at
from wmsdiag.logs.times import find_time

_W3C_DIRECTIVE = re.compile(rb"#(?:Fields|Date):[^\n]*\n")
# What HTTP.sys writes when it closes a connection that has served its purpose.
_ROUTINE_REASON = b"Timer_ConnectionIdle"


class W3cSection(NamedTuple):
    """The rows of a W3C log from `start` on: their columns, and their date if no column has it."""

    start: int
    fields: tuple[bytes, ...] = ()
    date: bytes = b""

    def after(self, directive: bytes, start: int) -> "W3cSection":
        name, _, values = directive.partition(b":")
        if name == b"#Fields":
            return W3cSection(start, tuple(values.split()), self.date)
        return W3cSection(start, self.fields, values.strip().partition(b" ")[0])


@dataclass(frozen=True)
class W3c(EntryLayout):
    """The logs of IIS and of HTTP.sys (HTTPERR), whose `#Fields:` lines name the columns."""

    sections: tuple[W3cSection, ...] = (W3cSection(0),)
    writes_utc = True

    @property
    def trouble(self) -> bytes:
        columns = {section.fields for section in self.sections}
        if any(b"s-reason" in fields for fields in columns):
            return b"^"
        places = {fields.index(b"sc-status") for fields in columns if b"sc-status" in fields}
        return b"|".join(rb"^(?:\S+[ \t]+){%d}[45]" % place for place in sorted(places)) or b"^"

    @property
    def timed(self) -> bytes:
        return rb"^[^#]"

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
        time = find_time(b"%s %s" % (row.get(b"date", section.date), row.get(b"time", b"")), self.date_order)
        return LogEntry(time, _level_of_request(row), columns=section.fields) if row else None

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        row = dict(zip(entry.columns, text.split(), strict=False))
        path = row.get(b"cs-uri-stem") or row.get(b"cs-uri", b"").partition(b"?")[0]
        words = [row.get(b"cs-method"), path, CODE_MARK + row.get(b"sc-status", b"-")]
        if b"s-reason" in row:
            words.append(CODE_MARK + row[b"s-reason"])
        request = b" ".join(word for word in words if word and word.removeprefix(CODE_MARK) != b"-")
        if row.get(b"time-taken", b"").isdigit():
            # On a line of its own, it stays out of the pattern.
            return b"%s\ntook %s ms" % (request, row[b"time-taken"])
        return request

    def _section(self, offset: int) -> W3cSection:
        return self.sections[bisect_right(self.sections, offset, key=lambda section: section.start) - 1]


def _level_of_request(row: dict[bytes, bytes]) -> Level | None:
    status = row.get(b"sc-status", b"")
    if re.fullmatch(rb"5\d\d", status):
        return "error"
    if re.fullmatch(rb"4\d\d", status):
        return "warning"
    if b"s-reason" in row:
        return "info" if row[b"s-reason"] == _ROUTINE_REASON else "warning"
    return "info" if status.isdigit() else None
