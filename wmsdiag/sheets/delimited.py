"""Splits a text file into cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from wmsdiag.base.text import decode
from wmsdiag.sheets.tables import MAX_LINES, Row, Table, UnreadableFile, cut_short

_SEPARATORS = "\t;|,"
_SAMPLE = 100_000
_UNWRITTEN = 4
# A line that is added to every file. It ends up inside a cell if a quotation mark is still open.
_END = "\uffff"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n])', re.IGNORECASE)
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|<head|<meta|<style|<div|MIME-Version:)", re.IGNORECASE)
_BORDERED_LINE = re.compile(r"^ *\|.*\|[ \r]*$", re.MULTILINE)
_RULE = re.compile(r"^[ |+]*---[-|+ \r]*$", re.MULTILINE)


def read_delimited(name: str, content: bytes) -> list[Table]:
    """Returns a table for each separator that the file may have. The one that is on most lines comes first."""
    text, encoding = decode(content)
    sample = text[:_SAMPLE]
    _refuse_other_formats(name, sample)
    # Windows sets a file's size before it copies the content, so an interrupted copy ends in zeros.
    if text.endswith("\0" * _UNWRITTEN):
        raise UnreadableFile(
            f"{name} ends in zero bytes, so it was probably copied only in part. Copy or export it again."
        )
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise UnreadableFile(f"{name} has more than {MAX_LINES:,} lines. Export one warehouse at a time.")
    table = partial(Table, encoding=encoding, ends_mid_line=not text.endswith(("\n", "\r")))
    tables = [table(partial(_rows, name, content, encoding, each), separator=each) for each in _separators(sample)]
    if _BORDERED_LINE.search(sample) and _RULE.search(sample):
        tables.insert(0, table(partial(_bordered_rows, name, content, encoding), separator="|"))
    return tables


def _refuse_other_formats(name: str, sample: str) -> None:
    if not sample.strip():
        raise UnreadableFile(f"{name} is empty. Export it again.")
    if _MARKUP.match(sample):
        raise UnreadableFile(
            f"{name} holds a web page or XML, which some ERPs export under the name of a workbook. "
            "Open it in a spreadsheet program, and save it as .xlsx."
        )
    # Further down, zero bytes are the padding of an older system's fields.
    if "\0" in sample[:16] or sample.startswith("%PDF"):
        raise UnreadableFile(
            f"{name} is neither a workbook nor text in UTF-8, Windows-1252 or UTF-16 with a byte order mark. "
            "Save it as .xlsx or as CSV in UTF-8."
        )


def _separators(sample: str) -> list[str]:
    if declared := _DECLARED_SEPARATOR.match(sample):
        return [declared[1]]
    lines = sample.splitlines()
    found = [separator for separator in _SEPARATORS if separator in sample]
    found.sort(key=lambda separator: -sum(separator in line for line in lines))
    return found or [","]


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")


def _rows(name: str, content: bytes, encoding: str, separator: str) -> Iterator[Row]:
    end = [_END]
    reader = csv.reader(chain(_lines(content, encoding), end), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            last_line = reader.line_num
            if last_line > line and (cells[-1].endswith(_END) or _holds_rows(cells, separator)):
                raise _open_quote(name, line)
            if cells == end:
                return
            yield line, list(map(str.strip, cells))
            line = last_line + 1
    except csv.Error:
        raise _open_quote(name, line) from None


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Tells whether a cell of several lines is really rows that a stray quotation mark has joined."""
    for cell in cells:
        # In prose, a space follows a comma or a semicolon.
        separators = cell.count(separator) - cell.count(f"{separator} ")
        if ("\n" in cell or "\r" in cell) and separators >= max(len(cells) - 1, 1):
            return True
    return False


def _open_quote(name: str, line: int) -> UnreadableFile:
    return UnreadableFile(
        f"Line {line} of {name} opens a quotation mark that it does not close. "
        "Remove the mark or, if the file was cut short, export it again."
    )


def _bordered_rows(name: str, content: bytes, encoding: str) -> Iterator[Row]:
    """Reads a list that is drawn with bars and dashes, as SAP's are. It quotes nothing."""
    widths: list[int] = []
    for line, text in enumerate(_lines(content, encoding), 1):
        if text.startswith("|") and not text.rstrip(" ").endswith(("|", "\n", "\r")):
            raise cut_short(name, line)
        inner = text.strip().removeprefix("|").removesuffix("|")
        cells = inner.split("|")
        if len(cells) > len(widths) > 1 and 2 * len(widths) > len(cells):
            cells = _cut(inner, widths) or cells
        if len(cells) > 1 and len(cells) != len(widths):
            widths = list(map(len, cells))
        yield line, list(map(str.strip, cells))


def _cut(text: str, widths: list[int]) -> list[str] | None:
    """Cuts a line where the lines above have their bars, so that a bar in a description stays in its cell."""
    cells = re.fullmatch(r"\|".join(f"(.{{{width}}})" for width in widths), text)
    return list(cells.groups()) if cells else None
