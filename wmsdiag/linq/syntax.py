"""Parses one C# expression into tree-sitter nodes, and reads those nodes."""

import re
from collections.abc import Iterator

import tree_sitter_c_sharp
from tree_sitter import Language, Node, Parser

from wmsdiag.linq import subset

PREFIX = b"_ = "
# Found in any text that is a query.
EXPRESSION = re.compile(r"(?<![\w.])Context\.@?\w")

_NAME = re.compile(r"@?\w+(\s*\.\s*@?\w+)*")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{1,4}|.)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("'\"\\0abfnrtv", "'\"\\\0\a\b\f\n\r\t\v", strict=True))


class CSharpSyntaxError(ValueError):
    """Text that is not one well-formed C# expression."""


def parse(source: str) -> Node:
    """The node of the expression. Its byte offsets count `PREFIX`."""
    try:
        code = PREFIX + source.encode() + b";"
    except UnicodeEncodeError:
        raise CSharpSyntaxError("it holds half a surrogate pair") from None
    expression = _expression(code)
    if text(expression) != source.strip():
        raise CSharpSyntaxError("it must be one expression, with no statement, comment or directive around it")
    # Brackets around a name change nothing, and spaces in their place keep every offset.
    while misread := [node for node in walk(expression) if _is_misread_as_cast(node)]:
        blanked = bytearray(code)
        for cast in misread:
            blanked[cast.children[0].start_byte] = blanked[cast.children[2].start_byte] = ord(" ")
        code = bytes(blanked)
        expression = _expression(code)
    return expression


def _is_misread_as_cast(node: Node) -> bool:
    """The grammar takes `(x.Weight) - 1` for a cast of -1. To a compiler it is a subtraction."""
    if node.type != "cast_expression" or [child.type for child in node.children[:3:2]] != ["(", ")"]:
        return False
    name = part(node, "type")
    is_name = name.type != "predefined_type" and bool(_NAME.fullmatch(text(name)))
    return is_name and text(name) not in subset.CAST_TYPES and text(part(node, "value"))[0] in "+-*"


def _expression(code: bytes) -> Node:
    root = Parser(Language(tree_sitter_c_sharp.language())).parse(code).root_node
    if root.has_error:
        broken = next((node for node in walk(root) if node.is_error or node.is_missing), root)
        near = code[max(broken.start_byte - 20, len(PREFIX)) : -1][:60].decode(errors="ignore")
        raise CSharpSyntaxError(f"there is a syntax error near {near!r}")
    node = root
    for expected in ("global_statement", "expression_statement", "assignment_expression"):
        if [child.type for child in node.named_children] != [expected]:
            raise CSharpSyntaxError("it must be one expression, with no statement, comment or directive around it")
        node = node.named_children[0]
    return part(node, "right")


def unbracketed(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = node.named_children[0]
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def text(node: Node) -> str:
    return (node.text or b"").decode()


def part(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise CSharpSyntaxError(f"{text(node)!r} has no {name}")
    return child


def identifier(node: Node) -> str:
    return text(node).removeprefix("@")


def lambda_parameters(node: Node) -> list[str]:
    parameters = part(node, "parameters")
    if parameters.type == "implicit_parameter":
        return [identifier(parameters)]
    return [identifier(part(parameter, "name")) for parameter in parameters.named_children]


def anonymous_members(node: Node) -> list[tuple[str | None, Node]]:
    """The members of `new { x.A, B = x.C }`, each with the name it was given, if any."""
    members: list[tuple[str | None, Node]] = []
    name = None
    for child in node.named_children:
        if child.next_sibling is not None and child.next_sibling.type == "=":
            name = identifier(child)
        else:
            members.append((name, child))
            name = None
    return members


def string_value(node: Node) -> str:
    """What a string, verbatim string or character literal stands for."""
    source = text(node)
    if node.type == "verbatim_string_literal":
        return source[2:-1].replace('""', '"')
    units = _ESCAPE.sub(_unescape, source[1:-1])
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) > 1 and int(escape[1:], 16) <= 0x10FFFF:
        return chr(int(escape[1:], 16))
    if escape not in _SIMPLE_ESCAPES:
        raise CSharpSyntaxError(f"\\{escape} is not an escape sequence; write a backslash as \\\\")
    return _SIMPLE_ESCAPES[escape]
