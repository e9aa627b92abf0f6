"""Gives a stored table its C# type, and reads its rows."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any

from wmsdiag.engine import tables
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


class StoredSource:
    """One table of the database."""

    def __init__(
        self, connection: sqlite3.Connection, entity: str, table: SqlTable, is_nullable: Callable[[Field], bool]
    ) -> None:
        self.sql_name = table.sql_name
        # The names of the SQL columns: each field's key, each field's spelling, `extra`, and the row's number.
        self.cells = (*table.sql_columns, ROWID)
        self.indexed = tables.indexed_columns(connection, table)
        self._traits = tables.traits(connection, table)
        members = []
        readers = {}
        for position, field in enumerate(table.columns):
            type_ = _type(table, field, self._traits[position]).lifted(is_nullable(field))
            members.append((field.name, type_))
            readers[field.name] = partial(_read, loader(type_), position, len(table.columns) + position)
        self.type = Type(entity, members=tuple(members))
        self._decoder = RowDecoder(readers, tables.restorer(table))

    def row(self, cells: Sequence[Any]) -> StoredRow | None:
        """Returns None for the missing side of an outer join, which has no row number."""
        if cells[-1] is None:
            return None
        return StoredRow(cells, self._decoder)

    def record(self, cells: Sequence[Sql]) -> Record:
        """Returns the row whose cells are these pieces of SQL."""
        members = {}
        for position, (name, type_) in enumerate(self.type.members):
            spelling = cells[len(self._traits) + position]
            members[name] = _term(type_, self._traits[position], cells[position], spelling)
        return Record(members, source=self, cells=cells)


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


def _term(type_: Type, traits: set[str], key: Sql, spelling: Sql) -> Term:
    term = Term(type_, key, sql("nullif({}, '')", spelling) if Trait.SPELT in traits else None)
    if Trait.MISFIT not in traits:
        return term
    checked = Term(type_, key, term.spelling or spelling).rewritten(partial(when, sql("typeof({}) != 'blob'", key)))
    return Term(type_, checked.key, checked.spelling, unchecked=term)


def _read(load: Callable[[Any, str | None], Any], key: int, spelling: int, cells: Sequence[Any]) -> Any:
    return load(cells[key], cells[spelling])
