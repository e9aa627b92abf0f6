"""Reads many entities within a budget of requests, and keeps account of all that it did not read."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from wmsdiag.base.calls import Gap, aside, child_call, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.date_filters import in_rows_time
from wmsdiag.wms.enumerations import read_filtered
from wmsdiag.wms.network import MAX_AT_ONCE
from wmsdiag.wms.newest import RowTimes
from wmsdiag.wms.relations import Lookup, Relations, has_repeats

T = TypeVar("T")

OVER_BUDGET = "Less likely, and past the limit on requests"
FIELDS_UNKNOWN = "Its fields are not known"
# The result names them itself.
NOT_SEARCHED = Gap("not_searched")
_GAVE_UP = "Not asked, after other requests had failed"
_FAILED = "A request failed"
_NOT_IN_DUMP = "Not in the dump"
# A tenant that is in trouble is not asked again and again.
_MAX_FAILURES = 6
# Where the Metadata API fails, each of these costs a query.
_MAX_LOADED = 54
# The fields of so many entities are read even if the Metadata API fails.
_ESSENTIAL = 38
_MAX_SURVEYED = 1000
# A lookup of several codes may give this many rows for each, and any lookup ten times as many.
_ROWS_PER_CODE = 50
_MAX_DOCUMENTS = 25
_QUERY_LIMIT = Gap("query_limit", "The limit on queries was reached. Lower depth, or name the entity.")
# The catalogue has warned of it.
_FIELDS_INFERRED = Gap("fields_inferred")
_ENTITIES_NOT_DUMPED = Gap(
    "not_in_dump", "Some entities are not in the dump, so rows may be missing: see not_searched."
)


class EntityQuery(NamedTuple):
    """Asks for the newest rows of an entity that an expression selects."""

    entity: Entity
    # It has no order, since the reader adds one.
    expression: str
    limit: int
    # True if the call's window chooses among too many rows.
    within_window: bool = False
    # The caller's own, which the rows must pass too.
    filters: tuple[Filter, ...] = ()


class NewestRows(NamedTuple):
    """The newest rows that a query selects."""

    rows: list[Object]
    # The row that follows them, if they are cut.
    surplus: Object | None = None

    @property
    def is_cut(self) -> bool:
        return self.surplus is not None


class EntityReader:
    """Loads entities' fields and runs queries on them, up to a number of each.

    The requests that it sends never depend on caches or on which reply comes first, so a recording always replays.
    """

    def __init__(self, catalog: Catalog, client: Client, times: RowTimes, max_queries: int) -> None:
        self.tables: dict[Entity, Table] = {}
        # For each entity that was left out of some question: the reason.
        self.skipped: dict[Entity, str] = {}
        self.failures: list[RequestError] = []
        self._absences: list[ToolError] = []
        self.catalog = catalog
        self.client = client
        self.times = times
        self._loads_left = _MAX_LOADED
        self._queries_left = max_queries

    @property
    def is_dump(self) -> bool:
        """True if the data comes from a dump, where requests cost the tenant nothing. It is true in a replay too."""
        return current_call.get().has_read_dump

    def report_cut(self, entity: Entity, limit: int, how: str) -> None:
        """Adds the gap for an entity that has more rows than `limit`. `how` says what those rows have in common."""
        time = self.times.ordered_by(self.tables[entity])
        which = f"the latest by {time.name}" if time else "the first"
        text = f"Over {limit} rows of {entity.name} {how}. Only {which} were read."
        current_call.get().add_gap(Gap("rows_cut", text))

    def raise_first_error(self) -> None:
        """Raises the first failure, or else the first absence from a dump, if there was one."""
        if errors := [*self.failures, *self._absences]:
            raise errors[0]

    async def load(self, entities: Iterable[Entity]) -> None:
        """Adds the fields of entities that the trace cannot do without. A row shows them if the metadata does not."""
        wanted = self._unread(entities)
        allowed = wanted[: self._loads_left]
        self._loads_left -= len(allowed)
        self.skipped |= dict.fromkeys(wanted[len(allowed) :], OVER_BUDGET)
        tables = await self._each(allowed, lambda index: self._table(allowed[index]))
        for entity, table in zip(allowed, tables, strict=True):
            if table and table.fields:
                self.tables[entity] = table
            elif table:
                self.skipped[entity] = FIELDS_UNKNOWN

    async def load_all(self, likeliest: Sequence[Entity], relations: Relations) -> None:
        """Adds the fields of as many entities as it can, and first those that the profile's `relations` name."""
        await self.load([*relations.configured_entities, *likeliest[:_ESSENTIAL]])
        await self.survey(likeliest)

    async def survey(self, entities: Iterable[Entity], share: float = 1 / 2) -> None:
        """Adds the fields of many entities, from the Metadata API alone, within this share of the call's time."""
        wanted = self._unread(entities)[:_MAX_SURVEYED]
        errors: list[RequestError] = []
        with child_call() as child:
            child.started -= self.client.profile.timeout * (1 - share)
            for start in range(0, len(wanted), MAX_AT_ONCE):
                batch = wanted[start : start + MAX_AT_ONCE]
                await child.progress(f"Reading the fields of {batch[0].name}")
                outcomes = await asyncio.gather(*map(self.catalog.fields, batch), return_exceptions=True)
                for entity, outcome in zip(batch, outcomes, strict=True):
                    if isinstance(outcome, RequestError) and outcome.endpoint != "token":
                        errors.append(outcome)
                    elif isinstance(outcome, BaseException):
                        self._skip(entity, outcome)
                    else:
                        self.tables[entity] = Table(entity.table_name, outcome)
                if len(errors) >= _MAX_FAILURES:
                    break
        if errors:
            text = f"The fields of some entities could not be read: {clip(errors[0].message, 200)}"
            current_call.get().warn("fields_unread", text)

    async def read(self, queries: Sequence[EntityQuery]) -> list[NewestRows | None]:
        """Returns the answer to each query. Where that is None, `skipped` has the reason."""
        return await self.query([each.entity for each in queries], lambda index: self._newest(queries[index]))

    async def look_up(self, lookups: Sequence[Lookup]) -> list[list[Object] | None]:
        """Returns all the rows of each lookup, or None where they could not all be read, which is a gap."""

        async def all_rows(index: int) -> list[Object] | None:
            entity, condition = lookups[index]
            table = self.tables[entity]
            expression = build.rows(table, [condition], ())
            limit = _ROWS_PER_CODE * max(len(condition.alternatives), 10)
            rows = await self.rows(table, expression, limit + 1, build.tie_breakers(table))
            if len(rows) <= limit:
                return rows
            text = f"Over {limit:,} rows of {entity.name} share some codes, so links to them are left out."
            current_call.get().add_gap(Gap("rows_cut", text))
            return None

        return await self.query([each.entity for each in lookups], all_rows)

    async def has_repeats(self, entity: Entity, field: Field) -> bool:
        """Returns True if some rows of an entity are known to have the same value in a field."""
        [answer] = await self.query([entity], lambda _: has_repeats(self.client, self.tables[entity], field))
        return bool(answer)

    async def search(self, text: str) -> list[Object]:
        """Returns the first documents that the search index finds, or none if the tenant has no working index."""
        if len(self.failures) >= _MAX_FAILURES:
            return []
        try:
            # The index only says where to look, so what it lacks is not missing from the trace.
            with aside():
                documents = await self.client.search(text, take=_MAX_DOCUMENTS, skip=0)
        except RequestError as error:
            if error.endpoint == "token":
                raise
            current_call.get().warn(
                "index_failed", f"The search index could not say where else to look: {clip(error.message, 200)}"
            )
            return []
        return documents

    def _unread(self, entities: Iterable[Entity]) -> list[Entity]:
        return [each for each in dict.fromkeys(entities) if each not in self.tables and each not in self.skipped]

    async def _table(self, entity: Entity) -> Table:
        with child_call() as child:
            table = await self.catalog.table(entity)
            if any(warning.code == "metadata_failed" for warning in child.warnings):
                # One row shows no key, and no type of a field that is null in it, so links may be missed.
                child.add_gap(_FIELDS_INFERRED)
        return table

    async def _newest(self, query: EntityQuery) -> NewestRows:
        table = self.tables[query.entity]
        filtered = [table.field(each.field).name for each in query.filters]
        optional = [name for name in table.field_names if name not in filtered]
        selection = query.expression

        async def read_first(conditions: Sequence[Condition]) -> list[Object]:
            nonlocal selection
            conditions = await in_rows_time(self.client, table, conditions)
            selection = build.filtered(table, conditions) + query.expression.removeprefix(build.source(table.name))
            return await self.rows(table, self.times.first_query(table, selection), query.limit + 1, optional)

        rows = await read_filtered(self.client, table, query.filters, read_first)
        is_cut = len(rows) > query.limit
        if is_cut and (second := self.times.second_query(table, selection, rows, within_window=query.within_window)):
            better = await self.rows(table, second.expression, query.limit + 1, optional)
            if second.is_windowed:
                text = f"{query.entity.name} has related rows outside the window that were not read."
                current_call.get().add_gap(Gap("outside_window", text))
                rows = better
            else:
                # Rows without a time fill what room is left.
                rows = better + [row for row in rows if row not in better]
        rows = self.times.newest_first(table, rows)
        return NewestRows(rows[: query.limit], rows[query.limit] if len(rows) > query.limit else None)

    async def rows(self, table: Table, expression: str, take: int, optional: Sequence[str]) -> list[Object]:
        """Reads rows for a function that is given to `query`."""
        with child_call() as child:
            rows = await self.client.rows(expression, take=take, fields=table.field_names, optional=optional)
            for index, gap in enumerate(child.gaps):
                # A field that the tenant cannot query might have led to further rows.
                if gap.code == "field_not_searched":
                    child.gaps[index] = replace(gap, keeps_total=False)
            # The order matters only where it chose among too many rows.
            if len(rows) < take:
                child.warnings = [each for each in child.warnings if each.code != "field_not_sorted"]
        return rows

    async def query(self, entities: Sequence[Entity], ask: Callable[[int], Awaitable[T]]) -> list[T | None]:
        """Sends a query about each entity, by its index, as far as the budget goes."""
        allowed: list[int] = []
        for index, entity in enumerate(entities):
            if self.skipped.get(entity) == _NOT_IN_DUMP:
                continue
            if self.is_dump or len(allowed) < self._queries_left:
                allowed.append(index)
            else:
                self.skipped.setdefault(entity, OVER_BUDGET)
                current_call.get().add_gap(_QUERY_LIMIT)
        self._queries_left -= len(allowed)
        answers = await self._each([entities[index] for index in allowed], lambda place: ask(allowed[place]))
        by_index = dict(zip(allowed, answers, strict=True))
        return [by_index.get(index) for index in range(len(entities))]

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
