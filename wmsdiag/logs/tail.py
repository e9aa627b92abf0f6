"""The last lines of the logs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from wmsdiag.logs.files import LogFile
from wmsdiag.logs.newest import Line, Newest
from wmsdiag.logs.questions import Answer, Tail
from wmsdiag.logs.sweep import Sweep, SweptBlock


def tail(sweep: Sweep, files: Sequence[LogFile], question: Tail) -> Answer:
    count = question.offset + question.limit + 1
    last_lines = _merged if sweep.selection.has_window else _file_by_file
    lines = last_lines(sweep, files, count)
    sweep.scan.contributors.update(line.file for line in lines)
    items = (
        {"file": line.file.name, "time": line.entry.time, "level": line.entry.level, "text": line.text}
        for line in lines[question.offset :]
    )
    answer = sweep.scan.answer(items, question.limit, None)
    past_the_end = question.offset > 0 and not answer.items
    if answer.more or answer.partial or past_the_end:
        return answer
    return replace(answer, total=question.offset + len(answer.items))


def _file_by_file(sweep: Sweep, files: Sequence[LogFile], count: int) -> list[Line]:
    lines: list[Line] = []
    for part in sweep.parts(files, one_by_one=True):
        lines += islice(_last_first(sweep, part, count), count - len(lines))
        if len(lines) == count:
            break
    return lines


def _merged(sweep: Sweep, files: Sequence[LogFile], count: int) -> list[Line]:
    newest = Newest(files, count)
    for part in sweep.parts(files):
        room = newest.room(part.file)
        newest.add(part.file, list(islice(_last_first(sweep, part, room), room)))
        if not newest.room(part.file):
            sweep.finished.add(part.file)
    return newest.lines()


def _last_first(sweep: Sweep, part: SweptBlock, count: int) -> Iterator[Line]:
    block = part.block
    if not sweep.selection.is_active:
        part = part._replace(lines=sorted(islice(block.starts_backward(), count)))
    for span in reversed(sweep.entries(part)):
        for start in block.starts_backward(span.start, span.end):
            yield Line(part.file, span.entry, block.text(start))
