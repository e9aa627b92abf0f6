"""What a snapshot locks, and how a run is compared with it. It holds digests of rows, never their text."""

import difflib
import hashlib
import json
from collections.abc import Iterator
from typing import Any

from wmsdiag.base.jsontext import Object, clip, compact, portable, pretty
from wmsdiag.harness import answers
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.shapes import Shape
from wmsdiag.harness.snapshot_files import Snapshot
from wmsdiag.tools.registry import TOOLS

# Marks a step of which only the keys and types of the result are locked.
_SHAPE_ONLY = "shape_only"
# Their wording may improve, so only their types are locked.
_ADVICE = ("hint", "note")
_LOCKED_AS_THEY_ARE = ("table_name", "count", "total", "next_offset")


def take(steps: list[StepResult], stored: Snapshot) -> Snapshot:
    """Locks the steps' answers.

    A known failure is left out, so that its bug is not locked in. An outdated step has no answer to lock, and keeps
    what `stored` has for it.
    """
    taken = {}
    for result in steps:
        number = result.step.number
        if result.status == "outdated":
            if number in stored:
                taken[number] = stored[number]
        elif not result.step.known_failure:
            taken[number] = _lock(result)
    return taken


def locks_answers(snapshot: Snapshot) -> bool:
    """True unless the snapshot locks only the shape of some step's result."""
    return not any(locked.get(_SHAPE_ONLY) for locked in snapshot.values())


def differences(stored: Snapshot, steps: list[StepResult]) -> dict[int, str]:
    """Describes each step that differs from the snapshot: a line for each difference, then a unified diff.

    What the snapshot does not lock is not compared, so it outlives a release that adds to a result.
    """
    taken = take(steps, stored)
    found = {}
    for number in sorted(stored.keys() | taken.keys()):
        before = stored.get(number, {})
        after = taken.get(number, {})
        if before and after:
            after = _comparable(before, after)
        # As text, because in Python true equals 1.
        if pretty(before, sort_keys=True) == pretty(after, sort_keys=True):
            continue
        lines = _diff(before, after)
        if "shape" in before and "shape" in after:
            lines = [*_sentences(before, after), *lines]
        found[number] = "\n".join(lines)
    return found


def carried_over(stored: Snapshot, before: list[StepResult], after: list[StepResult]) -> Snapshot:
    """The snapshot for a cassette in which private values have been hidden. It locks nothing that `stored` did not.

    `before` and `after` are the replays of the two cassettes. A step that differed from `stored` goes on differing.
    """
    differing = differences(stored, before)
    carried = dict(stored)
    for old, new in zip(before, after, strict=True):
        number = old.step.number
        if number not in stored or number in differing or old.status == "outdated":
            continue
        if {"total", "count"} & set(answers.differences(old.outcome, new.outcome, through_policy=True)):
            # It searched for something that is now hidden, so its answer is a new one, for a person to accept.
            carried[number] = {"step": number, "call": old.step.call, "shape": {}, _SHAPE_ONLY: True}
        else:
            carried[number] = _comparable(stored[number], _lock(new))
    return carried


def _lock(result: StepResult) -> Object:
    locked: Object = {"step": result.step.number, "call": result.step.call}
    answer = answers.answer_of(result.outcome)
    if result.outcome.failed:
        error = answer["error"]
        cause = result.outcome.error_cause
        locked["error"] = {"code": error["code"], "message": cause, "suggestions": error["suggestions"]}
        return locked
    shape = Shape(answer)
    locked["shape"] = {path: shape.type_of(path) for path in shape.types if path}
    locked["truncated"] = answer.pop("truncated", False)
    for key in _LOCKED_AS_THEY_ARE:
        if key in answer:
            locked[key] = answer.pop(key)
    if "items" in answer:
        locked["columns"] = _columns(answer.pop("items"))
    for key in _ADVICE:
        answer.pop(key, None)
        if not _returns_rows(locked):
            locked.get("columns", {}).pop(key, None)
    if answer:
        locked["values"] = {key: _number_or_digest(value) for key, value in answer.items()}
    portable_step: Object = portable(locked)
    return portable_step


def _returns_rows(locked: Object) -> bool:
    """True if the step's items are a customer's rows, and not a listing of wmsdiag's own."""
    tool = TOOLS.get(str(locked.get("call")))
    return bool(tool and tool.rows)


def _columns(items: list[Object]) -> dict[str, str]:
    """A digest of each column's cells in their order. A missing cell is not a null."""
    digests = {}
    for name in dict.fromkeys(name for item in items for name in item):
        cells = [[item[name]] if name in item else [] for item in items]
        digests[name] = _digest(cells)
    return digests


def _number_or_digest(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    return _digest(value)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _comparable(stored: Object, taken: Object) -> Object:
    """Returns the new values without the keys that the snapshot knows nothing of."""
    comparable = _only_keys_of(stored, taken)
    if _SHAPE_ONLY in stored:
        comparable[_SHAPE_ONLY] = stored[_SHAPE_ONLY]
    if "error" in taken:
        comparable["error"] = _comparable_error(stored.get("error"), taken["error"])
    if "shape" in comparable:
        # Items in a list that was empty are another answer, not another key.
        known = {*stored["shape"], *(f"{path}[]" for path in stored["shape"])}
        comparable["shape"] = {path: kind for path, kind in taken["shape"].items() if path in known}
    if "values" in comparable:
        comparable["values"] = _only_keys_of(stored["values"], taken["values"])
    # A customer's columns are the answer. Those of a listing are wmsdiag's own, and may be added to.
    if "columns" in comparable and not _returns_rows(taken):
        comparable["columns"] = _only_keys_of(stored["columns"], taken["columns"])
    return comparable


def _comparable_error(stored: Object | None, taken: Object) -> Object:
    """An error may say more than it did when it was locked."""
    if stored is None:
        return taken
    comparable = _only_keys_of(stored, taken)
    message = stored.get("message")
    if isinstance(message, str) and taken["message"].startswith(message):
        comparable["message"] = message
    return comparable


def _only_keys_of(stored: Object, taken: Object) -> Object:
    return {key: value for key, value in taken.items() if key in stored}


def _sentences(before: Object, after: Object) -> Iterator[str]:
    for key in _LOCKED_AS_THEY_ARE:
        if before.get(key) != after.get(key):
            yield f"{key} was {compact(before.get(key))} and is now {compact(after.get(key))}"
    for part, noun in (("values", "the value of"), ("columns", "column")):
        old = before.get(part, {})
        new = after.get(part, {})
        for name in old | new:
            if name not in new:
                yield f"{noun} {clip(name, 100)} is gone"
            elif name not in old:
                yield f"{noun} {clip(name, 100)} is new"
            elif old[name] != new[name]:
                yield f"{noun} {clip(name, 100)} differs"


def _diff(before: Object, after: Object) -> list[str]:
    return list(difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=2))[2:]


def _lines(locked: Object) -> list[str]:
    return pretty(locked, sort_keys=True).splitlines() if locked else []
