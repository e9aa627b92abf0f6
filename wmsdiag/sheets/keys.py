"""Turns the cells of a key into text, and recognises those that a spreadsheet has damaged."""

import re
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import cast

from wmsdiag.sheets.tables import AS_ABOVE, Cell, is_error, without_text_marks

# Joins the parts of a key into one string.
JOINER = "\0"
# A spreadsheet keeps 15 digits of a number.
_FIRST_ROUNDED = 10**15
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+E\+?|E\+)[0-9]{2,3}", re.IGNORECASE)
_INVISIBLE = str.maketrans(
    dict.fromkeys(f"\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{LEFT-TO-RIGHT MARK}\x1a{JOINER}", "")
    | {"\N{NO-BREAK SPACE}": " "}
)
# What a pivot table shows for an empty key.
_BLANK = frozenset(["(blank)", "(empty)", "(en blanco)", "(vacío)", "(vide)", "(Leer)", "(leer)"])
DITTO_MARKS = frozenset([AS_ABOVE, '"', "idem", "ídem", "dito", "ditto"])
# Each damaged text starts like this, which is quicker to look for in many lines at once.
_SIGNS_OF_DAMAGE = re.compile(r"\n(?:#|Err:|[0-9][.,eE])")


def key_text(cell: Cell) -> str:
    if cell in _BLANK:
        return ""
    if isinstance(cell, str):
        return without_text_marks(cell if cell.isprintable() else cell.translate(_INVISIBLE).strip())
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return f"{cell:.15G}"
    if isinstance(cell, timedelta):
        return str(cell)
    return cell.isoformat()


def is_date(cell: Cell) -> bool:
    return isinstance(cell, date | time | timedelta)


def is_damaged(cell: Cell, *, in_date_column: bool) -> bool:
    """Tells whether a spreadsheet has rounded a code, taken it for a date, or put an error in its place."""
    if isinstance(cell, str):
        return is_error(cell) or bool(_SCIENTIFIC.fullmatch(key_text(cell)))
    if isinstance(cell, int | float):
        return abs(cell) >= _FIRST_ROUNDED
    return not in_date_column


def sound_texts(column: Sequence[Cell], *, is_date_column: bool) -> Sequence[str] | None:
    """Returns the key text of many cells at once, or None if one of them is damaged or a ditto mark."""
    if not DITTO_MARKS.isdisjoint(column):
        return None
    if set(map(type, column)) != {str}:
        if any(is_damaged(cell, in_date_column=is_date_column) for cell in column):
            return None
        return list(map(key_text, column))
    texts = cast(Sequence[str], column)
    joined = "\n" + "\n".join(texts)
    if any(f"\n{start}" in joined for start in "'=(") or any(chr(code) in joined for code in _INVISIBLE):
        texts = list(map(key_text, texts))
        joined = "\n" + "\n".join(texts)
    if _SIGNS_OF_DAMAGE.search(joined) and any(is_damaged(cell, in_date_column=False) for cell in column):
        return None
    return texts
