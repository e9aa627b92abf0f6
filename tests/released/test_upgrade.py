import json
import sys

import pytest

from tests.released.test_workspace import FIRST, SECOND, THIRD
from wmsdiag.base import formats

PLANTED = (b"made-up-", b"@customer.example", b"+34 600", b"Made Up Payee")


def every_file(workspace):
    return {path.relative_to(workspace): path.read_bytes() for path in workspace.rglob("*") if path.is_file()}


def planted_in(workspace):
    """The files that hold a planted value, the customer's logs and the originals aside."""
    written = {path: data for path, data in every_file(workspace).items() if not {"logs", "originals"} & {*path.parts}}
    return sorted(path.as_posix() for path, data in written.items() if any(value in data for value in PLANTED))


def named_as_holding_secrets(out):
    lines = out.partition("held secrets")[2].splitlines()
    return [line.strip() for line in lines if line.startswith("  ")]


@pytest.mark.parametrize(("release", "expected"), [("first", FIRST), ("second", SECOND)])
def test_it_hides_every_planted_value_and_keeps_every_verdict(request, cli, statuses, monkeypatch, release, expected):
    workspace = request.getfixturevalue(release)
    monkeypatch.delenv("TEST_PASSWORD")
    assert planted_in(workspace)
    cli("upgrade")
    assert planted_in(workspace) == []
    for path in workspace.glob("cassettes/**/*.json"):
        metadata = json.loads(path.read_bytes())["metadata"]
        assert (metadata["format_version"], metadata["recorded_by"]) == (formats.version_of("cassette"), "0.1.0")
    assert statuses() == expected
    assert "wmsdiag upgrade" not in cli("run").out
    upgraded = every_file(workspace)
    assert "Nothing to upgrade" in cli("upgrade").out
    assert every_file(workspace) == upgraded


def test_it_names_the_files_that_held_secrets(second, cli):
    assert named_as_holding_secrets(cli("upgrade").out) == [
        "cassettes/configuration.json",
        "cassettes/logs.json",
        ".wmsdiag/journals/2026-12-29-213827-5cb2.jsonl",
        "dumps/monday.wmsdump",
    ]
    assert cli("call", "count_wms_entities", "entity_type=Contact", "--profile", "dump:monday").json["total"] == 3


def test_a_dry_run_says_the_same_and_changes_nothing(second, cli):
    before = every_file(second)
    dry = cli("upgrade", "--dry-run").out
    assert every_file(second) == before
    listed = [[line for line in out.splitlines() if line.startswith("  ")] for out in (dry, cli("upgrade").out)]
    assert listed[0] == listed[1] != []


def test_the_originals_are_private_and_a_second_upgrade_keeps_them(first, cli, edit):
    before = every_file(first)
    cli("upgrade")
    edit("scenarios/command.yaml", "A confirmed command", "Password=made-up-again;")
    cli("upgrade")
    earlier, later = sorted(first.glob(".wmsdiag/originals/*"))
    assert every_file(earlier).items() <= before.items()
    assert b"made-up-pin" in (earlier / "scenarios/command.yaml").read_bytes()
    assert b"made-up-again" in (later / "scenarios/command.yaml").read_bytes()
    assert (first / ".wmsdiag/.gitignore").read_text(encoding="utf-8").strip() == "*"
    if sys.platform != "win32":
        assert {
            path.stat().st_mode & 0o077 for path in [first / ".wmsdiag", *map(earlier.joinpath, every_file(earlier))]
        } == {0}


def test_it_locks_no_new_answer(first, cli, edit, statuses):
    edit("scenarios/__snapshots__/paging.json", '"Products"', '"Product"')
    (first / "scenarios/__snapshots__/logs.json").unlink()
    cli("upgrade")
    assert statuses("paging", "logs", status=1) == {"paging": "failed", "logs": "failed"}
    assert "locks no answers" in cli("run", "filters", status=1).out


def test_digests_stay_digests(third, cli, statuses):
    snapshot = third / "scenarios/__snapshots__/queries.json"
    before = json.loads(snapshot.read_bytes())["steps"]
    cli("upgrade")
    rows, _, _, error = json.loads(snapshot.read_bytes())["steps"]
    assert (rows.keys(), rows["digests"]["columns"]) == ({"step", "call", "digests"}, before[0]["columns"])
    assert (error, statuses()) == (before[3], THIRD)


def test_a_carried_snapshot_still_holds_the_masked_answer(second, cli, edit):
    cli("upgrade")
    edit("cassettes/queries.json", "CT-2", "CT-9")
    assert "column Code differs" in cli("run", "queries", status=1).out


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("cassettes/queries.json", "{", "damaged cassette"),
        ("cassettes/queries.json", '{"metadata": {"format_version": 99}}', "Upgrade wmsdiag"),
        ("scenarios/__snapshots__/queries.json", '{"format_version": 99}', "Upgrade wmsdiag"),
        ("scenarios/queries.yaml", "steps: [", "queries.yaml:"),
        (".wmsdiag/journals/2026-12-29-213827-5cb2.jsonl", "{", "damaged journal"),
        ("dumps/monday.wmsdump", "no dump", "is not a dump"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_left_alone(second, cli, write, name, text, cause):
    path = write(name, text)
    assert cause in cli("upgrade", status=2).out
    assert path.read_text(encoding="utf-8") == text
    assert "cassettes/configuration.json" not in planted_in(second)


def test_a_scenario_that_would_stop_passing_is_left_alone_and_named(second, cli, edit, contents):
    edit("scenarios/configuration.yaml", "{result: {total: 6}}", "{contains: made-up-}")
    before = contents()
    out = cli("upgrade", status=1).out
    assert "step 1 would go from `passed` to `failed`" in out
    assert "cassettes/configuration.json" in named_as_holding_secrets(out)
    assert [name for name, data in contents().items() if "configuration" in name and data != before[name]] == []


def test_cassettes_of_another_server_and_orphans_are_upgraded_too(second, cli, write):
    text = (second / "cassettes/configuration.json").read_text(encoding="utf-8")
    for name in ("__server__/configuration", "__server__/__profiles__/acme/configuration", "orphan"):
        write(f"cassettes/{name}.json", text)
    write("scenarios/unrecorded.yaml", "steps: [{call: search_logs, args: {query: contact1@customer.example}}]")
    write("reports/graphs/flow-0123.csv", "from,to\ncontact1@customer.example,A-01\n")
    cli("upgrade")
    assert planted_in(second) == []


def test_an_anomaly_that_is_named_after_a_private_value_is_renamed(second, cli, edit, statuses):
    old = "2026-12-29-a-contact-is-missing"
    leaking = "2026-12-29-contact1-customer-example-is-missing"
    edit(f"scenarios/anomalies/{old}.yaml", "A contact", "contact1@customer.example")
    for path in list(second.rglob(f"{old}.*")):
        path.with_stem(leaking).write_bytes(path.read_bytes().replace(old.encode(), leaking.encode()))
        path.unlink()
    cli("upgrade")
    assert statuses("anomalies") == {"anomalies/2026-12-29-is-missing": "known failure"}
    assert "contact1" not in (second / "reports/2026-12-29-is-missing.md").read_text(encoding="utf-8")
    assert list(second.glob("[crs]*/**/*contact1*")) == []


def test_a_run_before_the_upgrade_puts_no_planted_value_in_a_new_file(second, cli):
    before = planted_in(second)
    assert "`wmsdiag upgrade`" in cli("run").out
    assert (second / "cassettes/conversations/2026-12-29-213827-5cb2.json").exists()
    assert [name for name in planted_in(second) if name not in before] == []


@pytest.mark.parametrize("graph_format", ["html", "csv"])
def test_a_new_workspace_has_nothing_to_upgrade(tenant, cli, write, graph_format):
    write("scenarios/one.yaml", "steps: [{call: query_wms_entities, args: {entity_type: Customer}}]")
    write("scenarios/two.yaml", "steps: [{call: get_system_parameters}]")
    cli("record")
    flow = {"entity_type": "Task", "from_field": "Code", "to_field": "Status"}
    cli("call", "export_graph", f"flow={json.dumps(flow)}", f"format={graph_format}")
    cli("dump", "today", "--entity", "Customer")
    assert "Nothing to upgrade" in cli("upgrade").out


def test_the_reports_own_words_are_not_taken_for_secrets(first, cli):
    assert "`wmsdiag upgrade`" in cli("run", "paging", "--coverage").out
    assert [name for name in named_as_holding_secrets(cli("upgrade").out) if name.startswith("reports/")] == []


def test_secrets_are_redacted_even_if_masking_would_change_a_verdict(second, cli, edit):
    edit("cassettes/logs.json", "Assignment failed for", "Mail to ana@failed.example bounced for")
    for _ in range(2):
        out = cli("upgrade", status=1).out
        assert "Personal and masked data stays" in out
        assert "scenarios/logs.yaml: with its private values hidden, step 2" in out
    text = (second / "cassettes/logs.json").read_text(encoding="utf-8")
    assert ("made-up-log-pw" in text, "ana@failed.example" in text) == (False, True)
    edit("wmsdiag.toml", 'mask = ["FullName"]', 'mask = ["FullName"]\nmask_personal = false')
    cli("upgrade")


def test_cassettes_outside_their_folder_are_found_by_their_content(second, cli, write):
    text = (second / "cassettes/configuration.json").read_text(encoding="utf-8")
    # As the proxy writes it.
    write("traffic.json", json.dumps(json.loads(text)))
    write("visits/monday/doctor.out", json.dumps(json.loads(text), indent=4, sort_keys=True))
    passed_over = [".cache/a.json", "copy/cassettes/a.json", "env/lib/a.json", "web/node_modules/a.json"]
    for name in passed_over:
        write(name, text)
    write("env/pyvenv.cfg", "")
    write("copy/scenarios/a.yaml", "steps: [{call: get_system_parameters}]")
    write("other.json", '{"metadata": {"format_version": 1, "note": "Password=made-up-other;"}}')
    out = cli("upgrade").out
    assert {"traffic.json", "visits/monday/doctor.out"} <= set(named_as_holding_secrets(out))
    assert "a workspace of its own:\n  copy\n" in out
    assert planted_in(second) == sorted([*passed_over, "other.json"])
