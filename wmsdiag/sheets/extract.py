"""Sums the rows of a file by key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wmsdiag.sheets.grid import Grid
from wmsdiag.sheets.header import Header, find_header, plain, spelled
from wmsdiag.sheets.notes import Note, Notes
from wmsdiag.sheets.numbers import Mark, Number, readings, without_text_marks
from wmsdiag.sheets.tables import UnreadableFile, quoted

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)


class Item(NamedTuple):
    """The rows that share a key. `key` and `sums` are in the order of the columns asked for. `line` is the first."""

    key: tuple[str, ...]
    sums: tuple[Number, ...]
    rows: int
    line: int


class Items:
    """The items of a file, in the order of their first lines."""

    def __init__(self) -> None:
        self._items: dict[tuple[str, ...], Item] = {}

    def add(self, key: tuple[str, ...], numbers: list[Number], line: int) -> None:
        item = self._items.get(key, Item(key, (0,) * len(numbers), 0, line))
        sums = tuple(one + other for one, other in zip(item.sums, numbers, strict=True))
        self._items[key] = Item(key, sums, item.rows + 1, item.line)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items.values())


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
    key_positions = header.positions[: len(keys)]
    value_positions = header.positions[len(keys) :]
    notes = Notes()
    items = Items()
    damaged = Items()
    rows = []
    for line, cells in header.table.rows():
        if line < header.line:
            notes.add("title", line)
        elif line > header.line and any(cell != "" for cell in cells):
            rows.append((line, cells + [""] * (len(header.cells) - len(cells))))
    for _, cells in rows:
        for position in value_positions:
            found = readings(cells[position])
            if decimal is None and len(found) == 1:
                [decimal] = found
    for line, cells in rows:
        key = tuple(without_text_marks(spelled(cells[position])) for position in key_positions)
        if plain(key[0]) == "total":
            notes.add("total", line)
            continue
        numbers = []
        for position in value_positions:
            found = readings(cells[position] or 0)
            if (decimal or ".") not in found:
                raise UnreadableFile(f"Line {line} of {grid.name} has {quoted(cells[position])}, which is no number.")
            if decimal is None and found["."].number != found[","].number:
                raise UnreadableFile(f"Line {line} of {grid.name} has {quoted(cells[position])}. Give `decimal`.")
            numbers.append(found[decimal or "."].number)
        if any(map(_ROUNDED.fullmatch, key)):
            notes.add("damaged_key", line)
            damaged.add(key, numbers, line)
        else:
            items.add(key, numbers, line)
    every = [*items, *damaged]
    totals = tuple(sum(item.sums[index] for item in every) for index in range(len(values)))
    return Extract(
        header,
        [header.cells[position] for position in key_positions],
        [header.cells[position] for position in value_positions],
        items,
        damaged,
        sum(item.rows for item in every),
        totals,
        decimal,
        notes.found(),
    )
