"""Tells logs from the other files that lie in log folders, such as exports and settings.

The tools read both kinds. A cassette or a dump must not carry the others away.
"""

import re
from pathlib import PurePosixPath

from wmsdiag.logs.blocks import Block
from wmsdiag.logs.layouts.csv_rows import Csv
from wmsdiag.logs.layouts.custom import Custom
from wmsdiag.logs.layouts.detection import is_foreign
from wmsdiag.logs.layouts.json_lines import JsonLines
from wmsdiag.logs.layouts.plain import DIRECTIVE, EntryLayout
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.source import LogBytes

# What rolling adds to a name: `app.log.1`, `app.log.2026-08-23.gz`, `app.log.old`.
_ROLLED = re.compile(r"(?:[\d._-]|\.(?:gz|old|bak))+$")
_TEXT_SUFFIXES = ("", ".txt", ".out", ".err", ".trc")
_SAMPLE_BYTES = 16 * 1024
_SAMPLE_BYTES_FOR_LONG_LINES = 512 * 1024
_MIN_SAMPLE_LINES = 10


def is_named_like_a_log(name: str) -> bool:
    return _suffix(name) == ".log"


def is_log(name: str, source: LogBytes, layout: EntryLayout) -> bool:
    """Returns whether a file is named like a log, starts like one, or is mostly entries. An empty file counts too."""
    # They are a customer's data, come in no steady flow, and must not hide the logs beside them.
    if is_message_log(name):
        return False
    if is_named_like_a_log(name) or source.size <= source.encoding.start:
        return True
    # Rows of data often have a time. So in a table, or a file that is named like one, an entry also needs a level.
    is_table = isinstance(layout, Csv | JsonLines) or _suffix(name) not in _TEXT_SUFFIXES
    needs_both = is_table and not isinstance(layout, Custom)
    size = _SAMPLE_BYTES
    head = source.sample(0, source.encoding.start + size)
    if head.count(b"\n") < _MIN_SAMPLE_LINES and size < source.size:
        size = _SAMPLE_BYTES_FOR_LONG_LINES
        head = source.sample(0, source.encoding.start + size)
    first = layout.entry_at(head, 0) if head else None
    if first and first.time and first.level and not is_table:
        return True
    for start in (source.encoding.start, max(source.size - size, 0)):
        text = source.sample(start, start + size)
        if _is_mostly_entries(Block(text, layout.within(text, start)), needs_time_and_level=needs_both):
            return True
    return False


def _is_mostly_entries(block: Block, *, needs_time_and_level: bool) -> bool:
    in_entries = 0
    in_other_lines = 0
    for span in block.entries(block.starts()):
        if span.entry is DIRECTIVE or block.data[span.start : span.end].isspace():
            continue
        known = [span.entry.time, span.entry.level]
        is_entry = all(known) if needs_time_and_level else any(known)
        if is_entry and not is_foreign(block, span):
            in_entries += span.end - span.start
        else:
            in_other_lines += span.end - span.start
    return in_entries > in_other_lines


def _suffix(name: str) -> str:
    base = PurePosixPath(name).name.casefold()
    return PurePosixPath(_ROLLED.sub("", base)).suffix
