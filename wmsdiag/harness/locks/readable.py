"""Locks a result as a person can read it: whole, except that a long list keeps its first rows and a digest."""

import json
from collections.abc import Iterator
from typing import Any

from wmsdiag.base.jsontext import Object, portable, walk
from wmsdiag.harness.locks import differences, digests
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.contract import REDACTED

KEPT_ROWS = 20
# A result that lacks one of these means false by that, so gaining it is a change.
_FLAGS = ("truncated", "hint")


def lock(answer: Object, *, has_customer_rows: bool) -> Object:
    """Returns the `result` of a step's lock and, if a list is long, its `rest`."""
    return _shortened(_stable(answer, has_customer_rows))


def lock_like(stored: Object, answer: Object, *, has_customer_rows: bool) -> Object:
    """Locks an answer without the keys that the stored lock knows nothing of."""
    return _shortened(_comparable(stored, answer, has_customer_rows))


def changes(stored: Object, answer: Object, *, has_customer_rows: bool) -> list[str]:
    """Returns a line for each way in which an answer differs from the stored lock."""
    new = _comparable(stored, answer, has_customer_rows)
    old = {key: False for key in _FLAGS if key in new} | stored["result"]
    rests = stored.get("rest", {})
    lines = differences.between(old, new, rests)
    if lines and (fields := _newly_hidden_fields(old, new)):
        lines = differences.between(_concealed(old, fields), new, rests)
    return lines


def _stable(answer: Object, has_customer_rows: bool) -> Object:
    """Returns the answer as a file would give it back, without the advice whose wording may improve."""
    stable: Object = json.loads(json.dumps(portable(answer)))
    if "hint" in stable:
        stable["hint"] = bool(stable["hint"])
    # Not even its presence is locked, because a profile's note says whether this is a replay.
    stable.pop("note", None)
    if not has_customer_rows:
        for row in stable.get("items", ()):
            digests.cells_of(row).pop("note", None)
    return stable


def _shortened(stable: Object) -> Object:
    locked: Object = {"result": dict(stable)}
    for key, rows in stable.items():
        if isinstance(rows, list) and len(rows) > KEPT_ROWS:
            locked["result"][key] = rows[:KEPT_ROWS]
            locked.setdefault("rest", {})[key] = {
                "columns": digests.of_columns(rows[KEPT_ROWS:]),
                "rows": " ".join(digests.of_rows(rows[KEPT_ROWS:])),
            }
    return locked


def _comparable(stored: Object, answer: Object, has_customer_rows: bool) -> Object:
    """Leaves out what a later release may have added to the result."""
    old = stored["result"]
    new = {}
    for key, value in _stable(answer, has_customer_rows).items():
        if key in old or (key in _FLAGS and value):
            new[key] = value
    for key in _FLAGS:
        if key in old:
            new.setdefault(key, False)
    # A customer's columns are the answer. Those of a listing are wmsdiag's own, and may be added to.
    if not has_customer_rows and old.get("items") and isinstance(old["items"], list):
        known = {name for row in old["items"] for name in digests.cells_of(row)}
        known.update(stored.get("rest", {}).get("items", {}).get("columns", ()))
        for row in new.get("items", ()):
            cells = digests.cells_of(row)
            for name in cells.keys() - known:
                del cells[name]
    return new


def _newly_hidden_fields(old: Object, new: Object) -> set[str]:
    """Returns the fields that are masked or redacted now, and were not when the snapshot was written."""
    return set(_hidden_fields(new)) - set(_hidden_fields(old))


def _hidden_fields(value: Any) -> Iterator[str]:
    for part in walk(value):
        if isinstance(part, dict):
            for name, member in part.items():
                if isinstance(member, str | int) and (member == REDACTED or is_pseudonym(member)):
                    yield name


def _concealed(value: Any, fields: set[str]) -> Any:
    """Keeps the old values of these fields out of a report, where they would give their pseudonyms away."""
    if isinstance(value, list):
        return [_concealed(item, fields) for item in value]
    if not isinstance(value, dict):
        return value
    concealed = {}
    for name, member in value.items():
        if name in fields and member not in (None, ""):
            concealed[name] = differences.NOW_HIDDEN
        else:
            concealed[name] = _concealed(member, fields)
    return concealed
