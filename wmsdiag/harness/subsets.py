"""Matches a value with the subset of it that a scenario states."""

import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from wmsdiag.base.jsontext import Numeral

# The keys that lead from a value to a part of it.
Path = tuple[str, ...]

BOUNDS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
_COMPARISONS = {*BOUNDS, "ne"}


@dataclass(frozen=True)
class Mismatch:
    """A place at which a value is not what was stated."""

    path: Path
    stated: Any
    # If the path's last key is missing, this is the object that lacks it.
    actual: Any
    is_missing: bool = False


def matches(stated: Any, actual: Any) -> bool:
    return not any(mismatches(stated, actual))


def mismatches(stated: Any, actual: Any, path: Path = ()) -> Iterator[Mismatch]:
    """Finds where `stated` is not a subset of `actual`. A list's items must appear in order, among any others."""
    if is_comparison(stated) and not (isinstance(actual, dict) and stated.keys() <= actual.keys()):
        if not all(_compares(actual, name, operand) for name, operand in stated.items()):
            yield Mismatch(path, stated, actual)
    elif isinstance(stated, dict) and isinstance(actual, dict):
        for key, value in stated.items():
            if key in actual:
                yield from mismatches(value, actual[key], (*path, key))
            else:
                yield Mismatch((*path, key), value, actual, is_missing=True)
    elif stated and isinstance(stated, list) and isinstance(actual, list):
        if first_lacking(stated, actual) is not None:
            yield Mismatch(path, stated, actual)
    elif not _is_same(stated, actual):
        yield Mismatch(path, stated, actual)


def first_lacking(stated: list[Any], actual: list[Any]) -> int | None:
    """The index of the first stated item that does not follow those before it, or None if all do."""
    remaining = iter(actual)
    for index, item in enumerate(stated):
        if not any(matches(item, candidate) for candidate in remaining):
            return index
    return None


def opposite(stated: Any, actual: Any) -> Any:
    """A subset that matches `actual`, which does not match `stated`, and nothing that does."""
    if isinstance(actual, dict) and isinstance(stated, dict) and not is_comparison(stated):
        differing = [key for key in stated if key in actual and not matches(stated[key], actual[key])]
        if differing:
            return {key: opposite(stated[key], actual[key]) for key in differing}
    # The wrong list is a subset of any longer one, so it would still match once the missing item has come.
    if isinstance(actual, dict | list) and actual != []:
        return {"ne": stated}
    return actual


def is_comparison(stated: Any) -> bool:
    """True for an object such as `{gt: 0, le: 9}`."""
    return isinstance(stated, dict) and bool(stated) and stated.keys() <= _COMPARISONS


def as_numbers(values: list[Any]) -> list[Decimal] | None:
    """The values as numbers, if one is a number and the rest are too. A result has very long numbers as text."""
    if all(isinstance(each, str) for each in values) or any(isinstance(each, bool) for each in values):
        return None
    with suppress(InvalidOperation):
        numbers = [Decimal(str(each)) for each in values]
        if all(number.is_finite() for number in numbers):
            return numbers
    return None


def as_times(values: list[Any]) -> list[datetime] | None:
    """The values as times, if all are ISO dates. They are instants only if all have an offset."""
    if not all(isinstance(each, str) and each[4:5] == "-" for each in values):
        return None
    try:
        times = [datetime.fromisoformat(each) for each in values]
    except ValueError:
        return None
    if all(time.tzinfo for time in times):
        return times
    return [time.replace(tzinfo=None) for time in times]


def _compares(actual: Any, name: str, operand: Any) -> bool:
    if name == "ne":
        return not matches(operand, actual)
    pair = [actual, operand]
    if ordered := as_numbers(pair) or as_times(pair):
        return bool(BOUNDS[name](*ordered))
    return isinstance(actual, str) and isinstance(operand, str) and bool(BOUNDS[name](actual, operand))


def _is_same(stated: Any, actual: Any) -> bool:
    if isinstance(actual, str) and isinstance(stated, Numeral):
        return stated.spelling == actual
    if isinstance(actual, str) and type(stated) is int:
        return str(stated) == actual
    return bool(stated == actual) and isinstance(stated, bool) == isinstance(actual, bool)
