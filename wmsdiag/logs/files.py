"""Log folders and files as a backend gives them, wherever their bytes are kept."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.logs.remarks import LogRemark


class Content(ABC):
    """The bytes of one log file."""

    # For a copy that lacks some lines of the file: what an answer from it must say.
    excerpt_remark: LogRemark | None = None
    # For a copy that has none of the file's text: what an answer that reaches it must say, which may be nothing.
    left_out_remarks: Sequence[LogRemark] | None = None
    # Whether it is inside a zip archive, where it can only be read from its start.
    is_archived = False

    @abstractmethod
    def open(self) -> AbstractContextManager[tuple[io.BufferedReader, int]]:
        """Gives a stream, and how much of it to read, so that a growing file is read to a fixed point."""

    def line_number(self, line: int) -> int:
        """The number that a line of this content has in the original file."""
        return line

    @property
    def is_renumbered(self) -> bool:
        """Whether any line has another number here than in the original file."""
        return False


@dataclass(frozen=True, eq=False)
class Folder(ABC):
    """One of a profile's log folders."""

    # What its files' names start with: nothing when it is the only folder.
    label: str

    @property
    def title(self) -> str:
        return f"The log folder {self.label!r}" if self.label else "The log folder"

    @abstractmethod
    def walk(self) -> Generator["LogFile | SkippedPath | None", None, None]:
        """Yields everything under the folder. Raises OSError if the folder itself cannot be read.

        None only shows the deadline that the folder still responds.
        """


@dataclass(frozen=True)
class LogFile:
    """A file in a log folder, as it was when listed."""

    folder: Folder
    name: str
    size: int
    modified: datetime
    content: Content


@dataclass(frozen=True)
class SkippedPath:
    """A path that the listing left out, and why."""

    name: str
    # None for a symbolic link or a junction, which is left out on purpose.
    cause: str | None


class Listing(NamedTuple):
    """What was found in a folder, and why that is not all, if it is not."""

    folder: Folder
    found: list[LogFile | SkippedPath]
    failure: str | None


def pick(name: str, names: Sequence[str], warnings: Sequence[str]) -> list[str]:
    """The listed name that `name` means, or those in the zip archive that it means.

    It is only compared with the listed names, so it cannot lead outside the folders.
    """
    wanted = PurePosixPath(name.strip().replace("\\", "/")).as_posix()
    matches = [each for each in names if each == wanted]
    if not matches:
        matches = [each for each in names if each.casefold() == wanted.casefold()]
    if not matches:
        matches = [each for each in names if PurePosixPath(each).name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches
    members = [each for each in names if f"/{wanted}/".casefold() in f"/{each}".casefold()]
    if members and wanted.casefold().endswith(".zip"):
        return members
    base = PurePosixPath(wanted).name
    if matches:
        problem = f"Several log files are named {base!r}."
        suggestions = matches[:5]
    else:
        # An absolute path is not repeated: the message may be stored.
        shown = base if re.match(r"/|\w:", wanted) else wanted
        problem = f"Unknown log file {shown!r}."
        suggestions = closest(shown, names)
    # A folder that could not be read may be why the file is unknown.
    message = " ".join([problem + did_you_mean(suggestions), "list_log_files gives the names.", *warnings])
    raise ToolError("unknown_file", message, suggestions)
