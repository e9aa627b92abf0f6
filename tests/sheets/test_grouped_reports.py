import random

import pytest

from tests.support.sheets import notes, read, refusal, sums

BOTH = ["Item", "Lot"]
LOTS = {"A/L1": 2, "A/L2": 3, "B/L3": 6, "C/": 1, "C/L4": 7}
ITEMS = {"A": 5, "B": 6, "C": 8}
REPORTS = {
    "subtotals below": "A;L1;2 A;L2;3 A;;5 B;L3;6 B;;6 C;;1 C;L4;7 C;;8 ;;19",
    "subtotals above": "A;;5 A;L1;2 A;L2;3 B;;6 B;L3;6 C;;8 C;;1 C;L4;7",
    "an outline": "A;;5 ;L1;2 ;L2;3 B;;6 ;L3;6 C;;8 ;(blank);1 ;L4;7 Total;;19",
    "headings": "A;; ;L1;2 ;L2;3 B;; ;L3;6 C;; ;;1 ;L4;7",
    "labels once": "A;L1;2 ;L2;3 B;L3;6 C;;1 ;L4;7",
    "labels once and bare subtotals": "A;L1;2 ;L2;3 ;;5 B;L3;6 ;;6 C;;1 ;L4;7 ;;8",
    "a pivot table": "C;;1 ;L4;7 C_Total;;8 A;L1;2 ;L2;3 A_Total;;5 B;L3;6 B_Total;;6",
    "ditto marks": 'A;L1;2 """";L2;3 B;L3;6 C;;1 idem;L4;7',
    "Odoo's groups": "Stock_(3);;11 A;L1;2 A;L2;3 B;L3;6 Input_(2);;8 C;;1 C;L4;7",
    "French pages": "A;L1;2 A;L2;3 À_reporter;;5 Report;;5 B;L3;6 C;;1 C;L4;7",
    "German pages": "A;L1;2 A;L2;3 Übertrag;;5 Übertrag;;5 B;L3;6 C;;1 C;L4;7 Zeilen;;5",
}


def table(rows, header="Item;Lot;Qty"):
    return "\n".join([header, *rows.split(), ""]).replace("_", " ")


@pytest.mark.parametrize("report", REPORTS)
def test_a_grouped_report_gives_the_sums_of_a_plain_list(report):
    by_lot = read(table(REPORTS[report]), keys=BOTH)
    by_item = read(table(REPORTS[report]))

    assert sums(by_lot) == LOTS
    assert sums(by_item) == ITEMS
    assert "total_disagrees" not in notes(by_lot) | notes(by_item)


@pytest.mark.parametrize(
    "rows",
    [
        "X;A;L1;2 X;A;L2;1 X;A;;3 X;B;L3;6 X;B;;6 X;;;9 Y;A;L1;2 Y;A;;2 Y;C;L4;7 Y;C;L5;1 Y;C;;8 Y;;;10 ;;;19",
        "X;;;9 ;A;;3 ;;L1;2 ;;L2;1 ;B;;6 ;;L3;6 Y;;;10 ;A;;2 ;;L1;2 ;C;;8 ;;L4;7 ;;L5;1 Total;;;19",
        "X;A;L1;2 ;;L2;1 ;B;L3;6 Y;A;L1;2 ;B;L3;0 ;C;L4;7 ;;L5;1",
    ],
)
def test_groups_may_lie_within_groups(rows):
    assert sums(read(table(rows, "Site;Item;Lot;Qty"))) == ITEMS


def test_subtotals_are_skipped_far_below_the_rows_that_show_their_pattern():
    rows = " ".join(f"P{n};L1;{n},5 P{n};L2;1.000 P{n};;{n + 1000},5" for n in range(500))

    extract = read(table(rows))

    assert (extract.rows, extract.totals) == (1000, (sum(range(500)) + 500_250,))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A;1;2 A;2;3 A;;5 B;1;1 B;2;1 B;;2 C;1;4 C;2;4 C;;8 D;1;1 D;;9", "line 12 is not the sum of its group"),
        ("A;;5 L1;;2 L2;;3 B;;6 L3;;6 Grand_Total;;11", "a multiple of the total on line 7"),
        ("A;L1;2 A;L2;3 Total;;5 Item;;Qty A;;5", "Line 5 of stock starts another table"),
    ],
)
def test_a_report_that_may_count_stock_twice_is_refused(rows, cause):
    assert cause in refusal(table(rows))


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Lot;Item;Qty", "L1;A;1 ;B;2 L2;C;3 ;D;4 L3;E;5", {"A/L1": 1, "B/": 2, "C/L2": 3, "D/": 4, "E/L3": 5}),
        ("Item;Lot;Qty", "C;L1;1 ;L2;2 A;L3;3 ;L4;4 B;L5;5", {"C/L1": 1, "/L2": 2, "A/L3": 3, "/L4": 4, "B/L5": 5}),
        ("Item;Lot;Qty", "Screws_(2);;5 A;L1;2 B;L2;4", {"Screws (2)/": 5, "A/L1": 2, "B/L2": 4}),
    ],
)
def test_rows_that_show_no_pattern_are_read_as_they_are(header, rows, expected):
    assert sums(read(table(rows, header), keys=BOTH)) == expected


@pytest.mark.parametrize("largest", [1, 2, 10])
def test_small_quantities_that_add_up_by_chance_are_not_taken_for_subtotals(largest):
    rng = random.Random(largest)
    for _ in range(40):
        rows = sorted(
            (rng.randrange(20), rng.choice(["", "L1", "L2"]), rng.randint(1, largest))
            for _ in range(rng.randrange(2, 60))
        )

        assert read(table(" ".join(f"P{item};{lot};{number}" for item, lot, number in rows))).rows == len(rows)


@pytest.mark.parametrize("label", ["", "Total"])
def test_a_total_for_each_unit_is_skipped(label):
    extract = read(table(f"A;2;EA B;6;KG A;3;EA B;1;KG {label};5;EA {label};7;KG", "Item;Qty;Unit"))

    assert sums(extract) == {"A": 5, "B": 7}
    assert notes(extract) == {"total": [6, 7]}


def test_a_total_for_one_unit_is_checked():
    assert notes(read(table("A;5;EA B;6;KG *;9;EA *;6;KG", "Item;Qty;Unit"))) == {"total": [5], "total_disagrees": [4]}


def test_an_item_with_a_description_and_no_code_does_not_take_the_code_above():
    extract = read(table("A;Bolt;1 ;Nut;2 B;Pin;3 ;Cap;4 C;Rod;5", "Item;Description;Qty"))

    assert sums(extract) == {"A": 1, "B": 3, "C": 5, "": 6}


@pytest.mark.parametrize(
    "rows",
    [
        "A;a;2 B;b;6 Drinks;;8 A;a;3 C;c;4 Food;;7 C;c;1 C;c;3 Toys;;4 ;;19",
        "North;;8 A;a;2 B;b;6 South;;7 A;a;3 C;c;4 East;;4 C;c;1 C;c;3",
        "A;a;2 A;a;3 A;a;5 B;b;1 B;b;5 B;b;6 C;c;1 C;c;7 C;c;8",
        "A;a;2 A;b;3 A;;5 B;b;6 B;;6 C;c;8 C;;8",
        ";;19 A;a;5 B;b;6 C;c;8",
        "A;a;2 A;a;3 B;b;6 C;c;1 C;c;7 Eindtotaal;;19",
    ],
)
def test_a_total_needs_no_word_that_the_reader_knows(rows):
    assert sums(read(table(rows, "Item;Text;Qty"))) == ITEMS


def test_an_item_called_report_is_no_sum_carried_forward():
    assert sums(read(table("A;5 B;6 REPORT;9", "Item;Qty"))) == {"A": 5, "B": 6, "REPORT": 9}
