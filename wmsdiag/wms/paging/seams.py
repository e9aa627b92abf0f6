"""Reads a list of any length in pages that overlap, which shows whether its items moved between two of them."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object
from wmsdiag.wms.network import ReplyTooLarge
from wmsdiag.wms.paging.loop import MAX_OVERLAP, PAST_ANY_END, REMEMBERED, PageTally, read_pages

_MOVED = Gap(
    "rows_moved",
    "The rows changed or came in another order while they were read, so some may be missing or repeated. "
    "Ask again, or read them from a dump.",
)
_REPEATED = Gap("page_repeated", "The tenant kept giving the same rows, so some may be missing: run `wmsdiag doctor`.")


class Stretch(NamedTuple):
    """Some consecutive items of a list."""

    items: Sequence[Object]
    # For each item, what tells it from the others.
    identities: Sequence[object]
    has_more: bool
    # True if the identities are keys by which the list is sorted.
    is_in_key_order: bool
    # True if the identities are keys, but the list is sorted by something that an edit can change.
    has_moving_keys: bool = False


# Takes how many items to skip and how many to take.
StretchReader = Callable[[int, int], Awaitable[Stretch]]
Keep = Callable[[Sequence[Object]], None]


async def read_to_end(read: StretchReader, keep: Keep, skip: int, page_size: int, largest_page: int) -> None:
    """Hands each item from `skip` on to `keep`, page by page. It adds a gap if any may be missing or repeated.

    In any order but the key's, each page costs a sort of the whole list, so pages then grow up to `largest_page`.
    """
    cursor = _SeamCursor(read, keep, skip, page_size, largest_page)
    if not await read_pages(cursor):
        current_call.get().add_gap(_REPEATED)


class _SeamCursor:
    """Starts each page with the last items of the one before."""

    def __init__(self, read: StretchReader, keep: Keep, skip: int, page_size: int, largest_page: int) -> None:
        self.count = 0
        self.wants_more = True
        self._read = read
        self._keep = keep
        self._offset = skip
        self._page_size = page_size
        self._largest_page = largest_page
        self._previous: list[int] = []
        self._recent: deque[int] = deque(maxlen=REMEMBERED + largest_page)
        self._moving_keys: set[int] = set()
        self._obeys_skip = False

    async def read_page(self) -> PageTally | None:
        overlap = min(len(self._previous), MAX_OVERLAP, self._page_size)
        start = self._offset - overlap
        asked = self._page_size + overlap
        try:
            page = await self._read(start, asked)
        except RequestError as error:
            if not isinstance(error.__cause__, ReplyTooLarge) or self._page_size == 1:
                raise
            self._page_size = max(self._page_size // 5, 1)
            self._largest_page = self._page_size
            return None
        identities = [hash(repr(each)) for each in page.identities[: len(page.items)]]
        if await self._is_copy(identities):
            return PageTally(asked, len(identities), new=0, is_copy=True)
        new = self._new_among(identities, overlap, is_in_key_order=page.is_in_key_order)
        if page.has_moving_keys:
            self._note_keys([identities[index] for index in new])
        self._keep([page.items[index] for index in new])
        self._recent += (identities[index] for index in new)
        self._previous = identities
        self._offset = start + len(identities)
        self.count += len(new)
        self.wants_more = page.has_more
        if not page.is_in_key_order:
            self._page_size = min(self._page_size * 2, self._largest_page)
        # A page that brings nothing, though more follows, must not pass for the end.
        return PageTally(asked, len(identities), len(new), is_copy=page.has_more and len(identities) <= overlap)

    def _note_keys(self, keys: list[int]) -> None:
        """Adds a gap if a row comes again. If the overlap has not shifted, another row was missed in its place."""
        if not self._moving_keys.isdisjoint(keys):
            current_call.get().add_gap(_MOVED)
        self._moving_keys.update(keys)

    async def _is_copy(self, identities: list[int]) -> bool:
        """Returns whether a page starts like the one before because the tenant ignores Skip."""
        if self._obeys_skip or not self._previous or identities[: len(self._previous)] != self._previous:
            return False
        if len(self._previous) <= min(MAX_OVERLAP, self._page_size):
            # All of that page was asked for again.
            return False
        self._obeys_skip = not (await self._read(PAST_ANY_END, 1)).items
        return not self._obeys_skip

    def _new_among(self, identities: list[int], overlap: int, *, is_in_key_order: bool) -> Sequence[int]:
        """Returns the indexes of the items that have not come before."""
        if not overlap or identities[:overlap] == self._previous[-overlap:]:
            return range(overlap, len(identities))
        recent = set(self._recent)
        # No row lies between two pages if the second starts with a key that has come already.
        if not (is_in_key_order and identities and identities[0] in recent):
            current_call.get().add_gap(_MOVED)
        return [index for index, identity in enumerate(identities) if identity not in recent]
