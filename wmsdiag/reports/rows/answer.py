"""A tool's answer in the parts that every format shows: rows, the facts beside them, and warnings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from wmsdiag.base.jsontext import Object, map_leaves
from wmsdiag.base.plurals import counted
from wmsdiag.linq.literals import Kind
from wmsdiag.reports.rows.items import Column, Items, name_of, value_at

# The keys of a result that are shown in sentences, or that only a program needs.
_TOLD_ELSEWHERE = ("items", "count", "truncated", "next_offset", "hint", "warnings", "profile", "call_id")
# The start of the keys that name what a tool has not read, such as `not_checked`.
LEFT_OUT = "not_"
_COUNTING = ("count", "total", "rows")


class Fact(NamedTuple):
    """A value that stands beside the items, under its dotted name."""

    name: str
    value: Any


@dataclass(frozen=True)
class Rows:
    """A list of objects, laid out in columns."""

    name: str
    items: Items
    columns: Sequence[Column]

    @property
    def header(self) -> list[str]:
        return list(map(name_of, self.columns))

    @property
    def is_grid(self) -> bool:
        """True if its first column has no name, and labels the rows."""
        return self.header[:1] == [""]

    def __iter__(self) -> Iterator[list[Any]]:
        for item in self.items:
            yield [value_at(item, column) for column in self.columns]


@dataclass(frozen=True)
class Answer:
    """What one call has answered."""

    tool: str
    arguments: Object
    # The result, with an empty list in the place of its items.
    result: Object
    items: Items = field(default_factory=Items)
    # The columns that are known even without a row.
    known_columns: Sequence[str] = ()
    # Tells the type of a column's field.
    kind_of: Callable[[Column], Kind] = lambda column: Kind.OTHER
    # How many items come before the first, and whether every page after that was asked for.
    offset: int = 0
    is_all: bool = False

    @property
    def is_list(self) -> bool:
        return "items" in self.result

    @cached_property
    def rows(self) -> Rows:
        """The items, or else the whole result as one row."""
        if self.is_list:
            return Rows("items", self.items, self.items.columns(self.known_columns))
        items = Items([self._beside])
        return Rows("result", items, items.columns())

    @property
    def facts(self) -> list[Fact | Rows]:
        """What stands beside the items, such as counts and totals."""
        return list(_facts(self._beside, ""))

    @property
    def hint(self) -> str | None:
        """The tool's advice, without that on pages, which is for a program."""
        hint: str = self.result.get("hint") or ""
        return hint.partition("Call again with offset=")[0].strip() or None

    @property
    def extent(self) -> str:
        """Says how many rows there are, such as "50 of 120 rows"."""
        count = self.items.count
        total = self.result.get("total")
        if total is None or total == count:
            return counted(count, "row")
        return f"{count:,} of {counted(total, 'row')}"

    @property
    def shortfalls(self) -> list[str]:
        """Says in what ways this is not the whole answer."""
        said = []
        if self.offset:
            said.append(f"The offset leaves out {counted(self.offset, 'row')} at the start.")
        has_more = self.result.get("next_offset") is not None
        if has_more and self.is_all:
            said.append(f"More rows follow these {self.extent}, and {self.tool} reads no further. Narrow the request.")
        elif has_more:
            said.append(f"This is only one page ({self.extent}), and more rows follow. --all reads them all.")
        if self.result.get("coverage") == "partial":
            said.append("The coverage is partial: the dump lacks some of what the call needed.")
        elif self.result.get("truncated") and not has_more:
            lists = [key for key, value in self.result.items() if key.startswith(LEFT_OUT) and value]
            said.append(f"Something was left out or could not be read: see {' and '.join(lists) or 'the warnings'}.")
        return said

    @property
    def is_whole(self) -> bool:
        """True if nothing is missing from the offset on."""
        return not self.result.get("truncated") and self.result.get("coverage") != "partial"

    @property
    def warnings(self) -> list[str]:
        return list(self.result["warnings"])

    @property
    def _beside(self) -> Object:
        told = (*_TOLD_ELSEWHERE, "total") if self.is_list else _TOLD_ELSEWHERE
        return {key: value for key, value in self.result.items() if key not in told}


def _facts(members: Object, prefix: str) -> Iterator[Fact | Rows]:
    for key, value in members.items():
        name = prefix + key
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            items = Items(value)
            yield Rows(name, items, items.columns())
        elif _is_grid(value):
            items = Items([{"": label} | map_leaves(row, partial(_spelt_out, name)) for label, row in value.items()])
            yield Rows(name, items, items.columns())
        elif isinstance(value, dict) and value:
            yield from _facts(value, f"{name}.")
        elif value not in ([], {}):
            yield Fact(name, _spelt_out(name, value))


def _spelt_out(name: str, value: Any) -> Any:
    """Puts words in the place of a null, since an empty count would pass for a zero."""
    if value is not None:
        return value
    return "not known" if name.startswith(_COUNTING) else "no value"


def _is_grid(value: Any) -> bool:
    """Returns whether an object's members are objects with the same keys, as totals by field are."""
    if not isinstance(value, dict) or not all(isinstance(row, dict) and row for row in value.values()):
        return False
    return len({tuple(row) for row in value.values()}) == 1
