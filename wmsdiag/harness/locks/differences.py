"""Says in a few lines how a value differs from the locked one: in which row and field, and from what to what.

A line starts with `-` for what is gone, `+` for what is new, and `~` for what has changed.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.harness.locks import digests, rows
from wmsdiag.harness.locks.digests import canonical
from wmsdiag.privacy.pseudonyms import holds_hidden_value

NOW_HIDDEN = "(a value that is now hidden)"
_EXAMPLES_OF_A_KIND = 3
_MAX_VALUE_LENGTH = 160
# How much of two long texts is shown before the first character in which they differ.
_LEAD_LENGTH = 40


@dataclass(frozen=True)
class _Difference:
    """One line of the output."""

    text: str
    # Only the first few of one kind are shown. It completes "and 5 more".
    kind: str = ""


@dataclass(frozen=True)
class _Place:
    """Where a value is in a result."""

    # For a person, such as `items, row 2 (Code "C-1"): Weight`.
    text: str = ""
    # The same for every row, such as `items[].Weight`.
    path: str = ""
    # What goes between its text and the name of a member.
    joint: str = ""

    def member(self, name: str) -> "_Place":
        name = clip(name, 100)
        return _Place(f"{self.text}{self.joint}{name}", f"{self.path}.{name}".removeprefix("."), ".")

    def row(self, place: int, row: Any, key: rows.Key) -> "_Place":
        return _Place(f"{self.text}, {_row_name(place, row, key)}", f"{self.path}[]", ": ")


def between(old: Object, new: Object, rests: Object) -> list[str]:
    """Compares two results. `rests` has, by key, the digests of the rows that a long list of `old` left out."""
    found: list[_Difference] = []
    # Totals and flags go first, since the rows may fill many lines.
    for name in sorted(old | new, key=lambda name: isinstance(old.get(name), list)):
        if name in rests and isinstance(new.get(name), list):
            found += _in_lists(_Place().member(name), old[name], new[name], rests[name])
        else:
            found += _in_member(_Place(), name, old, new)
    counts = Counter(each.kind for each in found)
    seen: Counter[str] = Counter()
    lines = []
    for each in found:
        seen[each.kind] += 1
        if not each.kind or seen[each.kind] <= _EXAMPLES_OF_A_KIND:
            lines.append(each.text)
        if each.kind and seen[each.kind] == _EXAMPLES_OF_A_KIND < counts[each.kind]:
            lines.append(f"  and {counts[each.kind] - _EXAMPLES_OF_A_KIND:,} more {each.kind}")
    return lines


def _in_member(parent: _Place, name: str, old: Object, new: Object) -> Iterator[_Difference]:
    place = parent.member(name)
    if name not in new:
        yield _Difference(f"- {place.text} is gone. It was {_shown(old[name])}", f"without {place.path}")
    elif name not in old:
        yield _Difference(f"+ {place.text} is new: {_shown(new[name])}", f"with {place.path}")
    else:
        yield from _in_values(place, old[name], new[name])


def _in_values(place: _Place, old: Any, new: Any) -> Iterator[_Difference]:
    if canonical(old) == canonical(new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _in_member(place, name, old, new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _in_lists(place, old, new, {})
    else:
        yield _changed(place, old, new)


def _in_lists(place: _Place, old: list[Any], new: list[Any], rest: Object) -> Iterator[_Difference]:
    if _is_same_list(old, new, rest):
        return
    key = rows.key_of(old)
    if digests.in_any_order(new) == (rest["all_in_any_order"] if rest else digests.in_any_order(old)):
        how = _new_order(old, new, key, rest)
        yield _Difference(f"~ {place.text}: only the order changed. {how}", f"in the order of {place.path}")
        return
    if not rest and _is_brief(old) and _is_brief(new):
        yield _changed(place, old, new)
        return
    length = len(old) + rest.get("rows", 0)
    if length != len(new):
        text = f"~ {place.text}: the number of rows was {length:,} and is now {len(new):,}"
        yield _Difference(text, f"in the length of {place.path}")
    pairs = rows.pair(old, new, key, is_as_long=length == len(new))
    for index, row in enumerate(old):
        if index in pairs:
            yield from _in_values(place.row(index, row, key), row, new[pairs[index]])
        else:
            text = f"- {place.row(index, row, key).text} was removed: {_shown(row)}"
            yield _Difference(text, f"removed from {place.path}")
    if moved := _moved_row(pairs):
        text = f"~ {place.text}: the order changed too. {_move(old, key, *moved)}"
        yield _Difference(text, f"in the order of {place.path}")
    yield from _in_unpaired_rows(place, old, new, rest, pairs)


def _in_unpaired_rows(
    place: _Place, old: list[Any], new: list[Any], rest: Object, pairs: rows.Pairs
) -> Iterator[_Difference]:
    """Each new row without an old one was either added, or is one of those that the snapshot left out."""
    key = rows.key_of(old)
    taken = set(pairs.values())
    after_kept = max(taken, default=-1) + 1
    intact = _find_rest(new, rest, after_kept)
    end = len(new)
    verb = "was added"
    if intact is None:
        end = max(after_kept, min(len(old), len(new) - rest["rows"]))
        verb = "was not among the kept rows"
    for index in range(end):
        if index not in taken and index not in (intact or ()):
            text = f"+ {place.row(index, new[index], key).text} {verb}: {_shown(new[index])}"
            yield _Difference(text, f"new in {place.path}")
    if intact is None:
        is_in_step = end == len(old) == len(pairs) and len(new) - end == rest["rows"]
        what = _differing_columns(new[end:], rest) if is_in_step else "the rows differ"
        yield _Difference(
            f"~ {place.text}: beyond the {len(old)} kept rows, {what}. "
            f"The snapshot has only a digest of those {rest['rows']:,}, so no value can be shown"
        )


def _find_rest(new: list[Any], rest: Object, after_kept: int) -> range | None:
    """Returns where the rows that were left out are now, or None if they are not there unchanged."""
    count = rest.get("rows", 0)
    for start in (after_kept, max(after_kept, len(new) - count)):
        if _is_rest(new[start : start + count], rest):
            return range(start, start + count)
    return None


def _is_same_list(old: list[Any], new: list[Any], rest: Object) -> bool:
    return canonical(old) == canonical(new[: len(old)]) and _is_rest(new[len(old) :], rest)


def _is_rest(later_rows: list[Any], rest: Object) -> bool:
    return len(later_rows) == rest.get("rows", 0) and digests.of_columns(later_rows) == rest.get("columns", {})


def _differing_columns(later_rows: list[Any], rest: Object) -> str:
    old = rest["columns"]
    new = digests.of_columns(later_rows)
    names = [name or "a value" for name in old | new if old.get(name) != new.get(name)]
    return f"{clip(', '.join(names), _MAX_VALUE_LENGTH)} {'differs' if len(names) == 1 else 'differ'}"


def _new_order(old: list[Any], new: list[Any], key: rows.Key, rest: Object) -> str:
    if _is_same_list(old, new[::-1], rest):
        return "It is reversed"
    texts = [canonical(row) for row in new]
    for index, row in enumerate(old):
        if canonical(row) != texts[index] and canonical(row) in texts[index:]:
            first = rows.label(new[index], key) or _shown(new[index])
            return f"{_move(old, key, index, texts.index(canonical(row), index))}, and its place has {first}"
    return f"The change is beyond the {len(old)} kept rows"


def _moved_row(pairs: rows.Pairs) -> tuple[int, int] | None:
    """Returns the old and new places of the first row that now comes after one which it came before."""
    in_old_order = sorted(pairs.items())
    for (before, after), expected in zip(in_old_order, sorted(pairs.values()), strict=True):
        if after != expected:
            return before, after
    return None


def _move(old: list[Any], key: rows.Key, before: int, after: int) -> str:
    return f"What was {_row_name(before, old[before], key)} is now row {after + 1}"


def _row_name(place: int, row: Any, key: rows.Key) -> str:
    label = rows.label(row, key)
    return f"row {place + 1} ({label})" if label else f"row {place + 1}"


def _is_brief(values: list[Any]) -> bool:
    """True for a list of plain values that is best shown whole."""
    return not any(isinstance(each, dict | list) for each in values) and len(compact(values)) <= _MAX_VALUE_LENGTH


def _changed(place: _Place, old: Any, new: Any) -> _Difference:
    if old and holds_hidden_value(new) and not holds_hidden_value(old):
        old = NOW_HIDDEN
    elif isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _MAX_VALUE_LENGTH // 2:
        start = len(commonprefix([old, new])) - _LEAD_LENGTH  # noqa: RUF071
        if start > 0:
            old = f"…{old[start:]}"
            new = f"…{new[start:]}"
    return _Difference(f"~ {place.text} was {_shown(old)} and is now {_shown(new)}", f"in {place.path}")


def _shown(value: Any) -> str:
    """A text keeps its quotes, which tell "5" from 5 and show a space at its end."""
    return clip(compact(value), _MAX_VALUE_LENGTH)
