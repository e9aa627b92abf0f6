"""Measures what share of small code changes the shipped scenarios alone catch. See docs/testing.md.

The mutations are cosmic-ray's. Its own runner tries every mutant, and in the checkout: this one tries a sample, in
copies.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from queue import SimpleQueue

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

ROOT = Path(__file__).resolve().parent.parent
# Slips that a person could make. Swaps such as `+` to `<<` nearly always crash, which would flatter the score.
OPERATORS = (
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Eq_NotEq", "NotEq_Eq", "Is_IsNot", "IsNot_Is")),
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt")),
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Lt_GtE", "LtE_Gt", "Gt_LtE", "GtE_Lt")),
    *(f"ReplaceBinaryOperator_{swap}" for swap in ("Add_Sub", "Sub_Add", "Mul_FloorDiv", "FloorDiv_Mul")),
    *("ReplaceAndWithOr", "ReplaceOrWithAnd", "ReplaceTrueWithFalse", "ReplaceFalseWithTrue"),
    *("AddNot", "ReplaceUnaryOperator_Delete_Not", "ReplaceUnaryOperator_Delete_USub"),
    "NumberReplacer",
)
# A mutant has hung if it takes this many times as long as the code as it is.
PATIENCE = 8


@dataclass(frozen=True)
class Group:
    """Files that share a score, and the percentage that it must reach."""

    name: str
    patterns: tuple[str, ...]
    target: int


GROUPS = (
    Group("tools", ("wmsdiag/tools/*.py", "wmsdiag/linq/build.py"), 80),
    Group("logs", ("wmsdiag/logs/**/*.py",), 65),
)


class Fate(Enum):
    """What the scenarios made of a mutant."""

    CAUGHT = "caught"
    SURVIVED = "survived"
    # It cannot be imported, which no scenario is needed to see.
    STILLBORN = "stillborn"


@dataclass(frozen=True)
class Mutant:
    """One change to one file."""

    path: Path
    source: str
    line: int
    operator: str
    occurrence: int

    def code(self) -> str:
        return mutate_code(self.source, OperatorProvider()[self.operator](), self.occurrence)

    def describe(self) -> str:
        before = self.source.splitlines()[self.line - 1].strip()
        after = self.code().splitlines()[self.line - 1].strip()
        return f"{self.path.as_posix()}:{self.line}\n    - {before}\n    + {after}"


def mutants_of(root: Path, group: Group) -> Iterator[Mutant]:
    for path in sorted(path for pattern in group.patterns for path in root.glob(pattern)):
        source = path.read_text(encoding="utf-8")
        nodes = list(ast_nodes(get_ast(source)))
        for name in OPERATORS:
            operator = OperatorProvider()[name]()
            starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
            for occurrence, (line, _) in enumerate(starts):
                yield Mutant(path.relative_to(root), source, line, name, occurrence)


class Copies:
    """A copy of the package and of the shipped scenarios for each job."""

    def __init__(self, folder: Path, jobs: int) -> None:
        self.original = folder / "original"
        shutil.copytree(ROOT / "wmsdiag", self.original / "wmsdiag", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("scenarios", "cassettes"):
            shutil.copytree(ROOT / name, self.original / name)
        # Checked by hash, since a mutant can have the size of the one before it and be written in the same second.
        python(self.original, "-m", "compileall", "-q", "--invalidation-mode", "checked-hash", "wmsdiag")
        started = time.monotonic()
        if not python(self.original, "-m", "wmsdiag", "run", "--strict"):
            sys.exit("The shipped scenarios fail without any mutant. See `wmsdiag run --strict`.")
        self._timeout = PATIENCE * (time.monotonic() - started)
        self._free: SimpleQueue[Path] = SimpleQueue()
        for job in range(jobs):
            self._free.put(shutil.copytree(self.original, folder / str(job)))

    def fate_of(self, mutant: Mutant) -> Fate:
        copy = self._free.get()
        try:
            (copy / mutant.path).write_text(mutant.code(), encoding="utf-8")
            if python(copy, "-m", "wmsdiag", "run", timeout=self._timeout):
                return Fate.SURVIVED
            imports = python(copy, "-c", "import wmsdiag.tools.registry", timeout=self._timeout)
            return Fate.CAUGHT if imports else Fate.STILLBORN
        finally:
            (copy / mutant.path).write_text(mutant.source, encoding="utf-8")
            self._free.put(copy)


def python(folder: Path, *arguments: str, timeout: float | None = None) -> bool:
    """Runs Python on the package in `folder`, and says whether it succeeded in time."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("WMSDIAG_")}
    env["PYTHONPATH"] = str(folder)
    command = [sys.executable, *arguments]
    try:
        subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=timeout, check=True)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        return False
    return True


def measure(copies: Copies, group: Group, options: argparse.Namespace) -> bool:
    """Prints the group's survivors and its score, and says whether that reaches the target."""
    untried = list(mutants_of(copies.original, group))
    population = len(untried)
    random.Random(options.seed).shuffle(untried)
    fates: dict[Fate, list[Mutant]] = {fate: [] for fate in Fate}
    caught = fates[Fate.CAUGHT]
    survived = fates[Fate.SURVIVED]
    with ThreadPoolExecutor(options.jobs) as pool:
        while untried and (lacking := options.sample - len(caught) - len(survived)):
            drawn = untried[:lacking]
            untried = untried[lacking:]
            for mutant, fate in zip(drawn, pool.map(copies.fate_of, drawn), strict=True):
                fates[fate].append(mutant)
    for mutant in sorted(survived, key=lambda each: (each.path, each.line)):
        print(f"Survived: {mutant.describe()}")
    tried = len(caught) + len(survived)
    score = 100 * len(caught) / tried
    print(
        f"{group.name}: caught {len(caught)} of {tried} ({score:.1f}%, target {group.target}%), drawn from "
        f"{population} with seed {options.seed}. {len(fates[Fate.STILLBORN])} more failed on import and do not count.",
        flush=True,
    )
    return score >= group.target


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=positive, default=120, help="mutants for each group (default: 120)")
    parser.add_argument("--seed", type=int, default=2, help="another seed draws other mutants (default: 2)")
    parser.add_argument("--group", choices=[group.name for group in GROUPS], help="only this group")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count() or 1, help="default: one for each core")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="wmsdiag-mutate-") as folder:
        copies = Copies(Path(folder), options.jobs)
        reached = [measure(copies, group, options) for group in GROUPS if options.group in (None, group.name)]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
