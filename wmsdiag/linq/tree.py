"""The typed, immutable tree of a C# expression, and how to walk, transform and print it.

`syntax.parse` makes the tree. Each node remembers how it was spelt, so `str(node)` gives its source back. A chain of
calls or of `||` can be deeper than Python's stack, so nothing here is recursive.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Self

_SPACE_BETWEEN_TOKENS = re.compile(r"[^\w!-~]+")


class Spelling(NamedTuple):
    """How a node was written."""

    # What the grammar calls it, such as "cast expression". Error messages show this.
    construct: str
    # The source text before, between and after its children.
    pieces: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Expression:
    """A node of the tree. Its children are the fields that hold nodes, in source order."""

    spelling: Spelling = field(kw_only=True, repr=False)

    def __str__(self) -> str:
        written = []
        # Each is a node, and how many of its children have been written.
        pending = [(self, 0)]
        while pending:
            node, position = pending.pop()
            written.append(node.spelling.pieces[position])
            if position < len(node.children):
                pending.append((node, position + 1))
                pending.append((node.children[position], 0))
        return "".join(written)

    def single_spaced(self) -> "Expression":
        """Returns the same tree with one space wherever there was white space between two tokens."""
        spaced: dict[Expression, Expression] = {}
        for node in reversed(list(self.walk())):
            if not isinstance(node, Text | Character):
                pieces = tuple(_SPACE_BETWEEN_TOKENS.sub(" ", piece) for piece in node.spelling.pieces)
                spaced[node] = replace(node._with_children(spaced), spelling=node.spelling._replace(pieces=pieces))
        return spaced.get(self, self)

    @cached_property
    def children(self) -> tuple["Expression", ...]:
        children = []
        for _, value in self._fields():
            if isinstance(value, Expression):
                children.append(value)
            elif _is_nodes(value):
                children.extend(value)
        return tuple(children)

    def walk(self, enters: Callable[["Expression"], bool] | None = None) -> Iterator["Expression"]:
        """Yields this node and all below it, in source order. It skips the children of a node that fails `enters`."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if enters is None or enters(node):
                pending.extend(reversed(node.children))

    def transform(self, change: Callable[["Expression"], "Expression"]) -> "Expression":
        """Returns the tree with each node replaced by what `change` makes of it.

        `change` sees a parent before its children, and does not see the children of a node that it has replaced.
        """
        changed: dict[Expression, Expression] = {}
        kept = []
        for node in self.walk(enters=lambda each: each not in changed):
            replacement = change(node)
            if replacement is node:
                kept.append(node)
            else:
                changed[node] = replacement
        for node in reversed(kept):
            if not changed.keys().isdisjoint(node.children):
                changed[node] = node._with_children(changed)
        return changed.get(self, self)

    def _fields(self) -> Iterator[tuple[str, Any]]:
        names: tuple[str, ...] = self.__match_args__
        for name in names:
            yield name, getattr(self, name)

    def _with_children(self, changed: dict["Expression", "Expression"]) -> Self:
        fields: dict[str, Any] = {}
        for name, value in self._fields():
            if isinstance(value, Expression):
                fields[name] = changed.get(value, value)
            elif _is_nodes(value):
                fields[name] = tuple(changed.get(child, child) for child in value)
        return replace(self, **fields)


def _is_nodes(value: object) -> bool:
    return isinstance(value, tuple) and len(value) > 0 and isinstance(value[0], Expression)


@dataclass(frozen=True, eq=False)
class Name(Expression):
    """A lambda's parameter, a type such as `Math` or `string`, or `Context`. The name has no leading `@`."""

    name: str


@dataclass(frozen=True, eq=False)
class Text(Expression):
    """A string literal, plain or verbatim."""

    value: str


@dataclass(frozen=True, eq=False)
class Character(Expression):
    """A literal such as `'a'`."""

    value: str


@dataclass(frozen=True, eq=False)
class Number(Expression):
    """A literal such as `12`, `0xFF` or `1.5m`. A minus sign is a `Unary` around it."""

    value: Decimal
    # In lower case, such as "m" or "ul".
    suffix: str
    # True for an int, a long or a ulong. `12m` and `12.0` are not integers.
    is_integer: bool


@dataclass(frozen=True, eq=False)
class Keyword(Expression):
    """`true`, `false` or `null`."""

    value: bool | None


@dataclass(frozen=True, eq=False)
class Brackets(Expression):
    """`(inner)`."""

    inner: Expression


@dataclass(frozen=True, eq=False)
class Member(Expression):
    """`owner.name`, where it is not called. The name has no leading `@`."""

    owner: Expression
    name: str


@dataclass(frozen=True, eq=False)
class MethodCall(Expression):
    """`receiver.method(arguments)`. The method is as written, with any `@` and type arguments."""

    receiver: Expression
    method: str
    arguments: tuple[Expression, ...]

    @property
    def argument_list(self) -> str:
        """The source of the arguments, with their brackets."""
        without_receiver = str(replace(self, receiver=verbatim("")))
        return without_receiver[without_receiver.index("(") :]


@dataclass(frozen=True, eq=False)
class Lambda(Expression):
    """`parameters => body`."""

    parameters: tuple[str, ...]
    body: Expression
    # False if it has a modifier such as `async`, or a parameter has a type.
    is_plain: bool


@dataclass(frozen=True, eq=False)
class Unary(Expression):
    """An operator before its operand, such as `!operand`."""

    operator: str
    operand: Expression


@dataclass(frozen=True, eq=False)
class Binary(Expression):
    """`left operator right`."""

    left: Expression
    operator: str
    right: Expression

    @property
    def terms(self) -> list[Expression]:
        """The operands of a whole chain of `&&` or of `||`, whatever its brackets."""
        terms = []
        pending: list[Expression] = [self]
        while pending:
            node = unbracketed(pending.pop())
            if isinstance(node, Binary) and node.operator == self.operator:
                pending += [node.right, node.left]
            else:
                terms.append(node)
        return terms


@dataclass(frozen=True, eq=False)
class Conditional(Expression):
    """`test ? yes : no`."""

    test: Expression
    yes: Expression
    no: Expression


@dataclass(frozen=True, eq=False)
class Cast(Expression):
    """`(type_name)operand`."""

    type_name: str
    operand: Expression


@dataclass(frozen=True, eq=False)
class New(Expression):
    """`new type_name(arguments)`."""

    type_name: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class NewArray(Expression):
    """`new element_type[] { items }`, or `new[] { items }` with no type."""

    element_type: str | None
    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class NewList(Expression):
    """`new List<element_type> { items }`."""

    element_type: str
    items: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class NewObject(Expression):
    """An object of an anonymous type, such as `new { x.A, B = x.C }`."""

    # For each value, the name before its `=`, or None.
    given_names: tuple[str | None, ...]
    values: tuple[Expression, ...]

    @property
    def members(self) -> list[tuple[str | None, Expression]]:
        """Pairs each value with the name that C# gives it: the given one, or else its own. `new { 1 }` has none."""
        members: list[tuple[str | None, Expression]] = []
        for name, value in zip(self.given_names, self.values, strict=True):
            if name is None and isinstance(value, Name | Member):
                members.append((value.name, value))
            else:
                members.append((name, value))
        return members


@dataclass(frozen=True, eq=False)
class Unknown(Expression):
    """Any other C#. The guard refuses it, and the engine cannot run it."""

    parts: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Verbatim(Expression):
    """Source text that a transform puts in the place of a node. It is only printed."""


def verbatim(source: str) -> Verbatim:
    return Verbatim(spelling=Spelling("source text", (source,)))


def unbracketed(node: Expression) -> Expression:
    while isinstance(node, Brackets):
        node = node.inner
    return node


def chain(node: Expression) -> tuple[Expression, list[MethodCall]]:
    """Splits `a.B().C()` into its start, `a`, and its calls from left to right."""
    calls = []
    while isinstance(node, MethodCall):
        calls.append(node)
        node = unbracketed(node.receiver)
    return node, calls[::-1]


def table_name(node: Expression) -> str | None:
    """Returns `T` for `Context.T`, and None for any other node."""
    match node:
        case Member(Name("Context") as owner, name) if str(owner) == "Context":
            return name
    return None


def table_names(root: Expression) -> list[str]:
    """Returns the tables that an expression reads, each once, in source order."""
    names = filter(None, map(table_name, root.walk()))
    return list(dict.fromkeys(names))
