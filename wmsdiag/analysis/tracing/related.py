"""Finds the row that has a code, the rows that it points to, and those that point to it."""

from collections.abc import Sequence
from typing import NamedTuple

from wmsdiag.analysis.tracing.finding import CodeFinder
from wmsdiag.analysis.tracing.following import LinkFollower
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.analysis.tracing.near_parents import NearParents
from wmsdiag.analysis.tracing.reader import FIELDS_UNKNOWN, NOT_SEARCHED, OVER_BUDGET, EntityReader
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.linq.build import Filter
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations

MAX_QUERIES = 160
_MAX_LOOKUPS = 80
_MAX_ROWS = 25
ONLY_LINKS = "Searched for related rows, but not for the code itself"
_NO_CODE = "No field is known to hold such a code"
_NOT_NAMED = "Not the entity that was named"


class TraceQuestion(NamedTuple):
    """What to trace, and how far."""

    code: str
    # None to look in the likeliest entities.
    entity: Entity | None = None
    # They choose among the rows that have the code.
    filters: Sequence[Filter] = ()
    depth: int = 2
    # Of one entity that point to one row.
    max_rows: int = _MAX_ROWS
    # How many entities may be asked for the code.
    max_lookups: int = _MAX_LOOKUPS


class Related(NamedTuple):
    """What a search found, and where it did not look."""

    # The nearest come first.
    rows: list[RelatedRow]
    # The rows that have the code, if the filters let none of them through.
    filtered_out: list[RelatedRow]
    # The entities that were asked all that there was to ask.
    searched: list[Entity]
    # The entities that could have added to the answer and are not in `searched`, under the reason.
    not_searched: dict[str, list[Entity]]
    # To go on from the rows.
    follower: LinkFollower


async def related_rows(reader: EntityReader, relations: Relations, question: TraceQuestion) -> Related:
    """Finds the rows that have a code or GUID, and follows links from them.

    From a parent it only goes on to that row's own parents and to what bears on it, such as a lock. So a shared product
    does not lead to every order.

    Whatever was not searched, was cut or could not be decided is a gap of the current call. It raises only if nothing
    could be searched, a filter is wrong, or the profile's `relations` setting is.
    """
    entities = by_likelihood(relations.names.entities)
    finder = CodeFinder(reader, relations, question.code, question.max_rows)
    starts = []
    if question.entity:
        starts = await finder.find_in(question.entity)
    if question.entity is None or (starts and question.depth):
        await reader.load_all(entities, relations)
    follower = LinkFollower(reader, relations, question.max_rows)
    if question.entity is None:
        starts = await finder.find_among(follower.likeliest, question.max_lookups)
    unfiltered = starts
    for rows_with_code, field in finder.whole_answers():
        follower.resolver.remember_namesakes(rows_with_code, field)
    if starts and question.filters:
        starts = await finder.narrowed(starts, question.filters)
    _report_cuts(reader, finder, starts, question.max_rows)

    frontier = follower.add(starts)
    for _ in range(question.depth):
        frontier = await follower.follow(frontier)
    # Last, so that it takes no query from the links that names show.
    if question.depth:
        frontier = await follower.follow_values([row for row in starts if row.kind == "match"])
        for _ in range(question.depth - 1):
            frontier = await follower.follow(frontier)
    if question.depth and starts:
        follower.add(await NearParents(follower, reader).read())
    await follower.mark_shared_codes()
    filtered_out = [] if starts else unfiltered
    follower.tell_apart(filtered_out, filtered_out)

    # Where the named entity has the code and no link is followed, no other could have added a row.
    if question.entity and unfiltered and not (starts and question.depth):
        entities = [question.entity]
    searched = []
    not_searched: dict[str, list[Entity]] = {}
    for entity in entities:
        if reason := _why_not_searched(entity, reader, finder, question, has_rows=bool(unfiltered)):
            not_searched.setdefault(reason, []).append(entity)
        else:
            searched.append(entity)
    if not_searched:
        current_call.get().add_gap(NOT_SEARCHED)
    rows = sorted(follower.found.values(), key=lambda row: row.depth)
    return Related(rows, filtered_out, searched, not_searched, follower)


def _report_cuts(reader: EntityReader, finder: CodeFinder, starts: list[RelatedRow], max_rows: int) -> None:
    for entity in dict.fromkeys(row.entity for row in starts):
        if finder.answers[entity].is_cut:
            reader.report_cut(entity, max_rows, "have the code")
    if finder.is_scan_cut and not any(row.kind == "match" for row in starts):
        names = ", ".join(each.name for each in finder.scanned)
        text = f"In other fields than codes, and in mixed case, it was looked for only in {names}."
        current_call.get().add_gap(Gap("partly_searched", text))


def _why_not_searched(
    entity: Entity, reader: EntityReader, finder: CodeFinder, question: TraceQuestion, *, has_rows: bool
) -> str | None:
    if entity in reader.skipped:
        return reader.skipped[entity]
    if entity in finder.answers:
        return None
    if question.entity and not has_rows:
        return _NO_CODE if entity == question.entity else _NOT_NAMED
    if entity not in reader.tables:
        return FIELDS_UNKNOWN
    if question.entity:
        return None
    if finder.could_have_it(entity):
        return ONLY_LINKS if has_rows and question.depth else OVER_BUDGET
    return None if has_rows or not finder.is_scan_cut else _NO_CODE
