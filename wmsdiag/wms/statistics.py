"""Has the tenant count how many rows have each value of a field."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wmsdiag.base.calls import child_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.client import Client


class ValueCount(NamedTuple):
    """A value as rows show it, which may be null, and how many rows have it."""

    value: Any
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
        rows = await client.rows(build.group_counts(table, conditions, [field]), take=take + 1, fields=["Rows"])
    values = [ValueCount(member(row, "Group0"), rows_in(row)) for row in rows[:take]]
    return Commonest(values, is_all=len(rows) <= take and not call.gaps)


def rows_in(group: Object) -> int:
    """Returns the count in a row of `build.group_counts`."""
    count = member(group, "Rows")
    if type(count) is not int:
        raise ToolError("unexpected_response", "The tenant gave a group no whole number of rows. Run `wmsdiag doctor`.")
    return count
