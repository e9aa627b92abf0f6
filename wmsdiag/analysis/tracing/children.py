"""Reads the rows that point to some rows, and to no other that shares their code."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader, NewestRows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.linq import build
from wmsdiag.linq.build import AnyOf, Condition
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import EntityRow, Link, LinkMap, LinkResolver, Relation, comparable, is_distinctive, row_keys

_PARENTS_PER_QUERY = 50
# Where other rows' children have filled an answer, so many rows are read to find the right ones.
_MAX_SIFTED = 500


class Way(NamedTuple):
    """One way in which rows may point to a parent."""

    parent: RelatedRow
    relation: Relation
    conditions: list[Condition]


class ChildQuery(NamedTuple):
    """Asks one entity for the children of some rows."""

    entity: Entity
    ways: list[Way]

    @property
    def parents(self) -> list[RelatedRow]:
        return list(dict.fromkeys(way.parent for way in self.ways))

    def only_for(self, parents: Sequence[RelatedRow]) -> "ChildQuery":
        return ChildQuery(self.entity, [way for way in self.ways if way.parent in parents])


class Children(NamedTuple):
    """The answer to a query, the newest first."""

    rows: list[RelatedRow]
    # The rows that may point to the parent, or to another that nothing tells from it.
    undecided: list[RelatedRow]
    is_cut: bool


class ChildReader:
    """Builds the queries for children, and has the resolver confirm each row that they give."""

    def __init__(self, reader: EntityReader, link_map: LinkMap, resolver: LinkResolver) -> None:
        self._reader = reader
        self._map = link_map
        self._resolver = resolver

    async def queries(
        self, parents: Sequence[RelatedRow], relations_to: Callable[[RelatedRow], Iterable[Relation]]
    ) -> list[ChildQuery]:
        """Returns the queries for each parent's children by the relations that are given for it."""
        ways = []
        for parent in parents:
            for relation in relations_to(parent):
                if filters := self._map.pointing_to(relation, parent):
                    ways.append(Way(parent, relation, list(filters)))
        narrowing = await self._resolver.narrowing([(way.relation, way.parent) for way in ways])
        for way, conditions in zip(ways, narrowing, strict=True):
            way.conditions.extend(conditions)

        by_source: dict[Entity, list[Way]] = {}
        for way in ways:
            by_source.setdefault(way.relation.source, []).append(way)
        queries = []
        for source, from_source in by_source.items():
            whole = ChildQuery(source, from_source)
            for start in range(0, len(whole.parents), _PARENTS_PER_QUERY):
                queries.append(whole.only_for(whole.parents[start : start + _PARENTS_PER_QUERY]))
        return queries

    async def read(self, queries: Sequence[ChildQuery], limit: Callable[[ChildQuery], int]) -> list[Children | None]:
        """Returns the answer to each query, or None where the reader has the reason why there is none."""
        answers = await self._reader.read([self._expressed(query, limit(query)) for query in queries])
        found: list[Children | None] = []
        for query, answer in zip(queries, answers, strict=True):
            if answer is None:
                found.append(None)
            else:
                found.append(await self._enough(query, answer, limit(query)))
        return found

    def _expressed(self, query: ChildQuery, limit: int) -> EntityQuery:
        table = self._map.tables[query.entity]
        expression = build.filtered(table, [AnyOf([way.conditions for way in query.ways])])
        return EntityQuery(query.entity, expression, limit, within_window=True)

    async def _enough(self, query: ChildQuery, answer: NewestRows, limit: int) -> Children:
        """Returns the children in an answer, and reads further if other rows took their room."""
        children = await self._confirmed(query, answer)
        if answer.surplus is None or limit >= _MAX_SIFTED:
            return children
        # The row that shows the answer to be cut may itself be another's child.
        if len(children.rows) == limit and (await self._confirmed(query, NewestRows([answer.surplus]))).rows:
            return children
        [wider] = await self._reader.read([self._expressed(query, _MAX_SIFTED)])
        if wider is None:
            return children
        rows, undecided, is_cut = await self._confirmed(query, wider)
        return Children(rows[:limit], undecided, is_cut or len(rows) > limit)

    async def _confirmed(self, query: ChildQuery, answer: NewestRows) -> Children:
        own = self._map.own_fields(query.entity)
        ways: dict[Relation, dict[str, list[Way]]] = {}
        for way in query.ways:
            value = comparable(way.parent.value(way.relation.target_field))
            ways.setdefault(way.relation, {}).setdefault(value, []).append(way)

        undecided: dict[str, RelatedRow] = {}
        claims: list[tuple[Link, RelatedRow]] = []
        for values, key in zip(answer.rows, row_keys(own.table, answer.rows), strict=True):
            row = EntityRow(query.entity, values)
            for relation, by_value in ways.items():
                for way in by_value.get(comparable(row.value(relation.field)), []):
                    child = RelatedRow(query.entity, values, own, key, "child", relation, way.parent)
                    if link := self._map.link_by(relation, row):
                        claims.append((link, child))
                    elif self._map.may_point_by(relation, row):
                        undecided.setdefault(key, child)

        confirmed: dict[str, RelatedRow] = {}
        meanings = await self._resolver.resolve([link for link, _ in claims])
        for (link, child), meant in zip(claims, meanings, strict=True):
            assert child.origin
            # The parent's table could not be read, or the child is of a warehouse or an owner that has no such row.
            if not meant:
                undecided.setdefault(child.key, child)
            elif child.origin.key not in row_keys(child.origin.table, [each.values for each in meant]):
                continue
            elif len(meant) == 1 and (not link.relation.is_by_value or is_distinctive(link.values[-1])):
                confirmed.setdefault(child.key, child)
            else:
                undecided.setdefault(child.key, child)
        in_doubt = [child for key, child in undecided.items() if key not in confirmed]
        return Children(list(confirmed.values()), in_doubt, answer.is_cut)
