"""Fits every result into the size budget, and says so when anything was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from wmsdiag.base.jsontext import Object, compact, portable

# Kept free for the profile, the call_id and the notice, so that they never move the end of a page.
RESERVE = 350
_MIN_CUT_LENGTH = 80


@dataclass(frozen=True)
class Page:
    """A tool's list, before the budget."""

    items: Sequence[Object]
    offset: int
    # Whether items follow these.
    more: bool
    total: int | None = None
    # Keys that go before the list, such as table_name.
    about: Object = field(default_factory=dict)
    hint: str | None = None
    # Whether the tool itself had to leave something out.
    partial: bool = False
    # What was searched for. A long text is cut around it.
    focus: str = ""
    # Shows the items in the opposite order, so that the budget drops the first shown.
    reverse: bool = False

    @classmethod
    def of(cls, everything: Sequence[Object], offset: int, limit: int, **details: Any) -> Self:
        end = offset + limit
        return cls(everything[offset:end], offset, end < len(everything), len(everything), **details)

    @classmethod
    def peeked(cls, rows: Sequence[Object], offset: int, limit: int, **details: Any) -> Self:
        """From a read of `limit + 1` rows, the last of which only shows that there are more."""
        more = len(rows) > limit
        return cls(rows[:limit], offset, more, None if more or (offset and not rows) else offset + len(rows), **details)


def size(value: Any) -> int:
    return len(compact(value))


def fit(result: Page | Object, warnings: list[str], budget: int) -> Object:
    room = budget - RESERVE
    warnings = shrink(portable(warnings), room // 4)
    if isinstance(result, Page):
        return _fit_page(result, warnings, room)
    whole = portable(result)
    fitted: Object = shrink(whole, room - size(warnings) - 50)
    return fitted | ({} if fitted == whole else {"truncated": True}) | {"warnings": warnings}


def fit_error(result: Any, warnings: list[str], budget: int) -> Object:
    """Each part has its own share, so that a huge payload never costs the message."""
    share = (budget - RESERVE) // 4
    error = {key: shrink(portable(part), share) for key, part in result["error"].items()}
    return {"error": error, "warnings": shrink(portable(warnings), share - 100)}


def _fit_page(page: Page, warnings: list[str], room: int) -> Object:
    about: Object = shrink(portable(page.about), room // 4)

    def result(items: list[Object], count: int, *, more: bool, by_budget: bool, cut: bool) -> Object:
        next_offset = page.offset + count if more else None
        hints = [
            page.hint,
            "The size budget ended this page early." if by_budget else None,
            f"Call again with offset={next_offset} for more, or narrow the request." if more else None,
            "Values too large for the budget were cut at a marker." if cut else None,
        ]
        return about | {
            "items": items[::-1] if page.reverse else items,
            "count": count,
            "total": page.total,
            "truncated": more or cut or page.partial,
            "next_offset": next_offset,
            "hint": " ".join(filter(None, hints)) or None,
            "warnings": warnings,
        }

    room -= size(result([], len(page.items), more=True, by_budget=True, cut=True))
    kept: list[Object] = []
    left, cut = room, False
    for whole in map(portable, page.items):
        # One giant must not crowd out its neighbours.
        item = whole if size(whole) < room else shrink(whole, room // min(len(page.items), 4) - 1, page.focus)
        if kept and size(item) >= left:
            break
        kept.append(item)
        left -= size(item) + 1
        cut |= item is not whole
    by_budget = len(kept) < len(page.items)
    return result(kept, len(kept), more=page.more or by_budget, by_budget=by_budget, cut=cut)


def shrink(value: Any, room: int, focus: str = "") -> Any:
    """Cuts the longest texts first, and drops members only when that is not enough."""
    if size(value) <= room:
        return value
    chars, members = room, room
    while size(smaller := _cut(value, chars, members, focus)) > room and members:
        if chars > _MIN_CUT_LENGTH:
            chars = max(chars * 7 // 8, _MIN_CUT_LENGTH)
        else:
            members = members * 3 // 4
    return smaller


def _cut(value: Any, chars: int, members: int, focus: str) -> Any:
    if isinstance(value, str):
        return _cut_text(value, chars, focus)
    if not isinstance(value, list | dict):
        return value
    marker = [f"[… {len(value) - members} more cut]"] if len(value) > members else []
    if isinstance(value, list):
        return [_cut(each, chars, members, focus) for each in value[:members]] + marker
    kept = {key: _cut(each, chars, members, focus) for key, each in list(value.items())[:members]}
    return kept | {"…": marker[0]} if marker else kept


def _cut_text(text: str, chars: int, focus: str) -> str:
    if len(text) <= chars:
        return text
    start = min(max(text.lower().find(focus.lower()) - chars // 3, 0), len(text) - chars)
    before, after = (f"[… {cut} characters cut]" if cut else "" for cut in (start, len(text) - start - chars))
    return before + text[start : start + chars] + after
