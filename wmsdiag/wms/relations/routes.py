"""Finds where the rows of an entity say which warehouse, owner and the like they belong to: in them, or further up."""

from typing import NamedTuple

from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations.link_map import LinkMap
from wmsdiag.wms.relations.model import Relation
from wmsdiag.wms.relations.paths import Role, roles_of
from wmsdiag.wms.relations.scope import Aspect, Evidence, aspect_of


class Route(NamedTuple):
    """A field, and the links that lead to its row. With no links, it is the row's own."""

    roles: tuple[Role, ...]
    field: Field
    evidence: Evidence = Evidence.REMOTE


Routes = dict[Aspect, list[Route]]


def routes_from(link_map: LinkMap, start: Entity, relation: Relation, side: str, hops: int) -> Routes:
    """Returns the shortest routes to each aspect that could tell apart the rows which a relation finds."""
    routes: Routes = {}
    frontier: list[tuple[Role, ...]] = [()]
    seen = {start, relation.target}
    for _ in range(hops + 1):
        found: Routes = {}
        further = []
        for roles in frontier:
            entity = roles[-1].target if roles else start
            for aspect, route in _aspects_at(link_map, entity, roles, side):
                # Where a pallet is now does not say which location one of its movements meant.
                if aspect not in routes and aspect.subject != relation.target.table_name:
                    found.setdefault(aspect, []).append(route)
            for role in roles_of(link_map, entity):
                is_opposite = side and link_map.side(role.relations[0]) not in ("", side)
                if role.target not in seen and not is_opposite:
                    further.append((*roles, role))
        routes |= found
        frontier = further
        seen.update(roles[-1].target for roles in further)
    return routes


def has_only_remote_scopes(link_map: LinkMap, relation: Relation, hops: int) -> bool:
    """Returns True if both ends of a link by code have a warehouse or the like, but only further links tell which."""
    if relation.further or relation.target_field == link_map.own_fields(relation.target).key:
        return False
    sources = routes_from(link_map, relation.source, relation, link_map.side(relation), hops)
    own_subjects = {aspect.subject for aspect, routes in sources.items() if not routes[0].roles}
    is_remote = []
    for aspect, routes in routes_from(link_map, relation.target, relation, "", hops).items():
        if aspect in sources and any(route.evidence is Evidence.STATED for route in routes):
            is_remote.append(bool(routes[0].roles) or aspect.subject not in own_subjects)
    return bool(is_remote) and all(is_remote)


def _aspects_at(link_map: LinkMap, entity: Entity, roles: tuple[Role, ...], side: str) -> list[tuple[Aspect, Route]]:
    aspects = [(each.aspect, Route(roles, each.field, each.evidence)) for each in link_map.scope_fields(entity, side)]
    if roles:
        own = link_map.own_fields(entity)
        for field in dict.fromkeys(filter(None, [own.key, *own.codes[:1]])):
            aspects.append((aspect_of(entity, field), Route(roles, field)))
    return aspects
