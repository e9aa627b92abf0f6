import json
import shlex
import sys
from types import SimpleNamespace

import pytest

from tests.support import faulty_server
from tests.support.tracing import stored_table
from wmsdiag.analysis.graphs.exports import folder
from wmsdiag.base.calls import Call
from wmsdiag.logs.scan import LogScan
from wmsdiag.tools.registry import Toolbox
from wmsdiag.wms.catalog import Catalog

PAGES = """
steps:
  - {call: query_wms_entities, args: {entity_type: Alias, limit: 2}}
  - {call: query_wms_entities, args: {entity_type: Alias, limit: 2, offset: 2}}
"""


def injected(workspace):
    return json.loads((workspace / "reports/latest/results.json").read_bytes())["scenarios"][0]["faults"]


def test_each_fault_goes_into_each_reply_and_no_file_changes(tenant, cli, write, workspace):
    write("scenarios/one.yaml", PAGES)
    cli("record")
    tenant.stop()
    before = {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.*")}
    assert ", 0 silent" in cli("run", "--faults").out
    assert {each["fault"]: each["outcome"] for each in injected(workspace) if each["step"] == 2} == {
        "HTTP 500": "loud",
        "a timeout": "loud",
        "an HTML page with status 200": "loud",
        "half a body": "loud",
        "the envelope key Table renamed": "loud",
        "rows emptied to {}": "loud",
        "the previous page again": "loud",
    }
    assert {each["outcome"] for each in injected(workspace) if "expires_in" in each["fault"]} == {"same"}
    assert len({each["request"] for each in injected(workspace)}) == 5
    assert {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.*")} == before


def test_of_many_equal_replies_eight_are_broken_and_so_is_each_other_one(tenant, cli, write, workspace):
    tenant.data.entities = {f"List{n}": stored_table(f"Lists{n}", "Id:Int32 Code:String", []) for n in range(12)}
    tenant.data.entities["Order"] = stored_table("Orders", "Code:String", [("SO-1",)])
    write("scenarios/one.yaml", "steps: [{call: trace_code, args: {code: SO-1, depth: 0}}]")
    cli("record")
    cli("run", "--faults")
    broken = {each["request"] for each in injected(workspace) if "EntityProperties" in each["request"]}
    assert (len(broken), sum("Order" in request for request in broken)) == (9, 1)


def test_a_tool_that_fails_silently_fails_the_run(tenant, cli, write, monkeypatch):
    write("scenarios/one.yaml", PAGES)
    cli("record")
    monkeypatch.setattr(Call, "add_gap", lambda *_: None)
    cli("run")
    assert "silent: step 2 with the previous page again" in cli("run", "--faults", status=1).out


def test_a_broken_reply_that_a_cache_hands_to_a_later_step_is_found(tenant, cli, write, monkeypatch):
    tenant.data.entities = {name: tenant.data.entities[name] for name in ("Alias", "Container")}
    steps = [
        {"call": "list_ad_types"},
        {"call": "get_entity_schema", "args": {"entity_type": "Alias"}},
        {"call": "get_entity_schema", "args": {"entity_type": "Container"}},
        {"call": "get_entity_schema", "args": {"entity_type": "Alias"}},
    ]
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record")
    fetch = Catalog._fetch_fields

    async def with_a_memory_of_its_own(self, entity):
        memory = vars(self).setdefault("memory", {})
        if entity not in memory:
            memory[entity] = ()
            memory[entity] = await fetch(self, entity)
        return memory[entity]

    monkeypatch.setattr(Catalog, "fields", with_a_memory_of_its_own)
    cli("run")
    out = cli("run", "--faults", status=1).out
    assert "silent: step 2 with HTTP 500" in out
    assert "It shows in step 4" in out


def test_ten_times_the_steps_take_at_most_ten_times_the_calls(tenant, cli, write, monkeypatch):
    for count in (2, 20):
        steps = [{"call": "query_wms_entities", "args": {"entity_type": "Alias", "limit": n + 1}} for n in range(count)]
        write(f"scenarios/{count}.yaml", json.dumps({"steps": steps}))
    cli("record")
    calls = []
    call = Toolbox.call
    monkeypatch.setattr(Toolbox, "call", lambda *args: calls.append(args[1]) or call(*args))
    cli("run", "--faults", "scenarios/2.yaml")
    few = len(calls)
    cli("run", "--faults", "scenarios/20.yaml")
    assert few < len(calls) - few <= 10 * few


def test_a_repeated_page_is_noticed_however_many_came_before_it(tenant, acme):
    tenant.data.entities = {"Lot": stored_table("Lots", "Id:Int32", [(number,) for number in range(70)])}
    for offset in range(66):
        page = acme.ok("query_wms_entities", entity_type="Lot", limit=1, offset=offset)
    assert page["warnings"] == []
    tenant.answer(
        "QueryExecute", 200, json.dumps({"Table": {"Rows": [{"Values": {"Id": 65}}, {"Values": {"Id": 66}}]}})
    )
    page = acme.ok("query_wms_entities", entity_type="Lot", limit=1, offset=66)
    assert "same rows at offset 66 as at offset 65" in page["warnings"][0]


def test_a_tool_that_crashes_on_a_broken_reply_fails_the_run(tenant, cli, write, monkeypatch):
    write("scenarios/one.yaml", PAGES)
    cli("record")
    monkeypatch.delattr(Catalog, "explain")
    cli("run")
    assert "internal_error: step 1 with HTTP 500" in cli("run", "--faults", status=1).out


def test_searches_commands_capped_pages_and_bare_numbers_are_never_silent(tenant, cli, write, workspace):
    tenant.data.indexed = True
    tenant.data.dictionary = {"Event": [{"id": number, "name": f"E{number}"} for number in range(1100)]}
    tenant.answer("QueryScalar", 200, "1234")
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    command = {
        "command_name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo",
        "properties": {"LocationCode": "A-03-02"},
    }
    steps = [
        *({"call": "generic_search", "args": {"query": "C-", "limit": 2, "offset": offset}} for offset in (0, 2)),
        {"call": "get_ad_elements", "args": {"element_type": "Event", "offset": 1050}},
        {"call": "count_wms_entities", "args": {"entity_type": "Alias"}},
        {"call": "execute_command", "args": command},
    ]
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record", "--yes")
    assert ", 0 silent" in cli("run", "--faults").out
    assert len(tenant.data.commands) == 1
    assert [each["outcome"] for each in injected(workspace) if each["fault"] == "a refusal"] == ["loud"]


def test_it_catches_a_faulty_server(tenant, cli, write):
    server = ["--server", shlex.join([sys.executable, faulty_server.__file__]), "--env", "WMS_ADDRESS={url}"]
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", *server)
    cli("run", *server)
    assert "silent: step 1 with rows emptied to {}" in cli("run", "--faults", *server, status=1).out


def test_a_run_that_injects_nothing_is_not_green(cli, write):
    write("scenarios/one.yaml", "steps: [{call: list_ad_types}]")
    cli("record", "--profile", "demo")
    assert "No fault was injected" in cli("run", "--faults", status=1).out
    assert "cannot go with --update" in cli("run", "--faults", "--update", status=2).err


@pytest.fixture
def with_a_log(tenant, cli, write, workspace):
    lines = [f"2026-08-24 09:{number // 60:02}:{number % 60:02} ERROR Task {number} failed\n" for number in range(300)]
    write("logs/app.log", "".join(lines))
    write("logs/rf.log", "2026-08-24 08:00:00 ERROR Login failed\n")
    write("wmsdiag.toml", tenant.profile(extra=f"log_dirs = [{json.dumps(str(workspace / 'logs'))}]"))
    write("scenarios/one.yaml", "steps: [{call: search_logs, args: {query: failed, max_results: 2, context_lines: 1}}]")
    cli("record")


def test_each_log_file_and_its_folder_are_broken(with_a_log, cli, workspace):
    assert ", 0 silent" in cli("run", "--faults").out
    assert {each["fault"]: each["outcome"] for each in injected(workspace) if "rf.log" not in each["request"]} == {
        "a folder that is gone": "loud",
        "a listing that breaks off": "loud",
        "a file that vanishes after the listing": "loud",
        "a file that may not be read": "loud",
        "a read that ends early": "loud",
        "an error in the last read": "loud",
        "garbage in place of the text": "loud",
        "garbage in the middle": "loud",
    }
    assert {each["request"] for each in injected(workspace)} == {
        "the log folder",
        "the log file app.log",
        "the log file rf.log",
    }


def test_a_tool_that_passes_over_a_broken_log_fails_the_run_in_a_few_lines(with_a_log, cli, monkeypatch):
    monkeypatch.setattr(LogScan, "warn", lambda *_, **__: None)
    cli("run")
    out = cli("run", "--faults", status=1).out
    assert "silent: step 1 with a file that may not be read (the log file app.log)" in out
    assert out.count("silent: step") == 10
    assert "more, which reports/latest/results.json lists" in out


def test_a_file_that_cannot_be_saved_must_be_an_error(cli, write, workspace, monkeypatch):
    flow = {"entity_type": "Task", "from_field": "Status", "to_field": "Code"}
    write(
        "scenarios/one.yaml", json.dumps({"steps": [{"call": "export_graph", "args": {"format": "csv", "flow": flow}}]})
    )
    cli("record", "--profile", "demo")
    cli("run", "--faults")
    assert [each["outcome"] for each in injected(workspace) if each["fault"] == "a write that fails"] == ["loud"]
    assert [path.name for path in (workspace / "reports").iterdir()] == ["latest"]
    monkeypatch.setattr(folder, "files", SimpleNamespace(write_bytes=lambda *_: None))
    assert "silent: step 1 with a write that fails" in cli("run", "--faults", status=1).out
