"""The relations among some tables, applied to their rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations.by_value import is_distinctive, is_small_number, looks_like_link, relations_by_value
from wmsdiag.wms.relations.guesses import role_of
from wmsdiag.wms.relations.identity import Identity
from wmsdiag.wms.relations.inference import Relations
from wmsdiag.wms.relations.keys import header_links
from wmsdiag.wms.relations.model import EntityRow, FieldPair, Link, Relation, TypedField
from wmsdiag.wms.relations.own_fields import OwnFields
from wmsdiag.wms.relations.scope import Evidence, ScopeField, facing, scope_fields
from wmsdiag.wms.relations.sides import sides_of
from wmsdiag.wms.relations.values import comparable, fits, is_count, is_empty, link_kind, placeholders, same
from wmsdiag.wms.relations.words import DESCRIPTIVE, IDENTIFYING, TYPE, terms_of, undirected


class LinkMap:
    """Says what a row points to, what can point to it, and what identifies it. It sends no request."""

    def __init__(self, relations: Relations, tables: Mapping[Entity, Table]) -> None:
        """Raises invalid_configuration if the profile's `relations` setting is wrong on these tables."""
        self.tables = dict(tables)
        self._relations = relations
        self._own = {entity: relations.own_fields(entity, table) for entity, table in tables.items()}
        self._typed = {entity: relations.typed_fields(entity, table) for entity, table in tables.items()}
        self._from: dict[Entity, list[Relation]] = {entity: [] for entity in tables}
        self._to: dict[Entity, list[Relation]] = {entity: [] for entity in tables}
        self._facing: dict[tuple[Entity, str], list[ScopeField]] = {}
        for relation in sorted(relations.among(tables, with_tentative=True), key=self._precedence):
            self._from[relation.source].append(relation)
            self._to[relation.target].append(relation)

    def own_fields(self, entity: Entity) -> OwnFields:
        """Returns an entity's key and codes."""
        return self._own[entity]

    def scope_fields(self, entity: Entity, side: str = "") -> list[ScopeField]:
        """Returns the fields that may say where a row, or one side of it, belongs. The likeliest go first."""
        if (entity, side) not in self._facing:
            self._facing[entity, side] = facing(self._scopes[entity], side)
        return self._facing[entity, side]

    def side(self, relation: Relation) -> str:
        """Returns the side of its row that a relation speaks for, such as `from` or `old`, or nothing."""
        return self._sides[relation.source].get(relation.field, "")

    def typed_fields(self, entity: Entity) -> list[Field]:
        """Returns the fields that point to whichever entity another field names."""
        return [typed.field for typed in self._typed[entity]]

    def typed_field(self, entity: Entity, field: Field) -> TypedField:
        """Returns one of the `typed_fields` with the field that names its entity."""
        return next(typed for typed in self._typed[entity] if typed.field == field)

    def relations_by_type(self, entity: Entity, typed: TypedField, type_name: str) -> list[Relation]:
        """Returns the ways in which a typed field points in the rows of one type, if that names a known entity."""
        target = self._relations.entity_named(type_name)
        if target is None or target not in self.tables:
            return []
        return self._typed_relations(entity, typed, target)

    def relations_from(self, entity: Entity) -> list[Relation]:
        """Returns an entity's relations, with those to a key first. `links` also follows its typed fields."""
        return self._from[entity]

    def relations_to(self, entity: Entity, *, with_typed: bool = True) -> list[Relation]:
        """Returns the relations by which a row could point to one of this entity."""
        relations = list(self._to[entity])
        if with_typed:
            for source, typed_fields in self._typed.items():
                for typed in typed_fields:
                    relations += self._typed_relations(source, typed, entity)
        return relations

    def unexplained_fields(self, entity: Entity) -> list[Field]:
        """Returns the fields that look like links, though their names mean no entity."""
        return [field for field in self._unlinked_fields(entity) if looks_like_link(self._own[entity], field)]

    def numbers_named_after(self, entity: Entity, target: Entity) -> list[Field]:
        """Returns the numbers such as Pallet or PalletRef, whose names do not say what of the target they hold."""
        own = self._own[entity]
        fields = []
        for field in self._unlinked_fields(entity):
            if link_kind(field) is Kind.INTEGER and field not in own.identifying and not is_count(field):
                name = tuple(term for term in undirected(own.terms[field]) if term not in IDENTIFYING)
                if name == self._own[target].bare_name:
                    fields.append(field)
        return fields

    def copied_fields(self, relation: Relation) -> list[FieldPair]:
        """Returns what the pointing row repeats of the row that it means, as OrderType does beside OrderCode."""
        source = {terms_of(field.name): field for field in self.tables[relation.source].fields}
        prefix = tuple(term for term in terms_of(relation.field.name) if term not in IDENTIFYING)
        linking = {pair.target_field for pair in relation.columns}
        pairs = []
        for target_field in self.tables[relation.target].fields:
            terms = terms_of(target_field.name)
            spellings = [(*prefix, *terms), (*terms, *prefix)]
            if target_field.is_key and IDENTIFYING.isdisjoint(terms):
                spellings.append(terms)
            # A status or a quantity may have changed since it was copied.
            may_change = not target_field.is_key and not (DESCRIPTIVE - TYPE).isdisjoint(terms)
            if target_field not in linking and not may_change:
                pairs += [FieldPair(source[each], target_field) for each in spellings if each in source][:1]
        return pairs

    def relations_by_value(self, target: Entity) -> list[Relation]:
        """Returns the relations by which any entity's unexplained fields could point to a row of this one."""
        relations = []
        for source, own in self._own.items():
            for field in self.unexplained_fields(source):
                relations += relations_by_value(own, field, self._own[target])
        return [relation for relation in relations if not self.numbers_lines(relation)]

    def identity(self, entity: Entity) -> Identity:
        """Returns the fields that name an entity's rows for people."""
        own = self._own[entity]
        linked = {relation.field for relation in self._from[entity]}
        generated = [field for field in own.key_fields if field not in linked and _is_generated(own, field)]
        if len(own.key_fields) > 1 and not generated:
            return Identity(tuple(sorted(own.key_fields, key=lambda field: field in own.identifying)))
        if not own.codes:
            return Identity(() if generated else tuple(own.key_fields))
        code = own.codes[0]
        if code == own.key:
            return Identity((code,))
        headers = self.header_fields(entity)
        scope = [each for each in self._scopes[entity] if each.field not in (code, *headers, *generated)]
        stated = sum(each.evidence is Evidence.STATED for each in scope)
        return Identity((*headers[:1], code), tuple(each.field for each in scope), stated)

    def distinguishing_fields(self, namesakes: Sequence[EntityRow]) -> tuple[Field, ...]:
        """Returns the fields that tell apart some rows of one entity with one code: their scope, or else their key."""
        own = self._own[namesakes[0].entity]
        fields = self.identity(own.entity).fields_for([row.values for row in namesakes])
        fields = tuple(field for field in fields if field not in own.codes[:1])
        distinct = {tuple(comparable(row.value(field)) for field in fields) for row in namesakes}
        if len(distinct) < len(namesakes):
            return (*fields, *(field for field in own.key_fields if field not in fields))
        return fields

    def twins(self, relation: Relation) -> list[Relation]:
        """Returns the relations that mean the same row as this one, itself among them, in the order that they count."""
        of_source = self._from[relation.source]
        return [each for each in of_source if (each.target, each.role) == (relation.target, relation.role)]

    def header_fields(self, entity: Entity) -> list[Field]:
        """Returns the fields that point to a line's header, if its code is only a number within that header."""
        own = self._own[entity]
        if not own.codes:
            return []
        return [link.field for link in header_links(own, own.codes[0], self._from[entity], self._relations.names)]

    def numbers_lines(self, relation: Relation) -> bool:
        """Returns True if a relation points to a number that is unique only within a header."""
        return bool(self._header_links(relation))

    def header_between(self, relation: Relation) -> Entity | None:
        """Returns the order that a pick and its line both point to, where one holds its id and the other its code.

        The relation then lacks a column, which only the order's row can supply.
        """
        if relation.further:
            return None
        for link in self._header_links(relation):
            if any(each.target == link.target for each in self._from[relation.source]):
                return link.target
        return None

    def deciding_fields(self, relation: Relation, *, with_remote: bool) -> list[Field]:
        """Returns the fields of the pointing row that can say where the row that it means belongs.

        With `with_remote`, those are its other links if it has no scope of its own.
        """
        subjects = {scope.aspect.subject for scope in self.scope_fields(relation.target)} - {relation.target.table_name}
        scopes = []
        for scope in self.scope_fields(relation.source, self.side(relation)):
            is_stated = scope.evidence is Evidence.STATED and scope.aspect.subject != relation.target.table_name
            if is_stated or scope.aspect.subject in subjects:
                scopes.append(scope.field)
        scopes += [pair.field for pair in self.copied_fields(relation) if pair.target_field.is_key]
        if with_remote and not scopes:
            for other in self._from[relation.source]:
                if other.target != relation.target:
                    scopes += [pair.field for pair in other.columns]
        return scopes

    def links(self, row: EntityRow) -> list[Link]:
        """Returns what a row points to. Of fields with one role, the key decides, unless it is unset."""
        alternatives: dict[tuple[Entity, str], list[Link]] = {}
        typed_fields = set()
        for relation in self._relations_of(row):
            if relation.field in typed_fields:
                continue
            if link := _link(relation, row):
                alternatives.setdefault((relation.target, relation.role), []).append(link)
                if relation.type_field:
                    typed_fields.add(relation.field)
        links = []
        for of_role in alternatives.values():
            set_links = [link for link in of_role if not link.may_be_unset]
            links.append((set_links or of_role)[0])
        return links

    def readings(self, link: Link) -> list[Link]:
        """Returns a link, with those that its field may make to other entities instead."""
        if not link.relation.is_tentative:
            return [link]
        others = [each for each in self.links(link.row) if each.relation.field == link.relation.field]
        return list(dict.fromkeys([link, *others]))

    def link_by(self, relation: Relation, row: EntityRow) -> Link | None:
        """Returns the link that a row makes by a relation, or None if the row's other fields overrule it."""
        link = _link(relation, row)
        if link is None or relation.is_by_value or link in self.links(row):
            return link
        if relation.type_field is None or relation.type_value is not None:
            return None
        # No two tables share a GUID, so it needs no type.
        if link_kind(relation.target_field) is Kind.GUID:
            return link
        is_telling = not relation.is_by_number and is_distinctive(link.values[-1])
        return link if is_telling and self._has_unknown_type(relation, row) else None

    def may_point_by(self, relation: Relation, row: EntityRow) -> bool:
        """Returns True if a row's type could mean the relation's target, because it names no entity."""
        if not self._has_unknown_type(relation, row):
            return False
        is_surely_link = any(typed.field == relation.field for typed in self.unknown_types(row))
        is_code = relation.target_field != self._own[relation.target].generated_key
        return is_surely_link or (is_code and not is_small_number(row.value(relation.field)))

    def unknown_types(self, row: EntityRow) -> list[TypedField]:
        """Returns the fields by which a row surely points to something, though its type names no entity."""
        followed = {link.relation.field for link in self.links(row)}
        unknown = []
        for typed in self._typed[row.entity]:
            is_set = not is_empty(row.value(typed.field)) and row.value(typed.field) not in placeholders(typed.field)
            if typed.is_surely_link and is_set and typed.field not in followed and not self._type_of(row, typed):
                unknown.append(typed)
        return unknown

    def pointing_to(self, relation: Relation, row: EntityRow) -> list[Filter] | None:
        """Returns the filters that select what may point to a row by a relation, or None if nothing can."""
        filters = []
        for field, target_field in relation.columns:
            value = row.value(target_field)
            if field != relation.field and not _is_number(relation.field):
                values = [value] if fits(field, value) else []
                filters.append(Filter(field=field.name, value=[*values, *placeholders(field)[:2]]))
            elif fits(field, value):
                filters.append(Filter(field=field.name, value=value))
            else:
                return None
        if relation.type_field and relation.type_value is not None:
            filters.append(Filter(field=relation.type_field.name, value=relation.type_value))
        # A code counts only where the key beside it is unset.
        for other in self.twins(relation):
            if other.field != relation.field and self._precedence(other) < self._precedence(relation):
                filters.append(Filter(field=other.field.name, value=placeholders(other.field)))
        return filters

    @cached_property
    def _scopes(self) -> dict[Entity, list[ScopeField]]:
        return scope_fields(self._own, self._from, self._sides)

    @cached_property
    def _sides(self) -> dict[Entity, dict[Field, str]]:
        return {entity: sides_of(own, self._from[entity]) for entity, own in self._own.items()}

    def _unlinked_fields(self, entity: Entity) -> list[Field]:
        """Returns the fields that are part of no link, from this entity or to it."""
        own = self._own[entity]
        linked = {*self.typed_fields(entity), *self._relations.stated_fields(entity, own.table)}
        for relation in self._from[entity]:
            linked.update(pair.field for pair in relation.columns)
        for relation in self._to[entity]:
            linked.update(pair.target_field for pair in relation.further if _is_number(pair.target_field))
        return [field for field in own.terms if field not in linked]

    def _header_links(self, relation: Relation) -> list[Relation]:
        own = self._own[relation.target]
        return header_links(own, relation.target_field, self._from[relation.target], self._relations.names)

    def _precedence(self, relation: Relation) -> tuple[bool, int]:
        """Ranks the relations of one role: by the key, then by the likeliest code."""
        own = self._own[relation.target]
        fields = [own.key, *own.codes, relation.target_field]
        return relation.is_tentative, fields.index(relation.target_field)

    def _relations_of(self, row: EntityRow) -> Iterator[Relation]:
        """Yields the relations that apply to a row. Those by type come first, as they overrule a field's name."""
        for relation in self._from[row.entity]:
            if relation.type_field and same(row.value(relation.type_field), relation.type_value):
                yield relation
        for typed in self._typed[row.entity]:
            target = self._type_of(row, typed)
            if target and target in self.tables:
                yield from self._typed_relations(row.entity, typed, target)
        for relation in self._from[row.entity]:
            if relation.type_field is None:
                yield relation

    def _has_unknown_type(self, relation: Relation, row: EntityRow) -> bool:
        """Returns True if a relation's field is one of a pair such as RefType and RefNo, whose type names no entity."""
        # Once the setting gives the values that matter, the others are of no interest.
        if any(stated.type_field and stated.field == relation.field for stated in self._from[row.entity]):
            return False
        return any(typed.field == relation.field and not self._type_of(row, typed) for typed in self._typed[row.entity])

    def _type_of(self, row: EntityRow, typed: TypedField) -> Entity | None:
        value = row.value(typed.type_field)
        return self._relations.entity_named(value) if isinstance(value, str) else None

    def _typed_relations(self, source: Entity, typed: TypedField, target: Entity) -> list[Relation]:
        """Returns the ways in which a typed field could point to an entity. A text may hold its key or its code."""
        own = self._own[target]
        candidates = [own.key]
        # A line's number says nothing without its order.
        if own.codes and not self.header_fields(target):
            candidates.append(own.codes[0])
        if not typed.holds_key:
            candidates.reverse()
        kind = link_kind(typed.field)
        role = role_of(self._own[source].terms.get(typed.field, (typed.field.name,)))
        relations = []
        for field in dict.fromkeys(candidates):
            if field and kind in (Kind.TEXT, link_kind(field)):
                relations.append(
                    Relation(source, typed.field, target, field, role, typed.is_inferred, type_field=typed.type_field)
                )
        return relations


def _link(relation: Relation, row: EntityRow) -> Link | None:
    values = []
    for field, target_field in relation.columns:
        value = row.value(field)
        if fits(target_field, value):
            values.append(value)
        elif field == relation.field or _is_number(relation.field):
            return None
        else:
            # A code may be unique even without its warehouse, which a line's number never is without its order.
            values.append(None)
    return Link(relation, row, tuple(values))


def _is_number(field: Field) -> bool:
    return link_kind(field) is Kind.INTEGER


def _is_generated(own: OwnFields, field: Field) -> bool:
    if len(own.key_fields) == 1:
        return field == own.generated_key
    return field in own.identifying and own.is_id(field)
