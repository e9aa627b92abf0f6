"""Follows fields through an expression, so that a column can be masked under whatever name the expression gives it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wmsdiag.linq import strings, subset, syntax, tree
from wmsdiag.linq.tree import Expression

UNNAMED = ""
# A table is followed like a member, under its name after this.
_TABLE = "Context."

# Their results tell how many rows there are, and hold no value of those rows.
_COUNTING = ("Count", "LongCount", "Any", "All")
# Their arguments decide which rows come, and are not themselves returned.
_CHOOSING = subset.ORDERINGS | subset.ELEMENT_OPERATORS | {"Where", "Skip", "Take", "Distinct", "Except", "Intersect"}
_PROJECTING = ("Select", "SelectMany", "Sum", "Min", "Max", "Average")


class Home(NamedTuple):
    """The tables that a value may come from."""

    tables: tuple[str, ...]
    # True if it is a whole row of one of them, and not a field's value.
    is_row: bool


def origins(expression: str) -> dict[str, set[str]]:
    """Returns, for each name that the expression gives to a value, the members that it may be computed from.

    The names are those in `new { … }`, and the `Key` of a GroupBy. Under `UNNAMED` are the members that the result
    holds with no name, as in `Max(x => x.Salary)`. In doubt it lists too many. Raises CSharpSyntaxError.
    """
    found = {}
    for name, value in _followed(expression).items():
        found[name] = {each for each in value.own if not each.startswith(_TABLE)}
    return found


def homes(expression: str) -> dict[str, Home]:
    """Returns where the value under each name of `origins` comes from, if from any table. Raises CSharpSyntaxError."""
    found = {}
    for name, value in _followed(expression).items():
        read = value.own if name == UNNAMED else value.flattened().own
        tables = sorted(each.removeprefix(_TABLE) for each in read if each.startswith(_TABLE))
        if tables:
            found[name] = Home(tuple(tables), is_row=len(tables) == len(read) and not value.inside)
    return found


def _followed(expression: str) -> dict[str, "_Origin"]:
    try:
        root = syntax.parse(expression)
        follower = _Follower(root)
        result = follower.follow(root, {})
    except RecursionError:
        raise syntax.CSharpSyntaxError("it is nested too deeply") from None
    return follower.named | {UNNAMED: result}


class _Origin(NamedTuple):
    """The members that a value, or each element of a sequence, may be computed from."""

    own: frozenset[str] = frozenset()
    # For an anonymous object: those of its members, which have names of their own.
    inside: frozenset[str] = frozenset()

    def flattened(self) -> "_Origin":
        """The origin of the value as one piece. The text of an anonymous object shows all its members."""
        return _Origin(self.own | self.inside)


def _merged(values: Iterable[_Origin]) -> _Origin:
    merged = _Origin()
    for value in values:
        merged = _Origin(merged.own | value.own, merged.inside | value.inside)
    return merged


class _Follower:
    """Works out the origin of each node of one expression, and notes those of the names that it meets."""

    def __init__(self, root: Expression) -> None:
        self.named: dict[str, _Origin] = {}
        self._literals = strings.met_elsewhere(root)

    def follow(self, node: Expression, scope: Mapping[str, _Origin]) -> _Origin:
        match node:
            # A column that repeats what a field is compared with shows a value of that field.
            case _ if node in self._literals:
                return _Origin(self._literals[node])
            case tree.Name(name):
                return scope.get(name, _Origin())
            case tree.Member() if table := tree.table_name(node):
                return _Origin(frozenset([_TABLE + table]))
            case tree.Member(owner, name):
                read = _Origin(self.follow(owner, scope).own | {name})
                return _merged([read, self.named.get(name, _Origin())])
            case tree.NewObject():
                values = [self._name(name, self.follow(value, scope)) for name, value in node.members]
                return _Origin(inside=_merged(values).flattened().own)
            case tree.MethodCall():
                start, calls = tree.chain(node)
                value = self.follow(start, scope)
                for call in calls:
                    value = self._call(call, value, scope)
                return value
            case tree.Binary(_, "&&" | "||"):
                return self._follow_all(node.terms, scope)
            case tree.Binary(_, "+") | tree.Unknown():
                return self._follow_all(node.children, scope).flattened()
        return self._follow_all(node.children, scope)

    def _follow_all(self, nodes: Sequence[Expression], scope: Mapping[str, _Origin]) -> _Origin:
        return _merged([self.follow(node, scope) for node in nodes])

    def _name(self, name: str | None, value: _Origin) -> _Origin:
        if name is not None:
            self.named[name] = _merged([self.named.get(name, _Origin()), value])
        return value

    def _call(self, call: tree.MethodCall, rows: _Origin, scope: Mapping[str, _Origin]) -> _Origin:
        match call.method, call.arguments:
            case method, _ if method in _COUNTING:
                return _Origin()
            case method, _ if method in _CHOOSING:
                return rows
            case method, [select] if method in _PROJECTING:
                return self._applied(select, scope, rows)
            case "SelectMany", [expand, select]:
                return self._applied(select, scope, rows, self._applied(expand, scope, rows))
            case "Join" | "GroupJoin", [others, _, _, select]:
                return self._applied(select, scope, rows, self.follow(others, scope))
            case "GroupBy", [key_of, *selectors]:
                return self._grouped(rows, self._applied(key_of, scope, rows), selectors, scope)
            case "Concat" | "Union" | "DefaultIfEmpty" | "ToList" | "ToArray", others if not _is_static(call):
                return _merged([rows, self._follow_all(others, scope)])
        arguments = [self._applied(argument, scope, rows, rows) for argument in call.arguments]
        return _merged([rows, *arguments]).flattened()

    def _grouped(
        self, rows: _Origin, key: _Origin, selectors: Sequence[Expression], scope: Mapping[str, _Origin]
    ) -> _Origin:
        self._name("Key", key)
        for select in selectors:
            match select:
                case tree.Lambda([_, _]):
                    rows = self._applied(select, scope, key, rows)
                case _:
                    rows = self._applied(select, scope, rows)
        return rows

    def _applied(self, function: Expression, scope: Mapping[str, _Origin], *values: _Origin) -> _Origin:
        """Returns the origin of what a lambda makes of these values. Any other argument may use all of them."""
        if not isinstance(function, tree.Lambda):
            return _merged([self.follow(function, scope), *values])
        given = dict(zip(function.parameters, values, strict=False))
        return self.follow(function.body, {**scope, **given})


def _is_static(call: tree.MethodCall) -> bool:
    return isinstance(call.receiver, tree.Name) and call.receiver.name in subset.STATIC_TYPES
