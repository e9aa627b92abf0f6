"""A search for a masked or redacted value is answered, or says that it cannot be. It is never a plain zero."""

import json
from datetime import datetime
from uuid import UUID

import pytest

from tests.support.processes import call, served
from tests.support.tracing import stored_table

BADGE = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
ZOE = "zoe@customer.example"
FTP_PASSWORD = "Xk9-mango-77q"
PAYROLL = "Id:Int32 Code:String FullName:String Salary:Decimal Born:DateTime Badge:Guid Email:String Password:String"
LOG = f"""\
2026-08-24 09:15:02,123 [14] INFO Pay - {{"FullName": "Only Logged"}}
2026-08-24 09:15:03,123 [14] ERROR Mail - No reply from {ZOE} about EMP-001
2026-08-24 09:15:04,123 [14] INFO Ftp - Connecting with Password={FTP_PASSWORD};
"""
PATTERNS = ("FullName", "Salary", "Born", "Badge")


@pytest.fixture
def dump(tenant, write, cli, open_tools):
    """Takes a dump with these patterns of `mask`, and opens it."""
    rows = [
        (1, "EMP-001", "Zoë Quill", 31750, datetime(1980, 5, 17), UUID(BADGE), ZOE, "Tr0ub4dor&3"),
        (2, "EMP-002", "Ann Vellum", 28125.5, datetime(1991, 11, 3, 8, 30), UUID(int=7), "ann@customer.example", None),
    ]
    script = f'Connect("Server=erp;Password={FTP_PASSWORD};");'
    tenant.data.dictionary = {"Workflow": [{"id": str(UUID(int=1)), "name": "Export", "version": 1, "code": script}]}
    parameters = [(1, "FTP_PASSWORD", FTP_PASSWORD), (2, "PICK_MODE", "wave")]
    tenant.data.entities = {
        "Employee": stored_table("Employees", PAYROLL, rows),
        "Shift": stored_table("Shifts", "Id:Int32 EmployeeCode:String Email:String", [(1, "EMP-001", ZOE)]),
        "Parameter": stored_table("Parameters", "Id:Int32 Code:String Value:String", parameters),
        "ParamValue": stored_table("ParamValues", "Id:Int32 ParameterId:Int32 Value:String", []),
    }
    write("logs/app.log", LOG)

    def dump(*patterns):
        write("wmsdiag.toml", tenant.profile(extra=f"mask = {json.dumps(patterns)}\nlog_dirs = ['logs']"))
        cli("dump", "d", "--entity", "Employee", "--entity", "Shift", "--logs")
        return open_tools("dump:d")

    return dump


def count(tools, field, value, op=None):
    return tools.ok("count_wms_entities", entity_type="Employee", filters=[{"field": field, "op": op, "value": value}])


def state(result):
    return result["total"], result["coverage"]


def assert_unknown(result, words):
    assert (result.get("total"), result["coverage"], result["truncated"]) == (None, "partial", True)
    assert not (result.get("hint") or "").startswith(("No row matches", "No text field"))
    assert words in " ".join(result["warnings"])


def test_a_filter_that_depends_on_hidden_values_has_no_total(dump):
    tools = dump(*PATTERNS)
    assert_unknown(count(tools, "FullName", "Quill", "contains"), "Employee.FullName is masked")
    assert_unknown(count(tools, "Email", "nobody@customer.example"), "Employee.Email is masked")
    assert_unknown(count(tools, "Salary", 30000, "gt"), "Employee.Salary is masked")
    assert_unknown(count(tools, "Born", "1985-01-01", "lt"), "Employee.Born is masked")
    assert_unknown(count(tools, "Password", "Tr0ub4dor&3"), "Employee.Password is redacted")
    assert_unknown(tools.ok("query_wms_entities", entity_type="Employee", order_by=["Salary"]), "Salary is masked")
    assert_unknown(tools.ok("search_wms_data", entity_type="Employee", query="vellum"), "FullName is masked")
    assert_unknown(tools.ok("generic_search", query="vellum"), "FullName is masked")


def test_a_real_value_is_found_only_on_the_machine_that_masked_it(dump, isolated):
    tools = dump(*PATTERNS)
    for field, value in {"Email": ZOE, "FullName": "Zoë Quill", "Salary": 28125.5, "Badge": BADGE}.items():
        assert state(count(tools, field, value)) == (1, "complete")
        assert state(count(tools, field, value, "ne")) == (1, "complete")
    assert state(count(tools, "Born", "1991-11-03T08:30:00")) == (1, "complete")
    assert state(count(tools, "Email", [ZOE, "ann@customer.example"])) == (2, "complete")
    searched = tools.ok("search_wms_data", entity_type="Employee", query=ZOE)
    assert ([row["Id"] for row in searched["items"]], searched["total"]) == ([1], None)

    (isolated / "wmsdiag" / "mask.key").unlink()
    assert_unknown(count(tools, "Email", ZOE), "Employee.Email is masked")


def test_a_masked_code_is_found_in_the_entities_that_point_to_it(dump):
    tools = dump("Employee.Code")
    filters = [{"field": "EmployeeCode", "value": "EMP-001"}]
    assert state(tools.ok("count_wms_entities", entity_type="Shift", filters=filters)) == (1, "complete")
    assert_unknown(count(tools, "Code", "EMP-", "starts_with"), "Employee.Code is masked")
    assert [item["entity"] for item in tools.ok("trace_code", code="EMP-001")["items"]] == ["Employee", "Shift"]


def test_what_does_not_depend_on_hidden_values_stays_exact(dump):
    tools = dump(*PATTERNS)
    listed = tools.ok("query_wms_entities", entity_type="Employee")
    assert state(listed) == (2, "complete")
    ann = listed["items"][1]
    for field in ("Code", "Email", "Salary", "Born", "Badge", "Password"):
        assert state(count(tools, field, ann[field])) == (1, "complete")
    assert state(count(tools, "Born", ann["Born"][:10])) == (1, "complete")
    for code in ("emp-002", ann["Email"]):
        assert state(tools.ok("search_wms_data", entity_type="Employee", query=code)) == (1, "complete")


def test_an_expression_is_followed_through_new_names_groups_and_joins(dump):
    tools = dump(*PATTERNS)

    def run(chain):
        return tools.ok("call_query_api", expression=f"Context.Employees.{chain}")

    for chain in (
        "Sum(e => e.Salary)",
        "Select(e => e.Salary).Max()",
        "Select(e => new { Pay = e.Salary }).Where(p => p.Pay > 30000m)",
        'Select(e => e.Email).Count(m => m.EndsWith(".example"))',
        "GroupBy(e => e.Code).Select(g => new { g.Key, Pay = g.Average(e => e.Salary) })",
        "GroupBy(e => e.Email).Count(g => g.Key.Length > 19)",
        "GroupBy(e => e.Password).Count()",
        "Select(e => new { Double = e.Salary * 2 })",
        'Select(e => string.Concat(e.Email, "!"))',
        "Join(Context.Shifts, e => e.FullName, s => s.EmployeeCode, (e, s) => s.Id)",
    ):
        assert_unknown(run(chain), "real values that were not stored")
    for chain, value in {
        "Select(e => new { Salary = e.Id }).Sum(p => p.Salary)": 3,
        "Select(e => e.Email).Distinct().Count(m => !string.IsNullOrEmpty(m))": 2,
        "GroupBy(e => e.Email).Count(g => g.Count() == 1)": 2,
        "Join(Context.Shifts, e => e.Email, s => s.Email, (e, s) => e.Id).Sum()": 1,
        f'Count(e => new[] {{ "{ZOE}" }}.Contains(e.Email))': 1,
    }.items():
        result = run(chain)
        assert (result["value"], result["coverage"]) == (value, "complete")


def test_a_trace_keeps_its_total_for_a_code_and_is_no_plain_zero_for_a_hidden_value(dump):
    tools = dump("FullName")
    assert state(tools.ok("trace_code", code="EMP-001")) == (2, "complete")
    assert_unknown(tools.ok("trace_code", code="nobody@customer.example", entity_type="Employee"), "masked")


def test_a_log_search_of_a_dump_for_a_hidden_value_is_no_plain_zero(dump, isolated):
    tools = dump("FullName")
    for tool, query in (("search_logs", "Only Logged"), ("search_logs", ZOE), ("summarize_logs", ZOE)):
        result = tools.ok(tool, query=query)
        assert_unknown(result, "The query is masked in these logs")
        assert result["count"] == 1
    assert_unknown(tools.ok("search_logs", query="Logged"), "masked")
    assert state(tools.ok("search_logs", query="EMP-001")) == (1, "complete")
    (isolated / "wmsdiag" / "mask.key").unlink()
    assert_unknown(tools.ok("search_logs", query="Only Logged"), "masked")


def test_without_patterns_only_a_query_with_a_private_form_loses_its_total(dump):
    tools = dump()
    for query in ("@customer", "customer.example", "+34 600 000 001", FTP_PASSWORD, "Password=winter;"):
        assert_unknown(tools.ok("search_logs", query=query), "masked or redacted")
    for query in ("NullReferenceException", "SO-9999"):
        assert state(tools.ok("search_logs", query=query)) == (0, "complete")


def test_a_search_of_parameters_or_elements_for_a_secret_is_no_plain_zero(dump):
    tools = dump()
    assert_unknown(tools.ok("get_system_parameters", query=FTP_PASSWORD), "the parameters is redacted")
    assert_unknown(tools.ok("find_usages", name=FTP_PASSWORD), "the elements is redacted")
    assert state(tools.ok("get_system_parameters", query="wave")) == (1, "complete")


def test_a_live_log_search_answers_a_right_and_a_wrong_guess_of_the_password_alike(tenant, write, open_tools):
    password = tenant.data.password
    write("logs/app.log", f"login with {password} failed\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    tools = open_tools()
    for guess in (password, password[:-1]):
        right, wrong = (tools.ok("search_logs", query=query) | {"call_id": ""} for query in (guess, f"z{guess[1:]}"))
        assert right == wrong
        assert right["items"] == []
        assert "is redacted" in " ".join(right["warnings"])
    assert tools.ok("search_logs", query="login")["total"] == 1


@pytest.mark.anyio
async def test_a_log_search_of_a_cassette_for_a_hidden_value_is_no_plain_zero(tenant, write, cli):
    write("logs/app.log", LOG)
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    write("scenarios/one.yaml", json.dumps({"steps": [{"call": "read_recent_logs"}]}))
    cli("record")
    async with served("--replay", "cassettes/one.json") as client:
        results = [await call(client, "search_logs", query=query) for query in (ZOE, FTP_PASSWORD, "EMP-001")]
    assert [(result["count"], result["total"]) for result in results] == [(1, None), (0, None), (1, 1)]


def test_a_recording_on_a_dump_replays_what_was_not_known(dump, write, cli, replayed):
    dump("FullName")
    steps = [{"call": "search_logs", "args": {"query": query}} for query in (ZOE, "Logged")]
    steps.append({"call": "search_wms_data", "args": {"entity_type": "Employee", "query": "vellum"}})
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record", "--profile", "dump:d")
    assert [state(result) for result in replayed("one")] == [(None, "partial")] * 3
