"""Fits every result into the size budget, and says so when anything was left out."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from wmsdiag.base.calls import Call, Gap
from wmsdiag.base.jsontext import Object, compact, portable
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.linq.tables import Field, Table, stored_in
from wmsdiag.tools.shortening import Shortener, whole

# Kept free for the profile, the call_id and the notice, so that they never move the end of a page.
RESERVE = 350
# A tool that chooses by itself which of its items fit adds this gap when it leaves some out.
NO_ROOM = Gap("size_budget", keeps_total=True)


@dataclass(frozen=True)
class RowSource:
    """Where a page of a tenant's rows comes from, which tells how its columns are typed and masked in a file."""

    # The columns that are known even if no row comes, each with the table and the field that hold its values.
    columns: Mapping[str, tuple[Table, Field]] = field(default_factory=dict)
    # The C# that gave the columns their names, if the caller wrote it.
    expression: str = ""
    # For each item, what tells its row from the others. Without them, the items themselves must do.
    identities: Sequence[object] | None = None
    # True if the identities are keys, which no two rows share.
    has_keys: bool = False
    # True if the rows are sorted by a key alone, so that none can change its place.
    is_in_key_order: bool = False
    # For items that are no rows, but hold objects with those columns: their own columns, such as `key.Code`.
    nested_columns: Sequence[str] = ()


def columns_of(table: Table, fields: Sequence[Field]) -> dict[str, tuple[Table, Field]]:
    return {each.name: stored_in(table, each) for each in fields}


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
    # Whether the items are abridged or some are missing. `with_gaps` sets it for whatever the readers lacked.
    partial: bool = False
    # What was searched for. A long text is cut around it.
    focus: str = ""
    # Shows the items in the opposite order, so that the budget drops the first shown.
    reverse: bool = False
    # Takes secrets out of a text. It is applied only to what is shown, and before a cut could leave half of one.
    redact: Callable[[str], str] = str
    # It is set if the items are rows, whose keys are names of fields.
    source: RowSource | None = None
    # The keys of `about` that are the answer itself. The budget cuts the others first.
    uncut: Sequence[str] = ()

    @classmethod
    def of(cls, everything: Sequence[Object], offset: int, limit: int, **details: Any) -> Self:
        end = offset + limit
        return cls(everything[offset:end], offset, end < len(everything), len(everything), **details)

    @classmethod
    def peeked(cls, rows: Sequence[Object], offset: int, limit: int, **details: Any) -> Self:
        """Builds a page from a read of `limit + 1` rows, the last of which only shows that there are more."""
        more = len(rows) > limit
        past_the_end = offset > 0 and not rows
        total = None if more or past_the_end else offset + len(rows)
        return cls(rows[:limit], offset, more, total, **details)


def of_call(call: Call, settings: ReplaySettings) -> int:
    """Returns how many characters a call's result may have."""
    return settings.max_result_chars if call.has_budget else sys.maxsize


def size(value: Any) -> int:
    return len(compact(value))


def with_gaps(result: Page | Object, gaps: Sequence[Gap]) -> Page | Object:
    """Marks a result that has gaps as `truncated`, and takes away a `total` that they make doubtful."""
    if not gaps:
        return result
    keeps_total = all(gap.keeps_total for gap in gaps)
    if isinstance(result, Page):
        return replace(result, partial=True, total=result.total if keeps_total else None)
    marked = result | {"truncated": True}
    if "total" in marked and not keeps_total:
        marked["total"] = None
    return marked


def fit(result: Page | Object, warnings: list[str], budget: int) -> Object:
    room = budget - RESERVE
    warnings = shrink(portable(warnings), room // 4)
    if isinstance(result, Page):
        return _fit_page(result, warnings, room)
    result = portable(result)
    fitted: Object = shrink(result, room - size(warnings) - 50)
    if fitted != result:
        fitted = fitted | {"truncated": True}
    return fitted | {"warnings": warnings}


def fit_error(result: Any, warnings: list[str], budget: int) -> Object:
    """Shrinks an error to the budget. Each part has its own share, so that a huge payload never costs the message."""
    share = (budget - RESERVE) // 4
    error = {key: shrink(portable(part), share) for key, part in result["error"].items()}
    return {"error": error, "warnings": shrink(portable(warnings), share - 100)}


def _fit_page(page: Page, warnings: list[str], room: int) -> Object:
    share = room // 4
    about = _fit_about(portable(page.about), page.uncut, share)
    # A hint may quote an argument.
    hint = shrink(portable(page.hint), share)

    def result(items: list[Object], count: int, *, more: bool, by_budget: bool, cut: bool) -> Object:
        next_offset = page.offset + count if more else None
        hints = [hint] if hint else []
        if by_budget:
            hints.append("The size budget ended this page early.")
        if more:
            hints.append(f"Call again with offset={next_offset} for more, or narrow the request.")
        if cut:
            hints.append("Values too large for the budget were cut at a marker.")
        return about | {
            "items": items[::-1] if page.reverse else items,
            "count": count,
            "total": page.total,
            "truncated": more or cut or page.partial,
            "next_offset": next_offset,
            "hint": " ".join(hints) or None,
            "warnings": warnings,
        }

    room -= size(result([], len(page.items), more=True, by_budget=True, cut=True))
    kept: list[Object] = []
    left = room
    cut = False
    for each in page.items:
        item = whole(each, room - 1, page.redact)
        is_cut = item is None
        if item is None:
            # One giant must not crowd out its neighbours.
            item = Shortener(room // min(len(page.items), 4) - 1, page.focus, page.redact).shortened(each)
        if kept and size(item) >= left:
            break
        kept.append(item)
        left -= size(item) + 1
        cut = cut or is_cut
    by_budget = len(kept) < len(page.items)
    return result(kept, len(kept), more=page.more or by_budget, by_budget=by_budget, cut=cut)


def _fit_about(about: Object, uncut: Sequence[str], room: int) -> Object:
    kept = {key: about[key] for key in uncut}
    if not kept or size(about) <= room or size(kept) > 2 * room:
        fitted: Object = shrink(about, room)
        return fitted
    others = [key for key in about if key not in kept]
    return kept | {key: shrink(about[key], room // len(others)) for key in others}


def shrink(value: Any, room: int) -> Any:
    if size(value) <= room:
        return value
    return Shortener(room).shortened(value)
