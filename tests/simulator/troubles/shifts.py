"""When a warehouse works, and the moment at which it is checked."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
# The number of working days from Monday on, and the hours at which work starts and ends.
_WEEKS = {
    "two shifts": (5, 6, 22),
    "office hours": (5, 8, 18),
    "six days": (6, 6, 20),
    "always": (7, 0, 24),
}
# The day from Monday on, and the hour.
_MOMENTS = {
    "Wednesday noon": (2, 12),
    "Tuesday morning": (1, 8),
    "Thursday morning": (3, 9),
    "Friday evening": (4, 19),
    "Saturday noon": (5, 12),
    "Sunday": (6, 15),
    "Monday dawn": (0, 5),
    "Monday morning": (0, 8),
}
_PEAK_HOURS = (10, 11, 15)
_PEAK_LOAD = 2


@dataclass(frozen=True)
class Shifts:
    """The hours of the week in which something goes on. Instants are in UTC."""

    zone: ZoneInfo
    days: int = 7
    opens: int = 0
    closes: int = 24

    def is_open(self, instant):
        local = instant.astimezone(self.zone)
        return local.weekday() < self.days and self.opens <= local.hour < self.closes

    def is_peak(self, instant):
        return self.is_open(instant) and instant.astimezone(self.zone).hour in _PEAK_HOURS

    def arrivals(self, random, per_day, start, end):
        """Returns the instants of a Poisson process that runs in working hours, and faster at the daily peak."""
        weighted_hours = self.closes - self.opens + (_PEAK_LOAD - 1) * len(_PEAK_HOURS)
        per_peak_hour = _PEAK_LOAD * per_day / weighted_hours
        instants = []
        instant = start
        while (instant := instant + HOUR * random.expovariate(per_peak_hour)) < end:
            if self.is_peak(instant) or (self.is_open(instant) and random.random() < 1 / _PEAK_LOAD):
                instants.append(instant)
        return instants

    def after(self, instant, hours):
        """Returns the instant at which so many working hours have passed."""
        left = HOUR * hours
        while True:
            local = instant.astimezone(self.zone)
            midnight = local.replace(hour=0, minute=0, second=0, microsecond=0)
            closing = (midnight + HOUR * self.closes).astimezone(UTC)
            if local.weekday() < self.days and instant < closing:
                instant = max(instant, (midnight + HOUR * self.opens).astimezone(UTC))
                if instant + left <= closing:
                    return instant + left
                left -= closing - instant
            instant = (midnight + DAY).astimezone(UTC)

    def daily(self, hour, start, end):
        """Returns the instants at which the local clock shows this hour on a working day."""
        instants = []
        day = start.astimezone(self.zone).date()
        while (instant := datetime.combine(day, time(hour), self.zone).astimezone(UTC)) < end:
            if instant >= start and day.weekday() < self.days:
                instants.append(instant)
            day += DAY
        return instants


def draw_shifts(case, zone):
    return Shifts(zone, *_WEEKS[case.pick("working_week", ["two shifts", *_WEEKS])])


def draw_moment(case, clocks):
    """Returns a moment in the week after the clocks' own, so that a clock change lies in the recent past."""
    weekday, hour = _MOMENTS[case.pick("checked_on", [*_MOMENTS, "Monday morning"])]
    day = clocks.now.astimezone(clocks.zone).date() + DAY
    day += DAY * ((weekday - day.weekday()) % 7)
    minute = case.random("minute of the check").randrange(60)
    return datetime.combine(day, time(hour, minute), clocks.zone).astimezone(UTC)
