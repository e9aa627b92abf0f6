"""Which entities there are, and what fields they have."""

from typing import Annotated

from pydantic import Field

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.tools.arguments import Limit, ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.schema_links import links_of
from wmsdiag.tools.schema_values import statistics_of
from wmsdiag.tools.session import Session
from wmsdiag.wms.catalog import find_entity

EntityName = Annotated[str, Field(min_length=1, description="Name or TableName.")]


class MetadataArguments(ListArguments):
    """The arguments of get_entity_metadata."""

    entity_type: str | None = Field(None, description="A Name or TableName. Default: all.")
    query: str | None = Field(None, max_length=500, description="Only names with all these words.")
    limit: Limit = 500


@tool
async def get_entity_metadata(session: Session, args: MetadataArguments) -> Page:
    """List the queryable entities, with name and table_name (what follows `Context.`).

    Not for an entity's fields: use get_entity_schema. Example: {"entity_type": "Container"}
    """
    entities = await session.catalog.entities()
    about = {}
    if args.entity_type:
        entities = [find_entity(entities, args.entity_type)]
        about = {"table_name": entities[0].table_name}
    words = (args.query or "").casefold().split()
    found = [each for each in entities if all(word in f"{each.name} {each.table_name}".casefold() for word in words)]
    hint = None
    if words and not found:
        suggestions = did_you_mean(closest(" ".join(words), [each.name for each in entities]))
        hint = f"No entity's name holds every word of {args.query!r}.{suggestions} Leave query out to list all."
    items = [{"name": entity.name, "table_name": entity.table_name} for entity in found]
    return Page.of(items, args.offset, args.limit, about=about, hint=hint)


class SchemaArguments(ListArguments):
    """The arguments of get_entity_schema."""

    entity_type: EntityName
    statistics: bool = Field(False, description="Add `rows`, and the values of fields that have few.")
    limit: Limit = 500


@tool
async def get_entity_schema(session: Session, args: SchemaArguments) -> Page:
    """List an entity's fields and their types, its key, and its links both ways. Read it before filtering.

    Not for rows: use query_wms_entities. Example: {"entity_type": "Container"}
    """
    entity = await session.catalog.resolve(args.entity_type)
    table = await session.catalog.table(entity)
    items: list[Object] = [
        {
            "name": each.name,
            "type": each.data_type,
            "key": each.is_key,
            "required": each.required,
            "length": each.length,
        }
        for each in table.fields
    ]
    hint = None
    if not items:
        hint = "The fields are unknown: the table has no row to infer them from."
        current_call.get().add_gap(Gap("fields_unknown"))
    about: Object = {"table_name": table.name}
    # The links come first, because counting can take all the call's time.
    if not args.offset:
        about["links"] = await links_of(session, entity, table) if items else None
    if args.statistics:
        on_page = table.fields[args.offset : args.offset + args.limit]
        counted = await statistics_of(session.client, entity, table, on_page)
        about["rows"] = counted.rows
        for field, item in zip(table.fields, items, strict=True):
            if field in counted.values:
                item["values"] = counted.values[field]
        if counted.not_counted:
            about["not_counted"] = counted.not_counted
    return Page.of(items, args.offset, args.limit, about=about, hint=hint)
