"""Holds a result's items to `expect.items`."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import Any

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.harness.expectations import Items
from wmsdiag.harness.misfits import misfit
from wmsdiag.harness.subsets import as_numbers, as_times, is_comparison, matches, opposite
from wmsdiag.harness.unmet import Unmet, shown
from wmsdiag.linq.build import order_term

_ITEMS = "result.items[]"


def unmet(stated: Items, result: Object) -> Iterator[Unmet]:
    items = result.get("items")
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        what = "The result has no list of items."
        yield Unmet(what, "result.items", f"keys: {', '.join(result)}", is_of_shape=True, misfit=what)
        return
    if not items:
        # Whatever is said of every item is true of none, so it would pass on the worst answer of all.
        if stated.every is not None or stated.first is not None:
            yield Unmet("The result has no item.", "at least one", "[]", {"result": {"items": []}})
        return
    order = dict(filter(None, map(order_term, stated.sorted_by)))
    named = [*order, *stated.unique]
    for subset in (stated.every, stated.none, stated.first):
        if subset and not is_comparison(subset):
            named += subset
    if absent := list(_absent_fields(named, items)):
        yield from absent
        return
    if stated.every is not None:
        yield from _every(stated.every, items)
    if stated.none is not None:
        yield from _none(stated.none, items)
    if stated.first is not None and not matches(stated.first, items[0]):
        symptom = {"items": {"first": opposite(stated.first, items[0])}}
        actual = shown(_part(items[0], stated.first))
        reason = misfit(stated.first, items, _ITEMS)
        yield Unmet("The first item differs.", compact(stated.first), actual, symptom, misfit=reason)
    if order:
        yield from _sorted_by(order, items)
    if stated.unique:
        yield from _unique(stated.unique, items)


def _absent_fields(named: list[str], items: list[Object]) -> Iterator[Unmet]:
    """A misspelt field would meet `none` and `sorted_by` whatever the items are."""
    fields = list(dict.fromkeys(field for item in items for field in item))
    for field in dict.fromkeys(named):
        if field not in fields:
            what = f"No item has the field {field}.{did_you_mean(closest(field, fields))}"
            symptom = {"not_contains": [f"{compact(field)}:"]}
            yield Unmet(what, field, shown(fields), symptom, is_of_shape=True, misfit=what)


def _every(subset: Object, items: list[Object]) -> Iterator[Unmet]:
    wrong = [(number, item) for number, item in enumerate(items, start=1) if not matches(subset, item)]
    if wrong:
        number, item = wrong[0]
        symptom = _among_items(opposite(subset, item))
        what = f"{len(wrong)} of {len(items)} items do not match `every`."
        actual = f"item {number}: {shown(_part(item, subset))}"
        yield Unmet(what, compact(subset), actual, symptom, misfit=misfit(subset, items, _ITEMS))


def _none(subset: Object, items: list[Object]) -> Iterator[Unmet]:
    wrong = [(number, item) for number, item in enumerate(items, start=1) if matches(subset, item)]
    if wrong:
        number, item = wrong[0]
        what = f"{len(wrong)} of {len(items)} items match `none`."
        yield Unmet(what, f"no {compact(subset)}", f"item {number}: {shown(item)}", _among_items(subset))
    elif reason := misfit(subset, items, _ITEMS):
        actual = f"item 1: {shown(_part(items[0], subset))}"
        yield Unmet(f"No item could match `none`: {reason}", compact(subset), actual, is_of_shape=True, misfit=reason)


def _sorted_by(order: dict[str, bool], items: list[Object]) -> Iterator[Unmet]:
    """Databases differ on the case of text and the place of nulls, so any one such convention will do."""
    breaks = set()
    for ignores_case, nulls_last in product((False, True), repeat=2):
        columns = [_sort_keys([item.get(field) for item in items], ignores_case, nulls_last) for field in order]
        index = _first_out_of_order(list(zip(*columns, strict=True)), list(order.values()))
        if index is None:
            return
        breaks.add(index)
    # These items, in this order, are sorted under no convention.
    witnesses = [_part(items[index], order) for index in sorted(breaks | {index + 1 for index in breaks})]
    furthest = max(breaks)
    pair = [_part(item, order) for item in items[furthest : furthest + 2]]
    expected = ", ".join(f"{field} desc" if is_descending else field for field, is_descending in order.items())
    actual = f"item {furthest + 1}: {shown(pair[0])}, then item {furthest + 2}: {shown(pair[1])}"
    yield Unmet("The items are out of order.", f"sorted by {expected}", actual, _among_items(*witnesses))


def _sort_keys(column: list[Any], ignores_case: bool, nulls_last: bool) -> list[tuple[bool, Any]]:
    present = [value for value in column if value is not None]
    comparable: list[Any] | None = as_numbers(present) or as_times(present)
    if comparable is None:
        comparable = [value if isinstance(value, str) else compact(value) for value in present]
        if ignores_case:
            comparable = [text.casefold() for text in comparable]
    remaining = iter(comparable)
    return [(nulls_last, 0) if value is None else (not nulls_last, next(remaining)) for value in column]


def _first_out_of_order(rows: list[tuple[Any, ...]], descending: list[bool]) -> int | None:
    for index, (row, following) in enumerate(pairwise(rows)):
        for key, next_key, is_descending in zip(row, following, descending, strict=True):
            if key != next_key:
                if (key < next_key) == is_descending:
                    return index
                break
    return None


def _unique(fields: list[str], items: list[Object]) -> Iterator[Unmet]:
    numbers: dict[str, int] = {}
    for number, item in enumerate(items, start=1):
        earlier = numbers.setdefault(compact([item.get(field) for field in fields]), number)
        if earlier != number:
            found = _part(item, fields)
            actual = f"items {earlier} and {number}: {shown(found)}"
            yield Unmet(
                "The items have a duplicate.", f"unique {', '.join(fields)}", actual, _among_items(found, found)
            )
            return


def _part(item: Object, fields: Iterable[str]) -> Object:
    return {field: item[field] for field in fields if field in item} or item


def _among_items(*subsets: Object) -> Object:
    return {"result": {"items": list(subsets)}}
