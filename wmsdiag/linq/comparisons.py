"""Writes the comparison of a field with a value, in a form that means the same to every known LINQ provider."""

import re
import struct
from types import MappingProxyType
from typing import Any

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.linq import dates, literals, text_matches
from wmsdiag.linq.literals import Kind, infer_type, kind_of, literal
from wmsdiag.linq.tables import Field

_SYMBOLS = MappingProxyType({"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="})
_TICKS_PER_MILLISECOND = dates.TICKS_PER_SECOND // 1000
_THIRD_OF_A_MILLISECOND = _TICKS_PER_MILLISECOND // 3
_LARGEST_SINGLE = 3.4e38


def member_of(field: Field, row: str = "x") -> str:
    return f"{row}.{literals.name(field.name)}"


def comparison(field: Field, operator: str, value: Any, row: str = "x") -> str:
    """Compares a field of a row with a caller's value. Raises `invalid_argument` if the value does not fit."""
    member = member_of(field, row)
    kind = _kind_compared(field, operator, value)
    if is_null(field, operator, value):
        if operator not in ("eq", "ne"):
            raise ToolError("invalid_argument", f"{field.name}: {operator} cannot compare with null. Use eq or ne.")
        return f"{member} {_SYMBOLS[operator]} null"
    if kind is Kind.OTHER and is_integer(value) and operator in _SYMBOLS:
        return f"(long?){member} {_SYMBOLS[operator]} {literal(field, Kind.INTEGER, value)}"
    if not _applies(operator, kind):
        message = f"{field.name} is of type {field.data_type}, which {operator} does not apply to. Use eq, ne or in."
        raise ToolError("invalid_argument", message)
    operand = literal(field, kind, value)
    if kind in (Kind.DATE, Kind.MOMENT) and (on_day := _day_comparison(field, kind, operator, value, row)):
        return on_day
    if operator in ("eq", "ne") and re.fullmatch(r"null|\[.*]", str(value)):
        advice = "For no value send a real null, and for a list use the op `in`."
        current_call.get().warn("text_compared", f"{field.name} was compared with the text {operand}. {advice}")
    # A type we have no literal for, such as an enumeration, is compared by its name.
    subject = f"{member}.ToString()" if kind is Kind.OTHER else member
    if operator in text_matches.METHODS:
        return f"{member} != null && {text_matches.write(subject, operator, operand, str(value))}"
    if kind is Kind.OTHER:
        return f"{subject} {_SYMBOLS[operator]} {operand}"
    if kind is Kind.TEXT and operator not in ("eq", "ne"):
        return f"{member} != null && string.Compare({member}, {operand}) {_SYMBOLS[operator]} 0"
    return exact_comparison(field, kind, operator, value, row)


def is_null(field: Field, operator: str, value: Any) -> bool:
    """Returns True if a filter's value means null. Some clients send "null", which only a text could really hold."""
    return value is None or (value == "null" and _kind_compared(field, operator, value) is not Kind.TEXT)


def exact_comparison(field: Field, kind: Kind, operator: str, value: Any, row: str = "x") -> str:
    """Compares a field with a value that a row shows, even where the database holds a slightly different one."""
    member = member_of(field, row)
    operand = literal(field, kind, value)
    plain = f"{member} {_SYMBOLS[operator]} {operand}"
    stored = None
    if kind is Kind.SINGLE:
        stored = _stored_single(float(operand.removesuffix("f")))
    elif kind is Kind.DATE:
        stored = _stored_datetime(dates.parse(value), operator)
    if stored is None:
        return plain
    low, high = stored
    if operator in ("eq", "ge", "le"):
        return f"({plain} || ({member} >= {low} && {member} <= {high}))"
    outside = f"{member} < {low} || {member} > {high}"
    if operator == "ne":
        outside = f"{member} == null || {outside}"
    return f"({plain} && ({outside}))"


def is_integer(value: Any) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+", str(value)))


def _kind_compared(field: Field, operator: str, value: Any) -> Kind:
    if field.data_type:
        return kind_of(field.data_type)
    if operator in text_matches.METHODS:
        return Kind.TEXT
    return kind_of(infer_type(value))


def _applies(operator: str, kind: Kind) -> bool:
    if operator in text_matches.METHODS:
        return kind in (Kind.TEXT, Kind.OTHER)
    return operator in ("eq", "ne") or kind not in (Kind.GUID, Kind.BOOLEAN, Kind.OTHER)


def _stored_single(number: float) -> tuple[str, str] | None:
    """Returns two doubles with only this Single between them, or None if the Single is exactly the number.

    A database compares a Single as a double, and then 0.1 is 0.10000000149.
    """
    if abs(number) > _LARGEST_SINGLE:
        return None
    single = struct.unpack("f", struct.pack("f", number))[0]
    if single in (number, 0):
        return None
    # The gap to the next Single is at least twice this.
    margin = abs(single) * 2**-25
    return f"{single - margin!r}d", f"{single + margin!r}d"


def _stored_datetime(shown: dates.Moment, operator: str) -> tuple[str, str] | None:
    """Returns the ticks around what SQL Server's `datetime` holds for a time, or None if the operator cannot tell.

    That type counts in thirds of 10 ms, so a time that shows as .003 is .00333, and .007 is .00667.
    """
    milliseconds, rest = divmod(shown.ticks, _TICKS_PER_MILLISECOND)
    if rest:
        return None
    if milliseconds % 10 == 3 and operator not in ("ge", "lt"):
        low = shown.ticks + _THIRD_OF_A_MILLISECOND
    elif milliseconds % 10 == 7 and operator not in ("gt", "le"):
        low = shown.ticks - _THIRD_OF_A_MILLISECOND - 1
    else:
        return None
    return f"new DateTime({low})", f"new DateTime({low + 1})"


def _day_comparison(field: Field, kind: Kind, operator: str, value: str, row: str) -> str | None:
    """Compares a field with the whole of a day. Returns None if the value also has a time."""
    start = dates.parse(value)
    if kind is Kind.DATE and start.offset is not None:
        current_call.get().warn(
            "offset_ignored",
            f"{field.name} holds clock times, so the filter's offset was not applied. That is right if rows show "
            "the same offset.",
        )
    if not start.is_day:
        return None
    if kind is Kind.MOMENT and start.offset is None:
        current_call.get().warn(
            "day_in_utc",
            f"{field.name} was compared with a day in UTC. For a local day, add its offset: 2026-08-24+02:00.",
        )
    write = literals.clock_time if kind is Kind.DATE else literals.time_with_offset
    member = member_of(field, row)
    before = f"{member} < {write(start)}"
    from_start = f"{member} >= {write(start)}"
    # The day ends at the start of the next, because a database may round the last tick of this one.
    end = start._replace(ticks=start.ticks + dates.TICKS_PER_DAY)
    if end.ticks > dates.MAX_TICKS:
        last = write(end._replace(ticks=dates.MAX_TICKS))
        until_end = f"{member} <= {last}"
        after = f"{member} > {last}"
    else:
        until_end = f"{member} < {write(end)}"
        after = f"{member} >= {write(end)}"
    return {
        "eq": f"({from_start} && {until_end})",
        "ne": f"({member} == null || {before} || {after})",
        "gt": after,
        "ge": from_start,
        "lt": before,
        "le": until_end,
    }[operator]
