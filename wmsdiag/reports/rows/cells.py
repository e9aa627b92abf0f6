"""Decides what a workbook's cell can hold of a value without losing any of it."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from wmsdiag.linq import dates
from wmsdiag.linq.literals import Kind
from wmsdiag.reports.rows.items import text_of

TIME_KINDS = (Kind.DATE, Kind.MOMENT)
_NUMBER_KINDS = (Kind.INTEGER, Kind.UNSIGNED, Kind.DECIMAL, Kind.DOUBLE, Kind.SINGLE)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)
_MAX_DIGITS = 15
# A number format has no more.
_MAX_DECIMALS = 30
_TICKS_PER_MILLISECOND = dates.TICKS_PER_SECOND // 1000
# Excel takes 1900 for a leap year, so programs disagree on the days before this one.
_FIRST_DAY = datetime(1900, 3, 1)
# After this, a cell's number is too coarse for milliseconds, and the last of them would round into the year 10000.
_LAST_EXACT_DAY = datetime(9999, 12, 31)


class TypedCell(NamedTuple):
    """A number or a time, and the format that shows all of it."""

    value: float | datetime
    number_format: str
    # False if it lacks something of the value: a time's offset, or what is finer than a millisecond.
    is_exact: bool = True


def is_number(value: Any, kind: Kind) -> bool:
    """Returns whether a value is a number. A tenant sends one as text if it is long, and some send all so."""
    if isinstance(value, str):
        return kind in _NUMBER_KINDS and bool(_NUMBER.fullmatch(value))
    return isinstance(value, int | float) and not isinstance(value, bool)


def number_cell(value: Any) -> TypedCell | None:
    """Returns None for a number that a spreadsheet would round."""
    text = text_of(value)
    whole, _, decimals = text.removeprefix("-").partition(".")
    if len((whole + decimals.rstrip("0")).lstrip("0")) > _MAX_DIGITS or len(decimals) > _MAX_DECIMALS:
        return None
    # The default format shows a long number with an exponent, and rounds it to the column's width.
    return TypedCell(float(Decimal(text)), f"0.{'0' * len(decimals)}" if decimals else "0")


def time_cell(value: Any) -> TypedCell | None:
    """Returns the clock time in a text, or None if it has none that a cell can hold."""
    if not isinstance(value, str):
        return None
    try:
        moment = dates.parse(value)
    except ValueError:
        return None
    finer = moment.ticks % _TICKS_PER_MILLISECOND
    clock = dates.clock_of(moment.ticks - finer)
    if clock < _FIRST_DAY or (clock > _LAST_EXACT_DAY and clock.microsecond):
        return None
    number_format = "yyyy-mm-dd hh:mm:ss"
    if moment.is_day:
        number_format = "yyyy-mm-dd"
    elif clock.microsecond:
        number_format += ".000"
    return TypedCell(clock, number_format, is_exact=moment.offset is None and not finer)
