"""What `since`, `until` and `baseline_until` mean, in every tool and command.

A time with an offset, and a relative one such as `2h`, is an instant. A time without one, and a day such as
`yesterday`, is local time. Where the local zone is not known, it is compared with each clock as that is written.
"""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise

from wmsdiag.base.errors import ToolError
from wmsdiag.base.times import Time
from wmsdiag.base.zones import Zones

BOUNDS = ("since", "baseline_until", "until")
_ABSOLUTE = re.compile(
    r"(?P<clock>\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(?P<seconds>:\d\d(?P<fraction>[.,]\d+)?)?)?)"
    r" ?(?P<offset>[Zz]|UTC|[+-](?:0\d|1[0-4]):?[0-5]\d)?",
    re.ASCII,
)
_AGO = re.compile(r"(?:last |-)?(\d{1,4}) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)(?:(?<=\w\w)s)?(?: ago)?")
_NAMED_DAY = re.compile(r"(today|yesterday)(?:[ t]([01]?\d|2[0-3])(:[0-5]\d(?::[0-5]\d)?))?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_NOTHING = timedelta()
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Bound:
    """One end of a window, which includes it."""

    # On the local clock, if the local zone is known.
    time: Time
    # True if it was given as local time, and not as an instant.
    is_local: bool
    is_end: bool
    zones: Zones

    def admits(self, time: Time, zone: tzinfo | None) -> bool:
        """Returns whether a time, written in `zone`, is or can be on the window's side of this bound."""
        edge = self.time
        if time.offset is None:
            edge = Time(self.clock_in(zone))
        if self.is_end:
            return time.minus(edge) <= _NOTHING
        return time.minus(edge) >= _NOTHING

    def clock_in(self, zone: tzinfo | None) -> datetime:
        """Returns the bound for clock times that are written in `zone`. With no zone, it is the bound's own clock.

        In the hour that repeats, it takes in each clock time of which either reading is within the bound.
        """
        there = self.time.in_zone(zone)
        readings = Time(there.clock).readings(zone)
        if len(readings) == 1 or there.offset is None or (self.is_local and there == self.time):
            return there.clock
        if self.is_end and there == readings[1]:
            return _edge_of_repeat(there.clock, zone, timedelta(minutes=1)) - _MICROSECOND
        if not self.is_end and there == readings[0]:
            return _edge_of_repeat(there.clock, zone, timedelta(minutes=-1)) + timedelta(minutes=1)
        return there.clock

    def is_in_doubt(self, time: Time, zone: tzinfo | None) -> bool:
        """Returns whether the side on which a time falls depends on a zone that is unknown, or on a repeated hour."""
        readings = time.readings(zone)
        if self.is_local and self.zones.is_one_clock:
            return False
        # Until the logs' zone is set, local time is whatever a clock without a zone shows.
        if self.is_local and self.zones.logs is None and readings[0].offset is None:
            return False
        # A written offset other than UTC's is taken to show local time.
        if self.time.offset is None and readings[0].offset != _NOTHING:
            return False
        earliest, latest = time.span(zone)
        first, last = self.time.span(None)
        if self.is_end:
            return earliest <= last and latest > first
        return earliest < last and latest >= first


@dataclass(frozen=True)
class Window:
    """A stretch of time. `baseline_until` splits it in two."""

    since: Bound | None = None
    until: Bound | None = None
    baseline_until: Bound | None = None

    @property
    def ends(self) -> list[Bound]:
        """Those of `since` and `until` that were given."""
        return [bound for bound in (self.since, self.until) if bound]

    def holds(self, time: Time, zone: tzinfo | None) -> bool:
        """Returns whether a time is in the window. `zone` is that of the rows or the log that it was written in."""
        return all(bound.admits(time, zone) for bound in self.ends)

    def is_in_doubt(self, time: Time, zone: tzinfo | None) -> bool:
        """Returns whether `holds` could give the other answer if more were known about the zones."""
        doubts = [bound.is_in_doubt(time, zone) for bound in self.ends]
        for bound, is_in_doubt in zip(self.ends, doubts, strict=True):
            if not is_in_doubt and not bound.admits(time, zone):
                return False
        return any(doubts)

    def shown(self, timespec: str = "auto") -> dict[str, str]:
        """Returns the bounds as results show them: each with its offset, if that is known."""
        return {name: bound.time.isoformat(timespec) for name in BOUNDS if (bound := getattr(self, name))}


def checked(text: str, *, is_end: bool) -> str:
    """Returns a time in full, or a relative one as it is. An end takes in the whole day, minute or second named."""
    if is_relative(text):
        return text.lower()
    match = _ABSOLUTE.fullmatch(text)
    if match is None:
        raise ValueError(
            f"{text!r} should be 2026-08-24 or 2026-08-24T09:15:00, in local time or with an offset such as +02:00. "
            "Or 30m, 2h or 3d before now, today, yesterday, or yesterday 14:30"
        )
    moment = datetime.fromisoformat(match["clock"])
    if match["offset"]:
        moment = datetime.fromisoformat(moment.isoformat() + match["offset"].upper().replace("UTC", "Z"))
    if match["fraction"]:
        # Even if it is zero: without a fraction, an end would take in the whole second when it is read again.
        return moment.isoformat(timespec="microseconds")
    if is_end:
        if not match["time"]:
            moment = moment.replace(hour=23, minute=59)
        if not match["seconds"]:
            moment = moment.replace(second=59)
        moment = moment.replace(microsecond=999_999)
    return moment.isoformat()


def is_relative(text: str | None) -> bool:
    text = (text or "").lower()
    return text == "now" or bool(_AGO.fullmatch(text) or _NAMED_DAY.fullmatch(text))


def depends_on_now(asked: object) -> bool:
    """Returns whether any bound of a question, or of a tool's arguments, is relative."""
    return any(is_relative(getattr(asked, name, None)) for name in BOUNDS)


def names_a_day(text: str) -> bool:
    """Returns whether a relative time needs only the date of `now`, as `yesterday` does and `2h` does not."""
    return bool(_NAMED_DAY.fullmatch(text.lower()))


def pinned(name: str, text: str, now: datetime, zones: Zones) -> str:
    """Returns the bound that a relative time stood for at `now`, in a form that means the same on any other day."""
    return _bound(text.lower(), Time.of(now), zones, is_end=name != "since").time.isoformat("seconds")


def start_of(text: str, now: datetime, zones: Zones) -> Bound:
    """Reads one time as `since` is read. `now` is needed only if it is relative."""
    return _bound(checked(text, is_end=False), Time.of(now), zones, is_end=False)


def window_of(asked: object, now: datetime, zones: Zones) -> Window:
    """Reads the bounds of a question, or of a tool's arguments. `now` is needed only if one of them is relative."""
    bounds = {}
    for name in BOUNDS:
        if text := getattr(asked, name, None):
            bounds[name] = _bound(text, Time.of(now), zones, is_end=name != "since")
    for (earlier, first), (later, second) in pairwise(bounds.items()):
        if first.time.minus(second.time) > _NOTHING:
            start = first.time.isoformat("seconds")
            end = second.time.isoformat("seconds")
            raise ToolError("invalid_argument", f"{earlier} ({start}) is later than {later} ({end}). Swap them.")
    return Window(**bounds)


def _bound(text: str, now: Time, zones: Zones, *, is_end: bool) -> Bound:
    local = zones.local
    if zones.is_one_clock:
        now = Time(now.clock)
    now = now.readings(local)[0].in_zone(local)
    if ago := _AGO.fullmatch("0s" if text == "now" else text):
        moment = now.moment.replace(microsecond=0) - timedelta(**{_UNITS[ago[2][0]]: int(ago[1])})
        text = moment.isoformat()
    elif named := _NAMED_DAY.fullmatch(text):
        day = now.clock.date() - timedelta(days=1 if named[1] == "yesterday" else 0)
        text = f"{day}T{named[2]:0>2}{named[3]}" if named[2] else str(day)
    time = Time.parse(checked(text, is_end=is_end))
    if time.offset is not None:
        return Bound(time.in_zone(local), is_local=False, is_end=is_end, zones=zones)
    # In the hour that repeats, a start is its first pass and an end its second. An offset chooses one.
    readings = time.readings(local)
    return Bound(readings[-1] if is_end else readings[0], is_local=True, is_end=is_end, zones=zones)


def _edge_of_repeat(clock: datetime, zone: tzinfo | None, step: timedelta) -> datetime:
    """Returns the nearest whole minute, in the direction of `step`, that the zone's clocks show only once."""
    clock = clock.replace(second=0, microsecond=0)
    while len(Time(clock).readings(zone)) > 1:
        clock += step
    return clock
