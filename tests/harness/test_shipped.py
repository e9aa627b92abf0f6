"""The shipped scenarios catch wrong answers, outlive a refactor, and can all be recorded again."""

import json
import re
import shutil
import socket
import sys

import pytest

from tests.fixtures import shipped
from tests.fixtures.record import record_again
from wmsdiag.logs.sweep import Sweep
from wmsdiag.tools.registry import Toolbox
from wmsdiag.wms.paging import elements


@pytest.fixture
def recordings(workspace):
    """Puts the shipped scenarios in the workspace, and returns a function that reads its cassettes and snapshots."""
    shipped.copy_to(workspace)
    return lambda: {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.json")}


def only_the_first_filter_counts(arguments):
    del arguments.get("filters", [])[1:]


def gt_and_lt_are_swapped(arguments):
    for each in arguments.get("filters", []):
        if each.get("op") in ("gt", "lt"):
            each["op"] = {"gt": "lt", "lt": "gt"}[each["op"]]


def every_total_is_0(result):
    if "total" in result:
        result["total"] = 0


def booleans_in_rows_are_flipped(result):
    for row in result.get("items", []):
        for key, value in row.items():
            if isinstance(value, bool):
                row[key] = not value


def next_offset_skips_a_row(result):
    if result.get("next_offset"):
        result["next_offset"] += 1


@pytest.mark.parametrize("bug", [only_the_first_filter_counts, gt_and_lt_are_swapped])
def test_a_bug_in_a_query_fails_the_run(recordings, cli, monkeypatch, bug):
    call = Toolbox.call

    async def buggy_call(toolbox, name, arguments, *others):
        arguments = json.loads(json.dumps(arguments, default=str))
        bug(arguments)
        return await call(toolbox, name, arguments, *others)

    cli("run", "demo/filter-operators")
    monkeypatch.setattr(Toolbox, "call", buggy_call)

    assert "0 passed, 1 failed" in cli("run", "demo/filter-operators", status=1).out


@pytest.mark.parametrize("bug", [every_total_is_0, booleans_in_rows_are_flipped, next_offset_skips_a_row])
def test_a_bug_in_an_answer_fails_the_run(recordings, cli, monkeypatch, bug):
    call = Toolbox.call

    async def buggy_call(*arguments):
        outcome = await call(*arguments)
        bug(outcome.value)
        return outcome

    cli("run", "a01-name-becomes-table-name")
    monkeypatch.setattr(Toolbox, "call", buggy_call)

    assert "0 passed, 1 failed" in cli("run", "a01-name-becomes-table-name", status=1).out


def test_a_bug_in_the_log_reader_fails_the_run(recordings, cli, monkeypatch):
    monkeypatch.setattr(Sweep, "__init__", lambda *_, **__: 1 // 0)

    assert "ZeroDivisionError" in cli("run", "a11-log-search-fits-the-budget", status=1).out


def rename_the_recorded_lambda_parameter(workspace):
    for path in shipped.cassettes(workspace):
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        for number, line in enumerate(lines):
            if "Expression" in line and "x => " in line:
                lines[number] = re.sub(r"\bx(?= => |\.)", "row", line)
        path.write_text("".join(lines), encoding="utf-8")


def last_run(workspace):
    return json.loads((workspace / "reports/latest/results.json").read_bytes())


# The next three tests each play every scenario, so each checks all that one such run can show.


@pytest.mark.timeout(300)
def test_a_refactor_passes_with_every_locked_answer_unchanged(recordings, cli, workspace, monkeypatch):
    # Some of these record a list that fails or changes, from which no page of another size can be inferred.
    for folder in list(workspace.glob("**/simulated")):
        shutil.rmtree(folder)
    rename_the_recorded_lambda_parameter(workspace)
    monkeypatch.setattr(elements, "MAX_TAKE", 2 * elements.MAX_TAKE)
    before = recordings()

    printed = cli("run", "--update", "--strict", status=1).out

    assert "with inferred steps" in printed
    assert "0 failed" in printed
    assert recordings() == before
    # The first has only queries, and the second only pages of the dictionary.
    steps = {each["name"]: each["steps"] for each in last_run(workspace)["scenarios"]}
    for name in ("demo/filter-operators", "a07-workflows-have-their-fields"):
        assert any(step["inferred"] for step in steps[name]), name


@pytest.mark.timeout(300)
def test_they_pass_with_no_network_and_exercise_all_that_a_recording_can_show(recordings, cli, workspace, monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("replay touched the network")

    # On Windows, asyncio connects a socket to itself.
    if sys.platform != "win32":
        monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    count = len(list(workspace.glob("scenarios/**/*.yaml")))

    printed = cli("run", "--coverage", "--strict").out

    assert count > 13
    assert "a simulated tenant, which says nothing" in (workspace / "reports/latest/index.html").read_text("utf-8")
    assert f"{count} passed, 0 failed" in printed
    assert [name for group in last_run(workspace)["coverage"].values() for name in group["missing"]] == []


@pytest.mark.timeout(300)
def test_recording_them_again_gives_the_same_bytes(recordings, workspace, write):
    before = recordings()
    write("wmsdiag.toml", "[profiles.demo]\nmax_result_chars = 2000")
    write("cassettes/demo/odd-logs.json", "<<<<<<< HEAD")
    (workspace / "scenarios/__snapshots__/demo/dates.json").unlink()

    record_again(workspace)

    after = recordings()
    assert [path.name for path in before if after[path] != before[path]] == [], "Run `make scenarios`."
    origins = {json.loads(after[path])["metadata"]["origin"] for path in shipped.cassettes(workspace)}
    assert origins == {"demo", "simulated", "dump"}


def test_recording_them_again_replaces_no_tenant_s_cassette(tenant, recordings, cli, workspace):
    cli("record", "scenarios/starter")
    before = recordings()

    with pytest.raises(SystemExit, match="was not recorded on the demo tenant"):
        record_again(workspace)
    assert recordings() == before


def test_recording_them_again_changes_no_file_if_one_fails(workspace, write):
    write("scenarios/demo/good.yaml", "steps: [{call: list_ad_types}]")
    write("scenarios/demo/wrong.yaml", "steps: [{call: list_ad_types, expect: {contains: [Unicorn]}}]")

    with pytest.raises(SystemExit, match="no file was changed"):
        record_again(workspace)
    assert list(workspace.rglob("*.json")) == []


def test_their_cassettes_stay_under_8_mb():
    assert 0 < sum(path.stat().st_size for path in shipped.cassettes(shipped.ROOT)) < 8_000_000
