"""Reads many entities within a budget of requests, and keeps account of all that it did not read."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.network import MAX_AT_ONCE

T = TypeVar("T")

OVER_BUDGET = "Less likely, and past the limit on requests"
_GAVE_UP = "Not asked, after other requests had failed"
_FAILED = "A request failed"
_NO_FIELDS = "Its fields are not known"
_NOT_IN_DUMP = "Not in the dump"
# A tenant that is in trouble is not asked again and again.
_MAX_FAILURES = 6
_MAX_DOCUMENTS = 25


class Query(NamedTuple):
    """Asks for some rows of an entity."""

    entity: Entity
    # Without an order.
    expression: str
    limit: int


class Rows(NamedTuple):
    """The newest rows that a query selects."""

    rows: list[Object]
    is_cut: bool


def time_field(table: Table) -> Field | None:
    """The field that most likely says when a row came to be: the first date that every row has, or else any."""
    dates = [each for each in table.fields if kind_of(each.data_type) in (Kind.DATE, Kind.MOMENT)]
    usable = [each for each in dates if IDENTIFIER.fullmatch(each.name)]
    return min(usable, key=lambda each: not each.required, default=None)


class Reader:
    """What it sends depends only on what it is asked and answered, never on caches or on which reply comes first."""

    def __init__(self, catalog: Catalog, client: Client, max_tables: int, max_queries: int) -> None:
        self.tables: dict[Entity, Table] = {}
        # Why something was not asked of an entity.
        self.skipped: dict[Entity, str] = {}
        self.failures: list[RequestError] = []
        self._absences: list[ToolError] = []
        self._catalog = catalog
        self._client = client
        self._tables_left = max_tables
        self._queries_left = max_queries

    @property
    def is_dump(self) -> bool:
        """Whether a dump has answered, which needs no sparing. Its replies say so, and so a replay does the same."""
        return current_call.get().has_read_dump

    @property
    def has_gaps(self) -> bool:
        """Whether a request failed, or a query was not answered."""
        return bool(self.failures) or any(each in self.tables for each in self.skipped)

    def raise_first_error(self) -> None:
        """Raises the first failure, or else the first absence from a dump, if there was one."""
        if errors := [*self.failures, *self._absences]:
            raise errors[0]

    async def load(self, entities: Iterable[Entity]) -> None:
        """Adds the entities' fields to `tables`."""
        wanted = [each for each in dict.fromkeys(entities) if each not in self.tables and each not in self.skipped]
        allowed = wanted if self.is_dump else wanted[: self._tables_left]
        self._tables_left -= len(allowed)
        self.skipped |= dict.fromkeys(wanted[len(allowed) :], OVER_BUDGET)
        tables = await self._each(allowed, lambda index: self._catalog.table(allowed[index]))
        for entity, table in zip(allowed, tables, strict=True):
            if table and table.fields:
                self.tables[entity] = table
            elif table:
                self.skipped[entity] = _NO_FIELDS

    async def read(self, queries: Sequence[Query]) -> list[Rows | None]:
        """The answer to each query, or None, with the reason in `skipped`."""
        allowed: list[Query] = []
        for query in queries:
            if self.skipped.get(query.entity) == _NOT_IN_DUMP:
                continue
            if self.is_dump or len(allowed) < self._queries_left:
                allowed.append(query)
            else:
                self.skipped.setdefault(query.entity, OVER_BUDGET)
                current_call.get().warn(
                    "query_limit", "The limit on queries was reached. Lower depth, or name the entity."
                )
        self._queries_left -= len(allowed)
        answers = await self._each([each.entity for each in allowed], lambda index: self._rows(allowed[index]))
        by_query = dict(zip(allowed, answers, strict=True))
        return [by_query.get(query) for query in queries]

    async def search(self, text: str) -> list[Object]:
        """The first documents of the tenant's search index, which many a tenant has not got."""
        if len(self.failures) >= _MAX_FAILURES:
            return []
        try:
            documents = await self._client.search(text, take=_MAX_DOCUMENTS, skip=0)
        except RequestError as error:
            if error.endpoint == "token":
                raise
            current_call.get().warn(
                "index_failed", f"The search index could not say where else to look: {clip(error.message, 200)}"
            )
            return []
        return documents

    async def _rows(self, query: Query) -> Rows:
        table = self.tables[query.entity]
        time = time_field(table)
        expression = query.expression + build.ordering(table, [f"{time.name} desc"] if time else [])
        rows = await self._client.rows(expression, take=query.limit + 1, fields=table.field_names)
        return Rows(rows[: query.limit], len(rows) > query.limit)

    async def _each(self, entities: Sequence[Entity], ask: Callable[[int], Awaitable[T]]) -> list[T | None]:
        """Asks about each entity by its index, a few at a time."""
        answers: list[T | None] = []
        while len(answers) < len(entities) and len(self.failures) < _MAX_FAILURES:
            batch = range(len(entities))[len(answers) : len(answers) + MAX_AT_ONCE]
            await current_call.get().progress(f"Reading {entities[batch[0]].name}")
            outcomes = await asyncio.gather(*map(ask, batch), return_exceptions=True)
            for index, outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, BaseException):
                    self._skip(entities[index], outcome)
                    answers.append(None)
                else:
                    answers.append(outcome)
        for entity in entities[len(answers) :]:
            self.skipped.setdefault(entity, _GAVE_UP)
            answers.append(None)
        return answers

    def _skip(self, entity: Entity, error: BaseException) -> None:
        """Notes an error that concerns only this entity, and raises any other."""
        if isinstance(error, ToolError) and error.code == "not_in_dump":
            self.skipped[entity] = _NOT_IN_DUMP
            self._absences.append(error)
            current_call.get().warn(
                "not_in_dump", "Some entities are not in the dump, so rows may be missing: see not_searched."
            )
        elif isinstance(error, RequestError) and error.endpoint != "token":
            self.skipped[entity] = _FAILED
            self.failures.append(error)
            current_call.get().warn("entity_unread", f"{entity.name} could not be read: {clip(error.message, 200)}")
        else:
            raise error
