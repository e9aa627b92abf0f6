"""The last lines of the logs."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from wmsdiag.logs.blocks import backward
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts import Entries, EntryFilter
from wmsdiag.logs.lines import join, split
from wmsdiag.logs.questions import Answer, Tail
from wmsdiag.logs.scan import LogScan


def tail(scan: LogScan, files: Sequence[LogFile], question: Tail) -> Answer:
    items = ({"file": file.name, "text": line.decode()} for file in files for line in _last_first(scan, file, question))
    answer = scan.answer(islice(items, question.offset, None), question.limit, None)
    saw_the_end = not answer.more and not answer.partial and (answer.items or not question.offset)
    return replace(answer, total=question.offset + len(answer.items)) if saw_the_end else answer


def _last_first(scan: LogScan, file: LogFile, question: Tail) -> Iterator[bytes]:
    most = question.offset + question.limit + 1
    wanted = EntryFilter(question)
    batches = join(scan.read(file, backward(file, needs_header=wanted.active)))
    # Lines, last first, whose entry starts in a stretch still to be read.
    waiting: list[bytes] = []
    for _, stretch in groupby(batches, key=lambda batch: bool(batch.data)):
        entries = Entries()
        kept: deque[bytes] = deque(maxlen=most)
        headless: deque[bytes] = deque(maxlen=most)
        for line in split(stretch):
            if wanted.active:
                entries.read(line)
            if wanted.accepts(entries.current):
                kept.append(line)
            elif entries.current is None:
                headless.append(line)
        if entries.current:
            yield from waiting if wanted.accepts(entries.current) else ()
            waiting = []
        yield from reversed(kept)
        waiting += islice(reversed(headless), most - len(waiting))
    if wanted.layout_unknown:
        scan.warn_of_layout(file)
