"""Compares the entities and their fields."""

import re
from collections import Counter

from wmsdiag.analysis.comparison.hidden import HiddenValues
from wmsdiag.analysis.comparison.report import Findings, Section
from wmsdiag.analysis.comparison.sides import Side, Sides, Unavailable, is_wanted
from wmsdiag.analysis.comparison.values import Differ
from wmsdiag.base.jsontext import Object
from wmsdiag.base.tasks import gathered
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.network import MAX_AT_ONCE

# `System.Int32, mscorlib, Version=4.0.0.0` is `Int32` under any version of .NET.
_SPELLING = re.compile(r"\bSystem\.|,\s*(mscorlib|System\.Private\.CoreLib)\b[^\]]*")


async def compare_schema(sides: Sides, section: Section, hidden: HiddenValues, query: str) -> None:
    listed = await gathered(_entities(side, query) for side in sides)
    before, after = listed
    shared = [name for name in before if name in after]
    fields = await gathered(
        _fields(side, [entities[name] for name in shared]) for side, entities in zip(sides, listed, strict=True)
    )
    for name in sorted(before | after, key=str.casefold):
        if name not in before or name not in after:
            index = int(name in after)
            section.add_one_sided(index, name, {"table_name": listed[index][name].table_name})
            continue
        findings = Findings(name)
        differ = Differ(findings, hidden, shares_ids=True)
        differ.compare(before[name].table_name, after[name].table_name, "table_name")
        old = fields[0][before[name]]
        new = fields[1][after[name]]
        if isinstance(old, str) or isinstance(new, str):
            findings.not_compared |= {f"fields: {each}" for each in (old, new) if isinstance(each, str)}
        else:
            differ.compare(_described(old), _described(new), "fields")
        section.add(findings)


async def _entities(side: Side, query: str) -> dict[str, Entity]:
    async with side.reading("the entities"):
        entities = await side.catalog.entities()
    counts = Counter(entity.name for entity in entities)
    return {
        entity.name if counts[entity.name] == 1 else f"{entity.name} ({entity.table_name})": entity
        for entity in entities
        if is_wanted(query, entity.name, entity.table_name)
    }


async def _fields(side: Side, entities: list[Entity]) -> dict[Entity, tuple[Field, ...] | str]:
    """Returns each entity's fields, or a sentence that says why they are unknown."""

    async def read(entity: Entity) -> tuple[Field, ...] | str:
        try:
            async with side.reading(f"the fields of {entity.name}"):
                return await side.catalog.fields(entity)
        except Unavailable as reason:
            return str(reason)

    found: dict[Entity, tuple[Field, ...] | str] = {}
    for start in range(0, len(entities), MAX_AT_ONCE):
        batch = entities[start : start + MAX_AT_ONCE]
        found.update(zip(batch, await gathered(map(read, batch)), strict=True))
    return found


def _described(fields: tuple[Field, ...]) -> Object:
    return {
        field.name: {
            "type": field.data_type and _SPELLING.sub("", field.data_type),
            "is_key": field.is_key,
            "required": field.required,
            "length": field.length,
        }
        for field in fields
    }
