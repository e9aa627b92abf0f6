"""Filters on an enumeration, which a tenant may store as a number or as a name, and may show as either."""

import operator
from collections.abc import Awaitable, Callable, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from wmsdiag.base.calls import Gap, aside, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip, member
from wmsdiag.linq import build
from wmsdiag.linq.build import AnyOf, Condition, Filter
from wmsdiag.linq.comparisons import is_integer
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table, stored_in
from wmsdiag.wms import untranslatable
from wmsdiag.wms.client import Client

T = TypeVar("T")

_TESTS: MappingProxyType[str, Callable[[Any, Any], bool]] = MappingProxyType(
    {
        "eq": operator.eq,
        "in": operator.eq,
        "ne": operator.eq,
        "gt": operator.gt,
        "ge": operator.ge,
        "lt": operator.lt,
        "le": operator.le,
        "contains": operator.contains,
        "starts_with": str.startswith,
        "ends_with": str.endswith,
    }
)


class Member(NamedTuple):
    """One value that a field has."""

    # As a row shows it.
    shown: str
    # What the provider's ToString() makes of it. A filter on this text finds it.
    stored: str

    @property
    def number(self) -> int | None:
        return next((int(each) for each in self if is_integer(each)), None)

    @property
    def name(self) -> str | None:
        return next((each for each in self if not is_integer(each)), None)


async def read_filtered(
    client: Client, table: Table, filters: Sequence[Filter], read: Callable[[Sequence[Condition]], Awaitable[T]]
) -> T:
    """Returns what `read` gives for the filters. That must be false if no row matches, as an empty list or 0 is.

    A number may be refused, and a name may match nothing although rows show it. Only then are the field's values read,
    and the filters sent again in the tenant's own terms.
    """
    doubtful = [each for each in filters if _is_on_enumeration(table, each)]
    by_name = [each for each in doubtful if _has_name(each)]
    try:
        answer = await read(filters)
    except RequestError as error:
        if not doubtful or not untranslatable.is_about_a_field(error):
            raise
        conditions = await _in_stored_terms(client, table, filters, doubtful)
        if conditions is None or conditions == list(filters):
            raise
        return await read(conditions)
    # Where no name matches, `ne` lets every row through, and that looks like an answer.
    if not by_name or (answer and all(each.operator != "ne" and len(each.values) == 1 for each in by_name)):
        return answer
    conditions = await _in_stored_terms(client, table, filters, by_name)
    if conditions is None:
        _report_unchecked(table, by_name)
    elif conditions != list(filters):
        return await read(conditions)
    return answer


def _is_on_enumeration(table: Table, filter_: Filter) -> bool:
    data_type = table.field(filter_.field).data_type
    return bool(data_type) and kind_of(data_type) is Kind.OTHER and bool(_given(filter_))


def _given(filter_: Filter) -> list[Any]:
    return [value for value in filter_.values if value not in (None, "null")]


def _has_name(filter_: Filter) -> bool:
    return not all(map(is_integer, _given(filter_)))


async def _in_stored_terms(
    client: Client, table: Table, filters: Sequence[Filter], doubtful: Sequence[Filter]
) -> list[Condition] | None:
    """Returns the filters with the doubtful ones restated, or None if the tenant will not list a field's values."""
    members: dict[Field, list[Member]] = {}
    for field in dict.fromkeys(table.field(each.field) for each in doubtful):
        found = await members_of(client, table, field)
        if found is None:
            return None
        members[field] = found
    conditions: list[Condition] = []
    for each in filters:
        field = table.field(each.field)
        if each in doubtful:
            conditions.append(_restated(each, field, members[field]))
        else:
            conditions.append(each)
    return conditions


async def members_of(client: Client, table: Table, field: Field) -> list[Member] | None:
    """Reads the values that an enumeration has in a table. Returns None if the tenant will not list them all."""
    table, field = stored_in(table, field)
    try:
        with aside():
            rows = await client.rows(build.distinct_values(table, field), take=build.MAX_VALUES + 1, fields=["Text"])
            is_whole = len(rows) <= build.MAX_VALUES and not current_call.get().gaps
    except RequestError as error:
        if error.endpoint == "token":
            raise
        return None
    if not is_whole:
        return None
    members = []
    for row in rows:
        if member(row, field.name) is not None:
            members.append(Member(str(member(row, field.name)), str(member(row, "Text"))))
    return members


def _restated(filter_: Filter, field: Field, members: list[Member]) -> Condition:
    """Returns a condition that picks the same members by their stored texts, or the filter if it does so already."""
    picked = []
    for value in _given(filter_):
        picked += _picked(filter_.operator, value, field, members)
    stored = list(dict.fromkeys(each.stored for each in picked))
    if not picked:
        _report_absent(filter_, field, members)
    if all(not is_integer(value) for value in _given(filter_)) and set(stored) <= set(filter_.values):
        return filter_
    if filter_.operator == "ne":
        return AnyOf([[Filter(field=field.name, op="ne", value=text) for text in stored]])
    nulls = [None] * (len(_given(filter_)) < len(filter_.values))
    return AnyOf([[Filter(field=field.name, op="eq", value=value)] for value in [*stored, *nulls]])


def _picked(operator_name: str, value: Any, field: Field, members: list[Member]) -> list[Member]:
    """Returns the members that a value picks, or for `ne` those that it rules out."""
    by_number = is_integer(value) and operator_name not in ("contains", "starts_with", "ends_with")
    wanted = int(value) if by_number else str(value).casefold()
    picked = []
    for each in members:
        known = each.number if by_number else each.name
        if known is None:
            raise _unknowable(field, value, members)
        if _TESTS[operator_name](known if by_number else str(known).casefold(), wanted):
            picked.append(each)
    return picked


def _unknowable(field: Field, value: Any, members: list[Member]) -> ToolError:
    values = clip(", ".join(sorted(each.shown for each in members)), 300)
    return ToolError(
        "invalid_argument",
        f"The tenant does not say which {field.name} ({field.data_type}) is {clip(str(value), 80)!r}. "
        f"Filter by one of the values that its rows show: {values}.",
    )


def _report_absent(filter_: Filter, field: Field, members: list[Member]) -> None:
    values = clip(", ".join(sorted(each.name or each.shown for each in members)), 300) or "no value"
    how = "name" if _has_name(filter_) else "number"
    text = f"{field.name} ({field.data_type}) was compared by {how}, and no row has that one. Rows have {values}."
    current_call.get().warn("no_such_value", text)


def _report_unchecked(table: Table, filters: Sequence[Filter]) -> None:
    for each in filters:
        field = table.field(each.field)
        text = (
            f"{field.name} ({field.data_type}) was compared by name, and its values could not be listed. It may be "
            "stored as a number, and then no name matches: read a few rows, and filter by the number."
        )
        current_call.get().add_gap(Gap("compared_by_name", text))
