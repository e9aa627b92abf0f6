"""Log folders on a disk or a share. Their files are named without giving away where the folders are."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import cast

from wmsdiag.logs import source
from wmsdiag.logs.files import Content, Folder, LogFile, SkippedPath
from wmsdiag.logs.sharing import open_shared
from wmsdiag.logs.source import cause_of, shrank

# The bit of a Windows reparse tag that marks junctions and symbolic links, but not deduplicated or cloud files.
_NAME_SURROGATE = 0x20000000


@dataclass(frozen=True)
class _DiskContent(Content):
    """A file on disk. Two that have the same path are equal, as when one folder is inside another."""

    path: Path
    size: int = field(compare=False)

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        with open_shared(self.path) as stream:
            if os.fstat(stream.fileno()).st_size < self.size:
                raise shrank()
            yield stream, self.size


class _Reopened(io.RawIOBase):
    """A file that is open only during a read, so that an archive's directory can be kept without locking it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            offset += self._path.stat().st_size
        elif whence == os.SEEK_CUR:
            offset += self._position
        if offset < 0:
            raise OSError("it is too short")
        self._position = offset
        return offset

    def read(self, size: int = -1) -> bytes:
        with open_shared(self._path) as stream:
            stream.seek(self._position)
            data = stream.read(size)
        self._position += len(data)
        return data


@dataclass(frozen=True)
class _ZipContent(Content):
    """A file in a zip archive on disk."""

    path: Path
    # Its place among the archive's members, whose names need not differ.
    number: int
    archive: zipfile.ZipFile = field(compare=False)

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


@dataclass(frozen=True, eq=False)
class DiskFolder(Folder):
    """A folder of the profile's `log_dirs`."""

    path: Path

    def walk(self) -> Generator[LogFile | SkippedPath | None, None, None]:
        pending = sorted(self.path.iterdir(), reverse=True)
        while pending:
            path = pending.pop()
            name = self._name_of(path)
            try:
                # Asks the file, not the directory: Windows leaves the entry of a log in use out of date.
                status = path.lstat()
                if _is_link(status):
                    yield SkippedPath(name, None)
                elif stat.S_ISDIR(status.st_mode):
                    pending += sorted(path.iterdir(), reverse=True)
                    yield None
                elif stat.S_ISREG(status.st_mode):
                    modified = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=status.st_mtime)
                    if path.suffix.lower() == ".zip":
                        yield from self._members(path, name, modified)
                    else:
                        yield LogFile(self, name, status.st_size, modified, _DiskContent(path, status.st_size))
            except (OSError, zipfile.BadZipFile) as error:
                yield SkippedPath(name, cause_of(error))

    def _members(self, path: Path, name: str, modified: datetime) -> Iterator[LogFile]:
        """Yields the files in a zip archive. Each gets the archive's time, since its own has no zone."""
        try:
            archive = zipfile.ZipFile(_Reopened(path))
        except (NotImplementedError, ValueError):
            raise zipfile.BadZipFile from None
        # A member is never read past the size that it declares.
        if sum(each.file_size for each in archive.infolist()) > source.MAX_EXPANDED_BYTES:
            raise OSError(source.TOO_LARGE)
        for number, member in enumerate(archive.infolist()):
            if member.is_dir():
                continue
            inner = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).as_posix()
            yield LogFile(self, f"{name}/{inner}", member.file_size, modified, _ZipContent(path, number, archive))

    def _name_of(self, path: Path) -> str:
        name = PurePosixPath(self.label, *path.relative_to(self.path).parts).as_posix()
        return name.encode(errors="replace").decode()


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


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)
