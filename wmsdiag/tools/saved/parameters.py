"""The types that a saved query's parameters can have, and the values that each takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any
from uuid import UUID

from wmsdiag.base import windows
from wmsdiag.base.jsontext import clip, compact
from wmsdiag.linq import dates, literals
from wmsdiag.linq.literals import Kind


@dataclass(frozen=True)
class ParameterType:
    """A type, as a file names it and as a client sees it."""

    name: str
    synonyms: str
    # How its values are written in C#, unless the field beside them needs another kind of number or time.
    kind: Kind
    json_type: str
    # The values that it takes, in words.
    takes: str
    # A value for examples, and for trying the guard on a file.
    sample: Any

    def read(self, value: Any) -> Any:
        """Returns a given value as text, or as a bool. Raises ValueError, saying what to give, if it does not fit."""
        try:
            return self._read(value)
        except ValueError:
            raise ValueError(f"should be {self.takes}, not {clip(compact(value), 80)}") from None

    def _read(self, value: Any) -> Any:
        if self.kind is Kind.TEXT:
            return literals.as_text(value)
        if self.kind is Kind.GUID:
            return str(UUID(literals.as_text(value).strip()))
        if self.kind is Kind.DATE:
            text = dates.as_iso(literals.as_text(value).strip())
            windows.checked(text, is_end=False)
            return text
        written = literals.written(self.kind, value)
        if self.kind is Kind.BOOLEAN:
            return written == "true"
        return written.removesuffix("m")


_TYPES = (
    ParameterType("string", "str text", Kind.TEXT, "string", "text", "text"),
    ParameterType("integer", "int long int16 int32 int64", Kind.INTEGER, "integer", "a whole number", 1),
    ParameterType("number", "decimal double float", Kind.DECIMAL, "number", "a number, with a dot for decimals", 1),
    ParameterType("boolean", "bool", Kind.BOOLEAN, "boolean", "true or false", True),
    ParameterType(
        "datetime",
        "date date-time timestamp datetimeoffset",
        Kind.DATE,
        "string",
        "a time such as 2026-08-24T09:15, 2026-08-24 (its start), today, or 2h or 3d before now",
        "2026-08-24",
    ),
    ParameterType("guid", "uuid", Kind.GUID, "string", "a GUID", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
)
TYPE_NAMES = tuple(each.name for each in _TYPES)
# By each of their names, in lower case.
TYPES: Mapping[str, ParameterType] = MappingProxyType(
    {name: each for each in _TYPES for name in (each.name, *each.synonyms.split())}
)


@dataclass(frozen=True)
class Parameter:
    """One parameter of a saved query."""

    type: ParameterType
    description: str
    is_required: bool
    # As the file gives it. None stands for C#'s null.
    default: Any

    @property
    def is_nullable(self) -> bool:
        """True if it is null when it is left out."""
        return self.default is None and not self.is_required
