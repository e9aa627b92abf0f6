"""Tells text from binary, and turns any log's bytes into plain UTF-8 lines."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.text import decode

Codec = Literal["utf-8", "utf-16-le", "utf-16-be"]

HEAD_BYTES = 4096
# Ends a line that a crash cut short, where NULs follow in place of a newline. It does not count as a line's end.
BREAK = b"\0\n"
# Leaves out the controls found in text: spacing, colour escapes, barcode separators and telegram frames.
_CONTROL = re.compile(r"[\x00\x01\x04-\x08\x0e-\x1a\x1c\x1f]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]")
_MAX_CONTROLS = 0.03
_MIN_NUL_RUN = 4
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")
_ENTRY_AFTER_CR = re.compile(r"\r\[?\d+[-/.]\d+[-/.]\d")


@dataclass(frozen=True)
class Encoding:
    """How a file's text is encoded, and where that text starts."""

    # "utf-8" stands for cp1252 too: the two are told apart line by line.
    codec: Codec
    # Where the text starts, after any byte order mark.
    start: int = 0
    # Whether a CR ends a line even with no LF after it.
    has_cr_lines: bool = False

    def line_starts(self, data: bytes) -> Iterator[int]:
        """Where lines start in `data`, after the end of another."""
        lf, cr = "\n".encode(self.codec), "\r".encode(self.codec)
        ends = b"%s|%s(?!%s|$)" % (lf, cr, lf) if self.has_cr_lines else lf
        return (end.end() for end in re.finditer(ends, data) if not end.start() % len(lf))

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

    def to_text(self, data: bytes) -> bytes:
        """Lines of UTF-8 or cp1252 that end in LF or CRLF, without colour codes and NULs."""
        if self.codec != "utf-8":
            data = data.decode(self.codec, "replace").encode()
        if self.has_cr_lines:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\x1b" in data:
            data = _COLOUR.sub(b"", data)
        if b"\0" in data:
            data = re.sub(b"\0\0*", _in_place_of_nuls, data)
        return data


def _in_place_of_nuls(run: re.Match[bytes]) -> bytes:
    data, (start, end) = run.string, run.span()
    is_inside_a_line = start > 0 and not data.startswith(b"\n", start - 1) and not data.startswith((b"\r", b"\n"), end)
    return BREAK if is_inside_a_line and end - start >= _MIN_NUL_RUN else b""


def as_utf8(data: bytes) -> bytes:
    """UTF-8, from lines that are each UTF-8 or cp1252."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return b"\n".join(line if line.isascii() else decode(line).text.encode() for line in data.split(b"\n"))
    return data


def detect(head: bytes) -> Encoding | None:
    """The encoding of a text that starts with `head`, or None if it is binary."""
    codec, start = _guess(head)
    text = head[start:].decode(codec, "replace")
    # Writers reserve space with NULs, and a crash leaves runs of them between entries.
    written = re.sub(f"\0{{{_MIN_NUL_RUN},}}|\0+$", "", text) or text
    if not _DATE.match(written) and len(_CONTROL.findall(written)) > len(written) * _MAX_CONTROLS:
        return None
    has_cr_lines = bool(_ENTRY_AFTER_CR.search(written)) or ("\r" in written[:-1] and "\n" not in written)
    return Encoding(codec, start, has_cr_lines)


def _guess(head: bytes) -> tuple[Codec, int]:
    nuls = len(head) - len(head.lstrip(b"\0"))
    # The last of them may be half of a character in UTF-16.
    if nuls % 2 and head.startswith(b"\0", nuls + 1):
        nuls -= 1
    head = head[nuls:]
    # Only the first character: the head may end inside another.
    encoding = decode(head[:3] if head.startswith(codecs.BOM_UTF8) else head[:2]).encoding
    start = nuls + len("".encode(encoding))
    if not encoding.startswith("utf-16"):
        return "utf-8", start
    is_big_endian = head.startswith((codecs.BOM_UTF16_BE, b"\0"))
    return "utf-16-be" if is_big_endian else "utf-16-le", start
