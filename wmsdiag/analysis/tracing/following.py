"""Follows links from some rows, one at a time: up to their parents, and down to their children."""

from collections.abc import Callable, Iterable, Sequence

from wmsdiag.analysis.tracing.children import ChildQuery, ChildReader, Children
from wmsdiag.analysis.tracing.likelihood import by_name_and_fields
from wmsdiag.analysis.tracing.reader import EntityReader
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import clip
from wmsdiag.linq.literals import Kind
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import (
    EntityRow,
    Link,
    LinkMap,
    LinkResolver,
    Relation,
    Relations,
    is_empty,
    is_small_number,
    link_kind,
    placeholders,
    row_key,
)

# A query for the children of several rows may give this many times the rows of a query for one.
_MAX_SHARES = 4
_MAX_NAMED = 5
# A field that is not known as a link may have no index, so such fields are searched in few entities.
_MAX_SEARCHED_BY_VALUE = 20
_ONLY_NAMED_LINKS = "Searched by its links, but not in its other codes and ids"


class LinkFollower:
    """Collects the rows of one trace. A row that may or may not be related is kept apart, and is a gap."""

    def __init__(self, reader: EntityReader, relations: Relations, max_rows: int) -> None:
        self.found: dict[tuple[Entity, str], RelatedRow] = {}
        self.undecided: list[RelatedRow] = []
        self._reader = reader
        self._relations = relations
        self._max_rows = max_rows
        # Each kind of trouble is told once for each relation.
        self._told: set[tuple[str, Relation]] = set()
        # The rows that the trace has gone up to, and those that it has gone down from, by their keys in `found`.
        self._pointed_to: set[tuple[Entity, str]] = set()
        self._explored: set[tuple[Entity, str]] = set()
        self._map_links()

    def add(self, rows: Iterable[RelatedRow]) -> list[RelatedRow]:
        """Keeps the rows that are new, and returns them."""
        self._map_new_tables()
        added = []
        for row in rows:
            if (row.entity, row.key) not in self.found:
                self.found[row.entity, row.key] = row
                self.resolver.remember(row)
                added.append(row)
        return added

    async def follow(self, rows: list[RelatedRow]) -> list[RelatedRow]:
        """Adds the rows that are one link from these, and returns them."""
        parents = await self.parents_of(rows)
        # A row that is both is a child, from which the trace goes on in both directions.
        descended = [row for row in rows if row.kind != "parent"]
        queries = await self.likeliest_first(descended, self._named_relations_to)
        children = self.add(await self.children_of(queries))
        self._pointed_to.update((row.entity, row.key) for row in parents)
        self._explored.update((row.entity, row.key) for row in descended)
        return [*self.add(parents), *children]

    def unexplored_parents(self) -> list[RelatedRow]:
        """Returns the rows that others of the trace point to, and whose own children it has not read."""
        return [row for key, row in self.found.items() if key in self._pointed_to and key not in self._explored]

    async def follow_values(self, rows: list[RelatedRow]) -> list[RelatedRow]:
        """Adds the rows that hold the code or key of one of these in a field whose name means no entity."""
        queries = await self.likeliest_first(rows, self.unnamed_relations_to)
        if not self._reader.is_dump:
            for query in queries[_MAX_SEARCHED_BY_VALUE:]:
                self._reader.skipped.setdefault(query.entity, _ONLY_NAMED_LINKS)
            del queries[_MAX_SEARCHED_BY_VALUE:]
        return self.add(await self.children_of(queries))

    def unfollowed_fields(self) -> list[str]:
        """Names the fields that look like links, and that may lead to further rows of the trace."""
        names = []
        for row in self.found.values():
            for field in self.link_map.unexplained_fields(row.entity):
                is_followed = row.relation is not None and row.relation.field == field
                if not is_followed and row.value(field) not in placeholders(field):
                    names.append(f"{row.entity.name}.{field.name}")
        # Any table has a row with a given number, so no value can show which table such an id means.
        if any(row.kind == "match" and _has_number_for_key(row) for row in self.found.values()):
            for entity in self.likeliest:
                for field in self.link_map.unexplained_fields(entity):
                    if link_kind(field) is Kind.INTEGER and self.link_map.own_fields(entity).is_id(field):
                        names.append(f"{entity.name}.{field.name}")
        for target in dict.fromkeys(row.entity for row in self.found.values() if row.kind == "match"):
            for entity in self.likeliest:
                names += [f"{entity.name}.{field.name}" for field in self.link_map.numbers_named_after(entity, target)]
        return list(dict.fromkeys(names))

    async def parents_of(self, rows: Sequence[RelatedRow]) -> list[RelatedRow]:
        """Returns the rows that these point to, without adding them."""
        await self._load_targets(rows)
        links = []
        for row in rows:
            self._report_unknown_types(row)
            # The link by which a child was found leads back to its parent.
            links += [(link, row) for link in self.link_map.links(row) if not _leads_back(link, row)]
        parents = []
        for (link, row), meant in zip(links, await self.resolver.resolve([link for link, _ in links]), strict=True):
            if meant is None:
                continue
            candidates = self._as_parents(link, row, meant)
            if len(candidates) == 1:
                parents += candidates
            elif candidates:
                self._report_several(link, row, candidates)
            elif link.may_be_unset or link.relation.is_tentative:
                continue
            elif self._is_first("parent_not_found", link.relation):
                text = f"{row} points to a row that was not found, by {link.relation}."
                current_call.get().warn("parent_not_found", text)
        return parents

    async def mark_shared_codes(self) -> None:
        """Gives its `scope` to each row whose code another has, in the trace or, for the traced rows, anywhere."""
        groups: dict[tuple[Entity, str], list[RelatedRow]] = {}
        for row in self.found.values():
            if row.identifiers and row.own.codes[:1] not in ([], [row.own.key]):
                groups.setdefault((row.entity, row.identifiers[0]), []).append(row)
        traced = []
        for rows in groups.values():
            self.tell_apart(rows, rows)
            # Every order has a line 1, so there is no need to ask.
            if not self.link_map.header_fields(rows[0].entity):
                traced += [row for row in rows if row.kind == "match" and not is_empty(row.value(row.own.codes[0]))]
        namesakes = await self.resolver.namesakes([(row, row.own.codes[0]) for row in traced])
        for row, others in zip(traced, namesakes, strict=True):
            self.tell_apart([row], others)

    def _map_new_tables(self) -> None:
        if len(self._reader.tables) > len(self.link_map.tables):
            self._map_links()

    def _map_links(self) -> None:
        self.link_map = LinkMap(self._relations, self._reader.tables)
        self.resolver = LinkResolver(self.link_map, self._reader)
        self.children = ChildReader(self._reader, self.link_map, self.resolver)
        self.likeliest = by_name_and_fields(self.link_map)
        for row in self.found.values():
            self.resolver.remember(row)

    async def _load_targets(self, rows: Sequence[RelatedRow]) -> None:
        """Loads what the rows point to, where the Metadata API has not given every entity's fields."""
        tables = self._reader.tables
        targets = []
        if len(tables) < len(self._relations.names.entities):
            for row in rows:
                targets += self._relations.targets(row.entity, row.table, row.values)
        await self._reader.load(targets)
        self._map_new_tables()
        if unread := [entity.name for entity in dict.fromkeys(targets) if entity not in tables]:
            text = f"Rows may point to {clip(', '.join(unread), 200)}, which could not be read."
            current_call.get().add_gap(Gap("parents_unread", text))

    def _as_parents(self, link: Link, row: RelatedRow, meant: list[EntityRow]) -> list[RelatedRow]:
        parents = []
        for each in meant:
            own = self.link_map.own_fields(each.entity)
            key = row_key(own.table, each.values)
            parents.append(RelatedRow(each.entity, each.values, own, key, "parent", link.relation, row))
        return parents

    def _named_relations_to(self, row: RelatedRow) -> list[Relation]:
        return self.link_map.relations_to(row.entity)

    def unnamed_relations_to(self, row: RelatedRow) -> list[Relation]:
        """Returns the relations by which fields whose names mean no entity could point to a row."""
        relations = self.link_map.relations_by_value(row.entity)
        return [each for each in relations if not is_small_number(row.value(each.target_field))]

    async def likeliest_first(
        self, rows: list[RelatedRow], relations_to: Callable[[RelatedRow], list[Relation]]
    ) -> list[ChildQuery]:
        """Returns the queries for the children of some rows, in the order of their entities."""
        ranks = {entity: rank for rank, entity in enumerate(self.likeliest)}
        return sorted(await self.children.queries(rows, relations_to), key=lambda query: ranks[query.entity])

    async def children_of(self, queries: list[ChildQuery]) -> list[RelatedRow]:
        """Returns the rows that some queries give, without adding them. What is cut or undecided is a gap."""
        found = []
        for query, children in zip(queries, await self.children.read(queries, self._limit), strict=True):
            if children is not None:
                self.report_gaps(query, children)
                found += children.rows
        return found

    def report_gaps(self, query: ChildQuery, children: Children) -> None:
        """Tells the call what an answer leaves undecided, and whether it was cut."""
        if undecided := [row for row in children.undecided if not self._is_found_otherwise(row)]:
            self._report_undecided(undecided)
        if children.is_cut:
            parent = query.parents[0].entity
            self._reader.report_cut(query.entity, self._limit(query), f"are related to {parent.name}")

    def _is_found_otherwise(self, row: RelatedRow) -> bool:
        return (row.entity, row.key) in self.found

    def _limit(self, query: ChildQuery) -> int:
        return self.limit_for(len(query.parents))

    def limit_for(self, parents: int) -> int:
        """Returns how many children one query may give for so many parents."""
        return self._max_rows * min(parents, _MAX_SHARES)

    def tell_apart(self, rows: Sequence[RelatedRow], namesakes: Sequence[EntityRow]) -> None:
        """Gives some rows the `scope` that tells them from the others with their code."""
        if len(namesakes) > 1 and len({row.entity for row in namesakes}) == 1:
            scope = self.link_map.distinguishing_fields(namesakes)
            for row in rows:
                row.scope = scope

    def _is_first(self, code: str, relation: Relation) -> bool:
        is_first = (code, relation) not in self._told
        self._told.add((code, relation))
        return is_first

    def _report_several(self, link: Link, row: RelatedRow, candidates: list[RelatedRow]) -> None:
        self.tell_apart(candidates, candidates)
        self.undecided += candidates
        if self._is_first("several_parents", link.relation):
            text = (
                f"{row} points to {len(candidates)} rows by {link.relation}, and nothing says which it means, so none "
                f"is followed: {listed(candidates)}."
            )
            current_call.get().add_gap(Gap("several_parents", text))

    def _report_undecided(self, children: list[RelatedRow]) -> None:
        self.undecided += children
        first = children[0]
        assert first.relation
        if self._is_first("children_undecided", first.relation):
            text = (
                f"Left out, since nothing says whether they point to this {first.relation.target.name} or to another "
                f"row, by {first.relation}: {listed(children)}. The profile's `relations` setting can say."
            )
            current_call.get().add_gap(Gap("children_undecided", text))

    def _report_unknown_types(self, row: RelatedRow) -> None:
        for typed in self.link_map.unknown_types(row):
            if row.kind == "child" and row.relation and row.relation.field == typed.field:
                continue
            value = clip(str(row.value(typed.type_field)), 80)
            text = (
                f"{row.entity.name}.{typed.field.name} was not followed where {typed.type_field.name} is {value!r}, "
                "which names no entity. The profile's `relations` setting can say which it means."
            )
            current_call.get().add_gap(Gap("type_unknown", text))


def listed(rows: Sequence[RelatedRow]) -> str:
    """Names the first few rows, and counts the rest."""
    names = "; ".join(map(str, rows[:_MAX_NAMED]))
    if len(rows) > _MAX_NAMED:
        return f"{names}; and {len(rows) - _MAX_NAMED} more"
    return names


def _leads_back(link: Link, row: RelatedRow) -> bool:
    return row.kind == "child" and link.relation == row.relation


def _has_number_for_key(row: RelatedRow) -> bool:
    return row.own.key is not None and link_kind(row.own.key) is Kind.INTEGER
