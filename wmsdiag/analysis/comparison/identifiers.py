"""Turns the ids in two versions of a dictionary element into names that mean the same on both sides."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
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
            own_id = element.summary.get("id")
            label = f"<{element.kind} {element.name}>"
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
    bodies = (_unfolded(before, {}), _unfolded(after, {}))
    old, new = (_LabelledBody(body, each) for body, each in zip(bodies, ids, strict=True))
    keys = set()
    used = Counter[str]()

    def label(name: str) -> str:
        used[name] += 1
        return f"<{name}>" if used[name] == 1 else f"<{name} #{used[name]}>"

    for left, right, place in _paired_parts(*bodies, ""):
        key = old.id_keys.get(id(left))
        if key is None or key != new.id_keys.get(id(right)):
            continue
        # With no name to go by, a number is all that tells what a part is.
        if name_of(left) or is_guid(left[key]):
            shared = label(name_of(left) or place)
            old.name(left, key, shared)
            new.name(right, key, shared)
            if left[key] != right[key]:
                keys.add(key)
    for body in (old, new):
        for part, _ in body.parts:
            key = body.id_keys.get(id(part))
            if key and not body.has_named(part) and (name := name_of(part)):
                body.name(part, key, label(name))
    return Named(old.renamed(), new.renamed(), keys)


class _LabelledBody:
    """One side's body, and the labels of its parts."""

    def __init__(self, body: Any, elements: ElementIds) -> None:
        self.parts = list(_parts(body, ""))
        self._body = body
        self._elements = elements
        # By the id() of a part: the key of its generated id.
        self.id_keys = {id(part): key for part, place in self.parts if (key := self._id_key(part, place))}
        self._owners = Counter(_spelt(part[key]) for part, _ in self.parts if (key := self.id_keys.get(id(part))))
        self._texts: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        # By the id() of a part: the key of its own id, and what stands there now. None drops it.
        self._own: dict[int, tuple[str, str | None]] = {}

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(GUID.findall(jsontext.compact(self._body).lower()))

    def _id_key(self, part: Object, place: str) -> str | None:
        """The key of the generated id of an object in a list: `id`, or `stepId` in `steps`."""
        # An id alone is a reference.
        if len(part) == 1:
            return None
        for key in _own_id_keys(tuple(part), place):
            value = part[key]
            is_generated = is_guid(value) or (isinstance(value, str | int) and _SERIAL.fullmatch(str(value)))
            if is_generated and self._elements.label(key, value) is None:
                return key
        return None

    def name(self, part: Object, key: str, label: str) -> None:
        own_id = _spelt(part[key])
        # An id that several parts have cannot tell which of them is meant.
        if self._owners[own_id] == 1:
            self._labels[own_id] = label
        is_shown = name_of(part) or (self._owners[own_id] == 1 and self._mentions[own_id] > 1)
        self._own[id(part)] = (key, label if is_shown else None)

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
        if self._elements.by_kind and (label := self._elements.label(key, value)):
            return label
        if isinstance(value, str) and not value.isdigit():
            if value not in self._texts:
                self._texts[value] = _ID_IN_TEXT.sub(self._label_in_text, value)
            return self._texts[value]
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


@lru_cache(maxsize=4096)
def _own_id_keys(keys: tuple[str, ...], place: str) -> list[str]:
    stems = {key: stem for key in keys if (stem := id_stem(key)) is not None}
    return [key for key, stem in stems.items() if place.lower().startswith(stem.removesuffix("y"))]


def _unfolded(value: Any, targets: dict[str, str]) -> Any:
    """The same content as plain lists and objects, however it was serialized.

    Json.NET numbers objects by their place in the whole reply. `targets` gathers a label for each such `$id`, which
    then stands in each `$ref` to it.
    """
    if isinstance(value, str):
        if value.startswith(("{", "[")):
            with suppress(ValueError):
                return _unfolded(jsontext.loads(value), {})
        return value
    if isinstance(value, list):
        return [_unfolded(each, targets) for each in value]
    if not isinstance(value, dict):
        return value
    if "$id" in value:
        name = name_of(value)
        if name is None or f"<{name}>" in targets.values():
            name = f"{name or 'object'} #{len(targets) + 1}"
        targets[str(value["$id"])] = f"<{name}>"
    if "$ref" in value and str(value["$ref"]) in targets:
        return value | {"$ref": targets[str(value["$ref"])]}
    if "$values" in value:
        return _unfolded(value["$values"], targets)
    if is_guid(next(iter(value), None)) and all(is_guid(key) and name_of(each) for key, each in value.items()):
        return [_unfolded({"id": key, **each}, targets) for key, each in value.items()]
    return {key: _unfolded(each, targets) for key, each in value.items() if key != "$id"}


def _parts(value: Any, key: str) -> Iterator[tuple[Object, str]]:
    """Yields each object that is an item of a list, at any depth, with the key of that list."""
    if isinstance(value, dict):
        for name, each in value.items():
            if isinstance(each, dict | list):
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
