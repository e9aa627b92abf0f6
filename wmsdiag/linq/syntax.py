"""Parses one C# expression into a `tree`. This is the only module that knows tree-sitter and its grammar."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

import tree_sitter_c_sharp
from tree_sitter import Language, Node, Parser

from wmsdiag.base.jsontext import clip
from wmsdiag.linq import subset, tree
from wmsdiag.linq.tables import IDENTIFIER

# Found in any text that is a query.
EXPRESSION = re.compile(r"(?<![\w.])Context\.@?\w")
# In levels of the grammar, of which a call in a chain takes two.
MAX_NESTING = 150

# The grammar parses statements, so the expression is made the right side of an assignment.
_PREFIX = b"_ = "
_NOT_ONE_EXPRESSION = "it must be one expression, with no statement, comment or directive around it"
_STRINGS = ("string_literal", "verbatim_string_literal")
_DOTTED_NAME = re.compile(r"@?\w+(\s*\.\s*@?\w+)*")
_PLAIN_CHARACTER = re.compile(r"'([ -&(-\[\]-~]|\\[\\'nrt0])'")
_NEW_LIST = re.compile(r"newList<([\w.]+\??)>(\(\))?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{1,4}|.)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("'\"\\0abfnrtv", "'\"\\\0\a\b\f\n\r\t\v", strict=True))


class CSharpSyntaxError(ValueError):
    """Text that is not one well-formed C# expression."""


# One call has the same text parsed by the client, the player and the engine in turn.
@lru_cache(maxsize=16)
def parse(source: str) -> tree.Expression:
    """Parses any C# expression, however deep. A construct that has no class of its own is `tree.Unknown`."""
    return _converted(*_parsed(source))


def parse_strictly(source: str) -> tree.Expression:
    """Parses an expression, but refuses deep nesting and whatever a compiler might split into other tokens."""
    root, code = _parsed(source)
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            raise CSharpSyntaxError(
                f"it is nested more than {MAX_NESTING} levels deep (for a long `||`, use an `in` filter)"
            )
        if doubt := _doubt_about(node):
            raise CSharpSyntaxError(not_allowed(_text(node), doubt))
        if node.type not in _STRINGS:
            pending.extend((child, depth + 1) for child in node.children)
    return _converted(root, code)


def split_comments(source: str) -> tuple[str, list[str]]:
    """Returns the source with a space in the place of each comment, and then the comments."""
    code = _PREFIX + _encoded(source) + b"\n;"
    comments = [node for node in _walk(_syntax_tree(code)) if node.type == "comment"]
    for comment in reversed(comments):
        code = code[: comment.start_byte] + b" " + code[comment.end_byte :]
    return code[len(_PREFIX) : -1].decode().strip(), [_text(each) for each in comments]


def not_allowed(source: str, reason: str) -> str:
    return f"`{clip(source, 80)}` is not allowed ({reason})"


def _doubt_about(token: Node) -> str | None:
    if token.type.startswith("preproc"):
        return "a line that starts with # is a directive"
    if token.is_extra:
        return _construct(token)
    if token.type in ("identifier", "implicit_parameter") and not IDENTIFIER.fullmatch(_identifier(token)):
        return "not a plain name"
    if token.type == "character_literal" and not _PLAIN_CHARACTER.fullmatch(_text(token)):
        return "use a string"
    if token.type in _STRINGS and not _text(token).endswith('"'):
        return "not a plain string"
    return None


def _parsed(source: str) -> tuple[Node, bytes]:
    """Returns the grammar's node for the expression, and the bytes that its offsets refer to."""
    code = _PREFIX + _encoded(source) + b";"
    root = _assigned_value(code)
    if _text(root) != source.strip():
        raise CSharpSyntaxError(_NOT_ONE_EXPRESSION)
    # Brackets around a name change nothing, so those that mislead the grammar become spaces.
    while misread := list(filter(_is_misread_as_cast, _walk(root))):
        blanked = bytearray(code)
        for cast in misread:
            blanked[cast.children[0].start_byte] = ord(" ")
            blanked[cast.children[2].start_byte] = ord(" ")
        code = bytes(blanked)
        root = _assigned_value(code)
    return root, code


def _encoded(source: str) -> bytes:
    try:
        return source.encode()
    except UnicodeEncodeError:
        raise CSharpSyntaxError("it holds half a surrogate pair") from None


def _syntax_tree(code: bytes) -> Node:
    return Parser(Language(tree_sitter_c_sharp.language())).parse(code).root_node


def _assigned_value(code: bytes) -> Node:
    node = _syntax_tree(code)
    if node.has_error:
        broken = next((each for each in _walk(node) if each.is_error or each.is_missing), node)
        start = max(broken.start_byte - 20, len(_PREFIX))
        near = code[start:-1][:60].decode(errors="ignore")
        raise CSharpSyntaxError(f"there is a syntax error near {near!r}")
    for expected in ("global_statement", "expression_statement", "assignment_expression"):
        if [child.type for child in node.named_children] != [expected]:
            raise CSharpSyntaxError(_NOT_ONE_EXPRESSION)
        node = node.named_children[0]
    return _part(node, "right")


def _is_misread_as_cast(node: Node) -> bool:
    """The grammar takes `(x.Weight) - 1` for a cast of -1. To a compiler it is a subtraction."""
    if node.type != "cast_expression" or node.children[0].type != "(" or node.children[2].type != ")":
        return False
    name = _part(node, "type")
    if name.type == "predefined_type" or _text(name) in subset.CAST_TYPES:
        return False
    return bool(_DOTTED_NAME.fullmatch(_text(name))) and _text(_part(node, "value"))[0] in "+-*"


class _Recipe(NamedTuple):
    """How to make one node of our tree: convert `parts`, and pass them to `make` along with its `spelling`."""

    make: Callable[..., tree.Expression]
    parts: tuple[Node, ...] = ()


def _converted(root: Node, code: bytes) -> tree.Expression:
    """Builds the tree from its leaves up, without recursion."""
    planned = []
    pending = [root]
    while pending:
        node = pending.pop()
        recipe = _leaf(node) or _operation(node) or _creation(node) or _unknown(node)
        planned.append((node, recipe))
        pending.extend(reversed(recipe.parts))
    built: list[tree.Expression] = []
    for node, recipe in reversed(planned):
        children = [built.pop() for _ in recipe.parts]
        built.append(recipe.make(*children, spelling=_spelling(node, recipe.parts, code)))
    return built.pop()


def _spelling(node: Node, parts: tuple[Node, ...], code: bytes) -> tree.Spelling:
    pieces = []
    start = node.start_byte
    for part in parts:
        pieces.append(code[start : part.start_byte].decode())
        start = part.end_byte
    pieces.append(code[start : node.end_byte].decode())
    return tree.Spelling(_construct(node), tuple(pieces))


def _leaf(node: Node) -> _Recipe | None:
    match node.type:
        case "identifier" | "predefined_type":
            return _Recipe(partial(tree.Name, _identifier(node)))
        case "string_literal" if _text(node).endswith('"'):
            return _Recipe(partial(tree.Text, _unescaped(_text(node)[1:-1])))
        case "verbatim_string_literal" if _text(node).endswith('"'):
            return _Recipe(partial(tree.Text, _text(node)[2:-1].replace('""', '"')))
        case "character_literal":
            return _Recipe(partial(tree.Character, _unescaped(_text(node)[1:-1])))
        case "integer_literal" | "real_literal":
            return _number(node)
        case "boolean_literal":
            return _Recipe(partial(tree.Keyword, _text(node) == "true"))
        case "null_literal":
            return _Recipe(partial(tree.Keyword, None))
        # The `.Name` of `x?.Name`. It has no owner of its own, but masking must see the name.
        case "member_binding_expression":
            return _Recipe(partial(_ownerless_member, _identifier(_part(node, "name"))))
    return None


def _ownerless_member(name: str, *, spelling: tree.Spelling) -> tree.Member:
    return tree.Member(tree.verbatim(""), name, spelling=spelling._replace(pieces=("", *spelling.pieces)))


def _number(node: Node) -> _Recipe:
    written = _text(node).lower().replace("_", "")
    is_integer = node.type == "integer_literal"
    digits = written.rstrip("ul" if is_integer else "fdm")
    try:
        value = Decimal(int(digits, 0) if digits.startswith(("0x", "0b")) else digits)
    except (ValueError, ArithmeticError):
        raise CSharpSyntaxError(f"{clip(_text(node), 80)} is not a number that C# can hold") from None
    return _Recipe(partial(tree.Number, value, written.removeprefix(digits), is_integer))


def _operation(node: Node) -> _Recipe | None:
    match node.type:
        case "parenthesized_expression":
            return _Recipe(tree.Brackets, _parts(node))
        case "member_access_expression" if _is_dotted(node) and _part(node, "name").type == "identifier":
            name = _identifier(_part(node, "name"))
            return _Recipe(partial(tree.Member, name=name), (_part(node, "expression"),))
        case "invocation_expression" if _is_dotted(function := _part(node, "function")):
            method = _text(_part(function, "name"))
            return _Recipe(
                lambda receiver, *arguments, spelling: tree.MethodCall(receiver, method, arguments, spelling=spelling),
                (_part(function, "expression"), *_arguments(node)),
            )
        case "lambda_expression":
            return _lambda(node)
        case "prefix_unary_expression":
            return _Recipe(partial(tree.Unary, node.children[0].type), _parts(node))
        case "binary_expression":
            operator = _part(node, "operator").type
            return _Recipe(
                lambda left, right, spelling: tree.Binary(left, operator, right, spelling=spelling),
                (_part(node, "left"), _part(node, "right")),
            )
        case "conditional_expression":
            return _Recipe(tree.Conditional, _parts(node))
        case "cast_expression":
            return _Recipe(partial(tree.Cast, _unspaced(_part(node, "type"))), (_part(node, "value"),))
    return None


def _lambda(node: Node) -> _Recipe:
    declared = _part(node, "parameters")
    parameters = (declared,) if declared.type == "implicit_parameter" else _parts(declared)
    names = tuple(_identifier(each.child_by_field_name("name") or each) for each in parameters)
    has_only_names = re.sub(r"[\s()@]", "", _text(declared)) == ",".join(names)
    # Anything beside the parameters, the arrow and the body is a modifier or a type, as in `(a, ref b) => a`.
    is_plain = has_only_names and node.child_count == 3
    return _Recipe(partial(tree.Lambda, names, is_plain=is_plain), (_part(node, "body"),))


def _creation(node: Node) -> _Recipe | None:
    if not node.type.endswith("creation_expression"):
        return None
    if node.type == "anonymous_object_creation_expression":
        return _anonymous_object(node)
    *opening, last = node.children
    if node.type == "object_creation_expression" and last.type == "argument_list":
        return _listing(tree.New, _unspaced(_part(node, "type")), _arguments(node))
    if last.type != "initializer_expression":
        return None
    head = "".join(map(_unspaced, opening))
    if head == "new[]":
        return _listing(tree.NewArray, None, _parts(last))
    if node.type == "array_creation_expression" and head.endswith("[]"):
        return _listing(tree.NewArray, head.removeprefix("new").removesuffix("[]"), _parts(last))
    if new_list := _NEW_LIST.fullmatch(head):
        return _listing(tree.NewList, new_list[1], _parts(last))
    return None


def _anonymous_object(node: Node) -> _Recipe:
    names = []
    values = []
    name = None
    for part in _parts(node):
        if part.next_sibling is not None and part.next_sibling.type == "=":
            name = _identifier(part)
        else:
            names.append(name)
            values.append(part)
            name = None
    return _listing(tree.NewObject, tuple(names), tuple(values))


def _listing(make: Callable[..., tree.Expression], first: object, parts: tuple[Node, ...]) -> _Recipe:
    """The recipe for a class with two fields, of which the second is the tuple of its children."""
    return _Recipe(lambda *children, spelling: make(first, children, spelling=spelling), parts)


def _unknown(node: Node) -> _Recipe:
    return _Recipe(lambda *parts, spelling: tree.Unknown(parts, spelling=spelling), _parts(node))


def _arguments(call: Node) -> tuple[Node, ...]:
    """An argument with a name, `ref` or `out` stays whole, and so becomes `tree.Unknown`."""
    arguments = []
    for argument in _parts(_part(call, "arguments")):
        arguments.append(argument.children[0] if argument.child_count == 1 else argument)
    return tuple(arguments)


def _unescaped(written: str) -> str:
    units = _ESCAPE.sub(_escaped_character, written)
    # This joins the two halves of each surrogate pair.
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _escaped_character(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) > 1 and int(escape[1:], 16) <= 0x10FFFF:
        return chr(int(escape[1:], 16))
    if escape not in _SIMPLE_ESCAPES:
        raise CSharpSyntaxError(f"\\{escape} is not an escape sequence; write a backslash as \\\\")
    return _SIMPLE_ESCAPES[escape]


def _is_dotted(node: Node) -> bool:
    """True for `a.B`, and false for `a->B`."""
    return node.type == "member_access_expression" and any(child.type == "." for child in node.children)


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def _parts(node: Node) -> tuple[Node, ...]:
    """The children of a node, without its punctuation, keywords and comments."""
    return tuple(child for child in node.named_children if not child.is_extra)


def _part(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise CSharpSyntaxError(f"{_text(node)!r} has no {name}")
    return child


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _unspaced(node: Node) -> str:
    return "".join(_text(node).split())


def _identifier(node: Node) -> str:
    return _text(node).removeprefix("@")


def _construct(node: Node) -> str:
    return node.type.replace("_", " ")
