"""Finds the property or method that a name stands for."""

import re
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from wmsdiag.base.jsontext import clip
from wmsdiag.engine.csharp import conversions, library, operators, sequences
from wmsdiag.engine.csharp.code import NOW, Code, apply, constant, convert, present
from wmsdiag.engine.csharp.comparing import Comparer
from wmsdiag.engine.csharp.sequences import Arguments
from wmsdiag.engine.csharp.types import (
    BOOL,
    CHAR,
    INT,
    LONG,
    NULL,
    NUMBERS,
    STRING,
    TIMES,
    Type,
    converts,
    named,
    sequence,
)
from wmsdiag.engine.csharp.values import Misfit, to_string
from wmsdiag.engine.faults import Fault, QueryError


def read(comparer: Comparer, target: Code, name: str) -> Code:
    """Compiles `target.name`."""
    owner = target.type
    if member := dict(owner.members).get(name):
        getter = attrgetter("key") if owner.element else partial(_field, name)
        return apply(member, getter, _not_null(target)).called("member", name)
    if owner.nullable and name == "HasValue":
        return operators.binary(comparer, "!=", target, constant(NULL, None))
    if owner.nullable and name == "Value":
        return operators.unwrap(target)
    if owner.element and (owner.name, name) in (("Array", "Length"), ("List", "Count")):
        return sequences.call(comparer, target, owner.element, "Count", [])
    if owner.enumeration and not owner.enumeration.names:
        raise QueryError(Fault.NOT_BUILT_IN, owner.name, name)
    return _resolve(comparer, library.INSTANCE, str(owner), name, None, _not_null(target))


def call(comparer: Comparer, target: Code, name: str, arguments: Arguments) -> Code:
    """Compiles `target.name(arguments)`."""
    owner = target.type
    if owner.element:
        return sequences.call(comparer, target, owner.element, name, arguments)
    if owner == STRING and name in sequences.OPERATORS and name != "Contains":
        return sequences.call(comparer, apply(sequence(CHAR), list, _not_null(target)), CHAR, name, arguments)
    receiver = target if owner.nullable else _not_null(target)
    match name, arguments:
        case "ToLowerInvariant" | "ToUpperInvariant", [] if owner == STRING:
            return call(comparer, target, name.removesuffix("Invariant"), arguments)
        case "HasFlag", [Code() as flag] if owner.enumeration and not owner.nullable and flag.type.plain == owner:
            return apply(BOOL, _has_flag, operators.cast(target, LONG), operators.cast(flag, LONG))
        case "Subtract", [Code() as other] if owner in TIMES:
            return operators.binary(comparer, "-", receiver, other)
        case "ToString", [] if owner.is_scalar:
            return operators.to_string(receiver)
        case "GetValueOrDefault", [] if owner.nullable:
            return operators.binary(comparer, "??", target, constant(owner.plain, owner.plain.default))
        case "GetValueOrDefault", [Code() as fallback] if owner.nullable:
            return operators.binary(comparer, "??", target, convert(fallback, owner.plain))
        case "Equals", [Code() as other] if other.type.plain == owner.plain or owner.enumeration:
            return operators.binary(comparer, "==", receiver, other)
        case "Equals", [Code() as other] if not owner.nullable and converts(other.type, owner):
            return operators.binary(comparer, "==", receiver, other)
        case "Equals", [Code() as other]:
            # Equals(object) is false for another type, even for an equal number.
            return apply(BOOL, lambda a, b: a is None and b is None, receiver, other)
        case "CompareTo", [Code() as other] if owner.is_scalar and not owner.nullable:
            operators.check_order(owner)
            return apply(INT, partial(comparer.compare, owner), receiver, convert(other, owner.lifted())).called(
                "CompareTo"
            )
    return _resolve(comparer, library.INSTANCE, str(owner), name, arguments, _not_null(target))


def static(comparer: Comparer, owner: str, name: str, arguments: Arguments | None) -> Code:
    """Compiles a static method, or a static property if `arguments` is None. A constructor's name is `new`."""
    if (owner, name) == ("string", "Concat") and arguments:
        parts = _values(name, arguments)
        if len(parts) == 1 and (element := parts[0].type.element) and element.is_scalar:
            return apply(STRING, lambda items: "".join(to_string(element, each) for each in items), *parts)
        return operators.concatenate(*parts)
    if (owner, name) == ("Convert", "ToDateTime"):
        return static(comparer, "DateTime", "Parse", arguments)
    if owner == "Convert" and arguments and len(arguments) == 1:
        return conversions.convert(name, *_values(name, arguments))
    if _overloads(library.CLOCK, owner, name) and (name != "new" or len(arguments or []) == 1):
        return _resolve(comparer, library.CLOCK, owner, name, arguments, NOW)
    code = _resolve(comparer, library.STATIC, owner, name, arguments)
    if arguments is None and code.type in NUMBERS:
        return constant(code.type, code.run({}))
    return code


def enumeration_member(rows: Iterable[Type], type_name: str, name: str) -> Code:
    """Compiles a name such as `TaskStatus.Open`, whose type must be that of a field of the rows."""
    type_ = _enumeration_named(rows, type_name)
    if type_ is None or type_.enumeration is None:
        raise QueryError(Fault.NO_NAME, type_name)
    numbers = {known: number for number, known in type_.enumeration.names}
    if numbers:
        if name not in numbers:
            raise QueryError(Fault.NO_MEMBER, type_name, name)
        return constant(type_.plain, numbers[name])
    if type_.enumeration.is_ordered:
        raise QueryError(Fault.NO_NAMES, type_.name)
    return constant(type_.plain, name)


def _enumeration_named(types: Iterable[Type], name: str) -> Type | None:
    for type_ in types:
        if type_.enumeration and name in re.findall(r"\w+", type_.name):
            return type_
        inner = [member for _, member in type_.members]
        if type_.element:
            inner.append(type_.element)
        if found := _enumeration_named(inner, name):
            return found
    return None


def _has_flag(value: int, flag: int) -> bool:
    return value & flag == flag


def _overloads(table: library.Library, owner: str, name: str) -> list[str]:
    return [signature for signature in table if signature.partition("(")[0].endswith(f" {owner}.{name}")]


def _resolve(
    comparer: Comparer, table: library.Library, owner: str, name: str, arguments: Arguments | None, *receiver: Code
) -> Code:
    """Compiles a call of the first overload in the table that fits the arguments."""
    overloads = _overloads(table, owner, name)
    if not overloads:
        raise QueryError(Fault.NO_MEMBER, owner, name)
    is_called = arguments is not None
    given = _values(name, arguments or [])
    for signature in overloads:
        result, _, rest = signature.partition(" ")
        _, parenthesis, listed = rest.removesuffix(")").partition("(")
        is_method = bool(parenthesis)
        spellings = listed.split(",") if listed else []
        if is_method == is_called and _fits(given, [named(each) for each in spellings]):
            function = comparer.method(rest, table[signature])
            return apply(named(result), function, *receiver, *map(_pass, given, spellings)).called(rest)
    raise QueryError(Fault.NO_OVERLOAD, name)


def _fits(given: list[Code], parameters: list[Type]) -> bool:
    return len(given) == len(parameters) and all(map(converts, (code.type for code in given), parameters))


def _pass(argument: Code, spelling: str) -> Code:
    code = convert(argument, named(spelling))
    if spelling.endswith("?"):
        return code
    return present(code, Fault.NULL_ARGUMENT)


def _values(method: str, arguments: Arguments) -> list[Code]:
    codes = [argument for argument in arguments if isinstance(argument, Code)]
    if len(codes) != len(arguments):
        raise QueryError(Fault.NO_OVERLOAD, method)
    return codes


def _not_null(target: Code) -> Code:
    return present(target, Fault.NULL_REFERENCE)


def _field(name: str, row: Any) -> Any:
    value = row[name]
    if isinstance(value, Misfit):
        raise QueryError(Fault.MISFIT, name, clip(value.json, 60))
    return value
