"""Parses the C# expressions that wmsdiag's tools write."""

import json
import re
from dataclasses import dataclass, is_dataclass

from tests.simulator.tenant.errors import SimulatorGapError

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?[mdfL]?|@?\w+|=>|[=!<>]=|&&|\|\||\?\?|\S')
# From the operators that bind most loosely to those that bind most tightly.
PRECEDENCE = (("??",), ("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"))
CAST_TYPES = (
    *("int", "long", "double", "float", "decimal", "bool", "string", "object"),
    *("DateTime", "DateTimeOffset", "Guid"),
)


@dataclass
class Text:
    value: str


@dataclass
class Number:
    spelling: str


@dataclass
class Name:
    name: str


@dataclass
class Member:
    owner: object
    name: str


@dataclass
class Invocation:
    owner: object
    name: str
    arguments: list


@dataclass
class Lambda:
    parameter: str
    body: object


@dataclass
class PairLambda:
    """A lambda with two parameters, as a Join has."""

    parameters: tuple
    body: object


@dataclass
class Operation:
    """A unary or binary operator, or `?` with its three operands."""

    symbol: str
    operands: list


@dataclass
class Cast:
    type: str
    operand: object


@dataclass
class Construction:
    type: str
    arguments: list


@dataclass
class AnonymousObject:
    members: dict


@dataclass
class ArrayLiteral:
    items: list


def names_in(node):
    """Returns every bare name in a tree, which includes the lambda parameters that it reads."""
    if isinstance(node, Name):
        return {node.name}
    if is_dataclass(node):
        node = vars(node)
    if isinstance(node, dict):
        node = list(node.values())
    if isinstance(node, list):
        return set().union(*map(names_in, node))
    return set()


def parse(source):
    parser = _Parser(source)
    tree = parser.expression()
    parser.expect("")
    return tree


class _Parser:
    def __init__(self, source):
        # The empty tokens mark the end, as far as the parser ever looks ahead.
        self._tokens = [*TOKEN.findall(source), "", "", ""]
        self._position = 0

    def expression(self):
        if self._peek(1) == "=>":
            parameter = self._next()
            self.expect("=>")
            return Lambda(parameter, self.expression())
        if self._peek() == "(" and self._peek(2) == ",":
            _, first, _, second = (self._next() for _ in range(4))
            self.expect(")")
            self.expect("=>")
            return PairLambda((first, second), self.expression())
        condition = self._binary(0)
        if not self._accept("?"):
            return condition
        if_true = self.expression()
        self.expect(":")
        return Operation("?", [condition, if_true, self.expression()])

    def expect(self, token):
        if not self._accept(token):
            raise SimulatorGapError(f"Expected {token!r}, not {self._peek()!r}")

    def _binary(self, level):
        if level == len(PRECEDENCE):
            return self._unary()
        left = self._binary(level + 1)
        while self._peek() in PRECEDENCE[level]:
            symbol = self._next()
            right = self._binary(level + 1)
            if symbol in ("||", "&&") and isinstance(left, Operation) and left.symbol == symbol:
                # A list, since a chain of some hundred alternatives would nest too deeply.
                left.operands.append(right)
            else:
                left = Operation(symbol, [left, right])
        return left

    def _unary(self):
        if self._peek() in ("!", "-"):
            return Operation(self._next(), [self._unary()])
        if self._peek() == "(" and self._peek(1) in CAST_TYPES and self._peek(2) in ("?", ")"):
            self.expect("(")
            type_name = self._next()
            self._accept("?")
            self.expect(")")
            return Cast(type_name, self._unary())
        node = self._primary()
        while self._accept("."):
            name = self._next().removeprefix("@")
            node = Invocation(node, name, self._list(")")) if self._accept("(") else Member(node, name)
        return node

    def _primary(self):
        token = self._next()
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if token == "new":
            return self._creation()
        if token.startswith('"'):
            return Text(json.loads(token))
        if token[:1].isdigit():
            return Number(token)
        if token.isidentifier():
            return Name(token)
        raise SimulatorGapError(f"No expression starts with {token!r}")

    def _creation(self):
        if self._accept("{"):
            return self._anonymous_object()
        type_name = "" if self._peek() == "[" else self._next()
        if self._accept("("):
            return Construction(type_name, self._list(")"))
        self._accept("?")
        for token in "[]{":
            self.expect(token)
        return ArrayLiteral(self._list("}"))

    def _anonymous_object(self):
        members = {}
        while not self._accept("}"):
            if self._peek(1) == "=":
                name = self._next().removeprefix("@")
                self.expect("=")
                members[name] = self.expression()
            else:
                member = self.expression()
                members[member.name] = member
            self._accept(",")
        return AnonymousObject(members)

    def _list(self, closing):
        items = []
        while not self._accept(closing):
            if items:
                self.expect(",")
            items.append(self.expression())
        return items

    def _peek(self, ahead=0):
        return self._tokens[self._position + ahead]

    def _next(self):
        self._position += 1
        return self._tokens[self._position - 1]

    def _accept(self, token):
        if self._peek() != token:
            return False
        self._position += 1
        return True
