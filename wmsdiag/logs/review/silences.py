"""Finds that a line which came regularly, or a whole log, has been silent for longer than it ever is at these hours."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from wmsdiag.logs.levels import TROUBLE_LEVELS
from wmsdiag.logs.review.calendar import DAY, HOUR, MINUTE, WEEK, Calendar
from wmsdiag.logs.review.rhythms import Rhythm, rhythm_of, turns_in
from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.names import SIGN_OF_LIFE
from wmsdiag.logs.summary.periods import Stretch

# A restart takes less.
MIN_SILENCE = 15 * MINUTE
# What stopped longer than this before the period has been retired. A long weekend is shorter.
MAX_AGE = 3 * DAY
# Entries that come at random seldom pause for so many times their longest pause.
_PAUSE_FACTOR = 3
_MIN_ENTRIES = 30
_MIN_DAYS = 3
# How far from its usual time a daily job may run.
_LEEWAY = 90 * MINUTE
# Work may start or end this much earlier or later than on other days.
_SHIFT_LEEWAY = 45 * MINUTE
# It takes this many missing entries to show that what comes at random has stopped.
_MIN_MISSING = 15
_MAX_CHANCE_OF_SKIPPING = 0.01
# A count, as in `0 errors` or `failed: 0`, is part of a routine report.
_TROUBLE = re.compile(
    r"(?i)(?<!<\*> )(?<![\w.])(?<!no )(?<!without )(?:errors?|fail\w*|exception|retry\w*|attempt|cannot|could not"
    r"|unable|timed? ?out|refused|denied|unreachable|unavailable|lost|still|fall[oó]\w*|reintent\w+|erreur|[ée]chec"
    r"|tentative)\b(?![:=] ?<\*>)"
)
# In a warning, these also say that something is amiss.
_COMPLAINT = re.compile(r"(?i)\b(?:no|not|with|missed|missing|late|slow\w*|overdue|skipped|only)\b")
_SUCCESS = re.compile(r"(?i)\b(?:finished|completed|succeeded|exported)\b")


class Silence(NamedTuple):
    """What the end of a line's entries means."""

    # The usual time from one of its turns to the next, or None if it comes at no set times.
    beat: float | None
    # True if it may be the usual quiet of a weekend or a night, which the logs do not reach back to.
    is_in_doubt: bool = False


def is_welcome(group: EntryGroup) -> bool:
    """Returns False for a line that reports trouble, whose end is good news."""
    if group.cause.exceptions or _TROUBLE.search(group.pattern):
        return False
    if group.cause.level not in TROUBLE_LEVELS:
        return True
    says_all_is_well = SIGN_OF_LIFE.search(group.pattern) or _SUCCESS.search(group.pattern)
    return bool(says_all_is_well) and not _COMPLAINT.search(group.pattern)


class _Rule(NamedTuple):
    """What it takes for earlier days to show that something always comes."""

    min_days: int
    # One day in so many may lack it, through an outage or a holiday.
    days_to_an_outage: int

    def usual_of(self, counts: Sequence[int]) -> int:
        if len(counts) < self.min_days or counts.count(0) > len(counts) // self.days_to_an_outage:
            return 0
        return median_low(counts)


_OF_A_TIMER = _Rule(1, 4)
_OF_A_DAILY_JOB = _Rule(_MIN_DAYS, 8)
_OF_A_LOG = _Rule(2, 4)
# Some kinds of work are not done every day.
_OF_A_LINE = _Rule(5, 12)


@dataclass(frozen=True)
class Stream:
    """The entries of one line in one log, or all the entries of a log."""

    moments: Sequence[float]
    # From where the log was read, to the moment up to which the stream is known to have no more entries.
    watched: Stretch
    calendar: Calendar
    # False if the moments are only some of the entries'.
    is_whole: bool = True

    def silence(self, *, is_a_log: bool = False) -> Silence | None:
        """Returns None unless the stream has stopped. A whole log need not have come at set times."""
        start, end = self.watched
        first, last = self.moments[0], self.moments[-1]
        if end - last < MIN_SILENCE or first > 0 or len(self.moments) < _MIN_DAYS:
            return None
        rhythm = rhythm_of(self.moments, self.calendar) if self.is_whole else None
        beat = rhythm.beat if rhythm else None
        if last + (beat or 0) < -MAX_AGE:
            return None
        longest = max(later - earlier for earlier, later in pairwise(self.moments))
        # Any other line came for a while only, as those of an incident or of an afternoon's debugging do.
        has_lasted = last - first >= DAY or (first - start <= 2 * longest and (rhythm is not None or is_a_log))
        if not has_lasted:
            return None
        limit = last + max(_PAUSE_FACTOR * longest, MIN_SILENCE)
        if end > limit and (rhythm or len(self.moments) >= _MIN_ENTRIES):
            days = list(self.calendar.by_day(last, end))
            if sum(until - since for since, until in days if self._knows(since)) > limit - last:
                return Silence(beat)
        if rhythm:
            return self._missed_turns(rhythm)
        return self._missed_work(_OF_A_LOG if is_a_log else _OF_A_LINE)

    def _knows(self, moment: float) -> bool:
        """Returns whether the stream's past shows what to expect on the day of a moment in its silence."""
        if not self.calendar.is_weekend(moment):
            return True
        # It was running on that very day, or has been through a whole week.
        return moment == self.moments[-1] or self.moments[0] <= moment - WEEK

    def _missed_turns(self, rhythm: Rhythm) -> Silence | None:
        leeway = _LEEWAY if rhythm.is_daily else max(rhythm.beat / 4, 5 * MINUTE)
        start = self.moments[-1] + min(rhythm.beat / 2, 2 * _LEEWAY)
        rule = _OF_A_DAILY_JOB if rhythm.is_daily else _OF_A_TIMER
        missed, doubted = self._missing(rhythm.turns, (start, self.watched[1] - leeway), rule)

        def is_enough(count: int) -> bool:
            return count >= 1 if rhythm.is_daily else count >= 2 and rhythm.skipping**count < _MAX_CHANCE_OF_SKIPPING

        if is_enough(missed + doubted):
            return Silence(rhythm.beat, is_in_doubt=not is_enough(missed))
        return None

    def _missed_work(self, rule: _Rule) -> Silence | None:
        """Judges what comes at random while people work."""
        start, end = self.moments[-1], self.watched[1]
        turns = turns_in(self.moments, MINUTE, most=5 * MINUTE).starts
        missed, doubted = self._missing(turns, (start, end), rule)
        surely, perhaps = self._missing(turns, (start + _SHIFT_LEEWAY, end - _SHIFT_LEEWAY), rule)
        if missed + doubted >= _MIN_MISSING and (surely or perhaps):
            return Silence(None, is_in_doubt=missed < _MIN_MISSING or not surely)
        return None

    def _missing(self, turns: Sequence[float], silence: Stretch, rule: _Rule) -> tuple[int, int]:
        """Counts the turns that like days had in the hours of a silence, and those that only unlike days show."""
        missed = 0
        doubted = 0
        for start, end in self.calendar.by_day(*silence):
            by_age = self._on_earlier_days(turns, start, end)
            weekly = [count for age, count in by_age.items() if age % 7 == 0]
            weekdays = []
            for age, count in by_age.items():
                if not self.calendar.is_weekend(self.calendar.days_before(start, age)):
                    weekdays.append(count)
            usual = rule._replace(min_days=_MIN_DAYS).usual_of(weekly)
            for counts in (weekdays, list(by_age.values())):
                usual = usual or rule.usual_of(counts)
            if weekly:
                missed += min(usual, median_low(weekly))
            elif not self.calendar.is_weekend(start):
                missed += usual
            elif self.watched[0] > start - WEEK + HOUR:
                doubted += usual
        return missed, doubted

    def _on_earlier_days(self, turns: Sequence[float], start: float, end: float) -> dict[int, int]:
        """Counts the turns in the same hours of each day of the stream's life, by how many days earlier that is."""
        counts = {}
        for age in range(1, int((end - turns[0]) // DAY) + 2):
            since = self.calendar.days_before(start, age)
            until = self.calendar.days_before(end, age)
            count = bisect_right(turns, until) - bisect_left(turns, since)
            if count or turns[0] <= since <= until <= turns[-1]:
                counts[age] = count
        return counts
