"""Writes an answer as CSV or as JSON, a row at a time."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

from wmsdiag.base import jsontext
from wmsdiag.reports.rows.answer import Answer
from wmsdiag.reports.rows.items import text_of

# A spreadsheet takes a text that starts so for a formula, even in quotes.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# Where the list separator is a semicolon, Excel starts a new cell at each one, whatever the quotes.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?="?(?:[=@]|[+-](?![\d.,]*(?:;|$))))')
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?", re.ASCII)
# A spreadsheet reads such a text as a number or a date, and shows something else: 000123, an SSCC, 1E5, 1-2.
_FRAGILE = re.compile(r"-?0\d+|\d{12,}|\d+[eE][+-]?\d+|\d{1,4}[-/]\d{1,4}|-?(?=[\d.]{17})\d+\.\d+", re.ASCII)

Progress = Callable[[int], None]


def write_csv(answer: Answer, file: TextIO, progress: Progress) -> list[str]:
    """Writes the rows as RFC 4180 has it, to a file that leaves line ends alone. Returns warnings."""
    guarded = 0
    is_fragile = False

    def cells(values: Sequence[Any]) -> Iterable[str]:
        nonlocal guarded, is_fragile
        for value in values:
            text = text_of(value)
            safe = text
            if isinstance(value, str | list) and not _NEGATIVE_NUMBER.fullmatch(text):
                safe = _FORMULA_AFTER_SEMICOLON.sub(";'", f"'{text}" if _FORMULA.match(text) else text)
            guarded += safe != text
            is_fragile = is_fragile or (isinstance(value, str) and bool(_FRAGILE.fullmatch(text)))
            yield safe

    writer = csv.writer(file, lineterminator="\r\n")
    if answer.rows.columns:
        writer.writerow(cells(answer.rows.header))
    for number, row in enumerate(answer.rows, 1):
        writer.writerow(cells(row))
        progress(number)
    warnings = []
    if guarded:
        warnings.append(f"Texts that a spreadsheet would run as a formula have an apostrophe before it: {guarded:,}.")
    if guarded or is_fragile:
        warnings.append(
            "Excel drops leading zeros and rounds long codes when it opens CSV. Only a workbook keeps every text as "
            "it is: use --output FILE.xlsx."
        )
    return warnings


def write_json(answer: Answer, file: TextIO, progress: Progress, *, only_ascii: bool) -> None:
    """Writes the result with each of its items on a line."""
    encoder = json.JSONEncoder(ensure_ascii=only_ascii, separators=(",", ":"))

    def spelt(value: Any) -> str:
        return jsontext.visible(encoder.encode(value))

    for index, (key, value) in enumerate(answer.result.items()):
        file.write(f"{',' if index else '{'}\n  {spelt(key)}: ")
        if key != "items" or not answer.items.count:
            file.write(spelt(value))
            continue
        for number, item in enumerate(answer.items, 1):
            file.write(f"{',' if number > 1 else '['}\n    {spelt(item)}")
            progress(number)
        file.write("\n  ]")
    file.write("\n}\n")
