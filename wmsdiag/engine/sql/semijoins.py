"""Lets SQLite start from the few rows that an `Any` can find, where it would run the subquery for every outer row."""

from dataclasses import replace

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.sql import queries
from wmsdiag.engine.sql.fragments import Sql, sql
from wmsdiag.engine.sql.terms import Term
from wmsdiag.engine.sql.translation import Translation


def implied_by_any(at: Translation, source: Code) -> list[Sql]:
    """Returns tests that the outer table's indexes can serve, and that must hold if a sequence has any row.

    For `Products.Where(p => p.Id == x.ProductId && p.Code == "A")`, that is `x.ProductId IN` the ids of that code.
    """
    if source.operation != "Where":
        return []
    table, function = source.operands
    if table.operation != "table" or function.operands[0].operation != "&&":
        return []
    rows = queries.statement(at, table)
    inside = at.inside(function, rows.element)
    own = frozenset(function.names)
    tests = function.operands[0].operands

    look_ups = []
    for test in tests:
        if test.parameters == own and test.operation in ("==", "||"):
            condition = inside.condition(test)
            if condition.names_read(rows.alias).issubset(at.sources[table.names[0]].selective):
                look_ups.append(condition)
    if not look_ups:
        return []

    few = replace(rows, where=tuple(look_ups))
    implied = []
    for test in tests:
        if test.operation != "==" or test.operands[0].parameters != own:
            continue
        match [inside.value(operand) for operand in test.operands]:
            case [Term() as inner, Term() as outer]:
                inner_key, outer_key = at.collation.matched(inner, outer)
                if inner_key.column and outer_key.column and outer_key.column.alias != rows.alias:
                    # Null equals null in C#.
                    implied.append(sql("({0} IN {1} OR {0} IS NULL)", outer_key, few.nested(inner_key)))
    return implied
