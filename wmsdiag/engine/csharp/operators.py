"""Operators and casts, lifted over null as C# lifts them."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from types import MappingProxyType
from typing import Any

from wmsdiag.engine.csharp import times, values
from wmsdiag.engine.csharp.code import Code, Scope, apply, constant, convert, lift, present, retyped
from wmsdiag.engine.csharp.comparing import Comparer
from wmsdiag.engine.csharp.types import (
    BOOL,
    DATETIME,
    DATETIMEOFFSET,
    DECIMAL,
    DOUBLE,
    INT,
    INTEGERS,
    LONG,
    NULL,
    NUMBERS,
    SINGLE,
    STRING,
    TIMES,
    TIMESPAN,
    ULONG,
    Type,
    common,
    converts,
    promoted,
)
from wmsdiag.engine.faults import Fault, QueryError

_Table = Mapping[str, Callable[[Any, Any], Any]]
_EQUALITIES = ("==", "!=")
_ORDERS: _Table = MappingProxyType({"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge})
_ARITHMETIC: _Table = MappingProxyType(
    {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": math.fmod}
)
_DECIMAL_METHODS = MappingProxyType({"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"})


def logical(symbol: str, terms: list[Code]) -> Code:
    """Compiles a whole chain of `&&` or of `||`."""
    for term in terms:
        if term.type != BOOL:
            raise QueryError(Fault.NO_OPERATOR, symbol, BOOL, term.type)
    combine = all if symbol == "&&" else any
    return Code(BOOL, lambda scope: combine(term.run(scope) for term in terms), symbol, tuple(terms))


def binary(comparer: Comparer, symbol: str, left: Code, right: Code) -> Code:
    if symbol == "+" and STRING in (left.type, right.type):
        return concatenate(left, right)
    if symbol in ("+", "-") and left.type.plain in TIMES and right.type.plain == TIMESPAN:
        return lift(left.type.plain, partial(_shift, symbol, left.type.plain), left, right)
    left = _adapted(left, right.type)
    right = _adapted(right, left.type)
    shared = common(left.type, right.type)
    if symbol in _ARITHMETIC or symbol in _ORDERS or shared is None:
        shared = common(promoted(left.type), promoted(right.type)) or shared
    if shared:
        a = convert(left, shared)
        b = convert(right, shared)
        if symbol in _EQUALITIES:
            are_equal = comparer.equality(shared)
            test = are_equal if symbol == "==" else lambda x, y: not are_equal(x, y)
            return apply(BOOL, test, a, b).called(symbol)
        if symbol in _ORDERS and (shared.plain in (*NUMBERS, *TIMES) or shared.enumeration):
            check_order(shared)
            return apply(BOOL, lambda x, y: None not in (x, y) and _ORDERS[symbol](x, y), a, b).called(symbol)
        if symbol in _ARITHMETIC and shared.plain in NUMBERS:
            if _are_constants(left, right):
                return _folded(symbol, shared, a.run({}), b.run({}))
            return lift(shared, partial(calculate, symbol, shared.plain), a, b).called(symbol)
        if symbol == "-" and shared.plain in (DATETIME, DATETIMEOFFSET):
            return lift(TIMESPAN, operator.sub, a, b).called("elapsed")
        if symbol == "??" and left.type.takes_null:
            result = shared if right.type.takes_null else shared.plain
            return Code(result, partial(_coalesce, a, b), symbol, (a, b))
    for one, other in ((left.type, right.type), (right.type, left.type)):
        if one.enumeration and other.plain in (STRING, INT) and (symbol in _EQUALITIES or symbol in _ORDERS):
            raise QueryError(Fault.ENUMERATION_OPERAND, one, other)
    raise QueryError(Fault.NO_OPERATOR, symbol, left.type, right.type)


def check_order(type_: Type) -> None:
    """Raises QueryError if the order of this type's values is not known offline."""
    if type_.enumeration and not type_.enumeration.is_ordered:
        raise QueryError(Fault.NO_NUMBERS, type_.name)


def _adapted(code: Code, other: Type) -> Code:
    """Gives an integer literal the other operand's type, if that is a ulong, or an enumeration and the literal is 0."""
    if code.operation != "constant" or code.type not in (INT, LONG):
        return code
    if other.plain == ULONG and code.run({}) >= 0:
        return constant(ULONG, code.run({}))
    if other.enumeration and other.enumeration.is_ordered and code.run({}) == 0:
        return constant(other.plain, 0)
    return code


def _shift(symbol: str, type_: Type, time: int, span: int) -> Any:
    if type_ == TIMESPAN:
        return values.fit(type_, _ARITHMETIC[symbol](time, span))
    change = times.on_clock if type_ == DATETIME else times.on_moment
    return change(_ARITHMETIC[symbol], time, span)


def _coalesce(left: Code, right: Code, scope: Scope) -> Any:
    value = left.run(scope)
    return right.run(scope) if value is None else value


def calculate(symbol: str, type_: Type, left: Any, right: Any) -> Any:
    is_binary_fraction = type_.name in (DOUBLE.name, SINGLE.name)
    if symbol in "/%" and right == 0:
        if not is_binary_fraction:
            raise QueryError(Fault.DIVISION_BY_ZERO)
        if symbol == "%":
            return math.nan
        return left * math.copysign(math.inf, right)
    if type_.name == DECIMAL.name:
        return values.fit(type_, getattr(values.EXACT, _DECIMAL_METHODS[symbol])(left, right))
    if is_binary_fraction or symbol not in "/%":
        return values.fit(type_, _ARITHMETIC[symbol](left, right))
    # Python rounds a quotient down, and C# towards zero.
    quotient = abs(left) // abs(right)
    if (left < 0) != (right < 0):
        quotient = -quotient
    return values.fit(type_, quotient if symbol == "/" else left - right * quotient)


def _are_constants(*codes: Code) -> bool:
    """Returns True for numbers that C# computes with as it compiles. A nullable one is never such a constant."""
    return all(code.operation == "constant" and code.type in NUMBERS and code.run({}) is not None for code in codes)


def _folded(symbol: str, type_: Type, left: Any, right: Any) -> Code:
    """Computes with two constants. Where that would wrap around or fail at run time, it does not compile."""
    if symbol in "/%" and right == 0 and type_ not in (DOUBLE, SINGLE):
        raise QueryError(Fault.CONSTANT_DIVISION)
    with suppress(OverflowError):
        number = calculate(symbol, type_, left, right)
        if type_ not in INTEGERS or number == int(calculate(symbol, DECIMAL, Decimal(left), Decimal(right))):
            return constant(type_, number)
    raise QueryError(Fault.CONSTANT_OVERFLOW, type_)


def _folded_cast(code: Code, target: Type) -> Code:
    number = code.run({})
    with suppress(OverflowError, ValueError):
        result = renumber(code.type, target, number)
        if target not in INTEGERS or result == int(number):
            return constant(target, result)
    raise QueryError(Fault.CONSTANT_OVERFLOW, target)


def to_string(code: Code) -> Code:
    if not code.type.is_scalar and code.type != NULL:
        raise QueryError(Fault.UNSUPPORTED, f"{code.type}.ToString()")
    return apply(STRING, partial(values.to_string, code.type), code).called("ToString")


def concatenate(*parts: Code) -> Code:
    return apply(STRING, lambda *pieces: "".join(pieces), *map(to_string, parts)).called("concatenate")


def unary(symbol: str, operand: Code) -> Code:
    plain = promoted(operand.type).plain
    if symbol == "!" and plain == BOOL:
        return lift(BOOL, operator.not_, operand).called("!")
    if symbol in ("+", "-") and plain in (*NUMBERS, TIMESPAN) and (symbol, plain) != ("-", ULONG):
        operand = convert(operand, promoted(operand.type))
        if symbol == "+":
            return operand
        if _are_constants(operand):
            return _folded("*", plain, -1, operand.run({}))
        return lift(plain, partial(calculate, "*", plain, -1), operand)
    raise QueryError(Fault.NO_UNARY_OPERATOR, symbol, operand.type)


def conditional(test: Code, yes: Code, no: Code) -> Code:
    shared = common(yes.type, no.type)
    # Unlike an operator, `?:` never invents a nullable type: `test ? 1 : null` does not compile.
    if shared is None or shared == NULL or shared not in (yes.type, no.type):
        raise QueryError(Fault.NO_CONVERSION, no.type, yes.type)
    test = convert(test, BOOL)
    if test.operation == "constant" and _are_constants(yes, no):
        return _folded_cast(yes if test.run({}) else no, shared)
    yes = convert(yes, shared)
    no = convert(no, shared)
    return Code(shared, lambda scope: yes.run(scope) if test.run(scope) else no.run(scope), "?:", (test, yes, no))


def cast(code: Code, target: Type) -> Code:
    source = code.type
    if _are_constants(code) and target in NUMBERS:
        return _folded_cast(code, target)
    if converts(source, target):
        return convert(code, target)
    if converts(source, target.lifted()):
        code = convert(code, target.lifted())
    elif (promoted(source).plain in NUMBERS or source.enumeration) and target.plain in NUMBERS:
        code = lift(target, partial(renumber, source, target.plain), code).called("cast")
    else:
        raise QueryError(Fault.NO_CONVERSION, source, target)
    if target.nullable:
        return retyped(code, target)
    return unwrap(code)


def unwrap(code: Code) -> Code:
    return retyped(present(code, Fault.NO_VALUE), code.type.plain)


def renumber(source: Type, target: Type, number: Any) -> Any:
    """Does what a cast from one type of number to another does."""
    if isinstance(number, str):
        if source.enumeration:
            raise QueryError(Fault.NO_NUMBERS, source.name)
        number = ord(number)
    if target in (DOUBLE, SINGLE):
        return values.fit(target, float(number))
    if target == DECIMAL:
        if isinstance(number, float):
            digits = 7 if source.plain == SINGLE else 15
            number = f"{number:.{digits}g}"
        return values.fit(target, Decimal(number))
    if isinstance(number, Decimal) and values.fit(target, number) != int(number):
        raise OverflowError
    return values.fit(target, number)
