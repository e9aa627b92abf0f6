"""Reads a range of a list into memory by Skip and Take."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from wmsdiag.base.calls import Gap, child_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import clip
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.paging.loop import PAST_ANY_END, PageTally, read_pages
from wmsdiag.wms.replies import Reply

T = TypeVar("T")

_UNORDERED = Gap(
    "unordered_pages",
    "The tenant caps its pages, and rows with no order may repeat or be missed from one page to the next. "
    "End the expression in an OrderBy that leaves no ties.",
)
_MOVED = Gap(
    "rows_moved",
    "The tenant caps its pages, and the rows changed between two of them, so some may be missing. Ask again.",
)


@dataclass(frozen=True)
class TenantPage(Generic[T]):
    """The items of one reply."""

    items: list[T]
    reply: Reply
    # How many items the whole list has, if the reply says so.
    stated_total: int | None = None
    # True if it is known that no item follows.
    is_last: bool = False


# Takes how many items to skip and how many to take, and sends one request.
PageReader = Callable[[int, int], Awaitable[TenantPage[T]]]
# Asks for the length of the list.
LengthReader = Callable[[], Awaitable[int]]


class ItemsRead(list[T]):
    """The items that a reader got, with what it knows to be missing from them.

    The reader has added the same gaps to the current call, so a tool's result shows them whatever the tool does.
    """

    def __init__(self, items: Iterable[T], gaps: Iterable[Gap], stated_total: int | None = None) -> None:
        super().__init__(items)
        self.gaps = tuple(gaps)
        self.stated_total = stated_total


async def read_range(
    read_page: PageReader[T],
    *,
    skip: int,
    take: int,
    is_ordered: bool,
    page_size: int | None = None,
    count: LengthReader | None = None,
) -> ItemsRead[T]:
    """Reads `take` items from `skip` on, or fewer if the list ends. No request asks for more than `page_size`.

    If the tenant states a total, only one page is read: the total tells the caller whether more follow. `count` asks
    for the length of the list, which shows its end where the tenant will give no second page.
    """
    cursor = _RangeCursor(read_page, count, skip, take, page_size or take, is_ordered)
    with child_call() as child:
        if await read_pages(cursor) or await _length(count) == skip + cursor.count:
            if cursor.has_moved:
                child.add_gap(_MOVED if is_ordered else _UNORDERED)
        else:
            text = (
                f"More may follow these {cursor.count:,}, since a tenant may cap a page at any size and this one "
                f"gave no next page. {cursor.obstacle}"
            ).strip()
            child.add_gap(Gap("page_repeated", text))
    return ItemsRead(cursor.items, child.gaps, cursor.stated_total)


async def _length(count: LengthReader | None) -> int | None:
    """Returns the length of the list, or None if the tenant will not tell it."""
    if count is None:
        return None
    try:
        return await count()
    except RequestError as error:
        if not is_refusal(error):
            raise
        return None


class _RangeCursor(Generic[T]):
    """Asks for what is still missing of a range, one request at a time."""

    def __init__(
        self,
        read_page: PageReader[T],
        count: LengthReader | None,
        skip: int,
        take: int,
        page_size: int,
        is_ordered: bool,
    ) -> None:
        self.items: list[T] = []
        self.stated_total: int | None = None
        # True if the pages were seen not to fit together.
        self.has_moved = False
        # Why the tenant gave no next page, as a sentence.
        self.obstacle = ""
        self._read_page = read_page
        self._count = count
        self._skip = skip
        self._take = take
        self._page_size = page_size
        self._is_ordered = is_ordered
        self._previous: list[T] = []
        self._longest_page = 0
        self._has_ended = False
        self._is_capped = False
        self._obeys_skip = False

    @property
    def count(self) -> int:
        return len(self.items)

    @property
    def wants_more(self) -> bool:
        return self.count < self._take and not self._has_ended

    async def read_page(self) -> PageTally:
        # After a capped page, it asks for the rest of that page.
        asked = min(self._take - self.count, self._page_size - self.count % self._page_size)
        try:
            page = await self._read_page(self._skip + self.count, asked)
            if repetition := await self._repetition(page.items):
                self.obstacle = f"{repetition}: run `wmsdiag doctor`."
                return PageTally(asked, len(page.items), new=0, is_copy=True)
            new = await self._new_among(page.items)
        except RequestError as error:
            if not self.items or not is_refusal(error):
                raise
            self.obstacle = clip(error.message, 300)
            return PageTally(asked, given=0, new=0, is_copy=True)
        self.items += new
        # What came twice still took a place in the list.
        self._skip += len(page.items) - len(new)
        self.stated_total = page.stated_total
        self._has_ended = page.is_last or page.stated_total is not None
        self._previous = page.items
        self._longest_page = max(self._longest_page, len(page.items))
        return PageTally(asked, len(page.items), len(new))

    async def _repetition(self, items: list[T]) -> str | None:
        """Says why a page came again. Returns None if it is new, or if its items really are like those before them."""
        if not items or items != self._previous[: len(items)]:
            return None
        if not self._obeys_skip:
            beyond = await self._read_page(PAST_ANY_END, 1)
            if beyond.items:
                return "It ignores Skip"
            self._obeys_skip = True
        if await self._really_follow(items):
            return None
        return "It seems to repeat a page"

    async def _really_follow(self, items: list[T]) -> bool:
        """Returns whether a request of another shape shows too that these items come next."""
        position = self._skip + self.count
        across_seam = [self.items[-1], *items][: self._longest_page]
        if len(across_seam) > 1:
            again = await self._read_page(position - 1, len(across_seam))
            return list(map(_as_grouped, again.items)) == list(map(_as_grouped, across_seam))
        # A page of one item cannot reach across the seam.
        length = await _length(self._count)
        return length is not None and position < length

    async def _new_among(self, items: list[T]) -> list[T]:
        """Returns the items to keep of a page, and notes whether it fails to fit the pages before it."""
        if items and self.count % self._page_size:
            self._is_capped = True
        if not self._is_ordered:
            # As many different items as the list has places are all of it, in whatever order they came.
            self.has_moved = self.has_moved or any(item in self.items for item in items)
            return items
        if self._is_capped and not self.has_moved:
            # If an earlier item was added or removed before this page came, the last one has left its place.
            last = await self._read_page(self._skip + self.count - 1, 1)
            self.has_moved = list(map(_as_grouped, last.items)) != [_as_grouped(self.items[-1])]
        if self.has_moved:
            return [item for item in items if item not in self.items]
        return items


def _as_grouped(item: object) -> object:
    """A database that ignores case or trailing spaces may show another spelling of a group's key each time."""
    if isinstance(item, dict):
        return {name: _as_grouped(value) for name, value in item.items()}
    if isinstance(item, str):
        return item.rstrip(" ").casefold()
    return item
