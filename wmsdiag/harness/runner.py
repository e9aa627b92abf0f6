"""Replays scenarios offline against the real tool code."""

import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.harness import checks, snapshots
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import Problem, ScenarioResult, StepResult, label_of
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.player import Player
from wmsdiag.tools.budget import size
from wmsdiag.tools.registry import Toolbox
from wmsdiag.tools.session import SessionPool

CallFor = Callable[[Step], Call]
# Plays a scenario's steps on a pool: with our tools, or with another server's.
Performer = Callable[[Scenario, SessionPool, CallFor], Awaitable[list[StepResult]]]

_NO_LONGER_SHARED = (
    "it now holds a known failure or names another profile, so this customer's recording is not replayed. "
    "Move that step to a scenario of its own, or delete the recording."
)


async def with_our_tools(scenario: Scenario, pool: SessionPool, call_for: CallFor) -> list[StepResult]:
    toolbox, results = Toolbox(pool), []
    for step in scenario.steps:
        call = call_for(step)
        outcome = await toolbox.call(step.call, step.args, call)
        results.append(checks.judge(step, outcome, call.interactions, size(outcome.value)))
    return results


@dataclass(frozen=True)
class Runner:
    """Replays a workspace's scenarios. `run` and pytest both use it."""

    workspace: Workspace
    perform: Performer = with_our_tools
    clock: Clock = field(default_factory=Clock)

    def runners_for(self, name: str) -> list["Runner"]:
        """One for each recording that a scenario should have: the workspace's own, and each customer's."""
        if not self.workspace.customers:
            return [self]
        try:
            scenario = self.load(name)
        except InputError:
            return [self]
        sharing = [each for each in self.workspace.customers if scenario.is_shared_with(str(each.customer))]
        # A recording that is no longer replayed must not drop out of the run without a word.
        customers = [each for each in self.workspace.customers if each in sharing or each.was_recorded(name)]
        runners = [replace(self, workspace=each) for each in customers]
        if self.workspace.was_recorded(name) or not any(each.was_recorded(name) for each in sharing):
            runners.insert(0, self)
        return runners

    async def run(self, name: str, *, update: bool = False) -> ScenarioResult:
        with self.result_for(name) as result:
            scenario = self.load(name)
            result.title = scenario.title
            cassette, customer = self.cassette_for(result), self.workspace.customer
            if cassette and customer and not scenario.is_shared_with(customer):
                result.skip(_NO_LONGER_SHARED)
            elif cassette:
                conclude(result, cassette, await self.replay(scenario, cassette))
                self.lock(result, update=update)
        return result

    @contextmanager
    def result_for(self, name: str) -> Iterator[ScenarioResult]:
        """Yields the result to fill in. One bad file must not stop the other scenarios."""
        path = self.workspace.shown(self.workspace.scenario(name))
        result = ScenarioResult(name, name, path, customer=self.workspace.customer)
        started = self.clock.monotonic()
        try:
            yield result
        except InputError as error:
            result.fail(error.message.removeprefix(f"{self.workspace.root}{os.sep}"), "unreadable")
        result.seconds = self.clock.monotonic() - started

    def load(self, name: str) -> Scenario:
        return scenarios.load(self.workspace.sole_scenario(name), name, any_tool=self.workspace.for_other_server)

    def cassette_for(self, result: ScenarioResult) -> Cassette | None:
        """The scenario's cassette, or None if there is nothing to replay. The result then says why."""
        path = self.workspace.cassette(result.name)
        if path.exists():
            cassette = storage.load(path)
            if not cassette.skipped:
                return cassette
            result.skip(cassette.skipped)
        elif self.workspace.customer and not self.workspace.was_recorded(result.name):
            result.skip(f"it is not recorded for this customer. Run `{self._record_command(result.name)}`.")
        else:
            result.fail(self._no_cassette(result.name))
        return None

    async def replay(self, scenario: Scenario, cassette: Cassette, *, is_fresh: bool = False) -> list[StepResult]:
        command = self._record_command(scenario.name)
        advice = (
            f"If the change is intended, re-record with `{command}`, or add --missing to fetch only what is lacking."
        )
        return await self.play(scenario, Player(cassette, advice, by_step=True), is_fresh=is_fresh)

    async def play(self, scenario: Scenario, player: Player, *, is_fresh: bool = False) -> list[StepResult]:
        async with aclosing(replay_pool(player, is_fresh=is_fresh)) as pool:
            return await self.perform(scenario, pool, lambda step: Call(step.number))

    def lock(self, result: ScenarioResult, *, update: bool) -> None:
        """Compares the snapshot, or writes it. A scenario that fails keeps the snapshot it had."""
        if self.workspace.for_other_server or not result.steps:
            return
        path = self.workspace.snapshot(result.name)
        if update and not result.failed:
            if snapshots.write(path, snapshots.take(result.steps)):
                result.notes.append(f"Wrote {self.workspace.shown(path)}.")
        elif (stored := snapshots.read(path)) is None:
            if not result.failed and not all(each.step.known_failure for each in result.steps):
                result.fail(self._no_snapshot(result.name))
        elif diffs := snapshots.differences(stored, result.steps):
            result.snapshot_diffs = diffs
            result.fail("The snapshot differs. If that is intended, accept it with `wmsdiag run --update`.")
        elif stored["steps"] and not snapshots.locks_answers(stored):
            result.notes.append(
                "Its snapshot is in an older format, and locks no answers until `wmsdiag run --update`."
            )

    def folder_problems(self, played: set[str], *, update: bool) -> list[Problem]:
        """Files without a partner, whatever was selected. `played` has the labels of those already reported."""
        workspace = self.workspace
        if not (names := workspace.names()):
            return [Problem(f"There is no scenario in {workspace.scenarios}. Run `wmsdiag init`, or pass --workspace.")]
        problems = []
        # Another server has only some of the tools, and so cassettes for only some of the scenarios.
        if not workspace.for_other_server:
            unplayed = [name for name in names if name not in played and self in self.runners_for(name)]
            problems += [self._no_cassette(name) for name in unplayed if not workspace.cassette(name).exists()]
            problems += [self._no_snapshot(name) for name in unplayed if self._lacks_snapshot(name)]
            for customer in workspace.customers:
                unplayed = [name for name in names if label_of(name, customer.customer) not in played]
                problems += replace(self, workspace=customer)._half_recorded(unplayed)
        for each in (workspace, *workspace.customers):
            for path in _orphans(each, update=update):
                problems.append(f"{workspace.shown(path)} is orphaned: it has no scenario. Delete or rename it.")
        return [Problem(problem) for problem in problems]

    def _half_recorded(self, names: list[str]) -> Iterator[str]:
        """A customer need not have a recording of every scenario, but each one that it has takes both files."""
        for name in filter(self.workspace.was_recorded, names):
            if not self.workspace.cassette(name).exists():
                yield self._no_cassette(name)
            elif self._lacks_snapshot(name) and _has_answers(self.workspace.cassette(name)):
                yield self._no_snapshot(name)

    def _lacks_snapshot(self, name: str) -> bool:
        try:
            return not self.workspace.snapshot(name).exists() and not all(
                s.known_failure for s in self.load(name).steps
            )
        except InputError:
            return True

    def _record_command(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.scenario(name))
        server = " --server COMMAND" if self.workspace.for_other_server else ""
        quoted = f'"{path}"' if " " in path else path
        profile = f"{self.workspace.customer} --per-profile" if self.workspace.customer else "PROFILE"
        return f"wmsdiag record {quoted} --profile {profile}{server}"

    def _no_cassette(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.cassette(name))
        return f"The cassette {path} is missing. Record it with `{self._record_command(name)}`."

    def _no_snapshot(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.snapshot(name))
        return f"The snapshot {path} is missing. Write it with `wmsdiag run --update`."


def _has_answers(cassette: Path) -> bool:
    # A damaged one is reported when it is played.
    with suppress(InputError):
        return cassette.exists() and not storage.load(cassette).skipped
    return False


def _orphans(workspace: Workspace, *, update: bool) -> list[Path]:
    orphans = workspace.orphaned_cassettes()
    if workspace.for_other_server:
        return orphans
    for path in workspace.orphaned_snapshots():
        # A snapshot can be made again. A cassette may be all that is left of an incident.
        if update:
            path.unlink()
        else:
            orphans.append(path)
    return orphans


def conclude(result: ScenarioResult, cassette: Cassette, steps: list[StepResult]) -> None:
    statuses = {step.status for step in steps}
    result.steps, result.origin, result.tenant = steps, cassette.origin, cassette.profile
    if "failed" in statuses:
        result.status = "failed"
    elif "known failure" in statuses:
        result.status = "known failure"
    else:
        result.status = "passed"
