"""Runs jobs side by side."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def gathered(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Waits for every job before raising the first one's error, so that timing decides nothing."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
