"""Follows the total lines of a table, and settles at its end those that the rows below them decide."""

from collections.abc import Iterator
from typing import NamedTuple

from wmsdiag.sheets.items import Item
from wmsdiag.sheets.labels import label_of
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.notes import Notes
from wmsdiag.sheets.numbers import Number, rounded
from wmsdiag.sheets.tables import Cell, Row, UnreadableFile
from wmsdiag.sheets.totals import Figures, Judge, Point, RunningSums, Verdict, is_counted_again, is_large

# Fewer rows may add up to the next by chance.
_MANY_ROWS = 5


class _Waiting(NamedTuple):
    """A line that may be a total, until the rows below it are known."""

    line: int
    cells: list[Cell]
    figures: Figures
    adds_up: bool
    before: Point
    after: Point
    running: RunningSums


class TotalLines:
    """Notes each total line as one that adds up or one that does not."""

    def __init__(self, name: str, layout: Layout, running: RunningSums, notes: Notes) -> None:
        self._name = name
        self._layout = layout
        self._running = running
        self._notes = notes
        self._last_total_line = 0
        self._unproven: list[_Waiting] = []
        self._undecided: list[_Waiting] = []

    def is_item(self, row: Row, above: list[Cell], figures: Figures, key_sums: list[Number]) -> bool:
        """Tells whether a row is to be summed now. Otherwise it is a total line, or waits for the end of the table."""
        layout = self._layout
        line, cells = row
        running = self._running.to_check(figures, "" if layout.unit is None else cells[layout.unit])
        verdict = Judge(layout, running, cells, above, figures, key_sums).verdict()
        if verdict is Verdict.ITEM_LIKE_A_TOTAL:
            self._notes.add("named_like_total", line)
        if verdict in (Verdict.ITEM, Verdict.ITEM_LIKE_A_TOTAL):
            return True
        before = self._running.now
        adds_up = running.rows_above(figures) > 0
        if verdict is Verdict.UNDECIDED:
            if not adds_up:
                # It is probably an item, which the totals below include.
                self._running.add(1, [[figure or 0] for figure in figures])
            self._undecided.append(_Waiting(line, cells, figures, adds_up, before, self._running.now, running))
        elif verdict is Verdict.UNPROVEN_TOTAL:
            self._unproven.append(_Waiting(line, cells, figures, adds_up, before, running.now, running))
        else:
            self._notes.add("total", line)
            if adds_up:
                self._last_total_line = line
        self._running.mark_break()
        return False

    def is_grand_total(self, last: Item) -> bool:
        """Tells whether the last row is a total under an unknown name: it is the sum of all the many rows above it."""
        now = self._running.now
        if now.rows <= _MANY_ROWS or last.rows > 1 or last.line < self._last_total_line or not any(last.sums):
            return False
        return all(rounded(2 * own) == rounded(total) for own, total in zip(last.sums, now.sums, strict=True))

    def late_items(self) -> Iterator[Row]:
        """Settles the lines that have waited, and yields those that are items after all."""
        running = self._running
        running.mark_break()
        for each in self._unproven:
            if each.running.rows_below(each.after, each.figures):
                self._notes.add("total", each.line)
            else:
                self._note_disagreement(each)
        has_subtotals = self._last_total_line > 0 or sum(each.adds_up for each in self._undecided) > 1
        for waiting in self._undecided:
            line, cells, figures, adds_up, before, after, _ = waiting
            is_last = after.rows == running.now.rows and before.rows > 0 and line > self._last_total_line
            heads_the_rows = not before.rows and running.rows_below(after, figures) > 1
            if heads_the_rows or (adds_up and (is_last or has_subtotals)):
                self._notes.add("total", line)
            elif is_last and is_large(figures, before.sums):
                self._note_disagreement(waiting)
            else:
                if any(map(label_of, cells)):
                    self._notes.add("named_like_total", line)
                yield line, cells

    def _note_disagreement(self, total: _Waiting) -> None:
        is_last = total.after.rows == total.running.now.rows
        if is_last and total.before.rows > 3 and is_counted_again(total.figures, total.before.sums):
            raise UnreadableFile(
                f"The rows of {self._name} add up to a multiple of the total on line {total.line}, so some of them "
                "are subtotals that look like items. Export the file without subtotals, or show a pivot table in "
                "tabular form."
            )
        self._notes.add("total_disagrees", total.line)
