"""The log source that reads real folders."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from wmsdiag.errors import ToolError
from wmsdiag.logs.blocks import probe
from wmsdiag.logs.files import LogFile, labelled, pick
from wmsdiag.logs.questions import Answer, ListFiles, Question, Search, Summary, Tail
from wmsdiag.logs.search import search
from wmsdiag.logs.summary import summarize
from wmsdiag.logs.tail import tail
from wmsdiag.logs.visit import Visit
from wmsdiag.logs.watch import Watch


class LogFolders:
    def __init__(self, folders: Sequence[Path], *, timeout: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._folders = labelled(folders)
        self._timeout = timeout
        self._clock = clock

    async def __call__(self, question: Question) -> Answer:
        watch = Watch(self._timeout, self._clock)
        try:
            return await asyncio.to_thread(self._answer, Visit(watch), question)
        finally:
            watch.cancel()

    def _answer(self, visit: Visit, question: Question) -> Answer:
        files = visit.find_files(self._folders)
        if not files:
            visit.warn("No files were found in log_dirs", partial=False)
        if isinstance(question, ListFiles):
            return _list_files(visit, files, question)
        if question.file:
            files = [pick(question.file, files, visit.warnings)]
        match question:
            case Tail():
                answer = tail(visit, files, question)
            case Search():
                answer = search(visit, files, question)
            case Summary():
                answer = summarize(visit, files, question)
        if question.file and visit.binary:
            raise ToolError("unknown_file", f"{files[0].name} is binary, not a log. list_log_files gives the logs.")
        return answer


def _list_files(visit: Visit, files: Sequence[LogFile], question: ListFiles) -> Answer:
    for file in files:
        list(visit.read(file, probe(file)))
    items = [
        {"file": file.name, "size": file.size, "modified": f"{file.modified:%Y-%m-%dT%H:%M:%SZ}"}
        for file in files
        if file not in visit.binary
    ]
    return visit.answer(items[question.offset :], question.limit, len(items))
