"""Reads a whole table that may change meanwhile, so that no row is repeated and none is lost.

The rows go to a store page by page, so memory stays flat, and a read that was stopped can resume.
"""

from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq import build
from wmsdiag.linq.tables import IDENTIFIER, Table
from wmsdiag.wms.client import Client
from wmsdiag.wms.network import ReplyTooLarge, is_refusal
from wmsdiag.wms.paging.loop import MAX_OVERLAP, REMEMBERED, PageTally, read_pages

_PAGE_SIZE = 1000

# Takes what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], Awaitable[None]]


class TableRead(NamedTuple):
    """How many rows of a table were read."""

    rows: int
    # Why they may not be all. None if they are.
    reason: str | None


@dataclass
class TablePosition:
    """How far one pass through a table has come. It is saved with each page, and holds no value of a row."""

    # key: each page follows the key of the last row.
    # offset: each page overlaps the one before, which shows if rows have moved. For a key that cannot be followed.
    # keyless: as offset, in the order of all the fields.
    method: Literal["key", "offset", "keyless"]
    rows: int = 0
    offset: int = 0
    overlap: int = 0
    has_moved: bool = False


class RowStore(Protocol):
    """Keeps one table's rows in the order that they came, each with an identity that tells it from the others."""

    def position(self) -> TablePosition | None:
        """Returns the position that came with the last rows, or None if the table is to be read from its start."""

    def identity(self, value: object) -> bytes:
        """Returns a digest of a row's key, or of the whole row."""

    def add(self, identities: list[bytes], rows: list[Object], position: TablePosition) -> None: ...

    def last_identities(self, count: int) -> list[bytes]: ...

    def count(self) -> int: ...

    def drop_repeats(self) -> None: ...

    def clear(self) -> None: ...


@dataclass(frozen=True)
class TableRequests:
    """Sends the requests about one table."""

    client: Client
    table: Table
    # Each request is sent inside this, which can give it a timeout of its own.
    step: Callable[[], AbstractContextManager[object]]

    async def page(self, expression: str, *, take: int, skip: int) -> list[Object]:
        with self.step():
            return await self.client.page(expression, take=take, skip=skip, fields=self.table.field_names)

    async def count(self) -> int | None:
        """Returns the tenant's count of the rows, or None with a warning if it will not give one."""
        try:
            with self.step():
                return int(await self.client.scalar(build.count(self.table, ())))
        except RequestError as error:
            if error.endpoint == "token":
                raise
            problem = f"The rows of {self.table.name} could not be checked against their count."
            current_call.get().warn("count_unchecked", f"{problem} {clip(error.message, 200)}")
            return None


async def read_table(requests: TableRequests, store: RowStore, max_rows: int, progress: Progress) -> TableRead:
    """Reads a table into the store, going on from the store's position if it has one."""
    position = store.position()
    if position is None:
        store.clear()
        position = TablePosition("key" if build.key_of(requests.table) else "keyless")
    counted = await requests.count()

    async def report(rows: int) -> None:
        await progress(requests.table.name, rows, counted and min(counted, max_rows))

    while True:
        cursor = _TableCursor(requests, store, position, max_rows, report)
        has_ended = await read_pages(cursor, is_thorough=True, counted=counted)
        position = cursor.position
        if position.method != "keyless":
            store.drop_repeats()
        rows = store.count()
        if rows > max_rows:
            of_all = f" of {counted:,}" if counted else ""
            return _incomplete(max_rows, f"It was cut at the first {max_rows:,}{of_all} rows, by --max-rows.")
        doubt: str | None
        if not has_ended:
            doubt = "The tenant kept giving the same rows, so later ones may be missing."
        elif position.method == "keyless" and position.has_moved:
            doubt = "It has no unique key, and it changed while it was read, so rows may be missing or repeated."
        else:
            doubt = await _shortfall(requests, rows, counted)
        if doubt is None:
            return TableRead(rows, None)
        if position.method != "key":
            return _incomplete(rows, doubt)
        # The tenant may compare keys in another way than it sorts them, so a second pass does without comparing.
        position = TablePosition("offset")


def _incomplete(rows: int, reason: str) -> TableRead:
    """Adds the gap without a warning, because a dump and a comparison each show the reason in their own way."""
    current_call.get().add_gap(Gap("table_partial", keeps_total=True))
    return TableRead(rows, reason)


async def _shortfall(requests: TableRequests, rows: int, before: int | None) -> str | None:
    """Returns a sentence if the tenant gave fewer rows than it counts. `before` is its count before the read."""
    if before is None or rows >= before:
        return None
    after = await requests.count()
    if after is None:
        after = before
    # Rows that come and go meanwhile explain a shortfall of their own size.
    if min(before, after) - rows <= abs(after - before):
        return None
    return f"The tenant counts {after:,} rows, but gave only {rows:,}."


class _TableCursor:
    """Makes one pass through a table, and falls back to a weaker method where the tenant or the key requires it."""

    def __init__(
        self,
        requests: TableRequests,
        store: RowStore,
        position: TablePosition,
        max_rows: int,
        report: Callable[[int], Awaitable[None]],
    ) -> None:
        self.position = position
        self._requests = requests
        self._table = requests.table
        self._store = store
        self._max_rows = max_rows
        self._report = report
        self._key = build.key_of(self._table)
        self._page_size = _PAGE_SIZE
        self._recent = deque(store.last_identities(min(position.rows, REMEMBERED)), maxlen=REMEMBERED)
        # A resumed pass does not know the last row's key, and finds it again by its offset.
        self._last_key: list[Any] | None = None
        self._has_followed_key = False

    @property
    def count(self) -> int:
        return self.position.rows

    @property
    def wants_more(self) -> bool:
        # One row beyond the limit shows whether the limit cuts the table.
        return self.count <= self._max_rows

    async def read_page(self) -> PageTally | None:
        await self._report(self.count)
        try:
            if self.position.method == "key" and self._last_key is not None:
                return await self._read_after(self._last_key)
            return await self._read_at_offset()
        except RequestError as error:
            if not isinstance(error.__cause__, ReplyTooLarge) or self._wanted < 10 * MAX_OVERLAP:
                raise
            self._page_size = self._wanted // 5
            return None

    @property
    def _wanted(self) -> int:
        return min(self._page_size, self._max_rows + 1 - self.count)

    async def _read_after(self, key: list[Any]) -> PageTally | None:
        asked = self._wanted
        try:
            page = await self._requests.page(build.rows_after(self._table, key), take=asked, skip=0)
        except ToolError as error:
            # Either the key has no literal, or the tenant cannot compare it.
            is_refused = isinstance(error, RequestError) and is_refusal(error) and not self._has_followed_key
            if not is_refused and error.code != "invalid_argument":
                raise
            self.position.method = "offset"
            current_call.get().warn(
                "read_by_offset",
                f"{self._table.name} was read by offset, as its key could not be followed. {clip(error.message, 200)}",
            )
            return None
        self._has_followed_key = True
        return self._keep_new(page, self._identities(page), self.position.offset, asked, overlap=0)

    async def _read_at_offset(self) -> PageTally | None:
        position = self.position
        start = max(position.offset - position.overlap, 0)
        overlap = position.offset - start
        asked = self._wanted + overlap
        page = await self._requests.page(self._ordered_rows(), take=asked, skip=start)
        identities = self._identities(page)
        if overlap and identities[:overlap] != list(self._recent)[-overlap:]:
            position.has_moved = True
            if start and set(identities).isdisjoint(self._recent):
                return self._step_back(len(page))
        if position.method == "keyless" and not position.has_moved:
            # Rows that are alike are still different rows.
            new = page[overlap:]
            self._add(new, identities[overlap:], start, len(page))
            return PageTally(asked, len(page), len(new), overlap)
        return self._keep_new(page, identities, start, asked, overlap)

    def _step_back(self, page_size: int) -> PageTally:
        """Moves to an earlier offset, because rows before this page were deleted and unread ones slipped past it."""
        distance = max(page_size, len(self._recent) // 2, 1)
        self.position.offset = max(self.position.offset - distance, 0)
        # The page counts as wasted, and must not be taken for the last one even if it is short or empty.
        return PageTally(asked=0, given=max(page_size, 1), new=0)

    def _keep_new(
        self, page: list[Object], identities: list[bytes], start: int, asked: int, overlap: int
    ) -> PageTally | None:
        """Adds the rows that have not come before. `start` is the page's offset."""
        if self.position.method != "keyless" and len(set(identities)) < len(identities):
            # What passes for the key is not unique, so the pass starts again without it.
            self._store.clear()
            self._recent.clear()
            self.position = TablePosition("keyless")
            return None
        recent = set(self._recent)
        new_rows = []
        new_identities = []
        for row, identity in zip(page, identities, strict=True):
            if identity not in recent:
                new_rows.append(row)
                new_identities.append(identity)
        if page:
            self._last_key = self._key_in(page[-1])
        self._add(new_rows, new_identities, start, len(page))
        return PageTally(asked, len(page), len(new_rows), overlap)

    def _add(self, rows: list[Object], identities: list[bytes], start: int, page_size: int) -> None:
        self._recent += identities
        self.position.rows += len(rows)
        if page_size:
            self.position.offset = start + page_size
            self.position.overlap = min(page_size // 2, MAX_OVERLAP)
        self._store.add(identities, rows, self.position)

    def _ordered_rows(self) -> str:
        order = self._key
        if self.position.method == "keyless":
            order = build.sortable_fields(self._table)
        return build.rows(self._table, (), [field.name for field in order if IDENTIFIER.fullmatch(field.name)])

    def _key_in(self, row: Object) -> list[Any]:
        return [member(row, field.name) for field in self._key]

    def _identities(self, page: list[Object]) -> list[bytes]:
        if self.position.method == "keyless":
            return [self._store.identity(row) for row in page]
        return [self._store.identity(self._key_in(row)) for row in page]
