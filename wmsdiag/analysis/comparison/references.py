"""Turns the ids by which rows point to other rows into those rows' codes."""

from collections.abc import Iterable
from typing import Any

from wmsdiag.analysis.comparison.hidden import HiddenValues
from wmsdiag.analysis.comparison.naming import id_stem
from wmsdiag.analysis.comparison.sides import Side, Unavailable
from wmsdiag.base.jsontext import member
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relation, Relations, codes_of, key_of

_MAX_CACHED = 100_000


def generated_key(entity: Entity, table: Table) -> Field | None:
    """The key, if an installation makes up its values. One that is also the code, such as `Number`, people chose."""
    key = key_of(entity, table)
    if key is None or codes_of(entity, table)[:1] == [key]:
        return None
    if kind_of(key.data_type) is Kind.TEXT and id_stem(key.name) is None:
        return None
    return key


class Reference:
    """A field that holds the generated key of another row, on one side."""

    def __init__(self, side: Side, relation: Relation, target: Table, twin: Field | None) -> None:
        self.relation = relation
        # A field of the same row that names the same thing, as ProductCode does beside ProductId.
        self.twin = twin
        self._side = side
        self._target = target
        self._code = next(iter(codes_of(relation.target, target)), None)
        self._codes: dict[str, str | None] = {}

    async def can_resolve(self) -> bool:
        """True if ids can be turned into codes: the target entity has a code, and this side has all its rows."""
        if self._code is None:
            return False
        try:
            async with self._side.reading(self._target.name) as reading:
                await self._side.client.rows(build.rows(self._target, (), ()), take=1)
        except Unavailable:
            return False
        return not reading.is_partial

    async def resolve(self, ids: Iterable[Any], hidden: HiddenValues) -> dict[str, str | None]:
        """The code for each id, by the id in lower case. None if it leads to no row, or to one without a code."""
        assert self._code
        if len(self._codes) > _MAX_CACHED:
            self._codes.clear()
        key = self.relation.target_field.name
        unknown = list({str(each).lower(): each for each in ids if str(each).lower() not in self._codes}.values())
        for start in range(0, len(unknown), build.MAX_VALUES):
            batch = unknown[start : start + build.MAX_VALUES]
            expression = build.rows(self._target, [build.Filter(field=key, op="in", value=batch)], ())
            async with self._side.reading(f"codes in {self._target.name}"):
                rows = await self._side.client.rows(expression, take=len(batch), fields=[key])
            self._codes |= dict.fromkeys(str(each).lower() for each in batch)
            for row, masked in zip(rows, hidden.rows(rows, self._target), strict=True):
                if (code := member(masked, self._code.name)) is not None:
                    self._codes[str(member(row, key)).lower()] = str(code)
        return self._codes


async def relations_of(side: Side, entity: Entity, table: Table) -> tuple[list[Relation], dict[Entity, Table]]:
    """Returns the relations of an entity's fields, and the tables that they point to."""
    async with side.reading(f"the relations of {entity.name}"):
        relations = Relations(await side.catalog.entities(), side.client.profile.relations)
        tables = {entity: table}
        for target in relations.targets(entity, table):
            tables[target] = await side.catalog.table(target)
    return [each for each in relations.among(tables) if each.source == entity], tables


def references_among(side: Side, relations: list[Relation], tables: dict[Entity, Table]) -> dict[str, Reference]:
    """Returns the reference that each field makes, by the field's name in lower case."""
    references = {}
    for relation in relations:
        target = tables[relation.target]
        if relation.target_field == generated_key(relation.target, target):
            twins = (each.field for each in relations if each.role == relation.role and each != relation)
            references[relation.field.name.lower()] = Reference(side, relation, target, next(twins, None))
    return references
