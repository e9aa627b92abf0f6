"""Tool arguments: their flat schema, and the forms in which clients really send them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Numeral, Object, clip, compact, loads, loads_or_text
from wmsdiag.base.validation import Invalid, Location, Model, validate

ENVELOPES = ("arguments", "params", "data")
_LAST = ("limit", "offset", "profile")
# The list of tools must stay small, and the error for a value out of bounds names the bound.
_NOISE = (
    "title",
    "$defs",
    "minLength",
    "maxLength",
    "minimum",
    "maxItems",
    "minItems",
    "maxProperties",
    "minProperties",
)
# What clients send for nothing, where they send every value as text.
_SPELT_EMPTY = ("null", "[]", "{}")

MAX_PAGE = 1000
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE, description="Page size.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="next_offset.")]


def _pairs_in(value: Any) -> Any:
    """Reads `A=x,B=y`, which is easier to type in a shell than JSON. A lone `A` is `A=A`."""
    if not isinstance(value, str):
        return value
    pairs = {}
    for pair in filter(str.strip, value.split(",")):
        name, _, meaning = map(str.strip, pair.partition("="))
        if name in pairs:
            raise ValueError(f"{name!r} is given twice")
        pairs[name] = meaning or name
    return pairs


Pairs = Annotated[dict[str, str], BeforeValidator(_pairs_in)]


class Arguments(Model):
    """The base of every tool's arguments."""


class TenantArguments(Arguments):
    """The arguments of a tool that reaches a tenant or its logs."""

    profile: str | None = Field(None, description="Default: active.")


class PageArguments(Arguments):
    """The arguments of a tool that returns one page of a list."""

    limit: Limit = 50
    offset: Offset = 0


class ListArguments(PageArguments, TenantArguments):
    """The arguments of a tool that returns one page of a list from a tenant."""


A = TypeVar("A", bound=Arguments)


def flat_schema(model: type[Arguments]) -> Object:
    """Builds a model's JSON schema without `$ref`, nullable `anyOf` or `default`.

    The first two make some clients send everything as strings. The last has made a client require the argument, so a
    default is stated in the description.
    """
    schema = model.model_json_schema()

    def flatten(node: Object) -> Object:
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]] | {"description": node.get("description")}
        if "anyOf" in node:
            (only,) = (option for option in node["anyOf"] if option != {"type": "null"})
            node = flatten(only) | {key: value for key, value in node.items() if key != "anyOf"}
        node = {key: value for key, value in node.items() if key not in _NOISE and value not in (None, [])}
        # A default of 0 or false goes without saying.
        if default := node.pop("default", None):
            node["description"] = f"{node['description']} Default: {compact(default)}."
        if "properties" in node:
            names = sorted(node["properties"], key=lambda name: _LAST.index(name) if name in _LAST else -1)
            names.sort(key=lambda name: name not in node.get("required", ()))
            node["properties"] = {name: flatten(node["properties"][name]) for name in names}
            node["properties"].get("offset", {}).pop("maximum", None)
        if "items" in node:
            node["items"] = flatten(node["items"])
        return node

    # A model's docstring is not for clients.
    return flatten(schema | {"description": None})


def parse(model: type[A], schema: Object, given: Mapping[str, Any], *, writes: bool) -> A:
    try:
        return validate(model, normalised(schema, given, writes=writes), noun="parameter")
    except Invalid as invalid:
        code = "unknown_parameter" if invalid.unknown else "invalid_argument"
        raise ToolError(code, str(invalid), invalid.suggestions, invalid.valid) from None


def warn_of_dropped_query(schema: Object, given: Mapping[str, Any]) -> None:
    """Tells a caller who may have meant the very text that an optional query such as "null" was not applied."""
    query = unwrapped(given).get("query")
    if not isinstance(query, str) or query.strip() not in _SPELT_EMPTY or "query" in schema.get("required", ()):
        return
    text = f'The query "{query.strip()}" was taken as not given.'
    if query.strip() == "null":
        text += ' To look for that word, give "NULL", as case is ignored.'
    current_call.get().warn("null_query", text)


def normalised(schema: Object, given: Mapping[str, Any], *, writes: bool) -> Object:
    """Unwraps the arguments, coerces them to the schema's types, and drops the optional ones that are empty.

    A write must say exactly what it means, so its arguments are not unwrapped.
    """
    if not writes:
        given = unwrapped(given)
    coerced: Object = _coerce(schema, dict(given), ())
    return coerced


def unwrapped(given: Mapping[str, Any]) -> Mapping[str, Any]:
    if len(given) != 1:
        return given
    [(key, inner)] = given.items()
    if key not in ENVELOPES:
        return given
    if isinstance(inner, str):
        inner = loads_or_text(inner)
    return inner if isinstance(inner, dict) else given


def _coerce(schema: Object, value: Any, location: Location) -> Any:
    """Converts a value to the schema's type where that is unambiguous. The rest is left for validation to refuse."""
    wanted = schema.get("type")
    if wanted == "string":
        return _as_text(schema, value)
    if isinstance(value, str) and wanted:
        value = _from_text(wanted, value.strip(), location)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if wanted == "array" and value is not None:
        if isinstance(value, list):
            items = value
        elif isinstance(value, str):
            # Lists of text are lists of field names, which hold no comma.
            items = re.split(r"\s*,\s*", value)
        else:
            items = [value]
        return [_coerce(schema["items"], item, (*location, index)) for index, item in enumerate(items)]
    if "properties" in schema and isinstance(value, dict):
        return _members(schema, value, location)
    return value


def _as_text(schema: Object, value: Any) -> Any:
    if isinstance(value, Numeral):
        return value.spelling
    if isinstance(value, str) and "enum" in schema:
        return next((option for option in schema["enum"] if option.lower() == value.lower()), value)
    return str(value) if type(value) is int else value


def _from_text(wanted: str, text: str, location: Location) -> Any:
    if wanted in ("integer", "number", "boolean"):
        return loads_or_text(text.lower())
    if text == "null":
        return None
    if not text.startswith(("[", "{")):
        return text
    try:
        return loads(text)
    except ValueError as error:
        raise Invalid(location, f"{clip(text, 80)!r} starts like JSON but is not ({error}).") from None


def _members(schema: Object, given: Object, location: Location) -> Object:
    known = schema["properties"]
    required = schema.get("required", ())
    members = {key: _coerce(known.get(key, {}), value, (*location, key)) for key, value in given.items()}
    # A filter's value has no type of its own: only `in` shows that a text is a list.
    text = members.get("value")
    if members.get("op") == "in" and isinstance(text, str) and text.lstrip().startswith("["):
        members["value"] = _from_text("array", text.strip(), (*location, "value"))
    for key in known:
        if key in members and key not in required and _is_empty(known[key], members[key]):
            del members[key]
    return members


def _is_empty(schema: Object, value: Any) -> bool:
    """Returns True if a value is one of the ways in which clients say nothing, such as "", "null", [] or [{}]."""
    if isinstance(value, str):
        return value.strip() in ("", *_SPELT_EMPTY)
    if isinstance(value, list):
        return all("items" in schema and _is_empty(schema["items"], item) for item in value)
    if isinstance(value, dict):
        # In an object of any shape, such as what a result is expected to hold, an empty member says something.
        known = schema.get("properties", {})
        return all(key in known and _is_empty(known[key], member) for key, member in value.items())
    return value is None
