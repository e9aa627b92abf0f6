"""Follows relations from the row that has a code: to the rows that it points to, and those that point to it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from wmsdiag.analysis.tracing.codes import fits, identity, same
from wmsdiag.analysis.tracing.finding import Finder
from wmsdiag.analysis.tracing.likelihood import by_likelihood, named_after
from wmsdiag.analysis.tracing.reader import OVER_BUDGET, Query, Reader, Rows, time_field
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import Relation, Relations, codes_of, key_of

# How many entities are read for their names, and how many more because those point to them.
LIKELIEST, _HUBS = 22, 4
# How many more may be read as the rows lead to them, and of those, how many for being named after one entity.
_FURTHER, _NAMESAKES = 12, 4
MAX_QUERIES = 60
MAX_ROWS = 25
_VALUES_PER_QUERY = 100
_ONLY_LINKS = "Searched for related rows, but not for the code itself"
_NO_CODE = "No field is known to hold such a code"
_NOT_NAMED = "Not the entity that was named"


@dataclass(frozen=True, eq=False)
class RelatedRow:
    """A whole row, and how it was reached."""

    entity: Entity
    table: Table
    values: Object
    # A parent is pointed to by `origin`, and a child points to it. A mention has the code, but not as its own.
    kind: Literal["match", "mention", "parent", "child"]
    depth: int = 0
    relation: Relation | None = None
    origin: "RelatedRow | None" = None

    @property
    def identifiers(self) -> list[str]:
        """Its code and then its key, as far as it has them."""
        fields = [*codes_of(self.entity, self.table)[:1], key_of(self.entity, self.table)]
        values = [member(self.values, field.name) for field in fields if field]
        return list(dict.fromkeys(str(value) for value in values if value not in (None, "")))

    def __str__(self) -> str:
        return " ".join([self.entity.name, *(clip(each, 80) for each in self.identifiers[:1])])


class Related(NamedTuple):
    """What a search found, and what it left out."""

    # The nearest first.
    rows: list[RelatedRow]
    # The entities that were asked all that there was to ask.
    searched: list[Entity]
    # Those in which every text field was searched, as no row had the code as its own.
    scanned: list[Entity]
    # Every entity that is not in `searched`, under the reason.
    not_searched: dict[str, list[Entity]]
    # The entities that have more related rows than `max_rows`.
    cut: list[Entity]
    # Whether the entities that were chosen have given all their related rows: none was cut, failed or is absent.
    is_whole: bool
    failures: list[RequestError]


async def related_rows(
    catalog: Catalog,
    client: Client,
    code: str,
    *,
    entity: Entity | None = None,
    depth: int = 2,
    max_rows: int = MAX_ROWS,
    likeliest: int = LIKELIEST,
    max_queries: int = MAX_QUERIES,
    since: str | None = None,
    until: str | None = None,
) -> Related:
    """Finds the rows that have a code or GUID, in `entity` or in the likeliest, and follows `depth` links from them.

    From a parent it only goes on to that row's own parents, so a shared product does not lead to every order.
    It reads the fields of the `likeliest` entities, of those that the profile's `relations` names, and of at most 16
    more. It sends at most `max_queries` queries, each for the newest `max_rows` rows.
    A dump is read whole. Where there are more rows, the times `since` and `until` choose among them.

    An entity that fails or that a dump lacks goes into `not_searched`. Failures and cuts are also warnings of the
    current call. It raises only if nothing could be searched, or the profile's `relations` setting is wrong.
    """
    entities = by_likelihood(await catalog.entities())
    relations = Relations(entities, client.profile.relations)
    first = [*relations.configured_entities, *entities[:likeliest]]
    max_tables = len(first) + _HUBS + _FURTHER
    if len(entities) <= max_tables:
        first = entities
    reader = Reader(catalog, client, max_tables, max_queries)
    search = _Search(reader, relations, entities, max_rows, {"ge": since, "le": until})
    if entity:
        await reader.load([entity])
    else:
        await search.load_with_hubs(first)
    finder = Finder(reader, relations, code, max_rows, is_named=entity is not None)
    frontier = await search.find(finder)
    if entity and frontier and depth:
        await search.load_with_hubs(entities if reader.is_dump else first)
    for _ in range(depth):
        frontier = await search.follow(frontier)

    not_searched: dict[str, list[Entity]] = {}
    searched = []
    for each in entities:
        if reason := search.why_not(each, entity):
            not_searched.setdefault(reason, []).append(each)
        else:
            searched.append(each)
    is_whole = not (search.cut or search.lacks_parents or reader.has_gaps)
    rows = sorted(search.found.values(), key=lambda row: row.depth)
    cut = list(dict.fromkeys(search.cut))
    return Related(rows, searched, finder.scanned, not_searched, cut, is_whole, reader.failures)


class _Link(NamedTuple):
    """A field and a value to look for, and where they come from."""

    field: Field
    value: Any
    relation: Relation
    origin: RelatedRow

    def leads_to(self, values: Object) -> bool:
        return same(member(values, self.field.name), self.value)


class _Lookup(NamedTuple):
    """Asks for the rows of an entity in which any of some fields has a value."""

    entity: Entity
    kind: Literal["parent", "child"]
    links: list[_Link]


class _Search:
    """The state of one search."""

    def __init__(
        self,
        reader: Reader,
        relations: Relations,
        entities: list[Entity],
        max_rows: int,
        window: dict[build.Operator, str | None],
    ) -> None:
        self.found: dict[tuple[Entity, str], RelatedRow] = {}
        self.cut: list[Entity] = []
        self.lacks_parents = False
        self._asked: set[Entity] = set()
        self._reader = reader
        self._tables = reader.tables
        self._relations = relations
        self._entities = entities
        self._max_rows = max_rows
        self._window = {operator: time for operator, time in window.items() if time}
        self._known: list[Relation] = []
        self._has_followed = False
        self._descended: set[tuple[Relation, RelatedRow]] = set()

    def why_not(self, entity: Entity, named: Entity | None) -> str | None:
        """Why an entity was not searched, or None if it was."""
        if entity in self._reader.skipped:
            return self._reader.skipped[entity]
        if named not in (None, entity) and not self._has_followed:
            return _NOT_NAMED
        if entity not in self._tables:
            return OVER_BUDGET
        if entity in self._asked or (named and self._has_followed):
            return None
        return _ONLY_LINKS if self._has_followed else _NO_CODE

    async def load_with_hubs(self, entities: list[Entity]) -> None:
        await self._reader.load(entities)
        targets = Counter(each for pair in self._tables.items() for each in self._relations.targets(*pair))
        await self._reader.load([each for each, _ in targets.most_common() if each not in self._tables][:_HUBS])
        self._known = self._relations.among(self._tables)

    async def find(self, finder: Finder) -> list[RelatedRow]:
        hits = await finder.find(self._entities)
        self._asked = set(finder.answers)
        for entity in dict.fromkeys(hit.entity for hit in hits):
            if finder.answers[entity].is_cut:
                self._note_cut(entity, "have the code")
        return self._add(
            RelatedRow(hit.entity, self._tables[hit.entity], hit.values, "match" if hit.is_own else "mention")
            for hit in hits
        )

    async def follow(self, rows: list[RelatedRow]) -> list[RelatedRow]:
        """Adds the rows that are one link from these, and returns them."""
        self._has_followed |= bool(rows)
        # Earlier rows too: an entity that is only read now may point to them.
        descending = [row for row in self.found.values() if row.kind != "parent"]
        await self._load_targets(rows)
        for entity in dict.fromkeys(row.entity for row in descending):
            await self._reader.load(named_after(entity, self._entities)[:_NAMESAKES])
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
            added += self._add(self._linked(lookup, read))
        return added

    async def _load_targets(self, rows: list[RelatedRow]) -> None:
        targets = [each for row in rows for each in self._relations.targets(row.entity, row.table, row.values)]
        await self._reader.load(targets)
        if unread := [each.name for each in dict.fromkeys(targets) if each not in self._tables]:
            self.lacks_parents = True
            current_call.get().warn(
                "entity_unread", f"Rows may point to {clip(', '.join(unread), 200)}, which could not be read."
            )

    def _links_from(self, entity: Entity, values: Object) -> list[Relation]:
        """The relations that a row has a value for: of two with one role, that to a key."""
        chosen: dict[tuple[Entity, str], Relation] = {}
        for relation in sorted(self._known, key=self._is_to_code):
            if relation.source == entity and fits(relation.target_field, member(values, relation.field.name)):
                chosen.setdefault((relation.target, relation.role), relation)
        return list(chosen.values())

    def _is_to_code(self, relation: Relation) -> bool:
        return relation.target_field != key_of(relation.target, self._tables[relation.target])

    def _parents_of(self, rows: list[RelatedRow]) -> Iterable[_Lookup]:
        links: dict[Entity, dict[tuple[Field, str], _Link]] = {}
        for row in rows:
            for relation in self._links_from(row.entity, row.values):
                link = _Link(relation.target_field, member(row.values, relation.field.name), relation, row)
                if not any(
                    link.leads_to(each.values) for each in self.found.values() if each.entity == relation.target
                ):
                    links.setdefault(relation.target, {}).setdefault((link.field, str(link.value)), link)
        for target, by_value in links.items():
            yield from _in_parts(_Lookup(target, "parent", list(by_value.values())))

    def _children_of(self, rows: list[RelatedRow]) -> Iterable[_Lookup]:
        # Where every row has the key, asking for the code too would only keep the database from using an index.
        by_key = [each for each in self._known if each.field.required and not self._is_to_code(each)]
        covered = {(each.source, each.target, each.role) for each in by_key}
        links: dict[Entity, list[_Link]] = {}
        for relation in self._known:
            if self._is_to_code(relation) and (relation.source, relation.target, relation.role) in covered:
                continue
            for row in rows:
                value = member(row.values, relation.target_field.name)
                is_new = row.entity == relation.target and (relation, row) not in self._descended
                if is_new and fits(relation.field, value):
                    self._descended.add((relation, row))
                    links.setdefault(relation.source, []).append(_Link(relation.field, value, relation, row))
        for source, some in links.items():
            yield from _in_parts(_Lookup(source, "child", some))

    def _query(self, lookup: _Lookup, filters: Sequence[build.Filter] = ()) -> Query:
        values = [(link.field, link.value) for link in lookup.links]
        limit = max(self._max_rows, len(values)) if lookup.kind == "parent" else self._max_rows
        return Query(lookup.entity, build.rows_with_any(self._tables[lookup.entity], values, filters), limit)

    async def _narrowed(self, lookup: _Lookup, answer: Rows) -> list[Object]:
        """For too many rows: those within the window, if there is one."""
        field = time_field(self._tables[lookup.entity])
        if lookup.kind == "child" and self._window and field and kind_of(field.data_type) is Kind.DATE:
            filters = [build.Filter(field=field.name, op=op, value=time) for op, time in self._window.items()]
            [within] = await self._reader.read([self._query(lookup, filters)])
            if within:
                answer = within
                self.cut.append(lookup.entity)
                current_call.get().warn(
                    "outside_window", f"{lookup.entity.name} has related rows outside the window that were not read."
                )
        if answer.is_cut:
            self._note_cut(lookup.entity, f"are related to {lookup.links[0].origin.entity.name}")
        return answer.rows

    def _note_cut(self, entity: Entity, how: str) -> None:
        self.cut.append(entity)
        time = time_field(self._tables[entity])
        which = f"the latest by {time.name}" if time else "the first"
        current_call.get().warn(
            "rows_cut", f"Over {self._max_rows} rows of {entity.name} {how}. Only {which} were read."
        )

    def _linked(self, lookup: _Lookup, rows: list[Object]) -> Iterable[RelatedRow]:
        for values in rows:
            links = [link for link in lookup.links if link.leads_to(values)]
            if not links:
                current_call.get().warn(
                    "rows_unasked", f"Rows of {lookup.entity.name} came that were not asked for, and are left out."
                )
            if lookup.kind == "child":
                # A code can repeat, as in two warehouses. The row's key for its parent then says which is meant.
                meant = self._links_from(lookup.entity, values)
                links = [link for link in links if link.relation in meant]
            for _, _, relation, origin in links[:1]:
                table = self._tables[lookup.entity]
                yield RelatedRow(lookup.entity, table, values, lookup.kind, origin.depth + 1, relation, origin)

    def _add(self, rows: Iterable[RelatedRow]) -> list[RelatedRow]:
        """Keeps the rows that are new, and returns them."""
        added = []
        for row in rows:
            if self.found.setdefault((row.entity, identity(row.table, row.values)), row) is row:
                added.append(row)
        return added


def _in_parts(lookup: _Lookup) -> Iterable[_Lookup]:
    for start in range(0, len(lookup.links), _VALUES_PER_QUERY):
        yield lookup._replace(links=lookup.links[start : start + _VALUES_PER_QUERY])


def _warn_unless_one_each(lookup: _Lookup, parents: list[Object]) -> None:
    warnings: dict[tuple[Relation, bool], str] = {}
    for link in lookup.links:
        count = sum(map(link.leads_to, parents))
        if count == 0:
            warning = f"{link.origin} points to a row that was not found, by {link.relation}."
        elif count > 1:
            warning = f"{link.origin} points to {count} rows by {link.relation}. All are traced, but it may mean one."
        else:
            continue
        warnings.setdefault((link.relation, count == 0), warning)
    for warning in warnings.values():
        current_call.get().warn("relations", warning)
