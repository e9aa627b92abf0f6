"""Builds the expressions that sum up a table, or each group of its rows, in one pass."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from wmsdiag.linq import build
from wmsdiag.linq.build import Condition
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.tables import Field, Table


class Extreme(NamedTuple):
    """A column with the least or the greatest value of a field."""

    method: Literal["Min", "Max"]
    field: Field


class CountIf(NamedTuple):
    """A column with the number of rows that meet some conditions."""

    conditions: Sequence[Condition]


Column = Extreme | CountIf


def summary(table: Table, conditions: Sequence[Condition], by: Field | None, columns: Mapping[str, Column]) -> str:
    """Selects `Rows` and the columns for each value of a field, which is in `Group`, or else once for all the rows.

    Where no row meets the conditions, it selects nothing.
    """
    selected = ["Rows = g.Count()"]
    for name, column in columns.items():
        if isinstance(column, Extreme):
            selected.append(f"{name} = g.{column.method}(x => {member_of(column.field)})")
        else:
            # Entity Framework 6 would make a subquery for each group of a Count with a condition.
            selected.append(f"{name} = g.Sum(x => {build.all_of(table, column.conditions)} ? 1 : 0)")
    rows = build.filtered(table, conditions)
    if by is None:
        return f"{rows}.GroupBy(x => 1).Select(g => new {{ {', '.join(selected)} }})"
    groups = f"{rows}.GroupBy(x => {member_of(by)})"
    return f"{groups}.Select(g => new {{ Group = g.Key, {', '.join(selected)} }}).OrderBy(p => p.Group)"
