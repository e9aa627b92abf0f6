"""Picks fields from rows on our side. The API's own `Select` parameter only ever gave compile errors."""

from collections.abc import Sequence

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import syntax, tree
from wmsdiag.linq.tables import resolve_field

# Pairs of a field and its new name, which is None if it keeps its own. With no pairs, the whole row is picked.
Projection = Sequence[tuple[str, str | None]]


def parse(select_expression: str) -> Projection:
    try:
        function = syntax.parse(select_expression)
    except syntax.CSharpSyntaxError as error:
        raise _refused(str(error)) from None
    match function:
        case tree.Lambda([row], tree.Name(name)) if name == row:
            return []
        case tree.Lambda([row], tree.NewObject(given_names, values)):
            fields = [_field(value, row) for value in values]
            projection = list(zip(fields, given_names, strict=True))
        case tree.Lambda([row], value):
            projection = [(_field(value, row), None)]
        case _:
            raise _refused("it is not a lambda with one parameter")
    names = [name or field for field, name in projection]
    if not names or len(set(names)) < len(names):
        raise _refused("it must pick at least one field, and each name only once")
    return projection


def apply(projection: Projection, rows: list[Object], known_fields: Sequence[str] = ()) -> list[Object]:
    if not projection or not rows:
        return rows
    # A server may leave null values out of a row, so a known field need not appear in any.
    present = dict.fromkeys(key for row in rows for key in row)
    folded = {key.casefold() for key in present}
    available = [*present, *(field for field in known_fields if field.casefold() not in folded)]
    sources = {field: resolve_field(field, available, "The result") for field, _ in projection}
    projected = []
    for row in rows:
        picked: Object = {}
        for field, name in projection:
            picked |= _cells(row, sources[field], name or sources[field])
        projected.append(picked)
    return projected


def _cells(row: Object, field: str, name: str) -> Object:
    """Returns a field under its new name. An object is in a row as its parts, such as `Product.Code`."""
    if field in row:
        return {name: row[field]}
    parts = {}
    for key, value in row.items():
        if key.startswith(f"{field}."):
            parts[name + key.removeprefix(field)] = value
    return parts or {name: None}


def _field(node: tree.Expression, row: str) -> str:
    match node:
        case tree.Member(tree.Name(owner), name) if owner == row:
            return name
    raise _refused(f"`{clip(str(node), 80)}` is not a plain field of {row}")


def _refused(reason: str) -> ToolError:
    return ToolError(
        "invalid_argument",
        f"select_expression cannot be applied: {reason}. The API's Select parameter does not work, so fields are "
        "picked from the returned rows, in one of these forms: x => new { x.A, B = x.C }, x => x.A or x => x. "
        "To compute a value, put a .Select(…) in `expression` instead.",
    )
