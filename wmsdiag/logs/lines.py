"""Cuts lines to a length that can be shown."""

from collections.abc import Callable

from wmsdiag.logs.matching import Matcher

MAX_LINE_LENGTH = 2000
CUT = " characters cut]"
# Enough bytes for MAX_LINE_LENGTH characters.
_MARGIN = 4 * MAX_LINE_LENGTH


class Excerpt:
    """What is kept of a line of any length, fed to it in pieces: its start, and what surrounds its first match."""

    def __init__(self, matcher: Matcher | None, redact: Callable[[str], str]) -> None:
        # Applied before the line is cut, since half a secret would no longer be recognised.
        self._redact = redact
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
        self._length += len(piece.decode(errors="ignore"))
        if self._matcher is None or self.matched:
            return
        window = self._window + piece
        # A match near the end waits for the next piece, which holds what follows it.
        end = len(window) if last else len(window) - _MARGIN
        at = self._matcher.find(window, self._search_from, end) if end >= 0 else None
        if at is not None:
            before = window[:at].decode(errors="ignore")
            after = window[at:].decode(errors="ignore")
            at = self._length - len(after)
            before = self._redact(before)
            after = self._redact(after)
            before = before[-max(MAX_LINE_LENGTH // 4, MAX_LINE_LENGTH - len(after)) :]
            self._around = at - len(before), (before + after)[:MAX_LINE_LENGTH]
        self._window = b"" if last else window[-4 * _MARGIN :]
        if len(window) > len(self._window):
            self._search_from = _MARGIN

    def text(self, *, around_match: bool) -> str:
        if self._around is None or not around_match:
            skipped = 0
            kept = self._redact(self.head.decode(errors="ignore"))[:MAX_LINE_LENGTH]
        else:
            skipped, kept = self._around
        return marker(skipped) + kept + marker(self._length - skipped - len(kept))


def shorten(line: bytes, matcher: Matcher | None, redact: Callable[[str], str]) -> str:
    if len(line) <= MAX_LINE_LENGTH:
        return line.decode()
    excerpt = Excerpt(matcher, redact)
    excerpt.feed(line, last=True)
    return excerpt.text(around_match=True)


def marker(count: int) -> str:
    return f"[… {count}{CUT}" if count > 0 else ""
