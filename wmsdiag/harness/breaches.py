"""Finds contract drift that looks like other data: replies that do not do what their own requests ask.

It judges the replies that have changed, as the tenant gave them, since masked values cannot be filtered or sorted.
Its messages name fields and quote no value.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.engine.cells import CODECS
from wmsdiag.harness import drift, row_filters, row_orders
from wmsdiag.harness.results import Change, StepResult
from wmsdiag.linq import build, tree
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.contents import call_apart, rows_in
from wmsdiag.recording.interactions import Exchange, exchanges
from wmsdiag.recording.meaning import meaning_of
from wmsdiag.recording.queries import QUERIES, TableQuery, table_query
from wmsdiag.tools.session import Session, SessionPool
from wmsdiag.wms.contract import Contract, contract_with
from wmsdiag.wms.paging.loop import PAST_ANY_END

_LISTS = (*QUERIES, "search", "dictionary")


async def between(old: Cassette, new: Cassette, live: Sequence[StepResult], pool: SessionPool) -> list[Change]:
    """`live` has the traffic behind `new`. The tenants of `pool` are asked what a reply alone cannot show."""
    raw = {each.serial: each for step in live for each in step.requests}
    contracts = {name: contract_with(settings.endpoints) for name, settings in old.profiles.items()}
    probed: set[tuple[str, str]] = set()
    old_rows: dict[str, list[Object]] = {}
    changes = []
    for before, after in drift.pairs(old, new):
        has_changed = before is None or before.response != after.response
        if not (has_changed and after.serial in raw and after.response.is_success):
            continue
        # A dump and the demo are answered by our own engine.
        if not pool.profiles[str(after.profile)].is_real_tenant or after.request.endpoint not in _LISTS:
            continue
        session = pool.session(after.profile)
        earlier = _Reply.of(before, contracts[str(before.profile)]) if before else None
        reply = _Reply.of(raw[after.serial], session.client.contract)
        with call_apart() as call:
            call.started = session.backend.now()
            found = list(_of_the_page(reply, earlier))
            if query := table_query(reply.exchange.request, session.client.contract):
                fields = await _fields_of(query.table, session)
                if query.table not in old_rows:
                    old_rows[query.table] = _old_rows(old, contracts, query.table, fields)
                found += _of_the_rows(query, reply, fields, old_rows[query.table])
                found += await _probed(query, reply, session, probed)
        changes += [Change("contract", after.step, f"{after.request.endpoint}: {what}") for what in found]
    return list(dict.fromkeys(changes))


@dataclass(frozen=True)
class _Reply:
    """An exchange, the page that it asked for, and the rows that it got."""

    exchange: Exchange
    skip: int
    take: int | None
    # None if the reply cannot be read.
    rows: list[Object] | None

    @classmethod
    def of(cls, exchange: Exchange, contract: Contract) -> "_Reply":
        rows = rows_in(exchange.response, contract[str(exchange.request.endpoint)])
        meaning = meaning_of(exchange.request, contract)
        if meaning is None:
            return cls(exchange, 0, None, rows)
        return cls(exchange, meaning.skip, meaning.take, rows)

    @property
    def is_too_long(self) -> bool:
        return self.take is not None and len(self.rows or ()) > self.take


def _of_the_page(reply: _Reply, earlier: _Reply | None) -> Iterator[str]:
    # The client copes with a tenant that has never honoured Take.
    if reply.is_too_long and earlier and not earlier.is_too_long:
        yield f"it ignores Take: {len(reply.rows or ()):,} items came, and {reply.take:,} were asked for"
    if reply.rows is None and earlier and earlier.rows is not None and reply.exchange.request.endpoint == "query":
        yield "its rows can no longer be read"


def _of_the_rows(query: TableQuery, reply: _Reply, fields: list[Field], old_rows: list[Object]) -> Iterator[str]:
    if not reply.rows:
        return
    if query.is_count and reply.rows[0] == {"Value": None}:
        yield f"a count of {query.table} is null"
    if not query.lists_rows:
        return
    yield from _of_the_projection(query, reply.rows)
    by_name = {each.name: each for each in fields}
    rows = _by_field(query, reply.rows, fields)
    for condition in query.conditions:
        if failing := row_filters.count_failing(condition, rows, by_name):
            tested = ", ".join(condition.fields)
            yield f"it ignores Where: {failing:,} of {len(rows):,} rows of {query.table} fail the condition on {tested}"
    keys = []
    for term, is_descending in query.order:
        field = by_name.get(term.field_in(term.body) or "")
        if field is None:
            break
        keys.append((field, is_descending))
    if keys and row_orders.is_out_of_order(rows, keys):
        listed = ", ".join(field.name for field, _ in keys[:5])
        yield f"it ignores OrderBy: the rows of {query.table} are not sorted by {listed}"
    for field in fields:
        yield from _of_the_column(query, field, rows, old_rows)


def _of_the_projection(query: TableQuery, rows: list[Object]) -> Iterator[str]:
    if not (query.projection and isinstance(query.projection.body, tree.NewObject)):
        return
    selected = {str(name).casefold() for name, _ in query.projection.body.members}
    # An object comes flattened, as `Product.Code`.
    given = dict.fromkeys(name.partition(".")[0] for row in rows for name in row)
    if others := [name for name in given if name.casefold() not in selected]:
        yield f"it ignores Select: the rows of {query.table} also have {', '.join(others[:5])}"


def _of_the_column(query: TableQuery, field: Field, rows: list[Object], old_rows: list[Object]) -> Iterator[str]:
    """What the old rows also showed is the tenant's way, and no drift."""
    values = [row[field.name] for row in rows if row.get(field.name) is not None]
    old_values = [row[field.name] for row in old_rows if row.get(field.name) is not None]
    if not values and (field.required or field.is_key) and any(field.name in row for row in rows):
        is_asked_for = any(field.name in each.fields and "== null" in str(each) for each in query.conditions)
        # A related entity may never be sent.
        is_new = old_values or not (
            kind_of(field.data_type) is Kind.OTHER or any(field.name in row for row in old_rows)
        )
        if is_new and not is_asked_for:
            yield f"the required field {field.name} of {query.table} is null in every row"
    fitted = any(_fits(each, field) for each in old_values)
    if values and fitted and not any(_fits(each, field) for each in values):
        yield f"the values of {field.name} in {query.table} are no longer written as its type, {field.data_type}"


def _fits(value: object, field: Field) -> bool:
    kind = kind_of(field.data_type)
    if kind is Kind.OTHER:
        return True
    try:
        CODECS[kind].store(value)
    except (ValueError, ArithmeticError):
        return False
    return True


def _by_field(query: TableQuery, rows: list[Object], fields: list[Field]) -> list[Object]:
    """Returns each row with only the columns that show a field as it is, each under that field's name."""
    # By column, in lower case.
    shown = {each.name.casefold(): each.name for each in fields}
    if projection := query.projection:
        members: list[tuple[str | None, tree.Expression]] = [("Value", projection.body)]
        if isinstance(projection.body, tree.NewObject):
            members = projection.body.members
        shown = {str(name).casefold(): field for name, value in members if (field := projection.field_in(value))}
    return [{shown[name.casefold()]: cell for name, cell in row.items() if name.casefold() in shown} for row in rows]


def _old_rows(old: Cassette, contracts: dict[str, Contract], table: str, fields: list[Field]) -> list[Object]:
    """All the rows of a table that the tenant gave in the old recording."""
    rows = []
    for each in exchanges(old.as_the_tenant_answered().interactions):
        contract = contracts[str(each.profile)]
        query = table_query(each.request, contract)
        if query and query.table == table and query.lists_rows:
            rows += _by_field(query, rows_in(each.response, contract["query"]) or [], fields)
    return rows


async def _fields_of(table: str, session: Session) -> list[Field]:
    """Only the metadata can tell a text from an enumeration, so without it no row is judged."""
    try:
        return list(await session.catalog.fields(await session.catalog.resolve(table)))
    except ToolError:
        return []


async def _probed(query: TableQuery, reply: _Reply, session: Session, probed: set[tuple[str, str]]) -> list[str]:
    """Any count can be right, and so can any page. So this asks for rows that cannot exist, once for each table."""
    source = build.source(query.table)
    # By the expression that must give nothing: what the tenant ignores if it does give something.
    probes = {}
    if query.conditions and reply.exchange.request.endpoint == "scalar":
        is_in_count = query.is_count and query.rest[0].arguments
        probes[f"{source}.Count(x => false)" if is_in_count else f"{source}.Where(x => false).Count()"] = "Where"
    elif query.conditions:
        probes[f"{source}.Where(x => false).Take(1)"] = "Where"
    if reply.skip and reply.rows and query.order:
        probes[f"{source}.OrderBy({query.order[0][0]}).Skip({PAST_ANY_END}).Take(1)"] = "Skip"
    found = []
    for expression, ignored in probes.items():
        if (session.name, expression) not in probed:
            probed.add((session.name, expression))
            # A provider that cannot run the probe has shown nothing.
            with suppress(ToolError):
                if await _gives_anything(expression, session):
                    found.append(f"it ignores {ignored}: it finds rows of {query.table} where there can be none")
    return found


async def _gives_anything(expression: str, session: Session) -> bool:
    if expression.endswith(".Take(1)"):
        reply = await session.client.read("query", expression=expression, take=1, skip=0)
        return bool(reply.items())
    return bool(await session.client.scalar(expression))
