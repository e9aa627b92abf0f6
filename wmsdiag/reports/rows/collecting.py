"""Gathers a call's items as they come, with what is needed to type and to mask them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, map_strings, portable, walk
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.privacy.queries import origins_in, tables_in
from wmsdiag.recording.interactions import exchanges
from wmsdiag.recording.private_calls import expressions_of
from wmsdiag.reports.rows.answer import Answer
from wmsdiag.reports.rows.items import Column, Items, name_of
from wmsdiag.reports.rows.private import PrivateAnswer
from wmsdiag.tools.budget import Page, RowSource
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.item_stream import ItemStream
from wmsdiag.tools.registry import REDACTED_NOTICE, Outcome, Toolbox
from wmsdiag.tools.session import Session, SessionPool

# The keys under which the tools' own items, such as lines of a log, have a time.
_TIMES = ("time", "first", "last", "modified")


class Collector:
    """Makes one call without a size budget. It is the sink of that call's `ItemStream`."""

    def __init__(self, toolbox: Toolbox, progress: Callable[[int, int | None], None], *, reads_all: bool) -> None:
        """`progress` is told how many items have come, and how many will if that is known."""
        self._toolbox = toolbox
        self._progress = progress
        self._reads_all = reads_all
        self._items = Items()
        self._session: Session | None = None
        self._private: PrivateAnswer | None = None
        self._source: RowSource | None = None
        self._offset = 0
        self._total: int | None = None

    async def call(self, name: str, arguments: Object, call: Call) -> Answer | Outcome:
        """Returns the answer, or the outcome if it is an error. If the call `is_written`, it may go to a file."""
        outcome = await self._toolbox.call(name, arguments, call, self._run)
        if outcome.failed:
            return outcome
        result = outcome.value
        if "items" in result:
            result["count"] = self._items.count
        columns = list(self._source.nested_columns or self._source.columns) if self._source else []
        answer = Answer(name, arguments, result, self._items, columns, self._kind_of, self._offset, self._reads_all)
        if self._private:
            return self._private.of(answer, self._source, [notice.text for notice in outcome.notices])
        return answer

    async def _run(self, tool: Tool, target: Session | SessionPool, args: object) -> Page | Object:
        self._offset = getattr(args, "offset", 0)
        if isinstance(target, Session):
            self._session = target
            if current_call.get().is_written:
                self._private = PrivateAnswer(tool, target)
        return await ItemStream(self, self._toolbox.clock.monotonic, reads_all=self._reads_all)(tool, target, args)

    async def take_note(self, page: Page | Object, call: Call) -> None:
        traffic = list(exchanges(call.interactions, logins=False))
        if isinstance(page, Page):
            self._total = page.total
            source = page.source
        elif "value" in page:
            # An aggregate is the last thing that its call asks for.
            sent = [each for exchange in traffic for each in expressions_of(exchange.request)]
            source = RowSource(expression=sent[-1])
        else:
            source = None
        if source and not self._source:
            self._source = replace(source, identities=None)
            await self._describe_tables(source.expression)
        if self._private:
            await self._private.learn(traffic)

    def add(self, items: Sequence[Object]) -> None:
        items = portable(items)
        redact = self._toolbox.pool.secrets.redact
        # One search of all the texts is many times faster than one of each.
        texts = "\n".join(part for part in walk(items) if isinstance(part, str))
        if redact(texts) != texts:
            items = map_strings(items, redact)
            current_call.get().notices.add(REDACTED_NOTICE)
        self._items.add(items)
        self._progress(self._items.count, self._total)

    async def _describe_tables(self, expression: str) -> None:
        """Reads the fields of a caller's own query, which the tool has had no need of."""
        for name in tables_in([expression]):
            assert self._session is not None
            # Without them, a date stays text.
            with suppress(ToolError):
                await self._session.catalog.fields(await self._session.catalog.resolve(name))

    def _kind_of(self, column: Column) -> Kind:
        """Returns the type of a column's field, if every field that it could be has the same."""
        source = self._source or RowSource()
        name = name_of(column[1:] if source.nested_columns else column)
        for known, (_, field) in source.columns.items():
            if known.casefold() == name.casefold():
                return kind_of(field.data_type)
        if not self._source and name in _TIMES:
            return Kind.DATE
        last = name.rpartition(".")[2]
        names = {last}
        tables = list(self._session.catalog.described.values()) if self._session else []
        if source.expression:
            origins = origins_in([source.expression])
            names = origins.get(last) or origins.get("") or names
            tables = [table for table in tables if table.name in tables_in([source.expression])]
        kinds = {kind_of(field.data_type) for table in tables for field in table.fields if field.name in names}
        return kinds.pop() if len(kinds) == 1 else Kind.OTHER
