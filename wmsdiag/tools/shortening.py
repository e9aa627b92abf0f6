"""Cuts a value down to a size, at a cost that depends on that size and not on the value's."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from wmsdiag.base.jsontext import compact, map_strings, portable

_MIN_CUT_LENGTH = 80
# No secret is longer, however it is spelt.
_SECRET_MARGIN = 32_000
# Nothing that is nested deeper can be shown as it is.
_MAX_DEPTH = 200


class _TooLarge(Exception):
    """An attempt has passed its room."""


class Shortener:
    """Shortens one value. A long text is cut around `focus`, and what is shown goes through `redact`."""

    def __init__(self, focus: str = "", redact: Callable[[str], str] = str) -> None:
        self._focus = focus.lower()
        self._redact = redact
        # By the id of a text: that text without secrets where it may be shown, and where the focus is in it.
        self._texts: dict[int, tuple[str, int]] = {}
        self._room = self._left = 0

    def whole(self, value: Any, room: int) -> Any:
        """The value, fit to be sent, or None if that takes more than `room` characters."""
        if not _may_fit(value, room):
            return None
        value = portable(value)
        if self._redact(text := compact(value)) != text:
            value = map_strings(value, self._redact)
            text = compact(value)
        return value if len(text) <= room else None

    def shortened(self, value: Any, room: int) -> Any:
        """Cuts the longest texts first, and drops members only when that is not enough."""
        self._room = room
        limits = list(_limits(room))
        first = bisect_left(limits, True, key=lambda limit: self._attempt(value, limit, room) is not None)
        return self._attempt(value, limits[min(first, len(limits) - 1)], room=None)

    def _attempt(self, value: Any, limit: tuple[int, int], room: int | None) -> Any:
        chars, members = limit
        self._left = 2**62 if room is None else room
        try:
            cut = portable(self._cut(value, chars, members, 0))
        except _TooLarge:
            return None
        return cut if room is None or len(compact(cut)) <= room else None

    def _cut(self, value: Any, chars: int, members: int, depth: int) -> Any:
        if isinstance(value, str):
            value = self._cut_text(value, chars)
        self._left -= len(value) + 2 if isinstance(value, str) else 2
        # A lower bound of the size, less the one character that a last member does not need.
        if self._left < -1:
            raise _TooLarge
        if not isinstance(value, list | dict):
            return value
        members = members if depth < _MAX_DEPTH else 0
        marker = f"[… {len(value) - members} more cut]"
        if isinstance(value, list):
            items = [self._cut(each, chars, members, depth + 1) for each in islice(value, members)]
            return [*items, marker] if len(value) > members else items
        kept = {key: self._cut(each, chars, members, depth + 1) for key, each in islice(value.items(), members)}
        return kept | {"…": marker} if len(value) > members else kept

    def _cut_text(self, text: str, chars: int) -> str:
        if id(text) not in self._texts:
            self._texts[id(text)] = self._redacted(text)
        text, focus_at = self._texts[id(text)]
        if len(text) <= chars:
            return text
        start = min(max(focus_at - chars // 3, 0), len(text) - chars)
        end = start + chars
        return _marker(start) + text[start:end] + _marker(len(text) - end)

    def _redacted(self, text: str) -> tuple[str, int]:
        """Only the stretch that can be shown is searched for secrets, because the text may be of any size."""
        focus_at = text.lower().find(self._focus) if self._focus else 0
        reach = self._room + _SECRET_MARGIN
        start, end = max(focus_at - reach, 0), focus_at + reach
        text = text[:start] + self._redact(text[start:end]) + text[end:]
        return text, text.lower().find(self._focus) if self._focus else 0


def _may_fit(value: Any, room: int) -> bool:
    """False if the value is surely larger than `room`. It looks at no more of it than that."""
    pending = [value]
    while pending and room >= 0:
        part = pending.pop()
        if isinstance(part, str | list | dict):
            room -= len(part)
        if isinstance(part, list | dict) and room >= 0:
            pending += part.values() if isinstance(part, dict) else part
    return room >= 0


def _limits(room: int) -> Iterator[tuple[int, int]]:
    """Ever tighter limits on the length of a text and on the members of a list or an object."""
    chars, members = room, max(room, 0)
    yield chars, members
    while chars > _MIN_CUT_LENGTH:
        chars = max(chars * 7 // 8, _MIN_CUT_LENGTH)
        yield chars, members
    while members:
        members = members * 3 // 4
        yield chars, members


def _marker(count: int) -> str:
    return f"[… {count} characters cut]" if count else ""
