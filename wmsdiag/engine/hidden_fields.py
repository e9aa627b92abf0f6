"""Tells whether a query can be answered from stored rows in which some fields are masked or redacted.

Where a real value has its pseudonym in the field, this machine's key masked the rows, and the query asks for that.
"""

import re
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.calls import Gap
from wmsdiag.base.jsontext import clip
from wmsdiag.engine.cells import CODECS
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.field_uses import Dependence, FieldUse, TableField, uses_of
from wmsdiag.engine.tables import SqlTable, indexed_columns
from wmsdiag.linq import build, dates, literal_values, literals, syntax, tree
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.linq.tree import Expression
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM, Pseudonyms, is_pseudonym
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.coverage import HIDDEN_VALUES
from wmsdiag.wms.relations import is_empty

_TIMES = (Kind.DATE, Kind.MOMENT)
# The policy looks for a hidden value in other texts only if it is at least this long.
_LOOKED_FOR = re.compile(r"(?=.*[^\W\d_]).{3,}|.{5,}")
# Letters and digits, as in SO-1042. A mere word or number may also be a part of an address or of a phone.
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])\S{5,}")


def adapted(
    connection: sqlite3.Connection, tables: Mapping[str, SqlTable], root: Expression, deadline: QueryDeadline
) -> tuple[Expression, list[Gap]]:
    """Returns the expression to run, and a gap if its answer depends on values that the rows do not hold."""
    fields = _hidden_fields(tables, root)
    if not fields:
        return root, []
    judge = _UseJudge(connection, tables, uses_of(fields, root), deadline)
    unknown = [use.field for use in judge.uses if not judge.is_exact(use)]
    if judge.pseudonyms:
        root = syntax.parse(str(root.transform(lambda node: judge.pseudonyms.get(node, node))))
    if not unknown:
        return root, []
    listed = clip(", ".join(dict.fromkeys(map(_described, unknown))), 400)
    text = (
        f"The answer depends on real values that were not stored: {listed}. Rows may be missing or out of order, "
        "a count is not the tenant's, and a sum is null. Compare with a pseudonym that a row shows, or ask the tenant."
    )
    return root, [Gap(HIDDEN_VALUES, text)]


def unknown_values(tables: Mapping[str, SqlTable], root: Expression) -> set[int]:
    """Returns the `id` of each node that computes with hidden values. What it made of them would only mislead."""
    fields = _hidden_fields(tables, root)
    if not fields:
        return set()
    return {id(use.computed_in) for use in uses_of(fields, root) if use.computed_in}


def _hidden_fields(tables: Mapping[str, SqlTable], root: Expression) -> list[TableField]:
    read = tree.table_names(root)
    fields = []
    for entity, table in tables.items():
        if table.table_name in read:
            fields += [TableField(entity, table, name) for name in sorted(table.masked | table.redacted)]
    return fields


def _described(field: TableField) -> str:
    verbs = []
    if field.name in field.table.masked:
        verbs.append("masked")
    if field.name in field.table.redacted:
        verbs.append("redacted")
    return f"{field.entity}.{field.name} is {' or '.join(verbs)}"


class _UseJudge:
    """Decides for each use of a hidden field whether the stored rows give the tenant's answer."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        tables: Mapping[str, SqlTable],
        uses: list[FieldUse],
        deadline: QueryDeadline,
    ) -> None:
        self.uses = uses
        # For the literal of a real value, the literal of its pseudonym.
        self.pseudonyms: dict[Expression, Expression] = {}
        self._connection = connection
        self._tables = tables
        self._deadline = deadline
        self._codes: dict[str, bool] = {}

    def is_exact(self, use: FieldUse) -> bool:
        self._deadline.check()
        is_apart = use.field.name in use.field.table.masked_apart
        match use.dependence:
            case Dependence.EQUALS | Dependence.CONTAINS:
                return self._finds_all(use) and not is_apart
            case Dependence.PAIRS:
                # Equal values have equal pseudonyms, but all secrets read alike.
                return not (use.is_altered or is_apart or _is_redacted(use.field))
            case Dependence.ORDER:
                return only_keeps_pages_stable(use)
            case Dependence.BOUND:
                return self._bounds_a_masked_day(use) or _starts_a_page(use)
        return False

    def _finds_all(self, use: FieldUse) -> bool:
        value = _value_of(use.operand)
        if use.operand is None or value is None:
            return False
        # Neither blank text nor the GUID of all zeros is ever hidden.
        if is_empty(value) or _holds_pseudonym(use):
            return True
        is_whole_value = use.dependence is Dependence.EQUALS and not _is_redacted(use.field)
        is_same_value = is_whole_value and not use.is_altered
        # The policy treats a value alike in every row.
        if is_same_value and self._holds(use.field, value):
            return True
        # It also hides a value wherever that is quoted, so a code that shows is not one.
        form = _LOOKED_FOR if is_whole_value else _CODE
        if isinstance(value, str) and form.fullmatch(value) and self._is_stored_code(value):
            return True
        if use.field.name not in use.field.table.masked:
            return False
        pseudonym = Pseudonyms().of(value)
        if pseudonym == value or not self._holds(use.field, pseudonym):
            return False
        self.pseudonyms[use.operand] = tree.verbatim(_literal_like(use.operand, pseudonym))
        return is_same_value

    def _bounds_a_masked_day(self, use: FieldUse) -> bool:
        """A filter on a day is sent as two bounds, and all of a day has its pseudonyms in one day."""
        own = _day_of(use)
        if own is None:
            return False
        for other in self.uses:
            is_opposite = other.field == use.field and {use.operator, other.operator} == {">=", "<"}
            if is_opposite and _day_of(other) in (own - dates.TICKS_PER_DAY, own + dates.TICKS_PER_DAY):
                return True
        return False

    def _holds(self, field: TableField, value: Any) -> bool:
        for column in field.table.columns:
            if column.name == field.name:
                with suppress(ValueError, ArithmeticError):
                    key, _ = CODECS[kind_of(column.data_type)].store(value)
                    return self._has_key(*field.table.cells_of(field.name), key)
        return False

    def _is_stored_code(self, text: str) -> bool:
        """Returns whether the text is a whole value in a column that rows are looked up by, in any table."""
        if text not in self._codes:
            self._codes[text] = any(self._has_code(table, text) for table in self._tables.values())
        return self._codes[text]

    def _has_code(self, table: SqlTable, text: str) -> bool:
        # The names of the indexed columns are the file's, so only those that we would give are used.
        for column in indexed_columns(self._connection, table).intersection(table.parts[0].sql_columns):
            for spelling in {text, text.upper(), text.lower()} - {REDACTED}:
                if self._has_key(table.sql_name, column, spelling):
                    return True
        return False

    def _has_key(self, table: str, column: str, key: Any) -> bool:
        with suppress(UnicodeError):
            found = self._connection.execute(f"SELECT 1 FROM {table} WHERE {column} = ? LIMIT 1", [key])
            return found.fetchone() is not None
        return False


def _is_redacted(field: TableField) -> bool:
    return field.name in field.table.redacted


def _value_of(node: Expression | None) -> Any:
    """Returns the value of a literal as a row would hold it, or None for anything else."""
    match node:
        case tree.Text(text) | tree.MethodCall(tree.Name("Guid"), "Parse", [tree.Text(text)]):
            return text
        case tree.MethodCall(tree.Text(text), "ToLower", []):
            return text.lower()
        case tree.MethodCall(tree.Text(text), "ToUpper", []):
            return text.upper()
        case tree.Member(tree.Name("string" | "String"), "Empty"):
            return ""
        case None:
            return None
    literal = literal_values.read(node)
    if literal is None:
        return None
    kind, value = literal
    if value is None or kind is Kind.GUID or kind in _TIMES:
        return value
    return jsontext.loads_as_spelt(value)


def _literal_like(node: Expression, value: Any) -> str:
    """Writes a value as a literal of the same type as the node."""
    kind = Kind.TEXT
    if literal := literal_values.read(node):
        kind = literal[0]
    elif isinstance(node, tree.MethodCall) and node.method == "Parse":
        kind = Kind.GUID
    return literals.literal(Field("value"), kind, value)


def _is_time(node: Expression | None) -> bool:
    if node is None:
        return False
    literal = literal_values.read(node)
    return literal is not None and literal[0] in _TIMES


def _holds_pseudonym(use: FieldUse) -> bool:
    value = _value_of(use.operand)
    if _is_time(use.operand):
        return is_pseudonym(value)
    return bool(UNMISTAKABLE_PSEUDONYM.search(str(value).lower()))


def _day_of(use: FieldUse) -> int | None:
    """Returns the ticks of the midnight that the field is compared with, if that is a pseudonym."""
    if not (_is_time(use.operand) and _holds_pseudonym(use)):
        return None
    ticks = dates.parse(_value_of(use.operand)).ticks
    return None if ticks % dates.TICKS_PER_DAY else ticks


def _key_names(field: TableField) -> list[str]:
    return [each.name for each in build.key_of(Table(field.table.table_name, field.table.columns))]


def only_keeps_pages_stable(use: FieldUse) -> bool:
    """Every list is ordered by its key, or else by all its fields. Any order serves for that."""
    if key := _key_names(use.field):
        return use.field.name in key and not use.operator.endswith("Descending")
    sortable = build.sortable_fields(Table(use.field.table.table_name, use.field.table.columns))
    is_first = [each.name for each in sortable[:1]] == [use.field.name]
    return use.operator == "ThenBy" or (use.operator == "OrderBy" and is_first)


def _starts_a_page(use: FieldUse) -> bool:
    """A table is read whole by asking for the rows that follow the last key."""
    return use.field.name in _key_names(use.field) and _holds_pseudonym(use)
