"""Turns bytes into text. Files, replies, logs and standard input are all decoded here."""

from typing import NamedTuple

# Latin text in UTF-16 has a zero in every second byte. By which of the first two bytes is that zero:
_UNMARKED_UTF16 = {(True, False): "utf_16_be", (False, True): "utf_16_le"}


class Decoded(NamedTuple):
    """A text without its byte order mark, and the codec that writes it as it came, mark included."""

    text: str
    encoding: str


def decode(data: bytes, charset: str | None = None) -> Decoded:
    """Decodes UTF-8, UTF-16, or else the declared `charset` or cp1252. Binary data comes back whole, as Latin-1."""
    from charset_normalizer import from_bytes  # Slow to import, and a server can start without it.

    code_page = charset if charset and not charset.lower().startswith("utf") else "cp1252"
    unmarked = _UNMARKED_UTF16.get((data[:1] == b"\0", data[1:2] == b"\0"))
    # A sample of size 0 turns off the library's statistics, which take some valid UTF-8 for cp1252 or UTF-16.
    best = from_bytes(
        data,
        cp_isolation=[unmarked] if unmarked else ["utf_8", "utf_16", code_page],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        return Decoded(data.decode("latin-1"), "latin-1")
    encoding = best.encoding.replace("_", "-")
    return Decoded(str(best), "utf-8-sig" if best.bom and encoding == "utf-8" else encoding)
