"""Goes through the rows below a header, and sums or skips each."""

from collections.abc import Sequence
from itertools import accumulate, compress, islice
from typing import NamedTuple, cast

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.items import Sums
from wmsdiag.sheets.keys import DITTO_MARKS, JOINER, is_damaged, key_text, sound_texts
from wmsdiag.sheets.labels import is_footer_word, label_of
from wmsdiag.sheets.layout import Layout, is_blank
from wmsdiag.sheets.notes import Notes
from wmsdiag.sheets.numbers import Mark, Number, Quantity, readings
from wmsdiag.sheets.outline import Outline
from wmsdiag.sheets.quantities import NOTHING, Quantities, is_empty
from wmsdiag.sheets.subtotals import Subtotals
from wmsdiag.sheets.tables import AS_ABOVE, Cell, Row, UnreadableFile, cut_short, has_text_marks, is_error, quoted
from wmsdiag.sheets.totals import Figures, Judge, Point, RunningSums, Verdict, is_counted_again, is_large
from wmsdiag.sheets.units import Units

_BATCH = 512
_PARTS = 8


class _Waiting(NamedTuple):
    """A line that may be a total, until the rows below it are known."""

    line: int
    cells: list[Cell]
    figures: Figures
    adds_up: bool
    before: Point
    after: Point
    running: RunningSums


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
        self._last_total_line = 0
        self._unproven: list[_Waiting] = []
        self._undecided: list[_Waiting] = []

    def read(self) -> None:
        self.notes.add("title", *(line for line, _ in self._header.titles))
        rows = self._header.rows_below()
        while batch := list(islice(rows, _BATCH)):
            self._read_batch(batch)
            self._last_line = batch[-1][0]
        self._decide_waiting_lines()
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
        if line in self._subtotal_lines or (self._outline.columns and self._outline.is_heading(cells)):
            self.notes.add("total" if line in self._subtotal_lines else "text", line)
            self._outline.remember(cells)
            return
        if kind := self._kind_to_skip(cells):
            self._require_same_table(line, cells, kind)
            self.notes.add(kind, line)
            self._running.mark_break()
            return
        if layout.has_spilled(found):
            raise UnreadableFile(
                f"Line {line} of {self._name} has {len(found)} cells, so a separator may have split one. "
                f"Put quotation marks around a number or a text that holds {self._header.table.separator!r}, "
                "or export the file with another separator."
            )
        if self._is_item(line, cells):
            if len(found) < len(self._header.cells):
                self._require_no_slip(line, cells)
                self.notes.add("short_row", line)
            if self._outline.fill(cells):
                self.notes.add("key_from_above", line)
            numbers = [[quantity.number] for quantity in self._add_row(line, cells)]
            self._running.add(1, numbers, self._unit_in(cells))
            self._last_item = cells

    def _unit_in(self, cells: list[Cell]) -> list[Cell]:
        return [] if self._layout.unit is None else [cells[self._layout.unit]]

    def _require_same_table(self, line: int, cells: list[Cell], kind: str) -> None:
        """Refuses a line of names that shows the columns to be other than the header said."""
        if kind == "repeated_header" and self._layout.has_other_names(cells):
            raise UnreadableFile(
                f"Line {line} of {self._name} starts another table, which may count the same stock again. "
                "Keep only one of the tables."
            )
        names = [*self._header.cells, ""]
        for each in self._layout.values:
            parts = [cell for cell in cells[each : each + 2] if cell != ""]
            if line == self._header.line + 1 and kind == "text" and len(parts) == 2 and not names[each + 1]:
                raise UnreadableFile(
                    f"{names[each]!r} heads several columns of {self._name}. In `values`, name the right one as line "
                    f"{line} does, such as {quoted(parts[0])} or {quoted(parts[1])}."
                )

    def _require_no_slip(self, line: int, cells: list[Cell]) -> None:
        if self._layout.has_slipped(cells):
            raise UnreadableFile(
                f"Line {line} of {self._name} has fewer cells than the header, and they seem to be in the wrong "
                "columns. Add the missing cell or, if a line break has split a row, join its lines."
            )

    def _kind_to_skip(self, cells: list[Cell]) -> str | None:
        """Returns the kind of note for a row that is neither an item nor a total."""
        layout = self._layout
        if is_blank(cells):
            return "empty"
        values = [cells[each] for each in layout.values if not is_empty(cells[each])]
        has_numbers = any(map(readings, values))
        if not has_numbers and layout.is_header(cells):
            return "repeated_header"
        if layout.is_footer(cells, self._last_item, has_numbers=has_numbers) or self._counts_the_rows(cells):
            return "text"
        if has_numbers or not layout.values or any(map(is_error, values)):
            return None
        key = "".join(key_text(cells[each]) for each in layout.keys)
        if not values and any(map(label_of, cells)) and not layout.has_own_text(cells, self._last_item):
            return "total"
        if not values and layout.has_an_items_shape(cells):
            return None
        if layout.repeats_a_title(cells) or key.endswith(":"):
            return "text"
        if values:
            # Such as a line of units below the header.
            is_caption = not key and not any(character.isdigit() for value in values for character in str(value))
            return "text" if is_caption else None
        is_alone = sum(cell != "" for cell in cells) == 1
        is_prose = " " in key and not any(" " in key_text(self._last_item[each]) for each in layout.keys)
        has_gaps = layout.has_gaps(cells, self._last_item)
        return "text" if not key or (is_alone and (is_prose or has_gaps)) or (is_prose and has_gaps) else None

    def _counts_the_rows(self, cells: list[Cell]) -> bool:
        """Tells whether a row is a word such as Lines, and the number of rows above it."""
        first, *others = [cell for cell in cells if cell != ""]
        count = self._running.now.rows
        return count > 1 and others in ([count], [str(count)]) and is_footer_word(first)

    def _is_item(self, line: int, cells: list[Cell]) -> bool:
        """Tells whether a row is to be summed now. Otherwise it is a total line, or waits for the end of the table."""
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
        running = self._running.to_check(figures, "" if layout.unit is None else cells[layout.unit])
        verdict = Judge(layout, running, cells, self._last_item, figures, key_sums).verdict()
        if verdict is Verdict.ITEM_LIKE_A_TOTAL:
            self.notes.add("named_like_total", line)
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
            self.notes.add("total", line)
            if adds_up:
                self._last_total_line = line
        self._running.mark_break()
        return False

    def _decide_waiting_lines(self) -> None:
        running = self._running
        running.mark_break()
        for each in self._unproven:
            if each.running.rows_below(each.after, each.figures):
                self.notes.add("total", each.line)
            else:
                self._note_disagreement(each)
        has_subtotals = self._last_total_line > 0 or sum(each.adds_up for each in self._undecided) > 1
        for waiting in self._undecided:
            line, cells, figures, adds_up, before, after, _ = waiting
            is_last = after.rows == running.now.rows and before.rows > 0 and line > self._last_total_line
            heads_the_rows = not before.rows and running.rows_below(after, figures) > 1
            if heads_the_rows or (adds_up and (is_last or has_subtotals)):
                self.notes.add("total", line)
            elif is_last and is_large(figures, before.sums):
                self._note_disagreement(waiting)
            else:
                self.notes.add("named_like_total", line)
                self._add_row(line, cells)

    def _note_disagreement(self, total: _Waiting) -> None:
        is_last = total.after.rows == total.running.now.rows
        if is_last and total.before.rows > 3 and is_counted_again(total.figures, total.before.sums):
            raise UnreadableFile(
                f"The rows of {self._name} add up to a multiple of the total on line {total.line}, so some of them "
                "are subtotals that look like items. Export the file without subtotals, or show a pivot table in "
                "tabular form."
            )
        self.notes.add("total_disagrees", total.line)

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
