"""Prepares an expression that a caller wrote: checked, with real table names and, where possible, a stable order."""

import re
from collections.abc import Mapping

from tree_sitter import Node

from wmsdiag.base.errors import ToolError
from wmsdiag.linq import build, check, cost, literals, subset, syntax
from wmsdiag.linq.check import method_name, receiver
from wmsdiag.linq.syntax import identifier, part, text
from wmsdiag.linq.tables import Table

_KEEP_ORDER = subset.ORDERINGS | subset.ELEMENT_OPERATORS | {"Where", "Skip", "Take", "Select"}


class RawQuery:
    """An expression that a caller wrote, parsed and checked to be read-only."""

    def __init__(self, expression: str) -> None:
        # Left in, a closing ToList() would load the whole table before the row cap applies.
        self._root = check.checked(re.sub(r"(\.To(List|Array)\(\))?;?$", "", expression.strip()))
        cost.check_cost(self._root)
        self._start, *self._calls = check.chain(self._root)
        self._methods = [method_name(call) for call in self._calls]

    @property
    def table_names(self) -> list[str]:
        """The names of the tables, as written. The first is the one that the query starts from."""
        tables = filter(check.is_table, syntax.walk(self._root))
        return list(dict.fromkeys(identifier(part(table, "name")) for table in tables))

    @property
    def is_scalar(self) -> bool:
        rows = self._methods[:-1] if self._ends_in_element else self._methods
        return not subset.SEQUENCE_OPERATORS.issuperset(rows)

    @property
    def follows_table_order(self) -> bool:
        """Whether ordering the first table by its key makes the order of the result stable."""
        return not self.is_scalar and _KEEP_ORDER.issuperset(self._methods)

    @property
    def keeps_rows(self) -> bool:
        """Whether the result has the first table's own fields."""
        return self.follows_table_order and "Select" not in self._methods

    @property
    def is_ordered(self) -> bool:
        """Whether its order is known to leave no ties. An ordering after a Select replaces the key's."""
        later = self._methods[[self._start, *self._calls].index(self._order_anchor()) :]
        return self.follows_table_order and subset.ORDERINGS.isdisjoint(later)

    def render(self, table_names: Mapping[str, str], ordered_by_key_of: Table | None) -> str:
        anchor = self._order_anchor()
        key_order = ""
        if ordered_by_key_of:
            key_order = build.ordering(ordered_by_key_of, continued=self._is_ordering(anchor))

        def write(node: Node) -> str:
            if check.is_table(node):
                written = build.source(table_names[identifier(part(node, "name"))])
            elif node.type in check.STRINGS:
                # Our own spelling, which no compiler can end anywhere else than our parser did.
                written = literals.string(syntax.string_value(node))
            elif node == self._root and self._ends_in_element:
                predicate = part(node, "arguments")
                written = write(receiver(node))
                if predicate.named_children:
                    written += f".Where{write(predicate)}"
                # A second row shows that there is not just one.
                written += ".Take(2)" if self._ends_in_single else ".Take(1)"
            elif node.children:
                written = write(node.children[0])
                for before, child in zip(node.children, node.children[1:], strict=False):
                    if before.end_byte < child.start_byte:
                        written += " "
                    written += write(child)
            else:
                written = text(node)
            if node == anchor:
                written += key_order
            return written

        return write(self._root)

    def check_single(self, found: int, offset: int) -> None:
        """Fails where a closing Single or SingleOrDefault would, given how many rows the rendered query found."""
        if not self._ends_in_single:
            return
        method = self._methods[-1]
        if offset:
            raise ToolError("invalid_argument", f"{method}() gives at most one row. Leave offset out.")
        if found > 1:
            raise ToolError("invalid_argument", f"{method}() found more than one row. Use Where(…) to see them all.")
        if not found and method == "Single":
            raise ToolError("invalid_argument", "Single() found no row. Use SingleOrDefault(…) if there may be none.")

    @property
    def _ends_in_single(self) -> bool:
        return self._ends_in_element and self._methods[-1].startswith("Single")

    @property
    def _ends_in_element(self) -> bool:
        return bool(self._methods) and self._methods[-1] in subset.ELEMENT_OPERATORS

    def _is_ordering(self, node: Node) -> bool:
        return node != self._start and method_name(node) in subset.ORDERINGS

    def _order_anchor(self) -> Node:
        """Where the key's order goes: after the caller's own ordering, else after the leading filters."""
        anchor = self._start
        for call, method in zip(self._calls, self._methods, strict=True):
            if method in subset.ORDERINGS or (method == "Where" and not self._is_ordering(anchor)):
                anchor = call
            elif method != "Where":
                break
        return anchor
