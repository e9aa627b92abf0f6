"""`wmsdiag check`: its status, what it prints and writes, and --accept."""

import json
import os
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.processes import WMSDIAG
from tests.support.tracing import stored_table
from wmsdiag.reports.checks import wording

ACCEPTED = Path("accepted-findings.yaml")
PAGE = Path("reports/latest/check.html")
JUNIT = Path("reports/latest/check-junit.xml")


def stock(negatives, table="Stocks", code="S-{}"):
    rows = [(number, code.format(number), -7 if number < negatives else 5 + number % 9) for number in range(400)]
    return stored_table(table, "Id:Int32 Code:String Quantity:Int32", rows)


def messages(error, failed=2):
    rows = [(number, f"M-{number}", "Processed", None) for number in range(200)]
    rows += [(900 + number, f"BAD-{number}", "Error", error) for number in range(failed)]
    return stored_table("Messages", "Id:Int32 Code:String Status:String ErrorMessage:String", rows)


@pytest.fixture
def entities(tenant):
    """The entities of `acme`, which start as one healthy table."""
    tenant.data.entities = {"Stock": stock(0)}
    return tenant.data.entities


def fail_on(tenant, table, status, body):
    def rule(connection):
        if f"Context.{table}".encode() in connection.seen.body:
            return connection.reply(status, body)
        return connection.pass_on()

    tenant.on("/Query", rule)


def outcomes():
    """Returns each JUnit case as its profile, its name without an id, and its outcome."""
    found = []
    for case in ElementTree.parse(JUNIT).iter("testcase"):
        tags = [each.tag for each in case if each.tag != "system-out"] or ["passed"]
        found.append((case.get("classname"), re.sub(r" \(.*\)$", "", case.get("name")), *tags))
    return found


def commands(text):
    return re.findall(r"wmsdiag (call .*)", text)


def accepted(profile="acme"):
    findings = yaml.safe_load(ACCEPTED.read_text(encoding="utf-8"))["profiles"].get(profile, {}).get("findings", {})
    return {each["about"]: each["count"] for each in findings.values()}


def written():
    return "\n".join(path.read_text(encoding="utf-8") for path in (PAGE, JUNIT, ACCEPTED) if path.exists())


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


def test_an_accepted_finding_is_listed_apart_until_it_grows(cli, entities):
    entities["Stock"] = stock(3)
    assert "1 finding accepted" in cli("check", "--accept").err
    assert accepted() == {"Stock.Quantity": 3}
    ACCEPTED.write_text(ACCEPTED.read_text(encoding="utf-8") + "        note: Counted on Friday.\n", encoding="utf-8")
    before = ACCEPTED.read_bytes()
    entities["Stock"] = stock(2)
    assert re.search(r"Accepted:\n  negatives in Stock.Quantity: 2 rows. Accepted at 3 .* Friday", cli("check").out)
    assert ("acme", "negatives in Stock.Quantity", "skipped") in outcomes()
    entities["Stock"] = stock(4)
    assert "It has grown from 3" in cli("check", status=1).out
    assert ACCEPTED.read_bytes() == before
    cli("check", "--accept")
    assert accepted() == {"Stock.Quantity": 4}
    assert "Counted on Friday." in cli("check").out
    entities["Stock"] = stock(1)
    cli("check", "--accept")
    assert accepted() == {"Stock.Quantity": 1}


def test_rows_that_have_been_stuck_a_day_longer_have_not_grown(cli, tenant):
    table = tenant.data.entities["ErpMessage"]
    tenant.data.entities = {"ErpMessage": table}
    cli("check", "--accept")
    for row in table.rows:
        if row["Status"] == "Processing":
            row["CreatedAt"] -= timedelta(days=1)
    assert "stuck in ErpMessage.Status: 3 rows. Accepted at 3" in cli("check").out


def test_a_finding_that_was_gone_is_reported_when_it_returns_however_small(cli, entities):
    entities["Stock"] = stock(3)
    cli("check", "--accept")
    entities["Stock"] = stock(0)
    assert "No longer found:\n  negatives-" in cli("check").out
    entities["Stock"] = stock(1)
    for _ in range(2):
        assert "was gone, and is back" in cli("check", status=1).out
    cli("check", "--accept")
    cli("check")
    entities["Stock"] = stock(0)
    cli("check", "--accept")
    assert accepted() == {}


@pytest.fixture
def log(tenant, entities, write):
    """Writes a log of two days, whose last hour has some new errors and a query of some duration."""
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]\nlog_timezone = "UTC"'))

    def log(errors, milliseconds=80, queries=20, message="The printer of ana@acme.example is jammed"):
        now = datetime.now(UTC)
        entries = [(minutes, "INFO", f"Query GetStock took {78 + minutes % 7} ms") for minutes in range(61, 2880, 5)]
        entries += [(each * 59 / queries, "INFO", f"Query GetStock took {milliseconds} ms") for each in range(queries)]
        entries += [(each * 59 / errors, "ERROR", message) for each in range(errors)]
        lines = []
        for minutes, level, message in sorted(entries, reverse=True):
            lines.append(f"{now - timedelta(minutes=minutes):%Y-%m-%d %H:%M:%S} {level} {message}\n")
        write("logs/wms.log", "".join(lines))

    return log


def test_an_accepted_log_error_is_quiet_until_its_count_doubles(cli, log):
    log(errors=20)
    cli("check", "--accept")
    assert [count for about, count in accepted().items() if "is jammed" in about] == [20]
    assert "ana@" not in written()
    before = ACCEPTED.read_bytes()
    for errors in (39, 12):
        log(errors)
        cli("check", "--accept")
    assert ACCEPTED.read_bytes() == before
    log(errors=0)
    assert "No longer found" not in cli("check", "--since", "2h").out
    log(errors=40)
    assert "It has grown from 20" in cli("check", status=1).out


def test_a_log_error_that_went_is_reported_when_it_returns_though_another_log_is_too_short_to_check(cli, log, write):
    log(errors=20)
    write("logs/other.log", f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} INFO Started\n")
    assert "on other.log" in cli("check", "--accept").out
    log(errors=0)
    assert "No longer found" in cli("check").out
    log(errors=15)
    assert "was gone, and is back" in cli("check", status=1).out


def test_an_accepted_slowdown_is_quiet_in_heavier_traffic_until_its_duration_doubles(cli, log):
    log(errors=0, milliseconds=2000)
    cli("check", "--accept", "--since", "1h")
    log(errors=0, milliseconds=2500, queries=90)
    cli("check", "--since", "1h")
    log(errors=0, milliseconds=5000)
    assert "It has grown from a duration of 2,000" in cli("check", "--since", "1h", status=1).out


@pytest.mark.parametrize("folders", ['["gone"]', '["logs", "gone"]'])
def test_a_log_folder_that_cannot_be_read_fails_the_run_and_mends_nothing(cli, tenant, log, write, folders):
    log(errors=20)
    cli("check", "--accept")
    log(errors=0)
    write("wmsdiag.toml", tenant.profile(extra=f'log_dirs = {folders}\nlog_timezone = "UTC"'))
    assert "could not be read" in cli("check", "--accept", status=3).out
    assert list(accepted().values()) == [20]


def test_a_warning_that_was_accepted_is_reported_when_it_becomes_an_error(cli, entities, write):
    query = "description: Short\nexpression: Context.Stocks.Where(s => s.Id < 2)\ncheck: "
    write("queries/short.yaml", query + "warning")
    cli("check", "--accept")
    write("queries/short.yaml", query + "error")
    assert "accepted as a warning" in cli("check", status=1).out


def test_accepting_loses_nothing_that_could_not_be_looked_at(cli, tenant, entities):
    entities |= {"Stock": stock(3), "Lot": stock(2, "Lots"), "Bin": stock(1, "Bins")}
    cli("check", "--accept")
    entities |= {"Stock": stock(4), "Bin": stock(0, "Bins")}
    fail_on(tenant, "Lots", 500, {"Message": "Transaction was deadlocked"})
    cli("check", "--accept", status=3)
    assert accepted() == {"Stock.Quantity": 4, "Lot.Quantity": 2}
    before = ACCEPTED.read_bytes()
    tenant.rules.clear()
    tenant.answer("", 401, {"error": "invalid_grant"})
    cli("check", "--accept", status=3)
    assert ACCEPTED.read_bytes() == before
    tenant.rules.clear()
    cli("check")


def test_an_entity_that_is_always_refused_fails_no_run_once_accepted_but_stays_unchecked(cli, tenant, entities):
    entities["Lot"] = stock(0, "Lots")
    fail_on(tenant, "Lots", 403, {"Message": "Forbidden"})
    assert "After --accept they fail no run" in cli("check", status=3).out
    cli("check", "--accept")
    assert "on Lot: Always refused" in cli("check").out
    assert [outcome for _, name, outcome in outcomes() if name.endswith("on Lot")] == ["skipped"]
    tenant.rules.clear()
    fail_on(tenant, "Lots", 500, {"Message": "Transaction was deadlocked"})
    cli("check", status=3)


def test_what_one_tenant_has_accepted_is_neither_applied_to_another_nor_lost(cli, tenant, start_tenant, write):
    other = start_tenant("OTHER1")
    tenant.data.entities = other.data.entities = {"Stock": stock(3)}
    cli("check", "--accept")
    write("wmsdiag.toml", other.profile("acme") + other.profile("other"))
    cli("check", "--profile", "other", status=1)
    assert "is of another tenant" in cli("check", "--all-profiles", "--accept", status=1).out
    assert accepted("other") == {"Stock.Quantity": 3}
    write("wmsdiag.toml", tenant.profile())
    cli("check")


ENTRY = "format_version: 1\nprofiles:\n  acme:\n    findings:\n      stuck-1a2b3c4d:\n        about: Task.Status\n"
ENTRY += "        severity: error\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "should have the keys format_version and profiles"),
        ("format_version: 2\n", "has format version 2, and this wmsdiag reads up to 1"),
        ("format_version: one\n", ":1: its format version is 'one'"),
        (ENTRY + "        cuont: 3\n", ":8: profiles.acme.findings.stuck-1a2b3c4d: Unknown key 'cuont'. Did you mean"),
        (ENTRY + "        count: many\n", ":8: profiles.acme.findings.stuck-1a2b3c4d.count: should be a valid integer"),
        (ENTRY + "        count: 3\n        accepted: 24/08/2026\n", "should be a day, such as 2026-08-24"),
        (ENTRY.replace("-1a2b3c4d", "") + "        count: 3\n        accepted: 2026-08-24\n", "is not the id of a"),
        (ENTRY + "<<<<<<< HEAD\n        count: 3\n=======\n", "is not valid YAML"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone_before_any_tenant_is_asked(cli, tenant, write, text, message):
    write(ACCEPTED, text)
    error = cli("check", "--accept", status=2).err
    assert ACCEPTED.name in error
    assert message in error
    assert ACCEPTED.read_text(encoding="utf-8") == text
    assert not tenant.seen


def test_deleting_a_profiles_last_entry_by_hand_reports_it_again(cli, entities):
    entities["Stock"] = stock(3)
    cli("check", "--accept")
    ACCEPTED.write_text(ACCEPTED.read_text(encoding="utf-8").partition("      negatives-")[0], encoding="utf-8")
    cli("check", status=1)
