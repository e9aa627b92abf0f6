"""Answers a tenant's requests from a dump of it, in the tenant's own wire contract, where the dump leaves no doubt.

It answers for whole tables, the metadata, whole kinds of the dictionary, and logs within the dump's window. Of a
partial table it answers only for rows that it is known to hold. It refuses what depends on masked values, on an unknown
collation, or on the order of rows that have none.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from wmsdiag.backends.topping_up import NotProven, is_asking_again
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.dumps.dump import Dump, DumpedEntity
from wmsdiag.dumps.options import Options
from wmsdiag.engine import evaluate, wire
from wmsdiag.engine.faults import QueryError
from wmsdiag.linq import build, literal_values, tree
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.questions import Question
from wmsdiag.privacy.identities import URL
from wmsdiag.recording.contents import call_apart, rows_in
from wmsdiag.recording.interactions import Exchange, Request
from wmsdiag.recording.meaning import meaning_of, query_of, values_of
from wmsdiag.recording.queries import QUERIES, TableQuery, Term, table_query, tables_of, terms_of
from wmsdiag.recording.requests import request_of
from wmsdiag.tools.session import Backend
from wmsdiag.wms.contract import REDACTED, Contract, Endpoint

_ASK_THE_TENANT = "Only the tenant can answer that."


class DumpProofs(httpx.AsyncBaseTransport):
    """Raises NotProven for a request whose answer on the tenant could be another.

    A question that is asked again gets whatever the dump has, since its answer is only compared with the tenant's.
    """

    def __init__(self, dump: Dump, contract: Contract, recorded: Sequence[Exchange]) -> None:
        """`recorded` has the tenant's own replies, which show how it spells the names of fields."""
        # By step: the queries whose rows are known to be all in the dump, though their table is not.
        self.held_whole: defaultdict[int, list[TableQuery]] = defaultdict(list)
        self._dump = dump
        self._contract = contract
        self._recorded = recorded
        self._entities = {each.table.table_name: each for each in dump.entities.values()}
        self._tables = {name: each.table for name, each in dump.entities.items()}

    def in_place_of(self, dumped: Backend) -> Backend:
        """Takes the dump's own backend, and returns one that gives only what is proven."""
        return replace(dumped, transport=self, logs=partial(self._logs, dumped))

    def advice(self, tables: Sequence[str]) -> str:
        """Says how to get a dump that has these tables whole."""
        entities = tuple(self._entities[each].name for each in tables if each in self._entities)
        command = Options(name="NAME", entities=entities).command(self._dump.info.profile, None)
        return f"Ask for a dump with all its rows: `{command}`."

    def partial_among(self, tables: Sequence[str]) -> list[str]:
        return [each for each in tables if each in self._entities and self._entities[each].coverage == "partial"]

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = request_of(request, URL)
        if sent.endpoint is None:
            raise NotProven(f"the request is outside the wire contract. {_ASK_THE_TENANT}")
        endpoint = self._contract[sent.endpoint]
        try:
            answer = await asyncio.to_thread(self._answer, sent, endpoint)
        except QueryError as error:
            if not is_asking_again.get():
                cause = clip(str(error), 300).rstrip(".")
                raise NotProven(f"the query fails on the dump ({cause}). {_ASK_THE_TENANT}") from None
            return httpx.Response(httpx.codes.INTERNAL_SERVER_ERROR, json={"Message": str(error)})
        text = wire.to_json(_nested({endpoint.reply["at"]: answer}))
        return httpx.Response(httpx.codes.OK, headers={"content-type": "application/json"}, content=text.encode())

    def _logs(self, dumped: Backend, question: Question) -> Logs:
        with call_apart() as call:
            try:
                logs = dumped.logs(question)
            except ToolError as error:
                raise NotProven(f"the dump lacks those logs. {error.message}") from None
        if call.gaps:
            raise NotProven(f"the dump lacks some of those logs. {call.gaps[0].text} Ask for one with a wider --since.")
        return logs

    def _answer(self, request: Request, endpoint: Endpoint) -> Any:
        values = values_of(request, endpoint)
        if endpoint.name in QUERIES:
            return self._query(request, endpoint)
        if endpoint.name == "token":
            return REDACTED
        if endpoint.name == "entities":
            return [_item(endpoint, name=each.name, table_name=name) for name, each in self._entities.items()]
        if endpoint.name == "fields":
            return self._fields(values.get("entity", ""), endpoint)
        if endpoint.name == "dictionary":
            return self._elements(request, values.get("kind", ""), endpoint)
        raise NotProven(f"a dump has no search index. {_ASK_THE_TENANT}")

    def _fields(self, name: str, endpoint: Endpoint) -> list[Any]:
        entity = self._dump.entities.get(name)
        if entity is None or entity.fields_warning:
            raise NotProven(f"the dump does not have the fields of {clip(name, 80)}. {_ASK_THE_TENANT}")
        items = []
        for each in entity.fields:
            parts = {"type": each.data_type, "key": each.is_key, "required": each.required, "length": each.length}
            items.append(_item(endpoint, name=each.name, **parts))
        return items

    def _elements(self, request: Request, spelling: str, endpoint: Endpoint) -> list[Object]:
        kind = next((name for name, each in endpoint.kinds.items() if each == spelling), spelling)
        entry = self._dump.kinds.get(kind)
        meaning = meaning_of(request, self._contract)
        if meaning is None or entry is None or entry.coverage != "complete":
            raise NotProven(f"the dump does not have all the {clip(kind, 80)} elements. {_ASK_THE_TENANT}")
        end = entry.elements if meaning.take is None else meaning.skip + meaning.take
        elements: list[Object] = []
        # A dump caps its pages by their size.
        while page := self._dump.elements(kind, slice(meaning.skip + len(elements), end)):
            elements += page
        return elements

    def _query(self, request: Request, endpoint: Endpoint) -> Any:
        tables = tables_of(request, self._contract)
        read = [self._entities[each] for each in tables if each in self._entities]
        if absent := [each.table.table_name for each in read if each.coverage == "absent"]:
            raise NotProven(f"the dump has no rows of {', '.join(absent)}. {self.advice(tables)}")
        partial_tables = self.partial_among(tables)
        if partial_tables and not is_asking_again.get() and not self._stays_within_its_rows(request):
            raise NotProven(
                f"the dump has only some rows of {', '.join(partial_tables)}, and the request may select others. "
                f"{self.advice(tables)}"
            )
        expression, page = query_of(request, endpoint)
        if endpoint.name == "scalar":
            return self._evaluated(expression)
        rows = self._evaluated(expression, page)
        if not is_asking_again.get():
            self._require_known_order(request, rows, read)
        spellings = self._spellings(tables, endpoint)
        return [_nested({endpoint.reply["row"]: _respelt(row, spellings)}) for row in rows]

    def _evaluated(self, expression: str, page: slice | None = None) -> Any:
        """Returns a page of rows, or without `page` one value."""
        now = self._dump.info.taken_at
        with call_apart() as call, closing(self._dump.connect()) as connection:
            if page is None:
                answer = evaluate.scalar(connection, self._tables, expression, now)
            else:
                answer = evaluate.rows(connection, self._tables, expression, page, now)
        if call.warnings:
            raise NotProven(f"the dump's answer is in doubt. {call.warnings[0].text}")
        return answer

    def _require_known_order(self, request: Request, rows: list[Any], read: list[DumpedEntity]) -> None:
        meaning = meaning_of(request, self._contract)
        if meaning and not meaning.is_ordered and rows and (meaning.skip or len(rows) == meaning.take):
            raise NotProven(f"the query sets no order, so any of its rows could be on its page. {_ASK_THE_TENANT}")
        for entity in read:
            has_masked_key = any(each.is_key and each.name in entity.masked for each in entity.fields)
            if has_masked_key and len(rows) > 1:
                raise NotProven(f"the key of {entity.name} is masked, so its order is not known. {_ASK_THE_TENANT}")

    def _stays_within_its_rows(self, request: Request) -> bool:
        """True if no row that the dump lacks of a partial table can meet the query's conditions."""
        query = table_query(request, self._contract)
        if query is None:
            return False
        if any(map(query.reads_within, self.held_whole[current_call.get().number])):
            return True
        return any(self._names_held_keys(query.table, each) for each in query.conditions)

    def _names_held_keys(self, table: str, condition: Term) -> bool:
        """True if the condition only lists values of the declared key, and the dump has the row of each."""
        keys = [each.name for each in self._entities[table].fields if each.is_key]
        for term in terms_of(condition.body, "||"):
            if not (isinstance(term, tree.Binary) and term.operator == "=="):
                return False
            is_literal = isinstance(term.right, tree.Text) or literal_values.read(term.right) is not None
            if [condition.field_in(term.left)] != keys or not is_literal:
                return False
            if not self._evaluated(f"{build.source(table)}.Count({Term(condition.row, term)})"):
                return False
        return True

    def _spellings(self, tables: list[str], endpoint: Endpoint) -> dict[str, str]:
        """A serializer may write `code` for the field `Code`, where a dump goes by the field."""
        spellings = {}
        for each in self._recorded:
            if each.request.endpoint == endpoint.name and tables_of(each.request, self._contract) == tables:
                for row in (rows_in(each.response, endpoint) or ())[:1]:
                    spellings.update({name.casefold(): name for name in row})
        return spellings


def _respelt(row: Any, spellings: dict[str, str]) -> Object:
    if not isinstance(row, dict):
        return {"Value": row}
    return {spellings.get(name.casefold(), str(name)): value for name, value in row.items()}


def _item(endpoint: Endpoint, **parts: Any) -> Any:
    return _nested({endpoint.reply[part]: value for part, value in parts.items()})


def _nested(values: dict[str, Any]) -> Any:
    """Puts each value at its dotted path, which is where a contract says that a part of a reply is."""
    if "" in values:
        return values[""]
    whole: Object = {}
    for path, value in values.items():
        *parents, last = path.split(".")
        holder = whole
        for key in parents:
            holder = holder.setdefault(key, {})
        holder[last] = value
    return whole
