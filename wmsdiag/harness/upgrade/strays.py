"""Finds the cassettes that `proxy --record` and `doctor --save` wrote, which may be anywhere and have any name."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from wmsdiag.base.files import MEGABYTE
from wmsdiag.harness.workspace import SUFFIXES, Workspace
from wmsdiag.recording.storage import MAX_MEGABYTES

# A cassette starts with one of its three keys. Which one depends on whether a formatter has sorted them.
_OPENING = re.compile(rb'\{\s*"(version|metadata|interactions)"')
# Other programs' files, stock vcrpy's among them, do not have all of these keys.
_OUR_KEYS = (b'"interactions"', b'"metadata"', b'"format_version"', b'"profiles"', b'"origin"')
_OPENING_BYTES = 64
# A virtual environment, or one of conda, has one of these.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass
class Strays:
    """What lies in a workspace, outside the places that belong to its scenarios."""

    cassettes: list[Path] = field(default_factory=list)
    # Their cassettes have to change together with their own scenarios, and by their own config.
    workspaces: list[Path] = field(default_factory=list)


def find_strays(workspace: Workspace) -> Strays:
    """Walks the workspace. It reads on only in a file that starts like a cassette, and follows no link."""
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
            opening = file.read(_OPENING_BYTES)
            if not _OPENING.search(opening):
                return False
            content = opening + file.read(MAX_MEGABYTES * MEGABYTE)
    except OSError:
        # What this user recorded, this user can read.
        return False
    return all(key in content for key in _OUR_KEYS)
