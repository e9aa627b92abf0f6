"""Scenarios as pytest items. Their snapshots are syrupy's, so they take its flags and count in its summary."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.location import PyTestLocation

from wmsdiag.harness import pairing
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.snapshot_extension import ScenarioExtension
from wmsdiag.harness.snapshots import Trial
from wmsdiag.harness.workspace import Workspace
from wmsdiag.reports import console, wording


class ScenarioFile(pytest.File):
    """A scenario's YAML file, which holds an item for each of its recordings."""

    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self.workspace = workspace

    def collect(self) -> Iterator[pytest.Item]:
        scenario = self.workspace.name_of(self.path)
        for runner in Runner(self.workspace).runners_for(scenario):
            customer = runner.workspace.customer
            name = f"{scenario}[{customer}]" if customer else scenario
            yield ScenarioItem.from_parent(self, name=name, workspace=runner.workspace)


class _WorkspaceItem(pytest.Item):
    """A test on one workspace."""

    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self.workspace = workspace
        self.runner = Runner(workspace)
        self.updates = bool(self.config.getoption("--snapshot-update"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ScenarioItem(_WorkspaceItem):
    """Runs one scenario exactly as `wmsdiag run` does."""

    @property
    def obj(self) -> Callable[[], None]:
        """syrupy locates a test by its function."""
        return self.runtest

    @property
    def snapshot_path(self) -> Path:
        return self.workspace.snapshot(self.workspace.name_of(self.path))

    def runtest(self) -> None:
        scenario = self.workspace.name_of(self.path)
        is_new = not self.snapshot_path.exists()
        update = self.updates or (is_new and self.config.getoption("--snapshot-update-new-only"))
        runner = replace(self.runner, assert_snapshot=self._assert_snapshot)
        result = asyncio.run(runner.run(scenario, update=update))
        if result.failed:
            pytest.fail(console.details(result), pytrace=False)
        if result.status == "known failure":
            pytest.xfail(result.title)
        if result.status == "outdated":
            # pytest shows why a test was skipped only when asked to, and a warning always.
            outdated = f"outdated: {wording.reason(result)}"
            self.warn(pytest.PytestWarning(outdated))
            pytest.skip(outdated)
        if result.status in ("skipped", "draft"):
            pytest.skip(wording.reason(result))
        if inferred := wording.inference(result):
            self.warn(pytest.PytestWarning(inferred))

    def _assert_snapshot(self, trial: Trial) -> bool:
        # Not syrupy's fixture, whose default extension would take our files for unused ones, and delete them.
        assertion = SnapshotAssertion(
            session=self.config._syrupy,  # type: ignore[attr-defined]
            extension_class=ScenarioExtension,
            test_location=PyTestLocation(self),
            update_snapshots=trial.is_update,
        )
        is_accepted = assertion == trial
        execution = assertion.executions[0]
        if execution.exception:
            raise execution.exception
        return is_accepted and not execution.updated


class FoldersItem(_WorkspaceItem):
    """Fails on a cassette or snapshot that is missing or orphaned."""

    selected: set[str]

    @classmethod
    def of(cls, session: pytest.Session, workspace: Workspace, selected: set[str]) -> Self:
        folder = workspace.scenarios.as_posix().removeprefix(f"{session.config.rootpath.as_posix()}/")
        name = "files_pair_up"
        item = cls.from_parent(
            session, name=name, nodeid=f"{folder}::{name}", path=workspace.scenarios, workspace=workspace
        )
        item.selected = selected
        return item

    def runtest(self) -> None:
        if self.updates and self._is_whole_run():
            pairing.delete_orphaned_snapshots(self.runner)
        if problems := pairing.problems(self.runner, self.selected):
            pytest.fail("\n".join(problem.what for problem in problems), pytrace=False)

    def _is_whole_run(self) -> bool:
        """True if pytest was given the whole folder of scenarios, and no option that chooses among them."""
        if self.config.getoption("keyword") or self.config.getoption("markexpr") or self.config.getoption("deselect"):
            return False
        given = [(self.config.invocation_params.dir / argument).resolve() for argument in self.config.args]
        return any(self.workspace.scenarios.resolve().is_relative_to(path) for path in given)
