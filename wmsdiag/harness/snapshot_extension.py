"""The syrupy extension through which `wmsdiag run` and pytest write, compare and explain snapshots.

Importing syrupy imports pytest, so only the code that is about to use a snapshot imports this module.
"""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any, Self

from syrupy.data import Snapshot as SyrupySnapshot
from syrupy.data import SnapshotCollection, SnapshotCollections
from syrupy.extensions.single_file import SingleFileSnapshotExtension

from wmsdiag.base import files
from wmsdiag.harness import snapshot_files
from wmsdiag.harness.snapshots import Trial


class _Serialized(str):
    """The text of a snapshot, with the trial that it came from. An earlier snapshot may lock other rows or digests."""

    trial: Trial

    def __new__(cls, trial: Trial) -> Self:
        serialized = super().__new__(cls, snapshot_files.to_text(trial.taken))
        serialized.trial = trial
        return serialized


class ScenarioExtension(SingleFileSnapshotExtension):
    """Keeps one scenario's snapshot in one file."""

    file_extension = "json"

    def serialize(self, data: Trial, **_: Any) -> _Serialized:
        return _Serialized(data)

    def matches(self, *, serialized_data: _Serialized, snapshot_data: str) -> bool:
        trial = serialized_data.trial
        # syrupy rewrites only what does not match, and an update is also to lock what the snapshot did not.
        if trial.is_update:
            return serialized_data == snapshot_data
        return not trial.differences

    def diff_lines(self, serialized_data: Any, snapshot_data: Any) -> Iterator[str]:
        for number, lines in serialized_data.trial.differences.items():
            yield f"step {number}:"
            yield from indent(lines, "  ").split("\n")

    @classmethod
    def get_location(cls, *, test_location: Any, index: Any) -> str:
        return str(test_location.item.snapshot_path)

    @classmethod
    def matches_test_location(cls, *, test_location: Any, snapshot_location: str) -> bool:
        return snapshot_location == cls.get_location(test_location=test_location, index=0)

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        """Finds nothing, because syrupy's update deletes whatever was found and not used. `pairing` finds orphans."""
        return SnapshotCollections()

    def read_snapshot_data_from_location(self, *, snapshot_location: str, **_: Any) -> str | None:
        path = Path(snapshot_location)
        return snapshot_files.read_text(path) if path.exists() else None

    @classmethod
    def write_snapshot_collection(cls, *, snapshot_collection: SnapshotCollection, **_: Any) -> None:
        (snapshot,) = snapshot_collection
        files.write_text(Path(snapshot_collection.location), str(snapshot.data))


def assert_without_pytest(trial: Trial) -> bool:
    """Does what syrupy's assertion does, which needs a pytest session. Returns whether the snapshot matched."""
    extension = ScenarioExtension()
    location = str(trial.path)
    stored = extension.read_snapshot_data_from_location(snapshot_location=location)
    serialized = extension.serialize(trial)
    if stored is not None and extension.matches(serialized_data=serialized, snapshot_data=stored):
        return True
    if trial.is_update:
        collection = SnapshotCollection(location)
        collection.add(SyrupySnapshot(trial.path.stem, serialized))
        extension.write_snapshot_collection(snapshot_collection=collection)
    return False
