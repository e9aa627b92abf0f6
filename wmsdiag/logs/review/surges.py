"""Finds the warnings and errors that are new, or far more frequent than on other days.

A summary's trend is for a person who reads a list. A check raises an alarm, so it allows for how many groups it tests,
for bursts, and for how much the logs' days differ from each other.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from statistics import median_low
from typing import NamedTuple

from wmsdiag.logs.files import LogFile
from wmsdiag.logs.review.calendar import DAY, HOUR, MINUTE, WEEK
from wmsdiag.logs.review.rhythms import turns_in
from wmsdiag.logs.summary.coverage import Coverage
from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.periods import Periods
from wmsdiag.logs.summary.verdicts import burst_sizes
from wmsdiag.logs.trends import Rates

# The chance that any of the groups seems new or rising when none is.
_SIGNIFICANCE = 0.1
_MIN_NEW_ENTRIES = 3
_MIN_ENTRIES = 10
# Fewer entries in one burst may be the retries of a single rare fault.
_MIN_ENTRIES_OF_A_STORM = 20
_MIN_FAULTS = 6
_MIN_FACTOR = 2.5
# How far a rise must exceed the busiest like stretch of other days.
_PEAK_FACTOR = 1.5
# Besides the whole period, its last hours are tested, since a whole day would dilute a trouble that has just begun.
_LAST_HOURS = (12, 6, 3, 2, 1, 0.5)
# A log also gets busier when its level is lowered, so more work explains no greater rise than this.
_MAX_WORK_FACTOR = 3
# How many new groups of a size may be expected in a period, going by those that came and went in the baseline.
_MAX_ONE_OFFS = 0.3


class Surge(NamedTuple):
    """A group's entries from a moment on, and how many would be usual. None are usual for a new group."""

    group: EntryGroup
    start: float
    entries: int
    usual: float | None


class _History(NamedTuple):
    """When a group's entries came, and the time that its logs cover."""

    moments: list[float]
    periods: Periods
    # How many times busier its logs are in the period than before it, and at least 1.
    work: float

    def count_in(self, start: float, end: float) -> int:
        return bisect_right(self.moments, end) - bisect_left(self.moments, start)


def surges(groups: Sequence[EntryGroup], logs: Mapping[LogFile, Coverage], end: float) -> Iterator[Surge]:
    """Yields the groups that surged in the period, which lasts until `end`. `logs` has the files with a baseline."""
    histories = {}
    for group in groups:
        if history := _history(group, logs, end):
            histories[group] = history
    one_offs = [each.moments for each in histories.values() if each.moments[0] + DAY > each.moments[-1] <= 0]
    significance = _SIGNIFICANCE / max(len(histories), 1)
    for group, history in histories.items():
        if history.moments[-1] <= 0:
            continue
        if history.moments[0] <= 0:
            if rise := _rise(group, history, significance):
                yield rise
        elif group.cause.level == "fatal" or _is_news(history, one_offs, significance):
            yield Surge(group, history.moments[0], len(history.moments), None)


def _history(group: EntryGroup, logs: Mapping[LogFile, Coverage], end: float) -> _History | None:
    files = [file for file in group.moments if file in logs]
    if not files:
        return None
    coverage = Coverage.of_all(list(dict.fromkeys(logs[file] for file in files)))
    moments = sorted(chain.from_iterable(group.moments[file] for file in files))
    # Up to the end, since a log of errors is silent while all is well.
    periods = Periods([(min(each.start for each in coverage.readings), max(end, moments[-1]))])
    before = sum(each.others_before for each in coverage.routine) / periods.before
    after = sum(each.others_after for each in coverage.routine) / periods.after
    return _History(moments, periods, min(max(after / before, 1), _MAX_WORK_FACTOR) if before else 1)


def _is_news(history: _History, one_offs: Sequence[Sequence[float]], significance: float) -> bool:
    """Returns whether a group that the baseline lacks is more than a rare one whose turn has come."""
    moments, periods, work = history
    if len(moments) < _MIN_NEW_ENTRIES:
        return False
    events = _events(moments)
    as_large = sum(_events(each) >= events and len(each) >= len(moments) for each in one_offs)
    if as_large > 1 and as_large * periods.after / periods.before > _MAX_ONE_OFFS:
        return False
    share = work * periods.after / (periods.before + work * periods.after)
    if len(moments) >= _MIN_ENTRIES_OF_A_STORM and share <= 1 / 4:
        return True
    # Only part of a day is worked, so entries that come by chance crowd together more than the clock says.
    crowding = 3 * (periods.end - moments[0]) / (periods.before + periods.after)
    return min(share**events, min(crowding, 1) ** (events - 1)) < significance


def _events(moments: Sequence[float]) -> int:
    """Counts a burst of entries once, or once for each five minutes that it lasts."""
    return len(turns_in(moments, MINUTE, most=5 * MINUTE).starts)


def _rise(group: EntryGroup, history: _History, significance: float) -> Surge | None:
    """Returns the rise that chance explains least, of those in the period and in its last hours."""
    moments, periods, work = history
    baseline = moments[: bisect_right(moments, 0)]
    size = _usual_burst(baseline, periods)
    starts = [periods.end - hours * HOUR for hours in _LAST_HOURS if hours * HOUR < periods.end]
    found = None
    least_chance = significance / (len(starts) + 1)
    for start in [math.ulp(0), *starts]:
        length = periods.end - start
        count = history.count_in(start, periods.end)
        if count < _MIN_ENTRIES:
            continue
        # Entries that come apart are each a fault of their own, even in a group that is given to bursts.
        faults = max(math.ceil(count / size), len(turns_in(moments[-count:], MINUTE).starts))
        peak = _usual_peak(history, length)
        # One storm can raise the baseline's mean above the peak of any other day.
        mean = min(work * len(baseline) * length / periods.before, max(peak, 1))
        usual = max(mean, _on_other_days(history, start), _in_other_weeks(history, start))
        if faults < _MIN_FAULTS or count < max(_MIN_FACTOR * usual, _PEAK_FACTOR * peak):
            continue
        # As if the baseline had been at the usual rate of these hours.
        baseline_count = max(math.ceil(usual * periods.before / length / size), 1)
        rates = Rates(baseline_count, faults, periods.before, length)
        if rates.is_higher and rates.chance <= least_chance:
            least_chance = rates.chance
            found = Surge(group, start, count, usual)
    return found


def _usual_burst(baseline: Sequence[float], periods: Periods) -> float:
    """Returns the size of the burst that an entry is in, on average. The largest may have been an incident."""
    closeness = min(periods.before / len(baseline) / 10, MINUTE)
    sizes = sorted(burst_sizes(baseline, closeness))
    if len(sizes) > 2:
        sizes.pop()
    return sum(size * size for size in sizes) / sum(sizes)


def _usual_peak(history: _History, length: float) -> float:
    """Returns the most entries in a stretch of this length on any day of the baseline, leaving aside the worst day."""
    moments, periods, _ = history
    baseline = moments[: bisect_right(moments, 0)]
    if length > periods.before:
        return len(baseline) * length / periods.before
    peaks: dict[int, tuple[int, float]] = defaultdict(lambda: (0, 0))
    for place, moment in enumerate(baseline):
        count = bisect_right(baseline, moment + length, place) - place
        day = int(moment // DAY)
        peaks[day] = max(peaks[day], (count, moment))
    (highest, worst), *others = sorted(peaks.values(), reverse=True)
    # The stretches that overlap the worst one have its entries too.
    apart = [count for count, moment in others if abs(moment - worst) >= length]
    return apart[0] if len(apart) >= 2 else highest


def _on_other_days(history: _History, start: float) -> int:
    """Returns how many entries these hours have on a usual day. By day, that is more than the mean."""
    counts = []
    for days in range(1, int((start - history.periods.start) // DAY) + 1):
        end = history.periods.end - days * DAY
        if end <= HOUR:
            counts.append(history.count_in(start - days * DAY, min(end, 0)))
    return median_low(counts or [0])


def _in_other_weeks(history: _History, start: float) -> int:
    """Returns the fewest entries that these hours of the week have had, with an hour on either side."""
    counts = []
    for weeks in range(1, int(-history.periods.start // WEEK) + 2):
        end = history.periods.end - weeks * WEEK
        if history.periods.start <= end - min(history.periods.end - start, DAY) / 2 and end <= 0:
            counts.append(history.count_in(start - weeks * WEEK - HOUR, min(end + HOUR, 0)))
    return min(counts, default=0)
