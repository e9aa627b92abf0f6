"""Holds log folders in memory, for a recording and for the demo tenant."""

import io
from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from wmsdiag.logs.files import Content, Each, Folder, LogFile, Original, SkippedPath
from wmsdiag.logs.remarks import LogRemark


@dataclass(eq=False)
class MemoryContent(Content):
    """A file's bytes, or the reason why it cannot be opened."""

    data: bytes = b""
    failure: str | None = None
    excerpt_remark: LogRemark | None = None
    left_out_remarks: Sequence[LogRemark] | None = None
    # For each stretch of an excerpt: the number of its first line here, and in the original file.
    stretches: Sequence[tuple[int, int]] = ((1, 1),)
    original: Original | None = None
    is_message: bool = False
    is_partial: bool = False

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        if self.failure:
            raise OSError(self.failure)
        yield io.BufferedReader(io.BytesIO(self.data)), len(self.data)

    def line_number(self, line: int) -> int:
        here, original = self.stretches[bisect_right(self.stretches, line, key=lambda stretch: stretch[0]) - 1]
        return original + line - here

    @property
    def is_renumbered(self) -> bool:
        return any(here != original for here, original in self.stretches)


@dataclass(eq=False)
class UnreadMessages(MemoryContent):
    """Stands for the message files of a folder, and is empty until they are read."""

    files: Sequence[LogFile] = ()


class MemoryFile(NamedTuple):
    """A file of a MemoryFolder."""

    name: str
    size: int
    modified: datetime
    content: MemoryContent


@dataclass(frozen=True, eq=False)
class MemoryFolder(Folder):
    """A folder that lists these, and then fails if it has a `failure`."""

    found: Sequence[MemoryFile | SkippedPath] = ()
    failure: str | None = None

    def walk(self, each: Each = map) -> Generator[LogFile | SkippedPath | None, None, None]:
        for item in self.found:
            yield item if isinstance(item, SkippedPath) else LogFile(self, *item)
        if self.failure:
            raise OSError(self.failure)
