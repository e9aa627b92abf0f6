"""The part of the .NET class library that queries can use, by C# signature.

The first overload that fits is taken. A `string` parameter throws on null, and a `string?` does not.
"""

import math
import operator
import re
import sys
from collections.abc import Callable, Mapping
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import partial
from types import MappingProxyType
from typing import Any
from uuid import UUID

from wmsdiag.engine.csharp import conversions, times
from wmsdiag.engine.csharp.times import DAY, HOUR, MILLISECOND, MINUTE, SECOND, UNITS
from wmsdiag.engine.csharp.types import (
    DAY_NAMES,
    DECIMAL,
    DOUBLE,
    INT,
    INTEGERS,
    LONG,
    NUMBERS,
    SMALL_INTEGERS,
    UINT,
    Type,
)
from wmsdiag.engine.csharp.values import EXACT, compare, fit
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.linq import dates

Library = Mapping[str, Callable[..., Any]]

# Python would add U+001C to U+001F, one of which separates the fields of a GS1 barcode.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _recase(change: Callable[[str], str], text: str) -> str:
    """Changes the case of a text as .NET does, one character to one, so ß stays ß."""
    whole = change(text)
    # Python also gives a sigma its final form.
    if len(whole) == len(text) and "\N{GREEK SMALL LETTER FINAL SIGMA}" not in whole:
        return whole
    characters = []
    for char in text:
        changed = change(char)
        characters.append(changed if len(changed) == 1 else char)
    return "".join(characters)


def _compared(function: Callable[..., Any], one: str | None, other: str | None, *rest: Any) -> Any:
    """Applies a function to two texts. The last argument is a StringComparison, whose culture is ignored."""
    *positions, ignore_case = rest
    if ignore_case:
        one = one and _recase(str.upper, one)
        other = other and _recase(str.upper, other)
    return function(one, other, *positions)


def _format_number(number: float | Decimal, pattern: str) -> str:
    """Writes a number in the format D, F or N, or a custom one such as `000` or `0.0#`, in the invariant culture."""
    if custom := re.fullmatch(r"(0{1,40})(?:\.(0{0,40})(#{0,40}))?", pattern):
        width, always, optional = map(len, custom.groups(""))
        whole, _, fraction = _format_number(number, f"F{always + optional}").partition(".")
        fraction = fraction.rstrip("0").ljust(always, "0")
        if whole.startswith("-"):
            width += 1
        return f"{whole.zfill(width)}.{fraction}".rstrip(".")
    if not (match := re.fullmatch(r"([DFN])(\d{0,2})", pattern.upper())):
        raise QueryError(Fault.UNSUPPORTED, f'ToString("{pattern}")')
    kind, digits = match.groups()
    if kind == "D":
        if not isinstance(number, int):
            raise ValueError(pattern)
        sign = "-" if number < 0 else ""
        return sign + str(abs(number)).zfill(int(digits or 0))
    last_place = Decimal(1).scaleb(-int(digits or 2))
    rounded = Decimal(str(number)).quantize(last_place, ROUND_HALF_UP, Context(prec=500))
    if not rounded:
        # .NET writes no minus sign before a zero.
        rounded = abs(rounded)
    return format(rounded, ",f" if kind == "N" else "f")


def _code_units(text: str) -> str:
    """Returns the text with one character for each UTF-16 code unit, which is what .NET counts."""
    if text.isascii():
        return text
    _byte_order_mark, *units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")
    return "".join(map(chr, units))


def _end_of(units: str, start: int, length: int | None) -> int:
    end = len(units) if length is None else start + length
    if not 0 <= start <= end <= len(units):
        raise QueryError(Fault.OUT_OF_RANGE)
    return end


def _index_of(text: str, part: str, start: int = 0, length: int | None = None) -> int:
    units = _code_units(text)
    return units.find(_code_units(part), start, _end_of(units, start, length))


def _substring(text: str, start: int, length: int | None = None) -> str:
    units = _code_units(text)
    part = units[start : _end_of(units, start, length)]
    return part.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _absolute(type_: Type, number: Any) -> Any:
    result = EXACT.abs(number) if type_ == DECIMAL else abs(number)
    if type_ in INTEGERS and fit(type_, result) != result:
        raise OverflowError
    return result


def _trim(strip: Callable[[str, str], str], text: str, *characters: str) -> str:
    return strip(text, "".join(characters) or WHITE_SPACE)


def _format_guid(bits: int, pattern: str) -> str:
    guid = UUID(int=bits)
    forms = {"N": guid.hex, "D": str(guid), "B": f"{{{guid}}}", "P": f"({guid})"}
    if pattern.upper() not in forms:
        raise ValueError(pattern)
    return forms[pattern.upper()]


def _replace(text: str, old: str, new: str | None) -> str:
    if not old:
        raise QueryError(Fault.EMPTY_TEXT)
    return text.replace(old, new or "")


def _round(number: Decimal, places: int = 0, midpoint: str = ROUND_HALF_EVEN) -> Decimal:
    if not 0 <= places <= 28:
        raise QueryError(Fault.OUT_OF_RANGE)
    if -int(number.as_tuple().exponent) <= places:
        return number
    return number.quantize(Decimal(1).scaleb(-places), midpoint, EXACT)


def _round_whole(number: Decimal, midpoint: str) -> Decimal:
    return _round(number, 0, midpoint)


def _round_double(number: float, places: int = 0) -> float:
    """Rounds as .NET does. It scales first, so a number just under a half may count as a half."""
    if not 0 <= places <= 15:
        raise QueryError(Fault.OUT_OF_RANGE)
    if abs(number) < 1e16:
        return round(number * 10.0**places, 0) / 10.0**places
    return number


def _whole(round_: Callable[[float], int], number: float) -> float:
    return float(round_(number)) if math.isfinite(number) else number


def _date_part(name: str, ticks: int) -> Any:
    return getattr(dates.clock_of(ticks), name.lower())


def _of_local_time(read: Callable[..., Any], instant: int, *arguments: Any) -> Any:
    return read(times.local(instant), *arguments)


def _new_moment(*parts: int) -> int:
    return times.moment(times.date(*parts[:-1]), parts[-1])


def _of_kind(ticks: int, is_utc: bool) -> int:
    return times.clock(ticks, 0 if is_utc else None)


def _date_of_kind(*parts: Any) -> int:
    return _of_kind(times.date(*parts[:-1]), parts[-1])


def _parse_moment(now: int, text: str) -> int:
    parsed = dates.parse(text.strip())
    if parsed.offset is None:
        return times.with_offset(parsed.ticks, now)
    return times.moment(parsed.ticks, parsed.offset * MINUTE)


def _midnight(ticks: int) -> int:
    return ticks - ticks % DAY


def _repeated(type_: str, count: int) -> str:
    return ",".join([type_] * count)


# What DateTime and DateTimeOffset share. Each takes the ticks of the clock time.
_READINGS: Library = {
    **{f"int {{}}.{name}": partial(_date_part, name) for name in ("Year", "Month", "Day", "Hour", "Minute", "Second")},
    "int {}.Millisecond": lambda ticks: ticks % SECOND // MILLISECOND,
    "int {}.DayOfYear": lambda ticks: dates.clock_of(ticks).timetuple().tm_yday,
    "DayOfWeek {}.DayOfWeek": lambda ticks: dates.clock_of(ticks).isoweekday() % 7,
    "long {}.Ticks": int,
    "TimeSpan {}.TimeOfDay": lambda ticks: ticks % DAY,
    "string {}.ToString(string)": times.formatted,
}
_CHANGES: Library = {
    "AddYears(int)": lambda start, years: times.add_months(start, 12 * years),
    "AddMonths(int)": times.add_months,
    **{f"Add{name}(double)": partial(times.add, unit) for name, unit in UNITS},
    "AddTicks(long)": operator.add,
}
_SPANS = ("", ",int", ",int,int")
_TRIMS = (("Trim", str.strip), ("TrimStart", str.lstrip), ("TrimEnd", str.rstrip))

INSTANCE: Library = MappingProxyType(
    {
        "int string.Length": lambda text: len(_code_units(text)),
        **{f"bool string.Contains({part})": operator.contains for part in ("string", "char")},
        "bool string.StartsWith(string)": str.startswith,
        "bool string.EndsWith(string)": str.endswith,
        **{f"int string.IndexOf({part}{span})": _index_of for part in ("string", "char") for span in _SPANS},
        "bool string.Equals(string?,StringComparison)": partial(_compared, operator.eq),
        "bool string.Contains(string,StringComparison)": partial(_compared, operator.contains),
        "bool string.StartsWith(string,StringComparison)": partial(_compared, str.startswith),
        "bool string.EndsWith(string,StringComparison)": partial(_compared, str.endswith),
        **{f"int string.IndexOf(string{span},StringComparison)": partial(_compared, _index_of) for span in _SPANS},
        **{f"string {type_}.ToString(string)": _format_number for type_ in (*NUMBERS, *SMALL_INTEGERS, UINT)},
        "string Guid.ToString(string)": _format_guid,
        "string string.Substring(int)": _substring,
        "string string.Substring(int,int)": _substring,
        "string string.Replace(string,string?)": _replace,
        "string string.Replace(char,char)": _replace,
        "string string.ToLower()": partial(_recase, str.lower),
        "string string.ToUpper()": partial(_recase, str.upper),
        **{
            f"string string.{name}({_repeated('char', count)})": partial(_trim, strip)
            for name, strip in _TRIMS
            for count in range(6)
        },
        **{signature.format("DateTime"): read for signature, read in _READINGS.items()},
        **{signature.format("DateTimeOffset"): partial(_of_local_time, read) for signature, read in _READINGS.items()},
        **{f"DateTime DateTime.{name}": partial(times.on_clock, change) for name, change in _CHANGES.items()},
        **{
            f"DateTimeOffset DateTimeOffset.{name}": partial(times.on_moment, change)
            for name, change in _CHANGES.items()
        },
        "DateTime DateTime.Date": partial(times.on_clock, _midnight),
        "DateTime DateTimeOffset.Date": partial(_of_local_time, _midnight),
        "DateTime DateTimeOffset.DateTime": times.local,
        "DateTime DateTimeOffset.UtcDateTime": lambda instant: times.clock(instant, 0),
        "long DateTimeOffset.UtcTicks": int,
        "TimeSpan DateTimeOffset.Offset": times.offset_ticks,
        "long TimeSpan.Ticks": int,
        "int TimeSpan.Days": partial(times.span_part, DAY, 2**31),
        "int TimeSpan.Hours": partial(times.span_part, HOUR, 24),
        "int TimeSpan.Minutes": partial(times.span_part, MINUTE, 60),
        "int TimeSpan.Seconds": partial(times.span_part, SECOND, 60),
        "int TimeSpan.Milliseconds": partial(times.span_part, MILLISECOND, 1000),
        **{f"double TimeSpan.Total{name}": partial(operator.mul, 1 / unit) for name, unit in UNITS},
    }
)

# The static members that depend on the server's clock or its zone. Each takes the time now first.
CLOCK: Library = MappingProxyType(
    {
        "DateTime DateTime.Now": lambda now: now,
        "DateTime DateTime.UtcNow": times.utc,
        "DateTime DateTime.Today": partial(times.on_clock, _midnight),
        "DateTime DateTime.Parse(string)": times.parse,
        "DateTimeOffset DateTimeOffset.Now": lambda now: times.with_offset(now, now),
        "DateTimeOffset DateTimeOffset.UtcNow": lambda now: times.moment(times.utc(now), 0),
        "DateTimeOffset DateTimeOffset.Parse(string)": _parse_moment,
        "DateTimeOffset DateTimeOffset.new(DateTime)": lambda now, time: times.with_offset(time, now),
    }
)

STATIC: Library = MappingProxyType(
    {
        "string string.Empty": str,
        "bool string.IsNullOrEmpty(string?)": operator.not_,
        "bool string.IsNullOrWhiteSpace(string?)": lambda text: not (text or "").strip(WHITE_SPACE),
        "int string.Compare(string?,string?)": compare,
        **{
            f"int string.Compare(string?,string?,{ignore_case})": partial(_compared, compare)
            for ignore_case in ("StringComparison", "bool")
        },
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
        "int DateTime.Compare(DateTime,DateTime)": compare,
        "DateTime DateTime.MinValue": int,
        "DateTime DateTime.MaxValue": lambda: dates.MAX_TICKS,
        "DateTime DateTime.new()": int,
        "DateTime DateTime.new(long)": times.checked,
        **{f"DateTime DateTime.new({_repeated('int', count)})": times.date for count in (3, 6, 7)},
        # At run time a DateTimeKind is whether it is Utc.
        "DateTimeKind DateTimeKind.Utc": lambda: True,
        "DateTimeKind DateTimeKind.Unspecified": lambda: False,
        "DateTime DateTime.new(long,DateTimeKind)": _of_kind,
        "DateTime DateTime.SpecifyKind(DateTime,DateTimeKind)": _of_kind,
        **{f"DateTime DateTime.new({_repeated('int', count)},DateTimeKind)": _date_of_kind for count in (6, 7)},
        **{f"DayOfWeek DayOfWeek.{name}": partial(int, number) for number, name in enumerate(DAY_NAMES)},
        **{
            f"{type_} {type_}.Parse(string)": partial(conversions.parse, type_)
            for type_ in (INT, LONG, DECIMAL, DOUBLE)
        },
        **{f"DateTimeOffset DateTimeOffset.{name}": partial(times.moment, 0, 0) for name in ("new()", "MinValue")},
        "DateTimeOffset DateTimeOffset.MaxValue": partial(times.moment, dates.MAX_TICKS, 0),
        **{f"DateTimeOffset DateTimeOffset.new({time},TimeSpan)": times.moment for time in ("long", "DateTime")},
        **{f"DateTimeOffset DateTimeOffset.new({_repeated('int', count)},TimeSpan)": _new_moment for count in (6, 7)},
        **{f"TimeSpan TimeSpan.{name}": int for name in ("Zero", "new()", "new(long)", "FromTicks(long)")},
        **{f"TimeSpan TimeSpan.From{name}(double)": partial(times.duration, unit) for name, unit in UNITS},
        "TimeSpan TimeSpan.new(int,int,int)": partial(times.span, 0),
        **{f"TimeSpan TimeSpan.new({_repeated('int', count)})": times.span for count in (4, 5)},
        **{f"{type_} Math.Abs({type_})": partial(_absolute, type_) for type_ in NUMBERS},
        **{f"{type_} Math.Min({type_},{type_})": min for type_ in NUMBERS},
        **{f"{type_} Math.Max({type_},{type_})": max for type_ in NUMBERS},
        **{
            f"decimal {owner}.Round(decimal{rest})": _round
            for owner in ("Math", "decimal")
            for rest in ("", ",int", ",int,MidpointRounding")
        },
        **{f"decimal {owner}.Round(decimal,MidpointRounding)": _round_whole for owner in ("Math", "decimal")},
        "MidpointRounding MidpointRounding.ToEven": lambda: ROUND_HALF_EVEN,
        "MidpointRounding MidpointRounding.AwayFromZero": lambda: ROUND_HALF_UP,
        "decimal decimal.Zero": Decimal,
        "decimal Math.Floor(decimal)": lambda number: number.to_integral_value(ROUND_FLOOR),
        "decimal Math.Ceiling(decimal)": lambda number: number.to_integral_value(ROUND_CEILING),
        "decimal Math.Truncate(decimal)": lambda number: number.to_integral_value(ROUND_DOWN),
        "double Math.Truncate(double)": partial(_whole, math.trunc),
        "double Math.Round(double)": _round_double,
        "double Math.Round(double,int)": _round_double,
        "double Math.Floor(double)": partial(_whole, math.floor),
        "double Math.Ceiling(double)": partial(_whole, math.ceil),
    }
)
