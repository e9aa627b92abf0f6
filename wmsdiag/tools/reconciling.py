"""Comparing an ERP's file with an entity."""

import asyncio
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from wmsdiag.base.calls import with_timeout_paused
from wmsdiag.base.data_files import FileQuestion, StoredField
from wmsdiag.base.errors import ToolError
from wmsdiag.base.windows import Window
from wmsdiag.linq import tables
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import ListArguments, Pairs
from wmsdiag.tools.budget import Page, RowSource, columns_of
from wmsdiag.tools.declaration import cheap_pages, returns_rows, tool
from wmsdiag.tools.entities import EntityName
from wmsdiag.tools.queries import Filters
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session
from wmsdiag.wms.linked_fields import with_linked_fields

if TYPE_CHECKING:
    from wmsdiag.analysis.reconciliation.file_side import FileSide
    from wmsdiag.analysis.reconciliation.running import Reconciliation, Terms

Columns = Annotated[Pairs, Field(min_length=1, max_length=10)]
_NO_QUANTITIES = (Kind.GUID, Kind.DATE, Kind.MOMENT, Kind.DURATION, Kind.BOOLEAN, Kind.OTHER)


class ReconcileArguments(ListArguments):
    """The arguments of reconcile_file."""

    file: Annotated[str, Holds.TEXT] = Field(min_length=1, description="A CSV or Excel file in the workspace.")
    entity_type: EntityName
    keys: Columns = Field(description="{column: field} to match by.")
    values: Columns = Field(description="{column: field} to sum.")
    filters: Filters = Field([])
    sheet: Annotated[str | None, Holds.TEXT] = Field(None, description="A workbook's sheet.")
    decimal: Literal[".", ","] | None = Field(None, description="Its decimal mark, if in doubt.")
    tolerance: float = Field(0, ge=0, allow_inf_nan=False, description="Ignore differences up to this.")


@cheap_pages()
@returns_rows("items", "totals", "not_compared")
@tool
async def reconcile_file(session: Session, args: ReconcileArguments) -> Page:
    """Compare an ERP's file with an entity, both summed by key. Lists differences (file minus WMS), largest first.

    Not for two tenants: use compare_profiles.
    Example: {"file": "a.csv", "entity_type": "Stock", "keys": {"Item": "Product.Code"}, "values": {"Qty": "Quantity"}}
    """
    # A first page reads both sides anew, and the later ones are of that same reading. Only the latest is kept.
    asked = args.model_dump_json(exclude={"offset", "limit", "profile"})
    if not args.offset or asked not in session.reconciliations:
        session.reconciliations.clear()
    done = await session.reconciliations.get(asked, lambda: _reconciled(session, args))
    items = done.differences.items(args.offset, args.limit)
    total = len(done.differences)
    more = args.offset + args.limit < total
    hint = done.hint
    if args.offset:
        hint = (
            f"{hint or ''} If the file or the stock has changed since the first page, start again at offset=0.".strip()
        )
    uncut = ("counts", "totals", "rows")
    return Page(items, args.offset, more, total, about=done.about, hint=hint, source=_source(done.terms), uncut=uncut)


def _source(terms: "Terms") -> RowSource:
    nested = ["change", *(f"key.{field.name}" for field in terms.keys)]
    for side in ("file", "wms", "difference"):
        nested += [f"{side}.{field.name}" for field in terms.values]
    return RowSource(columns_of(terms.linked.table, [*terms.keys, *terms.values]), nested_columns=nested)


async def _reconciled(session: Session, args: ReconcileArguments) -> "Reconciliation":
    # Here, so that `serve` does not wait for it.
    from wmsdiag.analysis.reconciliation.running import Terms, reconcile

    entity = await session.catalog.resolve(args.entity_type)
    reader = entity_reader(session, Window())
    names = [*args.keys.values(), *args.values.values(), *(each.field for each in args.filters)]
    linked = await with_linked_fields(reader, entity, await session.catalog.table(entity), names)
    keys = _fields(linked.table, "keys", args.keys)
    values = _fields(linked.table, "values", args.values)
    for field in values:
        if field.data_type and kind_of(field.data_type) in _NO_QUANTITIES:
            raise ToolError("invalid_argument", f"values: {field.name} is of type {field.data_type}, which has no sum.")

    columns = (_stored(linked.table, args.keys), _stored(linked.table, args.values))
    question = FileQuestion(args.file, linked.table.name, *columns, args.sheet, args.decimal)
    file = await with_timeout_paused(_read(session, question), session.backend.now)
    terms = Terms(entity, linked, keys, values, args.filters, Decimal(str(args.tolerance)))
    return await reconcile(reader, terms, file, redact=session.backend.secrets.redact, now=session.backend.now)


def _fields(table: tables.Table, argument: str, columns: dict[str, str]) -> list[tables.Field]:
    fields = [table.field(name) for name in columns.values()]
    for field in fields:
        if fields.count(field) > 1:
            raise ToolError("invalid_argument", f"{argument}: several columns stand for {field.name}. Give only one.")
    return fields


def _stored(table: tables.Table, columns: dict[str, str]) -> dict[str, StoredField]:
    stored = {}
    for column, name in columns.items():
        home, field = tables.stored_in(table, table.field(name))
        stored[column] = StoredField(home.name, field.name, field.data_type)
    return stored


async def _read(session: Session, question: FileQuestion) -> "FileSide":
    from wmsdiag.analysis.reconciliation.file_side import read_file_side

    return await asyncio.to_thread(read_file_side, await session.backend.read_file(question), question)
