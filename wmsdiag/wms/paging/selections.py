"""Reads a few fields of all the rows that meet some conditions, a page at a time, and keeps none of them."""

from collections.abc import Callable, Sequence
from typing import Any

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.linq import build, subqueries
from wmsdiag.linq.build import Condition
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.client import Client
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.paging.loop import PAST_ANY_END, PageTally, read_pages
from wmsdiag.wms.paging.table_requests import as_part_of_the_whole

_PAGE_ROWS = 5000

# Takes one page, as a list of values for each field.
PageKeeper = Callable[[list[list[Any]]], None]


async def read_selection(
    client: Client,
    table: Table,
    conditions: Sequence[Condition],
    fields: Sequence[Field],
    keep: PageKeeper,
    *,
    counted: int,
) -> None:
    """Gives every row to `keep`, or adds a gap that says why some may be missing. `counted` is the tenant's count."""
    cursor = _SelectionCursor(client, table, conditions, fields, keep, counted)
    try:
        doubt = await _doubt_after_reading(cursor)
    except RequestError as error:
        if not cursor.count:
            raise
        doubt = clip(error.message, 300)
    if doubt:
        text = f"{cursor.count:,} rows of {table.name} were read, and may not be all. {doubt}"
        current_call.get().add_gap(Gap("rows_missing", text))


async def _doubt_after_reading(cursor: "_SelectionCursor") -> str | None:
    if not await read_pages(cursor):
        return "The tenant kept giving the same rows: run `wmsdiag doctor`."
    before = cursor.counted
    after = await cursor.count_again()
    if before == after == cursor.count:
        return None
    # Rows that come and go shift every later offset, but no key.
    has_reached_the_end = cursor.wants_more
    if has_reached_the_end and cursor.is_by_key and min(before, after) <= cursor.count <= max(before, after):
        return None
    return f"The tenant counted {before:,} before and {after:,} after. Ask again when it is quieter, or take a dump."


class _SelectionCursor:
    """Asks for the rows after the last key. It goes by offset if there is no key, or the tenant cannot compare it."""

    def __init__(
        self,
        client: Client,
        table: Table,
        conditions: Sequence[Condition],
        fields: Sequence[Field],
        keep: PageKeeper,
        counted: int,
    ) -> None:
        self.count = 0
        self.counted = counted
        self._client = client
        self._table = table
        self._conditions = conditions
        self._keep = keep
        self._key = build.key_of(table)
        self._fields = [*fields, *self._key]
        self._kept = len(fields)
        self.is_by_key = bool(self._key)
        # What identifies each row of the latest page: its key, or else all that was read of it.
        self._latest: list[tuple[Any, ...]] = []

    @property
    def wants_more(self) -> bool:
        # A tenant that goes round in circles would never end.
        return self.count <= self.counted + _PAGE_ROWS

    async def count_again(self) -> int:
        return int(await self._client.scalar(build.count(self._table, self._conditions)))

    async def read_page(self) -> PageTally | None:
        try:
            columns = await self._next_columns()
        except ToolError as error:
            is_passing = isinstance(error, RequestError) and not is_refusal(error)
            if is_passing or not (self.is_by_key and self._latest):
                raise
            self.is_by_key = False
            return None
        identities = list(zip(*(columns[self._kept :] or columns), strict=True))
        if await self._repeats(identities):
            return PageTally(_PAGE_ROWS, len(identities), new=0, is_copy=True)
        self._keep(columns[: self._kept])
        self._latest = identities
        self.count += len(identities)
        await current_call.get().progress(f"{self._table.name}: {self.count:,} of {self.counted:,} rows read")
        return PageTally(_PAGE_ROWS, len(identities), new=len(identities))

    async def _repeats(self, identities: list[tuple[Any, ...]]) -> bool:
        if self._key:
            return not set(self._latest).isdisjoint(identities)
        if not identities or identities != self._latest:
            return False
        # The rows may really be alike.
        return bool(await self._client.page(build.rows(self._table, self._conditions, ()), take=1, skip=PAST_ANY_END))

    async def _next_columns(self) -> list[list[Any]]:
        selection = build.rows(self._table, self._conditions, ())
        skip = self.count
        if self.is_by_key and self._latest:
            selection = build.rows_after(self._table, self._latest[-1], self._conditions)
            skip = 0
        names = [f"Field{index}" for index in range(len(self._fields))]
        with as_part_of_the_whole():
            expression = build.only_columns(selection, self._fields)
            rows = await self._client.page(expression, take=_PAGE_ROWS, skip=skip, fields=names)
        return [subqueries.values_in(rows, name) for name in names]
