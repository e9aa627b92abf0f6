"""Writes an expression in one spelling, so that two that mean the same are equal as text.

In a normal form every compound is in brackets, a lambda's parameter is `%` and its number, a string is `$` and its
code units in hex, a number starts with `#`, and a date or a GUID with `@`.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from wmsdiag.linq import literal_values, subset, syntax, text_matches, tree
from wmsdiag.linq.literals import GUID
from wmsdiag.linq.tree import Expression

_KEEP_ORDER = ("Where", "Select", "Skip", "Take")
_MAX_INT = 2**31 - 1

# The parameters of the lambdas around a node, outermost first.
_Parameters = tuple[str, ...]


class NormalQuery(NamedTuple):
    """An expression in normal form, apart from the Skip and Take that it ends in."""

    rows: str
    skip: int
    # None for all that follow.
    take: int | None
    # True if the rows come in a stated order, without which two pages need not fit together.
    is_ordered: bool

    def then(self, skip: int, take: int | None) -> "NormalQuery":
        """Returns the same query with a further Skip and Take."""
        if self.take is not None:
            left = max(self.take - skip, 0)
            take = left if take is None else min(take, left)
        return self._replace(skip=self.skip + skip, take=take)


# A trace sends hundreds of queries, and a run with faults replays each of them many times.
@lru_cache(maxsize=1024)
def normalised(expression: str) -> NormalQuery:
    """Raises CSharpSyntaxError, and RecursionError for an expression that is nested too deeply."""
    node = tree.unbracketed(syntax.parse(expression.strip()))
    windows = []
    while isinstance(node, tree.MethodCall) and (window := _window(node)):
        windows.append(window)
        node = tree.unbracketed(node.receiver)
    query = NormalQuery(_write(node, ()), 0, None, _is_ordered(node))
    for skip, take in reversed(windows):
        query = query.then(skip, take)
    return query


def _ticks_added(found: re.Match[str]) -> str:
    return f"@DateTime<{int(found[1]) + int(found[2])}>"


def _guid_parsed(found: re.Match[str]) -> str:
    text = bytes.fromhex(found[1]).decode("utf-16-le", "replace")
    return _guid(text) or found[0]


# Each is a construct that some LINQ providers cannot translate, and an equal one that all can.
_PORTABLE_FORMS: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]] = (
    (r"\(@DateTime<(\d+)>\.AddTicks\(#(\d+)\)\)", _ticks_added),
    (r"\(Guid\.Parse\(\$(\w+)\)\)", _guid_parsed),
    (r"\(TimeSpan\.FromMinutes\((#\d+|\(- #\d+\))\)\)", r"(new TimeSpan(#0,\1,#0))"),
    (r"\(new DateTimeOffset\(@DateTime<(\d+)>,", r"(new DateTimeOffset(#\1,"),
)


def portable(rows: str) -> str:
    """Returns a normal form without the constructs that a provider may refuse. If `rows` worked, so does this."""
    for pattern, replacement in _PORTABLE_FORMS:
        rows = re.sub(pattern, replacement, rows)
    return rows


def with_integers(rows: str) -> str:
    """Returns a normal form that compares with `100` where `rows` has `100m`. If `rows` worked, so does this.

    The reverse does not hold: a Double can be compared with `100`, but with `100m` it does not compile.
    """
    return re.sub(r"(#\d{1,9})~m", r"\1", rows)


def _window(call: tree.MethodCall) -> tuple[int, int | None] | None:
    """Returns how many rows a Skip or a Take of a literal count skips and takes, and None for any other call."""
    match call.method, [tree.unbracketed(argument) for argument in call.arguments]:
        case "Skip", [tree.Number(count, suffix="", is_integer=True)] if count <= _MAX_INT:
            return int(count), None
        case "Take", [tree.Number(count, suffix="", is_integer=True)] if count <= _MAX_INT:
            return 0, int(count)
    return None


def _is_ordered(node: Expression) -> bool:
    _, calls = tree.chain(node)
    for call in reversed(calls):
        if call.method not in _KEEP_ORDER:
            return call.method in subset.ORDERINGS
    return False


def _write(node: Expression, scope: _Parameters, *, is_compared: bool = False) -> str:
    if like := text_matches.read(node):
        return f"({_owner(like.subject, scope)}.{text_matches.METHODS[like.operator]}({_write(like.operand, scope)}))"
    match node := tree.unbracketed(node):
        case tree.Name(name) if name in scope:
            return f"%{scope.index(name)}"
        case tree.Name(name):
            return name
        case tree.Text(text):
            return f"${_hex(text)}"
        case tree.Number():
            return _number(node, is_compared=is_compared)
        case tree.Member(owner, name):
            return f"({_owner(owner, scope)}.{name})"
        case tree.MethodCall(receiver, method, arguments):
            return f"({_owner(receiver, scope)}.{method}({_listed(arguments, scope)}))"
        case tree.Lambda():
            return _lambda(node, scope)
        case tree.Unary(operator, operand):
            return f"({operator} {_write(operand, scope, is_compared=is_compared)})"
        case tree.Binary(_, "&&" | "||"):
            return f"({_listed(node.terms, scope, node.operator)})"
        case tree.Binary(left, operator, right):
            compares = operator in subset.COMPARISONS
            first = _write(left, scope, is_compared=compares)
            second = _write(right, scope, is_compared=compares)
            return f"({first} {operator} {second})"
        case tree.Conditional(test, yes, no):
            return f"({_write(test, scope)} ? {_write(yes, scope)} : {_write(no, scope)})"
        case tree.Cast(type_name, operand):
            return f"(({type_name}) {_write(operand, scope)})"
        case tree.New(type_name, arguments):
            return _constant(node) or f"(new {type_name}({_listed(arguments, scope)}))"
        case tree.NewArray(type_name, items):
            return f"(new {type_name or ''}[]{{{_listed(items, scope)}}})"
        case tree.NewList(type_name, items):
            return f"(new List<{type_name}>{{{_listed(items, scope)}}})"
        case tree.NewObject():
            members = ",".join(f"{name or ''}={_write(value, scope)}" for name, value in node.members)
            return f"(new{{{members}}})"
        case tree.Unknown(parts) if parts:
            tokens = ",".join(_hex(piece.strip()) for piece in node.spelling.pieces)
            return f"(?{tokens}:{_listed(parts, scope)})"
    return f"?{_hex(str(node))}"


def _listed(nodes: Sequence[Expression], scope: _Parameters, separator: str = ",") -> str:
    return separator.join(_write(node, scope) for node in nodes)


def _owner(node: Expression, scope: _Parameters) -> str:
    """Brackets end a chain of `?.`, so they are kept around an owner that may be one."""
    if not isinstance(node, tree.Brackets):
        return _write(node, scope)
    start = tree.unbracketed(node)
    while isinstance(start, tree.Member | tree.MethodCall):
        start = start.children[0]
    if isinstance(start, tree.Unknown):
        return f"[{_write(node, scope)}]"
    return _write(node, scope)


def _lambda(function: tree.Lambda, scope: _Parameters) -> str:
    inner = scope + function.parameters
    # A name that is already in use does not compile everywhere, so such a lambda is equal only to its own text.
    if not function.is_plain or len(set(inner)) < len(inner):
        return f"(?{_hex(str(function))})"
    return f"({len(function.parameters)}=>{_write(function.body, inner)})"


def _number(number: tree.Number, *, is_compared: bool) -> str:
    if number.is_integer:
        # Whatever can be compared with an int can be compared with the same long.
        if is_compared and number.suffix == "l" and number.value <= _MAX_INT:
            return f"#{number.value}"
        return f"#{number.value}{number.suffix}"
    # A decimal keeps its trailing zeros, which can show in a result unless it is only compared.
    if number.suffix == "m" and not is_compared:
        return f"#{literal_values.digits(number.value)}m"
    return f"#{_without_trailing_zeros(number.value)}~{number.suffix or 'd'}"


def _without_trailing_zeros(value: Decimal) -> str:
    digits = literal_values.digits(value)
    if "." in digits and "E" not in digits:
        return digits.rstrip("0").removesuffix(".")
    return digits


def _constant(node: tree.New) -> str | None:
    """Writes the value of `new Guid("…")` or `new DateTime(…)`, however that is spelt."""
    match node:
        case tree.New("Guid", [tree.Text(text)]):
            return _guid(text)
        case tree.New("DateTime", arguments) if (ticks := literal_values.clock_ticks(arguments)) is not None:
            return f"@DateTime<{ticks}>"
    return None


def _guid(text: str) -> str | None:
    if not GUID.fullmatch(text):
        return None
    return f"@Guid<{UUID(text)}>"


def _hex(text: str) -> str:
    """Writes a text in hex, so that nothing inside it can be taken for syntax."""
    return text.encode("utf-16-le", "surrogatepass").hex()
