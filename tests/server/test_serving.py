import asyncio
import json
import re
import stat
import sys
import threading
from pathlib import Path

import httpx
import mcp
import pytest

from tests.support.processes import ERAS, HELLO, call, listening, served

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(("era", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_the_official_client_gets_containers_for_container(workspace, monkeypatch, era, version):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    progress = []

    async def on_progress(done, total, message):
        progress.append(message)

    async with served("--profile", "demo", mode=era) as client:
        assert (client.protocol_version, "truncated" in client.instructions) == (version, True)
        result = await client.call_tool("query_wms_entities", {"entity_type": "container", "limit": 1})
        failed = await client.call_tool("get_entity_schema", {"entity_type": "箱"})
        await client.call_tool("search_workflows", {}, progress_callback=on_progress)
    assert (result.is_error, result.structured_content["table_name"]) == (False, "Containers")
    assert result.content[0].text == json.dumps(result.structured_content, ensure_ascii=False, separators=(",", ":"))
    assert (failed.is_error, failed.structured_content["error"]["message"][:3]) == (True, "'箱'")
    assert progress[0] == "Workflow: 500 elements loaded"


@pytest.mark.parametrize("era", ERAS)
async def test_the_active_profile_belongs_to_the_process(tenant, era):
    async with served(mode=era) as client:
        await call(client, "switch_wms_profile", profile="demo")
        assert (await call(client, "count_wms_entities", entity_type="Alias"))["profile"] == "demo"
    assert tenant.seen == []


async def test_every_example_in_the_resource_runs(workspace):
    async with served("--profile", "demo") as client:
        assert [each.uri for each in (await client.list_resources()).resources] == [
            "wms://query-examples",
            "wms://entities",
        ]
        text = (await client.read_resource("wms://query-examples")).contents[0].text
        examples = re.findall(r"^    (\w+) (.*)", text, re.MULTILINE)
        results = [await call(client, tool, **json.loads(arguments)) for tool, arguments in examples]
        entities = json.loads((await client.read_resource("wms://entities")).contents[0].text)
    assert len(examples) == text.count("\n    ") > 10
    assert [
        result for result in results if not (result.get("items") or result.get("total") or result.get("value"))
    ] == []
    assert (entities["count"], {"name": "Alias", "table_name": "Alias"} in entities["items"]) == (232, True)


async def test_a_recorded_incident_can_be_served_offline(tenant, write, cli, workspace):
    write("scenarios/one.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Container}}]")
    cli("record")
    tenant.stop()
    write("wmsdiag.toml", "not read [")
    async with served("--replay", "cassettes/one.json") as client:
        result = await call(client, "count_wms_entities", entity_type="containers")
        missed = await call(client, "count_wms_entities", entity_type="Alias")
    assert (result["total"], result["warnings"]) == (130, ["This is replayed from a recording, not live data."])
    assert missed["error"]["code"] == "cassette_miss"


@pytest.mark.parametrize("era", ERAS)
async def test_the_server_survives_a_cancelled_call_and_a_failing_tenant(tenant, era):
    def stall(connection):
        stalled.set()
        connection.stall()

    stalled = threading.Event()
    tenant.on("QueryScalar", stall, times=1)
    tenant.answer("QueryScalar", 200, "{half", times=1)
    async with served(mode=era) as client:
        waiting = asyncio.create_task(call(client, "count_wms_entities", entity_type="Container"))
        await asyncio.to_thread(stalled.wait)
        waiting.cancel()
        await asyncio.wait([waiting])
        answers = [await call(client, "count_wms_entities", entity_type="Container") for _ in range(2)]
    assert (answers[0]["error"]["code"], answers[1]["total"]) == ("unexpected_response", 130)


@pytest.mark.parametrize("era", ERAS)
async def test_over_http_calls_name_their_profile_and_nobody_switches(tenant, era):
    with listening("serve", "--http", "--no-token") as (url, _):
        async with mcp.Client(url, mode=era) as client:
            assert (await call(client, "switch_wms_profile", profile="demo"))["error"]["code"] == "switch_refused"
            assert (await call(client, "get_entity_metadata", profile="demo"))["profile"] == "demo"
            assert (await call(client, "get_entity_metadata"))["profile"] == "acme"


def greet(url, **headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    return httpx.post(
        url, json=message, headers={"Accept": "application/json, text/event-stream", **headers}
    ).status_code


def test_without_a_token_a_web_page_cannot_reach_it(workspace):
    with listening("serve", "--http", "--no-token", "--profile", "demo") as (url, said):
        assert "every user of this machine" in said
        assert [greet(url), greet(url, Origin="http://page.example"), greet(url, Host="page.example")] == [
            200,
            403,
            421,
        ]


def test_a_token_is_enforced_once_it_is_set(workspace, monkeypatch):
    monkeypatch.setenv("WMSDIAG_HTTP_TOKEN", token := "a-long-enough-token")
    with listening("serve", "--http", "--profile", "demo") as (url, _):
        statuses = [greet(url), greet(url, Authorization="Bearer wrong"), greet(url, Authorization=f"Bearer {token}")]
    assert statuses == [401, 401, 200]


def test_on_loopback_a_token_is_made_and_kept_where_only_the_user_can_read_it(workspace):
    with listening("serve", "--http", "--profile", "demo") as (url, said):
        path = Path(re.search(r"The token is in (.*)", said)[1])
        bearer = f"Bearer {path.read_text()}"
        assert [greet(url), greet(url, Authorization="Bearer"), greet(url, Authorization=bearer)] == [401, 401, 200]
        assert greet(url, Authorization=bearer, Host="page.example") == 421
        assert greet(url, Authorization=bearer, Origin="http://page.example") == 403
    assert path.read_text() not in said
    assert not path.is_relative_to(workspace)
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
    with listening("serve", "--http", "--profile", "demo") as (url, _):
        assert greet(url, Authorization=bearer) == 200


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        ("--http --host host.example", "", "needs a bearer token"),
        ("--http --host host.example --no-token", "", "needs a bearer token"),
        ("--http --host host.example --no-token", "a-long-enough-token", "Leave out --no-token"),
        ("--http --no-token", "a-long-enough-token", "contradicts"),
        ("--http", "short", "easy to guess"),
        ("--no-token", "", "goes with --http"),
    ],
)
def test_it_does_not_start_with_less_protection_than_was_meant(cli, monkeypatch, arguments, token, cause):
    monkeypatch.setenv("WMSDIAG_HTTP_TOKEN", token)
    assert cause in cli("serve", *arguments.split(), "--profile", "demo", status=2).err


async def test_a_value_nested_too_deeply_for_a_client_arrives_as_text(tenant):
    tenant.answer("QueryExecute", 200, '[{"Code": %s}]' % (nested := "[" * 600 + "]" * 600))
    async with served() as client:
        value = (await call(client, "query_wms_entities", entity_type="Alias"))["items"][0]["Code"]
    assert json.dumps(value).replace('"', "") == nested


async def test_a_cassette_to_replay_is_looked_for_in_the_workspace_too(cli):
    cli("init", "elsewhere")
    async with served("--workspace", "elsewhere", "--replay", "cassettes/starter/entities.json") as client:
        assert (await call(client, "get_entity_metadata"))["total"] == 232
