"""Keeps a tenant's rows in SQLite, so that SQL can compare them and they still come back as they went in.

Column N has its key in `cN` and its spelling in `sN`, as `cells` makes them. The key of a *misfit*, a value that is not
of its column's type, is its JSON as a blob. Fields that the metadata does not list are JSON in `extra`. Where the
tenant sorts a text or a GUID otherwise than by that key, `kN` has its sort key.

A table with more fields than SQLite has columns for is kept in several *parts*, whose rows have the same numbers.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from wmsdiag.base.jsontext import Object, fraction
from wmsdiag.base.sqlite import sqlite_uri
from wmsdiag.engine import wire
from wmsdiag.engine.cells import CODECS, Cell
from wmsdiag.engine.collation import ORDINAL, Aspect, Collation
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field

# The spelling of a field that a row does not have.
MISSING = ""

_BATCH = 1000
_CACHE_KILOBYTES = 16_000
# SQLite's limit, for a table and for a result.
_MAX_COLUMNS = 2000
_FIELDS_IN_A_PART = 500
_LOOKED_UP = re.compile(r"(?i:code|^id|_id)$|(Id|ID|Number|Key)$")
_SAMPLE = 1000
_FEW_ROWS = 50
# `jsontext.loads` without the cost of a new decoder for each value.
_parse = json.JSONDecoder(parse_float=fraction, parse_constant=str).decode


class Trait(StrEnum):
    """Something that is true of at least one value of a column. It is noted on insertion, for planning queries."""

    MISFIT = "misfit"
    SPELT = "spelt"
    TEXT = "text"
    NUMBER = "number"


_TRAITS_OF_TYPES = ((Trait.MISFIT, bytes), (Trait.TEXT, str), (Trait.NUMBER, int))


@dataclass(frozen=True)
class SqlTable:
    """A tenant's table, and the name that it has in SQLite. Raises ValueError unless that is like `t1`."""

    table_name: str
    sql_name: str
    columns: tuple[Field, ...]
    # By the name of its type, an enumeration's numbers and names, as far as they are known.
    enumerations: Mapping[str, tuple[tuple[int, str], ...]] = field(default_factory=dict, compare=False)
    # The fields in which some stored value is not the tenant's.
    masked: frozenset[str] = field(default=frozenset(), compare=False)
    redacted: frozenset[str] = field(default=frozenset(), compare=False)
    # The masked fields in which two values that the tenant holds equal may have different pseudonyms.
    masked_apart: frozenset[str] = field(default=frozenset(), compare=False)
    collation: Collation = field(default=ORDINAL, compare=False)
    # The other collations that the tenant may have, as far as its own is not known.
    rivals: tuple[Collation, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"t[0-9]{1,9}(_[0-9]{1,9})?", self.sql_name):
            raise ValueError(f"{self.sql_name!r} is not a generated table name")

    @cached_property
    def parts(self) -> tuple["SqlTable", ...]:
        """The tables in SQLite. Unless it is very wide, there is only the table itself."""
        # A query also reads the row's number.
        if len(self.sql_columns) < _MAX_COLUMNS:
            return (self,)
        parts = []
        for number, start in enumerate(range(0, len(self.columns), _FIELDS_IN_A_PART)):
            name = f"{self.sql_name}_{number}" if number else self.sql_name
            parts.append(replace(self, sql_name=name, columns=self.columns[start : start + _FIELDS_IN_A_PART]))
        return tuple(parts)

    @property
    def sql_columns(self) -> list[str]:
        """The names of a part's columns in SQLite. The keys come first, because SQLite reads a row from its start."""
        positions = range(len(self.columns))
        sort_keys = [f"k{n}" for n in self.positions_sorted_as(self.collation)]
        return [*(f"c{n}" for n in positions), *(f"s{n}" for n in positions), "extra", *sort_keys]

    def positions_sorted_as(self, collation: Collation) -> list[int]:
        """Returns the positions of the columns that have sort keys, as far as those are right for this collation."""
        own = self.collation
        kinds = []
        if own.guid_order == collation.guid_order != "text":
            kinds.append(Kind.GUID)
        with_its_text = own.with_aspect_of(collation, Aspect.EQUALITY).with_aspect_of(collation, Aspect.TEXT_ORDER)
        if not own.sorts_by_code_point and with_its_text == own:
            kinds.append(Kind.TEXT)
        return [position for position, column in enumerate(self.columns) if kind_of(column.data_type) in kinds]

    def cells_of(self, name: str) -> tuple[str, str]:
        """Returns the names in SQLite of the table and the column that hold a field's keys."""
        for part in self.parts:
            for position, column in enumerate(part.columns):
                if column.name == name:
                    return part.sql_name, f"c{position}"
        raise KeyError(name)


def connect(path: Path | None, *, read_only: bool) -> sqlite3.Connection:
    """Opens a file, or with no path a database in memory. Any one thread at a time may use it."""
    target = ":memory:"
    if path is not None:
        target = sqlite_uri(path.absolute()) + ("?mode=ro" if read_only else "")
    connection = sqlite3.connect(target, uri=True, check_same_thread=False)
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute(f"PRAGMA query_only = {int(read_only)}")
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def create(connection: sqlite3.Connection, table: SqlTable) -> None:
    """Makes the table, unless it is there. Like `insert` and `index`, it leaves committing to the caller."""
    for part in table.parts:
        columns = ", ".join(f"{name} ANY" for name in part.sql_columns)
        connection.execute(f"CREATE TABLE IF NOT EXISTS {part.sql_name} ({columns}) STRICT")
    connection.execute(
        "CREATE TABLE IF NOT EXISTS column_traits "
        "(sql_name TEXT, position INT, trait TEXT, PRIMARY KEY (sql_name, position, trait)) STRICT, WITHOUT ROWID"
    )


def insert(connection: sqlite3.Connection, table: SqlTable, rows: Iterable[Mapping[str, Any]]) -> None:
    """Adds rows, whose values are JSON's or Python's own times, decimals and GUIDs."""
    names = {column.name for column in table.columns}
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        first, *others = table.parts
        _insert_part(connection, first, batch, [_extra(row, names) for row in batch])
        for part in others:
            _insert_part(connection, part, batch, [None] * len(batch))


def _insert_part(
    connection: sqlite3.Connection, part: SqlTable, rows: list[Mapping[str, Any]], extras: Sequence[str | None]
) -> None:
    keys = []
    spellings = []
    for position, column in enumerate(part.columns):
        its_keys, its_spellings = zip(*_cells(column, rows), strict=True)
        keys.append(its_keys)
        spellings.append(its_spellings)
        found = [(part.sql_name, position, trait.value) for trait in _traits_of(its_keys, its_spellings)]
        connection.executemany("INSERT OR IGNORE INTO column_traits VALUES (?, ?, ?)", found)
    functions = {Kind.TEXT: part.collation.sort_key(), Kind.GUID: part.collation.guid_key()}
    sort_keys = []
    for position in part.positions_sorted_as(part.collation):
        function = functions[kind_of(part.columns[position].data_type)]
        # Most columns repeat their values.
        known = {key: function(key) for key in set(keys[position]) if type(key) is str}
        sort_keys.append([known.get(key, key) for key in keys[position]])
    statement = f"INSERT INTO {part.sql_name} VALUES ({', '.join('?' * len(part.sql_columns))})"
    connection.executemany(statement, zip(*keys, *spellings, extras, *sort_keys, strict=True))


def _cells(column: Field, rows: list[Mapping[str, Any]]) -> Iterator[Cell]:
    name = column.name
    store = CODECS[kind_of(column.data_type)].store
    for row in rows:
        value = row.get(name)
        if value is None:
            yield _no_value(column, row)
            continue
        if type(value) is not str and isinstance(value, wire.NOT_JSON):
            value = wire.plain(value)
        try:
            yield store(value)
        except (ValueError, ArithmeticError):
            yield wire.to_json(value).encode(), None


def _no_value(column: Field, row: Mapping[str, Any]) -> Cell:
    if column.name in row:
        return None, None
    # An object comes flattened, as `Product.Code`, and must not pass for null.
    prefix = f"{column.name}."
    parts = {key.removeprefix(prefix): value for key, value in row.items() if key.startswith(prefix)}
    if parts:
        return wire.to_json(parts).encode(), MISSING
    # A serializer may leave out a 0 or a false, so a required one that is missing must not pass for null either.
    if column.required and kind_of(column.data_type) is not Kind.TEXT:
        return b"null", MISSING
    return None, MISSING


def _extra(row: Mapping[str, Any], names: set[str]) -> str | None:
    if names.issuperset(row):
        return None
    return wire.to_json({name: value for name, value in row.items() if name not in names})


def _traits_of(keys: Sequence[Any], spellings: Sequence[str | None]) -> list[Trait]:
    held = set(map(type, keys))
    found = [trait for trait, type_ in _TRAITS_OF_TYPES if type_ in held]
    if any(spellings):
        found.append(Trait.SPELT)
    return found


def traits(connection: sqlite3.Connection, table: SqlTable) -> list[set[str]]:
    """Returns the traits of each column of a part."""
    found = connection.execute("SELECT position, trait FROM column_traits WHERE sql_name = ?", [table.sql_name])
    by_position: dict[int, set[str]] = {}
    for position, trait in found:
        by_position.setdefault(position, set()).add(trait)
    return [by_position.get(position, set()) for position in range(len(table.columns))]


def index(connection: sqlite3.Connection, table: SqlTable) -> None:
    """Indexes what rows are looked up by: the key, GUIDs and codes. Call it once the rows are in."""
    table = table.parts[0]
    sorted_ = table.positions_sorted_as(table.collation)
    key = [position for position, column in enumerate(table.columns) if column.is_key]
    looked_up = [key] if key else []
    for position, column in enumerate(table.columns):
        if key[:1] != [position] and _is_looked_up(connection, table, column, f"c{position}"):
            looked_up.append([position])
    indexes = []
    for positions in looked_up:
        indexes.append([f"c{position}" for position in positions])
        # Only the key is sorted by a GUID, but a text may be compared by its sort key anywhere.
        if positions == key or kind_of(table.columns[positions[0]].data_type) is Kind.TEXT:
            indexes.append([f"k{position}" if position in sorted_ else f"c{position}" for position in positions])
    for columns in indexes:
        name = "_".join([table.sql_name, *columns])
        connection.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {table.sql_name} ({', '.join(columns)})")
    connection.execute(f"ANALYZE {table.sql_name}")


def indexed_columns(connection: sqlite3.Connection, table: SqlTable) -> set[str]:
    """Returns the SQL names of the columns that an index starts with."""
    query = "SELECT part.name FROM pragma_index_list(?) AS own, pragma_index_info(own.name) AS part WHERE seqno = 0"
    return {name for (name,) in connection.execute(query, [table.sql_name])}


def selective_columns(connection: sqlite3.Connection, table: SqlTable) -> set[str]:
    """Returns those of the `indexed_columns` in which a value has few rows, unlike a warehouse's id."""
    if not connection.execute("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'").fetchone():
        return set()
    # ANALYZE has noted the rows of each index, and then how many of them share a value of its first column.
    query = (
        "SELECT part.name FROM sqlite_stat1, pragma_index_info(idx) AS part "
        "WHERE tbl = ? AND seqno = 0 AND CAST(substr(stat, instr(stat, ' ')) AS INT) <= ?"
    )
    return {name for (name,) in connection.execute(query, [table.sql_name, _FEW_ROWS])}


def _is_looked_up(connection: sqlite3.Connection, table: SqlTable, column: Field, name: str) -> bool:
    if kind_of(column.data_type) is Kind.GUID or _LOOKED_UP.search(column.name):
        return True
    if kind_of(column.data_type) not in (Kind.TEXT, Kind.INTEGER):
        return False
    # A code can have any name, but it is short and seldom repeats.
    sample = f"SELECT {name} FROM {table.sql_name} LIMIT {_SAMPLE}"
    different, longest = connection.execute(
        f"SELECT count(DISTINCT {name}), max(length({name})) FROM ({sample})"
    ).fetchone()
    return bool(different > _SAMPLE * 0.9 and longest <= 64)


def all_rows(connection: sqlite3.Connection, table: SqlTable) -> Iterator[Object]:
    """Returns the rows in the order that they were inserted, as `jsontext.loads` would read them."""
    first = table.parts[0]
    cursor = connection.execute(f"SELECT {', '.join(first.sql_columns)}, rowid FROM {first.sql_name} ORDER BY rowid")
    return map(restorer(connection, table), cursor)


def restorer(connection: sqlite3.Connection, table: SqlTable) -> Callable[[Sequence[Any]], Object]:
    """Returns a function that makes the inserted row again from the cells of its first part, and its number."""
    restore_first, *restore_others = map(_part_restorer, table.parts)
    if not restore_others:
        return restore_first
    queries = [f"SELECT {', '.join(part.sql_columns)} FROM {part.sql_name} WHERE rowid = ?" for part in table.parts[1:]]

    def restore_row(cells: Sequence[Any]) -> Object:
        row = restore_first(cells)
        for query, restore in zip(queries, restore_others, strict=True):
            row |= restore(connection.execute(query, cells[-1:]).fetchone())
        return row

    return restore_row


def _part_restorer(table: SqlTable) -> Callable[[Sequence[Any]], Object]:
    count = len(table.columns)
    columns = [(column.name, CODECS[kind_of(column.data_type)].restore) for column in table.columns]

    def restore_row(cells: Sequence[Any]) -> Object:
        row = {}
        for (name, restore), key, spelling in zip(columns, cells, cells[count:], strict=False):
            if spelling is not None:
                if spelling != MISSING:
                    row[name] = _parse(spelling)
            elif type(key) is bytes:
                row[name] = _parse(key.decode())
            elif restore and key is not None:
                row[name] = restore(key)
            else:
                row[name] = key
        if extra := cells[2 * count]:
            row |= _parse(extra)
        return row

    return restore_row
