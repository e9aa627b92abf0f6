"""Builds the queries for the values of a text field that are near to one which no row has."""

from wmsdiag.linq import build, literals, spellings, text_matches
from wmsdiag.linq.comparisons import comparison, member_of
from wmsdiag.linq.tables import Field, Table


def holding(table: Table, field: Field, text: str) -> str:
    """Selects the values that contain a text, in any case."""
    member = member_of(field)
    wanted = literals.string(text)
    # As in `build.rows_with_code`, a recording must hold only one spelling of the text to mask.
    if text != text.lower():
        wanted += ".ToLower()"
    holds = text_matches.write(f"{member}.ToLower()", "contains", wanted, text)
    return _values(table, field, f"{member} != null && {holds}", "OrderBy")


def alike(table: Table, field: Field, text: str) -> str:
    """Selects the values that differ from a text only in case, spaces, hyphens and zeros."""
    member = member_of(field)
    # The tenant strips the text too, so that a recording holds only one spelling of it.
    is_alike = f"{spellings.skeleton(member)} == {spellings.skeleton(literals.string(text))}"
    return _values(table, field, f"{member} != null && {is_alike}", "OrderBy")


def before(table: Table, field: Field, text: str) -> str:
    """Selects the values that sort before a text, the nearest first."""
    return _values(table, field, comparison(field, "lt", text), "OrderByDescending")


def after(table: Table, field: Field, text: str) -> str:
    """Selects the values that sort after a text, the nearest first."""
    return _values(table, field, comparison(field, "gt", text), "OrderBy")


def _values(table: Table, field: Field, test: str, order: str) -> str:
    member = member_of(field)
    rows = f"{build.source(table.name)}.Where(x => {test})"
    return f"{rows}.Select(x => new {{ {member} }}).Distinct().{order}(x => {member})"
