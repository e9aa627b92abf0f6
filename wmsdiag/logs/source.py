"""Reads the bytes of one log file, at any offset. A compressed file is expanded first."""

import gzip
import io
import lzma
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from tempfile import SpooledTemporaryFile

from wmsdiag.base.files import MEGABYTE
from wmsdiag.logs.encoding import HEAD_BYTES, Encoding, encoding_in
from wmsdiag.logs.files import LogFile, Rolled

MAX_EXPANDED_BYTES = 4 * 10**9
TOO_LARGE = "it expands to over 4 GB, so unpack it"
DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError)
CHUNK_BYTES = 512 * 1024
_MAX_IN_MEMORY = 8 * MEGABYTE
_GZIP_MAGIC = b"\x1f\x8b"


class NotText(Exception):
    """The file is binary."""


class LogBytes:
    """The bytes of a log file, as far as it reached when it was listed."""

    def __init__(self, file: LogFile, tick: Callable[[], None]) -> None:
        self._file = file
        self._tick = tick
        self._lock = threading.Lock()
        self._expanded: SpooledTemporaryFile[bytes] | None = None
        # Why only the first part of a compressed file can be read.
        self.damage: str | None = None
        # Whether any of the text that has been read so far had random bytes in it.
        self.has_garbage = False
        with file.content.open() as (raw, self.size):
            self.is_compressed = file.content.is_archived or is_gzip(file, raw)
        self.encoding = encoding_of(file, tick)
        if self.is_compressed:
            self.size = self._expand().tell()

    def read(self, start: int, end: int) -> bytes:
        self._tick()
        count = max(min(end, self.size) - start, 0)
        if self.is_compressed:
            with self._lock:
                expanded = self._expanded or self._expand()
                expanded.seek(start)
                data = expanded.read(count)
        else:
            with self._file.content.open() as (stream, _):
                stream.seek(start)
                data = stream.read(count)
        if len(data) < count:
            raise Rolled
        return data

    def read_checked(self, start: int, end: int) -> bytes:
        """Reads bytes that are going to be understood as text, and notes any garbage among them."""
        data = self.read(start, end)
        if self.encoding.has_garbage(data):
            self.has_garbage = True
        return data

    def sample(self, start: int, end: int) -> bytes:
        """Returns the text of the whole lines between two offsets."""
        first = self.encoding.start
        start = first + max(start - first, 0) // 2 * 2
        text = self.encoding.to_text(self.read_checked(start, end))
        if start > first:
            text = text.partition(b"\n")[2]
        if end >= self.size and text:
            return text.removesuffix(b"\n") + b"\n"
        return text[: text.rfind(b"\n") + 1]

    def release(self) -> None:
        """Frees the space of an expanded file. A later read expands it again."""
        expanded = self._expanded
        self._expanded = None
        if expanded:
            expanded.close()

    def _expand(self) -> SpooledTemporaryFile[bytes]:
        self._expanded = expanded = SpooledTemporaryFile(_MAX_IN_MEMORY)  # noqa: SIM115 (closed by release)
        try:
            for chunk in chunks(self._file):
                self._tick()
                expanded.write(chunk)
                if expanded.tell() > MAX_EXPANDED_BYTES:
                    raise OSError(TOO_LARGE)
        except DAMAGE as error:
            self.damage = cause_of(error, self._file)
        except BaseException:
            self.release()
            raise
        return expanded


def chunks(file: LogFile, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """Yields the file's bytes from its start, decompressed."""
    with file.content.open() as (raw, length):
        if is_gzip(file, raw):
            archive = gzip.GzipFile(fileobj=raw)
            try:
                # Unlike read, read1 hands over what precedes the damage in a damaged archive.
                yield from iter(lambda: archive.read1(size), b"")
            except EOFError:
                if raw.tell() == length:
                    raise
        else:
            yield from (raw.read(min(size, length - offset)) for offset in range(0, length, size))
        if raw.tell() < length:
            raise Rolled


def encoding_of(file: LogFile, tick: Callable[[], None]) -> Encoding:
    """Returns the file's encoding, going by its first bytes that are not NULs. Raises NotText for a binary file."""
    head = b""
    skipped = 0
    try:
        for chunk in chunks(file, HEAD_BYTES):
            tick()
            if head.count(0) == len(head):
                skipped += len(head)
                head = b""
            head += chunk
            if len(head.lstrip(b"\0")) >= HEAD_BYTES:
                break
            if skipped > MAX_EXPANDED_BYTES:
                raise OSError(TOO_LARGE)
    except DAMAGE:
        if not head:
            raise
    encoding = encoding_in(head)
    if encoding is None or (head and not head.strip(b"\0")):
        raise NotText
    return replace(encoding, start=skipped + encoding.start)


def is_gzip(file: LogFile, raw: io.BufferedReader) -> bool:
    return raw.peek().startswith(_GZIP_MAGIC) or file.name.lower().endswith(".gz")


def cause_of(error: Exception, file: LogFile | None = None) -> str:
    """Returns why a file or a folder could not be read, in words that do not give its path away."""
    if isinstance(error, DAMAGE):
        is_zip = file is None or file.content.is_archived
        return f"the {'zip' if is_zip else 'gzip'} data is damaged"
    return str(getattr(error, "strerror", None) or error).rstrip(".")
