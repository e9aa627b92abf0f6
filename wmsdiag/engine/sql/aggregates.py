"""Translates the LINQ operators that give one value."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from wmsdiag.engine.collation import BELOW_ANY_KEY
from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.enumerable import from_total
from wmsdiag.engine.csharp.limits import held
from wmsdiag.engine.csharp.types import DATETIME, DATETIMEOFFSET, DECIMAL, DOUBLE, INT, LONG, SINGLE, Type
from wmsdiag.engine.sql import queries, semijoins
from wmsdiag.engine.sql.fragments import FAIL, FALSE, NULL, TRUE, Sql, all_of, joined, sql, when
from wmsdiag.engine.sql.terms import (
    Record,
    Select,
    SqlGroup,
    Term,
    Untranslatable,
    Value,
    flat,
    scalar,
)
from wmsdiag.engine.sql.translation import Translation

TESTS = frozenset({"Any", "All", "Contains"})
TOTALS = frozenset({"Count", "LongCount", "Sum", "Average", "Min", "Max"})
ELEMENTS = frozenset({"First", "FirstOrDefault", "Single", "SingleOrDefault"})

_FITS_AN_INT = f"{{}} BETWEEN {-(2**31)} AND {2**31 - 1}"

# Completes a call such as `sum(x)`, with a group's FILTER if it has one.
_Aggregate = Callable[[Sql], Sql]


def test(at: Translation, code: Code) -> Sql:
    """Translates Any, All or Contains."""
    source, *arguments = code.operands
    if code.operation == "Contains" and not source.database and not source.parameters:
        return _is_listed(at, scalar(at.value(arguments[0])), source)
    rows = queries.sequence(at, source)
    if code.operation == "Any":
        return all_of([*semijoins.implied_by_any(at, source), _exists(rows)])
    rows = queries.unpaged(at, rows)
    if code.operation == "All":
        fails = when(at.test_of(arguments[0], rows.element), FALSE, TRUE)
        return sql("(NOT {})", _exists(queries.filtered(rows, fails)))
    wanted = at.value(arguments[0])
    if isinstance(rows, Select) and isinstance(wanted, Term) and not at.is_known(arguments[0]):
        return _is_selected(at, wanted, rows)
    return _exists(queries.filtered(rows, at.collation.are_equal(rows.element, wanted)))


def _exists(rows: Select | SqlGroup) -> Sql:
    if isinstance(rows, SqlGroup):
        return sql("({} > 0)", rows.count())
    return sql("EXISTS {}", rows.nested(TRUE))


def _count(rows: Select) -> Sql:
    return sql("(SELECT count(*) FROM {})", rows.nested(TRUE))


def _is_listed(at: Translation, wanted: Term, source: Code) -> Sql:
    values = list(held(at.constant(source)))
    terms = [at.parameters.constant(wanted.type, value) for value in values if value is not None]
    key, *listed = at.collation.matched(wanted, *terms)
    if None in values:
        return sql("({0} IN ({1}) OR {0} IS NULL)", key, joined(", ", listed))
    return sql("({} IN ({}))", key, joined(", ", listed))


def _is_selected(at: Translation, wanted: Term, rows: Select) -> Sql:
    wanted_key, key = at.collation.matched(wanted, scalar(rows.element))
    if not wanted.type.takes_null:
        return sql("({} IN {})", wanted_key, rows.nested(key))
    has_null = _exists(rows.filtered(sql("{} IS NULL", key)))
    return sql("({0} IN {1} OR ({0} IS NULL AND {2}))", wanted_key, rows.nested(key), has_null)


def total(at: Translation, code: Code) -> Term:
    """Translates Count, LongCount, Sum, Average, Min or Max."""
    rows = queries.sequence(at, code.operands[0])
    if code.operation in ("Count", "LongCount"):
        count = _count(rows) if isinstance(rows, Select) else _count_in_group(at, rows)
        return Term(code.type, count, is_present=True)
    each = scalar(rows.element)
    if isinstance(rows, SqlGroup):
        if rows.is_distinct:
            raise Untranslatable
        return _combined(at, code, each, rows.aggregate)
    # In a subquery of their own, the values cannot be taken for an outer statement's.
    columns = sql("{} AS k, {} AS s, {} AS o", each.key, each.spelling or NULL, each.sort_key or NULL)
    values = rows.nested(columns)
    value = Term(each.type, Sql("k"), each.spelling and Sql("s"), sort_key=each.sort_key and Sql("o"))
    combined = _combined(at, code, value, lambda call: call)
    return combined.rewritten(lambda result: sql("(SELECT {} FROM {})", result, values))


def _count_in_group(at: Translation, group: SqlGroup) -> Sql:
    if not group.is_distinct:
        return group.count()
    [key] = at.collation.matched(scalar(group.element))
    different = group.aggregate(sql("count(DISTINCT {})", key))
    # Null is one more value to C#, and none to SQL.
    has_null = group.aggregate(sql("max({} IS NULL)", key))
    return sql("({} + coalesce({}, 0))", different, has_null)


def _combined(at: Translation, code: Code, each: Term, aggregate: _Aggregate) -> Term:
    result = code.type
    if code.operation in ("Min", "Max"):
        return _extreme(Sql(code.operation.lower()), result, each, at.collation.ordered(each), aggregate)
    added = _sum(each, aggregate)
    if code.operation == "Sum" and result.plain == INT:
        return Term(result, when(sql(_FITS_AN_INT, added.key), added.key))
    if code.operation == "Sum" and result.plain in (LONG, DOUBLE):
        return replace(added, type=result)
    # A sum does not depend on how many values there are.
    count = Sql("1") if code.operation == "Sum" else aggregate(sql("count({})", each.key))
    return at.functions.call(result, partial(from_total, code.operation, result), [added, Term(LONG, count)])


def _sum(each: Term, aggregate: _Aggregate) -> Term:
    """Adds the values in the widest type of their kind."""
    if each.type.plain == DECIMAL:
        spellings = aggregate(sql("group_concat({})", each.spelling or NULL))
        return Term(DECIMAL, NULL, replace(sql("decimal_sum({})", spellings), may_fail=True))
    if each.type.plain in (DOUBLE, SINGLE):
        # Infinities that cancel out give null.
        return Term(DOUBLE, sql("coalesce({}, {})", aggregate(sql("total({})", each.key)), FAIL))
    return Term(LONG, sql("coalesce({}, 0)", aggregate(sql("sum({})", each.key))))


def _extreme(function: Sql, result: Type, each: Term, sort_key: Sql, aggregate: _Aggregate) -> Term:
    extreme = Term(result, aggregate(sql("{}({})", function, each.key)))
    if sort_key != each.key:
        # To find the winner, each value is appended to its sort key.
        separator = Sql(f"char({ord(BELOW_ANY_KEY)})")
        both = aggregate(sql("{}({} || {} || {})", function, sort_key, separator, each.key))
        extreme = Term(result, sql("substr({0}, instr({0}, {1}) + 1)", both, separator))
    if each.spelling and result.plain in (DECIMAL, DATETIME, DATETIMEOFFSET):
        # To find the winner's spelling, each is appended to a text that sorts as its key does.
        sortable = each.key
        if result.plain != DECIMAL:
            sortable = when(sql("{} IS NULL", each.key), NULL, sql("printf('%019d', {})", each.key))
        both = aggregate(sql("{}({} || ' ' || coalesce({}, ''))", function, sortable, each.spelling))
        extreme = replace(extreme, spelling=sql("nullif(substr({0}, instr({0}, ' ') + 1), '')", both))
    if result.takes_null:
        return extreme
    has_values = sql("{} > 0", aggregate(sql("count({})", each.key)))
    return extreme.rewritten(partial(when, has_values))


def element(at: Translation, code: Code) -> Value:
    """Translates First, Single or their OrDefault forms. The source has already taken the rows that they look at."""
    rows = queries.statement(at, code.operands[0])
    value = flat(rows.element)
    may_be_none = code.operation.endswith("OrDefault")

    def by_count(one: Sql, none: Sql) -> Sql:
        if not may_be_none:
            none = FAIL
        return sql("CASE {} WHEN 1 THEN {} WHEN 0 THEN {} ELSE {} END", _count(rows), rows.nested(one), none, FAIL)

    if isinstance(value, Record):
        return replace(value.rewritten(rows.nested), exists=by_count(value.exists or TRUE, FALSE))
    if code.operation == "FirstOrDefault" and code.type.takes_null:
        # A subquery without a row is null in SQL too, so the rows need no counting.
        return value.rewritten(rows.nested)
    default = at.parameters.constant(code.type, code.type.default)
    spelling = None
    if value.spelling or default.spelling:
        spelling = by_count(value.spelling or NULL, default.spelling or NULL)
    return Term(code.type, by_count(value.key, default.key), spelling)
