"""`record --missing`: adds what a cassette lacks, from its tenant or from a dump of that, and keeps all it has."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from wmsdiag.backends import dumps
from wmsdiag.backends.live import live_backend, secrets_of
from wmsdiag.backends.passing_faults import PassingFaults
from wmsdiag.backends.replay import replay_profile
from wmsdiag.backends.topping_up import NotProven, topping_up_pool
from wmsdiag.base.calls import current_call
from wmsdiag.base.plurals import counted
from wmsdiag.config.profiles import DumpProfile, Profile
from wmsdiag.harness import ownership
from wmsdiag.harness.live_run import LiveRun, LiveRunner, NotRecorded, ScenarioSkipped, require_no_passing_fault, steady
from wmsdiag.harness.old_requests import OldRequests
from wmsdiag.harness.real_values import RealSteps
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.same_data import OtherData, SameDataGate
from wmsdiag.harness.scenario import Scenario
from wmsdiag.harness.stored_recordings import private_recording
from wmsdiag.logs import remarks
from wmsdiag.logs.capture.recorded import LOG_FILES
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.data_files import side_calls as data_files
from wmsdiag.recording.inference import Inferred
from wmsdiag.recording.interactions import Exchange, Interaction, Request, SideCall, exchanges
from wmsdiag.recording.player import Player
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.stored_profiles import profiles_for
from wmsdiag.tools.registry import ToolTable
from wmsdiag.tools.session import Backend, Session
from wmsdiag.wms.contract import CATALOGUES, contract_with

_KEPT = "--missing keeps the answers that it has. To replace them, record without --missing."
_NOT_FETCHED = "Only `record` without --missing sends a command or reaches another profile."


class _ToppingUpPlayer(Player):
    """Infers nothing for the `new` steps, so that the tenant is asked instead."""

    def __init__(self, cassette: Cassette, new: Collection[int]) -> None:
        super().__init__(cassette, _NOT_FETCHED, by_step=True)
        self._new = new

    def respond(self, profile: str, request: Request) -> Inferred:
        answer = super().respond(profile, request)
        if answer.sources and current_call.get().number in self._new:
            raise self.miss(profile, request.key)
        return answer


async def top_up(live: LiveRunner, scenario: Scenario, old: Cassette, name: str | None) -> LiveRun:
    """`name` is what the cassette calls the tenant behind the profile, or None if it was recorded on another."""
    whole = _TopUp(live, scenario, old, name)
    own = old.as_the_tenant_answered()
    if name is None or whole.dump or own == old:
        return await whole.run()
    # The tenant's word replaces a dump's, if the tenant still has the cassette's data for all of it.
    try:
        run = await replace(whole, old=own).run()
        if not run.problems:
            return run
        obstacle = run.problems[0]
    except NotRecorded as reason:
        obstacle = str(reason)
    run = await whole.run()
    return replace(run, notes=[f"What a dump has filled in was kept, and not confirmed. {obstacle}", *run.notes])


@dataclass(frozen=True)
class _TopUp:
    """One attempt to add to a cassette."""

    live: LiveRunner
    scenario: Scenario
    old: Cassette
    name: str | None

    @property
    def dump(self) -> DumpProfile | None:
        """The profile, if it is a dump that stands in for the cassette's tenant."""
        profile = self.live.profile
        if self.name and isinstance(profile, DumpProfile) and self.old.profiles[self.name].dump is None:
            return profile
        return None

    async def run(self) -> LiveRun:
        replayed = await self.live.runner.replay(self.scenario, self.old)
        # A step with answers of its own keeps them, even if reworded: they may be all that is left of an incident.
        recorded = {each.step for each in self.old.interactions}
        inferred = [each.step.number for each in replayed if each.is_inferred]
        new = [number for number in inferred if recorded.isdisjoint({number, None}) and not self.dump]
        kept = [f"Step {number} stays inferred: {_KEPT}" for number in inferred if number not in new]
        lacking = []
        for each in replayed:
            is_short_of_logs = each.step.number not in recorded and _lacks_log_text(each)
            if _has_missed(each) or is_short_of_logs or each.step.number in new:
                lacking.append(each.step.number)
        if not lacking:
            return self._unchanged(replayed, kept)
        if self.scenario.compared_with - {self.live.name}:
            raise ScenarioSkipped("it compares two profiles, which must be read together. Record it without --missing.")
        if self.name is None:
            raise ScenarioSkipped(self._why_not_mixed())
        run = await self._fetch(self.name, replayed, lacking, new)
        return replace(run, notes=[*kept, *run.notes])

    def _unchanged(self, replayed: list[StepResult], kept: list[str]) -> LiveRun:
        policy = self._policy()
        notes = kept or ["Nothing is missing."]
        if self.name is None:
            notes = [*kept, f"Nothing was fetched from {self.live.name}: the cassette comes from {self._owners()}."]
        if self.live.profile.is_copy and self.old.origin != "dump":
            return LiveRun(self.scenario, self.old, [], notes, policy)
        stored, cassette = self.live.stored(self.scenario, [], self.old, replayed, policy)
        return LiveRun(stored, cassette, [], notes, policy)

    async def _fetch(self, name: str, replayed: list[StepResult], lacking: list[int], new: list[int]) -> LiveRun:
        self._require_same_settings(name)
        policy = self._policy()
        real = RealSteps(self.scenario.steps, self.live.profile, policy)
        if all(number in real.unsendable for number in lacking):
            raise ScenarioSkipped(real.refusal(lacking[0]))
        # The others stay as they are, because the cassette has their requests with the pseudonyms.
        sent = {step.number: step for step in real.sendable if step.number in lacking}
        played = [sent.get(step.number, step) for step in self.scenario.steps if step.number not in real.unsendable]
        # A new step does without the replies that it was inferred from, so they need not be checked for it.
        gate = self._gate(name, [each for each in replayed if each.step.number not in new])
        faults = PassingFaults(self.live.runner.clock)
        profile, source = self._source(name, gate, faults)
        pool = topping_up_pool(_ToppingUpPlayer(self.old, new), name, profile, source, gate)
        steps, calls = await self.live.play(replace(self.scenario, steps=tuple(played)), pool, name, policy)
        require_no_passing_fault(faults, steps)
        for each in steps:
            if _has_missed(each) and each.step.number not in gate.declined:
                error = policy.error(each.outcome.error_message)
                raise ScenarioSkipped(f"step {each.step.number} cannot be fetched. {error}")
            if _count_log_readings(each):
                await self._check_logs(each.step.number, gate, pool.session(name))
        problems = _problems(gate, steps, policy)
        steps = [each for each in steps if each.step.number not in gate.declined]
        fetched = sum(map(_count_answers, steps))
        if problems and not fetched:
            raise NotRecorded(" ".join(problems))
        # What the other steps have fetched is left out, apart from what a cache may have served to these.
        for index, call in enumerate(calls):
            if call.number in gate.declined:
                calls[index] = replace(call, interactions=list(filter(_is_cached, call.interactions)))
        stored, cassette = self._stored(calls, steps, policy)
        _require_files_that_fit(cassette, lacking)
        notes = [*real.notes, *self._unconfirmed(steps, gate)]
        if self.dump:
            notes.append(f"Inferred {counted(fetched, 'missing answer')} from {self.live.name}, and kept the tenant's.")
        else:
            notes.append(f"Fetched {counted(fetched, 'missing answer')}.")
        return LiveRun(stored, cassette, steps, notes, policy, problems)

    def _policy(self) -> RecordingPolicy:
        profiles = profiles_for(self.old.profiles, self.live.profiles)
        if self.name and self.dump:
            masks = {"mask": self.dump.mask, "mask_personal": self.dump.mask_personal}
            profiles[self.name] = profiles[self.name].model_copy(update=masks)
        elif self.name:
            profiles[self.name] = self.live.profile
        return RecordingPolicy(profiles, secrets_of(self.live.profiles), ToolTable(self.scenario.queries))

    def _gate(self, name: str, replayed: list[StepResult]) -> SameDataGate:
        contract = contract_with(self.old.profiles[name].endpoints)
        recorded = [each for each in exchanges(self.old.interactions, logins=False) if each.profile == name]
        policy = None
        proofs = None
        private: list[Interaction] = []
        if self.dump and self.dump.path:
            from wmsdiag.backends.dump_proofs import DumpProofs  # Slow to import.

            proofs = DumpProofs(dumps.opened(self.dump.path), contract, recorded)
        else:
            # A policy of its own, so that what is only compared stays out of the account of what is stored.
            policy = self._policy()
            errors = {each.step.number: each.outcome.error_code for each in replayed}
            private = private_recording(self.old, self.scenario, errors, policy).cassette.interactions
        return SameDataGate(
            source=self.live.name,
            old=OldRequests(recorded, replayed, contract),
            policy=policy,
            private={each.serial: each for each in private},
            proofs=proofs,
            now=self.live.runner.clock.monotonic,
        )

    def _source(self, name: str, gate: SameDataGate, faults: PassingFaults) -> tuple[Profile, Backend]:
        """Returns the profile with which the tools run, and the backend that has what the cassette lacks."""
        profile = steady(self.live.profile)
        runner = self.live.runner
        backend = live_backend(profile, secrets_of(self.live.profiles), runner.clock, runner.workspace.root)
        if gate.proofs:
            # The tools must ask what they would ask the tenant, since that is what a replay will look up.
            return steady(replay_profile(self.old.profiles[name])), gate.proofs.in_place_of(backend)
        return profile, faults.watching(backend)

    async def _check_logs(self, step: int, gate: SameDataGate, session: Session) -> None:
        for each in self.old.interactions:
            if isinstance(each, SideCall) and (each.kind, each.step, each.profile) == (LOG_FILES, step, self.name):
                try:
                    await gate.check_logs(each, session)
                except NotProven as reason:
                    gate.declined[step] = reason
                    return

    def _stored(
        self, calls: list[RawCall], steps: list[StepResult], policy: RecordingPolicy
    ) -> tuple[Scenario, Cassette]:
        if not (self.dump and self.dump.contents):
            stored, cassette = self.live.stored(self.scenario, calls, self.old, steps, policy)
            return stored, _with_fingerprints_of(self.old, cassette)
        # Masks go by the names of entities, which only the catalogues tell.
        catalogues: list[Interaction] = [
            each for each in exchanges(self.old.interactions) if each.request.endpoint in CATALOGUES
        ]
        policy.observe(RawCall(profile=self.name, interactions=catalogues))
        # The tenant's replies stay as they are: this machine may not have the key that they were masked with.
        stored, added = self.live.stored(self.scenario, calls, replace(self.old, interactions=[]), steps, policy)
        inferred = [replace(each, from_dump=self.dump.contents.taken_at) for each in added.interactions]
        interactions = sorted([*self.old.interactions, *inferred], key=lambda each: each.step or 0)
        return stored, replace(self.old, interactions=interactions, recorded_by=added.recorded_by)

    def _unconfirmed(self, steps: list[StepResult], gate: SameDataGate) -> list[str]:
        """Warns of each known failure for which nothing could show that the data is still the incident's."""
        notes = []
        for each in steps:
            if _count_answers(each) and each.step.known_failure and each.step.number not in gate.confirmed:
                notes.append(
                    f"Step {each.step.number} had no recorded data to compare, so its answer is what {self.live.name} "
                    "holds, which may have changed since the recording."
                )
        return notes

    def _require_same_settings(self, name: str) -> None:
        """Raises NotRecorded if a dump and the cassette were not made in the same way."""
        if self.dump is None:
            return
        # Its replies are to stay as they are, and would then pass for having been through today's privacy policy.
        if self.old.needs_upgrade:
            raise NotRecorded("The cassette is in an earlier format. Run `wmsdiag upgrade` first.")
        advice = "Ask for a dump that is taken with the same profile."
        if self.dump.application != self.old.profiles[name].application:
            raise NotRecorded(f"{self.live.name} is of another application than the cassette. {advice}")
        tenant = self.live.profiles.get(name)
        if tenant and (set(tenant.mask), tenant.mask_personal) != (set(self.dump.mask), self.dump.mask_personal):
            raise NotRecorded(f"{self.live.name} was taken with other masks than the profile {name} has. {advice}")

    def _owners(self) -> str:
        source = ownership.tenant_behind(self.live.name, self.live.profile)
        return " and ".join(each.told_from([source]) for each in ownership.owners_of(self.old).values()) or "no tenant"

    def _why_not_mixed(self) -> str:
        source = ownership.tenant_behind(self.live.name, self.live.profile)
        reason = f"its cassette comes from {self._owners()}"
        if self.live.profile.is_copy:
            reason += f", while {self.live.name} was taken from {source.told_from([])}"
        reason += ", and tenants must not be mixed."
        if ownership.is_unidentified(self.old) and source.is_real_tenant:
            reason += f" If that was {source.name}, say so by adding --replace."
        elif self.live.profile.is_copy:
            reason += " Use the profile that it was recorded on or, if that is a tenant, a dump of it."
        return reason


def _problems(gate: SameDataGate, steps: list[StepResult], policy: RecordingPolicy) -> list[str]:
    """Says why each step was not filled in. Raises NotRecorded if that goes for the whole scenario."""
    problems = []
    for each in steps:
        if reason := gate.declined.get(each.step.number):
            problem = f"Step {each.step.number} was not filled in: {policy.text(reason.message)}"
            if isinstance(reason, OtherData):
                raise NotRecorded(problem)
            problems.append(problem)
    return problems


def _is_cached(interaction: Interaction) -> bool:
    return isinstance(interaction, Exchange) and interaction.request.endpoint in ("token", *CATALOGUES)


def _has_missed(result: StepResult) -> bool:
    return result.outcome.error_code == "cassette_miss"


def _require_files_that_fit(cassette: Cassette, filled: Collection[int]) -> None:
    for reading in data_files.readings(cassette.interactions):
        if reading.step in filled and data_files.has_masked_keys(reading):
            raise NotRecorded(
                f"The keys in the file of step {reading.step} are masked, and match only rows that are read together "
                "with it. Record it without --missing."
            )


def _count_answers(result: StepResult) -> int:
    return len(result.requests) + _count_log_readings(result) + len(data_files.readings(result.traffic))


def _count_log_readings(result: StepResult) -> int:
    return sum(isinstance(each, SideCall) and each.kind == LOG_FILES for each in result.traffic)


def _lacks_log_text(result: StepResult) -> bool:
    """True if the step was answered from log text that was kept for another question, and is not all that it needs."""
    codes = (remarks.LEFT_OUT.code, remarks.EXCERPT_TOO_SMALL.code)
    return any(warning.code in codes for warning in result.outcome.warnings)


def _with_fingerprints_of(old: Cassette, new: Cassette) -> Cassette:
    """Keeps the old cassette's fingerprints, since new answers do not show which tenant gave the old ones."""
    profiles = dict(new.profiles)
    for name, settings in old.profiles.items():
        profiles[name] = profiles[name].model_copy(update={"fingerprint": settings.fingerprint})
    return replace(new, profiles=profiles)
