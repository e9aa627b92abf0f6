"""However a masked value comes or goes, it reaches no file that users commit."""

import json
import re
from dataclasses import replace
from urllib.parse import quote

import pytest

from tests.support.processes import call, served

NAME = "Zoë O'Quill & Sons"
ROWS = "{call: query_wms_entities, args: {entity_type: Customer}%s}"
COUNT = "{call: count_wms_entities, args: {entity_type: Customer}, expect: {error: http_error}}"


@pytest.fixture
def masked(tenant, write):
    customers = tenant.data.entities["Customer"]
    customers.fields = [replace(field, name=field.name.replace("Name", "FullName")) for field in customers.fields]
    for row in customers.rows:
        row["FullName"] = row.pop("Name")
    customers.rows[0]["FullName"] = NAME
    write("wmsdiag.toml", tenant.profile(extra='mask = ["*Name", "Address*"]\nlog_dirs = ["logs"]\nwrites = "confirm"'))
    return tenant


@pytest.fixture
def record(masked, cli, write, stored):
    def record(*steps):
        write("scenarios/one.yaml", f"steps: [{', '.join(steps)}]")
        assert "1 passed" in cli("record", "--yes").out
        assert "quill" not in stored().lower()
        masked.stop()
        cli("run")

    return record


def table(*rows):
    return json.dumps({"Table": {"Rows": list(rows)}})


@pytest.mark.parametrize(
    ("reply", "shape"),
    [
        (table({"Values": {"FullName": NAME, "Kg": 1.5}})[:-5], r'\{"Table": .*"FullName": "masked-\w+", "Kg": 1.5'),
        (table({"Values": {"Code": NAME}})[:-9], r'\{"Table": .*"Code": "masked-\w+'),
        (table({"Values": ["C1", NAME, 2]}), r'.*"Values":\["masked-\w+","masked-\w+",2\].*'),
        (table(["C1", NAME]), r'.*"Rows":\[\["masked-\w+","masked-\w+"\]\].*'),
        (table(json.dumps({"FullName": NAME})), r'.*"Rows":\["\{\\"FullName\\":\\"masked-\w+\\"\}"\].*'),
        (table({"Cells": [{"Key": "FullName", "Value": NAME}]}), r'.*"Cells":\[\{"Key":.*'),
        (table({"ItemArray": [NAME]}), r'.*"ItemArray":\["masked-\w+"\].*'),
        (json.dumps({"Result": [{"Who": NAME}]}), r'\{"Result":\[\{"Who":"masked-\w+"\}\]\}'),
        (json.dumps({NAME: 1}), r'\{"masked-\w+":1\}'),
        (json.dumps(table({"Values": {"FullName": NAME}})), r'"\{\\"Table.*masked-.*'),
        (f'<Rows><Row who="{NAME}">{NAME}</Row>', r'<Rows><Row who="masked-\w+">masked-\w+</Row>'),
        (f"Code;FullName\nC1;{NAME}", r"masked-\w+"),
    ],
)
def test_a_reply_that_is_not_rows_has_all_its_text_masked_and_still_fails(masked, record, workspace, reply, shape):
    masked.answer("QueryExecute", 200, reply)
    record(ROWS % ", expect: {error: unexpected_response}")
    last = json.loads((workspace / "cassettes/one.json").read_bytes())["interactions"][-1]
    assert re.fullmatch(shape, last["response"]["body"]["string"])


@pytest.mark.parametrize(
    "error",
    [
        {"Message": f"Duplicate key '{NAME}'"},
        {"Message": f"Duplicate key {NAME.upper()}."},
        json.dumps({"Message": json.dumps(NAME)}),
        "<title>Zo&#235; O&#39;Quill &amp; Sons is locked</title>",
        "No page /customers/Zo%C3%AB%20O%27Quill%20%26%20Sons",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_an_error_that_quotes_a_value_masked_in_another_call(masked, record, error, order):
    masked.answer("QueryScalar", 500, error)
    record(*[ROWS % "", COUNT][::order])


def test_another_field_a_log_a_note_and_a_search_that_quote_a_masked_value(masked, record, write, replayed):
    masked.data.entities["Container"].rows[0]["Comment"] = f"Held for {NAME}, dock 4"
    write("logs/app.log", f"2026-08-24 09:15:02,123 [14] ERROR Orders - No credit for {NAME}\n")
    record(
        ROWS % f', note: "Shows {NAME}"',
        f'{{call: search_wms_data, args: {{entity_type: Container, query: "{NAME}"}}}}',
        f'{{call: search_logs, args: {{query: "{NAME}"}}, expect: {{result: {{total: 1}}}}}}',
    )
    assert re.fullmatch(r"Held for masked-\w+, dock 4", replayed("one")[1]["items"][0]["Comment"])


@pytest.mark.parametrize(
    ("args", "error"),
    [
        ({"filters": {"FullName": NAME}}, "unknown_parameter"),
        ({"filters": [{"field": "FullNam", "value": NAME}]}, "unknown_field"),
        ({"filters": [{"field": "FullName", "op": "like", "value": NAME}]}, "invalid_argument"),
        ({"filters": [["FullName", "eq", NAME]]}, "invalid_argument"),
        ({"filters": f"FullName = {NAME}"}, "invalid_argument"),
        ({"filters": json.dumps([{"field": "FullName", "value": NAME}])[:-3]}, "invalid_argument"),
        ({"where": {"FullName": NAME}}, "unknown_parameter"),
        ({"filters": [{"field": "FullName", "value": NAME}], "profile": "acne"}, "unknown_profile"),
    ],
)
def test_a_refused_call(record, args, error):
    step = {"call": "query_wms_entities", "args": {"entity_type": "Customer", **args}, "expect": {"error": error}}
    record(json.dumps(step))


@pytest.mark.parametrize(
    ("args", "expect"),
    [
        ({"expression": f'Context.Customers.Count(c => c.FullName == "{NAME}");'}, {"result": {"value": 1}}),
        ({"expression": f'Context.Customers.Count(c => c.FullNam == "{NAME}")'}, {"error": "compile_error"}),
        ({"expression": f'Context.Customers.Count(c => c.FullName == "{NAME}'}, {"error": "unsafe_expression"}),
        ({"expression": 'Context.Customers.OrderBy(c => c.Code).Select(c => c.FullName + "!")'}, {}),
        ({"params": {"expression": f'Context.Customers.Any(c => "{NAME}".Equals(c.FullName))'}}, {}),
    ],
)
def test_a_raw_expression(record, args, expect):
    record(json.dumps({"call": "call_query_api", "args": args, "expect": expect}))


@pytest.mark.parametrize("key", ["Customer.Address.Street", "Order.Customer.FullName.First", "Address[0]"])
def test_a_flat_key_in_a_row_and_in_a_command(masked, record, key):
    masked.answer("GenericSearch", 200, [{key: f"1 {NAME}", "Code": "C1"}])
    masked.answer("CommandExecute", 200, "[]")
    command = {"call": "execute_command", "args": {"command_name": "A", "properties": {key: f"2 {NAME} Road"}}}
    record("{call: generic_search, args: {query: a}, expect: {result: {items: [{Code: C1}]}}}", json.dumps(command))


def test_a_masked_value_that_is_also_an_entitys_name_spoils_nothing_else(masked, record):
    masked.answer("GenericSearch", 200, [{"EntityName": "Alias", "AppName": "EasyWMS", "Code": "C1"}])
    record(
        "{call: generic_search, args: {query: a}}",
        "{call: count_wms_entities, args: {entity_type: Alias}, expect: {result: {table_name: Alias}}}",
    )


@pytest.mark.anyio
async def test_a_conversation_and_a_report_of_a_later_call(masked, workspace, cli, stored):
    masked.answer("QueryScalar", 500, {"Message": f"Duplicate key '{NAME}'"})
    async with served("--record") as client:
        await call(client, "query_wms_entities", entity_type="Customer")
        failed = await call(client, "count_wms_entities", entity_type="Customer")
        await call(client, "report_anomaly", call_id=failed["call_id"], summary=f"{NAME} breaks the count")
        assert b"Quill" not in next(workspace.glob(".wmsdiag/journals/*.jsonl")).read_bytes()
    assert NAME in failed["error"]["message"]
    assert "1 passed, 0 failed, 1 known to fail" in cli("run").text
    assert "quill" not in stored().lower() + str(list(workspace.rglob("*"))).lower()


CUT = json.dumps({"Row": {"FullName": NAME, "Code": "C1"}})[:-8]


@pytest.mark.parametrize(
    ("status", "reply"),
    [(200, CUT), (500, CUT), (200, {"Rows": [["C1", NAME]]}), (500, f"<Row><FullName>{NAME}</FullName>")],
)
def test_the_reply_to_a_command(masked, record, status, reply):
    masked.answer("CommandExecute", status, reply)
    args = {"command_name": "A", "properties": {"Lines": [{"Key": "FullName", "Value": "Ann Quill"}]}}
    record(
        json.dumps({"call": "execute_command", "args": args, "expect": {"error": "http_error"} if status > 200 else {}})
    )


@pytest.mark.parametrize(
    "cell", [CUT, f"<FullName>{NAME}</FullName>", json.dumps([{"Key": "FullName", "Value": NAME}])]
)
def test_a_document_inside_a_cell(masked, record, cell):
    masked.answer("GenericSearch", 200, [{"Data": cell}])
    record("{call: generic_search, args: {query: a}}")


@pytest.mark.parametrize(
    "expression", ['Where(x => x.FullNam == "{}").Count()', 'Select(x => x.FullName).Count(n => n == "{}")']
)
def test_a_comparison_whose_field_is_misspelt_or_renamed(masked, record, expression):
    masked.answer("QueryScalar", 400, "No.")
    args = {"expression": f"Context.Customers.{expression.format(NAME)}"}
    record(json.dumps({"call": "call_query_api", "args": args, "expect": {"error": "http_error"}}))


def test_a_masked_value_in_a_garbled_error_a_redirect_and_a_misplaced_argument(masked, record):
    masked.answer("QueryScalar", 500, f"{NAME} é".encode()[:-1], times=1)
    masked.answer("QueryScalar", 302, "Zo&amp;#235; O'Quill &amp; Sons", {"Location": f"/c/{quote(NAME)}"})
    misplaced = {"call": "query_wms_entities", "args": {"entity_type": "Customer", "fields": [NAME]}}
    record(ROWS % "", COUNT, COUNT, json.dumps(misplaced | {"expect": {"error": "unknown_field"}}))


def test_a_masked_word_does_not_change_what_an_error_means(record):
    record(
        "{call: search_logs, args: {query: a, severity: error}, expect: {error: unknown_parameter}}",
        "{call: call_query_api, args: {expression: Context.Alias.Count(x => x.No)}, expect: {error: compile_error}}",
    )
