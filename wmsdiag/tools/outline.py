"""Shows a JSON document of any size: whole if it fits, and else as an outline whose parts can be fetched."""

from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, member, type_name
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.tools.budget import RESERVE, Page, size

_SHOWN_IN_PLACE = 200


def show(document: Object, path: str, offset: int, limit: int, budget: int, about: Object) -> Page | Object:
    path = path.strip("/")
    part = _at(document, path)
    about = about | {"path": path}
    room = (budget - RESERVE) * 3 // 4
    if size(about | {"element": part}) < room - 100 and not offset:
        return about | {"element": part, "truncated": False}
    if not isinstance(part, dict | list):
        # Even escaped as \uXXXX throughout, one piece fits a page.
        text = str(part)
        step = room // 12
        pieces = [{"start": start, "text": text[start : start + step]} for start in range(0, len(text), step)]
        return Page.of(pieces, offset, limit, about=about, hint="One long text, in pieces to be joined.")
    entries = [_entry(f"{path}/{step}".removeprefix("/"), value) for step, value in _members(part).items()]
    partial = any("value" not in entry for entry in entries[offset : offset + limit])
    hint = "This is an outline. Pass an item's `path` to get a part that has no `value` here."
    return Page.of(entries, offset, limit, about=about, partial=partial, hint=hint)


def _entry(path: str, value: Any) -> Object:
    entry = {"path": path, "type": type_name(value), "chars": size(value)}
    if size(value) <= _SHOWN_IN_PLACE:
        return entry | {"value": value}
    name = member(value, "name")
    if isinstance(name, str):
        return entry | {"name": clip(name, 100)}
    return entry


def _members(value: Any) -> Object:
    """Returns a value's members by their step in a path, which escapes a key as JSON Pointer does."""
    if isinstance(value, dict):
        return {str(key).replace("~", "~0").replace("/", "~1"): each for key, each in value.items()}
    if isinstance(value, list):
        return {str(index): each for index, each in enumerate(value)}
    return {}


def _at(document: Any, path: str) -> Any:
    if not path:
        return document
    for step in path.split("/"):
        members = _members(document)
        if step not in members:
            suggestions = closest(step, members)
            message = f"The path {clip(path, 200)!r} has no part {clip(step, 80)!r}.{did_you_mean(suggestions)}"
            there = clip(", ".join(members), 300) or "nothing"
            raise ToolError("invalid_argument", f"{message} Steps are joined by `/`. There is: {there}.", suggestions)
        document = members[step]
    return document
