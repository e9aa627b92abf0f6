"""Finds the subtotals that no word marks, by the pattern that they make: each group of rows has one, and it adds up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain, product
from typing import NamedTuple

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.labels import label_of
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.numbers import Mark, Number, readings, rounded, usual_reading
from wmsdiag.sheets.tables import AS_ABOVE, Cell, Row, UnreadableFile

# Odoo heads each group with its name and the number of its rows.
_COUNTED = re.compile(r".+ \((\d{1,7})\)")


class _Entry(NamedTuple):
    """A row with a number in the first value column."""

    line: int
    cells: list[Cell]
    number: Number


@dataclass
class _Evidence:
    """What speaks for and against one guess at where the subtotals are."""

    # The line of each row that is the sum of its group, with the number of quantities that it sums.
    sizes: dict[int, int] = field(default_factory=dict)
    misfits: list[int] = field(default_factory=list)
    lone_rows: int = 0

    def is_convincing(self) -> bool:
        """Tells whether more groups add up than chance would explain."""
        sizes = self.sizes.values()
        if sum(size > 1 for size in sizes) >= 3:
            return len(sizes) > len(self.misfits)
        return len(sizes) > 1 and sum(sizes) > 2 and not self.misfits and not self.lone_rows

    def is_flawless(self) -> bool:
        """Tells whether every group adds up, and at least three have several rows."""
        return not self.misfits and not self.lone_rows and sum(size > 1 for size in self.sizes.values()) >= 3


class Subtotals:
    """The `lines` of a table's unlabelled subtotals. The first rows show the pattern, and every group must fit it."""

    def __init__(self, name: str, header: Header, layout: Layout, decimal: Mark | None) -> None:
        self.lines: set[int] = set()
        # The columns whose labels stand in a subtotal above their rows.
        self.headed_columns: set[int] = set()
        self._name = name
        self._header = header
        self._layout = layout
        if layout.values:
            self._mark = decimal or self._likelier_mark()
            self._find_counted_headings()
            self._find_group_sums()

    def _likelier_mark(self) -> Mark:
        found = [readings(cells[self._layout.values[0]]) for _, cells in self._layout.sample]

        def score(mark: Mark) -> tuple[int, int]:
            numbers = [each[mark].number for each in found if mark in each]
            return len(numbers), sum(isinstance(number, int) for number in numbers)

        return "," if score(",") > score(".") else "."

    def _entries(self, rows: Iterable[Row]) -> Iterator[_Entry]:
        """Yields the rows with a number, except the totals that are already known."""
        layout = self._layout
        position = layout.values[0]
        for line, found in rows:
            cells = layout.padded(found)
            cell = cells[position]
            quantity = (isinstance(cell, str) and usual_reading(cell, self._mark)) or readings(cell).get(self._mark)
            if quantity and line not in self.lines and not (layout.may_hold_label([cells]) and self._is_total(cells)):
                yield _Entry(line, cells, quantity.number)

    def _is_total(self, cells: list[Cell]) -> bool:
        """A label beside a whole key is part of a description."""
        keys = [cells[each] for each in self._layout.keys]
        return any(map(label_of, cells if "" in keys else [cells[0], *keys]))

    def _find_counted_headings(self) -> None:
        first = next(self._entries(self._layout.sample), None)
        if first is None or not self._count_in(first):
            return
        sums: list[Number] = [0]
        headings = []
        for entry in self._entries(self._header.rows_below()):
            if count := self._count_in(entry):
                headings.append((entry, len(sums) - 1, count))
            else:
                sums.append(sums[-1] + entry.number)
        evidence = _Evidence()
        for entry, start, count in headings:
            if start + count < len(sums) and rounded(sums[start + count] - sums[start]) == rounded(entry.number):
                evidence.sizes[entry.line] = count
            else:
                evidence.misfits.append(entry.line)
        if len(evidence.sizes) > len(evidence.misfits):
            self._accept(evidence)

    def _count_in(self, entry: _Entry) -> int:
        first, *others = [cell for cell in entry.cells if cell != ""]
        counted = _COUNTED.fullmatch(str(first))
        return int(counted[1]) if counted and all(map(readings, others)) else 0

    def _find_group_sums(self) -> None:
        """An inner group's subtotals hide those of the group around it, so each find starts the search again."""
        sample = list(self._entries(self._layout.sample))
        columns = [each for each in range(len(self._header.cells)) if each not in self._layout.values]
        for weigh, column, on_top in product((self._weigh_labels, _weigh_gaps), columns, (False, True)):
            if not weigh(sample, column, on_top).is_convincing():
                continue
            evidence = weigh(self._entries(self._header.rows_below()), column, on_top)
            if evidence.is_convincing():
                self._accept(evidence)
                if on_top and weigh is not _weigh_gaps:
                    self.headed_columns.add(column)
                self._find_group_sums()
                return

    def _weigh_labels(self, entries: Iterable[_Entry], column: int, on_top: bool) -> _Evidence:
        """Weighs the guess that the first or last row with each label in a column is a subtotal."""
        evidence = _Evidence()
        always_empty = set(range(self._layout.width))
        filled: set[int] = set()
        for group in _groups(entries, column, on_top):
            total, *rows = group if on_top else group[::-1]
            if not rows:
                evidence.lone_rows += total.number != 0
            elif (size := _summed(total, rows, column)) and self._says_nothing_new(total, rows[0]):
                evidence.sizes[total.line] = sum(row.number != 0 for row in rows[:size])
                always_empty = {each for each in always_empty if total.cells[each] == ""}
                filled.update(each for each in always_empty if any(row.cells[each] != "" for row in rows))
            else:
                evidence.misfits.append(total.line)
        # A subtotal usually leaves out what tells its rows apart, such as the lot.
        return evidence if always_empty & filled or evidence.is_flawless() else _Evidence()

    def _says_nothing_new(self, total: _Entry, neighbour: _Entry) -> bool:
        for position, (cell, beside) in enumerate(zip(total.cells, neighbour.cells, strict=False)):
            is_repeated = cell in ("", AS_ABOVE) or beside in ("", AS_ABOVE, cell)
            if not is_repeated and (position in self._layout.keys or not readings(cell)):
                return False
        return True

    def _accept(self, evidence: _Evidence) -> None:
        if evidence.misfits:
            raise UnreadableFile(
                f"{self._name} has a subtotal for each group of rows, as on line {min(evidence.sizes)}, but line "
                f"{evidence.misfits[0]} is not the sum of its group. Export the file without subtotals."
            )
        self.lines.update(evidence.sizes)


def _weigh_gaps(entries: Iterable[_Entry], column: int, on_top: bool) -> _Evidence:
    """Weighs the guess that each row that leaves a column empty sums the rows from there to the next such row."""
    evidence = _Evidence()
    gaps: list[_Entry] = []
    sums: list[Number] = [0]
    sizes = [0]
    for entry in entries:
        if entry.cells[column] == "":
            gaps.append(entry)
            sums.append(0)
            sizes.append(0)
        else:
            sums[-1] += entry.number
            sizes[-1] += 1
    grand_total = rounded(sum(sums))
    for index, gap in enumerate(gaps, 1 if on_top else 0):
        if sizes[index] and rounded(sums[index]) == rounded(gap.number):
            evidence.sizes[gap.line] = sizes[index]
        # A grand total stands beside another subtotal.
        elif sizes[index] or grand_total != rounded(gap.number):
            evidence.misfits.append(gap.line)
    return evidence if evidence.is_flawless() else _Evidence()


def _groups(entries: Iterable[_Entry], column: int, on_top: bool) -> Iterator[list[_Entry]]:
    """Yields the runs of rows with one label in a column. Below a subtotal, rows may leave the label out."""
    group: list[_Entry] = []
    for entry in entries:
        label = entry.cells[column]
        if group and (label in (group[0].cells[column], AS_ABOVE) or (on_top and label == "")):
            group.append(entry)
            continue
        if group:
            yield group
        group = [] if label == "" else [entry]
    if group:
        yield group


def _summed(total: _Entry, rows: list[_Entry], column: int) -> int:
    """Returns how many rows a subtotal sums, or 0. The last ones may be wider totals, if they have no label."""
    labelled = max(chain([1], (size for size, row in enumerate(rows, 1) if row.cells[column] != "")))
    for size, number in enumerate(accumulate(row.number for row in rows), 1):
        if size >= labelled and rounded(number) == rounded(total.number):
            return size
    return 0
