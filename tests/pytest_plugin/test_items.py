import subprocess
import sys

import pytest

# They take a sixth of each run.
UNUSED_PLUGINS = ("-pno:hypothesispytest", "-pno:anyio", "-pno:unraisableexception")


@pytest.fixture
def run_pytest(cli, write):
    for name in ("one", "deep/one", "v1.2"):
        write(f"scenarios/{name}.yaml", "steps: [{call: query_wms_entities, args: {entity_type: Alias}}]")
    cli("record", "--profile", "demo")

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "pytest", "--snapshot-no-colors", *UNUSED_PLUGINS, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def snapshots(workspace):
    return {path: path.read_bytes() for path in workspace.glob("scenarios/__snapshots__/**/*.json")}


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_pytest_locks_the_same_files_as_the_command_line(run_pytest, workspace, workers):
    written = snapshots(workspace)
    assert "4 passed" in run_pytest(workers)
    first, second, _ = written
    first.unlink()
    second.write_bytes(written[second].replace(b'"Alias"', b'"Aliases"'))
    out = run_pytest(workers, status=1)
    assert ("is missing" in out, 'table_name was "Aliases"' in out, "2 failed" in out) == (True, True, True)
    assert "1 snapshot passed. 1 snapshot generated. 1 snapshot updated." in run_pytest(workers, "--snapshot-update")
    assert snapshots(workspace) == written


@pytest.mark.parametrize("selection", [["-n2"], ["-n2", "-k", "deep"], ["scenarios/deep/one.yaml"]])
def test_orphans_fail_whatever_was_selected_and_partners_do_not(run_pytest, workspace, selection):
    run_pytest(*selection)
    (workspace / "scenarios/one.yaml").unlink()
    out = run_pytest(*selection, status=1)
    assert ("cassettes/one.json is orphaned" in out, "__snapshots__/one.json is orphaned" in out) == (True, True)


def test_only_an_update_of_the_whole_folder_deletes_an_orphaned_snapshot(run_pytest, workspace):
    (workspace / "scenarios/one.yaml").unlink()
    orphan = workspace / "scenarios/__snapshots__/one.json"
    run_pytest("scenarios/deep", "--snapshot-update", status=1)
    assert orphan.exists()
    run_pytest("--snapshot-update", status=1)
    assert not orphan.exists()


def test_an_update_never_deletes_the_snapshot_of_a_scenario_that_exists(run_pytest, workspace, write):
    before = snapshots(workspace)
    write("scenarios/one.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Alias}}]")
    write("scenarios/v1.2.yaml", "steps: [")
    assert "2 failed" in run_pytest("--snapshot-update", status=1)
    assert snapshots(workspace) == before


def test_a_known_failure_is_an_expected_failure(run_pytest, workspace, write):
    write("scenarios/one.yaml", "steps: [{call: list_ad_types, known_failure: true, expect: {contains: nowhere}}]")
    (workspace / "scenarios/__snapshots__/one.json").unlink()
    assert "1 xfailed" in run_pytest()


def test_a_workspace_without_scenarios_fails(run_pytest, workspace):
    for path in workspace.glob("scenarios/**/*.yaml"):
        path.unlink()
    assert "There is no scenario" in run_pytest(status=1)


def test_another_projects_scenarios_folder_is_left_alone(run_pytest, write):
    write("other/scenarios/load.yaml", "users: 100")
    assert "collected 0 items" in run_pytest("other", status=5)


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_scenarios_run_beside_other_syrupy_tests(run_pytest, workspace, write, workers):
    before = snapshots(workspace)
    write("tests/test_other.py", "def test_other(snapshot):\n    assert snapshot == 1\n")
    run_pytest(workers, "--snapshot-update")
    assert "5 passed" in run_pytest(workers)
    assert snapshots(workspace) == before


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_python_test_among_the_scenarios_does_not_make_syrupy_delete_files(run_pytest, workspace, write, workers):
    write("scenarios/test_mine.py", "def test_mine(snapshot):\n    assert snapshot == 1\n")
    write("scenarios/v1.2.yaml", "steps: [")
    write("scenarios/__snapshots__/notes.txt", "Another program's.")
    before = {path for path in workspace.glob("[cs]*/**/*") if path.is_file()}
    run_pytest(workers, "--snapshot-update", "--deselect", "scenarios/one.yaml", status=1)
    assert [path for path in before if not path.exists()] == []
    assert (workspace / "scenarios/__snapshots__/test_mine.ambr").exists()
