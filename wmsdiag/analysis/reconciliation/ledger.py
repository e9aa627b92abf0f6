"""Holds both sides' sums for each key, in columns, since there may be a million keys."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal
from itertools import compress
from operator import gt, ne

# A text for each key field. Null is the empty text.
Key = tuple[str, ...]
Number = int | Decimal
# Python rounds a sum to 28 digits unless it is told otherwise.
EXACT = Context(prec=90)
# How many keys to add or move at once.
BATCH = 10_000


def size_of(number: Number) -> Number:
    return -number if number < 0 else number


class Side:
    """The file's or the WMS's part of a ledger. Each key has the same position in all its lists."""

    def __init__(self, values: int) -> None:
        self.has = bytearray()
        # A list for each value.
        self.sums: list[list[Number]] = [[] for _ in range(values)]

    def at(self, position: int) -> list[Number]:
        return [sums[position] for sums in self.sums]

    def remove(self, position: int) -> None:
        self.has[position] = False
        for sums in self.sums:
            sums[position] = 0


class Ledger:
    """Keys that both sides spell alike meet as they are added. Others are then moved to the key that they mean."""

    def __init__(self, values: int) -> None:
        self.positions: dict[Key, int] = {}
        self.file = Side(values)
        self.wms = Side(values)

    def add(self, side: Side, keys: Iterable[Key], columns: Sequence[Sequence[Number]]) -> None:
        """Adds many rows to one side. `columns` has their numbers for each value."""
        known = self.positions
        positions = [known.setdefault(key, len(known)) for key in keys]
        self._make_room()
        for position in positions:
            side.has[position] = True
        for sums, others, numbers in zip(side.sums, self._other(side).sums, columns, strict=True):
            for position, number in zip(positions, numbers, strict=True):
                total = sums[position] + number if sums[position] else number
                # Most sums are equal on both sides, and one object for both saves a third of the memory.
                sums[position] = others[position] if total == others[position] else total

    def move(self, side: Side, moves: Sequence[tuple[Key, Key]]) -> None:
        """Adds one side's sums under the first key of each pair to those under the second."""
        positions = [self.positions[old] for old, _ in moves]
        columns = [[sums[position] for position in positions] for sums in side.sums]
        for position in positions:
            side.remove(position)
        self.add(side, (new for _, new in moves), columns)

    def clear_wms(self) -> None:
        self.wms.has = bytearray(len(self.positions))
        self.wms.sums = [[0] * len(self.positions) for _ in self.wms.sums]

    def keys_of(self, side: Side) -> Iterator[Key]:
        return compress(self.positions, side.has)

    def keys_only_in(self, side: Side) -> list[Key]:
        return list(compress(self.positions, map(gt, side.has, self._other(side).has)))

    def keys_that_differ(self) -> Iterator[Key]:
        in_file = zip(self.file.has, *self.file.sums, strict=True)
        in_wms = zip(self.wms.has, *self.wms.sums, strict=True)
        return compress(self.positions, map(ne, in_file, in_wms))

    def _other(self, side: Side) -> Side:
        return self.wms if side is self.file else self.file

    def _make_room(self) -> None:
        if more := len(self.positions) - len(self.file.has):
            for side in (self.file, self.wms):
                side.has += bytes(more)
                for sums in side.sums:
                    sums.extend([0] * more)
