"""Builds expressions from filters."""

import re
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, Literal, Self

import pydantic

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.validation import Model
from wmsdiag.linq import literals
from wmsdiag.linq.literals import Kind, infer_type, kind_of, literal
from wmsdiag.linq.tables import Field, Table

MAX_VALUES = 200

Operator = Literal["eq", "ne", "gt", "ge", "lt", "le", "in", "contains", "starts_with", "ends_with"]
_SYMBOLS = MappingProxyType({"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="})
_METHODS = MappingProxyType({"contains": "Contains", "starts_with": "StartsWith", "ends_with": "EndsWith"})
_ORDER = re.compile(r"\s*(?:-(?P<minus>\S+)|(?P<field>\S+)(?:\s+(?:asc|(?P<desc>desc))(?:ending)?)?)\s*", re.IGNORECASE)


class Filter(Model):
    """One condition on a field, as a tool's caller gives it."""

    field: str = pydantic.Field(description="A field name, in any case.")
    op: Operator | None = pydantic.Field(None, description="The operator. Default: eq, or in for a list.")
    value: Any = pydantic.Field(description="Text, number, boolean, ISO date or GUID; null for eq and ne; list for in.")

    @property
    def operator(self) -> str:
        if self.op:
            return self.op
        return "in" if isinstance(self.value, list) else "eq"

    @property
    def values(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else [self.value]

    @pydantic.model_validator(mode="after")
    def _value_suits_operator(self) -> Self:
        if isinstance(self.value, list) and self.operator != "in":
            raise ValueError(f"{self.operator} takes one value. Use the op `in` for a list")
        if not 1 <= len(self.values) <= MAX_VALUES:
            raise ValueError(f"`in` takes 1 to {MAX_VALUES} values, not {len(self.values)}")
        return self


def rows(table: Table, filters: Sequence[Filter], order_by: Sequence[str]) -> str:
    return _filtered(table, filters) + ordering(table, order_by)


def count(table: Table, filters: Sequence[Filter]) -> str:
    return _filtered(table, filters) + ".Count()"


def text_search(table: Table, fields: Sequence[Field], query: str) -> str:
    # Beyond ASCII, Python and .NET disagree on lower case, so the server is left to make it.
    wanted = literals.string(query.lower()) if query.isascii() else f"{literals.string(query)}.ToLower()"
    tests = (f"({_member(field)} != null && {_member(field)}.ToLower().Contains({wanted}))" for field in fields)
    return f"{source(table.name)}.Where(x => {' || '.join(tests)})" + ordering(table)


def source(table_name: str) -> str:
    return f"Context.{literals.name(table_name)}"


def ordering(table: Table, order_by: Sequence[str] = (), *, continued: bool = False) -> str:
    """Writes the order asked for, then the key's: rows that tie could otherwise move between pages."""
    descending: dict[Field, bool] = {}
    for term in order_by:
        match = _ORDER.fullmatch(term)
        if not match:
            raise ToolError("invalid_argument", f"order_by: {term!r} should be `Field` or `Field desc`, one per item.")
        descending.setdefault(table.field(match["minus"] or match["field"]), bool(match["minus"] or match["desc"]))
    for field in _unique_key(table):
        descending.setdefault(field, False)
    calls: list[str] = []
    for field, is_descending in descending.items():
        method = "ThenBy" if calls or continued else "OrderBy"
        if is_descending:
            method += "Descending"
        calls.append(f".{method}(x => {_member(field)})")
    return "".join(calls)


def _unique_key(table: Table) -> list[Field]:
    key = [field for field in table.fields if field.is_key]
    if not key:
        key = [field for field in table.fields if field.name.lower() == "id"]
    if not key:
        key = [field for field in table.fields if kind_of(field.data_type) is not Kind.OTHER]
    return key


def _member(field: Field) -> str:
    return f"x.{literals.name(field.name)}"


def _filtered(table: Table, filters: Sequence[Filter]) -> str:
    conditions = " && ".join(_condition(table.field(each.field), each.operator, each.values) for each in filters)
    if not conditions:
        return source(table.name)
    return f"{source(table.name)}.Where(x => {conditions})"


def _condition(field: Field, operator: str, values: list[Any]) -> str:
    if operator == "in":
        return "(" + " || ".join(_comparison(field, "eq", value) for value in values) + ")"
    return _comparison(field, operator, values[0])


def _comparison(field: Field, operator: str, value: Any) -> str:
    member = _member(field)
    if field.data_type:
        kind = kind_of(field.data_type)
    elif operator in _METHODS:
        kind = Kind.TEXT
    else:
        kind = kind_of(infer_type(value))
    # Some clients send null as "null", which only a text field could really hold.
    if value is None or (value == "null" and kind is not Kind.TEXT):
        if operator not in ("eq", "ne"):
            raise ToolError("invalid_argument", f"{field.name}: {operator} cannot compare with null. Use eq or ne.")
        return f"{member} {_SYMBOLS[operator]} null"
    if kind is Kind.OTHER and re.fullmatch(r"-?[0-9]+", str(value)) and operator in _SYMBOLS:
        return f"(long?){member} {_SYMBOLS[operator]} {literal(field, Kind.INTEGER, value)}"
    if not _applies(operator, kind):
        message = f"{field.name} is of type {field.data_type}, which {operator} does not apply to. Use eq, ne or in."
        raise ToolError("invalid_argument", message)
    operand = literal(field, kind, value)
    if operator in ("eq", "ne") and re.fullmatch(r"null|\[.*]", str(value)):
        advice = "For no value send a real null, and for a list use the op `in`."
        current_call.get().warn(f"{field.name} was compared with the text {operand}. {advice}")
    # A type we have no literal for, such as an enumeration, is compared by its name.
    subject = f"{member}.ToString()" if kind is Kind.OTHER else member
    if operator in _METHODS:
        return f"{member} != null && {subject}.{_METHODS[operator]}({operand})"
    if kind is Kind.TEXT and operator not in ("eq", "ne"):
        return f"{member} != null && string.Compare({member}, {operand}) {_SYMBOLS[operator]} 0"
    return f"{subject} {_SYMBOLS[operator]} {operand}"


def _applies(operator: str, kind: Kind) -> bool:
    if operator in _METHODS:
        return kind in (Kind.TEXT, Kind.OTHER)
    return operator in ("eq", "ne") or kind not in (Kind.GUID, Kind.BOOLEAN, Kind.OTHER)
