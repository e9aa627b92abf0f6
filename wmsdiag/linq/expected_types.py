"""Works out which type a number or a time must have at each place of an expression, from the fields beside it.

C# compares no decimal with a double, and a time must be on the clock of its field. So one value is written in
different ways at different places.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from wmsdiag.linq import subset, tree
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.linq.templates import Template
from wmsdiag.linq.tree import Expression

# Where two of these meet, the later one decides.
_WIDENING = (Kind.INTEGER, Kind.UNSIGNED, Kind.DECIMAL, Kind.SINGLE, Kind.DOUBLE, Kind.DATE, Kind.MOMENT)
_SUFFIXES = {"m": Kind.DECIMAL, "f": Kind.SINGLE, "d": Kind.DOUBLE}
_ARITHMETIC = ("+", "-", "*", "/", "%", "??")
_COMPARING = ("Equals", "Compare", "CompareTo", "Subtract", "GetValueOrDefault")
_ADDING_WHOLE_UNITS = ("AddYears", "AddMonths", "AddTicks")


@dataclass(frozen=True)
class ValueType:
    """What is known of a value's type: a plain `kind`, an object's `members`, or a sequence's `element`."""

    kind: Kind = Kind.OTHER
    # The field that the value comes from. One behind a navigation property has only its name, and no table.
    field: Field | None = None
    table: Table | None = None
    members: Mapping[str, "ValueType"] = dataclasses.field(default_factory=dict)
    element: "ValueType | None" = None

    @property
    def row(self) -> "ValueType":
        return self.element or ValueType()


_Scope = Mapping[str, ValueType]


def expected_types(template: Template, tables: Mapping[str, Table]) -> dict[tree.Name, ValueType]:
    """Returns the type of the values that each placeholder meets. `tables` is by their names as written."""
    inference = _Inference(template, tables)
    inference.type_of(template.root, {})
    return {each: inference.expected.get(each, ValueType()) for each in template.placeholders}


class _Inference:
    """One pass over an expression."""

    def __init__(self, template: Template, tables: Mapping[str, Table]) -> None:
        self._placeholders = set(template.placeholders)
        self._tables = tables
        self.expected: dict[Expression, ValueType] = {}

    def type_of(self, node: Expression, scope: _Scope) -> ValueType:
        match node:
            case tree.Name(name) if node not in self._placeholders:
                return scope.get(name, ValueType())
            case tree.Number(_, suffix, is_integer):
                return ValueType(Kind.INTEGER if is_integer else _SUFFIXES.get(suffix, Kind.DOUBLE))
            case tree.Brackets(inner) | tree.Unary(_, inner):
                return self.type_of(inner, scope)
            case tree.Member():
                return self._member(node, scope)
            case tree.MethodCall(_, method) if method in subset.LINQ_OPERATORS and not _is_static(node):
                return self._operator(node, scope)
            case tree.MethodCall():
                return self._method(node, scope)
            case tree.Binary(_, "/"):
                # A field whose type is not known may be an integer, and a division of two would round.
                return self._meet(node.children, scope, ValueType(Kind.INTEGER))
            case tree.Binary(_, operator) if operator in _ARITHMETIC:
                return self._meet(node.children, scope)
            case tree.Binary(_, operator) if operator in subset.COMPARISONS:
                self._meet(node.children, scope)
                return ValueType(Kind.BOOLEAN)
            case tree.Conditional(test, yes, no):
                self.type_of(test, scope)
                return self._meet([yes, no], scope)
            case tree.NewArray(element_type, items) | tree.NewList(element_type, items):
                return ValueType(element=self._meet(items, scope, ValueType(kind_of(element_type))))
            case tree.NewObject():
                return ValueType(members={name or "": self.type_of(value, scope) for name, value in node.members})
        for child in node.children:
            self.type_of(child, scope)
        if isinstance(node, tree.Cast | tree.New):
            return ValueType(kind_of(node.type_name))
        return ValueType()

    def _meet(self, operands: Sequence[Expression], scope: _Scope, *others: ValueType) -> ValueType:
        """Returns the one type that all these operands must have, and notes it for each."""
        common = _widest([*(self.type_of(operand, scope) for operand in operands), *others])
        self._expect(operands, common)
        return common

    def _expect(self, operands: Sequence[Expression], common: ValueType) -> None:
        for operand in operands:
            for node in _of_the_same_type(operand):
                self.expected[node] = _widest([self.expected.get(node, common), common])

    def _member(self, node: tree.Member, scope: _Scope) -> ValueType:
        if name := tree.table_name(node):
            table = self._tables[name]
            fields = {each.name: ValueType(kind_of(each.data_type), each, table) for each in table.fields}
            return ValueType(element=ValueType(members=fields))
        if _is_static(node):
            return ValueType(kind_of(str(node.owner)))
        owner = self.type_of(node.owner, scope)
        if node.name in owner.members:
            return owner.members[node.name]
        if node.name == "Value" or (node.name == "Date" and owner.kind is Kind.DATE):
            return owner
        if node.name in ("TotalDays", "TotalHours", "TotalMinutes", "TotalSeconds", "TotalMilliseconds"):
            return ValueType(Kind.DOUBLE)
        return ValueType(field=Field(node.name))

    def _method(self, call: tree.MethodCall, scope: _Scope) -> ValueType:
        owner = str(call.receiver) if _is_static(call) else ""
        if call.method in _COMPARING:
            return self._meet(call.arguments if owner else call.children, scope)
        if owner == "Math" and call.method != "Round":
            return self._meet(call.arguments, scope)
        takes_doubles = owner == "TimeSpan" or call.method.startswith("Add")
        if takes_doubles and call.method not in (*_ADDING_WHOLE_UNITS, "FromTicks"):
            arguments = [self._meet(call.arguments, scope, ValueType(Kind.DOUBLE))]
        else:
            arguments = [self.type_of(argument, scope) for argument in call.arguments]
        receiver = self.type_of(call.receiver, scope)
        if call.method == "Round" and arguments:
            return arguments[0]
        if call.method.startswith("Add"):
            return receiver
        return ValueType(kind_of(call.method.removeprefix("To") if owner == "Convert" else owner))

    def _operator(self, call: tree.MethodCall, scope: _Scope) -> ValueType:
        sequence = self.type_of(call.receiver, scope)
        row = sequence.row

        def result(argument: Expression, *given: ValueType) -> ValueType:
            if isinstance(argument, tree.Lambda):
                return self.type_of(argument.body, {**scope, **dict(zip(argument.parameters, given, strict=False))})
            return self.type_of(argument, scope)

        match call.method, call.arguments:
            case "Contains", [wanted]:
                self._expect([call.receiver], self._meet([wanted], scope, row))
                return ValueType(Kind.BOOLEAN)
            case "Select", [selector]:
                return ValueType(element=result(selector, row))
            case "SelectMany", [collection, *selectors]:
                inner = result(collection, row).row
                return ValueType(element=result(selectors[0], row, inner) if selectors else inner)
            case "Join" | "GroupJoin", [other, key, other_key, selector]:
                joined = result(other)
                result(key, row)
                result(other_key, joined.row)
                return ValueType(element=result(selector, row, joined.row if call.method == "Join" else joined))
            case "GroupBy", [key, *selectors]:
                group = ValueType(members={"Key": result(key, row)}, element=row)
                for selector in selectors:
                    if isinstance(selector, tree.Lambda) and len(selector.parameters) == 2:
                        return ValueType(element=result(selector, group.members["Key"], group))
                    group = dataclasses.replace(group, element=result(selector, row))
                return ValueType(element=group)
        results = [result(argument, row) for argument in call.arguments]
        value = results[0] if results else row
        if call.method == "Average" and value.kind is Kind.INTEGER:
            return ValueType(Kind.DOUBLE)
        if call.method in ("Sum", "Min", "Max", "Average"):
            return value
        if call.method in subset.AGGREGATES:
            return ValueType(Kind.INTEGER if call.method.endswith("Count") else Kind.BOOLEAN)
        return row if call.method in subset.ELEMENT_OPERATORS else sequence


def _is_static(node: tree.Member | tree.MethodCall) -> bool:
    return str(node.children[0]).removeprefix("System.") in subset.STATIC_TYPES


def _of_the_same_type(node: Expression) -> Iterator[Expression]:
    """Yields the node, and each operand within it that must have the type that is expected of the node."""
    yield node
    operands: Sequence[Expression] = ()
    match node:
        case tree.Brackets() | tree.Unary() | tree.NewArray() | tree.NewList() | tree.Member(_, "Date" | "Value"):
            operands = node.children
        case tree.Binary(_, operator) if operator in _ARITHMETIC:
            operands = node.children
        case tree.Conditional(_, yes, no):
            operands = [yes, no]
        case tree.MethodCall(receiver, method) if method.startswith("Add") or method == "GetValueOrDefault":
            operands = [receiver]
        case tree.MethodCall(tree.Name("Math"), method, arguments):
            operands = arguments[:1] if method == "Round" else arguments
        case tree.MethodCall(_, "Sum" | "Min" | "Max" | "Average", [tree.Lambda(_, body)]):
            operands = [body]
    for operand in operands:
        yield from _of_the_same_type(operand)


def _widest(types: Iterable[ValueType]) -> ValueType:
    def rank(each: ValueType) -> tuple[int, bool]:
        return _WIDENING.index(each.kind) if each.kind in _WIDENING else -1, each.field is not None

    return max(types, key=rank, default=ValueType())
