"""Judges one step: its `expect`, and the faults that no step may have."""

from collections.abc import Iterator
from typing import Any

from wmsdiag.base.jsontext import Numeral, Object, clip, compact, loads_or_text, strings
from wmsdiag.harness.results import Problem, Status, StepResult
from wmsdiag.harness.scenario import Expect, Step
from wmsdiag.recording.interactions import Exchange, Interaction, Request, exchanges
from wmsdiag.tools.registry import Outcome

_SHOWN = 600
# `contains` does not look in these, which say nothing about the answer or its warnings.
_NOT_SEARCHED = ("call_id", "profile")


def judge(
    step: Step, outcome: Outcome, traffic: list[Interaction], size: int, *, other_server: bool = False
) -> StepResult:
    """Holds a step's outcome to its `expect`, and to what is true of every result.

    Another server has its own result shapes, error codes and caches, so less is asked of it.
    """
    expect = step.expect or Expect()
    requests = exchanges(traffic, logins=False)
    problems = list(_outcome_problems(expect, outcome, other_server))
    # After the wrong kind of outcome, every other difference is noise.
    if not problems:
        problems += _text_problems(expect, outcome, requests)
        if not other_server:
            problems += _shape_problems(expect, outcome, requests)
    if size > outcome.budget:
        problems.append(Problem("The result is over budget.", f"at most {outcome.budget:,} characters", f"{size:,}"))
    problems += _list_problems(outcome.value, "the result")
    status: Status = "passed"
    if step.known_failure and outcome.error_code != "cassette_miss":
        # With no `expect`, nothing says what right would be, so passing proves nothing.
        if problems or step.expect is None:
            return StepResult(step, outcome, traffic, size, problems, "known failure")
        advice = "Remove its known_failure line, then lock it with `wmsdiag run --update`."
        problems.append(Problem(f"This known failure now passes. {advice}"))
    if problems:
        status = "failed"
    return StepResult(step, outcome, traffic, size, problems, status)


def _outcome_problems(expect: Expect, outcome: Outcome, other_server: bool) -> Iterator[Problem]:
    code = outcome.error_code
    # A miss, or a tool that cannot be called, is never the failure that a step was waiting for.
    any_error_will_do = other_server and expect.error and code not in (None, "cassette_miss", "not_callable")
    if code == expect.error or any_error_will_do:
        return
    expected = f"error {expect.error}" if expect.error else "success"
    if code:
        yield Problem("The step failed.", expected, f"error {code}: {outcome.value['error']['message']}")
    else:
        yield Problem("The step succeeded.", expected, clip(compact(outcome.value), _SHOWN))


def _text_problems(expect: Expect, outcome: Outcome, requests: list[Exchange]) -> Iterator[Problem]:
    answer = {key: value for key, value in outcome.value.items() if key not in _NOT_SEARCHED}
    for text in expect.contains:
        if not _holds(answer, text):
            yield Problem("A text is missing from the result.", text, clip(compact(answer), _SHOWN))
    for text in expect.sent:
        # A request that was reworded since is held to what the tenant saw, too.
        asked = [request for each in requests for request in (each.request, *each.inferred_from)]
        if not _holds([(each.key, each.target, each.body, loads_or_text(each.body)) for each in asked], text):
            yield Problem("A text is missing from the requests.", text, f"not in the {len(requests)} sent")


def _holds(value: Any, text: str) -> bool:
    """True if the text is in the value's JSON, or in any of its strings before escaping."""
    return any(text in each for each in [compact(value), *strings(value)])


def _shape_problems(expect: Expect, outcome: Outcome, requests: list[Exchange]) -> Iterator[Problem]:
    if expect.result is not None:
        wants_no_warning = expect.result.get("warnings") == []
        actual = _without_notices(outcome) if wants_no_warning else outcome.value
        yield from _differences(expect.result, actual, "result")
    if expect.requests is not None and expect.requests not in _request_counts(requests):
        yield Problem("The number of requests differs.", str(expect.requests), str(len(requests)))


def _request_counts(requests: list[Exchange]) -> set[int]:
    """Counts the requests sent and, if some were inferred, those that the tenant saw. A step may expect either."""
    if not any(each.inferred_from for each in requests):
        return {len(requests)}
    recorded: set[Request] = set()
    for each in requests:
        recorded.update(each.inferred_from or [each.request])
    return {len(requests), len(recorded)}


def _without_notices(outcome: Outcome) -> Object:
    """The result without the notices, which only say where it comes from. Every replay has one."""
    notices = {each.text for each in outcome.notices}
    return outcome.value | {"warnings": [text for text in outcome.value["warnings"] if text not in notices]}


def _differences(expected: Any, actual: Any, path: str) -> Iterator[Problem]:
    """Finds where `expected` is not a subset of `actual`. A list's items must appear in order, among any others."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from _differences(value, actual[key], f"{path}.{key}")
            else:
                yield Problem(f"{path}.{key} is missing.", compact(value), f"keys: {clip(', '.join(actual), _SHOWN)}")
    elif expected and isinstance(expected, list) and isinstance(actual, list):
        remaining = iter(actual)
        for item in expected:
            if not any(_is_subset(item, candidate) for candidate in remaining):
                yield Problem(f"{path} lacks an item.", compact(item), clip(compact(actual), _SHOWN))
                break
    elif not _same(expected, actual):
        yield Problem(f"{path} differs.", compact(expected), clip(compact(actual), _SHOWN))


def _is_subset(expected: Any, actual: Any) -> bool:
    return not any(_differences(expected, actual, ""))


def _same(expected: Any, actual: Any) -> bool:
    if isinstance(actual, str) and isinstance(expected, Numeral):
        return expected.spelling == actual
    if isinstance(actual, str) and type(expected) is int:
        return str(expected) == actual
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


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
