"""Counts what was skipped or normalised. No note holds a cell's text."""

from dataclasses import dataclass, field

_FIRST_LINES = 5

# What each kind of note says about its lines.
_KINDS = {
    "title": "Lines above the header were skipped.",
    "empty": "Empty lines and rules were skipped.",
    "repeated_header": "Repeats of the header were skipped.",
    "text": "Headings, footers and other lines of text were skipped.",
    "total": "Total lines were skipped.",
    "total_disagrees": "Total lines were skipped that are not the sum of the rows. Rows may be missing from the file.",
    "unnamed_total": "The last row was skipped as a total, since it is the sum of all the others.",
    "named_like_total": "Rows that are named like a total, but do not show that they are one, were read as items.",
    "empty_key": "Rows with a quantity and no key were summed under an empty key.",
    "empty_value": "Empty quantities were read as 0.",
    "short_row": "Rows with fewer cells than the header were read as if their last cells were empty.",
    "merged_key": "A key in merged cells, or above ditto marks, was given to each of their rows.",
    "key_from_above": "Empty keys were taken from the row above, since the file seems to print each key only once.",
    "text_marks": 'The marks that keep a key as text in a spreadsheet, \' or ="…", were removed.',
    "damaged_key": "Keys that a spreadsheet has rounded or replaced with an error were set apart, and match nothing.",
    "decimal_comma": "Numbers were read with a decimal comma.",
    "thousands": "Thousands separators were removed.",
    "negative": "Numbers with a minus after them, or in brackets, were read as negative.",
    "unit": "Units beside numbers were dropped, and nothing was converted.",
}
# These may make a comparison wrong, so a person should look at their lines.
_DOUBTFUL = ("total_disagrees", "unnamed_total", "named_like_total", "empty_key", "key_from_above", "damaged_key")


@dataclass
class Note:
    """One kind of thing that was skipped or normalised, with how often it was and its first lines."""

    kind: str
    count: int = 0
    lines: list[int] = field(default_factory=list)

    @property
    def what(self) -> str:
        return _KINDS[self.kind]

    @property
    def is_doubtful(self) -> bool:
        return self.kind in _DOUBTFUL


class Notes:
    """The notes on one file."""

    def __init__(self) -> None:
        self._notes = {kind: Note(kind) for kind in _KINDS}

    def add(self, kind: str, *lines: int) -> None:
        note = self._notes[kind]
        note.count += len(lines)
        if len(note.lines) < _FIRST_LINES or min(lines, default=0) < note.lines[-1]:
            note.lines = sorted({*note.lines, *lines})[:_FIRST_LINES]

    def lines_of(self, kind: str) -> list[int]:
        return self._notes[kind].lines

    def found(self) -> list[Note]:
        return [note for note in self._notes.values() if note.count]
