"""Parameters, the schema, and a whole comparison from the tool and the command."""

from dataclasses import replace
from uuid import uuid4

from tests.support.comparing import changes, row, rows
from wmsdiag.base.jsontext import compact
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.demo.seed.dictionary import seed_dictionary
from wmsdiag.linq.tables import Field


def test_two_tenants_that_differ_in_a_parameter_and_a_step_take_one_call_under_3000_characters(pair):
    pair.acme.data.dictionary, pair.beta.data.dictionary = seed_dictionary(), seed_dictionary()
    pair.reinstall_beta()
    row(pair.beta, "Parameter", Code=PARAMETER)["DefaultValue"] = "true"
    workflow = next(each for each in pair.beta.data.dictionary["Workflow"] if each["name"] == "Picking_ConfirmTask")
    step = workflow["activities"][2]
    step["onFailure"]["retries"] = 9

    result = pair.compare()

    assert changes(result) == [
        ("changed", PARAMETER, "DefaultValue", "false", "true"),
        ("changed", "Workflow Picking_ConfirmTask", f"activities/{step['name']}/onFailure/retries", 2, 9),
    ]
    assert len(compact(result)) < 3000
    assert list(result).index("counts") < list(result).index("items")
    assert result["counts"]["parameters"] == {"changed": 1, "equal": 360}
    assert "dictionary: acme answers 404, and beta answers 404 (every WorkstationJob)" in result["not_compared"]
    assert any("Id (361 times)" in each for each in result["ignored"])
    assert any("Not everything was compared in: dictionary" in each for each in result["warnings"])


def test_overrides_are_matched_by_the_codes_of_parameter_and_warehouse(pair):
    pair.reinstall_beta()
    locked, enabled = (row(pair.beta, "Parameter", Code=code)["Id"] for code in (PARAMETER, "PICKING_ENABLED"))
    row(pair.beta, "ParamValue", ParameterId=locked)["Value"] = None
    rows(pair.beta, "ParamValue").append({"Id": uuid4(), "ParameterId": enabled, "WarehouseCode": "MAD1", "Value": "0"})
    rows(pair.acme, "ParamValue").append({"Id": uuid4(), "ParameterId": uuid4(), "WarehouseCode": "X", "Value": "1"})
    rows(pair.beta, "Parameter").remove(row(pair.beta, "Parameter", Code="YARD_ENABLED"))

    result = pair.compare(what=["parameters"])

    found = sorted(changes(result), key=lambda each: each[0])
    assert found[:2] == [
        ("added", "PICKING_ENABLED", "overrides/MAD1", None, {"WarehouseCode": "MAD1", "Value": "0"}),
        ("changed", PARAMETER, "overrides/LYO1/Value", "true", None),
    ]
    assert [each[:2] for each in found[2:]] == [("removed", "YARD_ENABLED")]
    assert "overrides whose parameter is not found" in result["not_compared"][0]


def test_an_override_may_name_its_warehouse_by_id(pair):
    pair.reinstall_beta()
    both = [
        [(uuid4(), row(each, "Parameter", Code=PARAMETER)["Id"], row(each, "Warehouse", Code="MAD1")["Id"], value)]
        for each, value in ((pair.acme, "1"), (pair.beta, "2"))
    ]
    pair.set_tables("ParamValue", "Id:Guid! ParameterId:Guid WarehouseId:Guid Value", *both)
    assert changes(pair.compare(what=["parameters"])) == [("changed", PARAMETER, "overrides/MAD1/Value", "1", "2")]


def test_a_parameter_that_is_a_guid_a_date_or_a_list_is_compared_as_it_is(pair):
    pair.reinstall_beta()
    values = {
        "PICKING_PRINTER": (str(uuid4()), str(uuid4())),
        "PICKING_STRATEGY": ('["FIFO","FEFO"]', '["FEFO","FIFO"]'),
        "YARD_PRINTER": ("2026-01-01T00:00:00", "2026-02-01T00:00:00"),
        "YARD_STRATEGY": ("1.10", "1.1"),
    }
    for code, both in values.items():
        for tenant, value in zip((pair.acme, pair.beta), both, strict=True):
            row(tenant, "Parameter", Code=code)["DefaultValue"] = value
    expected = [("changed", code, "DefaultValue", *both) for code, both in values.items()]
    assert changes(pair.compare(what=["parameters"])) == expected


def test_overrides_that_one_side_lacks_are_not_compared(pair):
    del pair.beta.data.entities["ParamValue"]
    result = pair.compare(what=["parameters"])
    assert result["counts"] == {"parameters": {"not_fully_compared": 361}}
    assert result["not_compared"][0].startswith("parameters: overrides: beta has no such entity")
    assert result["hint"] == "No difference in what could be compared."


def test_the_schema_shows_entities_fields_and_types_but_not_their_order(pair):
    columns = pair.beta.data.entities["ContainerType"].fields
    columns[:] = [replace(each, data_type="Double") if each.name == "MaxWeight" else each for each in columns[::-1]]
    columns.append(Field("Colour", "String"))
    del pair.beta.data.entities["CountType"]
    pair.beta.answer("DockType", 500, {"Message": "Out of memory."})

    result = pair.compare(what=["schema"], query="type")

    assert [each[:3] for each in changes(result)] == [
        ("changed", "ContainerType", "fields/MaxWeight/type"),
        ("added", "ContainerType", "fields/Colour"),
        ("removed", "CountType", ""),
    ]
    assert result["not_compared"] == ["schema: fields: beta failed with http_error (CrossDockType, DockType)"]
    assert any(each.startswith("beta: the fields of DockType could not be read") for each in result["warnings"])


def test_differences_page_without_a_gap_or_a_repeat(pair, open_tools):
    pair.configure(acme="max_result_chars = 4000")
    for each in rows(pair.beta, "Product"):
        each["Description"] += "!"
    row(pair.beta, "Parameter", Code=PARAMETER)["DefaultValue"] = "true"
    pages = open_tools().pages("compare_profiles", other="beta", what=["parameters"], entity_type="Product")
    assert [each["name"] for page in pages for each in page["items"]] == [
        PARAMETER,
        *sorted(each["Code"] for each in rows(pair.beta, "Product")),
    ]
    assert len(pages) > 1
    assert all(page["total"] == 41 and len(compact(page)) <= 4000 for page in pages)


def test_both_sides_say_what_they_are(pair, open_tools):
    result = open_tools().ok("compare_profiles", other="demo", entity_type="Warehouse")
    assert result["warnings"] == ["demo: This is the made-up demo tenant, not a real warehouse."]


def test_a_failed_login_names_its_profile(pair, open_tools, cli):
    pair.beta.data.password = "another"
    error = open_tools().error("compare_profiles", other="beta")
    assert (error["code"], error["message"][:6]) == ("auth_failed", "beta: ")
    cli("diff", "acme", "beta", status=3)


def test_the_command_exits_by_what_it_found_and_writes_a_page_in_which_names_stay_text(pair, cli, workspace):
    page = workspace / "reports/latest/diff.html"
    assert cli("diff", "acme", "beta", "--what", "parameters").out.endswith("acme and beta: no difference.\n")
    row(pair.beta, "Warehouse", Code="MAD1").update(Name="<script>alert(1)</script>\x1b[2J")
    row(pair.beta, "Warehouse", Code="LYO1").update(Code="<img src=x>")

    ran = cli("diff", "acme", "beta", "--entity", "warehouses", "--entity", "Product", status=1)

    assert "rows of Warehouse: 1 changed, 1 added, 1 removed\nrows of Product: 40 equal\n" in ran.out
    assert '~ MAD1 Name: "Demo Madrid" -> "<script>' in ran.out
    assert "\x1b" not in ran.out
    text = page.read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in text
    assert not any(each in text for each in ("<script", "<img", "http://", "https://"))
    assert "Warehouse" in cli("diff", "acme", "beta", "--entity", "Warehuse", status=2).err
    assert not page.exists()
    assert "beta" in cli("diff", "acme", "bta", status=2).err


def test_the_command_does_not_pass_when_a_tenant_stops_answering(pair, cli):
    pair.configure(beta="timeout = 0.5")
    pair.beta.on("/Query", lambda connection: connection.reset())
    assert "nothing was compared" in cli("diff", "acme", "beta", "--entity", "Warehouse", status=3).out


def test_the_command_does_not_pass_when_a_request_failed_or_no_row_could_be_matched(pair, cli):
    pair.keep_only("Warehouse")
    pair.beta.answer("/Workflow/", 500, {"Message": "Out of memory."})
    assert "parameters: 1 equal" in cli("diff", "acme", "beta", status=3).out
    pair.set_tables("Dock", "Code! Doors:Int32", [("D1", 1)], [("masked-0123456789ab", 2)])
    assert "nothing was compared" in cli("diff", "acme", "beta", "--entity", "Dock", status=3).out
