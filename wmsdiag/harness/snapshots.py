"""What a snapshot locks, how it is compared, and its file. It holds digests of rows, never their text."""

import difflib
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, clip, compact, portable, pretty
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.shapes import Shape
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.requests import without_named_secrets
from wmsdiag.tools.registry import TOOLS
from wmsdiag.wms.replies import TRY_THE_LOGS

# Version 1 had no such key. It locked requests, and no answers.
FORMAT_VERSION = 2
_NOT_LOCKED = ("warnings", "call_id", "profile")
# Their wording may improve, so only their types are locked.
_REMARKS = ("hint", "note")
_LOCKED_AS_THEY_ARE = ("table_name", "count", "total", "next_offset")


def take(steps: list[StepResult]) -> Object | None:
    """A known failure is left out, so that its bug is not locked in. None if nothing is left."""
    locked = [_of_step(each) for each in steps if not each.step.known_failure]
    return {"format_version": FORMAT_VERSION, "steps": locked} if locked else None


def locks_answers(snapshot: Object) -> bool:
    return "format_version" in snapshot


def differences(stored: Object, steps: list[StepResult]) -> dict[int, str]:
    """For each step that differs from what was locked: a line for each difference, then a unified diff.

    What the snapshot does not lock is not compared, so it outlives a release that adds to a result.
    """
    old = {step["step"]: step for step in stored["steps"]}
    new = {each.step.number: each for each in steps if not each.step.known_failure}
    found = {}
    for number in sorted(old.keys() | new.keys()):
        before = old.get(number, {})
        after = _of_step(new[number]) if number in new else {}
        if before and after:
            after = _comparable(before, after, new[number])
        # As text, because in Python true equals 1.
        if pretty(before, sort_keys=True) != pretty(after, sort_keys=True):
            both_answered = "shape" in before and "shape" in after
            sentences = list(_sentences(before, after)) if both_answered else []
            found[number] = "\n".join([*sentences, *_diff(before, after)])
    return found


def write(path: Path, taken: Object | None) -> bool:
    """Returns whether the file had to be written. A scenario with nothing to lock needs none."""
    if taken is None and not path.exists():
        return False
    text = pretty(taken or {"format_version": FORMAT_VERSION, "steps": []}, sort_keys=True)
    if path.exists():
        if path.read_bytes() == text.encode():
            return False
        with suppress(DamagedSnapshot):
            read(path)  # Refuses a newer format, which must not be overwritten.
    files.write_text(path, text)
    return True


class DamagedSnapshot(InputError):
    """An update mends this."""


def read(path: Path) -> Object | None:
    if not path.exists():
        return None
    try:
        snapshot: Object = json.loads(files.read_text(path, megabytes=64))
        if (version := snapshot.get("format_version", 1)) > FORMAT_VERSION:
            message = f"has format version {version}, and this wmsdiag reads up to {FORMAT_VERSION}. Upgrade wmsdiag."
            raise InputError(f"{path}: {message}")
        if all(_is_step(step) for step in snapshot["steps"]):
            return snapshot
        problem = "a step has no number, or a part of the wrong type"
    except (ValueError, RecursionError) as error:
        problem = f"not JSON: {error}"
    except (KeyError, TypeError, AttributeError):
        problem = "not a list of numbered steps"
    raise DamagedSnapshot(f"{path}: is a damaged snapshot ({problem}). Restore it, or run `wmsdiag run --update`.")


def _is_step(step: Object) -> bool:
    mappings = (step.get(key, {}) for key in ("shape", "columns", "values", "error"))
    has_texts = all(isinstance(each, str) for each in step.get("requests", ()))
    return type(step["step"]) is int and has_texts and all(isinstance(each, dict) for each in mappings)


def _of_step(result: StepResult) -> Object:
    locked: Object = {"step": result.step.number, "call": result.step.call}
    value = {key: each for key, each in result.outcome.value.items() if key not in _NOT_LOCKED}
    if result.outcome.failed:
        return locked | {"error": {key: value["error"][key] for key in ("code", "message")}}
    shape = Shape(value)
    locked["shape"] = {path: shape.type_of(path) for path in shape.types if path}
    locked["truncated"] = value.pop("truncated", False)
    locked |= {key: value.pop(key) for key in _LOCKED_AS_THEY_ARE if key in value}
    if "items" in value:
        locked["columns"] = _columns(value.pop("items"))
    for remark in _REMARKS:
        value.pop(remark, None)
        if not TOOLS[result.step.call].rows:
            locked.get("columns", {}).pop(remark, None)
    if value:
        locked["values"] = {key: each if _is_number_or_flag(each) else _digest(each) for key, each in value.items()}
    portable_step: Object = portable(locked)
    return portable_step


def _columns(items: list[Object]) -> dict[str, str]:
    """A digest of each column's cells in their order. A missing cell is not a null."""
    names = dict.fromkeys(name for item in items for name in item)
    return {name: _digest([[item[name]] if name in item else [] for item in items]) for name in names}


def _is_number_or_flag(value: Any) -> bool:
    return value is None or isinstance(value, int | float)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _comparable(stored: Object, taken: Object, result: StepResult) -> Object:
    """What was taken, without the keys that the snapshot knows nothing of."""
    comparable = {key: part for key, part in taken.items() if key in stored or key == "error"}
    if "shape" in comparable:
        # Items in a list that was empty are another answer, not another key.
        known = [*stored["shape"], *(f"{path}[]" for path in stored["shape"])]
        comparable["shape"] = {path: taken["shape"][path] for path in known if path in taken["shape"]}
    if "values" in comparable:
        comparable["values"] = {key: each for key, each in taken["values"].items() if key in stored["values"]}
    # A customer's columns are the answer. Those of a listing are wmsdiag's own, and may be added to.
    if "columns" in comparable and not TOOLS[result.step.call].rows:
        comparable["columns"] = {key: each for key, each in taken["columns"].items() if key in stored["columns"]}
    if "error" in stored and "error" in comparable and _lists_more(stored["error"], comparable["error"]):
        comparable["error"] = comparable["error"] | {"message": stored["error"]["message"]}
    if "requests" in stored:
        comparable["requests"] = _requests(stored["requests"], result)
        _excuse_new_advice(stored, comparable)
    return comparable


def _lists_more(stored: Object, error: Object) -> bool:
    """Whether an error differs only in listing parameters that its tool has gained, or in their order."""
    (cause, listed, old), (new_cause, _, new) = (
        str(each.get("message")).partition(" Valid: ") for each in (stored, error)
    )
    return bool(listed) and cause == new_cause and set(re.findall(r"\w+", old)) <= set(re.findall(r"\w+", new))


def _excuse_new_advice(stored: Object, comparable: Object) -> None:
    """Since version 1, some results have gained a hint, and some errors have more or better advice."""
    if stored.get("shape", {}).get("hint") == "null" and "shape" in comparable:
        comparable["shape"]["hint"] = "null"
    cause, advice, _ = str(stored.get("error", {}).get("message")).partition(TRY_THE_LOGS)
    if "error" in stored and comparable.get("error", {}).get("message", "").startswith(cause):
        comparable["error"] = comparable["error"] | {"message": cause + advice}


def _requests(locked: list[str], result: StepResult) -> list[str]:
    """The step's requests, or those that version 1 locked if they are the same but for their wording."""
    sent = sorted({exchange.key for exchange in result.requests})
    if result.is_inferred or sorted(map(_without_secrets, locked)) == sent:
        return locked
    return sent


def _without_secrets(key: str) -> str:
    """Version 1 locked a request with the secrets that a cassette now loses on loading."""
    method, target, body = [*key.split(" ", 2), "", ""][:3]
    return without_named_secrets(Request(method, target, body, endpoint="command"), Secrets()).key


def _sentences(before: Object, after: Object) -> Iterator[str]:
    for key in _LOCKED_AS_THEY_ARE:
        if before.get(key) != after.get(key):
            yield f"{key} was {compact(before.get(key))} and is now {compact(after.get(key))}"
    for part, noun in (("values", "the value of"), ("columns", "column")):
        old, new = before.get(part, {}), after.get(part, {})
        for name in dict.fromkeys([*old, *new]):
            if name not in new:
                yield f"{noun} {clip(name, 100)} is gone"
            elif name not in old:
                yield f"{noun} {clip(name, 100)} is new"
            elif old[name] != new[name]:
                yield f"{noun} {clip(name, 100)} differs"


def _diff(before: Object, after: Object) -> list[str]:
    old, new = (pretty(side, sort_keys=True).splitlines() if side else [] for side in (before, after))
    return list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]
