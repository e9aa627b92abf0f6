"""One suite of scenarios, with a recording for each customer."""

import re
import subprocess
import sys

import pytest


@pytest.fixture
def customers(start_tenant, write, cli):
    acme, globex = start_tenant(), start_tenant("GLOBEX")
    globex.data.entities["Container"].table_name = "LoadUnits"
    del globex.data.entities["Alias"]
    write("wmsdiag.toml", acme.profile() + globex.profile("globex"))
    write("scenarios/containers.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Container}}]")
    write("scenarios/deep/alias.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Alias}}]")
    assert "3 passed, 0 failed, 1 skipped" in cli("record", "--per-profile").out
    return acme, globex


def table(out):
    return [re.split(r"  +", line) for line in out.splitlines() if line.startswith(("customer ", "acme ", "globex "))]


def test_run_replays_every_customer_offline(customers, cli, workspace):
    for each in customers:
        each.stop()
    (workspace / "wmsdiag.toml").unlink()
    out = cli("run").out
    assert "3 passed, 0 failed, 1 skipped" in out
    assert re.search(r"skipped +deep/alias \[globex]\n.*needs an entity that this customer lacks. 'Alias'", out)
    assert b"LoadUnits" in (workspace / "cassettes/__profiles__/globex/containers.json").read_bytes()
    assert "2 passed, 0 failed\n" in cli("run", "--profile", "acme", "--strict").out
    assert "Did you mean acme?" in cli("run", "--profile", "acne", status=2).err


def test_pytest_has_an_item_for_each_customer(customers):
    out = subprocess.run([sys.executable, "-m", "pytest", "-v"], capture_output=True, text=True, check=True).stdout
    assert ("containers[globex] PASSED" in out, "4 passed, 1 skipped" in out) == (True, True)


def test_a_fault_that_only_one_customer_shows_fails_there(customers, cli, workspace):
    path = workspace / "cassettes/__profiles__/globex/containers.json"
    path.write_bytes(path.read_bytes().replace(b"Context.LoadUnits", b"Context.Containers"))
    out = cli("run", "containers", status=1).out
    assert [(row[0], row[-1]) for row in table(out)[1:]] == [("acme", "passed"), ("globex", "failed")]


def test_a_check_prints_one_table_and_goes_on_past_an_unreachable_customer(customers, cli):
    acme, globex = customers
    acme.stop()
    globex.data.entities["Container"].rows.clear()
    assert table(cli("record", "--per-profile", "--check", status=3).out) == [
        ["customer", "passed", "failed", "degraded", "outdated", "not compared", "skipped", "result"],
        ["acme", "0", "0", "0", "0", "0", "0", "unreachable"],
        ["globex", "0", "0", "1", "0", "0", "1", "degraded"],
    ]


def test_an_entity_that_a_customer_had_and_lost_is_drift(customers, cli):
    del customers[0].data.entities["Alias"]
    assert "the entity Alias" in cli("record", "--per-profile", "--check", "--profile", "acme", status=1).out


def test_new_unshared_and_removed_scenarios(customers, cli, write, workspace):
    write("scenarios/new.yaml", "steps: [{call: list_ad_types}]")
    write("scenarios/ours.yaml", "steps: [{call: list_ad_types, args: {profile: demo}}]")
    cli("record", "new", "ours", "--profile", "demo")
    out = cli("run").out
    assert ("new.yaml --profile acme --per-profile" in out, "ours [" in out) == (True, False)
    assert "5 passed, 0 failed, 3 skipped" in out
    (workspace / "scenarios/containers.yaml").unlink()
    assert "cassettes/__profiles__/acme/containers.json is orphaned" in cli("run", status=1).out


def test_one_customers_mask_never_rewrites_a_shared_scenario(customers, cli, write):
    acme, globex = customers
    write("wmsdiag.toml", acme.profile(extra='mask = ["Name"]') + globex.profile("globex"))
    text = "steps: [{call: count_wms_entities, args: {entity_type: Customer, filters: {field: Name, value: A Ltd}}}]"
    path = write("scenarios/named.yaml", text)
    assert "a value that this customer masks" in cli("record", "named", "--per-profile").out
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("command", [["run"], ["record", "--per-profile"], ["record", "--per-profile", "--check"]])
def test_strict_fails_on_a_customer_that_lacks_an_entity(customers, cli, command):
    assert "3 passed, 0 failed, 1 skipped" in cli(*command, "--strict", status=1).out


@pytest.mark.parametrize("selection", [[], ["deep"], ["--profile", "globex"]])
@pytest.mark.parametrize(
    "path",
    [
        "cassettes/containers.json",
        "cassettes/__profiles__/acme/containers.json",
        "scenarios/__snapshots__/__profiles__/acme/containers.json",
    ],
)
def test_half_a_recording_fails_whatever_is_selected(customers, cli, workspace, path, selection):
    cli("record", "containers", "--profile", "acme")
    (workspace / path).unlink()
    assert cli("run", *selection, status=1).out.count(f"{path} is missing") == 1


def test_a_recording_of_a_scenario_that_is_no_longer_shared_shows_as_skipped(customers, cli, write):
    count = "call: count_wms_entities, args: {entity_type: Container}"
    write("scenarios/containers.yaml", f"steps: [{{{count}}}, {{{count}, known_failure: true}}]")
    cli("record", "containers", "--profile", "acme")
    out = cli("run", "containers").out
    assert re.findall(r"skipped +containers \[(\w+)]\n.*now holds a known failure", out) == ["acme", "globex"]
    cli("run", "containers", "--strict", status=1)
