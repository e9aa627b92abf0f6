"""What C# values and sequences are in SQL."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from wmsdiag.engine.csharp.types import Type
from wmsdiag.engine.sql.fragments import NULL, ROWID, Alias, Sql, all_of, is_ascii, joined, sql

# SQL repeats a term to use it twice, which nested calls could do until memory runs out.
_MAX_CHARACTERS = 200_000


class Untranslatable(Exception):
    """Code that Python must run."""


class TextForms(NamedTuple):
    """Two ways to compute a text. Where the test holds the text is ASCII, and SQLite needs no help from Python."""

    test: Sql
    if_ascii: Sql
    otherwise: Sql


@dataclass(frozen=True)
class Term:
    """A scalar, as SQL for its key and for its spelling. `engine.cells` explains those."""

    type: Type
    key: Sql
    spelling: Sql | None = None
    # If the key fails on a misfit, this is the term without that check. It can be shown, sorted and tested for null.
    unchecked: "Term | None" = None
    # True if it is known not to be null.
    is_present: bool = False
    # Set if a column holds the key by which the collation sorts it.
    sort_key: Sql | None = None
    # Set if it is only this other text in another case.
    recased: "Term | None" = None
    # Set if its key chooses between these.
    forms: TextForms | None = None

    def __post_init__(self) -> None:
        if len(self.key.text) + len((self.spelling or NULL).text) > _MAX_CHARACTERS:
            raise Untranslatable

    @property
    def stored(self) -> "Term":
        return self.unchecked or self

    @property
    def text_forms(self) -> TextForms:
        return self.forms or TextForms(is_ascii(self.key), self.key, self.key)

    @property
    def cell(self) -> list[Sql]:
        """The two columns that `conversion.loader` reads. A decimal's spelling is enough, and its key may be costly."""
        if self.type.name == "decimal":
            return [NULL, self.spelling or NULL]
        return [self.key, self.spelling or NULL]

    def rewritten(self, change: Callable[[Sql], Sql]) -> "Term":
        """Returns the term with `change` applied to each piece of its SQL."""
        spelling = self.spelling and change(self.spelling)
        unchecked = self.unchecked and self.unchecked.rewritten(change)
        return Term(self.type, change(self.key), spelling, unchecked, sort_key=self.sort_key and change(self.sort_key))


class RowSource(Protocol):
    """What a statement needs of a stored table."""

    sql_name: str

    @property
    def indexed(self) -> Collection[str]: ...

    @property
    def selective(self) -> Collection[str]: ...

    def record(self, cells: Sequence[Sql]) -> "Record": ...

    def row(self, cells: Sequence[Any]) -> Any: ...


@dataclass(frozen=True)
class Record:
    """A table's row, or an object of an anonymous type."""

    members: Mapping[str, "Value"]
    # If the record may be null, this tests that it is not.
    exists: Sql | None = None
    # For a table's row: its table, and its cells, which end in its number.
    source: RowSource | None = None
    cells: Sequence[Sql] = ()

    def rewritten(self, change: Callable[[Sql], Sql]) -> "Record":
        exists = self.exists and change(self.exists)
        if self.source:
            return replace(self.source.record([change(cell) for cell in self.cells]), exists=exists)
        return Record({name: flat(member).rewritten(change) for name, member in self.members.items()}, exists)


@dataclass(frozen=True)
class Matches:
    """The rows that GroupJoin gives one row. Each use needs a query of its own, with its own aliases."""

    select: Callable[[], "Select"]


@dataclass(frozen=True)
class SqlGroup:
    """The rows that share a key, inside a statement that has GROUP BY. SQL can only aggregate them."""

    key: "Value"
    element: "Value"
    # The statement's first alias.
    alias: Alias
    # If the rows are one table's, these are their own statement and a row's number. Python can then fetch them.
    rows: "tuple[Select, Sql] | None"
    where: tuple[Sql, ...] = ()
    is_distinct: bool = False

    def count(self) -> Sql:
        return self._over_rows(Sql("count(*)"), self.where)

    def aggregate(self, call: Sql) -> Sql:
        """Applies a call such as `sum(x)` to the rows of this group."""
        conditions = list(self.where)
        # SQLite gives an aggregate to the innermost statement whose columns it reads.
        if not call.names_read(self.alias):
            conditions.append(sql("{} IS NOT NULL", self.alias.rowid))
        return self._over_rows(call, conditions)

    def _over_rows(self, call: Sql, conditions: Sequence[Sql]) -> Sql:
        if conditions:
            call = sql("{} FILTER (WHERE {})", call, all_of(conditions))
        return replace(call, aggregates=call.aggregates | {self.alias})


Value = Term | Record | Matches | SqlGroup


class SortKey(NamedTuple):
    """A term of ORDER BY."""

    key: Sql
    is_descending: bool = False
    is_null_greatest: bool = False

    @property
    def is_row_order(self) -> bool:
        """True if it sorts a table's rows as they are stored."""
        return self.key.column is not None and self.key.column.name == ROWID and not self.is_descending


def order_by(order: Sequence[SortKey]) -> Sql:
    terms = []
    for key, is_descending, is_null_greatest in order:
        template = "{} DESC" if is_descending else "{}"
        if is_null_greatest:
            template += " NULLS FIRST" if is_descending else " NULLS LAST"
        terms.append(sql(template, key))
    return sql("ORDER BY {}", joined(", ", terms))


@dataclass(frozen=True)
class Select:
    """A sequence, as a statement that is being built."""

    alias: Alias
    # What follows FROM.
    sources: Sql
    element: Value
    # It leaves no ties, because LINQ's operators keep the order of their source.
    order: tuple[SortKey, ...]
    # Set if `sources` is one stored table.
    table: RowSource | None = None
    where: tuple[Sql, ...] = ()
    groups: tuple[Sql, ...] = ()
    having: tuple[Sql, ...] = ()
    skip: int = 0
    take: int | None = None

    @property
    def is_paged(self) -> bool:
        return self.skip > 0 or self.take is not None

    @property
    def starts_in_index_order(self) -> bool:
        """True if its first sort key is an indexed column of its table."""
        column = self.order[0].key.column
        if self.table is None or column is None:
            return False
        return column.alias == self.alias and column.name in self.table.indexed

    def filtered(self, condition: Sql) -> "Select":
        if self.groups:
            return replace(self, having=(*self.having, condition))
        return replace(self, where=(*self.where, condition))

    def statement(self, columns: Sequence[Sql], *, is_ordered: bool = True) -> Sql:
        clauses = [sql("SELECT {} FROM {}", joined(", ", columns), self.sources)]
        if self.where:
            clauses.append(sql("WHERE {}", all_of(self.where)))
        if self.groups:
            clauses.append(sql("GROUP BY {}", joined(", ", self.groups)))
        if self.having:
            clauses.append(sql("HAVING {}", all_of(self.having)))
        if is_ordered:
            clauses.append(order_by(self.order))
        if self.is_paged:
            limit = -1 if self.take is None else self.take
            clauses.append(Sql(f"LIMIT {limit} OFFSET {self.skip}"))
        return joined(" ", clauses)

    def nested(self, *columns: Sql) -> Sql:
        """Writes the statement as a subquery, whose order matters only if it is paged."""
        statement = self.statement(columns, is_ordered=self.is_paged)
        if self.table and self._is_probed_without_index(self.table):
            # SQLite would scan the table for each outer row, but it does index a copy. The LIMIT makes it one.
            used = ", ".join(sorted(statement.names_read(self.alias) - {ROWID}))
            copy = Sql(f"(SELECT rowid AS rowid, {used} FROM {self.table.sql_name} LIMIT -1 OFFSET 0)")
            on_copy = replace(self, sources=sql("{} AS {}", copy, self.alias.name))
            statement = on_copy.statement(columns, is_ordered=self.is_paged)
        # In here, an outer group's count(*) would count this statement's rows.
        if statement.aggregates - {self.alias}:
            raise Untranslatable
        return replace(sql("({})", statement), aggregates=frozenset(), may_fail=True)

    def _is_probed_without_index(self, table: RowSource) -> bool:
        """True if it compares some columns with an outer statement's, and an index could be far better than its own."""
        probed = set()
        for outer, inner in all_of(self.where).equates:
            if inner.alias == self.alias and outer.alias != self.alias:
                probed.add(inner.name)
        return not probed.issubset(table.indexed) and probed.isdisjoint(table.selective)


def scalar(value: Value) -> Term:
    if not isinstance(value, Term):
        raise Untranslatable
    return value


def flat(value: Value) -> Term | Record:
    if not isinstance(value, Term | Record):
        raise Untranslatable
    return value
