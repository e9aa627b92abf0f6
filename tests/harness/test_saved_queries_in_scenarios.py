"""Saved queries are recorded, masked and replayed like the built-in tools."""

import json
import sys
from datetime import datetime
from decimal import Decimal
from uuid import UUID

import pytest

from tests.support.processes import call, served
from tests.support.tracing import stored_table

BY_STATUS = """
    description: Tasks in one state
    parameters:
      status: {type: string, default: Pending}
      other: {type: datetime, default: 9000d}
    expression: Context.Tasks.Where(x => x.Status != @status && x.CreatedAt > @other)
"""
OWNER = UUID("aaaaaaaa-1111-4222-8333-bbbbbbbbbbbb")
PEOPLE = [
    (1, "Ann Quist", "ann@shop.example", Decimal("4321.75"), datetime(1981, 3, 17), OWNER),
    (2, "Bob Ustra", "bob@shop.example", Decimal("1111.25"), datetime(1990, 1, 2), UUID(int=2)),
]


@pytest.fixture
def recorded(cli, write):
    write("queries/by_status.yaml", BY_STATUS)
    write("scenarios/mine.yaml", "steps: [{call: by_status, args: {limit: 2, other: 8000d}}]")
    cli("record", "--profile", "demo")


def test_a_scenario_replays_survives_faults_and_counts_towards_coverage(recorded, cli, write):
    write("queries/unused.yaml", "description: Tasks\nexpression: Context.Tasks")
    printed = cli("run", "--faults", "--coverage").text
    assert "1 passed" in printed
    assert "unused" in printed
    assert "by_status.status" in printed
    assert "by_status.limit" not in printed


@pytest.mark.parametrize(("old", "new"), [("!=", "=="), ("Pending", "Done")])
def test_a_scenario_fails_once_its_query_has_changed(recorded, cli, write, old, new):
    write("queries/by_status.yaml", BY_STATUS.replace(old, new))
    assert "The cassette has no answer" in " ".join(cli("run", status=1).text.split())


def test_a_scenario_fails_once_its_query_is_bad_or_gone(recorded, cli, write, workspace):
    write("queries/by_status.yaml", BY_STATUS.replace("expression:", "expresion:"))
    assert "Its saved query cannot be used. queries/by_status.yaml:5" in cli("run", status=2).text
    (workspace / "queries/by_status.yaml").unlink()
    assert "There is no tool 'by_status'" in cli("run", status=2).text


def test_a_recording_of_run_checks_fails_once_its_check_is_gone(cli, write):
    write("queries/by_status.yaml", BY_STATUS + "    check: warning")
    write("scenarios/mine.yaml", "steps: [{call: run_checks, args: {entity_type: Task}}]")
    cli("record", "--profile", "demo")
    write("queries/by_status.yaml", BY_STATUS)
    assert "The snapshot differs" in " ".join(cli("run", status=1).text.split())


def test_no_fault_in_a_reply_to_a_saved_check_is_silent(cli, write, replayed):
    write("queries/by_status.yaml", BY_STATUS + "    check: warning")
    write("scenarios/mine.yaml", "steps: [{call: run_checks, args: {checks: [by_status]}}]")
    cli("record", "--profile", "demo")
    assert replayed("mine")[0]["items"][0]["count"] > 3
    cli("run", "--faults")


def test_a_new_step_is_added_to_the_cassette(recorded, cli, write, replayed):
    steps = "[{call: by_status, args: {limit: 2, other: 8000d}}, {call: by_status, args: {status: Done, limit: 1}}]"
    write("scenarios/mine.yaml", f"steps: {steps}")
    cli("record", "--profile", "demo", "--missing")
    assert [each["count"] for each in replayed("mine")] == [2, 1]


@pytest.fixture
def people(tenant, write):
    columns = "Id:Int32 Nick:String Email:String Pay:Decimal Born:DateTime Badge:Guid"
    tenant.data.entities["Person"] = stored_table("People", columns, PEOPLE)
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Nick", "Pay", "Born", "Badge"]'))

    def save(condition, parameter, check=""):
        expression = f"Context.People.Where(x => {condition})"
        write("queries/who.yaml", f"description: Who\n{check}parameters:\n  v: {parameter}\nexpression: {expression}")

    return save


@pytest.mark.parametrize(
    ("condition", "parameter", "args", "hidden", "count"),
    [
        ("x.Nick == @v", "string", "{v: Ann Quist}", "quist", 1),
        ("x.Nick.ToLower().Contains(@v.ToLower())", "string", "{v: QUIST}", "quist", 1),
        ("@v == null || x.Email == @v", "string", "{v: zed quist}", "quist", 0),
        ("x.Nick == @v", "{type: string, default: Ann Quist}", "{}", "quist", 1),
        ('x.Nick == "Ann Quist" && x.Id == @v', "integer", "{v: 1}", "quist", 1),
        ("x.Pay == @v", "number", "{v: 4321.75}", "4321.75", 1),
        ("x.Pay == (@v ?? x.Pay)", "{type: number, default: null}", "{v: 4321.75}", "4321.75", 1),
        ("@v == null || x.Pay == @v", "{type: number, default: null}", "{v: 4321.75}", "4321.75", 1),
        ("!@v.HasValue || x.Born == @v.Value", "{type: date, default: null}", "{v: 1981-03-17}", "1981", 1),
        ("@v == null || x.Nick.Contains(@v.Trim())", "{type: string, default: null}", "{v: Quist}", "quist", 1),
        ("@v == 0 || x.Pay == @v", "{type: number, default: 0}", "{v: 4321.75}", "4321.75", 1),
        ("x.Born == @v", "date", "{v: 1981-03-17}", "1981", 1),
        ("x.Born < @v", "date", "{v: 100d}", "1981", 2),
        ("x.Badge == @v", "guid", f'{{v: "{{{str(OWNER).upper()}}}"}}', "aaaaaaaa", 1),
    ],
)
def test_masked_data_is_in_no_file_and_still_replays(
    people, cli, write, stored, replayed, condition, parameter, args, hidden, count
):
    people(condition, parameter)
    write("scenarios/who.yaml", f"steps:\n- call: who\n  args: {args}\n")
    cli("record")
    assert hidden not in stored().lower()
    cli("run", "--strict")
    assert replayed("who")[0]["count"] == count
    # The real value goes to the tenant again.
    cli("record", "--replace")
    assert replayed("who")[0]["count"] == count


@pytest.mark.parametrize(
    ("query", "parameter", "value", "hidden"),
    [
        ("Where(x => x.Nick != @v).Select(x => new { x.Id, Asked = @v })", "string", "Zed Quist", "quist"),
        ("Where(x => x.Nick != @v).Select(x => new { Asked = @v.ToUpper() + x.Id })", "string", "Qz", "qz"),
        ("Where(x => x.Email != @v).Select(x => new { x.Id, @v })", "string", "zed quist", "quist"),
        ("Where(x => x.Pay < @v).Select(x => new { x.Id, Asked = @v })", "number", "9876.25", "9876.25"),
        ("Where(x => x.Pay < @v || x.Id == @v).Select(x => @v)", "number", "9876.25", "9876.25"),
        ("Select(x => new { x.Id, Gap = x.Pay - @v })", "number", "9876.25", "9876.25"),
        ("OrderBy(x => x.Pay - @v).Select(x => new { x.Id, Asked = @v })", "number", "9876.25", "9876.25"),
        ("Where(x => x.Born > @v).Select(x => new { x.Id, Asked = @v })", "date", "1975-04-09", "1975"),
        ("Where(x => x.Badge != @v).Select(x => new { x.Id, Asked = @v })", "guid", "c" * 32, "cccccccc"),
    ],
)
def test_an_argument_for_a_masked_field_is_masked_wherever_the_query_uses_it(
    people, cli, write, stored, replayed, query, parameter, value, hidden
):
    write("queries/who.yaml", f"description: Who\nparameters: {{v: {parameter}}}\nexpression: Context.People.{query}")
    write("scenarios/who.yaml", f"steps: [{{call: who, args: {{v: {value}}}}}]")
    for options in ([], ["--replace"]):
        cli("record", *options)
        assert hidden not in stored().lower()
        assert replayed("who")[0]["count"] == 2


def test_a_number_that_a_written_expression_takes_from_a_masked_field_is_masked_and_sent_again(
    people, tenant, cli, write, stored, replayed
):
    expression = "Context.People.Select(x => new { Gap = x.Pay-9876.25m, Next = x.Id + 40 })"
    write("scenarios/who.yaml", f"steps: [{{call: call_query_api, args: {{expression: '{expression}'}}}}]")
    cli("record")
    cli("record", "--replace")
    assert "9876.25" not in stored()
    assert "9876.25" in tenant.requests("/Query")[-1].json["Expression"]
    assert [each["Next"] for each in replayed("who")[0]["items"]] == [41, 42]


def test_a_masked_default_that_has_changed_is_not_answered_with_the_old_one(people, cli, write, stored):
    people("x.Nick == @v", "{type: string, default: Ann Quist}", "check: error\n")
    write("scenarios/who.yaml", "steps: [{call: run_checks, args: {checks: [who]}, expect: {result: {total: 1}}}]")
    cli("record")
    cli("run")
    assert "Quist" not in stored()
    people("x.Nick == @v", "{type: string, default: Bob Ustra}", "check: error\n")
    assert "The cassette has no answer" in cli("run", status=1).text


@pytest.mark.parametrize("more", [[], ["limit=0"]])
def test_a_reported_call_becomes_a_masked_known_failure(people, cli, stored, more):
    people("x.Nick == @v", "string")
    cli("call", "who", "v=Ann Quist", *more, "--report", "Wrong rows", "--expect", '{"result": {"total": 2}}')
    assert "Quist" not in stored()
    assert "0 failed, 1 known to fail" in cli("run").text


@pytest.mark.anyio
async def test_a_fraction_from_a_client_is_masked_in_its_conversation(people, cli, stored):
    people("x.Pay == @v", "number")
    async with served("--record") as client:
        await call(client, "who", v=4321.75)
        await call(client, "query_wms_entities", entity_type="Person", filters=[{"field": "Pay", "value": 4321.75}])
    assert "4321.75" not in stored()
    assert "1 passed" in cli("run", "--strict").text


@pytest.mark.anyio
async def test_a_call_that_is_reported_after_its_parameter_was_renamed_is_still_masked(people, write, stored):
    people("x.Born == @v", "date")
    async with served() as client:
        answer = await call(client, "who", v="1981-03-17")
        write("queries/who.yaml", "description: All\nexpression: Context.People")
        await call(client, "report_anomaly", call_id=answer["call_id"], summary="Wrong rows")
    assert "Wrong rows" in stored()
    assert "1981-03-17" not in stored()


def test_a_call_that_fails_before_its_expression_is_sent_still_masks_its_arguments(people, tenant, cli, write, stored):
    expression = "Context.People.Where(x => x.Nick == @nick && x.Born > @born)"
    write("queries/who.yaml", f"description: Who\nparameters: {{nick: string, born: date}}\nexpression: {expression}")
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Nick"]\ntimezone = "Europe/Madrid"'))
    tenant.answer("/Query", 403)
    cli("call", "who", "nick=Zed Quist", "born=2h", "--report", "Refused")
    assert "auth_failed" in stored()
    assert "Quist" not in stored()


def test_a_call_is_imported_from_a_transcript_and_from_a_report(cli, write, workspace):
    write("queries/by_status.yaml", BY_STATUS)
    use = {"type": "tool_use", "id": "1", "name": "mcp__wms__by_status", "input": {"status": "Done"}}
    write("chat.jsonl", json.dumps({"type": "assistant", "message": {"content": [use]}}))
    assert "Wrote 1 step to" in cli("import", "chat.jsonl").text
    write("report.md", '## A1: No tasks\n\n`by_status({"status": "Done"})` returns 0 rows.\n')
    assert "not reproduced" in cli("import", "report.md", "--profile", "demo").text


def test_pytest_replays_it(recorded, wmsdiag):
    assert "1 snapshot passed" in wmsdiag("-q", "scenarios", command=[sys.executable, "-m", "pytest"])
