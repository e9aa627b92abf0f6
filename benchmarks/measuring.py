import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

WMSDIAG = [sys.executable, "-m", "wmsdiag"]


@dataclass
class Row:
    work: str
    ours: str
    beside: str
    ratio: str
    target: str
    met: bool

    def __str__(self):
        cells = (self.work, self.ours, self.beside, self.ratio, self.target, "met" if self.met else "**missed**")
        return f"| {' | '.join(cells)} |"


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def medians(*timers, rounds):
    """In turns, so that a busy moment of the machine falls on all alike. Each timer returns seconds."""
    samples = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def command(arguments, folder, *, check=True):
    """A timer for a command that must succeed, unless told otherwise."""
    return lambda: seconds(lambda: subprocess.run(arguments, cwd=folder, check=check, stdout=subprocess.DEVNULL))


def shown(duration):
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.3g} ms"
