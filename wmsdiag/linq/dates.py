"""Dates and times as .NET writes them, to the tick."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

TICKS_PER_SECOND = 10**7
TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND
TICKS_PER_DAY = 86_400 * TICKS_PER_SECOND
MAX_TICKS = 3_155_378_975_999_999_999

_MICROSECOND = timedelta(microseconds=1)
_ISO = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)(?:[T ](?P<time>\d\d:\d\d(?::\d\d)?)(?:(?<=:\d\d:\d\d)\.(?P<fraction>\d{1,7}))?)?"
    r"(?P<offset>Z|[+-](?:(?:0\d|1[0-3]):?[0-5]\d|14:?00))?"
)
# Milliseconds since 1970 in UTC, and the offset of the clock time that was meant.
_MICROSOFT = re.compile(r"\\?/Date\((-?\d{1,15})(?:([+-])(\d\d)(\d\d))?\)\\?/")
_DURATION = re.compile(r"(-?)(?:(\d{1,7})\.)?(\d\d):([0-5]\d):([0-5]\d)(?:\.(\d{1,7}))?")
# As DataContractJsonSerializer writes one: P2DT1H30M.
_ISO_DURATION = re.compile(
    r"(-?)P(?=T?\d)(?:(\d{1,7})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:(\d{1,4})(?:\.(\d{1,7}))?S)?)?"
)


class Moment(NamedTuple):
    """A clock time."""

    ticks: int
    # Minutes east of UTC, if they were given.
    offset: int | None
    # Whether only the day was given.
    is_day: bool

    @property
    def whole_seconds(self) -> datetime:
        return datetime.min + timedelta(seconds=self.ticks // TICKS_PER_SECOND)


def is_date(text: str) -> bool:
    return bool(_ISO.fullmatch(text) or _MICROSOFT.fullmatch(text))


def parse(text: str) -> Moment:
    """Raises ValueError for anything but a real date in ISO or Microsoft form."""
    if not (match := _ISO.fullmatch(as_iso(text))):
        raise ValueError(text)
    clock = datetime.fromisoformat(f"{match['day']}T{match['time'] or '00:00'}{match['offset'] or ''}")
    seconds = (clock.replace(tzinfo=None) - datetime.min) // timedelta(seconds=1)
    ticks = seconds * TICKS_PER_SECOND + int((match["fraction"] or "").ljust(7, "0"))
    offset = clock.utcoffset()
    return Moment(ticks, None if offset is None else offset // timedelta(minutes=1), match["time"] is None)


def as_iso(text: str) -> str:
    """Rewrites `/Date(1787562900000)/`. Any other text stays as it is."""
    if not (match := _MICROSOFT.fullmatch(text)):
        return text
    milliseconds, sign, hours, minutes = match.groups()
    east = timedelta(hours=int(sign + hours), minutes=int(sign + minutes)) if sign else timedelta()
    with suppress(OverflowError):
        clock = datetime(1970, 1, 1) + timedelta(milliseconds=int(milliseconds)) + east
        spelt = clock.isoformat(timespec="milliseconds").removesuffix(".000")
        return f"{spelt}{sign}{hours}:{minutes}" if sign else f"{spelt}Z"
    return text


def parse_duration(text: str) -> int:
    """The ticks of a TimeSpan. Raises ValueError for any other text."""
    if not (match := _DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text)):
        raise ValueError(text)
    sign, days, hours, minutes, seconds, fraction = match.groups("0")
    whole = ((int(days) * 24 + int(hours)) * 60 + int(minutes)) * 60 + int(seconds)
    count = whole * TICKS_PER_SECOND + int(fraction.ljust(7, "0"))
    return -count if sign else count


def ticks_of(clock: datetime) -> int:
    """The ticks of a clock time, whatever its offset."""
    return (clock.replace(tzinfo=None) - datetime.min) // _MICROSECOND * 10


def clock_of(ticks: int) -> datetime:
    return datetime.min + ticks // 10 * _MICROSECOND


def time_text(ticks: int) -> str:
    """A DateTime as Json.NET writes it."""
    return clock_of(ticks).isoformat(timespec="seconds") + f".{ticks % TICKS_PER_SECOND:07}".rstrip(".0")


def offset_text(minutes: int) -> str:
    sign = "-" if minutes < 0 else "+"
    return f"{sign}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def duration_text(ticks: int) -> str:
    """A TimeSpan as Json.NET writes it."""
    days, time = divmod(abs(ticks), TICKS_PER_DAY)
    text = f"{clock_of(time):%H:%M:%S}"
    if days:
        text = f"{days}.{text}"
    if time % TICKS_PER_SECOND:
        text += f".{time % TICKS_PER_SECOND:07}"
    return f"-{text}" if ticks < 0 else text
