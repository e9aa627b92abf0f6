"""What a reconciliation lists, in which order, and what it says beside that."""

import pytest

from tests.fixtures.tenants.parts import table
from tests.simulator.tenant.database import Database
from tests.support.stock import items, stock
from wmsdiag.base.jsontext import compact


def test_both_sides_are_summed_and_the_largest_difference_comes_first(anywhere):
    wms = anywhere(items(("A", 80), ("A", 4), ("B", 5), ("C", 13), ("Z", 0), ("E", 13)))
    lines = [("A", 90), ("B", 5), ("D", 50), ("A", 6), ("Y", 0)]
    assert wms.changes(lines) == [
        ("file_only", "D", 50, None),
        ("wms_only", "C", None, 13),
        ("wms_only", "E", None, 13),
        ("differs", "A", 96, 84),
    ]
    answer = wms.reconcile(lines)
    assert list(answer.value)[:2] == ["counts", "totals"]
    assert answer["counts"] == {
        "differs": 1,
        "file_only": 1,
        "wms_only": 2,
        "equal": 1,
        "within_tolerance": 0,
        "zero_on_one_side": 2,
        "not_compared": 0,
    }
    assert answer["totals"] == {"file": {"Qty": 151}, "wms": {"Qty": 115}, "difference": {"Qty": 36}}
    assert (answer["rows"], answer["total"], answer["truncated"]) == ({"file": 5, "wms": 6}, 4, False)


@pytest.mark.parametrize("type_name", ["Decimal", "Double", "Single"])
def test_fractions_add_up_exactly_and_a_null_is_nothing(anywhere, type_name):
    wms = anywhere(stock(f"Item Qty:{type_name}", ("A", 0.1), ("A", 0.1), ("A", 0.1), ("A",), ("B", 0.7), ("C",)))
    answer = wms.reconcile([("A", "0.3"), ("B", "0.8")])
    assert [item["difference"] for item in answer["items"]] == [{"Qty": 0.1}]
    assert answer["totals"]["wms"] == {"Qty": 1}


def test_a_sum_may_exceed_its_type_and_keeps_every_digit(anywhere):
    wms = anywhere(stock("Item Qty:Int32", ("A", 2**31 - 1), ("A", 2**31 - 1)))
    [item] = wms.reconcile([("A", "0.12345678901234567890123")], decimal=".")["items"]
    assert item["difference"] == {"Qty": "-4294967293.87654321098765432109877"}


def test_any_of_several_values_makes_a_difference(site):
    wms = site(stock("Item Qty:Int32 Kg:Decimal", ("A", 1, 5), ("B", 1, 9), ("C", 2, 5)))
    changes = wms.changes([("A", 1, 6), ("B", 1, 2), ("C", 3, 5)], values="Qty,Kg")
    assert [change[1] for change in changes] == ["C", "B", "A"]


def test_a_tolerance_lets_small_differences_pass_but_no_missing_key(site):
    answer = site(items(("A", 1), ("B", 1), ("C", 0.1))).reconcile([("A", "1.3"), ("B", "1.31")], tolerance="0.3")
    assert [item["key"]["Item"] for item in answer["items"]] == ["B", "C"]
    assert answer["counts"]["within_tolerance"] == 1


@pytest.mark.parametrize(
    ("in_file", "in_wms", "ratio"),
    [
        (96, 8, 12),
        (1, 6, 6),
        ("0.5", 500, 1000),
        (-24, -1, 24),
        (160, 20, 8),
        (1, 2, None),
        (100, 200, None),
        (9, 3, None),
        (96, 84, None),
        (-12, 1, None),
        (12, 0, None),
    ],
)
def test_an_exact_ratio_is_pointed_out_unless_chance_explains_it(site, in_file, in_wms, ratio):
    answer = site(items(("A", in_wms))).reconcile([("A", in_file)])
    [item] = answer["items"]
    assert item.get("ratio") == ratio
    assert ("units" in item.get("note", "")) == ("unit mistake" in (answer["hint"] or "")) == bool(ratio)


def test_keys_values_and_filters_follow_links_and_a_row_that_leads_nowhere_shows(anywhere):
    products = table("Product", "Id:Guid* Code Kg:Decimal Family", (1, "A", 2, "x"), (2, "B", 3, "y"))
    wms = anywhere(stock("ProductId:Guid Qty:Int32", (1, 5), (1, 1), (2, 7), (9, 3), (None, 1)), products)
    assert wms.changes([("A", 6), ("B", 7)], "Product.Code") == [("wms_only", None, None, 4)]
    (keyless,) = wms.reconcile([("A", 6), ("B", 7)], "Product.Code")["items"]
    assert "its link leads nowhere" in keyless["note"]
    not_b = [{"field": "Product.Family", "value": "x"}]
    assert wms.changes([("A", 5)], "Product.Code", "Product.Kg", filters=not_b) == [("differs", "A", 5, 4)]


def test_a_filter_that_matches_nothing_is_explained(site):
    wms = site(stock("Item Qty:Int32 State", ("A", 1, "Free")))
    answer = wms.reconcile([("A", 1)], filters=[{"field": "State", "value": "Available"}])
    assert "Free" in answer["hint"]
    assert "No row of Stocks was there to compare" in answer["warnings"][0]


def test_no_key_in_common_points_to_the_wrong_field(site):
    assert "wrong field" in site(items(("A", 1))).reconcile([("4711", 1)])["hint"]


def test_sums_over_several_owners_are_pointed_out_until_the_owner_is_a_key_or_a_filter(site):
    products = table("Product", "Id:Guid* Code OwnerCode", (1, "A", "Ana"), (2, "A", "Bo"))
    wms = site(stock("ProductId:Guid Qty:Int32", (1, 5), (2, 7)), products)
    [warning] = wms.reconcile([("A", 5)], "Product.Code")["warnings"]
    assert "filter by Product.OwnerCode" in warning
    answer = wms.reconcile([("A", 5)], "Product.Code", filters=[{"field": "Product.OwnerCode", "value": "Ana"}])
    assert (answer["items"], answer["warnings"]) == ([], [])
    assert wms.reconcile([("A", "Ana", 5)], "Product.Code,Product.OwnerCode")["warnings"] == []


def test_later_pages_are_of_the_first_pages_reading_and_ask_nothing(site):
    wms = site(items(*((f"K{number}", number) for number in range(1, 6))))
    assert [change[1] for change in wms.changes([("K1", 1)], limit=2)] == ["K5", "K4"]
    wms.served.tables[0].rows.pop()
    wms.served.requests.clear()
    assert [change[1] for change in wms.changes([("K1", 1)], limit=2, offset=2)] == ["K3", "K2"]
    assert not wms.served.requests
    assert [change[1] for change in wms.changes([("K1", 1)], limit=2)] == ["K4", "K3"]


@pytest.mark.parametrize(
    ("keys", "values", "message"),
    [
        ("Item", "Id", "Id is of type Guid, which has no sum"),
        ("Qty", "Item", "not every Item is a number"),
        ("Item,Other=item", "Qty", "several columns stand for Item"),
        ("Item,Item", "Qty", "'Item' is given twice"),
        ("Itme", "Qty", "Did you mean Item"),
    ],
)
def test_fields_that_cannot_be_compared_are_refused(site, keys, values, message):
    assert message in site(items(("A", 1))).reconcile([("1", 1)], keys, values).said


def test_a_filter_on_an_enumeration_that_takes_two_readings_counts_each_row_once(site):
    rows = [("A", 1, "Open"), ("A", 2, "Blocked"), ("A", 4, "Closed")]
    wms = site(stock("Item Qty:Int32 Status:Status!", *rows), database=Database("nhibernate"), sends_enum_names=True)
    assert wms.changes([("A", 3)], filters=[{"field": "Status", "op": "ne", "value": "Closed"}]) == []


def test_a_tight_budget_cuts_the_examples_and_never_the_counts(site):
    rows = [(f"3761234567890123{number:02}", f"LOT-2026-{number:04}", 1) for number in range(30)]
    wms = site(stock("Item Lot Qty:Int32", *rows), settings={"max_result_chars": 4000})
    answer = wms.reconcile([(code, *row[1:]) for row in rows for code in ("3,76123E+17", "#N/A")], "Item,Lot")
    assert (answer["counts"]["not_compared"], answer["totals"]["wms"], answer["rows"]["file"]) == (90, {"Qty": 30}, 60)
    assert len(compact(answer.value)) <= 4000


def test_only_the_latest_comparison_is_kept_and_a_later_page_says_when_to_start_again(site):
    wms = site(items(("A", 3), ("B", 2)))
    wms.reconcile([("A", 1)])
    wms.reconcile([("A", 1)], tolerance=1, offset=1)
    answer = wms.reconcile([("A", 3)], offset=1)
    assert answer["counts"]["equal"] == 1
    assert "start again at offset=0" in answer["hint"]
