"""Copies the entries of a time window, for a dump."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from wmsdiag.base.calls import Gap
from wmsdiag.base.files import MEGABYTE
from wmsdiag.logs import remarks
from wmsdiag.logs.ages import is_archive, is_written_before
from wmsdiag.logs.capture.runs import BINARY, MAX_HEADER_LENGTH, LineMap, Run, changed_below, header_of, packed, runs_of
from wmsdiag.logs.encoding import as_utf8
from wmsdiag.logs.files import LogFile, Original
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.times import CLOCK, DateOrder, in_utc, is_before

# No window can be cut from a log whose times are not understood, so its end is kept.
MAX_UNDATED_BYTES = 5 * MEGABYTE
# A secret of many lines, such as a private key, can start in one block and end in the next.
_OVERLAP_LINES = 128
_SECOND = len("2026-08-24T09:15:02")
_DATE_IN_DOUBT = re.compile(r"\b(?:\d\d?[-/]\d\d?[-/][12]\d{3}|\d\d?[-/.]\d\d?[-/.]\d\d)\b")


class WindowCopy:
    """The copy of one file.

    `protect` is the privacy policy, which must keep the number of lines. `store` takes each piece of the copy, with
    its offset. Both are called on the event loop's thread.
    """

    def __init__(self, file: LogFile, protect: Callable[[str], str], store: Callable[[int, bytes], None]) -> None:
        self.size = 0
        self.lines = LineMap()
        # Whether lines of the window had to be cut or left out.
        self.is_excerpt = file.content.excerpt_remark is not None
        # Whether nothing was kept, because the file is not a log.
        self.is_left_out = False
        # The order of day, month and year, if the whole file settled it and the copy alone may not.
        self.date_order: DateOrder | None = None
        self.original: Original | None = None
        self._file = file
        self._protect = protect
        self._store = store
        self._last_lines = ""
        # The first line of the file, which may name the columns of all the others.
        self._header = ""

    async def take(self, scan: LogScan, window: Selection, *, seems_older: bool = False) -> None:
        """Copies the file. `seems_older` says that `written_long_before` the window gave it."""
        file = self._file
        if seems_older and is_archive(file):
            return
        reader = await asyncio.to_thread(scan.open, file)
        if reader and (reader.is_log or is_message_log(file.name)):
            if not (seems_older and window.starts_after(reader)):
                await self._copy(scan, reader, window)
        elif file in scan.binary:
            self._add(BINARY)
        elif reader or file.content.left_out_remarks is not None:
            self.is_left_out = True
            scan.warn(remarks.LEFT_OUT, file.name)
        scan.release(file)

    async def _copy(self, scan: LogScan, reader: FileReader, window: Selection) -> None:
        detected = reader.detected
        self.original = _within(window, reader.original)
        start = 0
        if reader.coverage is None and reader.source.size > MAX_UNDATED_BYTES:
            start = reader.source.size - MAX_UNDATED_BYTES
            self.is_excerpt = True
            text = f"Only the last {MAX_UNDATED_BYTES // MEGABYTE} MB were kept, as no time is understood"
            scan.warn(Gap("log_undated", text), self._file.name)
        head = await asyncio.to_thread(scan.attempt, self._file, partial(reader.source.sample, 0, MAX_HEADER_LENGTH))
        self._header = header_of(as_utf8(head or b"").decode())
        blocks = runs_of(scan, self._file, window, start=start)
        while (runs := await asyncio.to_thread(next, blocks, None)) is not None:
            texts = [self._placed(run) for run in runs]
            if not detected.is_ambiguous and any(_DATE_IN_DOUBT.search(text, 0, 200) for text in texts):
                self.date_order = detected.layout.date_order
            if texts:
                self._add("".join(texts).encode(errors="replace"))

    def _placed(self, run: Run) -> str:
        """Notes where the run's lines were, and returns their text as the privacy policy leaves it."""
        before = self._last_lines if self.lines.follows_on(run.line) else ""
        raw = run.text.decode()
        self._last_lines = "\n".join((before + raw).rsplit("\n", _OVERLAP_LINES + 1)[-_OVERLAP_LINES - 1 :])
        if run.line - before.count("\n") > 1:
            before = self._header + before
        text = changed_below(before, raw, self._protect)
        self.lines.add(run.line, text)
        self.is_excerpt |= run.is_cut
        return text

    def _add(self, data: bytes) -> None:
        data = packed(self._file.name, data)
        self._store(self.size, data)
        self.size += len(data)


def _within(window: Selection, original: Original | None) -> Original | None:
    """Cuts the times that a file covers to the window, outside which a copy's zeros would mean nothing."""
    if original is None or not window.overlaps(*original.covers):
        return None
    first, last = original.covers
    return original._replace(covers=(window.clamped(first), window.clamped(last)))


def start_of_last(scan: LogScan, size: float, until: str | None) -> str | None:
    """Returns the time from which the logs in scope hold that many bytes up to `until`, or None if they hold fewer."""
    blocks: list[tuple[str, int]] = []
    start = None
    for file in scan.scope:
        if is_archive(file) and start and is_written_before(file, start):
            continue
        reader = scan.open(file)
        if reader is None or not reader.is_log:
            continue
        blocks += scan.attempt(file, partial(_block_sizes, reader, until)) or []
        blocks.sort(key=lambda block: in_utc(block[0]), reverse=True)
        total = 0
        for place, (time, block_size) in enumerate(blocks):
            total += block_size
            if total > size:
                start = time[:_SECOND] + ".000000" + time[CLOCK:]
                del blocks[place + 1 :]
                break
    return start


def _block_sizes(reader: FileReader, until: str | None) -> list[tuple[str, int]]:
    """Returns the time at which each block starts, and its size."""
    sizes = []
    for number in range(reader.block_count):
        edges = reader.edges(number)
        time = reader.earlier_edge(number)
        if edges and time and not (until and is_before(until, time)):
            sizes.append((time, edges[1].offset - edges[0].offset))
    return sizes
