"""Static types, compiled code, and the conversions between types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from types import MappingProxyType
from typing import Any

from wmsdiag.demo import faults


@dataclass(frozen=True)
class Type:
    """A static C# type: a scalar, a row with members, or a sequence of elements."""

    name: str
    nullable: bool = False  # Nullable<T>; a reference type takes null without it
    members: tuple[tuple[str, "Type"], ...] = ()
    element: "Type | None" = None

    def __str__(self) -> str:
        if self.element:
            return f"{self.name}<{self.element}>"
        return f"{self.name}?" if self.nullable else self.name

    @property
    def plain(self) -> "Type":
        return replace(self, nullable=False)

    @property
    def takes_null(self) -> bool:
        return self.nullable or self.name not in _ZEROS

    @property
    def default(self) -> Any:
        return None if self.takes_null else _ZEROS[self.name]

    def lifted(self, when: bool = True) -> "Type":
        return replace(self, nullable=True) if when and not self.takes_null else self


# At run time a Guid is its 128 bits, which sort as .NET sorts them, and a DateTime or TimeSpan is its ticks.
# A DateTimeOffset is its ticks in UTC.
_ZEROS = MappingProxyType(
    dict.fromkeys(("int", "long", "Guid", "DateTime", "DateTimeOffset", "TimeSpan", "VisitStatus"), 0)
    | {"decimal": Decimal(0), "double": 0.0, "bool": False, "char": "\0"}
)
INT, LONG, DECIMAL, DOUBLE = NUMBERS = Type("int"), Type("long"), Type("decimal"), Type("double")
BOOL, CHAR, STRING, NULL = Type("bool"), Type("char"), Type("string"), Type("<null>")
GUID, DATETIME, TIMESPAN = Type("Guid"), Type("DateTime"), Type("TimeSpan")
DATETIMEOFFSET, ENUMERATION = Type("DateTimeOffset"), Type("VisitStatus")
SCALARS = (*NUMBERS, BOOL, CHAR, STRING, GUID, DATETIME, DATETIMEOFFSET, TIMESPAN, ENUMERATION)

_ALIASES = MappingProxyType(
    {"Int32": INT, "Int64": LONG, "Decimal": DECIMAL, "Double": DOUBLE, "Boolean": BOOL, "String": STRING}
)
_WIDENINGS = frozenset({(INT, LONG), (INT, DECIMAL), (INT, DOUBLE), (LONG, DECIMAL), (LONG, DOUBLE)})


@dataclass(frozen=True)
class Code:
    """A compiled expression. `run` takes the values of the lambda parameters in scope."""

    type: Type
    run: Callable[[Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Lambda:
    """A lambda waiting for its parameters' types. The code has its body's type, and runs to a Python function."""

    bind: Callable[..., Code]
    arity: int


def named(name: str) -> Type:
    """The type spelled `int`, `Int32` or `int?`."""
    plain = name.removesuffix("?")
    return _ALIASES.get(plain, Type(plain)).lifted(plain != name)


def sequence(element: Type, name: str = "IEnumerable") -> Type:
    return Type(name, element=element)


def constant(type_: Type, value: object) -> Code:
    return Code(type_, lambda _: value)


def apply(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    return Code(result, lambda scope: function(*[operand.run(scope) for operand in operands]))


def lift(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    """Like `apply`, but null in is null out."""
    nullable = any(operand.type.nullable for operand in operands)
    return apply(result.lifted(nullable), lambda *values: None if None in values else function(*values), *operands)


def converts(source: Type, target: Type) -> bool:
    """Whether C# makes this conversion without a cast."""
    if source == NULL:
        return target.takes_null
    if source.nullable and not target.nullable:
        return False
    return source.plain == target.plain or (source.plain, target.plain) in _WIDENINGS


def convert(code: Code, target: Type) -> Code:
    if not converts(code.type, target):
        raise faults.no_conversion(code.type, target)
    if target.plain in (DECIMAL, DOUBLE):
        code = lift(target, Decimal if target.plain == DECIMAL else float, code)
    return Code(target, code.run)


def common(*types: Type) -> Type | None:
    """The one of these types that all the others convert to, made nullable if one of them is."""
    nullable = any(type_.nullable or type_ == NULL for type_ in types)
    candidates = (type_.lifted(nullable) for type_ in types)
    return next((target for target in candidates if all(converts(type_, target) for type_ in types)), None)
