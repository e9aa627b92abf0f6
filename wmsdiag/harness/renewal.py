"""Decides what becomes of a scenario's snapshot once `record` has written its cassette."""

from dataclasses import dataclass, replace

from wmsdiag.harness import snapshot_files, snapshots
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.runner import Runner
from wmsdiag.recording.cassette import Cassette


@dataclass(frozen=True)
class Earlier:
    """A scenario's old cassette."""

    cassette: Cassette
    # How the scenario fares on it, with today's code.
    result: ScenarioResult
    # What it calls the tenant that is being recorded, or None if it was recorded on another.
    own_name: str | None


def renew_snapshot(
    runner: Runner, result: ScenarioResult, earlier: Earlier | None, *, update: bool, only_adds: bool
) -> None:
    """Renews the snapshot if only the data can have changed it. A bug would have failed on the old cassette."""
    if update or not runner.workspace.snapshot(result.name).exists():
        runner.lock(result, update=True)
        return
    if only_adds and earlier:
        _carry_snapshot_over(runner, result, earlier)
        runner.lock(result, update=False)
        return
    obstacle = _obstacle_to_renewal(runner, result, earlier)
    trial = replace(result, problems=[], notes=[])
    runner.lock(trial, update=False)
    runner.lock(result, update=bool(trial.snapshot_diffs) and not obstacle)
    if result.snapshot_diffs and obstacle:
        result.notes.append(f"The snapshot was not renewed, because {obstacle}.")


def _carry_snapshot_over(runner: Runner, result: ScenarioResult, earlier: Earlier) -> None:
    """Locks the answers that --missing has kept, which today's masks may have changed, and those of added steps.

    A step that differed on the old cassette goes on differing, and so does one that now finds more or less.
    """
    workspace = runner.workspace
    if workspace.for_other_server:
        return
    path = workspace.snapshot(result.name)
    stored = snapshot_files.read(path)
    carried = snapshots.carried_over(stored, earlier.result.steps, result.steps)
    for number, locked in carried.items():
        if not snapshots.locks_answers({number: locked}) and snapshots.locks_answers({number: stored[number]}):
            carried[number] = stored[number]
    # Like a first recording, an added step has no earlier answer that it could contradict.
    recorded = {each.step for each in earlier.cassette.interactions}
    fetched = {each.step.number for each in earlier.result.steps if each.outcome.error_code == "cassette_miss"}
    added = [each for each in result.steps if each.step.number in fetched - recorded - stored.keys()]
    if not result.failed:
        carried |= snapshots.take(added, stored)
    if carried != stored and snapshot_files.write(path, carried):
        result.notes.append(f"Wrote {workspace.shown(path)}.")


def _obstacle_to_renewal(runner: Runner, result: ScenarioResult, earlier: Earlier | None) -> str | None:
    if earlier is None or earlier.result.failed or earlier.result.status == "outdated":
        return "the scenario did not pass on its old cassette, so the code may be what changed"
    if any(change.kind == "contract" for change in result.drift):
        return "the tenant's contract has changed"
    if not _locks_answers(runner, result.name):
        advice = "Check them, then accept them with --update"
        return f"it is in an older format that locks no answers, so today's answers are unproven. {advice}"
    return None


def _locks_answers(runner: Runner, name: str) -> bool:
    # Another server is not held to our snapshots, so they are not read for it.
    workspace = runner.workspace
    return workspace.for_other_server or snapshots.locks_answers(
        snapshot_files.read_if_intact(workspace.snapshot(name))
    )
