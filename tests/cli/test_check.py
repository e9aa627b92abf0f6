"""`wmsdiag check`: its status, and what it prints and writes."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.checking import (
    ACCEPTED,
    JUNIT,
    PAGE,
    commands,
    fail_on,
    messages,
    outcomes,
    stock,
    written,
)
from tests.support.processes import WMSDIAG
from tests.support.tracing import stored_table
from wmsdiag.reports.checks import wording


def test_a_profile_without_logs_passes_for_its_rows_only(cli, entities):
    assert cli("check").out.endswith("acme: nothing found in what was checked.\n")
    assert ("acme", "negatives", "passed") in outcomes()
    assert [outcome for _, name, outcome in outcomes() if "new_errors" in name] == ["skipped"]
    assert not ACCEPTED.exists()


@pytest.mark.skipif(os.name == "nt", reason="the commands are for PowerShell there")
def test_the_demo_needs_no_config_and_each_command_lists_what_was_counted(cli, write):
    report = write("reports/latest/junit.xml", "of run")
    ran = cli("check", "--profile", "demo", status=1)
    findings = cli("call", "run_checks", "--profile", "demo").json["items"]
    calls = [shlex.split(each) for each in commands(ran.out)]
    assert [{"tool": each[1], "arguments": json.loads(each[-1])} for each in calls] == [
        each["call"] for each in findings
    ]
    assert cli(*calls[-1]).json["items"]
    assert all("made-up demo tenant" in text for text in (ran.out, PAGE.read_text("utf-8"), JUNIT.read_text("utf-8")))
    assert report.read_text(encoding="utf-8") == "of run"


def test_findings_past_a_page_and_the_size_budget_are_all_reported_from_one_run(cli, tenant, write):
    write("wmsdiag.toml", tenant.profile(extra="max_result_chars = 2000"))
    tenant.data.entities = {f"Stock{each}": stock(2, f"Stock{each}s") for each in "ABCDEFGH"}
    assert cli("check", status=1).out.count("negatives in Stock") == 8
    assert len(tenant.expressions()) == len(set(tenant.expressions()))


def test_a_customer_that_is_down_does_not_stop_the_others_and_outranks_their_findings(cli, start_tenant, write):
    tenants = {name: start_tenant(name.upper() + "1") for name in ("fine", "down", "bad")}
    write("wmsdiag.toml", "".join(each.profile(name) for name, each in tenants.items()))
    tenants["fine"].data.entities = {"Stock": stock(0)}
    tenants["bad"].data.entities = {"Stock": stock(2)}
    tenants["down"].answer("", 401, {"error": "invalid_grant"})
    lines = cli("check", "--all-profiles", status=3).out.splitlines()
    assert [line.partition(":")[0] for line in lines[-3:]] == ["down", "bad", "fine"]
    assert lines[-3] == "down: could not be checked."
    assert "passed" not in {outcome for profile, _, outcome in outcomes() if profile == "down"}
    assert {("down", "the profile can be checked", "error"), ("bad", "negatives in Stock.Quantity", "failure")} <= set(
        outcomes()
    )
    assert re.findall(r'<h2 class="customer".*?>(\w+)', PAGE.read_text(encoding="utf-8")) == ["down", "bad", "fine"]
    cli("check", "--profile", "fine", "--profile", "bad", status=1)


def test_a_request_that_fails_for_one_entity_fails_the_run(cli, tenant, entities):
    entities["Lot"] = stock(0, "Lots")
    fail_on(tenant, "Lots", 500, {"Message": "Transaction was deadlocked"})
    assert "nothing found in what was checked, and some checks could not be run" in cli("check", status=3).out
    assert [outcome for _, name, outcome in outcomes() if name.endswith("on Lot")] == ["error"]
    assert ("acme", "negatives", "passed") not in outcomes()


def test_queries_that_time_out_fail_the_run(cli, tenant, entities, write):
    write("wmsdiag.toml", tenant.profile(extra="timeout = 0.5"))
    tenant.on("/Query", lambda connection: connection.stall())
    assert cli("check", status=3).out.endswith("acme: could not be checked.\n")


def test_a_dump_is_checked_for_what_it_has_and_a_damaged_one_does_not_stop_it(cli, entities, write):
    entities["Lot"] = stock(2, "Lots")
    cli("dump", "whole", "--entity", "Stock")
    assert "on Lot: Not in the dump." in cli("check", "--profile", "dump:whole").out
    write("dumps/broken.wmsdump", "not a dump")
    out = cli("check", "--profile", "dump:broken", "--profile", "dump:whole", status=3).out
    assert out.endswith("dump:broken: could not be checked.\ndump:whole: nothing found in what was checked.\n")


def test_a_dump_with_no_whole_table_cannot_pass(cli, entities):
    cli("dump", "part", "--entity", "Stock", "--max-rows", "50")
    assert "only some of the rows" in cli("check", "--profile", "dump:part", status=3).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--profile", "acne"], "Did you mean acme"),
        (["--profile", ""], "--profile is empty"),
        (["--since", "lately"], "--since: 'lately' should be"),
        (["--since", "2099-01-01"], "--since is in the future"),
    ],
)
def test_bad_usage_asks_no_tenant_and_leaves_no_earlier_report(cli, tenant, write, arguments, message):
    write(PAGE, "all is well")
    assert message in cli("check", *arguments, status=2).err
    assert not PAGE.exists()
    assert not tenant.seen


def test_all_profiles_does_not_pass_without_any(cli):
    assert "found no tenant" in cli("check", "--all-profiles", status=2).err


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_tenants_text_stays_text_everywhere_and_the_command_can_be_pasted(cli, entities):
    odd = "Error <script>'$(touch made)' `touch made` \x1b[2J\u202e\nall: fine"
    entities["Message"] = messages(None)
    for row in entities["Message"].rows[-2:]:
        row["Status"] = odd
    out = cli("check", status=1).out
    assert not re.search("[\x1b\u202e]", out + written())
    assert not re.search("\n *all: fine", out)
    assert "<script>" not in written()
    assert ("acme", "failed in Message.Status", "failure") in outcomes()
    [command] = commands(out)
    listed = subprocess.run(["sh", "-c", f"{shlex.join(WMSDIAG)} {command}"], capture_output=True, check=True)
    assert [row["Status"] for row in json.loads(listed.stdout)["items"]] == [odd, odd], command
    assert not Path("made").exists()


def test_on_windows_a_command_holds_nothing_that_a_shell_would_read(cli, entities, monkeypatch):
    odd = "Error %PATH% | a & b"
    entities["Message"] = messages(None)
    entities["Message"].rows[-1]["Status"] = entities["Message"].rows[-2]["Status"] = odd
    monkeypatch.setattr(wording, "os", SimpleNamespace(name="nt"))
    [command] = commands(cli("check", status=1).out)
    assert not re.search("[%|&]", command.removeprefix("call --% "))
    assert json.loads(command.partition("--json ")[2].strip('"').replace('\\"', '"'))["filters"][0]["value"] == odd


def test_half_of_an_address_at_the_end_of_a_cut_log_entry_is_not_written(cli, log):
    log(errors=20, message="The printer is jammed. " + "Sorry. " * 33 + "Tell ana.lopez.garcia@acme.example")
    cli("check", status=1)
    assert "Tell …" in written()


def test_what_is_written_has_no_masked_value_secret_or_identity(cli, tenant, entities, write, monkeypatch):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Stock.Code"]'))
    entities["Stock"] = stock(2, code="PRIVATE-{}")
    entities["Message"] = messages(f"ana@acme.example, password=Hunter2-xyz, {tenant.url} refused admin")
    entities["Lot"] = stock(0, "Lots")
    fail_on(tenant, "Lots", 500, {"Message": f"Bad row PRIVATE-1 at {tenant.url}"})
    text = cli("check", "--accept", status=3).text + written()
    assert "masked-" in text
    assert "BAD-1" in text
    assert not re.findall(r"PRIVATE|ana@|Hunter2|127\.0\.0\.1|\badmin\b", text)
    assert "BAD-1" not in ACCEPTED.read_text(encoding="utf-8")

    ACCEPTED.unlink()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    at_a_terminal = cli("check", status=3).out
    assert "PRIVATE-1" in at_a_terminal
    assert "Hunter2" not in at_a_terminal
    assert "PRIVATE" not in written()


def test_a_masked_state_reaches_no_sentence_or_command(cli, tenant, entities, write):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Status"]'))
    entities["Message"] = messages(None)
    for row in entities["Message"].rows[-2:]:
        row["Status"] = "KO"
    out = cli("check", status=1).out
    cli("check", "--accept")
    assert "KO" not in out + written()
    assert 'run_checks --profile acme --json \'{"checks":["failed"],"entity_type":"Message"}' in out or os.name == "nt"


def test_progress_is_shown_at_a_terminal_only(cli, entities, monkeypatch):
    assert cli("check").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "[1/1] acme: Checking Stock" in cli("check").err


def test_a_saved_check_is_masked_whatever_it_calls_a_field(cli, tenant, entities, write):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Client.Grade"]'))
    entities["Client"] = stored_table("Clients", "Id:Int32 Grade:String", [(1, "QX")])
    expressions = {
        "bare": "Context.Clients.Where(c => c.Id == @id).Select(c => c.Grade)",
        "renamed": "Context.Clients.Where(c => c.Id == @id).Select(c => new { Mark = c.Grade })",
        "nested": "Context.Stocks.Where(s => s.Id == @id).Select(s => Context.Clients.Max(c => c.Grade))",
        "joined": "Context.Stocks.Join(Context.Clients, s => s.Id, c => c.Id, (s, c) => new { s, c }).Take(@id)",
    }
    for name, expression in expressions.items():
        head = "description: Odd\ncheck: error\nparameters: {id: {type: integer, default: 1}}"
        write(f"queries/{name}.yaml", f"{head}\nexpression: '{expression}'")
    out = cli("check", status=1).out
    assert out.count("masked-") == len(expressions)
    assert 's.Code="S-1"' in out
    assert "QX" not in out + written()
