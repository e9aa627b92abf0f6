"""Gives a stored table its C# type, and reads its rows."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

from wmsdiag.engine import tables
from wmsdiag.engine.csharp import types
from wmsdiag.engine.csharp.types import Enumeration, Type
from wmsdiag.engine.csharp.values import Layout, Row
from wmsdiag.engine.sql.conversion import loader
from wmsdiag.engine.sql.terms import Record, Term, when
from wmsdiag.engine.tables import SqlTable, Trait
from wmsdiag.linq.literals import Kind, bare_type, kind_of
from wmsdiag.linq.tables import Field

_KINDS = MappingProxyType(
    {
        Kind.TEXT: types.STRING,
        Kind.GUID: types.GUID,
        Kind.DATE: types.DATETIME,
        Kind.MOMENT: types.DATETIMEOFFSET,
        Kind.UNSIGNED: types.ULONG,
        Kind.DURATION: types.TIMESPAN,
        Kind.DECIMAL: types.DECIMAL,
        Kind.DOUBLE: types.DOUBLE,
        Kind.SINGLE: types.SINGLE,
        Kind.BOOLEAN: types.BOOL,
    }
)
_INTEGERS = MappingProxyType(
    {"int16": "short", "uint16": "ushort", "int32": "int", "uint32": "uint", "int64": "long", "integer": "int"}
)


def is_marked_nullable(column: Field) -> bool:
    """Whether the name of its type says so, as `NullableGuid` does."""
    name = (column.data_type or "").lower()
    return "nullable" in name or name.endswith("?")


def is_optional(column: Field) -> bool:
    return not (column.required or column.is_key) or is_marked_nullable(column)


class StoredSource:
    """One table of the database."""

    def __init__(
        self, connection: sqlite3.Connection, entity: str, table: SqlTable, is_nullable: Callable[[Field], bool]
    ) -> None:
        self.sql_name, self.cells = table.sql_name, (*table.sql_columns, "rowid")
        self.indexed = tables.indexed_columns(connection, table)
        self._traits = tables.traits(connection, table)
        members = tuple(
            (column.name, _type(table, column, its_traits).lifted(is_nullable(column)))
            for column, its_traits in zip(table.columns, self._traits, strict=True)
        )
        self.type = Type(entity, members=members)
        readers = {
            name: partial(_read, loader(type_), position, len(members) + position)
            for position, (name, type_) in enumerate(members)
        }
        self._layout = Layout(readers, tables.restorer(table))

    def row(self, cells: Sequence[Any]) -> Row | None:
        return None if cells[-1] is None else Row(cells, self._layout)

    def record(self, cells: Sequence[str]) -> Record:
        """The row whose cells are this SQL."""
        spellings = cells[len(self._traits) :]
        columns = zip(self.type.members, self._traits, cells, spellings, strict=False)
        members = {name: _term(type_, traits, key, spelling) for (name, type_), traits, key, spelling in columns}
        return Record(members, source=self, cells=cells)


def _type(table: SqlTable, column: Field, traits: set[str]) -> Type:
    kind = kind_of(column.data_type)
    if kind is Kind.INTEGER:
        name = bare_type(column.data_type)
        return Type(_INTEGERS.get(name, name))
    if kind is not Kind.OTHER:
        return _KINDS[kind]
    if not column.data_type and Trait.NUMBER not in traits:
        return types.STRING
    if not column.data_type and Trait.TEXT not in traits:
        return types.LONG
    if bare_type(column.data_type) == "char" and Trait.NUMBER not in traits:
        return types.CHAR
    # Every page is ordered by the key, for which any fixed order will do.
    is_ordered = column.is_key or Trait.TEXT not in traits
    names = table.enumerations.get(column.data_type or "", ())
    is_filled = bool(names or traits - {Trait.SPELT})
    return Type(column.data_type or "object", enumeration=Enumeration(names, is_ordered, is_filled))


def _term(type_: Type, traits: set[str], key: str, spelling: str) -> Term:
    term = Term(type_, key, f"nullif({spelling}, '')" if Trait.SPELT in traits else None)
    if Trait.MISFIT not in traits:
        return term
    checked = Term(type_, key, term.spelling or spelling).rewritten(partial(when, f"typeof({key}) != 'blob'"))
    return Term(type_, checked.key, checked.spelling, unchecked=term)


def _read(load: Callable[[Any, str | None], Any], key: int, spelling: int, cells: Sequence[Any]) -> Any:
    return load(cells[key], cells[spelling])
