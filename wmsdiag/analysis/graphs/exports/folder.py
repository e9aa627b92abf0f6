"""Saves an export below the workspace's reports/graphs/, and nowhere else."""

import hashlib
import re
from pathlib import Path

from wmsdiag.analysis.graphs.exports.document import Files
from wmsdiag.base import files
from wmsdiag.base.errors import InputError

_MAX_LABEL = 70


def save(workspace: Path, label: str, contents: Files) -> list[Path]:
    """A file's name has the label's letters and digits, and a digest of the content, so no other export replaces it."""
    folder = workspace.resolve() / "reports" / "graphs"
    for each in (folder.parent, folder):
        # A junction on Windows is no symbolic link, but it resolves as one does.
        if each.is_symlink() or each.resolve() != each:
            raise InputError(f"{each}: is a link, and graphs are written only inside the workspace. Make it a folder.")
    digest = hashlib.sha256(b"\0".join(contents.values())).hexdigest()[:12]
    words = re.sub(r"[^a-z0-9]+", "-", label.lower())[:_MAX_LABEL].strip("-")
    paths = []
    for ending, content in contents.items():
        paths.append(folder / f"{words}-{digest}{ending}")
        files.write_bytes(paths[-1], content)
    return paths
