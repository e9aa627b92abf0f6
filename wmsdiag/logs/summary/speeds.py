"""Says whether an operation takes longer than it did in the baseline, where the logs hold enough evidence to tell."""

import math
from collections.abc import Iterable, Sequence
from statistics import median_high
from typing import Literal, NamedTuple

from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.timings import Quantiles, Timing, between
from wmsdiag.logs.trends import chance_of_share

_HOUR = 3600
_DAY = 24 * _HOUR
_MEDIAN = 0.5
_TAIL = 0.95
# A duration that is within this factor of another has not changed enough to matter.
_MIN_FACTOR = 1.5
_MIN_TAIL_FACTOR = 3
# Durations are called the same only if a change by this factor can be ruled out.
_RULED_OUT_FACTOR = 3
_MIN_ENTRIES = 5
_MIN_SLOW_ENTRIES = 3
# The chance that any of the operations which are compared together seems slower when none is.
_SIGNIFICANCE = 0.02
# The likeliest start of a slowdown is the best of about so many independent ones.
_STARTS_TRIED = 20
# A slowdown that starts later than the baseline's end must have lasted this long, or it may be one hiccup.
_MIN_SPELL_SECONDS = 900
# A daily slow spell may come this much earlier or later.
_SHIFTS = (-_HOUR, -_HOUR / 2, 0, _HOUR / 2, _HOUR)
_MAX_DAYS = 35


class Slowdown(NamedTuple):
    """From when an operation has been slower, and by how much."""

    # The moment of the first slow entry, or 0 if it has been slow since the baseline's end.
    start: float
    # The quantile that rose, with its value in the baseline and since.
    share: float
    before: float
    after: float

    @property
    def factor(self) -> float:
        return _ratio(self.after, self.before)


class Speed(NamedTuple):
    """The trend of an operation's duration. If it is None, `why` says what evidence is lacking."""

    trend: Literal["slower", "faster", "stable"] | None
    why: str | None = None
    slowdown: Slowdown | None = None


def speeds_of(groups: Iterable[EntryGroup]) -> dict[EntryGroup, Speed]:
    """Judges each group that states durations. The more there are, the more evidence each needs."""
    timed = [group for group in groups if group.is_timed]
    speeds = {}
    for group in timed:
        speeds[group] = _speed(group.baseline_timings.in_order(), group.timings.in_order(), len(timed))
    return speeds


def _speed(baseline: Sequence[Timing], after: Sequence[Timing], operations: int) -> Speed:
    if len(baseline) < _MIN_ENTRIES or len(after) < _MIN_SLOW_ENTRIES:
        return Speed(None, "too few entries")
    significance = _SIGNIFICANCE / max(operations, 2)
    usual = Quantiles.of(baseline)
    is_daily = False
    for share in (_MEDIAN, _TAIL):
        for recent in (_since_it_slowed(usual, after, share), after):
            allowed = significance if recent is after else significance / _STARTS_TRIED
            if not (recent and _is_slower(baseline, recent, share, allowed)):
                continue
            level = Quantiles.of(recent).at(share)
            if _is_usual_at_these_hours([*baseline, *after], recent, share, level):
                is_daily = True
            else:
                start = 0 if len(recent) == len(after) else recent[0].moment
                return Speed("slower", slowdown=Slowdown(start, share, usual.at(share), level))
    if is_daily:
        return Speed("stable", "it is as slow at these hours on other days")
    same_hours = _at_the_same_hours(baseline, after)
    if len(same_hours) < _MIN_ENTRIES:
        same_hours = baseline
    if all(_is_slower(after, each, _MEDIAN, significance) for each in (baseline, same_hours)):
        return Speed("faster")
    if _is_level(baseline, after) or _is_level(same_hours, after):
        return Speed("stable")
    return Speed(None, "too few entries, or too uneven, to tell a change from chance")


def _ratio(one: float, other: float) -> float:
    """Divides two durations. Logs round them, so that 0 and 1 ms may be all but the same."""
    return (one + 1) / (other + 1)


def _since_it_slowed(usual: Quantiles, after: Sequence[Timing], share: float) -> Sequence[Timing]:
    """Returns the last entries, from the likeliest start of a slowdown on, or none if that is too recent to tell."""
    # The share of entries that are above the limit: as a rule, and during a slowdown.
    normal, raised = (0.1, 0.7) if share == _MEDIAN else (0.01, 0.15)
    limit = max(usual.at(1 - normal), _MIN_FACTOR * usual.at(share))
    evidence = 0.0
    strongest = 0.0
    start = len(after)
    for place in reversed(range(len(after))):
        if after[place].duration > limit:
            evidence += math.log(raised / normal)
        else:
            evidence += math.log((1 - raised) / (1 - normal))
        if evidence > strongest:
            strongest = evidence
            start = place
    recent = after[start:]
    if len(recent) < _MIN_ENTRIES or recent[-1].moment - recent[0].moment < _MIN_SPELL_SECONDS:
        return []
    return recent


def _is_slower(baseline: Sequence[Timing], recent: Sequence[Timing], share: float, significance: float) -> bool:
    before = Quantiles.of(baseline)
    after = Quantiles.of(recent)
    factor = _ratio(after.at(share), before.at(share))
    if factor < (_MIN_FACTOR if share == _MEDIAN else _MIN_TAIL_FACTOR):
        return False
    # Where quick and slow work share a message, more of the slow moves the median and leaves both ends in place.
    at_the_ends = max(_ratio(after.at(end), before.at(end)) for end in (0.1, 0.9))
    if share == _MEDIAN and at_the_ends < min(math.sqrt(factor), 2):
        return False
    # The same goes for a tail that has grown, and is no slower than the baseline's slowest.
    if share == _TAIL and _ratio(after.at(share), before.at(0.99)) < _MIN_FACTOR:
        return False
    limit = math.sqrt((before.at(share) + 1) * (after.at(share) + 1)) - 1
    slow = [each for each in recent if each.duration > limit]
    if len(slow) < (_MIN_SLOW_ENTRIES if share == _MEDIAN else _MIN_ENTRIES):
        return False
    # One hiccup holds up all that is running, so the slow entries must be spread out.
    when = Quantiles((each.moment, each.weight) for each in slow)
    if when.at(0.75) - when.at(0.25) < min((recent[-1].moment - recent[0].moment) / 5, _HOUR):
        return False
    slow_before = sum(each.duration > limit for each in baseline)
    return chance_of_share(len(slow), len(recent), slow_before, len(baseline)) < significance


def _is_usual_at_these_hours(timings: Sequence[Timing], recent: Sequence[Timing], share: float, level: float) -> bool:
    """Returns whether most earlier days were about as slow at these hours, or this day was in every earlier week."""
    start = recent[0].moment
    end = recent[-1].moment
    by_age = {}
    for age in range(1, _MAX_DAYS + 1):
        levels = []
        for shift in _SHIFTS:
            offset = shift - age * _DAY
            like = between(timings, start + offset, min(end + offset, 0))
            if len(like) >= max(_MIN_SLOW_ENTRIES, min(len(recent) / 4, 20)):
                levels.append(Quantiles.of(like).at(share))
        if levels:
            by_age[age] = max(levels)
    if not by_age:
        return False
    weekly = [each for age, each in by_age.items() if age % 7 == 0]
    usual = max(median_high(by_age.values()), min(weekly, default=0))
    return _ratio(level, usual) < _MIN_FACTOR


def _at_the_same_hours(baseline: Sequence[Timing], after: Sequence[Timing]) -> Sequence[Timing]:
    start = after[0].moment
    return [each for each in baseline if (each.moment - start) % _DAY <= after[-1].moment - start]


def _is_level(baseline: Sequence[Timing], after: Sequence[Timing]) -> bool:
    """Returns whether the medians are close, and their 95% confidence intervals rule out a great change."""
    if len(after) < _MIN_ENTRIES:
        return False
    for one, other in ((baseline, after), (after, baseline)):
        higher = Quantiles.of(one)
        lower = Quantiles.of(other)
        if _ratio(higher.at(_MEDIAN), lower.at(_MEDIAN)) >= _MIN_FACTOR:
            return False
        highest = higher.at(_MEDIAN + 1 / math.sqrt(len(one)))
        if _ratio(highest, lower.at(_MEDIAN - 1 / math.sqrt(len(other)))) >= _RULED_OUT_FACTOR:
            return False
    return True
