"""What text files and workbooks have in common: rows of cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta

from wmsdiag.base.errors import ToolError

# An empty cell is "", a spreadsheet's error is its text, such as "#N/A", and no text has spaces around it.
Cell = str | int | float | bool | date | time | timedelta
# A line's number, from 1, and its cells.
Row = tuple[int, list[Cell]]

# The cell is merged with the one above it.
AS_ABOVE = "\N{DITTO MARK}"
# The cell is a formula whose result the workbook does not hold.
NOT_CALCULATED = "#NOT_CALCULATED!"
# As many as a sheet of Excel has.
MAX_LINES = 1_048_576

_ERROR = re.compile(r"#(N/?[AVD]|¡?[A-Z_/0]+!|¿?[A-Z]+\?|#{2,})|Err:5\d\d")


@dataclass(frozen=True)
class Table:
    """A sheet of a workbook, or a text file as one separator splits it. Each call of `rows` starts at the top."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    ends_mid_line: bool = False


class UnreadableFile(ToolError):
    """A file that cannot be read, or not without a guess."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid_argument", message)


def cut_short(name: str, line: int) -> UnreadableFile:
    return UnreadableFile(f"{name} ends in the middle of line {line}, so it was cut short. Export it again.")


def is_error(cell: Cell) -> bool:
    """Tells whether a cell is a spreadsheet's error, such as `#N/A` or `#¡VALOR!`."""
    return isinstance(cell, str) and bool(_ERROR.fullmatch(cell))


def has_text_marks(cell: Cell) -> bool:
    return isinstance(cell, str) and without_text_marks(cell) != cell


def without_text_marks(text: str) -> str:
    """Removes what tells a spreadsheet to keep a cell as text: `="000123"` or `'000123`."""
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1].replace('""', '"').strip()
    return text.removeprefix("'").strip()


def quoted(cell: Cell) -> str:
    """Returns a cell as a message shows it, cut if it is long."""
    text = str(cell)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
