"""Copies the entries of a time window from the log folders into a dump."""

import asyncio
import glob
import gzip
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.files import MEGABYTE
from wmsdiag.config.profiles import LogLayout
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import LogFileEntry, LogFolderEntry, LogsEntry, SkippedEntry
from wmsdiag.dumps.options import DEFAULT_LOG_MEGABYTES
from wmsdiag.dumps.sanitizer import Sanitizer
from wmsdiag.dumps.source import Progress, Source
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.blocks import Block, count_lines
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.encoding import BREAK, as_utf8
from wmsdiag.logs.files import LogFile, SkippedPath
from wmsdiag.logs.layouts.w3c import W3c
from wmsdiag.logs.questions import Tail
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.sweep import ends_before
from wmsdiag.privacy.log_text import BINARY, without_misread_lines

# No window can be cut from a file whose times are not understood, so its end is kept.
MAX_UNDATED_BYTES = 5 * MEGABYTE
_YEAR_LAST = re.compile(r"\b\d\d?[-/]\d\d?[-/][12]\d{3}\b")


class _Run(NamedTuple):
    """Consecutive lines of a file, and the number of the first."""

    line: int
    text: str
    # Whether something of the window is missing here, such as the rest of a long line.
    is_cut: bool


@dataclass
class _Copy:
    """What the dump has of one file so far."""

    number: int
    size: int = 0
    lines: int = 0
    stretches: list[list[int]] = field(default_factory=list)
    is_excerpt: bool = False
    has_year_last: bool = False


@dataclass
class LogCopier:
    """Copies each entry of the window with its line number, and what it takes to understand the file."""

    source: Source
    sanitizer: Sanitizer
    draft: Draft
    progress: Progress
    # What the whole files showed of their layouts, and a part of them may not.
    layouts: list[LogLayout] = field(default_factory=list)

    async def copy(self, question: Tail, window: Tail) -> LogsEntry:
        """`window` is the question with its bounds as times."""
        logs, profile = self.source.logs(question), self.source.profile
        # A copy may take any time, but a folder that stops responding is given up.
        deadline = ScanDeadline(profile.timeout, lambda: 0)
        scan = LogScan(deadline, profile.log_layouts or (), logs.indexes, redact=self.source.secrets.redact_error)
        try:
            with closing(scan):
                entry = await self._copy(scan, logs, window)
        except ToolError:
            await _record(logs, scan)
            raise
        await _record(logs, scan)
        return entry

    async def _copy(self, scan: LogScan, logs: Logs, window: Tail) -> LogsEntry:
        scan.scope = await asyncio.to_thread(scan.find_files, logs.folders)
        since = window.since or await asyncio.to_thread(_default_start, scan, window.until)
        selection = Selection(since, window.until, None)
        copies = {}
        for number, file in enumerate(scan.scope):
            await self.progress("Log files", number, len(scan.scope))
            copies[file] = await self._copy_file(scan, file, selection, _Copy(number))
        call = current_call.get()
        if since and not window.since:
            call.warn(
                "logs_cut",
                f"The logs were kept from {since[:19]}: their last {DEFAULT_LOG_MEGABYTES} MB. Give since for more.",
            )
        if not any(each.lines for each in copies.values()):
            call.warn("logs_empty", "The logs have no entry in that window.")
        for warning in scan.warnings:
            call.warn("logs", warning)
        return LogsEntry(since=since, until=window.until, folders=list(self._folders(scan, copies)))

    async def _copy_file(self, scan: LogScan, file: LogFile, selection: Selection, copy: _Copy) -> _Copy:
        if ends_before(file, selection.since):
            return copy
        blocks = _blocks(scan, file, selection)
        while (runs := await asyncio.to_thread(next, blocks, None)) is not None:
            if text := "".join(self._placed(run, copy) for run in runs):
                self._add(file, copy, text.encode(errors="replace"))
        if file in scan.binary:
            self._add(file, copy, BINARY)
        elif copy.has_year_last and not (detected := scan.readers[file].detected).is_ambiguous:
            name = glob.escape(self.sanitizer.log_text(file.name))
            with suppress(ValueError):
                self.layouts.append(LogLayout(files=name, day_first=detected.layout.day_first))
        return copy

    def _placed(self, run: _Run, copy: _Copy) -> str:
        """The run's text, sanitized. It notes where its lines were."""
        here, original = copy.stretches[-1] if copy.stretches else (1, 1)
        if run.text and run.line - original != copy.lines + 1 - here:
            copy.stretches.append([copy.lines + 1, run.line])
        text = self.sanitizer.log_text(run.text)
        copy.lines += text.count("\n")
        copy.is_excerpt |= run.is_cut
        copy.has_year_last |= bool(_YEAR_LAST.search(text, 0, 200))
        return text

    def _add(self, file: LogFile, copy: _Copy, data: bytes) -> None:
        if file.name.lower().endswith(".gz"):
            # The log tools go by its name. Several gzip members in a row are one file.
            data = gzip.compress(data, mtime=0)
        self.draft.add_log_part(copy.number, copy.size, data)
        copy.size += len(data)

    def _folders(self, scan: LogScan, copies: dict[LogFile, _Copy]) -> Iterator[LogFolderEntry]:
        def message(text: str | None) -> str | None:
            return text and self.sanitizer.message(text)

        for folder, found, failure in scan.listings:
            files, skipped = [], []
            for each in found:
                name = self.sanitizer.log_text(each.name)
                if isinstance(each, SkippedPath):
                    skipped.append(SkippedEntry(name=name, cause=message(each.cause)))
                    continue
                copy, cause = copies[each], message(scan.unreadable.get(each))
                if cause and copy.size:
                    # What came before the failure can be read, and each answer still warns of the rest.
                    skipped.append(SkippedEntry(name=name, cause=cause))
                    cause = None
                listed = {"name": name, "size": each.size, "modified": each.modified, "failure": cause}
                kept = {"number": copy.number, "is_excerpt": copy.is_excerpt, "stretches": copy.stretches}
                files.append(LogFileEntry.model_validate(listed | kept))
            label = self.sanitizer.log_text(folder.label)
            yield LogFolderEntry(label=label, failure=message(failure), files=files, skipped=skipped)


async def _record(logs: Logs, scan: LogScan) -> None:
    if logs.after_reading:
        await logs.after_reading(scan, None)


def _default_start(scan: LogScan, until: str | None) -> str | None:
    """The time from which the logs have the default size, or None if they are smaller."""
    sizes: list[tuple[str, int]] = []
    start = None
    for file in scan.scope:
        if not ends_before(file, start) and (reader := scan.open(file)):
            sizes += scan.attempt(file, partial(_block_sizes, reader, until)) or []
            sizes.sort(reverse=True)
            total = 0
            for place, (first, size) in enumerate(sizes):
                total += size
                if total > DEFAULT_LOG_MEGABYTES * MEGABYTE:
                    start = first[:19] + ".000000"
                    del sizes[place + 1 :]
                    break
    return start


def _block_sizes(reader: FileReader, until: str | None) -> list[tuple[str, int]]:
    """When each block starts, and how large it is."""
    blocks = filter(None, map(reader.edges, range(reader.block_count)))
    sizes = [(first.time, last.offset - first.offset) for first, last in blocks if first.time]
    return [(time, size) for time, size in sizes if until is None or time <= until]


def _blocks(scan: LogScan, file: LogFile, selection: Selection) -> Iterator[list[_Run]]:
    """Yields what is kept of each block, until the file ends or fails."""
    reader = scan.open(file)
    line = 1
    for number in range(reader.block_count) if reader else ():
        read = reader and scan.attempt(file, partial(_read_block, reader, number, line, selection, scan))
        if not read:
            return
        runs, line = read
        yield runs


def _read_block(
    reader: FileReader, number: int, line: int, selection: Selection, scan: LogScan
) -> tuple[list[_Run], int]:
    """What is kept of the block that starts with this line, and the line that follows it."""
    edges = reader.edges(number)
    if edges is None:
        return [], line
    # A file's first lines may name its columns, and a W3C log names them anew after each restart.
    may_describe_file = number == 0 or isinstance(reader.detected.layout, W3c)
    if not may_describe_file and not selection.may_be_between(edges[0].time, edges[1].time):
        return [], line + reader.count(number)
    is_undated = not (reader.detected.first or reader.detected.last)
    if is_undated and edges[1].offset < reader.source.size - MAX_UNDATED_BYTES:
        scan.warn(
            f"Only the last {MAX_UNDATED_BYTES // MEGABYTE} MB were kept, as no time is understood", reader.file.name
        )
        return [_Run(line, "", is_cut=True)], line + reader.count(number)
    block = reader.block(number, redact=scan.redact)
    runs, position = [], 0
    for start, end in _wanted(block, selection):
        line += count_lines(block.data, position, start)
        position = start
        text = _text(block, start, end)
        if reader.source.encoding.codec != "utf-8":
            text = without_misread_lines(text)
        is_cut = any(start <= each < end for each in block.excerpts)
        runs.append(_Run(reader.file.content.line_number(line), text, is_cut or reader.file.content.is_excerpt))
    return runs, line + count_lines(block.data, position)


def _wanted(block: Block, selection: Selection) -> Iterator[tuple[int, int]]:
    """The stretches of a block that are in the window. Lines that have no time could be, so they stay."""
    if not selection.has_window:
        yield 0, len(block.data)
        return
    spans = block.entries(block.starts())
    for is_wanted, run in groupby(spans, lambda span: not (time := span.entry.time) or selection.overlaps(time, time)):
        if is_wanted:
            kept = list(run)
            yield kept[0].start, kept[-1].end


def _text(block: Block, start: int, end: int) -> str:
    """Lines as text, in which secrets can be found whatever the file's encoding."""
    pieces = []
    for cut in sorted(each for each in block.excerpts if start <= each < end):
        pieces += [block.data[start:cut], block.text(cut).encode(), b"\n"]
        start = block.data.index(b"\n", cut) + 1
    data = b"".join([*pieces, block.data[start:end]])
    return as_utf8(data).replace(BREAK, bytes(4)).decode(errors="replace")
