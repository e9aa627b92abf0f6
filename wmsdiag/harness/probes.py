"""Small queries that `record` sends to learn what a changed reply alone cannot show. No answer to one is stored."""

from contextlib import suppress

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import build, literals
from wmsdiag.linq.tables import Field
from wmsdiag.recording.inference import LAST_PAGE_BELOW
from wmsdiag.recording.queries import TableQuery
from wmsdiag.tools.session import Session
from wmsdiag.wms.paging.loop import PAST_ANY_END
from wmsdiag.wms.rows import rows_of

_SAMPLE_ROWS = 50


class Probes:
    """Asks one tenant. A probe that the tenant cannot run has shown nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # By expression. It is None where the tenant could not run it.
        self._rows: dict[str, list[Object] | None] = {}
        self._counts: dict[str, object] = {}

    async def fields_of(self, table: str) -> list[Field]:
        """Only the metadata can tell a text from an enumeration, so without it no row is judged."""
        catalog = self._session.catalog
        try:
            return list(await catalog.fields(await catalog.resolve(table)))
        except ToolError:
            return []

    async def lists_despite_where(self, table: str) -> bool:
        return bool(await self._first_rows(f"{build.source(table)}.Where(x => false)", 1))

    async def counts_despite_where(self, table: str, *, is_in_count: bool) -> bool:
        calls = "Count(x => false)" if is_in_count else "Where(x => false).Count()"
        expression = f"{build.source(table)}.{calls}"
        if expression not in self._counts:
            self._counts[expression] = await self._count(expression)
        return bool(self._counts[expression])

    async def lists_despite_skip(self, query: TableQuery) -> bool:
        key, _ = query.order[0]
        return bool(await self._first_rows(f"{build.source(query.table)}.OrderBy({key}).Skip({PAST_ANY_END})", 1))

    async def sample(self, query: TableQuery) -> list[Object]:
        """Returns some of the rows that the tenant lets through a query's conditions, with all their fields."""
        return await self._first_rows(_filtered(query), _SAMPLE_ROWS) or []

    async def contradicts_count(self, query: TableQuery, count: int) -> bool:
        """True if the tenant lists more rows than it counts, or ends the list before that many."""
        rows = await self._first_rows(_filtered(query), _SAMPLE_ROWS)
        if rows is None or len(rows) == count or LAST_PAGE_BELOW <= len(rows) < count:
            return False
        # The warehouse may have been at work since the count.
        return await self._count(f"{_filtered(query)}.Count()") == count

    async def gives_where_set(self, query: TableQuery, field: Field) -> bool:
        """True if, among a query's rows, this field is sent whenever it is not null."""
        rows = await self._first_rows(f"{_filtered(query)}.Where(x => x.{literals.name(field.name)} != null)", 1)
        return rows is not None and all(field.name.casefold() in map(str.casefold, columns_of(row)) for row in rows)

    async def _first_rows(self, expression: str, take: int) -> list[Object] | None:
        expression += f".Take({take})"
        if expression not in self._rows:
            self._rows[expression] = None
            with suppress(ToolError):
                reply = await self._session.client.read("query", expression=expression, take=take, skip=0)
                self._rows[expression] = rows_of(reply, reply.items())
        return self._rows[expression]

    async def _count(self, expression: str) -> object:
        try:
            return await self._session.client.scalar(expression)
        except ToolError:
            return None


def columns_of(*rows: Object) -> list[str]:
    """The columns as the tenant sent them. A row has an object among them flattened, as `Product.Code`."""
    return list(dict.fromkeys(name.partition(".")[0] for row in rows for name in row))


def _filtered(query: TableQuery) -> str:
    return build.source(query.table) + "".join(f".Where({each})" for each in query.filters)
