"""Finds what keeps a subset from ever matching, such as a misspelt key.

That a subset does not match is good news in a `symptom` and in `items.none`. So there, it must be able to match.
"""

from typing import Any

from wmsdiag.base.jsontext import compact, type_name
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.harness.subsets import BOUNDS, as_numbers, is_comparison

# A result leaves these out when it has nothing to say in them.
_OPTIONAL_KEYS = ("truncated", "next_offset", "hint", "note", "warnings")


def misfit(stated: Any, values: list[Any], place: str) -> str | None:
    """Says why `stated` would match none of these values whatever their data, or returns None if it could."""
    values = [each for each in values if each is not None]
    if stated is None or not values:
        return None
    if is_comparison(stated) and not any(isinstance(each, dict) and stated.keys() <= each.keys() for each in values):
        for name, operand in stated.items():
            if name in BOUNDS and not any(_can_be_compared(operand, each) for each in values):
                return f"{place} is of type {type_name(values[0])}, which cannot be compared with {compact(operand)}."
        return None
    alike = [each for each in values if _has_type_of(stated, each)]
    if not alike:
        return f"{place} is of type {type_name(values[0])}, so it is never {compact(stated)}."
    if isinstance(stated, dict):
        return _of_members(stated, alike, place)
    if isinstance(stated, list):
        items = [item for each in alike for item in each]
        for item in stated:
            if reason := misfit(item, items, f"{place}[]"):
                return reason
    return None


def _of_members(stated: dict[str, Any], objects: list[dict[str, Any]], place: str) -> str | None:
    keys = {key for each in objects for key in each}
    for key, member in stated.items():
        if key not in keys and key not in _OPTIONAL_KEYS:
            return f"{place} has no key {key}.{did_you_mean(closest(key, keys))}"
        if reason := misfit(member, [each.get(key) for each in objects], f"{place}.{key}"):
            return reason
    return None


def _has_type_of(stated: Any, value: Any) -> bool:
    # A code such as 1042 is typed without quotes.
    return type_name(stated) == type_name(value) or (type_name(stated), type_name(value)) == ("number", "string")


def _can_be_compared(operand: Any, value: Any) -> bool:
    return isinstance(value, str) or as_numbers([value, operand]) is not None
