"""Turns names and values into C#. Nothing else may put outside text into an expression."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any
from uuid import UUID

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Numeral, clip, compact
from wmsdiag.linq.tables import IDENTIFIER, Field

GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_DATE = re.compile(r"(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?:(?<=:\d\d:\d\d)\.(\d{1,7}))?(Z|[+-]\d\d:\d\d)?")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_RESERVED = (
    "abstract as base bool break byte case catch char checked class const continue decimal default delegate do "
    "double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface "
    "internal is lock long namespace new null object operator out override params private protected public readonly "
    "ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint "
    "ulong unchecked unsafe ushort using virtual void volatile while"
)


class Kind(StrEnum):
    """The .NET type names, in lower case, that take one kind of literal."""

    TEXT = "string"
    GUID = "guid"
    DATE = "datetime date"
    MOMENT = "datetimeoffset"
    INTEGER = "int32 int64 int16 byte uint16 uint32 int long short integer"
    DECIMAL = "decimal"
    DOUBLE = "double"
    SINGLE = "single float"
    BOOLEAN = "boolean bool"
    OTHER = ""


def kind_of(data_type: str | None) -> Kind:
    bare = re.sub(r"system\.|nullable(`1)?|[<>?]|^\[|(?<!\[)\]$", "", (data_type or "").lower()).strip("[")
    return next((kind for kind in Kind if bare in kind.split()), Kind.OTHER)


def infer_type(value: Any) -> str | None:
    """The likeliest .NET type of a JSON value."""
    if isinstance(value, str):
        if GUID.fullmatch(value):
            return "Guid"
        if _DATE.fullmatch(value):
            return "DateTime"
        return "String"
    if isinstance(value, bool):
        return "Boolean"
    return "Decimal" if isinstance(value, int | float) else None


def name(identifier: str) -> str:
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
    write, wanted = _writer(kind)
    try:
        return write(value)
    except ValueError:
        message = f"{field.name} is of type {field.data_type or 'unknown'}, so {clip(compact(value), 80)} does not fit"
        raise ToolError("invalid_argument", f"{message}. Give {wanted}.") from None


def _writer(kind: Kind) -> tuple[Callable[[Any], str], str]:
    match kind:
        case Kind.GUID:
            return _guid, "a GUID such as 3f2504e0-4f89-41d3-9a0c-0305e82c3301"
        case Kind.DATE:
            return _date, "2026-08-24 or 2026-08-24T09:15:00, in the clock time that rows show and without an offset"
        case Kind.INTEGER:
            return _integer, "a whole number"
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


def _date(value: Any) -> str:
    match = _DATE.fullmatch(as_text(value))
    if not match or match[3] not in (None, "Z", "+00:00"):
        raise ValueError(value)
    parts = ", ".join(map(str, datetime.fromisoformat(match[1]).timetuple()[:6]))
    ticks = int((match[2] or "").ljust(7, "0"))
    if ticks:
        return f"new DateTime({parts}).AddTicks({ticks})"
    return f"new DateTime({parts})"


def _moment(value: Any) -> str:
    match = _DATE.fullmatch(as_text(value))
    if not match or not match[3]:
        raise ValueError(value)
    offset = datetime.fromisoformat(f"2000-01-01T00:00{match[3]}").utcoffset() or timedelta()
    local = _date(match[0].removesuffix(match[3]))
    return f"new DateTimeOffset({local}, TimeSpan.FromMinutes({offset // timedelta(minutes=1)}))"


def _number(value: Any) -> Decimal:
    spelling = repr(value) if isinstance(value, float) else as_text(value).strip()
    if not _NUMBER.fullmatch(spelling):
        raise ValueError(value)
    return Decimal(spelling)


def _integer(value: Any) -> str:
    number = _number(value)
    if number != int(number) or not -(2**63) <= number < 2**63:
        raise ValueError(value)
    return str(int(number))


def _decimal(value: Any) -> str:
    digits = f"{_number(value):f}"
    if len(digits.lstrip("-0").replace(".", "")) > 28:
        raise ValueError(value)
    return f"{digits}m"


def _boolean(value: Any) -> str:
    if str(value).lower() not in ("true", "false"):
        raise ValueError(value)
    return str(value).lower()
