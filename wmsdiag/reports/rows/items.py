"""Keeps any number of items out of memory, and lays nested ones out in columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.base.spool import Spool, SpooledText

# The keys that lead to a value in an item.
Column = tuple[str, ...]
_BATCH = 2000


@dataclass
class _Key:
    """A key that some item has, and the keys under it."""

    members: dict[str, "_Key"] = field(default_factory=dict)
    has_value: bool = False

    def add(self, item: Object) -> None:
        for name, value in item.items():
            key = self.members.get(name) or self.members.setdefault(name, _Key())
            if isinstance(value, dict):
                key.add(value)
            elif value is not None:
                key.has_value = True

    def columns(self) -> Iterator[Column]:
        for name, key in self.members.items():
            # An object that is null in some items needs no column besides those of its members.
            if key.has_value or not key.members:
                yield (name,)
            for inner in key.columns():
                yield (name, *inner)


class Items:
    """A list that can be read many times, in an encrypted temporary file."""

    def __init__(self, items: Sequence[Object] = ()) -> None:
        self.count = 0
        self._spool = Spool()
        self._batches: list[SpooledText] = []
        self._keys = _Key()
        self.add(items)

    def add(self, items: Sequence[Object]) -> None:
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            self._batches.append(self._spool.add(jsontext.compact(batch)))
            for item in batch:
                self._keys.add(item)
        self.count += len(items)

    def batches(self) -> Iterator[list[Object]]:
        for batch in self._batches:
            yield jsontext.loads(batch.read())

    def __iter__(self) -> Iterator[Object]:
        for batch in self.batches():
            yield from batch

    def columns(self, known: Iterable[str] = ()) -> list[Column]:
        """Returns a column for every key of any item. `known` names those that a row may leave out for being null."""
        columns = list(self._keys.columns())
        place = 0
        for name in known:
            for index, column in enumerate(columns):
                # A tenant may spell a field in another case, and gives an object as its parts.
                if f"{name_of(column)}.".casefold().startswith(f"{name}.".casefold()):
                    place = index + 1
                    break
            else:
                columns.insert(place, (name,))
                place += 1
        return columns


def name_of(column: Column) -> str:
    return ".".join(column)


def value_at(item: Object, column: Column) -> Any:
    value: Any = item
    for key in column:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return None if isinstance(value, dict) else value


def text_of(value: Any) -> str:
    """Spells a value for a cell. A number has all its digits and no exponent, and a list of phrases has one a line."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f").removesuffix(".0")
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list):
        texts = [each if isinstance(each, str) else jsontext.compact(each) for each in value]
        are_words = not any(" " in text or "," in text for text in texts)
        return (", " if are_words else "\n").join(texts)
    return jsontext.compact(value)
