"""Gathers an entity's relations into references: all the ways in which a row points to one other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.base.jsontext import member
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import LinkMap, Relation, is_empty, link_kind
from wmsdiag.wms.relations.scope import Evidence
from wmsdiag.wms.relations.words import ARCHIVE, stemmed

_MAX_TYPES = 20


class Scope(NamedTuple):
    """Something in which a row must agree with the row that it means, such as the warehouse or a line's order."""

    field: Field
    target_field: Field
    # The link that the field makes by itself, if it makes one.
    own_link: Relation | None
    # Where one side has the warehouse's id and the other its code: the target's link to it.
    target_link: Relation | None = None


class Lookup(NamedTuple):
    """One place where the row that a field means may be."""

    relation: Relation
    # The relation's target, or an archive of it.
    entity: Entity
    # The link's further columns.
    columns: tuple[Scope, ...]
    # What else tells apart the rows that share a code. It counts only where codes are reused.
    scopes: tuple[Scope, ...]


class Reference(NamedTuple):
    """What points from a row to one other row."""

    # For each field, the places where its row may be. A later field counts only where the earlier ones are unset.
    fields: dict[Field, list[Lookup]]
    # For a link by type and id: the rows that have this type.
    of_type: Filter | None = None

    @property
    def field(self) -> Field:
        return next(iter(self.fields))

    @property
    def relation(self) -> Relation:
        """The relation that decides in most rows."""
        return self.fields[self.field][0].relation

    @property
    def lookups(self) -> list[Lookup]:
        return [lookup for lookups in self.fields.values() for lookup in lookups]

    @property
    def entities_read(self) -> set[Entity]:
        """The entities that must be whole for a missing row to mean anything."""
        entities = set()
        for lookup in self.lookups:
            entities.add(lookup.entity)
            for scope in (*lookup.columns, *lookup.scopes):
                if scope.own_link:
                    entities.add(scope.own_link.target)
        return entities

    def by_first_field(self) -> "Reference":
        return self._replace(fields={self.field: self.fields[self.field]})

    def without_first_field(self) -> "Reference | None":
        rest = {field: lookups for field, lookups in self.fields.items() if field != self.field}
        return self._replace(fields=rest) if rest else None


async def references_of(inspection: Inspection) -> list[Reference]:
    """Returns all that an entity's rows point by. A link by type and id costs a query, for the types."""
    link_map = inspection.link_map
    typed: list[tuple[Relation, Filter | None]] = []
    plain: list[tuple[Relation, Filter | None]] = []
    for relation in link_map.relations_from(inspection.entity):
        if relation.type_field is None:
            plain.append((relation, None))
        else:
            typed.append((relation, Filter(field=relation.type_field.name, value=relation.type_value)))
    stated = {relation.field for relation, _ in typed}
    for field in link_map.typed_fields(inspection.entity):
        if field not in stated:
            typed += await _typed_relations(inspection, field)
    # A type overrules what the field's name suggests.
    overruled = {relation.field for relation, _ in typed}
    return _gathered(link_map, [*(each for each in plain if each[0].field not in overruled), *typed])


async def _typed_relations(inspection: Inspection, field: Field) -> list[tuple[Relation, Filter | None]]:
    """Returns a typed field's relation for each type that the rows have, with the filter for those rows."""
    link_map = inspection.link_map
    typed = link_map.typed_field(inspection.entity, field)
    rows = await inspection.rows(build.distinct_values(inspection.table, typed.type_field), take=_MAX_TYPES + 1)
    found: list[tuple[Relation, Filter | None]] = []
    is_whole = len(rows) <= _MAX_TYPES
    for name in [member(row, "Text") for row in rows[:_MAX_TYPES]]:
        if not is_empty(name):
            relations = link_map.relations_by_type(inspection.entity, typed, str(name))
            found += [(relation, Filter(field=typed.type_field.name, value=name)) for relation in relations]
            is_whole = is_whole and bool(relations)
    if not is_whole and (found or typed.is_surely_link):
        inspection.skip(field, "Some of its types could not be followed. The profile's `relations` can state them.")
    return found


def _gathered(link_map: LinkMap, relations: Iterable[tuple[Relation, Filter | None]]) -> list[Reference]:
    """Puts the relations of one field together, and those of twins such as PalletId and PalletCode."""
    by_role: dict[tuple[Entity, str, str], Reference] = {}
    by_field: dict[tuple[Field, str], Reference] = {}
    for relation, of_type in relations:
        type_name = str(of_type.value) if of_type else ""
        if (relation.field, type_name) not in by_field:
            role = (relation.target, relation.role, type_name)
            by_field[relation.field, type_name] = by_role.setdefault(role, Reference({}, of_type))
        lookups = by_field[relation.field, type_name].fields.setdefault(relation.field, [])
        columns = _columns(link_map, relation)
        lookups.append(Lookup(relation, relation.target, columns, _scopes(link_map, relation, columns)))
        lookups += [Lookup(relation, archive, (), ()) for archive in _archives(link_map, relation)]
    return list(by_role.values())


def _columns(link_map: LinkMap, relation: Relation) -> tuple[Scope, ...]:
    columns = [Scope(*pair, _link_of(link_map, relation.source, pair.field)) for pair in relation.further]
    if link_map.header_between(relation):
        columns += _bridges(link_map, relation, link_map.header_fields(relation.target), None)[:1]
    return tuple(columns)


def _scopes(link_map: LinkMap, relation: Relation, columns: Sequence[Scope]) -> tuple[Scope, ...]:
    """Returns the warehouse, the owner and the like, where both rows have a field for it."""
    if not relation.is_inferred or relation.target_field == link_map.own_fields(relation.target).key:
        return ()
    own = link_map.scope_fields(relation.source, link_map.side(relation))
    own = [each for each in own if each.field != relation.field]
    theirs = [each for each in link_map.scope_fields(relation.target) if each.evidence is Evidence.STATED]
    taken = {relation.target_field, *(column.target_field for column in columns)}
    decided = {each.aspect.subject for each in theirs if each.field in taken}
    by_subject: dict[str, Scope] = {}
    for target in theirs:
        fields = [each.field for each in own if each.aspect == target.aspect]
        if len(fields) == 1 and link_kind(fields[0]) is link_kind(target.field):
            scope = Scope(fields[0], target.field, _link_of(link_map, relation.source, fields[0]))
            by_subject.setdefault(target.aspect.subject, scope)
    for target in theirs:
        for scope in _bridges(link_map, relation, [target.field], [each.field for each in own])[:1]:
            by_subject.setdefault(target.aspect.subject, scope)
    return tuple(scope for subject, scope in by_subject.items() if subject not in decided)


def _bridges(
    link_map: LinkMap, relation: Relation, target_fields: Sequence[Field], fields: Sequence[Field] | None
) -> list[Scope]:
    """Pairs fields of the target with fields of the source that point to the same third entity."""
    bridges = []
    for target_field in target_fields:
        target_link = _link_of(link_map, relation.target, target_field)
        for each in link_map.relations_from(relation.source):
            is_allowed = (fields is None or each.field in fields) and each.field != relation.field
            if target_link and is_allowed and each.target == target_link.target and _is_plain(each):
                bridges.append(Scope(each.field, target_field, each, target_link))
    return bridges


def _link_of(link_map: LinkMap, entity: Entity, field: Field) -> Relation | None:
    for relation in link_map.relations_from(entity):
        if relation.field == field and _is_plain(relation):
            return relation
    return None


def _is_plain(relation: Relation) -> bool:
    is_alike = link_kind(relation.field) is link_kind(relation.target_field)
    return is_alike and not relation.is_tentative and relation.type_field is None


def _archives(link_map: LinkMap, relation: Relation) -> list[Entity]:
    """Returns the entities such as OrderArchive, to which the target's old rows may have been moved."""
    name = stemmed(link_map.own_fields(relation.target).bare_name)
    archives = []
    for entity, table in link_map.tables.items():
        terms = link_map.own_fields(entity).bare_name
        rest = [term for term in terms if term not in ARCHIVE]
        if len(rest) == len(terms) or stemmed(rest) != name or entity in (relation.source, relation.target):
            continue
        # A table of changes points to the target's rows, and has keys of its own.
        if any(each.target == relation.target for each in link_map.relations_from(entity)):
            continue
        wanted = (relation.target_field.name, link_kind(relation.target_field))
        if wanted in [(field.name, link_kind(field)) for field in table.fields]:
            archives.append(entity)
    return archives
