"""Finds the files in the log folders, and names them without giving away where the folders are."""

import os
import re
import stat
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import closest, did_you_mean

# The bit of a Windows reparse tag that marks junctions and symbolic links, but not deduplicated or cloud files.
_NAME_SURROGATE = 0x20000000


@dataclass(frozen=True)
class Folder:
    """One of a profile's log folders."""

    path: Path
    # What its files' names start with: nothing when it is the only folder.
    label: str

    @property
    def title(self) -> str:
        return f"The log folder {self.label!r}" if self.label else "The log folder"

    def name_of(self, path: Path) -> str:
        name = PurePosixPath(self.label, *path.relative_to(self.path).parts).as_posix()
        return name.encode(errors="replace").decode()


@dataclass(frozen=True)
class LogFile:
    """A file in a log folder, as it was when listed."""

    folder: Folder
    path: Path
    name: str
    size: int
    modified: datetime


@dataclass(frozen=True)
class SkippedPath:
    """A path that the listing left out, and why."""

    name: str
    # None for a symbolic link or a junction, which is left out on purpose.
    error: OSError | None


def labelled(paths: Sequence[Path]) -> list[Folder]:
    """Makes a folder of each distinct path, with a unique label that does not name its host."""
    distinct = list(dict.fromkeys(paths))
    if len(distinct) == 1:
        return [Folder(distinct[0], "")]
    folders: dict[str, Folder] = {}
    for path in distinct:
        without_host = re.sub(r"^[\\/]{2}[^\\/]+|^\w:", "", str(path))
        label = base = re.split(r"[\\/]", without_host.rstrip("\\/."))[-1] or "logs"
        number = 1
        while label.casefold() in folders:
            number += 1
            label = f"{base}-{number}"
        folders[label.casefold()] = Folder(path, label)
    return list(folders.values())


def walk(folder: Folder) -> Generator[LogFile | SkippedPath | None, None, None]:
    """Yields everything under the folder. Raises if the folder itself cannot be read.

    Each subfolder yields None, which only shows the deadline that the folder still responds.
    """
    pending = sorted(folder.path.iterdir(), reverse=True)
    while pending:
        path = pending.pop()
        name = folder.name_of(path)
        try:
            # Asks the file, not the directory: Windows leaves the entry of a log that is being written out of date.
            status = path.lstat()
            if _is_link(status):
                yield SkippedPath(name, None)
            elif stat.S_ISDIR(status.st_mode):
                pending += sorted(path.iterdir(), reverse=True)
                yield None
            elif stat.S_ISREG(status.st_mode):
                modified = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=status.st_mtime)
                yield LogFile(folder, path, name, status.st_size, modified)
        except OSError as error:
            yield SkippedPath(name, error)


def pick(name: str, files: Sequence[LogFile], warnings: Sequence[str]) -> LogFile:
    """The file that `name` means. It is only compared with listed names, so it cannot lead outside the folders."""
    wanted = PurePosixPath(name.strip().replace("\\", "/")).as_posix()
    matches = [file for file in files if file.name == wanted]
    if not matches:
        matches = [file for file in files if file.name.casefold() == wanted.casefold()]
    if not matches:
        matches = [file for file in files if file.path.name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    base = PurePosixPath(wanted).name
    if matches:
        problem, suggestions = f"Several log files are named {base!r}.", [file.name for file in matches[:5]]
    else:
        # An absolute path is not repeated: the message may be stored.
        shown = base if re.match(r"/|\w:", wanted) else wanted
        problem, suggestions = f"Unknown log file {shown!r}.", closest(shown, (file.name for file in files))
    # A folder that could not be read may be why the file is unknown.
    message = " ".join([problem + did_you_mean(suggestions), "list_log_files gives the names.", *warnings])
    raise ToolError("unknown_file", message, suggestions)


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)
