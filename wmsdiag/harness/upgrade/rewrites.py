"""What an upgrade does to one file, and the copy that it keeps of the original."""

import itertools
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.jsontext import loads_or_text, strings
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording import storage
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.wms.contract import REDACTED


@dataclass(frozen=True)
class Rewrite:
    """A file that has to change."""

    path: Path
    # Its new text, or a finished file that takes its place. None removes it.
    content: str | Path | None
    held_secrets: bool
    # Where its new text goes, if its name held something private too.
    new_path: Path | None = None


def read_text(path: Path) -> str:
    return files.read_text(path, megabytes=storage.MAX_MEGABYTES)


def rewrite_of(path: Path, text: str, policy: RecordingPolicy) -> list[Rewrite]:
    """The rewrite that gives a file this text, or none if it says the same already."""
    old_text = read_text(path)
    old = loads_or_text(old_text)
    new = loads_or_text(text)
    if old == new:
        return []
    # A secret may also have gone with a part that today's format no longer has.
    dropped = "\n".join(set(strings(old)) - set(strings(new)))
    held_secrets = text.count(REDACTED) > old_text.count(REDACTED) or holds_secrets(dropped, policy)
    return [Rewrite(path, text, held_secrets)]


def holds_secrets(text: str, policy: RecordingPolicy) -> bool:
    return policy.text(text).count(REDACTED) > text.count(REDACTED)


class Originals:
    """A new private folder for the files that one upgrade replaces. It is made when the first one comes."""

    def __init__(self, workspace: Workspace, now: datetime) -> None:
        self._workspace = workspace
        self._now = now
        self.folder: Path | None = None

    def apply(self, rewrites: list[Rewrite]) -> None:
        """Changes files that belong together. None is changed until all have been copied."""
        for rewrite in rewrites:
            self.keep(rewrite.path, rewrite.path.relative_to(self._workspace.root))
        for rewrite in rewrites:
            try:
                self._change(rewrite)
            except OSError as error:
                raise files.unwritable(rewrite.path, error) from None

    def keep(self, path: Path, name: Path) -> None:
        """Copies a file into the folder, where it has this relative path."""
        try:
            self.folder = self.folder or self._new_folder()
            copy = self.folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            files.touch_private(copy)
            shutil.copyfile(path, copy)
        except OSError as error:
            raise files.unwritable(self.folder or self._workspace.private, error) from None

    def _change(self, rewrite: Rewrite) -> None:
        if rewrite.content is None:
            rewrite.path.unlink()
        elif isinstance(rewrite.content, Path):
            files.replace(rewrite.content, rewrite.path)
        else:
            is_private = rewrite.path.is_relative_to(self._workspace.private)
            files.write_text(rewrite.path, rewrite.content, private=is_private)
            if rewrite.new_path:
                files.replace(rewrite.path, rewrite.new_path)

    def _new_folder(self) -> Path:
        files.private_folder(self._workspace.private)
        for number in itertools.count(1):
            folder = self._workspace.private / "originals" / f"{self._now:%Y-%m-%d}-{number}"
            try:
                folder.mkdir(mode=0o700, parents=True)
            except FileExistsError:
                continue
            break
        return folder
