"""Reads a list into memory by Skip and Take: either a range of it, or all of it."""

from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from wmsdiag.base.calls import Gap, child_call, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.tasks import gathered
from wmsdiag.wms.network import MAX_AT_ONCE
from wmsdiag.wms.paging.loop import MIN_CAP, PageTally, read_pages
from wmsdiag.wms.replies import Reply

T = TypeVar("T")

_UNORDERED = Gap(
    "unordered_pages",
    "The tenant caps its pages, and rows with no order may repeat or be missed from one page to the next. "
    "End the expression in an OrderBy that leaves no ties.",
)


@dataclass(frozen=True)
class TenantPage(Generic[T]):
    """The items of one reply."""

    items: list[T]
    reply: Reply
    # How many items the whole list has, if the reply says so.
    stated_total: int | None = None


# Takes how many items to skip and how many to take, and sends one request.
PageReader = Callable[[int, int], Awaitable[TenantPage[T]]]


class ItemsRead(list[T]):
    """The items that a reader got, with what it knows to be missing from them.

    The reader has added the same gaps to the current call, so a tool's result shows them whatever the tool does.
    """

    def __init__(self, items: Iterable[T], gaps: Iterable[Gap], stated_total: int | None = None) -> None:
        super().__init__(items)
        self.gaps = tuple(gaps)
        self.stated_total = stated_total


async def read_range(
    read_page: PageReader[T], *, skip: int, take: int, is_ordered: bool, page_size: int | None = None
) -> ItemsRead[T]:
    """Reads `take` items from `skip` on, or fewer if the list ends. No request asks for more than `page_size`.

    If the tenant states a total, only one page is read: the total tells the caller whether more follow.
    """
    cursor = _RangeCursor(read_page, skip, take, page_size or take, is_ordered)
    with child_call() as child:
        if not await read_pages(cursor, is_thorough=False):
            child.add_gap(_UNORDERED)
    return ItemsRead(cursor.items, child.gaps, cursor.stated_total)


async def read_everything(
    read_page: PageReader[T], *, page_size: int, identity: Callable[[T], Hashable], kind: str
) -> ItemsRead[T]:
    """Reads all the elements of one kind, each once, from a tenant that promises no order.

    Raises unexpected_response if the tenant keeps repeating its pages.
    """
    cursor = _ReadAheadCursor(read_page, page_size, identity, kind)
    with child_call() as child:
        if not await read_pages(cursor, is_thorough=True):
            raise cursor.repetition()
        items = cursor.items
        if len(items) < cursor.listed:
            # Within one page the order cannot change, if the tenant will give one that large.
            with suppress(RequestError):
                whole = await read_page(0, cursor.listed + page_size)
                items = _distinct([*items, *whole.items], identity)
        if len(items) < cursor.listed:
            text = (
                f"{cursor.listed - len(items)} of the {cursor.listed} {kind} elements are missing: the tenant's order "
                "changes between pages, so some came twice and others never. One that is not found may still exist."
            )
            child.add_gap(Gap("elements_missing", text))
    return ItemsRead(items, child.gaps)


def _distinct(items: list[T], identity: Callable[[T], Hashable]) -> list[T]:
    by_identity: dict[Hashable, T] = {}
    for item in items:
        by_identity.setdefault(identity(item), item)
    return list(by_identity.values())


class _RangeCursor(Generic[T]):
    """Asks for what is still missing of a range, one request at a time."""

    def __init__(self, read_page: PageReader[T], skip: int, take: int, page_size: int, is_ordered: bool) -> None:
        self.items: list[T] = []
        self.stated_total: int | None = None
        self._read_page = read_page
        self._skip = skip
        self._take = take
        self._page_size = page_size
        self._is_ordered = is_ordered
        self._previous: list[T] = []

    @property
    def count(self) -> int:
        return len(self.items)

    @property
    def wants_more(self) -> bool:
        return self.count < self._take and self.stated_total is None

    async def read_page(self) -> PageTally:
        # After a capped page, it asks for the rest of that page.
        asked = min(self._take - self.count, self._page_size - self.count % self._page_size)
        page = await self._read_page(self._skip + self.count, asked)
        given = len(page.items)
        if given and self.items and not self._is_ordered:
            # Without an order, Skip is only a parameter of the request, which the tenant may ignore.
            if given >= MIN_CAP and page.items == self._previous[:given]:
                return PageTally(asked, given, new=0, is_copy=True)
            current_call.get().add_gap(_UNORDERED)
        self.items += page.items
        self.stated_total = page.stated_total
        self._previous = page.items
        return PageTally(asked, given, new=given)


class _ReadAheadCursor(Generic[T]):
    """Asks for several pages at once while they come in one size, and leaves out what an earlier page had."""

    wants_more = True

    def __init__(self, read_page: PageReader[T], page_size: int, identity: Callable[[T], Hashable], kind: str) -> None:
        self.items: list[T] = []
        # How many items the pages held, with repeats.
        self.listed = 0
        self._read_page = read_page
        self._page_size = page_size
        self._identity = identity
        self._kind = kind
        self._seen: set[Hashable] = set()
        # The identities on each page so far.
        self._pages: list[list[Hashable]] = []
        self._ahead: deque[TenantPage[T]] = deque()
        self._expected_size = page_size
        self._at_once = 1

    @property
    def count(self) -> int:
        return len(self.items)

    async def read_page(self) -> PageTally:
        if not self._ahead:
            await self._read_ahead()
        self._latest = self._ahead.popleft()
        items = self._latest.items
        if len(items) == self._expected_size:
            self._at_once = MAX_AT_ONCE
        else:
            # The pages after this one were asked for at the wrong offsets.
            self._ahead.clear()
            self._expected_size = len(items)
            self._at_once = 1

        identities = [self._identity(item) for item in items]
        is_copy = identities in self._pages
        # Two items that are alike on one page are the tenant's own data, so both are kept.
        new = [item for item, identity in zip(items, identities, strict=True) if identity not in self._seen]
        self._pages.append(identities)
        self._seen.update(identities)
        self.items += new
        self.listed += len(items)
        return PageTally(self._page_size, len(items), len(new), is_copy=is_copy)

    def repetition(self) -> RequestError:
        """Returns the error for a tenant that repeats its pages, which shows the latest request and its reply."""
        reply = self._latest.reply
        which = "its first page" if self._pages[-1] == self._pages[0] else "a page"
        advice = f"Set the order of skip and take in endpoints.{reply.sent.endpoint.name}.body."
        return reply.unexpected(f"repeats {which}", advice)

    async def _read_ahead(self) -> None:
        if self.listed:
            await current_call.get().progress(f"{self._kind}: {self.listed} elements loaded")
        skips = [self.listed + self._expected_size * index for index in range(self._at_once)]
        self._ahead += await gathered(self._read_page(skip, self._page_size) for skip in skips)
