"""Answers a question from log folders, live or recorded, within a timeout."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.base.errors import ToolError
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import remarks
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.files import Folder, LogFile, pick
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.questions import Answer, ListFiles, Question, Search, Summary, Tail
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.source import encoding_of
from wmsdiag.logs.window import BOUNDS, depends_on_now, resolved


@dataclass(frozen=True)
class Logs:
    """What a backend gives for one question."""

    folders: Sequence[Folder]
    # The local time that `2h` and `yesterday` count from.
    now: datetime
    # Seconds, for the timeout.
    clock: Callable[[], float] = time.monotonic
    indexes: Indexes = field(default_factory=Indexes)
    # True for a recording that was made for another question, whose text has been through the privacy policy since.
    is_explored: bool = False
    # For a recording of this very question: what was then said of hidden text.
    recorded_remarks: Sequence[remarks.LogRemark] | None = None
    # For a recording backend: told what was scanned, and the answer if there was one.
    after_reading: Callable[[LogScan, Answer | None], Awaitable[None]] | None = None


async def read(
    logs: Logs,
    question: Question,
    *,
    timeout: float,
    layouts: Sequence[LogLayout] = (),
    redact: Callable[[str], str] = str,
    progress: Callable[[str], object] = str,
    review: Callable[[Answer], Awaitable[Answer]] | None = None,
) -> Answer:
    """Answers the question without blocking the event loop. `progress` is called from another thread.

    `review` may change the answer before a recording is told of it.
    """
    scan = LogScan(ScanDeadline(timeout, logs.clock), layouts, logs.indexes, progress, redact)
    answer = None
    try:
        answer = await asyncio.to_thread(answer_from, scan, logs, question)
        if review:
            answer = await review(answer)
        return answer
    except asyncio.CancelledError:
        scan.deadline.is_cancelled = True
        raise
    finally:
        # After a failure too: a crash on a log is worth recording.
        if logs.after_reading and not scan.deadline.is_cancelled:
            await logs.after_reading(scan, answer)


def answer_from(scan: LogScan, logs: Logs, question: Question) -> Answer:
    """Does the reading on the calling thread, and closes the scan."""
    with closing(scan):
        files = scan.find_files(logs.folders)
        if not files:
            scan.warn(remarks.NO_FILES)
        if isinstance(question, ListFiles):
            return _list_files(scan, files, question)
        scan.scope = _named(scan, files, question.file) if question.file else files
        for file in scan.scope:
            if file.content.excerpt_remark:
                scan.warn(file.content.excerpt_remark, file.name)
        answer = _read(scan, resolved(question, logs.now))
        if question.file and len(scan.scope) == 1 and scan.binary:
            message = f"{scan.scope[0].name} is binary, not a log. list_log_files gives the logs."
            raise ToolError("unknown_file", message)
        if depends_on_now(question) and logs.now.utcoffset():
            _warn_of_utc(scan, logs.now)
        return replace(answer, remarks=scan.remarks).with_remarks(logs.recorded_remarks or ())


def _warn_of_utc(scan: LogScan, now: datetime) -> None:
    text = f"The window is in local time ({now:%z}), but these logs are in UTC"
    for file in scan.scope:
        reader = scan.relevant_reader(file)
        if reader and reader.detected.is_utc:
            scan.warn(Gap("log_in_utc", text, keeps_total=True), file.name)


def _named(scan: LogScan, files: list[LogFile], name: str) -> list[LogFile]:
    names = pick(name, [file.name for file in files], [remark.text for remark in scan.remarks])
    return [file for file in files if file.name in names]


def _read(scan: LogScan, question: Tail | Search | Summary) -> Answer:
    # Imported here, so that `serve` starts without them.
    from wmsdiag.logs.matching import Matcher
    from wmsdiag.logs.search import search
    from wmsdiag.logs.selection import Selection
    from wmsdiag.logs.summary.summarizing import summarize
    from wmsdiag.logs.sweep import Sweep
    from wmsdiag.logs.tail import tail

    matcher = None
    level = question.level
    if not isinstance(question, Tail) and question.query is not None:
        matcher = Matcher(question.query, regex=question.regex)
    elif isinstance(question, Summary):
        level = level or "warning"
    needs_time = isinstance(question, Summary) and question.baseline_until is not None
    sweep = Sweep(scan, Selection(question.since, question.until, level, needs_time=needs_time), matcher)
    match question:
        case Tail():
            answer = tail(sweep, scan.scope, question)
        case Search():
            answer = search(sweep, scan.scope, question)
        case Summary():
            answer = summarize(sweep, scan.scope, question)
    covered = sweep.coverage(scan.scope)
    if covered and not answer.items and not sweep.selection.overlaps(*covered):
        text = f"The logs run from {covered[0][:19]} to {covered[1][:19]}, outside the window"
        scan.warn(Remark("log_outside_window", text))
    bounds = {name: bound.removesuffix(".000000") for name in BOUNDS if (bound := getattr(question, name, None))}
    return replace(answer, about=bounds | answer.about)


def _list_files(scan: LogScan, files: Sequence[LogFile], question: ListFiles) -> Answer:
    for file in files:
        if scan.attempt(file, partial(encoding_of, file, scan.deadline.tick)) is None and scan.is_out_of_time:
            scan.warn(remarks.NOT_SEEN_TO_BE_TEXT, file.name)
    items = [
        {"file": file.name, "size": file.size, "modified": f"{file.modified:%Y-%m-%dT%H:%M:%SZ}"}
        for file in files
        if file not in scan.binary
    ]
    return scan.answer(items[question.offset :], question.limit, len(items))
