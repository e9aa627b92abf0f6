import random
from decimal import Decimal

import pytest

from tests.support.sheets import notes, read, refusal, sums
from wmsdiag.sheets.grid import MAX_BYTES
from wmsdiag.sheets.tables import MAX_LINES

SAP_LIST = """\
31.12.2026          Warehouse stock          1
----------------------------------------------
| |Material  |Description |   Quantity |BUn|
|--------------------------------------------|
| |0000000123|Bolt M8|20  |  1.200,000 |ST |
| |0000000123|Bolt "M8    |     12,000-|ST |
|*|0000000123|            |  1.188,000 |ST |
----------------------------------------------
\f31.12.2026          Warehouse stock          2
----------------------------------------------
| |Material  |Description |   Quantity |BUn|
|--------------------------------------------|
| |0000000456|Nut         |      0,500 |ST |
|*|0000000456|            |      0,500 |ST |
|**|         |            |  1.188,500 |ST |
----------------------------------------------
"""


def test_rows_that_share_a_key_are_summed_exactly():
    extract = read("Stock\n\n ITEM ;Qty\nA;1.234,5\nB;2\nA;0,1-\nTotal;1.236,4\n")

    assert list(extract.items) == [(("A",), (Decimal("1234.4"),), 2, 4), (("B",), (2,), 1, 5)]
    assert (extract.rows, extract.totals, extract.header.line) == (3, (Decimal("1236.4"),), 3)
    assert (extract.key_columns, extract.decimal) == (["ITEM"], ",")
    assert notes(extract) == {
        "title": [1, 2],
        "total": [7],
        "decimal_comma": [4, 6],
        "thousands": [4],
        "negative": [6],
    }


@pytest.mark.parametrize("separator", ";,\t|")
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")])
def test_any_separator_encoding_and_line_end_is_read(separator, encoding, line_end):
    text = 'Artículo~Text~Qty\nÑ€~"a, b; c|d"~5\nB~"two\nlines, of text"~6\n'.replace("~", separator)

    extract = read(text.replace("\n", line_end).encode(encoding), keys=["articulo"])

    assert sums(extract) == {"Ñ€": 5, "B": 6}
    assert extract.header.table.separator == separator


@pytest.mark.parametrize(
    "text",
    [
        "sep=~\nItem~Qty\nA~5\nB~6",
        "Stock, by item, today\nItem;Text, long;Qty\nA;a,b,c;5\nB;d,e,f;6\n",
        ";;\n;;Item;Qty\n;;A;5\n\n;;;\n;;B;6\n\x1a",
        "Item,Qty\nA,5,\nB,6,\n",
        "Item,Qty,Text\nA,5,Bolt\0\0\nB\0,6,Nut\n",
        "Item;Qty\nA;5\nB;6\nNumber of rows;2\n",
        "Unit,Item,Qty\nU-001,A,2\nU-002,A,3\nU-003,B,6\n",
        "Item,Qty,Unit\nA,2,ea\nA,3,EA\nA,0,BOX\nB,6,KG\n",
        "Item,Qty\nA,5,,\nB,6\n",
        "Item,Qty,Note\nA,5,x\nB,6\n",
        '"Item" , "Qty"\n"A" , "5"\n"B" , "6"\n',
        '"\u00a0item\n";QTY\u200b\n\u00a0A ;5\nB\u200b;\u00a06\n',
        'Item;Text;Qty\nA;12" pipe;5\nB;"Best" nut;6\n',
        "| Item | Qty |\n|---|---:|\n| A | 5 |\n| B | 6 |\n",
        "Item;Stock;\n;Qty;Value\nA;5;50\nB;6;60\n",
        "Item;Qty\nAll;> 0\n\nItem;Text;Qty\nA;a;5\nB;b;6\n",
        "Sorted by;Item;Qty\nItem;Qty;Value\nA;5;50\nB;6;60\n",
        "Item;Qty\nA;00005+\nB;00006+\n",
        "Item,Qty,Bin,Note\nA,5,12\nB,6,14,x\n",
        "Item;Qty\n;pieces\nA;5\nItem;Qty\nB;6\n",
        "Item;Qty\nA;5\nB;6\n\n(2 rows affected)\nPrinted on:;31.12.2026\nPage 1 of 1;\nRows:;2\nDo not copy",
        "Item;Text;Qty\nWarehouse 1;;\nA;a;5\nDrinks;;\nB;b;6\nPage;;1\nUser:;;JSMITH\n",
    ],
)
def test_a_file_as_it_was_saved_gives_the_sums_of_a_clean_one(text):
    extract = read(text)

    assert sums(extract) == {"A": 5, "B": 6}
    assert not any(note.is_doubtful for note in extract.notes)


def test_a_list_of_sap_is_read_across_its_pages():
    extract = read(SAP_LIST, keys=["Material"], values=["Quantity"])

    assert sums(extract) == {"0000000123": 1188, "0000000456": Decimal("0.5")}
    assert (notes(extract)["total"], notes(extract)["repeated_header"]) == ([7, 14, 15], [11])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        ("Item;Qty\n", "no items below its header"),
        ("<html><table><tr><td>Item", "web page or XML"),
        ('<?xml version="1.0"?><Workbook>', "web page or XML"),
        (b"Item;Qty\nA;5\nB;1" + bytes(40), "copied only in part"),
        ("Item;Qty\nA;5\nB;6\n".encode("utf-16") + bytes(40), "copied only in part"),
        (b"STOCK LIST\nItem      Text      Qty\nA         Bolt        5\n", "lined up with spaces"),
        ("Item;Qty\nA;5\nB;6\n" * 2, "from line 5 repeat those from line 2"),
        ("Stock\nItem;Qty\nA;5\nB;6\nTotal;11\n\n" * 2, "from line 9 repeat those from line 3"),
        ("Item;Qty\nA;5\nB;6\nItem;Qty\nC;1\nD;2\n" * 2, "from line 8 repeat those from line 2"),
        (b"\x89PNG\r\n\x1a\n\0\0", "neither a workbook nor text"),
        ("Item,Qty\nA,1,5\nB,2\n", "Line 2 of stock has 3 cells"),
        ("Item,Qty\nA,1,5\nB,2,5\n", "Line 2 of stock has 3 cells"),
        ("Item,Qty,Note\nA,1,5\nB,2\nC,3\n", "Line 2 of stock has 3 cells"),
        ("Item;Qty;\n;Value;Units\nA;50;5\n", "'Qty' heads several columns"),
        ("Item,Qty,\nA,1,5\nB,2,\n", "Line 2 of stock has 3 cells"),
        ("Item,Qty,Note\nA,1,5,\nB,2,\n", "Line 2 of stock has 4 cells"),
        ('Item;Qty\nA;1\n"B;2\nC;3\n', "Line 3 of stock opens a quotation mark"),
        ('Item;Qty\nA;1\nB;"2', "Line 3 of stock opens a quotation mark"),
        ('Item;Text;Qty\nA;"Bolt;1\nB;Pipe 2";3\n', "Line 2 of stock opens a quotation mark"),
        ("Item;Qty;Site\nA;100;X\nB;1", "ends in the middle of line 3"),
        ("|Item|Qty|\n----------\n|A   | 10|\n|B   | 1", "ends in the middle of line 4"),
        ("Item;Text;Qty;Price\nB;3;4\nA;Bolt;1;2\n", "Line 2 of stock has fewer cells"),
        ("Item;Text;Qty\nA;Bolt;1\nB;Nut,\nzinc;3\n", "Line 4 of stock has fewer cells"),
        ("Item;Qty;Stock\nA;;1\nB;;2\n", "No row of stock has a quantity in 'Qty'"),
        ("Item;Qty;Qty\nA;1;2\n", "2 columns named 'Qty'"),
        (
            "Stock\nItems;Text;Qty\nA;a;1\n",
            "line 2. Unknown column 'Item'. Did you mean Items? Valid: Items, Text, Qty.",
        ),
        (
            "Item;Qty\nA;1 EA\nA;2 BOX\n",
            "Line 3 of stock counts in 'BOX', and an earlier row with the same key in 'EA'",
        ),
        ("Item;Qty;UoM\nA;1;EA\nB;1;KG\nA;2;BOX\n", "Line 4 of stock counts in 'BOX'"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused_with_the_cause(content, cause):
    assert cause in refusal(content)


def test_a_file_past_a_limit_is_refused():
    assert "larger than 100 MB" in refusal(bytes(MAX_BYTES + 1))
    assert "more than 1,048,576 lines" in refusal(b"Item;Qty\n" + b"A;1\n" * MAX_LINES)


def test_a_text_file_has_no_sheets():
    assert "Leave out `sheet`" in refusal("Item;Qty\nA;1\n", sheet="Stock")


def test_the_marks_that_keep_a_key_as_text_are_removed():
    extract = read("Item;Qty\n=\"000123\";1\n'000123;2\n'=A1;3\nO'Neil;4\n")

    assert sums(extract) == {"000123": 3, "=A1": 3, "O'Neil": 4}
    assert notes(extract) == {"text_marks": [2, 3, 4]}


def test_a_key_that_excel_has_damaged_is_set_apart():
    extract = read("Item;Qty\n3,76123E+17;1\n3.76123E+17;2\n4E+12;3\n#N/A;4\n1E10;5\n#12;6\n376123456789012345;7\n")

    assert [item.key[0] for item in extract.damaged] == ["3,76123E+17", "3.76123E+17", "4E+12", "#N/A"]
    assert sums(extract) == {"1E10": 5, "#12": 6, "376123456789012345": 7}
    assert (extract.rows, extract.totals) == (7, (28,))


def test_rows_without_a_key_or_a_quantity_are_kept_and_named():
    extract = read("Item;Qty\nA;5\n;7\nB;\nC;-\n")

    assert sums(extract) == {"A": 5, "": 7, "B": 0, "C": 0}
    assert notes(extract) == {"empty_key": [3], "empty_value": [4, 5]}


def test_a_key_may_have_several_columns_and_empty_parts():
    extract = read("Qty;Lot;Item;Kg\n1;L1;A;2\n3;;A;\n4;L1;A;1\n", keys=["Item", "Lot"], values=["Kg", "Qty"])

    assert list(extract.items) == [(("A", "L1"), (3, 5), 2, 2), (("A", ""), (0, 3), 1, 3)]


def test_a_list_of_keys_needs_no_values():
    assert list(read("Item\nA\nB\nA\n", values=[]).items) == [(("A",), (), 2, 2), (("B",), (), 1, 3)]


@pytest.mark.parametrize("seed", range(3))
def test_odd_rows_among_thousands_of_ordinary_ones_change_no_sum(seed):
    rng = random.Random(seed)
    lines = ["Item;Text;Qty"]
    expected = {}
    group = 0
    for _ in range(3000):
        key = f"P{rng.randrange(900)}"
        number = Decimal(rng.randrange(1, 10**6)) / 100
        expected[key] = expected.get(key, 0) + number
        group += number
        spelling = rng.choices([key, f"'{key}", f'="{key}"'], [200, 1, 1])[0]
        lines.append(f"{spelling};Part {key};{number}".replace(".", ","))
        if rng.random() < 0.01:
            lines += [f"Subtotal;;{group}".replace(".", ","), "", lines[0]]
            group = 0

    extract = read("\n".join(lines))

    assert sums(extract) == expected
    assert extract.rows == 3000
    assert set(notes(extract)) == {"empty", "repeated_header", "total", "text_marks", "decimal_comma"}


def test_pages_that_only_resemble_each_other_are_summed():
    assert sums(read("Item;Qty\nA;5\nA;5\n" * 2)) == {"A": 20}
    assert sums(read("Site;Item;Qty\nX;A;5\nX;B;6\nSite;Item;Qty\nY;A;5\nY;B;6\n")) == {"A": 10, "B": 12}
