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
_ORDER_COMPARISONS = ("<", ">", "<=", ">=")
_ADVICE = (
    "Only a read-only LINQ method chain is sent, such as "
    'Context.Containers.Where(x => x.Code.StartsWith("C")).OrderBy(x => x.Code).'
)

Scope = frozenset[str]


def checked(expression: str) -> Node:
    """The parsed expression, or an `unsafe_expression` error."""
    if len(expression) > MAX_CHARACTERS:
        raise unsafe(f"it has {len(expression):,} characters and the limit is {MAX_CHARACTERS:,}")
    try:
        root = syntax.parse(expression)
        _check_tokens(root)
        root = syntax.unbracketed(root)
        _check(root, frozenset(), may_be_query=True)
    except syntax.CSharpSyntaxError as error:
        raise unsafe(str(error)) from None
    if not is_table(chain(root)[0]):
        raise unsafe("it must be a chain of calls on Context.<TableName>; for one value, end in .Select(…).First()")
    return root


def is_table(node: Node) -> bool:
    return node.type == "member_access_expression" and text(part(node, "expression")) == "Context"


def method_name(call: Node) -> str:
    return text(part(part(call, "function"), "name"))


def receiver(call: Node) -> Node:
    return syntax.unbracketed(part(part(call, "function"), "expression"))


def chain(node: Node) -> list[Node]:
    """`a.B().C()` as the nodes of `a`, `a.B()` and `a.B().C()`."""
    nodes = [node]
    while node.type == "invocation_expression" and part(node, "function").type == "member_access_expression":
        node = receiver(node)
        nodes.append(node)
    return nodes[::-1]


def unsafe(reason: str, suggestions: list[str] | None = None) -> ToolError:
    message = f"The expression was not sent: {reason}.{did_you_mean(suggestions or [])} {_ADVICE}"
    return ToolError("unsafe_expression", message, suggestions or [])


def _not_allowed(node: Node, what: str = "") -> ToolError:
    return unsafe(f"`{clip(text(node), 80)}` is not allowed ({what or node.type.replace('_', ' ')})")


def _check_tokens(root: Node) -> None:
    """Refuses whatever the server's compiler might split into other tokens than our parser did."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            raise unsafe(f"it is nested more than {MAX_NESTING} levels deep (for a long `||`, use an `in` filter)")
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


def is_query(node: Node) -> bool:
    start, *calls = chain(node)
    return is_table(start) and all(method_name(call) in subset.SEQUENCE_OPERATORS for call in calls)


def _check(node: Node, scope: Scope, *, may_be_query: bool = False) -> None:
    # Held as a value, a query would expose its provider, and through that the database connection.
    if not may_be_query and is_query(node):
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
        case "parenthesized_expression":
            _check(node.named_children[0], scope, may_be_query=may_be_query)
        case "conditional_expression" | "initializer_expression":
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
            _check_all(arguments(node), scope)
        case "object_creation_expression" if _is_list(node):
            _check(part(node, "initializer"), scope)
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


def _is_list(node: Node) -> bool:
    """Whether it is `new List<T> { … }`, with no capacity to allocate."""
    written = re.fullmatch(r"newList<(\w+)\??>(\(\))?", "".join("".join(map(text, node.children[:-1])).split()))
    return bool(written and written[1] in subset.CAST_TYPES) and node.children[-1].type == "initializer_expression"


def static_name(member: Node) -> str | None:
    owner = text(part(member, "expression"))
    if owner not in subset.STATIC_TYPES:
        return None
    return f"{subset.ALIASES.get(owner, owner)}.{text(part(member, 'name'))}"


def _check_member(node: Node, scope: Scope) -> None:
    if node.children[1].type != "." or part(node, "name").type != "identifier":
        raise _not_allowed(node, "not a plain member")
    if static := static_name(node):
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


def arguments(call: Node) -> list[Node]:
    given = part(call, "arguments").named_children
    for argument in given:
        if argument.child_count != 1:
            raise _not_allowed(argument, "named, ref or out argument")
    return [argument.children[0] for argument in given]


def _check_call(call: Node, scope: Scope) -> None:
    function = part(call, "function")
    if function.type != "member_access_expression" or function.children[1].type != ".":
        raise _not_allowed(function, "not a listed method")
    static, method = static_name(function), method_name(call)
    listed = subset.STATIC_METHODS if static else subset.LINQ_OPERATORS | subset.VALUE_METHODS
    if (static or method) not in listed:
        raise unsafe(f"{clip(static or method, 80)}() is not a listed method", closest(static or method, listed))
    is_linq = not static and method in subset.LINQ_OPERATORS
    if not static:
        _check(receiver(call), scope, may_be_query=is_linq)
    for index, argument in enumerate(arguments(call)):
        takes_lambda = is_linq and method not in subset.TAKE_VALUES and (index > 0 or method not in subset.COMBINERS)
        if takes_lambda and argument.type == "lambda_expression":
            inner = scope | _parameters(argument)
            _check(part(argument, "body"), inner, may_be_query=method == "SelectMany" and index == 0)
        elif takes_lambda:
            # A method's bare name would do here, and so any method could be called.
            raise _not_allowed(argument, f"{method} takes a lambda here, as in x => x.Code")
        else:
            _check(argument, scope, may_be_query=method in subset.COMBINERS and index == 0)


def _parameters(function: Node) -> Scope:
    names = syntax.lambda_parameters(function)
    declared = re.sub(r"[\s()@]", "", text(part(function, "parameters")))
    if function.named_child_count != 2 or declared != ",".join(names) or {"Context", *subset.STATIC_TYPES} & set(names):
        raise _not_allowed(function, "a lambda takes plain parameter names, as in x => x.Code")
    return frozenset(names)
