"""The rows of one entity."""

from datetime import datetime
from decimal import Decimal
from uuid import uuid4

import pytest

from tests.support.comparing import changes, row, rows
from wmsdiag.linq.tables import Field


@pytest.mark.parametrize("entity", ["Product", "Stock", "ParamValue", "OutboundOrderLine"])
def test_a_second_installation_of_the_same_data_has_no_difference(pair, entity):
    pair.reinstall_beta()
    result = pair.compare(entity_type=entity)
    assert (result["items"], result["not_compared"], result["warnings"]) == ([], [], [])
    assert result["counts"] == {f"rows of {entity}": {"equal": len(rows(pair.acme, entity))}}
    assert "Id (" in result["ignored"][0]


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
