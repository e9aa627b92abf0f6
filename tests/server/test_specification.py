import json
import shlex

import httpx
import pytest
from mcp.shared.exceptions import MCPError

from tests.support.processes import ERAS, HELLO, WMSDIAG, listening, served

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("era", ERAS)
async def test_an_unknown_tool_is_a_protocol_error_that_carries_our_error(workspace, era):
    async with served("--profile", "demo", mode=era) as client:
        with pytest.raises(MCPError, match="Did you mean get_entity_metadata") as raised:
            await client.call_tool("get_entity_metdata", {})
        # A bad argument is still for the model to read and correct.
        assert (await client.call_tool("get_entity_metadata", {"limit": 0})).is_error
    assert (raised.value.code, raised.value.data["error"]["code"]) == (-32602, "unknown_tool")


def test_a_scenario_can_expect_an_unknown_tool_of_our_own_server(tenant, cli, write):
    write("scenarios/one.yaml", "steps: [{call: get_entity_metdata, expect: {error: unknown_tool, contains: Did you}}]")
    server = ["--server", shlex.join([*WMSDIAG, "serve"])]
    cli("record", *server)
    assert "1 passed" in cli("run", *server).out


@pytest.mark.parametrize(("era", "code"), [("legacy", -32002), ("auto", -32602)])
async def test_there_are_no_templates_and_an_unknown_resource_has_its_eras_code(workspace, era, code):
    async with served("--profile", "demo", mode=era) as client:
        assert (await client.list_resource_templates()).resource_templates == []
        with pytest.raises(MCPError, match="Unknown resource") as raised:
            await client.read_resource("wms://other")
    assert (raised.value.code, raised.value.data) == (code, {"uri": "wms://other"})


@pytest.mark.parametrize("era", ERAS)
async def test_the_listing_has_titles_and_hints_and_states_defaults_in_words(write, era):
    write("wmsdiag.toml", '[profiles.demo]\nwrites = "confirm"')
    async with served("--profile", "demo", mode=era) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert all(each.title for each in (await client.list_resources()).resources)
    assert tools["query_wms_entities"].title == "Query WMS entities"
    assert all(tool.title and tool.title == tool.annotations.title for tool in tools.values())
    not_idempotent = {name for name, tool in tools.items() if tool.annotations.idempotent_hint is False}
    assert not_idempotent == {"capture_incident", "execute_command", "report_anomaly"}
    closed_world = {name for name, tool in tools.items() if tool.annotations.open_world_hint is False}
    assert closed_world == {"list_wms_profiles", "get_current_wms_profile", "switch_wms_profile", "report_anomaly"}
    assert '"default":' not in json.dumps([tool.input_schema for tool in tools.values()])
    arguments = tools["search_logs"].input_schema["properties"]
    for name, default in {"max_results": "50", "context_lines": "2"}.items():
        assert arguments[name]["description"].endswith(f". Default: {default}.")


def test_the_command_line_shows_defaults_too(cli):
    assert "Page size. Default: 50." in cli("tools", "list_wms_profiles").out


def test_with_a_token_a_foreign_origin_is_refused_on_every_request(workspace, monkeypatch):
    monkeypatch.setenv("WMSDIAG_HTTP_TOKEN", token := "a-long-enough-token")
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {token}"}
    with listening("serve", "--http", "--profile", "demo") as (url, _), httpx.Client(headers=headers) as client:
        # As from a reverse proxy, and from a page on this machine.
        assert client.post(url, json=hello, headers={"Host": "proxy.example"}).status_code == 200
        session = client.post(url, json=hello, headers={"Origin": "http://localhost:6274"}).headers["Mcp-Session-Id"]
        others = [
            {},
            {"Mcp-Session-Id": session},
            {"Mcp-Protocol-Version": "2026-07-28"},
            {"Authorization": "Bearer x"},
        ]
        statuses = {
            client.request(method, url, json=hello, headers={"Origin": origin, **other}).status_code
            for method in ("POST", "GET", "DELETE")
            for origin in ("http://page.example", "http://localhost.page.example", "null")
            for other in others
        }
    assert statuses == {403}
