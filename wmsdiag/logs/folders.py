"""The log source that reads real folders."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from wmsdiag.base.errors import ToolError
from wmsdiag.logs.blocks import probe
from wmsdiag.logs.deadline import Deadline
from wmsdiag.logs.files import LogFile, labelled, pick
from wmsdiag.logs.questions import Answer, ListFiles, Question, Search, Summary, Tail
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.search import search
from wmsdiag.logs.summary import summarize
from wmsdiag.logs.tail import tail


class LogFolders:
    """Answers log questions from the files in a profile's folders, within a timeout."""

    def __init__(self, folders: Sequence[Path], *, timeout: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._folders = labelled(folders)
        self._timeout = timeout
        self._clock = clock

    async def __call__(self, question: Question) -> Answer:
        deadline = Deadline(self._timeout, self._clock)
        try:
            return await asyncio.to_thread(self._answer, LogScan(deadline), question)
        finally:
            deadline.cancel()

    def _answer(self, scan: LogScan, question: Question) -> Answer:
        files = scan.find_files(self._folders)
        if not files:
            scan.warn("No files were found in log_dirs", partial=False)
        if isinstance(question, ListFiles):
            return _list_files(scan, files, question)
        if question.file:
            files = [pick(question.file, files, scan.warnings)]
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
