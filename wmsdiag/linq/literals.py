"""Turns names and values into C#. Nothing else may put outside text into an expression."""

import re
from collections.abc import Callable
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Numeral, clip, compact
from wmsdiag.linq import dates
from wmsdiag.linq.dates import Moment
from wmsdiag.linq.tables import IDENTIFIER, Field

GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_RESERVED = (
    "abstract as base bool break byte case catch char checked class const continue decimal default delegate do "
    "double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface "
    "internal is lock long namespace new null object operator out override params private protected public readonly "
    "ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint "
    "ulong unchecked unsafe ushort using virtual void volatile while"
)


class Kind(StrEnum):
    """A kind of literal. Its value lists, in lower case, the names of the .NET types that take it."""

    TEXT = "string"
    GUID = "guid"
    DATE = "datetime date"
    MOMENT = "datetimeoffset"
    INTEGER = "int32 int64 int16 byte uint16 uint32 int long short integer sbyte ushort uint"
    UNSIGNED = "uint64 ulong"
    DURATION = "timespan"
    DECIMAL = "decimal"
    DOUBLE = "double"
    SINGLE = "single float"
    BOOLEAN = "boolean bool"
    OTHER = ""


def bare_type(data_type: str | None) -> str:
    """Returns a type's name in lower case, without `System.`, its assembly, or whatever marks it as nullable."""
    spelt = re.sub(r"system\.|\s", "", (data_type or "").lower())
    if nullable := re.match(r"nullable(?:`1|\(?of)?[\[<(]*(\w+)(?![\w.]|\[])", spelt):
        spelt = nullable[1]
    return spelt.partition(",")[0].removesuffix("?")


@lru_cache(maxsize=1000)
def kind_of(data_type: str | None) -> Kind:
    bare = bare_type(data_type)
    for kind in Kind:
        if bare in kind.split():
            return kind
    return Kind.OTHER


def infer_type(value: Any) -> str | None:
    """Returns the likeliest .NET type of a JSON value."""
    if isinstance(value, str):
        if GUID.fullmatch(value):
            return "Guid"
        if dates.is_date(value):
            return "DateTime"
        return "String"
    if isinstance(value, bool):
        return "Boolean"
    if isinstance(value, int | float):
        return "Decimal"
    return None


def name(identifier: str) -> str:
    """Writes a table's or a field's name, with an `@` if it is a keyword of C#."""
    if not IDENTIFIER.fullmatch(identifier):
        message = f"{clip(identifier, 80)!r} is not a plain name. Use only letters, digits and underscores."
        raise ToolError("invalid_argument", message)
    return f"@{identifier}" if identifier in _RESERVED.split() else identifier


def string(value: str) -> str:
    """Writes a C# string in printable ASCII, so that no compiler or code page finds a line break or a quote in it."""

    def escape(match: re.Match[str]) -> str:
        if match[0] in '"\\':
            return f"\\{match[0]}"
        units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return "".join(f"\\u{unit}" for unit in units)

    return '"' + re.sub(r'["\\]|[^ -~]', escape, value) + '"'


def literal(field: Field, kind: Kind, value: Any) -> str:
    """Writes a value as a literal of that kind. If it does not fit, the ToolError says what the field takes."""
    write, wanted = _writer(kind)
    try:
        return write(value)
    except ValueError:
        message = f"{field.name} is of type {field.data_type or 'unknown'}, so {clip(compact(value), 80)} does not fit"
        raise ToolError("invalid_argument", f"{message}. Give {wanted}.") from None


def written(kind: Kind, value: Any) -> str:
    """Writes a value as a literal of that kind. Raises ValueError if it does not fit."""
    write, _ = _writer(kind)
    return write(value)


def _writer(kind: Kind) -> tuple[Callable[[Any], str], str]:
    """Returns the function that writes this kind of literal, and the words for the values that it takes."""
    match kind:
        case Kind.GUID:
            return _guid, "a GUID such as 3f2504e0-4f89-41d3-9a0c-0305e82c3301"
        case Kind.DATE:
            return _date, "2026-08-24 or 2026-08-24T09:15:00, in the clock time that rows show"
        case Kind.INTEGER:
            return _integer, "a whole number"
        case Kind.UNSIGNED:
            return partial(_integer, allowed=range(2**64)), "a whole number that is not negative"
        case Kind.DURATION:
            return _duration, "a duration such as 01:30:00, or 2.01:30:00 with days"
        case Kind.DECIMAL:
            return _decimal, "a number of up to 28 digits, with a dot for decimals"
        case Kind.MOMENT:
            return _moment, "a time with its offset, such as 2026-08-24T09:15:00+02:00"
        case Kind.DOUBLE | Kind.SINGLE:
            suffix = "d" if kind is Kind.DOUBLE else "f"
            return lambda value: f"{_number(value):f}{suffix}", "a number, with a dot for decimals"
        case Kind.BOOLEAN:
            return _boolean, "true or false"
        case _:
            return lambda value: string(as_text(value)), "text, in quotes"


def as_text(value: Any) -> str:
    """Returns a value as it was spelt. Raises ValueError if that is lost: 1.1 may have been typed as 1.10."""
    if isinstance(value, Numeral):
        return value.spelling
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value)
    raise ValueError(value)


def _guid(value: Any) -> str:
    return f'new Guid("{UUID(as_text(value))}")'


def clock_time(moment: Moment) -> str:
    # Entity Framework translates these constructors, and no method on what they make.
    if moment.ticks % dates.TICKS_PER_SECOND:
        return f"new DateTime({moment.ticks})"
    at = moment.whole_seconds
    return f"new DateTime({at.year}, {at.month}, {at.day}, {at.hour}, {at.minute}, {at.second})"


def utc_time(ticks: int) -> str:
    return f"new DateTime({ticks}, DateTimeKind.Utc)"


def time_with_offset(moment: Moment) -> str:
    return f"new DateTimeOffset({moment.ticks}, new TimeSpan(0, {moment.offset or 0}, 0))"


def _date(value: Any) -> str:
    return clock_time(dates.parse(as_text(value)))


def _moment(value: Any) -> str:
    moment = dates.parse(as_text(value))
    if moment.offset is None and not moment.is_day:
        raise ValueError(value)
    return time_with_offset(moment)


def _duration(value: Any) -> str:
    return f"new TimeSpan({dates.parse_duration(as_text(value))})"


def _number(value: Any) -> Decimal:
    spelling = repr(value) if isinstance(value, float) else as_text(value).strip()
    if not _NUMBER.fullmatch(spelling):
        raise ValueError(value)
    return Decimal(spelling)


def _integer(value: Any, allowed: range = range(-(2**63), 2**63)) -> str:
    number = _number(value)
    if number != int(number) or int(number) not in allowed:
        raise ValueError(value)
    return str(int(number))


def _decimal(value: Any) -> str:
    digits = f"{_number(value):f}"
    # A decimal is 96 bits and a scale, so some have 29 digits.
    unscaled = abs(int(digits.replace(".", "")))
    places = len(digits.partition(".")[2].rstrip("0"))
    if unscaled >= 2**96 or places > 28:
        raise ValueError(value)
    return f"{digits}m"


def _boolean(value: Any) -> str:
    if str(value).lower() not in ("true", "false"):
        raise ValueError(value)
    return str(value).lower()
