"""Declares a saved query as a tool."""

from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema, create_model

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.linq.literals import Kind
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.queries import ExpressionArguments, call_query_api
from wmsdiag.tools.saved.binding import bind
from wmsdiag.tools.saved.parameters import Parameter
from wmsdiag.tools.saved.query_file import SavedQuery
from wmsdiag.tools.session import Session


@lru_cache(maxsize=1024)
def tool_of(query: SavedQuery) -> Tool:
    fields: dict[str, Any] = {name: _field(parameter) for name, parameter in query.parameters.items()}
    model = create_model("SavedArguments", __base__=ListArguments, **fields)
    example = {name: each.type.sample for name, each in query.parameters.items() if each.is_required}
    description = f"{query.description}\nA query saved in {query.path}. Example: {compact(example)}"
    return replace(call_query_api, name=query.name, description=description, model=model, handler=partial(_run, query))


def _field(parameter: Parameter) -> tuple[Any, Any]:
    type_ = parameter.type
    sentences = []
    if parameter.description:
        sentences.append(parameter.description.rstrip(".") + ".")
    # The schema's own types say the rest.
    if not sentences or type_.kind in (Kind.DATE, Kind.GUID):
        sentences.append(f"{type_.takes[0].upper()}{type_.takes[1:]}.")
    if parameter.default is not None:
        sentences.append(f"Default: {compact(parameter.default)}.")
    annotation = Annotated[Any, Holds.VALUE, PlainValidator(type_.read), WithJsonSchema({"type": type_.json_type})]
    # `bind` fills in the default.
    return annotation, Field(... if parameter.is_required else None, description=" ".join(sentences))


async def _run(query: SavedQuery, session: Session, args: ListArguments) -> Page | Object:
    given = {name: getattr(args, name) for name in query.parameters if name in args.model_fields_set}
    # A look at the clock is recorded, so there is at most one.
    expression = await bind(session, query, given, cache(session.backend.local_time))
    paged = ExpressionArguments(expression=expression).model_copy(update={"limit": args.limit, "offset": args.offset})
    return await call_query_api.handler(session, paged)
