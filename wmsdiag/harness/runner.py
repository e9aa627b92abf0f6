"""Replays scenarios offline against the real tool code."""

import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.harness import checks, snapshots
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import Problem, ScenarioResult, StepResult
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

    async def run(self, name: str, *, update: bool = False) -> ScenarioResult:
        with self.result_for(name) as result:
            await self._replay_into(result)
            self.lock(result, update=update)
        return result

    @contextmanager
    def result_for(self, name: str) -> Iterator[ScenarioResult]:
        """One bad file must not stop the other scenarios."""
        result = ScenarioResult(name, name, self.workspace.shown(self.workspace.scenario(name)))
        started = self.clock.monotonic()
        try:
            yield result
        except InputError as error:
            result.fail(error.message.removeprefix(f"{self.workspace.root}{os.sep}"), "unreadable")
        result.seconds = self.clock.monotonic() - started

    def load(self, name: str) -> Scenario:
        return scenarios.load(self.workspace.sole_scenario(name), name, any_tool=self.workspace.for_other_server)

    async def _replay_into(self, result: ScenarioResult) -> None:
        scenario, path = self.load(result.name), self.workspace.cassette(result.name)
        result.title = scenario.title
        if path.exists():
            cassette = storage.load(path)
            conclude(result, cassette, await self.replay(scenario, cassette))
        else:
            result.fail(self._no_cassette(result.name))

    async def replay(self, scenario: Scenario, cassette: Cassette) -> list[StepResult]:
        command = self._record_command(scenario.name)
        advice = (
            f"If the change is intended, re-record with `{command}`, or add --missing to fetch only what is lacking."
        )
        async with aclosing(replay_pool(Player(cassette, advice, by_step=True))) as pool:
            return await self.perform(scenario, pool, lambda step: Call(step.number))

    def lock(self, result: ScenarioResult, *, update: bool) -> None:
        """Compares the snapshot, or writes it. A scenario that fails keeps the snapshot it had."""
        if self.workspace.for_other_server or not result.steps:
            return
        path, taken = self.workspace.snapshot(result.name), snapshots.take(result.steps)
        if update and not result.failed:
            if snapshots.write(path, taken):
                result.notes.append(f"Wrote {self.workspace.shown(path)}.")
        elif (stored := snapshots.read(path)) is None:
            if taken and not result.failed:
                result.fail(self._no_snapshot(result.name))
        elif diffs := snapshots.differences(stored, taken):
            result.snapshot_diffs = diffs
            result.fail("The snapshot differs. If that is intended, accept it with `wmsdiag run --update`.")

    def folder_problems(self, played: set[str], *, update: bool) -> list[Problem]:
        """Files without a partner, whatever was selected. Those of `played` scenarios were reported with them."""
        workspace = self.workspace
        if not (names := workspace.names()):
            return [Problem(f"There is no scenario in {workspace.scenarios}. Run `wmsdiag init`, or pass --workspace.")]
        problems, orphans = [], workspace.orphaned_cassettes()
        # Another server has only some of the tools, and so cassettes for only some of the scenarios.
        if not workspace.for_other_server:
            unplayed = [name for name in names if name not in played]
            problems += [self._no_cassette(name) for name in unplayed if not workspace.cassette(name).exists()]
            problems += [self._no_snapshot(name) for name in unplayed if self._lacks_snapshot(name)]
            for path in workspace.orphaned_snapshots():
                # A snapshot can be made again. A cassette may be all that is left of an incident.
                if update:
                    path.unlink()
                else:
                    orphans.append(path)
        problems += [
            f"{workspace.shown(path)} is orphaned: it has no scenario. Delete or rename it." for path in orphans
        ]
        return [Problem(problem) for problem in problems]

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
        return f"wmsdiag record {quoted} --profile PROFILE{server}"

    def _no_cassette(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.cassette(name))
        return f"The cassette {path} is missing. Record it with `{self._record_command(name)}`."

    def _no_snapshot(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.snapshot(name))
        return f"The snapshot {path} is missing. Write it with `wmsdiag run --update`."


def conclude(result: ScenarioResult, cassette: Cassette, steps: list[StepResult]) -> None:
    statuses = {step.status for step in steps}
    result.steps, result.origin = steps, cassette.origin
    if "failed" in statuses:
        result.status = "failed"
    elif "known failure" in statuses:
        result.status = "known failure"
    else:
        result.status = "passed"
