"""Decides which row a link means, where several rows have its code.

The other columns of the target's key decide first, with the fields that are named like a warehouse or an owner. Either
row may have those only through further links. Then comes what the pointing row repeats of its target, and last any
other field that both have, unless it only describes them as a status does. If several rows are left, none is chosen.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple, Protocol

from wmsdiag.base.jsontext import Object
from wmsdiag.linq.build import AnyOf, Condition, Filter
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations.choice import LinkChoice, Surroundings
from wmsdiag.wms.relations.link_map import LinkMap
from wmsdiag.wms.relations.model import EntityRow, Link, Relation
from wmsdiag.wms.relations.routes import has_only_remote_scopes
from wmsdiag.wms.relations.scope import Evidence
from wmsdiag.wms.relations.values import fits, placeholders, same

# A pick may have its owner only through its line and that line's order.
MAX_HOPS = 3
_CODES_PER_LOOKUP = 100


class Lookup(NamedTuple):
    """Asks for the rows of an entity that have any of some keys or codes."""

    entity: Entity
    condition: AnyOf


class RowReader(Protocol):
    """Where a resolver gets its rows."""

    async def look_up(self, lookups: Sequence[Lookup]) -> list[list[Object] | None]:
        """Returns all the rows of each lookup, or None where they could not all be read."""

    async def has_repeats(self, entity: Entity, field: Field) -> bool:
        """Returns True if some rows of an entity are known to have the same value in a field."""


class _Wanted(NamedTuple):
    """The values by which some rows of an entity are looked for."""

    entity: Entity
    values: tuple[tuple[Field, Any], ...]

    def among(self, rows: Iterable[EntityRow]) -> list[EntityRow]:
        """Returns the rows that have the values, in any case."""
        return [row for row in rows if all(same(row.value(field), value) for field, value in self.values)]

    def differ_in_spelling(self, rows: Iterable[EntityRow]) -> bool:
        """Returns True if rows spell the values in several ways, which only the tenant can call the same or not."""
        return len({tuple(row.value(field) for field, _ in self.values) for row in self.among(rows)}) > 1


class LinkResolver:
    """Reads the rows that links point to, each only once.

    Of rows that share a code, a link means the one that belongs where the pointing row does: in the same warehouse,
    say. Either row may state that itself, or have it from a row that it points to.
    """

    def __init__(self, link_map: LinkMap, reader: RowReader) -> None:
        self._map = link_map
        self._reader = reader
        self._wanted: dict[Link, _Wanted] = {}
        # None where the rows could not be read.
        self._candidates: dict[_Wanted, list[EntityRow] | None] = {}
        self._has_repeats: dict[tuple[Entity, Field], bool] = {}

    @property
    def rows_read(self) -> list[EntityRow]:
        """Every row that a decision has rested on."""
        rows: dict[EntityRow, None] = {}
        for candidates in self._candidates.values():
            rows |= dict.fromkeys(candidates or [])
        return list(rows)

    def remember(self, row: EntityRow) -> None:
        """Saves asking for a row by its key."""
        key = self._map.own_fields(row.entity).key_fields
        if key and all(field.is_key for field in key):
            self._candidates.setdefault(_wanted(row.entity, [(field, row.value(field)) for field in key]), [row])

    def remember_namesakes(self, rows: Sequence[EntityRow], field: Field) -> None:
        """Saves asking for a code, given all the rows of one entity that have it in a field."""
        for row in rows:
            wanted = _wanted(row.entity, [(field, row.value(field))])
            if not wanted.differ_in_spelling(rows):
                self._candidates.setdefault(wanted, wanted.among(rows))

    async def resolve(self, links: Sequence[Link]) -> list[list[EntityRow] | None]:
        """Returns the rows that each link may mean: one, none, or several if nothing tells them apart.

        It is None for a link whose target could not be read.
        """
        readings = [self._map.readings(link) for link in links]
        meant = await self._meanings(list(dict.fromkeys(chain.from_iterable(readings))))
        outcomes: list[list[EntityRow] | None] = []
        for link, others in zip(links, readings, strict=True):
            rows = meant[link]
            if rows:
                # A field that could point to several entities is in doubt if more than one has such a row.
                rows = [row for other in others for row in meant[other] or []]
            outcomes.append(rows)
        return outcomes

    async def namesakes(self, rows: Sequence[tuple[EntityRow, Field]]) -> list[list[EntityRow]]:
        """Returns, for each row and field, all the rows that have its value there. That includes the row itself."""
        wanted = [_wanted(row.entity, [(field, row.value(field))]) for row, field in rows]
        await self._read(wanted)
        return [self._candidates[each] or [] for each in wanted]

    async def narrowing(self, targets: Sequence[tuple[Relation, EntityRow]]) -> list[list[Condition]]:
        """Returns, for each relation to a row, conditions that keep out what surely points to another with its code."""
        by_header = {}
        by_code = {}
        for index, (relation, row) in enumerate(targets):
            if header := self._map.header_between(relation):
                by_header[index] = row, header
            elif relation.further or self._map.numbers_lines(relation):
                # Every order has a line 1, and the other columns of a link say all that a scope could.
                continue
            elif relation.target_field != self._map.own_fields(row.entity).key:
                by_code[index] = row, relation.target_field
        conditions: list[list[Condition]] = [[] for _ in targets]
        for index, header_row in zip(by_header, await self._headers(list(by_header.values())), strict=True):
            if header_row:
                conditions[index].append(self._pointing_to(header_row, targets[index][0].source))
        for index, namesakes in zip(by_code, await self.namesakes(list(by_code.values())), strict=True):
            conditions[index] += self._within_scope(*targets[index], namesakes)
        return conditions

    async def _meanings(self, links: Sequence[Link]) -> dict[Link, list[EntityRow] | None]:
        await self._read_targets(links)
        choices = {link: self._choice(link) for link in links}
        undecided = [choice for choice in choices.values() if choice and len(choice.rivals) > 1]
        for _ in range(MAX_HOPS):
            await self._climb(undecided)
            for choice in undecided:
                choice.narrow(only_stated=True)
            undecided = [choice for choice in undecided if len(choice.rivals) > 1]
        copies = cache(self._map.copied_fields)
        for choice in undecided:
            choice.narrow_by_copies(copies(choice.link.relation))
            choice.narrow(only_stated=False)
        alone = [choice for choice in choices.values() if choice and self._is_alone(choice)]
        has_remote_scope = cache(partial(has_only_remote_scopes, self._map, hops=MAX_HOPS))
        remote = []
        for choice in alone:
            if has_remote_scope(choice.link.relation) and await self._codes_repeat(choice.link.relation):
                remote.append(choice)
        if remote:
            for _ in range(MAX_HOPS):
                await self._climb(remote)
        await self._read_scopes([choice for choice in alone if choice not in remote])
        return {link: await self._outcome(choice) for link, choice in choices.items()}

    def _pointing_to(self, row: EntityRow, source: Entity) -> AnyOf:
        alternatives = []
        for relation in self._map.relations_from(source):
            if relation.target == row.entity and (filters := self._map.pointing_to(relation, row)):
                alternatives.append(filters)
        return AnyOf(alternatives)

    def _within_scope(self, relation: Relation, row: EntityRow, namesakes: Sequence[EntityRow]) -> list[Filter]:
        pointing = self._map.scope_fields(relation.source, self._map.side(relation))
        filters = []
        for scope in self._map.scope_fields(row.entity):
            value = row.value(scope.field)
            if scope.evidence is not Evidence.STATED or all(same(each.value(scope.field), value) for each in namesakes):
                continue
            fields = [each.field for each in pointing if each.aspect == scope.aspect]
            if len(fields) == 1 and fits(fields[0], value):
                filters.append(Filter(field=fields[0].name, value=[value, *placeholders(fields[0])]))
        return filters

    async def _headers(self, rows: Sequence[tuple[EntityRow, Entity]]) -> list[EntityRow | None]:
        """Returns the one row of the given entity that each row points to, if there is one."""
        links = {}
        for index, (row, header) in enumerate(rows):
            to_header = [link for link in self._map.links(row) if link.relation.target == header]
            if len(to_header) == 1:
                links[index] = to_header[0]
        headers: list[EntityRow | None] = [None] * len(rows)
        if links:
            for index, meant in zip(links, await self.resolve(list(links.values())), strict=True):
                if meant and len(meant) == 1:
                    headers[index] = meant[0]
        return headers

    async def _read_targets(self, links: Sequence[Link]) -> None:
        """Reads the rows that the links may mean."""
        lacking = {}
        for link in links:
            if link not in self._wanted:
                fields = [pair.target_field for pair in link.relation.columns]
                self._wanted[link] = _wanted(link.relation.target, zip(fields, link.values, strict=True))
                if header := self._map.header_between(link.relation):
                    lacking[link] = link.row, header
        for link, header_row in zip(lacking, await self._headers(list(lacking.values())), strict=True):
            for relation in self._map.relations_from(link.relation.target):
                if header_row and relation.target == header_row.entity:
                    further = [(field, header_row.value(target_field)) for field, target_field in relation.columns]
                    self._wanted[link] = _wanted(link.relation.target, [*self._wanted[link].values, *further])
                    break
        await self._read(self._wanted[link] for link in links)

    async def _read(self, wanted: Iterable[_Wanted]) -> None:
        by_entity: dict[Entity, list[_Wanted]] = {}
        for each in dict.fromkeys(wanted):
            if each not in self._candidates:
                by_entity.setdefault(each.entity, []).append(each)
        batches = []
        for of_entity in by_entity.values():
            for start in range(0, len(of_entity), _CODES_PER_LOOKUP):
                batches.append(of_entity[start : start + _CODES_PER_LOOKUP])
        await self._read_batches(batches)

    async def _read_batches(self, batches: Sequence[Sequence[_Wanted]]) -> None:
        """Sends one lookup for each batch, and another for each code that its answer has in several spellings."""
        lookups = []
        for batch in batches:
            alternatives = [[Filter(field=field.name, value=value) for field, value in each.values] for each in batch]
            lookups.append(Lookup(batch[0].entity, AnyOf(alternatives)))
        alone = []
        for batch, answer in zip(batches, await self._reader.look_up(lookups), strict=True):
            rows = [EntityRow(batch[0].entity, values) for values in answer or []]
            for each in batch:
                found = each.among(rows)
                self._candidates[each] = None if answer is None else found
                if len(batch) > 1 and each.differ_in_spelling(found):
                    alone.append([each])
            for row in rows:
                self.remember(row)
        if alone:
            await self._read_batches(alone)

    def _choice(self, link: Link) -> LinkChoice | None:
        """Chooses as far as the rows themselves tell, with no further request."""
        candidates = self._candidates[self._wanted[link]]
        if candidates is None:
            return None
        choice = LinkChoice(link, self._map.side(link.relation), candidates)
        if link.relation.target_field != self._map.own_fields(link.relation.target).key:
            # A lot's product is a stated scope of the lot, but not of the row that points to it.
            is_lot = self._map.own_fields(link.relation.target).is_lot
            only_stated = len(candidates) < 2 and not link.relation.is_by_number and not is_lot
            for surroundings in (choice.source, *choice.rivals.values()):
                surroundings.note(self._map, link.relation, only_stated=only_stated)
            choice.narrow(only_stated=True)
        return choice

    async def _climb(self, choices: list[LinkChoice]) -> None:
        """Goes one link up from the rows on both sides of each choice."""
        steps: list[tuple[Surroundings, Relation, list[Link]]] = []
        for choice in choices:
            relation = choice.link.relation
            for surroundings in (choice.source, *choice.rivals.values()):
                links = []
                for row in surroundings.frontier:
                    links += self._map.links(row)
                steps.append((surroundings, relation, self._leading_to_scope(links, relation, surroundings.side)))
        await self._step_up(steps)

    async def _read_scopes(self, choices: list[LinkChoice]) -> None:
        """Reads the pointing row's warehouse or owner where one side has its id and the other its code."""
        steps = []
        for choice in choices:
            [rival] = choice.rivals.values()
            subjects = {each.subject for each in rival.stated_scopes if each not in choice.source.values}
            if subjects:
                links = self._leading_to_scope(
                    self._map.links(choice.link.row), choice.link.relation, choice.source.side
                )
                links = [link for link in links if link.relation.target.table_name in subjects]
                steps.append((choice.source, choice.link.relation, links))
        if steps:
            await self._step_up(steps)

    async def _step_up(self, steps: list[tuple[Surroundings, Relation, list[Link]]]) -> None:
        """Adds to each of some surroundings what the rows say that its links lead to."""
        await self._read_targets([link for _, _, links in steps for link in links])
        for surroundings, relation, links in steps:
            surroundings.frontier = []
            for link in links:
                if parent := self._choice(link):
                    parent.narrow(only_stated=False)
                    if len(parent.rivals) == 1:
                        surroundings.frontier += parent.rivals
            surroundings.note(self._map, relation, with_own=True)

    def _leading_to_scope(self, links: list[Link], relation: Relation, side: str) -> list[Link]:
        """Returns the links that could say where a row belongs, without the one in question or another side's."""
        kept = []
        for link in links:
            is_opposite = side and self._map.side(link.relation) not in ("", side)
            if link.relation.target != relation.target and not is_opposite:
                kept.append(link)
        return kept

    async def _outcome(self, choice: LinkChoice | None) -> list[EntityRow] | None:
        if choice is None:
            return None
        if await self._is_elsewhere(choice):
            return []
        return list(choice.rivals)

    def _is_alone(self, choice: LinkChoice) -> bool:
        """Returns True if only one row has the code of an inferred link."""
        return choice.link.relation.is_inferred and len(self._candidates[self._wanted[choice.link]] or []) == 1

    async def _is_elsewhere(self, choice: LinkChoice) -> bool:
        """Returns True if the one row with the code is another warehouse's or owner's, or stop 2 of another route.

        That is so only where codes repeat. Where they never do, the row has moved, as a pallet may.
        """
        relation = choice.link.relation
        if not self._is_alone(choice):
            return False
        [rival] = choice.rivals.values()
        scopes = rival.stated_scopes
        parents = {each.target.table_name for each in self._map.relations_from(relation.target)}
        if relation.is_by_number and not scopes and len(parents) == 1:
            scopes = [aspect for aspect in rival.values if aspect.subject in parents]
        for aspect in scopes:
            wanted = choice.source.values.get(aspect)
            if wanted and wanted.isdisjoint(rival.values[aspect]):
                return await self._codes_repeat(relation)
        return False

    async def _codes_repeat(self, relation: Relation) -> bool:
        asked = (relation.target, relation.target_field)
        if asked not in self._has_repeats:
            self._has_repeats[asked] = await self._reader.has_repeats(*asked)
        return self._has_repeats[asked]


def _wanted(entity: Entity, values: Iterable[tuple[Field, Any]]) -> _Wanted:
    given = [(field, value) for field, value in values if value is not None]
    return _Wanted(entity, tuple(sorted(given, key=lambda pair: pair[0].name)))
