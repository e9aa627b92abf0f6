"""Writes the subqueries that read a field through links.

Unlike a join, a subquery can neither multiply nor drop the rows of the query around it, and it needs no null row.
"""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import literals
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, LinkedField, Step

# Without these casts, a missing row would give 0 or false in the place of null.
_NULLABLE = MappingProxyType(
    {
        Kind.GUID: "(Guid?)",
        Kind.DATE: "(DateTime?)",
        Kind.MOMENT: "(DateTimeOffset?)",
        Kind.INTEGER: "(long?)",
        Kind.UNSIGNED: "(decimal?)",
        Kind.DURATION: "(TimeSpan?)",
        Kind.DECIMAL: "(decimal?)",
        Kind.DOUBLE: "(double?)",
        Kind.SINGLE: "(float?)",
        Kind.BOOLEAN: "(bool?)",
    }
)


def source(table_name: str) -> str:
    return f"Context.{literals.name(table_name)}"


def row_at(depth: int) -> str:
    """Names the row of a subquery that is nested so deep, since C# lets no lambda reuse the name of an outer one."""
    return f"x{depth}" if depth else "x"


def exists(steps: Sequence[Step], test: str = "", depth: int = 0) -> str:
    """Writes the test that the steps lead to a row, and that it passes `test`, where it is `row_at(len(steps))`."""
    if not steps:
        return test
    first, *others = steps
    conditions = [first.match(row_at(depth), depth + 1), exists(others, test, depth + 1)]
    return f"{source(first.table.name)}.Any({row_at(depth + 1)} => {' && '.join(filter(None, conditions))})"


def value_of(field: Field, row: str = "x", depth: int = 0) -> str:
    """Writes the value of any field of a row, for use at this depth. It is null where a link leads to no row."""
    if not isinstance(field, LinkedField):
        return member_of(field, row)
    return _selected(field.steps, field.end, row, depth)


def columns(prefix: str, fields: Sequence[Field]) -> dict[str, str]:
    """Returns what to select, group or sort by for some fields, under the names `prefix` and 0, 1 and so on.

    An enumeration's type cannot be named, so no cast lets it be null. A column before it says if it has a value.
    """
    written = {}
    for index, field in enumerate(fields):
        if isinstance(field, LinkedField) and kind_of(field.data_type) is Kind.OTHER:
            end = member_of(field.end, row_at(len(field.steps)))
            written[f"Has{prefix}{index}"] = exists(field.steps, f"{end} != null")
        written[f"{prefix}{index}"] = value_of(field)
    return written


def value_in(row: Object, column: str) -> Any:
    """Returns the value of one of the `columns` in a row of the reply."""
    if member(row, f"Has{column}") in (False, 0):
        return None
    return member(row, column)


def values_in(rows: Sequence[Object], column: str) -> list[Any]:
    """Returns what `value_in` does for each row of a reply, and is quicker."""
    may_be_unset = any(member(row, f"Has{column}") is not None for row in rows[:1])
    if not may_be_unset and all(column in row for row in rows):
        return [row[column] for row in rows]
    return [value_in(row, column) for row in rows]


def _selected(steps: Sequence[Step], end: Field, row: str, depth: int) -> str:
    if not steps:
        return _NULLABLE.get(kind_of(end.data_type), "") + member_of(end, row)
    first, *others = steps
    inner = row_at(depth + 1)
    return (
        f"{source(first.table.name)}.Where({inner} => {first.match(row, depth + 1)})"
        f".Select({inner} => {_selected(others, end, inner, depth + 1)}).FirstOrDefault()"
    )
