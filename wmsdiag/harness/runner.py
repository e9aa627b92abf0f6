"""Replays scenarios offline against the real tool code."""

import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field, replace

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.harness import checks, snapshot_files, snapshots
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.outdated import is_outdated
from wmsdiag.harness.results import Problem, ScenarioResult, Status, StepResult
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.harness.snapshots import Trial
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

# A scenario has the first of these that any of its steps has.
_WORST_FIRST: tuple[Status, ...] = ("failed", "outdated", "not compared", "known failure", "passed")
_SHAPE_ONLY = "Its snapshot is from an earlier release, and locks no answers until `wmsdiag run --update`."
_DIFFERS = "The snapshot differs. If that is intended, accept it with `wmsdiag run --update`."
_DIFFERS_TOO = "The snapshot differs too. It cannot be renewed until every step passes."
_NO_LONGER_SHARED = (
    "it now holds a known failure or names another profile, so this customer's recording is not replayed. "
    "Move that step to a scenario of its own, or delete the recording."
)


class ForAnotherServer(Exception):
    """The scenario names a server that is not the one being tested. The message says which."""


class Unfinished(Exception):
    """The scenario is a draft. The arguments say what is left to do."""


async def with_our_tools(scenario: Scenario, pool: SessionPool, call_for: CallFor) -> list[StepResult]:
    pool.queries = scenario.queries
    toolbox = Toolbox(pool)
    results = []
    for step in scenario.steps:
        call = call_for(step)
        outcome = await toolbox.call(step.call, step.args, call)
        results.append(checks.judge(step, outcome, call.interactions, size(outcome.value)))
    return results


def _assert_without_pytest(trial: Trial) -> bool:
    from wmsdiag.harness.snapshot_extension import assert_without_pytest  # Slow to import.

    return assert_without_pytest(trial)


@dataclass(frozen=True)
class Runner:
    """Replays a workspace's scenarios. `run` and pytest both use it."""

    workspace: Workspace
    perform: Performer = with_our_tools
    clock: Clock = field(default_factory=Clock)
    # Compares or writes a snapshot through syrupy's extension, and returns whether it matched.
    assert_snapshot: Callable[[Trial], bool] = _assert_without_pytest

    def runners_for(self, name: str) -> list["Runner"]:
        """Returns a runner for each recording that a scenario should have: the workspace's, and each customer's."""
        if not self.workspace.customers:
            return [self]
        try:
            scenario = self.load(name)
        except InputError:
            return [self]
        sharing = [each for each in self.workspace.customers if self.shares(scenario, str(each.customer))]
        # A recording that is no longer replayed must not drop out of the run without a word.
        customers = [each for each in self.workspace.customers if each in sharing or each.was_recorded(name)]
        runners = [replace(self, workspace=each) for each in customers]
        if self.workspace.was_recorded(name) or not any(each.was_recorded(name) for each in sharing):
            runners.insert(0, self)
        return runners

    def shares(self, scenario: Scenario, customer: str) -> bool:
        """Returns whether a scenario is recorded and replayed for a customer, as a conversation is if it once was."""
        if self.workspace.of(customer).was_recorded(scenario.name):
            return scenario.can_run_on(customer)
        return scenario.is_shared_with(customer)

    async def run(self, name: str, *, update: bool = False) -> ScenarioResult:
        with self.result_for(name) as result:
            scenario = self.playable(result)
            cassette = self.cassette_for(result)
            customer = self.workspace.customer
            if cassette and customer and not self.shares(scenario, customer):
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
        except ForAnotherServer as reason:
            result.skip(reason)
            result.is_set_aside = True
        except Unfinished as draft:
            result.status = "draft"
            result.notes += [*draft.args, f"Finish {path}, delete its `draft` key, and record it."]
            result.is_set_aside = True
        result.seconds = self.clock.monotonic() - started

    def load(self, name: str) -> Scenario:
        path = self.workspace.sole_scenario(name)
        return scenarios.load(path, name, self.workspace.queries, any_tool=self.workspace.for_other_server)

    def playable(self, result: ScenarioResult) -> Scenario:
        """Loads the scenario of a result from `result_for`, which ends at once if it is not this run's to play."""
        scenario = self.load(result.name)
        result.title = scenario.title
        if scenario.draft:
            raise Unfinished(*scenario.draft)
        if scenario.server and not self.workspace.for_other_server:
            raise ForAnotherServer(f"it is for the server {scenario.server}. Play it with --server.")
        return scenario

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
            result.fail(self.no_cassette(result.name))
        return None

    async def replay(self, scenario: Scenario, cassette: Cassette, *, is_fresh: bool = False) -> list[StepResult]:
        command = self._record_command(scenario.name)
        advice = (
            f"If the change is intended, re-record with `{command}`, or add --missing to fetch only what is lacking, "
            "from the tenant or from a dump of it (`dump:NAME`)."
        )
        steps = await self.play(scenario, Player(cassette, advice, by_step=True), is_fresh=is_fresh)
        return self._with_outdated(scenario, cassette, steps)

    async def play(self, scenario: Scenario, player: Player, *, is_fresh: bool = False) -> list[StepResult]:
        async with aclosing(replay_pool(player, is_fresh=is_fresh)) as pool:
            return await self.perform(scenario, pool, lambda step: Call(step.number))

    def lock(self, result: ScenarioResult, *, update: bool) -> None:
        """Compares the snapshot, or writes it. A scenario that fails keeps the snapshot it had."""
        if self.workspace.for_other_server or not result.steps:
            return
        path = self.workspace.snapshot(result.name)
        if not path.exists() and all(each.step.known_failure for each in result.steps):
            return
        is_update = update and not result.failed
        if not is_update and not path.exists():
            if not result.failed:
                result.fail(self.no_snapshot(result.name))
            return
        stored = snapshot_files.read_if_intact(path) if is_update else snapshot_files.read(path)
        trial = Trial(path, stored, result.steps, shows_data=not result.needs_upgrade, is_update=is_update)
        is_match = self.assert_snapshot(trial)
        if is_update:
            if not is_match:
                result.notes.append(f"Wrote {self.workspace.shown(path)}.")
        elif not is_match:
            _report_differences(result, trial.differences)
        elif not snapshots.locks_answers(stored):
            result.notes.append(_SHAPE_ONLY)

    def no_cassette(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.cassette(name))
        return f"The cassette {path} is missing. Record it with `{self._record_command(name)}`."

    def no_snapshot(self, name: str) -> str:
        path = self.workspace.shown(self.workspace.snapshot(name))
        return f"The snapshot {path} is missing. Write it with `wmsdiag run --update`."

    def _with_outdated(self, scenario: Scenario, cassette: Cassette, steps: list[StepResult]) -> list[StepResult]:
        """The same results, in which each step that has outgrown the cassette is outdated and no longer failed."""
        # What another server asks for does not depend on our release.
        if self.workspace.for_other_server or not cassette.is_from_earlier_release:
            return steps
        snapshot = snapshot_files.read_if_intact(self.workspace.snapshot(scenario.name))
        judged = []
        for result in steps:
            if is_outdated(result, cassette, snapshot):
                problem = self._outdated_problem(scenario, cassette, result.step)
                judged.append(replace(result, status="outdated", problems=[problem]))
            else:
                judged.append(result)
        return judged

    def _outdated_problem(self, scenario: Scenario, cassette: Cassette, step: Step) -> Problem:
        command = self._record_command(scenario.name, cassette.profile)
        # --missing sends no command, and reads only one profile.
        if scenario.compared_with or (step.tool and step.tool.writes):
            mend = f"Record it anew with `{command} --replace`."
        else:
            mend = f"Fetch it with `{command} --missing`."
        return Problem(
            f"The cassette is from wmsdiag {cassette.recorded_by}, and lacks what the tool now needs. {mend}"
        )

    def _record_command(self, name: str, profile: str | None = None) -> str:
        words = ["wmsdiag", "record", self.workspace.shown(self.workspace.scenario(name)), "--profile"]
        if self.workspace.customer:
            words += [self.workspace.customer, "--per-profile"]
        else:
            words.append(profile or "PROFILE")
        if self.workspace.for_other_server:
            words += ["--server", "COMMAND"]
        return " ".join(f'"{word}"' if " " in word else word for word in words)


def conclude(result: ScenarioResult, cassette: Cassette, steps: list[StepResult]) -> None:
    """Fills in a scenario's result from those of its steps."""
    result.steps = steps
    result.origin = cassette.origin
    result.tenant = cassette.profile
    result.needs_upgrade = cassette.needs_upgrade and not cassette.is_made_up
    result.status = min((step.status for step in steps), key=_WORST_FIRST.index, default="passed")


def _report_differences(result: ScenarioResult, differences: dict[int, str]) -> None:
    # A step that has failed with an error, such as a crash or a miss, already shows that it has no answer.
    unanswered = {each.step.number for each in result.steps if each.status == "failed" and each.outcome.failed}
    result.snapshot_diffs = {number: lines for number, lines in differences.items() if number not in unanswered}
    if result.snapshot_diffs:
        result.fail(_DIFFERS_TOO if result.failed else _DIFFERS)
