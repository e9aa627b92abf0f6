"""Turns the syntax tree of an expression into typed code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from operator import itemgetter
from typing import Any

from tree_sitter import Node

from wmsdiag.engine.csharp import members, operators, types, values
from wmsdiag.engine.csharp.code import Code, Database, Lambda, Scope, apply, constant, convert
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.csharp.types import Type
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.linq import subset, syntax
from wmsdiag.linq.syntax import identifier, part, text


@dataclass(frozen=True)
class Compiler:
    """Compiles nodes over a database, with the lambda parameters that are in scope."""

    database: Database
    deadline: QueryDeadline
    parameters: Mapping[str, Type]

    def compile(self, node: Node) -> Code:
        match node.type:
            case "identifier" if identifier(node) in self.parameters:
                name = identifier(node)
                return Code(self.parameters[name], itemgetter(name), "parameter", names=(name,))
            case "identifier":
                raise QueryError(Fault.NO_NAME, identifier(node))
            case "parenthesized_expression":
                return self.compile(node.named_children[0])
            case "member_access_expression":
                return self._member(node, None)
            case "invocation_expression" if part(node, "function").type == "member_access_expression":
                return self._member(part(node, "function"), self._arguments(node))
            case "binary_expression":
                return self._binary(node)
            case "prefix_unary_expression" if text(node).startswith("-") and node.children[1].type == "integer_literal":
                return _integer(node.children[1], sign=-1)
            case "prefix_unary_expression":
                return operators.unary(node.children[0].type, self.compile(node.children[1]))
            case "conditional_expression":
                return operators.conditional(*map(self.compile, node.named_children))
            case "cast_expression":
                return operators.cast(self.compile(part(node, "value")), _type(part(node, "type")))
            case "object_creation_expression" if node.child_by_field_name("initializer") is None:
                return members.static(_type(part(node, "type")).name, "new", self._arguments(node))
            case "object_creation_expression" if text(part(node, "type")).startswith("List<"):
                element = _type(part(node, "type").children[-1].named_children[0])
                return replace(self._array(node.children[-1], element), type=types.sequence(element, "List"))
            case "anonymous_object_creation_expression":
                return self._anonymous(node)
            case "implicit_array_creation_expression":
                return self._array(node.children[-1], None)
            case "array_creation_expression" if node.children[-1].type == "initializer_expression":
                return self._array(node.children[-1], _type(part(part(node, "type"), "type")))
        return _literal(node)

    def _member(self, node: Node, arguments: members.Arguments | None) -> Code:
        owner, name = part(node, "expression"), identifier(part(node, "name"))
        root = identifier(owner).removeprefix("System.")
        if root not in self.parameters:
            if root == "Context" and arguments is None:
                return self.database.table(name)
            if root in subset.STATIC_TYPES:
                return members.static(types.named(root).name, name, arguments)
        target = self.compile(owner)
        return members.read(target, name) if arguments is None else members.call(target, name, arguments)

    def _arguments(self, call: Node) -> members.Arguments:
        arguments: list[Code | Lambda] = []
        for argument in part(call, "arguments").named_children:
            if argument.child_count != 1:
                raise QueryError(Fault.UNSUPPORTED, text(argument)[:60])
            node = argument.children[0]
            if node.type == "lambda_expression":
                arguments.append(Lambda(partial(self._lambda, node), len(syntax.lambda_parameters(node))))
            else:
                arguments.append(self.compile(node))
        return arguments

    def _lambda(self, node: Node, *parameters: Type) -> Code:
        names = syntax.lambda_parameters(node)
        if len(names) != len(parameters):
            raise QueryError(Fault.LAMBDA_ARITY, len(names))
        inner = replace(self, parameters={**self.parameters, **dict(zip(names, parameters, strict=True))})
        body = inner.compile(part(node, "body"))

        def call(scope: Scope, *arguments: Any) -> Any:
            self.deadline.check()
            return body.run({**scope, **dict(zip(names, arguments, strict=True))})

        return Code(body.type, lambda scope: partial(call, scope), "lambda", (body,), tuple(names))

    def _binary(self, node: Node) -> Code:
        symbol = part(node, "operator").type
        if symbol not in ("&&", "||"):
            return operators.binary(symbol, self.compile(part(node, "left")), self.compile(part(node, "right")))
        # A loop, because a chain can be longer than Python's stack is deep.
        terms = []
        while node.type == "binary_expression" and part(node, "operator").type == symbol:
            terms.append(part(node, "right"))
            node = part(node, "left")
        return operators.logical(symbol, [self.compile(term) for term in (node, *reversed(terms))])

    def _anonymous(self, node: Node) -> Code:
        codes: dict[str, Code] = {}
        for given, value in syntax.anonymous_members(node):
            if given is None and value.type not in ("identifier", "member_access_expression"):
                raise QueryError(Fault.UNNAMED_MEMBER)
            name = given or identifier(value.child_by_field_name("name") or value)
            if name in codes:
                raise QueryError(Fault.REPEATED_MEMBER)
            codes[name] = self.compile(value)
        type_ = Type("<anonymous type>", members=tuple((name, code.type) for name, code in codes.items()))
        return apply(type_, lambda *items: dict(zip(codes, items, strict=True)), *codes.values()).called("new")

    def _array(self, initializer: Node, element: Type | None) -> Code:
        items = [self.compile(child) for child in initializer.named_children]
        if element is None:
            candidates = dict.fromkeys(item.type for item in items)
            element = types.common(*candidates)
            if element is None or element == types.NULL or element not in candidates:
                raise QueryError(Fault.NO_ARRAY_TYPE)
        converted = [convert(item, element) for item in items]
        return apply(types.sequence(element, "Array"), lambda *array: array, *converted)


def _type(node: Node) -> Type:
    type_ = types.named(text(node).removeprefix("System."))
    if type_.plain not in types.SCALARS:
        raise QueryError(Fault.NO_TYPE, text(node))
    return type_


def _literal(node: Node) -> Code:
    source = text(node).lower()
    match node.type:
        case "null_literal":
            return constant(types.NULL, None)
        case "boolean_literal":
            return constant(types.BOOL, source == "true")
        case "string_literal" | "verbatim_string_literal":
            return constant(types.STRING, syntax.string_value(node))
        case "character_literal":
            return constant(types.CHAR, syntax.string_value(node))
        case "integer_literal":
            return _integer(node)
        case "real_literal" if source.endswith("m"):
            return constant(types.DECIMAL, values.fit(types.DECIMAL, Decimal(source[:-1])))
        case "real_literal" if source.endswith("f"):
            return constant(types.SINGLE, values.fit(types.SINGLE, float(source[:-1])))
        case "real_literal":
            return constant(types.DOUBLE, float(source.removesuffix("d")))
    raise QueryError(Fault.UNSUPPORTED, text(node)[:60])


def _integer(node: Node, sign: int = 1) -> Code:
    """Compiles an integer literal together with its sign, as the smallest int and long have no positive twin."""
    source = text(node).lower()
    digits = source.rstrip("ul")
    number = sign * int(digits, 0 if digits.startswith(("0x", "0b")) else 10)
    suffix = source.removeprefix(digits)
    candidates = {"": types.INTEGERS, "l": types.INTEGERS[1:], "u": types.INTEGERS[1:]}.get(suffix, [types.ULONG])
    for type_ in candidates:
        if values.fit(type_, number) == number:
            return constant(type_, number)
    raise QueryError(Fault.LARGE_INTEGER)
