"""Writes the SQL by which terms compare and sort under a collation.

Where that is not their own key, a table has the sort key of each text or GUID in a column of its own, so that SQLite
compares it at full speed and can index it. Python computes it only for other values, such as literals.
"""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from wmsdiag.engine.collation import Collation
from wmsdiag.engine.csharp.types import GUID, LONG, STRING
from wmsdiag.engine.sql.fragments import Sql, all_of, equality, sql, when
from wmsdiag.engine.sql.terms import Record, SortKey, Term, TextForms, Untranslatable, Value


class SqlCollation:
    """A collation on one connection."""

    def __init__(self, connection: sqlite3.Connection, collation: Collation) -> None:
        self._collation = collation
        functions = {
            "equality_key": collation.equality_key(),
            "contains_key": collation.search_key("Contains"),
            "starts_with_key": collation.search_key("StartsWith"),
            "sort_key": collation.sort_key(),
            "guid_key": collation.guid_key(),
        }
        for name, function in functions.items():
            # SQLite calls a deterministic function only once for a literal.
            connection.create_function(name, 1, partial(_of_text, function), deterministic=True)

    def ordered(self, term: Term) -> Sql:
        """Returns the key by which a term sorts."""
        if term.type.plain == GUID and self._collation.guid_order != "text":
            return term.sort_key or _called("guid_key", term.key)
        if term.type == STRING and not self._collation.sorts_by_code_point:
            return term.sort_key or _called("sort_key", term.key)
        return term.key

    def sort_key(self, term: Term, *, is_descending: bool) -> SortKey:
        nulls_last = self._collation.puts_nulls_last(is_descending=is_descending)
        # SQLite takes null for the least value.
        is_null_greatest = term.type.takes_null and nulls_last != is_descending
        return SortKey(self.ordered(term.stored), is_descending, is_null_greatest)

    def matched(self, *terms: Term) -> list[Sql]:
        """Returns a key for each term. Two keys are equal exactly when their values are."""
        if not self.blurs(*terms):
            return [term.key for term in terms]
        if self._collation.ignores_case:
            terms = tuple(term.recased or term for term in terms)
        if any(term.sort_key for term in terms):
            return [self.ordered(term) for term in terms]
        return [self._equality_key(term.text_forms) for term in terms]

    def blurs(self, *terms: Term) -> bool:
        """Returns whether terms of this type can be equal though their keys differ."""
        return not self._collation.tells_all_texts_apart and any(term.type == STRING for term in terms)

    def searched(self, method: str, term: Term) -> Sql:
        """Returns a text without the differences that a method such as `Contains` ignores."""
        ignores_case = self._collation.ignores_case_in(method)
        if not ignores_case and not self._collation.search_ignores_accents:
            return term.key
        if ignores_case:
            term = term.recased or term
        function = "starts_with_key" if method in ("StartsWith", "EndsWith") else "contains_key"
        text = term.text_forms
        native = sql("lower({})", text.if_ascii) if ignores_case else text.if_ascii
        return when(text.test, native, _called(function, text.otherwise))

    def group_keys(self, value: Value) -> list[Sql]:
        """Returns the keys that are all equal for two values exactly when they fall in one group."""
        return [self.matched(term)[0] for term in _terms_of(value)]

    def are_equal(self, one: Value, other: Value) -> Sql:
        """Writes .NET's Equals, for which null equals null."""
        return all_of([equality(left, "IS", right) for left, right in self.paired_keys(one, other)])

    def paired_keys(self, one: Value, other: Value) -> list[list[Sql]]:
        """Returns the pairs of keys that are all equal exactly when two values are."""
        return [self.matched(*pair) for pair in zip(_terms_of(one), _terms_of(other), strict=True)]

    def can_look_up(self, value: Value) -> bool:
        """Returns whether SQLite could index the keys by which this value is matched."""
        return all(term.sort_key or not self.blurs(term) for term in _terms_of(value))

    def _equality_key(self, text: TextForms) -> Sql:
        native = text.if_ascii
        if self._collation.ignores_trailing_spaces:
            native = sql("rtrim({})", native)
        if self._collation.ignores_case:
            native = sql("lower({})", native)
        return when(text.test, native, _called("equality_key", text.otherwise))


def _of_text(function: Callable[[str], str], value: Any) -> Any:
    """Applies a function to a text. Null and a misfit stay as they are."""
    return function(value) if type(value) is str else value


def _called(function: str, key: Sql) -> Sql:
    return replace(sql(f"{function}({{}})", key), may_fail=True)


def _terms_of(value: Value) -> list[Term]:
    """Returns the terms that are all equal for two values exactly when .NET's Equals is true."""
    if isinstance(value, Term):
        return [value]
    if not isinstance(value, Record) or not value.members:
        raise Untranslatable
    if value.source:
        return [Term(LONG, value.cells[-1])]
    if value.exists:
        raise Untranslatable
    found = []
    for member in value.members.values():
        found += _terms_of(member)
    return found
