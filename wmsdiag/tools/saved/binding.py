"""Makes a saved query's expression, with a literal in the place of each parameter."""

import hashlib
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from wmsdiag.base import windows
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import compact
from wmsdiag.linq import dates, literals, tree
from wmsdiag.linq.expected_types import ValueType, expected_types
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field, Table
from wmsdiag.linq.tree import Expression
from wmsdiag.tools.saved.query_file import SavedQuery
from wmsdiag.tools.session import Session
from wmsdiag.wms.date_filters import clock_of
from wmsdiag.wms.field_clock import FieldClock

_NULLABLE_TYPES = {
    Kind.TEXT: "string",
    Kind.INTEGER: "int?",
    Kind.DECIMAL: "decimal?",
    Kind.DOUBLE: "double?",
    Kind.SINGLE: "float?",
    Kind.BOOLEAN: "bool?",
    Kind.DATE: "DateTime?",
    Kind.MOMENT: "DateTimeOffset?",
    Kind.GUID: "Guid?",
}


async def bind(session: Session, query: SavedQuery, given: Mapping[str, Any], now: Callable[[], datetime]) -> str:
    """Returns the expression for these arguments, which their types have read. Each required one must be there."""
    defaults = {}
    for name, parameter in query.parameters.items():
        if name not in given:
            defaults[name] = None if parameter.default is None else parameter.type.read(parameter.default)
    values = {**defaults, **given}
    expected = await _expected_types(session, query)
    times = _Times(session, now)
    untyped_places = query.template.untyped_places
    sources: dict[Expression, str] = {}
    for placeholder in query.template.values:
        value = values[placeholder.name]
        parameter = query.parameters[placeholder.name]
        meets = expected[placeholder]
        kind = _kind_beside(parameter.type.kind, meets.kind)
        if value is None:
            source = "null"
        elif parameter.type.kind is Kind.DATE:
            source = await times.literal(placeholder.name, value, kind, meets)
        elif kind is Kind.DECIMAL and meets.kind is Kind.OTHER and _is_whole(value):
            # The type beside it is not known, and an integer compiles beside any.
            source = value
        else:
            source = literals.written(kind, value)
        if parameter.is_nullable and placeholder in untyped_places:
            source = _as_nullable(source, kind)
        sources[placeholder] = source
    nulls = [name for name, value in values.items() if value is None]
    digest = hashlib.sha256(compact([str(query.template.root), defaults]).encode(errors="replace"))
    question = {"name": query.name, "version": digest.hexdigest()[:8], "arguments": dict(given)}
    return session.backend.saved_expression(question, query.template.filled(sources, nulls))


async def _expected_types(session: Session, query: SavedQuery) -> Mapping[tree.Name, ValueType]:
    """Reads the fields of the query's tables, if it has a number or a time. Nothing else depends on them."""
    if not any(each.type.kind in (Kind.DECIMAL, Kind.DATE) for each in query.parameters.values()):
        return dict.fromkeys(query.template.placeholders, ValueType())
    tables = {}
    for name in tree.table_names(query.template.root):
        tables[name] = await session.catalog.table(await session.catalog.resolve(name))
    return expected_types(query.template, tables)


def _kind_beside(declared: Kind, neighbour: Kind) -> Kind:
    """Returns the kind of literal that a parameter must be, to compile beside a value of the other kind."""
    if declared is Kind.DECIMAL and neighbour in (Kind.DOUBLE, Kind.SINGLE):
        return neighbour
    if declared is Kind.DATE and neighbour is Kind.MOMENT:
        return neighbour
    return declared


def _as_nullable(source: str, kind: Kind) -> str:
    type_name = _NULLABLE_TYPES[kind]
    if kind is Kind.INTEGER and source != "null" and abs(int(source)) >= 2**31:
        type_name = "long?"
    return f"(({type_name})({source}))"


def _is_whole(number: str) -> bool:
    return "." not in number and abs(int(number)) < 2**63


class _Times:
    """Writes each time on the clock of the field that it meets."""

    def __init__(self, session: Session, now: Callable[[], datetime]) -> None:
        self._client = session.client
        self._zones = session.profile.zones
        self._now = now
        self._clocks: dict[tuple[Table, Field], FieldClock] = {}

    async def literal(self, name: str, value: str, kind: Kind, expected: ValueType) -> str:
        now = datetime.min
        if windows.is_relative(value):
            now = self._now()
        elif kind is Kind.DATE and datetime.fromisoformat(time := windows.checked(value, is_end=False)).tzinfo is None:
            # As in a filter, a time without an offset is one that the rows show, to the tick.
            return literals.written(kind, value if dates.is_date(value) else time)
        clock = await self._clock(name, expected)
        try:
            bound = windows.start_of(value, now, self._zones)
            source = literals.written(kind, clock.filter("ge", clock.time_of(bound)).value)
        except (OverflowError, ValueError):
            raise ToolError("invalid_argument", f"{name}: {value} is out of range. Give a nearer time.") from None
        if clock.is_unsure_of(bound):
            doubt = clock.doubt(bound)
            current_call.get().warn(doubt.code, doubt.text)
        return source

    async def _clock(self, name: str, expected: ValueType) -> FieldClock:
        if expected.table is None or expected.field is None:
            type_name = "DateTimeOffset" if expected.kind is Kind.MOMENT else "DateTime"
            return FieldClock.of(Field(expected.field.name if expected.field else name, type_name), [], self._zones)
        key = (expected.table, expected.field)
        if key not in self._clocks:
            self._clocks[key] = await clock_of(self._client, *key)
        return self._clocks[key]
