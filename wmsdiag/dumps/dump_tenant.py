"""Answers the wire contract from a dump. What it lacks is an error, and a header names what it has only in part."""

import asyncio
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import partial
from typing import Any

import httpx
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.dumps.dump import Dump, DumpedEntity, damaged
from wmsdiag.engine import app, endpoints, evaluate
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.tables import SqlTable
from wmsdiag.linq import build
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.coverage import HIDDEN_VALUES, NOT_IN_DUMP, Coverage

# The coverage of the request that is being answered.
_coverage: ContextVar[Coverage] = ContextVar("coverage")
_NO_INDEX = "A dump has no search index, so the rows that it holds were searched instead."


class DumpTransport(httpx.AsyncBaseTransport):
    """Gives requests to a dump, and adds its coverage to each response."""

    def __init__(self, dump: Dump) -> None:
        warehouse = _DumpedWarehouse(dump)
        search = Route(f"{app.API}/GenericSearch/Search", partial(_search, warehouse), methods=["POST"])
        fields = app.route("GET", f"{app.API}/Metadata/EntityProperties", warehouse.fields)
        self._app = httpx.ASGITransport(app.create_app(warehouse, search, fields))

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        coverage = Coverage()
        previous = _coverage.set(coverage)
        try:
            response = await self._app.handle_async_request(request)
        except ToolError as error:
            if error.code != "not_in_dump":
                raise
            response = httpx.Response(NOT_IN_DUMP, text=error.message, headers=coverage.headers)
        finally:
            _coverage.reset(previous)
        if coverage != Coverage():
            response.headers.update(coverage.headers)
        return response


class _DumpedWarehouse:
    """Gives the engine a dump's tables and elements, and notes in the coverage what each request reads."""

    def __init__(self, dump: Dump) -> None:
        self._dump = dump
        self._tables = {name: entity.table for name, entity in dump.entities.items()}
        self._entities = {entity.table.sql_name: entity for entity in dump.entities.values()}
        self._held = [entity for entity in dump.entities.values() if entity.coverage != "absent"]

    @property
    def now(self) -> datetime:
        return self._dump.info.taken_at

    def tables(self, application: str) -> Mapping[str, SqlTable]:
        return self._tables

    @contextmanager
    def reading(self, application: str, tables: Sequence[SqlTable]) -> Iterator[sqlite3.Connection]:
        entities = [self._entities[table.sql_name] for table in tables]
        if absent := [entity for entity in entities if entity.coverage == "absent"]:
            _coverage.get().lacks.update(dict.fromkeys(entity.table.table_name for entity in absent))
            raise ToolError("not_in_dump", self._how_to_get(absent))
        for entity in entities:
            self._note(entity)
        # The query's warnings reach the caller in the reply's header, so this child is not merged.
        # This thread's context is a copy of the caller's.
        child = current_call.get().child()
        current_call.set(child)
        try:
            with closing(self._dump.connect()) as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            raise damaged(self._dump.path, error) from None
        finally:
            coverage = _coverage.get()
            for warning in child.warnings:
                if warning.code == HIDDEN_VALUES:
                    coverage.hidden.append(warning.text)
                else:
                    coverage.warnings.append(warning.text)

    def fields(self, sent: Object) -> list[Object]:
        """Returns an entity's fields. Inferred ones are refused, so that they never pass for the tenant's schema."""
        entity = self._dump.entities.get(endpoints.text_of(sent, "entityName"))
        if entity and entity.fields_warning:
            raise ToolError("not_in_dump", "The tenant did not give them when this dump was taken.")
        return endpoints.fields(self, sent)

    def elements(self, application: str, tenant: str, kind: str, page: slice) -> list[Any]:
        entry = self._dump.kinds.get(kind)
        lacks = _coverage.get().lacks
        reason = clip(entry.reason or "", 300) if entry else ""
        if entry is None or entry.coverage == "absent":
            lacks[f"{kind} elements"] = None
            raise ToolError("not_in_dump", f"This dump has no {kind} elements, though the tenant may. {reason}".strip())
        if entry.coverage == "partial":
            lacks[f"{kind} elements"] = f"The dump has only some of the {kind} elements. {reason}".strip()
        return self._dump.elements(kind, page)

    def search(self, sent: Any, deadline: QueryDeadline) -> Object:
        """Stands in for the tenant's index, with a document for each dumped row that holds the text."""
        text = endpoints.text_of(sent, "Query")
        page = endpoints.page_of(sent.get("Take"), sent.get("Skip"))
        _coverage.get().lacks["search index"] = f"{_NO_INDEX} {self._holdings()}"
        documents: list[Object] = []
        total = 0
        for entity in self._held:
            fields = tuple(Field(each.name, each.data_type, each.is_key) for each in entity.table.columns)
            table = Table(entity.table.table_name, fields)
            if not (searched := build.searched_fields(table, text)):
                continue
            expression = build.text_search(table, searched, text)
            # The page, counted from this entity's first document.
            own_page = slice(max(page.start - total, 0), page.stop and max(page.stop - total, 0))
            with self.reading("", [entity.table]) as connection:
                rows = evaluate.rows(connection, self._tables, expression, own_page, self.now, deadline)
                total += evaluate.scalar(connection, self._tables, f"{expression}.Count()", self.now, deadline)
            documents += [{"EntityName": entity.name, **_identifiers(row, fields)} for row in rows]
        return {"TotalDocuments": total, "Documents": documents}

    def _note(self, entity: DumpedEntity) -> None:
        coverage = _coverage.get()
        coverage.tables[entity.table.table_name] = entity.coverage == "complete"
        if entity.fields_warning:
            coverage.warnings.append(f"When this dump was taken: {clip(entity.fields_warning, 300)}")
        if entity.masked:
            coverage.warnings.append(
                f"Text in {clip(', '.join(entity.masked), 200)} of {clip(entity.name, 80)} is masked in this dump. "
                "The order of masked text is not the tenant's."
            )
        if entity.redacted:
            coverage.warnings.append(
                f"Text in {clip(', '.join(entity.redacted), 200)} of {clip(entity.name, 80)} was taken for a secret, "
                "and reads REDACTED in this dump."
            )

    def _how_to_get(self, absent: Sequence[DumpedEntity]) -> str:
        names = [entity.name for entity in absent]
        reasons = "".join(f" {clip(reason, 300)}" for reason in dict.fromkeys(each.reason for each in absent) if reason)
        # The names are the file's, and someone may paste this line into a shell.
        flags = " ".join(f"--entity {name if IDENTIFIER.fullmatch(name) else 'ENTITY'}" for name in names)
        return (
            f"This dump has no rows of {clip(', '.join(names), 300)}, which does not mean that the tenant has none."
            f"{reasons} To get them: wmsdiag dump NAME --profile {self._dump.info.profile} {flags}\n{self._holdings()}"
        )

    def _holdings(self) -> str:
        def names(coverage: str) -> str:
            return clip(", ".join(each.name for each in self._held if each.coverage == coverage), 400)

        sentence = f"It has all the rows of {names('complete') or 'no entity'}"
        if in_part := names("partial"):
            sentence += f", and some of {in_part}"
        return f"{sentence}."


async def _search(warehouse: _DumpedWarehouse, request: Request) -> Response:
    deadline = QueryDeadline()
    try:
        return app.json_response(await asyncio.to_thread(warehouse.search, await request.json(), deadline))
    finally:
        deadline.cancel()


def _identifiers(row: Object, fields: Sequence[Field]) -> Object:
    identifiers = {field.name: row.get(field.name) for field in fields if field.is_key}
    if code := member(row, "Code"):
        identifiers["Code"] = code
    return identifiers
