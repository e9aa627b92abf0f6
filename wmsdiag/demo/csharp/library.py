"""The part of the .NET class library that queries can use, by C# signature.

The first overload that fits is taken. A `string` parameter throws on null, and a `string?` does not.
"""

import calendar
import math
import operator
import re
import sys
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from functools import partial
from types import MappingProxyType
from typing import Any
from uuid import UUID

from wmsdiag.demo import faults
from wmsdiag.demo.csharp.types import DATETIME, NUMBERS, SCALARS
from wmsdiag.demo.csharp.values import (
    DAY,
    HOUR,
    MAX_TICKS,
    MINUTE,
    SECOND,
    compare,
    fit,
    format_date,
    moment,
    ticks,
)
from wmsdiag.demo.model import NOW

Library = Mapping[str, Callable[..., Any]]

_UNITS = (("Days", DAY), ("Hours", HOUR), ("Minutes", MINUTE), ("Seconds", SECOND), ("Milliseconds", 10_000))


def _recase(change: Callable[[str], str], text: str) -> str:
    """Changes the case of a text as .NET does, one character to one, so ß stays ß."""
    characters = []
    for char in text:
        changed = change(char)
        characters.append(changed if len(changed) == 1 else char)
    return "".join(characters)


def _compared(function: Callable[[Any, Any], Any], one: str | None, other: str | None, ignore_case: bool) -> Any:
    """Applies a function of two texts under a StringComparison. Every culture compares as Ordinal does."""
    if ignore_case:
        one, other = (text and _recase(str.upper, text) for text in (one, other))
    return function(one, other)


def _format_number(number: float | Decimal, pattern: str) -> str:
    """The standard formats D, F and N, in the invariant culture."""
    if not (match := re.fullmatch(r"([DFN])(\d{0,2})", pattern.upper())):
        raise faults.unsupported(pattern)
    kind, digits = match.groups()
    if kind == "D":
        if not isinstance(number, int):
            raise ValueError(pattern)
        return ("-" if number < 0 else "") + str(abs(number)).zfill(int(digits or 0))
    rounded = Decimal(str(number)).quantize(Decimal(1).scaleb(-int(digits or 2)), ROUND_HALF_UP, Context(prec=500))
    return format(rounded or abs(rounded), ",f" if kind == "N" else "f")


def _substring(text: str, start: int, length: int | None = None) -> str:
    end = len(text) if length is None else start + length
    if not 0 <= start <= end <= len(text):
        raise faults.out_of_range()
    return text[start:end]


def _replace(text: str, old: str, new: str | None) -> str:
    if not old:
        raise faults.DotNetError("ArgumentException", "La chaîne ne peut pas être de longueur nulle.")
    return text.replace(old, new or "")


def _date(year: int, month: int, day: int, hour: int = 0, minute: int = 0, second: int = 0, milli: int = 0) -> int:
    try:
        return ticks(datetime(year, month, day, hour, minute, second, milli * 1000))
    except ValueError:
        raise faults.out_of_range() from None


def _span(days: int, hours: int, minutes: int, seconds: int, milli: int = 0) -> int:
    return days * DAY + hours * HOUR + minutes * MINUTE + seconds * SECOND + milli * 10_000


def _add_months(start: int, months: int) -> int:
    at = moment(start)
    year, month = divmod(at.year * 12 + at.month - 1 + months, 12)
    return _date(year, month + 1, min(at.day, calendar.monthrange(year, month + 1)[1])) + start % DAY


def _duration(unit: int, amount: float) -> int:
    """An amount of a unit in ticks. The .NET Framework rounds it to whole milliseconds."""
    return int(amount * (unit // 10_000) + math.copysign(0.5, amount)) * 10_000


def _add(unit: int, start: int, amount: float) -> Any:
    return fit(DATETIME, start + _duration(unit, amount))


def _round(number: Decimal, places: int = 0) -> Decimal:
    if not 0 <= places <= 28:
        raise faults.out_of_range()
    rounded = number.quantize(Decimal(1).scaleb(-places), context=Context(prec=60))
    return number if -int(number.as_tuple().exponent) <= places else rounded


def _date_part(name: str, value: int) -> Any:
    return getattr(moment(value), name.lower())


INSTANCE: Library = MappingProxyType(
    {
        "int string.Length": lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
        **{f"bool string.Contains({part})": operator.contains for part in ("string", "char")},
        "bool string.StartsWith(string)": str.startswith,
        "bool string.EndsWith(string)": str.endswith,
        **{f"int string.IndexOf({part})": str.find for part in ("string", "char", "string,int", "char,int")},
        "bool string.Equals(string?,StringComparison)": partial(_compared, operator.eq),
        "bool string.Contains(string,StringComparison)": partial(_compared, operator.contains),
        "bool string.StartsWith(string,StringComparison)": partial(_compared, str.startswith),
        "bool string.EndsWith(string,StringComparison)": partial(_compared, str.endswith),
        "int string.IndexOf(string,StringComparison)": partial(_compared, str.find),
        **{f"string {type_}.ToString(string)": _format_number for type_ in NUMBERS},
        "string string.Substring(int)": _substring,
        "string string.Substring(int,int)": _substring,
        "string string.Replace(string,string?)": _replace,
        "string string.Replace(char,char)": _replace,
        "string string.ToLower()": partial(_recase, str.lower),
        "string string.ToUpper()": partial(_recase, str.upper),
        **{f"string string.Trim({char})": str.strip for char in ("", "char")},
        **{f"string string.TrimStart({char})": str.lstrip for char in ("", "char")},
        **{f"string string.TrimEnd({char})": str.rstrip for char in ("", "char")},
        **{f"bool {type_}.Equals({type_}?)": operator.eq for type_ in SCALARS},
        **{f"int {type_}.CompareTo({type_}?)": compare for type_ in SCALARS},
        **{
            f"int DateTime.{name}": partial(_date_part, name)
            for name in ("Year", "Month", "Day", "Hour", "Minute", "Second")
        },
        "int DateTime.Millisecond": lambda value: value % SECOND // 10_000,
        "int DateTime.DayOfYear": lambda value: moment(value).timetuple().tm_yday,
        "int DateTime.DayOfWeek": lambda value: moment(value).isoweekday() % 7,
        "long DateTime.Ticks": int,
        "DateTime DateTime.Date": lambda value: value - value % DAY,
        "TimeSpan DateTime.TimeOfDay": lambda value: value % DAY,
        "string DateTime.ToString(string)": format_date,
        "DateTime DateTime.AddYears(int)": lambda start, years: _add_months(start, 12 * years),
        "DateTime DateTime.AddMonths(int)": _add_months,
        **{f"DateTime DateTime.Add{name}(double)": partial(_add, unit) for name, unit in _UNITS},
        "DateTime DateTime.AddTicks(long)": lambda start, count: fit(DATETIME, start + count),
        "long TimeSpan.Ticks": int,
        "int TimeSpan.Days": lambda span: int(span / DAY),
        "int TimeSpan.Hours": lambda span: int(math.fmod(span / HOUR, 24)),
        "int TimeSpan.Minutes": lambda span: int(math.fmod(span / MINUTE, 60)),
        **{f"double TimeSpan.Total{name}": partial(operator.mul, 1 / unit) for name, unit in _UNITS},
    }
)

STATIC: Library = MappingProxyType(
    {
        "string string.Empty": str,
        "bool string.IsNullOrEmpty(string?)": operator.not_,
        "bool string.IsNullOrWhiteSpace(string?)": lambda text: not text or text.isspace(),
        "int string.Compare(string?,string?)": compare,
        "int string.Compare(string?,string?,StringComparison)": partial(_compared, compare),
        "bool string.Equals(string?,string?)": operator.eq,
        "bool string.Equals(string?,string?,StringComparison)": partial(_compared, operator.eq),
        # At run time a StringComparison is whether it ignores case.
        **{
            f"StringComparison StringComparison.{culture}{case}": partial(bool, case)
            for culture in ("Ordinal", "InvariantCulture", "CurrentCulture")
            for case in ("", "IgnoreCase")
        },
        "int int.MinValue": lambda: -(2**31),
        "int int.MaxValue": lambda: 2**31 - 1,
        **{f"{type_} {type_}.MinValue": lambda: -(2**63) for type_ in ("long", "TimeSpan")},
        **{f"{type_} {type_}.MaxValue": lambda: 2**63 - 1 for type_ in ("long", "TimeSpan")},
        "decimal decimal.MinValue": lambda: Decimal(1 - 2**96),
        "decimal decimal.MaxValue": lambda: Decimal(2**96 - 1),
        "double double.MinValue": lambda: -sys.float_info.max,
        "double double.MaxValue": lambda: sys.float_info.max,
        "Guid Guid.Empty": int,
        "Guid Guid.new()": int,
        **{f"Guid Guid.{name}(string)": lambda text: UUID(text.strip()).int for name in ("new", "Parse")},
        "DateTime DateTime.Now": lambda: ticks(NOW),
        "DateTime DateTime.UtcNow": lambda: ticks(NOW),
        "DateTime DateTime.Today": lambda: ticks(NOW) // DAY * DAY,
        "DateTime DateTime.MinValue": int,
        "DateTime DateTime.MaxValue": lambda: MAX_TICKS,
        "DateTime DateTime.Parse(string)": lambda text: ticks(datetime.fromisoformat(text.strip())),
        "DateTime DateTime.new()": int,
        "DateTime DateTime.new(long)": partial(fit, DATETIME),
        **{f"DateTime DateTime.new({','.join(['int'] * count)})": _date for count in (3, 6, 7)},
        "DateTimeOffset DateTimeOffset.new(long,TimeSpan)": lambda clock, offset: fit(DATETIME, clock - offset),
        "TimeSpan TimeSpan.Zero": int,
        **{f"TimeSpan TimeSpan.From{name}(double)": partial(_duration, unit) for name, unit in _UNITS},
        **{f"TimeSpan TimeSpan.{name}(long)": int for name in ("new", "FromTicks")},
        "TimeSpan TimeSpan.new(int,int,int)": partial(_span, 0),
        **{f"TimeSpan TimeSpan.new({','.join(['int'] * count)})": _span for count in (4, 5)},
        **{f"{type_} Math.Abs({type_})": abs for type_ in NUMBERS},
        **{f"{type_} Math.Min({type_},{type_})": min for type_ in NUMBERS},
        **{f"{type_} Math.Max({type_},{type_})": max for type_ in NUMBERS},
        "decimal Math.Round(decimal)": _round,
        "decimal Math.Round(decimal,int)": _round,
        "decimal Math.Floor(decimal)": lambda number: number.to_integral_value(ROUND_FLOOR),
        "decimal Math.Ceiling(decimal)": lambda number: number.to_integral_value(ROUND_CEILING),
        "double Math.Round(double)": lambda number: round(number, 0),
        "double Math.Round(double,int)": round,
        "double Math.Floor(double)": lambda number: float(math.floor(number)),
        "double Math.Ceiling(double)": lambda number: float(math.ceil(number)),
    }
)
