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
    """`old` is the whole of the old list, or the rows that were kept of it if there is a `rest`."""
    if _is_same_list(old, new, rest):
        return
    key = rows.key_of(old)
    old_digests = digests.of_rows(old) + _row_digests(rest)
    new_digests = digests.of_rows(new)
    if old_digests != new_digests and sorted(old_digests) == sorted(new_digests):
        how = _new_order(old_digests, new_digests, new, key, len(old))
        yield _Difference(f"~ {place.text}: only the order changed. {how}", f"in the order of {place.path}")
    elif not rest and _is_brief(old) and _is_brief(new):
        yield _changed(place, old, new)
    else:
        # Two different rows can share their few digits.
        yield from list(_in_rows(place, old, new, rest, key)) or [_Difference(f"~ {place.text} differs")]


def _in_rows(place: _Place, old: list[Any], new: list[Any], rest: Object, key: rows.Key) -> Iterator[_Difference]:
    length = len(old) + len(_row_digests(rest))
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
    later_pairs = rows.pair_rest(_row_digests(rest), new, pairs)
    yield from _in_rest(place, len(old), new, rest, key, later_pairs)
    pairs |= {len(old) + before: after for before, after in later_pairs.items()}
    for index in sorted(set(range(len(new))) - set(pairs.values())):
        text = f"+ {place.row(index, new[index], key).text} was added: {_shown(new[index])}"
        yield _Difference(text, f"added to {place.path}")
    for (before, after), in_order in zip(sorted(pairs.items()), sorted(pairs.values()), strict=True):
        if after != in_order:
            text = f"~ {place.text}: the order changed too. {_move(before, after, new, key)}"
            yield _Difference(text, f"in the order of {place.path}")
            break


def _in_rest(
    place: _Place, kept: int, new: list[Any], rest: Object, key: rows.Key, pairs: rows.Pairs
) -> Iterator[_Difference]:
    """Compares the rows of which the snapshot has only digests. Those tell the row and the column, but no value."""
    old_digests = _row_digests(rest)
    beyond = f"beyond the {kept} kept rows"
    columns = []
    if len(pairs) == len(old_digests):
        columns = _differing_columns([new[after] for _, after in sorted(pairs.items())], rest)
    for index, old_digest in enumerate(old_digests):
        if index not in pairs:
            text = f"- {place.text}, row {kept + index + 1} was removed. It was {beyond}, so it cannot be shown"
            yield _Difference(text, f"removed from {place.path}")
            continue
        row = new[pairs[index]]
        if digests.of_rows([row]) != [old_digest]:
            where = place.row(kept + index, row, key).text
            text = f"~ {where} is {beyond}, so its old values are not known: {_what_it_is_now(row, new, columns, key)}"
            yield _Difference(text, f"in {place.path}, {beyond}")


def _what_it_is_now(row: Any, new: list[Any], columns: list[str], key: rows.Key) -> str:
    """`columns` are those that differ in any of the later rows."""
    # Only rows with a key are known not to have repeated before.
    if key and new.count(row) > 1:
        return "it is now a duplicate of another row"
    if not columns or not isinstance(row, dict):
        return f"it differs, and is now {_shown(row)}"
    now = {name: row[name] for name in columns if name in row}
    return f"{clip(' or '.join(columns), _MAX_VALUE_LENGTH)} differs, and is now {_shown(now)}"


def _is_same_list(old: list[Any], new: list[Any], rest: Object) -> bool:
    if len(new) != len(old) + len(_row_digests(rest)) or canonical(old) != canonical(new[: len(old)]):
        return False
    return not _differing_columns(new[len(old) :], rest)


def _row_digests(rest: Object) -> list[str]:
    return str(rest.get("rows", "")).split()


def _differing_columns(later_rows: list[Any], rest: Object) -> list[str]:
    old = rest.get("columns", {})
    new = digests.of_columns(later_rows)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _new_order(old_digests: list[str], new_digests: list[str], new: list[Any], key: rows.Key, kept: int) -> str:
    if old_digests == new_digests[::-1]:
        return "It is reversed"
    first = next(index for index, digest in enumerate(old_digests) if digest != new_digests[index])
    move = _move(first, new_digests.index(old_digests[first], first), new, key)
    how = f"{move}, and {rows.label(new[first], key) or _shown(new[first])} has its place"
    return how if first < kept else f"{how}. That is beyond the {kept} kept rows"


def _move(before: int, after: int, new: list[Any], key: rows.Key) -> str:
    return f"Row {before + 1} is now {_row_name(after, new[after], key)}"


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
