"""Reads one file, from its start or from its end, in blocks of bounded size."""

import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from wmsdiag.logs.encoding import Encoding, detect
from wmsdiag.logs.files import LogFile

BLOCK_BYTES = 512 * 1024
HEAD_BYTES = 4096
GZIP_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error)
_GZIP_MAGIC = b"\x1f\x8b"


class NotText(Exception):
    """The file is binary."""


class Block(NamedTuple):
    """A piece of a file's text, and where it starts."""

    # UTF-8. Whole lines, unless one is longer than a block: it then goes on in the next.
    data: bytes
    # Where `forward` can start again to read it; None in a compressed file.
    offset: int | None = None


def forward(file: LogFile, offset: int = 0, *, keep_cp1252: bool = False) -> Generator[Block, None, None]:
    """Yields the file's blocks in order, from `offset`.

    Telling cp1252 from UTF-8 takes as long as a search. With `keep_cp1252`, the caller does it for what it shows.
    """
    with _open(file) as text:
        yield from text.blocks(max(offset, text.encoding.start), text.end, keep_cp1252=keep_cp1252)


def backward(file: LogFile, *, needs_header: bool) -> Generator[Block, None, None]:
    """Stretches of whole lines, the last first. Each is in file order, and is closed by an empty block.

    A compressed file is one stretch. So, with `needs_header`, is one whose `#` header says how to read its lines.
    """
    with _open(file) as text:
        start = text.encoding.start
        if text.end is None or (needs_header and text.has_header):
            yield from text.blocks(start, text.end)
            return
        end = text.end
        for position in reversed(range(start, end, BLOCK_BYTES)):
            begin = start if position == start else text.line_start(position)
            if begin is not None:
                yield from text.blocks(begin, end)
                end = begin
            yield Block(b"")


def probe(file: LogFile) -> Generator[Block, None, None]:
    """Opens the file and checks its first bytes, to raise what reading it would raise at once."""
    with _open(file):
        yield Block(b"")


@dataclass(frozen=True)
class _Text:
    """An open log file, with its encoding detected."""

    stream: io.BufferedIOBase
    encoding: Encoding
    has_header: bool
    # The size when listed, so that a growing file is read to a fixed point. None when compressed.
    end: int | None

    def line_start(self, position: int) -> int | None:
        """The start of a line in the block before `position`, if there is one."""
        begin = self.stream.seek(max(position - BLOCK_BYTES, self.encoding.start))
        whole = self.encoding.whole_lines(self.stream.read(position - begin))
        return begin + whole if whole else None

    def blocks(self, offset: int, end: int | None, *, keep_cp1252: bool = False) -> Iterator[Block]:
        compressed = end is None
        rest = b""
        for chunk in self._chunks(offset, end):
            data = rest + chunk
            size = self.encoding.whole_lines(data)
            if not size and len(data) > BLOCK_BYTES:
                size = self.encoding.whole_characters(data)
            if size:
                utf8 = self.encoding.to_utf8(data[:size], keep_cp1252=keep_cp1252)
                yield Block(utf8, None if compressed else offset)
            offset, rest = offset + size, data[size:]
        # IIS pads the file it is writing with NULs.
        last = self.encoding.to_utf8(rest).rstrip(b"\0")
        if last:
            yield Block(last + b"\n", None if compressed else offset)

    def _chunks(self, offset: int, end: int | None) -> Iterator[bytes]:
        self.stream.seek(offset)
        if end is None:
            # Unlike read, read1 hands over what precedes the damage in a damaged archive.
            yield from iter(lambda: self.stream.read1(BLOCK_BYTES), b"")
            return
        while offset < end:
            chunk = self.stream.read(min(BLOCK_BYTES, end - offset))
            if not chunk:
                raise shrank()
            offset += len(chunk)
            yield chunk


@contextmanager
def _open(file: LogFile) -> Iterator[_Text]:
    with file.content.open() as (raw, size):
        compressed = is_compressed(file, raw)
        stream = gzip.GzipFile(fileobj=raw) if compressed else raw
        head = stream.read1(HEAD_BYTES)
        encoding = detect(head)
        if encoding is None:
            raise NotText
        has_header = head.startswith("#".encode(encoding.codec), encoding.start)
        yield _Text(stream, encoding, has_header, None if compressed else size)


def is_compressed(file: LogFile, raw: io.BufferedReader) -> bool:
    return raw.peek().startswith(_GZIP_MAGIC) or file.name.lower().endswith(".gz")


def cause_of(error: Exception) -> str:
    """Why a file or a folder could not be read, in words that do not give its path away."""
    if isinstance(error, GZIP_DAMAGE):
        return "the gzip data is damaged"
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def shrank() -> OSError:
    return OSError("it was rotated or truncated meanwhile, so ask again")
