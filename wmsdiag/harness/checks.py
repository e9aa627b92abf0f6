"""Judges one step: its `expect`, its `symptom`, and the faults that no step may have."""

from collections.abc import Iterator
from typing import Any

from wmsdiag.base.jsontext import compact
from wmsdiag.harness.behaviour import CRASH, NOT_PLAYED, Behaviour
from wmsdiag.harness.expectations import ANY_ERROR, Expect
from wmsdiag.harness.results import Problem, Status, StepResult, Verdict
from wmsdiag.harness.scenario import Step
from wmsdiag.harness.unmet import Unmet, shown
from wmsdiag.recording.interactions import Interaction, exchanges
from wmsdiag.tools.registry import Outcome

# Errors that are no evidence of a reported bug, unless its symptom names them.
_BESIDE_THE_POINT = {CRASH: "The tool crashed", "unknown_parameter": "The step has an unknown argument"}
_NOW_PASSES = "This known failure now passes. Remove its known_failure line, then lock it with `wmsdiag run --update`."
_MEETS_BOTH = "The step meets both its expect and its symptom. Narrow them, so that only one can hold."


def judge(
    step: Step, outcome: Outcome, traffic: list[Interaction], size: int, *, is_foreign: bool = False
) -> StepResult:
    """Holds a step's outcome to what the step states, and to what is true of every result.

    A step `is_foreign` to a server that it was not written for. What only that server's shapes keep from being
    checked is then named, and neither passes nor fails.
    """
    behaviour = Behaviour(outcome, exchanges(traffic, logins=False), size)
    unmet, unchecked = _sorted_out(behaviour.unmet(step.expect or Expect()), is_foreign)
    problems = [each.problem for each in unmet]
    if size > outcome.budget:
        problems.append(Problem("The result is over budget.", f"at most {outcome.budget:,} characters", f"{size:,}"))
    problems += _list_problems(outcome.value, "the result")

    status: Status
    verdict: Verdict | None = None
    if outcome.error_code in NOT_PLAYED and not step.awaits(outcome.error_code):
        status = "failed"
        verdict = "could not run"
    elif step.symptom is not None:
        absent, unknown = _sorted_out(_unmet_of_symptom(behaviour, step.symptom), is_foreign)
        if unknown and not absent:
            status = "not compared"
            verdict = "could not run"
            unchecked += unknown
        elif not problems and (doubt := _doubt_about_absence(step, absent)):
            status = "failed"
            verdict = "could not run"
            problems = [doubt]
        else:
            verdict = _verdict(absent, problems)
            status, problems = _by_symptom(step, step.symptom, verdict, outcome, absent, problems)
    elif step.known_failure:
        status, problems = _without_symptom(step, outcome, problems, unchecked)
    else:
        status = "failed" if problems else "passed"
    if unchecked and status == "passed":
        status = "not compared"
    return StepResult(step, outcome, traffic, size, problems, status, verdict, [each.problem for each in unchecked])


def _sorted_out(unmet: list[Unmet], is_foreign: bool) -> tuple[list[Unmet], list[Unmet]]:
    """Returns the differences that count, and then those that could not be checked."""
    if not is_foreign:
        return unmet, []
    return [each for each in unmet if not each.is_of_shape], [each for each in unmet if each.is_of_shape]


def _unmet_of_symptom(behaviour: Behaviour, symptom: Expect) -> list[Unmet]:
    outcome = behaviour.outcome
    if symptom.error == ANY_ERROR and not symptom.contains and outcome.error_code in _BESIDE_THE_POINT:
        return [Unmet(f"{_BESIDE_THE_POINT[outcome.error_code]}.", "the reported error", outcome.error_message)]
    return behaviour.unmet(symptom)


def _doubt_about_absence(step: Step, absent: list[Unmet]) -> Problem | None:
    """A symptom that could never show would pass for a fix, unless an `expect` says what the fix is."""
    has_expect = step.expect is not None and bool(step.expect.as_written())
    if has_expect or not absent or not all(each.misfit for each in absent):
        return None
    advice = "Correct the symptom or, if that is the fix, state the right answer in `expect`."
    return Problem(f"The symptom could never show: {absent[0].misfit} {advice}")


def _verdict(absent: list[Unmet], problems: list[Problem]) -> Verdict:
    if not absent:
        return "reproduced"
    return "fails differently" if problems else "not reproduced"


def _by_symptom(
    step: Step, symptom: Expect, verdict: Verdict, outcome: Outcome, absent: list[Unmet], problems: list[Problem]
) -> tuple[Status, list[Problem]]:
    stated = shown(symptom.as_written())
    if not step.known_failure:
        if verdict == "reproduced":
            answer = shown(outcome.value)
            problems = [Problem("The symptom of the reported bug is back.", f"not {stated}", answer), *problems]
        return "failed" if problems else "passed", problems
    if verdict == "reproduced":
        if step.expect is not None and not problems:
            return "failed", [Problem(_MEETS_BOTH)]
        return "known failure", problems or [Problem(f"The symptom shows: {stated}")]
    if verdict == "not reproduced":
        return "failed", [Problem(_NOW_PASSES), Problem(f"Its symptom no longer shows: {absent[0].what}")]
    differently = Problem("This known failure now fails in another way than its symptom.", stated, absent[0].actual)
    return "failed", [differently, *problems]


def _without_symptom(
    step: Step, outcome: Outcome, problems: list[Problem], unchecked: list[Unmet]
) -> tuple[Status, list[Problem]]:
    """Judges a known failure that does not say how it fails."""
    code = outcome.error_code
    if code in _BESIDE_THE_POINT and not step.awaits(code):
        advice = f"If that is the reported bug, say so with `symptom: {compact({'error': code})}`."
        return "failed", [Problem(f"{_BESIDE_THE_POINT[code]}, which is no known failure. {advice}"), *problems]
    # With no `expect`, nothing says what right would be, so passing proves nothing.
    if problems or step.expect is None:
        return "known failure", problems
    if unchecked:
        return "not compared", []
    return "failed", [Problem(_NOW_PASSES)]


def _list_problems(value: Any, path: str) -> Iterator[Problem]:
    if isinstance(value, list) and value and all(item == {} for item in value):
        yield Problem(f"{path} is a list of empty objects.", "objects with fields", f"{len(value)} times {{}}")
    if not isinstance(value, dict):
        return
    lists = {key: each for key, each in value.items() if isinstance(each, list) and key != "warnings"}
    items = lists.get("items")
    if len(lists) == 1:
        (items,) = lists.values()
    count = value.get("count")
    if items is not None and type(count) is int and count != len(items):
        yield Problem(f"The count in {path} disagrees with its items.", f"count {len(items)}", f"count {count}")
    # An AD element and a command's request and reply are passed on as they are, whatever they hold.
    for key in value:
        if key not in ("element", "reply", "http"):
            yield from _list_problems(value[key], f"`{key}`")
