import json
import subprocess
import sys

import pytest

FIRST = {
    "anomalies/2026-12-25-a-customer-is-there-twice": "known failure",
    "command": "passed",
    "conversations/2026-12-25-165631-c542": "outdated",
    "filters": "outdated",
    "logs": "outdated",
    "paging": "passed",
}
SECOND = {
    "anomalies/2026-12-29-a-contact-is-missing": "known failure",
    "command": "passed",
    "configuration": "outdated",
    "conversations/2026-12-29-213823-35cd": "passed",
    "conversations/2026-12-29-213827-5cb2": "passed",
    "logs": "outdated",
    "on-a-dump": "passed",
    "queries": "passed",
    "shared acme": "passed",
    "shared globex": "passed",
}
THIRD = {"logs": "passed", "on-a-dump": "passed", "queries": "passed"}


@pytest.mark.parametrize(("release", "expected"), [("first", FIRST), ("second", SECOND), ("third", THIRD)])
def test_run_opens_it_whole_builds_its_journal_and_changes_no_file(request, statuses, contents, release, expected):
    workspace = request.getfixturevalue(release)
    before = contents()
    assert statuses() == expected
    assert list(workspace.glob(".wmsdiag/journals/*")) == []
    assert before.items() <= contents().items()


def test_pytest_skips_what_is_outdated_and_says_why(first):
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True, check=False)
    assert "3 passed, 2 skipped, 1 xfailed" in done.stdout, done.stdout
    assert "`wmsdiag record scenarios/logs.yaml --profile acme --missing`" in done.stdout


def test_its_config_still_loads(first, cli):
    profile = cli("call", "get_current_wms_profile").json
    assert (profile["name"], profile["url"], profile["writes"]) == ("acme", "https://wms.acme.example", "confirm")


def test_its_dump_still_answers(second, cli):
    assert cli("call", "count_wms_entities", "entity_type=Contact", "--profile", "dump:monday").json["total"] == 3


def test_it_passes_when_its_requests_were_worded_differently(first, statuses, edit):
    edit("cassettes/paging.json", "x => x.", "row => row.")
    assert statuses("paging") == {"paging": "passed"}


@pytest.mark.parametrize(
    ("release", "name", "old", "new"),
    [
        ("first", "paging", '"Products"', '"Product"'),
        ("first", "paging", '"string"', '"number"'),
        ("first", "paging", '"truncated": true', '"truncated": false'),
        ("first", "filters", "ne contient pas", "contient"),
        ("second", "queries", '"total": 1,', '"total": 2,'),
        ("second", "queries", '"Email": "', '"Email": "0'),
        ("third", "queries", '"value": 37.5', '"value": 37'),
        ("third", "queries", "Did you mean", "Try"),
        ("third", "logs", '"items[].line": "number"', '"items[].line": "string"'),
    ],
)
def test_a_snapshot_is_held_to_what_it_locked(request, cli, edit, release, name, old, new):
    request.getfixturevalue(release)
    edit(f"scenarios/__snapshots__/{name}.json", old, new)
    assert "The snapshot differs" in cli("run", name, status=1).out


def test_a_snapshot_that_locks_no_answers_says_so_until_an_update(first, cli):
    assert "locks no answers" in cli("run", "paging").out
    cli("run", "paging", "--update")
    assert b'"columns"' in (first / "scenarios/__snapshots__/paging.json").read_bytes()
    assert "locks no answers" not in cli("run", "paging").out


def test_digests_still_catch_a_changed_row_and_an_update_makes_them_readable(third, cli, edit):
    edit("cassettes/queries.json", "CT-24", "CT-99")
    assert "column Code differs" in cli("run", "queries", status=1).out
    cli("run", "queries", "--update")
    edit("cassettes/queries.json", "CT-17", "CT-98")
    assert 'Code was "CT-17" and is now "CT-98"' in cli("run", "queries", status=1).out


def test_an_update_writes_no_row_of_a_cassette_that_has_yet_to_be_upgraded(second, cli):
    snapshot = second / "scenarios/__snapshots__/queries.json"
    cli("run", "queries", "--update")
    assert (b"customer.example" in snapshot.read_bytes(), b"CT-2" in snapshot.read_bytes()) == (False, False)
    cli("upgrade")
    cli("run", "queries", "--update")
    assert (b"customer.example" in snapshot.read_bytes(), b"CT-2" in snapshot.read_bytes()) == (False, True)


def test_a_reply_that_was_stored_with_its_byte_order_mark_replays(first, statuses):
    path = first / "cassettes/paging.json"
    cassette = json.loads(path.read_bytes())
    for number, each in enumerate(cassette["interactions"]):
        each["response"]["body"]["string"] = "\ufeff" + each["response"]["body"]["string"]
        each["response"]["encoding"] = "utf-16-le" if number % 2 else "utf-8"
    path.write_text(json.dumps(cassette), encoding="utf-8")
    assert statuses("paging") == {"paging": "passed"}


def test_no_customer_is_asked_to_record_a_conversation(second, cli):
    assert "--per-profile" not in cli("run", "conversations").out


def test_a_conversation_that_was_recorded_for_a_customer_is_still_replayed(second, statuses, write):
    name = "conversations/2026-12-29-213823-35cd"
    for folder in ("cassettes", "scenarios/__snapshots__"):
        write(f"{folder}/__profiles__/acme/{name}.json", (second / folder / f"{name}.json").read_text(encoding="utf-8"))
    assert statuses() == SECOND | {f"{name} acme": "passed"}
