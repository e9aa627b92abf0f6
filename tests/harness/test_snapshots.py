import asyncio
import json
import re

import pytest

from wmsdiag.harness.runner import Runner
from wmsdiag.harness.snapshot_extension import ScenarioExtension
from wmsdiag.harness.workspace import Workspace
from wmsdiag.tools import budget

STEPS = """
steps:
  - {call: query_wms_entities, args: {entity_type: Container, fields: [Code, Weight, IsMixed], limit: 3}}
  - {call: count_wms_entities, args: {entity_type: Container}}
  - {call: call_query_api, args: {expression: Context.Containers.Max(x => x.Height)}}
  - {call: list_ad_types, args: {limit: 2}}
"""


@pytest.fixture
def snapshot(tenant, cli, write, workspace):
    write("scenarios/one.yaml", STEPS)
    cli("record")
    return workspace / "scenarios/__snapshots__/one.json"


@pytest.fixture
def change_results(monkeypatch):
    def change_results(change):
        fit = budget.fit

        def changed(*given):
            change(result := fit(*given))
            return result

        monkeypatch.setattr(budget, "fit", changed)

    return change_results


def each_row(change):
    return lambda result: [change(row) for row in result.get("items", ()) if "Code" in row]


def test_it_holds_the_rows_one_to_a_line(snapshot, tenant):
    rows, count, height, _ = (step["result"] for step in json.loads(snapshot.read_bytes())["steps"])
    containers = tenant.data.entities["Container"].rows
    assert (rows["count"], rows["total"], rows["next_offset"], rows["truncated"]) == (3, None, 3, True)
    assert (count["total"], height["value"]) == (len(containers), max(c["Height"] or 0 for c in containers))
    lines = [line.strip(" ,") for line in snapshot.read_text(encoding="utf-8").splitlines()]
    assert [json.dumps(row) in lines for row in rows["items"]] == [True] * 3


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        (each_row(lambda row: row.update(Weight=1.5)), "and is now 1.5"),
        (each_row(lambda row: row.pop("IsMixed")), "IsMixed is gone"),
        (each_row(lambda row: row.update(Id=1)), "Id is new: 1"),
        (lambda result: result.get("items", []).reverse(), "only the order changed"),
        (lambda result: result.update(next_offset=4), "next_offset was 3 and is now 4"),
        (lambda result: result.update(truncated=True), "truncated was false and is now true"),
    ],
)
def test_a_changed_answer_fails_in_words(snapshot, cli, change_results, change, sentence):
    change_results(change)
    assert sentence in cli("run", status=1).out


def test_a_long_answer_keeps_its_first_rows_and_is_held_to_the_rest(cli, write, workspace, change_results):
    write("scenarios/one.yaml", "steps: [{call: query_wms_entities, args: {entity_type: Container, fields: [Code]}}]")
    cli("record", "--profile", "demo")
    (step,) = json.loads((workspace / "scenarios/__snapshots__/one.json").read_bytes())["steps"]
    assert (len(step["result"]["items"]), len(step["rest"]["items"]["rows"].split())) == (20, 30)
    change_results(lambda result: result["items"][-1].update(Code="Wrong"))
    assert 'row 50 (Code "Wrong") is beyond the 20 kept rows' in cli("run", status=1).out


def test_every_report_names_the_change(snapshot, cli, workspace, change_results):
    change_results(each_row(lambda row: row.update(Weight="<i>")))
    assert "wmsdiag run --update" in cli("run", status=1).out
    for name, shown in (("index.html", "&lt;i&gt;"), ("junit.xml", "&lt;i&gt;"), ("summary.md", "<i>")):
        report = (workspace / "reports/latest" / name).read_text(encoding="utf-8")
        assert re.search(rf"row 1 \(Code .*\): Weight was [\d.]+ and is now .*{shown}", report), name


@pytest.mark.parametrize("cause", ["miss", "crash", "expectation"])
def test_an_update_is_not_advised_where_it_would_not_help(snapshot, cli, write, monkeypatch, change_results, cause):
    if cause == "miss":
        write("scenarios/one.yaml", STEPS.replace("limit: 3", "limit: 900"))
    elif cause == "crash":
        monkeypatch.setattr(budget.Page, "peeked", None)
    else:
        write("scenarios/one.yaml", STEPS.replace("limit: 3}", "limit: 3}, expect: {result: {next_offset: 3}}"))
        change_results(lambda result: result.update(next_offset=4))
    out = cli("run", status=1).out
    assert ("step 1: query_wms_entities" in out, "--update" in out) == (True, False)


def test_syrupy_is_given_the_same_difference(snapshot, workspace, change_results):
    def assert_snapshot(trial):
        extension = ScenarioExtension()
        lines.extend(extension.diff_lines(extension.serialize(trial), snapshot.read_text(encoding="utf-8")))
        return True

    lines = []
    change_results(lambda result: result.get("next_offset") == 3 and result.update(next_offset=4))
    asyncio.run(Runner(Workspace(workspace), assert_snapshot=assert_snapshot).run("one"))
    assert lines == ["step 1:", "  ~ next_offset was 3 and is now 4"]


@pytest.mark.parametrize(
    "damage",
    [{"result": []}, {"warnings": [[]]}, {"rest": {"items": {"rows": 3}}}, {"rest": []}, {"error": {}}],
)
def test_a_step_with_a_part_of_the_wrong_type_is_named_as_damaged(cli, write, workspace, damage):
    write("scenarios/one.yaml", "steps: [{call: list_ad_types, args: {limit: 1}}]")
    cli("record", "--profile", "demo")
    snapshot = workspace / "scenarios/__snapshots__/one.json"
    document = json.loads(snapshot.read_bytes())
    document["steps"][0] |= damage
    snapshot.write_text(json.dumps(document), encoding="utf-8")
    assert "is a damaged snapshot" in cli("run", status=2).out


def test_what_a_later_release_adds_to_a_result_passes(snapshot, cli, change_results):
    def add(result):
        result["elapsed"] = 1
        for item in result.get("items", ()):
            if "grade" in item:
                item["since"] = 2

    change_results(add)
    cli("run")


def test_recording_changed_data_renews_it(snapshot, tenant, cli):
    before = snapshot.read_bytes()
    del tenant.data.entities["Container"].rows[2:]
    assert "1 passed" in cli("record").out
    assert snapshot.read_bytes() != before
    cli("run")


def test_recording_never_renews_it_over_a_bug(snapshot, tenant, cli, change_results):
    before = snapshot.read_bytes()
    change_results(lambda result: result.update(total=0))
    del tenant.data.entities["Container"].rows[2:]
    for _ in range(2):
        assert "did not pass on its old cassette" in cli("record", status=1).out
    assert snapshot.read_bytes() == before


def test_an_error_is_held_to_its_cause_and_not_to_its_list_of_valid_names(cli, write, workspace):
    write("scenarios/one.yaml", "steps: [{call: list_ad_types, args: {limt: 2}, expect: {error: unknown_parameter}}]")
    cli("record", "--profile", "demo")
    (step,) = json.loads((workspace / "scenarios/__snapshots__/one.json").read_bytes())["steps"]
    assert (step["error"]["suggestions"], "offset" in step["error"]["message"]) == (["limit"], False)
    write("scenarios/one.yaml", "steps: [{call: list_ad_types, args: {limi: 2}, expect: {error: unknown_parameter}}]")
    assert "The snapshot differs" in cli("run", status=1).out


def test_a_newer_format_is_named_and_never_overwritten(snapshot, cli):
    snapshot.write_text('{"format_version": 99}', encoding="utf-8")
    for arguments in ([], ["--update"]):
        assert "Upgrade wmsdiag" in cli("run", *arguments, status=2).out
