"""Bounds the time and the memory that one query takes."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from wmsdiag.base.files import MEGABYTE
from wmsdiag.engine.csharp.values import StoredRow
from wmsdiag.engine.faults import Fault, QueryError

# Less than a call's default timeout, so that the error names the query and not the network.
MAX_SECONDS = 30
_MAX_HELD_BYTES = 80 * MEGABYTE
# The memory that a list, a set or a sort key adds to a value.
_OVERHEAD_BYTES = 150
_CONTAINERS = frozenset({StoredRow, dict, list})


class QueryDeadline:
    """The time at which a query must stop. Another thread can cancel the query sooner."""

    def __init__(self, seconds: float = MAX_SECONDS, outer: "QueryDeadline | None" = None) -> None:
        self._outer = outer
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def shortened(self, seconds: float) -> "QueryDeadline":
        """Returns a deadline that passes so long from now, or sooner with this one."""
        return QueryDeadline(seconds, self)

    def cancel(self) -> None:
        self._end = -math.inf

    def has_passed(self) -> bool:
        return time.monotonic() >= self._end or (self._outer is not None and self._outer.has_passed())

    def check(self) -> None:
        if self.has_passed():
            raise QueryError(Fault.TOO_SLOW, self._seconds)


def held(values: Iterable[Any]) -> Iterator[Any]:
    """Yields values that the caller will keep in memory. Raises QueryError once they take too much of it."""
    total = 0
    for value in values:
        total += _size(value) + _OVERHEAD_BYTES
        if total > _MAX_HELD_BYTES:
            raise QueryError(Fault.TOO_LARGE)
        yield value


def _size(value: Any) -> int:
    if type(value) is dict and _CONTAINERS.isdisjoint(map(type, value.values())):
        return sum(map(sys.getsizeof, value.values()), sys.getsizeof(value))
    if isinstance(value, StoredRow):
        return sum(map(sys.getsizeof, value.cells))
    if isinstance(value, dict):
        return sys.getsizeof(value) + sum(map(_size, value.values()))
    if isinstance(value, list):
        return sys.getsizeof(value) + sum(map(_size, value))
    return sys.getsizeof(value)
