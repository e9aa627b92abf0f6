"""Infers the relations among a tenant's entities from the names and types of their fields.

A field points to the entity with the longest name in it, if the types agree or the field is a text. Case, accents,
plurals and a prefix that many entities share do not count. For example:

- ContainerId, ParentContainerId and IdContainer point to the key of Container, and FromLocationCode to the code of
  Location.
- OrderId in OutboundOrderLine points to OutboundOrder, if there is no entity Order. ParentId points to its own entity.
- Matnr points to the entity whose key has that name.
- OrderCode and LineNumber together point to a line of that order.
- ObjectId points to a row of the entity that ObjectType names.
- A text called Pallet points to a pallet's code only where some row has the value.
- NumberOfPallets says how many, and the number ErpOrderId is another system's, so neither is a link.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import words
from wmsdiag.wms.relations.entity_names import EntityNames
from wmsdiag.wms.relations.guesses import Guess, guesses_for, meant_fields, role_of, typed_fields_of
from wmsdiag.wms.relations.keys import KeyLinks
from wmsdiag.wms.relations.model import Relation, TypedField
from wmsdiag.wms.relations.own_fields import OwnFields
from wmsdiag.wms.relations.setting import Setting, StatedRelation, stated_relation
from wmsdiag.wms.relations.values import is_empty, link_kind

# How many entities are worth a look for being named like a field: DeliveryDoc and DeliveryItem for DeliveryNo.
_MAX_NAMESAKES = 4


class _Study(NamedTuple):
    """All that one table says by itself."""

    own: OwnFields
    guesses: list[Guess]
    typed: list[TypedField]


class Relations:
    """A tenant's relations. An entity's fields cost a request, so each method works on the tables that it is given."""

    def __init__(self, entities: Sequence[Entity], setting: Setting | None) -> None:
        """Raises invalid_configuration if the setting names an entity that the tenant lacks."""
        self.names = EntityNames(entities)
        self._stated: dict[Entity, list[StatedRelation]] = {}
        for key, value in (setting or {}).items():
            stated = stated_relation(key, value, self.names)
            self._stated.setdefault(stated.source, []).append(stated)
        self._studies: dict[Entity, _Study] = {}

    @property
    def configured_entities(self) -> list[Entity]:
        """The entities that the setting names."""
        entities = list(self._stated)
        for source in self._stated:
            entities += self._configured_targets(source)
        return list(dict.fromkeys(entities))

    def entity_named(self, name: str) -> Entity | None:
        return self.names.named(name)

    def own_fields(self, entity: Entity, table: Table) -> OwnFields:
        """Returns a table's key and codes."""
        return self._study(entity, table).own

    def typed_fields(self, entity: Entity, table: Table) -> list[TypedField]:
        """Returns the fields that point to whichever entity another field names."""
        typed = {each.field: each for each in self._study(entity, table).typed}
        own = self.own_fields(entity, table)
        for stated in self._stated.get(entity, []):
            field = stated.fields(table)[-1]
            type_field = stated.type_field(table)
            if type_field is None:
                typed.pop(field, None)
            elif stated.target is None:
                typed[field] = TypedField(field, type_field, own.is_id(field), is_surely_link=True, is_inferred=False)
        return list(typed.values())

    def stated_fields(self, entity: Entity, table: Table) -> list[Field]:
        """Returns the fields that the setting speaks for, whether it gives them a link or takes one away."""
        return [field for stated in self._stated.get(entity, []) for field in stated.fields(table)]

    def targets(self, entity: Entity, table: Table, row: Object | None = None) -> list[Entity]:
        """Returns the entities that this one, or one row of it, may point to. Their fields decide whether it does."""
        study = self._study(entity, table)
        found = []
        for guess in study.guesses:
            if row is None or not is_empty(member(row, guess.field.name)):
                found.append(guess.target)
        guessed = {guess.field for guess in study.guesses}
        for field in study.own.terms:
            if field not in guessed and (row is None or not is_empty(member(row, field.name))):
                found += self._named_like(study.own, field)
        for typed in self.typed_fields(entity, table):
            if target := self.entity_named(str(member(row, typed.type_field.name) or "")):
                found.append(target)
        found += self._configured_targets(entity)
        return list(dict.fromkeys(found))

    def among(self, tables: Mapping[Entity, Table], *, with_tentative: bool = False) -> list[Relation]:
        """Returns every relation between these tables. Raises invalid_configuration if the setting is wrong on them.

        A field that can point to any entity is no relation between two, so it is left to `typed_fields`.
        """
        own = {entity: self.own_fields(entity, table) for entity, table in tables.items()}
        found: list[Relation] = []
        # The fields that the setting speaks for.
        decided: set[tuple[Entity, Field]] = set()
        for entity, table in tables.items():
            for stated in self._stated.get(entity, []):
                fields = stated.fields(table)
                relation = _configured(stated, own)
                decided.add((entity, relation.field if relation else fields[-1]))
                if relation:
                    found.append(relation)
            found += [each for each in self._guessed(entity, own) if (entity, each.field) not in decided]
        relations = []
        for relation in KeyLinks(own, self.names, found).relations():
            is_overruled = relation.is_inferred and (relation.source, relation.field) in decided
            if not is_overruled and (with_tentative or not relation.is_tentative):
                relations.append(relation)
        return relations

    def _study(self, entity: Entity, table: Table) -> _Study:
        study = self._studies.get(entity)
        if study is None or study.own.table is not table:
            own = OwnFields(entity, table, self.names)
            study = _Study(own, guesses_for(own, self.names), typed_fields_of(own, self.names))
            self._studies[entity] = study
        return study

    def _configured_targets(self, source: Entity) -> list[Entity]:
        return [stated.target for stated in self._stated.get(source, []) if stated.target]

    def _named_like(self, own: OwnFields, field: Field) -> list[Entity]:
        """Returns the entities whose key a field may be, though it names none of them in full."""
        if field in own.identifying:
            return []
        for word, rest in words.splits_of(own.terms[field])[:1]:
            if word != "name":
                others = [each for each in self.names.containing(rest) if each != own.entity]
                return others[:_MAX_NAMESAKES]
        return []

    def _guessed(self, entity: Entity, tables: Mapping[Entity, OwnFields]) -> Iterator[Relation]:
        """Yields a relation for each guess whose target has a suitable field, up to a field's first sure one."""
        linked = set()
        for guess in self._studies[entity].guesses:
            if guess.field in linked or guess.target not in tables:
                continue
            target_fields = meant_fields(guess, tables[guess.target])
            is_tentative = guess.is_tentative or any(
                link_kind(each) != link_kind(guess.field) for each in target_fields
            )
            for target_field in target_fields:
                if not is_tentative:
                    linked.add(guess.field)
                yield Relation(entity, guess.field, guess.target, target_field, guess.role, is_tentative=is_tentative)


def _configured(stated: StatedRelation, tables: Mapping[Entity, OwnFields]) -> Relation | None:
    if stated.target is None or stated.target not in tables:
        return None
    source = tables[stated.source]
    target = tables[stated.target]
    pairs = stated.pairs(source.table, target.table)
    if not pairs:
        return None
    # The main column is the one that holds the target's own code, wherever the setting lists it.
    *further, main = sorted(pairs, key=lambda pair: pair.target_field in target.identifying)
    return Relation(
        stated.source,
        main.field,
        stated.target,
        main.target_field,
        role_of(source.terms.get(main.field, (main.field.name,))),
        is_inferred=False,
        further=tuple(further),
        type_field=stated.type_field(source.table),
        type_value=stated.type_value,
    )
