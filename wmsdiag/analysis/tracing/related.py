"""Finds the row that has a code, the rows that it points to, and those that point to it."""

from typing import NamedTuple

from wmsdiag.analysis.tracing.finding import CodeFinder
from wmsdiag.analysis.tracing.following import MAX_HUBS, LinkFollower
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.analysis.tracing.reader import OVER_BUDGET, EntityReader
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.errors import RequestError
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import Relations

# How many entities are read because their names make them likely.
LIKELIEST = 22
# How many more may be read as the rows lead to them.
_FURTHER = 12
MAX_QUERIES = 60
MAX_ROWS = 25
_ONLY_LINKS = "Searched for related rows, but not for the code itself"
_NO_CODE = "No field is known to hold such a code"
_NOT_NAMED = "Not the entity that was named"


class Related(NamedTuple):
    """What a search found, and where it did not look."""

    # The nearest come first.
    rows: list[RelatedRow]
    # The entities that were asked all that there was to ask.
    searched: list[Entity]
    # The entities in which every text field was searched, because no row had the code as its own.
    scanned: list[Entity]
    # Every entity that is not in `searched`, under the reason.
    not_searched: dict[str, list[Entity]]
    failures: list[RequestError]


async def related_rows(
    catalog: Catalog,
    client: Client,
    code: str,
    *,
    entity: Entity | None = None,
    depth: int = 2,
    max_rows: int = MAX_ROWS,
    likeliest: int = LIKELIEST,
    max_queries: int = MAX_QUERIES,
    since: str | None = None,
    until: str | None = None,
) -> Related:
    """Finds the rows that have a code or GUID, in `entity` or in the likeliest, and follows `depth` links from them.

    From a parent it only goes on to that row's own parents, so a shared product does not lead to every order.
    It reads the fields of the `likeliest` entities, of those that the profile's `relations` names, and of at most 16
    more. It sends at most `max_queries` queries, each for the newest `max_rows` rows. Where there are more rows, the
    times `since` and `until` choose among them. On a dump it reads every entity, with any number of queries.

    An entity that fails or that a dump lacks goes into `not_searched`. Those and the rows that were cut are gaps of
    the current call. It raises only if nothing could be searched, or the profile's `relations` setting is wrong.
    """
    entities = by_likelihood(await catalog.entities())
    relations = Relations(entities, client.profile.relations)
    first = [*relations.configured_entities, *entities[:likeliest]]
    max_tables = len(first) + MAX_HUBS + _FURTHER
    if len(entities) <= max_tables:
        first = entities
    reader = EntityReader(catalog, client, max_tables, max_queries)
    follower = LinkFollower(reader, relations, entities, max_rows, since, until)
    if entity:
        await reader.load([entity])
    else:
        await follower.load_with_hubs(first)
    finder = CodeFinder(reader, relations, code, max_rows, is_named=entity is not None)
    frontier = follower.add(await finder.find(entities))
    has_followed = bool(frontier and depth)
    if entity and has_followed:
        await follower.load_with_hubs(entities if reader.is_dump else first)
    for _ in range(depth):
        frontier = await follower.follow(frontier)

    def why_not_searched(other: Entity) -> str | None:
        if other in reader.skipped:
            return reader.skipped[other]
        if entity and other != entity and not has_followed:
            return _NOT_NAMED
        if other not in reader.tables:
            return OVER_BUDGET
        if other in finder.answers or (entity and has_followed):
            return None
        return _ONLY_LINKS if has_followed else _NO_CODE

    searched = []
    not_searched: dict[str, list[Entity]] = {}
    for each in entities:
        if reason := why_not_searched(each):
            not_searched.setdefault(reason, []).append(each)
        else:
            searched.append(each)
    rows = sorted(follower.found.values(), key=lambda row: row.depth)
    return Related(rows, searched, finder.scanned, not_searched, reader.failures)
