"""Writes values as a .NET server would: in Json.NET's spelling, and with every digit."""

import json
import math
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from enum import IntEnum
from functools import cache, lru_cache
from operator import attrgetter
from types import NoneType
from typing import Any
from uuid import UUID

from wmsdiag.base.jsontext import Numeral
from wmsdiag.linq import dates

NOT_JSON = (datetime, timedelta, UUID, IntEnum)


def plain(value: Any) -> Any:
    """Returns the text or number that stands for a time, a duration, a GUID or a member of an enumeration."""
    match value:
        case datetime():
            text = dates.time_text(dates.ticks_of(value))
            offset = dates.offset_of(value)
            if offset is not None:
                text += dates.offset_text(offset)
            return text
        case timedelta():
            return dates.duration_text(value // timedelta(microseconds=1) * 10)
        case IntEnum():
            return int(value)
    return str(value)


def to_json(value: object) -> str:
    """Writes JSON in which a decimal keeps every digit, which the json module cannot do."""
    kind: type = type(value)
    return _writer_of(kind)(value)


@cache
def _writer_of(kind: type) -> Callable[[Any], str]:
    for base, write in _WRITERS:
        if issubclass(kind, base):
            return write
    return lambda value: to_json(plain(value))


def _text(value: str) -> str:
    written = json.encoder.encode_basestring(value)
    if written.isascii():
        return written
    # Half a surrogate pair has no UTF-8 form, but its backslash escape is valid JSON.
    return written.encode(errors="backslashreplace").decode()


@lru_cache(maxsize=1024, typed=True)
def _member_start(name: object) -> str:
    return f"{to_json(name)}:"


def _object(value: dict[Any, Any]) -> str:
    members = [_member_start(name) + to_json(item) for name, item in value.items()]
    return f"{{{','.join(members)}}}"


def _float(value: float) -> str:
    return json.dumps(value) if math.isfinite(value) else f'"{json.dumps(value)}"'


# A type has the writer of the first of these that it is a kind of.
_WRITERS: tuple[tuple[type, Callable[[Any], str]], ...] = (
    (str, _text),
    (dict, _object),
    (list, lambda value: f"[{','.join(map(to_json, value))}]"),
    (tuple, lambda value: to_json(list(value))),
    (Numeral, attrgetter("spelling")),
    (Decimal, "{:f}".format),
    (float, _float),
    (bool, json.dumps),
    (int, int.__repr__),
    (NoneType, lambda _: "null"),
)
