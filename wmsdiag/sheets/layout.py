"""The shape of a table's rows, as its header and first rows show it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import cast

from wmsdiag.sheets.header import Header, plain
from wmsdiag.sheets.keys import is_date
from wmsdiag.sheets.labels import is_footer, is_footer_word, is_row_count, is_unit_column, label_of, may_hold_label
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.tables import AS_ABOVE, Cell

_SAMPLE = 1_000
_RULE = re.compile(r"[-=_+: \x1a]*")
_CODE = re.compile(r"(?:'|=\")?\w[^ :]*")
_UNIT = re.compile(r"\D+[23]?|(?:BOX|CAJA|PACK|CS|PK) ?\d+", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


class Layout:
    """Says where the columns are, and how a row differs from the item above it."""

    def __init__(self, header: Header, key_count: int) -> None:
        self.keys = header.positions[:key_count]
        self.values = header.positions[key_count:]
        self._header = header
        self._titles = {_without_digits(cells) for _, cells in header.titles}
        last_read = max(header.positions)
        first_rows = list(islice(header.rows_below(), _SAMPLE))
        sample = [cells for _, cells in first_rows if len(cells) > last_read and any(cells)]
        named = len(header.cells)
        # Some programs end each row with a separator, but not the header.
        widths = Counter(len(cells) for cells in sample if not any(cells[named:]))
        self.width = named if widths[named] or not widths else max(named, widths.most_common(1)[0][0])
        self._may_end_empty = any(cells[named - 1] == "" for cells in sample if len(cells) == self.width)
        self.sample = [(line, self.padded(cells)) for line, cells in first_rows]
        # This is where the 5 of an unquoted 1,5 lands.
        self.fraction_columns = [each + 1 for each in self.values if self._may_split(sample, each)]
        self.date_columns = [each for each in self.keys if _mostly(is_date, sample, each)]
        free = [each for each in range(named) if each not in header.positions]
        # A column called Unit may also hold the codes of pallets.
        units = [each for each in free if is_unit_column(header.cells[each]) and _mostly(_is_unit, sample, each)]
        # Of several, the quantity's unit is the one nearest to it.
        self.unit = min(units, key=lambda unit: abs(unit - self.values[0] - 0.5)) if units and self.values else None
        self._others = [each for each in free if each != self.unit]
        whole = [cells for cells in sample if len(cells) >= named]
        self._usual_gaps = {self._gaps(cells) for cells in whole if self._is_plain_item(cells)}
        self._words_before_values = [
            each for each in free if each < max(self.values, default=0) and _mostly(_has_words, whole, each)
        ]

    def padded(self, cells: list[Cell]) -> list[Cell]:
        return cells + [""] * (self.width - len(cells))

    def may_hold_label(self, rows: Sequence[list[Cell]]) -> bool:
        if self._header.table.sheet is not None:
            rows = [[cell for cell in cells if isinstance(cell, str)] for cells in rows]
        return may_hold_label(cast(Sequence[list[str]], rows))

    def _may_split(self, sample: list[list[Cell]], value: int) -> bool:
        """Tells whether digits after a value may be its decimals, in a column that has no name or that rows omit."""
        names = self._header.cells
        if self._header.table.separator != "," or value + 1 >= len(names):
            return False
        if names[value + 1] == "":
            return True
        items = [cells for cells in sample if self._is_plain_item(cells)]
        shortest = min(map(len, items), default=len(names))
        if shortest >= len(names) or any("." in str(cells[value]) for cells in items):
            return False
        return not any(str(self.padded(cells)[value + 1]).isdecimal() for cells in items if len(cells) == shortest)

    def _is_plain_item(self, cells: list[Cell]) -> bool:
        has_number = any(readings(cells[each]) for each in self.values)
        return has_number and cells[self.keys[0]] != "" and not self.may_hold_label([cells])

    def _gaps(self, cells: list[Cell]) -> tuple[int, ...]:
        return tuple([each for each in self._others if cells[each] == ""])

    def has_an_items_shape(self, cells: list[Cell]) -> bool:
        """Tells whether a row starts its key with a code, and fills the other columns that items fill."""
        return bool(_CODE.fullmatch(str(cells[self.keys[0]]))) and self._gaps(cells) in self._usual_gaps

    def has_spilled(self, cells: list[Cell]) -> bool:
        """Tells whether a separator inside a cell may have pushed a row's cells to the right."""
        if any(str(cells[each]).isdecimal() for each in self.fraction_columns if each < len(cells)):
            return True
        return any(cells[len(self._header.cells) :]) or (len(cells) > self.width and self._may_end_empty)

    def is_header(self, cells: list[Cell]) -> bool:
        return all(plain(cells[each]) == plain(self._header.cells[each]) for each in self._header.positions)

    def has_other_names(self, cells: list[Cell]) -> bool:
        """Tells whether a header further down lacks a column that the first has before its last value."""
        names = self._header.cells[: max(self._header.positions)]
        return any(name and plain(name) != plain(cell) for name, cell in zip(names, cells, strict=False))

    def has_slipped(self, cells: list[Cell]) -> bool:
        """Tells whether a short row lacks a cell in its middle: it has a number where other rows have words."""
        return any(readings(cells[each]) and not _has_words(cells[each]) for each in self._words_before_values)

    def is_footer(self, cells: list[Cell], above: list[Cell], *, has_numbers: bool) -> bool:
        """Tells whether a row that is not empty is a footer, such as `Page 2 of 9`."""
        first, *others = [cell for cell in cells if cell != ""]
        if not is_footer(first) and not is_footer_word(first):
            return False
        if not has_numbers:
            return is_footer(first) and not self.has_own_text(cells, above)
        # "Fin de série" starts like a footer, and so may any description.
        if any(map(_has_words, others)) or any(cells[each] not in ("", first) for each in self.keys):
            return False
        return str(first).endswith(":") or is_row_count(first) or self.has_gaps(cells, above)

    def repeats_a_title(self, cells: list[Cell]) -> bool:
        """Tells whether a row is one of those above the header, but for a date or a page number."""
        return bool(self._titles) and _without_digits(cells) in self._titles

    def has_gaps(self, cells: list[Cell], above: list[Cell]) -> bool:
        """Tells whether a row leaves out a description or the like that the item above it has."""
        return any(cells[each] == "" and above[each] != "" for each in self._others)

    def is_full(self, cells: list[Cell], above: list[Cell]) -> bool:
        """Tells whether a row has words beside its key, and no gaps."""
        return any(_has_words(cells[each]) for each in self._others) and not self.has_gaps(cells, above)

    def has_own_text(self, cells: list[Cell], above: list[Cell]) -> bool:
        """Tells whether a row is full, and describes something other than the item above it."""
        changed = [cells[each] for each in self._others if above[each] not in ("", cells[each])]
        return self.is_full(cells, above) and any(_has_words(cell) for cell in changed)

    def labelled_columns(self, cells: list[Cell]) -> list[int]:
        """Returns the columns, other than keys and values, in which a row names a total."""
        return [each for each in self._others if label_of(cells[each])]


def is_blank(cells: list[Cell]) -> bool:
    """Tells whether a row is empty, or a rule of dashes."""
    return all(isinstance(cell, str) and _RULE.fullmatch(cell) for cell in cells)


def _mostly(test: Callable[[Cell], bool], rows: list[list[Cell]], position: int) -> bool:
    filled = [cells[position] for cells in rows if position < len(cells) and cells[position] not in ("", AS_ABOVE)]
    return 2 * sum(map(test, filled)) > len(filled)


def _is_unit(cell: Cell) -> bool:
    return bool(_UNIT.fullmatch(str(cell)))


def _has_words(cell: Cell) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _without_digits(cells: list[Cell]) -> str:
    return _DIGITS.sub("", "".join(map(str, cells))).replace(" ", "")
