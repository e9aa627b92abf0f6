import json
from datetime import datetime
from xml.etree import ElementTree

import pytest

MEND = "`wmsdiag record scenarios/filters.yaml --profile acme --missing`"
COUNT = "  - {call: count_wms_entities, args: {entity_type: %s, filters: {field: Code, value: nowhere}}}\n"


def locked_steps(workspace, name):
    return json.loads((workspace / f"scenarios/__snapshots__/{name}.json").read_bytes())["steps"]


def test_every_report_shows_it_with_the_command_that_mends_it(first, cli):
    out = cli("run", "filters").out
    assert MEND in out
    assert "0 passed, 0 failed, 1 outdated" in out
    reports = {path.name: path.read_text(encoding="utf-8") for path in (first / "reports/latest").iterdir()}
    assert [name for name, text in reports.items() if MEND not in text or "outdated" not in text] == []
    results = json.loads(reports["results.json"])
    assert (results["ok"], results["verdict"]) == (True, "outdated")
    assert [step["number"] for step in results["scenarios"][0]["steps"] if step["status"] == "outdated"] == [4]


def test_strict_fails_on_it(first, cli):
    cli("run", "logs", "--strict", status=1)
    assert ElementTree.parse(first / "reports/latest/junit.xml").find(".//failure").get("type") == "outdated"


def test_a_real_failure_in_another_step_still_fails(first, statuses, edit):
    edit("scenarios/filters.yaml", "total: 2", "total: 3")
    assert statuses("filters", status=1) == {"filters": "failed"}


def test_an_update_locks_nothing_for_an_outdated_step_and_keeps_what_it_had(first, cli):
    before = locked_steps(first, "filters")
    assert "1 outdated" in cli("run", "filters", "--update").out
    after = locked_steps(first, "filters")
    outdated, passed = after[3]["digests"], after[1]["digests"]
    assert (outdated["shape"], "total" in outdated, passed["total"]) == (before[3]["shape"], False, 2)
    assert "locks no answers" in cli("run", "filters").out


@pytest.mark.parametrize("entity", ["Container", "Alias"])
def test_a_step_that_was_added_later_fails(first, cli, entity):
    with (first / "scenarios/filters.yaml").open("a", encoding="utf-8") as file:
        file.write(COUNT % entity)
    assert "step 9: count_wms_entities" in cli("run", "filters", "--update", status=1).out


def test_a_step_that_now_names_another_entity_fails(first, statuses, edit):
    edit("scenarios/filters.yaml", "entity_type: Product", "entity_type: Location")
    assert statuses("filters", status=1) == {"filters": "failed"}


def test_a_miss_on_a_cassette_of_this_release_fails(cli, write, statuses, edit):
    write("scenarios/one.yaml", "steps:\n" + COUNT % "Alias")
    cli("record", "--profile", "demo")
    edit("scenarios/one.yaml", "nowhere", "elsewhere")
    assert statuses(status=1) == {"one": "failed"}


def test_an_incident_about_a_date_filter_is_outdated_and_then_shows_as_fixed(first, tenant, cli, statuses, edit):
    containers = tenant.data.entities["Container"].rows
    up_to_that_day = sum(row["CreatedAt"] < datetime(2026, 8, 21) for row in containers)
    incident = f"value: 2026-08-20}}]}}\n    known_failure: true\n    expect: {{result: {{total: {up_to_that_day}}}}}"
    edit("scenarios/filters.yaml", "value: 2026-08-20}]}", incident)
    snapshot = {"steps": [step for step in locked_steps(first, "filters") if step["step"] != 4]}
    (first / "scenarios/__snapshots__/filters.json").write_text(json.dumps(snapshot), encoding="utf-8")
    assert statuses("filters") == {"filters": "outdated"}
    cli("record", "scenarios/filters.yaml", "--profile", "acme", "--missing", status=1)
    assert "This known failure now passes" in cli("run", "filters", status=1).out


def test_a_log_scenario_runs_the_log_code_once_its_logs_are_fetched(first, tenant, cli, write, statuses):
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    write("logs/app.log", "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n")
    write("scenarios/logs.yaml", "steps: [{call: list_log_files, expect: {result: {total: 1}}}]")
    (first / "scenarios/__snapshots__/logs.json").unlink()
    assert statuses("logs", "--update") == {"logs": "outdated"}
    cli("record", "scenarios/logs.yaml", "--profile", "acme", "--missing", "--update")
    assert statuses("logs", "--strict") == {"logs": "passed"}
