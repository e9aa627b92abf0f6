"""Tells total lines from items, by their labels, their gaps and whether they add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress

from wmsdiag.sheets.header import plain
from wmsdiag.sheets.labels import Label, is_carried, is_scope, label_of, subject_of
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.numbers import Number, rounded
from wmsdiag.sheets.tables import Cell

# A row's numbers, with None for an empty cell.
Figures = Sequence[Number | None]


class Verdict(Enum):
    ITEM = auto()
    ITEM_LIKE_A_TOTAL = auto()
    TOTAL = auto()
    # A total line that is not the sum of the rows above it. It may be that of the rows below.
    UNPROVEN_TOTAL = auto()
    # Its place in the table, and the table's other totals, decide between a total and an item.
    UNDECIDED = auto()


@dataclass(frozen=True)
class Point:
    """How many rows came before a line, and their sums."""

    rows: int
    sums: tuple[Number, ...]


class RunningSums:
    """The sums of the rows so far, and what they were at each line that may start or end a group."""

    def __init__(self, value_count: int) -> None:
        self.now = Point(0, (0,) * value_count)
        self._breaks: list[dict[Number, int]] = [{0: 0} for _ in range(value_count)]
        self._by_unit: dict[Cell, RunningSums] = {}

    def add(self, rows: int, columns: Sequence[Sequence[Number]], units: Sequence[Cell] = ()) -> None:
        for unit in set(units):
            chosen = [each == unit for each in units]
            of_unit = self._by_unit.setdefault(unit, RunningSums(len(columns)))
            of_unit.add(sum(chosen), [list(compress(numbers, chosen)) for numbers in columns])
        sums = [sum(numbers, so_far) for so_far, numbers in zip(self.now.sums, columns, strict=True)]
        self.now = Point(self.now.rows + rows, tuple(sums))

    def to_check(self, figures: Figures, unit: Cell) -> "RunningSums":
        """Returns the sums that a total line should match. SAP prints a total for each unit."""
        return self if unit == "" or self.rows_above(figures) else self._by_unit.get(unit, self)

    def mark_break(self) -> None:
        for of_unit in self._by_unit.values():
            of_unit.mark_break()
        for breaks, so_far in zip(self._breaks, self.now.sums, strict=True):
            breaks.setdefault(rounded(so_far), self.now.rows)

    def rows_above(self, figures: Figures) -> int:
        """Returns how many of the last rows add up to the figures, starting at a break."""
        return self._rows_to_break(self.now, figures, -1)

    def rows_below(self, point: Point, figures: Figures) -> int:
        """Returns how many of the rows after a point add up to the figures, ending at a break."""
        return self._rows_to_break(point, figures, 1)

    def _rows_to_break(self, point: Point, figures: Figures, direction: int) -> int:
        counts = []
        for breaks, so_far, figure in zip(self._breaks, point.sums, figures, strict=True):
            if figure:
                rows = breaks.get(rounded(so_far + direction * figure), point.rows)
                counts.append(max(direction * (rows - point.rows), 0))
        return min(counts, default=0)


def is_large(figures: Figures, sums: Sequence[Number]) -> bool:
    """Tells whether figures are at least half of the sums, as a total that misses some rows would be."""
    pairs = zip(figures, sums, strict=True)
    return all(figure is None or 2 * abs(float(figure)) >= abs(float(total)) for figure, total in pairs)


def is_counted_again(figures: Figures, sums: Sequence[Number]) -> bool:
    """Tells whether sums are exactly two or three times their total, as they are with subtotals among the rows."""
    pairs = [(figure, total) for figure, total in zip(figures, sums, strict=True) if figure]
    return bool(pairs) and any(all(rounded(times * a) == rounded(b) for a, b in pairs) for times in (2, 3))


class Judge:
    """Decides whether one row is a total line. `above` is the item before it, and `key_sums` its key's sums so far."""

    def __init__(
        self,
        layout: Layout,
        running: RunningSums,
        cells: list[Cell],
        above: list[Cell],
        figures: Figures,
        key_sums: list[Number],
    ) -> None:
        self._layout = layout
        self._cells = cells
        self._above = above
        self._summed = running.rows_above(figures)
        self._sums_key = bool(key_sums) and all(
            figure in (None, total) for figure, total in zip(figures, key_sums, strict=True)
        )
        self._is_large = is_large(figures, running.now.sums)
        self._has_no_figures = all(figure is None for figure in figures)
        self._is_zero = not any(figures)

    def verdict(self) -> Verdict:
        keys = [self._cells[position] for position in self._layout.keys]
        if all(key == "" for key in keys):
            return self._without_key()
        for position in self._layout.keys:
            key = self._cells[position]
            label = label_of(key)
            # A warehouse or a brand that is called Total is in the item above too.
            if label is None or key == self._above[position] or (is_carried(key) and not self._summed):
                continue
            if label is Label.CERTAIN:
                is_described = self._layout.has_own_text(self._cells, self._above)
                return Verdict.ITEM_LIKE_A_TOTAL if is_described and not self._summed else self._labelled()
            return self._one_word() if label is Label.WORD else self._phrase(subject_of(key))
        return self._with_ordinary_key()

    def _labelled(self) -> Verdict:
        return Verdict.TOTAL if self._summed or self._sums_key or self._is_zero else Verdict.UNPROVEN_TOTAL

    def _without_key(self) -> Verdict:
        cells, above = self._cells, self._above
        has_gaps = self._layout.has_gaps(cells, above)
        if any(self._summed or self._names_a_total(label) for label in self._other_labels()):
            return self._labelled()
        if (self._summed > 1 and not self._layout.is_full(cells, above)) or (self._summed and has_gaps):
            return Verdict.TOTAL
        may_sum_one_row = self._summed and len(cells) > 2 and not self._layout.is_full(cells, above)
        return Verdict.UNDECIDED if may_sum_one_row or not any(above) else Verdict.ITEM

    def _one_word(self) -> Verdict:
        if self._layout.has_own_text(self._cells, self._above):
            return Verdict.UNDECIDED if self._summed > 1 else Verdict.ITEM
        if self._summed > 1 or self._has_no_figures or self._layout.has_gaps(self._cells, self._above):
            return self._labelled()
        lacks_a_key = any(self._cells[each] == "" != self._above[each] for each in self._layout.keys)
        return self._labelled() if lacks_a_key and self._is_large else Verdict.UNDECIDED

    def _phrase(self, subject: str) -> Verdict:
        has_gaps = self._layout.has_gaps(self._cells, self._above)
        if self._layout.has_own_text(self._cells, self._above):
            return Verdict.ITEM
        if self._names_a_group(subject) and (self._summed or self._sums_key or has_gaps):
            return self._labelled()
        # Two small quantities often add up to a third by chance.
        if self._summed > 2 or (self._summed and has_gaps):
            return Verdict.TOTAL
        if has_gaps or self._names_a_group(subject) or (self._is_large and any(self._above)):
            return Verdict.ITEM_LIKE_A_TOTAL
        return Verdict.ITEM

    def _with_ordinary_key(self) -> Verdict:
        """A subtotal may repeat its group's key, and have its label in another column."""
        cells, above = self._cells, self._above
        if any(cells[each] not in ("", above[each]) for each in self._layout.keys):
            return Verdict.ITEM
        if not any(map(self._names_a_total, self._other_labels())):
            return Verdict.ITEM
        return Verdict.TOTAL if self._summed or self._sums_key else Verdict.ITEM_LIKE_A_TOTAL

    def _other_labels(self) -> list[Cell]:
        """Returns the labels outside the key that the item above does not have too."""
        columns = self._layout.labelled_columns(self._cells)
        return [self._cells[each] for each in columns if self._cells[each] != self._above[each]]

    def _names_a_total(self, label: Cell) -> bool:
        return label_of(label) is not Label.PHRASE or self._names_a_group(subject_of(label))

    def _names_a_group(self, subject: str) -> bool:
        return is_scope(subject) or subject in map(plain, self._above)
