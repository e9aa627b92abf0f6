"""Plays a scenario on one live tenant, and on any that it is compared with, through the recorder."""

import math
from collections.abc import Callable, Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from wmsdiag.backends.live import live_backend, live_pool, secrets_of
from wmsdiag.backends.replay import topping_up_pool
from wmsdiag.base import yamltext
from wmsdiag.base.calls import Call, Consent, Proposal, current_call, refusal
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.validation import Location
from wmsdiag.config.profiles import Profile
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.privacy.pseudonyms import PSEUDONYM
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.inference import Inferred
from wmsdiag.recording.interactions import Request, exchanges
from wmsdiag.recording.player import Player
from wmsdiag.recording.recorder import Recorder, Recording
from wmsdiag.recording.sanitizer import Sanitizer, notice
from wmsdiag.tools.registry import CUSTOMER_DATA
from wmsdiag.tools.session import SessionPool
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.network import GATEWAY_STATUSES

_UNSENDABLE = "its arguments hold a pseudonym or REDACTED, which the tenant does not know. Put the real value in."
_KEPT = "--missing keeps the answers that it has. To replace them, record without --missing."


class ScenarioSkipped(Exception):
    """Says why this scenario cannot be recorded on this tenant."""


class _ToppingUpPlayer(Player):
    """Infers nothing for the `new` steps, so that the tenant is asked instead."""

    def __init__(self, cassette: Cassette, advice: str, new: Collection[int]) -> None:
        super().__init__(cassette, advice, by_step=True)
        self._new = new

    def respond(self, profile: str, request: Request) -> Inferred:
        answer = super().respond(profile, request)
        if answer.sources and current_call.get().number in self._new:
            raise self.miss(profile, request.key)
        return answer


@dataclass(frozen=True)
class LiveRun:
    """A scenario and its cassette as they may be stored, after a run on the tenant."""

    scenario: Scenario
    cassette: Cassette
    # The steps that reached the tenant, as they went there.
    steps: list[StepResult]
    notes: list[str]


@dataclass(frozen=True)
class LiveRunner:
    """Runs scenarios on one profile. Raises ToolError if it cannot connect or log in: no other would fare better."""

    runner: Runner
    name: str
    profile: Profile
    consent: Consent
    progress: Callable[[str], None]
    # The names of the real tenants' profiles.
    configured: Collection[str]
    # The other profiles, which a step may compare this one with.
    others: Mapping[str, Profile]

    def for_scenario(self, scenario: Scenario) -> "LiveRunner":
        """With the scenario's own settings, which never apply to a real tenant."""
        if self.profile.kind != "demo":
            return self
        return replace(self, profile=self.profile.model_copy(update=scenario.demo))

    async def run(self, scenario: Scenario, old: Cassette | None) -> LiveRun:
        """Sends every step that can be sent. The others keep what `old` has for them."""
        reached = self._reached_by(scenario)
        # A scenario that names only other profiles is theirs, even if it also compares with them.
        is_named = self.name in scenario.profiles | scenario.compared_with
        if others := sorted(scenario.profiles - (reached.keys() if is_named else set())):
            raise ScenarioSkipped(f"it names the profile {', '.join(others)}, and only {self.name} may be reached.")
        unsendable = _unsendable(scenario.steps)
        if unsendable and (old is None or len(unsendable) == len(scenario.steps)):
            raise ScenarioSkipped(f"step {unsendable[0]} cannot be sent: {_UNSENDABLE}")
        pool = live_pool({name: _steady(each) for name, each in reached.items()}, self.name, self.runner.clock)
        steps = await self._play(scenario, pool, replaces=old is not None)
        stored, recording = self._record(scenario, steps, pool, self.name, reached)
        kept = [
            each if each.profile in reached else replace(each, profile=self.name)
            for each in (old.interactions if old else ())
            if each.step in unsendable
        ]
        settings = {name: each for name, each in (old.profiles if old else {}).items() if name in reached}
        notes = _notes(unsendable)
        notes += [told for name, each in reached.items() if name != self.name and (told := notice(name, each))]
        return LiveRun(stored, recording.cassette(onto=Cassette(self.name, settings, kept)), steps, notes)

    async def top_up(self, scenario: Scenario, old: Cassette) -> LiveRun:
        """Fetches only what the cassette lacks, and keeps all it has."""
        replayed = await self.runner.replay(scenario, old)
        # A step with answers of its own keeps them, even if reworded: they may be all that is left of an incident.
        recorded = {each.step for each in old.interactions}
        inferred = [each.step.number for each in replayed if each.is_inferred]
        new = [number for number in inferred if recorded.isdisjoint({number, None})]
        kept = [f"Step {number} stays inferred: {_KEPT}" for number in inferred if number not in new]
        lacking = [s.step for s in replayed if s.outcome.error_code == "cassette_miss" or s.step.number in new]
        if not lacking:
            return LiveRun(scenario, old, [], kept or ["Nothing is missing."])
        if scenario.compared_with - {self.name}:
            raise ScenarioSkipped("it compares two profiles, which must be read together. Record it without --missing.")
        name = self._name_in(old)
        if len(unsendable := _unsendable(lacking)) == len(lacking):
            raise ScenarioSkipped(f"step {unsendable[0]} cannot be sent: {_UNSENDABLE}")
        profile = _steady(self.profile)
        advice = "Only `record` without --missing sends a command or reaches another profile."
        backend = live_backend(profile, secrets_of(profile), self.runner.clock)
        pool = topping_up_pool(_ToppingUpPlayer(old, advice, new), name, profile, backend)
        steps = await self._play(scenario, pool, replaces=True)
        if missed := next((each for each in steps if each.outcome.error_code == "cassette_miss"), None):
            raise ScenarioSkipped(f"step {missed.step.number} cannot be fetched. {missed.outcome.error_message}")
        stored, recording = self._record(scenario, steps, pool, name, {name: self.profile})
        notes = [
            *_notes(_unsendable(scenario.steps)),
            *kept,
            f"Fetched {sum(len(s.requests) for s in steps)} missing answers.",
        ]
        return LiveRun(stored, recording.cassette(onto=old), steps, notes)

    def _name_in(self, old: Cassette) -> str:
        """What the cassette calls this tenant. A colleague may know it by another name."""
        is_alias = len(old.profiles) == 1 and old.profiles.keys().isdisjoint(self.configured)
        name = next(iter(old.profiles)) if is_alias else self.name
        if name not in old.profiles or old.profiles[name].origin != self.profile.kind:
            owners = ", ".join(old.profiles)
            raise ScenarioSkipped(f"its cassette was recorded on {owners}, and tenants must not be mixed.")
        return name

    def _reached_by(self, scenario: Scenario) -> dict[str, Profile]:
        compared = sorted(scenario.compared_with - {self.name})
        if unknown := [name for name in compared if name not in self.others]:
            raise ScenarioSkipped(f"it compares with {', '.join(unknown)}, which is no profile here.")
        return {self.name: self.profile, **{name: self.others[name] for name in compared}}

    async def _play(self, scenario: Scenario, pool: SessionPool, *, replaces: bool) -> list[StepResult]:
        unsendable = _unsendable(scenario.steps)
        sendable = replace(scenario, steps=tuple(step for step in scenario.steps if step.number not in unsendable))
        calls: list[Call] = []

        def call_for(step: Step) -> Call:
            calls.append(self._call(scenario, step))
            return calls[-1]

        async with aclosing(pool):
            steps = await self.runner.perform(sendable, pool, call_for)
        for call in calls:
            await call.complete_interactions()
        for result in steps:
            _require_connection(result, replaces=replaces)
            if result.failed_unexpectedly_with("write_refused"):
                raise ScenarioSkipped(f"step {result.step.number} is a command. {result.outcome.error_message}")
        return steps

    def _record(
        self, scenario: Scenario, steps: list[StepResult], pool: SessionPool, name: str, profiles: Mapping[str, Profile]
    ) -> tuple[Scenario, Recording]:
        sanitizer = Sanitizer(profiles, pool.secrets, CUSTOMER_DATA)
        recorder = Recorder(sanitizer, name)
        for result in steps:
            call = RawCall(
                profile=result.step.profile if result.step.profile in profiles else name,
                interactions=result.traffic,
                number=result.step.number,
                tool=result.step.call,
                args=result.step.args,
                expect=_texts_of_expect(result.step),
                error=result.outcome.error_code,
            )
            recorder.add(call)
        recording = recorder.recording()
        return _sanitized(scenario, recording, sanitizer), recording

    def _call(self, scenario: Scenario, step: Step) -> Call:
        place = f"{scenario.name}, step {step.number} of {len(scenario.steps)}: {step.call}"
        self.progress(place)

        async def progress(message: str) -> None:
            self.progress(f"{place}, {message}")

        async def decline(proposal: Proposal) -> None:
            raise refusal("the person declined.")

        return Call(step.number, decline if step.expected_error == "write_refused" else self.consent, progress)


def _steady(profile: Profile) -> Profile:
    # If caches expired by the wall clock, two recordings of the same data would differ.
    return profile.model_copy(update={"cache_ttl": math.inf})


def _texts_of_expect(step: Step) -> Object:
    if step.expect is None:
        return {}
    return step.expect.model_dump(include={"result", "contains", "sent"}, exclude_defaults=True)


def _sanitized(scenario: Scenario, recording: Recording, sanitizer: Sanitizer) -> Scenario:
    """The scenario with its values as they stand in the recording."""
    changed: dict[Location, Any] = {}
    for call in recording.calls:
        step, at = scenario.steps[call.number - 1], ("steps", call.number - 1)
        if call.args != step.args:
            changed[*at, "args"] = call.args
        expect = _texts_of_expect(step)
        changed |= {(*at, "expect", key): new for key, new in call.expect.items() if new != expect[key]}
    written = yamltext.load(scenario.text).value
    remarks: dict[Location, Any] = {("steps", at, "note"): step.get("note") for at, step in enumerate(written["steps"])}
    for location, text in (remarks | {("title",): written.get("title")}).items():
        if isinstance(text, str) and (new := sanitizer.text(text)) != text:
            changed[location] = new
    if not changed:
        return scenario
    return scenarios.parse(scenarios.rewritten(scenario, changed), scenario.name, scenario.name, any_tool=True)


def _unsendable(steps: Collection[Step]) -> list[int]:
    return [step.number for step in steps if PSEUDONYM.search(text := compact(step.args)) or REDACTED in text]


def _notes(unsendable: list[int]) -> list[str]:
    return [f"Skipped step {number} and kept its recording: {_UNSENDABLE}" for number in unsendable]


def _require_connection(result: StepResult, *, replaces: bool) -> None:
    """Unless a step expects it, trouble on the way to the tenant is not the tenant's answer."""
    code, recorded = result.outcome.error_code, exchanges(result.traffic)
    if code and code == result.step.expected_error:
        return
    refused = [each for each in recorded if each.request.is_login and not each.response.is_success]
    lost = [each for each in recorded if each.response.failure or each.response.status in GATEWAY_STATUSES]
    if code:
        stopped_at_login = recorded and recorded[-1].request.is_login and "http" in result.outcome.value["error"]
        if code in ("auth_failed", "unreachable", "invalid_configuration") or stopped_at_login or refused or lost:
            raise ToolError(code, result.outcome.error_message)
    # A tool may go on without an answer, but that must not cost a recording that has it.
    elif refused or (lost and replaces):
        exchange = (refused + lost)[0]
        answer = exchange.response.failure or f"HTTP {exchange.response.status}"
        raise ToolError("unreachable", f"{exchange.request.method} {exchange.request.path} gave {answer}. Try again.")
