"""Entities and their fields, from the Metadata API, and what to go on with when that fails."""

import re
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.linq import build
from wmsdiag.linq.literals import infer_type
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms import causes
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.client import Client

T = TypeVar("T")


class Entity(NamedTuple):
    """An entity of the Reading model, as the Metadata API names it."""

    name: str
    # What follows `Context.` in an expression. It is a mapping from `name`, never a plural rule.
    table_name: str


class Catalog:
    """A tenant's entities and their fields, cached."""

    def __init__(self, client: Client, now: Callable[[], float], ttl: float) -> None:
        self._client = client
        self._entities: Cache[list[Entity]] = Cache(now, ttl)
        self._fields: Cache[tuple[Field, ...]] = Cache(now, ttl)
        # The tables whose fields the Metadata API has given so far.
        self.described: dict[Entity, Table] = {}

    def forget(self) -> None:
        """Makes the next reads ask the tenant."""
        self._entities.clear()
        self._fields.clear()

    async def entities(self) -> list[Entity]:
        return await _fresh_or_last(self._entities, "entities", self._fetch_entities)

    async def resolve(self, name: str) -> Entity:
        """The entity with this Name or TableName, in any case."""
        try:
            return find_entity(await self.entities(), name)
        except RequestError as error:
            _go_on_without(error, f"{clip(name, 80)!r} is used as the TableName, unchecked")
        if not IDENTIFIER.fullmatch(name):
            message = f"{clip(name, 80)!r} is not a plain name, and the Metadata API is failing. Give the TableName."
            raise ToolError("unknown_entity", message)
        return Entity(name, name)

    async def fields(self, entity: Entity) -> tuple[Field, ...]:
        """The fields as the Metadata API gives them. Unlike `table`, it infers none."""
        fields = await _fresh_or_last(self._fields, entity.name, lambda: self._fetch_fields(entity))
        self.described[entity] = Table(entity.table_name, fields)
        return fields

    async def table(self, entity: Entity) -> Table:
        try:
            fields = await self.fields(entity)
        except RequestError as error:
            _go_on_without(error, f"the fields of {entity.table_name} and their types are inferred from one row")
            rows = await self._client.rows(build.source(entity.table_name), take=1)
            values = rows[0].items() if rows else ()
            fields = tuple(Field(key, infer_type(value)) for key, value in values if IDENTIFIER.fullmatch(key))
        return Table(entity.table_name, fields)

    async def explain(self, error: RequestError) -> RequestError:
        """Adds the names that were probably meant to a "no such member" compile error."""
        if error.code != "compile_error":
            return error
        missing = causes.missing_member(error.message)
        if missing is None:
            return error
        owner, member = missing
        entities = await self._entities.last("entities") or []
        owners = [entity for entity in entities if owner in (entity.name, entity.table_name)]
        if owner.endswith("Context"):
            names: Iterable[str] = [entity.table_name for entity in entities]
        elif owners:
            names = await self._field_names(owners[0])
        else:
            # The class may be named unlike its entity, so any table in the request could be the owner.
            tables = re.findall(r"Context\.@?(\w+)", str(error.http["payload"]))
            used = [entity for entity in entities if entity.table_name in tables]
            names = [name for entity in used for name in await self._field_names(entity)]
        suggestions = closest(member, set(names) - {member})
        message = error.message + did_you_mean(suggestions)
        return RequestError(error.code, message, suggestions, endpoint=error.endpoint, http=error.http)

    async def _field_names(self, entity: Entity) -> list[str]:
        try:
            return (await self.table(entity)).field_names
        except RequestError:
            return []  # The compile error is the one to report.

    async def _fetch_entities(self) -> list[Entity]:
        reply = await self._client.read("entities")
        pairs = [(name, reply.find(item, "table_name")) for name, item in reply.named_items()]
        if not pairs:
            raise reply.unexpected("lists no entity", "Check the profile's application.")
        # An entity without a TableName cannot be queried.
        entities = [Entity(name, table) for name, table in pairs if table and isinstance(table, str)]
        if not entities:
            raise reply.unexpected(f"has no {reply.sent.endpoint.reply['table_name']!r}")
        return sorted(entities, key=lambda entity: (entity.name.casefold(), entity.table_name))

    async def _fetch_fields(self, entity: Entity) -> tuple[Field, ...]:
        reply = await self._client.read("fields", entity=entity.name)
        items = reply.named_items()
        if not items:
            raise reply.unexpected("lists no field")
        if not any(isinstance(reply.find(item, "type"), str) for _, item in items):
            raise reply.unexpected(f"has no {reply.sent.endpoint.reply['type']!r}")
        return tuple(
            Field(
                name=name,
                data_type=_only(str, reply.find(item, "type")),
                is_key=reply.find(item, "key") is True,
                required=_only(bool, reply.find(item, "required")),
                length=_only(int, reply.find(item, "length")),
            )
            for name, item in items
        )


def find_entity(entities: Sequence[Entity], name: str) -> Entity:
    for fold in (str, str.casefold):
        # TableNames are unique, so putting them first keeps every entity within reach.
        matches = [entity for entity in entities if fold(entity.table_name) == fold(name)]
        matches += [entity for entity in entities if fold(entity.name) == fold(name) and entity not in matches]
        if len(matches) > 1:
            others = ", ".join(entity.table_name for entity in matches[1:])
            current_call.get().warn(
                "ambiguous_entity", f"{name!r} is taken as {matches[0].table_name}. It could also mean {others}."
            )
        if matches:
            return matches[0]
    suggestions = closest(name, [each.name for each in entities])
    if not suggestions:
        suggestions = closest(name, [each.table_name for each in entities])
    raise ToolError(
        "unknown_entity",
        f"{clip(name, 80)!r} is not in the Reading model.{did_you_mean(suggestions)} "
        f"get_entity_metadata lists its {len(entities)} entities.",
        suggestions,
    )


def _only(kind: type[T], value: Any) -> T | None:
    return value if isinstance(value, kind) else None


async def _fresh_or_last(cache: Cache[T], key: str, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
    try:
        return await cache.get(key, fetch)
    except RequestError as error:
        last = await cache.last(key)
        if last is None:
            raise
        _go_on_without(error, "its last good answer is used")
        return last


def _go_on_without(error: RequestError, instead: str) -> None:
    if error.endpoint == "token":
        raise error
    current_call.get().warn("metadata_failed", f"The Metadata API failed, so {instead}. {clip(error.message, 300)}")
