"""Reading and counting rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from wmsdiag.analysis.searching.no_match import why_no_match
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.base.windows import Window
from wmsdiag.linq import build, projection
from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.raw import RawQuery
from wmsdiag.linq.tables import LinkedField, Table, stored_in
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page, RowSource, columns_of
from wmsdiag.tools.declaration import cheap_pages, returns_rows, tool
from wmsdiag.tools.entities import EntityName
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.date_filters import in_rows_time
from wmsdiag.wms.enumerations import read_filtered
from wmsdiag.wms.linked_fields import LinkedTable, read_rows, with_linked_fields
from wmsdiag.wms.statistics import GroupCount, commonest_groups

Filters = Annotated[list[Filter], Holds.FILTERS, Field(max_length=50, description="Conditions, all to hold.")]
_LOOSER = "Filters may be case-sensitive: search_wms_data ignores case, and reads every text field."


class QueryArguments(ListArguments):
    """The arguments of query_wms_entities."""

    entity_type: EntityName
    filters: Filters = Field([])
    fields: list[str] = Field([], description="Columns to select. Default: all.")
    order_by: list[str] = Field([], description="Sort by `Field` or `Field desc`. The key breaks ties.")


@cheap_pages()
@returns_rows("items")
@tool
async def query_wms_entities(session: Session, args: QueryArguments) -> Page:
    """Read an entity's rows, filtered and in a stable order. The first choice for data. Any field can follow
    links: `Product.Code`, `FromLocation.Zone.Code`.

    Not for counts: use count_wms_entities. For sums use call_query_api.
    Example: {"entity_type": "Container", "filters": [{"field": "Code", "op": "starts_with", "value": "C"}]}
    """
    entity = await session.catalog.resolve(args.entity_type)
    sorted_by = build.order_names(args.order_by)
    linked = await _linked_table(session, entity, args.filters, [*args.fields, *sorted_by])
    table = linked.table
    fields = [table.field(name) for name in args.fields]
    picked = [(field.name, None) for field in fields]
    shown = [field for field in dict.fromkeys(fields) if isinstance(field, LinkedField)]
    client = session.client
    sent: list[Condition] = []

    async def read(conditions: Sequence[Condition]) -> list[Object]:
        sent[:] = await in_rows_time(client, table, conditions)
        selection = build.rows(table, sent, args.order_by)
        take = args.limit + 1
        optional = build.tie_breakers(table, args.order_by, args.filters)
        if shown:
            return await read_rows(client, table, selection, shown, take=take, skip=args.offset, optional=optional)
        return await client.rows(selection, take=take, skip=args.offset, fields=table.field_names, optional=optional)

    rows = await read_filtered(client, table, args.filters, read)
    if linked.followed:
        page = None
        # Without a key, the order has every field, and the tenant may be unable to sort by one.
        if build.key_of(table):
            page = f"{build.rows(table, sent, args.order_by)}.Skip({args.offset}).Take({args.limit})"
        await linked.report_undecided(client, sent, page=page, order=list(map(table.field, sorted_by)))
    items = projection.apply(picked, rows, table.field_names)
    hint = None
    if args.filters and not rows and not args.offset and not current_call.get().may_have_missed_rows:
        hint = await _why_empty(session, table, args.filters) or f"No row matches. {_LOOSER}"
    source = RowSource(columns_of(table, fields or table.fields), identities=rows)
    if key := [field.name for field in table.fields if field.is_key]:
        keys = [[member(row, name) for name in key] for row in rows]
        source = replace(source, identities=keys, has_keys=True, is_in_key_order=not args.order_by)
    return Page.peeked(items, args.offset, args.limit, about=linked.about(), hint=hint, source=source)


class CountArguments(ListArguments):
    """The arguments of count_wms_entities."""

    entity_type: EntityName
    filters: Filters = Field([])
    group_by: list[str] = Field([], max_length=10, description="Fields to count by, commonest first.")


@cheap_pages()
@returns_rows("items")
@tool
async def count_wms_entities(session: Session, args: CountArguments) -> Page | Object:
    """Count an entity's rows that match the filters. With group_by, `total` counts groups and `rows` rows.

    Not for rows: use query_wms_entities. Example: {"entity_type": "Stock", "group_by": ["Product.Code"]}
    """
    entity = await session.catalog.resolve(args.entity_type)
    linked = LinkedTable(Table(entity.table_name, ()))
    if args.filters or args.group_by:
        linked = await _linked_table(session, entity, args.filters, args.group_by)
    if args.group_by:
        return await _groups(session, args, linked)
    table = linked.table
    sent: list[Condition] = []

    async def count(conditions: Sequence[Condition]) -> Any:
        sent[:] = await in_rows_time(session.client, table, conditions)
        return await session.client.scalar(build.count(table, sent))

    total = await read_filtered(session.client, table, args.filters, count)
    await linked.report_undecided(session.client, sent)
    result = linked.about() | {"total": total}
    if not total and (hint := await _why_empty(session, table, args.filters)):
        result["hint"] = hint
    return result


async def _groups(session: Session, args: CountArguments, linked: LinkedTable) -> Page:
    table = linked.table
    fields = list(dict.fromkeys(map(table.field, args.group_by)))
    # A field may itself be called count.
    names = [f"{table.name}.count" if field.name == "count" else field.name for field in fields]
    sent: list[Condition] = []

    async def read(conditions: Sequence[Condition]) -> list[GroupCount]:
        sent[:] = await in_rows_time(session.client, table, conditions)
        return await commonest_groups(session.client, table, fields, sent, take=args.limit + 1, skip=args.offset)

    groups = await read_filtered(session.client, table, args.filters, read)
    rows: int | None = sum(group.rows for group in groups)
    if args.offset or len(groups) > args.limit:
        rows = await session.client.scalar(build.count(table, sent))
    await linked.report_undecided(session.client, sent)
    if current_call.get().may_have_missed_rows:
        rows = None
    items = [dict(zip(names, group.values, strict=True)) | {"count": group.rows} for group in groups]
    hint = await _why_empty(session, table, args.filters) if rows == 0 else None
    source = RowSource({name: stored_in(table, field) for name, field in zip(names, fields, strict=True)})
    return Page.peeked(items, args.offset, args.limit, about=linked.about() | {"rows": rows}, hint=hint, source=source)


async def _why_empty(session: Session, table: Table, filters: Sequence[Filter]) -> str | None:
    if not filters or current_call.get().may_have_missed_rows:
        return None
    reason = await why_no_match(session.client, table, filters, session.backend.secrets.redact)
    return f"No row matches. {reason} {_LOOSER}" if reason else None


async def _linked_table(
    session: Session, entity: Entity, filters: Sequence[Filter], names: Iterable[str]
) -> LinkedTable:
    table = await session.catalog.table(entity)
    reader = entity_reader(session, Window())
    return await with_linked_fields(reader, entity, table, [*names, *(each.field for each in filters)])


class ExpressionArguments(ListArguments):
    """The arguments of call_query_api."""

    expression: Annotated[str, Holds.EXPRESSION] = Field(description="A C# LINQ method chain from Context.<TableName>.")
    select_expression: str | None = Field(
        None, description="Picks fields of the rows: x => new { x.A, B = x.C }, x => x.A or x => x."
    )


@cheap_pages()
@returns_rows("items", "value")
@tool
async def call_query_api(session: Session, args: ExpressionArguments) -> Page | Object:
    """Run a read-only LINQ expression, for joins, grouping and aggregates. An aggregate returns `value`. Only LINQ
    operators, members, literals and common string and date methods pass. Names are case-sensitive.
    See wms://query-examples.

    Not for plain filters: use query_wms_entities.
    Example: {"expression": "Context.Containers.Take(5)", "select_expression": "x => x.Code"}
    """
    query = RawQuery(args.expression)
    picked = projection.parse(args.select_expression) if args.select_expression else []
    if picked and query.is_scalar:
        raise ToolError("invalid_argument", "The expression gives one value, not rows. Leave select_expression out.")
    entities = {name: await session.catalog.resolve(name) for name in query.table_names}
    first = entities[query.table_names[0]]
    table = await session.catalog.table(first) if query.follows_table_order else None
    expression = query.render({name: entity.table_name for name, entity in entities.items()}, table)
    about = {"table_name": first.table_name}
    if query.is_scalar:
        return about | {"value": await session.client.scalar(expression)}
    optional = []
    if table:
        optional = [name for name in build.tie_breakers(table) if name not in query.member_names]
    rows = await session.client.rows(expression, take=args.limit + 1, skip=args.offset, optional=optional)
    query.check_single(len(rows), args.offset)
    if not query.is_ordered and (args.offset or len(rows) > args.limit):
        current_call.get().warn(
            "unordered_expression",
            "Pages may repeat or miss rows unless the expression ends in an OrderBy that leaves no ties. "
            "Without one, a tenant that ignores Skip gives the first page at every offset.",
        )
    items = projection.apply(picked, rows, table.field_names if table and query.keeps_rows else ())
    source = RowSource(expression=expression, identities=rows)
    if picked:
        source = replace(source, expression=f"{expression}.Select({args.select_expression})")
    elif table and query.keeps_rows:
        source = replace(source, columns=columns_of(table, table.fields))
    return Page.peeked(items, args.offset, args.limit, about=about, source=source)
