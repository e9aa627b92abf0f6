"""Reads and writes a snapshot's file."""

import json
from contextlib import suppress
from pathlib import Path

from wmsdiag.base import files, formats
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, pretty

# What is locked of each step, by the step's number.
Snapshot = dict[int, Object]

_MAX_MEGABYTES = 64


class DamagedSnapshot(InputError):
    """A file that cannot be read as a snapshot. An update writes it anew."""


def to_text(snapshot: Snapshot) -> str:
    steps = [snapshot[number] for number in sorted(snapshot)]
    return pretty({"format_version": formats.version_of("snapshot"), "steps": steps}, sort_keys=True)


def write(path: Path, snapshot: Snapshot) -> bool:
    """Returns False if the file held this already."""
    text = to_text(snapshot)
    if path.exists() and files.read_bytes(path, megabytes=_MAX_MEGABYTES) == text.encode():
        return False
    files.write_text(path, text)
    return True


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
    return all(isinstance(step.get("call"), str) and ("shape" in step or "error" in step) for step in steps)


def _document(path: Path) -> Object:
    try:
        document: Object = json.loads(files.read_text(path, megabytes=_MAX_MEGABYTES))
        formats.convert("snapshot", document, document.get("format_version"), str(path))
        if isinstance(document["steps"], list) and all(_is_step(step) for step in document["steps"]):
            return document
        problem = "a step has no number, or a part of the wrong type"
    except (json.JSONDecodeError, RecursionError) as error:
        problem = f"not JSON: {error}"
    except ValueError as error:
        problem = str(error)
    except (KeyError, TypeError, AttributeError):
        problem = "not a list of numbered steps"
    raise DamagedSnapshot(f"{path}: is a damaged snapshot ({problem}). Restore it, or run `wmsdiag run --update`.")


def _is_step(step: Object) -> bool:
    mappings = (step.get(key, {}) for key in ("shape", "columns", "values", "error"))
    return type(step["step"]) is int and all(isinstance(each, dict) for each in mappings)
