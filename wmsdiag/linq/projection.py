"""Picks fields from rows on our side. The API's own `Select` parameter only ever gave compile errors."""

from collections.abc import Sequence
from typing import Any

from tree_sitter import Node

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import syntax
from wmsdiag.linq.syntax import identifier, part, text
from wmsdiag.linq.tables import resolve_field

# Pairs of a field and the name it gets, None to keep its own. No pairs: the whole row.
Projection = Sequence[tuple[str, str | None]]


def parse(select_expression: str) -> Projection:
    try:
        function = syntax.parse(select_expression)
    except syntax.CSharpSyntaxError as error:
        raise _refused(str(error)) from None
    parameters = syntax.lambda_parameters(function) if function.type == "lambda_expression" else []
    if len(parameters) != 1:
        raise _refused("it is not a lambda with one parameter")
    row, body = parameters[0], part(function, "body")
    if identifier(body) == row:
        return []
    members = syntax.anonymous_members(body) if body.type == "anonymous_object_creation_expression" else [(None, body)]
    projection = [(_field(value, row), name) for name, value in members]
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
    return [dict(cell for field, name in projection for cell in _cells(row, sources[field], name)) for row in rows]


def _cells(row: Object, field: str, name: str | None) -> list[tuple[str, Any]]:
    """A field under its new name. An object is in a row as its parts, such as `Product.Code`."""
    name = name or field
    if field in row:
        return [(name, row[field])]
    parts = [(name + key.removeprefix(field), value) for key, value in row.items() if key.startswith(f"{field}.")]
    return parts or [(name, None)]


def _field(node: Node, row: str) -> str:
    if node.type != "member_access_expression" or identifier(part(node, "expression")) != row:
        raise _refused(f"`{clip(text(node), 80)}` is not a plain field of {row}")
    return identifier(part(node, "name"))


def _refused(reason: str) -> ToolError:
    return ToolError(
        "invalid_argument",
        f"select_expression cannot be applied: {reason}. The API's Select parameter does not work, so fields are "
        "picked from the returned rows, in one of these forms: x => new { x.A, B = x.C }, x => x.A or x => x. "
        "To compute a value, put a .Select(…) in `expression` instead.",
    )
