"""Finds the property or method that a name stands for."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from wmsdiag.demo import faults
from wmsdiag.demo.csharp import library, operators, sequences
from wmsdiag.demo.csharp.types import (
    BOOL,
    CHAR,
    INT,
    SCALARS,
    STRING,
    Code,
    Lambda,
    Type,
    apply,
    constant,
    convert,
    converts,
    named,
    sequence,
)

Arguments = Sequence[Code | Lambda]


def read(target: Code, name: str) -> Code:
    owner = target.type
    if member := dict(owner.members).get(name):
        getter = operator.attrgetter("key") if owner.element else operator.itemgetter(name)
        return apply(member, getter, _live(target))
    if owner.nullable and name == "HasValue":
        return apply(BOOL, lambda value: value is not None, target)
    if owner.nullable and name == "Value":
        return apply(owner.plain, operators.unwrap, target)
    if (owner.name, name) in (("Array", "Length"), ("List", "Count")):
        return apply(INT, len, _live(target))
    return _resolve(library.INSTANCE, str(owner), name, None, _live(target))


def call(target: Code, name: str, arguments: Arguments) -> Code:
    owner = target.type
    if owner.element:
        return sequences.call(_live(target), owner.element, name, arguments)
    if owner == STRING and name in sequences.OPERATORS and name != "Contains":
        return sequences.call(Code(sequence(CHAR), _live(target).run), CHAR, name, arguments)
    match name, arguments:
        case "ToString", [] if owner.plain in SCALARS:
            return operators.concatenate(target if owner.nullable else _live(target))
        case "GetValueOrDefault", [] if owner.nullable:
            return operators.binary("??", target, constant(owner.plain, owner.plain.default))
        case "GetValueOrDefault", [Code() as fallback] if owner.nullable:
            return operators.binary("??", target, convert(fallback, owner.plain))
        case "Equals", [Code() as other] if owner.nullable or not converts(other.type, owner.lifted()):
            # Equals(object) is false for another type, even for an equal number.
            same = other.type.plain == owner.plain
            receiver = target if owner.nullable else _live(target)
            return apply(BOOL, lambda a, b: a == b and (same or a is None), receiver, other)
    return _resolve(library.INSTANCE, str(owner), name, arguments, _live(target))


def static(owner: str, name: str, arguments: Arguments | None) -> Code:
    """A static property if there is no argument list, else a static method; the constructor is called `new`."""
    if (owner, name) == ("string", "Concat") and arguments:
        return operators.concatenate(*_values(name, arguments))
    return _resolve(library.STATIC, owner, name, arguments)


def _resolve(table: library.Library, owner: str, name: str, arguments: Arguments | None, *receiver: Code) -> Code:
    overloads = [signature for signature in table if signature.partition("(")[0].endswith(f" {owner}.{name}")]
    if not overloads:
        raise faults.no_member(owner, name)
    is_called = arguments is not None
    given = _values(name, arguments or [])
    for signature in overloads:
        result, _, rest = signature.partition(" ")
        _, parenthesis, listed = rest.removesuffix(")").partition("(")
        is_method = bool(parenthesis)
        spellings = listed.split(",") if listed else []
        if is_method == is_called and _fits(given, [named(each) for each in spellings]):
            return apply(named(result), table[signature], *receiver, *map(_pass, given, spellings))
    raise faults.no_overload(name)


def _fits(given: list[Code], parameters: list[Type]) -> bool:
    return len(given) == len(parameters) and all(map(converts, (code.type for code in given), parameters))


def _pass(argument: Code, spelling: str) -> Code:
    code = convert(argument, named(spelling))
    return code if spelling.endswith("?") else apply(code.type, partial(_present, faults.null_argument), code)


def _values(method: str, arguments: Arguments) -> list[Code]:
    codes = [argument for argument in arguments if isinstance(argument, Code)]
    if len(codes) != len(arguments):
        raise faults.no_overload(method)
    return codes


def _live(target: Code) -> Code:
    return apply(target.type, partial(_present, faults.null_reference), target)


def _present(fault: Callable[[], Exception], value: Any) -> Any:
    if value is None:
        raise fault()
    return value
