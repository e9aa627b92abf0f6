"""Finds and replaces the literals of an expression, whoever wrote it, so that customer data in them can be masked.

Each function raises CSharpSyntaxError, also for an expression that holds text in a form that it cannot replace.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from typing import NamedTuple

from wmsdiag.linq import check, dates, literal_values, literals, spellings, subset, syntax, text_matches, tree
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tree import Expression

# That one of these numbers stands in two places says nothing.
COMMONPLACE = ("-1", "0", "1")
_COMPARING = ("Equals", "Compare", "CompareTo", "Contains")
# The numbers that these take are positions, counts and lengths of time, and no field's value.
_TAKE_POSITIONS = ("Skip", "Take", "Substring", "IndexOf", "AddYears", "AddMonths", "AddDays", "AddHours", "AddMinutes")
# Nor is the number that one of these is compared with.
_MEASURES = ("Compare", "CompareTo", "IndexOf", "Count", "LongCount")
# The constructs that hold text and are not a `tree.Text`. The last two are those that end in `u8`.
_OTHER_TEXTS = ("interpolated string expression", "raw string literal", "string literal", "verbatim string literal")


class Constant(NamedTuple):
    """A number, a date or a GUID that an expression compares with something."""

    # As written, with its minus sign.
    source: str
    kind: Kind
    # As a row would spell it. None if it is no real date or GUID.
    value: str | None
    # The names of the members in the same comparison.
    members: frozenset[str]


def compared(expression: str) -> list[tuple[str, set[str]]]:
    """Returns the value of each string, with the names of the members in the same condition.

    It leaves out the fixed texts of `spellings`.
    """
    root = _parsed(expression)
    members_beside: dict[Expression, frozenset[str]] = {}
    for condition in _conditions(root):
        own_nodes = condition.walk(enters=lambda node: not _joins_conditions(node))
        if texts := [node for node in own_nodes if isinstance(node, tree.Text)]:
            members_beside |= dict.fromkeys(texts, _members(condition))
    fixed = spellings.fixed_texts(root)
    texts = [node for node in root.walk() if isinstance(node, tree.Text) and node not in fixed]
    return [(node.value, set(members_beside[node])) for node in texts]


def replaced(expression: str, change: Callable[[str], str]) -> str:
    """Returns the expression with `change` applied to each string. All else keeps its spelling."""

    def change_string(node: Expression) -> Expression:
        # The form of such a test depends on its text, and must be the one that a replay will send.
        if (test := text_matches.read(node)) and (new := change(test.text)) != test.text:
            subject = str(test.subject.transform(change_string))
            operand = str(test.operand.transform(change_string))
            return tree.verbatim(text_matches.write(subject, test.operator, operand, new))
        match node:
            # As `build.text_search` would write it: the server is asked to lower only what is not ASCII.
            case tree.MethodCall(tree.Text(old), "ToLower", []) if (new := change(old)) != old and new.isascii():
                return tree.verbatim(literals.string(new.lower()))
            case tree.Text(old) if (new := change(old)) != old:
                return tree.verbatim(literals.string(new))
        return node

    root = _parsed(expression)
    return _printed(expression, root, root.transform(change_string))


def constants(expression: str, *, anywhere: bool = False) -> list[Constant]:
    """Returns each number, `new DateTime(…)`, `new DateTimeOffset(…)` and `new Guid(…)` that a comparison holds.

    With `anywhere`, it adds those that a value is computed from, and each has the members that it meets in any place.
    """
    return list(_constants(_parsed(expression), anywhere).values())


def constants_replaced(expression: str, change: Callable[[Constant], str], *, anywhere: bool = False) -> str:
    """Returns the expression with each of its `constants` replaced by the source text that `change` gives."""
    root = _parsed(expression)
    replacements: dict[Expression, Expression] = {}
    for node, constant in _constants(root, anywhere).items():
        source = change(constant)
        if source != constant.source:
            # Without brackets, `a-1` would come to hold a decrement.
            needs_brackets = source.startswith("-") and f"-{constant.source}" in expression
            replacements[node] = tree.verbatim(f"({source})" if needs_brackets else source)
    return _printed(expression, root, root.transform(lambda node: replacements.get(node, node)))


def met_elsewhere(root: Expression) -> dict[Expression, frozenset[str]]:
    """Returns, for each literal of any type, the members that the same value meets in other places."""
    places = _places(root)
    members_by_place = {place: _members(place) for place in set(places.values())}
    places_by_value: defaultdict[Hashable, set[Expression]] = defaultdict(set)
    for node, place in places.items():
        for value in _values_of(node):
            places_by_value[value].add(place)
    met = {}
    for node, place in places.items():
        others = {other for value in _values_of(node) for other in places_by_value[value] if other is not place}
        met[node] = frozenset().union(*(members_by_place[other] for other in others))
    return met


def _places(root: Expression) -> dict[Expression, Expression]:
    """Returns each literal that could be a field's value, with the condition, key or column that it is a part of."""
    found = {}
    fixed = spellings.fixed_texts(root)
    pending = [(root, root)]
    while pending:
        node, place = pending.pop()
        if isinstance(node, tree.Text) or literal_values.read(node):
            if node not in fixed and _values_of(node):
                found[node] = place
        elif _compares_a_measure(node):
            pending.extend((child, place) for child in node.children if not literal_values.read(child))
        elif _joins_conditions(node) or isinstance(node, tree.NewObject):
            pending.extend((child, tree.unbracketed(child)) for child in node.children)
        elif isinstance(node, tree.MethodCall) and node.method in _TAKE_POSITIONS:
            pending.append((node.receiver, place))
        else:
            pending.extend((child, place) for child in node.children)
    return found


def _values_of(node: Expression) -> list[Hashable]:
    """Returns what two literals share if they may have been written for one value. A commonplace one has nothing."""
    if isinstance(node, tree.Text):
        return [node.value] if node.value.strip() else []
    match literal_values.read(node):
        case (Kind.GUID, str(guid)):
            return [guid]
        case (Kind.DATE | Kind.MOMENT, str(time)):
            # Each may have been moved to the zone of its own field, and so to the next day.
            day = dates.parse(time).ticks // dates.TICKS_PER_DAY
            return [(Kind.DATE, day), (Kind.DATE, day + 1)]
        case (_, str(number)) if number not in COMMONPLACE:
            return [Decimal(number)]
    return []


def _parsed(expression: str) -> Expression:
    root = syntax.parse(expression)
    for node in root.walk():
        if isinstance(node, tree.Unknown) and node.spelling.construct in _OTHER_TEXTS:
            raise syntax.CSharpSyntaxError(syntax.not_allowed(str(node), node.spelling.construct))
    return root


def _printed(expression: str, root: Expression, changed: Expression) -> str:
    """Prints the changed tree with the white space that stood around the expression."""
    if changed is root:
        return expression
    return expression.replace(expression.strip(), str(changed))


def _conditions(root: Expression) -> Iterator[Expression]:
    """Yields the root, the body of each lambda, and each side of each `&&` and `||`."""
    yield root
    for node in root.walk():
        if _joins_conditions(node):
            yield from node.children


def _joins_conditions(node: Expression) -> bool:
    match node:
        case tree.Lambda() | tree.Binary(_, "&&" | "||"):
            return True
    return False


def _members(root: Expression) -> frozenset[str]:
    """Returns the names of the members under a node, without tables and constants such as `Guid.Empty`."""
    names = set()
    for node in root.walk():
        if isinstance(node, tree.Member) and not tree.table_name(node) and not check.static_name(node.owner, node.name):
            names.add(node.name)
    return frozenset(names)


def _constants(root: Expression, anywhere: bool) -> dict[Expression, Constant]:
    found = _compared_constants(root)
    if anywhere:
        elsewhere = met_elsewhere(root)
        for node, place in _places(root).items():
            if literal := literal_values.read(node):
                members = found[node].members if node in found else _members(place)
                found[node] = Constant(str(node), *literal, members | elsewhere[node])
    return found


def _compared_constants(root: Expression) -> dict[Expression, Constant]:
    found = {}
    # Each node comes with the members of the comparison that it is a part of, or None if there is none.
    pending: list[tuple[Expression, frozenset[str] | None]] = [(root, None)]
    while pending:
        node, members = pending.pop()
        if literal := literal_values.read(node):
            if members is not None:
                kind, value = literal
                found[node] = Constant(str(node), kind, value, members)
            continue
        children = node.children
        if _joins_conditions(node) or _compares_a_measure(node):
            members = None
        elif members is None and _compares(node):
            members = _members(node)
        elif isinstance(node, tree.MethodCall) and node.method in _TAKE_POSITIONS:
            children = (node.receiver,)
        pending.extend((child, members) for child in reversed(children))
    return found


def _compares(node: Expression) -> bool:
    match node:
        case tree.Binary(_, operator):
            return operator in subset.COMPARISONS
        # Such as `new[] { 1, 2 }.Any(n => n == x.Salary)`.
        case tree.MethodCall(tree.NewArray() | tree.NewList()):
            return True
        case tree.MethodCall(_, method):
            return method in _COMPARING
    return False


def _compares_a_measure(node: Expression) -> bool:
    return isinstance(node, tree.Binary) and _compares(node) and any(map(_is_measure, node.children))


def _is_measure(node: Expression) -> bool:
    match tree.unbracketed(node):
        case tree.MethodCall(_, method):
            return method in _MEASURES
        case tree.Member(_, "Length"):
            return True
    return False
