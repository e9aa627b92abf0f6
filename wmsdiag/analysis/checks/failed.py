"""Finds the rows whose state, flag or error text says that they have failed."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import NamedTuple

from wmsdiag.analysis.checks import state_words
from wmsdiag.analysis.checks.activity import AHEAD, DAY, Activity, Role, dates_of
from wmsdiag.analysis.checks.failures import Failure, read_failures
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding, Severity
from wmsdiag.analysis.checks.states import read_states
from wmsdiag.analysis.checks.summarizing import first_rows, listing, plain_fields, rows_have, summarize
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq.build import Condition, Not
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.summaries import CountIf
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.event_fields import real_time

_WEEK = 7
_MONTH = 30
# So many failures from before the last month would hide the new ones, and get a finding of their own.
_BACKLOG = 50
# A record of errors is reported on a day with this many times its usual number.
_SURGE = 3
_SHOWN_CHARACTERS = 200


class _Ages(NamedTuple):
    """How many rows have failed, and how many of them in the last day, week and month."""

    rows: int
    day: int
    week: int
    month: int


async def failed(inspection: Inspection) -> AsyncIterator[Finding]:
    if state_words.has(state_words.CATALOGUES, inspection.entity.name):
        return
    states = await inspection.shared(read_states)
    failures = await inspection.shared(read_failures)
    for field, reason in (states.unread | failures.unread).items():
        inspection.skip(field, reason)
    for failure in failures.signs:
        async for finding in _findings(inspection, failure):
            yield finding


async def _findings(inspection: Inspection, failure: Failure) -> AsyncIterator[Finding]:
    dates = await _dates(inspection)
    order = [f"{field.name} desc" for field in dates if field.required][:1] or [
        f"{each.name} desc" for each in dates[:1]
    ]
    rows = await first_rows(inspection, failure.conditions, order)
    if not rows:
        return

    def finding(
        severity: Severity, what: str, count: int, *further: Condition, part: str = "", drifts: bool = False
    ) -> Finding:
        call = listing(inspection, [*failure.conditions, *further], order)
        return Finding(
            check="failed",
            severity=severity,
            entity=inspection.entity.name,
            field=failure.field.name,
            what=f"{rows_have(count)} {failure.sign}{what}.",
            count=count,
            examples=[_example(inspection, failure, row, dates) for row in rows],
            tool=call.tool,
            arguments=call.arguments,
            subject=failure.sign + part,
            count_drifts=drifts,
        )

    activity = _activity(inspection, dates, rows)
    if activity is None:
        groups = await summarize(inspection, {}, failure.conditions)
        count = sum(group.rows for group in groups)
        # Where every row has an error and none has a time, it is the list of the errors that can occur.
        if count and (dates or failure.state or count < await inspection.row_count()):
            yield finding("error", "", count)
        return

    now = activity.now(inspection)
    ages = await _ages(inspection, failure.conditions, activity, now)
    if await _is_record_of_errors(inspection, failure, ages):
        if ages.day * (_MONTH - 1) > _SURGE * (ages.month - ages.day):
            today = activity.since(now - DAY)
            rows = await first_rows(inspection, [*failure.conditions, today], order)
            before = f" from the last day, against {ages.month - ages.day:,} in the rest of the month"
            yield finding("warning", before, ages.day, today, drifts=True)
        return

    severity: Severity = "error" if ages.week else "warning"
    old = ages.rows - ages.month
    if old < _BACKLOG:
        if ages.rows:
            yield finding(severity, _recency(ages.rows, ages), ages.rows)
        return
    recent = activity.since(now - _MONTH * DAY)
    if ages.month:
        rows = await first_rows(inspection, [*failure.conditions, recent], order)
        yield finding(severity, f" from the last {_MONTH} days{_recency(ages.month, ages)}", ages.month, recent)
    rows = await first_rows(inspection, [*failure.conditions, Not([recent])], order)
    yield finding("warning", f" from more than {_MONTH} days ago", old, Not([recent]), part=", old", drifts=True)


async def _dates(inspection: Inspection) -> list[Field]:
    """Returns the dates that may say when a row failed, without any that the tenant could not query."""
    dates = [field for field, role in dates_of(inspection).items() if role is not Role.PLAN]
    for state_field in (await inspection.shared(read_states)).fields:
        dates = [field for field in dates if field in state_field.dates]
    return dates


def _activity(inspection: Inspection, dates: Sequence[Field], rows: Sequence[Object]) -> Activity | None:
    """Returns the dates that these rows show to be of past events, or None if there is none or one is masked."""
    horizon = inspection.now().replace(tzinfo=None) + AHEAD
    values = {}
    for field in dates:
        shown = [member(row, field.name) for row in rows]
        if any(map(is_pseudonym, shown)):
            return None
        times = [time.clock for time in map(real_time, shown) if time]
        if times and min(times) < horizon:
            values[field] = shown
    return Activity(values, inspection.client.profile.zones) if values else None


async def _ages(inspection: Inspection, conditions: Sequence[Condition], activity: Activity, now: datetime) -> _Ages:
    columns = {f"Days{days}": CountIf([activity.since(now - days * DAY)]) for days in (1, _WEEK, _MONTH)}
    for group in await summarize(inspection, columns, conditions):
        return _Ages(group.rows, *group.cells.values())
    return _Ages(0, 0, 0, 0)


async def _is_record_of_errors(inspection: Inspection, failure: Failure, ages: _Ages) -> bool:
    """Returns whether the rows tell of errors that happened, and are no work that is left undone."""
    if state_words.has(state_words.HISTORIES, inspection.entity.name):
        return True
    is_queue = state_words.has(state_words.QUEUES, inspection.entity.name)
    return not failure.state and not is_queue and ages.rows == await inspection.row_count()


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
        if kind_of(field.data_type) is Kind.TEXT and state_words.records_errors(field) and member(row, field.name):
            texts.append(field)
    filled = [field for field in dates if real_time(member(row, field.name))]
    example = inspection.example(row, failure.field, *texts[:1], *filled[:1])
    for field in (failure.field, *texts[:1]):
        if isinstance(example[field.name], str):
            example[field.name] = clip(example[field.name], _SHOWN_CHARACTERS)
    return example
