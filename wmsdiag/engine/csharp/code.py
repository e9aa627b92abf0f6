"""`Code`, which is an expression that has been type-checked, and the ways to make one from others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from types import MappingProxyType
from typing import Any, Protocol

from wmsdiag.engine.cells import single
from wmsdiag.engine.csharp import times
from wmsdiag.engine.csharp.types import CHAR, DATETIME, DATETIMEOFFSET, NULL, Type, converts
from wmsdiag.engine.faults import Fault, QueryError

# The values of the lambda parameters, and the time under the name of `NOW`.
Scope = Mapping[str, Any]

_FRACTIONS: Mapping[str, Callable[[Any], Any]] = MappingProxyType(
    {"decimal": Decimal, "double": float, "float": single}
)


class Database(Protocol):
    """The tables that compiled code reads."""

    def table(self, name: str) -> "Code": ...

    def planned(self, code: "Code") -> "Code":
        """Returns the same call of a LINQ operator, which the database now runs if it can."""


@dataclass(frozen=True, eq=False)
class Code:
    """A compiled expression: how to run it, and what it does."""

    type: Type
    run: Callable[[Scope], Any]
    # An operator's symbol or name, a method as `string.Trim()`, or a word such as `member`.
    operation: str = ""
    operands: tuple["Code", ...] = ()
    # The member, parameter or table that it reads, or a lambda's parameters.
    names: tuple[str, ...] = ()
    # Computes it from its operands' values. None if it may skip an operand, as `&&` does.
    function: Callable[..., Any] | None = None
    # Set for a table, and for LINQ's operators on one.
    database: Database | None = None

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The parameters of the lambdas around it that it reads."""
        if self.operation == "parameter":
            return frozenset(self.names)
        read = frozenset[str]().union(*(operand.parameters for operand in self.operands))
        if self.operation == "lambda":
            return read.difference(self.names)
        return read

    def called(self, operation: str, *names: str) -> "Code":
        """Returns the same code, labelled with what it does so that SQL can do it instead."""
        return replace(self, operation=operation, names=names)


@dataclass(frozen=True)
class UnboundLambda:
    """A lambda whose parameters' types are not known yet.

    `bind` takes those types and compiles it. The code has the type of the body, and running it gives a Python function.
    """

    bind: Callable[..., Code]
    arity: int


NOW = Code(DATETIME, itemgetter("<now>"), "now", names=("<now>",))


def constant(type_: Type, value: object) -> Code:
    return Code(type_, lambda _: value, "constant")


def apply(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    """Returns code that calls the function with the values of the operands."""
    runs = [operand.run for operand in operands]
    return Code(result, lambda scope: function(*[run(scope) for run in runs]), operands=operands, function=function)


def lift(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    """Like `apply`, but the result is null if any operand is."""
    nullable = any(operand.type.nullable for operand in operands)
    return apply(result.lifted(nullable), lambda *values: None if None in values else function(*values), *operands)


def present(code: Code, fault: Fault) -> Code:
    """Returns code that gives the same value, but raises the fault if that is null."""

    def check(value: Any) -> Any:
        if value is None:
            raise QueryError(fault)
        return value

    return apply(code.type, check, code).called("present")


def convert(code: Code, target: Type) -> Code:
    """Makes a conversion that needs no cast."""
    source = code.type
    if not converts(source, target):
        raise QueryError(Fault.NO_CONVERSION, source, target)
    if source.plain != target.plain and source != NULL:
        if target.plain == DATETIMEOFFSET:
            code = lift(target, times.with_offset, code, NOW)
        elif source.plain == CHAR:
            code = lift(target, ord, code)
        else:
            code = lift(target, _FRACTIONS.get(target.name, int), code).called("widen")
    return retyped(code, target)


def retyped(code: Code, type_: Type) -> Code:
    """Returns the same value as another type. The inner code keeps its type, on which its default depends."""
    if code.type == type_:
        return code
    return Code(type_, code.run, "retyped", (code,))
