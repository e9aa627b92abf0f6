"""Works out whether a log writes the day, the month or the year first, where its dates do not show it at a glance."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.times import DateOrder, readings_of

# A file's own time is in UTC, so its date can be a day off the local one.
_A_DAY = timedelta(days=1)
_A_YEAR = timedelta(days=365)
DATE_IN_NUMBERS = re.compile(rb"\b(\d\d?([-/.])\d\d?\2(?:[12]\d{3}|\d\d))[ T_|;,\t:-]{1,3}\d")

# The days that a file's dates are, in each order that is still possible.
_Readings = dict[DateOrder, list[date]]


class SettledOrder(NamedTuple):
    """The order in which a file's dates are read."""

    order: DateOrder
    # True if another order fits the file as well.
    is_guess: bool = False


def stated_order(layouts: Sequence[LogLayout]) -> DateOrder | None:
    """Returns the order that the first of a profile's layouts to give one gives."""
    for layout in layouts:
        if layout.year_first:
            return DateOrder.YEAR_FIRST
        if layout.day_first is not None:
            return DateOrder.DAY_FIRST if layout.day_first else DateOrder.MONTH_FIRST
    return None


def layout_stating(order: DateOrder, files: str) -> LogLayout:
    """Returns the entry of `log_layouts` that gives some files this order."""
    if order == DateOrder.YEAR_FIRST:
        return LogLayout(files=files, year_first=True)
    return LogLayout(files=files, day_first=order == DateOrder.DAY_FIRST)


def dates_in_doubt(entries: Iterable[tuple[bytes, str]]) -> list[bytes]:
    """Returns the dates of some entries that are written as numbers with no four-digit year first.

    Each entry is its text and its time. Other dates in the text are part of a message, and say nothing of the layout.
    """
    dates = []
    for text, time in entries:
        for found in DATE_IN_NUMBERS.finditer(text):
            if date.fromisoformat(time[:10]) in readings_of(found[1]).values():
                dates.append(found[1])
    return dates


def are_open_to_doubt(dates: Sequence[bytes]) -> bool:
    """Returns whether the dates are real days in more than one order."""
    return len(_possible(dates)) > 1


def settle_order(dates: Sequence[bytes], file: LogFile) -> SettledOrder:
    """Chooses among the orders by what the file shows. `dates` are those that `dates_in_doubt` found in it."""
    readings = _possible(dates)
    for evidence in (_in_the_name, _with_days_in_a_row, _when_last_written):
        if len(readings) > 1:
            readings = evidence(readings, file) or readings
    if len(readings) > 1:
        readings = _customary(readings, dates[0], file)
    order = next(iter(readings), DateOrder.DAY_FIRST)
    return SettledOrder(order, is_guess=any(days != readings[order] for days in readings.values()))


def _possible(dates: Sequence[bytes]) -> _Readings:
    """Returns the orders in which the most dates are real days, which is all of them unless a line is damaged."""
    readings: _Readings = {DateOrder.DAY_FIRST: [], DateOrder.MONTH_FIRST: [], DateOrder.YEAR_FIRST: []}
    for written in dict.fromkeys(dates):
        for order, day in readings_of(written).items():
            readings[order].append(day)
    most = max(map(len, readings.values()))
    return {order: days for order, days in readings.items() if days and len(days) == most}


def _in_the_name(readings: _Readings, file: LogFile) -> _Readings:
    name = re.sub(r"[-_.]", "", file.name)
    return {order: days for order, days in readings.items() if any(f"{day:%Y%m%d}" in name for day in days)}


def _with_days_in_a_row(readings: _Readings, file: LogFile) -> _Readings:
    """Drops an order that takes the day for the year, and so spreads the entries of a few days over years."""
    return {order: days for order, days in readings.items() if max(days) - min(days) < _A_YEAR}


def _when_last_written(readings: _Readings, file: LogFile) -> _Readings:
    written = file.modified.date()
    return {order: days for order, days in readings.items() if abs(max(days) - written) <= _A_DAY}


def _customary(readings: _Readings, example: bytes, file: LogFile) -> _Readings:
    """Keeps the orders that are usual with the date's separator, and puts the likeliest first."""
    if b"." in example and DateOrder.DAY_FIRST in readings:
        return {DateOrder.DAY_FIRST: readings[DateOrder.DAY_FIRST]}
    year_last: _Readings = {order: days for order, days in readings.items() if order != DateOrder.YEAR_FIRST}
    if DateOrder.YEAR_FIRST not in readings:
        return readings
    written = file.modified.date()
    distances = {order: abs(max(days) - written) for order, days in readings.items()}
    if min(distances, key=distances.__getitem__) == DateOrder.YEAR_FIRST:
        return {DateOrder.YEAR_FIRST: readings[DateOrder.YEAR_FIRST], **year_last}
    return readings if b"-" in example else year_last
