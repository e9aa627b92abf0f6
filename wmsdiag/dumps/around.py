"""Finds the rows around some codes: enough for the questions that follow an incident, and not the whole warehouse."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from wmsdiag.analysis.tracing.codes import fits, identity
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader
from wmsdiag.analysis.tracing.related import related_rows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import aside, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.dumps.source import DumpSource
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.relations import Relations

DEPTH = 3
MAX_RELATED_ROWS = 500
# A parent with more rows than this in some entity is shared, and none of those are taken.
MAX_NEIGHBOURS = 20
# For each code: one budget for its own links, and one for its neighbours.
_MAX_QUERIES = 120
_MAX_VALUES = 100


class Around(NamedTuple):
    """The distinct rows that were found in each entity."""

    rows: dict[Entity, list[Object]]
    # True if a code was not found, or the tenant refused a query.
    has_failed: bool


class _FoundRow(NamedTuple):
    """A row and its entity."""

    entity: Entity
    values: Object


# Fields, each with a value to look for in it.
_Wanted = list[tuple[Field, Any]]


async def rows_around(
    source: DumpSource, tables: dict[Entity, Table], codes: Sequence[str], since: str | None, until: str | None
) -> Around:
    found: dict[Entity, dict[str, Object]] = {}
    failures: list[RequestError] = []
    is_code_missing = False
    for code in codes:
        # A dump marks these tables as partial in any case, so the rows that a search leaves out are only warned of.
        with source.step(), aside():
            rows = await _around(source, tables, code, {"since": since, "until": until}, failures)
        _stop_if_unanswered(failures)
        if not rows:
            is_code_missing = True
            current_call.get().warn(
                "code_not_found", f"No row was found with the code {clip(code, 80)!r}, so none is kept for it."
            )
        for entity, values in rows:
            found.setdefault(entity, {})[identity(tables[entity], values)] = values
    return Around({entity: list(rows.values()) for entity, rows in found.items()}, is_code_missing or bool(failures))


async def _around(
    source: DumpSource, tables: dict[Entity, Table], code: str, window: Object, failures: list[RequestError]
) -> list[_FoundRow]:
    """Returns the rows around one code, and adds the requests that fail to `failures`."""

    async def search(**limits: Any) -> list[RelatedRow]:
        related = await related_rows(source.catalog, source.client, code, max_rows=MAX_RELATED_ROWS, **limits)
        failures.extend(related.failures)
        _stop_if_unanswered(failures)
        return related.rows

    # Every entity's fields are known by now, so links are looked for in all. Only finding the code is costly.
    starts = await search(depth=0)
    if not starts:
        starts = await search(depth=0, likeliest=len(tables), max_queries=len(tables) + _MAX_QUERIES)
    own = [_FoundRow(row.entity, row.values) for row in starts]
    parents = []
    for entity in dict.fromkeys(row.entity for row in starts):
        for row in await search(entity=entity, depth=DEPTH, likeliest=len(tables), max_queries=_MAX_QUERIES, **window):
            if row.kind == "parent":
                parents.append(_FoundRow(row.entity, row.values))
            else:
                own.append(_FoundRow(row.entity, row.values))
    if not parents:
        return own
    neighbourhood = _Neighbourhood(source, tables)
    neighbours = await neighbourhood.children(parents, leaving_out={row.entity for row in own})
    neighbours += await neighbourhood.parents(neighbours)
    failures += neighbourhood.reader.failures
    return [*own, *parents, *neighbours]


class _Neighbourhood:
    """Goes one link beyond the related rows, to what a person asks about next: the stock of an order's product."""

    def __init__(self, source: DumpSource, tables: dict[Entity, Table]) -> None:
        self._client = source.client
        self.reader = EntityReader(source.catalog, source.client, 0, _MAX_QUERIES)
        self.reader.tables.update(tables)
        ranks = {entity: rank for rank, entity in enumerate(by_likelihood(list(tables)))}
        relations = Relations(list(tables), source.profile.relations).among(tables)
        self._relations = sorted(relations, key=lambda relation: ranks[relation.source])

    async def children(self, parents: list[_FoundRow], leaving_out: set[Entity]) -> list[_FoundRow]:
        """Returns the rows that point to these parents, from each entity that has few such rows.

        `leaving_out` has the entities of the code's own rows, so that a product does not bring other orders' lines.
        """
        large = []
        for entity in dict.fromkeys(row.entity for row in parents):
            if await self._is_large(entity):
                large.append(entity)
        wanted: dict[tuple[Entity, Entity], _Wanted] = {}
        for relation in self._relations:
            if relation.target in large and relation.source not in leaving_out:
                values = _values(parents, relation.target, relation.target_field)
                wanted.setdefault((relation.source, relation.target), []).extend(_fitting(relation.field, values))
        return await self._read([(source, pairs) for (source, _), pairs in wanted.items()], MAX_NEIGHBOURS)

    async def parents(self, rows: list[_FoundRow]) -> list[_FoundRow]:
        """Returns the rows that these point to."""
        wanted: dict[Entity, _Wanted] = {}
        for relation in self._relations:
            values = _values(rows, relation.source, relation.field)
            wanted.setdefault(relation.target, []).extend(_fitting(relation.target_field, values))
        return await self._read(wanted.items(), _MAX_VALUES)

    async def _is_large(self, entity: Entity) -> bool:
        """Returns False for a small table, such as the warehouses, whose rows nearly everything points to."""
        await current_call.get().progress(f"Reading {entity.name}")
        rows = await self._client.rows(build.source(entity.table_name), take=MAX_NEIGHBOURS + 1)
        return len(rows) > MAX_NEIGHBOURS

    async def _read(self, lookups: Iterable[tuple[Entity, _Wanted]], limit: int) -> list[_FoundRow]:
        """Runs a query for each lookup, and keeps the answers that have at most `limit` rows."""
        queries = []
        for entity, wanted in lookups:
            distinct = list(dict.fromkeys(wanted))[:_MAX_VALUES]
            if distinct:
                queries.append(EntityQuery(entity, build.rows_with_any(self.reader.tables[entity], distinct), limit))
        # Half of the budget is for children, and half for their parents.
        queries = queries[: _MAX_QUERIES // 2]
        found = []
        for query, answer in zip(queries, await self.reader.read(queries), strict=True):
            if answer and not answer.is_cut:
                found += [_FoundRow(query.entity, values) for values in answer.rows]
        return found


def _values(rows: list[_FoundRow], entity: Entity, field: Field) -> list[Any]:
    return [member(row.values, field.name) for row in rows if row.entity == entity]


def _fitting(field: Field, values: list[Any]) -> _Wanted:
    return [(field, value) for value in values if fits(field, value)]


def _stop_if_unanswered(failures: list[RequestError]) -> None:
    """Raises any failure that may pass, such as a timeout. That stops the dump, which can then be resumed."""
    for error in failures:
        if not is_refusal(error):
            raise error
