"""The links of one entity, both ways, as get_entity_schema shows them."""

from collections.abc import Sequence

from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.base.calls import Gap, aside, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.windows import Window
from wmsdiag.linq.tables import Table
from wmsdiag.tools import budget
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.linked_fields import described
from wmsdiag.wms.relations import LinkMap, Relations
from wmsdiag.wms.relations.paths import roles_of

_NAMES_IN_A_WARNING = 200
# The fields are what most callers have come for, so the links must not keep them waiting.
_SHARE_OF_TIMEOUT = 1 / 6


async def links_of(session: Session, entity: Entity, table: Table) -> Object | None:
    """Returns what an entity points `to`, and what points to it `from` elsewhere. None if that cannot be known.

    The fields can be listed without them, so a failure here is only a gap. That goes for a mistake in the `relations`
    setting too, since it takes the right names to correct one.
    """
    try:
        return await _both_ways(session, entity, table)
    except ToolError as error:
        if isinstance(error, RequestError) and error.endpoint == "token":
            raise
        _add_gap(f"The links are not known. {clip(error.message, 300)}")
        return None


async def _both_ways(session: Session, entity: Entity, table: Table) -> Object:
    """Reads the fields of all entities, since any could point to this one. They stay in the cache for the next call."""
    entities = by_likelihood(await session.catalog.entities())
    relations = Relations(entities, session.profile.relations)
    reader = entity_reader(session, Window())
    reader.tables[entity] = table
    # The list of fields stays whole, whatever becomes of the other entities.
    with aside():
        await reader.survey([*relations.targets(entity, table), *entities], _SHARE_OF_TIMEOUT)
    if unread := [each.name for each in entities if each not in reader.tables]:
        names = clip(", ".join(unread), _NAMES_IN_A_WARNING)
        _add_gap(
            f"Links may be missing, because the fields of {len(unread):,} entities were not read: {names}. "
            "If time ran out, another call reads on from there."
        )
    link_map = LinkMap(relations, reader.tables)

    pointing = {relation.source for relation in link_map.relations_to(entity, with_typed=False)}
    incoming = []
    for source in filter(pointing.__contains__, entities):
        incoming += [{"entity": source.name, **link} for link in _links(link_map, source, entity)]
    outgoing = _links(link_map, entity)
    for typed in relations.typed_fields(entity, table):
        link = f"{entity.name}({typed.type_field.name}, {typed.field.name}) -> *"
        outgoing.append({"name": f"{typed.field.name}:ENTITY", "link": link, "inferred": typed.is_inferred})
    return _fitted(outgoing, incoming, budget.of_call(current_call.get(), session.profile))


def _links(link_map: LinkMap, source: Entity, target: Entity | None = None) -> list[Object]:
    """Returns the links from an entity, or those to one target, each with its name in a path from the source."""
    roles = roles_of(link_map, source)
    return [{"name": role.name_among(roles), **described(role)} for role in roles if target in (None, role.target)]


def _fitted(outgoing: Sequence[Object], incoming: Sequence[Object], max_chars: int) -> Object:
    """Keeps the links within what a page has for them. Where they are too many, the last have only a short form."""
    room = (max_chars - budget.RESERVE) // 5
    links: Object = {"to": list(outgoing), "from": list(incoming)}
    shortened: list[str] = []
    while links["from"] and budget.size(links) > room:
        last = links["from"].pop()
        shortened.insert(0, f"{last['entity']}.{last['name']}")
        links["also_from"] = shortened
    if budget.size(links) > room:
        current_call.get().add_gap(budget.NO_ROOM)
    fitted: Object = budget.shrink(links, room)
    return fitted


def _add_gap(text: str) -> None:
    current_call.get().add_gap(Gap("links_unknown", text, keeps_total=True))
