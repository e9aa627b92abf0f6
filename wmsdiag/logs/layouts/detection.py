"""Works out a file's layout from samples of its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from fnmatch import fnmatchcase
from os.path import commonprefix
from typing import NamedTuple

from wmsdiag.base.zones import zone_named
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.date_order import (
    DATE_IN_NUMBERS,
    SettledOrder,
    are_open_to_doubt,
    dates_in_doubt,
    settle_order,
    stated_order,
)
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.csv_rows import Csv, delimiter_of, heading_delimiter
from wmsdiag.logs.layouts.custom import Custom
from wmsdiag.logs.layouts.databases import ORACLE_LINE, SQL_SERVER_LINE, OracleAlert, SqlServer
from wmsdiag.logs.layouts.enterprise_library import EnterpriseLibrary
from wmsdiag.logs.layouts.event_viewer import EventRows, EventText, EventXml
from wmsdiag.logs.layouts.json_lines import JsonLines
from wmsdiag.logs.layouts.plain import DIRECTIVE, EntryLayout, Prefixed, Timeless
from wmsdiag.logs.layouts.trace_source import DelimitedTrace, TraceSource
from wmsdiag.logs.layouts.w3c import W3c
from wmsdiag.logs.levels import TROUBLE_LEVELS
from wmsdiag.logs.messages.lines import MessageLayout
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.source import LogBytes

_SAMPLE_BYTES = (4096, 65_536, 1_000_000)
_MAX_SAMPLE_LINES = 40
_MIDDLE_SAMPLES = 30
_DATED_SAMPLES = 5
_MAX_READ_FOR_DATES = 256 * 1024
# What is usual in a stack trace or a payload, even where it is not indented.
_CONTINUATION = re.compile(rb"""[\s<>{}\[\]"-]|[\w.`]+(?:Exception|Error)\b""")
_MIN_FOREIGN_LINES = 20


class Detected(NamedTuple):
    """What the samples of a file show."""

    layout: EntryLayout
    has_entries: bool
    # The times of its first few entries and of its last few, in the file's order.
    head_times: list[str]
    tail_times: list[str]
    # The zone of its times that have no offset, if its format or one of the profile's layouts gives one.
    zone: tzinfo | None
    # Whether its dates could as well be in another order.
    is_ambiguous: bool
    # Whether it seems to take only warnings and errors, and so to be silent while all is well.
    has_only_trouble: bool
    # What the first lines of its entries have in common, such as the year.
    prefix: bytes


def detect_layout(source: LogBytes, file: LogFile, own: Sequence[LogLayout], w3c: W3c | None) -> Detected:
    own = [settings for settings in own if _applies(settings, file.name)]
    for size in _SAMPLE_BYTES:
        head = source.sample(0, source.encoding.start + size)
        tail = source.sample(source.size - size, source.size)
        layout = MessageLayout() if is_message_log(file.name) else w3c or _layout_of(head, tail, own)
        first, last = _dated(layout, head, tail, source.size - size)
        if (first and last) or size >= source.size:
            break
    stated = stated_order(own)
    settled = _date_order(source, file, layout, [*first, *last]) if stated is None else SettledOrder(stated)
    if settled.order != layout.date_order:
        layout = replace(layout, date_order=settled.order)
        first, last = _dated(layout, head, tail, source.size - size)
    has_format = isinstance(layout, Custom) and layout.settings.time_format is not None
    return Detected(
        layout,
        has_entries=bool(first or last) or any(layout.entry_at(head, start) for start in Block(head, layout).starts()),
        head_times=[each.time for each in first],
        tail_times=[each.time for each in reversed(last)],
        zone=zone_of_file(file.name, own) or (UTC if layout.writes_utc else None),
        is_ambiguous=settled.is_guess and not has_format,
        has_only_trouble=_has_only_trouble(layout, head, tail, source.size - size),
        prefix=commonprefix([each.line[:4] for each in (*first, *last)]) or b"",  # noqa: RUF071 (not paths)
    )


def zone_of_file(name: str, own: Sequence[LogLayout]) -> tzinfo | None:
    """Returns the zone that one of the profile's layouts gives a file, if any does."""
    for settings in own:
        if settings.timezone and _applies(settings, name):
            return zone_named(settings.timezone)
    return None


def _applies(settings: LogLayout, name: str) -> bool:
    """Whether a profile's layout is for this file. Its `files` match in any case and in any folder."""
    pattern = settings.files.casefold()
    return fnmatchcase(name.casefold(), pattern) or fnmatchcase(name.casefold(), f"*/{pattern}")


class _Dated(NamedTuple):
    """An entry's time, and the line that has it."""

    line: bytes
    time: str


def _dated(layout: EntryLayout, head: bytes, tail: bytes, tail_offset: int) -> tuple[list[_Dated], list[_Dated]]:
    """The first few dated entries of the head, and the last few of the tail in reverse order."""

    def among(block: Block, starts: Iterator[int]) -> list[_Dated]:
        dated = []
        for start in starts:
            entry = block.layout.entry_at(block.data, start)
            if entry and entry.time:
                dated.append(_Dated(block.layout.dated_line(block.data, start), entry.time))
            if len(dated) == _DATED_SAMPLES:
                break
        return dated

    first = Block(head, layout.within(head, 0))
    last = Block(tail, layout.within(tail, max(tail_offset, 0)))
    return among(first, first.starts()), among(last, last.starts_backward())


def _has_only_trouble(layout: EntryLayout, head: bytes, tail: bytes, tail_offset: int) -> bool:
    levels = set()
    for sample, offset in ((head, 0), (tail, max(tail_offset, 0))):
        block = Block(sample, layout.within(sample, offset))
        for start in block.starts():
            entry = block.layout.entry_at(sample, start)
            if entry and entry.level:
                levels.add(entry.level)
                if entry.level not in TROUBLE_LEVELS:
                    return False
    return bool(levels)


def _layout_of(head: bytes, tail: bytes, own: Sequence[LogLayout]) -> EntryLayout:
    unindented = [re.findall(rb"(?m)^(?![ ]{2}|[\t\r\n])[^\n]*\n", sample) for sample in (head, tail)]
    lines = [*unindented[0][:_MAX_SAMPLE_LINES], *unindented[1][-_MAX_SAMPLE_LINES:]]
    for settings in own:
        if settings.pattern and any(map((custom := Custom.of(settings)).match, lines)):
            return custom
    if multiline := _multiline_layout(head, tail):
        return multiline
    dated = [line for line in lines if (entry := EntryLayout().entry_at(line, 0)) and entry.time]
    if 2 * sum(bool(SQL_SERVER_LINE.match(line)) for line in dated) > len(dated):
        return SqlServer()
    has_times_alone = 2 * sum(bool(ORACLE_LINE.match(line)) for line in dated) > len(dated)
    if has_times_alone and not any(map(_has_a_level_of_its_own, lines)):
        return OracleAlert()
    if len(unindented[0]) == 1 and not dated and (delimiter := heading_delimiter(lines[0])):
        return Csv(delimiter=delimiter)
    plain = EntryLayout()
    delimiters = [delimiter for line in lines if (delimiter := delimiter_of(line))]
    if delimiters and 2 * len(delimiters) > len(dated):
        plain = Csv(delimiter=delimiters[0])
    # The other layouts also read what the plain one does, so they are judged by the rest.
    rest = [line for line in lines if not _is_understood(plain, line)]
    in_json = sum(line.startswith(b"{") and _is_understood(JsonLines(), line) for line in rest)
    if in_json and 4 * in_json > len(lines):
        return JsonLines()
    for layout in (Prefixed(), Timeless()):
        if sum(_is_understood(layout, line) for line in rest) > len(lines) - len(rest):
            return layout
    return plain


def _multiline_layout(head: bytes, tail: bytes) -> EntryLayout | None:
    """The layout whose entries take up most of the samples, if that is one with entries of several lines."""
    candidates = [
        EventText(),
        EventXml(),
        EventRows.of(head),
        EnterpriseLibrary.of(head),
        DelimitedTrace(),
        TraceSource(),
    ]
    for layout in filter(None, candidates):
        if not layout.opening.search(head):
            continue
        entries = 0
        others = 0
        for sample in (head, tail):
            for start in Block(sample, layout).starts():
                usual = EntryLayout().entry_at(sample, start)
                # Event Viewer's rows start with a level and a time, as an ordinary entry may.
                if usual and usual.time and usual.level and not EventRows().starts_entry(sample, start):
                    others += 1
                elif (entry := layout.entry_at(sample, start)) and entry.level:
                    entries += 1
        # An ordinary log may quote such an entry in one of its own.
        is_empty_list = isinstance(layout, EventRows) and head.strip().count(b"\n") == 0
        if entries > others or is_empty_list:
            return layout
    return None


def _has_a_level_of_its_own(line: bytes) -> bool:
    """Whether a line starts with a level. Oracle writes none, so such a line belongs to another two-line layout."""
    return bool(re.match(rb"\[?(?:INFO|DEBUG|ERROR|FATAL)\]?[ |]", line))


def _is_understood(layout: EntryLayout, line: bytes) -> bool:
    entry = layout.entry_at(line, 0)
    return entry is not None and entry.level is not None


def _date_order(source: LogBytes, file: LogFile, layout: EntryLayout, dated: Sequence[_Dated]) -> SettledOrder:
    """Settles the order of the file's dates. Where those at its ends leave it open, those between them may not."""
    dates = dates_in_doubt(dated)
    if are_open_to_doubt(dates) and source.size <= _MAX_READ_FOR_DATES:
        dates += _every_date(layout, source.sample(0, source.size))
    if are_open_to_doubt(dates):
        for start in range(0, source.size, max(source.size // _MIDDLE_SAMPLES, _SAMPLE_BYTES[0] // 2)):
            sample = source.sample(start, start + _SAMPLE_BYTES[0])
            for lines in _dated(layout, sample, sample, start):
                dates += dates_in_doubt(lines)
    return settle_order(dates, file)


def _every_date(layout: EntryLayout, text: bytes) -> list[bytes]:
    """Returns the dates in doubt of all the entries. Only lines with a date that is not yet among them are parsed."""
    layout = layout.within(text, 0)
    dates: list[bytes] = []
    for found in DATE_IN_NUMBERS.finditer(text):
        if found[1] not in dates:
            start = text.rfind(b"\n", 0, found.start()) + 1
            entry = layout.entry_at(text, start)
            if entry and entry.time:
                dates += dates_in_doubt([(layout.dated_line(text, start), entry.time)])
    return dates


def is_foreign(block: Block, span: Span) -> bool:
    """Whether an entry goes on with so many lines of their own that they must be entries in another layout."""
    if span.entry is DIRECTIVE or (block.layout.is_delimited and span.entry.level):
        return False
    if block.data.count(b"\n", span.start, span.end) < _MIN_FOREIGN_LINES:
        return False
    lines = block.data[span.start : span.end].splitlines()
    foreign = sum(1 for line in lines if line and not _CONTINUATION.match(line))
    return foreign >= _MIN_FOREIGN_LINES and foreign > 0.9 * len(lines)
