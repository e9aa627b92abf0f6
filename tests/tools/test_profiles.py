import asyncio
import json
import threading

import pytest


@pytest.fixture
def globex(tenant, start_tenant, write):
    (other := start_tenant("GLOBEX")).data.entities["Alias"].table_name = "Barcodes2"
    write("wmsdiag.toml", tenant.profile() + other.profile("globex"))
    return other


def table_of_alias(tools, **arguments):
    result = tools.ok("get_entity_metadata", entity_type="Alias", **arguments)
    return result["profile"], result["table_name"]


def test_a_call_can_name_its_profile_without_switching(globex, open_tools):
    tools = open_tools()
    assert table_of_alias(tools, profile="globex") == ("globex", "Barcodes2")
    assert table_of_alias(tools) == ("acme", "Alias")


def test_a_switch_starts_with_fresh_caches_and_a_new_token(tenant, globex, open_tools):
    tools = open_tools()
    for name in ("acme", "globex", "acme"):
        assert tools.ok("switch_wms_profile", profile=name)["profile"] == name
        assert table_of_alias(tools)[0] == name
    assert (tenant.data.logins, len(tenant.requests("Metadata"))) == (2, 2)


def test_a_call_in_flight_keeps_its_tenant_and_fills_no_other_cache(tenant, globex, open_tools):
    tools, arrived, go_on = open_tools(), threading.Event(), threading.Event()

    def hold(connection):
        arrived.set()
        go_on.wait()
        connection.pass_on()

    async def switch_meanwhile():
        slow = asyncio.create_task(tools.call("count_wms_entities", {"entity_type": "Alias"}))
        await asyncio.to_thread(arrived.wait)
        await tools.call("switch_wms_profile", {"profile": "globex"})
        go_on.set()
        return await slow

    tenant.on("Metadata", hold)
    slow = tools.run(switch_meanwhile())
    assert (slow["profile"], slow["table_name"], globex.seen) == ("acme", "Alias", [])
    assert table_of_alias(tools) == ("globex", "Barcodes2")


def test_with_no_active_profile_a_call_must_name_one(globex, open_tools):
    assert "one of: acme, globex" in open_tools(None).error("get_entity_metadata")["message"]


def test_profiles_are_listed_without_secrets(tenant, acme):
    listed = acme.ok("list_wms_profiles")
    assert [(item["name"], item["active"]) for item in listed["items"]] == [("acme", True), ("demo", False)]
    shown = json.dumps([listed, acme.ok("get_current_wms_profile")])
    assert [text for text in ("password", "secret", "s3cret", "TEST_") if text in shown] == []


def test_results_and_errors_of_the_demo_tenant_say_that_it_is_made_up(demo):
    for arguments in ({"entity_type": "Alias"}, {"entity_type": "Nope"}, {"bad": 1}):
        assert "made-up" in demo.run(demo.call("count_wms_entities", arguments))["warnings"][-1]
