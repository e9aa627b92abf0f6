"""Says why an answer's rows could seem to show a bug that is gone, or to lack one that is there."""

from typing import Any

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.harness.expectations import Items
from wmsdiag.harness.subsets import as_numbers, as_times, is_comparison, matches
from wmsdiag.incidents.prose.words import fold
from wmsdiag.linq.build import order_term
from wmsdiag.privacy.pseudonyms import holds_hidden_value

_AS_IS = "Write the value as the answer has it."
_MORE_ROWS = "Give it arguments that find the rows with the bug."


def of_rule(rule: Items, items: list[Object]) -> str | None:
    order = [term[0] for term in map(order_term, rule.sorted_by) if term]
    keys = {compact([item.get(field) for field in order]) for item in items}
    if not items or (rule.unique and len(items) == 1) or (order and len(keys) == 1):
        return f"gave too few different items to check. {_MORE_ROWS}"
    for field in (*order, *rule.unique):
        if any(holds_hidden_value(item.get(field)) for item in items):
            return f"has hidden values in `{field}`, so its recording cannot show how they compare."
    for field, stated in (rule.every or {}).items():
        differing = [item.get(field) for item in items if not matches(stated, item.get(field))]
        if differing and all(_may_be_equal(stated, value) for value in differing):
            return (
                f"has {compact(differing[0])} in `{field}`, which the tenant may take for {compact(stated)}. {_AS_IS}"
            )
    return None


def of_quoted_rows(rows: list[Object], items: list[Any]) -> str | None:
    """For rows that a report quotes as wrong, and that are not among the items."""
    items = [item for item in items if isinstance(item, dict)]
    for row in rows:
        same_row = items
        if len(row) > 1:
            # The first field of a quoted row names it.
            name = dict([next(iter(row.items()))])
            same_row = [item for item in items if matches(name, item)]
            if not same_row:
                return f"gave no row with {compact(name)}, which the report quotes. {_MORE_ROWS}"
        for field, stated in row.items():
            values = [item[field] for item in same_row if item.get(field) is not None]
            if values and all(_is_of_another_kind(stated, value) and not matches(stated, value) for value in values):
                return f"has {compact(values[0])} in `{field}`, and the report {compact(stated)}. {_AS_IS}"
    return None


def _may_be_equal(stated: Any, value: Any) -> bool:
    """A database may ignore case, accents and trailing spaces, and takes a number or a date in several forms."""
    if value is None or stated is None or is_comparison(stated):
        return False
    if pair := as_numbers([stated, value]) or as_times([stated, value]):
        # A date without a time stands for its whole day.
        return pair[0] == pair[1] or str(value).startswith(f"{stated}T")
    return _is_of_another_kind(stated, value) or fold(str(stated)).rstrip() == fold(str(value)).rstrip()


def _is_of_another_kind(stated: Any, value: Any) -> bool:
    """True for "yes" and true, or for "24/08/2026" and an ISO date: one may be a way to write the other."""
    if stated is None or isinstance(stated, dict | list):
        return False
    return _kind(stated) != _kind(value)


def _kind(value: Any) -> str:
    if isinstance(value, bool):
        return "flag"
    if isinstance(value, int | float):
        return "number"
    return "time" if "T" in str(value) and as_times([value]) else "text"
