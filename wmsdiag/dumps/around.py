"""Finds the rows around some codes: enough for the questions that follow an incident, and not the whole warehouse."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from wmsdiag.analysis.tracing.bearing import is_hub
from wmsdiag.analysis.tracing.children import ChildQuery
from wmsdiag.analysis.tracing.following import LinkFollower
from wmsdiag.analysis.tracing.reader import EntityReader
from wmsdiag.analysis.tracing.related import TraceQuestion, related_rows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import aside, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.windows import window_of
from wmsdiag.dumps.source import DumpSource
from wmsdiag.linq.tables import Table
from wmsdiag.logs.questions import Tail
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.newest import RowTimes
from wmsdiag.wms.relations import EntityRow, Relation, Relations, row_key
from wmsdiag.wms.relations.words import LINE, QUANTITY, STOCK, terms_of

DEPTH = 3
MAX_RELATED_ROWS = 500
# A parent with more rows than this in some entity is shared, and none of those are taken.
MAX_NEIGHBOURS = 20
# The same for stock, which is what a person asks about next.
MAX_STOCK = 500
# For each code, beside one query for each entity in which it is looked for.
_MAX_QUERIES = 400
_MAX_ROWS_PER_QUERY = 2000


class Around(NamedTuple):
    """The distinct rows that were found in each entity."""

    rows: dict[Entity, list[Object]]
    # True if a code was not found, or the tenant refused a query.
    has_failed: bool


async def rows_around(
    source: DumpSource, tables: dict[Entity, Table], codes: Sequence[str], since: str | None, until: str | None
) -> Around:
    window = window_of(Tail(offset=0, limit=0, since=since, until=until), datetime.min, source.profile.zones)
    relations = Relations(list(tables), source.profile.relations)
    found: dict[Entity, dict[str, Object]] = {}
    has_failed = False
    for code in codes:
        times = RowTimes(window, source.profile.zones, source.local_time)
        reader = EntityReader(source.catalog, source.client, times, len(tables) + _MAX_QUERIES)
        reader.tables.update(tables)
        # A dump marks these tables as partial in any case, so the rows that a search leaves out are only warned of.
        with source.step(), aside():
            rows = await _around(reader, relations, code)
        _stop_if_unanswered(reader.failures)
        if not rows:
            current_call.get().warn(
                "code_not_found", f"No row was found with the code {clip(code, 80)!r}, so none is kept for it."
            )
        has_failed = has_failed or not rows or bool(reader.failures)
        for row in rows:
            key = row.key if isinstance(row, RelatedRow) else row_key(tables[row.entity], row.values)
            found.setdefault(row.entity, {})[key] = row.values
    return Around({entity: list(rows.values()) for entity, rows in found.items()}, has_failed)


async def _around(reader: EntityReader, relations: Relations, code: str) -> list[EntityRow]:
    question = TraceQuestion(code, depth=DEPTH, max_rows=MAX_RELATED_ROWS, max_lookups=len(reader.tables))
    related = await related_rows(reader, relations, question)
    _stop_if_unanswered(reader.failures)
    follower = related.follower
    neighbours = await _Neighbourhood(follower, relations, related.rows).read()
    parents = await follower.parents_of(neighbours)
    # With the other rows that share a code, a trace of the dump decides as one of the tenant does.
    return [*related.rows, *neighbours, *parents, *follower.undecided, *follower.resolver.rows_read]


class _Neighbourhood:
    """Goes one link beyond the related rows, to what a person asks about next: the stock of an order's products."""

    def __init__(self, follower: LinkFollower, relations: Relations, rows: list[RelatedRow]) -> None:
        self._follower = follower
        self._names = relations.names
        self._parents = [row for row in rows if row.kind == "parent" and not is_hub(follower.link_map, row.entity)]
        self._own_entities = {row.entity for row in rows if row.kind not in ("parent", "bearing")}

    async def read(self) -> list[RelatedRow]:
        """Returns the rows that point to each parent, from each entity that has few of them."""
        queries = await self._follower.children.queries(self._parents, self._wanted_relations)
        queries.sort(key=lambda query: (not self._is_stock(query.entity), self._follower.likeliest.index(query.entity)))
        found = []
        while queries:
            answers = await self._follower.children.read(queries, self._limit)
            crowded = []
            for query, children in zip(queries, answers, strict=True):
                if children is None:
                    continue
                if not children.is_cut:
                    found += self._of_unshared_parents(query, [*children.rows, *children.undecided])
                elif len(query.parents) > 1:
                    # One parent's many rows must not cost the others theirs.
                    crowded += [query.only_for([parent]) for parent in query.parents]
                else:
                    self._report_left_out(query.entity, query.parents[0])
            queries = crowded
        return found

    def _is_stock(self, entity: Entity) -> bool:
        """Returns True for an entity that is named like stock, or has a quantity and is neither a line nor a move."""
        name = self._names.bare_name(entity)
        if not STOCK.isdisjoint(name):
            return True
        if entity in self._own_entities or not LINE.isdisjoint(name):
            return False
        link_map = self._follower.link_map
        is_move = any(relation.direction for relation in link_map.relations_from(entity))
        has_quantity = any(not QUANTITY.isdisjoint(terms_of(each)) for each in link_map.tables[entity].field_names)
        return has_quantity and not is_move

    def _wanted_relations(self, parent: RelatedRow) -> list[Relation]:
        """Leaves out the entities of the code's own rows, so that a product does not bring other orders' lines."""
        relations = self._follower.link_map.relations_to(parent.entity)
        return [each for each in relations if each.source not in self._own_entities or self._is_stock(each.source)]

    def _per_parent(self, entity: Entity) -> int:
        return MAX_STOCK if self._is_stock(entity) else MAX_NEIGHBOURS

    def _limit(self, query: ChildQuery) -> int:
        return min(self._per_parent(query.entity) * len(query.parents), _MAX_ROWS_PER_QUERY)

    def _of_unshared_parents(self, query: ChildQuery, rows: list[RelatedRow]) -> list[RelatedRow]:
        counts = Counter(row.origin for row in rows)
        shared = [parent for parent in query.parents if counts[parent] > self._per_parent(query.entity)]
        for parent in shared:
            self._report_left_out(query.entity, parent)
        return [row for row in rows if row.origin not in shared]

    def _report_left_out(self, entity: Entity, parent: RelatedRow) -> None:
        if self._is_stock(entity):
            text = (
                f"Over {MAX_STOCK} rows of {entity.name} point to one {parent.entity.name}, and are left out. "
                f"`--entity {entity.name}` takes the whole table."
            )
            current_call.get().warn("neighbours_left_out", text)


def _stop_if_unanswered(failures: list[RequestError]) -> None:
    """Raises any failure that may pass, such as a timeout. That stops the dump, which can then be resumed."""
    for error in failures:
        if not is_refusal(error):
            raise error
