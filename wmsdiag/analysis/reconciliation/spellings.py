"""Writes a key's value as one text, whether it comes from a row or from a file.

A text field's value stays as it is, since only the WMS knows whether `007` and `7` are the same: see `matching`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import fraction
from wmsdiag.linq import dates
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM, is_pseudonym
from wmsdiag.sheets.keys import JOINER
from wmsdiag.wms.contract import REDACTED

NUMBERS = (Kind.INTEGER, Kind.UNSIGNED, Kind.DECIMAL, Kind.DOUBLE, Kind.SINGLE)
TIMES = (Kind.DATE, Kind.MOMENT)
# SAP marks a flag with an X.
_TRUE = ("true", "1", "x", "yes", "y", "si", "sí", "s", "oui", "ja", "verdadero", "vrai", "wahr")
_FALSE = ("false", "0", "no", "n", "non", "nein", "falso", "faux", "falsch")
_NUMBER = re.compile(r"[+-]?\d{1,40}([.,]\d{1,40})?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*", re.ASCII)
_CLOCK = r"(?:[T ](?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d{1,7})?)?))?"
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})[-./]?(?P<month>\d\d)[-./]?(?P<day>\d\d){_CLOCK}")
_YEAR_LAST = re.compile(rf"(?P<day>\d\d?)(?P<mark>[-./])(?P<month>\d\d?)[-./](?P<year>\d{{4}}|\d\d){_CLOCK}")
_DAY_LENGTH = len("2027-03-04")
# How SAP writes that there is no date.
_NO_DATE = re.compile(r"[0./-]+")


def of_rows(field: Field, values: Sequence[Any]) -> list[str]:
    """Returns the spelling of each value that rows show for a field."""
    spell = _speller(kind_of(field.data_type))
    if spell is None:
        texts = [value if type(value) is str and value.strip() else _as_text(value) for value in values]
    else:
        texts = [spell(_as_text(value)) for value in values]
    return [text.replace(JOINER, "\N{SYMBOL FOR NULL}") for text in texts]


def file_speller(field: Field, column: str, cells: Iterable[str]) -> Callable[[str], str] | None:
    """Returns what spells a column's cells as the field's values are spelt, or None if they stay as they are."""
    kind = kind_of(field.data_type)
    if kind in TIMES and _is_month_first(column, cells):
        return lambda text: _time(text, is_month_first=True)
    if kind in (Kind.INTEGER, Kind.UNSIGNED):
        return _whole_number
    return _speller(kind)


def has_time(spelling: str) -> bool:
    return spelling[_DAY_LENGTH : _DAY_LENGTH + 1] == "T"


def day_of(spelling: str) -> str:
    return spelling[:_DAY_LENGTH]


def is_hidden(field: Field, spelling: str) -> bool:
    """Returns whether a value is masked or redacted. The code of a location may look like a masked day."""
    if kind_of(field.data_type) in TIMES:
        return is_pseudonym(spelling)
    return REDACTED in spelling or bool(UNMISTAKABLE_PSEUDONYM.search(spelling))


def shown(field: Field, spelling: str) -> Any:
    """Returns a value as a result shows it."""
    kind = kind_of(field.data_type)
    if kind in NUMBERS and _NUMBER.fullmatch(spelling):
        return shown_number(Decimal(spelling))
    if kind is Kind.BOOLEAN and spelling in ("true", "false"):
        return spelling == "true"
    return spelling or None


def shown_number(number: int | Decimal) -> Any:
    """Returns a number for JSON, or its text where a float would lose digits."""
    if number == int(number):
        return int(number)
    return fraction(f"{number:f}".rstrip("0"))


def _speller(kind: Kind) -> Callable[[str], str] | None:
    if kind in NUMBERS:
        return _number
    if kind in TIMES:
        return _time
    if kind is Kind.GUID:
        return _guid
    if kind is Kind.BOOLEAN:
        return _boolean
    return None


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}"
    return str(value).strip()


def _number(text: str) -> str:
    if not _NUMBER.fullmatch(text):
        return text
    number = Decimal(text.replace(",", "."))
    if number == int(number):
        return str(int(number))
    return f"{number:f}".rstrip("0")


def _whole_number(text: str) -> str:
    """A field without fractions has no 1.234, so a mark before three digits separates thousands."""
    if _THOUSANDS.fullmatch(text):
        text = re.sub(r"[^\d+-]", "", text)
    return _number(text)


def _guid(text: str) -> str:
    with suppress(ValueError):
        return str(UUID(text))
    return text


def _boolean(text: str) -> str:
    if text.lower() in _TRUE:
        return "true"
    if text.lower() in _FALSE:
        return "false"
    return text


def _time(text: str, *, is_month_first: bool = False) -> str:
    """Returns the clock time in ISO form, or just the day for midnight."""
    if _NO_DATE.fullmatch(text):
        return ""
    with suppress(ValueError):
        ticks = dates.parse(_as_iso(text, is_month_first)).ticks
        return dates.time_text(ticks).removesuffix("T00:00:00")
    return text


def _as_iso(text: str, is_month_first: bool) -> str:
    parts = _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text)
    if parts is None:
        return text
    year, month, day = map(int, parts.group("year", "month", "day"))
    if is_month_first and parts.re is _YEAR_LAST:
        month, day = day, month
    if len(parts["year"]) == 2:
        year += 2000
    return f"{date(year, month, day)}T{parts['hour'] or '0':0>2}{parts['rest'] or ':00'}"


def _is_month_first(column: str, cells: Iterable[str]) -> bool:
    """Tells 03/04/2027 from 04/03/2027 by the other dates of the column. Nobody puts the month first with dots."""
    is_in_doubt = False
    for text in cells:
        if parts := _YEAR_LAST.fullmatch(text):
            first, second = map(int, parts.group("day", "month"))
            if first > 12 or parts["mark"] == ".":
                return False
            if second > 12:
                return True
            is_in_doubt = is_in_doubt or first != second
    if is_in_doubt:
        raise ToolError(
            "invalid_argument",
            f"No date in the column {column!r} shows whether the day or the month comes first. "
            "Save them as 2027-03-04, or save the file as a workbook.",
        )
    return False
