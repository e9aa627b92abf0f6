"""Scenarios as pytest items, locked through syrupy in the files that `wmsdiag run` uses."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, cast

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.data import SnapshotCollection, SnapshotCollections
from syrupy.extensions.json import JSONSnapshotExtension
from syrupy.location import PyTestLocation

from wmsdiag import files
from wmsdiag.harness import console, snapshots
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.workspace import Workspace


class ScenarioFile(pytest.File):
    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self.workspace = workspace

    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.workspace.name_of(self.path), workspace=self.workspace)


class _WorkspaceItem(pytest.Item):
    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self.workspace = workspace
        self.runner = Runner(workspace)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ScenarioItem(_WorkspaceItem):
    @property
    def obj(self) -> Any:
        """What syrupy takes for the test function."""
        return self.runtest

    def runtest(self) -> None:
        with self.runner.result_for(self.name) as result:
            asyncio.run(self.runner.replay_into(result))
            taken = snapshots.take(result.steps)
            if result.failed or taken is None or self._snapshot() != taken:
                # It explains the difference step by step.
                self.runner.lock(result, update=self.config.option.update_snapshots)
        if result.failed:
            pytest.fail(console.details(result), pytrace=False)
        if result.status == "known failure":
            pytest.xfail(result.title)

    def _snapshot(self) -> SnapshotAssertion:
        # Not the `snapshot` fixture: its default extension would claim, and on update delete, the whole folder.
        return SnapshotAssertion(
            session=self.config._syrupy,  # type: ignore[attr-defined]
            extension_class=ScenarioSnapshots,
            test_location=PyTestLocation(self),
            update_snapshots=self.config.option.update_snapshots,
            update_new_snapshots_only=self.config.option.update_new_snapshots_only,
        )


class FoldersItem(_WorkspaceItem):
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
        if problems := self.runner.folder_problems(self.selected, update=self.config.option.update_snapshots):
            pytest.fail("\n".join(problem.what for problem in problems), pytrace=False)


class ScenarioSnapshots(JSONSnapshotExtension):
    @classmethod
    def dirname(cls, *, test_location: PyTestLocation) -> str:
        return str(_snapshot_path(test_location).parent)

    @classmethod
    def get_snapshot_name(cls, *, test_location: PyTestLocation, index: Any = 0) -> str:
        return _snapshot_path(test_location).stem

    @classmethod
    def discovery_dirname(cls, *, test_location: PyTestLocation) -> str:
        """syrupy asks this about every test of the run, not only about scenarios."""
        return os.devnull

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        """None, so that syrupy deletes none. It would take a failing scenario's snapshot for unused."""
        return SnapshotCollections()

    def serialize(self, data: Any, **_: Any) -> str:
        return snapshots.text_of(data)

    @classmethod
    def write_snapshot_collection(cls, *, snapshot_collection: SnapshotCollection, **_: Any) -> None:
        """On Windows syrupy would write CRLF, and `run --update` would then rewrite every line."""
        files.write_text(Path(snapshot_collection.location), str(next(iter(snapshot_collection)).data))

    def read_snapshot_data_from_location(self, *, snapshot_location: str, **_: Any) -> str | None:
        stored = snapshots.read(Path(snapshot_location))
        return snapshots.text_of(stored) if stored else None


def _snapshot_path(location: PyTestLocation) -> Path:
    item = cast(ScenarioItem, location.item)
    return item.workspace.snapshot(item.name)
