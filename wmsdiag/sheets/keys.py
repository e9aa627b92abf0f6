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
# Each damaged text starts like this, which is quicker to look for in many lines at once.
_SIGNS_OF_DAMAGE = re.compile(r"\n(?:#|Err:|[0-9][.,eE])")


def key_text(cell: Cell) -> str:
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
    """Returns the key text of many cells at once, or None if one of them is damaged or merged."""
    if set(map(type, column)) != {str}:
        if any(is_damaged(cell, in_date_column=is_date_column) for cell in column):
            return None
        return None if AS_ABOVE in column else list(map(key_text, column))
    texts = cast(Sequence[str], column)
    joined = "\n" + "\n".join(texts)
    if "\n'" in joined or "\n=" in joined or any(chr(code) in joined for code in _INVISIBLE):
        texts = list(map(key_text, texts))
        joined = "\n" + "\n".join(texts)
    if _SIGNS_OF_DAMAGE.search(joined) and any(is_damaged(cell, in_date_column=False) for cell in column):
        return None
    return None if AS_ABOVE in joined else texts
