"""DateTime, DateTimeOffset and TimeSpan. A time that has an offset is `Spelt`, and its spelling holds the offset."""

import calendar
import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from wmsdiag.base.jsontext import loads
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.linq import dates

DAY = dates.TICKS_PER_DAY
HOUR = 60 * dates.TICKS_PER_MINUTE
MINUTE = dates.TICKS_PER_MINUTE
SECOND = dates.TICKS_PER_SECOND
MILLISECOND = SECOND // 1000
UNITS = (("Days", DAY), ("Hours", HOUR), ("Minutes", MINUTE), ("Seconds", SECOND), ("Milliseconds", MILLISECOND))

_STANDARD_FORMATS = {"s": "yyyy-MM-ddTHH:mm:ss", "d": "MM/dd/yyyy", "t": "HH:mm", "T": "HH:mm:ss"}
_FORMAT_PART = re.compile(r"""'[^']*'|"[^"]*"|\\.|([yMdHhmsfFtzKg%])\1*""")


class Spelt(int):
    """A time, a GUID or a whole number that remembers its JSON."""

    spelling: str

    @classmethod
    def of(cls, value: int, spelling: str) -> "Spelt":
        spelt = cls(value)
        spelt.spelling = spelling
        return spelt


def offset_of(time: int) -> int | None:
    """Returns how many minutes east of UTC a time is, or None if it does not say."""
    if not isinstance(time, Spelt):
        return None
    return dates.parse(loads(time.spelling)).offset


def checked(ticks: int) -> int:
    if not 0 <= ticks <= dates.MAX_TICKS:
        raise QueryError(Fault.OUT_OF_RANGE)
    return int(ticks)


def clock(ticks: int, offset: int | None) -> int:
    """Makes a DateTime. It is a local time if it has an offset, and a time in UTC if that offset is 0."""
    if offset is None:
        return checked(ticks)
    zone = dates.offset_text(offset) if offset else "Z"
    return Spelt.of(ticks, f'"{dates.time_text(checked(ticks))}{zone}"')


def moment(ticks: int, offset: int) -> int:
    """Makes a DateTimeOffset from its clock time and its offset in ticks."""
    if offset % MINUTE or abs(offset) > 14 * HOUR:
        raise QueryError(Fault.OUT_OF_RANGE)
    spelling = f'"{dates.time_text(checked(ticks))}{dates.offset_text(offset // MINUTE)}"'
    return Spelt.of(checked(ticks - offset), spelling)


def offset_ticks(time: int) -> int:
    return (offset_of(time) or 0) * MINUTE


def local(instant: int) -> int:
    """Returns the clock time of a DateTimeOffset."""
    return instant + offset_ticks(instant)


def with_offset(time: int, now: int) -> int:
    """Converts a DateTime to a DateTimeOffset. One with no offset of its own is in the server's local time."""
    if offset_of(time) is None:
        return moment(time, offset_ticks(now))
    return moment(time, offset_ticks(time))


def on_clock(change: Callable[..., int], time: int, *arguments: Any) -> int:
    """Changes a DateTime, which keeps its offset."""
    return clock(change(time, *arguments), offset_of(time))


def on_moment(change: Callable[..., int], instant: int, *arguments: Any) -> int:
    """Changes the clock time of a DateTimeOffset, which keeps its offset."""
    return moment(change(local(instant), *arguments), offset_ticks(instant))


def utc(now: int) -> int:
    if offset_of(now) is None:
        return now
    return clock(now - offset_ticks(now), 0)


def parse(now: int, text: str) -> int:
    """Does what DateTime.Parse does, for ISO text only. It turns a time that has an offset into local time."""
    parsed = dates.parse(text.strip())
    if parsed.offset is None:
        return parsed.ticks
    return clock(parsed.ticks - parsed.offset * MINUTE + offset_ticks(now), offset_of(now))


def date(year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0, milli: int = 0) -> int:
    try:
        return dates.ticks_of(datetime(year, month, day, hour, minute, second, milli * 1000))
    except ValueError:
        raise QueryError(Fault.OUT_OF_RANGE) from None


def span(days: int, hours: int, minutes: int, seconds: int, milli: int = 0) -> int:
    return _in_64_bits(days * DAY + hours * HOUR + minutes * MINUTE + seconds * SECOND + milli * MILLISECOND)


def duration(unit: int, amount: float) -> int:
    """Returns the ticks in an amount of a unit. The .NET Framework rounds it to whole milliseconds."""
    milliseconds = int(amount * (unit // MILLISECOND) + math.copysign(0.5, amount))
    return _in_64_bits(milliseconds * MILLISECOND)


def _in_64_bits(ticks: int) -> int:
    if not -(2**63) <= ticks < 2**63:
        raise OverflowError
    return ticks


def span_part(unit: int, per_larger_unit: int, ticks: int) -> int:
    part = abs(ticks) // unit % per_larger_unit
    return -part if ticks < 0 else part


def add(unit: int, start: int, amount: float) -> int:
    return start + duration(unit, amount)


def add_months(start: int, months: int) -> int:
    at = dates.clock_of(start)
    year, month = divmod(at.year * 12 + at.month - 1 + months, 12)
    _, last_day = calendar.monthrange(year, month + 1)
    return date(year, month + 1, min(at.day, last_day)) + start % DAY


def formatted(ticks: int, pattern: str) -> str:
    """Writes a time in the invariant culture. Only the parts of a pattern that give digits are supported."""
    if len(pattern) < 2 and pattern not in _STANDARD_FORMATS:
        raise QueryError(Fault.UNSUPPORTED, f'ToString("{pattern}")')
    at = dates.clock_of(ticks)
    numbers = {"M": at.month, "d": at.day, "H": at.hour, "h": at.hour % 12 or 12, "m": at.minute, "s": at.second}

    def write(match: re.Match[str]) -> str:
        part = match[0]
        letter = match[1]
        if not letter:
            return part[1] if part[0] == "\\" else part[1:-1]
        if letter == "y":
            return str(at.year if len(part) > 2 else at.year % 100).zfill(len(part))
        if letter == "f" and len(part) <= 7:
            return f"{ticks % SECOND:07}"[: len(part)]
        if letter not in numbers or len(part) > 2:
            raise QueryError(Fault.UNSUPPORTED, f'ToString("{pattern}")')
        return str(numbers[letter]).zfill(len(part))

    return _FORMAT_PART.sub(write, _STANDARD_FORMATS.get(pattern, pattern))
