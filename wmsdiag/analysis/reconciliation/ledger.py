"""Holds both sides' sums for each key, in columns, since there may be a million keys."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal

# A text for each key field, as `spellings` writes it. Null is the empty text.
Key = tuple[str, ...]
Number = int | Decimal
# Python rounds a sum to 28 digits unless it is told otherwise.
EXACT = Context(prec=90)


def size_of(number: Number) -> Number:
    return -number if number < 0 else number


class Ledger:
    """Each key has a position in the columns `wms` and `file`, of which there is one for each value.

    The WMS's keys must all be added before the file's, so that they have the first `wms_keys` positions.
    """

    def __init__(self, values: int) -> None:
        self.positions: dict[Key, int] = {}
        self.wms: list[list[Number]] = [[] for _ in range(values)]
        self.file: list[list[Number]] = [[] for _ in range(values)]
        self.wms_keys = 0
        self.wms_rows = 0
        self.is_in_file = bytearray()

    def add_wms(self, keys: Iterable[Key], columns: Sequence[Sequence[Number]]) -> None:
        """Adds many rows at once. `columns` has their numbers for each value."""
        known = self.positions
        positions = [known.setdefault(key, len(known)) for key in keys]
        self._extend(len(known) - self.wms_keys)
        self.wms_keys = len(known)
        for sums, numbers in zip(self.wms, columns, strict=True):
            for position, number in zip(positions, numbers, strict=True):
                sums[position] = sums[position] + number if sums[position] else number

    def add_file(self, key: Key, numbers: Sequence[Number]) -> None:
        position = self.positions.get(key)
        if position is None:
            position = self.positions[key] = len(self.positions)
            self._extend(1)
        self.is_in_file[position] = True
        for sums, number in zip(self.file, numbers, strict=True):
            sums[position] += number

    def respelt(self, respell: Callable[[Key], Key]) -> "Ledger":
        """Returns the WMS's side under other keys, which may merge some."""
        ledger = Ledger(len(self.wms))
        ledger.add_wms(map(respell, self.positions), self.wms)
        ledger.wms_rows = self.wms_rows
        return ledger

    def _extend(self, keys: int) -> None:
        self.is_in_file += bytes(keys)
        for sums in (*self.wms, *self.file):
            sums.extend([0] * keys)
