"""Adds to a trace what bears on its parents, such as a lock on a task's location or a hold on its lot."""

from collections import Counter
from dataclasses import replace

from wmsdiag.analysis.tracing.bearing import Bearing, bearing_of, is_hub, lot_fields
from wmsdiag.analysis.tracing.children import ChildQuery
from wmsdiag.analysis.tracing.following import LinkFollower, listed
from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import current_call
from wmsdiag.linq import build
from wmsdiag.linq.build import AnyOf, Filter
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relation, comparable, fits, is_empty, row_keys, same
from wmsdiag.wms.relations.words import PRODUCTS

# The role of a relation between two fields that hold the same lot. No field has such a name.
LOT_AS_TEXT = "the same lot"
# More rows than this of one parent are its routine, unless their entity is known to restrict it.
_FEW = 5
_MAX_ENTITIES = 20
_NOT_FOR_PARENTS = "Not searched for what bears on a parent"


class NearParents:
    """Reads the rows that bear on a trace's parents. The trace goes no further from them."""

    def __init__(self, follower: LinkFollower, reader: EntityReader) -> None:
        self._follower = follower
        self._reader = reader
        self._map = follower.link_map
        self._rows = list(follower.found.values())
        self._bearings: dict[Entity, Bearing] = {}
        for entity in follower.likeliest:
            if (bearing := bearing_of(self._map, entity, self._rows)) is not None:
                self._bearings[entity] = bearing
        # Each lot that the trace has as a text, with the rows that have it.
        self._lots: dict[str, list[tuple[RelatedRow, Field]]] = {}
        for row in self._rows:
            for field in lot_fields(self._map, row.entity):
                if not is_empty(row.value(field)):
                    self._lots.setdefault(comparable(row.value(field)), []).append((row, field))

    async def read(self) -> list[RelatedRow]:
        parents = [row for row in self._follower.unexplored_parents() if not self._is_at_or_past_a_hub(row)]
        queries = await self._follower.likeliest_first(parents, self._relations_to)
        queries.sort(key=lambda query: self._bearings[query.entity])
        entities = list(dict.fromkeys(query.entity for query in queries))
        if not self._reader.is_dump:
            for entity in entities[_MAX_ENTITIES:]:
                self._reader.skipped.setdefault(entity, _NOT_FOR_PARENTS)
            queries = [query for query in queries if query.entity in entities[:_MAX_ENTITIES]]
        found = await self._pointing_to_parents(queries)
        found += await self._on_lots()
        return [replace(row, kind="bearing") for row in found if not self._is_on_another_lot(row)]

    def _is_at_or_past_a_hub(self, row: RelatedRow) -> bool:
        if row.origin is None:
            return False
        return is_hub(self._map, row.entity) or self._is_at_or_past_a_hub(row.origin)

    def _relations_to(self, parent: RelatedRow) -> list[Relation]:
        relations = [each for each in self._map.relations_to(parent.entity) if each.source in self._bearings]
        for relation in self._follower.unnamed_relations_to(parent):
            if self._bearings.get(relation.source) is Bearing.SURE:
                relations.append(relation)
        return relations

    async def _pointing_to_parents(self, queries: list[ChildQuery]) -> list[RelatedRow]:
        """Returns the rows that some queries give. Where some parents fill an answer, it asks again for the others."""
        found = []
        while queries:
            answers = await self._follower.children.read(queries, self._limit)
            again = []
            for query, children in zip(queries, answers, strict=True):
                if children is None:
                    continue
                counts = Counter(row.origin for row in children.rows)
                busy = [parent for parent in query.parents if counts[parent] > _FEW]
                quiet = [parent for parent in query.parents if parent not in busy]
                if children.is_cut and busy and quiet:
                    again.append(query.only_for(quiet))
                if self._bearings[query.entity] is Bearing.SURE:
                    self._follower.report_gaps(query, children)
                    found += children.rows
                elif children.is_cut:
                    _warn_of_routine(query.entity, busy or quiet)
                else:
                    _warn_of_routine(query.entity, busy)
                    found += [row for row in children.rows if row.origin in quiet]
            queries = again
        return found

    def _limit(self, query: ChildQuery) -> int:
        if self._bearings[query.entity] is Bearing.SURE:
            return self._follower.limit_for(len(query.parents))
        return _FEW * (len(query.parents) + _FEW)

    async def _on_lots(self) -> list[RelatedRow]:
        """Returns the holds on the trace's lots, where those are texts, which no link leads to."""
        lots = [row.value(field) for (row, field), *_ in self._lots.values()]
        queries = []
        for entity, bearing in self._bearings.items():
            fields = lot_fields(self._map, entity) if bearing is Bearing.SURE else []
            tests = [[Filter(field=field.name, value=lot)] for field in fields for lot in lots if fits(field, lot)]
            for start in range(0, len(tests), build.MAX_VALUES):
                some = tests[start : start + build.MAX_VALUES]
                expression = build.filtered(self._map.tables[entity], [AnyOf(some)])
                queries.append(EntityQuery(entity, expression, self._follower.limit_for(len(some)), within_window=True))
        found = []
        for query, answer in zip(queries, await self._reader.read(queries), strict=True):
            if answer is None:
                continue
            if answer.is_cut:
                self._reader.report_cut(query.entity, query.limit, "name the lots")
            own = self._map.own_fields(query.entity)
            for values, key in zip(answer.rows, row_keys(own.table, answer.rows), strict=True):
                found += self._on_a_lot(RelatedRow(query.entity, values, own, key, "child"))[:1]
        return found

    def _on_a_lot(self, hold: RelatedRow) -> list[RelatedRow]:
        """Returns a hold once for each row whose lot it names. Two products may each have a lot with one code."""
        found = []
        for field in lot_fields(self._map, hold.entity):
            for row, own_field in self._lots.get(comparable(hold.value(field)), []):
                products = self._products_of(row)
                if all(products.get(key, value) == value for key, value in self._products_of(hold).items()):
                    relation = Relation(hold.entity, field, row.entity, own_field, role=LOT_AS_TEXT)
                    found.append(replace(hold, relation=relation, origin=row))
        return found

    def _products_of(self, row: RelatedRow) -> dict[Field, str]:
        """Returns the product that a row points to, under the field by which it names that."""
        products = {}
        for link in self._map.links(row):
            name = self._map.own_fields(link.relation.target).bare_name
            if set(PRODUCTS).intersection(name) and not link.may_be_unset:
                products[link.relation.target_field] = comparable(link.values[-1])
        return products

    def _is_on_another_lot(self, row: RelatedRow) -> bool:
        """Returns True for a hold on a lot that the trace does not have, which was found by that lot's product.

        Where the trace has no lot at all, a hold on any may be what matters.
        """
        lots = [row.value(field) for field in lot_fields(self._map, row.entity) if not is_empty(row.value(field))]
        if lots and self._lots and self._lots.keys().isdisjoint(map(comparable, lots)):
            return True
        for link in self._map.links(row):
            target = link.relation.target
            if self._map.own_fields(target).is_lot and not link.may_be_unset:
                values = [each.value(link.relation.target_field) for each in self._rows if each.entity == target]
                if values and not any(same(link.values[-1], value) for value in values):
                    return True
        return False


def _warn_of_routine(entity: Entity, parents: list[RelatedRow]) -> None:
    if parents:
        text = (
            f"Left out as routine: over {_FEW} rows of {entity.name} point to {listed(parents)}. "
            "To see them, trace the row that they point to."
        )
        current_call.get().warn("routine_left_out", text)
