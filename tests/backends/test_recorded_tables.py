"""`serve --replay` on the tables that a cassette holds whole."""

import json

import pytest

from tests.support.processes import call, served
from tests.support.tenant import PASSWORD

SCENARIO = """
title: One table in pages, one at once and one in part
steps:
  - {call: query_wms_entities, args: {entity_type: Location, limit: 40}}
  - {call: query_wms_entities, args: {entity_type: Location, limit: 40, offset: 40}}
  - {call: query_wms_entities, args: {entity_type: Customer}}
  - {call: query_wms_entities, args: {entity_type: Container, limit: 20}}
  - {call: query_wms_entities, args: {entity_type: Task, filters: [{field: Status, op: eq, value: Error}]}}
"""
NEW_QUESTIONS = [
    ("count_wms_entities", {"entity_type": "Location", "filters": [{"field": "IsLocked", "op": "eq", "value": True}]}),
    ("query_wms_entities", {"entity_type": "Location", "order_by": ["Level desc"], "offset": 7, "limit": 5}),
    ("search_wms_data", {"entity_type": "Location", "query": "RACK"}),
    (
        "call_query_api",
        {
            "expression": "Context.Locations.GroupBy(x => x.Level).Select(g => new { g.Key, N = g.Count() })"
            ".OrderBy(x => x.Key)"
        },
    ),
]
pytestmark = pytest.mark.anyio


def answer(result):
    return {key: value for key, value in result.items() if key not in ("call_id", "warnings")}


async def test_new_questions_get_the_tenants_answers_and_a_miss_says_what_is_held(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Name"]'))
    write("scenarios/tables.yaml", SCENARIO)
    cli("record")
    async with served() as client:
        live = [await call(client, tool, **arguments) for tool, arguments in NEW_QUESTIONS]
    tenant.stop()

    async with served("--replay", "cassettes/tables.json") as client:
        offline = [await call(client, tool, **arguments) for tool, arguments in NEW_QUESTIONS]
        misses = [await call(client, "count_wms_entities", entity_type=name) for name in ("Container", "Task")]
        timed = await call(
            client, "call_query_api", expression="Context.Locations.Count(x => x.LockedAt < DateTime.Now)"
        )
        masked = await call(client, "search_wms_data", entity_type="Customer", query="Harbour")

    assert list(map(answer, offline)) == list(map(answer, live))
    assert all("Worked out offline from the recorded rows of Locations" in each["warnings"][-1] for each in offline)
    for miss in misses:
        assert miss["error"]["code"] == "cassette_miss"
        assert "all the rows of Customers, Locations" in miss["error"]["message"]
        assert "Of Containers, Tasks it holds only" in miss["error"]["message"]
    assert "does not say when it was recorded" in timed["error"]["message"]
    assert "is masked" in masked["warnings"][0]


async def test_a_page_that_may_have_been_capped_is_not_a_whole_table(tenant, write, cli, workspace):
    def capped(connection):
        reply = connection.ask_tenant().json()
        reply["Table"]["Rows"] = reply["Table"]["Rows"][:50]
        connection.reply(200, reply)

    tenant.on("/QueryExecute", capped)
    write(
        "scenarios/capped.yaml",
        "title: Capped\nsteps:\n  - {call: query_wms_entities, args: {entity_type: Location, limit: 100}}\n",
    )
    cli("record")
    cassette = json.loads((path := workspace / "cassettes" / "capped.json").read_text())
    cassette["interactions"] = [each for each in cassette["interactions"] if ".Skip(" not in each["request"]["body"]]
    path.write_text(json.dumps(cassette))

    async with served("--replay", path) as client:
        result = await call(client, "count_wms_entities", entity_type="Location")

    assert "holds no table whole" in result["error"]["message"]


async def test_a_table_in_which_a_secret_was_redacted_is_warned_of(tenant, write, cli):
    tenant.data.entities["Customer"].rows[0]["Name"] = PASSWORD
    write("scenarios/one.yaml", "title: One\nsteps:\n  - {call: query_wms_entities, args: {entity_type: Customer}}\n")
    cli("record")
    async with served("--replay", "cassettes/one.json") as client:
        result = await call(client, "search_wms_data", entity_type="Customer", query="p@ss")
    assert result["items"] == []
    assert "Customers.Name is redacted" in result["warnings"][0]
