"""Finds the set times at which a line comes, as those of a timer or a daily job."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from wmsdiag.logs.review.calendar import DAY, HOUR, MINUTE, WEEK, Calendar

# The entries that one turn of a job writes lie no further apart than one of these.
_PAUSES_IN_A_TURN = (0, MINUTE, 30 * MINUTE)
_MIN_DAILY_TURNS = 3
_MAX_TURNS_A_DAY = 4
_MIN_TURNS = 8
# Fewer turns than this can be roughly even by chance, so they must be punctual.
_MANY_TURNS = 40


class Turns(NamedTuple):
    """The runs of entries that have no long pause."""

    starts: list[float]
    usual_length: float


class Rhythm(NamedTuple):
    """The turns of a line that comes at set times."""

    turns: Sequence[float]
    # The usual time from one to the next.
    beat: float
    # True if it comes at a few set times of day.
    is_daily: bool
    # Of a timer, the share of its pauses that are longer than a beat.
    skipping: float = 0


def rhythm_of(moments: Sequence[float], calendar: Calendar) -> Rhythm | None:
    for pause in _PAUSES_IN_A_TURN:
        turns, length = turns_in(moments, pause)
        if len(turns) < _MIN_DAILY_TURNS:
            break
        gaps = sorted(later - earlier for earlier, later in pairwise(turns))
        beat = median_low(gaps)
        if length > beat / 4:
            continue
        # When the clocks change, a job may follow them or not.
        if beat >= 2 * HOUR and any(map(_keeps_appointments, [turns, list(map(calendar.on_the_clock, turns))])):
            return Rhythm(turns, beat, is_daily=True)
        spread = 1.45 if len(turns) >= _MANY_TURNS else 1.1
        is_even = beat / spread <= gaps[len(gaps) // 4] and gaps[len(gaps) * 3 // 4] <= beat * spread
        if is_even and len(turns) >= _MIN_TURNS:
            return Rhythm(turns, beat, is_daily=False, skipping=sum(gap > 1.5 * beat for gap in gaps) / len(gaps))
    return None


def turns_in(moments: Sequence[float], pause: float, most: float = WEEK) -> Turns:
    """Joins the entries that have no longer pause between them. A run that lasts longer than `most` counts again."""
    starts = [moments[0]]
    lengths = [0.0]
    for earlier, moment in pairwise(moments):
        if moment - earlier > pause or moment - starts[-1] > most:
            starts.append(moment)
            lengths.append(0)
        else:
            lengths[-1] = moment - starts[-1]
    return Turns(starts, median_low(lengths))


def _keeps_appointments(turns: Sequence[float]) -> bool:
    """Returns whether there are few turns a day, and nearly all are at a time at which most of those days have one."""
    days = len({turn // DAY for turn in turns})
    if len(turns) > _MAX_TURNS_A_DAY * days:
        return False
    kept = 0
    for turn in turns:
        alike = sum((other - turn + HOUR / 2) % DAY <= HOUR for other in turns)
        if alike >= max(0.7 * days, _MIN_DAILY_TURNS):
            kept += 1
    return kept >= 0.8 * len(turns)
