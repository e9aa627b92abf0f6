"""Places moments in days and weeks, as the warehouse's clocks show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo

from wmsdiag.logs.summary.periods import Stretch

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
_SATURDAY = 5


@dataclass(frozen=True)
class Calendar:
    """A moment is the seconds after `origin`. `zone` is the local one, if it is known."""

    origin: datetime
    zone: tzinfo | None

    def days_before(self, moment: float, days: int) -> float:
        """Returns the moment at which the clocks showed the same time, so many days earlier."""
        return self._moment_of(self._clock_at(moment) - timedelta(days=days))

    def on_the_clock(self, moment: float) -> float:
        """Returns a moment as if the clocks had never been put forward or back."""
        return (self._clock_at(moment).replace(tzinfo=None) - self.origin.replace(tzinfo=None)).total_seconds()

    def is_weekend(self, moment: float) -> bool:
        return self._clock_at(moment).weekday() >= _SATURDAY

    def by_day(self, start: float, end: float) -> Iterator[Stretch]:
        """Cuts a stretch at each midnight."""
        while start < end:
            clock = self._clock_at(start)
            midnight = self._moment_of(datetime.combine(clock.date() + timedelta(days=1), time(), clock.tzinfo))
            yield start, min(midnight, end)
            start = midnight

    def shown(self, moment: float) -> str:
        return f"{self._clock_at(moment):%Y-%m-%d %H:%M}"

    def _clock_at(self, moment: float) -> datetime:
        instant = self.origin + timedelta(seconds=moment)
        return instant.astimezone(self.zone) if self.zone and instant.tzinfo else instant

    def _moment_of(self, clock: datetime) -> float:
        return (clock - self.origin).total_seconds()


def spelled(seconds: float) -> str:
    """Returns a length of time in its handiest unit."""
    for unit, length in (("days", DAY), ("h", HOUR), ("min", MINUTE)):
        if round(seconds / length, 1) >= 2:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
