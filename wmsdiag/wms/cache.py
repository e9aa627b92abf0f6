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
    """One fetch of a value. It runs as a call of its own, which collects the interactions behind the value."""

    call: Call
    task: asyncio.Task[T]


class Cache(Generic[T]):
    """Values by key. Each call that is served one is told which interactions it came from, for its recording."""

    def __init__(self, now: Callable[[], float], ttl: float = math.inf) -> None:
        self._now = now
        self._ttl = ttl
        self._fetched: dict[Hashable, tuple[float, _Fetch[T]]] = {}
        self._fetching: dict[Hashable, _Fetch[T]] = {}

    async def get(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key in self._fetched:
            fetched_at, fetched = self._fetched[key]
            if self._now() - fetched_at < self._ttl:
                return await _served(fetched)
        if key in self._fetching:
            return await _served(self._fetching[key])
        caller = current_call.get()
        call = replace(caller, interactions=[], cached=[], not_dumped={})
        task = asyncio.create_task(self._fetch(key, fetch, call))
        task.add_done_callback(_retrieve_exception)
        self._fetching[key] = _Fetch(call, task)
        try:
            # One caller's cancellation must not fail the others.
            return await asyncio.shield(task)
        finally:
            caller.cached += call.cached
            caller.interactions += call.interactions
            caller.not_dumped |= call.not_dumped

    async def last(self, key: Hashable) -> T | None:
        """The last value fetched, however old."""
        if key not in self._fetched:
            return None
        return await _served(self._fetched[key][1])

    def discard(self, key: Hashable, value: T) -> None:
        """Forgets a value, unless another has already replaced it."""
        if key in self._fetched and self._fetched[key][1].task.result() is value:
            del self._fetched[key]

    async def _fetch(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]], call: Call) -> T:
        current_call.set(call)
        try:
            value = await fetch()
            self._fetched[key] = (self._now(), self._fetching[key])
            return value
        finally:
            del self._fetching[key]


def _retrieve_exception(task: asyncio.Task[Any]) -> None:
    """Keeps asyncio from logging a failure as never retrieved, as it would if every caller was cancelled."""
    if not task.cancelled():
        task.exception()


async def _served(fetch: _Fetch[T]) -> T:
    """Awaits a fetch's value, and tells the current call which interactions it came from."""
    try:
        return await asyncio.shield(fetch.task)
    finally:
        caller = current_call.get()
        caller.cached += [*fetch.call.cached, *fetch.call.interactions]
        caller.not_dumped |= fetch.call.not_dumped
