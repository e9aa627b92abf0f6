"""Gives a stored table its C# type, and reads its rows."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from wmsdiag.engine import tables
from wmsdiag.engine.collation import Collation
from wmsdiag.engine.csharp import types
from wmsdiag.engine.csharp.types import Enumeration, Type
from wmsdiag.engine.csharp.values import RowDecoder, StoredRow
from wmsdiag.engine.sql.conversion import loader
from wmsdiag.engine.sql.fragments import ROWID, Sql, sql, when
from wmsdiag.engine.sql.terms import Record, Term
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


def is_marked_nullable(field: Field) -> bool:
    """True if the name of the field's type says that it takes null, as `NullableGuid` does."""
    name = (field.data_type or "").lower()
    return "nullable" in name or name.endswith("?")


def is_optional(field: Field) -> bool:
    return not (field.required or field.is_key) or is_marked_nullable(field)


class _StoredColumn(NamedTuple):
    """A field, and where its cells are."""

    type: Type
    traits: set[str]
    part: SqlTable
    position: int
    # True if the part has a column of sort keys for it, which suits the query's collation.
    has_sort_key: bool


class StoredSource:
    """One table of the database. A row's cells are those of its first part, and the others are looked up."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        entity: str,
        table: SqlTable,
        is_nullable: Callable[[Field], bool],
        collation: Collation,
    ) -> None:
        first = table.parts[0]
        self.sql_name = first.sql_name
        # The names of the SQL columns, and last that of the row's number.
        self.cells = (*first.sql_columns, ROWID)
        self.indexed = tables.indexed_columns(connection, first)
        self.selective = tables.selective_columns(connection, first)
        self._columns: dict[str, _StoredColumn] = {}
        for part in table.parts:
            traits = tables.traits(connection, part)
            sorted_ = part.positions_sorted_as(collation)
            for position, field in enumerate(part.columns):
                type_ = _type(table, field, traits[position]).lifted(is_nullable(field))
                self._columns[field.name] = _StoredColumn(type_, traits[position], part, position, position in sorted_)
        self.type = Type(entity, members=tuple((name, column.type) for name, column in self._columns.items()))
        readers = {name: self._reader(connection, column) for name, column in self._columns.items()}
        self._decoder = RowDecoder(readers, tables.restorer(connection, table))

    def row(self, cells: Sequence[Any]) -> StoredRow | None:
        """Returns None for the missing side of an outer join, which has no row number."""
        if cells[-1] is None:
            return None
        return StoredRow(cells, self._decoder)

    def record(self, cells: Sequence[Sql]) -> Record:
        """Returns the row whose cells are these pieces of SQL."""
        by_name = dict(zip(self.cells, cells, strict=True))

        def cell(column: _StoredColumn, letter: str) -> Sql:
            name = f"{letter}{column.position}"
            if column.part.sql_name == self.sql_name:
                return by_name[name]
            return sql(f"(SELECT {name} FROM {column.part.sql_name} WHERE rowid = {{}})", cells[-1])

        members = {}
        for name, column in self._columns.items():
            sort_key = cell(column, "k") if column.has_sort_key else None
            members[name] = _term(column.type, column.traits, cell(column, "c"), cell(column, "s"), sort_key)
        return Record(members, source=self, cells=cells)

    def _reader(self, connection: sqlite3.Connection, column: _StoredColumn) -> Callable[[Sequence[Any]], Any]:
        load = loader(column.type)
        if column.part.sql_name == self.sql_name:
            return partial(_read, load, column.position, len(column.part.columns) + column.position)
        query = f"SELECT c{column.position}, s{column.position} FROM {column.part.sql_name} WHERE rowid = ?"
        return lambda cells: load(*connection.execute(query, cells[-1:]).fetchone())


def _type(table: SqlTable, field: Field, traits: set[str]) -> Type:
    kind = kind_of(field.data_type)
    if kind is Kind.INTEGER:
        name = bare_type(field.data_type)
        return Type(_INTEGERS.get(name, name))
    if kind is not Kind.OTHER:
        return _KINDS[kind]
    if not field.data_type and Trait.NUMBER not in traits:
        return types.STRING
    if not field.data_type and Trait.TEXT not in traits:
        return types.LONG
    if bare_type(field.data_type) == "char" and Trait.NUMBER not in traits:
        return types.CHAR
    # Every page is ordered by the key, for which any fixed order will do.
    is_ordered = field.is_key or Trait.TEXT not in traits
    names = table.enumerations.get(field.data_type or "", ())
    is_filled = bool(names or traits - {Trait.SPELT})
    return Type(field.data_type or "object", enumeration=Enumeration(names, is_ordered, is_filled))


def _term(type_: Type, traits: set[str], key: Sql, spelling: Sql, sort_key: Sql | None) -> Term:
    term = Term(type_, key, sql("nullif({}, '')", spelling) if Trait.SPELT in traits else None, sort_key=sort_key)
    if Trait.MISFIT not in traits:
        return term
    checked = Term(type_, key, term.spelling or spelling).rewritten(partial(when, sql("typeof({}) != 'blob'", key)))
    return Term(type_, checked.key, checked.spelling, unchecked=term)


def _read(load: Callable[[Any, str | None], Any], key: int, spelling: int, cells: Sequence[Any]) -> Any:
    return load(cells[key], cells[spelling])
