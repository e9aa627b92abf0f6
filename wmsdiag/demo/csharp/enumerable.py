"""What LINQ's operators do at run time. They are lazy, so a row that is never reached cannot throw."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from typing import Any

from wmsdiag.demo import faults
from wmsdiag.demo.csharp.operators import calculate
from wmsdiag.demo.csharp.types import DECIMAL, Type
from wmsdiag.demo.csharp.values import fit, identity, sort_key

Rows = Iterable[Any]
Function = Callable[..., Any]


class Lazy:
    """A generator that can be read more than once."""

    def __init__(self, generate: Callable[..., Rows], *arguments: Any) -> None:
        self._generate = partial(generate, *arguments)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._generate())


@dataclass(eq=False)
class Group:
    """The rows that share a key, as GroupBy gives them."""

    key: Any
    rows: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)


@dataclass(eq=False)
class Ordered:
    """Rows that are sorted when read, by keys that each say whether they descend."""

    rows: Rows
    keys: list[tuple[Function, bool]]

    def __iter__(self) -> Iterator[Any]:
        rows = list(self.rows)
        for key, descending in reversed(self.keys):
            rows.sort(key=partial(_rank, key), reverse=descending)
        return iter(rows)


def _rank(key: Function, row: Any) -> tuple[bool, Any]:
    return sort_key(key(row))


def group_by(rows: Rows, key: Function, select: Function = lambda row: row) -> Iterable[Group]:
    groups: dict[Any, Group] = {}
    for row in rows:
        value = key(row)
        groups.setdefault(identity(value), Group(value, [])).rows.append(select(row))
    return groups.values()


def select_many(rows: Rows, expand: Function, select: Function = lambda _, inner: inner) -> Rows:
    return (select(row, inner) for row in rows for inner in expand(row))


def group_join(rows: Rows, others: Rows, key: Function, other_key: Function, select: Function) -> Rows:
    # A null key joins nothing, not even another null.
    matches = {identity(group.key): group for group in group_by(others, other_key) if group.key is not None}
    return (select(row, matches.get(identity(key(row)), ())) for row in rows)


def join(rows: Rows, others: Rows, key: Function, other_key: Function, select: Function) -> Rows:
    pairs = group_join(rows, others, key, other_key, lambda row, matches: (row, matches))
    return (select(row, match) for row, matches in pairs for match in matches)


def distinct(rows: Rows, without: Rows = ()) -> Rows:
    seen = set(map(identity, without))
    for row in rows:
        if identity(row) not in seen:
            seen.add(identity(row))
            yield row


def intersect(rows: Rows, others: Rows) -> Rows:
    wanted = set(map(identity, others))
    return (row for row in distinct(rows) if identity(row) in wanted)


def default_if_empty(rows: Rows, default: Any) -> Rows:
    remaining = iter(rows)
    yield next(remaining, default)
    yield from remaining


def first(rows: Rows) -> Any:
    for row in rows:
        return row
    raise faults.no_elements()


def at_most_one(rows: Rows) -> Rows:
    found = list(islice(rows, 2))
    if len(found) > 1:
        raise faults.DotNetError("InvalidOperationException", "La séquence contient plusieurs éléments.")
    return found


def aggregate(name: str, result: Type, values: Rows) -> Any:
    """Sum, Average, Min or Max, all of which skip nulls."""
    present = [value for value in values if value is not None]
    if not present and name != "Sum":
        if result.takes_null:
            return None
        raise faults.no_elements()
    if name == "Min":
        return min(present, key=sort_key)
    if name == "Max":
        return max(present, key=sort_key)
    plain = result.plain
    add = partial(calculate, "+", plain)
    total = reduce(add, present, plain.default) if plain == DECIMAL else sum(present)
    if fit(plain, total) != total:
        raise OverflowError
    return total if name == "Sum" else calculate("/", plain, total, len(present))
