"""A value that a call compares with a setting is as private as the setting's own."""

import json

import pytest

from tests.support.tracing import stored_table

NAMED = {"field": "Name", "value": "SmtpPassword"}


@pytest.fixture(autouse=True)
def settings(tenant, write):
    rows = [(1, "SmtpPassword", "All", "hunter"), (2, "PickMode", "All", "wave"), (3, "FtpPassword", "All", "Xk9-m77q")]
    tenant.data.entities = {"Setting": stored_table("Settings", "Id:Int32 Name:String Scope:String Value:String", rows)}
    write("wmsdiag.toml", tenant.profile())


def valued(value):
    return {"field": "Value", "value": value}


@pytest.mark.parametrize(
    ("tool", "filters", "more", "secret"),
    [
        ("query", [NAMED, valued("hunter")], [], "hunter"),
        ("query", [NAMED, valued("an old one")], [], "an old one"),
        ("query", [NAMED, valued("hunter")], ["limit=0"], "hunter"),
        ("query", {"Name": "SmtpPassword", "Value": "hunter"}, ['fields=["Nope"]'], "hunter"),
        ("count", [{"field": "Name", "value": ["PickMode", "SmtpPassword"]}, valued(["hunter"])], [], "hunter"),
        ("count", [{"field": "Name", "value": "MapsKey"}, valued("qwertzuiop")], [], "qwertzuiop"),
        ("count", [valued("Xk9-m77q")], [], "Xk9-m77q"),
    ],
)
def test_a_secret_in_a_filter_is_in_no_file_and_the_report_replays(cli, stored, tool, filters, more, secret):
    arguments = ["entity_type=Setting", f"filters={json.dumps(filters)}", *more]
    cli("call", f"{tool}_wms_entities", *arguments, "--report", "Wrong", "--expect", '{"result": {"total": 9}}')
    assert secret not in stored()
    assert ("masked-" in stored()) == (len(filters) == 1)
    assert "0 failed, 1 known to fail" in cli("run").text


def test_a_secret_that_is_a_number_is_masked(tenant, cli, stored):
    tenant.data.entities = {"Setting": stored_table("Settings", "Id:Int32 Name:String Value:Int32", [])}
    filters = json.dumps([{"field": "Name", "value": "DoorPin"}, valued(48213)])
    cli("call", "count_wms_entities", "entity_type=Setting", f"filters={filters}", "--report", "Wrong")
    assert "48213" not in stored()
    cli("run")


def test_a_secret_in_an_expression_is_in_no_file_and_an_ordinary_value_stays(cli, write, stored, replayed):
    steps = []
    for name, value in [("SmtpPassword", "hunter"), ("PickMode", "wave")]:
        expression = f'Context.Settings.Where(s => s.Name == "{name}" && s.Value == "{value}").Select(s => s.Value)'
        steps.append({"call": "call_query_api", "args": {"expression": expression}})
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record")
    assert ("hunter" in stored(), "wave" in stored()) == (False, True)
    assert [each["count"] for each in replayed("one")] == [1, 1]
