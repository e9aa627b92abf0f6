"""Tells text from binary, and turns any log's bytes into plain UTF-8 lines."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.text import decode, decode_lines

Codec = Literal["utf-8", "utf-16-le", "utf-16-be"]

HEAD_BYTES = 4096
# Ends a line that a crash cut short, where NULs follow in place of a newline. It does not count as a line's end.
BREAK = b"\0\n"
# Leaves out the controls found in text: spacing, colour escapes, barcode separators and telegram frames.
_CONTROL = re.compile(r"[\x00\x01\x04-\x08\x0e-\x1a\x1c\x1f]")
# Neither text nor a device's protocol uses many of these. A bad sector of 512 bytes has about ten of them.
_ODD_CONTROLS = b"\x0e\x19\x07\x08\x0f\x11\x12\x13\x14\x18\x1a\x1f"
_MIN_ODD_CONTROLS = 6
# A read may split a pair at each of its ends.
_MIN_LONE_SURROGATES = 3
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]")
_MAX_CONTROLS = 0.03
_MIN_NUL_RUN = 4
# With this share of NULs among its characters, a text gets an explanation and is not just called binary.
_MIN_WIDE_NULS = 0.1
_UNMARKED = "it has NULs between its characters, like UTF-16 without a byte order mark, so save it as UTF-8"
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")
# Event Viewer's rows start with their level.
_ENTRY_AFTER_CR = re.compile(r"\r(?:\[|\w+[,;\t])?\d+[-/.]\d+[-/.]\d")
_XML_EVENT_TAGS = ("<Event ", "<E2ETraceEvent ")
_XML_EVENTS = re.compile(r"(?:<\?xml[^>]*>)?\s*(?:<Events>)?\s*<(?:Event|E2ETraceEvent) xmlns=")
# What comes before an event, or is the end of one at the end of the text.
_XML_EVENT_END = re.compile(rb">(?=<Event |<E2ETraceEvent )|(?:</Event>|</E2ETraceEvent>|<Events>)\Z")


@dataclass(frozen=True)
class Encoding:
    """How a file's text is encoded, and where that text starts."""

    # "utf-8" stands for cp1252 too: the two are told apart line by line.
    codec: Codec
    # Where the text starts, after any byte order mark.
    start: int = 0
    # Whether a CR ends a line even with no LF after it.
    has_cr_lines: bool = False
    # Whether it holds events as XML. Their writers put them all on one line, so each is taken to start a line.
    has_xml_events: bool = False

    @property
    def has_plain_lines(self) -> bool:
        """True if lines can be counted by counting the bytes that are LF."""
        return self.codec == "utf-8" and not (self.has_cr_lines or self.has_xml_events)

    def line_starts(self, data: bytes) -> Iterator[int]:
        """Where lines start in `data`, after the end of another."""
        lf = "\n".encode(self.codec)
        cr = "\r".encode(self.codec)
        ends = b"%s|%s(?!%s|$)" % (lf, cr, lf) if self.has_cr_lines else lf
        if self.has_xml_events:
            tags = b"|".join(re.escape(tag.encode(self.codec)) for tag in _XML_EVENT_TAGS)
            ends += b"|%s(?=%s)" % (re.escape(">".encode(self.codec)), tags)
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

    def has_garbage(self, data: bytes) -> bool:
        """Returns whether some of these bytes are random ones, which no writer of text would have put there."""
        if self.codec != "utf-8":
            text = data.decode(self.codec, "replace")
            return "\ufffd" in text and len(text) - len(data.decode(self.codec, "ignore")) >= _MIN_LONE_SURROGATES
        # Each look is a pass over the data, so the first two decide whether to go on.
        if not any(control in data for control in _ODD_CONTROLS[:2]):
            return False
        return sum(control in data for control in _ODD_CONTROLS) >= _MIN_ODD_CONTROLS

    def to_text(self, data: bytes) -> bytes:
        """Lines of UTF-8 or cp1252 that end in LF or CRLF, without colour codes and NULs."""
        if self.codec != "utf-8":
            data = data.decode(self.codec, "replace").encode()
        if self.has_cr_lines:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self.has_xml_events:
            data = _XML_EVENT_END.sub(b"\\g<0>\n", data)
        if b"\x1b" in data:
            data = _COLOUR.sub(b"", data)
        if b"\0" in data:
            # PowerShell appends UTF-16 to any file. Without its mark and its NULs, such a line reads as cp1252.
            data = re.sub(b"\0\0*", _in_place_of_nuls, data.replace(codecs.BOM_UTF16_LE, b""))
        return data


def _in_place_of_nuls(run: re.Match[bytes]) -> bytes:
    start, end = run.span()
    starts_line = start == 0 or run.string.startswith(b"\n", start - 1)
    ends_line = run.string.startswith((b"\r", b"\n"), end)
    if starts_line or ends_line or end - start < _MIN_NUL_RUN:
        return b""
    return BREAK


def without_stray_nuls(data: bytes) -> bytes:
    """Takes out what `to_text` ignores of UTF-16 that was appended to a file, and leaves the NULs of a crash."""
    if b"\0" not in data:
        return data
    return re.sub(rb"\xff\xfe|(?<!\0)\0{1,%d}(?!\0)" % (_MIN_NUL_RUN - 1), b"", data)


def as_utf8(data: bytes) -> bytes:
    """Converts lines that are each in UTF-8 or in cp1252 to UTF-8."""
    if data.isascii():
        return data
    return "".join(piece.text for piece in decode_lines(data)).encode()


def encoding_in(head: bytes) -> Encoding | None:
    """The encoding of a file that starts with `head`, or None if it is binary. Raises OSError if it cannot be read."""
    codec, start = _marked_codec(head)
    text = head[start:].decode(codec, "replace")
    # Writers reserve space with NULs, and a crash leaves runs of them between entries.
    written = re.sub(f"\0{{{_MIN_NUL_RUN},}}|\0+$", "", text)
    if not _is_text(written):
        if written.count("\0") > len(written) * _MIN_WIDE_NULS and _is_text(written.replace("\0", "")):
            raise OSError(_UNMARKED)
        return None
    has_only_cr = "\r" in written[:-1] and "\n" not in written
    has_cr_lines = has_only_cr or bool(_ENTRY_AFTER_CR.search(written))
    return Encoding(codec, start, has_cr_lines, has_xml_events=bool(_XML_EVENTS.match(written)))


def _marked_codec(head: bytes) -> tuple[Codec, int]:
    """The codec that the byte order mark names, and where the text starts after that mark and any NULs before it."""
    text = head.lstrip(b"\0")
    start = len(head) - len(text)
    if decode(text[:2]).encoding != "utf-16":
        return "utf-8", len(head) - len(text.removeprefix(codecs.BOM_UTF8))
    if text.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be", start + 2
    return "utf-16-le", start + 2


def _is_text(text: str) -> bool:
    return bool(_DATE.match(text)) or len(_CONTROL.findall(text)) <= len(text) * _MAX_CONTROLS
