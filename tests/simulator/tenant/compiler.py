"""Turns the syntax tree of a query into a term that can be run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import UUID

from tests.simulator.tenant import providers, scalars, sequences, syntax, terms
from tests.simulator.tenant.database import Database
from tests.simulator.tenant.errors import SimulatorGapError, compile_error
from tests.simulator.tenant.terms import Term, constant

CONSTANTS = {
    "null": constant("null", None),
    "true": constant("bool", True),
    "false": constant("bool", False),
    "Guid.Empty": constant("guid", UUID(int=0)),
    "DateTimeKind.Utc": constant("DateTimeKind", "Utc"),
    "TimeSpan.Zero": constant("TimeSpan", 0),
}


@dataclass
class Compiler:
    """Compiles expressions for one tenant."""

    database: Database
    tables: list
    # Takes a table, and returns its rows in the order in which the database happens to read them.
    scan: Callable

    def compile(self, node, parameters):
        """`parameters` has a term for each lambda parameter that is in scope."""
        match node:
            case syntax.Text(value):
                return constant("text", value)
            case syntax.Number(spelling):
                return terms.number(self.database, spelling)
            case syntax.Name(name) if name in parameters:
                return parameters[name]
            case syntax.Name(name) if name in CONSTANTS:
                return CONSTANTS[name]
            case syntax.Member(syntax.Name(owner), name) if f"{owner}.{name}" in CONSTANTS:
                return CONSTANTS[f"{owner}.{name}"]
            case syntax.Member(syntax.Name("Context"), name):
                return self._rows(name)
            case syntax.Member(owner, name):
                return self._member(self.compile(owner, parameters), name)
            case syntax.Invocation(syntax.Name("string"), "Compare", [_, _] as arguments):
                return scalars.compare(self.database, *self._each(arguments, parameters))
            case syntax.Invocation(owner, "Any" | "Count" | "Where" | "Contains" as name, [argument]) if (
                parameters and syntax.names_in(owner).isdisjoint(parameters) and "Context" in syntax.names_in(owner)
            ):
                return self._subquery(self.compile(owner, parameters), name, argument, parameters)
            case syntax.Invocation(owner, name, arguments):
                return self._invocation(self.compile(owner, parameters), name, arguments, parameters)
            case syntax.Operation(symbol, operands):
                return scalars.operation(self.database, symbol, self._each(operands, parameters))
            case syntax.Cast(type_name, operand):
                return scalars.cast(type_name, self.compile(operand, parameters))
            case syntax.Construction(type_name, arguments):
                return terms.constructed(type_name, self._each(arguments, parameters))
            case syntax.AnonymousObject(members):
                return _object(dict(zip(members, self._each(members.values(), parameters), strict=True)))
            case syntax.ArrayLiteral([_, *_] as nodes):
                items = self._each(nodes, parameters)
                return Term("sequence", lambda _: [item.value for item in items], item=items[0])
        raise SimulatorGapError(f"The form {node}")

    def _each(self, nodes, parameters):
        return [self.compile(node, parameters) for node in nodes]

    def _rows(self, table_name):
        for table in self.tables:
            if table.table_name == table_name:
                return Term("sequence", lambda _, table=table: self.scan(table), item=Term("object", None, table=table))
        raise compile_error(f"CS1061: 'ApplicationReadingContext' does not contain a definition for '{table_name}'")

    def _member(self, owner, name):
        if owner.table:
            column = owner.table.column(name)
            if column is None:
                raise compile_error(f"CS1061: '{owner.table.name}' does not contain a definition for '{name}'")
            providers.check_mapped(self.database, owner.table, column)
            return Term(terms.type_of(column), lambda scope: owner.run(scope)[name], column=column)
        if owner.type == "sequence" and name == "Key":
            return replace(owner.members[name], run=lambda scope: owner.run(scope).key, is_constant=False)
        if owner.type == "object":
            return replace(owner.members[name], run=lambda scope: owner.run(scope)[name], is_constant=False)
        return scalars.property_of(owner, name)

    def _subquery(self, rows, name, argument, parameters):
        """Looks the rows up by the first equality, as a database would, and does not read them all each time."""
        test = argument.body if isinstance(argument, syntax.Lambda) else None
        while isinstance(test, syntax.Operation) and test.symbol == "&&":
            test = test.operands[0]
        if name == "Contains" and rows.type == "sequence":
            rows = sequences.looked_up(self.database, rows, "item", None, self.compile(argument, parameters))
        elif isinstance(test, syntax.Operation) and test.symbol == "==":
            inner = argument.parameter
            own, outer = sorted(test.operands, key=lambda side: inner not in syntax.names_in(side))
            if syntax.names_in(own) == {inner} and inner not in syntax.names_in(outer):
                key = self._body(syntax.Lambda(inner, own), parameters, rows)
                rows = sequences.looked_up(self.database, rows, inner, key, self.compile(outer, parameters))
        return self._invocation(rows, name, [argument], parameters)

    def _body(self, function, parameters, *sources):
        """Compiles the body of a lambda whose parameters are items of these sequences."""
        names = function.parameters if isinstance(function, syntax.PairLambda) else [function.parameter]
        items = {}
        for name, source in zip(names, sources, strict=True):
            items[name] = replace(source.item, run=lambda scope, name=name: scope[name], is_constant=False)
        return self.compile(function.body, parameters | items)

    def _join(self, rows, arguments, parameters):
        others, key_of, other_key_of, select = arguments
        others = self.compile(others, parameters)
        wanted = self._body(key_of, parameters, rows)
        if wanted.type != "object":
            raise SimulatorGapError("A Join by a bare value, which null never matches")
        key = self._body(other_key_of, parameters, others)
        matches = sequences.looked_up(self.database, others, other_key_of.parameter, key, wanted)
        result = self._body(select, parameters, rows, others)

        def run(scope):
            joined = []
            for row in rows.run(scope):
                for other in matches.run({**scope, key_of.parameter: row}):
                    joined.append(result.run({**scope, **dict(zip(select.parameters, (row, other), strict=True))}))
            return joined

        return Term("sequence", run, item=result)

    def _invocation(self, owner, name, arguments, parameters):
        if owner.type != "sequence":
            return scalars.method(self.database, owner, name, self._each(arguments, parameters))
        match arguments:
            case []:
                return sequences.apply(self.database, owner, name)
            case [syntax.Lambda(parameter) as function]:
                return sequences.apply(self.database, owner, name, parameter, self._body(function, parameters, owner))
            case [_, _, _, _] if name == "Join":
                return self._join(owner, arguments, parameters)
            case [argument]:
                return sequences.apply_to_value(self.database, owner, name, self.compile(argument, parameters))
        raise SimulatorGapError(f"The operator {name} with {len(arguments)} arguments")


def _object(members):
    return Term("object", lambda scope: {name: term.run(scope) for name, term in members.items()}, members=members)
