"""Finds the messages for a trace, which shows each by itself and not in groups as it does the entries of logs."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from wmsdiag.logs import remarks
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.plain import LogEntry
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.messages.lines import MessageLine
from wmsdiag.logs.messages.names import FIXED_WIDTH_LOG
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.sweep import Sweep
from wmsdiag.logs.times import in_utc

MAX_MESSAGES = 100


class _Found(NamedTuple):
    """An entry that matches the query."""

    reader: FileReader
    entry: LogEntry
    text: str
    line: MessageLine


def find_messages(sweep: Sweep, logs: Sequence[LogFile]) -> list[dict[str, Any]]:
    """Returns the entries of the messages that match the sweep's query, oldest first: `time` and `text`."""
    scan = sweep.scan
    found = _matching(sweep, logs)
    files = _most_useful_first([each.line for each in found], sweep.matcher)
    if len(files) > MAX_MESSAGES:
        scan.warn(remarks.MANY_MESSAGES)
    shown = set(files[:MAX_MESSAGES])
    entries = []
    for each in found:
        if each.line.file in shown:
            sweep.note_shown(each.reader, each.entry)
            entries.append({"time": each.entry.time, "text": each.text})
    _warn_of_damage(Sweep(scan, Selection(sweep.selection.window, "warning")), logs, shown)
    for log in logs:
        if log.name.endswith(FIXED_WIDTH_LOG):
            scan.warn(remarks.FIXED_WIDTH)
    return entries


def firsts_and_lasts(kinds: Sequence[Hashable]) -> set[int]:
    """Returns the places at which each kind occurs first and last."""
    first: dict[Hashable, int] = {}
    last = {}
    for place, kind in enumerate(kinds):
        first.setdefault(kind, place)
        last[kind] = place
    return {*first.values(), *last.values()}


def _matching(sweep: Sweep, logs: Sequence[LogFile]) -> list[_Found]:
    """Returns the entries that match, oldest first."""
    by_place = {}
    for part in sweep.parts(logs):
        for span in sweep.entries(part):
            sweep.scan.contributors.add(part.file)
            text = part.block.uncut_text(span.start)
            if line := MessageLine.parse(text):
                place = (in_utc(span.entry.time or ""), part.file.name, part.number, span.start)
                by_place[place] = _Found(part.reader, span.entry, text, line)
            else:
                sweep.scan.warn(remarks.GARBAGE, part.file.name)
    return [by_place[place] for place in sorted(by_place)]


def _most_useful_first(lines: Sequence[MessageLine], matcher: Matcher | None) -> list[str]:
    """Returns the files, newest first. But the first and the last of each type and status go before all that repeat."""
    kinds = []
    for line in lines:
        is_own = bool(matcher and line.code and matcher.lines(f"{line.code}\n".encode()))
        kinds.append((line.type, line.status, line.code if is_own else None))
    ends = firsts_and_lasts(kinds)
    places = sorted(range(len(lines)), key=lambda place: (place in ends, kinds[place][2] is not None, place))
    return list(dict.fromkeys(lines[place].file for place in reversed(places)))


def _warn_of_damage(sweep: Sweep, logs: Sequence[LogFile], shown: set[str]) -> None:
    """Names the damaged messages of the window, since the part that is missing from one may have the code."""
    for part in sweep.parts(logs):
        for span in sweep.entries(part):
            sweep.scan.contributors.add(part.file)
            line = MessageLine.parse(part.block.uncut_text(span.start))
            if line and line.file not in shown:
                sweep.scan.warn(remarks.DAMAGED_MESSAGE, line.file)
