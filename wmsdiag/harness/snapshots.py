"""What a snapshot locks, and its file. The text is what syrupy's JSON extension would write."""

import difflib
import json
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, portable, pretty
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.shapes import Shape

_NOT_LOCKED = ("warnings", "call_id", "profile")


def take(steps: list[StepResult]) -> Object | None:
    """A known failure is left out, so that its bug is not locked in. None if nothing is left."""
    locked = [_of_step(each) for each in steps if not each.step.known_failure]
    return portable({"steps": locked}) if locked else None


def _of_step(result: StepResult) -> Object:
    value = result.outcome.value
    locked: Object = {
        "step": result.step.number,
        "call": result.step.call,
        "requests": sorted({exchange.key for exchange in result.requests}),
    }
    if result.outcome.failed:
        return locked | {"error": {key: value["error"][key] for key in ("code", "message")}}
    shape = Shape({key: each for key, each in value.items() if key not in _NOT_LOCKED})
    locked |= {key: value[key] for key in ("table_name", "truncated") if key in value}
    return locked | {"shape": {path: shape.type_of(path) for path in shape.types if path}}


def text_of(snapshot: Object) -> str:
    return pretty(snapshot, sort_keys=True)


def write(path: Path, taken: Object | None) -> bool:
    """Returns whether the file had to be written. A scenario with nothing to lock needs none."""
    if taken is None and not path.exists():
        return False
    text = text_of(taken or {"steps": []})
    if path.exists() and path.read_bytes() == text.encode():
        return False
    files.write_text(path, text)
    return True


def read(path: Path) -> Object | None:
    if not path.exists():
        return None
    try:
        snapshot: Object = json.loads(files.read_text(path, megabytes=64))
        if all(type(step["step"]) is int for step in snapshot["steps"]):
            return snapshot
        problem = "a step has no number"
    except (ValueError, RecursionError) as error:
        problem = f"not JSON: {error}"
    except (KeyError, TypeError):
        problem = "not a list of numbered steps"
    raise InputError(f"{path}: is a damaged snapshot ({problem}). Restore it, or run `wmsdiag run --update`.")


def differences(stored: Object, taken: Object | None) -> dict[int, str]:
    """A unified diff for each step that differs."""
    old, new = _by_step(stored), _by_step(taken or {"steps": []})

    def diff(number: int) -> str:
        before, after = (text_of(side[number]).splitlines() if number in side else [] for side in (old, new))
        return "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=2))[2:])

    return {number: diff(number) for number in sorted(old | new) if old.get(number) != new.get(number)}


def _by_step(snapshot: Object) -> dict[int, Object]:
    return {step["step"]: step for step in snapshot["steps"]}
