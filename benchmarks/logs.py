"""The log tools on 1 GB, in the page cache."""

import asyncio
import json
import shutil
import subprocess
import sys
from functools import partial

from benchmarks.measuring import WMSDIAG, Row, command, medians, seconds, shown
from wmsdiag.backends.live import live_pool, profiles_of
from wmsdiag.base.clock import Clock
from wmsdiag.config.profiles import load_config
from wmsdiag.tools.registry import Toolbox

RARE_LINE = b"2026-08-24 09:59:59,000 [14] ERROR Db - DeadlockVictim: Timeout on order SO-1042\r\n"
# Several, because ripgrep's speed depends on the letters.
RARE = ("deadlockvictim", "timeout", "so-1042")
# A child's peak counts the memory of whoever forked it, so a small process starts the one that is measured.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# Nothing dials it: the log tools read files only.
PROFILE = """
[profiles.{0}]
url = "http://wms.example"
tenant = "BENCH"
username = "bench"
password_env = "NOT_SET"
log_dirs = ["{0}"]
"""


def write(path, megabytes):
    line = "2026-08-24 09:{:02}:{:02},123 [14] INFO  Mecalux.Tasks.Picker - "
    line += "Tâche T-{:06} moved container C-{:05} to A-03-02\r\n"
    block = "".join(line.format(n // 160, n % 60, n, n % 977) for n in range(9400)).encode()
    path.parent.mkdir()
    with path.open("wb") as file:
        for number in range(-(-megabytes * 10**6 // len(block))):
            file.write(block + RARE_LINE * (number % 100 == 50))


def peak(folder, query):
    """A whole process's seconds, peak megabytes and result."""
    arguments, lines = [sys.executable, "-c", LAUNCHER, *WMSDIAG, "call", "search_logs", f"query={query}"], []
    duration = seconds(
        lambda: lines.extend(subprocess.check_output([*arguments, "profile=large"], cwd=folder).splitlines())
    )
    result, resident = map(json.loads, lines)
    return duration, resident * (1 if sys.platform == "darwin" else 1024) / 10**6, result


def measure(folder):
    if not shutil.which("rg"):
        sys.exit("The log benchmark needs ripgrep (rg) beside it.")
    write(large := folder / "large/app.log", 1000)
    write(folder / "small/app.log", 1)
    (folder / "wmsdiag.toml").write_text(PROFILE.format("large") + PROFILE.format("small"), encoding="utf-8")
    toolbox = Toolbox(live_pool(profiles_of(load_config(folder)), "large", Clock()))

    with asyncio.Runner() as loop:

        def tool(name, **arguments):
            def call():
                assert loop.run(toolbox.call(name, arguments, toolbox.new_call())).value["count"] >= 10

            return partial(seconds, call)

        for query in RARE:
            search, ripgrep = tool("search_logs", query=query), command(["rg", "-i", "-n", query, large], folder)
            ours, theirs = medians(search, ripgrep, rounds=7)
            work, ratio = f"`search_logs` on 1 GB for `{query}`", ours / theirs
            yield Row(work, shown(ours), f"`rg -i -n`: {shown(theirs)}", f"{ratio:.1f}x", "5x", ratio <= 5)
        big, small = medians(tool("read_recent_logs"), tool("read_recent_logs", profile="small"), rounds=101)

    for work, query in (("Its peak memory", RARE[0]), ("Peak memory when every line matches", "2026-")):
        duration, megabytes, result = peak(folder, query)
        total = f"{result['total']:,} matches" if result["total"] else "out of time"
        yield Row(work, f"{megabytes:.0f} MB ({total}, {shown(duration)})", "", "", "200 MB", megabytes < 200)
    yield Row(
        "`read_recent_logs` on 1 GB",
        shown(big),
        f"1 MB: {shown(small)}",
        f"{big / small:.2f}x",
        "1.5x",
        big / small <= 1.5,
    )
