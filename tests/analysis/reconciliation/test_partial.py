"""A WMS side that is hard to read whole, or is not whole."""

import httpx
import pytest

from tests.fixtures.tenants.parts import expression_of, fail, row_of, table
from tests.simulator.tenant.database import Database
from tests.support.stock import items, stock
from wmsdiag.analysis.reconciliation import wms_side
from wmsdiag.wms.paging import selections

ROWS = [(f"K{number % 7}", number) for number in range(1, 22)]
SAME = ROWS[::-1]
NO_GROUPS = ("GroupBy", "The LINQ expression could not be translated.")


def is_whole_and_equal(answer):
    return (answer["items"], answer["counts"]["equal"], answer["rows"]["wms"], answer["truncated"]) == (
        [],
        7,
        21,
        False,
    )


def is_partial(answer):
    changes = {item["change"] for item in answer["items"]}
    are_unsure = all("Not sure" in item["note"] for item in answer["items"])
    return answer["truncated"] and answer["counts"]["file_only"] is None and "file_only" not in changes and are_unsure


@pytest.mark.parametrize("provider", ["ef6", "efcore", "nhibernate"])
@pytest.mark.parametrize("can_group", [True, False])
def test_capped_and_short_pages_give_the_whole(site, provider, can_group):
    wms = site(items(*ROWS), database=Database(provider), page_cap=3, has_short_pages=True, shuffles_ties=True)
    if not can_group:
        fail(wms.served, *NO_GROUPS)
    assert is_whole_and_equal(wms.reconcile(SAME))


def test_a_table_without_a_key_is_read_whole_though_its_rows_are_alike(site):
    wms = site(table("Stock", "Item Qty:Int32", *[("A", 1)] * 7), page_cap=3)
    fail(wms.served, *NO_GROUPS)
    answer = wms.reconcile([("A", 7)])
    assert (answer["items"], answer["truncated"]) == ([], False)


def test_groups_that_do_not_add_up_to_the_count_are_not_believed(site):
    wms = site(items(*ROWS))

    def one_group(request):
        if "GroupBy" not in expression_of(request):
            return None
        rows = [] if "Skip" in expression_of(request) else [{"Values": {"Group0": "K1", "Sum0": 24, "Rows": 3}}]
        return httpx.Response(200, json={"Table": {"Rows": rows}})

    wms.served.interceptors.append(one_group)
    assert is_whole_and_equal(wms.reconcile(SAME))


def test_too_many_keys_are_read_as_rows_and_too_many_rows_are_refused_unread(site, monkeypatch):
    monkeypatch.setattr(wms_side, "MAX_GROUPS", 5)
    wms = site(items(*ROWS))
    assert wms.reconcile([("K1", 24)])["counts"]["wms_only"] == 6
    monkeypatch.setattr(wms_side, "MAX_ROWS", 20)
    wms.served.requests.clear()
    assert "at most 20 are read" in wms.reconcile(SAME).said
    assert not any("Field0" in expression_of(request) for request in wms.served.requests)


def test_a_failure_after_the_first_page_leaves_a_partial_answer(site):
    wms = site(items(*ROWS), page_cap=3)
    for text in ("GroupBy", "CompareTo", ".Skip("):
        fail(wms.served, text, "Execution Timeout Expired.")
    answer = wms.reconcile(SAME)
    assert is_partial(answer)
    assert (answer["total"], answer["totals"]["difference"], answer["counts"]["not_compared"]) == (
        None,
        {"Qty": None},
        4,
    )


def test_rows_that_vanish_between_pages_by_offset_are_noticed(site):
    wms = site(items(*ROWS), page_cap=3, database=Database("nhibernate"))
    fail(wms.served, *NO_GROUPS)

    def ship_a_row(request):
        if ".Skip(6)" in expression_of(request):
            del wms.served.tables[0].rows[0]

    wms.served.interceptors.append(ship_a_row)
    assert is_partial(wms.reconcile(SAME))


def test_a_table_that_outgrows_the_reading_is_partial(site, monkeypatch):
    monkeypatch.setattr(selections, "_PAGE_ROWS", 3)
    wms = site(items(*ROWS))
    fail(wms.served, *NO_GROUPS)
    stocks = wms.served.tables[0]

    def receive_rows(request):
        if "Field0" in expression_of(request) and len(stocks.rows) == len(ROWS):
            stocks.rows += [row_of(stocks, (number, "NEW", 1)) for number in range(100, 130)]

    wms.served.interceptors.append(receive_rows)
    assert is_partial(wms.reconcile(SAME))


def test_on_a_partial_dump_nothing_is_only_in_the_file(site):
    answer = site(items(*ROWS)).dump("--entity=Stock", "--max-rows=3").reconcile(SAME)
    assert is_partial(answer)
    assert (answer["coverage"], len(answer["items"])) == ("partial", 3)


def test_a_link_that_could_mean_several_rows_makes_the_side_partial(site):
    products = table("Product", "Id:Guid* Code Ean", (1, "A", "11"), (2, "A", "22"))
    answer = site(stock("ProductCode Qty:Int32", ("A", 5)), products).reconcile([("11", 5)], "Product.Ean")
    assert is_partial(answer)


@pytest.mark.parametrize("max_groups", [0, 100])
@pytest.mark.parametrize(
    ("masked", "kind"), [("Item", "Int32"), ("Qty", "Decimal"), ("Qty", "Double"), ("Qty", "Single")]
)
def test_a_masked_key_or_value_gives_neither_a_difference_nor_an_all_clear(site, monkeypatch, masked, kind, max_groups):
    monkeypatch.setattr(wms_side, "MAX_GROUPS", max_groups)
    answer = site(stock(f"Item Qty:{kind}", *ROWS), settings={"mask": [masked]}).dump().reconcile(SAME)
    assert (answer["items"], answer["total"], answer["truncated"]) == ([], None, True)
    assert not answer["counts"]["equal"]
    assert answer["hint"] is None
    assert any("masked" in entry["reason"] for entry in answer["not_compared"])


def test_a_real_sum_that_is_spelt_like_a_pseudonym_is_compared(site):
    assert site(items(("A", -1_500_000_000), ("B", 1))).changes([("A", -1_500_000_000), ("B", 2)]) == [
        ("differs", "B", 2, 1)
    ]
