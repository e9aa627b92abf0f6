"""Lists log folders on a disk or a share. Their files are named without giving away where the folders are."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import cast

from wmsdiag.logs import source
from wmsdiag.logs.files import Content, Each, Folder, LogFile, SkippedPath, Stream
from wmsdiag.logs.folder_state import FileState, FolderState, is_link
from wmsdiag.logs.messages.names import message_name
from wmsdiag.logs.rolling import FollowedFile
from wmsdiag.logs.sharing import open_shared
from wmsdiag.logs.source import cause_of

# A folder whose names change while it is listed is listed again, unless they never stop.
_MAX_LISTINGS = 3

# What a path in a folder turned out to be. A path stands for a folder.
_Found = Sequence[LogFile | SkippedPath] | Path


@dataclass(frozen=True)
class _DiskContent(Content):
    """A file on disk. Two that have the same path are equal, as when one folder is inside another."""

    path: Path
    file: FollowedFile = field(compare=False)

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        yield io.BufferedReader(Stream(self.file.read_into, self.file.size)), self.file.size

    def hold(self) -> None:
        self.file.hold()

    def release(self) -> None:
        self.file.release()

    def has_moved(self) -> bool:
        return self.file.has_moved()


@dataclass(frozen=True)
class _ZipContent(_DiskContent):
    """A file in a zip archive on disk."""

    # Its place among the archive's members, whose names need not differ.
    number: int
    archive: zipfile.ZipFile = field(compare=False)
    is_message: bool

    is_archived = True

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        member = self.archive.infolist()[self.number]
        try:
            stream = self.archive.open(member)
        except NotImplementedError:
            raise OSError("its method of compression is not supported, so unpack it") from None
        except RuntimeError:
            raise OSError("it has a password, so unpack it") from None
        with stream:
            yield cast(io.BufferedReader, stream), member.file_size


@dataclass(frozen=True)
class _MessageContent(Content):
    """An ERP message on disk. It is written once and read at one go, so it need not be followed as a log is."""

    path: str

    is_message = True

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        with io.BufferedReader(open_shared(self.path)) as stream:
            yield cast(io.BufferedReader, stream), os.fstat(stream.fileno()).st_size


@dataclass(frozen=True, eq=False)
class DiskFolder(Folder):
    """A folder of the profile's `log_dirs`."""

    path: Path

    def walk(self, each: Each = map) -> Generator[LogFile | SkippedPath | None, None, None]:
        listed = FolderState(self.path)
        pending = self._list(self.path, listed, each)[::-1]
        while pending:
            found = pending.pop()
            if not isinstance(found, Path):
                yield from found
                continue
            try:
                pending += self._list(found, listed, each)[::-1]
                yield None
            except OSError as error:
                yield SkippedPath(self._name_of(found), cause_of(error))

    def _list(self, folder: Path, listed: FolderState, each: Each) -> list[_Found]:
        """Looks at what one folder holds. A roll in the middle of that would hide a file, or show it twice."""
        paths, messages = _entries_of(folder)
        for _ in range(_MAX_LISTINGS):
            listed.names[folder] = {path.name for path in paths}
            found = list(each(partial(self._look_at, listed), paths))
            paths, messages = _entries_of(folder)
            if listed.names[folder] == {path.name for path in paths}:
                break
        listed.names[folder].update(entry.name for entry in messages)
        return [*found, self._messages(folder, messages)]

    def _messages(self, folder: Path, entries: list[os.DirEntry[str]]) -> list[LogFile | SkippedPath]:
        """Describes messages by the folder's own entries, since there may be too many to ask each file."""
        above = PurePosixPath(self._name_of(folder), "_").as_posix().removesuffix("_")
        found: list[LogFile | SkippedPath] = []
        for entry in entries:
            name = above + entry.name.encode(errors="replace").decode()
            try:
                status = entry.stat(follow_symlinks=False)
                found.append(LogFile(self, name, status.st_size, _modified(status), _MessageContent(entry.path)))
            except OSError as error:
                found.append(SkippedPath(name, cause_of(error)))
        return found

    def _look_at(self, listed: FolderState, path: Path) -> _Found:
        name = self._name_of(path)
        try:
            # Asks the file, not the directory: Windows leaves the entry of a log in use out of date.
            status = path.lstat()
            if is_link(status):
                return [SkippedPath(name, None)]
            if stat.S_ISDIR(status.st_mode):
                return path
            if not stat.S_ISREG(status.st_mode):
                return []
            listed.files[path] = FileState.of(status)
            file = FollowedFile(path, listed)
            modified = _modified(status)
            if path.suffix.lower() == ".zip":
                return self._members(path, file, name, modified)
            return [LogFile(self, name, status.st_size, modified, _DiskContent(path, file))]
        except (OSError, zipfile.BadZipFile) as error:
            return [SkippedPath(name, cause_of(error))]

    def _members(self, path: Path, file: FollowedFile, name: str, modified: datetime) -> list[LogFile]:
        """Returns the files in a zip archive. Each gets the archive's time, since its own has no zone."""
        file.hold()
        try:
            archive = zipfile.ZipFile(Stream(file.read_into, file.size))
        except (NotImplementedError, ValueError):
            raise zipfile.BadZipFile from None
        finally:
            file.release()
        # A member is never read past the size that it declares.
        if sum(member.file_size for member in archive.infolist()) > source.MAX_EXPANDED_BYTES:
            raise OSError(source.TOO_LARGE)
        members = []
        for number, member in enumerate(archive.infolist()):
            if not member.is_dir():
                inner = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).as_posix()
                content = _ZipContent(path, file, number, archive, is_message=message_name(inner) is not None)
                members.append(LogFile(self, f"{name}/{inner}", member.file_size, modified, content))
        return members

    def _name_of(self, path: Path) -> str:
        name = PurePosixPath(self.label, *path.relative_to(self.path).parts).as_posix()
        return name.encode(errors="replace").decode()


def _entries_of(folder: Path) -> tuple[list[Path], list[os.DirEntry[str]]]:
    """Returns what a folder holds besides ERP messages, and then those."""
    paths = []
    messages = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if message_name(entry.name) and entry.is_file(follow_symlinks=False):
                messages.append(entry)
            else:
                paths.append(folder / entry.name)
    return sorted(paths), messages


def _modified(status: os.stat_result) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=status.st_mtime)


def labelled(paths: Sequence[Path]) -> list[DiskFolder]:
    """Makes a folder of each distinct path, with a unique label that does not name its host."""
    distinct = list(dict.fromkeys(paths))
    if len(distinct) == 1:
        return [DiskFolder("", distinct[0])]
    folders: dict[str, DiskFolder] = {}
    for path in distinct:
        without_host = re.sub(r"^[\\/]{2}[^\\/]+|^\w:", "", str(path))
        label = base = re.split(r"[\\/]", without_host.rstrip("\\/."))[-1] or "logs"
        number = 1
        while label.casefold() in folders:
            number += 1
            label = f"{base}-{number}"
        folders[label.casefold()] = DiskFolder(label, path)
    return list(folders.values())
