"""Learns which scenarios run which lines, so that a mutant is only tried on those that can notice it."""

import asyncio
import importlib
import pickle
import pkgutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

from scripts.mutate.forks import exit_statuses
from scripts.mutate.mutants import Mutant

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "wmsdiag"
# The numbers of the lines that ran, by the path of their file.
Lines = dict[str, set[int]]


@dataclass(frozen=True)
class Replay:
    """What one scenario's replay took."""

    scenario: str
    lines: Lines
    cpu_seconds: float
    # The modules that were loaded by its end.
    modules: list[str]


@dataclass(frozen=True)
class Reach:
    """Which lines run when the package is imported, and which in each replay."""

    on_import: Lines
    # The quickest comes first.
    replays: list[Replay]

    def runs_on_import(self, mutant: Mutant) -> bool:
        return _runs(self.on_import, mutant)

    def replays_for(self, mutant: Mutant) -> list[Replay]:
        """Returns the replays that run the mutant. For a constant or a declaration, those that use its file."""
        if self.runs_on_import(mutant):
            return [each for each in self.replays if str(mutant.path) in each.lines] or self.replays
        return [each for each in self.replays if _runs(each.lines, mutant)]


def learn(jobs: int) -> Reach:
    """Imports the package and all that a replay loads, and traces each scenario from there with empty caches."""
    on_import = import_package()
    replays = trace(workspace().names(), jobs)
    for module in sorted({module for each in replays for module in each.modules} - sys.modules.keys()):
        # An extension may register modules that no import can find.
        with suppress(ImportError):
            importlib.import_module(module)
    return Reach(on_import, sorted(replays, key=lambda each: each.cpu_seconds))


def import_package() -> Lines:
    with _tracing() as lines:
        for module in pkgutil.walk_packages([str(PACKAGE)], "wmsdiag."):
            if module.name != "wmsdiag.__main__":
                importlib.import_module(module.name)
    return lines


def trace(scenarios: Sequence[str], jobs: int) -> list[Replay]:
    with TemporaryDirectory(prefix="wmsdiag-mutate-") as folder:
        paths = {name: Path(folder, str(number)) for number, name in enumerate(scenarios)}

        def trace_one(scenario: str) -> int:
            started = time.process_time()
            with _tracing() as lines:
                has_passed = passes(scenario)
            replay = Replay(scenario, lines, time.process_time() - started, list(sys.modules))
            paths[scenario].write_bytes(pickle.dumps(replay))
            return int(not has_passed)

        if failed := [name for name, status in exit_statuses(trace_one, scenarios, jobs).items() if status]:
            sys.exit(f"These scenarios fail without any mutant: {', '.join(failed)}. See `wmsdiag run`.")
        return [pickle.loads(path.read_bytes()) for path in paths.values()]


def workspace() -> Any:
    # wmsdiag is imported as late as possible, here and below, because a mutant may have had it imported anew.
    from wmsdiag.harness.workspace import Workspace

    return Workspace(ROOT)


def passes(scenario: str) -> bool:
    """Replays a scenario and compares its snapshot, as `wmsdiag run` does."""
    from wmsdiag.harness.runner import Runner

    return not asyncio.run(Runner(workspace()).run(scenario)).failed


def _runs(lines: Lines, mutant: Mutant) -> bool:
    return not lines.get(str(mutant.path), set()).isdisjoint(mutant.statement)


@contextmanager
def _tracing() -> Iterator[Lines]:
    lines: Lines = {}
    prefix = str(PACKAGE)

    def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
        if not frame.f_code.co_filename.startswith(prefix):
            return None
        lines.setdefault(frame.f_code.co_filename, set())
        return on_line

    def on_line(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            lines[frame.f_code.co_filename].add(frame.f_lineno)
        return on_line

    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield lines
    finally:
        sys.settrace(None)
        threading.settrace(None)
