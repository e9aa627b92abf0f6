import pytest

from tests.support.sheets import notes, read, sums

NARROW = "Item;Qty\nA;5\nB;6\n"
WIDE = "Site;Item;Text;Qty\nX;A;Bolt;5\nX;B;Nut;6\n"
LABELS = ["Total", "TOTAL:", "Grand Total", "Total général", "Totales", "Gesamt", "Gesamtsumme", "Sous-total", "**"]


@pytest.mark.parametrize("label", [*LABELS, "Résultat", "Total warehouse 1", "*** Total ***", ""])
@pytest.mark.parametrize("text", [NARROW + "{};11", WIDE + ";{};;11", WIDE + "{};;;11", WIDE + ";;{};11"])
def test_a_total_line_is_skipped_wherever_its_label_is(text, label):
    extract = read(text.format(label))

    assert sums(extract) == {"A": 5, "B": 6}
    assert notes(extract) == {"total": [4]}


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("text", [NARROW + "{};15", WIDE + ";{};;15", WIDE + "{};;;15"])
def test_a_total_that_is_not_the_sum_of_the_rows_is_named(text, label):
    extract = read(text.format(label))

    assert sums(extract) == {"A": 5, "B": 6}
    assert notes(extract) == {"total_disagrees": [4]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Item;Qty\nA;2\nA;3\nA Total;5\nB;6\nTotal B;6\nGrand Total;11", [4, 6, 7]),
        ("Item;Lot;Qty\nB;L1;6\nA;L1;2\nA;L2;3\nA;Result;5\n", [5]),
        ("Item;Lot;Qty\nA;L1;2\nA;L2;3\nA;Total A;5\nB;L1;6\n", [4]),
        ("Site;Item;Qty\nX;A;2\nX;B;6\nX Total;;8\nY;A;3\nY Total;;3\n", [4, 6]),
        ("Item;Qty\nA;2\nB;6\nTotal;8\nA;3\nTotal;3\n", [4, 6]),
        ("Item;Qty\nTotal;11\nA;5\nB;6\n", [2]),
        ("Item;Qty\nSubtotal;5\nA;5\nSubtotal;6\nB;6\n", [2, 4]),
        (WIDE + "All;Total;All items;11", [4]),
        (NARROW + "Total;", [4]),
        ("Item;Qty\nA;5\nTotal;5\nB;6\nTotal;6\n", [3, 5]),
        ("Item;Qty\nA;2\nA;3\n* A;5\nB;6\n", [4]),
        ("Item;Qty;BUn\nA;5;ST\nB;6;KG\n*;5;ST\n*;6;KG\n", [4, 5]),
        (NARROW + "Total;#REF!", [4]),
        (NARROW + "Total;11 pcs", [4]),
    ],
)
def test_subtotals_are_skipped_above_or_below_their_rows(text, lines):
    extract = read(text)

    assert sums(extract) == {"A": 5, "B": 6}
    assert notes(extract) == {"total": lines}


@pytest.mark.parametrize(
    ("text", "key", "quantity"),
    [
        ("Item;Qty\nA;5\nTOTAL;7\nZ;1\n", "TOTAL", 7),
        ("Item;Qty\nA;5\nTOTAL;5\nZ;1\n", "TOTAL", 5),
        ("Item;Qty\nTOTAL;7\nA;5\n", "TOTAL", 7),
        ("Item;Qty\nTOTAL;7\n", "TOTAL", 7),
        (NARROW + "TOTAL;2\n", "TOTAL", 2),
        (NARROW + "TOTAL;20\nTotal;31\n", "TOTAL", 20),
        (NARROW + "Total Quartz;11\n", "Total Quartz", 11),
        (NARROW + "TOTAL-5W30;11\n", "TOTAL-5W30", 11),
        (WIDE + "X;TOTAL;Engine oil;40\n", "TOTAL", 40),
        (WIDE + "X;TOTAL;Engine oil;11\nX;Z;Zip;1\n", "TOTAL", 11),
        (WIDE + "X;Total Quartz;Engine oil;11\n", "Total Quartz", 11),
        (WIDE + "X;C;Total;11\n", "C", 11),
        (WIDE + "X;;Washer;11\n", "", 11),
        (WIDE + "X;;Total Quartz;3\n", "", 3),
        (WIDE + "X;PAGE 1;Paper;3\n", "PAGE 1", 3),
        ("Item;Brand;Qty\nA;Total;5\nA;Total;5\n", "A", 10),
        ("Item;Text;Qty\nA;Total oil 1L;5\nA;Total oil 5L;5\n", "A", 10),
        ("Range;Item;Qty\nFin de série;A;5\nFin de série;A;5\n", "A", 10),
        (NARROW + "Printed on cotton;3\n", "Printed on cotton", 3),
        (WIDE + "X;SUBTOTAL-KEY;Key cap;3\n", "SUBTOTAL-KEY", 3),
        ("Item;Qty\nA;5\n;5\n", "", 5),
    ],
)
def test_an_item_that_looks_like_a_total_is_not_lost(text, key, quantity):
    extract = read(text)

    assert sums(extract)[key] == quantity
    assert "total_disagrees" not in notes(extract)


def test_an_item_that_may_be_a_total_is_named():
    assert notes(read("Item;Qty\nA;5\nTOTAL;7\nZ;1\n")) == {"named_like_total": [3]}
