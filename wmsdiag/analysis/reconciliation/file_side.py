"""Enters a file's sums in a new ledger, and keeps no more of the file than a result tells."""

from dataclasses import dataclass
from itertools import islice

from wmsdiag.analysis.reconciliation.ledger import BATCH, Key, Ledger, Number, Side, key_of
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.jsontext import Object
from wmsdiag.sheets.extract import Extract, read_extract
from wmsdiag.sheets.grid import read_grid
from wmsdiag.sheets.notes import Note


@dataclass(frozen=True)
class FileSide:
    """A file's sums, under its keys as they are written."""

    ledger: Ledger
    key_columns: list[str]
    # The keys that a spreadsheet has spoilt. They count in `rows` and `totals`, but are not in the ledger.
    damaged: list[Key]
    # How many other keys it has.
    key_count: int
    rows: int
    # The rows whose key an earlier row has.
    repeats: int
    totals: tuple[Number, ...]
    notes: list[Note]
    # How the file was read.
    about: Object


def read_file_side(file: DataFile, question: FileQuestion) -> FileSide:
    grid = read_grid(file.name, file.content, question.sheet)
    extract = read_extract(grid, list(question.keys), list(question.values), question.decimal)
    ledger = Ledger(len(question.values))
    items = iter(extract.items)
    while batch := list(islice(items, BATCH)):
        keys, sums, _, _ = zip(*batch, strict=True)
        ledger.add(Side.FILE, map(key_of, keys), zip(*sums, strict=True))
    return FileSide(
        ledger=ledger,
        key_columns=extract.key_columns,
        damaged=[key_of(item.key) for item in extract.damaged],
        key_count=len(extract.items),
        rows=extract.rows,
        repeats=extract.rows - len(extract.items) - len(extract.damaged),
        totals=extract.totals,
        notes=extract.notes,
        about=_about(file.name, extract),
    )


def _about(name: str, extract: Extract) -> Object:
    table = extract.header.table
    about = {
        "name": name,
        "sheet": table.sheet,
        "encoding": table.encoding,
        "separator": table.separator,
        "decimal": extract.decimal,
        "header_line": extract.header.line,
    }
    return {key: value for key, value in about.items() if value is not None}
