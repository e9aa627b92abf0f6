from datetime import datetime, timedelta

import pytest

from tests.support.tracing import not_searched, values, warned

START = datetime(2026, 8, 24, 8)


def entities(result):
    return {item["entity"] for item in result["items"]}


def item_of(result, entity):
    [item] = [item for item in result["items"] if item["entity"] == entity]
    return item


@pytest.fixture
def site(tables):
    """The order SO-1 has one task. Other work and goods share its location, its container and its product."""
    tables(
        Warehouse=("Id:Int32 Code:String", [(1, "MAD1")]),
        Location=("Id:Int32 Code:String WarehouseId:Int32", [(1, "A-01", 1), (2, "A-02", 1)]),
        Product=("Id:Int32 Code:String", [(1, "P-1"), (2, "P-2")]),
        Container=("Id:Int32 Code:String LocationId:Int32", [(1, "C-1", 1), (2, "C-2", 1)]),
        Order=("Id:Int32 Code:String WarehouseId:Int32", [(1, "SO-1", 1), (2, "SO-2", 1)]),
        Task=(
            "Id:Int32 Code:String OrderId:Int32 LocationId:Int32 ContainerId:Int32 ProductId:Int32 Lot:String",
            [(1, "T-1", 1, 1, 1, 1, "L-7"), (2, "T-2", 2, 1, 1, 1, "L-8")],
        ),
        Quant=("Id:Int32 LocationId:Int32 ProductId:Int32 Qty:Int32 At:DateTime", [(1, 1, 1, 5, START)]),
        Shunt=("Id:Int32 FromLocationId:Int32 ToLocationId:Int32 Reason:String At:DateTime", [(1, 1, 2, "-", START)]),
        Replenishment=("Id:Int32 LocationId:Int32 At:DateTime", [(1, 1, START)]),
        LocationHistory=("Id:Int32 LocationId:Int32 At:DateTime", [(1, 1, START)]),
        Synonym=("Id:Int32 ProductId:Int32 Text:String", [(1, 1, "Bolt")]),
    )
    return tables


@pytest.mark.parametrize(
    ("name", "columns", "on_it", "on_another"),
    [
        ("LocationLock", "LocationId:Int32", (1,), (2,)),
        ("BloqueoUbicacion", "LocationCode:String Cantidad:Int32", ("A-01", 3), ("A-02", 3)),
        ("UbicacionBloqueada", "LocationId:Int32 Cantidad:Int32", (1, 3), (2, 3)),
        ("EmplacementsBloques", "LocationId:Int32 TaskId:Int32", (1, 2), (2, 2)),
        ("LockedLocation", "LocationId:Int32 TaskId:Int32", (1, 2), (2, 2)),
        ("Lock", "LocationId:Int32 TaskId:Int32", (1, 2), (2, 2)),
        ("Hold", "EntityType:String EntityId:Int32", ("Location", 1), ("Location", 2)),
        ("Hold", "TargetCode:String", ("A-01",), ("A-02",)),
        ("Veto", "LocationId:Int32 ContainerId:Int32 Reason:String", (1, None, "Rack"), (2, None, "Rack")),
        ("Veto", "LocationId:Int32 WarehouseId:Int32", (1, 1), (2, 1)),
    ],
)
def test_what_bears_on_a_tasks_location_shows_and_nothing_else_of_it(site, acme, name, columns, on_it, on_another):
    site(**{name: (f"Id:Int32 {columns} At:DateTime", [(1, *on_it, START), (2, *on_another, START)])})
    result = acme.ok("trace_code", code="SO-1")
    lock = item_of(result, name)
    assert (lock["row"]["Id"], lock["depth"], "points to Location A-01" in lock["link"]) == (1, 3, True)
    assert entities(result) == {"Order", "Warehouse", "Task", "Location", "Container", "Product", name}
    assert (values(result, "Task", "Code"), values(result, "Container", "Code")) == (["T-1"], ["C-1"])
    assert [event["row"] for event in result["timeline"]] == [f"{name} 1"]


def test_depth_decides_which_parents_are_near_and_a_hub_never_is(site, acme):
    site(Lock=("Id:Int32 LocationId:Int32 WarehouseId:Int32", [(1, 1, 1), (2, 2, 1), (3, None, 1)]))
    for code, depth, locks in [("SO-1", 1, []), ("SO-1", 3, [1]), ("T-1", 0, []), ("T-1", 1, [1])]:
        assert values(acme.ok("trace_code", code=code, depth=depth), "Lock", "Id") == locks


def test_a_hold_on_another_lot_is_left_out(site, acme):
    holds = [(1, 1, 1, None, None), (2, None, 2, None, None), (3, None, None, 1, "L-7"), (4, None, None, 1, "L-8")]
    holds += [(5, None, None, 1, None), (6, None, None, None, "L-7"), (7, None, None, 2, "L-7")]
    site(Hold=("Id:Int32 LocationId:Int32 ContainerId:Int32 ProductId:Int32 LotNumber:String", holds))
    result = acme.ok("trace_code", code="SO-1")
    assert values(result, "Hold", "Id") == [1, 3, 5, 6]
    assert "its LotNumber is the Lot of Task T-1 (inferred)" in [item["link"] for item in result["items"]]


def test_a_hold_on_a_lot_that_is_an_entity_shows(site, acme):
    site(
        Lot=("Id:Int32 Code:String ProductId:Int32", [(1, "L-7", 1), (2, "L-8", 1)]),
        Quarantine=("Id:Int32 LotId:Int32 ProductId:Int32", [(1, 1, 1), (2, 2, 1)]),
    )
    assert values(acme.ok("trace_code", code="SO-1"), "Quarantine", "Id") == [1]


def test_many_locks_are_cut_with_a_warning_and_many_rows_of_another_kind_are_routine(site, acme):
    rows = [(n, 1, START + timedelta(minutes=n)) for n in range(30)]
    site(Ping=("Id:Int32 LocationId:Int32 At:DateTime", rows[:6]), Pong=("Id:Int32 LocationId:Int32 At:DateTime", rows))
    result = acme.ok("trace_code", code="T-1", depth=1)
    assert (result["total"], entities(result) & {"Ping", "Pong"}) == (5, set())
    assert [f"over 5 rows of {name} point to Location A-01" in warned(result) for name in ("Ping", "Pong")] == [
        True
    ] * 2
    site(Lock=("Id:Int32 LocationId:Int32 At:DateTime", rows))
    acme.clock.seconds += 86_400
    result = acme.ok("trace_code", code="T-1", depth=1)
    assert (values(result, "Lock", "Id"), result["total"]) == (list(range(5, 30)), None)
    assert "Over 25 rows of Lock are related to Location" in warned(result)


@pytest.mark.parametrize("name", ["Lock", "Ping"])
def test_one_parents_many_rows_do_not_hide_anothers_only_row(site, acme, name):
    rows = [(0, 2, START)] + [(n, 1, START + timedelta(minutes=n)) for n in range(1, 60)]
    site(
        Task=("Id:Int32 Code:String OrderId:Int32 LocationId:Int32", [(1, "T-1", 1, 1), (2, "T-2", 1, 2)]),
        **{name: ("Id:Int32 LocationId:Int32 At:DateTime", rows)},
    )
    assert 0 in values(acme.ok("trace_code", code="SO-1"), name, "Id")


def test_an_unfamiliar_lock_shows_by_its_fields_even_if_it_has_comments(site, acme):
    site(
        Veto=("Id:Int32 LocationId:Int32 LockedBy:String", [(1, 1, "ana")]),
        VetoComment=("Id:Int32 VetoId:Int32 Text:String", [(1, 1, "Bent beam")]),
    )
    assert values(acme.ok("trace_code", code="SO-1"), "Veto", "Id") == [1]


def test_locks_that_cannot_be_read_are_named(site, tenant, acme):
    site(Lock=("Id:Int32 LocationId:Int32", [(1, 1)]))

    def fail_on_locks(connection):
        if "TLock" in connection.seen.json["Expression"]:
            return connection.reply(500, {"Message": "Deadlock"})
        return connection.pass_on()

    tenant.on("QueryExecute", fail_on_locks)
    result = acme.ok("trace_code", code="SO-1")
    assert (not_searched(result)["Lock"], result["total"]) == ("A request failed", None)


def test_a_small_budget_keeps_the_lock(site, tenant, write, open_tools):
    site(Lock=("Id:Int32 LocationId:Int32", [(1, 1)]))
    site(Remark=("Id:Int32 TaskId:Int32 Text:String", [(n, 1, "x" * 200) for n in range(9)]))
    write("wmsdiag.toml", tenant.profile(extra="max_result_chars = 2500"))
    result = open_tools().ok("trace_code", code="SO-1")
    assert (result["count"] < result["total"], "Lock" in entities(result)) == (True, True)


def test_a_trace_of_a_partial_dump_leaves_room_for_the_warning_that_says_so(tables, cli):
    tables(Order=("Id:Int32 Code:String", [(1, "SO-1")]))
    for number in range(14):
        rows = [(n, 1, "x" * 30) for n in range(20)]
        tables(**{f"RemarkOfKindNumber{number}": ("Id:Int32 OrderId:Int32 Text:String", rows)})
    cli("dump", "part", "--around", "SO-1")
    result = cli("call", "trace_code", "code=SO-1", "--profile", "dump:part").json
    assert "only some rows" in warned(result)
    assert (result["count"], type(result["items"][-1])) == (len(result["items"]), dict)


@pytest.mark.parametrize(("sites", "is_cut"), [([1] * 25 + [2], False), ([1] * 25 + [2, 1], True), ([1] * 26, True)])
def test_a_namesakes_child_after_exactly_25_is_no_sign_of_more(tables, acme, sites, is_cut):
    tables(
        Warehouse=("Id:Int32 Code:String", [(1, "MAD"), (2, "BCN")]),
        Pallet=("Id:Int32 Code:String WarehouseId:Int32", [(1, "PAL-1", 1), (2, "PAL-1", 2)]),
        Wave=("Id:Int32 WarehouseId:Int32", [(1, 1), (2, 2)]),
        Task=("Id:Int32 PalletCode:String WaveId:Int32", [(n, "PAL-1", wave) for n, wave in enumerate(sites)]),
    )
    result = acme.ok("trace_code", code="PAL-1", depth=1, filters={"field": "WarehouseId", "value": 1})
    assert (values(result, "Task", "WaveId"), result["total"]) == ([1] * 25, None if is_cut else 27)
    assert ("Over 25 rows" in warned(result)) == is_cut
