"""Turns the syntax tree of an expression into typed code."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from operator import itemgetter
from typing import Any

from tree_sitter import Node

from wmsdiag.demo import faults
from wmsdiag.demo.csharp import members, operators, types, values
from wmsdiag.demo.csharp.types import Code, Lambda, Type, apply, constant
from wmsdiag.demo.model import StoredTable
from wmsdiag.linq import subset, syntax
from wmsdiag.linq.syntax import identifier, part, text


@dataclass(frozen=True)
class Compiler:
    """Compiles nodes over a set of tables, with the lambda parameters that are in scope."""

    entities: Mapping[str, StoredTable]
    parameters: Mapping[str, Type]

    def compile(self, node: Node) -> Code:
        match node.type:
            case "identifier" if identifier(node) in self.parameters:
                return Code(self.parameters[identifier(node)], itemgetter(identifier(node)))
            case "identifier":
                raise faults.CompileError(f"Le nom '{identifier(node)}' n'existe pas dans le contexte actuel")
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
                return Code(types.sequence(element, "List"), self._array(node.children[-1], element).run)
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
                return self._table(name)
            if root in subset.STATIC_TYPES:
                return members.static(types.named(root).name, name, arguments)
        target = self.compile(owner)
        return members.read(target, name) if arguments is None else members.call(target, name, arguments)

    def _table(self, table_name: str) -> Code:
        for name, entity in self.entities.items():
            if entity.table_name == table_name:
                fields = tuple((f.name, types.named(f.data_type).lifted(not f.required)) for f in entity.fields)
                rows = [{key: values.load(type_, row.get(key)) for key, type_ in fields} for row in entity.rows]
                return constant(types.sequence(Type(name, members=fields), "IQueryable"), tuple(rows))
        raise faults.no_member("ApplicationReadingContext", table_name)

    def _arguments(self, call: Node) -> members.Arguments:
        arguments: list[Code | Lambda] = []
        for argument in part(call, "arguments").named_children:
            if argument.child_count != 1:
                raise faults.unsupported(text(argument))
            node = argument.children[0]
            if node.type == "lambda_expression":
                arguments.append(Lambda(partial(self._lambda, node), len(syntax.lambda_parameters(node))))
            else:
                arguments.append(self.compile(node))
        return arguments

    def _lambda(self, node: Node, *parameters: Type) -> Code:
        names = syntax.lambda_parameters(node)
        if len(names) != len(parameters):
            raise faults.CompileError(f"Le délégué 'Func' n'accepte pas {len(names)} arguments")
        inner = Compiler(self.entities, {**self.parameters, **dict(zip(names, parameters, strict=True))})
        body = inner.compile(part(node, "body"))

        def call(scope: Mapping[str, Any], *arguments: Any) -> Any:
            return body.run({**scope, **dict(zip(names, arguments, strict=True))})

        return Code(body.type, lambda scope: partial(call, scope))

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
                raise faults.CompileError("Déclarateur de membre de type anonyme non valide")
            name = given or identifier(value.child_by_field_name("name") or value)
            if name in codes:
                raise faults.CompileError("Un type anonyme ne peut pas avoir plusieurs propriétés du même nom")
            codes[name] = self.compile(value)
        type_ = Type("<type anonyme>", members=tuple((name, code.type) for name, code in codes.items()))
        return apply(type_, lambda *items: dict(zip(codes, items, strict=True)), *codes.values())

    def _array(self, initializer: Node, element: Type | None) -> Code:
        items = [self.compile(child) for child in initializer.named_children]
        if element is None:
            candidates = dict.fromkeys(item.type for item in items)
            element = types.common(*candidates)
            if element is None or element == types.NULL or element not in candidates:
                raise faults.CompileError("Impossible de trouver le meilleur type pour le tableau implicitement typé")
        converted = [types.convert(item, element) for item in items]
        return apply(types.sequence(element, "Array"), lambda *array: array, *converted)


def _type(node: Node) -> Type:
    type_ = types.named(text(node).removeprefix("System."))
    if type_.plain not in types.SCALARS:
        raise faults.CompileError(f"Le nom de type ou d'espace de noms '{text(node)}' est introuvable")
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
        case "real_literal":
            return constant(types.DOUBLE, float(source.rstrip("df")))
    raise faults.unsupported(text(node))


def _integer(node: Node, sign: int = 1) -> Code:
    """Compiles an integer literal together with its sign, as the smallest int and long have no positive twin."""
    source = text(node).lower()
    digits = source.removesuffix("l")
    number = sign * int(digits, 0 if digits.startswith(("0x", "0b")) else 10)
    candidates = [types.LONG] if source.endswith("l") else [types.INT, types.LONG]
    for type_ in candidates:
        if values.fit(type_, number) == number:
            return constant(type_, number)
    raise faults.CompileError("Constante intégrale trop grande")
