"""What C# values and sequences are in SQL."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from wmsdiag.engine.csharp.types import Type

NULL, FAIL = "NULL", "fail()"
# SQL repeats a term to use it twice, which nested calls could do until memory runs out.
_MAX_CHARACTERS = 200_000
_EQUAL_COLUMNS = re.compile(r"q(\d+)\.(\w+) (?:IS|=) q(\d+)\.(\w+)")


class Untranslatable(Exception):
    """Code that Python must run."""


@dataclass(frozen=True)
class Term:
    """A scalar, as SQL for its key and for its spelling."""

    type: Type
    key: str
    spelling: str | None = None
    # Where the key fails on a misfit: the same without that check, for showing, sorting and testing for null.
    unchecked: "Term | None" = None
    # Whether it is known not to be null.
    is_present: bool = False

    def __post_init__(self) -> None:
        if len(self.key) + len(self.spelling or "") > _MAX_CHARACTERS:
            raise Untranslatable

    @property
    def stored(self) -> "Term":
        return self.unchecked or self

    @property
    def cell(self) -> list[str]:
        """What `conversion.loader` reads. A decimal's spelling is enough, and its key may be costly."""
        if self.type.name == "decimal":
            return [NULL, self.spelling or NULL]
        return [self.key, self.spelling or NULL]

    def rewritten(self, change: Callable[[str], str]) -> "Term":
        """The term with its SQL inside some other SQL."""
        spelling = self.spelling and change(self.spelling)
        return Term(self.type, change(self.key), spelling, self.unchecked and self.unchecked.rewritten(change))


class Source(Protocol):
    """A table, as a statement needs it."""

    sql_name: str

    @property
    def indexed(self) -> Collection[str]: ...

    def record(self, cells: Sequence[str]) -> "Record": ...

    def row(self, cells: Sequence[Any]) -> Any: ...


@dataclass(frozen=True)
class Record:
    """A table's row, or an object of an anonymous type."""

    members: Mapping[str, "Value"]
    # SQL for whether it is there, if it may be null.
    exists: str | None = None
    # For a table's row: its table, and SQL for its cells, which end in its number.
    source: Source | None = None
    cells: Sequence[str] = ()

    def rewritten(self, change: Callable[[str], str]) -> "Record":
        exists = self.exists and change(self.exists)
        if self.source:
            return replace(self.source.record([change(cell) for cell in self.cells]), exists=exists)
        return Record({name: flat(member).rewritten(change) for name, member in self.members.items()}, exists)


@dataclass(frozen=True)
class Matches:
    """The rows that GroupJoin gives one row. Each use needs a query of its own, with its own aliases."""

    select: Callable[[], "Select"]


@dataclass(frozen=True)
class Group:
    """The rows that share a key, inside a statement that has GROUP BY. SQL can only aggregate them."""

    key: "Value"
    element: "Value"
    # The statement's first alias.
    alias: str
    # If the rows are one table's: their own statement, and SQL for a row's number. Python can then fetch them.
    rows: "tuple[Select, str] | None"
    where: tuple[str, ...] = ()
    is_distinct: bool = False

    def aggregate(self, call: str) -> str:
        conditions = list(self.where)
        # SQLite gives an aggregate to the innermost statement whose columns it reads.
        if not call.endswith("(*)") and f"{self.alias}." not in call:
            conditions.append(f"{self.alias}.rowid IS NOT NULL")
        if conditions:
            call += f" FILTER (WHERE {all_of(conditions)})"
        return f"{call}{_mark(self.alias)}"


Value = Term | Record | Matches | Group


class SortKey(NamedTuple):
    """A term of ORDER BY."""

    sql: str
    is_descending: bool = False

    def __str__(self) -> str:
        return f"{self.sql} DESC" if self.is_descending else self.sql


@dataclass(frozen=True)
class Select:
    """A sequence, as a statement that is being built."""

    alias: str
    sources: str
    element: Value
    # Always complete, because LINQ's operators keep the order of their source.
    order: tuple[SortKey, ...]
    # Set if `sources` is one stored table.
    table: Source | None = None
    where: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    having: tuple[str, ...] = ()
    skip: int = 0
    take: int | None = None

    @property
    def is_paged(self) -> bool:
        return self.skip > 0 or self.take is not None

    def filtered(self, condition: str) -> "Select":
        if self.groups:
            return replace(self, having=(*self.having, condition))
        return replace(self, where=(*self.where, condition))

    def text(self, columns: Sequence[str], *, is_ordered: bool = True) -> str:
        clauses = [f"SELECT {', '.join(columns)} FROM {self.sources}"]
        if self.where:
            clauses.append(f"WHERE {all_of(self.where)}")
        if self.groups:
            clauses.append(f"GROUP BY {', '.join(self.groups)}")
        if self.having:
            clauses.append(f"HAVING {all_of(self.having)}")
        if is_ordered:
            clauses.append(f"ORDER BY {', '.join(map(str, self.order))}")
        if self.is_paged:
            clauses.append(f"LIMIT {-1 if self.take is None else self.take} OFFSET {self.skip}")
        return " ".join(clauses)

    def nested(self, *columns: str) -> str:
        """The statement as a subquery, whose order matters only if it is paged."""
        text = self.text(columns, is_ordered=self.is_paged)
        if self.table and self._is_probed_without_index(self.table):
            # SQLite would scan the table for each outer row, but it does index a copy. The LIMIT makes it one.
            used = sorted(set(re.findall(rf"\b{self.alias}\.(?!rowid)(\w+)", text)))
            copy = f"(SELECT rowid AS rowid, {', '.join(used)} FROM {self.table.sql_name} LIMIT -1 OFFSET 0)"
            text = replace(self, sources=f"{copy} AS {self.alias}").text(columns, is_ordered=self.is_paged)
        text = text.replace(_mark(self.alias), "")
        # An outer group's count(*) would count this statement's rows.
        if "/*" in text:
            raise Untranslatable
        return f"({text})"

    def _is_probed_without_index(self, table: Source) -> bool:
        """Whether it compares columns with an outer statement's, and none of them has an index."""
        probed = set()
        for left, left_name, right, right_name in _EQUAL_COLUMNS.findall(all_of(self.where)):
            # Aliases are numbered from the outside in.
            (outer, _), (inner, name) = sorted([(int(left), left_name), (int(right), right_name)])
            if outer < inner and f"q{inner}" == self.alias:
                probed.add(name)
        return bool(probed) and probed.isdisjoint(table.indexed)


def _mark(alias: str) -> str:
    """A comment that says whose aggregate precedes it."""
    return f" /* of {alias} */"


def scalar(value: Value) -> Term:
    if not isinstance(value, Term):
        raise Untranslatable
    return value


def flat(value: Value) -> Term | Record:
    if not isinstance(value, Term | Record):
        raise Untranslatable
    return value


def keys(value: Value) -> list[str]:
    """SQL that is equal where .NET's Equals is true."""
    if isinstance(value, Term):
        return [value.key]
    if not isinstance(value, Record) or not value.members:
        raise Untranslatable
    if value.source:
        return [value.cells[-1]]
    if value.exists:
        raise Untranslatable
    return [key for member in value.members.values() for key in keys(member)]


def when(condition: str, then: str, otherwise: str = FAIL) -> str:
    return f"CASE WHEN {condition} THEN {then} ELSE {otherwise} END"


def all_of(conditions: Sequence[str]) -> str:
    return f"({' AND '.join(conditions)})"
