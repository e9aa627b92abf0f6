"""Reads a whole table, and calls it complete only if no row that was there throughout can be missing.

A count does not prove that, since new rows can make up for lost ones. So the table is read in passes, each by a more
careful method, until one of the rules in `_TableReader` holds.
"""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.linq import build
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.paging.passes import RowStore, TablePass, TablePosition
from wmsdiag.wms.paging.table_requests import TableRequests

# How often a table is read by offset in the hope of two passes that agree.
_MAX_READINGS = 3
_REPEATING = "The tenant kept giving the same rows, or never gave its last one, so some may be missing."
_CHANGED_WITHOUT_KEY = "It has no unique key, and it changed while it was read, so rows may be missing or repeated."
_CHANGED = "It changed while it was read in pages of one row, so rows may be missing."
_UNSORTED = "The tenant does not keep its rows in the order that it was asked for, so some may be missing."

# Takes what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], Awaitable[None]]


class TableRead(NamedTuple):
    """How many rows of a table were read."""

    rows: int
    # Why they may not be all. None if they are.
    reason: str | None


async def read_table(requests: TableRequests, store: RowStore, max_rows: int, progress: Progress) -> TableRead:
    """Reads a table into the store, going on from the store's position if it has one."""
    position = store.position()
    if position is None:
        store.clear()
        position = TablePosition("key" if build.key_of(requests.table) else "keyless")
    counted = await requests.count()
    reason = await _TableReader(requests, store, max_rows, progress, counted).read(position)
    rows = store.count()
    if rows > max_rows:
        of_all = f" of {counted:,}" if counted else ""
        reason = f"It was cut at the first {max_rows:,}{of_all} rows, by --max-rows."
    if reason:
        # The gap has no warning, because a dump and a comparison each show the reason in their own way.
        current_call.get().add_gap(Gap("table_partial", keeps_total=True))
    return TableRead(min(rows, max_rows), reason)


class _TableReader:
    """Makes passes through one table. Its methods return why rows may be missing, or None if none can be."""

    def __init__(
        self, requests: TableRequests, store: RowStore, max_rows: int, progress: Progress, counted: int | None
    ) -> None:
        self._requests = requests
        self._store = store
        self._max_rows = max_rows
        self._progress = progress
        # The tenant's count before the first pass, and after the latest.
        self._before = counted
        self._after = counted
        self._has_ended = False

    async def read(self, position: TablePosition) -> str | None:
        first = await self._pass(position)
        if first.position.method != "key":
            return await self._judged_by_offset(first)
        if self._is_settled(first):
            return None
        # Keys that lead from the first row to the last skip none, unless the tenant compares them in another way
        # than it sorts them. It then has more rows than it gave.
        is_chain = self._has_ended and first.has_reached_last_row and not first.position.has_blind_seam
        if is_chain and self._is_quiet:
            return None
        # Rows that share an `Id` which is not the declared key can also come and go between two pages.
        is_chain = is_chain and first.is_key_declared and await first.was_sorted()
        if is_chain and await self._has_no_more():
            return None
        try:
            doubt = await self._judged_by_offset(await self._pass(TablePosition("offset")))
        except RequestError as error:
            if not is_refusal(error):
                raise
            doubt = _REPEATING
        # A busy table always has more rows than it gave. Where offsets can prove nothing, its keys have to.
        if is_chain and self._before is not None and doubt in (_CHANGED, _REPEATING):
            return self._shortfall()
        return doubt

    async def _judged_by_offset(self, latest: TablePass) -> str | None:
        """Judges a pass by offset, and repeats it while another one could still prove the table complete."""
        earlier: TablePosition | None = None
        for reading in range(_MAX_READINGS):
            if reading:
                earlier = latest.position
                latest = await self._pass(TablePosition(earlier.method))
            if self._is_settled(latest):
                return None
            if flaw := await self._flaw_of(latest):
                return flaw
            position = latest.position
            is_keyless = position.method == "keyless"
            is_confirmed = earlier is not None and earlier.checksum == position.checksum
            if is_confirmed and not is_keyless and position.offset > position.rows:
                # Both times a key came twice, so it is not unique.
                return await self._judged_by_offset(await self._pass(TablePosition("keyless")))
            # No row lies between two pages if the second holds a key of the first.
            if is_confirmed or not (is_keyless or position.has_blind_seam):
                doubt = self._shortfall()
                if is_confirmed or not doubt:
                    return doubt
            else:
                doubt = _CHANGED_WITHOUT_KEY if is_keyless else _CHANGED
        return doubt

    async def _flaw_of(self, latest: TablePass) -> str | None:
        """Returns what a pass by offset has shown that no further pass can mend."""
        position = latest.position
        is_keyless = position.method == "keyless"
        if not self._has_ended:
            return _REPEATING
        # Rows that tie in the order can seem to move. If so, the counts stay, and a second pass finds the same rows.
        if is_keyless and position.has_moved and not self._is_quiet:
            return _CHANGED_WITHOUT_KEY
        # Rows that come in any order seem to move. With no overlap and no key, they would pass for rows that are alike.
        if (position.has_moved or (is_keyless and position.has_blind_seam)) and not await latest.was_sorted():
            return _UNSORTED
        if position.has_moved and self._before is None and not await self._has_no_more():
            return "It changed while it was read, and the tenant would not count its rows, so some may be missing."
        # A tenant that does not sort may call its first row the last, and only a count would show that.
        if latest.has_reached_last_row and not is_keyless and (self._before is not None or await latest.was_sorted()):
            return None
        if await self._requests.has_at_most(position.offset, is_keyless=is_keyless):
            return None
        return _REPEATING

    async def _pass(self, position: TablePosition) -> TablePass:
        """Makes a pass. Its rows join those of earlier passes if they have a key, and else take their place."""
        if position.method == "keyless" and not position.rows:
            self._store.clear()
        cursor = TablePass(
            self._requests, self._store, position, max_rows=self._max_rows, counted=self._after, report=self._report
        )
        self._has_ended = await cursor.run()
        if cursor.position.method != "keyless":
            self._store.drop_repeats()
        if self._before is not None and not self._is_settled(cursor):
            self._after = await self._requests.count()
        return cursor

    def _is_settled(self, latest: TablePass) -> bool:
        """True if there is nothing left to prove: the table came in one page, or it is cut at the limit anyway."""
        return latest.is_one_page or self._store.count() > self._max_rows

    @property
    def _is_quiet(self) -> bool:
        """True if the tenant counted just the rows of the store, both before and after."""
        return self._before == self._after == self._store.count()

    async def _has_no_more(self) -> bool:
        """Returns whether the tenant shows that it has no more rows than the store."""
        rows = self._store.count()
        if self._before is None or self._after is None:
            return await self._requests.has_at_most(rows, is_keyless=False)
        return rows >= max(self._before, self._after)

    def _shortfall(self) -> str | None:
        """Returns a sentence if the tenant gave fewer rows than it has counted, both before and after."""
        rows = self._store.count()
        counts = [count for count in (self._before, self._after) if count is not None]
        if rows >= min(counts, default=0):
            return None
        return f"The tenant counts {counts[-1]:,} rows, but gave only {rows:,}."

    async def _report(self, rows: int) -> None:
        await self._progress(self._requests.table.name, rows, self._before and min(self._before, self._max_rows))
