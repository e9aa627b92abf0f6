import asyncio
import json
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import faulty_wmsdiag
from tests.support.processes import call, served

pytestmark = pytest.mark.anyio

LOCKED = {"entity_type": "Location", "filters": [{"field": "Code", "value": "A-03-02"}]}


async def test_an_incident_becomes_a_regression_test(tenant, workspace, cli, wmsdiag):
    faulty = [sys.executable, faulty_wmsdiag.__file__]
    async with served(command=faulty) as client:
        await call(client, "query_wms_entities", **LOCKED)
        await call(client, "search_workflows")
        wrong = await call(client, "count_wms_entities", **LOCKED)
        await call(client, "get_entity_metadata")
        expect = {"result": {"total": 1}}
        paths = await call(client, "report_anomaly", call_id=wrong["call_id"], summary="Filters ignored", expect=expect)
    assert wrong["total"] > 1
    scenario, cassette, report = (Path(paths[kind]) for kind in ("scenario", "cassette", "report"))
    assert f"actual:   {wrong['total']}" in report.read_text(encoding="utf-8")
    assert "Workflow/Get" not in cassette.read_text(encoding="utf-8")
    assert not (workspace / "scenarios/__snapshots__").exists()

    # It reproduces while the tenant answers nothing.
    tenant.on("", lambda connection: connection.reset())
    tenant.seen.clear()
    assert "0 failed, 1 known to fail" in wmsdiag("run", command=faulty)
    # Without the fault the request is another, and only that is fetched, after a check of the old one.
    assert "cassette_miss" in cli("run", status=1).text
    assert tenant.seen == []
    tenant.rules.clear()
    assert "This known failure now passes" in cli("record", "--missing", status=1).text
    assert [seen.path.rpartition("/")[2] for seen in tenant.seen] == ["token", *["QueryScalarExecute"] * 2]

    tenant.stop()
    scenario.write_text(scenario.read_text(encoding="utf-8").replace("known_failure: true", ""), encoding="utf-8")
    cli("run", "--update")
    assert "1 passed, 0 failed" in cli("run").text
    assert "0 passed, 1 failed" in wmsdiag("run", command=faulty, status=1)


async def test_a_report_holds_pseudonyms_for_masked_data(tenant, write, workspace, cli):
    tenant.data.entities["Customer"].rows[0] |= {"Name": "Bélair SA", "Address": "12 Secret Street"}
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Name", "Address"]'))
    async with served() as client:
        found = await call(
            client, "query_wms_entities", entity_type="Customer", filters={"field": "Name", "value": "Bélair SA"}
        )
        expect = {"result": {"count": 2}, "contains": "12 Secret Street"}
        reported = await call(
            client, "report_anomaly", call_id=found["call_id"], summary="Bélair SA is twice", expect=expect
        )
    assert found["items"][0]["Name"] == "Bélair SA"
    assert "business data" in reported["warnings"][0]
    stored = "".join(str(path) + path.read_text(encoding="utf-8") for path in workspace.glob("*/**/*.*"))
    assert [text for text in ("lair", "Secret Street") if text in stored] == []
    assert "1 known to fail" in cli("run").text


async def test_errors_and_calls_without_an_expect_can_be_reported(workspace, cli):
    async with served("--profile", "demo") as client:
        for tool, arguments in (("search_logs", {"query": "SO-1042"}), ("get_entity_schema", {"entity_type": "Item"})):
            answer = await call(client, tool, **arguments)
            assert "error" not in await call(client, "report_anomaly", call_id=answer["call_id"], summary="Odd")
    assert sorted(path.stem[11:] for path in workspace.glob("scenarios/anomalies/*")) == ["odd", "odd-2"]
    assert "0 failed, 2 known to fail" in cli("run").text


async def test_a_report_that_could_not_be_a_test_is_refused(workspace):
    async def refusal(call_id, **expect):
        return (await call(client, "report_anomaly", call_id=call_id, summary="Odd", expect=expect))["error"]["message"]

    async with served("--profile", "demo") as client:
        ids = [(await call(client, "list_ad_types", limit=1))["call_id"] for _ in range(201)]
        assert "is remembered: this server keeps up to 200" in await refusal(ids[0])
        assert "already meets this expect" in await refusal(ids[1], result={"count": 1})
        assert "Did you mean contains" in await refusal(ids[1], contain="a")
    assert list(workspace.iterdir()) == []


async def test_a_call_that_went_on_with_the_last_good_metadata_reproduces(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra="cache_ttl = 0"))
    async with served() as client:
        await call(client, "count_wms_entities", **LOCKED)
        tenant.answer("Metadata", 500)
        answer = await call(client, "count_wms_entities", **LOCKED)
        expect = {"result": {"totl": 2}}
        reported = await call(client, "report_anomaly", call_id=answer["call_id"], summary="Odd", expect=expect)
    assert "Did you mean total?" in reported["warnings"][0]
    assert "0 failed, 1 known to fail" in cli("run").text


async def test_servers_that_report_the_same_summary_at_once_get_their_own_paths(workspace, cli):
    async def report(client):
        answer = await call(client, "list_ad_types")
        return (await call(client, "report_anomaly", call_id=answer["call_id"], summary="Odd"))["report"]

    async with served("--profile", "demo") as one, served("--profile", "demo") as other:
        first = Path(await report(one))
        # A server has reserved the next name, and has yet to write the rest.
        (reserved := first.with_stem(f"{first.stem}-2")).touch()
        paths = await asyncio.gather(*(report(client) for client in (one, other) * 5))
    assert (len({str(first), *paths}), reserved.read_bytes()) == (11, b"")
    assert "11 known to fail" in cli("run").text


async def test_a_tenants_escapes_and_direction_overrides_are_spelt_out(tenant, workspace, cli):
    hostile = "a\x1b[2Jb\x9b31mc\u202ed\u2066e"
    tenant.answer("QueryScalar", 500, {"Message": hostile})
    async with served() as client:
        failed = await call(client, "count_wms_entities", entity_type="Alias")
        await call(client, "report_anomaly", call_id=failed["call_id"], summary=hostile)
    printed = cli("call", "count_wms_entities", "entity_type=Alias", status=1).text
    assert json.loads(printed)["error"]["message"].startswith(hostile)
    written = [path.read_text(encoding="utf-8") for path in workspace.glob("*/**/*.*")]
    assert [text for text in (printed, *written) if not text.replace("\n", "").isprintable()] == []


async def test_a_call_on_more_replies_than_are_kept_is_neither_reported_nor_recorded(tenant, workspace):
    def large_workflows(connection):
        numbers = range(9)[connection.seen.json[3] :][:1]
        workflows = [{"id": f"id-{each}", "name": f"Flow{each}", "script": "x" * 8_000_000} for each in numbers]
        connection.reply(200, {"entities": workflows})

    tenant.on("Workflow/GetByApplication", large_workflows)
    async with served("--record") as client:
        result = await call(client, "search_workflows")
        refused = await call(client, "report_anomaly", call_id=result["call_id"], summary="Too many")
    assert (result["total"], result["warnings"]) == (
        9,
        ["This call is not recorded, because its replies are too large."],
    )
    assert "capture_incident" in refused["error"]["message"]
    assert not (workspace / "cassettes").exists()


def test_a_shell_reports_a_call_with_its_symptom(cli, workspace):
    arguments = ["count_wms_entities", "entity_type=Alias", "--profile", "demo"]
    total = cli("call", *arguments).json["total"]
    paths = cli("call", *arguments, "--report", "Too many", "--expect", '{"result": {"total": 1}}').json
    (step,) = yaml.safe_load(Path(paths["scenario"]).read_text(encoding="utf-8"))["steps"]
    assert (step["symptom"], step["expect"]) == ({"result": {"total": total}}, {"result": {"total": 1}})
    assert "1 known to fail" in cli("run").out


def test_a_reported_error_is_known_by_its_code_and_cause(cli, workspace):
    paths = cli("call", "get_entity_schema", "entity_type=Pallet", "--profile", "demo", "--report", "It exists").json
    (step,) = yaml.safe_load(Path(paths["scenario"]).read_text(encoding="utf-8"))["steps"]
    assert step["symptom"]["error"] == "unknown_entity"
    assert "Pallet" in step["symptom"]["contains"][0]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--expect", "{}"], "--expect goes with --report"),
        (["--report", " "], "--report needs a summary"),
        (["--report", "Odd", "--expect", "[1]"], "--expect must be an object"),
        (["--report", "Odd", "--expect", '{"contain": "a"}'], "Did you mean contains"),
    ],
)
def test_a_bad_report_from_a_shell_is_refused_before_the_call(tenant, cli, options, complaint):
    assert complaint in cli("call", "get_entity_metadata", *options, status=2).err
    assert tenant.seen == []
