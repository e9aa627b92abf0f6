"""`record`: compares a live run with the old cassette, and replaces that only with one that has replayed."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from wmsdiag.base import files
from wmsdiag.base.jsontext import Object
from wmsdiag.harness import drift, snapshots
from wmsdiag.harness.live_run import LiveRun, LiveRunner, ScenarioSkipped
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.runner import Runner, conclude
from wmsdiag.harness.scenario import Scenario
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import SideCall

_UNPROVEN = "so today's answers are unproven. Check them, then accept them with --update"


@dataclass(frozen=True)
class RecordCommand:
    """Records scenarios on one tenant, or with `check` only compares them."""

    live: LiveRunner
    check: bool
    missing: bool
    update: bool
    # The scenarios whose own file was given, rather than a folder or nothing.
    named: Collection[str]

    @property
    def runner(self) -> Runner:
        return self.live.runner

    async def record(self, name: str) -> ScenarioResult:
        with self.runner.result_for(name) as result:
            scenario = self.runner.load(name)
            result.title, result.tenant = scenario.title, self.live.name
            old = self._old_cassette(result)
            try:
                run = await self._run(scenario, old)
            except ScenarioSkipped as reason:
                result.skip(reason)
                if self.runner.workspace.customer and old is None and not self.check:
                    storage.save(Cassette(None, {}, [], str(reason)), self.runner.workspace.cassette(name))
                return result
            before = await self._replayed(scenario, old) if old else None
            cassette = storage.parse(storage.to_text(run.cassette), name)
            conclude(result, cassette, await self.runner.replay(run.scenario, cassette, is_fresh=not self.missing))
            result.notes += run.notes
            is_compared = self._compare(result, run, old, before)
            if difference := _difference_in_replay(run, result):
                result.fail(f"Nothing was written: {difference}")
            if self.check:
                _conclude_check(result, is_compared=is_compared)
            elif not difference:
                self._write(scenario, run, result)
                self._lock(result, old, before)
        return result

    def _old_cassette(self, result: ScenarioResult) -> Cassette | None:
        path = self.runner.workspace.cassette(result.name)
        try:
            old = storage.load(path) if path.exists() else None
        except storage.DamagedCassette as error:
            if self.check or self.missing:
                raise
            result.notes.append(f"The old cassette was not compared: {error.message}")
            return None
        return None if old and old.skipped else old

    async def _run(self, scenario: Scenario, old: Cassette | None) -> LiveRun:
        """Raises ScenarioSkipped if the scenario cannot be recorded here, or a recording would be lost."""
        kind = self.live.profile.kind
        if old and old.origin != "demo" and kind == "demo":
            source = "a real tenant's" if old.origin == "live" else "a dump's"
            raise ScenarioSkipped(f"its cassette is {source}, and made-up data would replace it. Delete it first.")
        if old and old.origin == "live" and kind == "dump":
            raise ScenarioSkipped(
                "its cassette has a tenant's own replies, which a dump only imitates. Delete it first."
            )
        if old and not (self.check or self.missing or scenario.name in self.named):
            _require_replaceable(scenario, self._other_owner(old))
        second = sorted((scenario.compared_with - {self.live.name}) & set(self.live.configured))
        if second and scenario.name not in self.named:
            raise ScenarioSkipped(f"it would also reach the tenant {', '.join(second)}. To allow that, name its file.")
        live = self.live.for_scenario(scenario)
        if old and self.missing:
            run = await live.top_up(scenario, old)
        else:
            run = await live.run(scenario, old)
        _require_dumped(run)
        if not self.check:
            _require_logs(run)
        if self.runner.workspace.customer:
            _require_shareable(scenario, run, is_new=old is None)
        return run

    def _other_owner(self, old: Cassette) -> str | None:
        """A dump, or another customer in the config. A name that is not there may be a colleague's for this tenant."""
        if old.origin == "demo" or self.live.name in old.profiles:
            return None
        others = (name for name, each in old.profiles.items() if name in self.live.configured or each.dump)
        return next(others, None)

    async def _replayed(self, scenario: Scenario, old: Cassette) -> ScenarioResult:
        """How the scenario fares on its old cassette, with today's code."""
        with self.runner.result_for(scenario.name) as before:
            conclude(before, old, await self.runner.replay(scenario, old))
            self.runner.lock(before, update=False)
        return before

    def _compare(
        self, result: ScenarioResult, run: LiveRun, old: Cassette | None, before: ScenarioResult | None
    ) -> bool:
        """Adds the drift and the degradation to the result. Returns whether every step could be compared."""
        if self.missing and old:
            return False
        if old is None or before is None or old.origin != run.cassette.origin:
            result.notes.append("This is a baseline: there is no earlier recording of this tenant.")
            if self.check:
                result.notes.append("Nothing was compared, and nothing will be until you record it without --check.")
            return False
        result.drift = drift.between(old, run.cassette)
        if owner := self._other_owner(old):
            result.notes.append(f"This compares two tenants: the cassette was recorded on {owner}.")
        if losses := drift.lost_rows(before.steps, result.steps):
            result.notes += losses
            if not result.failed:
                result.status = "degraded"
        # Drift is found between recorded replies, and an inferred step has none to its requests.
        uncompared = [s.step.number for s in before.steps if s.outcome.error_code == "cassette_miss" or s.is_inferred]
        if uncompared and self.check:
            result.notes.append(f"Step {uncompared[0]} was not compared: the cassette lacks its requests.")
        return not uncompared and len(run.steps) == len(run.scenario.steps)

    def _write(self, scenario: Scenario, run: LiveRun, result: ScenarioResult) -> None:
        workspace = self.runner.workspace
        if run.steps:
            # A YAML cassette is replaced in place: JSON is YAML too.
            storage.save(run.cassette, path := workspace.cassette(result.name))
            result.notes.append(f"Wrote {workspace.shown(path)}.")
        if run.scenario.text != scenario.text:
            files.write_text(workspace.scenario(result.name), run.scenario.text)
            result.notes.append(f"Replaced masked or secret values in {result.path}.")

    def _lock(self, result: ScenarioResult, old: Cassette | None, before: ScenarioResult | None) -> None:
        """Renews the snapshot if only the data can have changed it. A bug would have failed on the old cassette."""
        if self.update or not self.runner.workspace.snapshot(result.name).exists():
            self.runner.lock(result, update=True)
            return
        if old is None or before is None or before.failed:
            obstacle = "the scenario did not pass on its old cassette, so the code may be what changed"
        elif any(change.kind == "contract" for change in result.drift):
            obstacle = "the tenant's contract has changed"
        elif not self._locks_answers(result.name):
            obstacle = f"it is in an older format that locks no answers, {_UNPROVEN}"
        elif any(isinstance(each, SideCall) and each.kind == "logs" for each in old.interactions):
            obstacle = f"the old cassette held finished log answers, which never ran the log code, {_UNPROVEN}"
        else:
            obstacle = ""
        compared = replace(result, problems=[], notes=[])
        self.runner.lock(compared, update=False)
        self.runner.lock(result, update=bool(compared.snapshot_diffs) and not obstacle)
        if result.snapshot_diffs and obstacle:
            result.notes.append(f"The snapshot was not renewed, because {obstacle}.")

    def _locks_answers(self, name: str) -> bool:
        # Another server is not held to our snapshots, so they are not read for it.
        workspace = self.runner.workspace
        return workspace.for_other_server or snapshots.locks_answers(snapshots.read(workspace.snapshot(name)) or {})


def _conclude_check(result: ScenarioResult, *, is_compared: bool) -> None:
    """Only contract drift fails a check. What else is amiss shows in the status."""
    if any(change.kind == "contract" for change in result.drift):
        result.status = "failed"
    elif result.status in ("failed", "degraded"):
        result.status = "degraded"
    elif not is_compared:
        result.status = "not compared"


def _difference_in_replay(run: LiveRun, result: ScenarioResult) -> str | None:
    """Says so if the new cassette does not give what the tenant gave."""
    replayed = {each.step.number: each.outcome for each in result.steps}
    cause = "a password, a client secret or a masked value is also ordinary text, which is then removed"
    advice = "Use another secret, or a narrower `mask`."
    for live in run.steps:
        number, was, now = live.step.number, live.outcome, replayed[live.step.number]
        if was.error_code != now.error_code or now.error_code == "cassette_miss":
            return (
                f"step {number} gave {was.error_code or 'success'} on the tenant but {now.error_code or 'success'} "
                f"in replay. This happens when {cause}. {advice}"
            )
        if key := _unexplained_number(was.value, now.value):
            return (
                f"step {number} gave {key} {was.value.get(key)} on the tenant but {now.value.get(key)} in replay. "
                f"If a log grew meanwhile, try again. It also happens when {cause}. {advice}"
            )
    return None


def _unexplained_number(live: Object, replayed: Object) -> str | None:
    """The key of a number that differs, though the replay adds no warning. Text is left out: masking changes it."""
    warned = live.get("warnings") or ()
    if any(each not in warned for each in replayed.get("warnings") or ()):
        return None
    # A pseudonym has another length than its value, so another number of rows may fit.
    is_cut = any("size budget" in str(each.get("hint")) for each in (live, replayed))
    keys = ("total",) if is_cut else ("total", "count")
    return next((key for key in keys if live.get(key) != replayed.get(key)), None)


def _require_replaceable(scenario: Scenario, other_owner: str | None) -> None:
    if any(step.known_failure for step in scenario.steps):
        raise ScenarioSkipped("its cassette is the evidence of a known failure. Pass --missing, or name its file.")
    if other_owner:
        advice = "To replace it with another's, name its file. To keep both, pass --per-profile."
        raise ScenarioSkipped(f"its cassette was recorded on {other_owner}. {advice}")


def _require_logs(run: LiveRun) -> None:
    """A share that is down must not cost a recording, nor stop the scenarios that need no logs."""
    for live in run.steps:
        if live.failed_unexpectedly_with("logs_unavailable") and not live.step.known_failure:
            raise ScenarioSkipped(f"step {live.step.number} reads logs. {live.outcome.error_message}")


def _require_dumped(run: LiveRun) -> None:
    for live in run.steps:
        if live.failed_unexpectedly_with("not_in_dump"):
            raise ScenarioSkipped(f"step {live.step.number} needs more than the dump has. {live.outcome.error_message}")


def _require_shareable(scenario: Scenario, run: LiveRun, *, is_new: bool) -> None:
    # An entity that this customer once had is drift instead.
    for live in run.steps:
        if is_new and live.failed_unexpectedly_with("unknown_entity"):
            lack = f"step {live.step.number} needs an entity that this customer lacks."
            raise ScenarioSkipped(f"{lack} {live.outcome.error_message}")
    if run.scenario.text != scenario.text:
        raise ScenarioSkipped("it holds a value that this customer masks, and other customers share its file.")
