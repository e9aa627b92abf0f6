"""Sums the rows of a file by key."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, localcontext

from wmsdiag.sheets.grid import Grid
from wmsdiag.sheets.header import Header, find_header
from wmsdiag.sheets.items import Item, Items
from wmsdiag.sheets.notes import Note
from wmsdiag.sheets.numbers import Mark, Number
from wmsdiag.sheets.reader import Reader
from wmsdiag.sheets.tables import UnreadableFile

__all__ = ["Extract", "Item", "Items", "read_extract"]


@dataclass(frozen=True)
class Extract:
    """A file's sums by key. `rows` and `totals` include the `damaged` items, whose keys must match nothing."""

    header: Header
    key_columns: list[str]
    value_columns: list[str]
    items: Items
    damaged: Items
    rows: int
    totals: tuple[Number, ...]
    decimal: Mark | None
    notes: list[Note]


def read_extract(grid: Grid, keys: Sequence[str], values: Sequence[str], decimal: Mark | None) -> Extract:
    """Sums the columns `values` by the columns `keys`. Without `decimal`, the numbers must show their decimal mark."""
    header = find_header(grid, [*keys, *values])
    # By default, Decimal rounds a sum to 28 digits.
    with localcontext(prec=MAX_PREC):
        reader = Reader(grid.name, header, len(keys), decimal)
        reader.read()
        totals = tuple(map(sum, zip(reader.sound.totals(), reader.damaged.totals(), strict=True)))
    rows = reader.sound.row_count() + reader.damaged.row_count()
    if not rows:
        raise UnreadableFile(f"{grid.name} has no items below its header, on line {header.line}. Export it again.")
    columns = [header.cells[position] for position in header.positions]
    notes = reader.notes.found()
    if any(note.kind == "empty_value" and note.count == rows * len(values) for note in notes):
        empty = " or ".join(map(repr, columns[len(keys) :]))
        raise UnreadableFile(
            f"No row of {grid.name} has a quantity in {empty}. Check that `values` names the right column."
        )
    return Extract(
        header=header,
        key_columns=columns[: len(keys)],
        value_columns=columns[len(keys) :],
        items=reader.sound.items(),
        damaged=reader.damaged.items(),
        rows=rows,
        totals=totals,
        decimal=reader.quantities.mark,
        notes=notes,
    )
