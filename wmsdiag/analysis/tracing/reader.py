"""Reads many entities within a budget of requests, and keeps account of all that it did not read."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from wmsdiag.base.calls import Gap, aside, current_call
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
_QUERY_LIMIT = Gap("query_limit", "The limit on queries was reached. Lower depth, or name the entity.")
_ENTITIES_NOT_DUMPED = Gap(
    "not_in_dump", "Some entities are not in the dump, so rows may be missing: see not_searched."
)


class EntityQuery(NamedTuple):
    """Asks for some rows of an entity."""

    entity: Entity
    # It has no order, since the reader adds one.
    expression: str
    limit: int


class NewestRows(NamedTuple):
    """The newest rows that a query selects."""

    rows: list[Object]
    is_cut: bool


def time_field(table: Table) -> Field | None:
    """Guesses which field says when a row was created: the first required date, or else the first date."""
    dates = [each for each in table.fields if kind_of(each.data_type) in (Kind.DATE, Kind.MOMENT)]
    usable = [each for each in dates if IDENTIFIER.fullmatch(each.name)]
    return min(usable, key=lambda each: not each.required, default=None)


class EntityReader:
    """Loads entities' fields and runs queries on them, up to a number of each.

    The requests that it sends never depend on caches or on which reply comes first, so a recording always replays.
    """

    def __init__(self, catalog: Catalog, client: Client, max_tables: int, max_queries: int) -> None:
        self.tables: dict[Entity, Table] = {}
        # For each entity that was left out of some question: the reason.
        self.skipped: dict[Entity, str] = {}
        self.failures: list[RequestError] = []
        self._absences: list[ToolError] = []
        self._catalog = catalog
        self._client = client
        self._tables_left = max_tables
        self._queries_left = max_queries

    @property
    def is_dump(self) -> bool:
        """True if the data comes from a dump, where requests cost the tenant nothing. It is true in a replay too."""
        return current_call.get().has_read_dump

    def report_cut(self, entity: Entity, limit: int, how: str) -> None:
        """Adds the gap for an entity that has more rows than `limit`. `how` says what those rows have in common."""
        time = time_field(self.tables[entity])
        which = f"the latest by {time.name}" if time else "the first"
        text = f"Over {limit} rows of {entity.name} {how}. Only {which} were read."
        current_call.get().add_gap(Gap("rows_cut", text))

    def raise_first_error(self) -> None:
        """Raises the first failure, or else the first absence from a dump, if there was one."""
        if errors := [*self.failures, *self._absences]:
            raise errors[0]

    async def load(self, entities: Iterable[Entity]) -> None:
        """Adds the entities' fields to `tables`."""
        wanted = [each for each in dict.fromkeys(entities) if each not in self.tables and each not in self.skipped]
        allowed = wanted
        if not self.is_dump:
            allowed = wanted[: self._tables_left]
        self._tables_left -= len(allowed)
        self.skipped |= dict.fromkeys(wanted[len(allowed) :], OVER_BUDGET)
        tables = await self._each(allowed, lambda index: self._catalog.table(allowed[index]))
        for entity, table in zip(allowed, tables, strict=True):
            if table and table.fields:
                self.tables[entity] = table
            elif table:
                self.skipped[entity] = _NO_FIELDS

    async def read(self, queries: Sequence[EntityQuery]) -> list[NewestRows | None]:
        """Returns the answer to each query. Where that is None, `skipped` has the reason."""
        allowed: list[EntityQuery] = []
        for query in queries:
            if self.skipped.get(query.entity) == _NOT_IN_DUMP:
                continue
            if self.is_dump or len(allowed) < self._queries_left:
                allowed.append(query)
            else:
                self.skipped.setdefault(query.entity, OVER_BUDGET)
                current_call.get().add_gap(_QUERY_LIMIT)
        self._queries_left -= len(allowed)
        answers = await self._each([each.entity for each in allowed], lambda index: self._rows(allowed[index]))
        by_query = dict(zip(allowed, answers, strict=True))
        return [by_query.get(query) for query in queries]

    async def search(self, text: str) -> list[Object]:
        """Returns the first documents that the search index finds, or none if the tenant has no working index."""
        if len(self.failures) >= _MAX_FAILURES:
            return []
        try:
            # The index only says where to look, so what it lacks is not missing from the trace.
            with aside():
                documents = await self._client.search(text, take=_MAX_DOCUMENTS, skip=0)
        except RequestError as error:
            if error.endpoint == "token":
                raise
            current_call.get().warn(
                "index_failed", f"The search index could not say where else to look: {clip(error.message, 200)}"
            )
            return []
        return documents

    async def _rows(self, query: EntityQuery) -> NewestRows:
        table = self.tables[query.entity]
        order = []
        if time := time_field(table):
            order.append(f"{time.name} desc")
        expression = query.expression + build.ordering(table, order)
        rows = await self._client.rows(expression, take=query.limit + 1, fields=table.field_names)
        return NewestRows(rows[: query.limit], len(rows) > query.limit)

    async def _each(self, entities: Sequence[Entity], ask: Callable[[int], Awaitable[T]]) -> list[T | None]:
        """Asks about each entity by its index, a few at a time."""
        answers: list[T | None] = []
        while len(answers) < len(entities) and len(self.failures) < _MAX_FAILURES:
            batch = range(len(answers), min(len(answers) + MAX_AT_ONCE, len(entities)))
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
            current_call.get().add_gap(_ENTITIES_NOT_DUMPED)
        elif isinstance(error, RequestError) and error.endpoint != "token":
            self.skipped[entity] = _FAILED
            self.failures.append(error)
            text = f"{entity.name} could not be read: {clip(error.message, 200)}"
            current_call.get().add_gap(Gap("entity_unread", text))
        else:
            raise error
