"""Tells which codes a spreadsheet could have rounded to `3.76123E+17` or `376123456789012000`."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate

_SCIENTIFIC = re.compile(r"\d([.,]\d{1,30})?E\+?\d{2,3}", re.IGNORECASE | re.ASCII)
# A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
_DIGITS_KEPT = 15
_LONG_NUMBER = re.compile(rf"[1-9]\d{{{_DIGITS_KEPT - 1}}}(?P<rest>\d{{1,25}})", re.ASCII)
_DIGITS = re.compile(r"\s*\d{1,60}\s*", re.ASCII)


def rounded_in_full(in_file: Iterable[str], in_wms: Iterable[str]) -> set[str]:
    """Returns the long numbers of a file's column that end in zeros because a spreadsheet has rounded them."""
    suspects = set()
    whole = set()
    for number in filter(None, map(_LONG_NUMBER.fullmatch, in_file)):
        if int(number["rest"]):
            whole.add(number[0])
        else:
            suspects.add(number[0])
    if not suspects:
        return suspects
    # Real codes can end in zeros too, and the WMS then has them.
    codes = {code.strip().lstrip("0") for code in in_wms if _DIGITS.fullmatch(code)}
    unknown = suspects - codes
    if unknown and not whole:
        return suspects
    # Beside whole codes, one counts as rounded only if the file lacks a code of the WMS that starts alike.
    starts = {_kept_of(code) for code in codes - whole - suspects}
    return {code for code in unknown if _kept_of(code) in starts}


def _kept_of(code: str) -> str:
    return code[:_DIGITS_KEPT].ljust(len(code), "0")


def range_of(text: str) -> tuple[Decimal, Decimal] | None:
    """Returns two numbers between which the real code lies, or None if the text is no rounded number."""
    if _SCIENTIFIC.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        last_place = max(int(number.as_tuple().exponent), number.adjusted() + 1 - _DIGITS_KEPT)
    elif _LONG_NUMBER.fullmatch(text):
        number = Decimal(text)
        last_place = number.adjusted() + 1 - _DIGITS_KEPT
    else:
        return None
    # Some programs round, and others cut.
    step = Decimal(1).scaleb(last_place)
    return number - step, number + step


class RoundedCodes:
    """All the codes that some rounded ones might have been."""

    def __init__(self, texts: Iterable[str]) -> None:
        ranges = sorted(filter(None, map(range_of, set(texts))))
        self._starts = [start for start, _ in ranges]
        self._ends = list(accumulate((end for _, end in ranges), max))

    def __contains__(self, code: str) -> bool:
        if not self._starts or not _DIGITS.fullmatch(code):
            return False
        index = bisect_right(self._starts, int(code))
        return index > 0 and int(code) < self._ends[index - 1]
