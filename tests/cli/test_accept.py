"""`wmsdiag check --accept`, and its file."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checking import ACCEPTED, JUNIT, accepted, fail_on, messages, outcomes, stock, written
from tests.support.tracing import stored_table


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


def test_a_trouble_that_spreads_until_it_is_the_rule_has_grown_and_is_not_gone(cli, entities):
    def lines(lost):
        rows = [(number, 5000 + number if number < lost else number) for number in range(400)]
        return stored_table("Lines", "Id:Int32 StockId:Int32", rows)

    entities |= {"Stock": stock(3), "Line": lines(2)}
    cli("check", "--accept")
    entities |= {"Stock": stock(200), "Line": lines(300)}
    out = cli("check", status=1).out
    assert "negatives in Stock.Quantity: 200 rows" in out
    assert "orphans in Line.StockId: 300 rows" in out
    assert out.count("It has grown from") == 2
    assert "No longer found" not in out
    cli("check", "--accept")
    assert accepted() == {"Stock.Quantity": 200, "Line.StockId": 300}


def test_accepted_rows_that_cannot_be_counted_are_not_gone(cli, entities):
    entities["Stock"] = stock(3)
    cli("check", "--accept")
    entities["Stock"] = stored_table("Stocks", "Id:Int32", [(1,)])
    assert "delete its accepted entry" in cli("check", "--accept", status=3).out
    assert accepted() == {"Stock.Quantity": 3}


def test_no_id_tells_one_masked_state_from_another_and_a_further_one_is_new(cli, tenant, entities, write):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Status"]'))
    entities["Message"] = messages(None, failed=3)
    rows = entities["Message"].rows
    cli("check", "--accept")
    before = ACCEPTED.read_bytes()
    ACCEPTED.unlink()
    for row in rows[-3:]:
        row["Status"] = "Failed"
    cli("check", "--accept")
    assert ACCEPTED.read_bytes() == before
    rows[0]["Status"] = "Error"
    assert cli("check", status=1).out.endswith("acme: 1 error.\n")


def test_no_id_tells_one_masked_value_in_a_log_from_another(cli, tenant, log, write):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]\nlog_timezone = "UTC"\nmask = ["Carrier"]'))
    log(errors=20, message="No unreadable label for Carrier=Swift")
    cli("check", "--accept")
    assert "group" not in JUNIT.read_text(encoding="utf-8")
    log(errors=20, message="No unreadable label for Carrier=Eagle")
    cli("check")
    log(errors=20, message="No free dock for Carrier=Eagle")
    cli("check", status=1)
