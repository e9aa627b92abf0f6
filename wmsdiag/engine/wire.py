"""Writes values as a .NET server would: in Json.NET's spelling, and with every digit."""

import json
import math
from datetime import datetime, timedelta
from decimal import Decimal
from enum import IntEnum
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
    match value:
        case str():
            # Half a surrogate pair has no UTF-8 form, but its backslash escape is valid JSON.
            return json.encoder.encode_basestring(value).encode(errors="backslashreplace").decode()
        case dict():
            return "{" + ",".join(f"{to_json(key)}:{to_json(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ",".join(map(to_json, value)) + "]"
        case Numeral():
            return value.spelling
        case Decimal():
            return f"{value:f}"
        case float() if not math.isfinite(value):
            return f'"{json.dumps(value)}"'
        case None | int() | float():
            return json.dumps(value)
    return to_json(plain(value))
