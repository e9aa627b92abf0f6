"""Keeps the durations of a group's entries in bounded memory."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

_MAX_KEPT = 4096
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_NUMBERS_IN_A_RECORD = 4


class Timing(NamedTuple):
    """How long something took, and when."""

    moment: float
    duration: float
    # How many entries it stands for.
    weight: float


class Timings:
    """All the durations on one side of a baseline's end or, once they are many, an even sample of them."""

    def __init__(self) -> None:
        # Each record is a Timing and its lot. It is kept while its lot times the threshold is below its weight.
        self._records = array("d")
        self._threshold = 1
        self._offered = 0

    def __bool__(self) -> bool:
        return bool(self._records)

    def add(self, moment: float, duration: float, weight: float) -> None:
        self._offered += 1
        lot = self._offered * _GOLDEN_RATIO % 1
        if lot * self._threshold < weight:
            self._records.extend((moment, duration, weight, lot))
            if len(self._records) > _MAX_KEPT * _NUMBERS_IN_A_RECORD:
                self._thin()

    def absorb(self, other: "Timings") -> None:
        for timing in other.in_order():
            self.add(*timing)

    def in_order(self) -> list[Timing]:
        timings = []
        for start in range(0, len(self._records), _NUMBERS_IN_A_RECORD):
            moment, duration, weight, _ = self._records[start : start + _NUMBERS_IN_A_RECORD]
            timings.append(Timing(moment, duration, max(weight, self._threshold)))
        return sorted(timings)

    def _thin(self) -> None:
        self._threshold *= 2
        kept = array("d")
        for start in range(0, len(self._records), _NUMBERS_IN_A_RECORD):
            record = self._records[start : start + _NUMBERS_IN_A_RECORD]
            if record[3] * self._threshold < record[2]:
                kept += record
        self._records = kept


class Quantiles:
    """Gives the value that a share of some values do not exceed. There must be one value at least."""

    def __init__(self, values_and_weights: Iterable[tuple[float, float]]) -> None:
        ordered = sorted(values_and_weights)
        self._values = [value for value, _ in ordered]
        self._weights_so_far = list(accumulate(weight for _, weight in ordered))

    @classmethod
    def of(cls, timings: Iterable[Timing]) -> Self:
        return cls((each.duration, each.weight) for each in timings)

    def at(self, share: float) -> float:
        place = bisect_left(self._weights_so_far, share * self._weights_so_far[-1] - 1e-9)
        return self._values[min(place, len(self._values) - 1)]


def between(timings: Sequence[Timing], start: float, end: float) -> Sequence[Timing]:
    """Returns those of some timings, which are in order, that lie from one moment to another."""
    return timings[bisect_left(timings, (start,)) : bisect_left(timings, (end, math.inf))]
