"""Rewrites a query that a LINQ provider has refused: without some fields, or with its times marked as UTC.

Each function raises CSharpSyntaxError for an expression that cannot be parsed.
"""

from collections.abc import Collection, Iterator

from wmsdiag.linq import literal_values, literals, subset, syntax, tree
from wmsdiag.linq.tree import Expression


def tested_fields(expression: str) -> list[str]:
    """Returns the fields that the query's `Where` calls read."""
    _, calls = tree.chain(syntax.parse(expression))
    names: list[str] = []
    for call in calls:
        if call.method == "Where":
            names += _fields_in(call.arguments[0])
    return list(dict.fromkeys(names))


def without_fields(expression: str, fields: Collection[str]) -> str | None:
    """Returns the query without the orderings and the alternatives of `||` that read these fields.

    It then gives some of the same rows. Returns None if a condition cannot do without the fields.
    """
    start, calls = tree.chain(syntax.parse(expression))
    written = str(start)
    is_ordered = False
    for call in calls:
        method = call.method
        arguments = call.argument_list
        reads_one = any(name in fields for argument in call.arguments for name in _fields_in(argument))
        match method, call.arguments:
            case _ if method in subset.ORDERINGS:
                if reads_one:
                    continue
                if not is_ordered:
                    method = method.replace("ThenBy", "OrderBy")
                is_ordered = True
            case "Where", [tree.Lambda([row], body)] if reads_one:
                condition = _condition_without(body, fields)
                if condition is None:
                    return None
                arguments = f"({row} => {condition})"
            case _ if reads_one:
                return None
        written += f".{method}{arguments}"
    return written


def fields_compared_with_times(expression: str) -> list[tuple[str, str]]:
    """Returns the table and the name of each field that the query compares with a `new DateTime(…)` of no Kind."""
    return list(dict.fromkeys(field for field, _ in _compared_times(syntax.parse(expression))))


def with_utc_times(expression: str, fields: Collection[tuple[str, str]]) -> str:
    """Returns the query with Kind=Utc on each `new DateTime(…)` that it compares with one of these fields."""
    root = syntax.parse(expression)
    marked: dict[Expression, Expression] = {}
    for field, time in _compared_times(root):
        ticks = literal_values.clock_ticks(time.arguments)
        if field in fields and ticks is not None:
            marked[time] = tree.verbatim(literals.utc_time(ticks))
    return str(root.transform(lambda node: marked.get(node, node)))


def _condition_without(condition: Expression, fields: Collection[str]) -> str | None:
    """Returns a condition that implies the given one and reads none of the fields, or None if there is none."""
    if not any(name in fields for name in _fields_in(condition)):
        return str(condition)
    condition = tree.unbracketed(condition)
    if not isinstance(condition, tree.Binary) or condition.operator not in ("&&", "||"):
        return None
    terms = [_condition_without(term, fields) for term in condition.terms]
    kept = [f"({term})" for term in terms if term is not None]
    if not kept or (condition.operator == "&&" and None in terms):
        return None
    return f" {condition.operator} ".join(kept)


def _fields_in(node: Expression) -> Iterator[str]:
    for each in node.walk():
        match each:
            case tree.Member(tree.Name(owner), name) if owner not in subset.STATIC_TYPES and owner != "Context":
                yield name


def _compared_times(root: Expression) -> Iterator[tuple[tuple[str, str], tree.New]]:
    """Yields each time without a Kind that is compared with a field, after that field's table and name."""
    tables = _tables_of_rows(root)
    for node in root.walk():
        if not isinstance(node, tree.Binary) or node.operator not in subset.COMPARISONS:
            continue
        for time, other in ((node.left, node.right), (node.right, node.left)):
            match tree.unbracketed(time), list(_fields_in(other)):
                case tree.New("DateTime", arguments) as new, [field] if (
                    literal_values.clock_ticks(arguments) is not None
                ):
                    read = [tables[each] for each in other.walk() if each in tables]
                    yield ((read or tree.table_names(root))[0], field), new


def _tables_of_rows(root: Expression) -> dict[Expression, str]:
    """Returns, for each use of a lambda's parameter, the table at which the lambda's query or subquery starts."""
    tables: dict[Expression, str] = {}
    for node in root.walk():
        match node:
            case tree.MethodCall(_, _, [tree.Lambda([row], body)]) if table := tree.table_name(tree.chain(node)[0]):
                for each in body.walk():
                    if isinstance(each, tree.Name) and each.name == row:
                        tables[each] = table
    return tables
