"""Finds rows that have been in a passing state for far longer than their like."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding, Severity
from wmsdiag.analysis.checks.states.activity import DAY, is_never, weekdays_before
from wmsdiag.analysis.checks.states.failures import read_failures
from wmsdiag.analysis.checks.states.fields import State, StateField, read_states
from wmsdiag.analysis.checks.states.history import History, main_state, read_evidence, read_history
from wmsdiag.analysis.checks.states.meanings import Meaning
from wmsdiag.analysis.checks.states.queues import standstill
from wmsdiag.analysis.checks.states.rules import Evidence
from wmsdiag.analysis.checks.summarizing import (
    BY_MASKED,
    MASKED,
    finding_maker,
    plain_fields,
    refused_fields,
    rows_have,
    skip,
    summarize,
)
from wmsdiag.base.errors import RequestError
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Filter, Not
from wmsdiag.linq.summaries import Extreme
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.statistics import commonest_values

# So many of the commonest types of the stuck rows are compared with finished rows of their own.
_TYPES = 2


async def stuck(inspection: Inspection) -> AsyncIterator[Finding]:
    name = inspection.entity.name
    if names.is_master_data(name) or names.has(names.HISTORIES, name):
        return
    states = await inspection.shared(read_states)
    for field, reason in states.unread.items():
        skip(inspection, field, reason)
    for field in states.texts:
        if names.has(names.STATE, field.name):
            skip(inspection, field, "It has too many different values to be judged as states.")
    # The rows that are not to be reported: those that have failed, and those found by an earlier field.
    others: list[Condition] | None = None
    for state_field in states.fields:
        main = main_state(state_field)
        candidates = [each for each in state_field.states if each.meaning.may_pass]
        if not main.meaning.is_passing:
            candidates = [each for each in candidates if each is not main]
        if not candidates:
            continue
        failures = await inspection.shared(read_failures)
        if MASKED in (*states.unread.values(), *failures.unread.values()) or _has_masked_dates(state_field):
            skip(inspection, state_field.field, BY_MASKED)
            continue
        history = await read_history(inspection, state_field, main)
        if history is None:
            if any(state.meaning.is_passing for state in candidates):
                skip(inspection, state_field.field, "No date says since when a row has had its state.")
            continue
        if others is None:
            others = failures.absent
        is_found = False
        async for finding in _findings(inspection, history, candidates, others):
            is_found = True
            yield finding
        oldest = history.oldest(main) or history.latest
        if main.meaning.is_never_final and not is_found and history.now - oldest > DAY:
            skip(inspection, state_field.field, "No row has finished, so nothing shows how long that usually takes.")


def _has_masked_dates(state_field: StateField) -> bool:
    for state in state_field.states:
        for span in state.spans.values():
            if is_pseudonym(span.first) or is_pseudonym(span.last):
                return True
    return False


async def _findings(
    inspection: Inspection, history: History, candidates: Sequence[State], others: list[Condition]
) -> AsyncIterator[Finding]:
    """Adds to `others` the condition that a row is in none of the findings."""
    field = history.state_field.field
    own_failures = [each for each in others if isinstance(each, Filter) and each.field == field.name]
    conditions = [each for each in others if each not in own_failures]
    evidence = await read_evidence(inspection, history, conditions)
    for state in candidates:
        if not evidence.counts[state].rows:
            continue
        judged = await _judge(inspection, history, evidence, state)
        if judged is None:
            continue
        severity, cutoff, comparison = judged
        idle = [state.filter, *history.idle_since(state, cutoff)]
        idle += await _without_slow_types(inspection, history, [*idle, *conditions], cutoff)
        count, since = await _count(inspection, history, [*idle, *conditions], cutoff)
        if not count:
            continue
        dates = [each for each in history.dates_in(state) if state.spans[each].filled == state.rows]
        dates = (dates or history.dates_in(state))[:1]
        order = [each.name for each in dates]
        examples = await inspection.examples(
            build.rows(inspection.table, [*idle, *conditions], order), count, field, *dates
        )
        finding = finding_maker(inspection, field, [*idle, *conditions], order)
        others.append(Not(idle))
        when = f"{since:%Y-%m-%d %H:%M}"
        if count > 1 or since == cutoff:
            when += " or earlier"
        yield finding(
            check="stuck",
            severity=severity,
            what=f"{rows_have(count)} had {field.name} {state.name} since {when}. {comparison}",
            count=count,
            examples=examples,
            subject=state.name,
        )


async def _count(
    inspection: Inspection, history: History, conditions: Sequence[Condition], cutoff: datetime
) -> tuple[int, datetime]:
    """Counts the stuck rows, and returns when the last of them was active. If a placeholder hides that, the cutoff."""
    columns = {f"Last{index}": Extreme("Max", field) for index, field in enumerate(history.stamps)}
    groups = await summarize(inspection, columns, conditions)
    if not groups:
        return 0, cutoff
    lasts = {column.field.name: groups[0].cells[name] for name, column in columns.items()}
    if any(is_never(value) for value in lasts.values()):
        return groups[0].rows, cutoff
    return groups[0].rows, max(history.activity.times_in(lasts, history.stamps), default=cutoff)


async def _judge(
    inspection: Inspection, history: History, evidence: Evidence, state: State
) -> tuple[Severity, datetime, str] | None:
    """Returns how bad it is, the time before which the state's rows are stuck, and a sentence on what is usual."""
    step = evidence.stuck_from(state)
    is_passing = state.meaning.is_passing or (evidence.is_certain and evidence.is_only_recent(state))
    is_queue = is_passing and state is not history.main and not evidence.is_at_rest and not evidence.is_coarse
    # Where rows show no end, a standstill is only inferred. Rows that stand apart within it are the surer sign.
    stand_apart = step is not None and not history.has_ends and _is_since_last_finished(history, step)
    if is_queue and not stand_apart and (halt := await standstill(inspection, history, state)):
        return "error", halt.cutoff, f"None has reached {history.main.name} since {halt.last_finished:%Y-%m-%d %H:%M}."
    if step is None:
        return None
    severity: Severity = "error" if state.meaning is Meaning.WORKING else "warning"
    return severity, history.cutoffs[step], _usual(history, evidence, state, step)


def _is_since_last_finished(history: History, step: int) -> bool:
    return history.last_finished is None or history.last_finished < history.cutoffs[step]


async def _without_slow_types(
    inspection: Inspection, history: History, stuck_rows: Sequence[Condition], cutoff: datetime
) -> list[Condition]:
    """Gives more time to the types of row that always take long, as a stock count does among picking tasks."""
    field = names.type_field([each for each in plain_fields(inspection) if each != history.state_field.field])
    if field is None or history.duration is None:
        return []
    try:
        inspection.count_query()
        types = await commonest_values(inspection.client, inspection.table, field, take=_TYPES, conditions=stuck_rows)
        conditions: list[Condition] = []
        for each in types.values:
            is_of_type = Filter(field=field.name, value=each.value)
            usual = (await history.of_some(inspection, is_of_type)).duration
            if usual and usual > 2 * history.duration and history.latest - 2 * usual < cutoff:
                overdue = weekdays_before(history.latest, 2 * usual).replace(second=0, microsecond=0)
                conditions.append(Not([is_of_type, history.activity.since(overdue, history.stamps)]))
    except RequestError as error:
        refused_fields(error, [field])
        return []
    return conditions


def _usual(history: History, evidence: Evidence, state: State, step: int) -> str:
    main = history.main.name
    own = evidence.counts[state]
    usual = own.top(step)
    others = own.younger[usual]
    if others > 1:
        return f"{others:,} others have had it for under {_length(history.latest - history.cutoffs[usual])}."
    if duration := evidence.usual_duration:
        weekends = ", weekends aside" if duration >= DAY and history.skips_weekends else ""
        return f"Nine in ten reach {main} within {_length(duration)}{weekends}."
    return f"Later rows have reached {main}."


def _length(time: timedelta) -> str:
    """Writes a length of time in the largest unit of which it has two, rounded up."""
    for unit, length in (("days", DAY), ("hours", timedelta(hours=1)), ("minutes", timedelta(minutes=1))):
        if time >= 2 * length:
            return f"{-(-time // length)} {unit}"
    return f"{max(2, -(-time // timedelta(seconds=1)))} seconds"
