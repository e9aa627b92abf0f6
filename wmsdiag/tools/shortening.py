"""Cuts a value down to a size. Each attempt stops at that size, however large the value is."""

import math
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


def whole(value: Any, room: int, redact: Callable[[str], str]) -> Any:
    """The value, fit to be sent, or None if that takes more than `room` characters."""
    # Measured first as it is, which is much quicker than rewriting a giant.
    if not _fits(value, room):
        return None
    value = map_strings(portable(value), redact)
    return value if _fits(value, room) else None


class Shortener:
    """Shortens one value to `room`. A long text is cut around `focus`, and what is shown goes through `redact`."""

    def __init__(self, room: int, focus: str = "", redact: Callable[[str], str] = str) -> None:
        self._room = room
        self._focus = focus.lower()
        self._redact = redact
        # By the id of a text: that text without secrets where it may be shown, and where the focus is in it.
        self._texts: dict[int, tuple[str, int]] = {}
        self._left: float = room

    def shortened(self, value: Any) -> Any:
        """Cuts the longest texts first, and drops members only when that is not enough."""
        limits = list(_limits(self._room))

        def is_enough(limit: tuple[int, int]) -> bool:
            return self._attempt(value, limit, self._room) is not None

        # The last limit is taken if none is enough.
        first = bisect_left(limits[:-1], True, key=is_enough)
        return self._attempt(value, limits[first], math.inf)

    def _attempt(self, value: Any, limit: tuple[int, int], room: float) -> Any:
        chars, members = limit
        self._left = room
        try:
            cut = portable(self._cut(value, chars, members, _MAX_DEPTH))
        except _TooLarge:
            return None
        return cut if _fits(cut, room) else None

    def _cut(self, value: Any, chars: int, members: int, levels: int) -> Any:
        if isinstance(value, str):
            value = self._cut_text(value, chars)
        # Each value takes at least this much.
        self._left -= len(value) + 1 if isinstance(value, str) else 1
        if self._left < 0:
            raise _TooLarge
        if not isinstance(value, list | dict):
            return value
        members = members if levels else 0
        marker = f"[… {len(value) - members} more cut]"
        if isinstance(value, list):
            items = [self._cut(each, chars, members, levels - 1) for each in islice(value, members)]
            return [*items, marker] if len(value) > members else items
        kept = {key: self._cut(each, chars, members, levels - 1) for key, each in islice(value.items(), members)}
        return kept | {"…": marker} if len(value) > members else kept

    def _cut_text(self, text: str, chars: int) -> str:
        if id(text) not in self._texts:
            self._texts[id(text)] = self._redacted(text)
        text, focus_at = self._texts[id(text)]
        start = max(min(focus_at - chars // 3, len(text) - chars), 0)
        end = min(start + chars, len(text))
        return _marker(start) + text[start:end] + _marker(len(text) - end)

    def _redacted(self, text: str) -> tuple[str, int]:
        """Redacts only the stretch of a text that can be shown, because the text may be of any size."""
        focus_at = text.lower().find(self._focus)
        reach = self._room + _SECRET_MARGIN
        start = max(focus_at - reach, 0)
        end = focus_at + reach
        text = text[:start] + self._redact(text[start:end]) + text[end:]
        return text, text.lower().find(self._focus)


def _fits(value: Any, room: float) -> bool:
    return len(compact(value)) <= room


def _limits(room: int) -> Iterator[tuple[int, int]]:
    """Yields ever tighter limits on the length of a text and on the members of a list or an object."""
    chars = room
    members = max(room, 0)
    yield chars, members
    while chars > _MIN_CUT_LENGTH:
        chars = max(chars * 7 // 8, _MIN_CUT_LENGTH)
        yield chars, members
    while members:
        members = members * 3 // 4
        yield chars, members


def _marker(count: int) -> str:
    return f"[… {count} characters cut]" if count else ""
