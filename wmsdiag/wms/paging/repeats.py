"""Notices a tenant that gives one page of a list for another, even when separate calls asked for the two."""

from collections import OrderedDict

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object

_MAX_LISTS = 64
_MAX_PAGES = 64
# Enough to tell one page from another.
_ROWS_COMPARED = 20


class RecentPages:
    """Remembers how the pages of the latest lists began. A list is known by a text, its subject."""

    def __init__(self) -> None:
        self._lists: OrderedDict[str, dict[int, list[int]]] = OrderedDict()

    def has(self, subject: str, skip: int) -> bool:
        return skip in self._lists.get(subject, {})

    def check(self, subject: str, skip: int, rows: list[Object]) -> None:
        """Remembers a page, and tells the current call if its rows are those that came for another offset."""
        pages = self._lists.pop(subject, {})
        start = [_fingerprint(row) for row in rows[:_ROWS_COMPARED]]
        for other_skip, earlier in pages.items():
            if other_skip != skip and start and start[: len(earlier)] == earlier[: len(start)]:
                _report(skip, other_skip, max(start, earlier, key=len))
                break
        if skip == 0:
            # A new reading of the list begins, and its rows may have moved since the last.
            pages.clear()
        if start:
            pages[skip] = start
        if len(pages) > _MAX_PAGES:
            # The oldest goes, because the page that a tenant repeats is most likely its last.
            del pages[next(iter(pages))]
        self._lists[subject] = pages
        while len(self._lists) > _MAX_LISTS:
            self._lists.popitem(last=False)


def _report(skip: int, other_skip: int, fingerprints: list[int]) -> None:
    text = (
        f"The tenant gave the same rows at offset {skip} as at offset {other_skip}. Unless the rows really "
        "are alike, it ignores Skip or repeats a page, and these are the wrong ones: run `wmsdiag doctor`."
    )
    # A query that selects only a status, say, gives rows that are alike within a page too.
    are_all_alike = len(fingerprints) > 1 and len(set(fingerprints)) == 1
    # A first page needs no Skip, so it is the other page that was wrong.
    if are_all_alike or skip == 0:
        current_call.get().warn("pages_alike", text)
    else:
        current_call.get().add_gap(Gap("page_repeated", text))


def _fingerprint(row: Object) -> int:
    """Hashes a row. A list or an object in it may be of any size, so only its length counts."""
    return hash(tuple((key, len(value) if isinstance(value, list | dict) else value) for key, value in row.items()))
