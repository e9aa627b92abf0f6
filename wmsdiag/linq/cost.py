"""Refuses a read-only expression whose rows, work or text would grow far beyond the tables that it reads."""

import math
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import reduce

from tree_sitter import Node

from wmsdiag.linq import check, refusals, subset, syntax
from wmsdiag.linq.shapes import (
    FIELD_CHARACTERS,
    Shape,
    Sources,
    Ties,
    anonymous,
    either,
    matching,
    origins_of,
    sequence,
)
from wmsdiag.linq.syntax import identifier, part, text

# A nominal size, like that of a field. Two tables are too many to multiply, and three too many to nest.
TABLE_ROWS = 1_000
MAX_ROWS = 100 * TABLE_ROWS
MAX_WORK = 100 * TABLE_ROWS**2
MAX_TEXT = 1_000 * FIELD_CHARACTERS
MAX_ROWS_IN_A_ROW = 10

_TEXTS = (*check.STRINGS, "character_literal")
_NOT_ZERO = re.compile(r"[1-9][\d.]*[a-zA-Z]?")
_MATCHING_METHODS = ("Equals", "StartsWith", "EndsWith", "Contains")
_FILTERS = subset.ELEMENT_OPERATORS | {"Where", "Any", "Count", "LongCount"}


def check_cost(root: Node) -> None:
    """Raises `unsafe_expression`. The expression must have passed `check.checked`."""
    estimate = _Estimate()
    result = estimate.shape(root, _Scope({}, frozenset()))
    returned = result.row if check.is_query(root) else result
    if returned.holds_rows:
        is_group = returned.element and "Key" in returned.members
        raise check.unsafe(refusals.WHOLE_GROUPS if is_group else refusals.ROWS_IN_A_ROW)
    # Only now, because a later Where may supply the key of an earlier SelectMany.
    for node, around, sources in estimate.passes:
        if estimate.rows_for_each(around, sources) > MAX_ROWS:
            raise refusals.of(node, refusals.CROSS_JOIN)
    for node, around, sources in estimate.passes:
        if estimate.rows(around | sources) > MAX_WORK:
            raise refusals.of(node, refusals.NESTED_SCANS)


@dataclass(frozen=True)
class _Scope:
    """The lambda parameters in reach, and the sources that the enclosing lambdas run over."""

    parameters: Mapping[str, Shape]
    around: Sources

    def inside(self, rows: Shape) -> "_Scope":
        return _Scope(self.parameters, self.around | rows.sources)


class _Estimate:
    """Follows shapes through one expression, and notes its sources and which of them are matched by a key."""

    def __init__(self) -> None:
        # Each operator, with the sources around it and those of its own rows.
        self.passes: list[tuple[Node, Sources, Sources]] = []
        self._sizes: dict[Hashable, float] = {}
        self._tied: dict[Hashable, set[Hashable]] = {}
        self._rereads = 0

    def rows(self, sources: Sources) -> float:
        """How many combinations there are. Sources that are matched by keys count as the largest of them."""
        sizes, remaining = [], set(sources)
        while remaining:
            matched = [remaining.pop()]
            for source in matched:
                found = self._tied[source] & remaining
                remaining -= found
                matched.extend(found)
            sizes.append(max(self._sizes[source] for source in matched))
        return math.prod(sizes)

    def rows_for_each(self, around: Sources, sources: Sources) -> float:
        return max(1, self.rows(around | sources) / self.rows(around))

    def shape(self, node: Node, scope: _Scope) -> Shape:
        node = syntax.unbracketed(node)
        shape = self._unmeasured(node, scope)
        if shape.characters > MAX_TEXT:
            raise refusals.of(node, refusals.LONG_TEXT)
        return shape

    def _unmeasured(self, node: Node, scope: _Scope) -> Shape:
        match node.type:
            case "identifier":
                return scope.parameters[identifier(node)]
            case "member_access_expression":
                return self._member(node, scope)
            case "invocation_expression":
                return self._call(node, scope)
            case "binary_expression":
                return self._binary(node, scope)
            case "cast_expression" | "prefix_unary_expression":
                operand = self.shape(node.children[-1], scope)
                return Shape(operand.characters, operand.origins)
            case "conditional_expression":
                _, yes, no = (self.shape(child, scope) for child in node.named_children)
                return either(yes, no)
            case "anonymous_object_creation_expression":
                members = syntax.anonymous_members(node)
                return anonymous({name or _own_name(value): self.shape(value, scope) for name, value in members})
            case "initializer_expression":
                items = [self.shape(child, scope) for child in node.named_children]
                return sequence(reduce(either, items, Shape(1)), self._source(len(items)), len(items))
            case _ if node.children and node.children[-1].type == "initializer_expression":
                return self.shape(node.children[-1], scope)
            case "object_creation_expression":
                return Shape(origins=origins_of(self.shape(each, scope) for each in check.arguments(node)))
        return Shape(len(_literal(node)) if node.type in _TEXTS else len(text(node)))

    def _member(self, node: Node, scope: _Scope) -> Shape:
        if check.is_table(node):
            table = self._source(TABLE_ROWS)
            return sequence(Shape(origins=table), table)
        if check.static_name(node):
            return Shape()
        owner, name = self.shape(part(node, "expression"), scope), identifier(part(node, "name"))
        return owner.members.get(name) or Shape(origins=owner.origins, name=f"{owner.name}.{name}")

    def _binary(self, node: Node, scope: _Scope) -> Shape:
        left, right = self.shape(part(node, "left"), scope), self.shape(part(node, "right"), scope)
        match text(part(node, "operator")):
            case "==":
                return Shape(ties=matching(left, right))
            case "&&":
                return Shape(ties=left.ties | right.ties)
            case "||":
                return Shape(ties=left.ties & right.ties)
            case "??":
                return either(left, right)
            case "+":
                return _concatenated(node, [left, right])
            case "-":
                return Shape(origins=left.origins ^ right.origins)
            case "*" | "/" if _NOT_ZERO.fullmatch(text(part(node, "right"))):
                return Shape(origins=left.origins)
        return Shape()

    def _call(self, call: Node, scope: _Scope) -> Shape:
        method, operands = check.method_name(call), check.arguments(call)
        if check.static_name(part(call, "function")):
            return _method_result(call, [self.shape(each, scope) for each in operands])
        target = self.shape(check.receiver(call), scope)
        if method not in subset.LINQ_OPERATORS or (method == "Contains" and not target.element):
            return _method_result(call, [target, *(self.shape(each, scope) for each in operands)])
        rows = self._opened(target, scope)
        # Looking a value up in a list that is written out is no loop worth counting.
        if method != "Contains" or rows.listed is None:
            self.passes.append((call, scope.around, rows.sources))
        if method not in subset.SEQUENCE_OPERATORS:
            return self._reduced(method, rows, operands, scope)
        rereads = self._rereads
        result = self._reshaped(method, rows, operands, scope)
        # Sequences are lazy: a kept one repeats that work whenever it is read, and each further step compounds it.
        if (result.row.element or result.row.holds_rows) and self._rereads > rereads:
            raise refusals.of(call, refusals.NESTED_SCANS)
        self.passes.append((call, scope.around, result.sources))
        return result

    def _reshaped(self, method: str, rows: Shape, operands: list[Node], scope: _Scope) -> Shape:
        inside = scope.inside(rows)
        match method, operands:
            case "Select", [select]:
                return sequence(self._applied(select, inside, rows.row), rows.sources, rows.listed)
            case "SelectMany", [expand, *selectors]:
                others = self._opened(self._applied(expand, inside, rows.row), inside)
                row = others.row
                for select in selectors:
                    row = self._applied(select, inside.inside(others), rows.row, others.row)
                return sequence(row, rows.sources | others.sources)
            case "Join" | "GroupJoin", [other, key, other_key, select]:
                others = self._opened(self.shape(other, scope), inside)
                left = self._applied(key, inside, rows.row)
                right = self._applied(other_key, scope.inside(others), others.row)
                self._tie(matching(left, right), others)
                if method == "GroupJoin":
                    return sequence(self._applied(select, inside, rows.row, others), rows.sources)
                row = self._applied(select, inside.inside(others), rows.row, others.row)
                return sequence(row, rows.sources | others.sources)
            case "GroupBy", [key, *selectors]:
                return self._grouped(rows, self._applied(key, inside, rows.row), selectors, inside)
            case "Concat" | "Union", [other]:
                return self._appended(rows, self._opened(self.shape(other, scope), scope), scope)
            case "Intersect" | "Except", [other]:
                self._opened(self.shape(other, scope), inside)
                return rows
            case "DefaultIfEmpty", [default]:
                return sequence(either(rows.row, self.shape(default, scope)), rows.sources, rows.listed)
            case "Take", [count] if text(count).isdecimal():
                if scope.around and float(text(count)) <= MAX_ROWS_IN_A_ROW:
                    rows = sequence(rows.row, rows.sources, int(float(text(count))))
                if float(text(count)) < self.rows_for_each(scope.around, rows.sources):
                    return _moved(rows, self._source(float(text(count))))
        self._consider(method, rows, operands, scope)
        return sequence(rows.row, rows.sources, rows.listed)

    def _grouped(self, rows: Shape, key: Shape, selectors: list[Node], inside: _Scope) -> Shape:
        element = rows.row
        if selectors and len(syntax.lambda_parameters(selectors[0])) == 1:
            element, selectors = self._applied(selectors[0], inside, element), selectors[1:]
        own = self._source(TABLE_ROWS)
        group = _moved(sequence(element, own), own)
        self._tie(matching(Shape(origins=own), Shape(origins=rows.sources)), group)
        row = replace(group, characters=group.characters + key.characters, members={"Key": key})
        for select in selectors:
            row = self._applied(select, inside, key, group)
        return sequence(row, rows.sources)

    def _appended(self, rows: Shape, others: Shape, scope: _Scope) -> Shape:
        first, second = (self.rows_for_each(scope.around, each.sources) for each in (rows, others))
        sources = rows.sources | self._source((first + second) / first)
        return sequence(either(rows.row, others.row).originating_in(sources), sources)

    def _reduced(self, method: str, rows: Shape, operands: list[Node], scope: _Scope) -> Shape:
        values = self._consider(method, rows, operands, scope)
        if method in ("Any", "All", "Contains"):
            return Shape()
        result = Shape(origins=rows.sources)
        if method in ("Min", "Max") and values:
            result = values[0]
        elif method in subset.ELEMENT_OPERATORS | {"Min", "Max"}:
            result = rows.row
        # It differs from one outer row to the next only if its rows were matched with them.
        return result.originating_in(frozenset(each for each in scope.around if self._tied[each] & rows.sources))

    def _consider(self, method: str, rows: Shape, operands: list[Node], scope: _Scope) -> list[Shape]:
        """The shapes of an operator's arguments. Notes what they match its rows with."""
        values = []
        for operand in operands:
            if operand.type == "lambda_expression":
                value = self._applied(operand, scope.inside(rows), rows.row)
            else:
                value = self.shape(operand, scope)
            if method in _FILTERS:
                self._tie(value.ties, rows)
            elif method == "Contains":
                self._tie(matching(rows.row, value), rows)
            values.append(value)
        return values

    def _applied(self, function: Node, scope: _Scope, *values: Shape) -> Shape:
        names = syntax.lambda_parameters(function)
        # A further parameter is the row's index.
        given = dict.fromkeys(names, Shape()) | dict(zip(names, values, strict=False))
        return self.shape(part(function, "body"), _Scope({**scope.parameters, **given}, scope.around))

    def _opened(self, value: Shape, scope: _Scope) -> Shape:
        """The value as a sequence that is about to be read."""
        if not value.element and value.name and value.origins:
            # A row's own collection, such as x.Lines.
            own = self._source(TABLE_ROWS, (value.origins, value.name))
            element = Shape(origins=own)
            ties = matching(element, value)
            value = sequence(element, own)
            self._tie(ties, value)
        elif not value.element:
            # The characters of a text, or a collection that was chosen by `? :` or `??`.
            own = self._source(value.characters)
            value = sequence(Shape(origins=own), own)
        if value.sources & scope.around:
            # Read inside itself, it starts over for each of its own rows.
            self._rereads += 1
            return _moved(value, self._source(self.rows(value.sources)))
        return value

    def _source(self, size: float, name: Hashable = None) -> Sources:
        source = name or len(self._sizes)
        self._sizes[source] = float(max(size, 1))
        self._tied.setdefault(source, set())
        return frozenset({source})

    def _tie(self, ties: Ties, rows: Shape) -> None:
        """Notes those of the ties that narrow these rows."""
        for pair in ties:
            if pair & rows.sources:
                for source in pair:
                    self._tied[source] |= pair


def _own_name(value: Node) -> str:
    return identifier(value.child_by_field_name("name") or value)


def _moved(rows: Shape, sources: Sources) -> Shape:
    return sequence(rows.row.originating_in(sources), sources, rows.listed)


def _concatenated(node: Node, parts: list[Shape]) -> Shape:
    if any(each.holds_rows for each in parts):
        raise refusals.of(node, refusals.ROWS_AS_TEXT)
    return Shape(sum(each.characters for each in parts), origins_of(parts))


def _method_result(call: Node, values: list[Shape]) -> Shape:
    """The result of a method that is not LINQ's, from its receiver, if it has one, and its arguments."""
    method, operands = check.method_name(call), check.arguments(call)
    match method, values:
        case "Concat", _:
            return _concatenated(call, values)
        case "ToString", [_, _, *_]:
            if operands[0].type not in check.STRINGS or re.match(r"[A-Za-z]0*[1-9]\d\d", _literal(operands[0])):
                raise refusals.of(call, refusals.FORMAT)
            return _concatenated(call, values)
        case "Replace", [target, _, new, *_]:
            growth = max(1, new.characters / max(1, len(_literal(operands[0]))))
            return Shape(math.ceil(target.characters * growth), target.origins)
        case _, [one, other, *_] if method in _MATCHING_METHODS:
            return Shape(ties=matching(one, other))
    return Shape(max([FIELD_CHARACTERS, *(each.characters for each in values)]), origins_of(values))


def _literal(node: Node) -> str:
    """The text that a literal stands for, and none for any other node."""
    return syntax.string_value(node) if node.type in _TEXTS else ""
