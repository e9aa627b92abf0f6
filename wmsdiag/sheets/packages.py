"""Reads from a workbook's XML what python-calamine does not tell. Rows and columns count from 0."""

import io
import re
from collections.abc import Iterator
from typing import Literal
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]

_CHUNK = 1_000_000
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*><(?:\w+:)?(?:v|f|is)\b')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c (?P<attributes>[^>]*)><(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)"
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v>(?P<result>0?)<[^>]*>)?</"
)
_ANY_FORMULA = re.compile(rb"f(?:>|\s)(?<=[<:]f.)")
_REFERENCE = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"')
_RECALCULATES = re.compile(rb'fullCalcOnLoad="(1|true)"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def kind_of(content: bytes) -> Literal["xlsx", "ods", "binary"]:
    names = _open(content).namelist() if content.startswith(b"PK") else []
    if "xl/workbook.xml" in names:
        return "xlsx"
    return "ods" if "content.xml" in names else "binary"


def cell_count(content: bytes, sheet: str, enough: int) -> int:
    """Returns how many cells lie between A1 and a sheet's last row and column.

    The size that the sheet declares is taken if it is at most `enough`. It includes cells that only have a format.
    """
    rows = 0
    columns = 0
    for chunk in _chunks(content, sheet):
        if declared := _DIMENSION.search(chunk):
            row, column = _place(declared[1], declared[2])
            if (row + 1) * (column + 1) <= enough:
                return (row + 1) * (column + 1)
        if filled := _FILLED_CELL.findall(chunk):
            rows = max(rows, int(filled[-1][1]))
            columns = max(columns, *(_place(letters, b"1")[1] + 1 for letters in {cell[0] for cell in filled}))
    return rows * columns


def formulas_without_results(content: bytes, sheet: str) -> Iterator[Place]:
    """Finds the formulas that a program wrote and no spreadsheet has calculated.

    Some programs store no result. Others store 0, and ask for a recalculation when the workbook is opened.
    """
    zero_is_a_placeholder = bool(_RECALCULATES.search(_open(content).read("xl/workbook.xml")))
    for chunk in _chunks(content, sheet):
        if not _ANY_FORMULA.search(chunk):
            continue
        for formula in _FORMULA.finditer(chunk):
            gives_empty_text = b't="str"' in formula["attributes"] and not zero_is_a_placeholder
            is_missing = zero_is_a_placeholder if formula["result"] else not gives_empty_text
            if is_missing and (reference := _REFERENCE.search(formula["attributes"])):
                yield _place(reference[1], reference[2])


def ods_merges(content: bytes, sheet: str) -> Iterator[tuple[Place, Place]]:
    """Finds the first and last cell of each merge that goes down a column."""
    row = 0
    in_sheet = False
    for event, element in ElementTree.iterparse(_open(content).open("content.xml"), ("start", "end")):
        if event == "start" and element.tag == f"{_ODS}table":
            in_sheet = element.get(f"{_ODS}name") == sheet
        elif event == "end" and element.tag == f"{_ODS}table-row":
            if in_sheet:
                column = 0
                for cell in element:
                    if (spanned := _count(cell, "rows-spanned")) > 1:
                        yield (row, column), (row + spanned - 1, column)
                    column += _count(cell, "columns-repeated")
                row += _count(element, "rows-repeated")
            element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", "1"))


def _open(content: bytes) -> ZipFile:
    return ZipFile(io.BytesIO(content))


def _chunks(content: bytes, sheet: str) -> Iterator[bytes]:
    """Yields the XML of a sheet in pieces that end where a row does."""
    package = _open(content)
    sheets = ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
    identifier = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
    relations = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    target = {each.attrib["Id"]: each.attrib["Target"] for each in relations}[identifier]
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    with package.open({name.lower(): name for name in package.namelist()}[path.lower()]) as part:
        rest = b""
        while more := part.read(_CHUNK):
            whole, end, rest = (rest + more).rpartition(b"row>")
            yield whole + end


def _place(letters: bytes, digits: bytes) -> Place:
    column = 0
    for letter in letters:
        column = column * 26 + letter - ord("A") + 1
    return int(digits) - 1, column - 1
