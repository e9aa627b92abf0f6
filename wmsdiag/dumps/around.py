"""Finds the rows around some codes: enough for the questions that follow an incident, and not the whole warehouse."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from wmsdiag.analysis.tracing.codes import fits, identity
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.analysis.tracing.reader import Query, Reader
from wmsdiag.analysis.tracing.related import Related, related_rows
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.dumps.source import Source, is_refusal
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations

DEPTH = 3
MAX_RELATED_ROWS = 500
# A parent with more rows than this in some entity is shared, and none of those are taken.
MAX_NEIGHBOURS = 20
# For each code: one budget for its own links, and one for its neighbours.
_MAX_QUERIES = 120
_MAX_VALUES = 100


class Around(NamedTuple):
    """The distinct rows of each entity, and whether a code was not found or the tenant refused a query."""

    rows: dict[Entity, list[Object]]
    has_failed: bool


async def rows_around(
    source: Source, tables: dict[Entity, Table], codes: Sequence[str], since: str | None, until: str | None
) -> Around:
    found: dict[Entity, dict[str, Object]] = {}
    failures: list[RequestError] = []
    is_code_missing = False
    for code in codes:
        with source.step():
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
    source: Source, tables: dict[Entity, Table], code: str, window: Object, failures: list[RequestError]
) -> list[tuple[Entity, Object]]:
    """Adds the requests that fail to `failures`."""

    async def search(**limits: Any) -> Related:
        related = await related_rows(source.catalog, source.client, code, max_rows=MAX_RELATED_ROWS, **limits)
        failures.extend(related.failures)
        _stop_if_unanswered(failures)
        return related

    # Every entity's fields are known by now, so links are looked for in all. Only finding the code is costly.
    starts = (await search(depth=0)).rows
    if not starts:
        starts = (await search(depth=0, likeliest=len(tables), max_queries=len(tables) + _MAX_QUERIES)).rows
    own = [(row.entity, row.values) for row in starts]
    parents: list[tuple[Entity, Object]] = []
    for entity in dict.fromkeys(row.entity for row in starts):
        limits = {"likeliest": len(tables), "max_queries": _MAX_QUERIES, **window}
        for row in (await search(entity=entity, depth=DEPTH, **limits)).rows:
            rows = parents if row.kind == "parent" else own
            rows.append((row.entity, row.values))
    if not parents:
        return own
    neighbourhood = _Neighbourhood(source, tables)
    neighbours = await neighbourhood.children(parents, leaving_out={entity for entity, _ in own})
    neighbours += await neighbourhood.parents(neighbours)
    failures += neighbourhood.reader.failures
    return [*own, *parents, *neighbours]


class _Neighbourhood:
    """Goes one link beyond the related rows, to what a person asks about next: the stock of an order's product."""

    def __init__(self, source: Source, tables: dict[Entity, Table]) -> None:
        self._client = source.client
        self.reader = Reader(source.catalog, source.client, 0, _MAX_QUERIES)
        self.reader.tables.update(tables)
        ranks = {entity: rank for rank, entity in enumerate(by_likelihood(list(tables)))}
        relations = Relations(list(tables), source.profile.relations).among(tables)
        self._relations = sorted(relations, key=lambda each: ranks[each.source])

    async def children(
        self, parents: list[tuple[Entity, Object]], leaving_out: set[Entity]
    ) -> list[tuple[Entity, Object]]:
        """The rows that point to these, where they are few. Other orders' lines are of an entity to leave out."""
        entities = [each for each in dict.fromkeys(entity for entity, _ in parents) if await self._is_large(each)]
        wanted: dict[tuple[Entity, Entity], list[tuple[Field, Any]]] = {}
        for relation in self._relations:
            if relation.target in entities and relation.source not in leaving_out:
                values = _values(parents, relation.target, relation.target_field)
                wanted.setdefault((relation.source, relation.target), []).extend(_links(relation.field, values))
        lookups = [(entity, links, MAX_NEIGHBOURS) for (entity, _), links in wanted.items()]
        return await self._read(lookups, budget=_MAX_QUERIES // 2)

    async def parents(self, rows: list[tuple[Entity, Object]]) -> list[tuple[Entity, Object]]:
        wanted: dict[Entity, list[tuple[Field, Any]]] = {}
        for relation in self._relations:
            values = _values(rows, relation.source, relation.field)
            wanted.setdefault(relation.target, []).extend(_links(relation.target_field, values))
        lookups = [(entity, links, _MAX_VALUES) for entity, links in wanted.items()]
        return await self._read(lookups, budget=_MAX_QUERIES // 2)

    async def _is_large(self, entity: Entity) -> bool:
        """The rows of a small table, such as warehouses or container types, are each shared by everything."""
        await current_call.get().progress(f"Reading {entity.name}")
        rows = await self._client.rows(build.source(entity.table_name), take=MAX_NEIGHBOURS + 1)
        return len(rows) > MAX_NEIGHBOURS

    async def _read(
        self, lookups: Iterable[tuple[Entity, list[tuple[Field, Any]], int]], budget: int
    ) -> list[tuple[Entity, Object]]:
        queries = [
            Query(entity, build.rows_with_any(self.reader.tables[entity], _distinct(links)), limit)
            for entity, links, limit in lookups
            if links
        ][:budget]
        answers = await self.reader.read(queries)
        whole = [(query, answer) for query, answer in zip(queries, answers, strict=True) if answer]
        return [(query.entity, row) for query, answer in whole if not answer.is_cut for row in answer.rows]


def _values(rows: list[tuple[Entity, Object]], entity: Entity, field: Field) -> list[Any]:
    return [member(values, field.name) for each, values in rows if each == entity]


def _links(field: Field, values: list[Any]) -> list[tuple[Field, Any]]:
    return [(field, value) for value in values if fits(field, value)]


def _distinct(links: list[tuple[Field, Any]]) -> list[tuple[Field, Any]]:
    return list(dict.fromkeys(links))[:_MAX_VALUES]


def _stop_if_unanswered(failures: list[RequestError]) -> None:
    for error in failures:
        if not is_refusal(error):
            raise error
