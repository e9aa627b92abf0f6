"""Runs each piece of work in a copy of this process, which starts at once and leaves nothing behind."""

import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

Work = TypeVar("Work")
_CRASHED = 1


def exit_statuses(function: Callable[[Work], int], pieces: Iterable[Work], jobs: int) -> dict[Work, int]:
    """Returns what the function gave for each piece. It is negative if a signal ended the process."""
    statuses: dict[Work, int] = {}
    running: dict[int, Work] = {}

    def wait_for_one() -> None:
        process, status = os.wait()
        statuses[running.pop(process)] = os.waitstatus_to_exitcode(status)

    for piece in pieces:
        if len(running) == jobs:
            wait_for_one()
        running[_start(function, piece)] = piece
    while running:
        wait_for_one()
    return statuses


def _start(function: Callable[[Work], int], piece: Work) -> int:
    sys.stdout.flush()
    if process := os.fork():
        return process
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = _CRASHED
    try:
        status = function(piece)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)
