"""Builds the expressions that the tools send, from filters and field names."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import pydantic

from wmsdiag.base.errors import ToolError
from wmsdiag.base.validation import Model
from wmsdiag.linq import literals, subqueries, text_matches
from wmsdiag.linq.comparisons import comparison, exact_comparison, is_null, member_of
from wmsdiag.linq.literals import Kind, kind_of, literal
from wmsdiag.linq.subqueries import source as source
from wmsdiag.linq.tables import Field, LinkedField, Table

MAX_VALUES = 200
# A longer chain of ThenBy calls can overflow a provider's stack.
_MAX_SORTED_FIELDS = 32

Operator = Literal["eq", "ne", "gt", "ge", "lt", "le", "in", "contains", "starts_with", "ends_with"]
_AROUND_A_GUID = "{}() \t\r\n"
_ORDER = re.compile(r"\s*(?:-(?P<minus>\S+)|(?P<field>\S+)(?:\s+(?:asc|(?P<desc>desc))(?:ending)?)?)\s*", re.IGNORECASE)


class Filter(Model):
    """One condition on a field, as a tool's caller gives it."""

    field: str = pydantic.Field(description="In any case.")
    op: Operator | None = pydantic.Field(None, description="Operator. Default: eq, or in for a list.")
    value: Any = pydantic.Field(description="Dates as ISO. Null for eq, ne; list for in.")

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


class AnyOf(NamedTuple):
    """A condition that holds if all the conditions of any one alternative do. With no alternative, it never holds."""

    alternatives: Sequence[Sequence["Condition"]]


class Not(NamedTuple):
    """A condition that holds unless all these do."""

    conditions: Sequence["Condition"]


Condition = Filter | AnyOf | Not


def rows(table: Table, filters: Sequence[Condition], order_by: Sequence[str]) -> str:
    """Selects the rows that pass the filters, in a stable order."""
    return filtered(table, filters) + ordering(table, order_by)


def with_columns(selection: str, fields: Sequence[Field]) -> str:
    """Gives each row of a selection as the column `Row`, beside `subqueries.columns` of the fields named `Linked`."""
    members = ", ".join(f"{name} = {value}" for name, value in subqueries.columns("Linked", fields).items())
    return f"{selection}.Select(x => new {{ Row = x, {members} }})"


def rows_with_code(
    table: Table, fields: Sequence[Field], code: str, *, any_case: bool, filters: Sequence[Condition] = ()
) -> str:
    """Selects the rows in which any of the fields is the code. It sets no order.

    Unless `any_case`, text must be as given, or all in upper or lower case, which an index can answer.
    """
    tests = []
    for field in fields:
        member = member_of(field)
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
    return filtered(table, filters) + _where_any(tests)


def count(table: Table, filters: Sequence[Condition]) -> str:
    return filtered(table, filters) + ".Count()"


def extreme(table: Table, filters: Sequence[Condition], field: Field, method: Literal["Min", "Max"]) -> str:
    """Selects the least or greatest value of a field. The query fails if no row passes the filters."""
    return f"{filtered(table, filters)}.{method}(x => {member_of(field)})"


def pair_counts(
    table: Table,
    filters: Sequence[Condition],
    source: Field,
    target: Field,
    part: Condition | None,
    scope: Sequence[Field] = (),
) -> str:
    """Counts the rows of each pair of values of two fields, the commonest pair first.

    The columns are `Source`, `Target` and `Rows`. With a `part`, the column `Part` counts the rows that also pass it.
    Each field of `scope` divides the pairs further, as the columns `Scope0`, `Scope1` and so on.
    """
    keys = {"Source": source, "Target": target}
    for index, field in enumerate(scope):
        keys[f"Scope{index}"] = field
    grouping = ", ".join(f"{name} = {member_of(field)}" for name, field in keys.items())
    columns = ", ".join(f"{name} = g.Key.{name}" for name in keys) + ", Rows = g.Count()"
    if part:
        # Entity Framework 6 would make a subquery for each group of a Count with a condition.
        columns += f", Part = g.Sum(x => {_condition(table, part)} ? 1 : 0)"
    ties = "".join(f".ThenBy(p => p.{name})" for name in keys)
    return (
        f"{filtered(table, filters)}.GroupBy(x => new {{ {grouping} }}).Select(g => new {{ {columns} }})"
        f".OrderByDescending(p => p.Rows){ties}"
    )


def group_counts(table: Table, filters: Sequence[Condition], fields: Sequence[Field]) -> str:
    """Counts the rows of each combination of these fields' values, the commonest first.

    The columns are `Rows`, and `subqueries.columns` of the fields named `Group`.
    """
    keys = subqueries.columns("Group", fields)
    ties = "".join(f".ThenBy(p => p.{name})" for name in keys)
    return f"{_groups(table, filters, keys, [])}.OrderByDescending(p => p.Rows){ties}"


def group_sums(table: Table, filters: Sequence[Condition], fields: Sequence[Field], summed: Sequence[Field]) -> str:
    """Sums some integer or decimal fields for each combination of other fields' values, in the order of those.

    The columns are `Rows`, `Sum0`, `Sum1` and so on, and `subqueries.columns` of the other fields named `Group`.
    """
    keys = subqueries.columns("Group", fields)
    sums = []
    for index, field in enumerate(summed):
        # An Int32 would overflow, and SQL's sum of nothing but nulls is null.
        widest = "long?" if kind_of(field.data_type) is Kind.INTEGER else "decimal?"
        sums.append(f"Sum{index} = g.Sum(x => ({widest}){member_of(field)})")
    order = ".ThenBy".join(f"(p => p.{name})" for name in keys)
    return f"{_groups(table, filters, keys, sums)}.OrderBy{order}"


def _groups(table: Table, filters: Sequence[Condition], keys: dict[str, str], aggregates: Sequence[str]) -> str:
    """Selects each group's keys, the aggregates and `Rows`, in no order."""
    grouping = ", ".join(f"{name} = {value}" for name, value in keys.items())
    columns = [f"{name} = g.Key.{name}" for name in keys]
    selected = ", ".join([*columns, *aggregates, "Rows = g.Count()"])
    return f"{filtered(table, filters)}.GroupBy(x => new {{ {grouping} }}).Select(g => new {{ {selected} }})"


def only_columns(selection: str, fields: Sequence[Field]) -> str:
    """Gives each row of a selection as `subqueries.columns` of some fields named `Field`."""
    members = ", ".join(f"{name} = {value}" for name, value in subqueries.columns("Field", fields).items())
    return f"{selection}.Select(x => new {{ {members} }})"


def groups_of_several(table: Table, fields: Sequence[Field], conditions: Sequence[Condition] = ()) -> str:
    """Groups the rows by some fields, and keeps the groups that have more than one. A `Select` must follow."""
    key = ", ".join(f"{literals.name(each.name.replace('.', '_'))} = {subqueries.value_of(each)}" for each in fields)
    return f"{filtered(table, conditions)}.GroupBy(x => new {{ {key} }}).Where(g => g.Count() > 1)"


def repeated_values(table: Table, fields: Sequence[Field]) -> str:
    """Selects each combination of these fields' values that several rows have, in order."""
    names = [literals.name(field.name) for field in fields]
    columns = ", ".join(f"{name} = g.Key.{name}" for name in names)
    order = ".ThenBy".join(f"(p => p.{name})" for name in names)
    return f"{groups_of_several(table, fields)}.Select(g => new {{ {columns} }}).OrderBy{order}"


def distinct_values(table: Table, field: Field) -> str:
    """Selects each value that a field has, with what the provider's `ToString()` makes of it in the column `Text`."""
    member = member_of(field)
    columns = f"{member}, Text = {member}.ToString()"
    return f"{source(table.name)}.Select(x => new {{ {columns} }}).Distinct().OrderBy(v => v.Text)"


def searched_fields(table: Table, query: str) -> list[Field]:
    """Returns the text fields, and the Guid fields too if the query is a GUID."""
    kinds = [Kind.TEXT]
    if as_guid(query):
        kinds.append(Kind.GUID)
    return [field for field in table.fields if kind_of(field.data_type) in kinds]


def text_search(table: Table, fields: Sequence[Field], query: str) -> str:
    """Selects the rows that `holding_text` does, in a stable order."""
    return holding_text(table, fields, query) + ordering(table)


def holding_text(table: Table, fields: Sequence[Field], query: str) -> str:
    """Selects the rows in which any of the fields contains the query, in any case. It sets no order."""
    if literals.GUID.fullmatch(query.strip(_AROUND_A_GUID)):
        query = query.strip(_AROUND_A_GUID)
    wanted = literals.string(query.lower())
    if not query.isascii():
        # Beyond ASCII, Python and .NET disagree on lower case, so the server is left to make it.
        wanted = f"{literals.string(query)}.ToLower()"
    tests = []
    for field in fields:
        if kind_of(field.data_type) is Kind.GUID:
            tests.append(f"{member_of(field)} == {literal(field, Kind.GUID, as_guid(query))}")
        else:
            holds = text_matches.write(f"{member_of(field)}.ToLower()", "contains", wanted, query)
            tests.append(f"({member_of(field)} != null && {holds})")
    return source(table.name) + _where_any(tests)


def ordering(table: Table, order_by: Sequence[str] = (), *, continued: bool = False) -> str:
    """Writes the order asked for and then the key's, since rows that tie could otherwise move between pages.

    With `continued`, it follows an ordering that is already written.
    """
    descending = _asked_order(table, order_by)
    for field in key_of(table) or sortable_fields(table):
        descending.setdefault(field, False)
    calls: list[str] = []
    for field, is_descending in descending.items():
        for key in subqueries.columns("", [field]).values():
            method = "ThenBy" if calls or continued else "OrderBy"
            if is_descending:
                method += "Descending"
            calls.append(f".{method}(x => {key})")
    return "".join(calls)


def key_of(table: Table) -> list[Field]:
    """Returns the fields that the metadata names as the key, or else an `Id`, or else none."""
    key = [field for field in table.fields if field.is_key]
    return key or [field for field in table.fields if field.name.lower() == "id"]


def sortable_fields(table: Table) -> list[Field]:
    """Returns the fields by which a table without a key is put in order."""
    return [field for field in table.fields if kind_of(field.data_type) is not Kind.OTHER][:_MAX_SORTED_FIELDS]


def rows_after(table: Table, values: Sequence[Any], filters: Sequence[Condition] = ()) -> str:
    """Selects the rows that follow these values of the key, in its order. Raises ToolError if a value does not fit."""
    *leading, (last, last_value) = zip(key_of(table), values, strict=True)
    condition = _key_comparison(last, "gt", last_value)
    for field, value in reversed(leading):
        is_later = _key_comparison(field, "gt", value)
        is_equal = _key_comparison(field, "eq", value)
        condition = f"{is_later} || ({is_equal} && ({condition}))"
    return f"{filtered(table, filters)}.Where(x => {condition})" + ordering(table)


def filtered(table: Table, conditions: Sequence[Condition]) -> str:
    """Selects the rows that meet all the conditions. It sets no order."""
    if not conditions:
        return source(table.name)
    return f"{source(table.name)}.Where(x => {all_of(table, conditions)})"


def tie_breakers(table: Table, order_by: Sequence[str] = (), filters: Sequence[Filter] = ()) -> list[str]:
    """Returns the fields that a query reads only because `ordering` has no key to break ties with."""
    if key_of(table):
        return []
    needed = [field.name for field in _asked_order(table, order_by)]
    needed += [table.field(each.field).name for each in filters]
    # A query does without a field by its name, so none may go that a link's subquery has too.
    for subquery in subqueries.columns("Linked", table.linked).values():
        needed += re.findall(r"\w+", subquery)
    return [field.name for field in sortable_fields(table) if field.name not in needed]


def order_term(term: str) -> tuple[str, bool] | None:
    """Reads `Field` or `Field desc` as the name, and True if it is descending. Returns None for anything else."""
    match = _ORDER.fullmatch(term)
    if not match:
        return None
    return match["minus"] or match["field"], bool(match["minus"] or match["desc"])


def order_names(order_by: Sequence[str]) -> list[str]:
    """Returns the names of the fields in the terms that `order_term` can read."""
    return [parsed[0] for parsed in map(order_term, order_by) if parsed]


def _asked_order(table: Table, order_by: Sequence[str]) -> dict[Field, bool]:
    """Returns the fields to sort by, each with True if it is descending."""
    descending: dict[Field, bool] = {}
    for term in order_by:
        parsed = order_term(term)
        if parsed is None:
            raise ToolError("invalid_argument", f"order_by: {term!r} should be `Field` or `Field desc`, one per item.")
        name, is_descending = parsed
        descending.setdefault(table.field(name), is_descending)
    return descending


def _key_comparison(field: Field, operator: Literal["gt", "eq"], value: Any) -> str:
    member = member_of(field)
    kind = kind_of(field.data_type)
    if kind is Kind.OTHER:
        return comparison(field, operator, literal(field, Kind.INTEGER, value))
    if operator == "gt" and kind is Kind.TEXT:
        return f"string.Compare({member}, {literal(field, kind, value)}) > 0"
    if operator == "gt" and kind in (Kind.GUID, Kind.BOOLEAN):
        return f"{member}.CompareTo({literal(field, kind, value)}) > 0"
    return exact_comparison(field, kind, operator, value)


def _where_any(tests: Sequence[str]) -> str:
    return f".Where(x => {' || '.join(tests)})"


def all_of(table: Table, conditions: Sequence[Condition], row: str = "x") -> str:
    """Writes the test that a row meets all the conditions. Only the row `x` can have linked fields."""
    return " && ".join(_condition(table, each, row) for each in conditions) or "true"


def fields_in(table: Table, conditions: Sequence[Condition]) -> list[Field]:
    """Returns the fields that some conditions test, each once."""
    fields = []
    for condition in conditions:
        if isinstance(condition, Filter):
            fields.append(table.field(condition.field))
        elif isinstance(condition, Not):
            fields += fields_in(table, condition.conditions)
        else:
            for alternative in condition.alternatives:
                fields += fields_in(table, alternative)
    return list(dict.fromkeys(fields))


def _condition(table: Table, condition: Condition, row: str = "x") -> str:
    if table.linked:
        match fields_in(table, [condition]):
            case [LinkedField() as field]:
                return _linked_condition(field, condition)
    if isinstance(condition, Not):
        return f"!({all_of(table, condition.conditions, row)})"
    if isinstance(condition, AnyOf):
        alternatives = [f"({all_of(table, each, row)})" for each in condition.alternatives]
    elif condition.operator == "in":
        alternatives = [comparison(table.field(condition.field), "eq", value, row) for value in condition.values]
    else:
        return comparison(table.field(condition.field), condition.operator, condition.value, row)
    return f"({' || '.join(alternatives) or 'false'})"


def _linked_condition(field: LinkedField, condition: Condition) -> str:
    """Tests the row that a link leads to as its own table would. Where there is none, the field is null."""
    test = _condition(field.steps[-1].table, _on(field.end, condition), subqueries.row_at(len(field.steps)))
    passes = subqueries.exists(field.steps, test)
    if _holds_for_null(field, condition):
        return f"(!{subqueries.exists(field.steps)} || {passes})"
    return passes


def _on(field: Field, condition: Condition) -> Condition:
    """Returns the same condition on another field."""
    if isinstance(condition, Filter):
        return condition.model_copy(update={"field": field.name})
    if isinstance(condition, Not):
        return Not([_on(field, each) for each in condition.conditions])
    return AnyOf([[_on(field, each) for each in alternative] for alternative in condition.alternatives])


def _holds_for_null(field: Field, condition: Condition) -> bool:
    if isinstance(condition, Not):
        return not all(_holds_for_null(field, each) for each in condition.conditions)
    if isinstance(condition, AnyOf):
        return any(all(_holds_for_null(field, each) for each in some) for some in condition.alternatives)
    has_null = any(is_null(field, condition.operator, value) for value in condition.values)
    return has_null != (condition.operator == "ne")


def as_guid(query: str) -> str | None:
    """Returns the query without any brackets if it is a GUID, with or without hyphens, and otherwise None."""
    bare = query.strip(_AROUND_A_GUID)
    if literals.GUID.fullmatch(bare) or re.fullmatch(r"[0-9a-fA-F]{32}", bare):
        return bare
    return None
