"""Follows relations from some rows, one link at a time: up to their parents, and down to their children."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from wmsdiag.analysis.tracing.codes import fits, identity, same
from wmsdiag.analysis.tracing.likelihood import named_after
from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader, NewestRows, time_field
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relation, Relations, key_of

# How many entities are read because many of the likeliest point to them.
MAX_HUBS = 4
# How many are read for being named after an entity that was found, such as its lines.
_MAX_NAMESAKES = 4
_VALUES_PER_QUERY = 100


class _Link(NamedTuple):
    """A field and a value to look for, with the relation and the row that they come from."""

    field: Field
    value: Any
    relation: Relation
    origin: RelatedRow

    def leads_to(self, values: Object) -> bool:
        return same(member(values, self.field.name), self.value)


class _Lookup(NamedTuple):
    """Asks for the rows of an entity that any of some links leads to."""

    entity: Entity
    kind: Literal["parent", "child"]
    links: list[_Link]


class LinkFollower:
    """Collects the rows of one trace, and remembers which links it has followed."""

    def __init__(
        self,
        reader: EntityReader,
        relations: Relations,
        entities: list[Entity],
        max_rows: int,
        since: str | None,
        until: str | None,
    ) -> None:
        self.found: dict[tuple[Entity, str], RelatedRow] = {}
        self._reader = reader
        self._tables = reader.tables
        self._relations = relations
        self._entities = entities
        self._max_rows = max_rows
        self._since = since
        self._until = until
        # The relations between the entities that have been loaded so far.
        self._known: list[Relation] = []
        self._descended: set[tuple[Relation, RelatedRow]] = set()

    async def load_with_hubs(self, entities: list[Entity]) -> None:
        """Loads the fields of these entities, and of the few others that most of them point to."""
        await self._reader.load(entities)
        pointed_to: Counter[Entity] = Counter()
        for entity, table in self._tables.items():
            pointed_to.update(self._relations.targets(entity, table))
        hubs = [entity for entity, _ in pointed_to.most_common() if entity not in self._tables]
        await self._reader.load(hubs[:MAX_HUBS])
        self._known = self._relations.among(self._tables)

    def add(self, rows: Iterable[RelatedRow]) -> list[RelatedRow]:
        """Keeps the rows that are new, and returns them."""
        added = []
        for row in rows:
            key = (row.entity, identity(row.table, row.values))
            if key not in self.found:
                self.found[key] = row
                added.append(row)
        return added

    async def follow(self, rows: list[RelatedRow]) -> list[RelatedRow]:
        """Adds the rows that are one link from these, and returns them."""
        # Earlier rows too: an entity that is only read now may point to them.
        descending = [row for row in self.found.values() if row.kind != "parent"]
        await self._load_targets(rows)
        for entity in dict.fromkeys(row.entity for row in descending):
            await self._reader.load(named_after(entity, self._entities)[:_MAX_NAMESAKES])
        self._known = self._relations.among(self._tables)

        lookups = [*self._parents_of(rows), *self._children_of(descending)]
        answers = await self._reader.read([self._query(lookup) for lookup in lookups])
        added = []
        for lookup, answer in zip(lookups, answers, strict=True):
            if answer is None:
                continue
            read = answer.rows
            if answer.is_cut:
                read = await self._narrowed(lookup, answer)
            elif lookup.kind == "parent":
                _warn_unless_one_each(lookup, read)
            added += self.add(self._linked(lookup, read))
        return added

    async def _load_targets(self, rows: list[RelatedRow]) -> None:
        targets = []
        for row in rows:
            targets += self._relations.targets(row.entity, row.table, row.values)
        await self._reader.load(targets)
        unread = [entity.name for entity in dict.fromkeys(targets) if entity not in self._tables]
        if unread:
            text = f"Rows may point to {clip(', '.join(unread), 200)}, which could not be read."
            current_call.get().add_gap(Gap("parents_unread", text))

    def _relations_from(self, entity: Entity, values: Object) -> list[Relation]:
        """Returns the relations that a row has a value for. Of two that mean the same row, the one to a key wins."""
        chosen: dict[tuple[Entity, str], Relation] = {}
        for relation in sorted(self._known, key=self._is_to_code):
            if relation.source == entity and fits(relation.target_field, member(values, relation.field.name)):
                chosen.setdefault((relation.target, relation.role), relation)
        return list(chosen.values())

    def _is_to_code(self, relation: Relation) -> bool:
        return relation.target_field != key_of(relation.target, self._tables[relation.target])

    def _parents_of(self, rows: list[RelatedRow]) -> Iterator[_Lookup]:
        links: dict[Entity, dict[tuple[Field, str], _Link]] = {}
        for row in rows:
            for relation in self._relations_from(row.entity, row.values):
                link = _Link(relation.target_field, member(row.values, relation.field.name), relation, row)
                if not self._has_parent(link):
                    by_value = links.setdefault(relation.target, {})
                    by_value.setdefault((link.field, str(link.value)), link)
        for target, by_value in links.items():
            yield from _lookups(target, "parent", list(by_value.values()))

    def _has_parent(self, link: _Link) -> bool:
        return any(row.entity == link.relation.target and link.leads_to(row.values) for row in self.found.values())

    def _children_of(self, rows: list[RelatedRow]) -> Iterator[_Lookup]:
        # Where every row has the key, asking for the code too would only keep the database from using an index.
        always_by_key = set()
        for relation in self._known:
            if relation.field.required and not self._is_to_code(relation):
                always_by_key.add((relation.source, relation.target, relation.role))
        links: dict[Entity, list[_Link]] = {}
        for relation in self._known:
            if self._is_to_code(relation) and (relation.source, relation.target, relation.role) in always_by_key:
                continue
            for row in rows:
                value = member(row.values, relation.target_field.name)
                is_new = row.entity == relation.target and (relation, row) not in self._descended
                if is_new and fits(relation.field, value):
                    self._descended.add((relation, row))
                    links.setdefault(relation.source, []).append(_Link(relation.field, value, relation, row))
        for source, from_source in links.items():
            yield from _lookups(source, "child", from_source)

    def _query(self, lookup: _Lookup, filters: Sequence[build.Filter] = ()) -> EntityQuery:
        values = [(link.field, link.value) for link in lookup.links]
        limit = self._max_rows
        if lookup.kind == "parent":
            limit = max(limit, len(values))
        return EntityQuery(lookup.entity, build.rows_with_any(self._tables[lookup.entity], values, filters), limit)

    async def _narrowed(self, lookup: _Lookup, answer: NewestRows) -> list[Object]:
        """Chooses among too many rows: it asks again for those within the trace's window, if it has one."""
        if lookup.kind == "child" and (filters := self._window_filters(lookup.entity)):
            [within] = await self._reader.read([self._query(lookup, filters)])
            if within:
                answer = within
                text = f"{lookup.entity.name} has related rows outside the window that were not read."
                current_call.get().add_gap(Gap("outside_window", text))
        if answer.is_cut:
            origin = lookup.links[0].origin.entity
            self._reader.report_cut(lookup.entity, self._max_rows, f"are related to {origin.name}")
        return answer.rows

    def _window_filters(self, entity: Entity) -> list[build.Filter]:
        field = time_field(self._tables[entity])
        if field is None or kind_of(field.data_type) is not Kind.DATE:
            return []
        filters = []
        if self._since:
            filters.append(build.Filter(field=field.name, op="ge", value=self._since))
        if self._until:
            filters.append(build.Filter(field=field.name, op="le", value=self._until))
        return filters

    def _linked(self, lookup: _Lookup, rows: list[Object]) -> Iterator[RelatedRow]:
        """Yields each row with the first link that leads to it."""
        table = self._tables[lookup.entity]
        for values in rows:
            links = [link for link in lookup.links if link.leads_to(values)]
            if not links:
                text = f"Rows of {lookup.entity.name} came that were not asked for, and are left out."
                current_call.get().add_gap(Gap("rows_unasked", text))
            if lookup.kind == "child":
                # A code can repeat, as in two warehouses. The row's key for its parent then says which is meant.
                meant = self._relations_from(lookup.entity, values)
                links = [link for link in links if link.relation in meant]
            if links:
                origin = links[0].origin
                yield RelatedRow(lookup.entity, table, values, lookup.kind, origin.depth + 1, links[0].relation, origin)


def _lookups(entity: Entity, kind: Literal["parent", "child"], links: list[_Link]) -> Iterator[_Lookup]:
    for start in range(0, len(links), _VALUES_PER_QUERY):
        yield _Lookup(entity, kind, links[start : start + _VALUES_PER_QUERY])


def _warn_unless_one_each(lookup: _Lookup, parents: list[Object]) -> None:
    """Warns of links that lead to no parent or to several, once for each relation."""
    texts: dict[tuple[Relation, str], str] = {}
    for link in lookup.links:
        count = sum(map(link.leads_to, parents))
        if count == 0:
            text = f"{link.origin} points to a row that was not found, by {link.relation}."
            texts.setdefault((link.relation, "parent_not_found"), text)
        elif count > 1:
            text = f"{link.origin} points to {count} rows by {link.relation}. All are traced, but it may mean one."
            texts.setdefault((link.relation, "several_parents"), text)
    for (_, code), text in texts.items():
        current_call.get().warn(code, text)
