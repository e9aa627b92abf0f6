"""Stores in a dump what `logs.capture` copies, and reads it back. The text is in the table `log_parts`."""

import asyncio
import glob
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import partial
from typing import TYPE_CHECKING, Any

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.windows import window_of
from wmsdiag.base.zones import Zones
from wmsdiag.config.profiles import LogLayout
from wmsdiag.dumps.manifest import LogFileEntry, LogFolderEntry, LogsEntry, Manifest, SkippedEntry
from wmsdiag.dumps.options import DEFAULT_LOG_MEGABYTES
from wmsdiag.logs import remarks
from wmsdiag.logs.ages import written_long_before
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.capture.for_window import WindowCopy, start_of_last
from wmsdiag.logs.capture.runs import original_of, stored_original
from wmsdiag.logs.date_order import layout_stating
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.files import Listing, LogFile, SkippedPath, Stream
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder
from wmsdiag.logs.messages.gathering import Wanted, read_messages
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.questions import Tail
from wmsdiag.logs.scan import NO_ZONES, LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.times import to_the_second
from wmsdiag.privacy.policy import Policy
from wmsdiag.wms.paging.tables import Progress

if TYPE_CHECKING:
    from wmsdiag.dumps.draft import Draft
    from wmsdiag.dumps.source import DumpSource

# Takes a query and its values, and returns the rows.
Select = Callable[..., list[Any]]

_PART_AT = "SELECT start, CAST(data AS BLOB) FROM log_parts WHERE file = ? AND start <= ? ORDER BY start DESC LIMIT 1"
_SIZE = "SELECT CAST(start + length(data) AS INTEGER) FROM log_parts WHERE file = ? ORDER BY start DESC LIMIT 1"
_SILENCE_SECONDS = 600


@dataclass
class LogCopier:
    """Copies the logs' entries in a window into a draft, each with its line number."""

    source: "DumpSource"
    policy: Policy
    draft: "Draft"
    progress: Progress
    # What the whole files showed of their layouts, which a part of them may not show.
    layouts: list[LogLayout] = field(default_factory=list)

    async def copy(self, question: Tail, window: Tail) -> LogsEntry:
        """Returns the manifest's entry. `window` is the question with its bounds as times."""
        logs = self.source.logs(question)
        profile = self.source.profile
        scan = _patient_scan(profile.timeout, profile.log_layouts, self.source.secrets.redact_log, profile.zones)
        try:
            with closing(scan):
                entry = await self._copy(scan, logs, window)
        except ToolError:
            await _record(logs, scan)
            raise
        await _record(logs, scan)
        return entry

    async def _copy(self, scan: LogScan, logs: Logs, window: Tail) -> LogsEntry:
        kept = await asyncio.to_thread(scan.until_steady, partial(_find_files, scan, logs, window))
        older = written_long_before(scan.scope, kept.since)
        copies = {}
        for number, file in enumerate(scan.scope):
            await self.progress("Log files", number, len(scan.scope))
            copy = WindowCopy(file, self.policy.log_text, partial(self.draft.add_log_part, number))
            await copy.take(scan, kept, seems_older=file in older)
            copies[file] = number, copy
            if copy.date_order is not None:
                name = glob.escape(self.policy.log_text(file.name))
                with suppress(ValueError):
                    self.layouts.append(layout_stating(copy.date_order, name))
        await asyncio.to_thread(scan.check_for_doubles)
        scan.check_for_garbage()
        call = current_call.get()
        if kept.since and not window.since:
            start = to_the_second(kept.since)
            text = f"The logs were kept from {start}: their last {DEFAULT_LOG_MEGABYTES} MB. Give since for more."
            call.warn("logs_cut", text)
        if not any(copy.lines.line_count for _, copy in copies.values()):
            call.warn("logs_empty", "The logs have no entry in that window.")
        for remark in scan.remarks:
            call.warn(remark.code, remark.text)
        folders = [self._folder_entry(listing, scan, copies) for listing in scan.listings]
        return LogsEntry(since=kept.since, until=kept.until, folders=folders)

    def _folder_entry(
        self, listing: Listing, scan: LogScan, copies: dict[LogFile, tuple[int, WindowCopy]]
    ) -> LogFolderEntry:
        files = []
        skipped = []
        for each in listing.found:
            name = self.policy.log_text(each.name)
            if isinstance(each, SkippedPath):
                skipped.append(SkippedEntry(name=name, cause=self._message(each.cause)))
                continue
            number, copy = copies[each]
            failure = self._message(scan.unreadable.get(each))
            if failure and copy.size:
                # What came before the failure can be read, and each answer still warns of the rest.
                skipped.append(SkippedEntry(name=name, cause=failure))
                failure = None
            entry = LogFileEntry(
                number=number,
                name=name,
                size=each.size,
                modified=each.modified,
                failure=failure,
                is_excerpt=copy.is_excerpt,
                is_left_out=copy.is_left_out,
                stretches=[list(stretch) for stretch in copy.lines.stretches[1:]],
                **stored_original(copy.original),
            )
            files.append(entry)
        label = self.policy.log_text(listing.folder.label)
        return LogFolderEntry(label=label, failure=self._message(listing.failure), files=files, skipped=skipped)

    def _message(self, text: str | None) -> str | None:
        return text and self.policy.error(text)


def _find_files(scan: LogScan, logs: Logs, window: Tail) -> Selection:
    """Lists the files, reads the ERP messages among them, and returns the window that is to be kept.

    It reads the start of each log, after which that is followed if it rolls during the copy.
    """
    scan.scope = scan.find_files(logs.folders)
    for _ in scan.each(scan.scope, _first_byte):
        pass
    asked = Selection(window_of(window, logs.now, scan.zones))
    since = asked.since or start_of_last(scan, DEFAULT_LOG_MEGABYTES * MEGABYTE, asked.until)
    kept = Selection(window_of(replace(window, since=since), logs.now, scan.zones))
    read_messages(scan, Wanted(kept))
    return kept


def _first_byte(file: LogFile) -> bytes:
    with file.content.open() as (stream, _):
        return stream.read(1)


async def _record(logs: Logs, scan: LogScan) -> None:
    if logs.after_reading:
        await logs.after_reading(scan, None)


def _patient_scan(
    timeout: float, layouts: Sequence[LogLayout] | None, redact: Callable[[str], str] = str, zones: Zones = NO_ZONES
) -> LogScan:
    """Returns a scan that may take any time, and only gives up on a folder that stops responding."""
    return LogScan(ScanDeadline(timeout, clock=lambda: 0), layouts or (), redact=redact, zones=zones)


def leave_out_other_files(folders: Sequence[MemoryFolder], manifest: Manifest) -> tuple[Manifest, dict[int, str]]:
    """Marks the files of a dump that are not logs as left out. `folders` are that dump's.

    Returns the new manifest, and the number and name of each file whose `log_parts` the caller must now drop.
    """
    if manifest.logs is None:
        return manifest, {}
    entries = []
    left_out = {}
    with closing(_patient_scan(_SILENCE_SECONDS, manifest.info.settings.log_layouts)) as scan:
        for entry, stored in zip(manifest.logs.folders, folders, strict=True):
            files = []
            # A folder lists its files first, in the manifest's order.
            for file, found in zip(entry.files, stored.walk(), strict=False):
                reader = scan.open(found) if isinstance(found, LogFile) else None
                if reader is None or reader.is_log or is_message_log(file.name):
                    files.append(file)
                else:
                    left_out[file.number] = file.name
                    files.append(file.model_copy(update={"is_left_out": True, "is_excerpt": False, "stretches": []}))
            entries.append(entry.model_copy(update={"files": files}))
    logs = manifest.logs.model_copy(update={"folders": entries})
    return manifest.model_copy(update={"logs": logs}), left_out


def folder(entry: LogFolderEntry, select: Select) -> MemoryFolder:
    """Returns a folder of the dump, which the log tools can read."""
    files = [
        MemoryFile(each.name, each.size, each.modified.astimezone(UTC), _content(each, select)) for each in entry.files
    ]
    skipped = [SkippedPath(each.name, each.cause) for each in entry.skipped]
    return MemoryFolder(entry.label, [*files, *skipped], entry.failure)


def _content(file: LogFileEntry, select: Select) -> MemoryContent:
    if file.failure:
        return MemoryContent(failure=file.failure)
    if file.is_left_out:
        return MemoryContent(left_out_remarks=[remarks.LEFT_OUT])
    return _StoredContent(file, select)


class _StoredContent(MemoryContent):
    """A file whose bytes stay in the dump until they are read."""

    def __init__(self, file: LogFileEntry, select: Select) -> None:
        stretches = [(1, 1), *((here, original) for here, original in file.stretches)]
        remark = remarks.CUT_IN_DUMP if file.is_excerpt else None
        original = original_of(file.covers, file.has_only_trouble)
        super().__init__(excerpt_remark=remark, stretches=stretches, original=original)
        self._number = file.number
        self._select = select
        self._size: int | None = None
        # The part that was read last, and where it starts. Reads come close together.
        self._part = (0, b"")

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        if self._size is None:
            [self._size] = self._row(_SIZE) or [0]
        yield io.BufferedReader(Stream(self._read_into, self._size)), self._size

    def _read_into(self, position: int, buffer: memoryview) -> int:
        """Reads some bytes, and stops at the end of the stored part that holds `position`."""
        start, data = self._part
        if not start <= position < start + len(data):
            start, data = self._part = self._row(_PART_AT, position) or (0, b"")
        if type(start) is not int or position >= start + len(data):
            raise OSError("the dump is damaged")
        wanted = data[position - start : position - start + len(buffer)]
        buffer[: len(wanted)] = wanted
        return len(wanted)

    def _row(self, query: str, *values: int) -> Any:
        try:
            return next(iter(self._select(query, self._number, *values)), None)
        except InputError as error:
            raise OSError(error.message) from None
