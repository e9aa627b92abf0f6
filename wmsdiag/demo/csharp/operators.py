"""Operators and casts, lifted over null as C# lifts them."""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from types import MappingProxyType
from typing import Any

from wmsdiag.demo import faults
from wmsdiag.demo.csharp import values
from wmsdiag.demo.csharp.types import (
    BOOL,
    CHAR,
    DATETIME,
    DATETIMEOFFSET,
    DECIMAL,
    DOUBLE,
    ENUMERATION,
    NULL,
    NUMBERS,
    SCALARS,
    STRING,
    TIMESPAN,
    Code,
    Type,
    apply,
    common,
    convert,
    converts,
    lift,
)

_Table = Mapping[str, Callable[[Any, Any], Any]]
_EQUALITIES: _Table = MappingProxyType({"==": operator.eq, "!=": operator.ne})
_ORDERS: _Table = MappingProxyType({"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge})
_ARITHMETIC: _Table = MappingProxyType({"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv})
_DECIMAL_METHODS = MappingProxyType({"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"})
_TIME_RESULTS = MappingProxyType(
    {(DATETIME, "-", DATETIME): TIMESPAN}
    | {(left, symbol, TIMESPAN): left for left in (DATETIME, TIMESPAN) for symbol in "+-"}
)


def logical(symbol: str, terms: list[Code]) -> Code:
    """A whole chain of `&&` or of `||`."""
    for term in terms:
        if term.type != BOOL:
            raise faults.no_operator(symbol, BOOL, term.type)
    combine = all if symbol == "&&" else any
    return Code(BOOL, lambda scope: combine(term.run(scope) for term in terms))


def binary(symbol: str, left: Code, right: Code) -> Code:
    if symbol == "+" and STRING in (left.type, right.type):
        return concatenate(left, right)
    if time := _TIME_RESULTS.get((left.type.plain, symbol, right.type.plain)):
        return lift(time, lambda a, b: values.fit(time, _ARITHMETIC[symbol](a, b)), left, right)
    if shared := common(left.type, right.type):
        a, b = convert(left, shared), convert(right, shared)
        if symbol in _EQUALITIES:
            return apply(BOOL, _EQUALITIES[symbol], a, b)
        if symbol in _ORDERS and shared.plain in (*NUMBERS, CHAR, DATETIME, DATETIMEOFFSET, TIMESPAN):
            return apply(BOOL, bool, lift(BOOL, _ORDERS[symbol], a, b))
        if symbol in _DECIMAL_METHODS and shared.plain in NUMBERS:
            return lift(shared, partial(calculate, symbol, shared.plain), a, b)
        if symbol == "??" and left.type.takes_null:
            result = shared if right.type.takes_null else shared.plain
            return Code(result, partial(_coalesce, a, b))
    raise faults.no_operator(symbol, left.type, right.type)


def _coalesce(left: Code, right: Code, scope: Mapping[str, Any]) -> Any:
    value = left.run(scope)
    return right.run(scope) if value is None else value


def calculate(symbol: str, type_: Type, left: Any, right: Any) -> Any:
    if symbol in "/%" and right == 0:
        if type_ != DOUBLE:
            raise faults.DotNetError("DivideByZeroException", "Tentative de division par zéro.")
        return left * math.inf if symbol == "/" else math.nan
    if type_ == DECIMAL:
        return values.fit(type_, getattr(Context(prec=60), _DECIMAL_METHODS[symbol])(left, right))
    if type_ == DOUBLE:
        return math.fmod(left, right) if symbol == "%" else _ARITHMETIC[symbol](left, right)
    if symbol == "%":
        return left - right * math.trunc(Fraction(left, right))
    return values.fit(type_, _ARITHMETIC[symbol](Fraction(left), right))


def concatenate(*parts: Code) -> Code:
    texts = [apply(STRING, partial(values.to_string, part.type), part) for part in parts]
    return apply(STRING, lambda *pieces: "".join(pieces), *texts)


def unary(symbol: str, operand: Code) -> Code:
    plain = operand.type.plain
    if symbol == "!" and plain == BOOL:
        return lift(BOOL, operator.not_, operand)
    if symbol == "-" and plain in NUMBERS:
        return lift(plain, partial(calculate, "*", plain, -1), operand)
    if symbol == "+" and plain in NUMBERS:
        return operand
    raise faults.no_operator(symbol, operand.type)


def conditional(test: Code, yes: Code, no: Code) -> Code:
    shared = common(yes.type, no.type)
    # Unlike an operator, `?:` never invents a nullable type: `test ? 1 : null` does not compile.
    if shared is None or shared == NULL or shared not in (yes.type, no.type):
        raise faults.no_conversion(no.type, yes.type)
    test, yes, no = convert(test, BOOL), convert(yes, shared), convert(no, shared)
    return Code(shared, lambda scope: yes.run(scope) if test.run(scope) else no.run(scope))


def cast(code: Code, target: Type) -> Code:
    if converts(code.type, target):
        return convert(code, target)
    if code.type.plain in (*NUMBERS, ENUMERATION) and target.plain in NUMBERS:
        code = lift(target, partial(_renumber, target.plain), code)
    elif code.type.plain != target.plain or target.plain not in SCALARS:
        raise faults.no_conversion(code.type, target)
    return Code(target, code.run) if target.nullable else apply(target, unwrap, code)


def unwrap(value: Any) -> Any:
    if value is None:
        raise faults.no_value()
    return value


def _renumber(target: Type, number: Any) -> Any:
    if target == DOUBLE:
        return float(number)
    if target == DECIMAL:
        return values.fit(target, Decimal(f"{number:.15g}" if isinstance(number, float) else number))
    if isinstance(number, Decimal) and values.fit(target, number) != int(number):
        raise OverflowError
    return values.fit(target, number)
