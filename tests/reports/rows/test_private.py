import zipfile

import pytest

from tests.support.rows import BOXES, about, at_terminal, csv_columns, first_sheet, give_boxes
from tests.support.tenant import PASSWORD
from tests.support.tracing import stored_table

PERSON = ["000123", "+34 600 123 456", "Write to ana@acme.example", "hunter2-Xy9!long", "384123450000000017"]


@pytest.fixture
def person(tenant):
    give_boxes(tenant, "Code:String Phone:String Note:String ApiKey:String Sscc:String", [PERSON])


def written(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["boxes.xlsx", "boxes.csv", "boxes.json"])
def test_a_file_has_no_secret_or_personal_data_and_keeps_its_codes(person, cli, workspace, name):
    ran = cli(*BOXES, 'filters=[{"field": "Phone", "value": "+34 600 123 456"}]', "--output", name)
    text = written(workspace / name)
    assert [value for value in ("600 123", "ana@", "hunter2") if value in text] == []
    assert "000123" in text
    assert "384123450000000017" in text
    for said in ("Masked: Box.Phone, e-mail addresses", "mask_personal = false", "no file gets: Box.ApiKey"):
        assert said in ran.err
        assert name != "boxes.xlsx" or said in about(name)


def test_a_terminal_and_piped_json_show_real_values_and_piped_csv_does_not(person, cli):
    assert PERSON[1] in at_terminal(*BOXES)
    assert PERSON[1] in cli(*BOXES, "--all").out
    assert PERSON[1] not in cli(*BOXES, "--format", "csv").out


def test_without_masks_a_file_has_personal_data_and_still_no_secret(person, tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra="mask_personal = false"))
    assert "Masked" not in cli(*BOXES, "--output", "boxes.xlsx").err
    columns = first_sheet("boxes.xlsx")
    assert (columns["Phone"], columns["ApiKey"]) == ([PERSON[1]], ["REDACTED"])


def test_the_profiles_own_password_is_redacted_on_every_page(tenant, cli):
    give_boxes(tenant, "Note:String", [["fine"], [f"sent {PASSWORD}"]])
    result = cli(*BOXES, "limit=1", "--all").json
    assert result["items"][1]["Note"] == "sent REDACTED"
    assert "A secret was replaced with REDACTED." in result["warnings"]


@pytest.mark.parametrize(
    "call",
    [
        ("query_wms_entities", "entity_type=Box", "fields=Id,Driver.Pay,Driver.Nick"),
        ("count_wms_entities", "entity_type=Box", "group_by=Driver.Pay"),
        ("call_query_api", "expression=Context.Drivers.Select(x => new { A = x.Pay, B = x.Nick })"),
        ("call_query_api", "expression=Context.Drivers", "select_expression=x => new { A = x.Pay, B = x.Nick }"),
        ("call_query_api", "expression=Context.Drivers.Max(x => x.Pay)"),
        ("search_wms_data", "query=DR-77", "entity_type=Driver"),
        ("search_wms_data", "query=Z"),
        ("get_entity_schema", "entity_type=Driver", "statistics=true"),
        ("trace_code", "code=DR-77"),
        ("query_wms_entities", "entity_type=Driver", 'filters=[{"field": "Nick", "value": "zq"}]'),
        ("analyze_graph", "analysis=pagerank", 'flow={"entity_type":"Driver","from_field":"Nick","to_field":"Code"}'),
    ],
)
def test_a_masked_field_is_masked_under_any_name_and_by_any_tool(tenant, write, cli, call):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Driver.Pay", "Driver.Nick"]'))
    drivers = stored_table("Drivers", "Code:String Pay:Int32 Nick:String", [("DR-77", 4321, "Zq")])
    tenant.data.entities = {"Driver": drivers}
    give_boxes(tenant, "DriverCode:String", [["DR-77"]])
    raw = cli("call", *call).out
    assert "4321" in raw or "Zq" in raw
    ran = cli("call", *call, "--format", "table")
    assert not {"4321", "Zq"} & set(ran.out.replace('"', " ").replace(",", " ").split())
    assert "Masked: " in ran.err


@pytest.mark.parametrize("call", [("search_wms_data", "query=Vigo"), ("trace_code", "code=D7")])
def test_a_short_masked_code_is_masked_where_an_item_names_its_row(tenant, write, cli, call):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Driver.Code"]'))
    tenant.data.entities = {"Driver": stored_table("Drivers", "Code:String Town:String", [("D7", "Vigo")])}
    give_boxes(tenant, "DriverCode:String", [["D7"]])
    shown = cli("call", *call, "--format", "csv").out
    assert ("Vigo" in shown, "D7" in shown) == (True, False)


def test_a_masked_value_is_masked_where_an_earlier_page_quotes_it(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Owner"]'))
    give_boxes(tenant, "Owner:String Note:String", [[None, "Ask Marta Ruiz"], [None, "-"], ["Marta Ruiz", "-"]])
    notes = csv_columns(cli(*BOXES, "fields=Note", "limit=1", "--all", "--format", "csv").out)["Note"]
    assert notes[0].startswith("Ask masked-")


@pytest.mark.parametrize("call", [("get_system_parameters",), ("query_wms_entities", "entity_type=ParamValue")])
def test_the_override_of_a_secret_parameter_is_redacted_and_others_stay(tenant, cli, call):
    parameters = [("p1", "ERP_PASSWORD", "summer"), ("p2", "PRINTER", "ZEBRA-01")]
    overrides = [("o1", "p1", "MAD1", "winter"), ("o2", "p2", "MAD1", "ZEBRA-02")]
    tenant.data.entities = {
        "Parameter": stored_table("Parameters", "Id:String Code:String DefaultValue:String", parameters),
        "ParamValue": stored_table(
            "ParamValues", "Id:String ParameterId:String WarehouseCode:String Value:String", overrides
        ),
    }
    text = cli("call", *call, "--format", "csv").out
    assert ("summer" in text, "winter" in text, "ZEBRA-02" in text) == (False, False, True)


def test_lines_of_a_log_are_masked(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/wms.log", "2026-08-24 09:15:00 INFO SO-1042 for ana@acme.example, Password=Tr0ub4dor&3;\n")
    (text,) = csv_columns(cli("call", "read_recent_logs", "--format", "csv").out)["text"]
    assert ("SO-1042" in text, "ana@" in text, "Tr0ub4dor" in text) == (True, False, False)
