"""Says what a played step shows of a reported bug. A step that says nothing about the bug gets no verdict on it."""

from dataclasses import dataclass
from typing import Any, Literal

from wmsdiag.base.jsontext import Object, clip, compact, walk
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.harness import item_checks
from wmsdiag.harness.behaviour import CRASH, NOT_PLAYED, Behaviour
from wmsdiag.harness.expectations import Expect, Items
from wmsdiag.harness.results import StepResult, Verdict
from wmsdiag.harness.scenario import Step
from wmsdiag.incidents import row_doubts
from wmsdiag.incidents.prose.observations import EMPTY_OBJECTS
from wmsdiag.incidents.steps import REFUSALS
from wmsdiag.privacy.pseudonyms import holds_hidden_value

# How the entry of `draft` starts that asks for a symptom.
NO_SYMPTOM = "No fault that can be checked could be read from the anomaly at"

Word = Verdict | Literal["no symptom", "no call"]

# The first of these that any step has is the anomaly's.
_PRECEDENCE: tuple[Word, ...] = ("could not run", "reproduced", "fails differently", "no symptom", "not reproduced")
# Errors that keep a call from reaching the code that the report is about.
_BEFORE_THE_BUG = (
    *REFUSALS,
    *NOT_PLAYED,
    *("unknown_tool", "unknown_profile", "switch_refused", "write_refused", "invalid_configuration"),
    *("auth_failed", "unreachable", "logs_unavailable", "not_in_dump"),
)
_PARTIAL = "needs rows that the dump may lack. Import on the tenant, or on a dump of the whole table."
_BUSY = (408, 429)
# A report rounds a size, and a count drifts.
_NEARLY = 0.9


@dataclass(frozen=True)
class Judgement:
    """A verdict, and why it is neither `reproduced` nor `not reproduced`."""

    word: Word
    reason: str = ""
    # The rows that break the step's `expect.items`, if that is the bug.
    symptom: Object | None = None


def headline(word: str, heading: str) -> str:
    return f"{word:{len('fails differently')}}  {heading}".rstrip()


def overall(judgements: list[Judgement]) -> Judgement:
    return min(judgements, key=lambda each: _PRECEDENCE.index(each.word), default=Judgement("no symptom"))


def states_a_bug(step: Step) -> bool:
    return step.symptom is not None or _rule_of(step) is not None


def judgement_of(result: StepResult, *, faults_last: bool) -> Judgement | None:
    """Returns None for a step that states no bug and went well. With `faults_last`, an HTTP 500 is no outage."""
    step = result.step
    outcome = result.outcome
    gave = f"step {step.number} gave {outcome.error_code}: {clip(outcome.error_cause, 300)}"
    if met_a_fault_of_the_tenant(result) and not (outcome.failed and (faults_last or _has_the_words(result))):
        said = gave if outcome.failed else f"a request of step {step.number} failed."
        advice = "That may pass, so import again. If it is the bug, put its words in the symptom's `contains`."
        return Judgement("could not run", f"{said} {advice}")
    if not states_a_bug(step):
        return Judgement("fails differently", _first_problem(result, gave)) if result.problems else None
    if outcome.error_code in _BEFORE_THE_BUG and not is_about_its_error(result):
        return Judgement("could not run", gave)
    if (rule := _rule_of(step)) and not outcome.failed:
        return _by_rule(result, rule)
    if step.symptom is None:
        return Judgement("fails differently", gave)
    if lack := _lack_of_data(result, step.symptom):
        return Judgement("could not run", f"step {step.number} {lack}")
    if result.verdict == "reproduced":
        return Judgement("reproduced")
    if result.verdict == "could not run" and not outcome.failed:
        return _doubt(result, step.symptom) or Judgement("no symptom", _first_problem(result, gave))
    if result.verdict != "not reproduced":
        reason = _first_problem(result, gave)
        if outcome.failed and outcome.error_code != CRASH:
            reason += f" If that is right, add `expect: {{error: {outcome.error_code}}}`. If not, make it the symptom."
        return Judgement(result.verdict or "could not run", reason)
    return _doubt(result, step.symptom) or Judgement("not reproduced")


def _rule_of(step: Step) -> Items | None:
    """The step's `expect.items`, if its bug is that rows break it. A symptom then only has one day's such rows."""
    is_only_rows = step.symptom is None or (step.symptom.as_written().keys() == {"result"} and _rows_of(step.symptom))
    return step.expect.items if step.expect and is_only_rows else None


def _by_rule(result: StepResult, rule: Items) -> Judgement:
    place = f"step {result.step.number}"
    value = result.outcome.value
    unmet = list(item_checks.unmet(rule, value))
    if lacking := next((each for each in unmet if each.is_of_shape), None):
        return Judgement("no symptom", f"the `expect` of {place} could not be checked. {lacking.what} Restate it.")
    if doubt := row_doubts.of_rule(rule, value["items"]):
        return Judgement("could not run", f"{place} {doubt}")
    if unmet:
        return Judgement("reproduced", symptom=unmet[0].symptom)
    if value.get("coverage") == "partial":
        return Judgement("could not run", f"{place} {_PARTIAL}")
    if result.step.expect and Behaviour(result.outcome, result.requests, result.size).unmet(result.step.expect):
        return Judgement("fails differently", _first_problem(result, ""))
    return Judgement("not reproduced")


def _rows_of(symptom: Expect) -> list[Object]:
    rows = (symptom.result or {}).get("items")
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def is_about_its_error(result: StepResult) -> bool:
    """True if the step's `expect` or `symptom` tells this very error, and not just any."""
    code = result.outcome.error_code
    behaviour = Behaviour(result.outcome, result.requests, result.size)
    has_its_words = any(each.contains and not behaviour.unmet(each) for each in result.step.behaviours.values())
    # An imported command expects its refusal only so that it is never sent.
    return code != "write_refused" and (has_its_words or result.step.awaits(str(code)))


def met_a_fault_of_the_tenant(result: StepResult) -> bool:
    """True if the answer rests on a reply that a healthy tenant does not give. A compile error is an answer."""
    code = result.outcome.error_code
    replies = [each.response for each in result.requests]
    is_ailing = any(each.failure or each.status >= 500 or each.status in _BUSY for each in replies)
    if code is None:
        return is_ailing and bool(result.outcome.gaps)
    return code == "unexpected_response" or (code == "http_error" and is_ailing)


def _lack_of_data(result: StepResult, symptom: Expect) -> str | None:
    """Says why this tenant's data can neither show the symptom nor show that it is gone."""
    value = result.outcome.value
    if "coverage" in value and result.step.call == "generic_search":
        return "asks the search index, which a dump only imitates. Import on the tenant."
    if value.get("coverage") == "partial" and not symptom.error:
        return _PARTIAL
    lacks_a_field = any(text.strip('"').isalpha() for text in symptom.not_contains)
    is_about_fields = (
        lacks_a_field or symptom.items or _rows_of(symptom) or symptom.as_written() == EMPTY_OBJECTS.symptom
    )
    if is_about_fields and value.get("items") == []:
        return "gave no item, and the bug is in the items. Give it arguments that find some."
    return None


def _has_the_words(result: StepResult) -> bool:
    """A status alone cannot tell the bug from an outage."""
    symptom = result.step.symptom
    return bool(symptom and symptom.contains) and result.verdict == "reproduced"


def _first_problem(result: StepResult, gave: str) -> str:
    if result.outcome.failed:
        return gave
    behaviour = Behaviour(result.outcome, result.requests, result.size)
    unmet = [each.problem for each in behaviour.unmet(result.step.expect or Expect())]
    problem = next(iter(unmet), result.problems[-1])
    values = f" Expected {problem.expected}, and got {clip(problem.actual, 200)}." if problem.expected else ""
    return f"step {result.step.number}: {problem.what}{values}"


def _doubt(result: StepResult, symptom: Expect) -> Judgement | None:
    """Finds a reason why the symptom would be absent even with the bug."""
    value = result.outcome.value
    place = f"step {result.step.number}"
    if result.outcome.failed:
        return None
    if symptom.min_chars and result.size > min(_NEARLY * symptom.min_chars, ReplaySettings().max_result_chars):
        return Judgement("fails differently", f"{place} still gave {result.size:,} characters.")
    if symptom.error:
        return None
    if lacking := _lacking(symptom, value):
        return Judgement("no symptom", f"{place} gave no {lacking}, so its symptom could never show. Restate it.")
    for key in ("total", "value"):
        counts = [(symptom.result or {}).get(key), value.get(key)]
        if result.step.expect is None and _are_close(counts):
            advice = f"If that is right, add `expect: {{result: {{{key}: {counts[1]}}}}}`. If not, make it the symptom."
            return Judgement(
                "fails differently", f"{place} gave {counts[1]}, nearly the reported {counts[0]}. {advice}"
            )
    is_masked = any(holds_hidden_value(each) for each in walk(symptom.as_written()) if isinstance(each, str))
    if is_masked and not holds_hidden_value(compact(value)):
        return Judgement("no symptom", f"the symptom of {place} has a hidden value, and its answer none. Restate it.")
    if result.step.expect and _rows_of(result.step.expect):
        # The right row is there.
        return None
    if doubt := row_doubts.of_quoted_rows(_rows_of(symptom), value.get("items") or []):
        return Judgement("could not run", f"{place} {doubt}")
    return None


def _are_close(counts: list[Any]) -> bool:
    return all(type(each) is int for each in counts) and _NEARLY * max(counts) < min(counts) < max(counts)


def _lacking(symptom: Expect, value: dict[str, object]) -> str | None:
    """A key or a field that the symptom names and the answer does not have, as when another server was quoted."""
    stated = symptom.result or {}
    for key in stated:
        is_unknown = len(stated) == 1 and value.get(key) is None and stated[key] is not None and key == "total"
        if key not in value or is_unknown:
            return f"`{key}`"
    items = value.get("items")
    if not items or not isinstance(items, list):
        return None
    rows = _rows_of(symptom)
    if symptom.items and symptom.items.every:
        rows = [*rows, symptom.items.every]
    fields = {field for item in items if isinstance(item, dict) for field in item}
    named = [field for row in rows for field in row if field != "ne"]
    return next((f"field `{field}`" for field in named if field not in fields), None)
