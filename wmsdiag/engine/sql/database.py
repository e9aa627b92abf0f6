"""Runs compiled code on a connection."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any
from weakref import WeakSet

from wmsdiag.engine.collation import Collation
from wmsdiag.engine.csharp import enumerable
from wmsdiag.engine.csharp.code import Code, Scope
from wmsdiag.engine.csharp.enumerable import Lazy
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.csharp.types import STRING, sequence
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.engine.sql import aggregates, queries, scalars
from wmsdiag.engine.sql.collating import SqlCollation
from wmsdiag.engine.sql.conversion import loader
from wmsdiag.engine.sql.fragments import NULL, ROWID, Sql, all_of, joined, sql
from wmsdiag.engine.sql.functions import Functions
from wmsdiag.engine.sql.sources import StoredSource
from wmsdiag.engine.sql.terms import Record, Select, SqlGroup, Term, Untranslatable, Value
from wmsdiag.engine.sql.translation import Parameters, Translation
from wmsdiag.engine.tables import SqlTable
from wmsdiag.linq.tables import Field

_STEPS_BETWEEN_CHECKS = 20_000
_SCANNED_FOR_ONE_LOOK_UP = 20
# SQL may evaluate what C# would skip, so after one of these Python runs the query and finds the real outcome.
_DOUBTFUL = (sqlite3.OperationalError, sqlite3.DataError, QueryError, ArithmeticError, ValueError, TypeError)

Bindings = Mapping[str, Any]
# Makes a value from the cells of one row of a result, and the statement's parameters.
Reader = Callable[[Sequence[Any], Bindings], Any]


@dataclass(frozen=True)
class _Statement:
    """SQL, its parameters, and how to read its rows."""

    text: str
    parameters: Parameters
    read: Reader


class SqlDatabase:
    """The tables that one query reads. It has the connection to itself until it is closed."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        entities: Mapping[str, SqlTable],
        is_nullable: Callable[[Field], bool],
        collation: Collation,
        deadline: QueryDeadline,
    ) -> None:
        self._connection = connection
        self._deadline = deadline
        self._functions = Functions(connection)
        self._collation = SqlCollation(connection, collation)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        connection.set_progress_handler(deadline.has_passed, _STEPS_BETWEEN_CHECKS)
        self._sources = {
            table.table_name: StoredSource(connection, entity, table, is_nullable, collation)
            for entity, table in entities.items()
        }

    def close(self) -> None:
        for cursor in self._cursors:
            cursor.close()
        self._connection.set_progress_handler(None, 0)

    def table(self, name: str) -> Code:
        if name not in self._sources:
            raise QueryError(Fault.NO_MEMBER, "ApplicationReadingContext", name)
        source = self._sources[name]
        text = f"SELECT {', '.join(source.cells)} FROM {source.sql_name} ORDER BY rowid"
        rows = Lazy(self._execute, text, lambda cells, _: source.row(cells), {})
        return Code(sequence(source.type, "IQueryable"), lambda _: rows, "table", names=(name,), database=self)

    def planned(self, code: Code) -> Code:
        # These read one row or two from a source that is planned itself.
        if code.operation in aggregates.ELEMENTS:
            run = code.run
        else:
            run = partial(self._run, code, _once(partial(self._translated, code)))
        if not code.parameters and not code.type.element:
            run = _once(run)
        return replace(code, run=run, database=self)

    def _run(self, code: Code, translated: Callable[[Scope], _Statement | None], scope: Scope) -> Any:
        statement = translated(scope)
        if statement is None:
            return code.run(scope)
        if code.type.element:
            return Lazy(self._results, statement, scope, partial(code.run, scope))
        (value,) = self._results(statement, scope, lambda: [code.run(scope)])
        return value

    def _results(self, statement: _Statement, scope: Scope, in_python: Callable[[], enumerable.Rows]) -> Iterator[Any]:
        """Yields the statement's rows. If it fails midway, Python gives the rest."""
        given = 0
        with suppress(*_DOUBTFUL):
            for value in self._execute(statement.text, statement.read, statement.parameters.values(scope)):
                yield value
                given += 1
            return
        self._deadline.check()
        yield from islice(in_python(), given, None)

    def _execute(self, text: str, read: Reader, bindings: Bindings) -> Iterator[Any]:
        cursor = self._connection.execute(text, bindings)
        self._cursors.add(cursor)
        for cells in cursor:
            yield read(cells, bindings)

    def _translated(self, code: Code, scope: Scope) -> _Statement | None:
        at = Translation(scalars, self._sources, self._functions, self._collation, scope)
        columns: list[Sql] = []
        try:
            if code.type.element:
                rows = queries.statement(at, code)
                read = self._reader(rows.element, columns)
                if not code.parameters:
                    rows = self._sorted_cheaply(_grouped_cheaply(rows, columns), at.parameters, scope)
                return _Statement(rows.statement(columns or [NULL]).text, at.parameters, read)
            read = self._reader(scalars.computed(at, code), columns)
            return _Statement(sql("SELECT {}", joined(", ", columns)).text, at.parameters, read)
        except (Untranslatable, RecursionError, *_DOUBTFUL):
            return None

    def _sorted_cheaply(self, rows: Select, parameters: Parameters, scope: Scope) -> Select:
        """Has SQLite scan the table if few rows match. For a page in an index's order, it would walk all that index."""
        if not rows.starts_in_index_order or not rows.where or rows.groups or rows.take is None:
            return rows
        # An index leads straight to a range of its own column, such as the rows after a key.
        if all_of(rows.where).reads <= rows.order[0].key.reads:
            return rows
        many = (rows.skip + rows.take) * _SCANNED_FOR_ONE_LOOK_UP
        matches = replace(rows, skip=0, take=many).statement([sql("{} AS n", rows.alias.rowid)], is_ordered=False)
        probe = sql("SELECT count(*), json_group_array(n) FROM ({})", matches)
        [(found, numbers)] = self._connection.execute(probe.text, parameters.values(scope))
        if found == many:
            return rows
        first, *others = rows.order
        # The plus sign hides the index.
        unindexed = replace(rows, order=(first._replace(key=sql("+{}", first.key)), *others))
        return _numbered(unindexed, parameters.constant(STRING, numbers).key)

    def _reader(self, value: Value, columns: list[Sql]) -> Reader:
        """Adds the columns that hold a value, and returns the function that reads the value from them."""
        start = len(columns)
        match value:
            case Term():
                columns += value.cell
                load = loader(value.type)
                return lambda cells, _: load(cells[start], cells[start + 1])
            case Record(source=source) if source:
                columns += value.cells
                if value.exists:
                    columns.append(value.exists)
                return lambda cells, _: source.row(cells[start : start + len(value.cells)])
            case Record(exists=None):
                members = {name: self._member_reader(member, columns) for name, member in value.members.items()}
                return lambda cells, bindings: {name: read(cells, bindings) for name, read in members.items()}
            case SqlGroup():
                return self._group_reader(value, columns)
        raise Untranslatable

    def _member_reader(self, member: Value, columns: list[Sql]) -> Reader:
        """Like `_reader`, but a misfit is let through: Python checks for one whenever it reads a member."""
        if not isinstance(member, Term) or not member.unchecked:
            return self._reader(member, columns)
        start = len(columns)
        load = loader(member.type)
        columns += [member.unchecked.key, member.unchecked.spelling or NULL]
        return lambda cells, _: load(cells[start], cells[start + 1])

    def _group_reader(self, group: SqlGroup, columns: list[Sql]) -> Reader:
        """Like `_reader`. The column holds the numbers of the group's rows, which are fetched whenever it is read."""
        if group.rows is None or group.where or group.is_distinct:
            raise Untranslatable
        rows, number = group.rows
        own_columns: list[Sql] = []
        read_row = self._reader(rows.element, own_columns)
        # Python cannot take over from the statement that fetches the rows, so that must be unable to fail.
        if any(column.may_fail for column in own_columns):
            raise Untranslatable
        text = _numbered(rows, Sql(":numbers")).statement(own_columns or [NULL]).text
        position = len(columns)
        columns.append(group.aggregate(sql("json_group_array({})", number)))
        read_key = self._reader(group.key, columns)

        def read(cells: Sequence[Any], bindings: Bindings) -> enumerable.Grouping:
            its_rows = Lazy(self._execute, text, read_row, {**bindings, "numbers": cells[position]})
            return enumerable.Grouping(read_key(cells, bindings), its_rows)

        return read


def _grouped_cheaply(rows: Select, columns: Sequence[Sql]) -> Select:
    """Has SQLite sort the rows if it sums another column than it groups by. An index would fetch each row apart."""
    aggregated = joined(", ", [column for column in columns if rows.alias in column.aggregates])
    if aggregated.names_read(rows.alias) <= {ROWID, *joined(", ", rows.groups).names_read(rows.alias)}:
        return rows
    # The plus sign hides the index.
    return replace(rows, groups=tuple(sql("+{}", key) if key.column else key for key in rows.groups))


def _numbered(rows: Select, numbers: Sql) -> Select:
    """Replaces the filters of a statement by the JSON array of the numbers of the rows that passed them."""
    return replace(rows, where=(sql("{} IN (SELECT value FROM json_each({}))", rows.alias.rowid, numbers),))


def _once(function: Callable[[Scope], Any]) -> Callable[[Scope], Any]:
    """Remembers the first result of a function that gives the same in every scope."""
    results: list[Any] = []

    def remembered(scope: Scope) -> Any:
        if not results:
            results.append(function(scope))
        return results[0]

    return remembered
