"""Reads a number in any of the ways that ERPs and countries write one."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import repeat
from typing import Literal, NamedTuple

from wmsdiag.sheets.tables import Cell, without_text_marks

Number = int | Decimal
Mark = Literal[".", ","]

_SPELLINGS = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    # The wide digits and signs of East Asian keyboards.
    | {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,+-"}
)
_SYMBOL = "[€$£]"
_NUMBER = re.compile(
    rf"""(?P<open>\()? (?P<sign>[-+])? \ * (?P<currency>{_SYMBOL})? \ * (?P<late_sign>-)?
    (?P<digits>[.,]?[0-9](?:[0-9.,'\ ]{{0,40}}[0-9])?) (?P<exponent>[eE][-+]?[0-9]{{1,2}})?
    \ * (?P<end_sign>[-+](?!\w))? (?P<close>\))? \ * (?P<unit>[^\W\d_]{{1,12}}[23]?\.?|{_SYMBOL})?""",
    re.VERBOSE,
)
# `12 Jan` is a number that a spreadsheet took for a date, and `12 CR` may be a credit or twelve crates.
_NO_UNIT = re.compile(
    r"cr|e|(jan|janv|ene|feb|févr?|mar|mars|mär|mrz|apr|abr|avr|may|mai|jun|juin|jul|juil|aug|ago|août|sept?|o[ck]t|nov"
    r"|d[eéi][cz])\.?",
    re.IGNORECASE,
)
# Groups have three digits or, in India, two before the last three.
_WHOLE = r"[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{0}' ])(?:(?:[0-9]{{3}}(?P=group))*|(?:[0-9]{{2}}(?P=group))*)[0-9]{{3}}"
_DIGITS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(rf"(?P<whole>{_WHOLE.format(',')})(?:\.(?P<fraction>[0-9]+))?"),
    ",": re.compile(rf"(?P<whole>{_WHOLE.format('.')})(?:,(?P<fraction>[0-9]+))?"),
}
_USUAL: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"(-?)(?:([0-9]{1,20})|([1-9][0-9]{0,2}(?:,[0-9]{3}){1,6}))(?:\.([0-9]{1,20}))?(-?)"),
    ",": re.compile(r"(-?)(?:([0-9]{1,20})|([1-9][0-9]{0,2}(?:\.[0-9]{3}){1,6}))(?:,([0-9]{1,20}))?(-?)"),
}
_PLAIN = {mark: re.compile(rf"-?[0-9]{{1,20}}[{mark}]0{{0,9}}[1-9][0-9]{{0,20}}") for mark in _DIGITS}


class Quantity(NamedTuple):
    """A number, the unit beside it, and the kinds of note that its spelling calls for."""

    number: Number
    unit: str = ""
    notes: tuple[str, ...] = ()


def rounded(number: Number) -> Number:
    """Drops the last digits, in which a spreadsheet's binary sums may be off."""
    return number if isinstance(number, int) else round(number, 6)


def usual_reading(text: str, mark: Mark) -> Quantity | None:
    """Reads the commonest spellings as `readings` does, in a fifth of its time. Returns None for any other."""
    parts = _USUAL[mark].fullmatch(text)
    if not parts:
        return None
    sign, whole, grouped, fraction, minus = parts.groups()
    notes: tuple[str, ...] = ()
    if grouped:
        whole = grouped.replace("," if mark == "." else ".", "")
        notes += ("thousands",)
    if fraction and mark == ",":
        notes += ("decimal_comma",)
    if minus:
        if sign:
            return None
        notes += ("negative",)
    if fraction and fraction.strip("0"):
        return Quantity(Decimal(f"{sign}{minus}{whole}.{fraction}"), "", notes)
    return Quantity(int(f"{sign}{minus}{whole}"), "", notes)


def plain_decimals(texts: Iterable[str], mark: Mark) -> Iterator[tuple[str, Quantity]]:
    """Reads at once those of many texts that are only digits around a decimal mark, and have a fraction."""
    found = list(filter(_PLAIN[mark].fullmatch, texts))
    numbers = map(Decimal, " ".join(found).replace(",", ".").split())
    notes = ("decimal_comma",) if mark == "," else ()
    return zip(found, map(Quantity._make, zip(numbers, repeat(""), repeat(notes))), strict=True)


def readings(cell: Cell) -> dict[Mark, Quantity]:
    """Returns what a cell means with each decimal mark that it can have, and nothing if it is no number."""
    if type(cell) is int or type(cell) is float:
        # A spreadsheet shows 15 digits. Any more are the noise of binary fractions.
        number = Decimal(f"{cell:.15g}")
        if not number.is_finite():
            return {}
        return dict.fromkeys(_DIGITS, Quantity(int(number) if number == int(number) else number))
    if not isinstance(cell, str):
        return {}
    if cell.isascii() and cell.isdecimal() and len(cell) <= 30:
        return dict.fromkeys(_DIGITS, Quantity(int(cell)))
    parts = _NUMBER.fullmatch(without_text_marks(cell).translate(_SPELLINGS))
    if not parts or bool(parts["open"]) != bool(parts["close"]) or _NO_UNIT.fullmatch(parts["unit"] or ""):
        return {}
    signs = [sign for sign in parts.group("open", "sign", "late_sign", "end_sign") if sign]
    if len(signs) > 1:
        return {}
    found: dict[Mark, Quantity] = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(parts["digits"]):
            found[mark] = _quantity(parts, digits, mark, is_negative=signs not in ([], ["+"]))
    return found


def _quantity(parts: re.Match[str], digits: re.Match[str], mark: Mark, *, is_negative: bool) -> Quantity:
    notes = []
    text = digits["whole"]
    if digits["group"]:
        text = text.replace(digits["group"], "")
        notes.append("thousands")
    if digits["fraction"]:
        text += "." + digits["fraction"]
        if mark == ",":
            notes.append("decimal_comma")
    if is_negative:
        text = "-" + text
    if parts["end_sign"] == "-" or parts["open"]:
        notes.append("negative")
    unit = parts["unit"] or parts["currency"] or ""
    if unit:
        notes.append("unit")
    number = Decimal(text + (parts["exponent"] or ""))
    return Quantity(int(number) if number == int(number) else number, unit, tuple(notes))
