"""Finds the messages for a trace, which shows each by itself and not in groups as it does the entries of logs."""

from collections.abc import Sequence
from typing import Any

from wmsdiag.logs import remarks
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.messages.lines import MessageLine
from wmsdiag.logs.messages.names import FIXED_WIDTH_LOG
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.sweep import Sweep
from wmsdiag.logs.times import in_utc

MAX_MESSAGES = 100


def find_messages(sweep: Sweep, logs: Sequence[LogFile]) -> list[dict[str, Any]]:
    """Returns the entries of the newest messages that match the sweep's query, oldest first: `time` and `text`."""
    scan = sweep.scan
    found = []
    for part in sweep.parts(logs):
        for span in sweep.entries(part):
            scan.contributors.add(part.file)
            found.append((in_utc(span.entry.time or ""), part.file.name, part.number, span, part))
    found.sort(key=lambda each: (*each[:3], each[3].start))
    entries = []
    shown: set[str] = set()
    for *_, span, part in reversed(found):
        text = part.block.uncut_text(span.start)
        line = MessageLine.parse(text)
        if line is None:
            scan.warn(remarks.GARBAGE, part.file.name)
            continue
        if line.file not in shown and len(shown) == MAX_MESSAGES:
            scan.warn(remarks.MANY_MESSAGES)
            break
        shown.add(line.file)
        sweep.note_shown(part.reader, span.entry)
        entries.append({"time": span.entry.time, "text": text})
    _warn_of_damage(Sweep(scan, Selection(sweep.selection.window, "warning")), logs, shown)
    for log in logs:
        if log.name.endswith(FIXED_WIDTH_LOG):
            scan.warn(remarks.FIXED_WIDTH)
    return entries[::-1]


def _warn_of_damage(sweep: Sweep, logs: Sequence[LogFile], shown: set[str]) -> None:
    """Names the damaged messages of the window, since the part that is missing from one may have the code."""
    for part in sweep.parts(logs):
        for span in sweep.entries(part):
            sweep.scan.contributors.add(part.file)
            line = MessageLine.parse(part.block.uncut_text(span.start))
            if line and line.file not in shown:
                sweep.scan.warn(remarks.DAMAGED_MESSAGE, line.file)
