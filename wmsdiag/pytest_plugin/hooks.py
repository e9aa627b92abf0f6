"""The pytest entry point. It loads in every pytest run, so it stays light until it meets a workspace."""

from collections.abc import Generator
from pathlib import Path

import pytest

from wmsdiag.harness.workspace import SNAPSHOTS, SUFFIXES, Workspace

_WORKSPACES = pytest.StashKey[set[Workspace]]()


def _workspace_of(path: Path, config: pytest.Config) -> Workspace | None:
    """Other projects have a folder named scenarios too, so it takes cassettes or snapshots to make a workspace."""
    for folder in (path, *path.parents):
        if folder.name == "scenarios" and ((folder / SNAPSHOTS).is_dir() or (folder.parent / "cassettes").is_dir()):
            config.stash.setdefault(_WORKSPACES, set()).add(workspace := Workspace(folder.parent))
            return workspace
    return None


def pytest_collectstart(collector: pytest.Collector) -> None:
    """A folder of scenarios is checked even when it holds none."""
    if isinstance(collector, pytest.Directory):
        _workspace_of(collector.path, collector.config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in SUFFIXES or SNAPSHOTS in file_path.parts or file_path.name.startswith("."):
        return None
    if (workspace := _workspace_of(file_path, parent.config)) is None:
        return None
    from wmsdiag.pytest_plugin.items import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path, workspace=workspace)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """After every other plugin, so that no selection or sharding removes the check of the folders."""
    workspaces = session.config.stash.get(_WORKSPACES, set())
    # A Python test in scenarios/ shares our snapshots' folder, where syrupy would delete each file that was not used.
    folders = {workspace.scenarios for workspace in workspaces}
    if any(isinstance(item, pytest.Function) and item.path.parent in folders for item in items):
        session.config.option.disable_unused_snapshots = True
    yield
    for workspace in sorted(workspaces, key=lambda each: each.root):
        from wmsdiag.pytest_plugin.items import FoldersItem, ScenarioItem

        selected = {item.name for item in items if isinstance(item, ScenarioItem) and item.workspace == workspace}
        items.append(FoldersItem.of(session, workspace, selected))
