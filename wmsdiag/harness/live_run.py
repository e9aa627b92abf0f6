"""Plays a scenario on one live tenant, and on any that it is compared with, through the recorder."""

import math
from collections.abc import Callable, Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from wmsdiag.backends.live import live_pool, secrets_of
from wmsdiag.backends.passing_faults import PassingFaults
from wmsdiag.backends.recording import with_background
from wmsdiag.base.calls import Call, Proposal, refusal
from wmsdiag.base.errors import ToolError
from wmsdiag.base.replacing import Owner
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.commands import CommandGate, what_was_sent
from wmsdiag.harness.ownership import owner_of
from wmsdiag.harness.private_scenario import quoting_parts, with_private_values
from wmsdiag.harness.real_values import RealSteps
from wmsdiag.harness.results import Change, StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.harness.stored_recordings import private_recording
from wmsdiag.privacy.account import Account
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import exchanges
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recorder
from wmsdiag.tools.registry import ToolTable
from wmsdiag.tools.session import SessionPool
from wmsdiag.wms.network import GATEWAY_STATUSES


class ScenarioSkipped(Exception):
    """Raised with the reason why a scenario cannot be recorded on this tenant."""


class NotRecorded(Exception):
    """Raised with the reason why what the tenant answered must not be stored. The scenario fails."""


class StepForbidden(ToolError):
    """The login worked, and the tenant refused one step's request with HTTP 403."""


@dataclass
class _Answers:
    """How the commands of one run have been answered so far."""

    # By step: the profile for which its command was confirmed.
    confirmed: dict[int, str] = field(default_factory=dict)
    # True once one has been refused whose step does not expect that.
    has_refused: bool = False


@dataclass(frozen=True)
class LiveRun:
    """A scenario and its cassette as they may be stored, after a run on the tenant."""

    scenario: Scenario
    cassette: Cassette
    # The steps that reached the tenant, as they went there.
    steps: list[StepResult]
    notes: list[str]
    policy: RecordingPolicy
    # Why some steps that lack an answer were left without one.
    problems: list[str] = field(default_factory=list)

    def error_of(self, step: StepResult) -> str:
        """Returns the error of a step on the tenant, as it may be stored."""
        return self.policy.error(step.outcome.error_message)


@dataclass(frozen=True)
class LiveRunner:
    """Runs scenarios on one profile. Raises ToolError if it cannot connect or log in: no other would fare better."""

    runner: Runner
    name: str
    profile: Profile
    commands: CommandGate
    progress: Callable[[str], None]
    # Every profile, since a step may compare this one with another.
    profiles: Mapping[str, Profile]
    # What has been hidden in all its runs.
    account: Account = field(default_factory=Account)
    # A warning for each command that has gone out, until it is either stored in a cassette or told to the person.
    unrecorded_commands: list[str] = field(default_factory=list)

    @property
    def owner(self) -> Owner:
        return owner_of(self.name, self.profile)

    def for_scenario(self, scenario: Scenario) -> "LiveRunner":
        """Returns a runner with the scenario's settings for the demo. They never apply to a real tenant."""
        if not self.profile.is_made_up:
            return self
        return replace(self, profile=self.profile.model_copy(update=scenario.demo))

    def reached_by(self, scenario: Scenario) -> dict[str, Profile]:
        """Returns this profile and those that the scenario compares it with.

        Raises ScenarioSkipped if the scenario needs any other.
        """
        compared = sorted(scenario.compared_with - {self.name})
        if unknown := [name for name in compared if name not in self.profiles]:
            raise ScenarioSkipped(f"it compares with {', '.join(unknown)}, which is no profile here.")
        reached = {self.name: self.profile}
        for name in compared:
            reached[name] = self.profiles[name]
        foreign = scenario.profiles
        # A scenario that names only other profiles is theirs, even if it also compares with them.
        if self.name in scenario.profiles | scenario.compared_with:
            foreign -= reached.keys()
        if foreign:
            names = ", ".join(sorted(foreign))
            raise ScenarioSkipped(f"it names the profile {names}, and only {self.name} may be reached.")
        return reached

    async def run(self, scenario: Scenario, own: Cassette | None, *, refuses_faults: bool = False) -> LiveRun:
        """Sends every step that can be sent. The others keep their answers from `own`, this tenant's old cassette.

        With `refuses_faults`, it raises NotRecorded if the tenant gave an error that may pass.
        """
        reached = self.reached_by(scenario)
        secrets = secrets_of(self.profiles)
        policy = RecordingPolicy(reached, secrets, ToolTable(scenario.queries))
        real = RealSteps(scenario.steps, self.profile, policy)
        if real.unsendable and (own is None or not real.sendable):
            raise ScenarioSkipped(real.refusal(min(real.unsendable)))
        faults = PassingFaults(self.runner.clock) if refuses_faults else None
        profiles = {name: steady(each) for name, each in reached.items()}
        workspace = self.runner.workspace.root
        pool = live_pool(profiles, self.name, self.runner.clock, secrets, faults=faults, workspace=workspace)
        steps, calls = await self.play(replace(scenario, steps=tuple(real.sendable)), pool, self.name, policy)
        if faults:
            require_no_passing_fault(faults, steps)
        kept = self._kept_of(own, real.unsendable, reached) if own else Cassette(self.name, {}, [])
        stored, cassette = self.stored(scenario, calls, kept, steps, policy)
        return LiveRun(stored, cassette, steps, real.notes, policy)

    async def drift(self, old: Cassette, run: LiveRun) -> list[Change]:
        """Compares a run with the old cassette, and asks the tenant what the replies alone cannot show."""
        # Imported here to keep SQLite out of the start-up.
        from wmsdiag.harness import breaches

        profiles = {name: steady(each) for name, each in self.profiles.items()}
        pool = live_pool(profiles, self.name, self.runner.clock, secrets_of(self.profiles), is_recorded=False)
        async with aclosing(pool):
            return await breaches.between(old, run.cassette, run.steps, pool)

    def _kept_of(self, own: Cassette, steps: Collection[int], reached: Collection[str]) -> Cassette:
        """Returns what an old cassette has for these steps, under today's names for its profiles."""
        interactions = []
        for each in own.interactions:
            if each.step in steps:
                interactions.append(each if each.profile in reached else replace(each, profile=self.name))
        settings = {name: each for name, each in own.profiles.items() if name in reached}
        return Cassette(self.name, settings, interactions)

    async def play(
        self, scenario: Scenario, pool: SessionPool, name: str, policy: RecordingPolicy
    ) -> tuple[list[StepResult], list[RawCall]]:
        """Returns how each step went, and its call for the recorder. `name` is what the pool calls this tenant."""
        calls: list[Call] = []
        answers = _Answers()

        def call_for(step: Step) -> Call:
            calls.append(self._call(scenario, step, pool, answers))
            return calls[-1]

        raw_calls = []
        async with aclosing(pool):
            try:
                steps = await self.runner.perform(scenario, pool, call_for)
            finally:
                for call in calls:
                    if call.number in answers.confirmed:
                        self.unrecorded_commands.extend(what_was_sent(scenario, call, answers.confirmed[call.number]))
            for call in calls:
                await call.complete_interactions()
            for result in steps:
                _require_connection(result)
                if result.failed_unexpectedly_with("write_refused"):
                    # Its "Nothing was sent" would be untrue of the scenario if an earlier step has sent a command.
                    reason = result.outcome.error_message.removeprefix(refusal("").message)
                    raise ScenarioSkipped(f"step {result.step.number} is a command, and was not sent: {reason}")
            for result in steps:
                raw = RawCall(
                    profile=result.step.profile if result.step.profile in pool.profiles else name,
                    interactions=result.traffic,
                    number=result.step.number,
                    tool=result.step.call,
                    args=result.step.args,
                    behaviours=quoting_parts(result.step),
                    error=result.outcome.error_code,
                )
                raw_calls.append(await with_background(raw, pool, policy))
        return steps, raw_calls

    def stored(
        self, scenario: Scenario, calls: list[RawCall], kept: Cassette, steps: list[StepResult], policy: RecordingPolicy
    ) -> tuple[Scenario, Cassette]:
        """Returns the scenario, and the cassette of the calls added to `kept`, as they may be stored."""
        recorder = Recorder(policy, kept.profile if calls else None)
        for call in calls:
            recorder.add(call)
        recording = recorder.recording()
        scenario = with_private_values(scenario, recording, policy)
        cassette = recording.cassette(onto=kept)
        if kept.interactions:
            # They were stored under other masks, or by an earlier release.
            errors = {each.step.number: each.outcome.error_code for each in steps}
            private = private_recording(cassette, scenario, errors, policy)
            scenario = private.scenario
            cassette = private.cassette
        self.account.add(policy.final_account())
        return scenario, cassette

    def _call(self, scenario: Scenario, step: Step, pool: SessionPool, answers: _Answers) -> Call:
        place = f"{scenario.name}, step {step.number} of {len(scenario.steps)}: {step.call}"
        self.progress(place)

        async def progress(message: str) -> None:
            self.progress(f"{place}, {message}")

        async def consent(proposal: Proposal) -> None:
            tenant = owner_of(proposal.profile, pool.profiles[proposal.profile])
            if answers.has_refused:
                raise refusal("an earlier command was refused, so the scenario cannot be recorded.")
            try:
                await self.commands.confirm(scenario, step, tenant, proposal)
            except ToolError:
                answers.has_refused = step.expected_error != "write_refused"
                raise
            answers.confirmed[step.number] = proposal.profile

        return Call(step.number, consent, progress)


def require_no_passing_fault(faults: PassingFaults, steps: list[StepResult]) -> None:
    for each in steps:
        if fault := faults.by_step.get(each.step.number):
            code = each.outcome.error_code
            outcome = f"now fails with {code}" if code not in (None, "cassette_miss") else "met a fault"
            raise NotRecorded(f"On the tenant, step {each.step.number} {outcome}: {fault}. Try again later.")


def steady(profile: Profile) -> Profile:
    # If caches expired by the wall clock, two recordings of the same data would differ.
    return profile.model_copy(update={"cache_ttl": math.inf})


def _require_connection(result: StepResult) -> None:
    """Raises ToolError if a step could not reach the tenant or log in, unless it expects just that."""
    code = result.outcome.error_code
    if code and result.step.awaits(code):
        return
    recorded = exchanges(result.traffic)
    refused = [each for each in recorded if each.request.is_login and not each.response.is_success]
    if code:
        was_lost = any(each.response.failure or each.response.status in GATEWAY_STATUSES for each in recorded)
        stopped_at_login = recorded and recorded[-1].request.is_login and "http" in result.outcome.value["error"]
        if code == "auth_failed" and recorded and recorded[-1].response.status == 403 and not refused:
            raise StepForbidden(code, result.outcome.error_message)
        if code in ("auth_failed", "unreachable", "invalid_configuration") or stopped_at_login or refused or was_lost:
            raise ToolError(code, result.outcome.error_message)
    elif refused:
        # The tool went on without a login, but so would every later one.
        request = refused[0].request
        answer = refused[0].response.failure or f"HTTP {refused[0].response.status}"
        raise ToolError("unreachable", f"{request.method} {request.path} gave {answer}. Try again.")
