"""Writes an expression in one spelling, so that two that mean the same are equal as text."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple
from uuid import UUID

from tree_sitter import Node

from wmsdiag.linq import subset, syntax
from wmsdiag.linq.check import STRINGS
from wmsdiag.linq.literals import GUID
from wmsdiag.linq.syntax import identifier, part, text

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_KEEP_ORDER = ("Where", "Select", "Skip", "Take")
_NUMBER = re.compile(r"(0x[0-9a-f]+|0b[01]+|[\d.]+(?:e[+-]?\d+)?)([ulfdm]*)")
_TICKS_PER_SECOND = 10**7
# On normal forms: a construct that some LINQ providers cannot translate, and an equal one that all can.
_PORTABLE: tuple[tuple[re.Pattern[str], Callable[..., str | None]], ...] = (
    (re.compile(r"\(\(@DateTime<(\d+)>\.AddTicks\)\(#(\d+)\)\)"), lambda a, b: f"@DateTime<{int(a) + int(b)}>"),
    (
        re.compile(r"\(\(Guid\.Parse\)\(\$(\w+)\)\)"),
        lambda spelt: _guid(bytes.fromhex(spelt).decode("utf-16-le", "replace")),
    ),
    (re.compile(r"\(\(TimeSpan\.FromMinutes\)\((#\d+|\(- #\d+\))\)\)"), lambda n: f"(new TimeSpan (#0,{n},#0))"),
    (re.compile(r"\(new DateTimeOffset \(@DateTime<(\d+)>,"), lambda ticks: f"(new DateTimeOffset (#{ticks},"),
)


class NormalQuery(NamedTuple):
    """An expression in normal form, apart from the Skip and Take that it ends in."""

    rows: str
    skip: int
    # None for all that follow.
    take: int | None
    # Whether the rows come in a stated order, without which two pages need not fit together.
    is_ordered: bool

    def then(self, skip: int, take: int | None) -> "NormalQuery":
        """The same query with a further Skip and Take."""
        limits = [each for each in (take, None if self.take is None else self.take - skip) if each is not None]
        return self._replace(skip=self.skip + skip, take=max(min(limits), 0) if limits else None)


Query = NormalQuery


def normalised(expression: str) -> NormalQuery:
    """Raises CSharpSyntaxError, and RecursionError for one that is nested too deeply."""
    node, paging = _unbracketed(syntax.parse(expression.strip())), []
    while (method := _method(node)) in ("Skip", "Take") and (count := _count(node)) is not None:
        paging.append((method, count))
        node = _receiver(node)
    query = NormalQuery(_write(node, ()), 0, None, _is_ordered(node))
    for method, count in reversed(paging):
        query = query.then(count, None) if method == "Skip" else query.then(0, count)
    return query


def portable(rows: str) -> str:
    """A normal form without the constructs that a provider may refuse. If `rows` worked, this has the same answer."""
    for pattern, rewrite in _PORTABLE:
        rows = pattern.sub(partial(_rewritten, rewrite), rows)
    return rows


def with_integers(rows: str) -> str:
    """A normal form that compares with `100` where `rows` has `100m`. If `rows` worked, this has the same answer.

    The reverse does not hold: a Double can be compared with `100`, but with `100m` it does not compile.
    """
    return re.sub(r"(#\d{1,9})/1m", r"\1", rows)


def _rewritten(rewrite: Callable[..., str | None], found: re.Match[str]) -> str:
    return rewrite(*found.groups()) or found[0]


def _write(node: Node, scope: tuple[str, ...]) -> str:
    """Every compound is in brackets, and a lambda's parameters are numbered in place of their names."""
    node = _unbracketed(node)
    match node.type:
        case "identifier":
            name = identifier(node)
            return f"%{scope.index(name)}" if name in scope else name
        case "member_access_expression":
            return f"({_write(part(node, 'expression'), scope)}.{identifier(part(node, 'name'))})"
        case "invocation_expression":
            return f"({_write(part(node, 'function'), scope)}{_write(part(node, 'arguments'), scope)})"
        case "argument_list":
            return f"({','.join(_argument(each, scope) for each in node.named_children)})"
        case "lambda_expression":
            return _lambda(node, scope)
        case "anonymous_object_creation_expression":
            members = syntax.anonymous_members(node)
            return f"new{{{','.join(f'{_member_name(*each)}={_write(each[1], scope)}' for each in members)}}}"
        case "binary_expression" if (operator := part(node, "operator").type) in ("&&", "||"):
            return f"({f' {operator} '.join(_write(each, scope) for each in _operands(node, operator))})"
        case "initializer_expression" if node.named_children:
            return f"({{{','.join(_write(each, scope) for each in node.named_children)}}})"
        case "integer_literal" | "real_literal":
            return _number(node)
        case "object_creation_expression" if constant := _constant(node):
            return constant
    if node.type in STRINGS:
        # In hex, so that nothing inside a string can be taken for syntax.
        return "$" + syntax.string_value(node).encode("utf-16-le", "surrogatepass").hex()
    if not node.children or node.type in ("character_literal", "member_binding_expression"):
        return text(node)
    return f"({' '.join(_write(child, scope) for child in node.children)})"


def _argument(node: Node, scope: tuple[str, ...]) -> str:
    *label, value = node.children
    return "".join(map(text, label)) + _write(value, scope)


def _lambda(node: Node, scope: tuple[str, ...]) -> str:
    parameters, names = part(node, "parameters"), tuple(syntax.lambda_parameters(node))
    is_plain = re.fullmatch(r"\(?\s*(@?\w+\s*,\s*)*@?\w*\s*\)?", text(parameters)) and node.children[0] == parameters
    # A name that is already in use does not compile everywhere, so it is not like any other.
    if not is_plain or len({*names, *scope}) < len(names) + len(scope):
        return f"({text(node)})"
    return f"({len(names)}=>{_write(part(node, 'body'), scope + names)})"


def _member_name(name: str | None, value: Node) -> str:
    if name is None and value.type == "member_access_expression":
        return identifier(part(value, "name"))
    return name or identifier(value)


def _operands(node: Node, operator: str) -> list[Node]:
    operands, pending = [], [node]
    while pending:
        node = _unbracketed(pending.pop())
        if node.type == "binary_expression" and part(node, "operator").type == operator:
            pending += [part(node, "right"), part(node, "left")]
        else:
            operands.append(node)
    return operands


def _number(node: Node) -> str:
    if not (match := _NUMBER.fullmatch(text(node).lower().replace("_", ""))):
        return text(node)
    digits, suffix = match.groups()
    if node.type == "integer_literal":
        whole = int(digits, 0 if digits[:2] in ("0x", "0b") else 10)
        # Whatever can be compared with an int can be compared with the same long.
        return f"#{whole}{'' if suffix == 'l' and whole < 2**31 and _is_compared(node) else suffix}"
    value = Decimal(digits)
    # A decimal keeps its trailing zeros, which can show in a result unless it is only compared.
    if suffix == "m" and not _is_compared(node):
        return f"#{value:f}m"
    numerator, denominator = value.as_integer_ratio()
    return f"#{numerator}/{denominator}{suffix or 'd'}"


def _is_compared(node: Node) -> bool:
    parent = node.parent
    while parent is not None and parent.type in ("parenthesized_expression", "prefix_unary_expression"):
        parent = parent.parent
    return parent is not None and parent.type == "binary_expression" and part(parent, "operator").type in _COMPARISONS


def _constant(node: Node) -> str | None:
    """The value of `new Guid("…")` or `new DateTime(…)`, however it is spelt."""
    arguments = node.child_by_field_name("arguments")
    values = [each.children[0] for each in arguments.named_children] if arguments else []
    if text(part(node, "type")) == "Guid" and len(values) == 1 and values[0].type in STRINGS:
        return _guid(syntax.string_value(values[0]))
    if text(part(node, "type")) != "DateTime" or not all(text(each).rstrip("lL").isdigit() for each in values):
        return None
    numbers = [int(text(each).rstrip("lL")) for each in values]
    if len(numbers) == 1:
        return f"@DateTime<{numbers[0]}>"
    if len(numbers) in (3, 6):
        with suppress(ValueError, OverflowError):
            year, month, day, hour, minute, second = [*numbers, 0, 0, 0][:6]
            seconds = (datetime(year, month, day, hour, minute, second) - datetime.min) // timedelta(seconds=1)
            return f"@DateTime<{seconds * _TICKS_PER_SECOND}>"
    return None


def _guid(spelt: str) -> str | None:
    return f"@Guid<{UUID(spelt)}>" if GUID.fullmatch(spelt) else None


def _unbracketed(node: Node) -> Node:
    # Brackets end a chain of `?.`, so they matter there.
    while node.type == "parenthesized_expression" and not _has_conditional_access(node):
        node = node.named_children[0]
    return node


def _has_conditional_access(node: Node) -> bool:
    if "?" not in text(node):
        return False
    return node.type == "conditional_access_expression" or any(map(_has_conditional_access, node.named_children))


def _method(node: Node) -> str | None:
    function = node.child_by_field_name("function")
    if function is None or function.type != "member_access_expression":
        return None
    return identifier(part(function, "name"))


def _receiver(call: Node) -> Node:
    return _unbracketed(part(part(call, "function"), "expression"))


def _count(call: Node) -> int | None:
    argument = text(part(call, "arguments")).strip("() \t\r\n")
    return int(argument) if argument.isascii() and argument.isdigit() and int(argument) < 2**31 else None


def _is_ordered(node: Node) -> bool:
    while (method := _method(node)) in _KEEP_ORDER:
        node = _receiver(node)
    return method in subset.ORDERINGS
