"""Finds rows that do not meet the conditions of their own query, whatever the database's collation."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import datetime
from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.engine import evaluate, tables
from wmsdiag.engine.collation import ORDINAL, USUAL_COLLATIONS, Collation
from wmsdiag.engine.faults import QueryError
from wmsdiag.engine.tables import SqlTable
from wmsdiag.linq import dates, subset, tree
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.recording.contents import call_apart
from wmsdiag.recording.queries import Term

_PLACE = "PlaceInTheReply"
_SEARCHES = ("Contains", "StartsWith", "EndsWith")
# Every database agrees on these. Arithmetic, the order of text and the clock are each its own.
_SURE_METHODS = (*_SEARCHES, "ToLower", "ToUpper", "ToString")
_SURE_OPERATORS = subset.COMPARISONS | {"&&", "||"}
# The strictest and the most lenient rules for text. Whatever a database lets through, one of them does.
_EXTREMES = (ORDINAL, USUAL_COLLATIONS[0])
# A database may round a time, and a serializer may show it in another zone than it is stored in.
_ROUNDING = 60 * dates.TICKS_PER_SECOND
_ANY_ZONE = 14 * 60 * dates.TICKS_PER_MINUTE


def count_failing(condition: Term, rows: Sequence[Object], fields: dict[str, Field]) -> int:
    """Counts the rows that no database would let through the condition. What cannot be judged counts as passing."""
    names = condition.fields
    if not names or not fields.keys() >= set(names) or not _means_the_same_everywhere(condition):
        return 0
    columns = [fields[name] for name in names]
    candidates = []
    for place, row in enumerate(rows):
        # A serializer may hide a field, and databases differ on which letters beyond ASCII are equal.
        if all(name in row and str(row[name]).isascii() for name in names):
            for direction in (0, -1, 1):
                cells = {each.name: _shifted(row[each.name], each, direction) for each in columns}
                candidates.append({**cells, _PLACE: place})
    failing = {each[_PLACE] for each in candidates}
    for collation in _EXTREMES:
        if failing:
            failing &= _failing_under(collation, condition, columns, candidates)
    return len(failing)


def _failing_under(collation: Collation, condition: Term, columns: list[Field], rows: list[Object]) -> set[int]:
    table = SqlTable("Rows", "t0", (*columns, Field(_PLACE, "Int32", required=True)), collation=collation)
    expression = f"Context.Rows.Where({condition}).Select(x => x.{_PLACE})"
    with call_apart() as call, closing(tables.connect(None, read_only=False)) as connection:
        tables.create(connection, table)
        tables.insert(connection, table, rows)
        try:
            passing = evaluate.rows(connection, {"Row": table}, expression, slice(0, None), datetime.min)
        except QueryError:
            return set()
    if call.warnings:
        return set()
    return {row[_PLACE] for row in rows}.difference(passing)


def _means_the_same_everywhere(condition: Term) -> bool:
    for node in condition.body.walk():
        match node:
            case tree.MethodCall(_, method, arguments) if method in _SEARCHES:
                # Some providers hand these to LIKE unescaped.
                if any(re.search(r"[%_\[]", str(each)) for each in arguments):
                    return False
            case tree.MethodCall(_, method) if method not in _SURE_METHODS:
                return False
            case tree.Binary(_, operator) if operator not in _SURE_OPERATORS:
                return False
            case tree.Binary(tree.MethodCall(_, "ToString"), _, tree.Text(text)) if text.lstrip("-").isdigit():
                # A provider may turn an enumeration into the text of its number, where the row shows its name.
                return False
            case tree.Member(_, name) if not condition.field_in(node) and name not in ("Value", "HasValue", "Utc"):
                return False
            case tree.Text(text) if not (text and text.isascii()):
                return False
    return True


def _shifted(value: Any, field: Field, direction: int) -> Any:
    """Returns a time as early or as late as the database may hold it, and any other value as it is."""
    kind = kind_of(field.data_type)
    if direction and isinstance(value, str) and kind in (Kind.DATE, Kind.MOMENT):
        with suppress(ValueError, OverflowError):
            moment = dates.parse(value)
            slack = _ANY_ZONE if kind is Kind.DATE and moment.offset is not None else _ROUNDING
            text = dates.time_text(moment.ticks + direction * slack)
            return text if moment.offset is None else text + dates.offset_text(moment.offset)
    return value
