"""Runs a tool for a caller that takes its items as they come: those of one page, or of all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from wmsdiag.base.calls import Call, child_call, current_call
from wmsdiag.base.jsontext import Object
from wmsdiag.tools.arguments import MAX_PAGE, Arguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.session import Session, SessionPool
from wmsdiag.wms.paging.seams import Stretch, read_to_end

# The names that tools have for the size of a page.
_SIZE_ARGUMENTS = ("limit", "count", "max_results")
# The first page and the largest. A dump skips rows by walking or sorting them, so it is best asked for few pages.
_PAGES_OF_A_COPY = (10_000, 50_000)


class ItemSink(Protocol):
    """Takes what a tool has read."""

    async def take_note(self, page: Page | Object, call: Call) -> None:
        """Is told of each page, and of the call that read it."""

    def add(self, items: Sequence[Object]) -> None: ...


class ItemStream:
    """A `Run` for `Toolbox.call`. The items go to a sink, and the result has all else that the tool gave."""

    def __init__(self, sink: ItemSink, now: Callable[[], float], *, reads_all: bool) -> None:
        self._sink = sink
        self._now = now
        self._reads_all = reads_all
        self._count = 0
        self._first: Page | Object | None = None

    async def __call__(self, tool: Tool, target: Session | SessionPool, args: Any) -> Page | Object:
        size = next((name for name in _SIZE_ARGUMENTS if name in type(args).model_fields), None)
        if self._reads_all and size:
            if isinstance(target, Session) and tool.has_cheap_pages(args):
                return await self._page_by_page(tool, target, args)
            # One page that reaches as far as any offset may spares the tool from doing its work again for each.
            args = args.model_copy(update={size: _furthest_offset(args)})
        result = await self._run(tool, target, args)
        if isinstance(result, Page):
            self._keep(result.items[::-1] if result.reverse else result.items)
            return replace(result, items=[], offset=result.offset + self._count)
        if "items" in result:
            self._keep(result["items"])
            return result | {"items": []}
        return result

    async def _page_by_page(self, tool: Tool, session: Session, args: Any) -> Page | Object:
        async def read(skip: int, take: int) -> Stretch:
            page = await self._run(tool, session, args.model_copy(update={"offset": skip, "limit": take}))
            if not isinstance(page, Page):
                return Stretch([], [], has_more=False, is_in_key_order=False)
            source = page.source
            assert source is not None
            can_move = source.has_keys and not source.is_in_key_order and not session.backend.is_copy
            return Stretch(page.items, source.identities or page.items, page.more, source.is_in_key_order, can_move)

        sizes = (MAX_PAGE, MAX_PAGE)
        if session.backend.is_copy:
            sizes = _PAGES_OF_A_COPY
        elif "limit" in args.model_fields_set:
            sizes = (args.limit, args.limit)
        await read_to_end(read, self._keep, args.offset, *sizes)
        assert self._first is not None
        if not isinstance(self._first, Page):
            return self._first
        end = args.offset + self._count
        # An offset past the end tells nothing of where that is.
        total = end if self._count else self._first.total
        return replace(self._first, offset=end, more=False, total=total)

    async def _run(self, tool: Tool, target: Session | SessionPool, args: Arguments) -> Page | Object:
        """Runs the tool once, with a timeout of its own."""
        current_call.get().started = self._now()
        with child_call() as child:
            result = await tool.run(target, args)
        await self._sink.take_note(result, child)
        # The replies of all pages would fill the memory.
        current_call.get().interactions.clear()
        current_call.get().cached.clear()
        if self._first is None:
            self._first = replace(result, items=[], source=None) if isinstance(result, Page) else result
        return result

    def _keep(self, items: Sequence[Object]) -> None:
        self._count += len(items)
        self._sink.add(items)


def _furthest_offset(args: Arguments) -> int:
    furthest: int = type(args).model_json_schema()["properties"]["offset"]["maximum"]
    return furthest
