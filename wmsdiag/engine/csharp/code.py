"""Compiled expressions."""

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
    """Where the rows are."""

    def table(self, name: str) -> "Code": ...

    def planned(self, code: "Code") -> "Code":
        """The same call of a LINQ operator, run by the database if it can."""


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
    # What it makes of its operands' values, unless it may leave one of them unread.
    function: Callable[..., Any] | None = None
    # Set for a table, and for LINQ's operators on one.
    database: Database | None = None

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The parameters of the lambdas around it that it reads."""
        if self.operation == "parameter":
            return frozenset(self.names)
        read = frozenset[str]().union(*(operand.parameters for operand in self.operands))
        return read.difference(self.names) if self.operation == "lambda" else read

    def called(self, operation: str, *names: str) -> "Code":
        return replace(self, operation=operation, names=names)


@dataclass(frozen=True)
class UnboundLambda:
    """A lambda waiting for its parameters' types. The code has its body's type, and runs to a Python function."""

    bind: Callable[..., Code]
    arity: int


NOW = Code(DATETIME, itemgetter("<now>"), "now", names=("<now>",))


def constant(type_: Type, value: object) -> Code:
    return Code(type_, lambda _: value, "constant")


def apply(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    runs = [operand.run for operand in operands]
    return Code(result, lambda scope: function(*[run(scope) for run in runs]), operands=operands, function=function)


def lift(result: Type, function: Callable[..., Any], *operands: Code) -> Code:
    """Like `apply`, but null in is null out."""
    nullable = any(operand.type.nullable for operand in operands)
    return apply(result.lifted(nullable), lambda *values: None if None in values else function(*values), *operands)


def present(code: Code, fault: Fault) -> Code:
    """The same value, or the fault if it is null."""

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
    """The same value as another type. The code keeps its own, on which its default and its errors depend."""
    return code if code.type == type_ else Code(type_, code.run, "retyped", (code,))
