"""Turns blocks into lines that are short enough to show."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wmsdiag.logs.blocks import Block
from wmsdiag.logs.encoding import without_cp1252
from wmsdiag.logs.matching import Matcher

MAX_LINE_LENGTH = 2000
CUT = " characters cut]"
# Enough bytes for MAX_LINE_LENGTH characters.
_MARGIN = 4 * MAX_LINE_LENGTH


class Excerpt:
    """What is kept of a line of any length, fed to it in pieces: its start, and what surrounds its first match."""

    def __init__(self, matcher: Matcher | None = None) -> None:
        self.head = b""
        self._matcher = matcher
        self._length = 0
        self._window = b""
        self._search_from = 0
        # The number of characters before the excerpt, and the excerpt.
        self._around: tuple[int, str] | None = None

    @property
    def matched(self) -> bool:
        return self._around is not None

    def feed(self, piece: bytes, *, last: bool = False) -> None:
        self.head += piece[: _MARGIN - len(self.head)]
        self._length += len(piece.decode())
        if self._matcher is None or self.matched:
            return
        window = self._window + piece
        # A match near the end waits for the next piece, which holds what follows it.
        end = len(window) if last else len(window) - _MARGIN
        at = self._matcher.find(window, self._search_from, end) if end >= 0 else None
        if at is not None:
            before, after = window[:at].decode(errors="ignore"), window[at:].decode(errors="ignore")
            before = before[-max(MAX_LINE_LENGTH // 4, MAX_LINE_LENGTH - len(after)) :]
            self._around = self._length - len(after) - len(before), (before + after)[:MAX_LINE_LENGTH]
        self._window = window[-4 * _MARGIN :]
        if len(window) > len(self._window):
            self._search_from = _MARGIN

    def text(self) -> str:
        if self._around is None:
            skipped, kept = 0, self.head.decode(errors="ignore")[:MAX_LINE_LENGTH]
        else:
            skipped, kept = self._around
        return marker(skipped) + kept + marker(self._length - skipped - len(kept))


class Lines(NamedTuple):
    """A batch of consecutive lines, and where it starts in its file."""

    # Whole lines; or, with `excerpt`, the start of one line that was too long to hold.
    data: bytes
    offset: int | None
    excerpt: Excerpt | None = None


def join(blocks: Iterable[Block], matcher: Matcher | None = None) -> Iterator[Lines]:
    """Reduces each line that spans blocks to an excerpt."""
    excerpt, began = None, None
    for data, offset in blocks:
        if excerpt is None and (not data or data.endswith(b"\n")):
            yield Lines(data, offset)
            continue
        if excerpt is None:
            excerpt, began = Excerpt(matcher), offset
        piece, newline, rest = without_cp1252(data).partition(b"\n")
        ended = bool(newline) or not data
        excerpt.feed(piece.removesuffix(b"\r") if ended else piece, last=ended)
        if ended:
            yield Lines(excerpt.head + b"\n", began, excerpt)
            excerpt = None
            if rest or not data:
                yield Lines(rest, None)
    if excerpt:
        excerpt.feed(b"", last=True)
        yield Lines(excerpt.head + b"\n", began, excerpt)


def split(batches: Iterable[Lines]) -> Iterator[bytes]:
    """Each line, without its ending, and cut if need be."""
    for data, _, excerpt in batches:
        if excerpt:
            yield excerpt.text().encode()
        else:
            for line in data.split(b"\n")[:-1]:
                yield shorten(line)


def shorten(line: bytes, matcher: Matcher | None = None) -> bytes:
    line = line.removesuffix(b"\r")
    if len(line) <= MAX_LINE_LENGTH:
        return line
    excerpt = Excerpt(matcher)
    excerpt.feed(line, last=True)
    return excerpt.text().encode()


def marker(count: int) -> str:
    return f"[… {count}{CUT}" if count else ""
