import json

import pytest

from wmsdiag.tools.registry import TOOLS

FILTER = {"field": "Code", "op": "in", "value": ["C-00001", "C-00002"]}
PLAIN = {"entity_type": "Container", "filters": [FILTER], "fields": ["Code"], "order_by": ["Code"], "limit": 5}


@pytest.mark.parametrize(
    "sent",
    [
        PLAIN | {"limit": "5", "filters": json.dumps([FILTER]), "fields": '["Code"]'},
        PLAIN | {"limit": 5.0, "filters": FILTER, "fields": "Code", "order_by": "Code asc"},
        PLAIN | {"filters": json.dumps(FILTER)},
        PLAIN | {"filters": [json.dumps(FILTER)]},
        PLAIN | {"filters": [{"field": "Code", "value": FILTER["value"]}]},
        PLAIN | {"filters": [FILTER | {"op": None}]},
        PLAIN | {"filters": [FILTER | {"op": "IN", "value": json.dumps(FILTER["value"])}]},
        PLAIN | {"offset": None, "profile": None},
        PLAIN | {"offset": "null", "profile": "null"},
        {"arguments": PLAIN},
        {"params": json.dumps(PLAIN)},
        {"data": PLAIN},
        PLAIN | {"order_by": "Code, Weight desc"},
    ],
)
def test_arguments_are_taken_as_clients_send_them(demo, sent):
    assert demo.ok("query_wms_entities", **sent)["items"] == [{"Code": "C-00001"}, {"Code": "C-00002"}]


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_an_empty_optional_argument_is_not_given(tool):
    example = json.loads(tool.description.rpartition("Example: ")[2])
    for name in tool.schema["properties"].keys() - example.keys():
        for empty in (None, "", " \t", "null", " null ", [], {}, "[]", "{}"):
            parsed = tool.parse(example | {name: empty})
            assert (parsed, parsed.model_fields_set) == (tool.parse(example), set(example)), (name, empty)


@pytest.mark.parametrize(
    "empty",
    [
        {"filters": "[]", "fields": "{}", "order_by": "[ ]", "limit": "[]"},
        {"filters": [{}], "fields": [""], "order_by": ["null"]},
        {"filters": [{"field": "", "op": "", "value": ""}]},
    ],
)
def test_a_list_of_nothing_is_not_given_either(demo, empty):
    plain = demo.ok("query_wms_entities", entity_type="Product")
    assert demo.ok("query_wms_entities", entity_type="Product", **empty)["items"] == plain["items"]


@pytest.mark.parametrize("empty", ["", " ", "null"])
def test_an_empty_value_stays_in_a_filter_a_command_and_an_expectation(empty):
    filters = [{"field": "Code", "op": empty, "value": empty}]
    [parsed] = TOOLS["count_wms_entities"].parse({"entity_type": "Product", "filters": filters}).filters
    assert (parsed.operator, parsed.value) == ("eq", empty)
    properties = {"Note": empty, "Lines": []}
    assert TOOLS["execute_command"].parse({"command_name": "C", "properties": properties}).properties == properties
    expect = {"result": {"items": [], "hint": empty}}
    assert TOOLS["report_anomaly"].parse({"call_id": "1", "summary": "s", "expect": expect}).expect == expect


def test_null_does_not_narrow_a_summary_and_a_warning_says_how_to_look_for_the_word(tenant, write, open_tools):
    write("logs/wms.log", "2026-08-24 09:00:00 ERROR The lot is null\n2026-08-24 09:01:00 ERROR Printer offline\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    acme = open_tools()
    dropped = acme.ok("summarize_logs", query="null")
    assert dropped["total"] == 2
    assert 'give "NULL"' in dropped["warnings"][0]
    assert acme.ok("summarize_logs", query="{}")["warnings"] == ['The query "{}" was taken as not given.']
    for word in (acme.ok("summarize_logs", query="NULL"), acme.ok("search_logs", query="null")):
        assert (word["total"], word["warnings"]) == (1, [])


def test_a_boolean_may_come_as_text(demo):
    assert demo.ok("search_logs", query="SO-10[0-9]2", regex="true")["total"] > 0
    assert demo.ok("search_logs", query="SO-10[0-9]2", regex="False")["total"] == 0


@pytest.mark.parametrize("text", ["007", "1.10", "null", "true", '{"a": 1}', "[1, 2]"])
def test_text_stays_text_whatever_it_looks_like(tenant, acme, text):
    acme.ok("generic_search", query=text)
    acme.ok("count_wms_entities", entity_type="Alias", filters={"field": "Code", "value": text})
    assert tenant.requests("GenericSearch")[0].json["Query"] == text
    assert f"x.Code == {json.dumps(text)}" in tenant.expressions()[0]


@pytest.mark.parametrize(
    ("tool", "sent", "code", "message"),
    [
        (
            "read_recent_logs",
            {"lines": 60},
            "unknown_parameter",
            "Unknown parameter 'lines'. Did you mean count? Valid:",
        ),
        ("read_recent_logs", {"lines": None}, "unknown_parameter", "'lines'"),
        ("search_logs", {"query": "a", "limit": 5}, "unknown_parameter", "Did you mean max_results?"),
        ("get_entity_schema", {"entityType": "A"}, "unknown_parameter", "Did you mean entity_type?"),
        ("query_wms_entities", PLAIN | {"select": "A"}, "unknown_parameter", "Did you mean fields?"),
        (
            "query_wms_entities",
            PLAIN | {"filters": [{"field": "A", "operator": "eq", "value": 1}]},
            "unknown_parameter",
            "filters[0]: Unknown parameter 'operator'. Did you mean op? Valid: field, op, value.",
        ),
        ("query_wms_entities", {"arguments": PLAIN, "limit": 1}, "unknown_parameter", "'arguments'"),
        (
            "query_wms_entities",
            PLAIN | {"filters": FILTER | {"op": "startswith"}},
            "invalid_argument",
            "mean starts_with?",
        ),
        (
            "query_wms_entities",
            PLAIN | {"filters": {"field": "A"}},
            "invalid_argument",
            "filters[0].value: is required",
        ),
        ("query_wms_entities", PLAIN | {"filters": '[{"field": '}, "invalid_argument", "starts like JSON but is not"),
        (
            "query_wms_entities",
            PLAIN | {"limit": "five"},
            "invalid_argument",
            'limit: should be a valid integer, not "five"',
        ),
        ("query_wms_entities", PLAIN | {"limit": True}, "invalid_argument", "limit:"),
        ("query_wms_entities", PLAIN | {"limit": 2.5}, "invalid_argument", "limit:"),
        ("query_wms_entities", PLAIN | {"limit": 0}, "invalid_argument", "greater than or equal to 1"),
        ("query_wms_entities", {}, "invalid_argument", "entity_type: is required"),
        ("generic_search", {"query": 1.1}, "invalid_argument", "query: should be a valid string"),
        ("search_logs", {"query": "a", "regex": "yes"}, "invalid_argument", "regex:"),
        ("search_logs", {"query": "a", "since": "24/08/2026"}, "invalid_argument", "should be 2026-08-24"),
        ("search_logs", {"query": "a", "level": "warn"}, "invalid_argument", "Did you mean warning?"),
        ("get_ad_elements", {"element_type": "Workflows"}, "invalid_argument", "Did you mean Workflow"),
        ("get_entity_metadata", {"profile": "acne"}, "unknown_profile", "Did you mean acme?"),
        ("get_entity_metdata", {}, "unknown_tool", "Did you mean get_entity_metadata"),
    ],
)
def test_anything_unknown_or_ambiguous_is_an_error_that_says_what_is_valid(tenant, acme, tool, sent, code, message):
    error = acme.error(tool, **sent)
    assert (error["code"], tenant.seen) == (code, [])
    assert message in error["message"]


def test_numbers_that_javascript_would_round_leave_as_exact_strings(tenant, acme):
    row = '{"Safe": 9007199254740991, "Long": -9007199254740993, "Plain": 1.50, "Decimal": 0.1234567890123456789012}'
    tenant.answer("QueryExecute", 200, f"[{row}]")
    assert acme.ok("call_query_api", expression="Context.Alias")["items"] == [
        {"Safe": 9007199254740991, "Long": "-9007199254740993", "Plain": 1.5, "Decimal": "0.1234567890123456789012"}
    ]
