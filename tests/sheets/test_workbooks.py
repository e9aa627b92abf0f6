import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from tests.support.sheets import notes, read, refusal, sums, workbook
from wmsdiag.sheets.workbooks import MAX_UNPACKED_BYTES

HEADER = ["Item", "Qty"]
STOCK = [HEADER, ["A", 5]]


def ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        spaces = " ".join(
            f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
        )
        body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        package.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="S">{body}</table:table>'
            "</office:document-content>",
        )
    return file.getvalue()


def ods_cell(text, rows=1):
    return (
        f'<table:table-cell office:value-type="string" table:number-rows-spanned="{rows}">'
        f"<text:p>{text}</text:p></table:table-cell>"
    )


def test_typed_cells_are_read_as_the_sheet_shows_them():
    rows = [[], [None, "Stock"], [None, *HEADER], [None, 123, 0.1 + 0.2], [None, "123", "1,5"], [None, "0123", 1.25]]

    extract = read(workbook(Stock=rows))

    assert list(extract.items) == [(("123",), (Decimal("1.8"),), 2, 4), (("0123",), (Decimal("1.25"),), 1, 6)]


def test_a_code_that_was_rounded_or_taken_for_a_date_is_set_apart():
    extract = read(workbook(Stock=[HEADER, [376123456789012345, 1], [999999999999999, 2], [date(2026, 3, 1), 3]]))

    assert sums(extract) == {"999999999999999": 2}
    assert [item.key for item in extract.damaged] == [("3.76123456789012E+17",), ("2026-03-01",)]


def test_a_column_of_dates_can_be_a_key():
    assert sums(read(workbook(Stock=[HEADER, [date(2026, 3, 1), 3]]))) == {"2026-03-01": 3}


def test_a_merged_key_counts_for_each_row_and_a_merged_quantity_once():
    def merge(book, sheet):
        sheet.merge_range("B1:B2", "Item")
        sheet.merge_range("B3:B5", 123)
        sheet.merge_range("C5:C6", 4)

    rows = [[], [None, None, "Qty"], [None, None, 1], [None, None, 2], [], [None, "B"]]

    extract = read(workbook(merge, Stock=rows))

    assert sums(extract) == {"123": 7, "B": 0}
    assert notes(extract)["merged_key"] == [4, 5]


def test_an_opendocument_sheet_is_read_with_its_merges():
    covered = "<table:covered-table-cell/>"
    rows = [ods_cell("Item") + ods_cell("Qty"), ods_cell("A", rows=2) + ods_cell(1), covered + ods_cell(2)]

    assert sums(read(ods(rows))) == {"A": 3}


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda _, sheet: sheet.write_formula("B3", "=NA()", None, "#N/A"), "a spreadsheet's error"),
        (lambda _, sheet: sheet.write_formula("B3", "=1+1"), "a formula with no result"),
        (lambda _, sheet: sheet.write_formula("B3", "=1+1", None, ""), "a formula with no result"),
        (lambda _, sheet: sheet.write("B3", date(2026, 5, 1)), "a date or a time"),
        (lambda _, sheet: sheet.write("B3", True), "not a number"),
    ],
)
def test_a_quantity_that_the_workbook_does_not_hold_is_refused(write, cause):
    message = refusal(workbook(write, Stock=[HEADER, ["A", 1], ["B"]]))

    assert message.startswith("Line 3 of stock")
    assert cause in message


def test_a_formula_counts_with_its_result_and_a_total_needs_none():
    def calculate(book, sheet):
        sheet.write_formula("B3", "=1+1", None, 2)

    assert sums(read(workbook(calculate, Stock=[*STOCK, ["B"], ["Total", "=SUM(B2:B3)"]]))) == {"A": 5, "B": 2}


def test_the_one_visible_sheet_that_has_the_columns_is_chosen():
    content = workbook(lambda book, _: book.worksheets()[3].hide(), Cover=[["Hello"]], Empty=[], Now=STOCK, Old=STOCK)

    assert read(content).header.table.sheet == "Now"
    assert read(content, sheet="old").header.table.sheet == "Old"


def test_several_sheets_with_the_columns_ask_for_one():
    content = workbook(North=STOCK, South=[HEADER, ["A", 6]])

    assert "'North', 'South'. Give `sheet`" in refusal(content)
    assert "Did you mean South?" in refusal(content, sheet="Suoth")
    assert sums(read(content, sheet="South")) == {"A": 6}


def test_a_stray_cell_far_from_the_table_is_refused_but_a_stray_format_is_not():
    assert "stray cell" in refusal(workbook(lambda _, sheet: sheet.write("XFD2000", "x"), Stock=STOCK))

    formatted = workbook(lambda book, sheet: sheet.write_blank("XFD2000", None, book.add_format()), Stock=STOCK)
    assert sums(read(formatted)) == {"A": 5}


def test_a_workbook_that_cannot_be_opened_is_refused_with_the_cause():
    whole = workbook(Stock=STOCK)
    part = whole.index(b"xl/worksheets/sheet1.xml") + 60
    encrypted = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")

    assert "damaged, cut short" in refusal(whole[:2000])
    assert "damaged, cut short" in refusal(whole[:part] + bytes(20) + whole[part + 20 :])
    assert "password" in refusal(encrypted)
    assert "no cells" in refusal(workbook(Stock=[]))


def test_a_workbook_that_unpacks_past_the_limit_is_refused():
    file = io.BytesIO(workbook(Stock=STOCK))
    with zipfile.ZipFile(file, "a") as package:
        package.writestr("xl/media/picture.png", "")
        package.getinfo("xl/media/picture.png").file_size = MAX_UNPACKED_BYTES

    assert "unpacks to more than 300 MB" in refusal(file.getvalue())
