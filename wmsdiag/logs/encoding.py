"""Tells text from binary, and turns any log's bytes into UTF-8."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.text import decode

Codec = Literal["utf-8", "utf-16-le", "utf-16-be"]

# Leaves out the controls found in text: spacing, colour escapes, barcode separators and telegram frames.
_CONTROL = re.compile(r"[\x00\x01\x04-\x08\x0e-\x1a\x1c\x1f]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]")
_MAX_CONTROLS = 0.03


@dataclass(frozen=True)
class Encoding:
    """How a file's text is encoded, and where that text starts."""

    # "utf-8" stands for cp1252 too: the two are told apart line by line.
    codec: Codec
    # Where the text starts, after any byte order mark.
    start: int = 0

    @property
    def newline(self) -> bytes:
        return "\n".encode(self.codec)

    def whole_lines(self, data: bytes) -> int:
        """How many bytes of `data` lie up to and including its last newline."""
        newline = self.newline
        at = data.rfind(newline)
        while at > 0 and at % len(newline):
            at = data.rfind(newline, 0, at + 1)
        return at + len(newline) if at >= 0 else 0

    def whole_characters(self, data: bytes) -> int:
        """Where to split a line, just short of the end of `data`: never inside a character, nor after a CR."""
        if self.codec == "utf-8":
            ends = range(len(data) - 1, max(len(data) - 5, -1), -1)
            return next((end for end in ends if data[end] & 0xC0 != 0x80), len(data) - 1)
        end = max(len(data) // 2 * 2 - 2, 0)
        if end == 0:
            return 0
        high_byte = data[end + 1] if self.codec == "utf-16-le" else data[end]
        splits_a_pair = high_byte & 0xFC == 0xDC
        return end - 2 if splits_a_pair else end

    def to_utf8(self, data: bytes, *, keep_cp1252: bool = False) -> bytes:
        if self.codec != "utf-8":
            return data.decode(self.codec, "replace").encode()
        return data if keep_cp1252 else without_cp1252(data)


def without_cp1252(data: bytes) -> bytes:
    """UTF-8, from lines that are each UTF-8 or cp1252."""
    if data.isascii() or decode(data).encoding == "utf-8":
        return data
    return b"\n".join(line if line.isascii() else decode(line).text.encode() for line in data.split(b"\n"))


def detect(head: bytes) -> Encoding | None:
    """The encoding of a file that starts with `head`, or None if it is binary."""
    encoding = _guess(head)
    text = head[encoding.start :].decode(encoding.codec, "replace")
    # Writers reserve space with NULs, and a crash leaves runs of them between entries.
    written = text.rstrip("\0") or text
    if _DATE.match(written) or len(_CONTROL.findall(written)) <= len(written) * _MAX_CONTROLS:
        return encoding
    return None


def _guess(head: bytes) -> Encoding:
    # Only the first character: the head may end inside another.
    encoding = decode(head[:3] if head.startswith(codecs.BOM_UTF8) else head[:2]).encoding
    mark = len("".encode(encoding))
    if not encoding.startswith("utf-16"):
        return Encoding("utf-8", mark)
    is_big_endian = head.startswith((codecs.BOM_UTF16_BE, b"\0"))
    return Encoding("utf-16-be" if is_big_endian else "utf-16-le", mark)
