"""Runs the checks of rows on the likeliest entities, within a budget of queries."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial

from wmsdiag.analysis.checks.duplicates.check import duplicates
from wmsdiag.analysis.checks.inspection import Inspection, OutOfQueriesError, RowCheck
from wmsdiag.analysis.checks.model import Omission, Report
from wmsdiag.analysis.checks.negatives import negatives
from wmsdiag.analysis.checks.orphans.check import orphans
from wmsdiag.analysis.checks.states.failed import failed
from wmsdiag.analysis.checks.states.stuck import stuck
from wmsdiag.analysis.tracing.likelihood import by_likelihood, by_name_and_fields
from wmsdiag.analysis.tracing.reader import FIELDS_UNKNOWN, EntityReader
from wmsdiag.base.calls import Gap, child_call, current_call, side_by_side
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.coverage import DumpGap
from wmsdiag.wms.network import MAX_AT_ONCE, is_refusal
from wmsdiag.wms.relations import LinkMap, Relations

# They run in this order on each entity, so the last are the first to be left out.
ROW_CHECKS: Mapping[str, RowCheck] = {
    "failed": failed,
    "stuck": stuck,
    "negatives": negatives,
    "orphans": orphans,
    "duplicates": duplicates,
}

# No further entity is begun once this many queries have been sent.
MAX_QUERIES = 200
MAX_QUERIES_OF_ONE_AMONG_MANY = 25
# A tenant that is in trouble is not asked again and again.
_MAX_FAILURES = 6
_MAX_REFUSALS_FROM_THE_START = 12
_GAVE_UP = "Not asked, after other requests had failed."
_PAST_THE_LIMIT = "Past the limit on queries. To check one, give it to run_checks as entity_type."
_PAST_ITS_OWN_LIMIT = "Past the limit on queries. Run fewer checks at once, or check a dump."
_PARTIAL_TABLE = "The dump has only some of the rows."
_NOT_IN_DUMP = "Not in the dump."


async def check_rows(
    reader: EntityReader, checks: Sequence[str], only: Entity | None, now: Callable[[], datetime]
) -> Report:
    """Checks one entity, or as many as the budget allows. The queries never depend on which reply comes first."""
    report = Report()
    entities = await reader.catalog.entities()
    link_map = await _link_map(reader, entities, only)
    queue = [each for each in by_name_and_fields(link_map) if only in (None, each)]
    for entity in [only] if only else entities:
        if entity not in link_map.tables:
            error = reader.failures[0] if reader.failures else None
            reason = reader.skipped.get(entity, FIELDS_UNKNOWN)
            report.omissions += [Omission(check, entity.name, f"{reason}.", error) for check in checks]

    queries_sent = 0
    while queue and not (reason := _reason_to_stop(report, queries_sent, is_dump=reader.is_dump)):
        share: float = MAX_QUERIES if only else MAX_QUERIES_OF_ONE_AMONG_MANY
        if reader.is_dump:
            share = math.inf
        batch = [Inspection(entity, link_map, reader.client, now, share) for entity in queue[:MAX_AT_ONCE]]
        del queue[:MAX_AT_ONCE]
        await current_call.get().progress(f"Checking {batch[0].entity.name}")
        for outcome in await side_by_side(partial(_inspect, each, checks, is_alone=bool(only)) for each in batch):
            report.add(outcome)
        queries_sent += sum(each.queries_sent for each in batch)
    error = _errors(report)[-1] if queue and reason == _GAVE_UP else None
    for entity in queue:
        report.omissions += [Omission(check, entity.name, reason, error) for check in checks]
    return report


async def _link_map(reader: EntityReader, entities: Sequence[Entity], only: Entity | None) -> LinkMap:
    """Reads the fields of every entity, or of one and of those that it leads to within two links."""
    relations = Relations(entities, reader.client.profile.relations)
    if only is None:
        likeliest = by_likelihood(entities)
        await reader.survey(likeliest)
        await reader.load(likeliest)
    else:
        await reader.load([only])
        for _ in range(2):
            targets = []
            for entity, table in reader.tables.items():
                targets += relations.targets(entity, table)
            await reader.load(targets)
    return LinkMap(relations, reader.tables)


def _reason_to_stop(report: Report, queries_sent: int, *, is_dump: bool) -> str:
    errors = _errors(report)
    if sum(not is_refusal(each) for each in errors) >= _MAX_FAILURES:
        return _GAVE_UP
    # A refusal may concern one entity or one query, unless the tenant has given nothing else.
    if len(errors) >= _MAX_REFUSALS_FROM_THE_START and not report.checked:
        return _GAVE_UP
    if queries_sent >= MAX_QUERIES and not is_dump:
        return _PAST_THE_LIMIT
    return ""


def _errors(report: Report) -> list[RequestError]:
    """Returns each request's error once, however many checks it kept from running."""
    errors = dict.fromkeys(omission.error for omission in report.omissions)
    return [each for each in errors if isinstance(each, RequestError)]


async def _inspect(inspection: Inspection, checks: Sequence[str], *, is_alone: bool) -> Report:
    """Runs the checks on one entity. A failure that would only come again is not repeated."""
    report = Report()
    name = inspection.entity.name
    waiting = [check for check in ROW_CHECKS if check in checks]
    while waiting:
        check = waiting.pop(0)
        try:
            await _run(check, inspection, report)
        except OutOfQueriesError:
            report.omissions.append(Omission(check, name, _PAST_ITS_OWN_LIMIT if is_alone else _PAST_THE_LIMIT))
        except ToolError as error:
            if error.code == "cassette_miss":
                raise
            if error.code == "not_in_dump":
                report.omissions.append(Omission(check, name, _NOT_IN_DUMP))
                continue
            affected = [check]
            is_counting_rows = inspection.queries_sent == 1
            if isinstance(error, RequestError) and (is_counting_rows or not is_refusal(error)):
                affected += waiting
                waiting = []
            report.omissions += [Omission(each, name, clip(error.message, 200), error) for each in affected]
    return report


async def _run(check: str, inspection: Inspection, report: Report) -> None:
    """Adds a check's findings to the report, and whatever its queries lacked."""
    name = inspection.entity.name
    inspection.skipped.clear()
    with child_call() as child:
        try:
            if await inspection.row_count():
                async for finding in ROW_CHECKS[check](inspection):
                    report.findings.append(finding)
        finally:
            for field, reason, error in inspection.skipped:
                report.omissions.append(Omission(check, f"{name}.{field.name}", reason, error))
    lacking = [gap for gap in child.gaps if _concerns(gap, inspection)]
    for gap in lacking:
        report.omissions.append(Omission(check, name, clip(gap.text, 200) or _PARTIAL_TABLE))
    if not lacking:
        report.checked.setdefault(check, []).append(name)


def _concerns(gap: Gap, inspection: Inspection) -> bool:
    """Returns False for another table that a dump lacks, since the check names the field that leads there."""
    return not isinstance(gap, DumpGap) or bool(gap.text) or gap.table == inspection.table.name
