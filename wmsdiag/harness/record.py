"""`record`: runs a scenario on a tenant, compares that with its old cassette, and writes the new one if it may."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.replacing import Objection, Owner, StoredFile
from wmsdiag.harness import fitness, losses, ownership
from wmsdiag.harness.live_run import LiveRun, LiveRunner, NotRecorded, ScenarioSkipped
from wmsdiag.harness.losses import Replayed
from wmsdiag.harness.renewal import Earlier, renew_snapshot
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.runner import Runner, conclude
from wmsdiag.harness.scenario import Scenario
from wmsdiag.harness.top_up import top_up
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette

# What to do about each objection to replacing a cassette.
_ADVICE = {
    "damaged": "Restore it, or pass --replace to record it anew.",
    "other_owner": "To replace it, pass --replace. To keep a recording for each customer, pass --per-profile.",
    "evidence": "To add what it lacks, pass --missing. To replace it, pass --replace.",
    "worse": "If that is a passing fault, try again later. To accept it, pass --replace.",
}


@dataclass(frozen=True, kw_only=True)
class RecordCommand:
    """Records scenarios on one tenant, or with `check` only compares them."""

    live: LiveRunner
    check: bool
    missing: bool
    update: bool
    replace: bool
    # The scenarios whose own file was given, rather than a folder or nothing.
    named: Collection[str]
    # The scenarios of which at least one step has been compared with an earlier recording so far.
    compared: set[str] = field(default_factory=set)
    # The scenarios whose cassettes have been written so far.
    written: set[str] = field(default_factory=set)

    @property
    def runner(self) -> Runner:
        return self.live.runner

    async def record(self, name: str) -> ScenarioResult:
        with self.runner.result_for(name) as result:
            scenario = self.runner.playable(result)
            result.tenant = self.live.name
            earlier = await self._earlier(scenario)
            try:
                run = await self._run(scenario, earlier)
            except ScenarioSkipped as reason:
                result.skip(reason)
                if earlier is None:
                    self._leave_reason(name, str(reason))
            except NotRecorded as reason:
                result.fail(f"Nothing was written. {reason}")
            else:
                await self._finish(scenario, earlier, run, result)
        result.notes += self.live.unrecorded_commands
        self.live.unrecorded_commands.clear()
        return result

    async def _earlier(self, scenario: Scenario) -> Earlier | None:
        """Reads and replays the old cassette, if there is one. Raises InputError if it is damaged and has to stay."""
        path = self.runner.workspace.cassette(scenario.name)
        if not path.exists():
            return None
        try:
            cassette = storage.load(path)
        except storage.DamagedCassette as error:
            if self.check or self.missing:
                raise
            if objection := self._objection(StoredFile(damage=error.problem)):
                raise InputError(self._kept(scenario, objection)) from None
            return None
        if cassette.skipped:
            return None
        with self.runner.result_for(scenario.name) as result:
            conclude(result, cassette, await self.runner.replay(scenario, cassette))
            self.runner.lock(result, update=False)
        return Earlier(cassette, result, self._own_name(cassette))

    def _own_name(self, cassette: Cassette) -> str | None:
        name = ownership.name_in(cassette, self.live.owner)
        if name or not self.missing:
            return name
        # A dump may add to its tenant's cassette, though it may never replace it.
        tenant = ownership.tenant_behind(self.live.name, self.live.profile)
        name = ownership.name_in(cassette, tenant)
        # Where a cassette cannot say whose it is, the person can.
        if name is None and self.replace and tenant.is_real_tenant and ownership.is_unidentified(cassette):
            return tenant.name if tenant.name in cassette.profiles else cassette.profile
        return name

    async def _run(self, scenario: Scenario, earlier: Earlier | None) -> LiveRun:
        """Raises ScenarioSkipped if the scenario cannot be recorded here, or its old cassette has to stay."""
        live = self.live.for_scenario(scenario)
        own = earlier.cassette if earlier and earlier.own_name else None
        if earlier and self.missing:
            run = await top_up(live, scenario, earlier.cassette, earlier.own_name)
        else:
            self._require_permission(scenario, earlier)
            # With no symptom to tell them apart, a fault that passes would be stored as the known failure.
            takes_any_failure = any(step.known_failure and step.symptom is None for step in scenario.steps)
            run = await live.run(scenario, own, refuses_faults=self.missing or (takes_any_failure and not self.check))
        fitness.require_dumped(run)
        # For a tenant that had logs, their loss is no reason to skip, but a worse recording.
        if own is None and not self.check:
            fitness.require_logs(run)
        if self.runner.workspace.customer:
            fitness.require_shareable(scenario, run, is_new=own is None)
        return run

    def _require_permission(self, scenario: Scenario, earlier: Earlier | None) -> None:
        """Makes the objections that are known before any request is sent."""
        owners = [ownership.owner_of(name, each) for name, each in self.live.reached_by(scenario).items()]
        if earlier and not self.check:
            objection = self._objection(ownership.stored_file(scenario, earlier.cassette), owners)
            if objection:
                raise ScenarioSkipped(self._kept(scenario, objection))
        second = [each.name for each in owners if each.is_real_tenant and each.name != self.live.name]
        if second and scenario.name not in self.named:
            raise ScenarioSkipped(f"it would also reach the tenant {', '.join(second)}. To allow that, name its file.")

    def _objection(
        self, stored: StoredFile, successors: Collection[Owner] = (), lost: Sequence[str] = ()
    ) -> Objection | None:
        """The rule's objection, unless the person has overruled it."""
        if self.replace:
            return None
        return stored.objection(successors, lost)

    def _kept(self, scenario: Scenario, objection: Objection) -> str:
        path = self.runner.workspace.shown(self.runner.workspace.cassette(scenario.name))
        return f"{path} was kept, because {objection.reason}. {_ADVICE[objection.code]}"

    def _leave_reason(self, name: str, reason: str) -> None:
        """Stores why a customer has no recording of a shared scenario, for `run` to show."""
        workspace = self.runner.workspace
        if not workspace.customer or self.check:
            return
        path = workspace.cassette(name)
        # A damaged cassette gives way to a recording, and never to a mere reason.
        with suppress(storage.DamagedCassette):
            if not path.exists() or storage.load(path).skipped:
                storage.save(Cassette(None, {}, [], reason), path)

    async def _finish(self, scenario: Scenario, earlier: Earlier | None, run: LiveRun, result: ScenarioResult) -> None:
        """Judges the new cassette as it would be read from its file, and writes it if nothing speaks against that."""
        cassette = storage.parse(storage.to_text(run.cassette), scenario.name)
        conclude(result, cassette, await self.runner.replay(run.scenario, cassette, is_fresh=not self.missing))
        result.notes += run.notes
        for problem in run.problems:
            result.fail(problem)
        is_compared = await self._compare(result, run, earlier)
        lost = _losses(earlier, Replayed(cassette, result.steps), only_adds=self.missing)
        if difference := fitness.difference_in_replay(run, result):
            result.fail(f"Nothing was written: {difference}")
            result.is_unfaithful = True
        if self.check:
            _degrade(result, lost)
            _conclude_check(result, is_compared=is_compared)
        elif objection := self._objection(StoredFile(), lost=lost):
            result.fail(self._kept(scenario, objection))
        elif not difference:
            _degrade(result, lost)
            self._write(scenario, earlier, run, result)
            await renew_snapshot(self.live, run, result, earlier, update=self.update, only_adds=self.missing)

    async def _compare(self, result: ScenarioResult, run: LiveRun, earlier: Earlier | None) -> bool:
        """Adds the drift to the result. Returns whether every step could be compared."""
        if self.missing and earlier:
            return False
        if earlier is None or earlier.cassette.origin != run.cassette.origin:
            result.notes.append("This is a baseline: there is no earlier recording of this tenant.")
            if self.check:
                result.notes.append("Nothing was compared, and nothing will be until you record it without --check.")
            return False
        result.drift = await self.live.drift(earlier.cassette, run)
        if earlier.own_name is None:
            owners = [each.told_from([self.live.owner]) for each in ownership.owners_of(earlier.cassette).values()]
            result.notes.append(f"This compares two tenants: the cassette comes from {' and '.join(owners)}.")
        # Drift is found between recorded replies, and an inferred step has none to its requests.
        comparable = set()
        for each in earlier.result.steps:
            if each.outcome.error_code != "cassette_miss" and not each.is_inferred:
                comparable.add(each.step.number)
        if any(each.step.number in comparable for each in run.steps):
            self.compared.add(result.name)
        uncompared = [step.number for step in run.scenario.steps if step.number not in comparable]
        if uncompared and self.check:
            result.notes.append(f"Step {uncompared[0]} was not compared: the cassette lacks its requests.")
        return not uncompared and len(run.steps) == len(run.scenario.steps)

    def _write(self, scenario: Scenario, earlier: Earlier | None, run: LiveRun, result: ScenarioResult) -> None:
        workspace = self.runner.workspace
        if run.steps or (earlier and run.cassette != earlier.cassette):
            if earlier and ownership.is_unidentified(earlier.cassette):
                self._set_aside(result)
            # A YAML cassette is replaced in place: JSON is YAML too.
            path = workspace.cassette(result.name)
            storage.save(run.cassette, path)
            self.written.add(result.name)
            self.live.unrecorded_commands.clear()
            result.notes.append(f"Wrote {workspace.shown(path)}.")
        if run.scenario.text != scenario.text:
            files.write_text(workspace.scenario(result.name), run.scenario.text)
            result.notes.append(f"Replaced masked or secret values in {result.path}.")

    def _set_aside(self, result: ScenarioResult) -> None:
        """Keeps a copy of a cassette that has no fingerprint, in case it was another tenant's after all."""
        workspace = self.runner.workspace
        path = workspace.cassette(result.name)
        private = workspace.journals.parent
        copy = private / "replaced" / workspace.shown(path)
        if not copy.exists():
            files.private_folder(private)
            files.write_bytes(copy, files.read_bytes(path, megabytes=storage.MAX_MEGABYTES), private=True)
        result.notes.append(
            f"The old cassette does not show which tenant it is from, so {workspace.shown(copy)} keeps it."
        )


def _losses(earlier: Earlier | None, new: Replayed, *, only_adds: bool) -> list[str]:
    if earlier is None:
        return []
    old = Replayed(earlier.cassette, earlier.result.steps)
    if only_adds:
        return losses.of_additions(old, new)
    # Another tenant has other rows and other logs, so only an error is known to be worse.
    if earlier.own_name is None:
        return losses.failed_steps(old, new)
    return losses.between(old, new)


def _degrade(result: ScenarioResult, lost: list[str]) -> None:
    for loss in lost:
        result.notes.append(f"{loss[0].upper()}{loss[1:]}.")
    if lost and not result.failed:
        result.status = "degraded"


def _conclude_check(result: ScenarioResult, *, is_compared: bool) -> None:
    """Sets the status after `record --check`. Contract drift fails it, and other failures only degrade it."""
    if any(change.kind == "contract" for change in result.drift):
        result.status = "failed"
    elif result.status in ("failed", "degraded"):
        result.status = "degraded"
    elif not is_compared:
        result.status = "not compared"
