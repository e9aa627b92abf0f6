"""Works out a file's layout from samples of its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from os.path import commonprefix
from typing import NamedTuple

from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.csv_rows import Csv, delimiter_of
from wmsdiag.logs.layouts.custom import Custom
from wmsdiag.logs.layouts.databases import ORACLE_LINE, SQL_SERVER_LINE, OracleAlert, SqlServer
from wmsdiag.logs.layouts.json_lines import JsonLines
from wmsdiag.logs.layouts.plain import DIRECTIVE, EntryLayout, Prefixed, Timeless, line_at
from wmsdiag.logs.layouts.w3c import W3c
from wmsdiag.logs.source import LogBytes
from wmsdiag.logs.times import between, day_of

_SAMPLE_BYTES = (4096, 65_536, 1_000_000)
_MAX_SAMPLE_LINES = 40
_MIDDLE_SAMPLES = 30
_DATED_SAMPLES = 5
_EITHER_ORDER = re.compile(rb"\b(\d\d?([-/.])\d\d?[-/.][12]\d{3})[ T_|;,\t:-]{1,3}\d")
# What is usual in a stack trace or a payload, even where it is not indented.
_CONTINUATION = re.compile(rb"""[\s<>{}\[\]"-]|[\w.`]+(?:Exception|Error)\b""")
_MIN_FOREIGN_LINES = 20


class Detected(NamedTuple):
    """What the samples of a file show."""

    layout: EntryLayout
    has_entries: bool
    # The times of its first and last entries.
    first: str | None
    last: str | None
    # Whether its dates could as well be month first.
    is_ambiguous: bool
    is_utc: bool
    # What the first lines of its entries have in common, such as the year.
    prefix: bytes


def detect_layout(source: LogBytes, file: LogFile, own: Sequence[LogLayout], w3c: W3c | None) -> Detected:
    own = [settings for settings in own if _applies(settings, file.name)]
    for size in _SAMPLE_BYTES:
        head = source.sample(0, source.encoding.start + size)
        tail = source.sample(source.size - size, source.size)
        layout = w3c or _layout_of(head, tail, own)
        first, last = _dated(layout, head, tail, source.size - size)
        if (first and last) or size >= source.size:
            break
    stated = next((each.day_first for each in own if each.day_first is not None), None)
    day_first = _day_first(source, file, layout, [*first, *last]) if stated is None else stated
    if day_first is False:
        layout = replace(layout, day_first=False)
        first, last = _dated(layout, head, tail, source.size - size)
    has_format = isinstance(layout, Custom) and layout.settings.time_format is not None
    return Detected(
        layout,
        has_entries=bool(first or last) or any(layout.entry_at(head, start) for start in Block(head, layout).starts()),
        first=_first_time(first),
        last=max((each.time for each in last), default=None),
        is_ambiguous=day_first is None and not has_format,
        is_utc=bool(w3c) or any(re.search(rb":\d\d[.\d]*(?:Z| UTC)\b", each.line[:80]) for each in last[:1]),
        prefix=commonprefix([each.line[:4] for each in (*first, *last)]) or b"",  # noqa: RUF071 (not paths)
    )


def _applies(settings: LogLayout, name: str) -> bool:
    """Whether a profile's layout is for this file. Its `files` match in any case and in any folder."""
    pattern = settings.files.casefold()
    return fnmatchcase(name.casefold(), pattern) or fnmatchcase(name.casefold(), f"*/{pattern}")


class _Dated(NamedTuple):
    """The first line of an entry that has a time."""

    line: bytes
    time: str


def _dated(layout: EntryLayout, head: bytes, tail: bytes, tail_offset: int) -> tuple[list[_Dated], list[_Dated]]:
    """The first few dated entries of the head, and the last few of the tail in reverse order."""

    def among(block: Block, starts: Iterator[int]) -> list[_Dated]:
        dated = []
        for start in starts:
            entry = block.layout.entry_at(block.data, start)
            if entry and entry.time:
                dated.append(_Dated(line_at(block.data, start), entry.time))
            if len(dated) == _DATED_SAMPLES:
                break
        return dated

    first = Block(head, layout.within(head, 0))
    last = Block(tail, layout.within(tail, max(tail_offset, 0)))
    return among(first, first.starts()), among(last, last.starts_backward())


def _first_time(first: list[_Dated]) -> str | None:
    """The time of the first entry, passing over any that was written before the machine's clock was set."""
    return next((each.time for each in first if between(each.time, first[-1].time).days < 365), None)


def _layout_of(head: bytes, tail: bytes, own: Sequence[LogLayout]) -> EntryLayout:
    unindented = [re.findall(rb"(?m)^(?![ ]{2}|[\t\r\n])[^\n]*\n", sample) for sample in (head, tail)]
    lines = [*unindented[0][:_MAX_SAMPLE_LINES], *unindented[1][-_MAX_SAMPLE_LINES:]]
    for settings in own:
        if settings.pattern and any(map((custom := Custom.of(settings)).match, lines)):
            return custom
    dated = [line for line in lines if (entry := EntryLayout().entry_at(line, 0)) and entry.time]
    if 2 * sum(bool(SQL_SERVER_LINE.match(line)) for line in dated) > len(dated):
        return SqlServer()
    has_times_alone = 2 * sum(bool(ORACLE_LINE.match(line)) for line in dated) > len(dated)
    if has_times_alone and not any(map(_has_a_level_of_its_own, lines)):
        return OracleAlert()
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


def _has_a_level_of_its_own(line: bytes) -> bool:
    """Whether a line starts with a level. Oracle writes none, so such a line belongs to another two-line layout."""
    return bool(re.match(rb"\[?(?:INFO|DEBUG|ERROR|FATAL)\]?[ |]", line))


def _is_understood(layout: EntryLayout, line: bytes) -> bool:
    entry = layout.entry_at(line, 0)
    return entry is not None and entry.level is not None


def _day_first(source: LogBytes, file: LogFile, layout: EntryLayout, dated: Sequence[_Dated]) -> bool | None:
    """Whether the day comes before the month, or None if the file does not settle it."""
    dates = _in_either_order(dated)
    if not dates or b"." in dates[0]:
        return True
    for start in range(0, source.size, max(source.size // _MIDDLE_SAMPLES, _SAMPLE_BYTES[0] // 2)):
        sample = source.sample(start, start + _SAMPLE_BYTES[0])
        for lines in _dated(layout, sample, sample, start):
            dates += _in_either_order(lines)
    readings = {date: (day_of(date, True), day_of(date, False)) for date in dates}
    for date, (day_first, _) in readings.items():
        first, second, _ = map(int, re.split(rb"[-/.]", date))
        if day_first and max(first, second) > 12:
            return first > 12
    unsettled = [(one, other) for one, other in readings.values() if one and other and one != other]
    if not unsettled:
        return True
    fits_day_first = any(_fits(day, file) for day, _ in unsettled)
    fits_month_first = any(_fits(day, file) for _, day in unsettled)
    if fits_day_first == fits_month_first:
        return None
    return fits_day_first


def _in_either_order(dated: Sequence[_Dated]) -> list[bytes]:
    """The entries' own dates, where the year comes last. Others in their messages say nothing of the layout."""
    dates = []
    for entry in dated:
        for found in _EITHER_ORDER.finditer(entry.line):
            if day_of(found[1], True) == entry.time[:10].encode():
                dates.append(found[1])
    return dates


def _fits(day: bytes, file: LogFile) -> bool:
    """Whether the file is named after that day, or was last written on it in some time zone."""
    noon = datetime.fromisoformat(f"{day.decode()}T12:00Z")
    is_named = day.replace(b"-", b"").decode() in re.sub(r"[-_.]", "", file.name)
    return is_named or abs(file.modified - noon) < timedelta(hours=26)


def is_foreign(block: Block, span: Span) -> bool:
    """Whether an entry goes on with so many lines of their own that they must be entries in another layout."""
    if span.entry is DIRECTIVE or block.data.count(b"\n", span.start, span.end) < _MIN_FOREIGN_LINES:
        return False
    lines = block.data[span.start : span.end].splitlines()
    foreign = sum(1 for line in lines if line and not _CONTINUATION.match(line))
    return foreign >= _MIN_FOREIGN_LINES and foreign > 0.9 * len(lines)
