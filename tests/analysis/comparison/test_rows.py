"""The rows of one entity."""

from datetime import datetime
from decimal import Decimal
from uuid import UUID, uuid4

import pytest

from tests.support.comparing import changes, row, rows
from wmsdiag.linq.tables import Field


@pytest.mark.parametrize("entity", ["Product", "Stock", "ParamValue", "OutboundOrderLine"])
def test_a_second_installation_of_the_same_data_has_no_difference(pair, entity):
    # Its product does not exist, which the next test is about.
    for side in (pair.acme, pair.beta):
        rows(side, "Stock").remove(row(side, "Stock", Code="ST-00113"))
    pair.reinstall_beta()
    result = pair.compare(entity_type=entity)
    assert (result["items"], result["not_compared"], result["warnings"]) == ([], [], [])
    assert result["counts"] == {f"rows of {entity}": {"equal": len(rows(pair.acme, entity))}}
    assert "Id (" in result["ignored"][0]


def test_two_ids_that_lead_to_no_row_are_called_neither_the_same_nor_different(pair):
    pair.reinstall_beta()
    result = pair.compare(entity_type="Stock")
    doubt = "rows of Stock: ProductId holds ids that could not be turned into codes (ST-00113)"
    assert (result["items"], result["not_compared"]) == ([], [doubt])


def test_rows_are_matched_by_code_and_a_foreign_id_by_the_code_it_leads_to(pair):
    pair.reinstall_beta()
    moved, gone = (row(pair.beta, "Alias", ProductCode=code) for code in ("P-0001", "P-0002"))
    moved["ProductId"] = row(pair.beta, "Product", Code="P-0009")["Id"]
    rows(pair.beta, "Alias").remove(gone)
    shown = {"Code": gone["Code"], "Type": "EAN13", "ProductId": "P-0002", "ProductCode": "P-0002"}
    assert sorted(changes(pair.compare(entity_type="Alias")), key=lambda each: each[0]) == [
        ("changed", moved["Code"], "ProductId", "P-0001", "P-0009"),
        ("removed", gone["Code"], "", shown, None),
    ]


def test_the_same_number_may_point_to_different_rows(pair):
    pair.set_tables("Bay", "Id:Int32! Code", [(1, "N"), (2, "S")], [(1, "S"), (2, "N")])
    pair.set_tables("Gate", "Id:Int32! Code BayId:Int32", [(1, "A", 1), (2, "B", 2)], [(1, "A", 1), (7, "B", 1)])
    assert changes(pair.compare(entity_type="Gate")) == [("changed", "A", "BayId", "N", "S")]


def test_ids_that_lead_nowhere_are_not_compared_between_installations_and_differ_within_one(pair):
    kept = uuid4()
    before, after = ([(uuid4(), "A", uuid4()), (kept, "B", uuid4())] for _ in range(2))
    pair.set_tables("Gate", "Id:Guid! Code PlcId:Guid", before, after)
    result = pair.compare(entity_type="Gate")
    assert [each[:3] for each in changes(result)] == [("changed", "B", "PlcId")]
    assert result["not_compared"] == ["rows of Gate: PlcId holds ids that differ, and lead to nothing known (A)"]


def test_business_dates_and_last_digits_count_but_not_how_a_number_is_spelt(pair):
    def gate(day, weight):
        return [(uuid4(), "A", datetime(2026, 1, day), datetime(2026, 1, day), Decimal(weight), 2**62 + day)]

    columns = "Id:Guid! Code UpdateDate:DateTime ExpiryDate:DateTime Weight:Decimal Serial:Int64"
    pair.set_tables("Gate", columns, gate(1, "1.50"), gate(2, "1.5"))
    result = pair.compare(entity_type="Gate")
    assert [each["path"] for each in result["items"]] == ["ExpiryDate", "Serial"]
    assert result["ignored"] == ["rows of Gate: Id (A), UpdateDate (A)"]


def at(hour):
    return datetime(2026, 1, 1, hour)


def test_a_field_called_timestamp_or_version_is_data_even_if_every_row_differs(pair):
    columns = "Id:Guid! Code Timestamp:DateTime InstalledAt:DateTime Version:Int32"
    pair.set_tables("Gate", columns, *([(uuid4(), "A", at(side), at(side), side)] for side in (1, 2)))
    assert [each[2] for each in changes(pair.compare(entity_type="Gate"))] == ["Timestamp", "InstalledAt", "Version"]


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [("UpdateDate:DateTime", at(1), at(2)), ("CreatedAt:DateTime", at(1), at(2)), ("TenantCode", "N", "S")],
)
def test_a_field_named_like_bookkeeping_is_data_if_two_installations_mostly_agree_on_it(pair, column, old, new):
    before = [(uuid4(), code, old) for code in "ABC"]
    after = [(uuid4(), "A", old), (uuid4(), "B", new), (uuid4(), "C", old)]
    pair.set_tables("Gate", f"Id:Guid! Code {column}", before, after)
    assert [each[:3] for each in changes(pair.compare(entity_type="Gate"))] == [("changed", "B", column.split(":")[0])]


def test_in_one_installation_an_update_date_follows_a_change_and_alone_is_a_doubt(pair):
    before = [(uuid4(), code, "x", at(1)) for code in "ABCDE"]
    after = [(*before[0][:2], "y", at(2)), (*before[1][:3], at(2)), *before[2:]]
    pair.set_tables("Gate", "Id:Guid! Code Note UpdateDate:DateTime", before, after)
    result = pair.compare(entity_type="Gate")
    assert changes(result) == [("changed", "A", "Note", "x", "y")]
    assert result["not_compared"] == [
        "rows of Gate: only UpdateDate differs, which may be data or may only say when it was saved (B)"
    ]


def test_an_id_counts_where_most_rows_have_the_same_on_both_sides(pair):
    kept = [(number, f"n{number}") for number in range(3, 9)]
    pair.set_tables("Gate", "Id:Int32! Note", [(1, "x"), (2, "y"), *kept], [(1, "y"), (2, "x"), *kept])
    pair.set_tables("Badge", "Id! Code", *([("E1", "A"), ("E2", "B"), (last, "C")] for last in ("E3", "E9")))
    expected = [("changed", "1", "Note", "x", "y"), ("changed", "2", "Note", "y", "x")]
    assert sorted(changes(pair.compare(entity_type="Gate"))) == expected
    assert changes(pair.compare(entity_type="Badge")) == [("changed", "C", "Id", "E3", "E9")]


def test_a_number_that_is_the_key_counts_unless_it_is_called_an_id(pair):
    before = [(1, "dry"), (2, "cold"), (3, "frozen")]
    pair.set_tables("Zone", "Aisle:Int32! Climate", before, [*before[:2], (7, "frozen")])
    assert [each[2:] for each in changes(pair.compare(entity_type="Zone"))] == [("Aisle", 3, 7)]


def test_rows_that_differ_only_in_a_key_with_a_name_of_its_own_do_not_pass_as_equal(pair):
    pair.set_tables("Shelf", "Level:Int32! MaxWeight:Int32", [(1, 900), (2, 300)], [(1, 300), (2, 900)])
    result = pair.compare(entity_type="Shelf")
    assert result["counts"] == {"rows of Shelf": {"not_fully_compared": 2}}
    assert "Level differs, which may be data" in result["not_compared"][0]


def test_an_id_of_text_is_no_code_if_most_rows_are_under_another_on_the_other_side(pair):
    notes = ("wxyz", "xyzw")
    pair.set_tables("Gate", "Id! Note", *([(f"K{at}", note) for at, note in enumerate(side)] for side in notes))
    assert pair.compare(entity_type="Gate")["counts"] == {"rows of Gate": {"equal": 4}}


@pytest.fixture(params=["Guid", "Int32"])
def two_warehouses(request, pair):
    """Gives both tenants a location A-01 in MAD1 and in LYO1, under other ids. Returns the means to add tables."""
    made = {}

    def key(side, name):
        number = made.setdefault(name, len(made) + 1)
        if request.param == "Guid":
            return UUID(int=number + 100 * (side + 1))
        # Each number is used on both sides, for different rows.
        return number if side == 0 else (number - 1 ^ 1) + 1

    def both(name, columns, rows_of):
        pair.set_tables(name, columns.replace(":id", f":{request.param}"), rows_of(0), rows_of(1))

    pair.keep_only()
    both("Warehouse", "Id:id! Code", lambda side: [(key(side, code), code) for code in ("MAD1", "LYO1")])
    both(
        "Location",
        "Id:id! Code WarehouseId:id IsLocked:Boolean",
        lambda side: [
            (key(side, f"in {code}"), "A-01", key(side, code), side == (code == "MAD1")) for code in ("MAD1", "LYO1")
        ],
    )
    return both, key


def test_locations_of_one_code_are_paired_within_their_warehouses(pair, two_warehouses):
    assert changes(pair.compare(entity_type="Location")) == [
        ("changed", "A-01 / LYO1", "IsLocked", True, False),
        ("changed", "A-01 / MAD1", "IsLocked", False, True),
    ]


def test_a_pallet_that_moves_to_the_same_code_in_another_warehouse_has_changed(pair, two_warehouses):
    both, key = two_warehouses
    places = ("in MAD1", "in LYO1")
    both(
        "Pallet",
        "Code! LocationId:id LocationCode",
        lambda side: [("P-1", key(side, places[side]), "A-01"), ("P-2", key(side, places[0]), "A-01")],
    )
    result = pair.compare(entity_type="Pallet")
    assert changes(result) == [("changed", "P-1", "LocationId", "A-01 / MAD1", "A-01 / LYO1")]
    assert result["not_compared"] == []


def test_without_the_locations_their_code_does_not_vouch_for_their_id(pair, two_warehouses):
    both, key = two_warehouses
    both("Pallet", "Code! LocationId:id LocationCode", lambda side: [("P-1", key(side, "in MAD1"), "A-01")])

    def refuse_locations(connection):
        if "LocationTable" in connection.seen.json["Expression"]:
            return connection.reply(404)
        return connection.pass_on()

    pair.beta.on("/Query", refuse_locations)
    doubt = "rows of Pallet: LocationId holds ids that could not be turned into codes (P-1)"
    assert pair.compare(entity_type="Pallet")["not_compared"] == [doubt]


def test_a_link_by_type_and_id_is_compared_by_the_row_that_it_leads_to(pair, two_warehouses):
    both, key = two_warehouses
    places = ("in MAD1", "in LYO1")
    both(
        "Attachment",
        "Code! ObjectType ObjectId:id",
        lambda side: [("F-1", "Warehouse", key(side, "MAD1")), ("F-2", "Location", key(side, places[side]))],
    )
    expected = ("changed", "F-2", "ObjectId", "A-01 / MAD1", "A-01 / LYO1")
    assert changes(pair.compare(entity_type="Attachment")) == [expected]


def test_the_lines_of_two_owners_orders_of_one_code_are_kept_apart(pair):
    orders = [[(uuid4(), "SO-1", owner) for owner in ("ACE", "BEE")] for _ in range(2)]
    lines = [[(uuid4(), orders[side][at][0], 1, 5 + (at ^ side)) for at in (0, 1)] for side in (0, 1)]
    pair.keep_only()
    pair.set_tables("Order", "Id:Guid! Code OwnerCode", *orders)
    pair.set_tables("OrderLine", "Id:Guid! OrderId:Guid Number:Int32 Quantity:Int32", *lines)
    assert changes(pair.compare(entity_type="OrderLine")) == [
        ("changed", "SO-1 / ACE / 1", "Quantity", 5, 6),
        ("changed", "SO-1 / BEE / 1", "Quantity", 6, 5),
    ]


def test_an_id_of_one_of_two_rows_that_nothing_tells_apart_is_not_compared(pair):
    bays = [[(uuid4(), "N"), (uuid4(), "N")] for _ in range(2)]
    pair.set_tables("Bay", "Id:Guid! Code", *bays)
    pair.set_tables("Gate", "Code! BayId:Guid", *([("A", bays[side][side][0])] for side in (0, 1)))
    doubt = "rows of Gate: BayId holds ids that could not be turned into codes (A)"
    assert pair.compare(entity_type="Gate")["not_compared"] == [doubt]


def test_repeated_and_missing_codes_are_matched_by_content_with_a_warning(pair):
    before = [("A", "1"), ("A", "2"), ("A", "3"), (None, "4"), (None, "4"), ("B", "5"), ("B", "6")]
    after = [("A", "3"), ("A", "8"), ("A", "9"), (None, "4"), ("B", "7"), ("B", "5")]
    pair.set_tables("Gate", "Id:Guid! Code Note", *([(uuid4(), *each) for each in side] for side in (before, after)))
    result = pair.compare(entity_type="Gate")
    assert result["counts"] == {"rows of Gate": {"changed": 1, "added": 2, "removed": 3, "equal": 3}}
    assert any("with no code, the code A cannot be told apart" in each for each in result["warnings"])


def test_a_key_of_several_fields_serves_as_the_code(pair):
    before, after = [("N", 1, "x"), ("N", 2, "y")], [("N", 2, "z"), ("N", 1, "x")]
    pair.set_tables("Slot", "Hall! Position:Int32! Note", before, after)
    assert changes(pair.compare(entity_type="Slot")) == [("changed", "N / 2", "Note", "y", "z")]


@pytest.mark.parametrize(
    ("columns", "before", "after", "name"),
    [
        ("ID_GATE:Int64! CODIGO Note", (1, "A"), (9, "A"), "A"),
        ("GATEID:Int32! GateCode Note", (1, "A"), (9, "A"), "A"),
        ("Id! Code Note", ("x1", "A"), ("y7", "A"), "A"),
        ("Number:Int32! Note", (7,), (7,), "7"),
        ("Id! Note", ("K1",), ("K1",), "K1"),
    ],
)
def test_ids_and_codes_go_by_many_names(pair, columns, before, after, name):
    pair.set_tables("Gate", columns, [(*before, "x")], [(*after, "y")])
    assert changes(pair.compare(entity_type="Gate")) == [("changed", name, "Note", "x", "y")]


def test_a_guid_in_a_key_of_text_is_no_code(pair):
    pair.set_tables("Gate", "Id! Note", [(str(uuid4()), "x")], [(str(uuid4()), "x")])
    assert pair.compare(entity_type="Gate")["counts"] == {"rows of Gate": {"equal": 1}}


def test_a_field_or_an_entity_that_one_side_lacks_is_not_compared(pair):
    pair.beta.data.entities["Warehouse"].fields.append(Field("Region", "String"))
    for each in rows(pair.beta, "Warehouse"):
        each["Region"] = "South"
    del pair.acme.data.entities["Customer"]
    field, entity = pair.compare(entity_type="Warehouse"), pair.compare(entity_type="Customer")
    assert (field["total"], entity["total"]) == (0, 0)
    assert field["not_compared"] == ["rows of Warehouse: fields that only beta has (Warehouse.Region)"]
    assert entity["not_compared"] == ["rows of Customer: acme has no such entity (every row)"]
    assert entity["hint"] == "Nothing was compared."


def test_the_tool_leaves_a_large_table_to_the_command(pair):
    pair.beta.answer("Scalar", 200, "1000000")
    assert "`wmsdiag diff --entity`" in pair.compare(entity_type="Warehouse")["not_compared"][0]
    assert len([each for each in pair.beta.expressions() if "Count" not in each]) == 0
