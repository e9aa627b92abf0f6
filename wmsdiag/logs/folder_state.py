"""Remembers a log folder as it was listed, to tell what a roll has changed in it since."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from wmsdiag.logs.messages.names import message_name

# The bit of a Windows reparse tag that marks junctions and symbolic links, but not deduplicated or cloud files.
_NAME_SURROGATE = 0x20000000


class FileState(NamedTuple):
    """What the file system says of a file. While it stays the same, so does the file."""

    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


@dataclass
class FolderState:
    """The files under one of the profile's `log_dirs`, and the names in each of its folders."""

    root: Path
    files: dict[Path, FileState] = field(default_factory=dict)
    names: dict[Path, set[str]] = field(default_factory=dict)

    def changed_files(self) -> Iterator[Path]:
        """Yields the files that are new, or are not as they were listed."""
        return self._changed_under(self.root)

    def has_new_copy_of(self, path: Path) -> bool:
        """Returns whether something has appeared that a file may have been rolled into."""
        stem = path.name.partition(".")[0]
        for folder, names in list(self.names.items()):
            for other in folder.iterdir():
                is_new = other.name not in names
                if is_new and (other.name.startswith(stem) or other.suffix.lower() == ".zip" or other.is_dir()):
                    return True
        return False

    def _changed_under(self, folder: Path) -> Iterator[Path]:
        # No log is rolled into an ERP message, and there may be very many.
        for path in sorted(each for each in folder.iterdir() if not message_name(each.name)):
            with suppress(OSError):
                status = path.lstat()
                if is_link(status):
                    continue
                if stat.S_ISDIR(status.st_mode):
                    yield from self._changed_under(path)
                elif stat.S_ISREG(status.st_mode) and FileState.of(status) != self.files.get(path):
                    yield path


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)
