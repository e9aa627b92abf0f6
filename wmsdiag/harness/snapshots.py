"""What a snapshot locks of a scenario's steps, and how a run is compared with it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wmsdiag.base.jsontext import Object, clip
from wmsdiag.harness import answers
from wmsdiag.harness.locks import errors, opaque, readable
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.snapshot_files import Snapshot

_MAX_LINES = 16
_MAX_QUOTE_LENGTH = 300


@dataclass(frozen=True)
class Trial:
    """A scenario's steps, as they are held against its snapshot."""

    path: Path
    stored: Snapshot
    steps: list[StepResult]
    # False if the cassette has not been through today's privacy policy.
    shows_data: bool
    # True if the snapshot is to be written, and not compared.
    is_update: bool

    @cached_property
    def taken(self) -> Snapshot:
        return take(self.steps, self.stored, shows_data=self.shows_data)

    @cached_property
    def differences(self) -> dict[int, str]:
        return differences(self.stored, self.steps)


def take(steps: list[StepResult], stored: Snapshot, *, shows_data: bool = True) -> Snapshot:
    """Locks the steps' answers. Without `shows_data`, it locks digests in the place of their text.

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
            taken[number] = _lock(result, shows_data)
    return taken


def locks_answers(snapshot: Snapshot) -> bool:
    """True unless the snapshot locks only the shape of some step's result."""
    return not any(locked.get("digests", {}).get(opaque.SHAPE_ONLY) for locked in snapshot.values())


def differences(stored: Snapshot, steps: list[StepResult]) -> dict[int, str]:
    """Describes each step that differs from the snapshot, in a few lines.

    What the snapshot does not lock is not compared, so it outlives a release that adds to a result.
    """
    played = {result.step.number: result for result in steps}
    found = {}
    for number in sorted(stored.keys() | played.keys()):
        lines = _changes(stored.get(number), played.get(number))
        if len(lines) > _MAX_LINES:
            lines = [*lines[:_MAX_LINES], f"  and {len(lines) - _MAX_LINES:,} more lines of differences"]
        if lines:
            found[number] = "\n".join(lines)
    return found


def carried_over(
    stored: Snapshot,
    before: list[StepResult],
    after: list[StepResult],
    hide: Callable[[Object], Object] = lambda locked: locked,
) -> Snapshot:
    """The snapshot for a cassette in which private values have been hidden. It locks nothing that `stored` did not.

    `before` and `after` are the replays of the two cassettes. A step that differed from `stored` goes on differing.
    `hide` is applied to the lock of each step that no replay vouches for.
    """
    differing = differences(stored, before)
    carried = {}
    for old, new in zip(before, after, strict=True):
        number = old.step.number
        if number not in stored or number in differing or old.status == "outdated":
            continue
        changed = set(answers.differences(old.outcome, new.outcome, through_policy=True))
        if changed & {"total", "count"} or old.outcome.failed != new.outcome.failed:
            # It searched for something that is now hidden, so its answer is a new one, for a person to accept.
            carried[number] = {"step": number, "call": old.step.call, "digests": {"shape": {}, opaque.SHAPE_ONLY: True}}
        else:
            carried[number] = _lock_like(stored[number], new)
    for number in stored.keys() - carried.keys():
        carried[number] = hide(stored[number])
    return carried


def _lock(result: StepResult, shows_data: bool) -> Object:
    locked: Object = {"step": result.step.number, "call": result.step.call, "warnings": _warning_codes(result)}
    answer = answers.answer_of(result.outcome)
    if result.outcome.failed:
        locked["error"] = errors.lock(result)
    elif shows_data:
        locked |= readable.lock(answer, has_customer_rows=_has_customer_rows(result))
    else:
        locked["digests"] = opaque.lock(answer, has_customer_rows=_has_customer_rows(result))
    return locked


def _lock_like(stored: Object, result: StepResult) -> Object:
    """Locks what the stored lock does, in the same form."""
    locked: Object = {"step": result.step.number, "call": result.step.call}
    if "warnings" in stored:
        locked["warnings"] = _warning_codes(result)
    answer = answers.answer_of(result.outcome)
    if "error" in stored:
        locked["error"] = errors.lock_like(stored["error"], result)
    elif "digests" in stored:
        locked["digests"] = opaque.lock_like(stored["digests"], answer, has_customer_rows=_has_customer_rows(result))
    else:
        locked |= readable.lock_like(stored, answer, has_customer_rows=_has_customer_rows(result))
    return locked


def _changes(stored: Object | None, result: StepResult | None) -> list[str]:
    if result and result.status == "outdated":
        return []
    is_lockable = result is not None and not result.step.known_failure
    if stored is None:
        return ["+ the snapshot does not have this step"] if is_lockable else []
    if result is None:
        return [f"- the snapshot has a call of {stored.get('call')} here"]
    if not is_lockable:
        return ["- the step is now a known failure, which a snapshot does not lock"]
    if stored.get("call") != result.step.call:
        return [f"~ the step called {stored.get('call')} and now calls {result.step.call}"]
    if result.outcome.failed and "error" not in stored:
        return [f"~ the step answered, and now fails with {_quoted(errors.lock(result))}"]
    if "error" in stored and not result.outcome.failed:
        return [f"~ the step now answers, and failed with {_quoted(stored['error'])}"]
    return _changes_of_warnings(stored, result) + _changes_of_answer(stored, result)


def _changes_of_answer(stored: Object, result: StepResult) -> list[str]:
    if "error" in stored:
        return errors.changes(stored["error"], result)
    answer = answers.answer_of(result.outcome)
    if "digests" in stored:
        return opaque.changes(stored["digests"], answer, has_customer_rows=_has_customer_rows(result))
    return readable.changes(stored, answer, has_customer_rows=_has_customer_rows(result))


def _changes_of_warnings(stored: Object, result: StepResult) -> list[str]:
    if "warnings" not in stored:
        return []
    old: Counter[str] = Counter(stored["warnings"])
    new = Counter(_warning_codes(result))
    lines = []
    for code in sorted(old | new):
        if not new[code]:
            lines.append(f"- the warning {code} is gone")
        elif not old[code]:
            text = next(warning.text for warning in result.outcome.warnings if warning.code == code)
            # A warning may quote a row, which the lock of digests is there to keep out of sight.
            quote = "" if "digests" in stored else f": {clip(text, _MAX_QUOTE_LENGTH)}"
            lines.append(f"+ the warning {code} is new{quote}")
        elif old[code] != new[code]:
            lines.append(f"~ the number of {code} warnings was {old[code]} and is now {new[code]}")
    return lines


def _warning_codes(result: StepResult) -> list[str]:
    """They are sorted because parallel reads may warn in any order."""
    return sorted(warning.code for warning in result.outcome.warnings)


def _quoted(error: Object) -> str:
    return clip(f"{error.get('code')}: {error.get('message', '')}", _MAX_QUOTE_LENGTH)


def _has_customer_rows(result: StepResult) -> bool:
    """True if the step's items are a customer's rows, and not a listing of wmsdiag's own."""
    tool = result.step.tool
    return bool(tool and tool.rows)
