from datetime import datetime, timedelta
from functools import partial

import pytest

from tests.fixtures.tenants.parts import fail, guid, table
from tests.support.made_up_checks import checked

orphans = partial(checked, "orphans")
on_tenant_and_dump = pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
GONE = 999


def pallets(count=20):
    return table("Pallet", "Id:Guid* Code", *((n, f"PAL-{n}") for n in range(1, count + 1)))


def pointing(name, columns, usual, count=40, **odd):
    """Makes a table whose row `n` has `usual(n)`, unless it is given as `_n`."""
    rows = [(n, *odd.get(f"_{n}", usual(n))) for n in range(1, count + 1)]
    return table(name, f"Id:Int32* {columns}", *rows)


def one_of(count, n):
    return 1 + n % count


def day(n):
    return (datetime(2026, 3, 1) + timedelta(days=n)).isoformat()


@on_tenant_and_dump
def test_an_id_and_a_code_of_one_role_give_one_finding_and_the_key_decides(dump):
    stock = pointing(
        "Stock",
        "PalletId:Guid PalletCode",
        lambda n: (one_of(20, n), f"PAL-{one_of(20, n)}"),
        _1=(GONE, "PAL-999"),
        _2=(0, "PAL-998"),
        _3=(4, "RELABELLED"),
        _4=(None, "PAL-4"),
    )
    found = orphans(pallets(), stock, dump=dump)
    assert found.ids == {"Stock.PalletId": [1, 2]}
    [item] = found.result["items"]
    assert item["what"] == "2 of 40 Stock rows point by PalletId to no Pallet, with 2 different values."
    assert item["examples"][0] == {"Id": 1, "PalletId": guid(GONE), "PalletCode": "PAL-999"}
    assert found.not_checked == {}


@on_tenant_and_dump
def test_an_unset_link_is_no_orphan(dump):
    unset = [None, "", "  ", "0", "-1", "000000", guid(0), "N/A", "-", "none"]
    zones = table("Zone", "Id:Int32*", (1,), (2,))
    tasks = pointing(
        "Task",
        "PalletCode PalletId:Guid ZoneId:Int32",
        lambda n: (unset[n % 10], (None, 0)[n % 2], (None, 0, -1)[n % 3]) if n > 20 else (f"PAL-{n}", None, 1),
        _5=("PAL-999", None, 7),
    )
    assert orphans(pallets(), zones, tasks, dump=dump).ids == {"Task.PalletId": [5], "Task.ZoneId": [5]}


def test_a_healthy_entity_costs_one_query_for_all_its_links():
    columns = "PalletId:Guid FromPalletCode ToPalletCode"
    found = orphans(pallets(), pointing("Move", columns, lambda n: (1, "PAL-2", "PAL-3")))
    assert found.result["items"] == []
    assert len([each for each in found.expressions if ".Any(" in each]) == 1


def test_a_link_that_mostly_dangles_was_inferred_wrongly_but_the_code_beside_it_still_counts():
    tasks = pointing("Task", "PalletId:Guid PalletCode", lambda n: (500 + n, "PAL-1"), _7=(507, "PAL-999"))
    notes = pointing("Note", "PalletCode", lambda n: (f"PAL-{n + 15}",))
    found = orphans(pallets(), tasks, notes)
    assert found.ids == {"Task.PalletCode": [7]}
    assert found.not_checked == {}


def test_a_link_of_which_a_third_dangles_is_in_doubt_until_the_profile_states_it():
    tasks = pointing("Task", "PalletCode", lambda n: (f"PAL-{n}",), count=30)
    found = orphans(pallets(), tasks)
    assert found.ids == {}
    assert "`relations`" in found.not_checked["Task.PalletCode"]
    assert orphans(pallets(), tasks, relations={"Task.PalletCode": "Pallet.Code"}).ids == {
        "Task.PalletCode": list(range(21, 31))
    }


def test_the_profile_adds_and_removes_links():
    tasks = pointing(
        "Task", "PalletCode Carried", lambda n: ("PAL-1", "PAL-2"), _3=("X-1", "PAL-2"), _4=("PAL-1", "X-2")
    )
    found = orphans(pallets(), tasks, relations={"Task.PalletCode": False, "Task.Carried": "Pallet.Code"})
    assert found.ids == {"Task.Carried": [4]}


def test_one_deleted_row_may_leave_many_that_hold_its_guid():
    stock = pointing("Stock", "PalletId:Guid", lambda n: (n if n <= 20 else GONE,), count=30)
    assert orphans(pallets(), stock).ids == {"Stock.PalletId": list(range(21, 31))}


@on_tenant_and_dump
@pytest.mark.parametrize("warehouse", ["WarehouseCode", "WarehouseId:Guid"])
def test_a_reused_code_must_be_in_the_rows_own_warehouse(warehouse, dump):
    sites = {1: "MAD", 2: "LYO"}
    places = [(f"A-{n}", site) for n in range(1, 6) for site in sites.values()] + [("B-1", "LYO"), ("YARD", None)]
    own = (lambda site: sites.get(site, "BCN")) if warehouse == "WarehouseCode" else int
    tables = [
        table("Warehouse", "Id:Guid* Code", *sites.items()),
        table("Location", "Id:Int32* Code WarehouseCode", *((n, *each) for n, each in enumerate(places, 1))),
        pointing(
            "Pallet",
            f"LocationCode {warehouse}",
            lambda n: (f"A-{one_of(5, n)}", own(one_of(2, n))),
            _1=("B-1", own(1)),
            _2=("B-1", own(2)),
            _3=("B-1", None),
            _4=("YARD", own(1)),
            _5=("A-1", own(3)),
        ),
    ]
    assert orphans(*tables, dump=dump).ids == {"Pallet.LocationCode": [1], f"Pallet.{warehouse.partition(':')[0]}": [5]}


def test_a_code_that_is_never_reused_may_have_moved_to_another_warehouse():
    moved = table("Pallet", "Id:Int32* Code Site", *((n, f"PAL-{n}", "LYO" if n == 3 else "MAD") for n in range(1, 21)))
    tasks = pointing("Task", "PalletCode Site", lambda n: (f"PAL-{one_of(20, n)}", "MAD"))
    assert orphans(moved, tasks).ids == {}


@on_tenant_and_dump
@pytest.mark.parametrize("order_of_line", ["OrderCode", "OrderId:Guid"])
def test_a_lines_number_counts_within_its_order_and_a_missing_order_is_reported_once(order_of_line, dump):
    own = (lambda n: f"SO-{n}") if order_of_line == "OrderCode" else int
    lines = [(own(n), number) for n in range(1, 11) for number in (1, 2)] + [(own(1), 3)]
    tables = [
        table("Order", "Id:Guid* Code", *((n, f"SO-{n}") for n in range(1, 11))),
        table("OrderLine", f"Id:Int32* {order_of_line} Number:Int32", *((n, *each) for n, each in enumerate(lines, 1))),
        pointing(
            "Pick",
            "OrderCode OrderLineNumber:Int32",
            lambda n: (f"SO-{one_of(10, n)}", one_of(2, n)),
            _1=("SO-2", 3),
            _2=("SO-1", 3),
            _3=("SO-999", 1),
            _4=(None, 9),
        ),
    ]
    assert orphans(*tables, dump=dump).ids == {"Pick.OrderLineNumber": [1], "Pick.OrderCode": [3]}


@on_tenant_and_dump
def test_a_text_may_hold_a_guid_or_a_number(dump):
    def usual(n):
        key = guid(one_of(20, n))
        return (key, key.upper(), f"{{{key}}}", key.replace("-", ""))[n % 4], "2"

    zones = table("Zone", "Id:Int32*", (1,), (2,))
    scans = pointing("Scan", "PalletId ZoneId", usual, _1=(guid(GONE), "2"), _2=(guid(1), "3"))
    assert orphans(pallets(), zones, scans, dump=dump).ids == {"Scan.PalletId": [1], "Scan.ZoneId": [2]}


@on_tenant_and_dump
def test_a_link_by_type_and_id_is_followed_for_each_type(dump):
    orders = table("Order", "Id:Guid* Code", (101, "SO-1"))
    notes = pointing(
        "Note",
        "ObjectType ObjectId:Guid",
        lambda n: ("Pallet", 1) if n % 2 else ("Order", 101),
        _1=("Pallet", 101),
        _2=("Order", GONE),
        _3=("Truck", GONE),
    )
    found = orphans(pallets(), orders, notes, dump=dump)
    assert found.ids == {"Note.ObjectId": [1, 2]}
    assert len({item["id"] for item in found.result["items"]}) == 2
    assert "types" in found.not_checked["Note.ObjectId"]


@on_tenant_and_dump
@pytest.mark.parametrize("purged", [8, 60], ids=["few", "most"])
def test_history_may_outlive_its_targets_but_a_recent_orphan_counts(purged, dump):
    def usual(n):
        # One old pallet is still there.
        return (500 + n if n <= purged and n != 4 else 1), day(n)

    moves = pointing("Move", "PalletId:Guid CreatedAt:DateTime", usual, count=100)
    found = orphans(pallets(), moves, dump=dump)
    assert (found.ids, found.not_checked) == ({}, {})
    moves = pointing("Move", "PalletId:Guid CreatedAt:DateTime", usual, count=100, _90=(GONE, day(90)))
    found = orphans(pallets(), moves, dump=dump)
    assert found.ids == {"Move.PalletId": [90]}
    assert "purged" in found.result["items"][0]["what"]


def test_without_a_date_a_purge_shows_in_the_lowest_numbers():
    orders = table("Order", "Id:Int32*", *((n,) for n in range(7, 101)))
    assert orphans(orders, pointing("Label", "OrderId:Int32", lambda n: (n,), count=100, _50=(GONE,))).ids == {
        "Label.OrderId": [50]
    }


@pytest.mark.parametrize(
    ("name", "first_day", "target"),
    [("Stock", 0, lambda n: 500 + n), ("Move", 175, lambda n: 500 + n), ("Move", 0, lambda n: GONE)],
    ids=["stock", "since yesterday", "one target"],
)
def test_the_oldest_rows_are_not_always_history(name, first_day, target):
    def usual(n):
        return target(n) if n <= 6 else 1, day(first_day + n / 100)

    rows = pointing(name, "PalletId:Guid CreatedAt:DateTime", usual, count=100)
    assert orphans(pallets(), rows).ids == {f"{name}.PalletId": [1, 2, 3, 4, 5, 6]}


def test_the_oldest_lines_are_not_purged_history_if_their_orders_are_gone():
    orders = table("Order", "Id:Guid*", (1,))
    lines = pointing("OrderLine", "OrderId:Guid CreatedAt:DateTime", lambda n: (500 + n if n < 7 else 1, day(n)), 100)
    assert orphans(orders, lines).ids == {"OrderLine.OrderId": [1, 2, 3, 4, 5, 6]}


def test_an_archived_target_is_there_and_a_deleted_row_needs_none():
    archive = table("PalletArchive", "Id:Guid* Code", (50, "PAL-50"))
    columns = "PalletId:Guid IsDeleted:Boolean"
    moves = pointing("Move", columns, lambda n: (1, False), _1=(50, False), _2=(GONE, True), _3=(GONE, None))
    assert orphans(pallets(), archive, moves).ids == {"Move.PalletId": [3]}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--max-rows", "45"], "only some rows of Pallet,"),
        (["--entity", "Task", "--entity", "Zone"], "no rows of Pallet,"),
    ],
)
def test_a_target_that_a_dump_lacks_is_not_checked_and_the_other_links_are(options, reason):
    zones = table("Zone", "Id:Int32*", (1,))
    tasks = pointing("Task", "PalletId:Guid ZoneId:Int32", lambda n: (n + 8, 1), _1=(1, 2))
    found = orphans(pallets(48), zones, tasks, dump=options)
    assert found.ids == {"Task.ZoneId": [1]}
    assert reason in found.not_checked["Task.PalletId"]
    assert "Task" not in found.not_checked
    assert found.result["truncated"]


def test_a_field_that_the_tenant_cannot_query_is_named_and_the_others_are_checked():
    tasks = pointing("Task", "FromPalletCode@computed ToPalletCode", lambda n: ("PAL-1", "PAL-1"), _2=("PAL-1", "X-9"))
    found = orphans(pallets(), tasks)
    assert found.ids == {"Task.ToPalletCode": [2]}
    assert "cannot query it" in found.not_checked["Task.FromPalletCode"]


def test_a_provider_that_takes_no_subquery_in_a_select_is_asked_for_one_count_at_a_time():
    tasks = pointing("Task", "FromPalletCode ToPalletCode", lambda n: ("PAL-1", "PAL-1"), _2=("PAL-1", "X-9"))
    refuse = partial(fail, text="one =>", message="Not supported.", exception="System.NotSupportedException")
    found = orphans(pallets(), tasks, prepare=refuse)
    assert (found.ids, found.not_checked) == ({"Task.ToPalletCode": [2]}, {})


def test_a_target_that_fails_is_named_as_a_failure_and_the_other_links_are_checked():
    zones = table("Zone", "Id:Int32*", (1,))
    tasks = pointing("Task", "PalletId:Guid ZoneId:Int32", lambda n: (1, 1), _1=(1, 2))
    found = orphans(pallets(), zones, tasks, prepare=partial(fail, text="Pallets.Any(", message="Something broke."))
    assert found.ids == {"Task.ZoneId": [1]}
    [item] = found.result["not_checked"]
    assert (item["entities"], item["failed"]) == (["Task.PalletId"], True)
    assert "Something broke" in item["reason"]


def test_a_query_that_times_out_is_not_sent_again_in_pieces():
    tasks = pointing("Task", "FromPalletCode ToPalletCode", lambda n: ("PAL-1", "PAL-1"))
    found = orphans(pallets(), tasks, prepare=partial(fail, text=".Any(", message="Execution Timeout Expired."))
    assert "Timeout" in found.not_checked["Task"]
    assert len([each for each in found.expressions if ".Any(" in each]) == 1
