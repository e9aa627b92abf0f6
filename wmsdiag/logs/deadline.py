"""Keeps a call within its time, whatever the file system does."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05
# The share of the timeout that one silent folder may use up, and that is allowed for finishing.
_GRACE_SHARE = 0.25


class OutOfTime(Exception):
    """The call's deadline has passed."""


class ScanDeadline:
    """The time limit of one call, and the threads that read for it. The call can also be cancelled.

    A call into a dead share cannot be interrupted, only abandoned. So these are daemon threads, which those of
    ThreadPoolExecutor are not.
    """

    def __init__(self, timeout: float, clock: Callable[[], float]) -> None:
        self.clock = clock
        self._grace = timeout * _GRACE_SHARE
        self._end = clock() + timeout
        self.is_cancelled = False
        self._is_closed = False
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._threads = 0
        self._last_tick = time.monotonic()

    def allow_finishing(self) -> None:
        """Leaves a little time, even past the deadline, to complete what was found."""
        self._end = max(self._end, self.clock() + self._grace)

    def start(self, work: Callable[[], T], *, threads: int = 2) -> Future[T]:
        """Queues the work for one of at least that many threads."""
        while self._threads < threads:
            self._add_thread()
        future: Future[T] = Future()
        self._tasks.put((work, future))
        return future

    def wait(self, future: Future[T]) -> T:
        """The result of the work. Raises OutOfTime, or TimeoutError when it has not ticked for too long."""
        while not future.done():
            try:
                future.exception(_POLL_SECONDS)
            except TimeoutError:
                self._check()
                if time.monotonic() - self._last_tick > self._grace:
                    is_stuck = future.running()
                    self._add_thread()
                    if is_stuck:
                        raise TimeoutError("it does not respond") from None
        return future.result()

    def tick(self) -> None:
        """Called by long work, to show that it goes on and to be stopped when it is no longer wanted."""
        self._check()
        self._last_tick = time.monotonic()

    def close(self) -> None:
        self._is_closed = True
        for _ in range(self._threads):
            self._tasks.put(None)

    def _add_thread(self) -> None:
        self._threads += 1
        threading.Thread(target=self._work, name="wmsdiag-logs", daemon=True).start()

    def _work(self) -> None:
        while task := self._tasks.get():
            work, future = task
            if future.set_running_or_notify_cancel():
                try:
                    self.tick()
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

    def _check(self) -> None:
        if self.is_cancelled or self._is_closed:
            raise CancelledError
        if self.clock() >= self._end:
            raise OutOfTime("time ran out")
