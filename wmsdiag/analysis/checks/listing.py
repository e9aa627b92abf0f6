"""Gives a call that a person can read for the rows that only a long expression selects."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from wmsdiag.analysis.checks.inspection import Inspection, OutOfQueriesError
from wmsdiag.analysis.checks.model import MAX_EXAMPLES, Finding
from wmsdiag.analysis.checks.tally import Tally
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.tables import Field
from wmsdiag.wms.relations import can_link

_ROWS_READ = 50
_MAX_VALUES = 20


class Offenders(NamedTuple):
    """The rows that a check has found."""

    # It selects them, and would select any later row with the same trouble.
    expression: str
    # The same in a stable order.
    ordered: str
    # It leaves out the tests of rare cases. It selects either all these rows and maybe others, or only some of them.
    shorter: str
    row_count: int
    # How many different values they have.
    value_count: int
    # The field that has the trouble, and then any that it depends on, such as the warehouse.
    fields: Sequence[Field]
    # Further fields for the examples.
    also_shown: Sequence[Field] = ()


async def listed(inspection: Inspection, tally: Tally, offenders: Offenders) -> Callable[..., Finding]:
    """Returns `Finding` with its place, count and examples filled in, and the plainest call that lists the rows."""
    are_few = offenders.value_count <= _MAX_VALUES
    take = _ROWS_READ if are_few else MAX_EXAMPLES
    rows = await inspection.first_rows(offenders.ordered, min(offenders.row_count, take))
    tool = "call_query_api"
    arguments: Object = {"expression": offenders.expression}
    # A plainer call is not worth the loss of the finding.
    with suppress(OutOfQueriesError):
        if are_few and (filters := await _exact_filters(inspection, tally, offenders, rows)):
            tool = "query_wms_entities"
            arguments = {"entity_type": inspection.entity.name, "filters": [each.model_dump() for each in filters]}
        elif await _selects_as_many(tally, offenders.shorter, offenders):
            arguments = {"expression": offenders.shorter}
    return partial(
        Finding,
        entity=inspection.entity.name,
        field=offenders.fields[0].name,
        count=offenders.row_count,
        examples=inspection.as_examples(rows[:MAX_EXAMPLES], *offenders.fields, *offenders.also_shown),
        tool=tool,
        arguments=arguments,
        expression=offenders.expression,
    )


async def _exact_filters(
    inspection: Inspection, tally: Tally, offenders: Offenders, rows: Sequence[Object]
) -> list[Filter]:
    """Returns filters on the offending values or, if sound rows have those too, on the keys. There may be none."""
    table = inspection.table
    for fields in (offenders.fields, build.key_of(table)):
        filters = _filters_for(rows, fields)
        if not filters:
            continue
        selections = [build.filtered(table, filters)]
        if len(rows) < offenders.row_count:
            # The rows that were not read must pass them too.
            selections.append(f"{offenders.expression}.Where(x => {build.all_of(table, filters)})")
        if all([await _selects_as_many(tally, each, offenders) for each in selections]):
            return filters
    return []


def _filters_for(rows: Sequence[Object], fields: Sequence[Field]) -> list[Filter]:
    """Returns an `in` filter for each field that can have one, or none at all if the values are many."""
    filters = []
    for field in filter(can_link, fields):
        values = list(dict.fromkeys(member(row, field.name) for row in rows))
        if not 1 <= len(values) <= _MAX_VALUES:
            return []
        filters.append(Filter(field=field.name, op="in", value=values))
    return filters


async def _selects_as_many(tally: Tally, selection: str, offenders: Offenders) -> bool:
    if selection == offenders.expression:
        return True
    question = f"{selection}.Count()"
    await tally.ask([(None, [question])])
    return tally[question] == offenders.row_count
