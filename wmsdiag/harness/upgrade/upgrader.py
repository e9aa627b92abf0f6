"""Goes through every kind of file in a workspace, and upgrades each that needs it.

Cassettes, journals and dumps are rewritten through the policy. Scenarios, snapshots and the reports of anomalies then
hide the same values, so that they still match.
"""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from wmsdiag import __version__
from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.config import audit
from wmsdiag.config.profiles import DUMP_SUFFIX, Profile
from wmsdiag.dumps import upgrading
from wmsdiag.dumps.dump import Dump
from wmsdiag.harness import scenario as scenario_files
from wmsdiag.harness import snapshot_files
from wmsdiag.harness.stored_recordings import StoredPolicies, private_journal
from wmsdiag.harness.upgrade import scenarios
from wmsdiag.harness.upgrade.audit_log import private_lines
from wmsdiag.harness.upgrade.partial_dumps import unencrypted_files
from wmsdiag.harness.upgrade.rewrites import Originals, Rewrite, holds_secrets, read_text, rewrite_of
from wmsdiag.harness.upgrade.strays import find_strays
from wmsdiag.harness.workspace import Workspace
from wmsdiag.privacy.policy import Policy
from wmsdiag.recording import journal
from wmsdiag.recording.stored_profiles import stand_in
from wmsdiag.wms.contract import REDACTED

# How the report of an anomaly starts. Other reports are the user's own writing.
_ANOMALY_HEADING = b"# Anomaly in `"
_DAMAGED_JOURNAL_ADVICE = (
    "It cannot be cleaned, and may hold secrets. "
    "Delete it once `wmsdiag run` has built its scenario from the other lines."
)


@dataclass
class UpgradeResult:
    """What an upgrade did, or would do."""

    rewritten: list[Path] = field(default_factory=list)
    # Generated reports and unfinished dumps, which are moved to the originals instead of being rewritten.
    set_aside: list[Path] = field(default_factory=list)
    # The files that held secrets, whether or not they could be rewritten.
    with_secrets: list[Path] = field(default_factory=list)
    # A message for each file that is damaged, newer or in use.
    unusable: list[str] = field(default_factory=list)
    # A message for each scenario whose verdict the upgrade would have changed.
    refused: list[str] = field(default_factory=list)
    # A message for each scenario whose secrets could be redacted, but whose customer data could not be masked.
    unmasked: list[str] = field(default_factory=list)
    # The workspaces inside this one, which need an upgrade of their own.
    inner_workspaces: list[Path] = field(default_factory=list)
    originals: Path | None = None


class Upgrader:
    """Upgrades one workspace. A file that cannot be upgraded is left alone, and stops no other."""

    def __init__(
        self, workspace: Workspace, configured: Mapping[str, Profile], now: datetime, *, dry_run: bool
    ) -> None:
        self._workspace = workspace
        self._policies = StoredPolicies(configured, workspace.queries)
        self._policies_without_masks = StoredPolicies(configured, workspace.queries, masks=False)
        self._dry_run = dry_run
        self._originals = Originals(workspace, now)
        self._result = UpgradeResult()
        # For the files that belong to no recording.
        self._policy = self._policies.new(self._policies.any_profile)
        # Those of the recordings that held secrets, which generated reports may quote.
        self._informed = [self._policy]

    async def run(self) -> UpgradeResult:
        if not self._dry_run:
            for folder in (self._workspace.private, self._workspace.dumps):
                if folder.is_dir():
                    files.private_folder(folder)
        await self._upgrade_scenarios()
        self._upgrade_orphans()
        for path in sorted(self._workspace.journals.glob("*.jsonl")):
            with self._left_alone_on_error(path):
                self._upgrade_journal(path)
        for path in sorted(self._workspace.dumps.glob("*")):
            if path.suffix.lower() == DUMP_SUFFIX:
                with self._left_alone_on_error(path):
                    await self._upgrade_dump(path)
        self._set_generated_reports_aside()
        # No report is made from what follows.
        self._upgrade_strays()
        for path in sorted(self._workspace.dumps.glob(f"*{DUMP_SUFFIX}.partial")):
            with self._left_alone_on_error(path):
                self._apply([Rewrite(each, None, held_secrets=False) for each in unencrypted_files(path)])
        with self._left_alone_on_error(audit.path()):
            self._upgrade_audit_log(audit.path())
        self._result.originals = self._originals.folder
        return self._result

    async def _upgrade_scenarios(self) -> None:
        workspace = self._workspace
        reports = {}
        for path in sorted(workspace.reports.glob("*.md")):
            with self._left_alone_on_error(path):
                if _ANOMALY_HEADING in path.read_bytes()[:32]:
                    reports[workspace.shown(path)] = path
        for name in workspace.names():
            with self._left_alone_on_error(workspace.scenario(name)):
                linked = scenario_files.load(workspace.scenario(name), name, any_tool=True).report
                report = reports.pop(linked or f"reports/{Path(name).name}.md", None)
                try:
                    await self._upgrade_scenario(name, report, self._policies)
                except scenarios.VerdictWouldChange as error:
                    await self._upgrade_scenario(name, report, self._policies_without_masks)
                    self._result.unmasked.append(f"{workspace.scenario(name)}: {error.message}.")
        for path in reports.values():
            with self._left_alone_on_error(path):
                self._apply(rewrite_of(path, self._policy.text(read_text(path)), self._policy))

    async def _upgrade_scenario(self, name: str, report: Path | None, policies: StoredPolicies) -> None:
        rewrites, policy = await scenarios.rewrites_of_scenario(self._workspace, name, report, policies)
        if any(each.held_secrets for each in rewrites):
            self._informed.append(policy)
        self._apply(rewrites)

    def _upgrade_orphans(self) -> None:
        """Upgrades the cassettes that have no scenario, and the snapshots that have no scenario or no cassette."""
        names = self._workspace.names()
        for view in self._workspace.views():
            for path in view.orphaned_cassettes():
                with self._left_alone_on_error(path):
                    self._apply(scenarios.rewrites_of_orphaned_cassette(path, self._policies))
            if view.for_other_server:
                continue
            unrecorded = [view.snapshot(name) for name in names if not view.cassette(name).exists()]
            for path in filter(snapshot_files.is_snapshot, view.orphaned_snapshots() + unrecorded):
                with self._left_alone_on_error(path):
                    self._apply(scenarios.rewrite_of_snapshot(path, self._policy, [], []))

    def _upgrade_strays(self) -> None:
        strays = find_strays(self._workspace)
        self._result.inner_workspaces = strays.workspaces
        for path in strays.cassettes:
            with self._left_alone_on_error(path):
                self._apply(scenarios.rewrites_of_orphaned_cassette(path, self._policies))

    def _upgrade_journal(self, path: Path) -> None:
        try:
            with nullcontext() if self._dry_run else journal.locked(path):
                contents = journal.read(path)
                if contents.damage:
                    raise InputError(f"{path}: is a damaged journal ({contents.damage}). {_DAMAGED_JOURNAL_ADVICE}")
                if contents.title is not None:
                    policy = self._policies.new(contents.recording.profiles)
                    text = journal.to_text(private_journal(contents, policy))
                    self._apply(rewrite_of(path, text, policy))
        except TimeoutError:
            raise InputError(f"{path}: is still being written. Stop its server, then upgrade again.") from None

    async def _upgrade_dump(self, path: Path) -> None:
        dump = Dump.open(path)
        configured = self._policies.configured.get(dump.info.profile)
        profile = stand_in(configured, is_made_up=dump.info.is_made_up)
        policy = Policy([profile], self._policies.secrets)
        # Beside the dump, so that the new file can take its place in one step.
        with tempfile.TemporaryDirectory(dir=None if self._dry_run else path.parent) as folder:
            draft = Path(folder) / path.name
            await upgrading.rewrite(dump, draft, policy)
            account = policy.account
            if dump.info.written_by != __version__ or account.redacted or account.masked:
                self._apply([Rewrite(path, draft, bool(account.redacted))])

    def _upgrade_audit_log(self, path: Path) -> None:
        if not path.exists():
            return
        if not self._dry_run:
            files.touch_private(path)
        old = path.read_bytes()
        new = private_lines(old, self._policies)
        if new == old:
            return
        if not self._dry_run:
            self._originals.keep(path, Path(path.name))
            audit.rewrite(lambda lines: private_lines(lines, self._policies))
        self._result.rewritten.append(path)
        if new.count(REDACTED.encode()) > old.count(REDACTED.encode()):
            self._result.with_secrets.append(path)

    def _set_generated_reports_aside(self) -> None:
        """Pages and graphs cannot be rewritten, only made again. They go if what they may come from has changed."""
        is_stale = bool(self._result.rewritten)
        for folder in ("latest", "graphs"):
            for path in sorted((self._workspace.reports / folder).glob("*")):
                if not path.is_file():
                    continue
                with self._left_alone_on_error(path):
                    text = read_text(path)
                    held_secrets = any(holds_secrets(text, each) for each in self._informed)
                    if is_stale or (folder == "graphs" and self._policy.text(text) != text):
                        self._apply([Rewrite(path, None, held_secrets)])

    def _apply(self, rewrites: list[Rewrite]) -> None:
        if not self._dry_run:
            self._originals.apply(rewrites)
        for rewrite in rewrites:
            if rewrite.content is None:
                self._result.set_aside.append(rewrite.path)
            else:
                self._result.rewritten.append(rewrite.new_path or rewrite.path)
            if rewrite.held_secrets:
                self._result.with_secrets.append(rewrite.path)

    @contextmanager
    def _left_alone_on_error(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._result.unusable.append(error.message)
        except OSError as error:
            self._result.unusable.append(f"{path}: cannot be used ({error.strerror}). Check its permissions.")
        except scenarios.VerdictWouldChange as error:
            self._result.refused.append(f"{path}: {error.message}. Change or delete that step, and upgrade again.")
            self._result.with_secrets += error.with_secrets
