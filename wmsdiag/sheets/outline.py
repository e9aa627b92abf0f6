"""Gives back the keys that a report prints only once, above the rows that share them."""

from itertools import pairwise

from wmsdiag.sheets.header import plain
from wmsdiag.sheets.labels import is_description_column, is_footer, is_optional_column, label_of, subject_of
from wmsdiag.sheets.layout import Layout, is_blank
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.tables import Cell


class Outline:
    """Remembers the last label in each key column whose empty cells mean "as above"."""

    def __init__(self, layout: Layout, names: list[str], headed_columns: set[int]) -> None:
        self._layout = layout
        self._descriptions = [each for each, name in enumerate(names) if is_description_column(name)]
        rows = [cells for _, cells in layout.sample if self._is_part_of_table(cells)]
        self.columns = [
            each
            for each in layout.keys
            if not is_optional_column(names[each]) and self._prints_once(rows, each, each in headed_columns)
        ]
        self._labels: dict[int, Cell] = dict.fromkeys(self.columns, "")

    def _is_part_of_table(self, cells: list[Cell]) -> bool:
        layout = self._layout
        return not (is_blank(cells) or layout.is_header(cells) or layout.repeats_a_title(cells) or is_footer(cells[0]))

    def _prints_once(self, rows: list[list[Cell]], column: int, has_subtotals: bool) -> bool:
        """An empty key may also be a missing one, so subtotals, headings or sorted labels must show that it is not."""
        if all(cells[column] != "" for cells in rows):
            return False
        layout = self._layout
        subjects = {subject_of(cells[column]) for cells in rows if label_of(cells[column])}
        rows = [cells for cells in rows if not label_of(cells[column]) and not label_of(cells[0])]
        with_numbers = [cells for cells in rows if self._has_number(cells)]
        outer = [each for each in range(column) if len({cells[each] for cells in with_numbers}) > 1]
        inner = [each for each in range(column + 1, layout.width) if each not in layout.values and each != layout.unit]
        labels: list[list[Cell]] = []
        continued: set[int] = set()
        for cells in rows:
            if cells[column] != "":
                labels.append(cells)
            elif not any(cells[each] != "" for each in inner) or not self._has_number(cells):
                continue
            elif not labels or any(cells[each] != "" for each in outer):
                return False
            else:
                continued.add(len(labels) - 1)
        if not continued:
            return False
        if has_subtotals or any(plain(labels[each][column]) in subjects for each in continued):
            return True
        if all(self._is_bare(labels[each]) for each in continued):
            return True
        if any(self._describes_another(above, below, column) for above, below in pairwise(with_numbers)):
            return False
        steps = [
            (above[column], below[column])
            for above, below in pairwise(filter(self._has_number, labels))
            if all(below[each] == "" for each in outer)
        ]
        return len(continued) > 1 and len(steps) > 1 and all(_ascends(*step) for step in steps)

    def _describes_another(self, above: list[Cell], below: list[Cell], column: int) -> bool:
        """Tells whether a row is an item that has no code."""
        return below[column] == "" and any(below[each] not in ("", above[each]) for each in self._descriptions)

    def _has_number(self, cells: list[Cell]) -> bool:
        return any(readings(cells[each]) for each in self._layout.values)

    def is_heading(self, cells: list[Cell]) -> bool:
        """Tells whether a row only gives a label to the rows below it."""
        return bool(self.columns) and self._is_bare(cells)

    def _is_bare(self, cells: list[Cell]) -> bool:
        """Tells whether a row has no quantities, and is no total, title or footer."""
        is_bare = all(cells[each] == "" for each in self._layout.values)
        return is_bare and self._is_part_of_table(cells) and not any(map(label_of, cells))

    def remember(self, cells: list[Cell]) -> None:
        for column in self.columns:
            if cells[column] != "":
                self._labels[column] = cells[column]

    def fill(self, cells: list[Cell]) -> bool:
        """Puts the last labels in a row's empty keys, and tells whether it had any."""
        self.remember(cells)
        empty = [column for column in self.columns if cells[column] == ""]
        for column in empty:
            cells[column] = self._labels[column]
        return bool(empty)


def _ascends(above: Cell, below: Cell) -> bool:
    """Codes are sorted as text or, if they are digits, as numbers."""
    first, second = plain(above), plain(below)
    return first < second or (first.isdecimal() and second.isdecimal() and len(first) < len(second))
