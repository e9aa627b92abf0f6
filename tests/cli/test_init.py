"""`init` makes a workspace that works on any tenant, and loses nothing that was in its folder."""

import shutil
import subprocess

import pytest

from tests.support.machine import needs_git
from tests.support.tracing import stored_table

PRIVATE = ["reports/latest/index.html", "reports/graphs/a.html", "dumps/a.wmsdump", ".wmsdiag/journals/a"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_starters_pass_with_no_tenant(cli):
    cli("init")

    assert "3 passed, 0 failed" in cli("run", "--strict").out


@pytest.mark.parametrize("options", [[], ["--per-profile"]])
def test_the_starters_hold_on_a_tenant_with_other_entities_no_dictionary_and_no_logs(tenant, cli, workspace, options):
    tenant.data.entities = {"Palet": stored_table("Palets", "Id:Int32 Codigo:String", [(1, "P1")])}
    tenant.data.dictionary = {}
    cli("init")

    assert "3 passed, 0 failed" in cli("record", "--strict", *options).out
    tenant.stop()
    assert " 0 failed" in cli("run", "--strict").out
    assert any("Palets" in path.read_text(encoding="utf-8") for path in workspace.glob("cassettes/**/entities.json"))


def test_a_scenario_that_fails_in_every_step_is_shown_in_a_few_lines(cli, write):
    write("scenarios/one.yaml", "steps:\n" + "  - {call: list_ad_types, expect: {error: unknown_entity}}\n" * 40)

    out = cli("record", "--profile", "demo", status=1).out

    assert out.count("list_ad_types (scenarios/one.yaml") == 5
    assert "These steps fail too, and the report shows how: 6, 7, 8," in out


def test_it_replaces_no_file_and_gives_no_cassette_a_snapshot_of_ours(cli, write, workspace):
    write("cassettes/starter/entities.json", "a real recording")
    write("wmsdiag.example.toml", "# My notes")
    before = contents(workspace)

    assert "no scenario was added" in cli("init").out

    assert before.items() < contents(workspace).items()
    assert not (workspace / "scenarios").exists()


def test_a_second_time_changes_nothing(cli, workspace):
    cli("init")
    before = contents(workspace)

    assert "is a workspace already" in cli("init").out
    assert contents(workspace) == before


@pytest.mark.parametrize("release", ["25a2fd8", "111dd83"])
def test_a_released_workspace_keeps_every_file_and_gets_no_new_scenario(cli, workspace, pytestconfig, release):
    shutil.copytree(pytestconfig.rootpath / "tests/released" / release, workspace, dirs_exist_ok=True)
    before = contents(workspace)
    rules = before.pop(workspace / ".gitignore", b"")

    cli("init")

    assert before.items() < contents(workspace).items()
    assert (workspace / ".gitignore").read_bytes().startswith(rules)
    assert not (workspace / "scenarios/starter").exists()


@needs_git
@pytest.mark.parametrize("rules", [b"", b"*.bak", b"# caf\xe9\r\ndumps/\r\n*.bak\r\n", b"*.bak\n# dumps/\n"])
def test_git_ignores_private_folders_and_what_it_ignored_before(cli, workspace, rules):
    (workspace / ".gitignore").write_bytes(rules)
    subprocess.run(["git", "init", "--quiet"], check=True)

    cli("init")

    asked = [*PRIVATE, "old.bak", "cassettes/starter/entities.json", "reports/incident.md"]
    ignored = subprocess.run(["git", "check-ignore", *asked], capture_output=True, text=True, check=True).stdout
    assert ignored.split() == PRIVATE + ["old.bak"] * bool(rules)
    assert (workspace / ".gitignore").read_bytes().startswith(rules)


def test_a_file_in_place_of_the_folder_is_a_clear_error(cli, write):
    write("taken", "a file")

    assert "cannot be written" in cli("init", "taken", status=2).err


def test_from_a_checkout_it_copies_no_customer_s_recording(tenant, cli, wmsdiag, write, workspace, pytestconfig):
    cli("init")
    # `python -m` takes the package from the current folder, which makes this workspace a checkout.
    shutil.copytree(pytestconfig.rootpath / "wmsdiag", workspace / "wmsdiag")
    write("scenarios/anomalies/late.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", "scenarios/anomalies")
    wmsdiag("init", "clean")
    assert list(workspace.glob("clean/**/late.*")) == []

    cli("record", "scenarios/starter/entities.yaml")
    assert "is not a recording of the demo tenant" in wmsdiag("init", "refused", status=2)
    assert not (workspace / "refused").exists()
