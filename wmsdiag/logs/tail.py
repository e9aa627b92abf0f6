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
    past_the_end = question.offset > 0 and not answer.items
    if answer.more or answer.partial or past_the_end:
        return answer
    return replace(answer, total=question.offset + len(answer.items))


def _last_first(scan: LogScan, file: LogFile, question: Tail) -> Iterator[bytes]:
    max_lines = question.offset + question.limit + 1
    wanted = EntryFilter(question)
    batches = join(scan.read(file, backward(file, needs_header=wanted.active)))
    # Lines, last first, whose entry starts in a stretch still to be read.
    waiting: list[bytes] = []
    for _, stretch in groupby(batches, key=lambda batch: bool(batch.data)):
        entries = Entries()
        kept: deque[bytes] = deque(maxlen=max_lines)
        headless: deque[bytes] = deque(maxlen=max_lines)
        for line in split(stretch):
            if wanted.active:
                entries.read(line)
            if wanted.accepts(entries.current):
                kept.append(line)
            elif entries.current is None:
                headless.append(line)
        if entries.current:
            if wanted.accepts(entries.current):
                yield from waiting
            waiting = []
        yield from reversed(kept)
        waiting += islice(reversed(headless), max_lines - len(waiting))
    if wanted.layout_unknown:
        scan.warn_of_layout(file)
