"""Tells a changed contract from changed data, by comparing two recordings of one scenario."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from wmsdiag.base.jsontext import clip, loads_or_text
from wmsdiag.harness.results import Change, StepResult
from wmsdiag.harness.shapes import Shape
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import Exchange, Response, SideCall, exchanges
from wmsdiag.wms import causes
from wmsdiag.wms.contract import Endpoint, contract_with

Found = Iterator[tuple[Literal["contract", "data"], str]]

# Ids, times and other numbers differ between errors of one cause. A code such as CS1061 does not.
_VOLATILE = re.compile(r"[0-9a-f]{8}[0-9a-f-]{8,}|\b\d[\dT]*", re.IGNORECASE)


def between(old: Cassette, new: Cassette) -> list[Change]:
    contracts = {name: contract_with(settings.endpoints) for name, settings in new.profiles.items()}
    changes = []
    for before, after in _pairs(exchanges(old.interactions, logins=False), exchanges(new.interactions, logins=False)):
        name = after.request.endpoint or after.request.path
        if before is None or before.key != after.key:
            changes.append(Change("data", after.step, f"the {name} request is new: {clip(after.key, 300)}"))
        if before and before.response != after.response:
            found = _compare(before.response, after.response, contracts[str(after.profile)].get(name))
            changes += [Change(kind, after.step, f"{name}: {what}") for kind, what in found]
    logs = {(note.step, note.key): note for note in old.interactions if isinstance(note, SideCall)}
    for note in new.interactions:
        if (
            isinstance(note, SideCall)
            and (earlier := logs.get((note.step, note.key)))
            and earlier.answer != note.answer
        ):
            changes.append(Change("data", note.step, f"{note.kind.replace('_', ' ')}: another answer"))
    return list(dict.fromkeys(changes))


def lost_rows(before: list[StepResult], after: list[StepResult]) -> list[str]:
    """A sentence for each step that found something on the old cassette, and now finds nothing."""
    old, losses = {each.step.number: each.outcome.value for each in before}, []
    for result in after:
        was, now = old.get(result.step.number, {}), result.outcome.value
        lists = [key for key, value in was.items() if isinstance(value, list) and key != "warnings"]
        if any(
            was.get(key) and now.get(key) in ([], 0) and now[key] is not False for key in (*lists, "total", "value")
        ):
            losses.append(f"Step {result.step.number} had rows, and now has none.")
    return losses


def _pairs(old: list[Exchange], new: list[Exchange]) -> Iterator[tuple[Exchange | None, Exchange]]:
    """The same request, in the same step if possible. Else the step's request that is no longer made."""
    has_several = all(len({each.profile for each in recorded}) > 1 for recorded in (old, new))

    def owner(exchange: Exchange) -> str | None:
        """A lone tenant may have been recorded under another name."""
        return exchange.profile if has_several else None

    by_key = {(owner(each), each.key): each for each in old}
    by_step = {(each.step, owner(each), each.key): each for each in old}
    still_made = {each.key for each in new}
    dropped = [each for each in old if each.key not in still_made]
    for after in new:
        before = by_step.get((after.step, owner(after), after.key)) or by_key.get((owner(after), after.key))
        if before is None:
            before = next(
                (each for each in dropped if owner(each) == owner(after) and _same_subject(each, after)), None
            )
        yield before, after


def _same_subject(before: Exchange, after: Exchange) -> bool:
    """A new key or column changes a query's text. One on another table, or with another selection, is no match."""

    def subject(exchange: Exchange) -> tuple[Any, ...]:
        read = re.findall(r"Context\.\w+|\.(?:Select|Join|GroupBy)\b.*", exchange.request.body)
        return exchange.step, exchange.request.endpoint, exchange.request.target, read

    return subject(before) == subject(after)


def _compare(old: Response, new: Response, endpoint: Endpoint | None) -> Found:
    if old.status != new.status:
        cause = "" if new.is_success else f": {causes.cause_of(new.text)}"
        yield "contract", f"the status was {old.failure or old.status} and is now {new.failure or new.status}{cause}"
    elif not new.is_success:
        was, now = causes.cause_of(old.text), causes.cause_of(new.text)
        if not new.failure and _VOLATILE.sub("", was) != _VOLATILE.sub("", now):
            yield "contract", f"the error's cause was {was!r} and is now {now!r}"
    else:
        before, after = (loads_or_text(each.text) for each in (old, new))
        found = [*_shape_changes(old, new), *(_catalogue_changes(before, after, endpoint) if endpoint else ())]
        yield from found
        if not found and before != after:
            counts = [len(endpoint.items(each) or ()) if endpoint else 0 for each in (before, after)]
            yield "data", "other values" if counts[0] == counts[1] else f"{counts[0]} items became {counts[1]}"


def _shape_changes(before: Response, after: Response) -> Found:
    old, new = (Shape(_typed(each.text)) for each in (before, after))
    added = [path for path, parent in new.parents.items() if path not in old.types and old.objects_at(parent)]
    for path in list(old.types):
        if path in new.types:
            was, now = (set(shape.type_of(path).split("|")) - {"null"} for shape in (old, new))
            # Where types were mixed before, the data decides which show.
            if was and now and (now != was if len(was) == 1 else not was & now):
                yield (
                    "contract",
                    f"{path or 'the reply'} was of type {old.type_of(path)} and is now {new.type_of(path)}",
                )
        # A key that only some objects had comes and goes with the data.
        elif old.always_has(path) and new.objects_at(old.parents[path]):
            siblings = [each for each in added if new.parents[each] == old.parents[path]]
            yield "contract", f"the key {path} is gone" + (f" (new: {', '.join(siblings)})" if siblings else "")
    yield from (("data", f"the key {path} was added") for path in added)


def _typed(text: str) -> Any:
    """Not through jsontext, which turns a very long fraction into a string."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _catalogue_changes(before: Any, after: Any, endpoint: Endpoint) -> Found:
    if endpoint.name not in ("entities", "fields"):
        return
    noun, part, label = (
        ("entity", "table_name", "TableName") if endpoint.name == "entities" else ("field", "type", "type")
    )
    old, new = (
        {str(endpoint.find(item, "name", "")): endpoint.find(item, part, None) for item in endpoint.items(reply) or ()}
        for reply in (before, after)
    )
    for name, value in old.items():
        if name not in new:
            yield "contract", f"the {noun} {name} ({label} {value}) is gone"
        elif new[name] != value:
            yield "contract" if value else "data", f"the {label} of {name} was {value} and is now {new[name]}"
    yield from (("data", f"the {noun} {name} was added") for name in new if name not in old)
