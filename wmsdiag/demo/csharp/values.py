"""How .NET holds, compares and prints values."""

import json
import math
import re
from datetime import datetime, timedelta
from decimal import Context, Decimal
from typing import Any
from uuid import UUID

from wmsdiag.demo import faults
from wmsdiag.demo.csharp.types import (
    DATETIME,
    DATETIMEOFFSET,
    DECIMAL,
    DOUBLE,
    ENUMERATION,
    GUID,
    INT,
    LONG,
    TIMESPAN,
    Type,
)
from wmsdiag.demo.model import VisitStatus

SECOND = 10_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
MAX_TICKS = 3_155_378_975_999_999_999


def ticks(moment: datetime) -> int:
    return (moment.replace(tzinfo=None) - datetime.min) // timedelta(microseconds=1) * 10


def moment(count: int) -> datetime:
    return datetime.min + timedelta(microseconds=count // 10)


def fit(type_: Type, number: Any) -> Any:
    """The number as the type holds it: integers wrap around, and a decimal has 96 bits and at most 28 places."""
    if type_ in (INT, LONG):
        half = 2**31 if type_ == INT else 2**63
        return (int(number) + half) % (2 * half) - half
    if type_ == DATETIME and not 0 <= number <= MAX_TICKS:
        raise faults.out_of_range()
    if type_ != DECIMAL:
        return number
    exact = Context(prec=60)
    for places in range(min(max(-number.as_tuple().exponent, 0), 28), -1, -1):
        digits = round(number.scaleb(places, exact))
        if abs(digits) < 2**96:
            return Decimal(digits).scaleb(-places, exact)
    raise OverflowError


def sort_key(value: Any) -> tuple[bool, Any]:
    """Returns a key that sorts as .NET does: null comes first, and strings go by UTF-16 code unit."""
    if isinstance(value, str):
        return True, value.encode("utf-16-be", "surrogatepass")
    return value is not None, value


def compare(left: Any, right: Any) -> int:
    if sort_key(left) > sort_key(right):
        return 1
    if sort_key(left) < sort_key(right):
        return -1
    return 0


def identity(value: Any) -> Any:
    """Something hashable that is equal where .NET's Equals is true."""
    if isinstance(value, dict):
        return tuple(map(identity, value.values()))
    return value


def to_string(type_: Type, value: Any) -> str:
    if value is None:
        return ""
    if type_.plain == DATETIME:
        return format_date(value, "MM/dd/yyyy HH:mm:ss")
    if type_.plain == DATETIMEOFFSET:
        return format_date(value, "MM/dd/yyyy HH:mm:ss +00:00")
    if type_.plain == ENUMERATION:
        return VisitStatus(value).name
    if type_.plain == DOUBLE:
        return f"{value:.15G}"
    return f"{value:f}" if isinstance(value, Decimal) else str(export(type_, value))


def format_date(value: int, pattern: str) -> str:
    at = moment(value)
    parts = {"y": at.year, "M": at.month, "d": at.day, "H": at.hour, "m": at.minute, "s": at.second}
    return re.sub("yyyy|MM|dd|HH|mm|ss", lambda match: f"{parts[match[0][0]]:0{len(match[0])}}", pattern)


def load(type_: Type, value: Any) -> Any:
    """A stored value as queries hold it."""
    if isinstance(value, datetime):
        return ticks(value)
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1) * 10
    if type_.plain == GUID and value is not None:
        return UUID(str(value)).int
    if type_.plain == DECIMAL and value is not None:
        return Decimal(str(value))
    return value


def export(type_: Type, value: Any) -> Any:
    """A query's value as Json.NET writes it."""
    if value is None:
        return None
    if type_.element:
        return [export(type_.element, element) for element in value]
    if isinstance(value, dict):
        return {name: export(member, value[name]) for name, member in type_.members}
    if type_.plain == DATETIME:
        return moment(value).isoformat(timespec="seconds") + f".{value % SECOND:07}".rstrip(".0")
    if type_.plain == DATETIMEOFFSET:
        return f"{export(DATETIME, value)}+00:00"
    if type_.plain == TIMESPAN:
        days, time = divmod(abs(value), DAY)
        text = format_date(time, "HH:mm:ss")
        if days:
            text = f"{days}.{text}"
        if time % SECOND:
            text += f".{time % SECOND:07}"
        return f"-{text}" if value < 0 else text
    return UUID(int=value) if type_.plain == GUID else value


def to_json(value: object) -> str:
    """JSON in which a decimal keeps every digit, which the json module cannot write."""
    match value:
        case dict():
            return "{" + ",".join(f"{to_json(key)}:{to_json(item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ",".join(map(to_json, value)) + "]"
        case Decimal():
            return f"{value:f}"
        case float() if not math.isfinite(value):
            return f'"{json.dumps(value)}"'
    return json.dumps(value, ensure_ascii=False, default=str)
