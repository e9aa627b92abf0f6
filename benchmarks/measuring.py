import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

WMSDIAG = [sys.executable, "-m", "wmsdiag"]
# A child's peak counts the memory of whoever forked it, so a small process starts the one that is measured.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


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


def usage(arguments, folder, environment=None):
    """A command's CPU seconds, its peak megabytes, and all it printed. The caller checks that it did its work."""
    launch = [sys.executable, "-c", LAUNCHER, *arguments]
    *printed, last = subprocess.check_output(launch, cwd=folder, env=environment, text=True).splitlines()
    used, resident = map(float, last.split())
    return used, resident * (1 if sys.platform == "darwin" else 1024) / 10**6, printed


def shown(duration):
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.3g} ms"
