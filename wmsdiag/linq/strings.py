"""Finds and replaces the string literals of an expression, whoever wrote it. Each raises CSharpSyntaxError."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from wmsdiag.linq import literals, subset, syntax
from wmsdiag.linq.check import STRINGS
from wmsdiag.linq.syntax import identifier, part

# What their lambdas read decides which rows come, and is not itself returned.
_SELECTING = subset.ORDERINGS | subset.ELEMENT_OPERATORS | {"Where", "Count", "LongCount", "Any", "All"}


def compared(expression: str) -> list[tuple[str, set[str]]]:
    """The value of each string, with the names of the members in the same comparison."""
    return [
        (syntax.string_value(node), set(_members(_comparison_around(node))))
        for node in syntax.walk(syntax.parse(expression))
        if node.type in STRINGS
    ]


def replaced(expression: str, change: Callable[[str], str]) -> str:
    """The expression with `change` applied to each string. All else keeps its spelling."""
    source, root = expression.encode(), syntax.parse(expression)
    for node in reversed([node for node in syntax.walk(root) if node.type in STRINGS]):
        old = syntax.string_value(node)
        if (new := change(old)) == old:
            continue
        span = node
        # As `build.text_search` would write it: the server is asked to lower only what is not ASCII.
        if new.isascii() and (call := _lowering(node)):
            span, new = call, new.lower()
        start, end = span.start_byte - len(syntax.PREFIX), span.end_byte - len(syntax.PREFIX)
        source = source[:start] + literals.string(new).encode() + source[end:]
    return source.decode()


def returned_members(expression: str) -> set[str]:
    """The names of the members whose values the result may hold, under any name."""
    names, pending = set(), [syntax.parse(expression)]
    while pending:
        node = pending.pop()
        function = node.child_by_field_name("function")
        if function is not None and function.type == "member_access_expression":
            pending.append(part(function, "expression"))
            if identifier(part(function, "name")) not in _SELECTING:
                pending.append(part(node, "arguments"))
            continue
        if _is_field(node):
            names.add(identifier(part(node, "name")))
        pending += node.named_children
    return names


def _comparison_around(node: Node) -> Node:
    while node.parent is not None and not _joins_conditions(node.parent):
        node = node.parent
    return node


def _joins_conditions(node: Node) -> bool:
    if node.type == "binary_expression":
        return part(node, "operator").type in ("&&", "||")
    return node.type == "lambda_expression"


def _members(root: Node) -> Iterator[str]:
    return (identifier(part(node, "name")) for node in syntax.walk(root) if _is_field(node))


def _is_field(node: Node) -> bool:
    if node.type != "member_access_expression" or syntax.text(part(node, "expression")) == "Context":
        return False
    return node.parent is None or node.parent.child_by_field_name("function") != node


def _lowering(string: Node) -> Node | None:
    """The call `"…".ToLower()` on this string, if there is one."""
    call = string.parent and string.parent.parent
    if call is not None and syntax.text(call) == f"{syntax.text(string)}.ToLower()":
        return call
    return None
