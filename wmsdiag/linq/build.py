"""Builds the expressions that the tools send, from filters and field names."""

import re
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, Literal, Self

import pydantic

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.validation import Model
from wmsdiag.linq import dates, literals
from wmsdiag.linq.literals import Kind, infer_type, kind_of, literal
from wmsdiag.linq.tables import Field, Table

MAX_VALUES = 200

Operator = Literal["eq", "ne", "gt", "ge", "lt", "le", "in", "contains", "starts_with", "ends_with"]
_SYMBOLS = MappingProxyType({"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="})
_METHODS = MappingProxyType({"contains": "Contains", "starts_with": "StartsWith", "ends_with": "EndsWith"})
_AROUND_A_GUID = "{}() \t\r\n"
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
    """Selects the rows that pass the filters, in a stable order."""
    return _filtered(table, filters) + ordering(table, order_by)


def rows_with_any(table: Table, values: Sequence[tuple[Field, Any]], filters: Sequence[Filter] = ()) -> str:
    """Selects the rows that pass the filters and in which any of the fields has its value. It sets no order."""
    tests = []
    for field, value in values:
        tests.append(f"{_member(field)} == {literal(field, kind_of(field.data_type), value)}")
    return _filtered(table, filters) + _where_any(tests)


def rows_with_code(table: Table, fields: Sequence[Field], code: str, *, any_case: bool) -> str:
    """Selects the rows in which any of the fields is the code. It sets no order.

    Unless `any_case`, text must be as given, or all in upper or lower case, which an index can answer.
    """
    tests = []
    for field in fields:
        member = _member(field)
        kind = kind_of(field.data_type)
        wanted = literal(field, kind, code)
        # The tenant is asked to change the case, so that a recording holds only one spelling of the code to mask.
        # Masking turns `"A1".ToLower()` into a bare pseudonym, so a code in lower case must be written bare too.
        lower = wanted if code == code.lower() else f"{wanted}.ToLower()"
        if kind is not Kind.TEXT:
            tests.append(f"{member} == {wanted}")
        elif any_case:
            tests.append(f"({member} != null && {member}.ToLower() == {lower})")
        else:
            tests += [f"{member} == {each}" for each in (wanted, f"{wanted}.ToUpper()", lower)]
    return source(table.name) + _where_any(tests)


def count(table: Table, filters: Sequence[Filter]) -> str:
    return _filtered(table, filters) + ".Count()"


def extreme(table: Table, filters: Sequence[Filter], field: Field, method: Literal["Min", "Max"]) -> str:
    """Selects the least or greatest value of a field. The query fails if no row passes the filters."""
    return f"{_filtered(table, filters)}.{method}(x => {_member(field)})"


def pair_counts(table: Table, filters: Sequence[Filter], source: Field, target: Field, part: Filter | None) -> str:
    """Counts the rows of each pair of values of two fields, the commonest pair first.

    The columns are `Source`, `Target` and `Rows`. With a `part`, the column `Part` counts the rows that also pass it.
    """
    columns = "Source = g.Key.Source, Target = g.Key.Target, Rows = g.Count()"
    if part:
        # Entity Framework 6 would make a subquery for each group of a Count with a condition.
        columns += f", Part = g.Sum(x => {_condition(table, part)} ? 1 : 0)"
    return (
        f"{_filtered(table, filters)}.GroupBy(x => new {{ Source = {_member(source)}, Target = {_member(target)} }})"
        f".Select(g => new {{ {columns} }})"
        ".OrderByDescending(p => p.Rows).ThenBy(p => p.Source).ThenBy(p => p.Target)"
    )


def searched_fields(table: Table, query: str) -> list[Field]:
    """Returns the text fields, and the Guid fields too if the query is a GUID."""
    kinds = [Kind.TEXT]
    if as_guid(query):
        kinds.append(Kind.GUID)
    return [field for field in table.fields if kind_of(field.data_type) in kinds]


def text_search(table: Table, fields: Sequence[Field], query: str) -> str:
    """Selects the rows in which any of the fields contains the query, in any case."""
    if literals.GUID.fullmatch(query.strip(_AROUND_A_GUID)):
        query = query.strip(_AROUND_A_GUID)
    wanted = literals.string(query.lower())
    if not query.isascii():
        # Beyond ASCII, Python and .NET disagree on lower case, so the server is left to make it.
        wanted = f"{literals.string(query)}.ToLower()"
    tests = []
    for field in fields:
        if kind_of(field.data_type) is Kind.GUID:
            tests.append(f"{_member(field)} == {literal(field, Kind.GUID, as_guid(query))}")
        else:
            tests.append(f"({_member(field)} != null && {_member(field)}.ToLower().Contains({wanted}))")
    return source(table.name) + _where_any(tests) + ordering(table)


def compared_by_name(table: Table, filters: Sequence[Filter]) -> list[Field]:
    """Returns the fields of a type such as an enumeration that the filters compare with a name, not a number."""
    fields = []
    for each in filters:
        if all(value in (None, "null") or _is_integer(value) for value in each.values):
            continue
        field = table.field(each.field)
        if field.data_type and kind_of(field.data_type) is Kind.OTHER:
            fields.append(field)
    return fields


def source(table_name: str) -> str:
    return f"Context.{literals.name(table_name)}"


def ordering(table: Table, order_by: Sequence[str] = (), *, continued: bool = False) -> str:
    """Writes the order asked for and then the key's, since rows that tie could otherwise move between pages.

    With `continued`, it follows an ordering that is already written.
    """
    descending: dict[Field, bool] = {}
    for term in order_by:
        match = _ORDER.fullmatch(term)
        if not match:
            raise ToolError("invalid_argument", f"order_by: {term!r} should be `Field` or `Field desc`, one per item.")
        field = table.field(match["minus"] or match["field"])
        descending.setdefault(field, bool(match["minus"] or match["desc"]))
    for field in key_of(table) or sortable_fields(table):
        descending.setdefault(field, False)
    calls: list[str] = []
    for field, is_descending in descending.items():
        method = "ThenBy" if calls or continued else "OrderBy"
        if is_descending:
            method += "Descending"
        calls.append(f".{method}(x => {_member(field)})")
    return "".join(calls)


def key_of(table: Table) -> list[Field]:
    """Returns the fields that the metadata names as the key, or else an `Id`, or else none."""
    key = [field for field in table.fields if field.is_key]
    return key or [field for field in table.fields if field.name.lower() == "id"]


def sortable_fields(table: Table) -> list[Field]:
    return [field for field in table.fields if kind_of(field.data_type) is not Kind.OTHER]


def rows_after(table: Table, values: Sequence[Any]) -> str:
    """Selects the rows that follow these values of the key, in its order. Raises ToolError if a value does not fit."""
    *leading, (last, last_value) = zip(key_of(table), values, strict=True)
    condition = _key_comparison(last, ">", last_value)
    for field, value in reversed(leading):
        is_later = _key_comparison(field, ">", value)
        is_equal = _key_comparison(field, "==", value)
        condition = f"{is_later} || ({is_equal} && ({condition}))"
    return f"{source(table.name)}.Where(x => {condition})" + ordering(table)


def _key_comparison(field: Field, symbol: str, value: Any) -> str:
    member = _member(field)
    kind = kind_of(field.data_type)
    if kind is Kind.OTHER:
        return f"(long?){member} {symbol} {literal(field, Kind.INTEGER, value)}"
    operand = literal(field, kind, value)
    if symbol == ">" and kind is Kind.TEXT:
        return f"string.Compare({member}, {operand}) > 0"
    if symbol == ">" and kind in (Kind.GUID, Kind.BOOLEAN):
        return f"{member}.CompareTo({operand}) > 0"
    return f"{member} {symbol} {operand}"


def _member(field: Field) -> str:
    return f"x.{literals.name(field.name)}"


def _where_any(tests: Sequence[str]) -> str:
    return f".Where(x => {' || '.join(tests)})"


def _filtered(table: Table, filters: Sequence[Filter]) -> str:
    conditions = " && ".join(_condition(table, each) for each in filters)
    if not conditions:
        return source(table.name)
    return f"{source(table.name)}.Where(x => {conditions})"


def _condition(table: Table, filter_: Filter) -> str:
    field = table.field(filter_.field)
    if filter_.operator != "in":
        return _comparison(field, filter_.operator, filter_.value)
    alternatives = [_comparison(field, "eq", value) for value in filter_.values]
    return f"({' || '.join(alternatives)})"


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
    if kind is Kind.OTHER and _is_integer(value) and operator in _SYMBOLS:
        return f"(long?){member} {_SYMBOLS[operator]} {literal(field, Kind.INTEGER, value)}"
    if not _applies(operator, kind):
        message = f"{field.name} is of type {field.data_type}, which {operator} does not apply to. Use eq, ne or in."
        raise ToolError("invalid_argument", message)
    operand = literal(field, kind, value)
    if kind in (Kind.DATE, Kind.MOMENT) and (on_day := _day_comparison(field, kind, operator, value)):
        return on_day
    if operator in ("eq", "ne") and re.fullmatch(r"null|\[.*]", str(value)):
        advice = "For no value send a real null, and for a list use the op `in`."
        current_call.get().warn("text_compared", f"{field.name} was compared with the text {operand}. {advice}")
    # A type we have no literal for, such as an enumeration, is compared by its name.
    subject = f"{member}.ToString()" if kind is Kind.OTHER else member
    if operator in _METHODS:
        return f"{member} != null && {subject}.{_METHODS[operator]}({operand})"
    if kind is Kind.TEXT and operator not in ("eq", "ne"):
        return f"{member} != null && string.Compare({member}, {operand}) {_SYMBOLS[operator]} 0"
    return f"{subject} {_SYMBOLS[operator]} {operand}"


def _day_comparison(field: Field, kind: Kind, operator: str, value: str) -> str | None:
    """Compares a field with the whole of a day. Returns None if the value also has a time."""
    start = dates.parse(value)
    if kind is Kind.DATE and start.offset:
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
    member = _member(field)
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


def as_guid(query: str) -> str | None:
    """Returns the query without any brackets if it is a GUID, with or without hyphens, and otherwise None."""
    bare = query.strip(_AROUND_A_GUID)
    if literals.GUID.fullmatch(bare) or re.fullmatch(r"[0-9a-fA-F]{32}", bare):
        return bare
    return None


def _is_integer(value: Any) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+", str(value)))


def _applies(operator: str, kind: Kind) -> bool:
    if operator in _METHODS:
        return kind in (Kind.TEXT, Kind.OTHER)
    return operator in ("eq", "ne") or kind not in (Kind.GUID, Kind.BOOLEAN, Kind.OTHER)
