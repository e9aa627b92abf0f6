"""Draws a sample of each package's mutants, and prints the survivors and the scores."""

import argparse
import math
import os
import random
import sys
from collections import Counter

from scripts import mutate
from scripts.mutate.mutants import Mutant, mutants_of
from scripts.mutate.reach import PACKAGE, ROOT, Reach, learn
from scripts.mutate.trials import Fate, fates_of

# The folders of wmsdiag whose code runs in a replayed call. Each has its own score, and every file in it counts.
GROUPS = (
    "tools",
    "logs",
    "wms",
    "linq",
    "analysis/tracing",
    "analysis/usages",
    "analysis/graphs",
    "analysis/comparison",
    "base",
    "config",
    "privacy",
    "dumps",
    "engine",
    "backends",
    "recording",
)
TARGET = 65


def measure(group: str, reach: Reach, options: argparse.Namespace) -> bool:
    """Prints the group's survivors and its score, and says whether that reaches the target."""
    untried = [mutant for path in sorted((PACKAGE / group).rglob("*.py")) for mutant in mutants_of(path)]
    population = len(untried)
    random.Random(options.seed).shuffle(untried)
    fates: dict[Mutant, Fate] = {}
    tried = 0
    while untried and (lacking := options.sample - tried):
        fates |= fates_of(untried[:lacking], reach, options.jobs)
        del untried[:lacking]
        tried = sum(fate != Fate.STILLBORN for fate in fates.values())
    for mutant in sorted(fates, key=lambda each: (each.path, each.line)):
        if fates[mutant] in (Fate.SURVIVED, Fate.UNREACHED):
            print(f"{fates[mutant].name.title()}: {mutant.describe(ROOT)}")
    counts = Counter(fates.values())
    share = counts[Fate.CAUGHT] / tried
    # The 95% interval of a sample that is drawn without replacement.
    margin = 1.96 * math.sqrt(share * (1 - share) / tried * len(untried) / population)
    print(
        f"{group}: caught {counts[Fate.CAUGHT]} of {tried} ({share:.0%} ± {100 * margin:.0f}, target {TARGET}%), drawn "
        f"from {population} with seed {options.seed}. No scenario runs {counts[Fate.UNREACHED]} of the survivors. "
        f"{counts[Fate.STILLBORN]} more failed on import and do not count.",
        flush=True,
    )
    return 100 * share >= TARGET


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.mutate", description=mutate.__doc__)
    parser.add_argument("--sample", type=positive, default=150, help="mutants for each group (default: 150)")
    parser.add_argument("--seed", type=int, default=7, help="another seed draws other mutants (default: 7)")
    parser.add_argument("--group", choices=GROUPS, action="append", help="only this group; may be repeated")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count() or 1, help="default: one for each core")
    options = parser.parse_args()
    if not hasattr(os, "fork"):
        sys.exit("This needs fork, which Windows lacks. Run it on Linux, as under WSL.")
    reach = learn(options.jobs)
    reached = [measure(group, reach, options) for group in options.group or GROUPS]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
