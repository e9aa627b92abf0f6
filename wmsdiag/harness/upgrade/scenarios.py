"""Upgrades a scenario together with its cassettes, snapshots and report, so that each keeps its verdict."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from wmsdiag.base.errors import WmsdiagError
from wmsdiag.config.profiles import DEMO
from wmsdiag.harness import answers, snapshot_files, snapshots
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import Scenario
from wmsdiag.harness.stored_recordings import PrivateRecording, StoredPolicies, private_lock, private_recording
from wmsdiag.harness.upgrade.renaming import renamed
from wmsdiag.harness.upgrade.rewrites import Rewrite, read_text, rewrite_of
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.policy import RecordingPolicy


class VerdictWouldChange(WmsdiagError):
    """Hiding what today's policy hides would change what a scenario proves. The message is a clause that says how."""

    def __init__(self, message: str, rewrites: list[Rewrite]) -> None:
        super().__init__(message)
        self.with_secrets = [each.path for each in rewrites if each.held_secrets]


@dataclass(frozen=True)
class _Stored:
    """One of a scenario's recordings, as it was and as it is going to be."""

    runner: Runner
    # Empty if it cannot be replayed here.
    steps: list[StepResult]
    private: PrivateRecording


async def rewrites_of_scenario(
    workspace: Workspace, name: str, report: Path | None, policies: StoredPolicies
) -> tuple[list[Rewrite], RecordingPolicy]:
    """Returns the rewrites that upgrade a scenario's files, and a policy that knows what they hide.

    Raises VerdictWouldChange, or InputError if one of the files cannot be used.
    """
    is_for_others = not any(view.was_recorded(name) for view in workspace.views() if not view.for_other_server)
    scenario = Runner(replace(workspace, for_other_server=is_for_others)).load(name)
    recordings = []
    for view in workspace.views():
        if view.cassette(name).exists():
            recordings.append(await _read(Runner(view), scenario, policies))
    privates = [each.private for each in recordings if not each.private.cassette.skipped]
    if not privates:
        empty = _unrecorded(scenario, policies)
        privates.append(private_recording(empty, scenario, {}, policies.new(empty.profiles)))
    changed = {each.scenario.text: each.scenario for each in privates if each.scenario.text != scenario.text}
    new_scenario = next(iter(changed.values()), scenario)

    policy = privates[0].policy
    rewrites = rewrite_of(workspace.scenario(name), new_scenario.text, policy)
    if report:
        rewrites += rewrite_of(report, policy.text(read_text(report)), policy)
    obstacles = []
    if len(changed) > 1:
        obstacles.append("the customers that share it mask different values in it")
    for stored in recordings:
        cassette_text = storage.to_text(stored.private.cassette)
        path = stored.runner.workspace.cassette(name)
        rewrites += rewrite_of(path, cassette_text, stored.private.policy)
        steps = []
        if stored.steps:
            steps = await stored.runner.replay(new_scenario, storage.parse(cassette_text, str(path)))
            obstacles += _changed_steps(stored.steps, steps)
        rewrites += _rewrites_of_snapshot(stored, name, steps)
    if obstacles:
        raise VerdictWouldChange(obstacles[0], rewrites)
    return renamed(rewrites, _files_of(workspace, name, report), scenario, new_scenario), policy


def rewrites_of_orphaned_cassette(path: Path, policies: StoredPolicies) -> list[Rewrite]:
    cassette = storage.load(path)
    private = private_recording(cassette, Scenario(path.stem, path.stem, ()), {}, policies.new(cassette.profiles))
    return rewrite_of(path, storage.to_text(private.cassette), private.policy)


def rewrite_of_snapshot(
    path: Path, policy: RecordingPolicy, before: list[StepResult], after: list[StepResult]
) -> list[Rewrite]:
    """`before` and `after` are the replays of the old and the new cassette. They are empty if there is none."""
    hide = partial(private_lock, policy=policy)
    snapshot = snapshots.carried_over(snapshot_files.read(path), before, after, hide)
    return rewrite_of(path, snapshot_files.to_text(snapshot), policy)


async def _read(runner: Runner, scenario: Scenario, policies: StoredPolicies) -> _Stored:
    cassette = storage.load(runner.workspace.cassette(scenario.name))
    steps = []
    if not cassette.skipped and not runner.workspace.for_other_server:
        steps = await runner.replay(scenario, cassette)
    errors = {each.step.number: each.outcome.error_code for each in steps if each.status != "outdated"}
    return _Stored(runner, steps, private_recording(cassette, scenario, errors, policies.new(cassette.profiles)))


def _files_of(workspace: Workspace, name: str, report: Path | None) -> list[Path]:
    paths = [workspace.scenario(name)]
    if report:
        paths.append(report)
    for view in workspace.views():
        paths += [view.cassette(name), view.snapshot(name)]
    return [path for path in dict.fromkeys(paths) if path.exists()]


def _unrecorded(scenario: Scenario, policies: StoredPolicies) -> Cassette:
    """An empty cassette of each profile on which the scenario might be recorded."""
    if scenario.profiles == {DEMO}:
        return Cassette(DEMO, {DEMO: RecordedSettings(origin="demo")}, [])
    return Cassette(None, policies.any_profile, [])


def _changed_steps(before: list[StepResult], after: list[StepResult]) -> list[str]:
    """A clause about each step that no longer shows the same, once its private values are hidden."""
    changes = []
    for old, new in zip(before, after, strict=True):
        step = f"with its private values hidden, step {old.step.number}"
        if old.status != new.status:
            changes.append(f"{step} would go from `{old.status}` to `{new.status}`")
        elif key := answers.lost_in_replay(old.outcome, new.outcome):
            changes.append(f"{step} would give another {key}")
    return changes


def _rewrites_of_snapshot(stored: _Stored, name: str, steps: list[StepResult]) -> list[Rewrite]:
    workspace = stored.runner.workspace
    path = workspace.snapshot(name)
    if workspace.for_other_server or not path.exists():
        return []
    return rewrite_of_snapshot(path, stored.private.policy, stored.steps, steps)
