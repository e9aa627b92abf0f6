"""Tells a changed contract from changed data, by comparing two recordings of one scenario.

The contract has changed if a TableName, a status or an error's cause differs, if an entity, a field or a key is gone or
has another type, or if a required field or a count is null throughout. Other rows, a null in an optional field and
anything that was added are changes of data.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from wmsdiag.backends.passing_faults import is_same_error
from wmsdiag.base.jsontext import clip, loads_or_text
from wmsdiag.harness.results import Change
from wmsdiag.harness.shapes import Shape
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import DATA_FILE, Exchange, Response, SideCall, exchanges
from wmsdiag.wms import causes
from wmsdiag.wms.contract import Endpoint, contract_with

Found = Iterator[tuple[Literal["contract", "data"], str]]

# For each endpoint that gives a catalogue: what it lists, the part of an item that tools rely on, and its label.
_CATALOGUES = {"entities": ("entity", "table_name", "TableName"), "fields": ("field", "type", "type")}


def between(old: Cassette, new: Cassette, emptied: Mapping[int, Collection[str]]) -> list[Change]:
    """`emptied` has, by the serial of a new reply, the keys that it leaves out only because they are null."""
    return [*_request_changes(old, new, emptied), *_side_call_changes(old.as_the_tenant_answered(), new)]


def pairs(old: Cassette, new: Cassette) -> Iterator[tuple[Exchange | None, Exchange]]:
    """Pairs each request of the new recording with its counterpart in the old one, if it has any.

    That is the same request, from the same step if possible, or else one of that step's that it has superseded.
    """
    # A dump's replies show nothing about the tenant's API.
    earlier = exchanges(old.as_the_tenant_answered().interactions, logins=False)
    later = exchanges(new.interactions, logins=False)
    has_several = len({each.profile for each in earlier}) > 1 and len({each.profile for each in later}) > 1

    def owner(exchange: Exchange) -> str | None:
        # A lone tenant may have been recorded under another name.
        return exchange.profile if has_several else None

    by_key = {(owner(each), each.key): each for each in earlier}
    by_step = {(each.step, owner(each), each.key): each for each in earlier}
    still_made = {each.key for each in later}
    superseded: dict[tuple[Any, ...], Exchange] = {}
    for each in earlier:
        if each.key not in still_made:
            superseded.setdefault((owner(each), _subject(each)), each)
    for after in later:
        same = by_step.get((after.step, owner(after), after.key)) or by_key.get((owner(after), after.key))
        yield same or superseded.get((owner(after), _subject(after))), after


def _subject(exchange: Exchange) -> tuple[Any, ...]:
    """Says what a request is about: its table and its selection, which a new key or column does not change."""
    read = re.findall(r"Context\.\w+|\.(?:Select|Join|GroupBy)\b.*", exchange.request.body)
    return exchange.step, exchange.request.endpoint, exchange.request.target, *read


def _request_changes(old: Cassette, new: Cassette, emptied: Mapping[int, Collection[str]]) -> Iterator[Change]:
    contracts = {name: contract_with(settings.endpoints) for name, settings in new.profiles.items()}
    for before, after in pairs(old, new):
        name = after.request.endpoint or after.request.path
        if before is None or before.key != after.key:
            yield Change("data", after.step, f"the {name} request is new: {clip(after.key, 300)}")
        if before and before.response != after.response:
            endpoint = contracts[str(after.profile)].get(name)
            for kind, what in _reply_changes(before.response, after.response, endpoint, emptied.get(after.serial, ())):
                yield Change(kind, after.step, f"{name}: {what}")


def _side_call_changes(old: Cassette, new: Cassette) -> Iterator[Change]:
    earlier = {(each.step, each.key): each for each in old.interactions if isinstance(each, SideCall)}
    for after in new.interactions:
        if not isinstance(after, SideCall):
            continue
        before = earlier.get((after.step, after.key))
        if before is None or before.answer == after.answer:
            continue
        if after.kind == DATA_FILE:
            change = "has changed" if after.answer else "cannot be read now"
            yield Change("data", after.step, f"the file {after.question['file']} {change}")
        else:
            yield Change("data", after.step, f"{after.kind.replace('_', ' ')}: another answer")


def _reply_changes(old: Response, new: Response, endpoint: Endpoint | None, emptied: Collection[str]) -> Found:
    if old.status != new.status:
        change = f"the status was {old.failure or old.status} and is now {new.failure or new.status}"
        if not new.is_success:
            change += f": {causes.cause_of(new.text)}"
        yield "contract", change
    elif new.is_success:
        yield from _content_changes(old, new, endpoint, emptied)
    elif not is_same_error(old, new):
        yield (
            "contract",
            f"the error's cause was {causes.cause_of(old.text)!r} and is now {causes.cause_of(new.text)!r}",
        )


def _content_changes(old: Response, new: Response, endpoint: Endpoint | None, emptied: Collection[str]) -> Found:
    before = loads_or_text(old.text)
    after = loads_or_text(new.text)
    found = list(_shape_changes(_shape_of(old), _shape_of(new), emptied))
    if endpoint and endpoint.name in _CATALOGUES:
        found += _catalogue_changes(before, after, endpoint)
    yield from found
    if found or before == after:
        return
    had = len(_items(before, endpoint))
    has = len(_items(after, endpoint))
    if had == has:
        yield "data", "other values"
    else:
        yield "data", f"{had} items became {has}"


def _items(reply: Any, endpoint: Endpoint | None) -> list[Any]:
    if endpoint is None:
        return []
    return endpoint.items(reply) or []


def _shape_of(response: Response) -> Shape:
    # The standard parser is used, because `jsontext` turns a very long fraction into a string.
    try:
        return Shape(json.loads(response.text))
    except (ValueError, RecursionError):
        return Shape(response.text)


def _shape_changes(old: Shape, new: Shape, emptied: Collection[str]) -> Found:
    added = [path for path, parent in new.parents.items() if path not in old.types and old.objects_at(parent)]
    for path in list(old.types):
        if path in new.types:
            was = old.type_of(path)
            now = new.type_of(path)
            if _is_another_type(was, now):
                yield "contract", f"{path or 'the reply'} was of type {was} and is now {now}"
        elif path.rpartition(".")[2] in emptied:
            yield "data", f"the optional field {path} is now null in every row"
        # A key that only some objects had comes and goes with the data.
        elif old.always_has(path) and new.objects_at(old.parents[path]):
            change = f"the key {path} is gone"
            if siblings := [each for each in added if new.parents[each] == old.parents[path]]:
                change += f" (new: {', '.join(siblings)})"
            yield "contract", change
    for path in added:
        yield "data", f"the key {path} was added"


def _is_another_type(old: str, new: str) -> bool:
    """Compares two types, each written like `number|null`. A null fits any type."""
    was = set(old.split("|")) - {"null"}
    now = set(new.split("|")) - {"null"}
    if not was or not now:
        return False
    # Where types were mixed before, the data decides which of them show.
    if len(was) > 1:
        return was.isdisjoint(now)
    return now != was


def _catalogue_changes(before: Any, after: Any, endpoint: Endpoint) -> Found:
    noun, part, label = _CATALOGUES[endpoint.name]

    def by_name(reply: Any) -> dict[str, Any]:
        return {
            str(endpoint.find(item, "name", "")): endpoint.find(item, part, None) for item in _items(reply, endpoint)
        }

    old = by_name(before)
    new = by_name(after)
    for name, value in old.items():
        if name not in new:
            yield "contract", f"the {noun} {name} ({label} {value}) is gone"
        elif new[name] != value:
            yield "contract" if value else "data", f"the {label} of {name} was {value} and is now {new[name]}"
    for name in new:
        if name not in old:
            yield "data", f"the {noun} {name} was added"
