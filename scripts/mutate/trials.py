"""Puts a mutant into a copy of this process, and replays scenarios on it until one fails. No file is changed."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import partial
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from scripts.mutate.forks import exit_statuses
from scripts.mutate.mutants import Mutant
from scripts.mutate.reach import ROOT, Reach, passes

# A replay has hung if it takes this much longer than it did while it was traced, which is itself slow.
_SPARE_CPU_SECONDS = 5
# The same for one that waits and uses no CPU. It is long, so that a busy machine catches nothing.
_SPARE_SECONDS = 120


class Fate(IntEnum):
    """What the scenarios made of a mutant. It is the exit status of the mutant's process."""

    CAUGHT = 10
    SURVIVED = 11
    # It survived, since no scenario runs it.
    UNREACHED = 12
    # It cannot be imported, which no scenario is needed to see.
    STILLBORN = 13


def fates_of(mutants: Sequence[Mutant], reach: Reach, jobs: int) -> dict[Mutant, Fate]:
    fates = dict.fromkeys(mutants, Fate.UNREACHED)
    reached = [each for each in mutants if reach.replays_for(each)]
    functions: dict[str, list[FunctionType]] = {}
    gc.unfreeze()
    for each in gc.get_objects():
        if type(each) is FunctionType:
            functions.setdefault(each.__code__.co_filename, []).append(each)
    # Otherwise each process would copy all this one's memory as it collects garbage.
    gc.freeze()
    for mutant, status in exit_statuses(partial(_try, reach, functions), reached, jobs).items():
        if status in (-signal.SIGPROF, -signal.SIGALRM):
            fates[mutant] = Fate.CAUGHT
        elif status in list(Fate):
            fates[mutant] = Fate(status)
        else:
            sys.exit(f"The trial of this mutant ended with status {status}: {mutant.describe(ROOT)}")
    return fates


def _try(reach: Reach, functions: dict[str, list[FunctionType]], mutant: Mutant) -> Fate:
    try:
        code = compile(mutant.changed_source(), mutant.path, "exec")
    except SyntaxError:
        return Fate.STILLBORN
    if reach.runs_on_import(mutant):
        _allow(cpu_seconds=0)
        try:
            _import_anew(mutant, code)
        except Exception:
            return Fate.STILLBORN
    else:
        _replace_code(functions[str(mutant.path)], compile(mutant.source, mutant.path, "exec"), code)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    for replay in reach.replays_for(mutant):
        _allow(replay.cpu_seconds)
        try:
            if not passes(replay.scenario):
                return Fate.CAUGHT
        except BaseException:
            return Fate.CAUGHT
    return Fate.SURVIVED


def _allow(cpu_seconds: float) -> None:
    """Has the system end this process if what follows hangs."""
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds + _SPARE_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_REAL, cpu_seconds + _SPARE_SECONDS)


def _import_anew(mutant: Mutant, code: CodeType) -> None:
    for name in list(sys.modules):
        if name.partition(".")[0] == "wmsdiag":
            del sys.modules[name]
    read_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return code if loader.path == str(mutant.path) else read_code(loader, name)

    SourceFileLoader.get_code = get_code
    importlib.import_module("wmsdiag.harness.runner")
    importlib.import_module(".".join(mutant.path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))


def _replace_code(functions: list[FunctionType], before: CodeType, after: CodeType) -> None:
    """Gives a module's loaded functions their changed code, which is far quicker than importing the package."""
    changed = dict(zip(_nested(before), _nested(after), strict=True))
    for function in functions:
        function.__code__ = changed[function.__code__]


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)
