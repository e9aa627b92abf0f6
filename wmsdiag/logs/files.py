"""Describes log folders and files as a backend gives them, wherever their bytes are kept."""

import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.logs.remarks import LogRemark

# Applies a function to each of some items, in order, as `map` does. It may work on several at a time.
Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Rolled(OSError):
    """The bytes that a file was listed with are no longer to be found."""

    def __init__(self) -> None:
        super().__init__("it was rotated or truncated meanwhile, so ask again")


class Stream(io.RawIOBase):
    """A position in some bytes that can be read at any offset."""

    def __init__(self, read_into: Callable[[int, memoryview], int], size: int) -> None:
        self._read_into = read_into
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError("it is too short")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        count = self._read_into(self._position, memoryview(buffer)[: self._size - self._position])
        self._position += count
        return count


class Original(NamedTuple):
    """What the whole of a log showed, and a copy of a part of it cannot."""

    # The times between which it was being written, as far as the copy is meant to reach.
    covers: tuple[str, str]
    has_only_trouble: bool


class Content(ABC):
    """The bytes of one log file."""

    # For a copy that lacks some lines of the file: what an answer from it must say.
    excerpt_remark: LogRemark | None = None
    # For a copy that has none of the file's text: what an answer that reaches it must say, which may be nothing.
    left_out_remarks: Sequence[LogRemark] | None = None
    original: Original | None = None
    # Whether it is inside a zip archive, where it can only be read from its start.
    is_archived = False
    # Whether it is an ERP message. A scan reads a folder's messages as one log.
    is_message = False
    # Whether it is such a log, and has only the messages that one question can be about.
    is_partial = False

    @abstractmethod
    def open(self) -> AbstractContextManager[tuple[io.BufferedReader, int]]:
        """Gives a stream, and how much of it to read, so that a growing file is read to a fixed point."""

    def hold(self) -> None:  # noqa: B027 (most contents have nothing to hold)
        """Keeps the file open between reads until `release`, since each opening is slow on a share."""

    def release(self) -> None:  # noqa: B027
        """Closes what is open, so that a file which its writer deletes is really gone. It can still be read."""

    def has_moved(self) -> bool:
        """Returns whether the file has been rolled since it was listed."""
        return False

    def line_number(self, line: int) -> int:
        """Returns the number that a line of this content has in the original file."""
        return line

    @property
    def is_renumbered(self) -> bool:
        """True if any line has another number here than in the original file."""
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
    def walk(self, each: Each = map) -> Generator["LogFile | SkippedPath | None", None, None]:
        """Yields everything under the folder. Raises OSError if the folder itself cannot be read.

        None only shows the deadline that the folder still responds. `each` runs the calls that wait for a disk.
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
    """Returns the listed name that `name` means, or those in the zip archive that it means.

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
