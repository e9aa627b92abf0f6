"""Searches the text fields of many entities, within a budget of queries."""

from collections.abc import Sequence
from typing import NamedTuple

from wmsdiag.analysis.searching.plan import Scan, plan_scans
from wmsdiag.analysis.searching.text_sizes import TextSize
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.analysis.tracing.reader import FIELDS_UNKNOWN, NOT_SEARCHED, OVER_BUDGET, EntityReader
from wmsdiag.base.calls import child_call, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field
from wmsdiag.wms import untranslatable
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.network import MAX_AT_ONCE
from wmsdiag.wms.relations import LinkMap, OwnFields, Relations

# Each of them reads a whole table.
MAX_SCANS = 48
_PAGE_FULL = "Not reached, since the page was full"
_ONLY_LONG_TEXTS = "Searched in its long texts, but not in its other fields"
_REFUSED = "The tenant cannot search some of its fields"
_TYPES_UNKNOWN = "The types of some of its fields are not known"


class FoundRow(NamedTuple):
    """A row that has the text in at least one of some fields."""

    own: OwnFields
    values: Object
    fields: list[Field]


class Found(NamedTuple):
    """What a search found, and where it did not look."""

    rows: list[FoundRow]
    # How many entities were searched in all their text fields.
    searched: int
    # The other entities, under the reason.
    not_searched: dict[str, list[Entity]]


async def search_entities(reader: EntityReader, relations: Relations, query: str, take: int) -> Found:
    """Finds the rows that hold a text, and stops once it has `take` of them. More `take` only adds rows at the end.

    Whatever was not searched is a gap of the current call. It raises only if nothing could be searched.
    """
    entities = by_likelihood(relations.names.entities)
    await reader.load_all(entities, relations)
    link_map = LinkMap(relations, reader.tables)
    scanner = _Scanner(reader, link_map, query, take)
    await scanner.run(plan_scans(link_map, query))
    if not scanner.answered:
        reader.raise_first_error()
    not_searched: dict[str, list[Entity]] = {}
    for entity in entities:
        if reason := scanner.why_not_searched(entity):
            not_searched.setdefault(reason, []).append(entity)
    if not_searched:
        current_call.get().add_gap(NOT_SEARCHED)
    return Found(scanner.rows, len(entities) - sum(map(len, not_searched.values())), not_searched)


class _Scanner:
    """Runs scans a few at a time, and keeps their rows in the order of the scans."""

    def __init__(self, reader: EntityReader, link_map: LinkMap, query: str, take: int) -> None:
        self.rows: list[FoundRow] = []
        self.answered: set[Entity] = set()
        self._reader = reader
        self._link_map = link_map
        self._query = query
        self._take = take
        self._reasons: dict[Entity, str] = {}

    async def run(self, scans: Sequence[Scan]) -> None:
        allowed = min(len(scans), MAX_SCANS)
        done = 0
        while done < allowed and len(self.rows) < self._take:
            batch = scans[done : min(done + MAX_AT_ONCE, allowed)]
            await self._run_batch(batch)
            done += len(batch)
            # Only a reply shows that it comes from a dump.
            if self._reader.is_dump:
                allowed = len(scans)
        for scan in scans[done:allowed]:
            self._reasons.setdefault(scan.entity, _PAGE_FULL)
        for scan in scans[allowed:]:
            is_rest = scan.size is TextSize.OTHER and scan.entity in self.answered
            self._reasons.setdefault(scan.entity, _ONLY_LONG_TEXTS if is_rest else OVER_BUDGET)

    def why_not_searched(self, entity: Entity) -> str | None:
        if reason := self._reader.skipped.get(entity) or self._reasons.get(entity):
            return reason
        if entity not in self._reader.tables:
            return FIELDS_UNKNOWN
        if any(field.data_type is None for field in self._reader.tables[entity].fields):
            return _TYPES_UNKNOWN
        return None

    async def _run_batch(self, batch: Sequence[Scan]) -> None:
        answers = await self._reader.query([scan.entity for scan in batch], lambda index: self._read(batch[index]))
        for scan, rows in zip(batch, answers, strict=True):
            if rows is not None:
                self.answered.add(scan.entity)
                own = self._link_map.own_fields(scan.entity)
                self.rows += [FoundRow(own, row, scan.fields) for row in rows]

    async def _read(self, scan: Scan) -> list[Object] | None:
        table = self._reader.tables[scan.entity]
        expression = self._reader.times.first_query(table, build.holding_text(table, scan.fields, self._query))
        try:
            with child_call() as child:
                rows = await self._reader.rows(table, expression, self._take, table.field_names)
        except RequestError as error:
            # A column of JSON or XML is no sign of a tenant in trouble, so it does not count as a failure.
            if not untranslatable.is_about_a_field(error):
                raise
            self._reasons[scan.entity] = _REFUSED
            names = ", ".join(field.name for field in scan.fields)
            text = f"{scan.entity.name} was not searched in {clip(names, 160)}: {clip(error.cause, 160)}"
            current_call.get().warn("field_not_searched", text)
            return None
        if any(gap.code == "field_not_searched" for gap in child.gaps):
            self._reasons[scan.entity] = _REFUSED
        return rows
