"""Finds a workspace's saved queries. The folder is read anew each time, so a running server sees every change."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.tools.saved import query_file
from wmsdiag.tools.saved.query_file import BadFile, SavedQuery

FOLDER = "queries"
# Notepad adds the `.txt`.
_FILE_NAME = re.compile(r"(?P<name>.*)\.ya?ml(\.txt)?", re.IGNORECASE)
_TOOL_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
_parse = lru_cache(maxsize=1024)(query_file.parse)


@dataclass(frozen=True)
class QueryFolder:
    """The saved queries of one workspace, or of none."""

    workspace: Path | None = None
    # The names of the built-in tools and checks.
    taken: Collection[str] = ()

    def read(self) -> list[SavedQuery | BadFile]:
        """Returns what each file holds, in the order of their paths. No two usable ones share a name."""
        if self.workspace is None:
            return []
        paths, unreadable = _files_below(self.workspace / FOLDER)
        found: list[SavedQuery | BadFile] = []
        for error in unreadable:
            shown = self._shown(Path(error.filename))
            found.append(BadFile(FOLDER, shown, f"{shown}: cannot be read ({error.strerror}). Check its permissions."))
        by_name: dict[str, list[Path]] = {}
        for path, name in paths.items():
            by_name.setdefault(name.lower(), []).append(path)
        for path, name in paths.items():
            query = self._load(path, name)
            if objection := self._objection(path, name, by_name[name.lower()]):
                may_be_check = query.may_be_check if isinstance(query, BadFile) else bool(query.check)
                query = BadFile(name, query.path, f"{query.path}: {objection}", may_be_check)
            found.append(query)
        return found

    def usable(self) -> list[SavedQuery]:
        return [each for each in self.read() if isinstance(each, SavedQuery)]

    def bad_files(self) -> list[BadFile]:
        return [each for each in self.read() if isinstance(each, BadFile)]

    def problem_with(self, name: str) -> str | None:
        """Says why the file of this name cannot be used, if there is such a file."""
        return next((each.problem for each in self.bad_files() if each.name == name), None)

    def _load(self, path: Path, name: str) -> SavedQuery | BadFile:
        shown = self._shown(path)
        if not path.is_file():
            return BadFile(name, shown, f"{shown}: is not a plain file, or is a link to none. Replace or delete it.")
        try:
            return _parse(files.read_text(path, megabytes=1), name, shown)
        except InputError as error:
            return BadFile(name, shown, shown + error.message.removeprefix(str(path)))

    def _objection(self, path: Path, name: str, namesakes: list[Path]) -> str | None:
        if path.suffix.lower() == ".txt":
            return "ends in .txt, which Windows may hide. Rename it to end in .yaml."
        if not _TOOL_NAME.fullmatch(name):
            return "a tool's name is up to 64 letters, digits, underscores and dashes, with no accent. Rename the file."
        if name.lower() in self.taken:
            return f"{name.lower()} is a built-in tool or check. Rename the file."
        for other in namesakes:
            if other != path and other.suffix.lower() != ".txt":
                return f"has the same name as {self._shown(other)}. Rename or delete one."
        return None

    def _shown(self, path: Path) -> str:
        return printable(path.relative_to(self.workspace or "").as_posix())


def _files_below(folder: Path) -> tuple[dict[Path, str], list[OSError]]:
    """Returns each visible YAML file with its query's name, and the errors of folders that could not be listed."""
    errors: list[OSError] = []
    names = {}
    visited = set()
    for parent, folders, file_names in os.walk(folder, onerror=errors.append, followlinks=True):
        # A link may lead back to a folder that has been read.
        if (real_path := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real_path)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file_name in file_names:
            match = _FILE_NAME.fullmatch(file_name)
            if match and not file_name.startswith((".", "~$")):
                names[Path(parent, file_name)] = match["name"]
    unreadable = [error for error in errors if not isinstance(error, FileNotFoundError | NotADirectoryError)]
    return dict(sorted(names.items())), unreadable
