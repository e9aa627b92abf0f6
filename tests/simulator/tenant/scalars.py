"""Operators and methods on single values, as a database computes them. Null stands for SQL's unknown."""

import operator
from dataclasses import replace

from tests.simulator.tenant import providers
from tests.simulator.tenant.database import Database
from tests.simulator.tenant.errors import SimulatorGapError, compile_error
from tests.simulator.tenant.terms import Term, constant

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# The casts that leave a value as it is, and at most let it be null.
OWN_TYPES = {
    "date": ("DateTime",),
    "moment": ("DateTimeOffset",),
    "guid": ("Guid",),
    "bool": ("bool",),
    "number": ("long", "decimal", "float"),
}
TEXT_FUNCTIONS = {
    "ToLower": str.lower,
    "ToUpper": str.upper,
    "Trim": str.strip,
    "TrimStart": str.lstrip,
    "TrimEnd": str.rstrip,
}


def keyed(database, term):
    """Returns a function that gives the term's value as the database compares it."""
    if term.is_constant:
        key = database.key(term.value)
        return lambda _: key
    if term.members:
        return lambda scope: _object_key(database, term, term.run(scope))
    if term.column:
        return lambda scope: database.key(providers.stored_value(term.column, term.run(scope)))
    return lambda scope: database.key(term.run(scope))


def _object_key(database, term, value):
    keys = []
    for name, member in term.members.items():
        cell = value[name]
        if member.column:
            cell = providers.stored_value(member.column, cell)
        keys.append(database.key(cell))
    return tuple(keys)


def derived(type_name, function, *operands):
    """Returns the term for a function of some terms, which is null if any of them is."""

    def run(scope):
        values = [operand.run(scope) for operand in operands]
        return None if None in values else function(*values)

    return Term(type_name, run, is_constant=all(operand.is_constant for operand in operands))


def operation(database, symbol, operands):
    match symbol, operands:
        case "&&", _:
            return Term("bool", lambda scope: all(operand.run(scope) for operand in operands))
        case "||", _:
            return Term("bool", lambda scope: any(operand.run(scope) for operand in operands))
        case "!", [operand]:
            return derived("bool", operator.not_, operand)
        case "-", [operand]:
            return derived("number", operator.neg, operand)
        case "+" | "-", [left, right] if left.type == right.type == "number":
            return derived("number", operator.add if symbol == "+" else operator.sub, left, right)
        case "+", [left, right] if left.type == right.type == "text":
            providers.check_computed_text(database)
            return Term("text", lambda scope: (left.run(scope) or "") + (right.run(scope) or ""))
        case "?", [condition, if_true, if_false]:
            return _conditional(database, condition, if_true, if_false)
        case "==" | "!=", [left, right]:
            left_key, right_key = _comparable(database, symbol, left, right)
            return Term("bool", lambda scope: (left_key(scope) == right_key(scope)) == (symbol == "=="))
        case "<" | "<=" | ">" | ">=", [left, right]:
            if left.type in ("text", "bool"):
                raise compile_error(f"CS0019: Operator '{symbol}' cannot be applied to operands of type {left.type}")
            difference = compare(database, left, right)
            return derived("bool", lambda sign: ORDERINGS[symbol](sign, 0), difference)
    raise SimulatorGapError(f"The operator {symbol}")


def _conditional(database, condition, if_true, if_false):
    typed = if_false if if_true.type == "null" else if_true
    if typed.type == "text":
        providers.check_computed_text(database)
    return Term(typed.type, lambda scope: (if_true if condition.run(scope) else if_false).run(scope))


def compare(database, left, right):
    """Returns the term for `left.CompareTo(right)`."""
    left_key, right_key = _comparable(database, "CompareTo", left, right)

    def run(scope):
        first = left_key(scope)
        second = right_key(scope)
        if first is None or second is None:
            return None
        return (first > second) - (first < second)

    return Term("number", run)


def _comparable(database, symbol, left, right):
    types = {term.type.removeprefix("utc ") for term in (left, right)} - {"null"}
    if types == {"date", "moment"}:
        raise SimulatorGapError("A DateTime is compared with a DateTimeOffset")
    if len(types) > 1:
        raise compile_error(f"CS0019: Operator '{symbol}' cannot be applied to {left.type} and {right.type}")
    if left.is_constant and right.is_constant:
        database = Database()
    for term, other in ((left, right), (right, left)):
        if other.is_constant:
            providers.check_comparison(database, term.column, other.type)
    return keyed(database, left), keyed(database, right)


def cast(type_name, operand):
    if operand.type == "enum" and type_name in ("int", "long"):
        providers.check_cast_to_number(operand.column)
        return derived("number", operand.column.members.index, operand)
    if operand.type == "number" and type_name == "double":
        return derived("number", float, replace(operand, run=keyed(Database(), operand)))
    if type_name in OWN_TYPES.get(operand.type, ()):
        return operand
    raise SimulatorGapError(f"A cast of {operand.type} to {type_name}")


def method(database, owner, name, arguments):
    if owner.type == "text":
        providers.check_text_method(owner.column, name)
    if owner.is_constant and all(argument.is_constant for argument in arguments):
        database = Database()
    match owner.type, name, arguments:
        case "text", _, [] if name in TEXT_FUNCTIONS:
            return derived("text", TEXT_FUNCTIONS[name], owner)
        case "text", "Contains" | "StartsWith" | "EndsWith", [part]:
            return derived("bool", lambda *texts: providers.text_matches(database, name, *texts), owner, part)
        case "text", "Replace", [old, new]:
            return derived("text", lambda *texts: _replaced(database, *texts), owner, old, new)
        case "text", "IndexOf", [part]:
            return derived("number", lambda text, sought: _position(database, text, sought), owner, part)
        case "text", "Substring", [start]:
            return derived("text", lambda text, first: text[first:], owner, start)
        case "text", "Substring", [start, length]:
            return derived("text", lambda text, first, count: text[first : first + count], owner, start, length)
        case "enum", "ToString", []:
            return derived("text", lambda value: providers.enum_text(database, owner.column, value), owner)
        case "text" | "guid" | "number", "ToString", []:
            return derived("text", str, owner)
        case _, "CompareTo", [other]:
            providers.check_compare_to(database, owner.type)
            return compare(database, owner, other)
    raise SimulatorGapError(f"The method {name} of {owner.type}")


def property_of(owner, name):
    match owner.type, name:
        case _, "Value":
            return owner
        case _, "HasValue":
            return operation(Database(), "!=", [owner, constant("null", None)])
        case "text", "Length":
            return derived("number", len, owner)
    raise SimulatorGapError(f"The property {name} of {owner.type}")


def _position(database, text, sought):
    return database.folded(text).find(database.folded(sought))


def _replaced(database, text, old, new):
    position = _position(database, text, old)
    if position < 0:
        return text
    return text[:position] + new + _replaced(database, text[position + len(old) :], old, new)
