import random
from functools import partial

import pytest

from tests.fixtures.tenants.parts import SQL_SERVER, connect, guid, table, tenant
from tests.simulator.tenant.database import Database
from tests.simulator.workspace import open_workspace
from tests.support.made_up_checks import checked

duplicates = partial(checked, "duplicates")
on_tenant_and_dump = pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])


def numbered(name, columns, rows):
    return table(name, f"Id:Int32* {columns}", *((n, *row) for n, row in enumerate(rows, 1)))


def column(name, field, values):
    return numbered(name, f"Code {field}", [(f"X-{n}", value) for n, value in enumerate(values)])


def barcodes(count):
    dice = random.Random(1)
    return [f"84{dice.randrange(10**11):011}" for _ in range(count)]


@on_tenant_and_dump
@pytest.mark.parametrize("database", [SQL_SERVER, Database("efcore")], ids=["SQL Server", "PostgreSQL"])
def test_codes_repeat_in_any_case_with_any_spaces_and_leading_zeros(database, dump):
    repeats = ["ab-1", "AB-1", "00370", "370", " 84 11 ", "8411", "X9", "X9"]
    different = ["10", "100", "1", "101", "11", *(f"P-{n}" for n in range(40))]
    found = duplicates(numbered("Pallet", "Code", zip(repeats + different)), database=database, dump=dump)
    assert found.ids == {"Pallet.Code": [1, 2, 3, 4, 5, 6, 7, 8]}
    [item] = found.result["items"]
    assert item["what"] == (
        "8 Pallet rows share their Code with another, ignoring case, spaces and leading zeros. "
        "4 values repeat, and 45 are unique."
    )
    assert item["examples"][:2] == [{"Code": "00370"}, {"Code": "370"}]


@pytest.mark.parametrize(
    "field", ["Barcode", "BarCode", "Ean13", "Sscc", "CodigoBarras", "ExternalRef", "ErpOrderNo", "MessageId", "Kravek"]
)
def test_any_field_of_codes_may_be_unique(field):
    values = barcodes(20)
    assert duplicates(column("Order", field, [values[5], *values])).ids == {f"Order.{field}": [1, 7]}


@pytest.mark.parametrize("field", ["TrackingNumber:Int64", "ExternalId:Guid"])
def test_so_may_a_number_or_a_guid_of_another_system(field):
    found = duplicates(column("Parcel", field, [7, 7, 0, 0, None, None, *range(100, 120)]))
    assert list(found.ids.values()) == [[1, 2]]


@on_tenant_and_dump
def test_blanks_placeholders_and_defaults_are_no_duplicates(dump):
    nothing = [None, "", " ", "0", "0000000000000", "-", "N/A", "9999999999999", guid(0), "SIN EAN"] * 2
    values = [*barcodes(40), *nothing, *["1234567890128"] * 11]
    assert duplicates(column("Product", "Barcode", values), dump=dump).ids == {}
    assert duplicates(column("Product", "Barcode", [values[0], *values]), dump=dump).ids == {"Product.Barcode": [1, 2]}


def test_a_value_in_very_many_rows_is_a_duplicate_in_a_rows_own_code_and_a_doubt_in_a_barcode():
    rows = [("P-1", "1234567890128")] * 20 + [(f"X-{n}", code) for n, code in enumerate(barcodes(60))]
    found = duplicates(numbered("Product", "Code Barcode", rows))
    assert found.ids == {"Product.Code": list(range(1, 21))}
    assert "may be a default" in found.not_checked["Product.Barcode"]


def test_a_code_that_most_rows_share_is_in_doubt():
    found = duplicates(numbered("Alias", "Code", zip([*barcodes(20), *["A-1"] * 30])))
    assert found.ids == {}
    assert "so many repeat" in found.not_checked["Alias.Code"]


def test_among_few_values_only_a_code_that_no_scope_explains_is_a_duplicate():
    rows = [("D-1", "MAD"), ("D-2", "MAD"), ("D-3", "LYO")]
    assert duplicates(numbered("Dock", "Code Gorhix", [("d-1", "MAD"), *rows])).ids == {"Dock.Code": [1, 2]}
    found = duplicates(numbered("Dock", "Code Gorhix", [("D-1", "LYO"), *rows]))
    assert found.ids == {}
    assert "too few" in found.not_checked["Dock.Code"]


def test_the_references_of_unnamed_customers_meet_by_chance():
    dice = random.Random(3)
    references = [f"PO{dice.randrange(2_000)}" for _ in range(200)]
    assert len(set(references)) < 196
    assert duplicates(column("Order", "CustomerReference", references)).ids == {}


def test_a_field_of_many_values_is_no_scope():
    rows = [(f"B-{n // 2}", 1 if n < 8 else n) for n in range(400)]
    pallets = numbered("Pallet", "Code", [(f"P-{n}",) for n in range(400)])
    assert duplicates(pallets, numbered("Move", "Reference PalletId:Int32", rows)).ids == {}


def test_aliases_that_are_all_words_can_repeat():
    names = [first + second for first in ("red", "blue", "big", "tiny") for second in ("bolt", "nut", "pin", "cap")]
    assert duplicates(column("Product", "Alias", ["REDBOLT", *names])).ids == {"Product.Alias": [1, 2]}


def test_names_descriptions_lots_and_quantities_repeat_by_chance():
    columns = "Name Description Omschrijving Voornaam Lot ZipCode Quantity:Int32 Gewicht:Int32"
    rows = []
    for n in [*range(26), 3]:
        rows.append((f"N{n}", f"D{n}", f"Bolt {n} mm", f"{chr(65 + n)}na", f"L{n}", f"28{n:03}", n + 1, n + 1))
    found = duplicates(numbered("Product", columns, rows))
    assert (found.ids, found.not_checked) == ({}, {})


def test_values_that_repeat_as_often_as_random_ones_would_are_not_meant_to_be_unique():
    dice = random.Random(2)
    drawn = [f"K{dice.randrange(10_000):04}" for _ in range(300)]
    assert 1 < len(drawn) - len(set(drawn)) < 10
    in_turn = [f"K{n:04}" for n in [*range(297), 5, 6, 7]]
    rows = list(zip(drawn, in_turn, strict=True))
    assert list(duplicates(numbered("Stock", "Kravek Lumtav", rows)).ids) == ["Stock.Lumtav"]


@pytest.mark.parametrize("field", ["PalletCode", "HuCode", "Sscc"])
def test_a_link_may_repeat_whatever_it_is_called(field):
    codes = barcodes(30)
    assert duplicates(numbered("Pallet", "Code", zip(codes)), column("Stock", field, [codes[0], *codes])).ids == {}


def test_a_field_that_is_only_named_like_a_link_is_checked():
    codes = barcodes(30)
    found = duplicates(numbered("Pallet", "Code", [("PAL-1",)]), column("Parcel", "Sscc", [codes[0], *codes]))
    assert found.ids == {"Parcel.Sscc": [1, 2]}


@on_tenant_and_dump
@pytest.mark.parametrize(
    ("name", "scope"), [("Location", "WarehouseCode"), ("Pallet", "Site"), ("Product", "Owner"), ("Dunfel", "Gorhix")]
)
def test_a_reused_code_repeats_only_within_its_own_warehouse_or_owner(name, scope, dump):
    rows = [(f"A-{n}", site) for n in range(12) for site in ("MAD", "LYO")]
    assert duplicates(numbered(name, f"Code {scope}", rows), dump=dump).ids == {}
    found = duplicates(numbered(name, f"Code {scope}", [("a-0", "LYO"), *rows]), dump=dump)
    assert found.ids == {f"{name}.Code": [1, 3]}
    assert f"of the same {scope}" in found.result["items"][0]["what"]


def test_two_warehouses_may_share_a_location_or_two_but_no_pallet():
    rows = [("D-1", "MAD"), ("D-1", "LYO"), *((f"{site}-{n}", site) for n in range(20) for site in ("MAD", "LYO"))]
    found = duplicates(numbered("Location", "Code Site", rows), numbered("Pallet", "Code Site", rows))
    assert found.ids == {"Pallet.Code": [1, 2]}


def test_codes_that_are_in_every_one_of_an_unfamiliar_scope_are_reused():
    sites = ("MAD", "LYO", "BCN")
    rows = [(f"D-{n}" if n < 2 else f"{site}-{n}", site) for site in sites for n in range(15)]
    assert duplicates(numbered("Dunfel", "Code Gorhix", [("MAD-2", "MAD"), *rows])).ids == {"Dunfel.Code": [1, 4]}
    rows = [(f"{site}-{n}", site) for site in sites for n in range(15)]
    found = duplicates(numbered("Dunfel", "Code Gorhix", [("MAD-0", "LYO"), ("MAD-1", "BCN"), *rows]))
    assert found.ids == {"Dunfel.Code": [1, 2, 3, 4]}


def test_a_small_warehouse_may_reuse_the_codes_of_a_large_one():
    rows = [*((f"SO-{n}", "MAD") for n in range(100)), ("SO-1", "LYO"), ("SO-2", "LYO")]
    assert duplicates(numbered("Order", "Code Site", rows)).ids == {}


def test_each_supplier_has_references_of_its_own():
    rows = [("R-1", "S1"), ("R-1", "S2"), ("R-2", "S1"), *((f"R-{n}", "S1") for n in range(2, 30))]
    assert duplicates(numbered("Receipt", "SupplierRef SupplierCode", rows)).ids == {"Receipt.SupplierRef": [3, 4]}


def test_a_lines_number_repeats_in_other_orders_but_not_in_its_own():
    orders = numbered("Order", "Code", [(f"SO-{n}",) for n in range(10)])
    lines = [(order, number) for order in range(1, 11) for number in (1, 2)]
    assert duplicates(orders, numbered("OrderLine", "OrderId:Int32 LineNumber:Int32", lines)).ids == {}
    found = duplicates(orders, numbered("OrderLine", "OrderId:Int32 LineNumber:Int32", [(1, 1), *lines]))
    assert found.ids == {"OrderLine.LineNumber": [1, 2]}


def test_two_orders_with_one_code_each_have_a_line_1():
    orders = [("SO-1", "LYO"), *((f"SO-{n}", "MAD") for n in range(20))]
    lines = numbered("OrderLine", "OrderCode Gorhix Number:Int32", [(*order, 1) for order in orders])
    assert "OrderLine.Number" not in duplicates(numbered("Order", "Code Gorhix", orders), lines).ids


def test_where_each_barcode_is_listed_with_and_without_zeros_only_exact_repeats_count():
    codes = [spelling for code in barcodes(15) for spelling in (code, f"0{code}")]
    assert duplicates(numbered("Alias", "Code", zip([codes[0], *codes]))).ids == {"Alias.Code": [1, 2]}


def test_a_reference_that_repeats_often_or_has_few_values_is_not_reported():
    rows = [(f"R-{n // 2 if n < 30 else n}", f"E-{n or 1}" if n < 8 else None) for n in range(60)]
    assert duplicates(numbered("Move", "Reference ExternalRef", rows)).ids == {}


def test_a_code_of_which_a_fifth_repeats_is_in_doubt():
    found = duplicates(numbered("Alias", "Code", zip([*barcodes(50), *barcodes(10)])))
    assert found.ids == {}
    assert "so many repeat" in found.not_checked["Alias.Code"]


def test_deleted_rows_and_history_may_repeat_a_code():
    rows = [("P-1", True), *((f"P-{n}", False) for n in range(20))]
    found = duplicates(
        numbered("Pallet", "Code IsDeleted:Boolean", rows), numbered("TaskHistory", "Code Ok:Boolean", rows)
    )
    assert found.ids == {}


def test_a_healthy_entity_costs_one_query_for_all_its_fields():
    rows = [(f"P-{n}", code, f"E-{n}", "MAD") for n, code in enumerate(barcodes(20))]
    found = duplicates(numbered("Product", "Code Barcode ExternalRef Origin", rows))
    assert len([each for each in found.expressions if "GroupBy" in each]) == 1


def test_in_a_large_table_a_sample_spares_the_fields_that_plainly_repeat():
    rows = [(f"{n or 5_000}", f"K{n % 50}") for n in range(5_001)]
    found = duplicates(numbered("Parcel", "Barcode Kravek", rows))
    assert found.ids == {"Parcel.Barcode": [1, 5_001]}
    [sampling] = [each for each in found.expressions if "Kravek)" in each or "x.Kravek !=" in each]
    assert ".Take(1000)" in sampling


def test_a_masked_field_of_a_dump_is_not_checked_and_the_others_are():
    rows = [(f"P-{n or 1}", code) for n, code in enumerate(barcodes(20))]
    found = duplicates(numbered("Product", "Code Barcode", rows), dump=[], mask=["Barcode"])
    assert found.ids == {"Product.Code": [1, 2]}
    assert "masked" in found.not_checked["Product.Barcode"]


def test_a_recording_holds_no_masked_value_and_still_replays():
    codes = barcodes(20)
    products = numbered("Product", "Barcode", zip([f"0{codes[3]}", "N/A", "N/A", *codes]))
    scans = numbered(
        "Scan",
        "ProductBarcode Kravek ErpId:Int32",
        zip([*codes[:14], "N/A", "8499999000017"], [codes[0], *codes], range(99), strict=False),
    )
    with open_workspace() as workspace:
        connect(workspace, tenant(products, scans), mask=["Barcode", "ProductBarcode", "Kravek", "ErpId"])
        steps = "[{call: run_checks, args: {checks: [orphans, duplicates]}, expect: {result: {total: 2}}}]"
        scenario = workspace.write("scenarios/masked.yaml", f"title: Masked\nsteps: {steps}\n")
        for command in (["record", scenario, "--yes"], ["run"]):
            printed = workspace.command(*command, "--strict")
            assert printed.status == 0, printed.text
        written = [*workspace.root.glob("cassettes/**/*.*"), *workspace.root.glob("scenarios/**/*.*")]
        stored = "".join(path.read_text(encoding="utf-8") for path in written)
    assert "rows share their Barcode" in stored
    assert [code for code in (*codes, "8499999000017") if code in stored] == []
