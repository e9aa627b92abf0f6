"""The folders of scenarios, cassettes and snapshots, and how their files pair up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wmsdiag.base.errors import InputError
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.tools.registry import queries_of
from wmsdiag.tools.saved.folder import QueryFolder

SUFFIXES = (".yaml", ".yml", ".YAML", ".YML")
SNAPSHOTS = "__snapshots__"
# Below cassettes/: those of another MCP server, which sends other requests for the same scenarios.
OTHER_SERVER = "__server__"
# Below cassettes/ and the snapshots: a folder for each customer's recordings of the shared scenarios.
PROFILES = "__profiles__"


@dataclass(frozen=True)
class Workspace:
    """Where a scenario's files are, by its name."""

    root: Path
    for_other_server: bool = False
    # Set to see one customer's recordings in place of the workspace's own.
    customer: str | None = None

    @cached_property
    def scenarios(self) -> Path:
        return self.root / "scenarios"

    @cached_property
    def snapshots(self) -> Path:
        return self._of_customer(self.scenarios / SNAPSHOTS)

    @cached_property
    def cassettes(self) -> Path:
        return self._of_customer(self.root / "cassettes" / (OTHER_SERVER if self.for_other_server else ""))

    @cached_property
    def reports(self) -> Path:
        return self.root / "reports"

    @cached_property
    def dumps(self) -> Path:
        return self.root / "dumps"

    @cached_property
    def queries(self) -> QueryFolder:
        return queries_of(self.root)

    @cached_property
    def private(self) -> Path:
        """The folder that only its owner can read, and that git ignores."""
        return self.root / ".wmsdiag"

    @cached_property
    def journals(self) -> Path:
        return self.private / "journals"

    @cached_property
    def customers(self) -> list["Workspace"]:
        """The same workspace as each customer that has recordings sees it."""
        folders = [self.cassettes / PROFILES]
        if not self.for_other_server:
            folders.append(self.snapshots / PROFILES)
        names = {path.name for folder in folders for path in folder.glob("*") if path.is_dir()}
        return [self.of(name) for name in sorted(names)]

    def views(self) -> list["Workspace"]:
        """The workspace once for each of its folders of cassettes: its own, another server's, and the customers'."""
        other_server = replace(self, for_other_server=True)
        return [self, *self.customers, other_server, *other_server.customers]

    def of(self, customer: str) -> "Workspace":
        if not customer.strip("."):
            raise InputError(f"The profile {customer!r} cannot name a folder. Rename it.")
        return replace(self, customer=customer)

    def scenario(self, name: str) -> Path:
        return _existing(self.scenarios, name, SUFFIXES)

    def sole_scenario(self, name: str) -> Path:
        """Refuses a scenario whose file has a twin with another suffix, because they would share a cassette."""
        path = self.scenario(name)
        for other in map(path.with_suffix, SUFFIXES):
            if other.exists() and not other.samefile(path):
                raise InputError(f"{other}: has the same name as {path.name}. Rename one.")
        return path

    def cassette(self, name: str) -> Path:
        return _existing(self.cassettes, name, (".json", *SUFFIXES))

    def snapshot(self, name: str) -> Path:
        return self.snapshots / f"{name}.json"

    def was_recorded(self, name: str) -> bool:
        """True if the scenario has a cassette, or a snapshot to show that it had. Another server has no snapshots."""
        return self.cassette(name).exists() or (not self.for_other_server and self.snapshot(name).exists())

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def name_of(self, path: Path) -> str:
        return _name(path, self.scenarios)

    def names(self) -> list[str]:
        return list(dict.fromkeys(map(self.name_of, _files(self.scenarios, SUFFIXES, {SNAPSHOTS}))))

    def select(self, paths: Sequence[Path]) -> list[str]:
        """The scenarios in these files and folders, or all."""
        names = self.names()
        if not paths:
            return names
        return list(dict.fromkeys(name for path in paths for name in self._below(path, names)))

    def orphaned_cassettes(self) -> list[Path]:
        return self._orphans(self.cassettes, (".json", *SUFFIXES))

    def orphaned_snapshots(self) -> list[Path]:
        return self._orphans(self.snapshots, (".json",))

    def _of_customer(self, folder: Path) -> Path:
        return folder / PROFILES / self.customer if self.customer else folder

    def _orphans(self, folder: Path, suffixes: Sequence[str]) -> list[Path]:
        names = set(self.names())
        return [path for path in _files(folder, suffixes, {OTHER_SERVER, PROFILES}) if _name(path, folder) not in names]

    def _below(self, path: Path, names: list[str]) -> list[str]:
        scenarios = self.scenarios.resolve()
        for candidate in (path, self.root / path, self.scenarios / path, self.scenario(str(path))):
            if candidate.exists() and (found := candidate.resolve()).is_relative_to(scenarios):
                if found.is_dir():
                    return [name for name in names if (scenarios / name).parent.is_relative_to(found)]
                if found.suffix in SUFFIXES:
                    return [_name(found, scenarios)]
        advice = did_you_mean(closest(path.stem, names)) or " Check the path, or pass --workspace."
        raise InputError(f"{path}: is not a scenario or a folder in {self.scenarios}.{advice}")


def _existing(folder: Path, name: str, suffixes: Sequence[str]) -> Path:
    """The file with the first of the suffixes that exists, or else with the first suffix."""
    for suffix in suffixes:
        if (path := folder / f"{name}{suffix}").exists():
            return path
    return folder / f"{name}{suffixes[0]}"


def _name(path: Path, folder: Path) -> str:
    return "/".join((*path.parts[len(folder.parts) : -1], path.stem))


def _files(folder: Path, suffixes: Sequence[str], skipped: set[str]) -> list[Path]:
    """The visible files below a folder that have one of the suffixes, except in subfolders with a skipped name."""
    found = []
    for path in folder.rglob("*"):
        if path.suffix not in suffixes or path.name.startswith("."):
            continue
        if skipped.isdisjoint(path.parts[len(folder.parts) :]) and path.is_file():
            found.append(path)
    return sorted(found)
