"""Runs the simulator on any number of seeds, and prints the tally. The status is 1 if a judge is not satisfied."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.simulator.judges import JUDGES
from tests.simulator.runner import describe_failure, drawn_judges, run_judge, shrink
from tests.simulator.verdicts import Ruling, Tally

SEEDS_SHOWN = 12


def parse_options():
    parser = argparse.ArgumentParser(prog="python -m tests.simulator", description=__doc__)
    parser.add_argument("--seeds", type=int, default=100, help="how many seeds to run (default: 100)")
    parser.add_argument("--first", type=int, default=1, help="the first seed (default: 1)")
    parser.add_argument("--judge", action="append", choices=JUDGES, help="run this judge on every seed; repeatable")
    parser.add_argument("--processes", type=int, default=1, help="how many seeds to run at once (default: 1)")
    parser.add_argument("--keep", metavar="TRAITS", help="drop every trait but these, given with commas")
    parser.add_argument("--no-shrink", action="store_true", help="show failures as they were found")
    parser.add_argument("--needless", action="store_true", help="show needless warnings and refusals, however few")
    options = parser.parse_args()
    if options.seeds < 1 or options.processes < 1:
        parser.error("--seeds and --processes must be 1 or more")
    if options.keep is not None:
        options.keep = frozenset(options.keep.split(","))
    return options


def run_seed(options, seed):
    judges = drawn_judges(list(JUDGES.values()), seed)
    if options.judge:
        judges = [JUDGES[name] for name in options.judge]
    return [run_judge(judge, seed, options.keep) for judge in judges]


def run_seeds(options):
    """Yields the trials of each seed, in order."""
    seeds = range(options.first, options.first + options.seeds)
    if options.processes == 1:
        yield from map(partial(run_seed, options), seeds)
        return
    with ProcessPoolExecutor(options.processes) as pool:
        yield from pool.map(partial(run_seed, options), seeds)


def print_tallies(tallies):
    print(f"{'judge':<18}" + "".join(f"{title:>9}" for title in ("seeds", *Ruling, "needless", "CPU s")))
    for name, tally in tallies.items():
        counts = [tally.rulings[ruling] for ruling in Ruling]
        figures = [tally.seeds, *counts, tally.needless_count, round(tally.cpu_seconds)]
        print(f"{name:<18}" + "".join(f"{figure:>9,}" for figure in figures))


def heading(label, judge, rule, found):
    seeds = sorted({seed for seed, _ in found})
    return f"\n{label} {judge.name}: {rule}. Seeds ({len(seeds)}): {' '.join(map(str, seeds[:SEEDS_SHOWN]))}"


def print_failures(judge, tally, options):
    for rule, found in tally.wrong.items():
        print(heading("WRONG", judge, rule, found), flush=True)
        seed, _ = found[0]
        if options.no_shrink or options.keep is not None:
            trial = run_judge(judge, seed, options.keep)
        else:
            trial = shrink(judge, seed, rule)
        print(describe_failure(trial, rule))


def print_needless(judge, tally):
    for rule, found in tally.needless.items():
        seed, verdict = found[0]
        print(heading("NEEDLESS", judge, rule, found))
        print(f"seed {seed}: {verdict.detail}")


def main():
    options = parse_options()
    tallies = {}
    for done, trials in enumerate(run_seeds(options), 1):
        for trial in trials:
            tallies.setdefault(trial.judge, Tally()).add(trial.case.seed, trial.verdicts, trial.cpu_seconds)
            if any(verdict.ruling is Ruling.WRONG for verdict in trial.verdicts):
                print(f"{trial.judge} fails on seed {trial.case.seed}", file=sys.stderr)
        if done % 100 == 0:
            print(f"{done:,} of {options.seeds:,} seeds", file=sys.stderr)
    tallies = {name: tallies[name] for name in JUDGES if name in tallies}
    print_tallies(tallies)
    has_failed = False
    for name, tally in tallies.items():
        judge = JUDGES[name]
        is_too_doubtful = tally.is_too_doubtful(judge.tolerance)
        print_failures(judge, tally, options)
        if is_too_doubtful:
            print(f"\nTOO DOUBTFUL {name}: over {judge.tolerance:.0%} of its answers warn or refuse needlessly.")
        if is_too_doubtful or options.needless:
            print_needless(judge, tally)
        meets_targets = True
        if judge.measure:
            lines, meets_targets = judge.measure(tally)
            print("", *lines, sep="\n")
        if tally.wrong or is_too_doubtful or not meets_targets:
            has_failed = True
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
