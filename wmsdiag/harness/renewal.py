"""Decides what becomes of a scenario's snapshot once `record` has written its cassette."""

from dataclasses import dataclass
from functools import partial

from wmsdiag.harness import snapshot_files, snapshots
from wmsdiag.harness.live_run import LiveRun, LiveRunner
from wmsdiag.harness.results import ScenarioResult, StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.snapshot_files import Snapshot
from wmsdiag.harness.stored_recordings import StoredPolicies, private_lock, private_recording
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.policy import RecordingPolicy


@dataclass(frozen=True)
class Earlier:
    """A scenario's old cassette."""

    cassette: Cassette
    # How the scenario fares on it, with today's code.
    result: ScenarioResult
    # What it calls the tenant that is being recorded, or None if it was recorded on another.
    own_name: str | None


async def renew_snapshot(
    live: LiveRunner, run: LiveRun, result: ScenarioResult, earlier: Earlier | None, *, update: bool, only_adds: bool
) -> None:
    """Renews the snapshot if only the data can have changed it. A bug would have failed on the old cassette.

    A snapshot that is not renewed still loses whatever today's privacy policy hides.
    """
    runner = live.runner
    if runner.workspace.for_other_server:
        return
    path = runner.workspace.snapshot(result.name)
    if not path.exists() or (update and not result.failed):
        runner.lock(result, update=True)
        return
    stored = snapshot_files.read(path)
    if only_adds and earlier:
        _write(runner, result, stored, _with_additions(stored, earlier, result, run.policy))
        runner.lock(result, update=False)
        return
    is_differing = bool(snapshots.differences(stored, result.steps))
    obstacle = _obstacle_to_renewal(result, earlier, stored)
    if is_differing and (obstacle or result.failed):
        _write(runner, result, stored, await _under_todays_policy(stored, earlier, live, run))
    runner.lock(result, update=is_differing and not obstacle)
    if result.snapshot_diffs and obstacle:
        result.notes.append(f"The snapshot was not renewed, because {obstacle}.")


def _with_additions(stored: Snapshot, earlier: Earlier, result: ScenarioResult, policy: RecordingPolicy) -> Snapshot:
    """Locks the answers that --missing has kept, which today's masks may have changed, and those of added steps."""
    carried = _carried_over(stored, earlier.result.steps, result.steps, policy)
    # Like a first recording, an added step has no earlier answer that it could contradict.
    recorded = {each.step for each in earlier.cassette.interactions}
    fetched = {each.step.number for each in earlier.result.steps if each.outcome.error_code == "cassette_miss"}
    added = [each for each in result.steps if each.step.number in fetched - recorded - stored.keys()]
    if not result.failed:
        carried |= snapshots.take(added, stored)
    return carried


async def _under_todays_policy(stored: Snapshot, earlier: Earlier | None, live: LiveRunner, run: LiveRun) -> Snapshot:
    """Returns the snapshot as it would be if the old cassette had been recorded with today's masks."""
    if earlier is None:
        return _carried_over(stored, [], [], run.policy)
    before = earlier.result.steps
    errors = {each.step.number: each.outcome.error_code for each in before}
    # The cassette may know this tenant under another name.
    profiles = {**live.profiles, earlier.own_name or live.name: live.profile}
    policy = StoredPolicies(profiles, run.scenario.queries).new(earlier.cassette.profiles)
    private = private_recording(earlier.cassette, run.scenario, errors, policy)
    after = await live.runner.replay(private.scenario, private.cassette)
    return _carried_over(stored, before, after, policy)


def _carried_over(
    stored: Snapshot, before: list[StepResult], after: list[StepResult], policy: RecordingPolicy
) -> Snapshot:
    """A step that differed on the old cassette goes on differing, and so does one that now finds more or less."""
    hide = partial(private_lock, policy=policy)
    carried = snapshots.carried_over(stored, before, after, hide)
    for number, locked in carried.items():
        if not snapshots.locks_answers({number: locked}) and snapshots.locks_answers({number: stored[number]}):
            carried[number] = hide(stored[number])
    return carried


def _write(runner: Runner, result: ScenarioResult, stored: Snapshot, snapshot: Snapshot) -> None:
    path = runner.workspace.snapshot(result.name)
    if snapshot != stored and snapshot_files.write(path, snapshot):
        result.notes.append(f"Wrote {runner.workspace.shown(path)}.")


def _obstacle_to_renewal(result: ScenarioResult, earlier: Earlier | None, stored: Snapshot) -> str | None:
    if earlier is None or earlier.result.failed or earlier.result.status == "outdated":
        return "the scenario did not pass on its old cassette, so the code may be what changed"
    if any(change.kind == "contract" for change in result.drift):
        return "the tenant's contract has changed"
    if not snapshots.locks_answers(stored):
        advice = "Check them, then accept them with --update"
        return f"it is in an older format that locks no answers, so today's answers are unproven. {advice}"
    return None
