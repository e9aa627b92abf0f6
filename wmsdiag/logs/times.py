"""Reads the time stamps of log entries.

A time is text, `YYYY-MM-DDTHH:MM:SS.ffffff`, so that times compare as they are. Zones are ignored.
"""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache
from types import MappingProxyType

# English, Spanish, French and German, by their first three letters.
_MONTH_NAMES = ("jan ene", "feb fev", "mar", "apr abr avr", "may mai", "jun", "jul", "aug ago", "sep", "oct okt", "nov")
_MONTHS = MappingProxyType(
    {name.encode(): number for number, names in enumerate((*_MONTH_NAMES, "dec dic dez"), 1) for name in names.split()}
)
_CLOCK = rb"(?:[01]?\d|2[0-3]) (?: :[0-5]\d (?: :[0-5]\d )? | \.[0-5]\d\.[0-5]\d ) (?!\d)"
# For a verbose pattern.
STAMP = (
    rb"""
    (?P<date> [12]\d{3} [-/.] \d\d? [-/.] \d\d?
            | \d\d? [-/.] \d\d? [-/.] [12]\d{3}
            | 20\d{6}
            | (?:[A-Z][a-z]{2},?[ ])? (?: \d\d? [-/ ] [A-Za-z]{3,9} \.? [-/ ] [12]\d{3}
                                        | [A-Z][a-z]{2,8} [ ]{1,2} \d\d? (?: ,?[ ][12]\d{3} | (?P<ctime>) ) ) )
    [ T_|;,\t:-]{1,3} (?P<clock> %s ) (?: [.,:] (?P<fraction>\d+) )?
    (?: (?:[ ]|\xc2?\xa0|\xe2\x80\xaf)? (?P<half>[AaPp]) \.? (?:[ ]|\xc2?\xa0)? [Mm]\b \.? )?
    (?(ctime) [ ] (?P<year>[12]\d{3}) )
    (?P<zone> Z | [ ]?[+-]\d\d:?\d\d\b | [ ](?:UTC|GMT)\b )?
    """
    % _CLOCK
)
_STAMP = re.compile(STAMP, re.VERBOSE)


def time_of(stamp: re.Match[bytes], day_first: bool) -> str | None:
    """The time of a match of STAMP, or None if there is no such day."""
    written, clock, fraction, half, year = stamp.group("date", "clock", "fraction", "half", "year")
    day = day_of(written + b" " + year if year else written, day_first)
    if day is None:
        return None
    if half or clock[5:6] != b":":
        clock = _on_24_hours(clock, half)
    return (b"%sT%s.%s" % (day, clock, (fraction or b"")[:6].ljust(6, b"0"))).decode()


def find_time(text: bytes, day_first: bool) -> str | None:
    stamp = _STAMP.search(text)
    return time_of(stamp, day_first) if stamp else None


@lru_cache(maxsize=1024)
def day_of(written: bytes, day_first: bool) -> bytes | None:
    """`day_first` decides only where both orders give a date."""
    numbers = [int(each) for each in re.findall(rb"\d+", written)]
    if names := re.findall(rb"[a-z]{3,}", written.lower()):
        readings = [(numbers[1], _MONTHS.get(names[-1][:3], 0), numbers[0])]
    elif written.isdigit():
        readings = [(int(written[:4]), int(written[4:6]), int(written[6:]))]
    elif written[:4].isdigit():
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        first, second, year = numbers
        readings = [(year, second, first), (year, first, second)]
        if not day_first:
            readings.reverse()
    for reading in readings:
        try:
            return date(*reading).isoformat().encode()
        except ValueError:
            continue
    return None


def as_time(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds")


def shifted(time: str, by: timedelta) -> str:
    return as_time(datetime.fromisoformat(time) + by)


def between(earlier: str, later: str) -> timedelta:
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier)


def _on_24_hours(clock: bytes, half: bytes | None) -> bytes:
    hour, minute, second = [*map(int, re.split(rb"[:.]", clock)), 0][:3]
    if half:
        hour %= 12
        if half in b"Pp":
            hour += 12
    return b"%02d:%02d:%02d" % (hour, minute, second)
