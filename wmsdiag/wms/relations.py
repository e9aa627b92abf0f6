"""How entities are related. Nothing published says so, so it is inferred from the names and types of their fields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.base.suggest import closest, did_you_mean, words_of
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.catalog import Entity

Setting = Mapping[str, str | Literal[False]]

# The usual names of a field that identifies a row, for the database and for people. The likeliest go first.
_KEY_WORDS = ("id", "guid", "uid", "key")
_CODE_WORDS = (
    *("code", "codigo", "código", "cod", "number", "numero", "num", "no", "nr", "reference", "referencia", "ref"),
    *("sku", "lpn", "sscc", "barcode", "name"),
)
_DIRECTIONS = ("from", "to", "source", "target", "origin", "destination", "origen", "destino", "origine", "padre")
# An entity's name may start or end with these, which the fields that point to it leave out.
_PREFIXES = ("wms", "tbl", "t", "vw", "v")
_SUFFIXES = ("view", "dto", "entity")
_LINKING_KINDS = (Kind.GUID, Kind.INTEGER, Kind.TEXT)


@dataclass(frozen=True)
class Relation:
    """A field whose value identifies a row of another entity, or of its own."""

    source: Entity
    field: Field
    target: Entity
    target_field: Field
    # Two fields with one role, such as FromLocationId and FromLocationCode, mean the same row.
    role: str
    # False if the profile's `relations` setting gives it.
    is_inferred: bool = True

    def __str__(self) -> str:
        return f"{self.source.name}.{self.field.name} -> {self.target.name}.{self.target_field.name}"


class _FieldOf(NamedTuple):
    """An `Entity.Field` of the profile's `relations` setting."""

    entity: Entity
    field_name: str


class _Configured(NamedTuple):
    """One entry of the profile's `relations` setting."""

    # As the setting spells it, for errors.
    key: str
    source: _FieldOf
    # None if the entry says that the field points to nothing.
    target: _FieldOf | None


class _Guess(NamedTuple):
    """What the name of a field such as FromLocationCode says."""

    # Location.
    target: Entity
    # What the field there is called: "code".
    word: str
    # "fromlocation".
    role: str


def short_names(entity: Entity) -> list[str]:
    """Returns what a field may call an entity, each as one word in lower case: `pallet` for Pallets or WmsPallet."""
    words = words_of(entity.name)
    full_name = "".join(words)
    if len(words) > 1 and words[0] in _PREFIXES:
        words = words[1:]
    if len(words) > 1 and words[-1] in _SUFFIXES:
        words = words[:-1]
    name = "".join(words)
    names = [full_name, name]
    for plural, singular in (("s", ""), ("es", ""), ("ies", "y")):
        if name.endswith(plural) and name != plural:
            names.append(name.removesuffix(plural) + singular)
    return list(dict.fromkeys(names))


def key_of(entity: Entity, table: Table) -> Field | None:
    """Returns the table's primary key, if that is a single field which another table could point to."""
    keys = [field for field in table.fields if field.is_key]
    if not keys:
        keys = _own_fields(entity, table, _KEY_WORDS)[:1]
    if len(keys) == 1 and _can_link(keys[0]):
        return keys[0]
    return None


def codes_of(entity: Entity, table: Table) -> list[Field]:
    """Returns the fields by which people name a row, such as Code or Number, with the likeliest first."""
    codes = [field for field in _own_fields(entity, table, _CODE_WORDS) if kind_of(field.data_type) is not Kind.GUID]
    key = key_of(entity, table)
    if key and key not in codes and kind_of(key.data_type) is Kind.TEXT:
        codes.append(key)
    return codes


class Relations:
    """A tenant's relations. An entity's fields cost a request, so each method works on the tables that it is given."""

    def __init__(self, entities: Sequence[Entity], setting: Setting | None) -> None:
        """Raises invalid_configuration if the setting names an entity that the tenant lacks."""
        self._entities = entities
        # Each later entry wins over an earlier one, so `pallet` means Pallets rather than PalletView.
        self._by_name: dict[str, Entity] = {}
        for entity in sorted(entities, key=lambda each: (len(each.name), each), reverse=True):
            self._by_name |= dict.fromkeys(short_names(entity), entity)
        self._by_name |= {_plain(entity.table_name): entity for entity in entities}
        self._by_name |= {_plain(entity.name): entity for entity in entities}
        # By entity, and then by the field's name in lower case.
        self._configured: dict[Entity, dict[str, _Configured]] = {}
        for key, value in (setting or {}).items():
            source = self._parsed(key, key)
            target = None if value is False else self._parsed(key, value)
            by_field = self._configured.setdefault(source.entity, {})
            by_field[source.field_name.casefold()] = _Configured(key, source, target)

    @property
    def configured_entities(self) -> list[Entity]:
        """The entities that the setting names."""
        entities = list(self._configured)
        for source in self._configured:
            entities += self._configured_targets(source)
        return list(dict.fromkeys(entities))

    def entity_named(self, name: str) -> Entity | None:
        return self._by_name.get(_plain(name))

    def targets(self, entity: Entity, table: Table, row: Object | None = None) -> list[Entity]:
        """Returns the entities that this one, or one row of it, may point to. Their fields decide whether it does."""
        found = []
        for field in table.fields:
            if row is None or member(row, field.name) not in (None, ""):
                found += [guess.target for guess in self._guesses(entity, table, field)]
        found += self._configured_targets(entity)
        return list(dict.fromkeys(found))

    def among(self, tables: Mapping[Entity, Table]) -> list[Relation]:
        """Returns every relation between these tables. Raises invalid_configuration if the setting is wrong on them."""
        relations: list[Relation] = []
        for source, table in tables.items():
            relations += self._from_setting(source, tables)
            for field in table.fields:
                if relation := self._inferred(source, field, tables):
                    relations.append(relation)
        return relations

    def _configured_targets(self, source: Entity) -> list[Entity]:
        return [entry.target.entity for entry in self._configured.get(source, {}).values() if entry.target]

    def _inferred(self, source: Entity, field: Field, tables: Mapping[Entity, Table]) -> Relation | None:
        """Returns the relation for the first guess whose target has a suitable field."""
        for target, word, role in self._guesses(source, tables[source], field):
            if target in tables and (target_field := _meant_field(field, word, target, tables[target])):
                return Relation(source, field, target, target_field, role)
        return None

    def _guesses(self, entity: Entity, table: Table, field: Field) -> Iterator[_Guess]:
        """Yields what a field may point to, going by its name alone."""
        if not _can_link(field) or field.name.casefold() in self._configured.get(entity, {}):
            return
        own_fields = _own_fields(entity, table, (*_KEY_WORDS, *_CODE_WORDS))
        for word, rest in _splits(field):
            target = self._named_in(rest, entity)
            if target is None:
                continue
            # A view of pallets has their id as its own, and points to them by it.
            is_view = target != entity and not set(short_names(target)).isdisjoint(short_names(entity))
            if is_view or field not in own_fields:
                yield _Guess(target, word, "".join(rest))

    def _named_in(self, words: list[str], owner: Entity) -> Entity | None:
        """Returns the entity that some words of a field's name mean: Location for FromLocation or LocationFrom."""
        if words == ["parent"]:
            return owner
        # The longest ending goes first.
        names = ["".join(words[start:]) for start in range(len(words))]
        if len(words) > 1 and words[-1] in _DIRECTIONS:
            names.append("".join(words[:-1]))
        for name in names:
            if name in self._by_name:
                return self._by_name[name]
        # In OutboundOrderLine, OrderId is short for OutboundOrderId.
        own = words_of(owner.name)
        for end in range(len(words), len(own)):
            if own[end - len(words) : end] == words:
                return self._by_name.get("".join(own[:end]))
        return None

    def _from_setting(self, source: Entity, tables: Mapping[Entity, Table]) -> Iterator[Relation]:
        for key, origin, target in self._configured.get(source, {}).values():
            field = _setting_field(key, tables[source], origin.field_name)
            if target is None or target.entity not in tables:
                continue
            target_field = _setting_field(key, tables[target.entity], target.field_name)
            if field.data_type is None or target_field.data_type is None:
                continue  # The Metadata API has failed, which the catalogue warns of.
            kinds = {kind_of(field.data_type), kind_of(target_field.data_type)}
            # A text may well hold a GUID or a number.
            if not (_can_link(field) and _can_link(target_field)) or len(kinds - {Kind.TEXT}) > 1:
                types = f"{field.data_type} and {target_field.data_type}"
                raise _setting_error(key, f"the types {types} cannot be linked. Use texts, GUIDs or whole numbers.")
            yield Relation(source, field, target.entity, target_field, field.name, is_inferred=False)

    def _parsed(self, key: str, text: str) -> _FieldOf:
        name, _, field_name = text.rpartition(".")
        if not name or not field_name:
            raise _setting_error(key, f'{clip(text, 80)!r} should be "Entity.Field", in quotes.')
        entity = self.entity_named(name)
        if entity is None:
            suggestions = closest(name, [each.name for each in self._entities])
            raise _setting_error(key, f"there is no entity {clip(name, 80)!r}.{did_you_mean(suggestions)}", suggestions)
        return _FieldOf(entity, field_name)


def _plain(name: str) -> str:
    return "".join(words_of(name))


def _can_link(field: Field) -> bool:
    return kind_of(field.data_type) in _LINKING_KINDS and bool(IDENTIFIER.fullmatch(field.name))


def _splits(field: Field) -> Iterator[tuple[str, list[str]]]:
    """Yields each way to split a name such as ContainerId or ID_CONTAINER into a word like `id` and the rest."""
    words = words_of(field.name)
    for word in (*_KEY_WORDS, *_CODE_WORDS):
        if len(words) > 1 and words[-1] == word:
            yield word, words[:-1]
        elif len(words) > 1 and words[0] == word:
            yield word, words[1:]
        elif len(words) == 1 and word in ("id", "code") and words[0] != word and words[0].endswith(word):
            yield word, [words[0].removesuffix(word)]
    # A text called Container may be anything, but a GUID is a key.
    if kind_of(field.data_type) is Kind.GUID:
        yield "id", words


def _own_fields(entity: Entity, table: Table, words: Sequence[str]) -> list[Field]:
    """Returns the fields named by one of the words, alone or with the entity's own name: Code, ContainerCode."""
    fields = {_plain(field.name): field for field in table.fields if _can_link(field)}
    own_names = short_names(entity)
    names = []
    for word in words:
        for own in own_names:
            names += [word, own + word, word + own]
    return [fields[name] for name in dict.fromkeys(names) if name in fields]


def _meant_field(field: Field, word: str, target: Entity, table: Table) -> Field | None:
    """Returns the field of the target that the word stands for, if its type is that of the pointing field."""
    candidates = _own_fields(target, table, [word])
    if word in _KEY_WORDS:
        if key := key_of(target, table):
            candidates.append(key)
    elif not candidates and word != "name":
        # OrderCode may point to an order's Number, but not to its Name.
        candidates = [each for each in codes_of(target, table) if not _plain(each.name).endswith("name")][:1]
    for candidate in candidates:
        if kind_of(candidate.data_type) is kind_of(field.data_type):
            return candidate
    return None


def _setting_field(key: str, table: Table, name: str) -> Field:
    try:
        return table.field(name)
    except ToolError as error:
        raise _setting_error(key, error.message, error.suggestions) from None


def _setting_error(key: str, problem: str, suggestions: Sequence[str] = ()) -> ToolError:
    message = f"The profile's relations setting is wrong at {clip(key, 80)!r}: {problem}"
    return ToolError("invalid_configuration", message, suggestions)
