"""Finds the lines that match a query, newest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from wmsdiag.base.jsontext import compact
from wmsdiag.logs import remarks
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.counting import count_lines
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.newest import FEW_LINES, Line, Newest
from wmsdiag.logs.questions import Answer, Search
from wmsdiag.logs.scan import Item, LogScan
from wmsdiag.logs.summary.groups import GroupId
from wmsdiag.logs.summary.signatures import Signatures, pattern_of
from wmsdiag.logs.sweep import Sweep, SweptBlock

_MESSAGE_BYTES = 300
_MIN_REPEATS = 5
# A hit's own block, and the two beside it.
_BLOCKS_HELD = 3


def search(sweep: Sweep, files: Sequence[LogFile], question: Search) -> Answer:
    newest = Newest(files, question.offset + question.limit + 1)
    group = GroupId.parse(question.group) if question.group else None
    signatures = Signatures(sweep.scan.redact, keeps_names=bool(group and group.keeps_names))
    total = 0
    for part in sweep.parts(files):
        if group:
            starts = [span.start for span in sweep.entries(part) if _is_in(group, part.block, span, signatures)]
        else:
            starts = sweep.selection.lines(part.block, part.lines or [], partial(sweep.scan.warn, name=part.file.name))
        total += len(starts)
        if starts:
            sweep.scan.contributors.add(part.file)
            _keep_the_newest(sweep, part, starts, newest)
    sweep.scan.deadline.allow_finishing()
    hits = newest.lines()[question.offset :]
    answer = sweep.scan.answer(_items(sweep, hits, question), question.limit, total)
    if not group and _are_mostly_one_message(hits[: len(answer.items)]):
        arguments = {"query": question.query, "regex": question.regex or None, "file": question.file}
        arguments |= {"since": question.since, "until": question.until, "level": question.level}
        asked = compact({name: value for name, value in arguments.items() if value})
        return replace(answer, hint=f"Most hits repeat one message. summarize_logs with {asked} shows each once.")
    return answer


def _is_in(group: GroupId, block: Block, span: Span, signatures: Signatures) -> bool:
    return not block.continues(span) and group.holds(signatures.of(block, span)[0])


def _keep_the_newest(sweep: Sweep, part: SweptBlock, starts: list[int], newest: Newest) -> None:
    block = part.block
    if len(starts) > FEW_LINES and newest.has_no_room_for(part):
        return
    hits = []
    above = 0
    counted = 0
    for candidate in newest.choose(part, block.with_entries(newest.likeliest(part, starts))):
        above += count_lines(block.data, counted, candidate.start)
        counted = candidate.start
        text = block.text(candidate.start, sweep.matcher)
        hits.append(
            Line(candidate, part.reader, part.number, text, above, block.message(candidate.span)[:_MESSAGE_BYTES])
        )
    if hits:
        sweep.numbered.add(part.file)
        newest.add(hits)


def _items(sweep: Sweep, hits: list[Line], question: Search) -> Iterator[Item]:
    """Yields the items. Context is read only for this page, since a large offset skips many hits."""
    page = hits[: question.limit]
    context = _Context(sweep.scan, question.context_lines)
    # File by file, so that an archive is expanded once. Context goes first, as counting may use up the time.
    in_file_order = sorted(page, key=lambda hit: (hit.file.name, hit.block))
    around = {hit: context.around(hit) for hit in in_file_order}
    numbers = {hit: sweep.line_number(hit.file, hit.block, hit.lines_above) for hit in in_file_order}
    for hit in hits:
        sweep.note_shown(hit.reader, hit.entry)
        before, after = around.get(hit, ([], []))
        yield {
            "file": hit.file.name,
            "line": numbers.get(hit),
            "time": hit.entry.time,
            "level": hit.entry.level,
            "text": hit.text,
            "before": before,
            "after": after,
        }


class _Context:
    """Reads the lines around hits. Neighbours share a block."""

    def __init__(self, scan: LogScan, count: int) -> None:
        self._scan = scan
        self._count = count
        self._blocks: dict[tuple[LogFile, int], Block] = {}

    def around(self, hit: Line) -> tuple[list[str], list[str]]:
        # A message has nothing to do with those beside it.
        if is_message_log(hit.file.name):
            return [], []
        before = list(islice(self._lines(hit, range(hit.block, -1, -1)), self._count))
        count = hit.reader.block_count
        after = list(islice(self._lines(hit, range(hit.block, count)), self._count))
        return before[::-1], after

    def _lines(self, hit: Line, numbers: range) -> Iterator[str]:
        for number in numbers:
            block = self._block(hit.file, number)
            if block is None:
                self._scan.warn(remarks.NO_CONTEXT, hit.file.name)
                return
            is_own = number == hit.block
            if numbers.step < 0:
                starts = block.starts_backward(0, hit.candidate.start if is_own else None)
            else:
                starts = islice(block.starts(hit.candidate.start), 1, None) if is_own else block.starts()
            yield from map(block.text, starts)

    def _block(self, file: LogFile, number: int) -> Block | None:
        if (file, number) not in self._blocks:
            reader = self._scan.open(file)
            if reader is None:
                return None
            block = self._scan.attempt(file, partial(reader.block, number, redact=self._scan.redact))
            if block is None:
                return None
            if len(self._blocks) == _BLOCKS_HELD:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[file, number] = block
        return self._blocks[file, number]


def _are_mostly_one_message(hits: list[Line]) -> bool:
    counts = Counter(pattern_of(hit.message) for hit in hits)
    repeats = max(counts.values(), default=0)
    return repeats >= _MIN_REPEATS and 2 * repeats > len(hits)
