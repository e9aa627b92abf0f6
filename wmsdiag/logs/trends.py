"""Tests whether entries come at another rate after a given time than before it.

If the rate is the same, each entry falls after that time with a probability that is that side's share of the covered
time. So the count is binomial, and the test is exact however few the entries are.
"""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, get_args

Trend = Literal["new", "rising", "unclear", "stable", "falling", "gone"]
TRENDS: tuple[Trend, ...] = get_args(Trend)

# A rate that is within this factor of the other has not changed enough to matter.
_MIN_FACTOR = 1.5
# A rate is called the same only if a change by this factor can be ruled out.
_RULED_OUT_FACTOR = 3
_SIGNIFICANCE = 0.05
_MIN_BASELINE_SECONDS = 3600


@dataclass(frozen=True)
class Rates:
    """The counts on both sides of a time, and the seconds that each was counted over. Neither length is zero."""

    baseline_count: int
    count: int
    before: float
    after: float

    @property
    def trend(self) -> Trend:
        if not self.differs:
            if_higher = self._chance(_RULED_OUT_FACTOR, at_least=False)
            if_lower = self._chance(1 / _RULED_OUT_FACTOR, at_least=True)
            return "stable" if max(if_higher, if_lower) < _SIGNIFICANCE else "unclear"
        # One entry is seldom significant, yet the first of its kind is news if the baseline gave it a fair chance.
        if not self.baseline_count and self.before >= max(self.after, _MIN_BASELINE_SECONDS):
            return "new"
        if not self.is_significant:
            return "unclear"
        if self.is_higher:
            return "rising" if self.baseline_count else "new"
        return "falling" if self.count else "gone"

    @property
    def is_significant(self) -> bool:
        """True if the rates differ by more than chance explains."""
        # Either direction would have counted, so each has half of the allowance.
        return self.differs and self.chance < _SIGNIFICANCE / 2

    @property
    def chance(self) -> float:
        """The chance of a difference as great as this one, and in its direction, if the rates were the same."""
        return self._chance(1, at_least=self.is_higher)

    @property
    def is_higher(self) -> bool:
        return self.count * self.before > self.baseline_count * self.after

    @property
    def differs(self) -> bool:
        """True if the rates are far enough apart to matter, whether or not by chance."""
        # Multiplied out, since a division would round a change of exactly the least factor to either side.
        lower, higher = sorted([self.count * self.before, self.baseline_count * self.after])
        return higher > 0 and higher >= _MIN_FACTOR * lower

    def _chance(self, factor: float, *, at_least: bool) -> float:
        """The chance of a count as high as this one, or as low, if the rate were so many times the baseline's."""
        total = self.baseline_count + self.count
        if at_least:
            return _upper_tail(self.count, total, odds=factor * self.after / self.before)
        return _upper_tail(self.baseline_count, total, odds=self.before / (factor * self.after))


def trend(baseline_count: int, count: int, before: timedelta, after: timedelta) -> Trend:
    """Compares the rates of two periods of these lengths."""
    if not (before and after):
        return "unclear"
    return Rates(baseline_count, count, before.total_seconds(), after.total_seconds()).trend


def pooled(several: list[Rates]) -> Rates:
    """Adds up the counts of several logs. Each log's entries are expected to split as its own time does."""
    if len(several) == 1:
        return several[0]
    total = 0
    expected_after = 0.0
    for each in several:
        total += each.baseline_count + each.count
        expected_after += (each.baseline_count + each.count) * each.after / (each.before + each.after)
    count = sum(each.count for each in several)
    before = max(each.before for each in several)
    return Rates(total - count, count, before, before * expected_after / (total - expected_after))


def chance_of_share(count: int, size: int, other_count: int, other_size: int) -> float:
    """Fisher's exact test: the chance that one of two samples would get so many of the entries of some kind."""
    total = count + other_count
    all_ways = _log_ways(size + other_size, total)
    chance = 0.0
    for each in range(count, min(total, size) + 1):
        chance += math.exp(_log_ways(size, each) + _log_ways(other_size, total - each) - all_ways)
    return chance


def _log_ways(total: int, count: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(count + 1) - math.lgamma(total - count + 1)


def _upper_tail(count: int, total: int, odds: float) -> float:
    """The binomial chance of more than `count` in `total`, and half that of `count` itself (the mid-p value)."""
    if count < total * odds / (1 + odds):
        # The terms must shrink, for the sum to stop early.
        return 1 - _terms_from(total - count, total, 1 / odds)
    return _terms_from(count, total, odds)


def _terms_from(count: int, total: int, odds: float) -> float:
    term = math.exp(_log_ways(total, count) + count * math.log(odds) - total * math.log1p(odds))
    chance = term / 2
    for each in range(count, total):
        term *= odds * (total - each) / (each + 1)
        chance += term
        if term < 1e-9:
            break
    return chance
