"""Finds rows that have been in a passing state for far longer than their like."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta

from wmsdiag.analysis.checks import state_words
from wmsdiag.analysis.checks.activity import DAY
from wmsdiag.analysis.checks.failures import read_failures
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding, Severity
from wmsdiag.analysis.checks.state_words import Meaning
from wmsdiag.analysis.checks.states import State, StateField, read_states
from wmsdiag.analysis.checks.stuck_history import History, main_state, read_evidence, read_history
from wmsdiag.analysis.checks.stuck_queues import standstill
from wmsdiag.analysis.checks.stuck_rules import AGES, Evidence, Verdict, cutoffs_before
from wmsdiag.analysis.checks.summarizing import MASKED, first_rows, listing, rows_have
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Not
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.event_fields import real_time

_MAY_PASS = (Meaning.STAGE, Meaning.WAITING, Meaning.WORKING, Meaning.ACTIVE, Meaning.UNFAMILIAR)


async def stuck(inspection: Inspection) -> AsyncIterator[Finding]:
    name = inspection.entity.name
    if state_words.is_master_data(name) or state_words.has(state_words.HISTORIES, name):
        return
    states = await inspection.shared(read_states)
    for field, reason in states.unread.items():
        inspection.skip(field, reason)
    for field in states.texts:
        inspection.skip(field, "It has too many different values to be judged as states.")
    # The rows that are not to be reported: those that have failed, and those found by an earlier field.
    others: list[Condition] | None = None
    for state_field in states.fields:
        main = main_state(state_field)
        candidates = [each for each in state_field.states if each.meaning in _MAY_PASS and each is not main]
        if not candidates:
            continue
        failures = await inspection.shared(read_failures)
        if reason := _obstacle(state_field, main, [*states.unread.values(), *failures.unread.values()]):
            inspection.skip(state_field.field, reason)
            continue
        history = main and await read_history(inspection, state_field, main)
        if not history:
            if main and any(state.meaning.is_passing for state in candidates):
                inspection.skip(state_field.field, "No date says since when a row has had its state.")
            continue
        if others is None:
            others = failures.absent
        async for finding in _findings(inspection, history, candidates, others):
            yield finding


def _obstacle(state_field: StateField, main: State | None, reasons: Sequence[str]) -> str:
    """Says why a field's states cannot be judged, if they cannot."""
    ends = [end for state in state_field.states for span in state.spans.values() for end in span[:2]]
    if MASKED in reasons or any(map(is_pseudonym, ends)):
        return "Another field that it is judged by is masked."
    times = [each.clock for each in map(real_time, ends) if each]
    if main is None and times and max(times) - min(times) > DAY:
        return "No row has finished, so nothing shows how long that usually takes."
    return ""


async def _findings(
    inspection: Inspection, history: History, candidates: Sequence[State], others: list[Condition]
) -> AsyncIterator[Finding]:
    """Adds to `others` the condition that a row is in none of the findings."""
    field = history.state_field.field
    own_failures = [each for each in others if isinstance(each, build.Filter) and each.field == field.name]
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
        count = await inspection.scalar(build.count(inspection.table, [*idle, *conditions]))
        if not count:
            continue
        dates = [each for each in history.dates_in(state) if state.spans[each].filled == state.rows]
        dates = (dates or history.dates_in(state))[:1]
        order = [each.name for each in dates]
        rows = await first_rows(inspection, [*idle, *conditions], order)
        call = listing(inspection, [*idle, *conditions], order)
        others.append(Not(idle))
        yield Finding(
            check="stuck",
            severity=severity,
            entity=inspection.entity.name,
            field=field.name,
            what=f"{rows_have(count)} had {field.name} {state.name} since before {cutoff:%Y-%m-%d %H:%M}. {comparison}",
            count=count,
            examples=[inspection.example(row, field, *dates) for row in rows],
            tool=call.tool,
            arguments=call.arguments,
            subject=state.name,
        )


async def _judge(
    inspection: Inspection, history: History, evidence: Evidence, state: State
) -> tuple[Severity, datetime, str] | None:
    """Returns how bad it is, the time before which the state's rows are stuck, and a sentence on what is usual."""
    main = history.main.name
    is_passing = state.meaning.is_passing or (evidence.is_certain and evidence.is_only_recent(state))
    is_queue = is_passing and not evidence.is_at_rest and not evidence.is_coarse
    if is_queue and (halt := await standstill(inspection, history, state)):
        return "error", halt.cutoff, f"None has reached {main} since {halt.last_finished:%Y-%m-%d %H:%M}."
    verdict = evidence.verdict(state)
    if verdict is None:
        return None
    severity: Severity = "error" if state.meaning is Meaning.WORKING else "warning"
    return severity, cutoffs_before(history.latest)[verdict.step], _usual(history, evidence, verdict)


def _usual(history: History, evidence: Evidence, verdict: Verdict) -> str:
    main = history.main.name
    if verdict.usual_rows > 1:
        return f"{verdict.usual_rows:,} others have had it for under {_length(AGES[verdict.step - 1])}."
    if history.duration and not evidence.is_at_rest:
        return f"Nine in ten reach {main} within {_length(history.duration)}."
    return f"{evidence.counts[history.main].younger[verdict.step]:,} later rows have reached {main}."


def _length(time: timedelta) -> str:
    """Writes a length of time in the largest unit of which it has two, rounded up."""
    for unit, length in (("days", DAY), ("hours", timedelta(hours=1)), ("minutes", timedelta(minutes=1))):
        if time >= 2 * length:
            return f"{-(-time // length)} {unit}"
    return f"{max(2, -(-time // timedelta(seconds=1)))} seconds"
