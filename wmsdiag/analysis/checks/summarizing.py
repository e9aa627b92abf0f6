"""Has the tenant sum up an entity's rows, and list those that a check has found."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build, summaries
from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.summaries import Column, CountIf
from wmsdiag.linq.tables import IDENTIFIER, Field
from wmsdiag.privacy.names import names_a_secret, names_personal_data
from wmsdiag.wms import untranslatable

MASKED = "Its values are masked."
BY_MASKED = "Another field that it is judged by is masked."
NOT_QUERYABLE = "The tenant cannot query this field."


class Group(NamedTuple):
    """The rows that have one value in a field, or all the rows."""

    value: Any
    rows: int
    # By the names that the columns were asked under.
    cells: Mapping[str, Any]


def plain_fields(inspection: Inspection) -> list[Field]:
    """Returns the fields that a query can name, without those that are hidden in every recording and dump."""
    fields = []
    for field in inspection.table.fields:
        if IDENTIFIER.fullmatch(field.name) and not names_personal_data(field.name) and not names_a_secret(field.name):
            fields.append(field)
    return fields


def skip(inspection: Inspection, field: Field, reason: str) -> None:
    """Names a field in `not_checked`. A masked one also gets a warning, since the tenant's answer may be another."""
    inspection.skip(field, reason)
    if reason in (MASKED, BY_MASKED):
        current_call.get().warn(
            "masked_not_checked", "Masked fields were not checked: the tenant may have more findings."
        )


async def summarize(
    inspection: Inspection,
    columns: Mapping[str, Column],
    conditions: Sequence[Condition] = (),
    by: Field | None = None,
    take: int = 1,
) -> list[Group]:
    """Reads up to `take` groups with one query. There is none if no row meets the conditions."""
    rows = await inspection.rows(summaries.summary(inspection.table, conditions, by, columns), take=take)
    counts = ["Rows"] + [name for name, column in columns.items() if isinstance(column, CountIf)]
    groups = []
    for row in rows:
        if any(type(member(row, name)) is not int for name in counts):
            raise ToolError("unexpected_response", "The tenant gave a summary without counts. Run `wmsdiag doctor`.")
        groups.append(Group(member(row, "Group"), member(row, "Rows"), {name: member(row, name) for name in columns}))
    return groups


def refused_fields(error: RequestError, fields: Sequence[Field]) -> list[Field]:
    """Returns the fields to do without after a query was refused, such as a computed one. Raises any other error."""
    if not untranslatable.is_about_a_field(error):
        raise error
    named = untranslatable.fields_named(error, [field.name for field in fields])
    refused = [field for field in fields if field.name in named or len(fields) == 1]
    if not refused:
        raise error
    return refused


def finding_maker(
    inspection: Inspection, field: Field, conditions: Sequence[Condition], order_by: Sequence[str]
) -> Callable[..., Finding]:
    """Returns `Finding` with its place filled in, and the call that lists the rows which meet the conditions."""
    make = partial(Finding, entity=inspection.entity.name, field=field.name)
    filters = [each.model_dump(exclude_unset=True) for each in conditions if isinstance(each, Filter)]
    if len(filters) < len(conditions):
        # Filters cannot say "or" and "not".
        return partial(
            make, tool="call_query_api", arguments={"expression": build.filtered(inspection.table, conditions)}
        )
    arguments: Object = {"entity_type": inspection.entity.name, "filters": filters}
    if order_by:
        arguments["order_by"] = list(order_by)
    return partial(make, tool="query_wms_entities", arguments=arguments)


def rows_have(count: int) -> str:
    """Begins a sentence about some rows."""
    return "1 row has" if count == 1 else f"{count:,} rows have"
