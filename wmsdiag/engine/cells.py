"""Stores a value as a *key*, which SQLite compares and sorts as .NET would the value.

A value that cannot be written again from its key also keeps its *spelling*, which is its JSON.
"""

import math
import re
import struct
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple
from uuid import UUID

from wmsdiag.engine.wire import to_json
from wmsdiag.linq import dates
from wmsdiag.linq.literals import Kind, as_text

# SQLite's integers are signed, so the key of an unsigned one is this much less.
UNSIGNED_SHIFT = 2**63

_GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_USUAL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.(\d{0,6}[1-9]))?", re.ASCII)
_COMPLEMENTS = str.maketrans("0123456789", "9876543210")
_MAX_EXPONENT = 40

Cell = tuple[Any, str | None]


class Codec(NamedTuple):
    """How one kind of value is stored."""

    # Gives a JSON value's key and spelling. Raises ValueError or ArithmeticError if the value is of another kind.
    store: Callable[[Any], Cell]
    # Gives the JSON value of a key that has no spelling. None if the key is that value already.
    restore: Callable[[Any], Any] | None = None


def decimal_key(number: Decimal) -> str:
    """Returns text that sorts as the number does: its sign, its exponent as one character, and its digits."""
    if not number.is_finite() or (number and abs(number.adjusted()) > _MAX_EXPONENT):
        raise ValueError(number)
    if not number:
        return "1"
    digits = f"{number:f}".replace(".", "").strip("-0")
    if number > 0:
        return f"2{chr(80 + number.adjusted())}{digits}"
    return f"0{chr(80 - number.adjusted())}{digits.translate(_COMPLEMENTS)}~"


def single(number: float) -> float:
    """Rounds to 32 bits."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def shortest_single(number: float) -> float:
    """Returns the number with the fewest digits that rounds to these 32 bits."""
    for digits in range(1, 10):
        candidate = float(f"{number:.{digits}g}")
        if single(candidate) == number:
            return candidate
    return number


def _text(value: Any) -> Cell:
    if type(value) is not str:
        return as_text(value), to_json(value)
    if not value.isascii():
        value.encode()  # SQLite cannot hold half a surrogate pair.
    return value, None


def _guid(value: Any) -> Cell:
    if type(value) is str and _GUID.fullmatch(value):
        return value, None
    return str(UUID(as_text(value))), to_json(value)


def _time(value: Any) -> Cell:
    text = as_text(value)
    if usual := _USUAL_TIME.fullmatch(text):
        since = datetime.fromisoformat(text[:19]) - datetime.min
        whole = since.days * dates.TICKS_PER_DAY + since.seconds * dates.TICKS_PER_SECOND
        return whole + int((usual[1] or "").ljust(7, "0")), None
    return dates.parse(text).ticks, to_json(value)


def _moment(value: Any) -> Cell:
    moment = dates.parse(as_text(value))
    if moment.offset is None:
        raise ValueError(value)
    return moment.ticks - moment.offset * dates.TICKS_PER_MINUTE, to_json(value)


def _duration(value: Any) -> Cell:
    ticks = _in_64_bits(dates.parse_duration(as_text(value)))
    if dates.duration_text(ticks) == value:
        return ticks, None
    return ticks, to_json(value)


def _integer(value: Any, shift: int = 0) -> Cell:
    if type(value) is int:
        return _in_64_bits(value - shift), None
    spelling = to_json(value)
    number = _decimal_of(spelling)
    if number != int(number):
        raise ValueError(value)
    return _in_64_bits(int(number) - shift), spelling


def _in_64_bits(number: int) -> int:
    if not -(2**63) <= number < 2**63:
        raise ValueError(number)
    return number


def _decimal(value: Any) -> Cell:
    return _spelt_decimal(to_json(value))


@lru_cache(maxsize=4096)
def _spelt_decimal(spelling: str) -> Cell:
    return decimal_key(_decimal_of(spelling)), spelling


def _decimal_of(spelling: str) -> Decimal:
    number = Decimal(spelling.strip('"'))
    if number.adjusted() > _MAX_EXPONENT:
        raise ValueError(spelling)
    return number


def _double(value: Any) -> Cell:
    spelling = to_json(value)
    number = float(spelling.strip('"'))
    if math.isnan(number):
        raise ValueError(value)
    if repr(number) == spelling:
        return number, None
    return number, spelling


def _single(value: Any) -> Cell:
    return single(_double(value)[0]), to_json(value)


def _boolean(value: Any) -> Cell:
    if type(value) is bool:
        return int(value), None
    text = as_text(value).lower()
    if text not in ("false", "true", "0", "1"):
        raise ValueError(value)
    return int(text in ("true", "1")), to_json(value)


def _name_or_number(value: Any) -> Cell:
    if type(value) is int:
        return _integer(value)
    if type(value) is str:
        return _text(value)
    raise ValueError(value)


CODECS: Mapping[Kind, Codec] = MappingProxyType(
    {
        Kind.TEXT: Codec(_text),
        Kind.GUID: Codec(_guid),
        Kind.DATE: Codec(_time, dates.time_text),
        Kind.MOMENT: Codec(_moment),
        Kind.DURATION: Codec(_duration, dates.duration_text),
        Kind.INTEGER: Codec(_integer),
        Kind.UNSIGNED: Codec(lambda value: _integer(value, UNSIGNED_SHIFT), lambda key: key + UNSIGNED_SHIFT),
        Kind.DECIMAL: Codec(_decimal),
        Kind.DOUBLE: Codec(_double),
        Kind.SINGLE: Codec(_single),
        Kind.BOOLEAN: Codec(_boolean, bool),
        Kind.OTHER: Codec(_name_or_number),
    }
)
