"""Prints the figures of docs/performance.md. Names on the command line select benchmarks."""

import compileall
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

# The first three take half of the time, and measure only CPU time and memory. The others need an idle machine.
ALL = (
    *("dictionary", "dumps", "comparing", "references", "tracing", "graphs", "reconciling", "checks", "queries"),
    *("logs", "workflows", "start", "replay", "proxy", "scenarios", "faults"),
)

if unknown := set(sys.argv[1:]) - set(ALL):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(ALL)}.")
# As pip does on installing, and as the libraries beside it are.
compileall.compile_dir(Path(__file__).parent.parent / "wmsdiag", quiet=1)
print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
print("| Work | wmsdiag | Beside | Ratio | Target | |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or ALL:
    with tempfile.TemporaryDirectory(prefix="wmsdiag-bench-") as folder:
        for row in import_module(f"benchmarks.{name}").measure(Path(folder)):
            print(row, flush=True)
