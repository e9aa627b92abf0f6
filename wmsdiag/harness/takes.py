"""Plays a scenario on one tenant and no other, and makes the traffic fit to be stored."""

import math
from collections.abc import Callable, Collection
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Any

from wmsdiag.calls import Call, Consent, Proposal, refusal
from wmsdiag.config import DEMO, Profile
from wmsdiag.errors import ToolError
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.harness.scribe import Scribe
from wmsdiag.jsontext import compact
from wmsdiag.replay.cassette import Cassette
from wmsdiag.replay.entries import Entry, exchanges
from wmsdiag.replay.masking import PSEUDONYM
from wmsdiag.replay.player import Player
from wmsdiag.replay.tap import Traffic
from wmsdiag.scrubbing import REDACTED
from wmsdiag.tools.registry import TOOLS
from wmsdiag.tools.session import Desk
from wmsdiag.validation import Location
from wmsdiag.wiring.live import live_desk, live_link
from wmsdiag.wiring.replayed import topping_up_desk
from wmsdiag.wms.network import GATEWAY_STATUSES


class Skipped(Exception):
    """Says why this scenario cannot be recorded on this tenant."""


@dataclass(frozen=True)
class Take:
    scenario: Scenario
    cassette: Cassette
    # The steps that reached the tenant, as they went there.
    live: list[StepResult]
    notes: list[str]


@dataclass(frozen=True)
class Tenant:
    """Raises ToolError when it cannot connect or log in: no later scenario would fare better."""

    runner: Runner
    name: str
    profile: Profile
    consent: Consent
    progress: Callable[[str], None]
    # The names of every configured profile.
    configured: Collection[str]

    async def take(self, scenario: Scenario, old: Cassette | None) -> Take:
        if others := sorted({name for step in scenario.steps if (name := _profile_named(step))} - {self.name}):
            raise Skipped(f"it names the profile {', '.join(others)}, and only {self.name} may be reached.")
        sendable, notes = _without_pseudonyms(scenario, can_keep=old is not None)
        traffic = Traffic()
        desk = live_desk({self.name: self._steady_profile()}, self.name, traffic, self.runner.clock)
        live, stored, entries = await self._play(scenario, sendable, desk, traffic, replaces=old is not None)
        kept = {step.number for step in scenario.steps} - {step.number for step in sendable.steps}
        entries += [replace(each, profile=self.name) for each in (old.entries if old else ()) if each.step in kept]
        settings = Scribe({self.name: self.profile}).settings(self.name)
        return Take(stored, Cassette(self.name, {self.name: settings}, entries).settled(), live, notes)

    async def top_up(self, scenario: Scenario, old: Cassette) -> Take:
        """Fetches only what the cassette lacks, and keeps all it has."""
        replayed = await self.runner.replay(scenario, old)
        if not (lacking := [each.step for each in replayed if each.outcome.error_code == "cassette_miss"]):
            return Take(scenario, old, [], ["Nothing is missing."])
        # A colleague may call the same tenant by another name.
        is_alias = len(old.profiles) == 1 and old.profiles.keys().isdisjoint(self.configured)
        name = next(iter(old.profiles)) if is_alias else self.name
        if name not in old.profiles or (old.profiles[name].origin == "demo") != (self.name == DEMO):
            raise Skipped(f"its cassette was recorded on {', '.join(old.profiles)}, and tenants must not be mixed.")
        _without_pseudonyms(replace(scenario, steps=tuple(lacking)), can_keep=True)
        sendable, notes = _without_pseudonyms(scenario, can_keep=True)
        fetched, profile = Traffic(), self._steady_profile()
        player = Player(
            old, "Only `record` without --missing sends a command or reaches another profile.", by_step=True
        )
        desk = topping_up_desk(player, name, live_link(self.name, profile, self.runner.clock), profile, fetched)
        live, stored, entries = await self._play(scenario, sendable, desk, fetched, replaces=True)
        if missed := next((each for each in live if each.outcome.error_code == "cassette_miss"), None):
            raise Skipped(f"step {missed.step.number} cannot be fetched. {missed.outcome.value['error']['message']}")
        notes.append(f"Fetched {len(exchanges(entries, logins=False))} missing answers.")
        settings = {**old.profiles, name: Scribe({self.name: self.profile}).settings(self.name)}
        return Take(stored, Cassette(old.profile, settings, old.entries + entries).settled(), live, notes)

    def _steady_profile(self) -> Profile:
        # If caches expired by the wall clock, two recordings of the same data would differ.
        return self.profile.model_copy(update={"cache_ttl": math.inf})

    async def _play(
        self, scenario: Scenario, sendable: Scenario, desk: Desk, traffic: Traffic, *, replaces: bool
    ) -> tuple[list[StepResult], Scenario, list[Entry]]:
        """The live results, and the scenario and the traffic as they may be stored."""
        async with aclosing(desk):
            live = await self.runner.perform(sendable, desk, traffic, lambda step: self._call(scenario, step))
        scribe, entries, changed = Scribe({self.name: self.profile}), [], dict[Location, Any]()
        for result in live:
            _require_connection(result, replaces=replaces)
            step = result.step
            if result.outcome.error_code == "write_refused" != step.expected_error:
                raise Skipped(f"step {step.number} is a command. {result.outcome.value['error']['message']}")
            texts = (
                step.expect.model_dump(include={"result", "contains", "sent"}, exclude_defaults=True)
                if step.expect
                else {}
            )
            stored = scribe.store(self.name, step.call, step.args, result.traffic, texts)
            entries += stored.entries
            at = ("steps", step.number - 1)
            changed |= {(*at, "args"): stored.args} if stored.args != step.args else {}
            changed |= {(*at, "expect", key): new for key, new in stored.prose.items() if new != texts[key]}
        if changed:
            scenario = scenarios.parse(
                scenarios.rewritten(scenario, changed), scenario.name, scenario.name, any_tool=True
            )
        return live, scenario, entries

    def _call(self, scenario: Scenario, step: Step) -> Call:
        place = f"{scenario.name}, step {step.number} of {len(scenario.steps)}: {step.call}"
        self.progress(place)

        async def progress(message: str) -> None:
            self.progress(f"{place}, {message}")

        async def decline(proposal: Proposal) -> None:
            raise refusal("the person declined.")

        return Call(step.number, decline if step.expected_error == "write_refused" else self.consent, progress)


def _profile_named(step: Step) -> str | None:
    with suppress(KeyError, ToolError):
        if step.expected_error != "unknown_profile":
            return getattr(TOOLS[step.call].parse(step.args), "profile", None)
    return None


def _without_pseudonyms(scenario: Scenario, *, can_keep: bool) -> tuple[Scenario, list[str]]:
    """The steps that can be sent, and a note on each other one."""
    reason = "its arguments hold a pseudonym or REDACTED, which the tenant does not know. Put the real value in."
    masked = [
        step.number for step in scenario.steps if PSEUDONYM.search(text := compact(step.args)) or REDACTED in text
    ]
    if masked and (not can_keep or len(masked) == len(scenario.steps)):
        raise Skipped(f"step {masked[0]} cannot be sent: {reason}")
    sendable = replace(scenario, steps=tuple(step for step in scenario.steps if step.number not in masked))
    return sendable, [f"Skipped step {number} and kept its recording: {reason}" for number in masked]


def _require_connection(result: StepResult, *, replaces: bool) -> None:
    """Unless a step expects it, trouble on the way to the tenant is not the tenant's answer."""
    code, recorded = result.outcome.error_code, exchanges(result.traffic)
    if code and code == result.step.expected_error:
        return
    # A tool may go on without an answer, but that must not cost a recording that has it.
    lost = [each for each in recorded if each.response.failure or each.response.status in GATEWAY_STATUSES]
    refused = [each for each in recorded if each.request.is_login and not each.response.is_success]
    login_failed = refused or (
        code and recorded and recorded[-1].request.is_login and "http" in result.outcome.value["error"]
    )
    if code in ("auth_failed", "unreachable", "invalid_configuration") or login_failed or (lost and (code or replaces)):
        if code:
            raise ToolError(code, result.outcome.value["error"]["message"])
        exchange = (refused + lost)[0]
        answer = exchange.response.failure or f"HTTP {exchange.response.status}"
        raise ToolError("unreachable", f"{exchange.request.method} {exchange.request.path} gave {answer}. Try again.")
