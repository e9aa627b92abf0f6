"""Saves an export below the workspace's reports/graphs/, and nowhere else."""

import hashlib
import re
from pathlib import Path

from wmsdiag.analysis.graphs.exports.document import Files
from wmsdiag.base import files
from wmsdiag.base.errors import InputError

_MAX_LABEL = 70


def save(workspace: Path, label: str, contents: Files) -> list[Path]:
    """Writes the files, and returns their paths. Each name ends in a digest, so that no other export replaces it."""
    folder = workspace.resolve() / "reports" / "graphs"
    for each in (folder.parent, folder):
        # A junction on Windows is no symbolic link, but it resolves as one does.
        if each.is_symlink() or each.resolve() != each:
            raise InputError(f"{each}: is a link, and graphs are written only inside the workspace. Make it a folder.")
    digest = digest_of(contents)
    words = re.sub(r"[^a-z0-9]+", "-", label.lower())[:_MAX_LABEL].strip("-")
    paths = []
    for ending, content in contents.items():
        path = folder / f"{words}-{digest}{ending}"
        files.write_bytes(path, content)
        paths.append(path)
    return paths


def digest_of(contents: Files) -> str:
    return hashlib.sha256(b"\0".join(contents.values())).hexdigest()[:12]
