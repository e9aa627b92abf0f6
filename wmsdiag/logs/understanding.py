"""Estimates how much of each log file has a time and a level that can be read."""

import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.files import Folder, LogFile
from wmsdiag.logs.layouts.detection import is_foreign
from wmsdiag.logs.layouts.plain import DIRECTIVE
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan

_MAX_FILES = 100
_BLOCKS_SAMPLED = 8
_SAMPLE_BYTES = 32 * 1024


class Understanding(NamedTuple):
    """How well one file is understood."""

    file: LogFile
    # Of its sampled text, the share that is in entries with both a time and a level.
    share: float
    has_ambiguous_dates: bool


def understanding(folders: Sequence[Folder], layouts: Sequence[LogLayout], timeout: float) -> list[Understanding]:
    """Samples the newest text files, as many as there is time for."""
    found = []
    with closing(LogScan(ScanDeadline(timeout, time.monotonic), layouts)) as scan:
        for file in scan.find_files(folders)[:_MAX_FILES]:
            reader = scan.open(file)
            share = scan.attempt(file, partial(_share, reader)) if reader else None
            if reader and share is not None:
                found.append(Understanding(file, share, reader.detected.is_ambiguous))
    return found


def _share(reader: FileReader) -> float | None:
    understood = sampled = 0
    for number in range(0, reader.block_count, reader.block_count // _BLOCKS_SAMPLED or 1):
        block = reader.block(number)
        for span in block.entries(block.starts(0, min(_SAMPLE_BYTES, len(block.data)))):
            if span.entry is not DIRECTIVE and block.data[span.start : span.end].strip():
                sampled += span.end - span.start
                if span.entry.time and span.entry.level and not is_foreign(block, span):
                    understood += span.end - span.start
    return understood / sampled if sampled else None
