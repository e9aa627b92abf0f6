"""Answers a question from log folders, live or recorded, within a timeout."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from wmsdiag.base.errors import ToolError
from wmsdiag.logs.blocks import probe
from wmsdiag.logs.deadline import Deadline
from wmsdiag.logs.files import Folder, LogFile, pick
from wmsdiag.logs.questions import Answer, ListFiles, Question, Search, Summary, Tail
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.search import search
from wmsdiag.logs.summary import summarize
from wmsdiag.logs.tail import tail

_EXCERPT = "Replayed from an excerpt, so totals, counts and other lines may differ from the whole log's"


@dataclass(frozen=True)
class Logs:
    """What a backend gives for one question."""

    folders: Sequence[Folder]
    # Seconds, for the timeout.
    clock: Callable[[], float] = time.monotonic
    # For a recording backend: told what was scanned, and the answer if there was one.
    after_reading: Callable[[LogScan, Answer | None], Awaitable[None]] | None = None


async def read(logs: Logs, question: Question, *, timeout: float) -> Answer:
    scan, answer = LogScan(Deadline(timeout, logs.clock)), None
    try:
        answer = await asyncio.to_thread(_answer, scan, logs.folders, question)
        return answer
    except asyncio.CancelledError:
        scan.deadline.cancel()
        raise
    finally:
        # After a failure too: a crash on a log is worth recording.
        if logs.after_reading and not scan.deadline.is_cancelled:
            await logs.after_reading(scan, answer)


def _answer(scan: LogScan, folders: Sequence[Folder], question: Question) -> Answer:
    files = scan.find_files(folders)
    if not files:
        scan.warn("No files were found in log_dirs", partial=False)
    if isinstance(question, ListFiles):
        return _list_files(scan, files, question)
    if question.file:
        by_name = {file.name: file for file in files}
        files = [by_name[pick(question.file, list(by_name), scan.warnings)]]
    scan.scope = files
    for file in files:
        if file.content.is_excerpt:
            scan.warn(_EXCERPT, file.name, partial=False)
    match question:
        case Tail():
            answer = tail(scan, files, question)
        case Search():
            answer = search(scan, files, question)
        case Summary():
            answer = summarize(scan, files, question)
    if question.file and scan.binary:
        raise ToolError("unknown_file", f"{files[0].name} is binary, not a log. list_log_files gives the logs.")
    return answer


def _list_files(scan: LogScan, files: Sequence[LogFile], question: ListFiles) -> Answer:
    for file in files:
        list(scan.read(file, probe(file)))
    items = [
        {"file": file.name, "size": file.size, "modified": f"{file.modified:%Y-%m-%dT%H:%M:%SZ}"}
        for file in files
        if file not in scan.binary
    ]
    return scan.answer(items[question.offset :], question.limit, len(items))
