"""One pass through a table that may change meanwhile, from its first row to its last.

The rows go to a store page by page, so memory stays flat, and a pass that was stopped can resume.
"""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq import build
from wmsdiag.wms.network import ReplyTooLarge, is_refusal
from wmsdiag.wms.paging.loop import MAX_OVERLAP, PAST_ANY_END, REMEMBERED, PageTally, read_pages
from wmsdiag.wms.paging.table_requests import Direction, TableRequests

_PAGE_SIZE = 1000
# How often a pass reads on in vain, because the table has a last row that it has not seen.
_MAX_ENDINGS = 4
_CHECKS_OF_ORDER = 4
# A table that grows with every request never gives an empty page. Its last row is asked for again now and then,
# since it may have been deleted. If the tenant names none, the pass gives up.
_PAGES_BETWEEN_GOALS = 10
_MAX_PAGES_WITHOUT_GOAL = 200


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
    # True if a page did not overlap the one before, as pages of one row cannot. Rows may have moved unseen there.
    has_blind_seam: bool = False
    # How many pages brought rows.
    pages: int = 0
    # The same for two passes that read the same rows.
    checksum: int = 0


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


class TablePass:
    """The cursor of one pass. It falls back to a weaker method where the tenant or the key requires it."""

    def __init__(
        self,
        requests: TableRequests,
        store: RowStore,
        position: TablePosition,
        *,
        max_rows: int,
        counted: int | None,
        report: Callable[[int], Awaitable[None]],
    ) -> None:
        self.position = position
        self._requests = requests
        self._table = requests.table
        self._store = store
        self._max_rows = max_rows
        self._counted = counted
        self._report = report
        self._key = build.key_of(self._table)
        self._page_size = _PAGE_SIZE
        self._recent = deque(store.last_identities(min(position.rows, REMEMBERED)), maxlen=REMEMBERED)
        self.is_key_declared = any(field.is_key for field in self._key)
        # The key that the next page follows. A resumed pass does not know it, and finds it again by its offset.
        self._last_key: list[Any] | None = None
        # How many rows of the latest page come after that key.
        self._key_overlap = 0
        self._has_followed_key = False
        # Unread rows that have been the table's last during the pass. Any row after one of them is newer than the pass.
        self._goals: set[bytes] = set()
        self._reached_goal: bytes | None = None
        # Rows may be alike or share their `Id`, so the pass goes on from its goal until another row comes, or none.
        self._is_past_goal = False
        self._late_pages = 0
        self._obeys_skip = False

    @property
    def count(self) -> int:
        return self.position.rows

    @property
    def wants_more(self) -> bool:
        # One row beyond the limit shows whether the limit cuts the table.
        return self.count <= self._max_rows and not self._is_past_goal

    @property
    def has_reached_last_row(self) -> bool:
        """True once it has come to a row that the tenant called its last, which also shows that the tenant sorts."""
        return self._reached_goal is not None

    @property
    def is_one_page(self) -> bool:
        """True if one page had as many rows as the tenant counted. A page shows the table at one moment."""
        return self.position.pages <= 1 and self.count == self._counted

    async def run(self) -> bool:
        """Reads to the table's last row or to the limit. Returns False if the tenant would not let it get there."""
        fruitless = 0
        while fruitless < _MAX_ENDINGS:
            before = self.count
            if not await read_pages(self):
                return False
            if self.wants_more and not self.is_one_page:
                # Even an empty page may only be a bad moment of the server.
                self._goals.clear()
                await self._find_goal()
            if not self._goals or not self.wants_more:
                return True
            fruitless = fruitless + 1 if self.count == before else 0
            # Pages may have become too short for their overlap.
            if self.position.overlap > 1:
                self.position.overlap = 1
            elif fruitless == _MAX_ENDINGS - 1:
                self.position.overlap = 0
        return False

    async def was_sorted(self) -> bool:
        """Returns whether the tenant keeps to its order. One that does not may once name the right last row by luck."""
        if not self.has_reached_last_row:
            return False
        firsts = set()
        lasts = set()
        for _ in range(_CHECKS_OF_ORDER):
            firsts.add(await self._identity_at_end("asc"))
            lasts.add(await self._identity_at_end("desc"))
        if not all(map(self._was_read_last, lasts.intersection(self._recent))):
            return False
        # A table may gain a row with every request, but not at both its ends.
        return len(firsts.difference(self._recent)) <= 1 or len(lasts.difference(self._recent)) <= 1

    async def read_page(self) -> PageTally | None:
        await self._report(self.count)
        try:
            if self.position.method == "key" and self._last_key is not None:
                page = await self._read_after(self._last_key)
            else:
                page = await self._read_at_offset()
        except RequestError as error:
            if not isinstance(error.__cause__, ReplyTooLarge) or self._wanted == 1:
                raise
            self._page_size = max(self._wanted // 5, 1)
            return None
        if page is None or not self._shows_growth(page):
            return page
        if self._late_pages % _PAGES_BETWEEN_GOALS == 0 and not self.has_reached_last_row:
            await self._find_goal()
        self._is_past_goal = self.has_reached_last_row and not page.new
        self._late_pages += 1
        is_lost = not self._goals and not self.has_reached_last_row
        return page._replace(is_copy=is_lost and self._late_pages > _MAX_PAGES_WITHOUT_GOAL)

    def _shows_growth(self, page: PageTally) -> bool:
        """Returns whether the pass has more rows than were counted, or rows were pushed back onto this page."""
        if not self.wants_more or self.position.pages < 2 or page.is_copy:
            return False
        if page.new:
            return self.count > (self._counted or 0)
        return page.given > page.overlap > 0

    async def _find_goal(self) -> None:
        """Asks for the table's last row, which becomes a goal unless the pass has read it already."""
        last = await self._identity_at_end("desc")
        if last in self._recent:
            self._reached_goal = last if self._was_read_last(last) else None
        elif last is not None:
            self._goals.add(last)

    async def _identity_at_end(self, direction: Direction) -> bytes | None:
        rows = await self._requests.first_row(direction, is_keyless=self.position.method == "keyless")
        return self._identities(rows)[0] if rows else None

    def _was_read_last(self, identity: bytes | None) -> bool:
        # Many of the last rows may have been deleted since they were read.
        tail = 1 + len(self._recent) // 4
        return identity in list(self._recent)[-tail:]

    @property
    def _wanted(self) -> int:
        return min(self._page_size, self._max_rows + 1 - self.count)

    async def _read_after(self, key: list[Any]) -> PageTally | None:
        overlap = self._key_overlap
        asked = self._wanted + overlap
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
        if not self.is_key_declared and not overlap:
            self.position.has_blind_seam = True
        tally = self._keep_new(page, self._identities(page), self.position.offset - overlap, asked, overlap)
        if tally and tally.new + overlap < tally.given:
            # No row follows itself, so the tenant compares keys in another way than it sorts them.
            return tally._replace(is_copy=True)
        return tally

    async def _read_at_offset(self) -> PageTally | None:
        position = self.position
        start = max(position.offset - position.overlap, 0)
        overlap = position.offset - start
        asked = self._wanted + overlap
        page = await self._requests.page_at(start, asked, is_keyless=position.method == "keyless")
        identities = self._identities(page)
        if start and not overlap:
            position.has_blind_seam = True
        if start and await self._is_copy(identities):
            return PageTally(asked, len(page), new=0, is_copy=True)
        expected = list(self._recent)[-overlap:] if overlap else []
        if 0 < len(page) < overlap and identities == expected[: len(page)]:
            return PageTally(asked, len(page), new=0, overlap=overlap)
        if identities[:overlap] != expected:
            position.has_moved = True
            if start and set(identities).isdisjoint(self._recent):
                return self._step_back(len(page))
        if position.method == "keyless" and not position.has_moved:
            # Rows that are alike are still different rows.
            new = page[overlap:]
            self._add(new, identities[overlap:], start, len(page))
            return PageTally(asked, len(page), len(new), overlap)
        return self._keep_new(page, identities, start, asked, overlap)

    async def _is_copy(self, identities: list[bytes]) -> bool:
        """Returns whether a page holds only the latest rows again because the tenant ignores Skip."""
        if self._obeys_skip or len(identities) <= self.position.overlap:
            return False
        if identities != list(self._recent)[-len(identities) :]:
            return False
        self._obeys_skip = await self._requests.has_at_most(PAST_ANY_END, is_keyless=self.position.method == "keyless")
        return not self._obeys_skip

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
            self._goals.clear()
            self._reached_goal = None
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
            # An `Id` that is not the declared key may repeat. Asking for the last row again brings any that share it.
            self._key_overlap = 0 if self.is_key_declared or len(page) == 1 else 1
            self._last_key = self._key_in(page[-1 - self._key_overlap])
        self._add(new_rows, new_identities, start, len(page))
        return PageTally(asked, len(page), len(new_rows), overlap)

    def _add(self, rows: list[Object], identities: list[bytes], start: int, page_size: int) -> None:
        self._recent += identities
        self.position.rows += len(rows)
        self.position.checksum += sum(map(int.from_bytes, identities))
        if page_size:
            self.position.offset = start + page_size
        if rows:
            self.position.pages += 1
            self.position.overlap = min(page_size // 2, MAX_OVERLAP)
        for identity in identities:
            if self._reached_goal not in (None, identity):
                self._is_past_goal = True
            elif identity in self._goals:
                self._reached_goal = identity
        self._store.add(identities, rows, self.position)

    def _key_in(self, row: Object) -> list[Any]:
        return [member(row, field.name) for field in self._key]

    def _identities(self, page: list[Object]) -> list[bytes]:
        if self.position.method == "keyless":
            return [self._store.identity(row) for row in page]
        return [self._store.identity(self._key_in(row)) for row in page]
