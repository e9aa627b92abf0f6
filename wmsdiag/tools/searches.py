"""Finding data by text."""

from typing import Annotated

from pydantic import Field

from wmsdiag.analysis.searching.hits import hit_in
from wmsdiag.analysis.searching.scanning import search_entities
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.base.windows import Window
from wmsdiag.linq import build
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools import hidden_texts
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page, RowSource, columns_of
from wmsdiag.tools.declaration import cheap_pages, returns_rows, tool
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session
from wmsdiag.tools.tracing import by_reason
from wmsdiag.wms.parameters import SystemParameter, read_parameters
from wmsdiag.wms.relations import Relations

SearchText = Annotated[str, Holds.TEXT, Field(min_length=1, max_length=500, description="Text to search for.")]
_ONLY_TEXT = "No text field holds that. For a number, a date or part of a GUID, use the filters of query_wms_entities."
_NULL_IS_TEXT = "No field holds the word null. To find empty fields, filter query_wms_entities by the value null."
_NOT_EVERYWHERE = "It may be in an entity that is not_searched. Pick a likely one, and give it as entity_type."
# Each page reads the rows of all the pages before it again.
_MAX_OFFSET_EVERYWHERE = 5000


class DataSearchArguments(ListArguments):
    """The arguments of search_wms_data."""

    query: SearchText
    entity_type: str | None = Field(None, description="Default: the likeliest.")


@cheap_pages(lambda args: args.entity_type is not None)
@returns_rows("items")
@tool
async def search_wms_data(session: Session, args: DataSearchArguments) -> Page:
    """Find an entity's rows that hold a text, in any case, or a GUID. Without entity_type it gives snippets from many
    entities, first from long texts such as messages. Mind `not_searched`.

    Not for a known field: use the lighter query_wms_entities.
    Example: {"entity_type": "Product", "query": "bolt"}
    """
    if args.entity_type is None:
        return await _search_everywhere(session, args)
    table = await session.catalog.table(await session.catalog.resolve(args.entity_type))
    fields = build.searched_fields(table, args.query)
    if not fields:
        raise ToolError("invalid_argument", f"{table.name} has no known text field. Use query_wms_entities.")
    if untyped := [field.name for field in table.fields if field.data_type is None]:
        text = f"These fields were not searched, because their types are not known: {clip(', '.join(untyped), 300)}."
        current_call.get().add_gap(Gap("fields_not_searched", text, keeps_total=True))
    rows = await session.client.rows(
        build.text_search(table, fields, args.query),
        take=args.limit + 1,
        skip=args.offset,
        optional=[field.name for field in fields] + build.tie_breakers(table),
    )
    hint = None
    if not rows and not args.offset and not current_call.get().gaps:
        hint = _nothing_holds(args.query)
    about = {"table_name": table.name}
    source = RowSource(columns_of(table, table.fields))
    return Page.peeked(rows, args.offset, args.limit, about=about, hint=hint, focus=args.query, source=source)


async def _search_everywhere(session: Session, args: DataSearchArguments) -> Page:
    if args.offset > _MAX_OFFSET_EVERYWHERE:
        message = f"offset: without entity_type it can be at most {_MAX_OFFSET_EVERYWHERE:,}. Name the entity."
        raise ToolError("invalid_argument", message)
    relations = Relations(await session.catalog.entities(), session.profile.relations)
    limit = min(args.limit, _MAX_OFFSET_EVERYWHERE)
    end = args.offset + limit
    found = await search_entities(entity_reader(session, Window()), relations, args.query, take=end + 1)
    redact = session.backend.secrets.redact_log
    items = [hit_in(row, args.query, redact) for row in found.rows[args.offset : end + 1]]
    not_searched = {reason: [each.name for each in some] for reason, some in found.not_searched.items()}
    hint = None
    if items:
        hint = "Give entity_type for the whole rows."
    elif not found.rows and not_searched:
        hint = _NOT_EVERYWHERE
    elif not found.rows and not current_call.get().gaps:
        hint = _nothing_holds(args.query)
    about: Object = {"searched": found.searched, "not_searched": by_reason(not_searched)}
    return Page.peeked(items, args.offset, limit, about=about, hint=hint, focus=args.query)


def _nothing_holds(query: str) -> str:
    return _NULL_IS_TEXT if query.strip().lower() == "null" else _ONLY_TEXT


class IndexSearchArguments(ListArguments):
    """The arguments of generic_search."""

    query: SearchText


@cheap_pages()
@returns_rows("items")
@tool
async def generic_search(session: Session, args: IndexSearchArguments) -> Page:
    """Search the WMS's own index across entities. It can be empty or stale, so finding nothing proves nothing.

    Not for one entity: use search_wms_data. Example: {"query": "SO-1042"}
    """
    documents = await session.client.search(args.query, take=args.limit + 1, skip=args.offset)
    total = documents.stated_total
    hint = None
    if not documents and not args.offset:
        hint = "The index has no match, and it may be empty. Try search_wms_data, which reads the table itself."
    if total is None:
        return Page.peeked(documents, args.offset, args.limit, hint=hint, focus=args.query, source=RowSource())
    shown = documents[: args.limit]
    more = len(documents) > args.limit
    if shown and args.offset + len(shown) < total:
        more = True
    return Page(shown, args.offset, more, total, hint=hint, focus=args.query, source=RowSource())


class ParameterArguments(ListArguments):
    """The arguments of get_system_parameters."""

    query: Annotated[str | None, Holds.TEXT] = Field(None, description="Words in codes, descriptions and values.")


@returns_rows("items")
@tool
async def get_system_parameters(session: Session, args: ParameterArguments) -> Page:
    """List the WMS's system parameters, with default value and `overrides` by warehouse.

    Not for wmsdiag's settings: use get_current_wms_profile. Example: {"query": "picking"}
    """
    table, parameters = await read_parameters(session.client, session.catalog)
    items = [_parameter_item(parameter) for parameter in parameters]
    items.sort(key=lambda item: str(member(item, "Code")))
    if args.query:
        items = _holding(items, args.query, session)
    hint = None
    if not parameters:
        hint = f"The table {table.name} is empty. This tenant may keep its parameters elsewhere: run `wmsdiag doctor`."
    elif not items:
        hint = f"No parameter holds every word of {args.query!r}. Leave query out to list all."
    source = RowSource(columns_of(table, table.fields))
    return Page.of(items, args.offset, args.limit, about={"table_name": table.name}, hint=hint, source=source)


def _holding(items: list[Object], query: str, session: Session) -> list[Object]:
    """Returns the parameters that hold every word, and tells the call if others may hold them in hidden text."""
    words = query.casefold().split()
    found = []
    other_texts = []
    for item in items:
        texts = _texts(item)
        if all(any(word in text.casefold() for text in texts) for word in words):
            found.append(item)
        else:
            other_texts += texts
    has_patterns = bool(session.profile.mask)
    hidden_texts.report_on_dump(query, other_texts, "the parameters", has_hits=bool(found), has_patterns=has_patterns)
    return found


def _texts(row: Object) -> list[str]:
    texts = [str(value) for key, value in row.items() if value is not None and key.lower() not in ("id", "overrides")]
    for override in row.get("overrides") or ():
        texts += _texts(override)
    return texts


def _parameter_item(parameter: SystemParameter) -> Object:
    if parameter.overrides is None:
        return parameter.row | {"overrides": None}
    overrides = []
    for row in parameter.overrides:
        overrides.append({key: member(row, key) for key in ("WarehouseCode", "Value")})
    return parameter.row | {"overrides": overrides}
