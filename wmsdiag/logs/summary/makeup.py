"""Notices when a group keeps its rate, but its entries are about something else: another device, or another code."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from heapq import nsmallest

from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.summary.signatures import statements_of
from wmsdiag.logs.trends import chance_of_share

_SAMPLE_SIZE = 32
_MIN_SAMPLE_SIZE = 4
_MAX_BYTES = 400
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_WORD = re.compile(r"[^\s=,;()\[\]{}|'\"]+")
_CODE = re.compile(r"-?\d{1,10}|0x[0-9a-fA-F]{1,8}")
# Serial numbers, GUIDs, clock times, fractions, dates and versions change by their nature.
_MOVES_ON = re.compile(r"\d{6}|-[0-9a-fA-F]{12}|\d:\d\d\b|\d/\d|\d{4}[-_.]\d\d[-_.]\d|^\d+[-.]\w+[-.]\d+$|^v\d+\.\d")
# So does a number with a symbol, a plural, or the "of" in "2 of 5" after it.
_QUANTITY = re.compile(
    r"[-+]?\d[\d.,]*(?: ?(?:%|(?:m?s|sec|min|h|d|[kmg]?b|k?g|[cm]?m)\b)| (?:\w{3,}s|of|de|von|sur)\b)", re.IGNORECASE
)
# What follows these is new after any deployment, as is the number in `WmsHost[4120]`.
_OF_THIS_RUN = re.compile(
    r"\b(?:s?pid|tid|proces(?:s|o|sus)|prozess|thread|session|version|build)[ _]?(?:id)?[ :=#(\[]+(?=\S*\d)"
    r"|\w\[(?=\d+\])",
    re.IGNORECASE,
)
# The share of a group's entries that a value must have gained.
_MIN_GAIN = 1 / 3
# Low, because every value of every group is tested.
_SIGNIFICANCE = 0.004
# A place holds a steady set of values if at most this share of the later baseline has values that the earlier lacks.
_MAX_NOVELTY = 0.2


class Sample:
    """The messages of a few entries on one side of `baseline_until`. The order in which they come does not matter."""

    def __init__(self) -> None:
        # Each with its lot, of which the lowest are kept, and its moment.
        self._drawn: list[tuple[float, float, bytes]] = []

    def __len__(self) -> int:
        return len(self._drawn)

    def add(self, block: Block, entries: Sequence[tuple[float, Span]]) -> None:
        """Offers some entries of a block, each with its moment. Only those that may be kept are read."""
        highest = self._drawn[-1][0] if len(self._drawn) == _SAMPLE_SIZE else 1
        # Multiples of this ratio spread their fractions evenly, whatever the rhythm of the entries.
        lots = [(lot, moment, span) for moment, span in entries if (lot := moment * _GOLDEN_RATIO % 1) <= highest]
        for lot, moment, span in nsmallest(_SAMPLE_SIZE, lots):
            self._drawn.append((lot, moment, _start_of(block.message(span))))
        self._drawn = sorted(self._drawn)[:_SAMPLE_SIZE]

    def absorb(self, other: "Sample") -> None:
        self._drawn = sorted([*self._drawn, *other._drawn])[:_SAMPLE_SIZE]

    def values(self, redact: Callable[[str], str]) -> dict[tuple[int, int], list[str]]:
        """Returns the words of the messages by their line and their place in it, in the order of time."""
        by_place = defaultdict(list)
        for _, _, message in sorted(self._drawn, key=lambda drawn: drawn[1]):
            for number, line in enumerate(statements_of(message)):
                for place, word in enumerate(_telling_words(redact(line))):
                    by_place[number, place].append(word)
        return by_place


def values_that_took_over(baseline: Sample, after: Sample, redact: Callable[[str], str]) -> list[str]:
    """The values that are much commoner than in the baseline, at places where the baseline's were steady."""
    if min(len(baseline), len(after)) < _MIN_SAMPLE_SIZE:
        return []
    earlier = baseline.values(redact)
    found = set()
    for place, values in after.values(redact).items():
        usual = earlier.get(place, [])
        if not _is_steady(usual):
            continue
        for value, count in Counter(values).items():
            baseline_count = usual.count(value)
            has_gained = count / len(values) - baseline_count / len(usual) >= _MIN_GAIN
            if value and has_gained and chance_of_share(count, len(values), baseline_count, len(usual)) < _SIGNIFICANCE:
                found.add(value)
    return sorted(found)


def _telling_words(line: str) -> Iterator[str]:
    """Yields the words of a line, with an empty text for each that may change while the fault stays the same."""
    of_this_run = {label.end() for label in _OF_THIS_RUN.finditer(line)}
    for found in _WORD.finditer(line):
        word = found[0].rstrip(".:")
        moves_on = _MOVES_ON.search(word) and not _CODE.fullmatch(word)
        is_passing = moves_on or found.start() in of_this_run or _QUANTITY.match(line, found.start())
        yield "" if is_passing else word


def _start_of(message: bytes) -> bytes:
    """Cuts between words, since half a secret would not be recognised."""
    if len(message) <= _MAX_BYTES:
        return message
    return message[:_MAX_BYTES].rpartition(b" ")[0]


def _is_steady(values: list[str]) -> bool:
    """True if the same values recur, unlike the codes of orders or of waves, which give way to others all the time."""
    half = len(values) // 2
    novel = sum(value not in values[:half] for value in values[half:])
    return half > 0 and all(values) and novel <= _MAX_NOVELTY * (len(values) - half)
