"""Finds contract drift that looks like other data: replies that do not do what their own requests ask.

It judges the replies that have changed, as the tenant gave them, since masked values cannot be filtered or sorted.
Its messages name fields and quote no value.

It looks for a Where, OrderBy, Take, Skip or Select that the tenant ignores. That costs a login, the list of entities,
the fields of each table that changed, and a few small queries for each changed reply. The rows of a join, or of a Where
after a Select, are not judged: the tenant is only asked for rows that cannot exist.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wmsdiag.base.jsontext import Object
from wmsdiag.engine.cells import CODECS
from wmsdiag.harness import drift, row_filters, row_orders
from wmsdiag.harness.probes import Probes, columns_of
from wmsdiag.harness.results import Change, StepResult
from wmsdiag.linq import tree
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.contents import call_apart, rows_in
from wmsdiag.recording.interactions import Exchange, exchanges
from wmsdiag.recording.meaning import meaning_of
from wmsdiag.recording.queries import QUERIES, TableQuery, has_where, table_query, tables_of
from wmsdiag.tools.session import SessionPool
from wmsdiag.wms.contract import Contract, contract_with

_LISTS = (*QUERIES, "search", "dictionary")


async def between(old: Cassette, new: Cassette, live: Sequence[StepResult], pool: SessionPool) -> list[Change]:
    """Returns all the drift. `live` has the traffic behind `new`, and `pool` the tenants that gave it."""
    raw = {each.serial: each for step in live for each in step.requests}
    contracts = {name: contract_with(settings.endpoints) for name, settings in old.profiles.items()}
    probes_by_profile: dict[str, Probes] = {}
    old_rows: dict[str, list[Object]] = {}
    emptied = {}
    changes = []
    for before, after in drift.pairs(old, new):
        has_changed = before is None or before.response != after.response
        if not (has_changed and after.serial in raw and after.response.is_success):
            continue
        # A dump and the demo are answered by our own engine.
        if not pool.profiles[str(after.profile)].is_real_tenant or after.request.endpoint not in _LISTS:
            continue
        session = pool.session(after.profile)
        probes = probes_by_profile.setdefault(session.name, Probes(session))
        earlier = _Reply.of(before, contracts[str(before.profile)]) if before else None
        reply = _Reply.of(raw[after.serial], session.client.contract)
        query = table_query(reply.exchange.request, session.client.contract)
        with call_apart() as call:
            call.started = session.backend.now()
            found = list(_of_the_page(reply, earlier))
            found += await _of_where_and_skip(query, reply, session.client.contract, probes)
            if query:
                fields = await probes.fields_of(query.table)
                if query.table not in old_rows:
                    old_rows[query.table] = _old_rows(old, contracts, query.table, fields)
                found += _of_the_rows(query, reply, fields, old_rows[query.table])
                found += await _of_the_conditions(query, reply, fields, probes)
                emptied[after.serial] = await _emptied_columns(query, reply, earlier, fields, probes)
        changes += [Change("contract", after.step, f"{after.request.endpoint}: {what}") for what in found]
    return list(dict.fromkeys([*drift.between(old, new, emptied), *changes]))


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


async def _of_where_and_skip(query: TableQuery | None, reply: _Reply, contract: Contract, probes: Probes) -> list[str]:
    """Any count can be right, and so can any page. So this asks for rows that cannot exist."""
    request = reply.exchange.request
    is_in_count = bool(query and query.is_count and query.rest[0].arguments)
    ignored = []
    for table in tables_of(request, contract)[:1]:
        if is_in_count or has_where(request, contract):
            if request.endpoint == "scalar":
                finds_any = await probes.counts_despite_where(table, is_in_count=is_in_count)
            else:
                finds_any = await probes.lists_despite_where(table)
            if finds_any:
                ignored.append(f"it ignores Where: it finds rows of {table} where there can be none")
        if query and query.order and reply.skip and reply.rows and await probes.lists_despite_skip(query):
            ignored.append(f"it ignores Skip: it finds rows of {table} where there can be none")
    return ignored


async def _of_the_conditions(query: TableQuery, reply: _Reply, fields: list[Field], probes: Probes) -> list[str]:
    """A count, a sum or a projection hides the fields that were tested, so a sample of its rows is judged instead."""
    if not reply.rows or not query.conditions:
        return []
    tested = {name for condition in query.conditions for name in condition.fields}
    if query.lists_rows and (query.projection is None or tested <= set(_shown_fields(query, fields).values())):
        rows = _by_field(reply.rows, _shown_fields(query, fields))
    else:
        rows = _by_field(await probes.sample(query), {each.name.casefold(): each.name for each in fields})
    by_name = {each.name: each for each in fields}
    found = []
    for condition in query.conditions:
        if failing := row_filters.count_failing(condition, rows, by_name):
            names = ", ".join(condition.fields)
            found.append(
                f"it ignores Where: {failing:,} of {len(rows):,} rows of {query.table} fail the condition on {names}"
            )
    count = reply.rows[0].get("Value")
    if query.is_count and isinstance(count, int) and await probes.contradicts_count(query, count):
        found.append(f"its count of {query.table} is not the number of rows that it lists for the same conditions")
    return found


async def _emptied_columns(
    query: TableQuery, reply: _Reply, earlier: _Reply | None, fields: list[Field], probes: Probes
) -> set[str]:
    """Returns the optional columns that are gone only because they are null, on a tenant that leaves nulls out."""
    if not (query.lists_rows and reply.rows and earlier and earlier.rows):
        return set()
    if any(None in row.values() for row in (*earlier.rows, *reply.rows)):
        return set()
    shown = _shown_fields(query, fields)
    optional = {each.name: each for each in fields if not (each.required or each.is_key)}
    emptied = set()
    for column in set(columns_of(*earlier.rows)) - set(columns_of(*reply.rows)):
        field = optional.get(shown.get(column.casefold(), ""))
        if field and await probes.gives_where_set(query, field):
            emptied.add(column)
    return emptied


def _of_the_rows(query: TableQuery, reply: _Reply, fields: list[Field], old_rows: list[Object]) -> Iterator[str]:
    if not reply.rows:
        return
    if query.is_count and reply.rows[0] == {"Value": None}:
        yield f"a count of {query.table} is null"
    if not query.lists_rows:
        return
    yield from _of_the_projection(query, reply.rows)
    by_name = {each.name: each for each in fields}
    rows = _by_field(reply.rows, _shown_fields(query, fields))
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
    if others := [name for name in columns_of(*rows) if name.casefold() not in selected]:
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


def _shown_fields(query: TableQuery, fields: list[Field]) -> dict[str, str]:
    """Returns the name of each field that a column shows as it is, by that column in lower case."""
    projection = query.projection
    if projection is None:
        return {each.name.casefold(): each.name for each in fields}
    members: list[tuple[str | None, tree.Expression]] = [("Value", projection.body)]
    if isinstance(projection.body, tree.NewObject):
        members = projection.body.members
    return {str(name).casefold(): field for name, value in members if (field := projection.field_in(value))}


def _by_field(rows: list[Object], shown: dict[str, str]) -> list[Object]:
    """Returns each row with only the columns that show a field, each under that field's name."""
    return [{shown[name.casefold()]: cell for name, cell in row.items() if name.casefold() in shown} for row in rows]


def _old_rows(old: Cassette, contracts: dict[str, Contract], table: str, fields: list[Field]) -> list[Object]:
    """All the rows of a table that the tenant gave in the old recording."""
    rows = []
    for each in exchanges(old.as_the_tenant_answered().interactions):
        contract = contracts[str(each.profile)]
        query = table_query(each.request, contract)
        if query and query.table == table and query.lists_rows:
            rows += _by_field(rows_in(each.response, contract["query"]) or [], _shown_fields(query, fields))
    return rows
