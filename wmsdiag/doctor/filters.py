"""Tries one filter of each type, with a value that a row has just shown. No value is ever printed."""

from collections.abc import AsyncIterator, Awaitable, Callable
from types import MappingProxyType
from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.doctor.findings import Finding, confirmed, contradicted, not_tried
from wmsdiag.doctor.probe import Contradiction, Probe
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.catalog import Entity

_TYPES = MappingProxyType(
    {
        Kind.TEXT: "text",
        Kind.GUID: "GUID",
        Kind.DATE: "date",
        Kind.MOMENT: "date with offset",
        Kind.INTEGER: "integer",
        Kind.UNSIGNED: "integer",
        Kind.DECIMAL: "decimal",
        Kind.DOUBLE: "floating point",
        Kind.SINGLE: "floating point",
        Kind.DURATION: "duration",
        Kind.BOOLEAN: "boolean",
        Kind.OTHER: "enum",
    }
)
# Entities that tend to have numbers and enumerations, which a table of types lacks.
_VARIED = ("Container", "Stock", "Task", "Location", "Product")
_MAX_TABLES = 4
_SAMPLE_ROWS = 4
# Longer text may be in a column that a database cannot compare.
_MAX_TEXT = 100
_ADVICE = "Do not trust such filters in query_wms_entities. Write the condition yourself, in call_query_api."


async def examine(
    probe: Probe, first: Entity, entities: list[Entity], table_of: Callable[[Entity], Awaitable[Table]]
) -> AsyncIterator[Finding]:
    untried = list(dict.fromkeys(_TYPES.values()))
    others = sorted((each for each in entities if each != first), key=lambda each: each.name not in _VARIED)
    sampled = [first, *others][:_MAX_TABLES]
    for entity in sampled:
        table = await table_of(entity)
        fields = [field for field in table.fields if _type_of(field) in untried]
        try:
            rows = await _first_rows(probe, build.rows(table, (), ()), _SAMPLE_ROWS) if fields else []
            for name, (field, value) in _samples(fields, rows).items():
                yield await _filter(probe, name, table, field, value)
                untried.remove(name)
        except Contradiction as contradiction:
            # One table may be closed to this user. But if no answer came, each other request would wait as long.
            if contradiction.status is None:
                yield contradicted("filters", f"A query of {table.name} got no answer.", *contradiction.finding.lines)
                return
    if untried:
        tables = ", ".join(each.table_name for each in sampled)
        yield not_tried("other filters", f"No value of these types was found in {tables}: {', '.join(untried)}.")


async def _first_rows(probe: Probe, expression: str, count: int) -> list[Object]:
    return await probe.rows(expression=f"{expression}.Take({count})", take=count, skip=0)


def _type_of(field: Field) -> str | None:
    if not field.data_type or field.data_type.endswith("[]"):
        return None
    return _TYPES.get(kind_of(field.data_type))


def _samples(fields: list[Field], rows: list[Object]) -> dict[str, tuple[Field, Any]]:
    """A field and a value for each type. A value that the first row lacks is best: it shows an ignored filter."""
    pairs = [(field, member(row, field.name)) for field in fields for row in rows]
    pairs.sort(key=lambda pair: pair[1] == member(rows[0], pair[0].name))
    samples: dict[str, tuple[Field, Any]] = {}
    for field, value in pairs:
        name = _type_of(field)
        if name and _is_usable(name, value):
            samples.setdefault(name, (field, value))
    return samples


def _is_usable(name: str, value: Any) -> bool:
    if name == "enum":
        return type(value) is int or (isinstance(value, str) and bool(IDENTIFIER.fullmatch(value)))
    if isinstance(value, str):
        return bool(value.strip()) and len(value) <= _MAX_TEXT
    return isinstance(value, int | float)


async def _filter(probe: Probe, name: str, table: Table, field: Field, value: Any) -> Finding:
    subject = f"{name} filter"
    where = f"{table.name}.{field.name} ({field.data_type})"
    try:
        expression = build.rows(table, [build.Filter(field=field.name, op="eq", value=value)], ())
    except ToolError:
        return contradicted(subject, f"Rows show {where} in a form that no filter takes.", _ADVICE)
    try:
        # The match is among the first rows in this order, so asking for one spares a large table a full scan.
        rows = await _first_rows(probe, expression, 1)
    except Contradiction as contradiction:
        if contradiction.status is None:
            raise
        return contradicted(subject, f"A filter on {where} fails.", contradiction.finding.lines[0], _ADVICE)
    if not rows:
        problem = f"A filter on {where} misses the row that its value came from, unless the data just changed."
        if name == "enum" and isinstance(value, str):
            return contradicted(subject, problem, "It may be stored as a number: filter by that.")
        return contradicted(subject, problem, _ADVICE)
    if not all(_is_same(member(row, field.name), value) for row in rows):
        return contradicted(subject, f"A filter on {where} gives a row that does not match.", _ADVICE)
    return confirmed(subject, f"A filter on {where} gives a matching row.")


def _is_same(found: Any, wanted: Any) -> bool:
    if isinstance(found, str) and isinstance(wanted, str):
        # As a database compares text.
        return found.rstrip().casefold() == wanted.rstrip().casefold()
    return bool(found == wanted)
