"""Which row a link or a code means, where warehouses and owners reuse codes: in a trace, a flow and a dump."""

import json
from dataclasses import replace
from pathlib import Path
from uuid import UUID

import pytest

from tests.support.tracing import values, warned
from wmsdiag.demo.warehouse import DemoWarehouse
from wmsdiag.engine.collation import Collation

NO_ID = UUID(int=0)
P1 = UUID(int=1)
P2 = UUID(int=2)
MOVES = {"entity_type": "Movement", "from_field": "FromLocationCode", "to_field": "ToLocationCode"}
MADRID = [{"field": "WarehouseCode", "value": "MAD"}]


@pytest.fixture
def collate(monkeypatch):
    """Returns a function that has the tenant ignore case, or mind it."""
    own_tables = DemoWarehouse.tables

    def collate(ignores_case):
        def collated(self, application):
            collation = Collation(ignores_case=ignores_case)
            return {name: replace(each, collation=collation) for name, each in own_tables(self, application).items()}

        monkeypatch.setattr(DemoWarehouse, "tables", collated)

    return collate


@pytest.fixture
def two_warehouses(tables):
    tables(
        Warehouse=("Id:Int32 Code:String", [(1, "MAD"), (2, "BCN")]),
        Location=(
            "Id:Int32 Code:String WarehouseCode:String",
            [(1, "A-01", "MAD"), (2, "A-01", "BCN"), (3, "B-01", "MAD"), (4, "C-01", "BCN")],
        ),
        Pallet=(
            "Id:Int32 Code:String WarehouseCode:String LocationCode:String",
            [(1, "PAL-1", "MAD", "A-01"), (2, "PAL-2", "BCN", "A-01")],
        ),
        Movement=(
            "Id:Int32 WarehouseCode:String FromLocationCode:String ToLocationCode:String",
            [(1, "MAD", "B-01", "A-01"), (2, "MAD", "B-01", "A-01"), (3, "BCN", "A-01", "C-01")],
        ),
    )


@pytest.mark.parametrize(("other_code", "parents"), [("A", []), ("C", [3])], ids=["codes repeat", "it has moved"])
def test_the_only_row_with_a_shared_code_is_no_parent_if_further_links_put_it_elsewhere(
    tables, acme, other_code, parents
):
    tables(
        Zone=("Id:Int32 Code:String WarehouseCode:String", [(1, "COLD", "MAD"), (2, "DRY", "LYO")]),
        Location=(
            "Id:Int32 Code:String ZoneId:Int32",
            [(1, "A", 1), (2, other_code, 2), (3, "B", 1), (4, "YARD", None)],
        ),
        Pallet=(
            "Id:Int32 Code:String LocationCode:String WarehouseCode:String",
            [(1, "P-LYO", "B", "LYO"), (2, "P-MAD", "B", "MAD"), (3, "P-YARD", "YARD", "LYO")],
        ),
    )
    for code, expected in [("P-LYO", parents), ("P-MAD", [3]), ("P-YARD", [4])]:
        assert values(acme.ok("trace_code", code=code, depth=1), "Location", "Id") == expected
    children = values(acme.ok("trace_code", code="B", entity_type="Location", depth=1), "Pallet", "Code")
    assert children == (["P-LYO", "P-MAD"] if parents else ["P-MAD"])


@pytest.mark.parametrize("key", [2, 0], ids=["composite key", "no key"])
def test_a_line_has_only_its_own_orders_picks(tables, acme, key):
    tables(
        Order=("Code:String", [("SO-1",), ("SO-2",)]),
        OrderLine=("OrderCode:String Number:Int32", [("SO-1", 1), ("SO-2", 1), ("SO-2", 2)], key),
        Pick=("Id:Int32 OrderCode:String OrderLineNumber:Int32", [(1, "SO-1", 1), (2, "SO-2", 1), (3, "SO-2", 2)]),
    )
    result = acme.ok("trace_code", code="SO-1", depth=3)
    assert (values(result, "OrderLine", "OrderCode"), values(result, "Pick", "Id")) == (["SO-1"], [1])
    assert result["total"] == 3
    line = acme.ok("trace_code", code="2", entity_type="Pick", depth=1)["items"][-1]
    assert line["row"] == {"OrderCode": "SO-2", "Number": 1}
    assert line["link"] == "OrderLineNumber with OrderCode of Pick 2 points to it (inferred)"


def test_a_line_is_found_among_hundreds_where_its_picks_hold_the_orders_code_and_it_the_id(tables, acme):
    orders = range(1, 601)
    tables(
        Order=("Id:Int32 Code:String", [(number, f"SO-{number}") for number in orders]),
        OrderLine=("Id:Int32 OrderId:Int32 Number:Int32", [(number, number, 1) for number in orders]),
        Pick=("Id:Int32 OrderCode:String LineNumber:Int32", [(number, f"SO-{number}", 1) for number in orders]),
    )
    for entity in ("OrderLine", "Pick"):
        result = acme.ok("trace_code", code="600", entity_type=entity, depth=1)
        assert (values(result, "OrderLine", "Id"), values(result, "Pick", "Id"), result["total"]) == ([600], [600], 3)


def test_a_lines_number_beside_its_id_reads_no_other_orders_lines(tables, acme, tenant):
    tables(
        Order=("Id:Int32 Code:String", [(1, "SO-1"), (2, "SO-2")]),
        OrderLine=("Id:Int32 OrderId:Int32 Number:Int32", [(1, 1, 1), (2, 2, 1)]),
        Pick=("Id:Int32 OrderLineId:Int32 OrderLineNumber:Int32", [(1, 1, 1), (2, 2, 1)]),
    )
    assert values(acme.ok("trace_code", code="SO-1"), "Pick", "Id") == [1]
    assert not [each for each in tenant.expressions() if "x.Number ==" in each]


def test_filters_choose_one_of_two_locations(two_warehouses, acme):
    result = acme.ok("trace_code", code="A-01", filters=MADRID, depth=1)
    assert (values(result, "Location", "Id"), values(result, "Pallet", "Code")) == ([1], ["PAL-1"])
    assert (values(result, "Movement", "Id"), result["total"]) == ([1, 2], 5)


def test_without_filters_each_row_says_whose_it_is(two_warehouses, acme):
    result = acme.ok("trace_code", code="A-01", depth=1)
    assert {item["row"]["Code"]: item["of"] for item in result["items"] if item["entity"] == "Pallet"} == {
        "PAL-1": "Location A-01 [WarehouseCode=MAD]",
        "PAL-2": "Location A-01 [WarehouseCode=BCN]",
    }
    assert "filters: Location A-01 [WarehouseCode=MAD]; Location A-01 [WarehouseCode=BCN]." in result["warnings"][0]


def test_filters_that_choose_nothing_name_the_candidates_or_the_fields(two_warehouses, acme):
    result = acme.ok("trace_code", code="A-01", filters=[{"field": "WarehouseCode", "value": "LIS"}])
    assert result["items"] == []
    assert "passes the filters. Without them: Location A-01 [WarehouseCode=MAD]; " in result["warnings"][0]
    error = acme.error("trace_code", code="A-01", filters=[{"field": "Warehouse", "value": "MAD"}])
    assert (error["code"], error["suggestions"]) == ("unknown_field", ["WarehouseCode"])


def test_a_log_entry_about_a_shared_code_is_not_passed_off_as_this_rows(two_warehouses, tenant, write, open_tools):
    folder = write("logs/wms.log", "2026-08-20 06:30:00,000 [1] ERROR Wms - A-01 is blocked\n").parent
    write("wmsdiag.toml", tenant.profile(extra=f"log_dirs = ['{folder}']"))
    result = open_tools().ok("trace_code", code="A-01", filters=MADRID)
    assert "A log entry that names 'A-01' may be about any Location with that code." in result["warnings"]


@pytest.mark.parametrize("scope", ["WarehouseCode", "Gebouw"], ids=["a known word", "an unknown word"])
def test_a_busy_location_does_not_crowd_out_its_namesake(tables, acme, scope):
    pallets = [(number, "BCN", "A-01") for number in range(60)]
    tables(
        Location=(f"Id:Int32 Code:String {scope}:String", [(1, "A-01", "MAD"), (2, "A-01", "BCN")]),
        Pallet=(f"Id:Int32 {scope}:String LocationCode:String", [*pallets, (99, "MAD", "A-01")]),
    )
    result = acme.ok("trace_code", code="1", entity_type="Location")
    assert (values(result, "Pallet", "Id"), result["total"]) == ([99], 2)


def test_a_scope_counts_whether_it_is_held_by_id_by_code_or_through_another_row(tables, acme):
    tables(
        Propietario=("Id:Int32 Codigo:String", [(1, "ANA"), (2, "BEA")]),
        Familia=("Id:Int32 IdPropietario:Int32", [(1, 1), (2, 2)]),
        Articulo=("Id:Int32 Codigo:String IdFamilia:Int32", [(1, "ART-1", 1), (2, "ART-1", 2)]),
        Pedido=("Id:Int32 Codigo:String CodigoPropietario:String", [(1, "PED-1", "ANA"), (2, "PED-2", "BEA")]),
        LineaPedido=("Id:Int32 IdPedido:Int32 CodigoArticulo:String", [(1, 1, "ART-1"), (2, 2, "ART-1")]),
    )
    assert values(acme.ok("trace_code", code="PED-2"), "Articulo", "Id") == [2]
    assert values(acme.ok("trace_code", code="1", entity_type="Articulo"), "LineaPedido", "Id") == [1]


@pytest.mark.parametrize(("ignores_case", "location"), [(True, 1), (False, 2)])
def test_the_tenant_says_whether_spelling_or_the_warehouse_chooses(tables, acme, collate, ignores_case, location):
    collate(ignores_case)
    tables(
        Location=("Id:Int32 Code:String WarehouseCode:String", [(1, "A-01", "MAD"), (2, "a-01", "BCN")]),
        Job=(
            "Id:Int32 Code:String WarehouseCode:String FromLocationCode:String ToLocationCode:String",
            [(1, "J-1", "MAD", "a-01", "A-01")],
        ),
    )
    items = acme.ok("trace_code", code="J-1")["items"]
    assert [item["row"]["Id"] for item in items if item["link"].startswith("FromLocationCode")] == [location]


def test_a_stop_has_no_parcel_of_another_routes_deleted_stop(tables, acme):
    tables(
        Route=("Id:Int32 Code:String", [(1, "R-01"), (2, "R-02")]),
        Stop=("Id:Int32 RouteId:Int32 Number:Int32", [(1, 1, 1), (2, 2, 1), (3, 1, 2)]),
        Parcel=("Id:Int32 RouteId:Int32 StopNumber:Int32", [(1, 1, 1), (2, 2, 1), (3, 2, 2)]),
    )
    assert values(acme.ok("trace_code", code="R-01"), "Parcel", "Id") == [1]


def test_a_status_does_not_choose_between_rows(tables, acme):
    tables(
        Bin=("Id:Int32 Code:String Status:String", [(1, "A-01", "Open"), (2, "A-01", "Closed")]),
        Job=("Id:Int32 Code:String BinCode:String Status:String", [(1, "J-1", "A-01", "Open")]),
    )
    result = acme.ok("trace_code", code="J-1")
    assert (values(result, "Bin", "Id"), result["total"]) == ([], None)


def test_a_pallet_that_has_changed_warehouse_keeps_its_movements(tables, acme):
    tables(
        Pallet=("Id:Int32 Code:String WarehouseCode:String", [(1, "PAL-1", "BCN"), (2, "PAL-2", "MAD")]),
        Movement=("Id:Int32 PalletCode:String WarehouseCode:String", [(1, "PAL-1", "MAD"), (2, "PAL-1", "BCN")]),
    )
    assert values(acme.ok("trace_code", code="PAL-1"), "Movement", "Id") == [1, 2]


def test_the_picks_of_another_owners_deleted_order_are_not_this_ones(tables, acme):
    tables(
        Order=("Id:Int32 Code:String OwnerCode:String", [(1, "SO-1", "ANA"), (2, "SO-2", "ANA"), (3, "SO-2", "BEA")]),
        Pick=("Id:Int32 OrderCode:String OwnerCode:String", [(1, "SO-1", "ANA"), (2, "SO-1", "BEA")]),
    )
    result = acme.ok("trace_code", code="SO-1")
    assert values(result, "Pick", "Id") == [1]
    assert "by Pick.OrderCode -> Order.Code: Pick 2." in warned(result)


@pytest.mark.parametrize(
    ("kind", "one", "other", "unset"), [("Guid", P1, P2, NO_ID), ("Int32", 1, 2, 0), ("Decimal", 1, 2, 0)]
)
def test_a_code_counts_where_the_id_beside_it_is_unset(tables, acme, kind, one, other, unset):
    scans = [(1, one, None), (2, unset, "PAL-1"), (3, None, "PAL-1"), (4, other, "PAL-1")]
    tables(
        Pallet=(f"Id:{kind} Code:String", [(one, "PAL-1"), (other, "PAL-2")]),
        Scan=(f"Id:Int32 PalletId:{kind} PalletCode:String", scans),
    )
    assert values(acme.ok("trace_code", code="PAL-1"), "Scan", "Id") == [1, 2, 3]
    assert values(acme.ok("trace_code", code="2", entity_type="Scan", depth=1), "Pallet", "Code") == ["PAL-1"]


@pytest.mark.parametrize(
    ("columns", "to_pallet", "to_order"),
    [
        ("ObjectType:String ObjectId:Int32", ("Pallet", 1), ("Order", 1)),
        ("TableName:String RecordId:String", ("TPALLET", "1"), ("TORDER", "1")),
        ("TipoDocumento:String CodigoDocumento:String", ("Acme.Model.Pallet", "X-1"), ("orders", "X-1")),
    ],
)
def test_a_link_by_type_and_id_is_followed_both_ways(tables, acme, columns, to_pallet, to_order):
    tables(
        Pallet=("Id:Int32 Code:String", [(1, "X-1")]),
        Order=("Id:Int32 Code:String", [(1, "X-1")]),
        Attachment=(f"Id:Int32 {columns}", [(7, *to_pallet), (8, *to_order)]),
    )
    result = acme.ok("trace_code", code="X-1", entity_type="Pallet")
    assert (values(result, "Attachment", "Id"), result["total"]) == ([7], 2)
    upward = acme.ok("trace_code", code="8", entity_type="Attachment")
    assert [item["entity"] for item in upward["items"]] == ["Attachment", "Order"]


def test_a_guid_needs_no_type_that_names_an_entity(tables, acme):
    tables(
        Pallet=("Id:Guid Code:String", [(P1, "PAL-1")]),
        Note=("Id:Int32 ObjectType:Int32 ObjectId:Guid", [(1, 4, P1), (2, 4, P2)]),
    )
    result = acme.ok("trace_code", code="PAL-1")
    assert (values(result, "Note", "Id"), result["total"]) == ([1], 2)


def test_a_type_that_names_no_entity_is_a_gap_until_the_setting_explains_it(tables, tenant, write, acme, open_tools):
    tables(
        Pallet=("Id:Int32 Code:String", [(1, "PAL-1")]),
        Note=("Id:Int32 ObjectType:String ObjectId:Int32", [(1, "P", 1), (2, "O", 1)]),
        Memo=("Id:Int32 Over:String Welk:Int32", [(3, "Pallet", 1), (4, "Note", 9)]),
    )
    unexplained = acme.ok("trace_code", code="PAL-1")
    assert (values(unexplained, "Note", "Id"), unexplained["total"]) == ([], None)
    assert "by Note(ObjectType, ObjectId) -> Pallet.Id: Note 1; Note 2." in warned(unexplained)
    setting = '{ "Note(ObjectType=P, ObjectId)" = "Pallet.Id", "Memo(Over, Welk)" = "*" }'
    write("wmsdiag.toml", tenant.profile(extra=f"relations = {setting}"))
    result = open_tools().ok("trace_code", code="PAL-1")
    assert (values(result, "Note", "Id"), values(result, "Memo", "Id"), result["total"]) == ([1], [3], 3)


def test_a_header_has_the_items_that_hold_its_key_even_if_two_are_alike(tables, acme):
    tables(
        DeliveryHead=("DeliveryNo:String", [("D-1",), ("D-2",)]),
        DeliveryItem=("DeliveryNo:String Weight:Decimal", [("D-1", 5), ("D-1", 5), ("D-2", 6)], 0),
    )
    result = acme.ok("trace_code", code="D-1")
    assert [(item["entity"], item["depth"]) for item in result["items"]] == [
        ("DeliveryHead", 0),
        ("DeliveryItem", 1),
        ("DeliveryItem", 1),
    ]


def test_a_guid_that_could_be_of_two_entities_is_tried_on_both(tables, acme):
    tables(
        InboundOrder=("Id:Guid Code:String", [(P1, "IN-1")]),
        OutboundOrder=("Id:Guid Code:String", [(P2, "OUT-1")]),
        Job=("Id:Int32 Code:String OrderId:Guid", [(1, "J-1", P1), (2, "J-2", P2)]),
    )
    assert values(acme.ok("trace_code", code="OUT-1"), "Job", "Id") == [2]
    result = acme.ok("trace_code", code="J-1")
    assert ([item["entity"] for item in result["items"]], "not found" in warned(result)) == (
        ["Job", "InboundOrder"],
        False,
    )


def test_a_code_that_two_such_entities_have_is_left_undecided(tables, acme):
    tables(
        InboundOrder=("Id:Int32 Code:String", [(1, "1001")]),
        OutboundOrder=("Id:Int32 Code:String", [(1, "1001"), (2, "1002")]),
        Job=("Id:Int32 Code:String OrderCode:String", [(1, "J-1", "1001"), (2, "J-2", "1002")]),
    )
    assert values(acme.ok("trace_code", code="1002"), "Job", "Id") == [2]
    result = acme.ok("trace_code", code="1001", entity_type="OutboundOrder")
    assert (values(result, "Job", "Id"), result["total"]) == ([], None)
    assert "InboundOrder 1001; OutboundOrder 1001" in warned(acme.ok("trace_code", code="J-1"))


def test_a_text_named_like_an_entity_is_a_link_only_where_it_holds_a_code(tables, acme):
    tables(
        Pallet=("Id:Int32 Code:String", [(1, "PAL-1")]),
        Job=("Id:Int32 Code:String Pallet:String", [(1, "J-1", "PAL-1"), (2, "J-2", "any")]),
    )
    assert values(acme.ok("trace_code", code="PAL-1"), "Job", "Id") == [1]
    assert "not found" not in warned(acme.ok("trace_code", code="J-2"))


@pytest.mark.parametrize("mask", ["*Code", "WarehouseCode"])
def test_filters_and_scopes_are_masked_and_replay(two_warehouses, tenant, write, cli, workspace, replayed, mask):
    write("wmsdiag.toml", tenant.profile(extra=f"mask = ['{mask}']"))
    steps = [
        {"call": "trace_code", "args": {"code": "A-01", "filters": MADRID, "depth": 1}},
        {"call": "analyze_graph", "args": {"analysis": "pagerank", "flow": MOVES | {"filters": MADRID}}},
        {"call": "analyze_graph", "args": {"analysis": "pagerank", "flow": MOVES}},
    ]
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record")
    assert "MAD" not in (workspace / "cassettes/one.json").read_text(encoding="utf-8")
    trace, one_warehouse, both = replayed("one")
    assert (values(trace, "Pallet", "Id"), one_warehouse["nodes"], both["nodes"]) == ([1], 2, 4)


def edges(tools, flow):
    result = tools.ok("export_graph", format="json", flow=flow)
    graph = json.loads(Path(result["paths"][0]).read_text(encoding="utf-8"))
    return {(edge["source"], edge["target"]): edge["count"] for edge in graph["edges"]}


@pytest.mark.parametrize("has_locations", [True, False])
def test_a_flow_keeps_two_warehouses_locations_apart(two_warehouses, tenant, acme, has_locations):
    if not has_locations:
        del tenant.data.entities["Location"]
    assert edges(acme, MOVES) == {("B-01", "A-01 [MAD]"): 2, ("A-01 [BCN]", "C-01"): 1}
    assert edges(acme, MOVES | {"filters": MADRID}) == {("B-01", "A-01"): 2}
    assert not acme.ok("analyze_graph", analysis="path", flow=MOVES, source="B-01", target="C-01")["found"]


@pytest.mark.parametrize(
    ("ignores_case", "expected"),
    [(True, {("A-01", "B-01"): 1, ("B-01", "A-01"): 1}), (False, {("a-01", "b-01"): 1, ("B-01", "A-01"): 1})],
)
def test_two_spellings_are_one_node_only_if_the_tenant_ignores_case(hops, acme, collate, ignores_case, expected):
    collate(ignores_case)
    assert edges(acme, hops([("a-01", "b-01"), ("B-01", "A-01")])) == expected


def test_an_exported_flow_shows_no_masked_scope(two_warehouses, tenant, write, open_tools):
    write("wmsdiag.toml", tenant.profile(extra="mask = ['Location.WarehouseCode']"))
    found = edges(open_tools(), MOVES)
    assert (sorted(found.values()), "MAD" in str(found)) == ([1, 2], False)


def test_a_flow_takes_the_warehouse_from_the_pallet_or_says_that_it_cannot(two_warehouses, tables, acme):
    ends = "FromLocationCode:String ToLocationCode:String"
    tables(Movement=(f"Id:Int32 {ends} PalletId:Int32", [(1, "B-01", "A-01", 1), (2, "A-01", "C-01", 2)]))
    tables(Trip=(f"Id:Int32 {ends}", [(1, "B-01", "A-01"), (2, "A-01", "C-01")]))
    assert edges(acme, MOVES) == {("B-01", "A-01 [MAD]"): 1, ("A-01 [BCN]", "C-01"): 1}
    merged = acme.ok("analyze_graph", analysis="pagerank", flow=MOVES | {"entity_type": "Trip"})
    assert (merged["truncated"], merged["total"]) == (True, None)
    assert "nothing says which of them FromLocationCode means, so 1 of the nodes" in warned(merged)


@pytest.mark.parametrize(("end", "expected"), [("Id", {("3", "1"): 3}), ("Code", {("B-01", "A-01"): 3})])
def test_a_flow_takes_an_end_from_the_field_beside_one_that_is_unset(two_warehouses, tables, acme, end, expected):
    columns = "FromLocationId:Int32 FromLocationCode:String ToLocationId:Int32 ToLocationCode:String"
    moves = [(1, "MAD", 3, "B-01", 1, "A-01"), (2, "MAD", 0, "B-01", None, "A-01"), (3, "MAD", 3, None, 1, "")]
    tables(Movement=(f"Id:Int32 WarehouseCode:String {columns}", moves))
    assert edges(acme, MOVES | {"from_field": f"FromLocation{end}", "to_field": f"ToLocation{end}"}) == expected


def test_a_masked_code_is_hidden_in_every_kind_of_link(tables, tenant, write, cli, workspace, replayed):
    tables(
        Pallet=("Id:Int32 Code:String", [(1, "PAL-1")]),
        Job=("Id:Int32 Pallet:String", [(2, "PAL-1")]),
        Note=("Id:Int32 ObjectType:String ObjectRef:String", [(3, "Pallet", "PAL-1")]),
    )
    write("wmsdiag.toml", tenant.profile(extra="mask = ['Pallet.Code']"))
    write("scenarios/one.yaml", "steps: [{call: trace_code, args: {code: PAL-1}}]")
    cli("record")
    assert "PAL-1" not in (workspace / "cassettes/one.json").read_text(encoding="utf-8")
    assert sorted(item["entity"] for item in replayed("one")[0]["items"]) == ["Job", "Note", "Pallet"]


@pytest.mark.parametrize("products", [12, 40])
def test_a_dump_around_a_twelve_line_order_has_all_its_stock_and_no_other(tables, acme, cli, open_tools, products):
    stock = [(100 * product + place, product) for product in range(1, products + 1) for place in range(25)]
    lines = [("SO-1", number, number) for number in range(1, 13)]
    tables(
        Order=("Code:String", [("SO-1",), ("SO-2",)]),
        OrderLine=("OrderCode:String Number:Int32 ProductId:Int32", [*lines, ("SO-2", 1, 1)], 2),
        Product=("Id:Int32 Code:String", [(number, f"SKU-{number}") for number in range(1, products + 1)]),
        Stock=("Id:Int32 ProductId:Int32", stock),
        Barcode=(
            "Id:Int32 ProductId:Int32",
            [(number, 1 + number % 12 if number < 36 else 1) for number in range(400)],
        ),
    )
    cli("dump", "incident", "--around", "SO-1")
    dump = open_tools("dump:incident")
    counts = {
        name: dump.ok("count_wms_entities", entity_type=name)["total"] for name in ("OrderLine", "Stock", "Barcode")
    }
    # The first product has hundreds of barcodes, which costs the other eleven none of their three.
    assert counts == {"OrderLine": 12, "Stock": 300, "Barcode": 33}


def test_a_dump_around_an_order_knows_stock_by_its_quantity_under_any_name(tables, acme, cli, open_tools):
    tables(
        Order=("Id:Int32 Code:String ProductId:Int32", [(1, "SO-1", 1)]),
        Product=("Id:Int32 Code:String", [(1, "SKU-1")]),
        Saldo=("Id:Int32 ProductId:Int32 Qty:Int32", [(number, 1, 5) for number in range(30)]),
        ReceiptLine=("Id:Int32 ProductId:Int32 Qty:Int32", [(number, 1, 5) for number in range(30)]),
    )
    assert "partial tables: Order (1), Product (1), Saldo (30)\n" in cli("dump", "incident", "--around", "SO-1").out


SIDES = [("Old", "New"), ("Sending", "Receiving"), ("", "Alternate"), ("Lahto", "")]


@pytest.mark.parametrize("key", ["Id:Int32", "composite"])
@pytest.mark.parametrize("has_warehouses", [True, False])
@pytest.mark.parametrize(("one", "other"), SIDES)
def test_each_bin_of_a_transfer_is_in_the_warehouse_of_its_own_side(tables, acme, one, other, has_warehouses, key):
    bins = [("MAD", "A-01"), ("BCN", "A-01"), ("MAD", "B-01"), ("BCN", "B-01")]
    if key == "composite":
        tables(Bin=("WarehouseCode:String Code:String", bins, 2))
    else:
        tables(Bin=(f"{key} WarehouseCode:String Code:String", [(index, *each) for index, each in enumerate(bins, 1)]))
    if has_warehouses:
        tables(Warehouse=("Code:String", [("MAD",), ("BCN",)]))
    columns = " ".join(f"{side}{name}Code:String" for side in (one, other) for name in ("Warehouse", "Bin"))
    tables(Transfer=(f"Code:String {columns}", [("TR-1", "MAD", "A-01", "BCN", "B-01")]))
    result = acme.ok("trace_code", code="TR-1", depth=1)
    found = [(item["row"]["WarehouseCode"], item["row"]["Code"]) for item in result["items"] if item["entity"] == "Bin"]
    assert (sorted(found), result["total"]) == ([("BCN", "B-01"), ("MAD", "A-01")], result["count"])
    assert values(acme.ok("trace_code", code="B-01", filters=MADRID, depth=1), "Transfer", "Code") == []


def test_a_flow_puts_each_end_in_the_warehouse_of_its_own_side(tables, acme):
    columns = "Id:Int32 Warehouse:String Bin:String NewWarehouse:String NewBin:String"
    tables(Transfer=(columns, [(1, "MAD", "A-01", "BCN", "A-01")]))
    flow = {"entity_type": "Transfer", "from_field": "Bin", "to_field": "NewBin"}
    result = acme.ok("analyze_graph", analysis="pagerank", flow=flow)
    assert [item["name"] for item in result["items"]] == ["A-01 [BCN]", "A-01 [MAD]"]


def test_a_second_order_in_a_row_has_its_own_line(tables, acme):
    tables(
        Order=("Code:String", [("SO-1",), ("SO-2",)]),
        OrderLine=("OrderCode:String LineNo:Int32", [("SO-1", 1), ("SO-1", 2), ("SO-2", 1), ("SO-2", 2)], 2),
        Backorder=(
            "Code:String OrderCode:String OrderLineNo:Int32 OriginalOrderCode:String OriginalOrderLineNo:Int32",
            [("BO-1", "SO-2", 1, "SO-1", 2)],
        ),
    )
    result = acme.ok("trace_code", code="BO-1", depth=1)
    lines = [tuple(item["row"].values()) for item in result["items"] if item["entity"] == "OrderLine"]
    assert sorted(lines) == [("SO-1", 2), ("SO-2", 1)]


def test_a_lot_is_not_that_of_another_product_with_the_same_number(tables, acme):
    tables(
        Product=("Code:String", [("BOLT",), ("NUTS",)]),
        Lot=(
            "Id:Int32 ProductCode:String Code:String",
            [(1, "BOLT", "L-26"), (2, "NUTS", "L-26"), (3, "BOLT", "L-27")],
        ),
        Stock=("Code:String ProductCode:String LotCode:String", [("ST-1", "BOLT", "L-27"), ("ST-2", "NUTS", "L-27")]),
    )
    assert values(acme.ok("trace_code", code="L-27"), "Stock", "Code") == ["ST-1"]
    result = acme.ok("trace_code", code="ST-2")
    assert values(result, "Lot", "Id") == []
    assert "Stock ST-2 points to a row that was not found" in warned(result)


def test_the_part_of_a_key_beside_the_company_is_the_rows_code(tables, acme):
    tables(
        Lieferung=("Mandant:String BelegNr:String", [("100", "80001"), ("200", "80001")], 2),
        Entnahme=("Id:Int32 Mandant:String BelegNr:String", [(1, "100", "80001"), (2, "200", "80001")]),
    )
    result = acme.ok("trace_code", code="80001", filters=[{"field": "Mandant", "value": "200"}])
    assert [(item["entity"], item["depth"]) for item in result["items"]] == [("Lieferung", 0), ("Entnahme", 1)]
    assert values(result, "Entnahme", "Id") == [2]


@pytest.mark.parametrize("name", ["Order_FK", "FK_Order", "fkOrder"])
def test_a_number_that_is_called_a_foreign_key_is_a_link(tables, acme, name):
    tables(
        Order=("Id:Int32 Code:String", [(1, "SO-1"), (2, "SO-2")]), Pick=(f"Id:Int32 {name}:Int32", [(7, 1), (8, 2)])
    )
    assert values(acme.ok("trace_code", code="SO-1"), "Pick", "Id") == [7]


@pytest.mark.parametrize("name", ["NumberOfPallets", "NumPallets", "NumeroPallets", "PalletsNo", "MaxPalletNumber"])
def test_a_count_of_pallets_is_no_pallets_number(tables, acme, name):
    tables(Pallet=("Id:Int32 Number:Int32", [(1, 1), (2, 2)]), Truck=(f"Code:String {name}:Int32", [("TR-1", 2)]))
    result = acme.ok("trace_code", code="TR-1")
    assert ([item["entity"] for item in result["items"]], result["hint"]) == (["Truck"], None)


@pytest.mark.parametrize("name", ["Pallet", "PalletRef", "PalletNumber"])
def test_a_number_that_may_or_may_not_be_a_pallets_is_named(tables, acme, name):
    tables(Pallet=("Id:Int32 Code:String", [(1, "100234")]), Hold=(f"Id:Int32 {name}:Int32", [(4, 1)]))
    assert f"Hold.{name}." in acme.ok("trace_code", code="100234")["hint"]


@pytest.mark.parametrize(
    ("column", "one", "other", "key"),
    [
        ("Day:DateTime", "2026-08-01T00:00:00", "2026-08-02T00:00:00", 2),
        ("Kind:DayOfWeek", "Monday", "Friday", 2),
        ("Type:String", "IN", "OUT", 0),
        ("Revision:Int32", 1, 2, 0),
    ],
)
def test_what_a_row_repeats_of_its_route_tells_which_it_means(tables, acme, column, one, other, key):
    name = column.partition(":")[0]
    tables(
        Route=(f"{column} Code:String", [(one, "RT-7"), (other, "RT-7")], key),
        Parcel=(f"Code:String Route{column} RouteCode:String", [("PC-1", one, "RT-7"), ("PC-2", other, "RT-7")]),
    )
    assert values(acme.ok("trace_code", code="PC-2"), "Route", name) == [other]
    result = acme.ok("trace_code", code="RT-7", filters=[{"field": name, "value": one}])
    assert (values(result, "Parcel", "Code"), result["total"]) == (["PC-1"], 2)


def test_the_only_bin_with_a_code_is_not_meant_from_another_warehouse_that_it_names_by_id(tables, acme):
    tables(
        Warehouse=("Id:Int32 Code:String", [(1, "MAD"), (2, "BCN")]),
        Bin=("Id:Int32 WarehouseId:Int32 Code:String", [(1, 1, "A-01"), (2, 2, "A-01"), (3, 2, "B-01")]),
        Pick=("Code:String WarehouseCode:String BinCode:String", [("PK-1", "MAD", "B-01"), ("PK-2", "BCN", "B-01")]),
    )
    assert values(acme.ok("trace_code", code="PK-1"), "Bin", "Id") == []
    assert values(acme.ok("trace_code", code="B-01"), "Pick", "Code") == ["PK-2"]


@pytest.mark.parametrize("name", ["ErpOrderId", "ExternalOrderId", "LegacyOrderId"])
def test_another_systems_number_for_an_order_is_not_its_key(tables, acme, name):
    tables(
        Order=(f"Id:Int32 Code:String {name}:Int32", [(1, "SO-1", 2), (2, "SO-2", 1)]),
        Message=(f"Id:Int32 {name}:Int32", [(7, 1)]),
    )
    assert [item["row"]["Id"] for item in acme.ok("trace_code", code="SO-1")["items"]] == [1]
