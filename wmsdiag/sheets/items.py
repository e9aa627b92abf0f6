"""Keeps the sums by key. They are stored by column, since an object for each key would take three times the memory."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from wmsdiag.sheets.keys import JOINER
from wmsdiag.sheets.numbers import Number


class Item(NamedTuple):
    """The rows that share a key. `key` and `sums` are in the order of the columns asked for. `line` is the first."""

    key: tuple[str, ...]
    sums: tuple[Number, ...]
    rows: int
    line: int


@dataclass(frozen=True)
class Items:
    """The items of a file."""

    _keys: list[str]
    _sums: list[list[Number]]
    _rows: Sequence[int]
    _lines: Sequence[int]

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Item]:
        keys = map(tuple, map(str.split, self._keys, repeat(JOINER)))
        sums = zip(*self._sums, strict=True) if self._sums else repeat(())
        return map(Item._make, zip(keys, sums, self._rows, self._lines, strict=False))


class Sums:
    """Adds up rows, many at a time. Each key has a slot, which is its index in every column."""

    def __init__(self, value_count: int) -> None:
        self._slots: dict[str, int] = {}
        self._sums: list[list[Number]] = [[] for _ in range(value_count)]
        self._rows = array("I")
        self._lines = array("I")

    def add(self, lines: Sequence[int], keys: Sequence[str], columns: Sequence[Sequence[Number]]) -> None:
        slot_of = self._slots
        rows = self._rows
        slots = [slot_of.setdefault(key, len(slot_of)) for key in keys]
        zeros = [0] * (len(slot_of) - len(rows))
        rows.extend(zeros)
        for line, slot in zip(lines, slots, strict=True):
            if not rows[slot]:
                self._lines.append(line)
            rows[slot] += 1
        for sums, numbers in zip(self._sums, columns, strict=True):
            sums.extend(zeros)
            for slot, number in zip(slots, numbers, strict=True):
                # Adding to 0 would copy a number that many rows can share.
                sums[slot] = sums[slot] + number if sums[slot] else number

    def of(self, key: str) -> list[Number]:
        """Returns a key's sums so far, or nothing if it has no rows."""
        if key not in self._slots:
            return []
        return [sums[self._slots[key]] for sums in self._sums]

    def newest(self) -> Item | None:
        """Returns the item whose first row came last."""
        key = next(reversed(self._slots), None)
        if key is None:
            return None
        return Item(tuple(key.split(JOINER)), tuple(self.of(key)), self._rows[-1], self._lines[-1])

    def drop_newest(self) -> None:
        self._slots.popitem()
        self._rows.pop()
        self._lines.pop()
        for sums in self._sums:
            sums.pop()

    def totals(self) -> list[Number]:
        return [sum(sums) for sums in self._sums]

    def row_count(self) -> int:
        return sum(self._rows)

    def items(self) -> Items:
        return Items(list(self._slots), self._sums, self._rows, self._lines)
