"""Translates the LINQ operators that give one value."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.enumerable import from_total
from wmsdiag.engine.csharp.limits import held
from wmsdiag.engine.csharp.types import DATETIME, DATETIMEOFFSET, DECIMAL, DOUBLE, INT, LONG, SINGLE, Type
from wmsdiag.engine.sql import queries
from wmsdiag.engine.sql.terms import (
    FAIL,
    NULL,
    Group,
    Record,
    Select,
    Term,
    Untranslatable,
    Value,
    all_of,
    flat,
    keys,
    scalar,
    when,
)
from wmsdiag.engine.sql.translation import Translation

TESTS = frozenset({"Any", "All", "Contains"})
TOTALS = frozenset({"Count", "LongCount", "Sum", "Average", "Min", "Max"})
ELEMENTS = frozenset({"First", "FirstOrDefault", "Single", "SingleOrDefault"})

# Completes a call such as `sum(x)`, with a group's FILTER if it has one.
Aggregate = Callable[[str], str]


def test(at: Translation, code: Code) -> str:
    source, *arguments = code.operands
    if code.operation == "Contains" and not source.database and not source.parameters:
        return _is_listed(at, scalar(at.value(arguments[0])), source)
    rows = queries.sequence(at, source)
    if code.operation == "Any":
        return _exists(rows)
    rows = queries.unpaged(at, rows)
    if code.operation == "All":
        return f"(NOT {_exists(queries.filtered(rows, when(at.test_of(arguments[0], rows.element), '0', '1')))})"
    wanted = at.value(arguments[0])
    if isinstance(rows, Select) and isinstance(wanted, Term) and not at.is_known(arguments[0]):
        return _is_selected(wanted, rows)
    same = [f"{one} IS {other}" for one, other in zip(keys(rows.element), keys(wanted), strict=True)]
    return _exists(queries.filtered(rows, all_of(same)))


def _exists(rows: Select | Group) -> str:
    if isinstance(rows, Group):
        return f"({rows.aggregate('count(*)')} > 0)"
    return f"EXISTS {rows.nested('1')}"


def _is_listed(at: Translation, wanted: Term, source: Code) -> str:
    values = list(held(at.constant(source)))
    listed = [at.parameters.constant(wanted.type, value).key for value in values if value is not None]
    found = f"{wanted.key} IN ({', '.join(listed)})"
    return f"({found} OR {wanted.key} IS NULL)" if None in values else f"({found})"


def _is_selected(wanted: Term, rows: Select) -> str:
    key = scalar(rows.element).key
    found = f"{wanted.key} IN {rows.nested(key)}"
    if not wanted.type.takes_null:
        return f"({found})"
    return f"({found} OR ({wanted.key} IS NULL AND {_exists(rows.filtered(f'{key} IS NULL'))}))"


def total(at: Translation, code: Code) -> Term:
    rows = queries.sequence(at, code.operands[0])
    is_count = code.operation.endswith("Count")
    if isinstance(rows, Select):
        if is_count:
            return Term(code.type, f"(SELECT count(*) FROM {rows.nested('1')})", is_present=True)
        each = scalar(rows.element)
        # In a subquery of their own, the values cannot be taken for an outer statement's.
        values = rows.nested(f"{each.key} AS k", f"{each.spelling or NULL} AS s")
        combined = _combined(at, code, Term(each.type, "k", each.spelling and "s"), lambda call: call)
        return combined.rewritten(lambda sql: f"(SELECT {sql} FROM {values})")
    if not rows.is_distinct:
        if is_count:
            return Term(code.type, rows.aggregate("count(*)"), is_present=True)
        return _combined(at, code, scalar(rows.element), rows.aggregate)
    if not is_count:
        raise Untranslatable
    key = scalar(rows.element).key
    different, has_null = rows.aggregate(f"count(DISTINCT {key})"), rows.aggregate(f"max({key} IS NULL)")
    return Term(code.type, f"({different} + coalesce({has_null}, 0))", is_present=True)


def _combined(at: Translation, code: Code, each: Term, aggregate: Aggregate) -> Term:
    result = code.type
    if code.operation in ("Min", "Max"):
        return _extreme(code.operation.lower(), result, each, aggregate)
    if each.type.plain == DECIMAL:
        exact = f"decimal_sum({aggregate(f'group_concat({each.spelling or NULL})')})"
        added = Term(DECIMAL, NULL, exact)
    elif each.type.plain in (DOUBLE, SINGLE):
        # Infinities that cancel out give null.
        added = Term(DOUBLE, f"coalesce({aggregate(f'total({each.key})')}, {FAIL})")
    else:
        added = Term(LONG, f"coalesce({aggregate(f'sum({each.key})')}, 0)")
    if code.operation == "Sum" and result.plain == INT:
        return Term(result, when(f"{added.key} BETWEEN {-(2**31)} AND {2**31 - 1}", added.key))
    if code.operation == "Sum" and result.plain in (LONG, DOUBLE):
        return replace(added, type=result)
    # A sum does not depend on how many values there are.
    count = Term(LONG, "1" if code.operation == "Sum" else aggregate(f"count({each.key})"))
    return at.functions.call(result, partial(from_total, code.operation, result), [added, count])


def _extreme(function: str, result: Type, each: Term, aggregate: Aggregate) -> Term:
    extreme = Term(result, aggregate(f"{function}({each.key})"))
    if each.spelling and result.plain in (DECIMAL, DATETIME, DATETIMEOFFSET):
        # The spelling rides behind a text that sorts as the key does.
        sortable = each.key
        if result.plain != DECIMAL:
            sortable = when(f"{each.key} IS NULL", NULL, f"printf('%019d', {each.key})")
        both = aggregate(f"{function}({sortable} || ' ' || coalesce({each.spelling}, ''))")
        extreme = replace(extreme, spelling=f"nullif(substr({both}, instr({both}, ' ') + 1), '')")
    if result.takes_null:
        return extreme
    return extreme.rewritten(partial(when, f"{aggregate(f'count({each.key})')} > 0"))


def element(at: Translation, code: Code) -> Value:
    """First, Single and their kin, whose source has already taken as many rows as they look at."""
    rows = queries.statement(at, code.operands[0])
    value = flat(rows.element)
    may_be_none = code.operation.endswith("OrDefault")

    def by_count(one: str, none: str) -> str:
        found = f"(SELECT count(*) FROM {rows.nested('1')})"
        return f"CASE {found} WHEN 1 THEN {one} WHEN 0 THEN {none if may_be_none else FAIL} ELSE {FAIL} END"

    if isinstance(value, Record):
        return replace(value.rewritten(rows.nested), exists=by_count(rows.nested(value.exists or "1"), "0"))
    default = at.parameters.constant(code.type, code.type.default)
    spelling = by_count(rows.nested(value.spelling or NULL), default.spelling or NULL)
    is_spelt = value.spelling or default.spelling
    return Term(code.type, by_count(rows.nested(value.key), default.key), is_spelt and spelling)
