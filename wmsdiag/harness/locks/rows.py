"""Finds which row of a new list stands for which row of the old one."""

from collections import defaultdict
from difflib import SequenceMatcher
from typing import Any

from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.harness.locks.digests import canonical, cells_of, of_rows

# The fields that tell one row from another.
Key = tuple[str, ...]
# For the place of a row in the old list: its place in the new one.
Pairs = dict[int, int]

# Those that say most to a person come first. A dot leads into a nested row.
_USUAL_KEYS: tuple[Key, ...] = (
    ("Code",),
    ("entity", "row.Code"),
    ("name",),
    ("name", "path"),
    ("Name",),
    ("path",),
    ("pattern",),
    ("file", "line"),
    ("source", "target"),
    ("row", "field"),
    ("Id",),
    ("id",),
    ("entity", "row.Id"),
)


def key_of(rows: list[Any]) -> Key:
    """Returns the fields in which every row has a value of its own, or none."""
    if not rows or not all(isinstance(row, dict) for row in rows):
        return ()
    candidates = list(_USUAL_KEYS)
    # A query's first column is usually what its rows are about, unless it is a number.
    for name, value in list(rows[0].items())[:1]:
        if isinstance(value, str):
            candidates.append((name,))
    for key in candidates:
        identities = {_identity(row, key) for row in rows}
        if None not in identities and len(identities) == len(rows):
            return key
    return ()


def label(row: Any, key: Key) -> str:
    """Returns a row's key for a person, such as `Code "C-1"`. It is empty if the row has none."""
    if _identity(row, key) is None:
        return ""
    return ", ".join(f"{field} {clip(compact(_cell(row, field)), 60)}" for field in key)


def pair(old: list[Any], new: list[Any], key: Key, *, is_as_long: bool) -> Pairs:
    """Pairs the rows. `old` may be only the start of its list, and `is_as_long` is about the whole of that."""
    if key:
        by_key = _by_key(old, new, key)
        # The key itself may be what has changed, as when each line number is off by one.
        in_place = _similar_in_place(old, new)
        if is_as_long and _count_equal_cells(in_place, old, new) > _count_equal_cells(by_key, old, new):
            return in_place
        return by_key
    old_texts = [canonical(row) for row in old]
    new_texts = [canonical(row) for row in new]
    pairs = _equal_rows(old_texts, new_texts)
    if is_as_long:
        # Among rows that repeat, a changed one would pass for one that has moved.
        changed_in_place = sum(before != after for before, after in zip(old_texts, new_texts, strict=False))
        displaced = sum(pairs.get(place) != place for place in range(len(old)))
        if changed_in_place <= 2 * (len(old) - len(pairs)) or changed_in_place < displaced:
            return {place: place for place in range(len(old))}
    _add_similar_rows(pairs, old, new)
    return pairs


def pair_rest(old_digests: list[str], new: list[Any], kept: Pairs) -> Pairs:
    """Pairs the rows that are known only by their digests, numbered from 0, with those that `kept` has left over."""
    free = sorted(set(range(len(new))) - set(kept.values()))
    equal = _equal_rows(old_digests, of_rows([new[place] for place in free]))
    pairs = {place: free[index] for place, index in equal.items()}
    # Any other row is taken to have changed, if the place after its neighbour is still free.
    left_over = set(free) - set(pairs.values())
    neighbour = max(kept.values(), default=len(new))
    for place in range(len(old_digests)):
        if place not in pairs and neighbour + 1 in left_over:
            pairs[place] = neighbour + 1
            left_over.remove(neighbour + 1)
        neighbour = pairs.get(place, neighbour)
    return pairs


def _by_key(old: list[Any], new: list[Any], key: Key) -> Pairs:
    places: dict[str | None, int] = {}
    for place, row in enumerate(new):
        places.setdefault(_identity(row, key), place)
    pairs = {}
    for place, row in enumerate(old):
        if (identity := _identity(row, key)) in places:
            pairs[place] = places[identity]
    taken = set(pairs.values())
    for place, (before, after) in enumerate(zip(old, new, strict=False)):
        if place not in pairs and place not in taken and _apart_from(key, before) == _apart_from(key, after):
            pairs[place] = place
    return pairs


def _similar_in_place(old: list[Any], new: list[Any]) -> Pairs:
    """Pairs each row with the one in its place, if at least half of their cells are equal."""
    pairs = {}
    for place, (before, after) in enumerate(zip(old, new, strict=False)):
        cells = _cell_texts(before)
        if 2 * len(cells & _cell_texts(after)) >= len(cells):
            pairs[place] = place
    return pairs


def _count_equal_cells(pairs: Pairs, old: list[Any], new: list[Any]) -> int:
    return sum(len(_cell_texts(old[before]) & _cell_texts(new[after])) for before, after in pairs.items())


def _equal_rows(old: list[str], new: list[str]) -> Pairs:
    """Pairs runs of equal rows first, so that a row which repeats stays among its neighbours."""
    pairs = {}
    for old_start, new_start, length in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        for offset in range(length):
            pairs[old_start + offset] = new_start + offset
    free = defaultdict(list)
    for place in sorted(set(range(len(new))) - set(pairs.values())):
        free[new[place]].append(place)
    for place, text in enumerate(old):
        if place not in pairs and free[text]:
            pairs[place] = free[text].pop(0)
    return pairs


def _add_similar_rows(pairs: Pairs, old: list[Any], new: list[Any]) -> None:
    """Pairs each row that is left with the first of those most like it, if over half of their cells are equal."""
    taken = set(pairs.values())
    free = {place: _cell_texts(row) for place, row in enumerate(new) if place not in taken}
    for place, row in enumerate(old):
        if place in pairs or not free:
            continue
        cells = _cell_texts(row)
        shared = {candidate: len(cells & others) for candidate, others in free.items()}
        best = max(shared, key=shared.__getitem__)
        if 2 * shared[best] > len(cells):
            pairs[place] = best
            del free[best]


def _cell_texts(row: Any) -> set[str]:
    return {canonical(cell) for cell in cells_of(row).items()}


def _cell(row: Any, field: str) -> Any:
    cells = cells_of(row)
    if field in cells:
        return cells[field]
    outer, _, inner = field.partition(".")
    return cells_of(cells.get(outer)).get(inner) if inner else None


def _identity(row: Any, key: Key) -> str | None:
    values = [_cell(row, field) for field in key]
    if not values or not all(isinstance(value, str | int | float) for value in values):
        return None
    return canonical(values)


def _apart_from(key: Key, row: Any) -> Object:
    return {name: value for name, value in cells_of(row).items() if name not in key}
