"""Finds the rows whose state, flag or error text says that they have failed."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import MAX_EXAMPLES, Finding, Severity
from wmsdiag.analysis.checks.states import meanings
from wmsdiag.analysis.checks.states.activity import AHEAD, DAY, Activity, Role, dates_of
from wmsdiag.analysis.checks.states.failures import Failure, read_failures
from wmsdiag.analysis.checks.states.fields import read_states
from wmsdiag.analysis.checks.summarizing import MASKED, finding_maker, plain_fields, rows_have, skip, summarize
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Not
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.event_fields import real_time

_WEEK = 7
_MONTH = 30
# So many failures from before the last month would hide the new ones, and get a finding of their own.
_BACKLOG = 50
# A record of errors is reported on a day with this many times its usual number, and a few more.
_SURGE = 3
_FEW = 3
_SHOWN_CHARACTERS = 200


class _Ages(NamedTuple):
    """How many rows have failed in the last day, week and month."""

    day: int
    week: int
    month: int


class _Part(NamedTuple):
    """Those of the rows with one sign of failure that make a finding."""

    severity: Severity
    rows: int
    # Ends the sentence about them.
    when: str
    conditions: Sequence[Condition] = ()
    is_backlog: bool = False
    drifts: bool = False


async def failed(inspection: Inspection) -> AsyncIterator[Finding]:
    if names.has(names.CATALOGUES, inspection.entity.name):
        return
    states = await inspection.shared(read_states)
    failures = await inspection.shared(read_failures)
    for field, reason in (states.unread | failures.unread).items():
        skip(inspection, field, reason)
    for failure in failures.signs:
        async for finding in _findings(inspection, failure):
            yield finding


async def _findings(inspection: Inspection, failure: Failure) -> AsyncIterator[Finding]:
    count = await inspection.scalar(build.count(inspection.table, failure.conditions))
    if not count:
        return
    dates = await _dates(inspection)
    newest = await _newest(inspection, failure.conditions, dates, count)
    masked = [field for field in dates if any(is_pseudonym(member(row, field.name)) for row in newest)]
    for field in masked:
        skip(inspection, field, MASKED)
    activity = None if masked else _activity(inspection, dates, newest)
    for part in await _parts(inspection, failure, count, activity):
        conditions = [*failure.conditions, *part.conditions]
        rows = await _newest(inspection, conditions, dates, part.rows) if part.conditions else newest
        finding = finding_maker(inspection, failure.field, conditions, _order(dates))
        yield finding(
            check="failed",
            severity=part.severity,
            what=f"{rows_have(part.rows)} {failure.sign}{part.when}.",
            count=part.rows,
            examples=[_example(inspection, failure, row, dates) for row in rows],
            subject=f"{failure.sign}, old" if part.is_backlog else failure.sign,
            count_drifts=part.drifts,
        )


async def _parts(inspection: Inspection, failure: Failure, count: int, activity: Activity | None) -> list[_Part]:
    """Divides the rows that have a sign of failure into findings, by their ages."""
    is_record = await _is_record_of_errors(inspection, failure, count)
    if activity is None:
        return [] if is_record else [_Part("error", count, "")]
    starts = {days: activity.now(inspection) - days * DAY for days in (1, _WEEK, _MONTH)}
    columns = {f"Days{days}": activity.count_since(start) for days, start in starts.items()}
    groups = await summarize(inspection, columns, failure.conditions)
    if not groups:
        return []
    count = groups[0].rows
    ages = _Ages(*groups[0].cells.values())
    if is_record:
        earlier = ages.month - ages.day
        if ages.day < _SURGE * earlier / (_MONTH - 1) + _FEW:
            return []
        when = f" from the last day, against {earlier:,} in the rest of the month"
        return [_Part("warning", ages.day, when, [activity.since(starts[1])], drifts=True)]

    severity: Severity = "error" if ages.week else "warning"
    if count - ages.month < _BACKLOG:
        return [_Part(severity, count, _recency(count, ages))]
    recent = activity.since(starts[_MONTH])
    when = f" from more than {_MONTH} days ago"
    backlog = _Part("warning", count - ages.month, when, [Not([recent])], is_backlog=True, drifts=True)
    if not ages.month:
        return [backlog]
    return [_Part(severity, ages.month, _recency(ages.month, ages) + ", besides older ones", [recent]), backlog]


def _order(dates: Sequence[Field]) -> list[str]:
    """Puts the newest first, by a date that every row has if there is one."""
    return [f"{field.name} desc" for field in sorted(dates, key=lambda field: not field.required)[:1]]


async def _newest(
    inspection: Inspection, conditions: Sequence[Condition], dates: Sequence[Field], count: int
) -> list[Object]:
    inspection.count_query()
    expression = build.rows(inspection.table, conditions, _order(dates))
    optional = build.tie_breakers(inspection.table, _order(dates))
    return await inspection.client.rows(expression, take=min(count, MAX_EXAMPLES), optional=optional)


async def _dates(inspection: Inspection) -> list[Field]:
    """Returns the dates that may say when a row failed, without any that the tenant could not query."""
    dates = [field for field, role in dates_of(inspection).items() if role is not Role.PLAN]
    for state_field in (await inspection.shared(read_states)).fields:
        dates = [field for field in dates if field in state_field.dates]
    return dates


def _activity(inspection: Inspection, dates: Sequence[Field], rows: Sequence[Object]) -> Activity | None:
    """Returns the dates that these rows show to be of past events, or None if there is none."""
    horizon = inspection.now().replace(tzinfo=None) + AHEAD
    values = {}
    for field in dates:
        shown = [member(row, field.name) for row in rows]
        times = [time.clock for time in map(real_time, shown) if time]
        if times and min(times) < horizon:
            values[field] = shown
    return Activity(values, inspection.client.profile.zones) if values else None


async def _is_record_of_errors(inspection: Inspection, failure: Failure, count: int) -> bool:
    """Returns whether the rows list errors that can happen or have happened, and are no work that is left undone."""
    name = inspection.entity.name
    if names.has(names.HISTORIES, name):
        return True
    if failure.state or names.has(names.DEAD_LETTERS, name):
        return False
    return meanings.says_failure(name) or count == await inspection.row_count()


def _recency(count: int, ages: _Ages) -> str:
    for rows, period in ((ages.day, "day"), (ages.week, "week"), (ages.month, f"{_MONTH} days")):
        if rows == count:
            return f", {'' if count == 1 else 'all '}from the last {period}"
        if rows:
            return f", {rows:,} of them from the last {period}"
    return f", {'' if count == 1 else 'all '}from more than {_MONTH} days ago"


def _example(inspection: Inspection, failure: Failure, row: Object, dates: Sequence[Field]) -> Object:
    texts = []
    for field in plain_fields(inspection):
        if kind_of(field.data_type) is Kind.TEXT and meanings.records_errors(field) and member(row, field.name):
            texts.append(field)
    filled = [field for field in dates if real_time(member(row, field.name))]
    example = inspection.example(row, failure.field, *texts[:1], *filled[:1])
    for field in (failure.field, *texts[:1]):
        if isinstance(example[field.name], str):
            example[field.name] = clip(example[field.name], _SHOWN_CHARACTERS)
    return example
