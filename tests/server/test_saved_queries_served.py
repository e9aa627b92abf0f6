"""A server offers the workspace's saved queries, as they are at each moment."""

import re

import anyio
import pytest

from tests.fixtures.shipped import ROOT
from tests.support.processes import call, listening, served

pytestmark = pytest.mark.anyio

(IN_THE_MANUAL, *_) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/checks.md").read_text("utf-8"), re.DOTALL)


async def test_a_file_is_listed_as_a_read_only_tool_once_it_is_usable(write):
    write("queries/late_tasks.yaml", "description: [")
    changed = anyio.Event()

    async def on_message(message):
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            changed.set()

    async with served("--profile", "demo", mode="legacy", message_handler=on_message) as client:
        assert client.server_capabilities.tools.list_changed
        assert "late_tasks" not in [tool.name for tool in (await client.list_tools()).tools]
        assert "is not valid YAML" in (await call(client, "late_tasks"))["error"]["message"]
        write("queries/late_tasks.yaml", IN_THE_MANUAL)
        with anyio.fail_after(30):
            await changed.wait()
        tool = (await client.list_tools()).tools[-1]
        assert (await call(client, "late_tasks"))["items"]
    assert (tool.name, tool.annotations.read_only_hint) == ("late_tasks", True)
    types = {name: each["type"] for name, each in tool.input_schema["properties"].items()}
    assert types == {
        "status": "string",
        "before": "string",
        "limit": "integer",
        "offset": "integer",
        "profile": "string",
    }


def test_a_server_names_a_bad_file_when_it_starts(write):
    write("queries/late_tasks.yaml", "description: Late")
    with listening("serve", "--profile", "demo", "--http", "--no-token") as (_, said):
        assert "queries/late_tasks.yaml:1: expression: is required." in said


async def test_a_conversation_with_it_is_recorded_and_served_again(write, workspace, cli):
    write("queries/late_tasks.yaml", IN_THE_MANUAL)
    async with served("--profile", "demo", "--record") as client:
        live = await call(client, "late_tasks", before="1h", limit=2)
    assert "1 passed" in cli("run", "--strict").text
    (cassette,) = workspace.glob("cassettes/conversations/*.json")
    async with served("--replay", cassette) as client:
        assert (await call(client, "late_tasks", before="1h", limit=2))["items"] == live["items"] != []
