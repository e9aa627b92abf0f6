import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitResult

from tests.support.processes import HELLO, WMSDIAG, call, limit_file_size, served
from wmsdiag.base import yamltext
from wmsdiag.demo.tenant import StoredTable

UNLOCK = {"command_name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", "properties": {"LocationCode": "A-03-02"}}


def recorded_steps(workspace):
    (path,) = workspace.glob("scenarios/conversations/20??-??-??-*.yaml")
    return yamltext.load(path.read_text(encoding="utf-8")).value["steps"]


@pytest.mark.anyio
async def test_a_conversation_replays_unedited(tenant, start_tenant, write, workspace, cli):
    async def accept(context, params):
        return ElicitResult(action="accept", content={"confirm": True})

    (globex := start_tenant("GLOBEX")).data.entities["Alias"].table_name = "Codes"
    no_password = globex.profile("unready").replace("TEST_PASSWORD", "NOT_SET")
    write(
        "wmsdiag.toml",
        tenant.profile(extra='cache_ttl = 0\nwrites = "confirm"') + globex.profile("globex") + no_password,
    )
    async with served("--profile", "acme", "--record", elicitation_callback=accept) as client:
        counts = [call(client, "count_wms_entities", entity_type=name) for name in ("Alias", "Product", "Drone")]
        await asyncio.gather(*counts, call(client, "search_workflows"), call(client, "list_workflow_categories"))
        tenant.data.tokens.clear()
        tenant.data.entities["Drone"] = StoredTable("Drones", [], [])
        assert (await call(client, "count_wms_entities", entity_type="Drone"))["total"] == 0
        await call(client, "execute_command", **UNLOCK)
        with pytest.raises(MCPError):
            await call(client, "no_such_tool")
        await call(client, "get_entity_metadata", profile="unready")
        await call(client, "switch_wms_profile", profile="globex")
        await call(client, "count_wms_entities", entity_type="Alias", filters={"field": "Code", "value": "NO\u2028007"})
        await call(client, "list_log_files")
    tenant.stop()
    globex.stop()

    errors = [step["expect"]["error"] for step in recorded_steps(workspace) if "expect" in step]
    assert (len(recorded_steps(workspace)), errors) == (11, ["unknown_entity", "auth_failed", "logs_unavailable"])
    assert '"table_name": "Codes"' in next(workspace.glob("scenarios/__snapshots__/*/*.json")).read_text(
        encoding="utf-8"
    )
    assert list(workspace.glob(".wmsdiag/journals/*")) == []
    assert "1 passed, 0 failed" in cli("run").text


@contextmanager
def started_recording():
    """The server's process, greeted, and a function that sends it a request."""

    def send(number, method, params):
        print(
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
            file=server.stdin,
            flush=True,
        )

    with subprocess.Popen(
        [*WMSDIAG, "serve", "--record"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        send(0, "initialize", HELLO)
        server.stdout.readline()
        yield server, send


def test_a_killed_server_loses_nothing(tenant, workspace, cli):
    def stall(connection):
        stalled.set()
        connection.stall()

    stalled = threading.Event()
    tenant.on("QueryExecute", stall)
    with started_recording() as (server, send):
        # It fills the caches that the next call uses, and never ends.
        send(1, "tools/call", {"name": "query_wms_entities", "arguments": {"entity_type": "Alias"}})
        stalled.wait()
        send(2, "tools/call", {"name": "get_entity_schema", "arguments": {"entity_type": "Alias"}})
        assert json.loads(server.stdout.readline())["id"] == 2
        assert "There is no scenario" in cli("run", status=1).text
        server.kill()
    (journal,) = workspace.glob(".wmsdiag/journals/*.jsonl")
    assert sys.platform == "win32" or journal.stat().st_mode & 0o077 == 0
    assert [secret for secret in (*tenant.data.tokens, "admin") if secret.encode() in journal.read_bytes()] == []
    journal.write_bytes(journal.read_bytes() + b'\n{"number": 3, "st')

    assert "1 passed, 0 failed" in cli("run").text
    assert [step["call"] for step in recorded_steps(workspace)] == ["get_entity_schema"]


@pytest.mark.anyio
async def test_a_start_without_calls_leaves_no_scenario(workspace):
    async with served("--profile", "demo", "--record") as client:
        await client.list_tools()
    assert [path.name for path in workspace.rglob("*") if path.is_file()] == [".gitignore"]


@pytest.mark.skipif(sys.platform == "win32", reason="terminating a process there is killing it")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_server_and_builds_the_files(tenant, workspace, stop):
    with started_recording() as (server, send):
        send(1, "tools/call", {"name": "list_ad_types"})
        server.stdout.readline()
        server.send_signal(stop)
        assert server.wait() == 0
    assert len(recorded_steps(workspace)) == 1


def killed_after_a_count(workspace):
    """The journal that is left."""
    with started_recording() as (server, send):
        send(1, "tools/call", {"name": "count_wms_entities", "arguments": {"entity_type": "Alias"}})
        server.stdout.readline()
        server.kill()
    return next(workspace.glob(".wmsdiag/journals/*.jsonl"))


def test_a_call_that_a_full_disk_cuts_short_says_so_and_is_written_when_there_is_room(tenant, workspace, cli):
    def warnings(number):
        send(number, "tools/call", {"name": "count_wms_entities", "arguments": {"entity_type": "Alias"}})
        return json.loads(server.stdout.readline())["result"]["structuredContent"]["warnings"]

    with started_recording() as (server, send):
        limit_file_size(server, 1000)
        assert warnings(1) == ["This call could not be recorded: see the server's log."]
        limit_file_size(server, None)
        assert warnings(2) == []
        server.kill()
        assert "Free some space" in server.stderr.read()
    assert "Recorded 2 calls" in cli("run").text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_server_answers_while_it_builds_an_abandoned_journal(tenant, workspace):
    journal = killed_after_a_count(workspace)
    lines = journal.read_bytes()
    # Reading it now takes until the test writes it.
    journal.unlink()
    os.mkfifo(journal)
    with started_recording() as (server, send):
        send(1, "tools/list", {})
        assert "tools" in json.loads(server.stdout.readline())["result"]
        journal.write_bytes(lines)
        assert "Recorded 1 call in" in server.communicate()[1]


def test_a_journal_is_kept_until_its_files_replay_and_an_edited_scenario_is_left_alone(tenant, workspace, cli):
    journal = killed_after_a_count(workspace)
    journal.write_bytes(journal.read_bytes().replace(b'"error": null', b'"error": "http_error"'))
    assert f"The journal {journal} was kept" in cli("run", status=1).text
    (path,) = workspace.glob("scenarios/conversations/*.yaml")
    path.write_text(path.read_text(encoding="utf-8").replace("error: http_error", "requests: 2"), encoding="utf-8")
    said = cli("run").text
    assert "1 passed, 0 failed" in said
    assert "exists with other content" in said
    assert (journal.exists(), recorded_steps(workspace)[0]["expect"]) == (True, {"requests": 2})


@pytest.mark.anyio
async def test_a_long_conversation_is_split_into_parts_that_each_replay(tenant, start_tenant, write, workspace, cli):
    (globex := start_tenant("GLOBEX")).data.entities["Alias"].table_name = "Codes"
    write("wmsdiag.toml", tenant.profile() + globex.profile("globex"))
    async with served("--profile", "acme", "--record") as client:
        await call(client, "switch_wms_profile", profile="globex")
        for _ in range(3):
            # The caches are filled once, in the first part.
            await call(client, "count_wms_entities", entity_type="Alias")
            await call(client, "count_wms_entities", entity_type="Alias", filters=[1] * 70_000)
    said = cli("run").text
    assert "3 passed, 0 failed" in said
    assert list(workspace.glob(".wmsdiag/journals/*")) == []
    assert '"Codes"' in next(workspace.glob("scenarios/__snapshots__/*/*-part-2.json")).read_text(encoding="utf-8")


def test_a_call_that_no_scenario_can_hold_is_named_and_stays_in_the_journal(tenant, workspace):
    deep = json.loads("[" * 70 + "]" * 70)
    with started_recording() as (server, send):
        for number, arguments in enumerate([{}, {"limit": deep}], start=1):
            send(number, "tools/call", {"name": "list_ad_types", "arguments": arguments})
            server.stdout.readline()
        assert "the arguments of call 2 are too large" in server.communicate()[1]
    assert (len(recorded_steps(workspace)), len(list(workspace.glob(".wmsdiag/journals/*.jsonl")))) == (1, 1)
