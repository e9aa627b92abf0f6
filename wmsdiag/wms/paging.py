"""What can be told about a tenant's paging from its replies alone."""

from collections import OrderedDict

from wmsdiag.base.calls import current_call
from wmsdiag.base.jsontext import Object

# A shorter page is taken for the end of the rows. A longer one may have been cut by the server.
MIN_CAP = 10
_MAX_LISTS = 64
_MAX_PAGES = 64
# Enough to tell one page from another.
_ROWS_COMPARED = 20


def may_be_a_cap(count: int) -> bool:
    """Whether a page of this size is likely to have been cut by the server. People set such limits to round numbers."""
    is_power_of_two = count & (count - 1) == 0
    return count >= MIN_CAP and (count % 5 == 0 or is_power_of_two)


class RecentPages:
    """How the latest pages of each list began, to notice a tenant that gives one page for another."""

    def __init__(self) -> None:
        self._lists: OrderedDict[str, dict[int, list[int]]] = OrderedDict()

    def has(self, subject: str, skip: int) -> bool:
        return skip in self._lists.get(subject, {})

    def check(self, subject: str, skip: int, rows: list[Object]) -> None:
        """Warns if the rows at `skip` are those that came for another offset."""
        pages = self._lists.pop(subject, {})
        start = [_fingerprint(row) for row in rows[:_ROWS_COMPARED]]
        for other, earlier in pages.items():
            if other != skip and start and start[: len(earlier)] == earlier[: len(start)]:
                current_call.get().warn(
                    "page_repeated",
                    f"The tenant gave the same rows at offset {skip} as at offset {other}. Unless the rows really "
                    "are alike, it ignores Skip or repeats a page, and these are the wrong ones: run `wmsdiag doctor`.",
                )
                break
        if start and len(pages) < _MAX_PAGES:
            pages[skip] = start
        self._lists[subject] = pages
        while len(self._lists) > _MAX_LISTS:
            self._lists.popitem(last=False)


def _fingerprint(row: Object) -> int:
    """Leaves out what a list holds, which may be of any size."""
    return hash(tuple((key, len(value) if isinstance(value, list | dict) else value) for key, value in row.items()))
