"""Has the tenant count how many rows have each value of some fields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wmsdiag.base.calls import child_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build, subqueries
from wmsdiag.linq.build import Condition
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.client import Client


class ValueCount(NamedTuple):
    """A value as rows show it, which may be null, and how many rows have it."""

    value: Any
    rows: int


class GroupCount(NamedTuple):
    """A value of each of some fields, and how many rows have them all."""

    values: list[Any]
    rows: int


class Commonest(NamedTuple):
    """The commonest values of a field, in that order."""

    values: list[ValueCount]
    # False if rows have further values, or may have, as where a dump holds only part of the table.
    is_all: bool


async def commonest_values(
    client: Client, table: Table, field: Field, *, take: int, conditions: Sequence[Condition] = ()
) -> Commonest:
    """Reads up to `take` values with one query. Its gaps are the call's: for a mere hint, read it in `aside()`."""
    with child_call() as call:
        groups = await commonest_groups(client, table, [field], conditions, take=take + 1)
    values = [ValueCount(group.values[0], group.rows) for group in groups[:take]]
    return Commonest(values, is_all=len(groups) <= take and not call.gaps)


async def commonest_groups(
    client: Client, table: Table, fields: Sequence[Field], conditions: Sequence[Condition], *, take: int, skip: int = 0
) -> list[GroupCount]:
    """Reads a page of the combinations that some fields have, own or linked, with the commonest first."""
    rows = await client.rows(build.group_counts(table, conditions, fields), take=take, skip=skip, fields=["Rows"])
    groups = []
    for row in rows:
        values = [subqueries.value_in(row, f"Group{index}") for index in range(len(fields))]
        groups.append(GroupCount(values, rows_in(row)))
    return groups


def rows_in(group: Object) -> int:
    count = member(group, "Rows")
    if type(count) is not int:
        raise ToolError("unexpected_response", "The tenant gave a group no whole number of rows. Run `wmsdiag doctor`.")
    return count
