"""How entities are related. Nothing published says so, so it is inferred from the names and types of their fields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.base.suggest import closest, did_you_mean, words_of
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.catalog import Entity

Setting = Mapping[str, str | Literal[False]]

# What a field is called that identifies a row: for the database, and for people. The likeliest go first.
_KEY_WORDS = ("id", "guid", "uid", "key")
_CODE_WORDS = (
    *("code", "codigo", "código", "cod", "number", "numero", "num", "no", "nr", "reference", "referencia", "ref"),
    *("sku", "lpn", "sscc", "barcode", "name"),
)
_DIRECTIONS = ("from", "to", "source", "target", "origin", "destination", "origen", "destino", "origine", "padre")
# An entity's name may start or end with these, which the fields that point to it leave out.
_PREFIXES, _SUFFIXES = ("wms", "tbl", "t", "vw", "v"), ("view", "dto", "entity")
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


def short_names(entity: Entity) -> list[str]:
    """What a field may call the entity, as one word in lower case: `pallet` too for Pallets, or for WmsPallet."""
    words = words_of(entity.name)
    names = ["".join(words)]
    if len(words) > 1 and words[0] in _PREFIXES:
        words = words[1:]
    if len(words) > 1 and words[-1] in _SUFFIXES:
        words = words[:-1]
    names.append(name := "".join(words))
    for plural, singular in (("s", ""), ("es", ""), ("ies", "y")):
        if name.endswith(plural) and name != plural:
            names.append(name.removesuffix(plural) + singular)
    return list(dict.fromkeys(names))


def key_of(entity: Entity, table: Table) -> Field | None:
    """The one field that the database knows a row by, if there is one."""
    keys = [field for field in table.fields if field.is_key]
    if not keys:
        keys = _own_fields(entity, table, _KEY_WORDS)[:1]
    if len(keys) == 1 and _can_link(keys[0]):
        return keys[0]
    return None


def codes_of(entity: Entity, table: Table) -> list[Field]:
    """The fields that people know a row by, the likeliest first."""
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
        # Of those with one short name, the shortest has it: Pallets, and not PalletView.
        longest_first = sorted(entities, key=lambda each: (len(each.name), each), reverse=True)
        self._by_name = {name: each for each in longest_first for name in short_names(each)}
        self._by_name |= {_plain(each.table_name): each for each in entities}
        self._by_name |= {_plain(each.name): each for each in entities}
        # By entity, then by field name in lower case: the setting's key, and its target unless it removes one.
        self._configured: dict[Entity, dict[str, tuple[str, tuple[Entity, str] | None]]] = {}
        for key, value in (setting or {}).items():
            source, name = self._parsed(key, key)
            target = None if value is False else self._parsed(key, value)
            self._configured.setdefault(source, {})[name.casefold()] = key, target

    @property
    def configured_entities(self) -> list[Entity]:
        """The entities that the setting names."""
        targets = [target[0] for fields in self._configured.values() for _, target in fields.values() if target]
        return list(dict.fromkeys([*self._configured, *targets]))

    def entity_named(self, name: str) -> Entity | None:
        return self._by_name.get(_plain(name))

    def targets(self, entity: Entity, table: Table, row: Object | None = None) -> list[Entity]:
        """The entities that this one, or one row of it, may point to. Their own fields decide whether it does."""
        fields = [field for field in table.fields if row is None or member(row, field.name) not in (None, "")]
        found = [target for field in fields for target, _, _ in self._guesses(entity, table, field)]
        found += [target[0] for _, target in self._configured.get(entity, {}).values() if target]
        return list(dict.fromkeys(found))

    def among(self, tables: Mapping[Entity, Table]) -> list[Relation]:
        """Every relation between these tables. Raises invalid_configuration if the setting is wrong about them."""
        relations: list[Relation] = []
        for source, table in tables.items():
            relations += self._from_setting(source, tables)
            for field in table.fields:
                for target, word, role in self._guesses(source, table, field):
                    if target in tables and (target_field := _meant_field(field, word, target, tables[target])):
                        relations.append(Relation(source, field, target, target_field, role))
                        break
        return relations

    def _guesses(self, entity: Entity, table: Table, field: Field) -> Iterator[tuple[Entity, str, str]]:
        """What a field's name says: the entity that it points to, the word for the field there, and its role."""
        if not _can_link(field) or field.name.casefold() in self._configured.get(entity, {}):
            return
        own_fields = _own_fields(entity, table, (*_KEY_WORDS, *_CODE_WORDS))
        for word, rest in _readings(field):
            target = self._named_in(rest, entity)
            # A view of pallets has their id as its own, and points to them by it.
            is_view = target != entity and target is not None and bool({*short_names(target)} & {*short_names(entity)})
            if target and (is_view or field not in own_fields):
                yield target, word, "".join(rest)

    def _named_in(self, words: list[str], owner: Entity) -> Entity | None:
        """The entity with the longest name that the words end in, or else start with: FromLocation, LocationFrom."""
        if words == ["parent"]:
            return owner
        endings = ["".join(words[start:]) for start in range(len(words))]
        name = next((each for each in endings if each in self._by_name), None)
        if name is None and len(words) > 1 and words[-1] in _DIRECTIONS:
            name = "".join(words[:-1])
        if name in self._by_name:
            return self._by_name[name]
        # In OutboundOrderLine, OrderId is short for OutboundOrderId.
        own = words_of(owner.name)
        for end in range(len(words), len(own)):
            if own[end - len(words) : end] == words:
                return self._by_name.get("".join(own[:end]))
        return None

    def _from_setting(self, source: Entity, tables: Mapping[Entity, Table]) -> Iterator[Relation]:
        for key, pointed in self._configured.get(source, {}).values():
            field = _setting_field(key, tables[source], key.rpartition(".")[2])
            if pointed is None or pointed[0] not in tables:
                continue
            target, target_field = pointed[0], _setting_field(key, tables[pointed[0]], pointed[1])
            if field.data_type is None or target_field.data_type is None:
                continue  # The Metadata API has failed, which the catalogue warns of.
            kinds = {kind_of(field.data_type), kind_of(target_field.data_type)}
            # A text may well hold a GUID or a number.
            if not (_can_link(field) and _can_link(target_field)) or len(kinds - {Kind.TEXT}) > 1:
                types = f"{field.data_type} and {target_field.data_type}"
                raise _setting_error(key, f"the types {types} cannot be linked. Use texts, GUIDs or whole numbers.")
            yield Relation(source, field, target, target_field, field.name, is_inferred=False)

    def _parsed(self, key: str, text: str) -> tuple[Entity, str]:
        name, _, field = text.rpartition(".")
        if not name or not field:
            raise _setting_error(key, f'{clip(text, 80)!r} should be "Entity.Field", in quotes.')
        entity = self.entity_named(name)
        if entity is None:
            suggestions = closest(name, [each.name for each in self._entities])
            raise _setting_error(key, f"there is no entity {clip(name, 80)!r}.{did_you_mean(suggestions)}", suggestions)
        return entity, field


def _plain(name: str) -> str:
    return "".join(words_of(name))


def _can_link(field: Field) -> bool:
    return kind_of(field.data_type) in _LINKING_KINDS and bool(IDENTIFIER.fullmatch(field.name))


def _readings(field: Field) -> Iterator[tuple[str, list[str]]]:
    """A name as a word such as `id` and the other words: ContainerId, ID_CONTAINER, CONTAINERID."""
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
    """The fields that are named by one of the words, alone or with the entity's own name: Code, ContainerCode."""
    fields = {_plain(field.name): field for field in table.fields if _can_link(field)}
    owns = short_names(entity)
    names = [name for word in words for own in owns for name in (word, own + word, word + own)]
    return [fields[name] for name in dict.fromkeys(names) if name in fields]


def _meant_field(field: Field, word: str, target: Entity, table: Table) -> Field | None:
    """The field of the target that the word stands for, if its type agrees."""
    candidates = _own_fields(target, table, [word])
    if word in _KEY_WORDS:
        candidates += filter(None, [key_of(target, table)])
    elif not candidates and word != "name":
        candidates = [each for each in codes_of(target, table) if not _plain(each.name).endswith("name")][:1]
    return next((each for each in candidates if kind_of(each.data_type) is kind_of(field.data_type)), None)


def _setting_field(key: str, table: Table, name: str) -> Field:
    try:
        return table.field(name)
    except ToolError as error:
        raise _setting_error(key, error.message, error.suggestions) from None


def _setting_error(key: str, problem: str, suggestions: Sequence[str] = ()) -> ToolError:
    message = f"The profile's relations setting is wrong at {clip(key, 80)!r}: {problem}"
    return ToolError("invalid_configuration", message, suggestions)
