"""Reads and writes a snapshot's file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from wmsdiag.base import files, formats
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, visible

# What is locked of each step, by the step's number.
Snapshot = dict[int, Object]

_MAX_MEGABYTES = 64
# A longer object, or list of plain values, gets a line for each member. A row stays on one line at any length.
_MAX_LINE_LENGTH = 100
# Each step has one of these.
_FORMS = ("result", "error", "digests")


class DamagedSnapshot(InputError):
    """A file that cannot be read as a snapshot. An update writes it anew."""


def to_text(snapshot: Snapshot) -> str:
    """Returns JSON with a line for each row, so that a diff of the file shows which rows have changed."""
    steps = [_members(snapshot[number], depth=2) for number in sorted(snapshot)]
    members = [f'"format_version": {formats.version_of("snapshot")}', f'"steps": {_enclosed("[]", steps, depth=1)}']
    return visible(_enclosed("{}", members, depth=0)) + "\n"


def write(path: Path, snapshot: Snapshot) -> bool:
    """Returns False if the file held this already."""
    text = to_text(snapshot)
    if path.exists() and files.read_bytes(path, megabytes=_MAX_MEGABYTES) == text.encode():
        return False
    files.write_text(path, text)
    return True


def read_text(path: Path) -> str:
    return files.read_text(path, megabytes=_MAX_MEGABYTES)


def read(path: Path) -> Snapshot:
    """Raises DamagedSnapshot, or another InputError if the file is unreadable or a later release's."""
    return {step["step"]: step for step in _document(path)["steps"]}


def read_if_intact(path: Path) -> Snapshot:
    """Reads a snapshot, which is empty if its file is missing or damaged. Raises InputError if it is newer."""
    if path.exists():
        with suppress(DamagedSnapshot):
            return read(path)
    return {}


def is_snapshot(path: Path) -> bool:
    """True only if the file holds a snapshot of ours and nothing else. Other tools keep JSON in such folders too."""
    try:
        document = _document(path)
    except InputError:
        return False
    steps = document["steps"]
    if not document.keys() <= {"format_version", "steps"} or not (steps or "format_version" in document):
        return False
    return all(isinstance(step.get("call"), str) for step in steps)


def _document(path: Path) -> Object:
    try:
        document: Object = json.loads(read_text(path))
        formats.convert("snapshot", document, document.get("format_version"), str(path))
        if isinstance(document["steps"], list) and all(_is_step(step) for step in document["steps"]):
            return document
        problem = "a step lacks its number or its answer, or has a part of the wrong type"
    except (json.JSONDecodeError, RecursionError) as error:
        problem = f"not JSON: {error}"
    except ValueError as error:
        problem = str(error)
    except (KeyError, TypeError, AttributeError):
        problem = "not a list of numbered steps"
    raise DamagedSnapshot(f"{path}: is a damaged snapshot ({problem}). Restore it, or run `wmsdiag run --update`.")


def _is_step(step: Object) -> bool:
    forms = [step[key] for key in _FORMS if key in step]
    if type(step["step"]) is not int or len(forms) != 1:
        return False
    digests = step.get("digests", {})
    mappings = [*forms, *(digests.get(key, {}) for key in ("shape", "columns", "values"))]
    if not all(isinstance(each, dict) for each in mappings):
        return False
    warnings = step.get("warnings", [])
    if not isinstance(warnings, list) or not all(isinstance(code, str) for code in warnings):
        return False
    return all(_is_rest(rest, step["result"][key]) for key, rest in step.get("rest", {}).items())


def _is_rest(rest: Any, kept_rows: Any) -> bool:
    match rest:
        case {"columns": dict(), "rows": str()}:
            return isinstance(kept_rows, list)
    return False


def _laid_out(value: Any, depth: int) -> str:
    line = _line(value)
    if not isinstance(value, dict | list):
        return line
    parts = value.values() if isinstance(value, dict) else value
    if len(line) <= _MAX_LINE_LENGTH and not any(isinstance(part, dict | list) for part in parts):
        return line
    if isinstance(value, dict):
        return _members(value, depth)
    # A series, such as the counts of a timeline, reads best on one line.
    if all(isinstance(part, int | float) for part in value):
        return line
    return _enclosed("[]", [_line(row) for row in value], depth)


def _members(value: Object, depth: int) -> str:
    members = [f"{_line(key)}: {_laid_out(member, depth + 1)}" for key, member in value.items()]
    return _enclosed("{}", members, depth)


def _enclosed(brackets: str, parts: list[str], depth: int) -> str:
    if not parts:
        return brackets
    margin = "  " * depth
    lines = ",\n".join(f"{margin}  {part}" for part in parts)
    return f"{brackets[0]}\n{lines}\n{margin}{brackets[1]}"


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
