"""One entity while it is being checked, with its share of the queries."""

from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from datetime import datetime
from typing import Any, TypeVar

from wmsdiag.analysis.checks.model import MAX_EXAMPLES, Finding
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import LinkMap

T = TypeVar("T")

_MAX_LINKED_CODES = 3


class OutOfQueriesError(Exception):
    """Raised when an entity has had its share of the queries."""


class Inspection:
    """All that a check has of one entity. Its checks run one after another, and send their queries through it."""

    def __init__(
        self, entity: Entity, link_map: LinkMap, client: Client, now: Callable[[], datetime], max_queries: float
    ) -> None:
        self.entity = entity
        self.table = link_map.tables[entity]
        self.link_map = link_map
        self.client = client
        # What time it is for the tenant.
        self.now = now
        self.queries_sent = 0
        # What the check that is running has left out: a field, the reason, and the error if a request failed.
        self.skipped: list[tuple[Field, str, ToolError | None]] = []
        self._max_queries = max_queries
        self._shared: Cache[Any] = Cache(now=lambda: 0)

    async def rows(self, expression: str, *, take: int) -> list[Object]:
        self.count_query()
        return await self.client.rows(expression, take=take)

    async def scalar(self, expression: str) -> Any:
        self.count_query()
        return await self.client.scalar(expression)

    def count_query(self) -> None:
        """Takes one query from the entity's share. Call it before using `client` directly."""
        if self.queries_sent >= self._max_queries:
            raise OutOfQueriesError
        self.queries_sent += 1

    async def shared(self, read: Callable[["Inspection"], Coroutine[Any, Any, T]]) -> T:
        """Reads something once for all the checks. Each of them also gets the gaps of that read."""
        value: T = await self._shared.get(read, lambda: read(self))
        return value

    async def row_count(self) -> int:
        return await self.shared(_count_rows)

    def skip(self, field: Field, reason: str, error: ToolError | None = None) -> None:
        """Names a field in `not_checked`."""
        self.skipped.append((field, reason, error))

    @property
    def naming_fields(self) -> list[Field]:
        """The fields by which people know a row: its code, or else its key."""
        return list(self.link_map.identity(self.entity).code) or build.key_of(self.table)

    def example(self, row: Object, *fields: Field) -> Object:
        """Cuts a row down to what names it and the fields that show the trouble."""
        return {field.name: member(row, field.name) for field in (*self.naming_fields, *fields)}

    async def examples(self, expression: str, count: int, *fields: Field) -> list[Object]:
        """Reads the first of the `count` rows that an expression selects, each as an `example`."""
        return self.as_examples(await self.first_rows(expression, min(count, MAX_EXAMPLES)), *fields)

    async def first_rows(self, expression: str, take: int) -> list[Object]:
        """Reads whole rows from an expression that ends in `build.ordering`."""
        self.count_query()
        return await self.client.rows(expression, take=take, optional=build.tie_breakers(self.table))

    def as_examples(self, rows: Sequence[Object], *fields: Field) -> list[Object]:
        # A row without a code, such as one of stock, is known by the codes that it points to.
        if not self.link_map.identity(self.entity).code:
            links = self.link_map.relations_from(self.entity)
            codes = [each.field for each in links if each.target_field in self.link_map.own_fields(each.target).codes]
            fields = (*fields, *codes[:_MAX_LINKED_CODES])
        return [self.example(row, *fields) for row in rows]


# It yields each finding as soon as it has it, so that none is lost if a later query fails or is past the limit.
RowCheck = Callable[[Inspection], AsyncIterator[Finding]]


async def _count_rows(inspection: Inspection) -> int:
    count: int = await inspection.scalar(build.count(inspection.table, ()))
    return count
