"""Reads the times that a question is bounded by, as people write them."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TypeVar

from wmsdiag.base.errors import ToolError
from wmsdiag.logs.questions import Reading
from wmsdiag.logs.times import as_time

R = TypeVar("R", bound=Reading)

BOUNDS = ("since", "baseline_until", "until")
_ABSOLUTE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?)?", re.ASCII)
_AGO = re.compile(r"(?:last |-)?(\d{1,4}) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)(?:(?<=\w\w)s)?(?: ago)?")
_NAMED_DAY = re.compile(r"(today|yesterday)(?:[ t]([01]?\d|2[0-3])(:[0-5]\d(?::[0-5]\d)?))?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def checked(text: str, *, is_end: bool) -> str:
    """A time in full, or a relative one as it is. An end takes in the whole of the day, minute or second named."""
    if is_relative(text):
        return text.lower()
    match = _ABSOLUTE.fullmatch(text)
    if match is None:
        raise ValueError(
            f"{text!r} should be 2026-08-24 or 2026-08-24T09:15:00, in the log's time, without a zone. "
            "Or 30m, 2h or 3d before now, today, yesterday, or yesterday 14:30"
        )
    moment = datetime.fromisoformat(text)
    if match[3]:
        # Even if it is zero: without a fraction, an end would take in the whole second when it is read again.
        return as_time(moment)
    if is_end:
        if not match[1]:
            moment = moment.replace(hour=23, minute=59)
        if not match[2]:
            moment = moment.replace(second=59)
        moment = moment.replace(microsecond=999_999)
    return moment.isoformat()


def is_relative(text: str | None) -> bool:
    text = (text or "").lower()
    return text == "now" or bool(_AGO.fullmatch(text) or _NAMED_DAY.fullmatch(text))


def depends_on_now(question: object) -> bool:
    return any(is_relative(getattr(question, name, None)) for name in BOUNDS)


def resolved(question: R, now: datetime) -> R:
    """The question with its bounds as times."""
    given = {name: text for name in BOUNDS if (text := getattr(question, name, None))}
    times = {name: _time(text, now, is_end=name != "since") for name, text in given.items()}
    for (earlier, first), (later, second) in pairwise(times.items()):
        if first > second:
            message = f"{earlier} ({first[:19]}) is later than {later} ({second[:19]}). Swap them."
            raise ToolError("invalid_argument", message)
    return replace(question, **times)  # type: ignore[arg-type]


def _time(text: str, now: datetime, *, is_end: bool) -> str:
    now = now.replace(microsecond=0, tzinfo=None)
    if text == "now":
        text = now.isoformat()
    elif ago := _AGO.fullmatch(text):
        text = (now - timedelta(**{_UNITS[ago[2][0]]: int(ago[1])})).isoformat()
    elif named := _NAMED_DAY.fullmatch(text):
        day = now.date() - timedelta(days=1 if named[1] == "yesterday" else 0)
        text = f"{day}T{named[2]:0>2}{named[3]}" if named[2] else str(day)
    return as_time(datetime.fromisoformat(checked(text, is_end=is_end)))
