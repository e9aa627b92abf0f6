"""Keeps what is slow to fetch, and fetches it once however many calls want it."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from wmsdiag.base.calls import Call, current_call

T = TypeVar("T")


@dataclass(frozen=True)
class _Fetch(Generic[T]):
    """One fetch of a value. It runs in a child call, which collects the gaps and the interactions behind the value."""

    call: Call
    task: asyncio.Task[T]

    async def result(self, *, is_reused: bool) -> T:
        """Awaits the value, and merges what was learnt while fetching it into the current call."""
        call = current_call.get()
        learnt = self.call
        if self.task.done():
            # A value that took no waiting must not move the deadline, which a caller may have brought forward.
            learnt = replace(learnt, started=call.started)
        try:
            # One caller's cancellation must not fail the others.
            return await asyncio.shield(self.task)
        finally:
            call.merge(learnt, is_reused=is_reused)


class Cache(Generic[T]):
    """Values by key. Every call that is served a value also gets its warnings, its gaps and its interactions."""

    def __init__(self, now: Callable[[], float], ttl: float = math.inf) -> None:
        self._now = now
        self._ttl = ttl
        self._fetched: dict[Hashable, tuple[float, _Fetch[T]]] = {}
        self._fetching: dict[Hashable, _Fetch[T]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._fetched or key in self._fetching

    async def get(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key in self._fetched:
            fetched_at, fetched = self._fetched[key]
            if self._now() - fetched_at < self._ttl:
                return await fetched.result(is_reused=True)
        if key in self._fetching:
            return await self._fetching[key].result(is_reused=True)
        child = current_call.get().child()
        task = asyncio.create_task(self._fetch(key, fetch, child))
        task.add_done_callback(_retrieve_exception)
        self._fetching[key] = _Fetch(child, task)
        return await self._fetching[key].result(is_reused=False)

    async def last(self, key: Hashable) -> T | None:
        """Returns the last value that was fetched, however old."""
        if key not in self._fetched:
            return None
        _, fetched = self._fetched[key]
        return await fetched.result(is_reused=True)

    def discard(self, key: Hashable, value: T) -> None:
        """Forgets a value, unless another has already replaced it."""
        if key in self._fetched and self._fetched[key][1].task.result() is value:
            del self._fetched[key]

    def clear(self) -> None:
        """Forgets every value. A fetch that is under way still answers those who wait for it, and nobody else."""
        self._fetched.clear()
        self._fetching.clear()

    async def _fetch(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]], child: Call) -> T:
        current_call.set(child)
        try:
            value = await fetch()
            if self._is_fetching(key, child):
                self._fetched[key] = (self._now(), self._fetching[key])
            return value
        finally:
            if self._is_fetching(key, child):
                del self._fetching[key]

    def _is_fetching(self, key: Hashable, child: Call) -> bool:
        """False if the cache has been cleared since this child's fetch began."""
        return key in self._fetching and self._fetching[key].call is child


def _retrieve_exception(task: asyncio.Task[Any]) -> None:
    """Keeps asyncio from logging a failure as never retrieved, as it would if every caller was cancelled."""
    if not task.cancelled():
        task.exception()
