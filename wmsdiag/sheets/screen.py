"""Tells which rows are only text, and refuses those whose cells are not in the header's columns."""

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.keys import key_text
from wmsdiag.sheets.labels import is_footer_word, label_of
from wmsdiag.sheets.layout import Layout, is_blank
from wmsdiag.sheets.numbers import readings
from wmsdiag.sheets.quantities import is_empty
from wmsdiag.sheets.tables import Cell, UnreadableFile, is_error, quoted


class Screen:
    """Looks at one row, before its quantities are read."""

    def __init__(self, name: str, header: Header, layout: Layout) -> None:
        self._name = name
        self._header = header
        self._layout = layout

    def kind_to_skip(self, cells: list[Cell], above: list[Cell], item_count: int) -> str | None:
        """Returns the kind of note for a row that is neither an item nor a total. `above` is the last item."""
        layout = self._layout
        if is_blank(cells):
            return "empty"
        values = [cells[each] for each in layout.values if not is_empty(cells[each])]
        has_numbers = any(map(readings, values))
        if not has_numbers and layout.is_header(cells):
            return "repeated_header"
        if layout.is_footer(cells, above, has_numbers=has_numbers) or _counts_the_rows(cells, item_count):
            return "text"
        if has_numbers or not layout.values or any(map(is_error, values)):
            return None
        key = "".join(key_text(cells[each]) for each in layout.keys)
        if not values and any(map(label_of, cells)) and not layout.has_own_text(cells, above):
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
        is_prose = " " in key and not any(" " in key_text(above[each]) for each in layout.keys)
        has_gaps = layout.has_gaps(cells, above)
        return "text" if not key or (is_alone and (is_prose or has_gaps)) or (is_prose and has_gaps) else None

    def require_same_table(self, line: int, cells: list[Cell], kind: str) -> None:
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

    def require_no_slip(self, line: int, cells: list[Cell]) -> None:
        if self._layout.has_slipped(cells):
            raise UnreadableFile(
                f"Line {line} of {self._name} has fewer cells than the header, and they seem to be in the wrong "
                "columns. Add the missing cell or, if a line break has split a row, join its lines."
            )

    def require_no_spill(self, line: int, cells: list[Cell]) -> None:
        if self._layout.has_spilled(cells):
            raise UnreadableFile(
                f"Line {line} of {self._name} has {len(cells)} cells, so a separator may have split one. "
                f"Put quotation marks around a number or a text that holds {self._header.table.separator!r}, "
                "or export the file with another separator."
            )


def _counts_the_rows(cells: list[Cell], count: int) -> bool:
    """Tells whether a row is a word such as Lines, and the number of rows above it."""
    first, *others = [cell for cell in cells if cell != ""]
    return count > 1 and others in ([count], [str(count)]) and is_footer_word(first)
