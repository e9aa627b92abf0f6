"""Says how a group of entries has changed since `baseline_until`, where the logs hold enough evidence to tell."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise
from statistics import median
from types import MappingProxyType
from typing import Literal, NamedTuple

from wmsdiag.logs.summary.coverage import Coverage
from wmsdiag.logs.summary.periods import Periods, Stretch
from wmsdiag.logs.trends import Rates, Trend, pooled

_HOUR = 3600
_DAY = 24 * _HOUR
# How far apart the last entries of two running programs may be.
_USUAL_LAG = 300
_MAX_STRETCHES = 200
_MAX_PAUSE_IN_A_BURST = 60
# It takes this many to show that a group comes in bursts.
_MIN_BURSTS = 2
# Entries that come at random would seem to miss so many turns less than once in fifty times.
_MIN_REGULAR_ENTRIES = 6
_MISSED_TURNS = 3
# A storm is this many entries, and this share of the baseline's, within a tenth of its time.
_MIN_STORM_ENTRIES = 10
_MIN_STORM_SHARE = 2 / 3
# It takes this many routine entries to show how busy a log is.
_MIN_BUSY_ENTRIES = 100
# Their rate must change by so many times to explain a trend. Only far less work explains no entry at all.
_WORK_FACTORS: Mapping[Trend, float] = MappingProxyType({"new": 5, "rising": 1.5, "falling": 1.5, "gone": 5})
_DIRECTIONS: Mapping[Trend | None, str] = MappingProxyType(
    {"new": "up", "rising": "up", "unclear": "unknown", "stable": "level", "falling": "down", "gone": "down"}
)


class Verdict(NamedTuple):
    """A group's trend. If it is unclear, `why` says what evidence is lacking, and otherwise what was left aside."""

    trend: Trend | Literal["changed", "slower"]
    why: str | None = None


PARTLY_UNREAD = Verdict("unclear", "one of its log's files could not be read")
_NO_BASELINE = Verdict("unclear", "its logs have nothing before baseline_until")
_NOTHING_AFTER = Verdict("unclear", "its logs have nothing after baseline_until")
_STOPS_EARLY = Verdict("unclear", "its logs stop early, so their program may have stopped")
_DOUBTFUL_COVERAGE = Verdict("unclear", "it depends on times that its logs may not cover")
_LOGS_DISAGREE = Verdict("unclear", "it is in several logs, which cover different times")
_DAILY = Verdict("unclear", "it is much the same at these hours on other days")
_ONE_BURST = Verdict("unclear", "it came in one burst, which was over before baseline_until")
_IN_BURSTS = Verdict("unclear", "it comes in bursts, and has had such spells at other times")
_QUIETER = Verdict("unclear", "its logs are quieter after baseline_until, so the work behind it may have eased")
_BUSIER = "its logs are busier after baseline_until, so it may only have come with more work"
_STORM_ASIDE = "leaving aside one storm, which was over long before baseline_until"

# The moments of a group's entries, in seconds after `baseline_until`, by the coverage of the log that has them.
Moments = Mapping[Coverage, Sequence[float]]


def verdict_on(by_log: Moments, end: float) -> Verdict:
    """Judges one group. `end` is the moment at which the last of all the summary's logs ends."""
    coverage = Coverage.of_all(list(by_log))
    moments = sorted(chain.from_iterable(by_log.values()))
    periods = coverage.readings[0]
    if not periods.has_both_sides:
        return _NOTHING_AFTER if periods.before else _NO_BASELINE
    trend = _trend({coverage: moments})
    if _DIRECTIONS.get(trend) != "up" and (storm := _past_storm(moments, periods)):
        return _verdict_without(storm, by_log, end)
    if trend is None:
        return _DOUBTFUL_COVERAGE
    comparable = {log: own for log, own in by_log.items() if log.readings[0].has_both_sides}
    # Each log is also compared with itself, so that one which starts or stops does not pass for a change.
    if len(by_log) > 1 and comparable and _DIRECTIONS.get(_trend(comparable)) != _DIRECTIONS[trend]:
        return _LOGS_DISAGREE
    if trend == "unclear" and _has_missed_its_turns(moments, min(each.after for each in coverage.readings)):
        trend = "gone"
    if trend == "unclear":
        return _too_few(moments, periods)
    if trend == "gone" and any(stops_early(log, end) for log in by_log):
        return _STOPS_EARLY
    if trend == "gone" and moments[-1] - moments[0] <= min(_MAX_PAUSE_IN_A_BURST, -moments[-1]):
        return _ONE_BURST
    if trend == "stable":
        return Verdict(trend)
    has_risen = _DIRECTIONS[trend] == "up"
    if usual := _usual(moments, periods, has_risen=has_risen):
        return usual
    if _follows_the_work(moments, coverage, trend):
        # A log also gets busier when its level is lowered to look into a fault, which must not hide that fault.
        return Verdict(trend, _BUSIER) if has_risen else _QUIETER
    return Verdict(trend)


def stops_early(log: Coverage, end: float) -> bool:
    """True if a log ends less than halfway from `baseline_until` to the end of the others, and well before them."""
    return min(each.end for each in log.readings) < min(end / 2, end - _USUAL_LAG)


def _too_few(moments: Sequence[float], periods: Periods) -> Verdict:
    counted = "entries" if sum(_independent_counts(moments, periods)) == len(moments) else "bursts of entries"
    covered = f"{_spelled(periods.before)} before and {_spelled(periods.after)} after"
    return Verdict("unclear", f"too few {counted}, in logs that cover {covered}")


def _past_storm(moments: Sequence[float], periods: Periods) -> Stretch | None:
    """Finds a short spell that holds most of the baseline's entries, was long over by its end, and has not recurred."""
    split = bisect_right(moments, 0)
    storm = _densest(moments[:split], periods.before / 10)
    if len(storm) < max(_MIN_STORM_ENTRIES, _MIN_STORM_SHARE * split):
        return None
    length = storm[-1] - storm[0]
    is_over = periods.seconds_in(storm[-1], 0) > max(2 * length, periods.before / 10)
    has_recurred = 3 * len(_densest(moments[split:], length)) >= len(storm)
    return (storm[0], storm[-1]) if is_over and not has_recurred else None


def _densest(moments: Sequence[float], seconds: float) -> Sequence[float]:
    """Returns the longest run of moments that lie within so many seconds."""
    runs = (range(index, bisect_right(moments, moment + seconds, index)) for index, moment in enumerate(moments))
    longest = max(runs, key=len, default=range(0))
    return moments[longest.start : longest.stop]


def _verdict_without(storm: Stretch, by_log: Moments, end: float) -> Verdict:
    """Judges a group by its other entries, since a storm says nothing of its usual rate and would hide a rise."""
    others = {}
    for log, moments in by_log.items():
        if kept := [moment for moment in moments if not storm[0] <= moment <= storm[1]]:
            others[log] = kept
    if not others:
        return _ONE_BURST
    verdict = verdict_on(others, end)
    if verdict.trend != "new":
        return Verdict(verdict.trend, verdict.why or _STORM_ASIDE)
    # It has come back, and a few entries do not show that it is worse.
    if sum(map(len, others.values())) < _MIN_STORM_ENTRIES:
        return Verdict("unclear", "its baseline is one burst, which shows no rate")
    return Verdict("rising", _STORM_ASIDE)


def _trend(by_log: Moments) -> Trend | None:
    """The trend that shows in every reading of the logs' coverage, or None if they differ."""
    counts = [_independent_counts(sorted(moments), log.readings[0]) for log, moments in by_log.items()]

    def trend_in(periods: Sequence[Periods]) -> Trend:
        if not all(each.has_both_sides for each in periods):
            return "unclear"
        several = [Rates(*own, each.before, each.after) for own, each in zip(counts, periods, strict=True)]
        return pooled(several).trend

    if trend_in([log.certain for log in by_log]) == "stable":
        return "stable"
    trends = {trend_in(periods) for periods in zip(*(log.readings for log in by_log), strict=True)}
    return trends.pop() if len(trends) == 1 else None


def _independent_counts(moments: Sequence[float], periods: Periods) -> tuple[int, int]:
    """The counts before and after `baseline_until`. Where each fault writes a burst of entries, they count faults."""
    split = bisect_right(moments, 0)
    sides = [moments[:split], moments[split:]]
    # Entries that come at random are seldom this close together.
    closeness = min((periods.before + periods.after) / len(moments) / 10, _MAX_PAUSE_IN_A_BURST)
    bursts = [burst_sizes(side, closeness) for side in sides if side]
    size = 1.0
    if sum(map(len, bursts)) >= _MIN_BURSTS:
        size = min(median(sizes) for sizes in bursts)
    return math.ceil(len(sides[0]) / size), math.ceil(len(sides[1]) / size)


def burst_sizes(moments: Sequence[float], closeness: float) -> list[int]:
    sizes = [1]
    for earlier, later in pairwise(moments):
        if later - earlier > closeness:
            sizes.append(0)
        sizes[-1] += 1
    return sizes


def _has_missed_its_turns(moments: Sequence[float], after: float) -> bool:
    """True if entries came regularly up to `baseline_until`, and then stopped. That takes fewer of them to show."""
    if len(moments) < _MIN_REGULAR_ENTRIES or moments[-1] > 0 or moments[0] > -after / 2:
        return False
    longest_pause = max(later - earlier for earlier, later in pairwise([*moments, 0]))
    return after >= _MISSED_TURNS * longest_pause


def _follows_the_work(moments: Sequence[float], coverage: Coverage, trend: Trend) -> bool:
    """True if the routine entries have changed in the same way, and the group's share of them shows no change."""
    periods = coverage.readings[0]
    before = max(sum(each.others_before for each in coverage.routine), 1)
    after = max(sum(each.others_after for each in coverage.routine), 1)
    has_risen = _DIRECTIONS[trend] == "up"
    growth = (after / periods.after) / (before / periods.before)
    factor = growth if has_risen else 1 / growth
    if factor < _WORK_FACTORS[trend] or (after if has_risen else before) < _MIN_BUSY_ENTRIES:
        return False
    by_work = Rates(*_independent_counts(moments, periods), before, after)
    return not (by_work.is_significant and by_work.is_higher == has_risen)


def _usual(moments: Sequence[float], periods: Periods, *, has_risen: bool) -> Verdict | None:
    """Looks for the group's own rhythm as the cause of a change, since the test takes its rate to be even.

    The shorter side of `baseline_until` is compared with stretches of its length on the longer side.
    """
    sides = _Sides(moments, periods)
    is_high = has_risen == sides.is_after_shorter
    by_day = list(sides.like_stretches(_DAY))
    for stretches in (by_day, list(sides.like_stretches(7 * _DAY))):
        if not stretches:
            continue
        count = sum(sides.count_in(each) for each in stretches)
        seconds = sum(periods.seconds_in(*each) for each in stretches)
        rates = Rates(count, sides.count, seconds, sides.seconds)
        if not rates.differs or rates.is_higher != is_high:
            return Verdict("stable") if rates.trend == "stable" else _DAILY
    if by_day:
        return None
    is_alike = []
    for stretch in sides.like_stretches(sides.length):
        # A stretch that reaches past the group's first or last entry is no pause between its bursts.
        if is_high or (moments[0] <= stretch[0] and stretch[1] <= sides.last_on_longer_side):
            excess = sides.count_in(stretch) * sides.seconds - sides.count * periods.seconds_in(*stretch)
            is_alike.append(excess >= 0 if is_high else excess <= 0)
    spells = sum(alike for alike, _ in groupby(is_alike))
    # One earlier spell may have been an incident of its own, but one earlier silence is enough to doubt this one.
    return _IN_BURSTS if spells >= (2 if sides.count else 1) else None


class _Sides:
    """A group's entries on the shorter side of `baseline_until`, and the like stretches of the other side."""

    def __init__(self, moments: Sequence[float], periods: Periods) -> None:
        self._moments = moments
        self._periods = periods
        self.is_after_shorter = periods.end <= -periods.start
        if self.is_after_shorter:
            self._shorter = (0.0, periods.end)
            self.count = len(moments) - bisect_right(moments, 0)
            self.last_on_longer_side = moments[max(bisect_right(moments, 0) - 1, 0)]
        else:
            self._shorter = (periods.start, 0.0)
            self.count = bisect_right(moments, 0)
            self.last_on_longer_side = moments[-1]
        self.length = self._shorter[1] - self._shorter[0]
        self.seconds = periods.seconds_in(*self._shorter)

    def count_in(self, stretch: Stretch) -> int:
        return bisect_right(self._moments, stretch[1]) - bisect_right(self._moments, stretch[0])

    def like_stretches(self, step: float) -> Iterator[Stretch]:
        """Moves the shorter side over the longer one in steps, for as long as the group has entries there."""
        if step < self.length:
            return
        start, end = self._shorter
        shift = -step if self.is_after_shorter else step
        for _ in range(_MAX_STRETCHES):
            start += shift
            end += shift
            is_in_group_time = self._moments[0] <= end and start <= self._moments[-1]
            if is_in_group_time and self._periods.seconds_in(start, end) >= self.seconds * 0.9:
                yield start, end


def _spelled(seconds: float) -> str:
    for unit, length in (("d", _DAY), ("h", _HOUR), ("m", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f}{unit}"
    return f"{seconds:.0f}s"
