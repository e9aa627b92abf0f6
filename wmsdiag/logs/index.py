"""Remembers facts about log files between calls, so that a later call reads only the part that it needs."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from wmsdiag.base.files import MEGABYTE
from wmsdiag.logs.files import Content, LogFile
from wmsdiag.logs.layouts.plain import EntryLayout
from wmsdiag.logs.layouts.w3c import W3cSection
from wmsdiag.logs.source import LogBytes

_MAX_FILES = 200
# Thousands of small files must not take the places of the large ones, which are slow to read again.
_MIN_BYTES = 256 * 1024
_FINGERPRINT_BYTES = 256
_MAX_MESSAGE_BYTES = 64 * MEGABYTE


class Boundary(NamedTuple):
    """Where a block starts, and the time of its first line if that starts an entry."""

    offset: int
    time: str | None
    starts_entry: bool


@dataclass
class Index:
    """Offsets, times and line counts of one file. They hold for as long as it is only appended to."""

    # By layout, and then by the position from which each was looked for.
    boundaries: dict[EntryLayout, dict[int, Boundary]] = field(default_factory=dict)
    # By layout, and then by the offsets at which a block starts and ends: two times that its entries lie between.
    spans: dict[EntryLayout, dict[tuple[int, int], tuple[str, str]]] = field(default_factory=dict)
    # The number of lines between two offsets.
    lines: dict[tuple[int, int], int] = field(default_factory=dict)
    # The sections of a W3C log, and the offset up to which they have been looked for.
    sections: tuple[tuple[W3cSection, ...], int] = ((W3cSection(0),), 0)


class Indexes:
    """The indexes of the files that were read last, and the entries of the ERP messages that have been read."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[Content, tuple[Index, int, bytes]] = OrderedDict()
        self._messages: dict[tuple[str, int, datetime], bytes] = {}
        self._message_bytes = 0

    def message(self, file: LogFile) -> bytes | None:
        """Returns the entries of a message, if it has been read and has not changed since."""
        return self._messages.get((file.name, file.size, file.modified))

    def keep_message(self, file: LogFile, text: bytes) -> None:
        with self._lock:
            if self._message_bytes > _MAX_MESSAGE_BYTES:
                self._messages = {}
                self._message_bytes = 0
            self._messages[file.name, file.size, file.modified] = text
            self._message_bytes += len(text)

    def of(self, content: Content, source: LogBytes) -> Index:
        """Returns the file's index, or a new one if the file is no longer what was indexed."""
        if source.size <= _MIN_BYTES:
            return Index()
        index, size, fingerprint = self._kept.get(content) or (Index(), 0, b"")
        if size > source.size or _fingerprint(source, size) != fingerprint:
            index = Index()
        fingerprint = _fingerprint(source, source.size)
        with self._lock:
            self._kept[content] = index, source.size, fingerprint
            self._kept.move_to_end(content)
            if len(self._kept) > _MAX_FILES:
                self._kept.popitem(last=False)
        return index


def _fingerprint(source: LogBytes, size: int) -> bytes:
    """Returns the first and the last bytes of the file as it was at that size."""
    return source.read(0, min(size, _FINGERPRINT_BYTES)) + source.read(max(size - _FINGERPRINT_BYTES, 0), size)
