"""Gives the times of one log file their offsets, through the hour that repeats when summer time ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from wmsdiag.base.calls import Remark
from wmsdiag.base.times import Time
from wmsdiag.logs import remarks
from wmsdiag.logs.times import CLOCK, MINUTE, as_time, between, in_utc, shifted

# Where the zone is not known, a clock that goes back in the repeated hour of one of these is taken for such a change.
_COMMON_ZONES = (
    "Europe/London",
    "Europe/Paris",
    "Europe/Helsinki",
    "America/New_York",
    "America/Santiago",
    "Australia/Sydney",
    "Africa/Cairo",
    "Africa/Casablanca",
)
# A first entry from before the machine's clock was set must not make a file span all the years since.
_MAX_YEARS = 20
_QUARTER = timedelta(minutes=15)

# A place in a file: the number of a block, and an offset in it.
Place = tuple[int, int]


class RepeatedHour(NamedTuple):
    """The clock times, from `start` and before `end`, that a zone shows twice."""

    start: str
    end: str

    def holds(self, time: str) -> bool:
        return self.start <= time[:CLOCK] < self.end

    def overlaps(self, first: str, last: str) -> bool:
        return first[:CLOCK] < self.end and last[:CLOCK] >= self.start

    def widened(self) -> "RepeatedHour":
        """Returns the times that can be at the edges of a block which has entries of this hour."""
        return RepeatedHour(shifted(self.start, -_QUARTER), shifted(self.end, _QUARTER))


class Change(NamedTuple):
    """Where a file's clock goes back."""

    hour: RepeatedHour
    # The places of the two entries that it goes back between, in the order of the file.
    above: Place
    below: Place
    # The minutes of the entries that are out of order after it. They may be the first pass's, written late.
    strays: frozenset[str]


@dataclass(frozen=True)
class Zoning:
    """What is known of the zone of one file's times. A written offset always wins over it."""

    zone: tzinfo | None = None
    changes: Sequence[Change] = ()
    is_newest_first: bool = False
    # The time of its earliest entry, if that is written without an offset.
    start: str = ""
    # True if its times fit newest first as well as oldest first, so that a change does not tell the two passes apart.
    may_run_either_way: bool = False

    def placed(self, time: str, place: Place) -> str:
        """Returns the time of the entry at a place, with its offset if that can be known."""
        if self.zone is None or len(time) > CLOCK:
            return time
        offsets = _offsets(time[:MINUTE], self.zone)
        if len(offsets) > 1 and self._is_second_pass(time, place):
            return time + offsets[1]
        return time + offsets[0]

    def widest(self, first: str, last: str) -> tuple[str, str]:
        """Returns two written times with the offsets that put them furthest apart."""
        if self.zone and len(first) == CLOCK:
            first += _offsets(first[:MINUTE], self.zone)[0]
        if self.zone and len(last) == CLOCK:
            last += _offsets(last[:MINUTE], self.zone)[-1]
        return first, last

    def readings(self, time: str) -> tuple[str, str]:
        """Returns the earliest and the latest that a time can be which `doubt_about` has doubted."""
        return self.widest(time[:CLOCK], time[:CLOCK])

    def may_go_back(self, first: str, last: str) -> bool:
        """Returns whether entries between two times may be in another order than their clocks."""
        return any(change.hour.overlaps(first, last) for change in self.changes)

    def sort_key(self, time: str, place: Place) -> str:
        """Returns a text that sorts entries by their instants, or by their clocks if these are all that is known."""
        change = self._change_at(time)
        if change is None or len(time) > CLOCK:
            return in_utc(time)
        # Both passes are squeezed into the one hour that the clock has for them, the second after the first.
        elapsed = between(change.hour.start, time)
        if self._is_second_pass(time, place):
            elapsed += between(*change.hour)
        return shifted(change.hour.start, elapsed / 2)

    def doubt_about(self, time: str) -> Remark | None:
        """Returns what must be said of a time that `placed` gave, if its instant or its order is a guess."""
        if self.zone is None:
            return remarks.CLOCK_GOES_BACK if len(time) == CLOCK and self._change_at(time) else None
        if not self.repeated_hour_at(time):
            return None
        change = self._change_at(time)
        is_second_pass = time[CLOCK:] == _offsets(time[:MINUTE], self.zone)[1]
        if change is None or self.may_run_either_way or (is_second_pass and time[:MINUTE] in change.strays):
            return remarks.REPEATED_HOUR
        return None

    def repeated_hour_at(self, time: str) -> RepeatedHour | None:
        """Returns the repeated hour that a clock time is in, if the file's zone is known and its times need it."""
        if self.zone is None or not self.start or len(_offsets(time[:MINUTE], self.zone)) == 1:
            return None
        return next(iter(repeated_hours(time, time, self.zone)), None)

    def _change_at(self, time: str) -> Change | None:
        for change in self.changes:
            if change.hour.holds(time):
                return change
        return None

    def _is_second_pass(self, time: str, place: Place) -> bool:
        change = self._change_at(time)
        if change is None:
            # A file that starts within the hour would show the change if it had started in the first pass.
            return bool(self.start) and len(_offsets(self.start[:MINUTE], self.zone)) > 1
        if self.is_newest_first:
            return place < change.below
        return place >= change.below


def repeated_hours(first: str, last: str, zone: tzinfo | None) -> list[RepeatedHour]:
    """Returns the hours between two clock times that the zone repeats, or that a common one does."""
    zones = [zone] if zone else [ZoneInfo(name) for name in _COMMON_ZONES]
    last_year = int(last[:4])
    hours: set[RepeatedHour] = set()
    for year in range(max(int(first[:4]), last_year - _MAX_YEARS), last_year + 1):
        for each in zones:
            hours.update(hour for hour in _repeated_in(year, each) if hour.overlaps(first, last))
    return sorted(hours)


@lru_cache(maxsize=4096)
def _offsets(minute: str, zone: tzinfo | None) -> tuple[str, ...]:
    """Returns the offset that a zone has at a minute of its clock, or both offsets in the repeated hour."""
    return tuple(as_time(reading.moment)[CLOCK:] for reading in Time.parse(minute).readings(zone))


@lru_cache(maxsize=256)
def _repeated_in(year: int, zone: tzinfo) -> list[RepeatedHour]:
    hours = []
    days = [datetime(year, 1, 1) + timedelta(days=number) for number in range(365)]
    for day, next_day in pairwise(days):
        if zone.utcoffset(day) != zone.utcoffset(next_day):
            quarters = [day + number * _QUARTER for number in range(timedelta(days=1) // _QUARTER)]
            if twice := [each for each in quarters if len(Time(each).readings(zone)) > 1]:
                hours.append(RepeatedHour(as_time(twice[0]), as_time(twice[-1] + _QUARTER)))
    return hours
