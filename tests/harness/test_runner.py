import json

import pytest

from wmsdiag.tools import budget

ALIAS = "call: query_wms_entities, args: {entity_type: Alias, limit: 2}"


@pytest.fixture
def recorded(cli, write):
    for name in ("one", "deep/two"):
        write(f"scenarios/{name}.yaml", f"steps: [{{{ALIAS}}}]")
    cli("record", "--profile", "demo")


@pytest.mark.parametrize(
    ("expect", "expected", "actual"),
    [
        ("{result: {table_name: Aliases}}", '"Aliases"', '"Alias"'),
        ("{result: {truncated: 1}}", "1", "true"),
        ("{result: {items: []}}", "[]", '[{"Id"'),
        ("{result: {items: [{Code: none}]}}", '{"Code":"none"}', '[{"Id"'),
        ("{result: {rows: 2}}", "2", "keys: table_name"),
        ("{error: unknown_entity}", "error unknown_entity", '{"table_name"'),
        ("{contains: nowhere}", "nowhere", '{"table_name"'),
        ("{sent: Context.Aliases}", "Context.Aliases", "not in the 3 sent"),
        ("{requests: 1}", "1", "3"),
    ],
)
def test_a_failure_shows_the_step_expected_against_actual_and_the_requests(
    recorded, cli, write, expect, expected, actual
):
    write("scenarios/one.yaml", f"title: One\nsteps:\n  - {{{ALIAS}, expect: {expect}}}")
    out = cli("run", status=1).out
    assert "step 1: query_wms_entities (scenarios/one.yaml:3)" in out
    assert f"expected: {expected}\n        actual:   {actual}" in out
    assert '"Expression": "Context.Alias.OrderBy(x => x.Id).Take(3)"' in out


def test_a_count_that_disagrees_with_its_items_fails_any_step(recorded, cli, monkeypatch):
    fit = budget.fit
    monkeypatch.setattr(budget, "fit", lambda *given: fit(*given) | {"count": 50})
    assert "The count in the result disagrees with its items" in cli("run", status=1).out


def test_a_changed_snapshot_fails_until_it_is_accepted(recorded, cli, workspace):
    path = workspace / "scenarios/__snapshots__/one.json"
    right = path.read_bytes()
    path.write_bytes(right.replace(b'"truncated": true', b'"truncated": false'))
    assert "truncated was false and is now true" in cli("run", status=1).out
    cli("run", "--update")
    assert path.read_bytes() == right


def test_an_update_leaves_the_snapshot_of_a_failing_scenario_alone(recorded, cli, write, workspace):
    before = (path := workspace / "scenarios/__snapshots__/one.json").read_bytes()
    write("scenarios/one.yaml", "steps: [{call: get_entity_schema, args: {entity_type: Product}}]")
    cli("run", "--update", status=1)
    assert path.read_bytes() == before


@pytest.mark.parametrize("selected", ["scenarios/one.yaml", "deep"])
@pytest.mark.parametrize(
    ("removed", "complaints"),
    [
        ("cassettes/one.json", ["The cassette cassettes/one.json is missing"]),
        ("scenarios/__snapshots__/one.json", ["The snapshot scenarios/__snapshots__/one.json is missing"]),
    ],
)
def test_missing_files_fail_whatever_was_selected(recorded, cli, workspace, selected, removed, complaints):
    (workspace / removed).unlink()
    out = cli("run", selected, status=1).out
    assert [out.count(complaint) for complaint in complaints] == [1]


def test_orphans_fail_and_an_update_removes_only_the_snapshot(recorded, cli, workspace):
    (workspace / "scenarios/deep/two.yaml").unlink()
    out = cli("run", "one", status=1).out
    assert ("cassettes/deep/two.json is orphaned" in out, "__snapshots__/deep/two.json is orphaned" in out) == (
        True,
        True,
    )
    cli("run", "--update", status=1)
    assert [path.parts[-3] for path in workspace.glob("[cs]*/**/two.json")] == ["cassettes"]


def test_an_update_of_some_scenarios_deletes_nothing(recorded, cli, workspace):
    (workspace / "scenarios/deep/two.yaml").unlink()
    cli("run", "one", "--update", status=1)
    assert (workspace / "scenarios/__snapshots__/deep/two.json").exists()


def test_an_update_keeps_the_snapshot_of_a_renamed_scenario(recorded, cli, workspace):
    (workspace / "scenarios/one.yaml").rename(workspace / "scenarios/first.yaml")
    assert "__snapshots__/one.json is orphaned" in cli("run", "--update", status=1).out


def test_an_update_deletes_no_file_that_is_not_provably_our_snapshot(recorded, cli, write):
    texts = [
        "{}",
        "[1]",
        "not JSON",
        '{"steps": []}',
        '{"steps": [{"step": 1, "call": "my supplier"}]}',
        '{"format_version": 2, "steps": [], "owner": "me"}',
        '{"format_version": 99, "steps": []}',
    ]
    folders = ("", "test_api/", "__profiles__/acme/")
    paths = [
        write(f"scenarios/__snapshots__/{folder}mine-{number}.json", text)
        for folder in folders
        for number, text in enumerate(texts)
    ]
    cli("run", "--update", status=1)
    assert [path for path in paths if not path.exists()] == []


def test_a_run_that_finds_no_scenario_fails(cli):
    assert "There is no scenario" in cli("run", status=1).out
    assert "is not a scenario or a folder" in cli("run", "nowhere", status=2).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", ":1: is not a scenario"),
        ("title: a\nsteps: []", ":2: steps: should have at least 1 item"),
        ("title: a\nstep:\n  - call: x", ":2: Unknown key 'step'. Did you mean steps?"),
        (
            "steps:\n  - call: list_log_files\n  - call: search_log",
            ":3: steps[1].call: There is no tool 'search_log'. Did you mean search_logs",
        ),
        (
            "steps:\n  - call: list_log_files\n    expect:\n      contain: a",
            ":4: steps[0].expect: Unknown key 'contain'. Did you mean contains",
        ),
        (
            "steps:\n  - call: list_log_files\n    expect: {requests: many}",
            ":3: steps[0].expect.requests: should be a valid integer",
        ),
        (
            "steps:\n  - call: list_log_files\n    known_failure: no",
            ":3: steps[0].known_failure: should be a valid boolean",
        ),
        ("steps:\n  - args: {}", ":2: steps[0].call: is required"),
        ("steps:\n  - call: a\n    call: b", ":3: the key 'call' is repeated"),
        ("steps:\n\t- call: a", "Indent with spaces"),
        ('steps:\n  - call: "C:\\logs"', "single quotes"),
        ("steps: [\n", "is not valid YAML"),
        ("steps: *Name", "*Name is not defined"),
        ("steps: !!python/object/apply:os.getcwd []", "is not supported"),
        ("steps: []\n---\nsteps: []", ":3: a second document"),
        ("steps: " + "[" * 100 + "]" * 100, "nested more than 64 levels"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "aliases expand"),
        ("steps: [" + "1," * 2_000_000 + "]", "more than 200,000 values"),
        ("#" * 9 * 2**20, "over the limit of 8 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_scenario_gives_file_line_and_cause_and_stops_no_other(recorded, cli, workspace, text, cause):
    (workspace / "scenarios/one.yaml").write_text(text, encoding="utf-8")
    out = cli("run", status=2).out
    assert ("one.yaml:" in out, cause in out, "1 passed, 1 failed" in out) == (True, True, True), out


@pytest.mark.parametrize("typed", ["003761234567", "NO", "12:30", "1.10", "1e5", "0x1F", "2026-08-24", "1_000", "123"])
def test_a_value_arrives_as_typed(tenant, cli, write, typed):
    tenant.data.entities["Alias"].rows[0]["Code"] = typed
    write(
        "scenarios/one.yaml",
        f"""
        steps:
          - call: query_wms_entities
            args: {{entity_type: Alias, filters: [{{field: Code, value: {typed}}}]}}
            expect: {{contains: [{typed}], result: {{items: [{{Code: {typed}}}]}}}}
        """,
    )
    cli("record")
    assert f'x.Code == "{typed}"' in tenant.expressions()[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_read_the_same_however_windows_saved_them(tenant, cli, write, workspace, encoding):
    write("scenarios/one.yaml", "steps:\n  - call: generic_search\n    args:\n      query: é\n")
    cli("record")
    for path in [workspace / "wmsdiag.toml", *workspace.glob("[cs]*/**/one.*")]:
        path.write_bytes(("\r\n" + path.read_text(encoding="utf-8").replace("\n", "\r\n\r\n")).encode(encoding))
    cli("run")
    assert "drift" not in cli("record", "--check").out


def test_a_known_failure_fails_the_run_only_when_it_passes_or_misses(recorded, cli, write, workspace):
    (workspace / "scenarios/__snapshots__/one.json").unlink()
    known = f"steps: [{{{ALIAS}, known_failure: true, expect: {{result: {{count: %s}}}}}}]"
    write("scenarios/one.yaml", known % 3)
    assert "1 passed, 0 failed, 1 known to fail" in cli("run", "--update").out
    assert not (workspace / "scenarios/__snapshots__/one.json").exists()
    write("scenarios/one.yaml", known % 2)
    assert "This known failure now passes" in cli("run", status=1).out
    write("scenarios/one.yaml", (known % 3).replace("limit: 2", "limit: 3"))
    assert "cassette_miss" in cli("run", status=1).out


def test_a_run_that_stops_leaves_no_green_report_behind(recorded, cli, workspace):
    cli("run")
    cli("run", "nowhere", status=2)
    assert json.loads((workspace / "reports/latest/results.json").read_bytes())["ok"] is False


@pytest.mark.parametrize("text", ["{", "[]", '{"steps": 1}', '{"steps": [{"step": Infinity}]}'])
def test_a_damaged_snapshot_is_named_and_an_update_mends_it(recorded, cli, write, text):
    write("scenarios/__snapshots__/one.json", text)
    assert "is a damaged snapshot" in cli("run", status=2).out
    cli("run", "--update")
    cli("run")


def test_a_suffix_in_capitals_still_makes_a_scenario(recorded, cli, workspace):
    (workspace / "scenarios/one.yaml").rename(workspace / "scenarios/one.YAML")
    assert "2 passed" in cli("run").out


def test_two_files_of_one_name_fail_that_scenario_alone(recorded, cli, write):
    write("scenarios/one.yml", f"steps: [{{{ALIAS}}}]")
    out = cli("run", status=2).out
    assert "one.yml: has the same name as one.yaml" in out
    assert "1 passed, 1 failed" in out


@pytest.mark.parametrize(("value", "status"), [("P-0001", 0), ("null", 1)])
def test_a_step_that_expects_no_warning_overlooks_only_where_its_result_comes_from(cli, write, value, status):
    args = f'{{entity_type: Product, filters: [{{field: Code, value: "{value}"}}]}}'
    expect = "{result: {warnings: []}}"
    write("scenarios/one.yaml", f"steps: [{{call: count_wms_entities, args: {args}, expect: {expect}}}]")
    cli("record", "--profile", "demo", status=status)
    assert ("result.warnings differs" in cli("run", status=status).out) == bool(status)
