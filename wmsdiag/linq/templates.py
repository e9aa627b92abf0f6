"""An expression with `@name` in the places where literals go."""

import re
from collections.abc import Collection, Iterator, Mapping

from wmsdiag.linq import syntax, tree
from wmsdiag.linq.tree import Expression

# The value of the left operand that settles the whole.
_DECIDED_BY = {"||": "true", "&&": "false"}


class Template:
    """A parsed expression and its placeholders. Raises CSharpSyntaxError for text that is not one expression."""

    def __init__(self, source: str, declared: Collection[str]) -> None:
        code, self.comments = syntax.split_comments(source)
        self.root = syntax.parse_strictly(code.rstrip("; \r\n\t"))
        # Each `@name` that is no lambda's parameter, declared or not, in source order.
        self.placeholders = list(_placeholders(self.root, declared, frozenset()))
        # Each `@name == null`, `@name != null` and `@name.HasValue`, with its placeholder.
        self._null_tests: dict[Expression, tree.Name] = {}
        for node in self.root.walk():
            operand = _asked_for_null(node)
            if isinstance(operand, tree.Name) and operand in self.placeholders:
                self._null_tests[node] = operand

    @property
    def values(self) -> list[tree.Name]:
        """The placeholders that need a literal. One that is only asked whether it is null needs none."""
        return [each for each in self.placeholders if each not in self._null_tests.values()]

    @property
    def ready_for_null(self) -> set[str]:
        """The names of the parameters for which the expression says what a null means."""
        operands: set[Expression] = set(self._null_tests.values())
        for node in self.root.walk():
            match node:
                case tree.Binary(operand, "??") | tree.MethodCall(operand, "GetValueOrDefault"):
                    operands.add(tree.unbracketed(operand))
                case tree.MethodCall(_, "IsNullOrEmpty" | "IsNullOrWhiteSpace", [operand]):
                    operands.add(tree.unbracketed(operand))
        return {each.name for each in self.placeholders if each in operands}

    @property
    def untyped_places(self) -> set[Expression]:
        """The nodes that take no type from a neighbour, so that a bare `null` would not compile in their place."""
        nodes: list[Expression] = []
        for node in self.root.walk():
            match node:
                case tree.Member(operand) | tree.MethodCall(operand) | tree.Binary(operand, "??"):
                    nodes.append(operand)
                case tree.NewObject():
                    nodes += node.values
        return set(map(tree.unbracketed, nodes))

    def filled(self, literals: Mapping[Expression, str], nulls: Collection[str] = ()) -> str:
        """Returns the expression with the given C# in the place of each of its `values`.

        A test for null becomes `true` or `false`, by the names in `nulls`. So a value stands only beside its field,
        which tells a recording whether to mask it.
        """
        sources: dict[Expression, str] = {}
        for placeholder, literal in literals.items():
            # Without brackets, `a-@b` would hold a decrement, and `@b.ToString()` would negate a text.
            sources[placeholder] = f"({literal})" if literal.startswith("-") else literal
        for test, tested in self._null_tests.items():
            holds_for_null = isinstance(test, tree.Binary) and test.operator == "=="
            sources[test] = "true" if holds_for_null == (tested.name in nulls) else "false"
        given = {each for each in self.placeholders if each.name not in nulls}
        for node in self.root.walk():
            if isinstance(node, tree.Binary) and node.operator in _DECIDED_BY and given.isdisjoint(node.walk()):
                # A condition that a null has lifted is left out, since a provider may still try to evaluate it.
                if sources.get(tree.unbracketed(node.left)) == _DECIDED_BY[node.operator]:
                    sources[node] = _DECIDED_BY[node.operator]
            elif isinstance(node, tree.NewObject):
                for name, value in zip(node.given_names, node.values, strict=True):
                    if name is None and value in literals:
                        sources[value] = f"{value} = {sources[value]}"
        return str(self.root.transform(lambda node: tree.verbatim(sources[node]) if node in sources else node))


def _asked_for_null(node: Expression) -> Expression | None:
    match node:
        case tree.Binary(operand, "==" | "!=", tree.Keyword(None)) | tree.Member(operand, "HasValue"):
            return tree.unbracketed(operand)
        case tree.Binary(tree.Keyword(None), "==" | "!=", operand):
            return tree.unbracketed(operand)
    return None


def _placeholders(node: Expression, declared: Collection[str], of_lambdas: frozenset[str]) -> Iterator[tree.Name]:
    if isinstance(node, tree.Name) and str(node).startswith("@") and node.name not in of_lambdas:
        yield node
    if isinstance(node, tree.Lambda):
        # In `order => order.Code == @order`, the `@` tells the two apart. In `@class => @class.Code` it does not.
        with_at_sign = re.findall(r"@(\w+)", node.spelling.pieces[0])
        of_lambdas |= {name for name in node.parameters if name in with_at_sign or name not in declared}
    for child in node.children:
        yield from _placeholders(child, declared, of_lambdas)
