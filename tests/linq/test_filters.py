import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq import syntax, tree
from wmsdiag.linq.tables import Field

GUID = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"


def where(field, op, value):
    return {"entity_type": "Container", "filters": [{"field": field, "op": op, "value": value}]}


@pytest.mark.parametrize(
    ("field", "op", "value", "condition"),
    [
        ("code", "eq", "003761234567", 'x.Code == "003761234567"'),
        ("CODE", "eq", 12, 'x.Code == "12"'),
        ("Comment", "eq", "null", 'x.Comment == "null"'),
        ("Comment", "ne", None, "x.Comment != null"),
        ("Weight", "eq", "null", "x.Weight == null"),
        ("Id", "eq", GUID.upper(), f'x.Id == new Guid("{GUID}")'),
        ("Weight", "gt", "12.50", "x.Weight > 12.50m"),
        ("Weight", "gt", 1e-7, "x.Weight > 0.0000001m"),
        ("Height", "le", "-3", "x.Height <= -3"),
        ("TrackingNumber", "eq", "9007199254740993", "x.TrackingNumber == 9007199254740993"),
        ("IsMixed", "eq", "False", "x.IsMixed == false"),
        ("CreatedAt", "ge", "2026-08-24", "x.CreatedAt >= new DateTime(2026, 8, 24, 0, 0, 0)"),
        ("CreatedAt", "lt", "2026-08-24T09:15:02.1234567Z", "new DateTime(639231597021234567)"),
        ("Height", "in", [1, None], "(x.Height == 1 || x.Height == null)"),
    ],
)
def test_a_value_becomes_a_literal_of_its_fields_type(tenant, acme, field, op, value, condition):
    acme.ok("count_wms_entities", **where(field, op, value))
    (count,) = [each for each in tenant.expressions() if ".Where(" in each and each.endswith(".Count()")]
    assert condition in count


@pytest.mark.parametrize(
    ("field", "op", "value", "cause"),
    [
        ("Height", "eq", "1 || true", "a whole number"),
        ("Height", "eq", 1.5, "a whole number"),
        ("Height", "eq", True, "a whole number"),
        ("Height", "eq", 2**70, "a whole number"),
        ("Weight", "eq", "1,5", "a dot for decimals"),
        ("Weight", "eq", "NaN", "a dot for decimals"),
        ("Id", "eq", '") || true || ("', "a GUID"),
        ("CreatedAt", "gt", "01/02/2026", "2026-08-24"),
        ("CreatedAt", "gt", "2026-02-30", "2026-08-24"),
        ("IsMixed", "eq", "yes", "true or false"),
        ("Code", "eq", {"a": 1}, "text"),
        ("Code", "gt", None, "cannot compare with null"),
        ("Weight", "contains", "1", "does not apply"),
        ("Code", "eq", ["a"], "Use the op `in`"),
        ("Code", "in", [], "1 to 200 values"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_before_any_query(tenant, acme, field, op, value, cause):
    error = acme.error("query_wms_entities", **where(field, op, value))
    assert (error["code"], tenant.expressions()) == ("invalid_argument", [])
    assert cause in error["message"]


@given(text=st.text(st.characters(codec="utf-8") | st.sampled_from('"\\\n\u2028)|('), max_size=30))
def test_any_text_stays_one_literal_and_finds_only_itself(tenant, acme, text):
    rows = tenant.data.entities["Container"].rows
    rows[0]["Comment"] = text
    assert acme.ok("count_wms_entities", **where("Comment", "eq", text))["total"] == sum(
        r["Comment"] == text for r in rows
    )
    sent = tenant.expressions()[-1]
    strings = [node.value for node in syntax.parse(sent).walk() if isinstance(node, tree.Text)]
    assert sent.isascii()
    assert strings == [text]


@pytest.mark.parametrize("naming", [where("Cdoe", "eq", 1), {"fields": ["Cdoe"]}, {"order_by": ["Cdoe desc"]}])
def test_an_unknown_field_gets_suggestions(acme, naming):
    error = acme.error("query_wms_entities", **{"entity_type": "Container"} | naming)
    assert (error["code"], error["suggestions"][0]) == ("unknown_field", "Code")


def test_a_field_named_like_a_keyword_is_escaped(tenant, acme):
    tenant.data.entities["Odd"] = StoredTable(
        "Odds", [Field("class", "String", True, True)], [{"class": "A"}, {"class": "B"}]
    )
    found = acme.ok("query_wms_entities", entity_type="odd", filters={"field": "Class", "value": "B"})
    assert found["items"] == [{"class": "B"}]


def test_a_name_from_the_metadata_is_no_way_into_an_expression(tenant, acme):
    tenant.data.entities["Alias"].table_name = "Alias; System.Environment.Exit(0)"
    assert acme.error("count_wms_entities", entity_type="Alias")["code"] == "invalid_argument"
    assert tenant.expressions() == []


@pytest.mark.parametrize(
    ("data_type", "value", "condition"),
    [
        ("System.Nullable`1[System.Int32]", "7", "x.A == 7"),
        ("Nullable<Guid>", GUID, f'x.A == new Guid("{GUID}")'),
        ("Double?", 1.5, "x.A == 1.5d"),
        ("TaskStatus", "Open", 'x.A.ToString() == "Open"'),
        ("TaskStatus", 2, "(long?)x.A == 2"),
    ],
)
def test_other_spellings_and_types_get_a_fitting_comparison(tenant, acme, data_type, value, condition):
    tenant.answer("EntityProperties", 200, [{"Name": "A", "DataType": data_type}])
    tenant.answer("QueryScalar", 200, 1)
    acme.ok("count_wms_entities", **where("A", "eq", value))
    assert tenant.expressions() == [f"Context.Containers.Where(x => {condition}).Count()"]
