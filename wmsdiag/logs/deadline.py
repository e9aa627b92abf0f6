"""Keeps a call within its time, whatever the file system does."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

S = TypeVar("S")
T = TypeVar("T")

# How many files are looked at or opened at a time.
SIDE_BY_SIDE = 24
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
        self._timeout = timeout
        # How long the work that is under way was given.
        self._allowed = timeout
        self._grace = timeout * _GRACE_SHARE
        self._end = clock() + timeout
        self._paused = 0.0
        self.is_cancelled = False
        self._is_closed = False
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._threads = 0
        self._lock = threading.Lock()
        self._last_tick = time.monotonic()

    def allow_finishing(self) -> None:
        """Leaves a little time, even past the deadline, to complete what was found."""
        self._end = max(self._end, self.clock() + self._grace)

    @contextmanager
    def shortened(self, share: float) -> Iterator[None]:
        """Brings the deadline forward for a block, so that it has only a share of the time that is left."""
        end = self._end
        self._end -= max(end - self.clock(), 0) * (1 - share)
        try:
            yield
        finally:
            self._end = end

    @contextmanager
    def paused(self, seconds: float) -> Iterator[None]:
        """Gives a block time of its own, which is not taken from what is left. All such blocks share that time."""
        start = self.clock()
        left = self._end - start
        self._allowed = min(seconds, self._timeout)
        self._end = start + self._allowed - self._paused
        try:
            yield
        finally:
            now = self.clock()
            self._paused += now - start
            self._allowed = self._timeout
            self._end = now + left

    def start(self, work: Callable[[], T], *, threads: int = 2) -> Future[T]:
        """Queues the work for one of at least that many threads."""
        with self._lock:
            while self._threads < threads and not self._is_closed:
                self._add_thread()
        future: Future[T] = Future()
        self._tasks.put((work, future))
        return future

    def wait(self, future: Future[T]) -> T:
        """Returns the result of the work. Raises OutOfTime, or TimeoutError when it has not ticked for too long."""
        while not future.done():
            try:
                future.exception(_POLL_SECONDS)
            except TimeoutError:
                self._check()
                if time.monotonic() - self._last_tick > self._grace:
                    is_stuck = future.running()
                    with self._lock:
                        self._add_thread()
                    if is_stuck:
                        raise TimeoutError("it does not respond") from None
        return future.result()

    def map(self, work: Callable[[S], T], items: Iterable[S], *, other_threads: int = 0) -> Iterator[T]:
        """Yields the result of the work for each item. Several run at a time, since on a share each mostly waits."""
        started: deque[Future[T]] = deque()
        for item in items:
            started.append(self.start(partial(work, item), threads=other_threads + len(started) + 1))
            if len(started) == SIDE_BY_SIDE:
                yield self.wait(started.popleft())
        yield from map(self.wait, started)

    @property
    def is_half_used(self) -> bool:
        return self._end - self.clock() < self._allowed / 2

    def tick(self) -> None:
        """Shows that long work goes on, and stops it with an exception once it is no longer wanted."""
        self._check()
        self._last_tick = time.monotonic()

    def close(self) -> None:
        with self._lock:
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
