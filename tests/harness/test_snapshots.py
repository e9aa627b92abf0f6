import json

import pytest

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


def test_it_locks_numbers_and_a_digest_of_each_column_and_no_row_text(snapshot, tenant):
    rows, count, height, _ = json.loads(snapshot.read_bytes())["steps"]
    containers = tenant.data.entities["Container"].rows
    assert (rows["count"], rows["total"], rows["next_offset"], rows["truncated"]) == (3, None, 3, True)
    assert (sorted(rows["columns"]), rows["shape"]["items[].Code"]) == (["Code", "IsMixed", "Weight"], "string")
    assert (count["total"], height["values"]) == (len(containers), {"value": max(c["Height"] or 0 for c in containers)})
    assert [row for row in containers if row["Code"].encode() in snapshot.read_bytes()] == []


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        (each_row(lambda row: row.update(Weight=1.5)), "column Weight differs"),
        (each_row(lambda row: row.pop("IsMixed")), "column IsMixed is gone"),
        (each_row(lambda row: row.update(Id=1)), "column Id is new"),
        (lambda result: result.get("items", []).reverse(), "column Code differs"),
        (lambda result: result.update(next_offset=4), "next_offset was 3 and is now 4"),
        (lambda result: result.update(value=0), "the value of value differs"),
        (lambda result: result.update(truncated=True), '+  "truncated": true'),
    ],
)
def test_a_changed_answer_fails_in_words(snapshot, cli, change_results, change, sentence):
    change_results(change)
    assert sentence in cli("run", status=1).out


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
    snapshot.write_text('{"format_version": 4}', encoding="utf-8")
    for arguments in ([], ["--update"]):
        assert "Upgrade wmsdiag" in cli("run", *arguments, status=2).out
