"""Type-checks calls of LINQ's operators."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from wmsdiag.demo import faults
from wmsdiag.demo.csharp import enumerable
from wmsdiag.demo.csharp.enumerable import Lazy, Ordered
from wmsdiag.demo.csharp.types import (
    BOOL,
    DOUBLE,
    INT,
    LONG,
    NUMBERS,
    SCALARS,
    Code,
    Lambda,
    Type,
    apply,
    common,
    constant,
    convert,
    sequence,
)
from wmsdiag.demo.csharp.values import identity

OPERATORS = frozenset(
    {"Where", "Select", "SelectMany", "GroupBy", "Distinct", "Skip", "Take", "DefaultIfEmpty", "ToList", "ToArray"}
    | {"OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending"}
    | {"Join", "GroupJoin", "Concat", "Union", "Intersect", "Except"}
    | {"First", "FirstOrDefault", "Single", "SingleOrDefault"}
    | {"Count", "LongCount", "Sum", "Min", "Max", "Average", "Any", "All", "Contains"}
)
_ORDERED = "IOrderedEnumerable"


def call(source: Code, row: Type, name: str, arguments: Sequence[Code | Lambda]) -> Code:
    """The operator `name` over `source`, a sequence of `row`."""
    if name not in OPERATORS or (name.startswith("ThenBy") and source.type.name != _ORDERED):
        raise faults.no_member(source.type, name)
    for family in (_reshape, _combine, _reduce):
        if code := family(source, row, name, arguments):
            return code
    raise faults.no_overload(name)


def _reshape(source: Code, row: Type, name: str, arguments: Sequence[Code | Lambda]) -> Code | None:
    match name, arguments:
        case "Where", [Lambda(bind)]:
            return _lazy(row, filter, _predicate(bind(row)), source)
        case "Select", [Lambda(bind)]:
            select = bind(row)
            return _lazy(select.type, map, select, source)
        case "SelectMany", [Lambda(bind)]:
            expand = bind(row)
            return _lazy(_element(expand), enumerable.select_many, source, expand)
        case "SelectMany", [Lambda(bind), Lambda(bind_result)]:
            expand = bind(row)
            select = bind_result(row, _element(expand))
            return _lazy(select.type, enumerable.select_many, source, expand, select)
        case "GroupBy", [Lambda(bind)]:
            key = bind(row)
            return _lazy(_grouping(key.type, row), enumerable.group_by, source, key)
        case "GroupBy", [Lambda(bind), Lambda(bind_element, 1)]:
            key, select = bind(row), bind_element(row)
            return _lazy(_grouping(key.type, select.type), enumerable.group_by, source, key, select)
        case "GroupBy", [Lambda(bind), Lambda(bind_result)]:
            key = bind(row)
            groups, select = _lazy(row, enumerable.group_by, source, key), bind_result(key.type, sequence(row))
            return _lazy(select.type, lambda each, f: (f(group.key, group) for group in each), groups, select)
        case "GroupBy", [Lambda() as key_of, Lambda() as element_of, Lambda(bind_result)]:
            groups = call(source, row, name, [key_of, element_of])
            group = _element(groups)
            select = bind_result(dict(group.members)["Key"], replace(group, name="IEnumerable", members=()))
            return _lazy(select.type, lambda each, f: (f(group.key, group) for group in each), groups, select)
        case "OrderBy" | "OrderByDescending" | "ThenBy" | "ThenByDescending", [Lambda(bind)]:
            return apply(sequence(row, _ORDERED), partial(_order, name), source, _comparable(bind(row)))
        case "Distinct", []:
            return _lazy(row, enumerable.distinct, source)
        case "Skip", [Code() as count]:
            return _lazy(row, lambda rows, n: islice(rows, max(n, 0), None), source, convert(count, INT))
        case "Take", [Code() as count]:
            return _lazy(row, lambda rows, n: islice(rows, max(n, 0)), source, convert(count, INT))
        case "DefaultIfEmpty", []:
            return _lazy(row, enumerable.default_if_empty, source, constant(row, row.default))
        case "DefaultIfEmpty", [Code() as default]:
            return _lazy(row, enumerable.default_if_empty, source, convert(default, row))
        case "ToList" | "ToArray", []:
            return apply(sequence(row, name.removeprefix("To")), tuple, source)
    return None


def _combine(source: Code, row: Type, name: str, arguments: Sequence[Code | Lambda]) -> Code | None:
    match name, arguments:
        case "Join" | "GroupJoin", [Code() as others, Lambda(bind), Lambda(bind_other), Lambda(bind_result)]:
            other = _element(others)
            key, other_key = bind(row), bind_other(other)
            if common(key.type, other_key.type) is None:
                raise faults.no_conversion(other_key.type, key.type)
            select = bind_result(row, other if name == "Join" else sequence(other))
            join = enumerable.join if name == "Join" else enumerable.group_join
            return _lazy(select.type, join, source, others, key, other_key, select)
        case "Concat", [Code() as others] if others.type.element == row:
            return _lazy(row, chain, source, others)
        case "Union", [Code() as others] if others.type.element == row:
            return _lazy(row, enumerable.distinct, _lazy(row, chain, source, others))
        case "Intersect", [Code() as others] if others.type.element == row:
            return _lazy(row, enumerable.intersect, source, others)
        case "Except", [Code() as others] if others.type.element == row:
            return _lazy(row, enumerable.distinct, source, others)
    return None


def _reduce(source: Code, row: Type, name: str, arguments: Sequence[Code | Lambda]) -> Code | None:
    match name, arguments:
        case "First" | "FirstOrDefault" | "Single" | "SingleOrDefault" | "Count" | "LongCount" | "Any", [Lambda()]:
            return _reduce(call(source, row, "Where", arguments), row, name, [])
        case "Sum" | "Average" | "Min" | "Max", [Lambda()]:
            selected = call(source, row, "Select", arguments)
            return _reduce(selected, _element(selected), name, [])
        case "First", []:
            return apply(row, enumerable.first, source)
        case "FirstOrDefault", []:
            return apply(row, lambda rows: next(iter(rows), row.default), source)
        case "Single", []:
            return apply(row, lambda rows: enumerable.first(enumerable.at_most_one(rows)), source)
        case "SingleOrDefault", []:
            return apply(row, lambda rows: next(iter(enumerable.at_most_one(rows)), row.default), source)
        case "Count" | "LongCount", []:
            return apply(INT if name == "Count" else LONG, lambda rows: sum(1 for _ in rows), source)
        case "Any", []:
            return apply(BOOL, lambda rows: any(True for _ in rows), source)
        case "All", [Lambda(bind)]:
            return apply(BOOL, lambda rows, test: all(map(test, rows)), source, _predicate(bind(row)))
        case "Contains", [Code() as wanted]:
            return apply(BOOL, lambda rows, one: identity(one) in map(identity, rows), source, convert(wanted, row))
        case "Sum" | "Average", [] if row.plain in NUMBERS:
            result = row
            if name == "Average" and row.plain in (INT, LONG):
                result = DOUBLE.lifted(row.nullable)
            return apply(result, partial(enumerable.aggregate, name, result), source)
        case "Min" | "Max", [] if row.plain in SCALARS:
            return apply(row, partial(enumerable.aggregate, name, row), source)
    return None


def _lazy(element: Type, generate: Callable[..., Any], *operands: Code) -> Code:
    return apply(sequence(element), partial(Lazy, generate), *operands)


def _order(name: str, rows: Any, key: Callable[..., Any]) -> Ordered:
    last = (key, name.endswith("Descending"))
    return Ordered(rows.rows, [*rows.keys, last]) if name.startswith("Then") else Ordered(rows, [last])


def _grouping(key: Type, element: Type) -> Type:
    return Type("IGrouping", members=(("Key", key),), element=element)


def _element(code: Code) -> Type:
    if code.type.element is None:
        raise faults.no_conversion(code.type, "IEnumerable")
    return code.type.element


def _predicate(function: Code) -> Code:
    if function.type != BOOL:
        raise faults.no_conversion(function.type, BOOL)
    return function


def _comparable(function: Code) -> Code:
    if function.type.plain not in SCALARS:
        raise faults.no_conversion(function.type, "IComparable")
    return function
