"""Decides whether an expression stays inside the read-only subset. The WMS would run whatever it is sent."""

import re

from tree_sitter import Node

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.linq import subset, syntax
from wmsdiag.linq.syntax import identifier, part, text
from wmsdiag.linq.tables import IDENTIFIER

MAX_CHARACTERS = 10_000
MAX_NESTING = 150
STRINGS = ("string_literal", "verbatim_string_literal")

_CONSTANTS = ("integer_literal", "real_literal", "boolean_literal", "null_literal")
_TYPES = ("string", "String", "Guid", "DateTime", "Math")
_ORDER_COMPARISONS = ("<", ">", "<=", ">=")
_KEEP_ELEMENTS = subset.ORDERINGS | {"Where", "Skip", "Take", "Distinct"}
_WHOLE_GROUPS = (
    "a group holds all its rows, past the row cap; follow GroupBy with .Select(g => new { g.Key, N = g.Count() })"
)
_ADVICE = (
    "Only a read-only LINQ method chain is sent, such as "
    'Context.Containers.Where(x => x.Code.StartsWith("C")).OrderBy(x => x.Code).'
)

Scope = frozenset[str]


def checked(expression: str) -> Node:
    """The parsed expression, or an `unsafe_expression` error."""
    if len(expression) > MAX_CHARACTERS:
        raise _unsafe(f"it has {len(expression):,} characters and the limit is {MAX_CHARACTERS:,}")
    try:
        root = syntax.parse(expression)
        _check_tokens(root)
        _check(root, frozenset(), may_be_query=True)
    except syntax.CSharpSyntaxError as error:
        raise _unsafe(str(error)) from None
    if not is_table(chain(root)[0]):
        raise _unsafe("it must be a chain of calls on Context.<TableName>; for one value, end in .Select(…).First()")
    if _gives_groups(root):
        raise _unsafe(_WHOLE_GROUPS)
    return root


def is_table(node: Node) -> bool:
    return node.type == "member_access_expression" and text(part(node, "expression")) == "Context"


def method_name(call: Node) -> str:
    return text(part(part(call, "function"), "name"))


def receiver(call: Node) -> Node:
    return part(part(call, "function"), "expression")


def chain(node: Node) -> list[Node]:
    """`a.B().C()` as the nodes of `a`, `a.B()` and `a.B().C()`."""
    nodes = [node]
    while node.type == "invocation_expression" and part(node, "function").type == "member_access_expression":
        node = receiver(node)
        nodes.append(node)
    return nodes[::-1]


def _unsafe(reason: str, suggestions: list[str] | None = None) -> ToolError:
    message = f"The expression was not sent: {reason}.{did_you_mean(suggestions or [])} {_ADVICE}"
    return ToolError("unsafe_expression", message, suggestions or [])


def _not_allowed(node: Node, what: str = "") -> ToolError:
    return _unsafe(f"`{clip(text(node), 80)}` is not allowed ({what or node.type.replace('_', ' ')})")


def _check_tokens(root: Node) -> None:
    """Refuses whatever the server's compiler might split into other tokens than our parser did."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            raise _unsafe(f"it is nested more than {MAX_NESTING} levels deep (for a long `||`, use an `in` filter)")
        if node.is_extra:
            raise _not_allowed(node)
        if node.type in ("identifier", "implicit_parameter") and not IDENTIFIER.fullmatch(identifier(node)):
            raise _not_allowed(node, "not a plain name")
        if node.type == "character_literal" and not re.fullmatch(r"'([ -&(-\[\]-~]|\\[\\'nrt0])'", text(node)):
            raise _not_allowed(node, "use a string")
        if node.type in STRINGS:
            if not text(node).endswith('"'):
                raise _not_allowed(node, "not a plain string")
            syntax.string_value(node)
        else:
            pending.extend((child, depth + 1) for child in node.children)


def _gives_groups(node: Node) -> bool:
    shaping = [call for call in chain(node)[1:] if method_name(call) not in _KEEP_ELEMENTS]
    if not shaping or method_name(shaping[-1]) != "GroupBy":
        return False
    # With a result selector, `(key, rows) => …`, GroupBy does its own Select.
    last = _arguments(shaping[-1])[-1:]
    return not any(each.type == "lambda_expression" and len(syntax.lambda_parameters(each)) == 2 for each in last)


def _is_query(node: Node) -> bool:
    start, *calls = chain(node)
    return is_table(start) and all(method_name(call) in subset.SEQUENCE_OPERATORS for call in calls)


def _check(node: Node, scope: Scope, *, may_be_query: bool = False) -> None:
    # Held as a value, a query would expose its provider, and through that the database connection.
    if not may_be_query and _is_query(node):
        raise _not_allowed(node, "a table must end in an aggregate here, or be joined")
    match node.type:
        case "identifier":
            if identifier(node) not in scope:
                raise _not_allowed(node, "not a lambda's parameter")
        case "member_access_expression":
            _check_member(node, scope)
        case "invocation_expression":
            _check_call(node, scope)
        case "binary_expression":
            _check_binary(node, scope)
        case "prefix_unary_expression" if text(node.children[0]) in subset.UNARY_OPERATORS:
            _check_all(node.named_children, scope)
        case "parenthesized_expression" | "conditional_expression" | "initializer_expression":
            _check_all(node.named_children, scope)
        case "anonymous_object_creation_expression":
            _check_all([value for _, value in syntax.anonymous_members(node)], scope)
        case "implicit_array_creation_expression":
            _check_all(node.named_children, scope)
        case "array_creation_expression" if _is_value_type(part(node, "type"), "[]"):
            _check_all(node.named_children[1:], scope)
        case "cast_expression" if _is_value_type(part(node, "type")):
            _check(part(node, "value"), scope)
        case "object_creation_expression" if _is_plain_construction(node):
            _check_all(_arguments(node), scope)
        case kind if kind not in (*_CONSTANTS, *STRINGS, "character_literal"):
            raise _not_allowed(node)


def _check_all(nodes: list[Node], scope: Scope) -> None:
    for node in nodes:
        _check(node, scope)


def _is_value_type(node: Node, suffix: str = "") -> bool:
    name = text(node).replace(" ", "")
    return name.endswith(suffix) and name.removesuffix(suffix).removesuffix("?") in subset.CAST_TYPES


def _is_plain_construction(node: Node) -> bool:
    return text(part(node, "type")) in subset.CONSTRUCTORS and node.named_children[-1].type == "argument_list"


def _static_name(member: Node) -> str | None:
    owner = text(part(member, "expression"))
    if owner not in _TYPES:
        return None
    return f"{owner.replace('String', 'string')}.{text(part(member, 'name'))}"


def _check_member(node: Node, scope: Scope) -> None:
    if node.children[1].type != "." or part(node, "name").type != "identifier":
        raise _not_allowed(node, "not a plain member")
    if static := _static_name(node):
        if static not in subset.STATIC_VALUES:
            raise _not_allowed(node, "not a listed constant")
    elif not is_table(node):
        _check(part(node, "expression"), scope)


def _check_binary(node: Node, scope: Scope) -> None:
    operator, sides = text(part(node, "operator")), [part(node, "left"), part(node, "right")]
    if operator not in subset.BINARY_OPERATORS:
        raise _not_allowed(node, f"operator {operator}")
    inner = [text(part(side, "operator")) for side in sides if side.type == "binary_expression"]
    # A compiler reads `x.M < T > (y)` as a call of any generic method.
    if operator in _ORDER_COMPARISONS and any(each in _ORDER_COMPARISONS for each in inner):
        raise _not_allowed(node, "chained comparison")
    _check_all(sides, scope)


def _arguments(call: Node) -> list[Node]:
    arguments = part(call, "arguments").named_children
    for argument in arguments:
        if argument.child_count != 1:
            raise _not_allowed(argument, "named, ref or out argument")
    return [argument.children[0] for argument in arguments]


def _check_call(call: Node, scope: Scope) -> None:
    function = part(call, "function")
    if function.type != "member_access_expression" or function.children[1].type != ".":
        raise _not_allowed(function, "not a listed method")
    static, method = _static_name(function), method_name(call)
    listed = subset.STATIC_METHODS if static else subset.LINQ_OPERATORS | subset.VALUE_METHODS
    if (static or method) not in listed:
        raise _unsafe(f"{clip(static or method, 80)}() is not a listed method", closest(static or method, listed))
    if method in subset.ELEMENT_OPERATORS and _gives_groups(receiver(call)):
        raise _unsafe(_WHOLE_GROUPS)
    is_linq = not static and method in subset.LINQ_OPERATORS
    if not static:
        _check(receiver(call), scope, may_be_query=is_linq)
    for index, argument in enumerate(_arguments(call)):
        if is_linq and argument.type == "lambda_expression":
            inner = scope | _parameters(argument)
            _check(part(argument, "body"), inner, may_be_query=method == "SelectMany" and index == 0)
        else:
            _check(argument, scope, may_be_query=method in subset.COMBINERS and index == 0)


def _parameters(function: Node) -> Scope:
    names = syntax.lambda_parameters(function)
    declared = re.sub(r"[\s()@]", "", text(part(function, "parameters")))
    if function.named_child_count != 2 or declared != ",".join(names) or {"Context", *_TYPES} & set(names):
        raise _not_allowed(function, "a lambda takes plain parameter names, as in x => x.Code")
    return frozenset(names)
