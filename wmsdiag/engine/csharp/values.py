"""How .NET holds, compares and prints values."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from types import MappingProxyType
from typing import Any, NamedTuple

from wmsdiag.base.jsontext import Object, loads
from wmsdiag.engine.cells import shortest_single, single
from wmsdiag.engine.csharp import times
from wmsdiag.engine.csharp.types import Type
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.linq import dates

# Wide enough for any sum or product of decimals.
EXACT = Context(prec=90)
# It follows every key that `sort_key` gives.
AFTER_ANY_VALUE = (3, None)

_RANGES = MappingProxyType(
    {"int": range(-(2**31), 2**31), "long": range(-(2**63), 2**63), "ulong": range(2**64)},
)
_EXPORTS: Mapping[str, Callable[[Any], Any]] = MappingProxyType(
    {
        "DateTime": dates.time_text,
        "DateTimeOffset": lambda ticks: f"{dates.time_text(ticks)}+00:00",
        "TimeSpan": dates.duration_text,
        "Guid": lambda bits: _with_hyphens(f"{bits:032x}"),
        "float": shortest_single,
    }
)
# Nearly every value is of one of these very types, which is much quicker to test than a class pattern.
_PLAIN = frozenset({str, int, bool, float, Decimal})


class QuotedDecimal(Decimal):
    """A decimal that came as text, and goes back so."""


@dataclass(frozen=True)
class Misfit:
    """A stored value that is not of its column's type. It can only be shown."""

    json: str


class RowDecoder(NamedTuple):
    """The functions that read one member, or the whole row, from the cells of a table's row."""

    members: Mapping[str, Callable[[Sequence[Any]], Any]]
    restore: Callable[[Sequence[Any]], Object]


@dataclass(frozen=True, slots=True)
class StoredRow:
    """A table's row. Its cells end in its number, so it equals only itself."""

    cells: Sequence[Any]
    decoder: RowDecoder = field(compare=False)

    def __getitem__(self, name: str) -> Any:
        return self.decoder.members[name](self.cells)


def fit(type_: Type, number: Any) -> Any:
    """Returns the number as the type holds it: integers wrap around, and a decimal has 96 bits and up to 28 places."""
    if held := _RANGES.get(type_.name):
        return (int(number) - held.start) % (held.stop - held.start) + held.start
    if type_.name == "decimal":
        return _fit_decimal(number)
    if type_.name == "TimeSpan" and number not in _RANGES["long"]:
        raise OverflowError
    return single(number) if type_.name == "float" else number


def _fit_decimal(number: Decimal) -> Decimal:
    text = str(number)
    if number and len(text) <= 28 and "E" not in text:
        return number
    own_places = max(-int(number.as_tuple().exponent), 0)
    for places in range(min(own_places, 28), -1, -1):
        digits = round(number.scaleb(places, EXACT))
        if abs(digits) < 2**96:
            return Decimal(digits).scaleb(-places, EXACT)
    raise OverflowError


def sort_key(value: Any) -> tuple[int, Any]:
    """Returns a key that sorts as .NET does: null comes first, then NaN."""
    if value is None:
        return 0, None
    if isinstance(value, float) and math.isnan(value):
        return 1, -math.inf
    # An enumeration can hold both numbers and names, which Python cannot compare.
    if isinstance(value, str):
        return 2, value
    return 1, value


def compare(left: Any, right: Any) -> int:
    return (sort_key(left) > sort_key(right)) - (sort_key(left) < sort_key(right))


def to_string(type_: Type, value: Any) -> str:
    if value is None:
        return ""
    if type_.enumeration and isinstance(value, int):
        # Rows that show only numbers hide the names. Where they show names, a number is a value that has none.
        if not type_.enumeration.names and type_.enumeration.is_ordered:
            raise QueryError(Fault.NO_NAMES, type_.name)
        return dict(type_.enumeration.names).get(value, str(value))
    match type_.name:
        case "DateTime":
            return times.formatted(value, "MM/dd/yyyy HH:mm:ss")
        case "DateTimeOffset":
            offset = dates.offset_text(times.offset_of(value) or 0)
            return times.formatted(times.local(value), f"MM/dd/yyyy HH:mm:ss {offset}")
        case "double" | "float":
            text = format(value + 0.0, ".15G" if type_.name == "double" else ".7G")
            return text.replace("INF", "Infinity").replace("NAN", "NaN")
        case "decimal":
            return f"{value:f}"
    return str(_EXPORTS.get(type_.name, str)(value))


def _with_hyphens(digits: str) -> str:
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def export(type_: Type, value: Any) -> Any:
    """Returns a query's value as Json.NET would write it."""
    if type(value) is dict:
        return {name: export(member, value[name]) for name, member in type_.members}
    if type(value) not in _PLAIN:
        match value:
            case None:
                return None
            case StoredRow():
                return value.decoder.restore(value.cells)
            case Misfit():
                return loads(value.json)
            case times.Spelt():
                return loads(value.spelling)
            case QuotedDecimal():
                return f"{value:f}"
    if type_.element:
        return [export(type_.element, element) for element in value]
    if type_.name in _EXPORTS:
        return _EXPORTS[type_.name](value)
    return value
