"""Counts the entries below the level of a warning, which are most of a log.

In a large log, only a few are parsed of the lines in a block that differ just in their digits. Each stands for those
up to the next.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate

from wmsdiag.base.files import MEGABYTE
from wmsdiag.logs.ages import expanded_size
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.finder import finder
from wmsdiag.logs.levels import TROUBLE_LEVELS
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.summary.signatures import Signatures
from wmsdiag.logs.summary.tally import Baseline, Tally
from wmsdiag.logs.sweep import SweptBlock
from wmsdiag.logs.times import between

# Logs of up to this size have every entry parsed.
MAX_PARSED_BYTES = 16 * MEGABYTE
# Of the lines of one kind in a block, so many are parsed, or one for each such time that the block spans.
_MIN_PARSED = 8
_TIME_TO_A_LINE = timedelta(minutes=5)
# With the letters of GUIDs.
_DIGITS = b"0123456789abcdef"


class Routine:
    """The routine entries of some logs, in groups that keep the names of operations apart."""

    def __init__(self, baseline: Baseline, window: Selection, signatures: Signatures, *, only_timed: bool) -> None:
        self.tally = Tally(signatures, baseline, only_timed=only_timed)
        self._baseline = baseline
        self._window = window
        self._signatures = signatures
        self._only_timed = only_timed

    def add(self, part: SweptBlock, *, is_large: bool) -> None:
        block = part.block
        lines = finder(block.layout.timed).lines(block.data) if self._only_timed else None
        weights: dict[int, int] = {}
        if is_large and (times := part.reader.times_at_edges(part.number)):
            enough = max(between(*times) // _TIME_TO_A_LINE, _MIN_PARSED)
            if lines is None or len(lines) > 2 * enough:
                lines = self._thinned(block, lines, enough, weights)
        spans = []
        for span in block.entries(block.starts() if lines is None else lines):
            entry = span.entry
            is_routine = entry.level not in TROUBLE_LEVELS and not block.continues(span)
            if is_routine and entry.time and self._window.is_in_time(entry):
                spans.append(span)
        self.tally.count(part, spans, weights)

    def _thinned(self, block: Block, wanted: list[int] | None, enough: int, weights: dict[int, int]) -> list[int]:
        """Returns the lines to parse, and notes in `weights` how many each stands for."""
        texts = block.data.split(b"\n")[:-1]
        text_at = dict(zip(accumulate([len(text) + 1 for text in texts], initial=0), texts, strict=False))
        by_shape = defaultdict(list)
        for start, shape in zip(text_at, block.data.translate(None, _DIGITS).split(b"\n"), strict=False):
            by_shape[shape].append(start)
        # In some layouts, digits give the level.
        alone = set(finder(block.layout.trouble).lines(block.data))
        chosen = None if wanted is None else set(wanted)
        kept: list[int] = []
        for starts in by_shape.values():
            lines = starts if chosen is None else list(filter(chosen.__contains__, starts))
            if not alone.isdisjoint(lines):
                kept += alone.intersection(lines)
                lines = [start for start in lines if start not in alone]
            for alike in self._by_telling_digits(block, lines, enough, text_at):
                kept += self._few_of(block, alike, enough, weights)
        return sorted(kept)

    def _by_telling_digits(
        self, block: Block, lines: list[int], enough: int, text_at: dict[int, bytes]
    ) -> Iterator[list[int]]:
        """Parts lines by the digits that their patterns keep, such as those of a status."""
        while len(lines) > 2 * enough:
            signature, _ = self._signatures.of(block, next(block.entries(lines[:1])))
            alike = lines
            for word in re.findall(rb"\w*\d\w*", signature.pattern.encode()):
                if found := re.search(rb"(?:^|[^\w:.,-])%s\W" % word, text_at[lines[0]] + b"\n"):
                    telling = found[0].rstrip(b"\n")
                    alike = [start for start in alike if telling in text_at[start]]
            yield alike
            lines = sorted(set(lines).difference(alike)) if len(alike) < len(lines) else []
        yield lines

    def _few_of(self, block: Block, lines: list[int], enough: int, weights: dict[int, int]) -> list[int]:
        """Returns some of the lines, the first and the last among them, or all if those few are not alike."""
        if len(lines) <= 2 * enough:
            return lines
        places = [(len(lines) - 1) * step // (enough - 1) for step in range(enough)]
        few = [lines[place] for place in places]
        spans = list(block.entries(few))
        if [span.start for span in spans] != few or not self._are_alike(block, spans):
            return lines
        for place, following in zip(places, [*places[1:], len(lines)], strict=True):
            weights[lines[place]] = following - place
        return few

    def _are_alike(self, block: Block, spans: Sequence[Span]) -> bool:
        """Returns whether these are entries of one line and one group, on one side of every bound."""
        kinds = set()
        for span in spans:
            time = span.entry.time
            if time is None or block.data.find(b"\n", span.start, span.end - 1) >= 0:
                return False
            signature, _ = self._signatures.of(block, span)
            kinds.add((signature, self._baseline.moment_of(time) > 0, self._window.is_in_time(span.entry)))
        return len(kinds) == 1


def are_large(files: Sequence[LogFile]) -> bool:
    return sum(map(expanded_size, files)) > MAX_PARSED_BYTES
