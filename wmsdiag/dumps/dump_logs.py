"""The log files of a dump, as folders that the log tools can read."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from typing import Any

from wmsdiag.base.errors import InputError
from wmsdiag.dumps.manifest import LogFileEntry, LogFolderEntry
from wmsdiag.logs.files import SkippedPath
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder

# Takes a query and its values, and returns the rows.
Select = Callable[..., list[Any]]

_PART_AT = "SELECT start, CAST(data AS BLOB) FROM log_parts WHERE file = ? AND start <= ? ORDER BY start DESC LIMIT 1"
_SIZE = "SELECT CAST(start + length(data) AS INTEGER) FROM log_parts WHERE file = ? ORDER BY start DESC LIMIT 1"


def folder(entry: LogFolderEntry, select: Select) -> MemoryFolder:
    files = [
        MemoryFile(each.name, each.size, each.modified.astimezone(UTC), _content(each, select)) for each in entry.files
    ]
    skipped = [SkippedPath(each.name, each.cause) for each in entry.skipped]
    return MemoryFolder(entry.label, [*files, *skipped], entry.failure)


def _content(file: LogFileEntry, select: Select) -> MemoryContent:
    if file.failure:
        return MemoryContent(failure=file.failure)
    return _StoredContent(file, select)


class _StoredContent(MemoryContent):
    """A file whose bytes stay in the dump until they are read."""

    def __init__(self, file: LogFileEntry, select: Select) -> None:
        stretches = [(1, 1), *((here, original) for here, original in file.stretches)]
        super().__init__(is_excerpt=file.is_excerpt, stretches=stretches)
        self._number = file.number
        self._select = select
        self._size: int | None = None
        # The part that was read last, and where it starts. Reads come close together.
        self._part = (0, b"")

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        if self._size is None:
            [self._size] = self._row(_SIZE) or [0]
        yield io.BufferedReader(_Stream(self, self._size)), self._size

    def read(self, position: int, count: int) -> bytes:
        """Up to `count` bytes, from one part."""
        start, data = self._part
        if not start <= position < start + len(data):
            start, data = self._part = self._row(_PART_AT, position) or (0, b"")
        if type(start) is not int or position >= start + len(data):
            raise OSError("the dump is damaged")
        return data[position - start : position - start + count]

    def _row(self, query: str, *values: int) -> Any:
        try:
            return next(iter(self._select(query, self._number, *values)), None)
        except InputError as error:
            raise OSError(error.message) from None


class _Stream(io.RawIOBase):
    """A position in a stored file."""

    def __init__(self, content: _StoredContent, size: int) -> None:
        self._content = content
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        data = self._content.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
