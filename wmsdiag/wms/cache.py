"""Keeps what is slow to fetch, and fetches it once however many calls want it."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    def __init__(self, now: Callable[[], float], ttl: float = math.inf) -> None:
        self._now = now
        self._ttl = ttl
        self._values: dict[Hashable, tuple[float, T]] = {}
        self._fetching: dict[Hashable, asyncio.Task[T]] = {}

    async def get(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key in self._values and self._now() - self._values[key][0] < self._ttl:
            return self._values[key][1]
        if key not in self._fetching:
            self._fetching[key] = task = asyncio.create_task(self._store(key, fetch))
            # If every caller is cancelled, nobody else will look at a failure.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        # One caller's cancellation must not fail the others.
        return await asyncio.shield(self._fetching[key])

    def last(self, key: Hashable) -> T | None:
        """The last value fetched, however old."""
        return self._values[key][1] if key in self._values else None

    def discard(self, key: Hashable, value: T) -> None:
        """Forgets a value, unless another has already replaced it."""
        if self.last(key) is value:
            del self._values[key]

    async def _store(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        try:
            value = await fetch()
            self._values[key] = (self._now(), value)
            return value
        finally:
            del self._fetching[key]
