"""Turns bytes into text. Files, replies, logs and standard input are all decoded here."""

from itertools import groupby
from typing import NamedTuple


class Decoded(NamedTuple):
    """A text without its byte order mark, and the codec that writes it as it came, mark included."""

    text: str
    encoding: str


def decode(data: bytes, charset: str | None = None) -> Decoded:
    """Decodes UTF-8, UTF-16 that has a byte order mark, or else the declared `charset` or cp1252.

    Latin-1 accepts any bytes, so binary data comes back whole.
    """
    from charset_normalizer import from_bytes  # Slow to import, and a server can start without it.

    code_page = charset if charset and not charset.lower().startswith("utf") else "cp1252"
    # A sample of size 0 turns off the library's statistics, which take some valid UTF-8 for cp1252 or UTF-16.
    best = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", code_page, "latin_1"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    )[0]
    encoding = best.encoding.replace("_", "-")
    if best.bom and encoding == "utf-8":
        encoding = "utf-8-sig"
    return Decoded(str(best), encoding)


def decode_lines(data: bytes) -> list[Decoded]:
    """Decodes a file that is appended to, in which each line has the encoding of the program that wrote it.

    The pieces are whole lines. Text that is all in one Unicode encoding comes back as one piece.
    """
    whole = decode(data)
    if whole.encoding.startswith("utf"):
        return [whole]
    pieces: list[Decoded] = []
    for is_ascii, lines in groupby(data.splitlines(keepends=True), bytes.isascii):
        if is_ascii:
            pieces.append(decode(b"".join(lines)))
        else:
            pieces += map(decode, lines)
    return pieces
