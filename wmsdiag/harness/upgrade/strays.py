"""Finds the cassettes that `proxy --record` and `doctor --save` wrote, which may be anywhere and have any name."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from wmsdiag.harness.workspace import SUFFIXES, Workspace

# How every release has started a cassette.
_OPENING = re.compile(rb'"metadata":\s*\{\s*"format_version":\s*\d+,\s*"(origin|recorded_by)"')
_OPENING_BYTES = 256
# A virtual environment, or one of conda, has one of these.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass
class Strays:
    """What lies in a workspace, outside the places that belong to its scenarios."""

    cassettes: list[Path] = field(default_factory=list)
    # Their cassettes have to change together with their own scenarios, and by their own config.
    workspaces: list[Path] = field(default_factory=list)


def find_strays(workspace: Workspace) -> Strays:
    """Reads only the first bytes of each file, and follows no link."""
    strays = Strays()
    for parent, folders, names in os.walk(workspace.root):
        folder = Path(parent)
        if folder != workspace.root and {"scenarios", "cassettes"} <= set(folders):
            strays.workspaces.append(folder)
            folders.clear()
            continue
        folders[:] = [name for name in sorted(folders) if _is_the_users(folder / name)]
        for name in sorted(names):
            path = folder / name
            is_in_place = path.is_relative_to(workspace.cassettes) and path.suffix in (".json", *SUFFIXES)
            if not is_in_place and _is_cassette(path):
                strays.cassettes.append(path)
    return strays


def _is_the_users(folder: Path) -> bool:
    """Returns False for a folder that some tool fills, which is large and holds no recording."""
    if folder.name.startswith(".") or folder.name == "node_modules":
        return False
    return not any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _is_cassette(path: Path) -> bool:
    try:
        if path.is_symlink() or not path.is_file():
            return False
        with path.open("rb") as file:
            return _OPENING.search(file.read(_OPENING_BYTES)) is not None
    except OSError:
        # What this user recorded, this user can read.
        return False
