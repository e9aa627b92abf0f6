"""Reads a table that sets what a call gave against what it should have given, field by field."""

import re
from dataclasses import dataclass

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.results import OUR_KEYS
from wmsdiag.incidents.prose.words import fold

_FIELD = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
_FIELD_HEADER = re.compile(r"(?:field|column|property|champ|colonne|propriete|campo|columna|propiedad)s?")
_THE_TOOL = re.compile(r"\b(?:mcp|api|tool|outil|herramienta)\b")
_THE_SCREEN = re.compile(r"\b(?:ui|screen|ecran|ihm|pantalla|sql|database|base de d\w+|correct[oe]?)\b")
_THE_TRUTH = re.compile(r"\b(?:actual|real|reel(?:le)?)\b")
_NO_VALUE = "-\u2013\u2014 "


@dataclass(frozen=True)
class Comparison:
    """The two sides as results, each with the fields that differ, after the first if that names the row."""

    observed: Object
    expected: Object


def comparison_in(table: list[list[str]]) -> Comparison | None:
    """Reads `Field | Returned | Expected`, or the same with a column for each field. The first row is the header."""
    if _FIELD_HEADER.fullmatch(fold(table[0][0])):
        table = [list(column) for column in zip(*table, strict=True)]
    fields = table[0][1:]
    sides = _sides_of([row[0] for row in table[1:]])
    observed = [row[1:] for row, side in zip(table[1:], sides, strict=True) if side == "observed"]
    expected = [row[1:] for row, side in zip(table[1:], sides, strict=True) if side == "expected"]
    are_fields = all(_FIELD.fullmatch(field) and not words.VALUE_COLUMN.fullmatch(fold(field)) for field in fields)
    if not are_fields or len(observed) != 1 or len(expected) != 1:
        return None
    gave: Object = {}
    wanted: Object = {}
    for field, one, other in zip(fields, observed[0], expected[0], strict=True):
        names_the_row = field == fields[0] and field not in OUR_KEYS
        if (one != other or names_the_row) and one.strip(_NO_VALUE):
            gave[field] = jsontext.loads_or_text(one)
            wanted[field] = jsontext.loads_or_text(other)
    if gave == wanted:
        return Comparison({}, {})
    return Comparison(_as_result(gave), _as_result(wanted))


def _sides_of(names: list[str]) -> list[words.Role | None]:
    """Beside "Returned", "Actual" is what is true in the warehouse."""
    sides = [_side_of(name) for name in names]
    if sides.count("observed") == 2 and "expected" not in sides:
        return ["expected" if _THE_TRUTH.search(fold(name)) else side for name, side in zip(names, sides, strict=True)]
    return sides


def _side_of(name: str) -> words.Role | None:
    role = words.role_of(name)
    if role == "expected" or _THE_SCREEN.search(fold(name)):
        return "expected"
    return "observed" if role == "observed" or _THE_TOOL.search(fold(name)) else None


def _as_result(values: Object) -> Object:
    return values if values.keys() <= OUR_KEYS else {"items": [values]}
