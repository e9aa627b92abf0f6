"""Holds both sides' quantities by key in a temporary database, since there may be a million keys."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Context, Decimal
from enum import IntEnum
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from wmsdiag.base.jsontext import portable
from wmsdiag.sheets.keys import JOINER

# A text for each key field, joined into one. Null is the empty text.
Key = str
Number = int | Decimal
# Python rounds a sum to 28 digits unless it is told otherwise.
EXACT = Context(prec=90)
# How many keys to add or respell at once.
BATCH = 10_000
_BY_KEY = """
    SELECT key, group_concat(in_file, ' '), group_concat(in_wms, ' ')
    FROM (SELECT key, numbers AS in_file, NULL AS in_wms FROM FILE UNION ALL SELECT key, NULL, numbers FROM WMS)
    GROUP BY key ORDER BY key
"""


key_of: Callable[[Iterable[str]], Key] = JOINER.join


def parts_of(key: Key) -> list[str]:
    return key.split(JOINER)


def parts_at(keys: Iterable[Key], index: int) -> Iterator[str]:
    """Yields what each key has for one of the key fields."""
    return map(itemgetter(index), map(str.split, keys, repeat(JOINER)))


def size_of(number: Number) -> Number:
    return -number if number < 0 else number


class Side(IntEnum):
    FILE = 0
    WMS = 1


class Entry(NamedTuple):
    """What each side has for a key, or None if it lacks the key. Commas part the values, and spaces the rows."""

    key: Key
    file: str | None
    wms: str | None


class Ledger:
    """A list of rows, each with a side, a key and numbers. The numbers are text, since SQLite would round them."""

    def __init__(self, values: int) -> None:
        self._values = values
        # SQLite deletes a database without a name when it is closed.
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.execute("PRAGMA journal_mode = OFF")
        for side in Side:
            self._connection.execute(f"CREATE TABLE {side.name} (key TEXT, numbers TEXT)")

    def close(self) -> None:
        self._connection.close()

    def add(self, side: Side, keys: Iterable[Key], columns: Iterable[Sequence[Number]]) -> None:
        """Adds many rows to one side. `columns` has their numbers for each value."""
        numbers = map(",".join, zip(*(map(str, column) for column in columns), strict=True))
        # SQLite refuses half a surrogate pair.
        texts = [key if key.isascii() else portable(key) for key in keys]
        rows = zip(texts, numbers, strict=True)
        self._connection.executemany(f"INSERT INTO {side.name} VALUES (?, ?)", rows)

    def clear(self, side: Side) -> None:
        self._connection.execute(f"DELETE FROM {side.name}")

    def parts(self, side: Side, index: int) -> Iterator[str]:
        """Yields what each row of one side has for one of the key fields."""
        rows = self._connection.execute(f"SELECT key FROM {side.name}")
        return parts_at(map(itemgetter(0), rows), index)

    def respell(self, side: Side, respell: Callable[[list[Key]], Iterable[Key | None]]) -> None:
        """Gives one side's keys to `respell`, many at a time. It returns each one's new key, or None to remove it."""
        for rowids, keys in self._batches(side):
            changed = []
            removed = []
            for rowid, old, new in zip(rowids, keys, respell(keys), strict=True):
                if new is None:
                    removed.append((rowid,))
                elif new != old:
                    changed.append((new, rowid))
            self._connection.executemany(f"UPDATE {side.name} SET key = ? WHERE rowid = ?", changed)
            self._connection.executemany(f"DELETE FROM {side.name} WHERE rowid = ?", removed)

    def entries(self) -> Iterator[Entry]:
        """Yields an entry for each key, in the order of the keys."""
        return map(Entry._make, self._connection.execute(_BY_KEY))

    def sums(self, numbers: str | None) -> list[Number]:
        """Adds up one side of an entry, for each value. It also works once the ledger is closed."""
        sums: list[Number] = [0] * self._values
        for row in (numbers or "").split():
            for index, text in enumerate(row.split(",")):
                sums[index] += Decimal(text)
        return sums

    def _batches(self, side: Side) -> Iterator[tuple[list[int], list[Key]]]:
        query = f"SELECT rowid, key FROM {side.name} WHERE rowid > ? ORDER BY rowid LIMIT {BATCH}"
        last = 0
        while rows := self._connection.execute(query, (last,)).fetchall():
            last = rows[-1][0]
            yield [rowid for rowid, _ in rows], [key for _, key in rows]
