"""Turns the ids in two versions of a dictionary element into names that mean the same on both sides."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from wmsdiag.analysis.comparison.matching import match
from wmsdiag.analysis.comparison.naming import id_stem, is_guid, name_of, words
from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.linq.literals import GUID
from wmsdiag.wms.dictionary import Element

# Such as a17, step_3 or 42. Any other id, such as PRN-01, may have been chosen and mean something.
_SERIAL = re.compile(r"[A-Za-z_]*\d+")
_ID_IN_TEXT = re.compile(rf"{GUID.pattern}|\b[A-Za-z_]+\d+\b", re.IGNORECASE)
# A bare number is taken for a reference only under a key with one of these words.
_LINK_WORDS = frozenset(("id", "ids", "ref", "from", "to", "goto", "next", "source", "target", "parent", "start"))


class ElementIds:
    """The elements of one side by their ids."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.by_guid: dict[str, str] = {}
        # Ids of another form repeat from kind to kind.
        self.by_kind: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for element in elements:
            own_id, label = element.summary.get("id"), f"<{element.kind} {element.name}>"
            if is_guid(own_id):
                self.by_guid[str(own_id).lower()] = label
            elif own_id is not None:
                self.by_kind[element.kind.lower()][str(own_id)] = label

    def label(self, key: str, value: Any) -> str | None:
        """The element that a value refers to. An id that is no GUID needs a key that names the kind: `workflowId`."""
        if is_guid(value):
            return self.by_guid.get(value.lower())
        if not self.by_kind or not id_stem(key):
            return None
        noun = [word for word in words(key) if id_stem(word) is None][-1:]
        kinds = sorted((kind for kind in self.by_kind if kind.endswith(tuple(noun))), key=len)
        return next((self.by_kind[kind][str(value)] for kind in kinds if str(value) in self.by_kind[kind]), None)


class Named(NamedTuple):
    """Two bodies with names for ids, and the keys of the ids that differed."""

    before: Any
    after: Any
    keys: set[str]


def with_names(before: Object, after: Object, ids: tuple[ElementIds, ElementIds]) -> Named:
    """Names the references to other elements, and those between the parts of this one, such as its steps."""
    bodies = (_unfolded(before), _unfolded(after))
    old, new = (_Body(body, each) for body, each in zip(bodies, ids, strict=True))
    keys, used = set(), Counter[str]()

    def label(name: str) -> str:
        used[name] += 1
        return f"<{name}>" if used[name] == 1 else f"<{name} #{used[name]}>"

    for left, right, place in _paired_parts(*bodies, ""):
        key = old.id_key(left, place)
        if key is None or key != new.id_key(right, place):
            continue
        # With no name to go by, a number is all that tells what a part is.
        if name_of(left) or is_guid(left[key]):
            shared = label(name_of(left) or place)
            old.name(left, key, shared)
            new.name(right, key, shared)
            if left[key] != right[key]:
                keys.add(key)
    for body in (old, new):
        for part, place in body.parts:
            key = body.id_key(part, place)
            if key and (name := name_of(part)) and not body.has_named(part):
                body.name(part, key, label(name))
    return Named(old.renamed(), new.renamed(), keys)


class _Body:
    """One side's body, and the labels of its parts."""

    def __init__(self, body: Any, elements: ElementIds) -> None:
        self.parts = list(_parts(body, ""))
        self._body = body
        self._elements = elements
        self._owners = Counter(_spelt(part[key]) for part, place in self.parts if (key := self.id_key(part, place)))
        self._mentions = Counter(GUID.findall(jsontext.compact(body).lower()))
        self._labels: dict[str, str] = {}
        # By the id() of a part: the key of its own id, and what stands there now. None drops it.
        self._own: dict[int, tuple[str, str | None]] = {}

    def id_key(self, part: Object, place: str) -> str | None:
        """The key of the generated id of an object in a list: `id`, or `stepId` in `steps`."""
        # An id alone is a reference.
        if len(part) == 1:
            return None
        for key, value in part.items():
            stem = id_stem(key)
            if stem is None or not place.lower().startswith(stem.removesuffix("y")):
                continue
            is_generated = is_guid(value) or (isinstance(value, str | int) and _SERIAL.fullmatch(str(value)))
            if is_generated and self._elements.label(key, value) is None:
                return key
        return None

    def name(self, part: Object, key: str, label: str) -> None:
        own_id = _spelt(part[key])
        # An id that several parts have cannot tell which of them is meant.
        if self._owners[own_id] == 1:
            self._labels[own_id] = label
        is_mentioned = self._owners[own_id] == 1 and self._mentions[own_id] > 1
        self._own[id(part)] = (key, label if name_of(part) or is_mentioned else None)

    def has_named(self, part: Object) -> bool:
        return id(part) in self._own

    def renamed(self) -> Any:
        return self._renamed(self._body, "")

    def _renamed(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            own_key, label = self._own.get(id(value), (None, None))
            members = {name: self._renamed(each, name) for name, each in value.items() if name != own_key}
            return {own_key: label, **members} if label else members
        if isinstance(value, list):
            return [self._renamed(each, key) for each in value]
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        if label := self._elements.label(key, value):
            return label
        if isinstance(value, str) and not value.isdigit():
            return _ID_IN_TEXT.sub(self._label_in_text, value)
        # `commandId` is not the id of a step, whichever step has that number.
        is_link = not _LINK_WORDS.isdisjoint(words(key)) and not self._names_another_thing(key)
        return self._labels.get(str(value), value) if is_link else value

    def _names_another_thing(self, key: str) -> bool:
        stem = id_stem(key)
        if not stem or not _LINK_WORDS.isdisjoint(words(key)[:-1]):
            return False
        return not any(place.lower().startswith(stem.removesuffix("y")) for _, place in self.parts)

    def _label_in_text(self, found: re.Match[str]) -> str:
        spelt = _spelt(found[0])
        return self._labels.get(spelt) or self._elements.by_guid.get(spelt, spelt)


def _spelt(own_id: Any) -> str:
    return own_id.lower() if is_guid(own_id) else str(own_id)


def _unfolded(value: Any) -> Any:
    """The same content as plain lists and objects, however it was serialized."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            value = jsontext.loads(value)
    if isinstance(value, list):
        return [_unfolded(each) for each in value]
    if not isinstance(value, dict):
        return value
    if "$values" in value:
        return _unfolded(value["$values"])
    if value and all(is_guid(key) and isinstance(each, dict) and name_of(each) for key, each in value.items()):
        return [_unfolded({"id": key, **each}) for key, each in value.items()]
    # Json.NET numbers objects by their place in the whole reply.
    return {key: _unfolded(each) for key, each in value.items() if key != "$id"}


def _parts(value: Any, key: str) -> Iterator[tuple[Object, str]]:
    """Each object in a list, with the key of that list."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _parts(each, name)
    elif isinstance(value, list):
        for each in value:
            if isinstance(each, dict):
                yield each, key
            yield from _parts(each, key)


def _paired_parts(before: Any, after: Any, key: str) -> Iterator[tuple[Object, Object, str]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name, each in before.items():
            if isinstance(each, dict | list):
                yield from _paired_parts(each, after.get(name), name)
    elif isinstance(before, list) and isinstance(after, list):
        for left, right in match(before, after).items():
            if isinstance(before[left], dict) and isinstance(after[right], dict):
                yield before[left], after[right], key
            yield from _paired_parts(before[left], after[right], key)
