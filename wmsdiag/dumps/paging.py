"""Reads a whole table that may change meanwhile, so that no row is repeated and none is lost."""

from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.dumps.source import Progress, Source, is_refusal
from wmsdiag.dumps.staging import Staging
from wmsdiag.linq import build
from wmsdiag.linq.tables import IDENTIFIER, Table
from wmsdiag.wms.network import ReplyTooLarge

PAGE = 1000
_MAX_OVERLAP = 20
# How many of the latest rows are recognised if they come again.
_RECENT = 5 * PAGE


class Read(NamedTuple):
    """How many rows of a table were read, and why they may not be all, if they may not."""

    rows: int
    reason: str | None


@dataclass
class _Pass:
    """How far one pass through a table has come. It is saved with each page, and holds no value of a row."""

    # key: each page follows the key of the last row.
    # offset: each page overlaps the one before, which shows if rows have moved. For a key that cannot be followed.
    # keyless: as offset, in the order of all the fields.
    method: Literal["key", "offset", "keyless"]
    rows: int = 0
    offset: int = 0
    overlap: int = 0
    has_moved: bool = False
    is_stuck: bool = False


@dataclass
class TableReader:
    """Reads one table into the staging file, and goes on from where an earlier run stopped."""

    source: Source
    staging: Staging
    number: int
    table: Table
    max_rows: int
    sanitize: Callable[[list[Object]], list[Object]]
    digest: Callable[[object], bytes]
    progress: Progress

    def __post_init__(self) -> None:
        self._staged = self.staging.rows(self.number)
        self._key = build.key_of(self.table)
        saved = self.staging.saved(f"pass {self.number}")
        if not saved:
            self._staged.clear()
        self._begin(_Pass(**saved) if saved else _Pass("key" if self._key else "keyless"))
        self._page_size = PAGE
        self._total: int | None = None

    async def read(self) -> Read:
        self._total = await self._count()
        while True:
            await self._read_pass()
            if self._pass.method != "keyless":
                self._staged.drop_repeats()
            rows = self._staged.count()
            if rows > self.max_rows:
                total = f" of {self._total:,}" if self._total else ""
                return Read(self.max_rows, f"It was cut at the first {self.max_rows:,}{total} rows, by --max-rows.")
            doubt = await self._doubt(rows)
            if doubt is None or self._pass.method != "key":
                return Read(rows, doubt)
            # The tenant may compare keys in another way than it sorts them.
            self._begin(_Pass("offset"))

    def give_up(self) -> None:
        """Has a later run read the table from its start. The rows stay for this one."""
        self.staging.save(f"pass {self.number}", None)

    def _begin(self, new: _Pass) -> None:
        self._pass = new
        self._recent = deque(self._staged.last_identities(min(new.rows, _RECENT)), maxlen=_RECENT)
        # The last row's key. A resumed pass finds it again by its offset.
        self._last: list[Any] | None = None
        self._has_followed = False
        # How many rows have come since the last new one.
        self._repeats = 0
        self._largest_page = 0
        self._is_page_short = False

    async def _read_pass(self) -> None:
        has_more = True
        while has_more and self._pass.rows <= self.max_rows:
            await self.progress(self.table.name, self._pass.rows, self._total and min(self._total, self.max_rows))
            if self._pass.method == "key" and self._last is not None:
                has_more = await self._read_after(self._last)
            else:
                has_more = await self._read_at_offset()
            if self._repeats > 3 * len(self._recent) + _MAX_OVERLAP:
                self._pass.is_stuck, has_more = True, False
            # A table that keeps growing never gives an empty page.
            if self._is_page_short and self._total is not None and self._pass.rows >= self._total:
                has_more = False

    async def _read_after(self, key: list[Any]) -> bool:
        try:
            page = await self._page(build.rows_after(self.table, key), take=self._wanted)
        except ToolError as error:
            # Either the key has no literal, or the tenant cannot compare it.
            is_refused = isinstance(error, RequestError) and is_refusal(error) and not self._has_followed
            if not is_refused and error.code != "invalid_argument":
                raise
            self._pass.method = "offset"
            current_call.get().warn(
                "read_by_offset",
                f"{self.table.name} was read by offset, as its key could not be followed. {clip(error.message, 200)}",
            )
            return True
        self._has_followed = True
        self._keep(page, self._identities(page), self._pass.offset + len(page))
        return bool(page)

    async def _read_at_offset(self) -> bool:
        state = self._pass
        start = max(state.offset - state.overlap, 0)
        overlap = state.offset - start
        order = self._key if state.method != "keyless" else build.sortable_fields(self.table)
        expression = build.rows(self.table, (), [each.name for each in order if IDENTIFIER.fullmatch(each.name)])
        page = await self._page(expression, take=self._wanted + overlap, skip=start)
        identities = self._identities(page)
        if overlap and identities[:overlap] != list(self._recent)[-overlap:]:
            state.has_moved = True
            if start and set(identities).isdisjoint(self._recent):
                # Rows were deleted before this page, and others have slipped in front of it.
                state.offset = max(state.offset - max(len(page), len(self._recent) // 2, 1), 0)
                self._repeats += max(len(page), 1)
                self._is_page_short = False
                return True
        if state.method == "keyless" and not state.has_moved:
            # Rows that are alike are still different rows.
            self._add(page[overlap:], identities[overlap:], start + len(page), len(page))
            return len(page) > overlap
        has_new_rows = self._keep(page, identities, start + len(page))
        return has_new_rows or (len(page) > overlap and not self._is_page_short)

    def _keep(self, page: list[Object], identities: list[bytes], offset: int) -> bool:
        """Adds the rows that have not come before, and returns whether there are any."""
        if self._pass.method != "keyless" and len(set(identities)) < len(identities):
            # What passes for its key is not unique.
            self._staged.clear()
            self._begin(_Pass("keyless"))
            return True
        recent = set(self._recent)
        new = [place for place, identity in enumerate(identities) if identity not in recent]
        if page:
            self._last = self._key_in(page[-1])
        self._add([page[place] for place in new], [identities[place] for place in new], offset, len(page))
        return bool(new)

    def _add(self, rows: list[Object], identities: list[bytes], offset: int, page_size: int) -> None:
        self._repeats = 0 if rows else self._repeats + page_size
        self._recent += identities
        self._pass.rows += len(rows)
        if page_size:
            self._pass.offset, self._pass.overlap = offset, min(page_size // 2, _MAX_OVERLAP)
        self._staged.add(identities, self.sanitize(rows))
        self.staging.save(f"pass {self.number}", asdict(self._pass))

    @property
    def _wanted(self) -> int:
        """One row beyond the limit shows whether the limit cuts the table."""
        return min(self._page_size, self.max_rows + 1 - self._pass.rows)

    def _key_in(self, row: Object) -> list[Any]:
        return [member(row, field.name) for field in self._key]

    def _identities(self, page: list[Object]) -> list[bytes]:
        if self._pass.method == "keyless":
            return [self.digest(row) for row in page]
        return [self.digest(self._key_in(row)) for row in page]

    async def _page(self, expression: str, *, take: int, skip: int = 0) -> list[Object]:
        try:
            with self.source.step():
                page = await self.source.client.page(expression, take=take, skip=skip, fields=self.table.field_names)
        except RequestError as error:
            if not isinstance(error.__cause__, ReplyTooLarge) or take < 10 * _MAX_OVERLAP:
                raise
            self._page_size = take // 5
            return await self._page(expression, take=self._page_size, skip=skip)
        self._is_page_short = len(page) < min(take, self._largest_page)
        self._largest_page = max(self._largest_page, len(page))
        return page

    async def _count(self) -> int | None:
        try:
            with self.source.step():
                return int(await self.source.client.scalar(build.count(self.table, ())))
        except RequestError as error:
            if error.endpoint == "token":
                raise
            problem = f"The rows of {self.table.name} could not be checked against their count."
            current_call.get().warn("count_unchecked", f"{problem} {clip(error.message, 200)}")
            return None

    async def _doubt(self, rows: int) -> str | None:
        """Why these may not be all the rows."""
        if self._pass.is_stuck:
            return "The tenant kept giving the same rows, so later ones may be missing."
        if self._pass.method == "keyless" and self._pass.has_moved:
            return "It has no unique key, and it changed while it was read, so rows may be missing or repeated."
        if self._total is None or rows >= self._total:
            return None
        before, after = self._total, await self._count()
        if after is None:
            after = before
        # Rows that come and go meanwhile explain a shortfall of their own size.
        if min(before, after) - rows <= abs(after - before):
            return None
        return f"The tenant counts {after:,} rows, but gave only {rows:,}."
