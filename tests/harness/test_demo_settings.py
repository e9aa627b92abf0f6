"""A scenario's `demo` key."""

import pytest

COMMAND = """
demo: {writes: confirm}
steps:
  - call: execute_command
    args: {command_name: "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", properties: {LocationCode: A-03-02}}
"""
VISITS = "{call: count_wms_entities, args: {entity_type: Visit}, expect: {result: {total: 5}}}"


def test_the_settings_hold_for_their_own_scenario_alone(cli, write):
    write("scenarios/a.yaml", f"demo: {{application: DemoYard}}\nsteps: [{VISITS}]")
    write("scenarios/b.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Container}}]")
    assert "2 passed" in cli("record", "--profile", "demo").out
    assert "2 passed" in cli("run").out


def test_they_hold_when_only_what_is_missing_is_fetched(cli, write):
    write("scenarios/a.yaml", f"demo: {{application: DemoYard}}\nsteps: [{VISITS}]")
    cli("record", "--profile", "demo")
    weighings = "{call: count_wms_entities, args: {entity_type: Weighing}}"
    write("scenarios/a.yaml", f"demo: {{application: DemoYard}}\nsteps: [{VISITS}, {weighings}]")
    assert "Fetched 1 missing" in cli("record", "--profile", "demo", "--missing", "--update").out


@pytest.mark.parametrize("flags", [(), ("--missing",), ("--per-profile",)])
def test_such_a_scenario_never_reaches_a_real_tenant(tenant, cli, write, flags):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    write("scenarios/one.yaml", COMMAND)
    assert "Nothing was recorded" in cli("record", "--yes", *flags, status=1).out
    assert tenant.seen == []


def test_a_command_still_needs_consent(cli, write):
    write("scenarios/one.yaml", COMMAND)
    assert "Pass --yes" in cli("record", "--profile", "demo", status=1).out
    assert "1 passed" in cli("record", "--profile", "demo", "--yes").out


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("{url: x}", "Unknown key 'url'"),
        ("{max_result_chars: 5}", "demo.max_result_chars: should be"),
        ("{endpoints: {serch: {path: /a}}}", "serch"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(cli, write, settings, problem):
    write("scenarios/one.yaml", f"steps: [{VISITS}]\ndemo: {settings}")
    out = cli("record", "--profile", "demo", status=2).out
    assert "one.yaml:2: " in out
    assert problem in out
