"""`record`: compares a live run with the old cassette, and replaces that only with one that has replayed."""

from collections.abc import Collection
from dataclasses import dataclass

from wmsdiag.base import files
from wmsdiag.harness import drift
from wmsdiag.harness.live_run import LiveRun, LiveRunner, ScenarioSkipped
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.runner import Runner, conclude
from wmsdiag.harness.scenario import Scenario
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette


@dataclass(frozen=True)
class RecordCommand:
    """Records scenarios on one tenant."""

    runner: Runner
    live: LiveRunner

    async def record(
        self, name: str, *, check: bool, missing: bool, update: bool, named: Collection[str]
    ) -> ScenarioResult:
        """`named` are the scenarios whose own file was given, rather than a folder or nothing."""
        with self.runner.result_for(name) as result:
            scenario = self.runner.load(name)
            result.title = scenario.title
            try:
                old = self._old_cassette(result, needed=check or missing)
                owner = self._other_owner(old)
                if old and not (check or missing or name in named):
                    _require_replaceable(scenario, owner)
                run = await (self.live.top_up(scenario, old) if missing and old else self.live.run(scenario, old))
                if not check:
                    _require_logs(run)
            except ScenarioSkipped as reason:
                result.status = "skipped"
                result.notes.append(f"Skipped: {reason}")
                return result
            result.notes += run.notes
            cassette = storage.parse(storage.to_text(run.cassette), name)
            conclude(result, cassette, await self.runner.replay(run.scenario, cassette))
            replaces_demo = old is not None and old.origin == "demo" and self.live.profile.kind != "demo"
            if run.steps and (old is None or replaces_demo):
                advice = (
                    " Nothing was compared, and nothing will be until you record it without --check." if check else ""
                )
                result.notes.append(f"This is a baseline: there is no earlier recording of this tenant.{advice}")
            elif old and not missing:
                result.drift = drift.between(old, cassette)
                result.notes += [f"This compares two tenants: the cassette was recorded on {owner}."] if owner else []
            if check:
                result.status = "failed" if any(change.kind == "contract" for change in result.drift) else "passed"
            elif self._replays(run, result):
                self._write(scenario, run, result, drops_snapshot=replaces_demo)
                self.runner.lock(result, update=update or not self.runner.workspace.snapshot(name).exists())
        return result

    def _old_cassette(self, result: ScenarioResult, *, needed: bool) -> Cassette | None:
        path = self.runner.workspace.cassette(result.name)
        try:
            old = storage.load(path) if path.exists() else None
        except storage.DamagedCassette as error:
            if needed:
                raise
            result.notes.append(f"The old cassette was not compared: {error.message}")
            return None
        if old and old.origin == "live" and self.live.profile.kind == "demo":
            raise ScenarioSkipped(
                "its cassette is a real tenant's, and made-up data would replace it. Delete it first."
            )
        return old

    def _other_owner(self, old: Cassette | None) -> str | None:
        """Another customer in the config. A name that is not there may be a colleague's for this same tenant."""
        if old is None or old.origin == "demo" or self.live.name in old.profiles:
            return None
        return next((name for name in old.profiles if name in self.live.configured), None)

    def _replays(self, run: LiveRun, result: ScenarioResult) -> bool:
        replayed = {each.step.number: each.outcome for each in result.steps}
        for live in run.steps:
            was, now = live.outcome.error_code, replayed[live.step.number].error_code
            if was != now or now == "cassette_miss":
                result.fail(
                    f"Nothing was written: step {live.step.number} gave {was or 'success'} on the tenant but "
                    f"{now or 'success'} in replay. This happens when a password or client secret is also ordinary "
                    "text, which redaction then removes. Use another secret."
                )
                return False
        return True

    def _write(self, before: Scenario, run: LiveRun, result: ScenarioResult, *, drops_snapshot: bool) -> None:
        workspace = self.runner.workspace
        if run.steps:
            # A YAML cassette is replaced in place: JSON is YAML too.
            storage.save(run.cassette, path := workspace.cassette(result.name))
            result.notes.append(f"Wrote {workspace.shown(path)}.")
            # The demo tenant's snapshot says nothing about a real one.
            if drops_snapshot and not workspace.for_other_server:
                workspace.snapshot(result.name).unlink(missing_ok=True)
        if run.scenario.text != before.text:
            files.write_text(workspace.scenario(result.name), run.scenario.text)
            result.notes.append(f"Replaced masked or secret values in {result.path}.")


def _require_replaceable(scenario: Scenario, other_owner: str | None) -> None:
    if any(step.known_failure for step in scenario.steps):
        raise ScenarioSkipped("its cassette is the evidence of a known failure. Pass --missing, or name its file.")
    if other_owner:
        raise ScenarioSkipped(
            f"its cassette was recorded on {other_owner}. To replace it with another's, name its file."
        )


def _require_logs(run: LiveRun) -> None:
    """A share that is down must not cost a recording, nor stop the scenarios that need no logs."""
    for live in run.steps:
        if live.failed_unexpectedly_with("logs_unavailable") and not live.step.known_failure:
            raise ScenarioSkipped(f"step {live.step.number} reads logs. {live.outcome.error_message}")
