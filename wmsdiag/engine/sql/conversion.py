"""Converts between the values that Python code computes with and the keys and spellings that SQL does."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from types import MappingProxyType
from typing import Any
from uuid import UUID

from wmsdiag.base.jsontext import loads
from wmsdiag.engine.cells import UNSIGNED_SHIFT, decimal_key
from wmsdiag.engine.csharp.times import Spelt
from wmsdiag.engine.csharp.types import Type
from wmsdiag.engine.csharp.values import Misfit, QuotedDecimal


def _real(number: float) -> float:
    if math.isnan(number):
        raise ValueError("SQLite would make null of NaN")
    return number


_Conversions = Mapping[str, Callable[[Any], Any]]
_TO_KEY: _Conversions = MappingProxyType(
    {
        "decimal": decimal_key,
        "Guid": lambda bits: str(UUID(int=bits)),
        "ulong": lambda number: number - UNSIGNED_SHIFT,
        "double": _real,
        "float": _real,
    }
)
_FROM_KEY: _Conversions = MappingProxyType(
    {"Guid": lambda text: int(text.replace("-", ""), 16), "ulong": lambda key: key + UNSIGNED_SHIFT, "bool": bool}
)


def key_of(type_: Type, value: Any) -> Any:
    """Returns the key that SQL compares. Raises ValueError for a value that SQLite cannot hold."""
    if value is None or type_.name not in _TO_KEY:
        return value
    return _TO_KEY[type_.name](value)


def spelling_of(value: Any) -> str | None:
    if isinstance(value, QuotedDecimal):
        return f'"{value:f}"'
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Spelt):
        return value.spelling
    return None


def loader(type_: Type) -> Callable[[Any, str | None], Any]:
    """Returns a function that makes a value of this type from its key and its spelling."""
    if type_.name == "decimal":
        return _load_decimal
    return partial(_load, type_.name == "string", _FROM_KEY.get(type_.name))


def _load(is_string: bool, convert: Callable[[Any], Any] | None, key: Any, spelling: str | None) -> Any:
    if key is None:
        return None
    if type(key) is bytes:
        # A text with half a surrogate pair is stored as a misfit, though only SQLite has trouble with it.
        if is_string and key.startswith(b'"'):
            return loads(key)
        return Misfit(key.decode())
    value = convert(key) if convert else key
    if spelling and type(value) is int:
        return Spelt.of(value, spelling)
    return value


def _load_decimal(key: Any, spelling: str | None) -> Any:
    if type(key) is bytes:
        return Misfit(key.decode())
    if not spelling:
        return None
    if spelling[0] == '"':
        return QuotedDecimal(spelling[1:-1])
    return Decimal(spelling)
