"""An expression with `@name` in the places where literals go."""

import re
from collections.abc import Collection, Iterator, Mapping

from wmsdiag.linq import syntax, tree
from wmsdiag.linq.tree import Expression


class Template:
    """A parsed expression and its placeholders. Raises CSharpSyntaxError for text that is not one expression."""

    def __init__(self, source: str, declared: Collection[str]) -> None:
        code, self.comments = syntax.split_comments(source)
        self.root = syntax.parse_strictly(code.rstrip("; \r\n\t"))
        # Each `@name` that is no lambda's parameter, declared or not, in source order.
        self.placeholders = list(_placeholders(self.root, declared, frozenset()))

    def filled(self, literals: Mapping[Expression, str]) -> str:
        """Returns the expression with the given C# in the place of each placeholder."""
        sources: dict[Expression, str] = {}
        for placeholder, literal in literals.items():
            # Without brackets, `a-@b` would hold a decrement, and `@b.ToString()` would negate a text.
            sources[placeholder] = f"({literal})" if literal.startswith("-") else literal
        for node in self.root.walk():
            if isinstance(node, tree.NewObject):
                for name, value in zip(node.given_names, node.values, strict=True):
                    if name is None and value in sources:
                        sources[value] = f"{value} = {sources[value]}"
        return str(self.root.transform(lambda node: tree.verbatim(sources[node]) if node in sources else node))


def _placeholders(node: Expression, declared: Collection[str], of_lambdas: frozenset[str]) -> Iterator[tree.Name]:
    if isinstance(node, tree.Name) and str(node).startswith("@") and node.name not in of_lambdas:
        yield node
    if isinstance(node, tree.Lambda):
        # In `order => order.Code == @order`, the `@` tells the two apart. In `@class => @class.Code` it does not.
        with_at_sign = re.findall(r"@(\w+)", node.spelling.pieces[0])
        of_lambdas |= {name for name in node.parameters if name in with_at_sign or name not in declared}
    for child in node.children:
        yield from _placeholders(child, declared, of_lambdas)
