"""Search hits, and the lines around them.

Context is read afterwards, for one page: kept with every hit that a large offset skips, it could fill the memory.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wmsdiag.logs.blocks import forward
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.lines import join, split
from wmsdiag.logs.scan import Item, LogScan


class Mark(NamedTuple):
    """A place where reading can start, and the number of the line there."""

    offset: int
    line: int


class Hit(NamedTuple):
    """A line that matches a search, and the mark from which its context can be read."""

    time: str
    file: LogFile
    line: int
    text: str
    mark: Mark


def with_context(scan: LogScan, hits: Sequence[Hit], count: int) -> Iterator[Item]:
    """Each hit as an item, with up to `count` lines on either side. Neighbours share one read."""
    unread: dict[tuple[LogFile, Mark], set[int]] = defaultdict(set)
    if count:
        for hit in hits:
            unread[hit.file, hit.mark].update(range(hit.line - count, hit.line + count + 1))
    texts: dict[LogFile, dict[int, str]] = defaultdict(dict)
    for hit in hits:
        known = texts[hit.file]
        if numbers := unread.pop((hit.file, hit.mark), None):
            known |= _read(scan, hit.file, hit.mark, numbers)
        yield {
            "file": hit.file.name,
            "line": hit.file.content.line_number(hit.line),
            "text": hit.text,
            "before": [known[number] for number in range(hit.line - count, hit.line) if number in known],
            "after": [known[number] for number in range(hit.line + 1, hit.line + count + 1) if number in known],
        }


def _read(scan: LogScan, file: LogFile, mark: Mark, numbers: set[int]) -> dict[int, str]:
    lines = split(join(scan.read(file, forward(file, mark.offset))))
    numbered = islice(enumerate(lines, mark.line), max(numbers) - mark.line + 1)
    return {number: line.decode() for number, line in numbered if number in numbers}
