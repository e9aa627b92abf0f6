"""Which key of the WMS a file means."""

import pytest

from tests.fixtures.tenants import parts
from tests.fixtures.tenants.parts import SQL_SERVER, fail, guid, table
from tests.simulator.tenant.database import Database
from tests.support.stock import items, stock


def set_aside(answer):
    return [[tuple(key.values()) for key in entry["examples"]] for entry in answer["not_compared"]]


def test_zeros_case_and_spaces_are_ignored_on_either_side_and_said_to_be(anywhere):
    wms = anywhere(items(("123", 3), ("000045", 2), ("ab-1", 4), ("CD  ", 5)))
    answer = wms.reconcile([("000000123", 1), ("123", 2), ("45", 2), ("AB-1", 4), ("CD", 5)])
    assert (answer["items"], answer["counts"]["equal"]) == ([], 4)
    said = {note["what"].partition("ignoring ")[2]: note["count"] for note in answer["notes"]}
    assert said == {"leading zeros.": 2, "case.": 1, "spaces.": 1}


def test_keys_that_the_wms_keeps_apart_are_never_merged(anywhere):
    wms = anywhere(stock("Item Lot Qty:Int32", ("007", "x", 1), ("7", "y", 2)))
    answer = wms.reconcile([("007", "x", 1), ("007", "y", 2)], "Item,Lot")
    assert [(item["change"], item["key"]["Item"]) for item in answer["items"]] == [
        ("file_only", "007"),
        ("wms_only", "7"),
    ]
    assert "another Item" in answer["items"][0]["note"]


@pytest.mark.parametrize("key", ["Product.Code", "ProductCode"])
def test_a_product_without_stock_is_not_taken_for_its_lookalike(anywhere, key):
    products = table("Product", "Id:Guid* Code", (1, "7"), (2, "007"))
    wms = anywhere(stock("ProductCode Qty:Int32", ("7", 5)), products)
    assert wms.changes([("007", 5)], key) == [("file_only", "007", 5, None), ("wms_only", "7", None, 5)]


def test_a_key_that_could_mean_several_is_named_and_not_guessed(anywhere):
    answer = anywhere(items(("007", 1), ("7", 2), ("8", 3))).reconcile([("00007", 2)])
    assert [item["key"]["Item"] for item in answer["items"]] == ["8"]
    assert set_aside(answer) == [[("00007",)], [("007",), ("7",)]]
    assert answer["truncated"]


@pytest.mark.parametrize("can_group", [True, False])
def test_what_the_database_takes_for_one_key_is_one_key(site, can_group):
    database = Database("ef6", is_linguistic=True, ignores_case=True, ignores_accents=True)
    rows = [("ab", "x", 1), ("AB", "x", 2), ("Ab ", "y", 4), ("É1", "x", 8), ("E1", "x", 16)]
    wms = site(stock("Item Lot Qty:Int32", *rows), database=database)
    if not can_group:
        fail(wms.served, "GroupBy", "The LINQ expression could not be translated.")
    assert wms.changes([("AB", "x", 3), ("ab", "y", 4), ("E1", "x", 20), ("É1", "x", 4)], "Item,Lot") == []


def test_a_database_that_tells_case_apart_has_two_keys(site):
    wms = site(items(("ab", 1), ("AB", 2)))
    assert wms.changes([("AB", 3)]) == [("differs", "AB", 3, 2), ("wms_only", "ab", None, 1)]


def test_an_empty_lot_is_a_null_one(anywhere):
    wms = anywhere(stock("Item Lot Qty:Int32", ("A", None, 1), ("A", "", 2), ("B", None, 4)), omits_nulls=True)
    assert wms.changes([("A", "", 3)], "Item,Lot") == [("wms_only", "B", None, None, 4)]


@pytest.mark.parametrize(
    ("type_name", "stored", "written"),
    [
        ("Int64", 4711, "000004711"),
        ("Int32", 1000, "1.000"),
        ("Int64", 1234567, "1,234,567"),
        ("Decimal", "1.50", "1,5"),
        ("Guid", 7, f"{{{guid(7).upper()}}}"),
        ("Boolean", True, "X"),
        ("Boolean", False, "FALSE"),
        ("Status", "Blocked", "blocked"),
        ("DateTime", "2027-03-04", "04.03.2027"),
        ("DateTime", "2027-03-24", "3/24/2027"),
        ("DateTime", "2027-03-24", "24/03/27"),
        ("DateTime", "2027-03-04", "20270304"),
        ("DateTime", "2027-03-04 08:05", "04.03.2027 8:05"),
        ("DateTime", "2027-03-04 08:05", "2027-03-04"),
        ("DateTime", None, "00.00.0000"),
        ("DateTimeOffset", "2027-03-04 00:00+02:00", "2027-03-04"),
    ],
)
def test_a_key_of_any_type_matches_as_a_file_writes_it(site, type_name, stored, written):
    wms = site(stock(f"Item:{type_name} Qty:Int32", (stored, 5)), database=SQL_SERVER)
    answer = wms.reconcile([(written, 5)])
    assert (answer["items"], answer["counts"]["equal"]) == ([], 1)


def test_dates_that_could_be_read_either_way_are_refused(site):
    wms = site(stock("Item:DateTime Qty:Int32", ("2027-03-04", 5)))
    assert "whether the day or the month comes first" in wms.reconcile([("03/04/2027", 5)]).said


def test_a_rounded_code_matches_nothing_and_the_codes_that_it_might_be_are_not_called_missing(anywhere):
    wms = anywhere(items(("376123456789012345", 1), ("376123000000000000", 2), ("376999456789012345", 3)))
    answer = wms.reconcile([("3,76123E+17", 2)])
    assert [item["key"]["Item"] for item in answer["items"]] == ["376999456789012345"]
    assert set_aside(answer) == [[("3,76123E+17",)], [("376123000000000000",), ("376123456789012345",)]]
    assert answer["totals"]["file"] == {"Qty": 2}


def test_long_codes_that_all_end_in_zeros_are_rounded_unless_the_wms_has_them_all(site):
    wms = site(items(("376123456789012345", 1), ("376999456789012000", 2)))
    answer = wms.reconcile([("376123456789012000", 1), ("376999456789012000", 2)])
    assert (answer["items"], answer["counts"]["equal"], answer["counts"]["not_compared"]) == ([], 0, 4)
    assert wms.changes([("376999456789012000", 2)]) == [("wms_only", "376123456789012345", None, 1)]


def test_a_rounded_code_among_whole_ones_is_named_if_the_wms_has_one_that_it_might_be(site):
    wms = site(items(("376123456789012345", 1), ("376999456789012345", 2)))
    answer = wms.reconcile([("376123456789012000", 1), ("376999456789012345", 2), ("376555456789012000", 3)])
    assert set_aside(answer) == [[("376123456789012000",)], [("376123456789012345",)]]
    assert [item["key"]["Item"] for item in answer["items"]] == ["376555456789012000"]


def test_a_null_character_in_a_key_of_the_wms_does_not_split_it(site):
    assert site(items(("A\0B", 1))).changes([("A", 1)])[1] == ("wms_only", "A\N{SYMBOL FOR NULL}B", None, 1)


def test_a_line_whose_key_is_an_error_could_be_any_key_of_the_wms(site):
    answer = site(items(("A", 1), ("B", 2))).reconcile([("A", 1), ("#N/A", 2)])
    assert set_aside(answer) == [[("#N/A",)]]
    assert "Not sure" in answer["items"][0]["note"]


def test_half_a_surrogate_pair_in_a_key_of_the_wms_is_replaced(site):
    wms = site(items(("A", 1)))
    parts.answer(wms.served, ".Take(50001)", '{"Table": {"Rows": [{"Group0": "A\\ud800", "Sum0": 1, "Rows": 1}]}}')
    assert wms.changes([("A", 1)])[1] == ("wms_only", "A\ufffd", None, 1)
