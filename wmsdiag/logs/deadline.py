"""Keeps a call within its time, whatever the file system does."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from typing import TypeVar

T = TypeVar("T")

_READ_AHEAD = 2
_POLL_SECONDS = 0.05
# The share of the timeout that one silent folder may use up, and that is allowed for finishing.
_GRACE_SHARE = 0.25


class OutOfTime(Exception):
    """The call's deadline has passed."""


class Deadline:
    """The time limit of one call, which can also be cancelled."""

    def __init__(self, timeout: float, clock: Callable[[], float]) -> None:
        self._timeout = timeout
        self._clock = clock
        self._end = clock() + timeout
        self._cancelled = threading.Event()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def allow_finishing(self) -> None:
        """Leaves a little time, even past the deadline, to complete what was found."""
        self._end = max(self._end, self._clock() + self._timeout * _GRACE_SHARE)

    def guard(self, items: Generator[T, None, None]) -> Iterator[T]:
        """Yields `items`, or raises OutOfTime, or TimeoutError when they stop coming.

        A call into a dead share cannot be interrupted, only abandoned, so they are produced in a daemon thread.
        """
        handed: queue.Queue[tuple[T] | Exception | None] = queue.Queue(_READ_AHEAD)
        abandoned = threading.Event()

        def produce() -> None:
            try:
                with closing(items):
                    for item in items:
                        handed.put((item,))
                        if abandoned.is_set():
                            return
                handed.put(None)
            except Exception as error:
                handed.put(error)

        self._check()
        threading.Thread(target=produce, name="wmsdiag-logs", daemon=True).start()
        try:
            while message := self._receive(handed):
                if isinstance(message, Exception):
                    raise message
                yield message[0]
                self._check()
        finally:
            abandoned.set()
            # Making room wakes the producer, which then closes its file.
            with suppress(queue.Empty):
                while True:
                    handed.get_nowait()

    def _receive(self, handed: queue.Queue[T]) -> T:
        give_up = time.monotonic() + self._timeout * _GRACE_SHARE
        while True:
            with suppress(queue.Empty):
                return handed.get(timeout=_POLL_SECONDS)
            self._check()
            if time.monotonic() >= give_up:
                raise TimeoutError("it does not respond")

    def _check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if self._clock() >= self._end:
            raise OutOfTime("time ran out")
