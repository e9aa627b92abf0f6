"""Locks a result as numbers, types and digests, with none of its text.

This form is for a cassette that has not been through today's privacy policy. Earlier releases wrote no other.
"""

from typing import Any

from wmsdiag.base.jsontext import Object, clip, compact, portable
from wmsdiag.harness.locks import digests
from wmsdiag.harness.shapes import Shape

# Marks a lock that holds only the keys and types of the result.
SHAPE_ONLY = "shape_only"
# Their wording may improve, so only their types are locked.
_ADVICE = ("hint", "note")
_AS_THEY_ARE = ("table_name", "count", "total", "next_offset", "truncated")
_PARTS = {"values": "the value of", "columns": "column", "shape": "the type of"}


def lock(answer: Object, *, has_customer_rows: bool) -> Object:
    shape = Shape(answer)
    others: Object = {"truncated": False} | answer
    locked: Object = {}
    for key in _AS_THEY_ARE:
        if key in others:
            locked[key] = others.pop(key)
    if "items" in others:
        locked["columns"] = digests.of_columns(others.pop("items"))
    for key in _ADVICE:
        others.pop(key, None)
        if not has_customer_rows:
            locked.get("columns", {}).pop(key, None)
    if others:
        locked["values"] = {key: _number_or_digest(value) for key, value in others.items()}
    locked["shape"] = {path: shape.type_of(path) for path in sorted(shape.types) if path}
    portable_lock: Object = portable(locked)
    return portable_lock


def lock_like(stored: Object, answer: Object, *, has_customer_rows: bool) -> Object:
    """Locks an answer without the keys that the stored lock knows nothing of."""
    taken = lock(answer, has_customer_rows=has_customer_rows)
    locked = _only_keys_of(stored, taken)
    if SHAPE_ONLY in stored:
        locked[SHAPE_ONLY] = stored[SHAPE_ONLY]
    if "shape" in locked:
        # Items in a list that was empty are another answer, not another key.
        known = {*stored["shape"], *(f"{path}[]" for path in stored["shape"])}
        locked["shape"] = {path: kind for path, kind in taken["shape"].items() if path in known}
    if "values" in locked:
        locked["values"] = _only_keys_of(stored["values"], taken["values"])
    # A customer's columns are the answer. Those of a listing are wmsdiag's own, and may be added to.
    if "columns" in locked and not has_customer_rows:
        locked["columns"] = _only_keys_of(stored["columns"], taken["columns"])
    return locked


def changes(stored: Object, answer: Object, *, has_customer_rows: bool) -> list[str]:
    """Returns a line for each way in which an answer differs from the stored lock."""
    now = lock_like(stored, answer, has_customer_rows=has_customer_rows)
    lines = []
    for key in stored:
        if key not in now:
            lines.append(f"- {'items' if key == 'columns' else key} is gone")
        elif key in _PARTS:
            lines += _changes_of_part(key, stored[key], now[key])
        elif digests.canonical(stored[key]) != digests.canonical(now[key]):
            lines.append(f"~ {key} was {compact(stored[key])} and is now {compact(now[key])}")
    return lines


def _changes_of_part(part: str, old: Object, new: Object) -> list[str]:
    lines = []
    for name in old | new:
        subject = f"{_PARTS[part]} {clip(name, 100)}"
        if name not in new:
            lines.append(f"- {subject} is gone")
        elif name not in old:
            lines.append(f"+ {subject} is new")
        elif digests.canonical(old[name]) == digests.canonical(new[name]):
            continue
        elif part != "shape" and (isinstance(old[name], str) or isinstance(new[name], str)):
            lines.append(f"~ {subject} differs. The snapshot has only a digest of it, so no value can be shown")
        else:
            lines.append(f"~ {subject} was {compact(old[name])} and is now {compact(new[name])}")
    return lines


def _number_or_digest(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    return digests.digest(value)


def _only_keys_of(stored: Object, taken: Object) -> Object:
    return {key: value for key, value in taken.items() if key in stored}
