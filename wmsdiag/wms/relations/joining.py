"""Turns a link into a join that the tenant runs, by the rules with which `LinkResolver` chooses among rows.

A few small queries show which of the rules the data calls for, so that the usual link is a plain equality.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from wmsdiag.base.calls import Gap, child_call, current_call
from wmsdiag.linq import build
from wmsdiag.linq.build import AnyOf, Condition, Filter, Not
from wmsdiag.linq.joins import Agreement, Join, Reading
from wmsdiag.linq.literals import Kind, bare_type
from wmsdiag.linq.tables import Field, LinkedField, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations.conditions import is_blank, is_set, is_unset, needed_fields, overrules, points_somewhere
from wmsdiag.wms.relations.inference import Relations
from wmsdiag.wms.relations.link_map import LinkMap
from wmsdiag.wms.relations.model import Relation
from wmsdiag.wms.relations.paths import Role, roles_of
from wmsdiag.wms.relations.resolving import MAX_HOPS
from wmsdiag.wms.relations.routes import Route, Routes, routes_from
from wmsdiag.wms.relations.scope import Aspect, Evidence
from wmsdiag.wms.relations.values import link_kind
from wmsdiag.wms.statistics import commonest_values


class TableReader(Protocol):
    """Where a planner gets the fields of entities."""

    client: Client
    tables: dict[Entity, Table]

    async def load(self, entities: Iterable[Entity]) -> None:
        """Adds some entities to `tables`, and a gap for any that cannot be read."""


class _Way(NamedTuple):
    """One relation of a role, and when it is the one that counts."""

    relation: Relation
    when: list[Condition]


class _Preferences(NamedTuple):
    """What chooses among the rows that share a code, the surest first."""

    # A warehouse, an owner or the like, which both rows have themselves.
    own: tuple[Agreement, ...]
    # The same, where a row has it only through further links.
    remote: tuple[Agreement, ...]
    # What the pointing row repeats of its target.
    copies: tuple[Agreement, ...]
    # Any other field that both have.
    possible: tuple[Agreement, ...]


class JoinPlanner:
    """Plans each link only once. Its queries ask only whether there are such rows, and read no value of theirs."""

    def __init__(self, reader: TableReader, relations: Relations) -> None:
        self._reader = reader
        self._relations = relations
        self._map = LinkMap(relations, {})
        self._joins: dict[tuple[Role, bool], Join] = {}
        self._answers: dict[str, bool] = {}

    async def link_map(self, entities: Sequence[Entity], hops: int = 1) -> LinkMap:
        """Returns the links among the tables read so far, these, and those that they lead to within some links."""
        await self._reader.load(entities)
        tables = self._reader.tables
        for _ in range(hops):
            targets = []
            for entity in entities:
                if entity in tables:
                    targets += self._relations.targets(entity, tables[entity])
            await self._reader.load(targets)
            entities = list(dict.fromkeys(targets))
        if self._map.tables.keys() != tables.keys():
            self._map = LinkMap(self._relations, tables)
        return self._map

    async def join(self, role: Role, *, may_climb: bool = True) -> Join:
        """Returns the join for a role. With `may_climb`, rows that share a code are told apart by further links too."""
        if (role, may_climb) not in self._joins:
            self._joins[role, may_climb] = await self._planned(role, may_climb)
        return self._joins[role, may_climb]

    async def _planned(self, role: Role, may_climb: bool) -> Join:
        ways = await self._ways(role)
        readings = []
        shared = []
        for position, way in enumerate(ways):
            reading, is_unique = await self._reading(way, may_climb)
            readings.append(reading)
            if not is_unique:
                shared.append(position)
        # A text that may hold a key or a code could be the one of one row and the other of another.
        pointing = {(way.relation.field, way.relation.further, way.relation.type_value) for way in ways}
        is_unique = not shared and len(pointing) == len(ways)
        join = Join(self._map.tables[role.source], self._map.tables[role.target], tuple(readings), is_unique)
        if not shared:
            return join
        relation = ways[shared[0]].relation
        preferences = await self._preferences(relation, may_climb)
        join = replace(join, preferences=tuple(filter(None, preferences)))
        if len(ways) == 1 and join.preferences == (preferences.remote,):
            join = await self._without_last_count(join, relation)
        if relation.is_inferred and not preferences.own:
            scopes = tuple(each._replace(target_may_be_unset=True) for each in preferences.remote)
            for position in shared:
                readings[position] = readings[position]._replace(scopes=scopes)
            join = replace(join, readings=tuple(readings))
        return join

    async def _without_last_count(self, join: Join, relation: Relation) -> Join:
        """Spares the tenant a count for each row, where a code is unique within what the one preference compares."""
        [[scope, *others]] = join.preferences
        if others or len(scope.targets) > 1:
            return join
        strict = [scope._replace(source_may_be_unset=False)]
        if not await self._is_unique(relation, [*join.readings[0].agreements, *strict]):
            return join
        if len(scope.sources) > 1:
            # Routes that contradict each other would each find a row.
            strict += [scope._replace(sources=(field,)) for field in scope.sources]
        return replace(join, preferences=(tuple(strict),), ends_unique=True)

    async def _ways(self, role: Role) -> list[_Way]:
        """Returns the first relation of a role, and each further one that decides for some row."""
        table = self._map.tables[role.source]
        ways: list[_Way] = []
        for position, relation in enumerate(role.relations):
            when = [*await self._of_its_type(relation), *points_somewhere(relation)]
            for earlier in role.relations[:position]:
                if overrules(earlier, relation):
                    when.append(AnyOf([[is_unset(field)] for field in needed_fields(earlier)]))
            if position == 0 or await self._has_rows(build.filtered(table, when)):
                ways.append(_Way(relation, when))
        # A 0 or a -1 is a key only where no other field speaks.
        first = ways[0].relation
        later = [way.relation for way in ways[1:] if way.relation.field != first.field]
        if later and link_kind(first.field) is Kind.INTEGER:
            others_are_unset = [Not(points_somewhere(each)) for each in later]
            ways[0].when.append(AnyOf([[Not([is_unset(first.field)])], others_are_unset]))
        return ways

    async def _of_its_type(self, relation: Relation) -> list[Condition]:
        """Returns the conditions under which a link by type and id means the relation's target."""
        field = relation.type_field
        if field is None:
            return []
        if relation.type_value is not None:
            return [Filter(field=field.name, value=relation.type_value)]
        # No two tables share a GUID, so it needs no type.
        if link_kind(relation.target_field) is Kind.GUID:
            return []
        table = self._map.tables[relation.source]
        types = await commonest_values(
            self._reader.client, table, field, take=build.MAX_VALUES, conditions=points_somewhere(relation)
        )
        meant = []
        is_known = len(types.values) < build.MAX_VALUES
        for value, _ in types.values:
            entity = self._relations.entity_named(value) if isinstance(value, str) else None
            if entity == relation.target:
                meant.append([Filter(field=field.name, value=value)])
            is_known = is_known and entity is not None
        if not is_known:
            text = (
                f"Some rows of {relation.source.name} have a {field.name} that names no entity, so their "
                f"{relation.field.name} was not followed. The profile's `relations` setting can say what it means."
            )
            current_call.get().add_gap(Gap("type_unknown", text))
        return [AnyOf(meant)]

    async def _reading(self, way: _Way, may_climb: bool) -> tuple[Reading, bool]:
        """Returns how a relation finds rows, and True if it never finds several."""
        relation = way.relation
        columns = [Agreement((relation.field,), (relation.target_field,))]
        for field, target_field in relation.further:
            # A code may be unique even without its warehouse.
            may_be_unset = field not in needed_fields(relation) and await self._is_ever_unset(way, field)
            columns.append(Agreement((field,), (target_field,), source_may_be_unset=may_be_unset))
        if may_climb:
            columns += await self._through_header(relation)
        is_unique = await self._is_unique(relation, columns)
        if not is_unique and relation.is_inferred:
            for scope in await self._scopes(relation, may_climb):
                columns.append(await self._as_strict_as_the_data(way, scope))
            is_unique = await self._is_unique(relation, columns)
        return Reading(tuple(way.when), tuple(columns)), is_unique

    async def _through_header(self, relation: Relation) -> list[Agreement]:
        """Returns the column that a link to a line lacks, where one holds the order's id and the other its code."""
        header = self._map.header_between(relation)
        roles = [role for role in roles_of(self._map, relation.source) if role.target == header]
        if len(roles) != 1:
            return []
        of_line = next(each for each in self._map.relations_from(relation.target) if each.target == header)
        agreements = []
        for field, header_field in of_line.columns:
            agreements.append(Agreement((await self._field(Route((roles[0],), header_field)),), (field,)))
        return agreements

    async def _scopes(self, relation: Relation, may_climb: bool) -> tuple[Agreement, ...]:
        """Returns the target's own warehouse, owner and the like, where the pointing row says which it means."""
        sources, targets = self._routes(relation, hops=int(may_climb))
        own = {aspect: routes for aspect, routes in targets.items() if not routes[0].roles}
        scopes = [aspect for aspect, routes in own.items() if routes[0].evidence is Evidence.STATED]
        parents = {each.target.table_name for each in self._map.relations_from(relation.target)}
        if relation.is_by_number and not scopes and len(parents) == 1:
            scopes = [aspect for aspect in own if aspect.subject in parents]
        linking = {pair.target_field for pair in relation.columns}
        stated = []
        for aspect in scopes:
            if aspect in sources and own[aspect][0].field not in linking:
                route = sources[aspect][0]
                # The row's own link to a warehouse gives its code for its id.
                is_translation = bool(route.roles) and route.roles[0].target.table_name == aspect.subject
                has_both = any(each.subject == aspect.subject and _is_own(sources, each) for each in scopes)
                if not route.roles or (is_translation and not has_both):
                    stated.append(aspect)
        return await self._agreements(stated, sources, targets)

    async def _preferences(self, relation: Relation, may_climb: bool) -> _Preferences:
        hops = MAX_HOPS if may_climb else 0
        await self.link_map([relation.source, relation.target], hops + 1)
        sources, targets = self._routes(relation, hops)
        own: list[Aspect] = []
        remote: list[Aspect] = []
        possible: list[Aspect] = []
        for aspect in filter(sources.__contains__, targets):
            is_own = _is_own(sources, aspect) and _is_own(targets, aspect)
            if targets[aspect][0].evidence is Evidence.STATED:
                (own if is_own else remote).append(aspect)
            elif is_own:
                possible.append(aspect)
        # Where both rows say so themselves, an id adds nothing to a code.
        subjects = {aspect.subject for aspect in own}
        remote = [aspect for aspect in remote if aspect.subject not in subjects]
        copies = []
        for field, target_field in self._map.copied_fields(relation):
            if bare_type(field.data_type) == bare_type(target_field.data_type):
                copies.append(Agreement((field,), (target_field,), source_may_be_unset=True))
        return _Preferences(
            await self._agreements(own, sources, targets),
            await self._agreements(remote, sources, targets),
            tuple(copies),
            await self._agreements(possible, sources, targets),
        )

    def _routes(self, relation: Relation, hops: int) -> tuple[Routes, Routes]:
        sources = routes_from(self._map, relation.source, relation, self._map.side(relation), hops)
        return sources, routes_from(self._map, relation.target, relation, "", hops)

    async def _agreements(self, aspects: Sequence[Aspect], sources: Routes, targets: Routes) -> tuple[Agreement, ...]:
        agreements = []
        for aspect in aspects:
            source_fields = tuple([await self._field(route) for route in sources[aspect]])
            target_fields = tuple([await self._field(route) for route in targets[aspect]])
            if len(set(map(link_kind, (*source_fields, *target_fields)))) == 1:
                agreements.append(Agreement(source_fields, target_fields, source_may_be_unset=True))
        return tuple(agreements)

    async def _field(self, route: Route) -> Field:
        if not route.roles:
            return route.field
        steps = tuple([await self.join(role, may_climb=False) for role in route.roles])
        name = ".".join([*(role.name_among([role]) for role in route.roles), route.field.name])
        return LinkedField(name, route.field.data_type, steps=steps, end=route.field)

    async def _as_strict_as_the_data(self, way: _Way, scope: Agreement) -> Agreement:
        """Lets either row leave a scope unset only if some row does."""
        relation = way.relation
        if len(scope.sources) > 1 or len(scope.targets) > 1:
            return scope._replace(target_may_be_unset=True)
        without_scope = build.filtered(self._map.tables[relation.target], [is_blank(scope.targets[0])])
        return scope._replace(
            source_may_be_unset=await self._is_ever_unset(way, scope.sources[0]),
            target_may_be_unset=await self._has_rows(without_scope),
        )

    async def _is_ever_unset(self, way: _Way, field: Field) -> bool:
        table = self._map.tables[way.relation.source]
        if isinstance(field, LinkedField):
            table = Table(table.name, table.fields, (field,))
        return await self._has_rows(build.filtered(table, [*way.when, is_blank(field)]))

    async def _is_unique(self, relation: Relation, columns: Sequence[Agreement]) -> bool:
        """Returns True if no two rows of the target are alike in those of the columns that must always be equal."""
        fields: list[Field] = []
        for column in columns:
            if not column.source_may_be_unset and not column.target_may_be_unset:
                fields += column.targets
        table = self._map.tables[relation.target]
        key = [field for field in table.fields if field.is_key]
        if key and set(key) <= set(fields):
            return True
        groups = build.groups_of_several(table, list(dict.fromkeys(fields)), is_set(relation.target_field))
        return not await self._has_rows(f"{groups}.Select(g => g.Count())")

    async def _has_rows(self, selection: str) -> bool:
        """Returns False only if there are no such rows, which a dump that has part of a table cannot show."""
        if selection not in self._answers:
            with child_call() as child:
                count = await self._reader.client.scalar(f"{selection}.Take(1).Count()")
            self._answers[selection] = count > 0 or bool(child.gaps)
        return self._answers[selection]


def _is_own(routes: Routes, aspect: Aspect) -> bool:
    return aspect in routes and not routes[aspect][0].roles
