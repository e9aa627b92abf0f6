"""What text files and workbooks have in common: rows of cells."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta

from wmsdiag.base.errors import ToolError

# An empty cell is "", a spreadsheet's error is its text, such as "#N/A", and no text has spaces around it.
Cell = str | int | float | bool | date | time | timedelta
# A line's number, from 1, and its cells.
Row = tuple[int, list[Cell]]


@dataclass(frozen=True)
class Table:
    """A sheet of a workbook, or a text file as one separator splits it. Each call of `rows` starts at the top."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None


class UnreadableFile(ToolError):
    """A file that cannot be read, or not without a guess."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid_argument", message)


def quoted(cell: Cell) -> str:
    """Returns a cell as a message shows it, cut if it is long."""
    text = str(cell)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
