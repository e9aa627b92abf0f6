"""Gathers the message files of a folder into one log. Of these, it opens only those that a question can be about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from wmsdiag.base.files import MEGABYTE
from wmsdiag.logs import remarks
from wmsdiag.logs.deadline import OutOfTime
from wmsdiag.logs.files import LogFile, SkippedPath
from wmsdiag.logs.layouts.detection import zone_of_file
from wmsdiag.logs.memory import MemoryContent, UnreadMessages
from wmsdiag.logs.messages.lines import in_a_line, written
from wmsdiag.logs.messages.names import MessageName, is_message_log, message_name
from wmsdiag.logs.messages.records import Contents, contents_of
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.source import DAMAGE, cause_of, chunks
from wmsdiag.logs.times import as_time
from wmsdiag.logs.zoning import Zoning

MAX_MESSAGE_BYTES = 8 * MEGABYTE
MAX_LOG_BYTES = 128 * MEGABYTE
# The messages get up to this much time of their own, so that they take none from the logs.
_MAX_SECONDS = 12
_BATCH = 32
_TOO_LARGE = f"it is larger than {MAX_MESSAGE_BYTES // MEGABYTE} MB, and only its start was read"


@dataclass(frozen=True)
class Wanted:
    """Which messages a question can be about."""

    selection: Selection
    # Only so many of the newest.
    newest: int | None = None
    # Only the one that this name means.
    file: str | None = None


class _Message(NamedTuple):
    """A message's file, and what its name says."""

    file: LogFile
    name: MessageName


class _Read(NamedTuple):
    """The entries of one message, and why they are not all of it, if they are not."""

    text: bytes
    failure: str | None = None
    has_moved: bool = False


@dataclass
class _Gathered:
    """What has been read of one folder's messages, newest first."""

    texts: list[bytes] = field(default_factory=list)
    skipped: list[SkippedPath] = field(default_factory=list)


def read_messages(scan: LogScan, wanted: Wanted) -> None:
    """Gives each log of messages in the scan's scope the entries that are wanted."""
    logs = [file for file in scan.scope if is_message_log(file.name)]
    if not logs:
        return
    with scan.deadline.paused(_MAX_SECONDS):
        for log in logs:
            if isinstance(log.content, UnreadMessages):
                _read_log(scan, log, log.content.files, wanted)
            elif wanted.file:
                _narrow_copy(scan, log, wanted.file)


def _read_log(scan: LogScan, log: LogFile, files: Sequence[LogFile], wanted: Wanted) -> None:
    messages = _newest_first(scan, log, files, wanted)
    gathered = _Gathered()
    try:
        _gather(scan, messages, gathered)
        cause = f"{remarks.NOT_ALL_MESSAGES}, as they are too large together"
    except (OutOfTime, TimeoutError):
        cause = f"{remarks.NOT_ALL_MESSAGES} in time"
    if unread := messages[len(gathered.texts) :]:
        until = unread[0].name.time
        if until:
            cause += f": {len(unread)} are left, which until={until.isoformat()} reaches"
        gathered.skipped.append(SkippedPath(log.name, cause))
    content = MemoryContent(b"".join(reversed(gathered.texts)), is_partial=len(gathered.texts) < len(files))
    scan.put_in_place(log, replace(log, content=content), gathered.skipped)


def _newest_first(scan: LogScan, log: LogFile, files: Sequence[LogFile], wanted: Wanted) -> list[_Message]:
    zoning = Zoning(zone_of_file(log.name, scan.layouts) or scan.zones.logs)
    selection = wanted.selection
    dated = []
    undated = []
    for file in files:
        name = message_name(file.name)
        if name is None or (wanted.file and not _is_meant(file.name, wanted.file)):
            continue
        if name.time is None:
            undated.append(_Message(file, name))
            continue
        if selection.has_window:
            span = zoning.widest(as_time(name.time), as_time(name.time))
            if not (selection.overlaps(*span) or selection.is_in_doubt_between(*span)):
                continue
        dated.append(_Message(file, name))
    dated.sort(key=_place, reverse=True)
    return dated[: wanted.newest] + undated


def _place(message: _Message) -> tuple[datetime | None, int, str, str]:
    """Sorts messages by time. Within a second, a request (SOR) precedes a change (SOC) and a finalization (SOF)."""
    name = message.name
    return name.time, "RCF".find(name.type[-1]), name.stem, message.file.name


def _gather(scan: LogScan, messages: list[_Message], gathered: _Gathered) -> None:
    batches = [messages[start : start + _BATCH] for start in range(0, len(messages), _BATCH)]
    room = MAX_LOG_BYTES
    for batch, outcomes in zip(batches, scan.deadline.map(partial(_read_batch, scan), batches), strict=True):
        for message, read in zip(batch, outcomes, strict=True):
            room -= len(read.text)
            if room < 0:
                return
            if read.has_moved:
                scan.start_again_if_possible()
            if read.failure:
                gathered.skipped.append(SkippedPath(message.file.name, read.failure))
            gathered.texts.append(read.text)


def _read_batch(scan: LogScan, batch: list[_Message]) -> list[_Read]:
    outcomes = []
    for message in batch:
        scan.deadline.tick()
        text = scan.indexes.message(message.file)
        outcomes.append(_Read(text) if text else _read(scan, message))
    return outcomes


def _read(scan: LogScan, message: _Message) -> _Read:
    file, name = message
    data = bytearray()
    try:
        for chunk in chunks(file):
            data += chunk
            if len(data) > MAX_MESSAGE_BYTES:
                start = contents_of(name, bytes(data[:MAX_MESSAGE_BYTES]))
                return _Read(written(file.name, name, start._replace(problem=_TOO_LARGE)), _TOO_LARGE)
    except (OSError, *DAMAGE) as error:
        cause = cause_of(error, file)
        text = written(file.name, name, Contents([], "it could not be read"))
        return _Read(text, cause, has_moved=isinstance(error, FileNotFoundError))
    text = written(file.name, name, contents_of(name, bytes(data)))
    scan.indexes.keep_message(file, text)
    return _Read(text)


def _narrow_copy(scan: LogScan, log: LogFile, name: str) -> None:
    """Keeps one message of a log that a dump or a cassette holds."""
    content = log.content
    reader = scan.open(log)
    if reader is None:
        return
    data = scan.attempt(log, partial(reader.source.read_checked, 0, reader.source.size)) or b""
    lines = []
    stretches = [(1, 1)]
    for number, line in _lines_of(data, name):
        lines.append(line)
        stretches.append((len(lines), content.line_number(number)))
    narrowed = MemoryContent(
        b"".join(lines), excerpt_remark=content.excerpt_remark, stretches=stretches, is_partial=True
    )
    scan.put_in_place(log, replace(log, content=narrowed), [])


def _lines_of(data: bytes, name: str) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        parts = line.split(b" | ", 2)
        if len(parts) == 3 and _is_meant(parts[1].decode(errors="replace"), name):
            yield number, line


def _is_meant(path: str, name: str) -> bool:
    """Returns whether a name is a message's, with or without its folders."""
    wanted = re.sub(r"[\\/]+", "/", in_a_line(name))
    return f"/{in_a_line(path)}".casefold().endswith(f"/{wanted}".casefold())
