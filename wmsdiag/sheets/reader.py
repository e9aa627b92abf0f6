"""Goes through the rows below a header, and sums or skips each."""

from collections.abc import Sequence
from itertools import accumulate, compress, islice
from typing import cast

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.items import Sums
from wmsdiag.sheets.keys import DITTO_MARKS, JOINER, is_damaged, key_text, sound_texts
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.notes import Notes
from wmsdiag.sheets.numbers import Mark, Number, Quantity
from wmsdiag.sheets.outline import Outline
from wmsdiag.sheets.quantities import NOTHING, Quantities, is_empty
from wmsdiag.sheets.repeats import require_distinct_pages
from wmsdiag.sheets.screen import Screen
from wmsdiag.sheets.subtotals import Subtotals
from wmsdiag.sheets.tables import AS_ABOVE, Cell, Row, cut_short, has_text_marks, is_error
from wmsdiag.sheets.total_lines import TotalLines
from wmsdiag.sheets.totals import RunningSums
from wmsdiag.sheets.units import Units

_BATCH = 512
_PARTS = 8


def _or_above(above: Cell, cell: Cell) -> Cell:
    return above if cell == AS_ABOVE else cell


class Reader:
    """Reads a table once. Ordinary rows are summed many at a time, and any other row is looked at alone."""

    def __init__(self, name: str, header: Header, key_count: int, decimal: Mark | None) -> None:
        self._name = name
        self._header = header
        self._layout = Layout(header, key_count)
        value_count = len(self._layout.values)
        self.quantities = Quantities(name, header, self._layout.values, decimal)
        subtotals = Subtotals(name, header, self._layout, decimal)
        self._subtotal_lines = subtotals.lines
        self._outline = Outline(self._layout, header.cells, subtotals.headed_columns)
        self.notes = Notes()
        self.sound = Sums(value_count)
        self.damaged = Sums(value_count)
        self._running = RunningSums(value_count)
        self._units = [Units(name) for _ in range(value_count)]
        self._no_key = JOINER * (key_count - 1)
        self._last_item: list[Cell] = [""] * self._layout.width
        self._last_row = self._last_item
        self._last_line = header.line
        self._screen = Screen(name, header, self._layout)
        self._totals = TotalLines(name, self._layout, self._running, self.notes)

    def read(self) -> None:
        self.notes.add("title", *(line for line, _ in self._header.titles))
        rows = self._header.rows_below()
        if self._subtotal_lines:
            self.notes.add("total", *self._subtotal_lines)
            # An outline's subtotals have the keys of the rows below them.
            if not self._outline.columns:
                rows = (row for row in rows if row[0] not in self._subtotal_lines)
        while batch := list(islice(rows, _BATCH)):
            self._read_batch(batch)
            self._last_line = batch[-1][0]
        if self.notes.lines_of("repeated_header"):
            require_distinct_pages(self._name, self._header, self._layout)
        last = self.sound.newest()
        if last and JOINER.join(last.key) == self._key(self._last_item) and self._totals.is_grand_total(last):
            self.sound.drop_newest()
            self.notes.add("unnamed_total", last.line)
        for line, cells in self._totals.late_items():
            self._add_row(line, cells)
        if self._header.table.ends_mid_line and self.notes.lines_of("short_row") == [self._last_line]:
            raise cut_short(self._name, self._last_line)

    def _read_batch(self, batch: list[Row]) -> None:
        if self._add_if_ordinary(batch):
            return
        if len(batch) <= _PARTS:
            for line, cells in batch:
                self._read_row(line, cells)
            return
        size = max(len(batch) // _PARTS, _PARTS)
        for start in range(0, len(batch), size):
            self._read_batch(batch[start : start + size])

    def _add_if_ordinary(self, batch: list[Row]) -> bool:
        """Sums rows that all have the usual width, a sound key, certain numbers and no label."""
        layout = self._layout
        lines, rows = zip(*batch, strict=True)
        if not self._subtotal_lines.isdisjoint(lines):
            return False
        short_lines = []
        if set(map(len, rows)) != {layout.width}:
            if any(map(layout.has_spilled, rows)):
                return False
            short_lines = [line for line, cells in batch if len(cells) < len(self._header.cells)]
            rows = tuple(layout.padded(cells)[: layout.width] for cells in rows)
            if short_lines and any(map(layout.has_slipped, rows)):
                return False
        columns: list[Sequence[Cell]] = list(zip(*rows, strict=True))
        if any(map(any, columns[len(self._header.cells) :])):
            return False
        if any(str(cell).isdecimal() for each in layout.fraction_columns for cell in columns[each]):
            return False
        if any("" in columns[each] for each in self._outline.columns):
            return False
        merged_lines = self._unmerge(lines, columns)
        parts = [sound_texts(columns[each], is_date_column=each in layout.date_columns) for each in layout.keys]
        quantities = [self.quantities.read_all(columns[each]) for each in layout.values]
        if None in parts or None in quantities:
            return False
        keys = list(map(JOINER.join, zip(*parts, strict=True)))
        if self._no_key in keys or layout.may_hold_label(rows):
            return False
        read = cast(list[list[Quantity]], quantities)
        if read and not all(
            layout.has_an_items_shape(cells) for cells, first in zip(rows, read[0], strict=True) if first is NOTHING
        ):
            return False
        for position, texts in zip(layout.keys, parts, strict=True):
            if texts is not columns[position]:
                self._note_text_marks(lines, columns[position])
        unit_cells = () if layout.unit is None else columns[layout.unit]
        numbers = self._add(self.sound, lines, keys, read, unit_cells)
        self._running.add(len(lines), numbers, unit_cells)
        self.notes.add("short_row", *short_lines)
        self.notes.add("merged_key", *merged_lines)
        self._last_row = self._last_item = [column[-1] for column in columns]
        self._outline.remember(self._last_item)
        return True

    def _unmerge(self, lines: Sequence[int], columns: list[Sequence[Cell]]) -> list[int]:
        """Gives each merged cell the text above it, and returns the lines on which a key was merged."""
        merged_lines: list[int] = []
        for position, column in enumerate(columns):
            if position not in self._layout.values and AS_ABOVE in column:
                filled = accumulate(column, _or_above, initial=self._last_row[position])
                columns[position] = list(filled)[1:]
                if position in self._layout.keys:
                    merged_lines += [line for line, cell in zip(lines, column, strict=True) if cell == AS_ABOVE]
        return merged_lines

    def _note_text_marks(self, lines: Sequence[int], column: Sequence[Cell]) -> None:
        self.notes.add("text_marks", *compress(lines, map(has_text_marks, column)))

    def _read_row(self, line: int, found: list[Cell]) -> None:
        layout = self._layout
        cells = layout.padded(found)
        for position, above in enumerate(self._last_row[: len(cells)]):
            marks = DITTO_MARKS if position in layout.keys else [AS_ABOVE]
            if cells[position] in marks and position not in layout.values:
                cells[position] = above
                if position in layout.keys:
                    self.notes.add("merged_key", line)
        self._last_row = cells
        if line in self._subtotal_lines or self._outline.is_heading(cells):
            if line not in self._subtotal_lines:
                self.notes.add("text", line)
            self._outline.remember(cells)
            self._last_item = cells
            return
        if kind := self._screen.kind_to_skip(cells, self._last_item, self._running.now.rows):
            self._screen.require_same_table(line, cells, kind)
            self.notes.add(kind, line)
            self._running.mark_break()
            return
        self._screen.require_no_spill(line, found)
        if self._is_item(line, cells):
            if len(found) < len(self._header.cells):
                self._screen.require_no_slip(line, cells)
                self.notes.add("short_row", line)
            if self._outline.fill(cells):
                self.notes.add("key_from_above", line)
            numbers = [[quantity.number] for quantity in self._add_row(line, cells)]
            self._running.add(1, numbers, self._unit_in(cells))
            self._last_item = cells

    def _unit_in(self, cells: list[Cell]) -> list[Cell]:
        return [] if self._layout.unit is None else [cells[self._layout.unit]]

    def _is_item(self, line: int, cells: list[Cell]) -> bool:
        layout = self._layout
        if all(cells[each] != "" for each in layout.keys) and not layout.may_hold_label([cells]):
            return True
        figures = [
            None
            if is_empty(cells[each]) or is_error(cells[each])
            else self.quantities.read(line, each, cells[each]).number
            for each in layout.values
        ]
        key_sums = self.sound.of(self._key(self._last_item))
        return self._totals.is_item((line, cells), self._last_item, figures, key_sums)

    def _key(self, cells: list[Cell]) -> str:
        return JOINER.join([key_text(cells[each]) for each in self._layout.keys])

    def _add_row(self, line: int, cells: list[Cell]) -> list[Quantity]:
        layout = self._layout
        quantities = [self.quantities.read(line, each, cells[each]) for each in layout.values]
        key = self._key(cells)
        sums = self.sound
        if any(is_damaged(cells[each], in_date_column=each in layout.date_columns) for each in layout.keys):
            self.notes.add("damaged_key", line)
            sums = self.damaged
        elif key == self._no_key:
            self.notes.add("empty_key", line)
        else:
            self._note_text_marks([line] * len(layout.keys), [cells[each] for each in layout.keys])
        self._add(sums, [line], [key], [[quantity] for quantity in quantities], self._unit_in(cells))
        return quantities

    def _add(
        self,
        sums: Sums,
        lines: Sequence[int],
        keys: list[str],
        columns: list[list[Quantity]],
        unit_cells: Sequence[Cell],
    ) -> list[Sequence[Number]]:
        """Adds rows to `sums`, and returns the numbers of each value column."""
        added: list[Sequence[Number]] = []
        for quantities, units in zip(columns, self._units, strict=True):
            numbers, suffixes, notes = zip(*quantities, strict=True)
            added.append(numbers)
            for kind in set().union(*set(notes)):
                self.notes.add(kind, *[line for line, kinds in zip(lines, notes, strict=True) if kind in kinds])
            # Rows with a damaged key or none are not of one item.
            if (unit_cells or any(suffixes)) and sums is self.sound and keys != [self._no_key]:
                units.check(lines, keys, suffixes if any(suffixes) else unit_cells, numbers)
        sums.add(lines, keys, added)
        return added
