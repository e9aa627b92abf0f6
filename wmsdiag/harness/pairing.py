"""Checks that scenarios, cassettes and snapshots pair up, in the whole workspace and whatever was selected."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.harness import snapshot_files
from wmsdiag.harness.results import Problem, label_of
from wmsdiag.harness.runner import Runner
from wmsdiag.recording import storage


def problems(runner: Runner, played: set[str]) -> list[Problem]:
    """Names each file that is missing or has no scenario. `played` has the labels of the scenarios already reported."""
    workspace = runner.workspace
    if not workspace.names():
        return [Problem(f"There is no scenario in {workspace.scenarios}. Run `wmsdiag init`, or pass --workspace.")]
    found: list[str] = []
    # Another server has only some of the tools, and so cassettes for only some of the scenarios.
    if not workspace.for_other_server:
        found += _missing_files(runner, played)
        for customer in workspace.customers:
            found += _missing_files_of_customer(replace(runner, workspace=customer), played)
    for each in (workspace, *workspace.customers):
        orphans = each.orphaned_cassettes()
        if not workspace.for_other_server:
            orphans += each.orphaned_snapshots()
        for path in orphans:
            found.append(f"{workspace.shown(path)} is orphaned: it has no scenario. Delete or rename it.")
    return [Problem(text) for text in found]


def delete_orphaned_snapshots(runner: Runner) -> list[Path]:
    """Deletes the snapshots of ours whose scenario is gone, and returns their paths.

    A cassette is never deleted, since it may be all that is left of an incident.
    """
    workspace = runner.workspace
    if workspace.for_other_server or not workspace.names():
        return []
    deleted = []
    for each in (workspace, *workspace.customers):
        for path in each.orphaned_snapshots():
            if snapshot_files.is_snapshot(path) and not _may_be_renamed(path, replace(runner, workspace=each)):
                try:
                    path.unlink()
                except OSError as error:
                    raise files.unwritable(path, error) from None
                deleted.append(path)
    return deleted


def _may_be_renamed(orphan: Path, runner: Runner) -> bool:
    """True if a scenario that has no snapshot could be the orphan's, under a new name."""
    locked = {(number, step["call"]) for number, step in snapshot_files.read(orphan).items()}
    for name in runner.workspace.names():
        if runner.workspace.snapshot(name).exists():
            continue
        try:
            steps = runner.load(name).steps
        except InputError:
            return True
        if any((step.number, step.call) in locked and not step.known_failure for step in steps):
            return True
    return False


def _missing_files(runner: Runner, played: set[str]) -> Iterator[str]:
    for name in runner.workspace.names():
        if name in played or runner not in runner.runners_for(name) or _is_set_aside(runner, name):
            continue
        if not runner.workspace.cassette(name).exists():
            yield runner.no_cassette(name)
        elif _lacks_snapshot(runner, name):
            yield runner.no_snapshot(name)


def _missing_files_of_customer(runner: Runner, played: set[str]) -> Iterator[str]:
    """A customer need not have a recording of every scenario, but each one that it has takes both files."""
    workspace = runner.workspace
    for name in workspace.names():
        if label_of(name, workspace.customer) in played or not workspace.was_recorded(name):
            continue
        if not workspace.cassette(name).exists():
            yield runner.no_cassette(name)
        elif _lacks_snapshot(runner, name) and _has_answers(workspace.cassette(name)):
            yield runner.no_snapshot(name)


def _is_set_aside(runner: Runner, name: str) -> bool:
    """A draft needs no files yet, and another server's scenario has its own."""
    try:
        scenario = runner.load(name)
    except InputError:
        return False
    return bool(scenario.draft or scenario.server)


def _lacks_snapshot(runner: Runner, name: str) -> bool:
    """A scenario needs a snapshot unless all its steps are known failures."""
    if runner.workspace.snapshot(name).exists():
        return False
    try:
        return not all(step.known_failure for step in runner.load(name).steps)
    except InputError:
        return True


def _has_answers(cassette: Path) -> bool:
    try:
        return not storage.load(cassette).skipped
    except InputError:
        # The damage is reported when the scenario is played.
        return False
