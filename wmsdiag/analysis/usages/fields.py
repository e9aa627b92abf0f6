"""Finds the elements that use one field of one entity, and tells them from those that use a namesake of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wmsdiag.analysis.usages import sql_tables, texts
from wmsdiag.analysis.usages.csharp_owners import FieldOwner, Script, without_comments
from wmsdiag.analysis.usages.entity_names import EntityNames
from wmsdiag.analysis.usages.extraction import Extraction
from wmsdiag.analysis.usages.model import ENTITY, FIELD, Component, Dependency, Evidence, Place
from wmsdiag.analysis.usages.vocabulary import guids
from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object, member
from wmsdiag.base.suggest import words_of
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.dictionary import Element

# Under a key with one of these words stands the entity that an object is about.
_SUBJECT_WORDS = frozenset(("entity", "entidad", "entite", "entité", "table", "tabla", "source", "from", "target"))
# Under a key with one of these words stand the fields of another entity than the one that the object is about.
_JOIN_WORDS = frozenset(("join", "joins", "joined", "jointure", "jointures"))
_ATTRIBUTE = re.compile(r"""([\w:.]+)\s*=\s*["']([^"'<>]*)["']""")
_TAG_START = re.compile(r"<[\w:.]+\s")
_AS_ATTRIBUTE = re.compile(r"""=["']""")
_AFTER_A_KEY = r'\\*"\s*:'
_LAMBDA_START = re.compile(r"\s*\(?(\w+)\)?\s*=>")
_MAX_SUBJECT_LENGTH = 300
_MAX_TAG_LENGTH = 2000


class EntityField(NamedTuple):
    """A field of an entity."""

    entity: Entity
    name: str

    @property
    def component(self) -> Component:
        return Component(f"{self.entity.name}.{self.name}", FIELD)


@dataclass
class FieldUsers:
    """What a search for a field found."""

    edges: list[Dependency] = field(default_factory=list)
    # Each is a usage only if none of its other entities has a field of that name, as in SQL that joins them.
    among_others: list[tuple[Dependency, frozenset[Entity]]] = field(default_factory=list)
    # Each takes the name for a field of these other entities, which is a misreading if none of them has it.
    of_others: dict[tuple[Component, frozenset[Entity]], None] = field(default_factory=dict)
    # The elements that have the field's name on something whose entity cannot be told.
    unplaced: set[Component] = field(default_factory=set)


class _Mention(NamedTuple):
    """One occurrence of the field's name."""

    place: Place
    # The entities whose field it may be. It is empty if that cannot be told.
    owners: list[FieldOwner]


class _Part(NamedTuple):
    """A value within a body."""

    value: Any
    # Its key or its position in its parent. None for the body, and for the JSON that a string holds.
    step: str | int | None
    parent: "_Part | None"

    @property
    def path(self) -> str:
        """Its path, which cannot lead further than to a string that holds it as JSON."""
        steps: list[str] = []
        for part in self._lineage()[1:]:
            if part.step is None:
                break
            steps.append(texts.step(part.step))
        return "/".join(steps)

    @property
    def holders(self) -> tuple[Object, ...]:
        """The objects around it, the outermost first. Within a join, those outside the join say nothing of it."""
        holders: list[Object] = []
        for part in self._lineage():
            if isinstance(part.step, str) and not _JOIN_WORDS.isdisjoint(words_of(part.step)):
                holders.clear()
            if isinstance(part.value, dict):
                holders.append(part.value)
        return tuple(holders)

    def _lineage(self) -> list["_Part"]:
        lineage = [self]
        while lineage[-1].parent:
            lineage.append(lineage[-1].parent)
        return lineage[::-1]


def field_named(extraction: Extraction, name: str) -> EntityField | None:
    """Reads a name such as `Container.IsLocked` or `Context.Containers.IsLocked`."""
    parts = re.fullmatch(r"(?i:Context\.)?(\w+)\.(\w+)", name.strip())
    entity = parts and _names_of(extraction).exactly(parts[1])
    return EntityField(entity, parts[2]) if parts and entity else None


class FieldSearch:
    """The search for one field. It reads every element that has the field's name, so run it in a thread."""

    def __init__(self, extraction: Extraction, wanted: EntityField) -> None:
        self._extraction = extraction
        self._wanted = wanted
        self._names = _names_of(extraction)
        # A database may call IsLocked is_locked.
        self._spellings = [wanted.name.lower()]
        if len(words := words_of(wanted.name)) > 1 and "_" not in wanted.name:
            self._spellings.append("_".join(words))
        self._found = FieldUsers()

    def run(self) -> FieldUsers:
        own = Component(self._wanted.entity.name, ENTITY)
        ids = self._property_ids(own)
        for element in reversed(self._extraction.elements):
            if Component(element.name, element.kind) == own:
                continue
            text = self._extraction.text(element).lower()
            if own_id := next((each for each in ids if each in text), None):
                self._found.edges.append(self._edge(element, "id", own_id, None))
                continue
            for spelling in filter(text.__contains__, self._spellings):
                self._read(element, spelling)
                # A key may as well be a part of the element's format.
                if re.search(texts.whole_word(spelling).pattern + _AFTER_A_KEY, text):
                    self._found.unplaced.add(Component(element.name, element.kind))
        return self._found

    def _property_ids(self, entity: Component) -> list[str]:
        """Returns the GUIDs that the entity's own element gives the field. A view refers to a field by them."""
        element = self._extraction.current.get(entity)
        ids = []
        for own_id, name in texts.field_ids(element).items() if element else ():
            # A part that has the id of an element refers to that, as a field does to its type.
            if name.lower() == self._wanted.name.lower() and own_id not in self._extraction.meanings:
                ids.append(own_id)
        return ids

    def _read(self, element: Element, spelling: str) -> None:
        """Notes the element's first sure usage, or else each of its doubtful ones."""
        user = Component(element.name, element.kind)
        guess = None
        # The fields that an entity's element names are its own.
        subject = self._names.exactly(element.name) if element.kind == ENTITY else None
        for place, owners in self._mentions(texts.body_of(element), spelling, subject):
            entities = {owner.entity for owner in owners}
            if not entities:
                self._found.unplaced.add(user)
            elif self._wanted.entity not in entities:
                self._found.of_others[user, frozenset(entities)] = None
            elif others := entities - {self._wanted.entity}:
                self._found.among_others.append((self._edge(element, "field", spelling, place), frozenset(others)))
            elif owners[0].is_guess:
                guess = guess or self._edge(element, "likely_field", spelling, place)
            else:
                self._found.edges.append(self._edge(element, "field", spelling, place))
                return
        if guess:
            self._found.edges.append(guess)

    def _edge(self, element: Element, evidence: Evidence, spelling: str, place: Place | None) -> Dependency:
        user = Component(element.name, element.kind)
        return Dependency(user, self._wanted.component, evidence, 1, spelling, element, place)

    def _mentions(self, body: Object, name: str, subject: Entity | None) -> Iterator[_Mention]:
        """Yields each occurrence of a name in a body's strings, the least deeply nested first."""
        parts = [_Part(body, None, None)]
        for part in parts:
            members = part.value.items() if isinstance(part.value, dict) else enumerate(part.value)
            for step, value in members:
                if isinstance(value, dict | list):
                    parts.append(_Part(value, step, part))
                elif isinstance(value, str) and name in (value if name.isascii() else texts.unescaped(value)).lower():
                    string = _Part(value, step, part)
                    if (embedded := _embedded(value)) is not None:
                        parts.append(_Part(embedded, None, string))
                    else:
                        yield from self._in_string(string, name, subject)

    def _in_string(self, string: _Part, name: str, subject: Entity | None) -> Iterator[_Mention]:
        text = texts.unescaped(string.value)
        path = string.path
        holders = string.holders
        code = without_comments(text)
        uncommented = Script(code, self._names)
        # Only a mention within a comment is read with the comments.
        whole = uncommented if code == text else Script(text, self._names)
        for found in texts.whole_word(name, re.IGNORECASE).finditer(text):
            start = found.start()
            script = whole if code[start] == " " else uncommented
            place = Place(path, text[max(start - 12, 0) : found.end()])
            if (owners := self._by_sql(text, start)) is not None:
                yield _Mention(place, owners)
            elif (receiver_end := script.receiver_end(start)) is not None:
                owner = script.owner(receiver_end)
                # A filter such as `c => c.IsLocked` is about what the object around it names.
                lambda_start = _LAMBDA_START.match(text)
                if not owner and lambda_start and sql_tables.qualifier_before(text, start) == lambda_start[1].lower():
                    owner = self._subject(holders, subject)
                yield _Mention(place, [owner] if owner else [])
            elif not _is_a_variable(found, self._wanted.name):
                owner = script.owner_around(start)
                if not owner and not _AS_ATTRIBUTE.match(text, found.end()):
                    owner = self._subject((*holders, _tag_around(text, start)), subject)
                yield _Mention(place, [owner] if owner else [])

    def _by_sql(self, text: str, position: int) -> list[FieldOwner] | None:
        """Returns the owners of a column, or None if no SQL statement explains it."""
        qualifier = sql_tables.qualifier_before(text, position)
        for sources in sql_tables.sources_around(text, position):
            meant = [each for each in sources if qualifier in (None, each.alias, each.table.lower())]
            entities = [self._names.exactly(each.table) for each in meant]
            if entities and all(entities):
                return [FieldOwner(entity) for entity in entities if entity]
            if entities:
                return []
        if qualifier and text[position - 1] != "." and (entity := self._names.exactly(qualifier)):
            return [FieldOwner(entity)]
        return None

    def _subject(self, holders: tuple[Object, ...], of_element: Entity | None) -> FieldOwner | None:
        """Returns the entity that the nearest of the objects is about, as a view is about the one that it shows."""
        # The entities that are named on the way to it, under keys whose meaning is not known.
        rivals: set[Entity] = set()
        for holder in reversed(holders):
            entities = set()
            others = set()
            for key, value in holder.items():
                if not _SUBJECT_WORDS.isdisjoint(words_of(key)):
                    entities |= self._entities_in(value)
                # The field itself may be named like an entity, as Stock.Location is.
                elif not (isinstance(value, str) and value.lower() in self._spellings):
                    others |= self._entities_in(value)
            if entities:
                # Beside the subject stand an object's own name and title, which are too weak to unseat it.
                rivals |= others & {self._wanted.entity}
                break
            rivals |= others
        else:
            entities = {of_element} if of_element else set()
        # In {"entity": "Location", "lookup": {"of": "Container", "field": …}}, the field need not be a location's.
        if len(entities) != 1 or rivals - entities:
            return None
        return FieldOwner(entities.pop())

    def _entities_in(self, value: Any) -> set[Entity]:
        """Returns the entities that a value names, by name, TableName or id."""
        if isinstance(value, dict):
            value = member(value, "$ref") or member(value, "name") or member(value, "id")
        if not isinstance(value, str) or len(value) > _MAX_SUBJECT_LENGTH:
            return set()
        names = [value.rpartition(".")[2]]
        for own_id in guids(value.lower()):
            names += [each.name for each in self._extraction.meanings.get(own_id, ()) if each.element_type == ENTITY]
        if reference := re.match(rf"{ENTITY}-(\w+)-", value):
            names.append(reference[1])
        return {entity for name in names if (entity := self._names.exactly(name))}


def _names_of(extraction: Extraction) -> EntityNames:
    """Includes the entities that only the dictionary has, and that therefore have no table."""
    elements = [Entity(each.name, each.name) for each in extraction.current if each.element_type == ENTITY]
    in_metadata = {entity.name for entity in extraction.entities}
    return EntityNames([*(each for each in elements if each.name not in in_metadata), *extraction.entities])


def _embedded(text: str) -> Any:
    """Returns the object or the list that a text holds as JSON, or None."""
    if text.startswith(("{", "[")):
        with suppress(ValueError):
            return jsontext.loads(text)
    return None


def _tag_around(text: str, position: int) -> Object:
    """Returns the attributes of the XML tag that a position is in."""
    tags = list(_TAG_START.finditer(text, max(position - _MAX_TAG_LENGTH, 0), position))
    if not tags or "/>" in text[tags[-1].end() : position] or "</" in text[tags[-1].end() : position]:
        return {}
    following = _TAG_START.search(text, position, position + _MAX_TAG_LENGTH)
    end = following.start() if following else position + _MAX_TAG_LENGTH
    return dict(_ATTRIBUTE.findall(text, tags[-1].end(), end))


def _is_a_variable(found: re.Match[str], name: str) -> bool:
    """True for `isLocked` in code. In quotes, as a whole value or as an XML attribute, it may well name the field."""
    spelling = found[0]
    text = found.string
    if found.start() == 0 or text[found.start() - 1] in "\"'" or _AS_ATTRIBUTE.match(text, found.end()):
        return False
    # SQL may write a column all in one case, but has no reason to write it so.
    return spelling != name and spelling[0].islower() and not spelling.islower()
