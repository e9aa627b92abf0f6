"""Reads and writes JSON so that it means the same to every reader."""

import json
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, Self

Object = dict[str, Any]

# The largest integer that JavaScript holds exactly.
_MAX_SAFE_INTEGER = 2**53 - 1
_MAX_DEPTH = 64
_SURROGATE = re.compile("[\ud800-\udfff]")
# What JSON leaves unescaped, though it can steer a terminal, reorder a line or hide text.
_INVISIBLE = re.compile("[\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")


class Numeral(float):
    """A fraction that remembers its spelling, in case it turns out to be text, like the lot `1.10`."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        numeral = super().__new__(cls, spelling)
        numeral.spelling = str(spelling)
        return numeral


def fraction(spelling: str) -> Numeral | str:
    """Parses a fraction, or keeps its text where a float would lose digits, as with a .NET decimal."""
    number = Numeral(spelling)
    # A float keeps any 15 digits, and the exact test is slow.
    if len(spelling) <= 15 and "e" not in spelling.lower():
        return number
    if math.isfinite(number) and Decimal(repr(number)) == Decimal(spelling):
        return number
    return spelling


def loads(text: str | bytes, object_hook: Callable[[Object], Any] | None = None) -> Any:
    """Parses JSON without losing digits. Raises ValueError for anything that is not JSON."""
    try:
        return json.loads(text, parse_float=fraction, parse_constant=str, object_hook=object_hook)
    except (RecursionError, ArithmeticError):
        raise ValueError("nested too deeply or out of range") from None


def loads_or_text(text: str) -> Any:
    try:
        return loads(text)
    except ValueError:
        return text


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pretty(value: Any, *, sort_keys: bool = False) -> str:
    """Indented JSON, for people to read."""
    return visible(json.dumps(value, ensure_ascii=False, indent=2, sort_keys=sort_keys)) + "\n"


def visible(text: str) -> str:
    """The same JSON, with control, invisible and direction-changing characters as escapes."""
    return _INVISIBLE.sub(lambda found: json.dumps(found[0])[1:-1], text)


def loads_as_spelt(text: str) -> Any:
    """Reads JSON so that `edit` can write each number as it came. Raises ValueError if it is not JSON."""
    try:
        return json.loads(text, parse_float=Numeral, parse_constant=Numeral)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def with_part(whole: Any, part: Any, new: Any) -> Any:
    """A copy of an object in which `new` stands for `part`, which is the very list or object found in it."""
    if whole is part:
        return new
    if isinstance(whole, dict):
        return {key: with_part(member, part, new) for key, member in whole.items()}
    return whole


def edit(text: str, change: Callable[[Any], Any]) -> str:
    """Changes the value of a JSON text, and keeps each number as it was spelt. Raises ValueError if it is not JSON."""
    document = loads_as_spelt(text)
    try:
        changed = change(document)
        return text if changed == document else as_spelt(changed)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def as_spelt(value: Any) -> str:
    """Compact JSON, with each number as it was spelt when it was read."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{compact(key)}:{as_spelt(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_spelt, value)) + "]"
    return value.spelling if isinstance(value, Numeral) else compact(value)


def strings(value: Any) -> list[str]:
    """Every string in a value, its keys aside."""
    found: list[str] = []
    map_strings(value, found.append)
    return found


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(member, change) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [map_leaves(member, change) for member in value]
    return change(value)


def map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    return map_leaves(value, lambda leaf: change(leaf) if isinstance(leaf, str) else leaf)


def portable(value: Any, depth: int = 0) -> Any:
    """Rewrites a value so that any client can read it.

    It replaces integers that JavaScript would round, text that UTF-8 cannot carry, and nesting too deep to parse.
    """
    if depth > _MAX_DEPTH and isinstance(value, dict | list):
        return portable(compact(value))
    if isinstance(value, dict):
        return {portable(key): portable(member, depth + 1) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [portable(member, depth + 1) for member in value]
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, int):
        return str(value) if abs(value) > _MAX_SAFE_INTEGER else value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    return value


def member(value: Any, key: str, default: Any = None) -> Any:
    """The member of an object, whatever the case of its key."""
    if not isinstance(value, dict):
        return default
    if key in value:
        return value[key]
    wanted = key.lower()
    return next((found for name, found in value.items() if name.lower() == wanted), default)


def type_name(value: Any) -> str:
    for kind, name in ((bool, "boolean"), (int | float, "number"), (str, "string"), (list, "array"), (dict, "object")):
        if isinstance(value, kind):
            return name
    return "null"


def clip(text: str, length: int) -> str:
    """Cuts a text to `length` characters with an ellipsis, for quoting in a message."""
    return text if len(text) <= length else text[: length - 1] + "…"


def printable(text: str) -> str:
    """Spells out control, invisible and direction-changing characters, so that a text reads as what it is."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def walk(value: Any) -> Iterator[Any]:
    """Yields the value and all that it holds, at any depth. The members of each come last first."""
    pending = [value]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, dict | list):
            pending += part.values() if isinstance(part, dict) else part
