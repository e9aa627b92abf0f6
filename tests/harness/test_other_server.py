import shlex
import sys

import pytest

from tests.support import faulty_server
from tests.support.processes import WMSDIAG

FAULTY = ["--server", shlex.join([sys.executable, faulty_server.__file__]), "--env", "WMS_ADDRESS={url}"]


def test_our_own_server_records_and_replays_through_the_proxy(tenant, cli, write, workspace):
    write(
        "scenarios/one.yaml",
        """
        steps:
          - call: query_wms_entities
            args: {entity_type: container, limit: 1}
            expect: {sent: Context.Containers, contains: Containers}
          - call: get_ad_elements
            args: {element_type: Event}
          - call: query_wms_entities
            args: {entity_type: Item}
            expect: {error: unknown_entity, contains: StockItem}
        """,
    )
    server = ["--server", shlex.join([*WMSDIAG, "serve"])]
    cli("record", *server)
    tenant.stop()
    assert "1 passed" in cli("run", *server).out
    assert [path.relative_to(workspace).as_posix() for path in workspace.glob("[cs]*/**/*.json")] == [
        "cassettes/__server__/one.json"
    ]


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("call: search_workflows", "`workflows` is a list of empty objects"),
        ("call: get_ad_elements", "The count in the result disagrees with its items"),
        ("call: get_system_parameters", "The result is over budget"),
        ("call: list_log_files", "list_log_files is listed but not callable"),
        ("call: list_log_files, expect: {error: any}", "list_log_files is listed but not callable"),
        ("call: its_own_tool", "The server does not list its_own_tool"),
        ("call: get_entity_metadata, expect: {sent: Context.}", "A text is missing from the requests"),
    ],
)
def test_the_built_in_checks_catch_a_faulty_server_offline(tenant, cli, write, step, complaint):
    write("scenarios/faulty.yaml", f"steps: [{{{step}}}]")
    write(
        "scenarios/sound.yaml",
        "steps: [{call: get_entity_metadata, expect: {contains: Containers, result: {warnings: []}}}]",
    )
    cli("record", *FAULTY, status=1)
    tenant.stop()
    out = cli("run", *FAULTY, status=1).out
    assert (complaint in out, "1 passed, 1 failed" in out) == (True, True), out


def test_a_miss_is_named_whatever_the_server_makes_of_it(tenant, cli, write):
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", *FAULTY)
    write("scenarios/one.yaml", "steps: [{call: search_workflows, expect: {error: any}}]")
    assert "error cassette_miss" in cli("run", *FAULTY, status=1).out


def test_another_servers_commands_are_blocked(tenant, cli, write):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    write("scenarios/one.yaml", "steps: [{call: execute_command}]")
    assert "commands are always blocked" in cli("record", "--yes", *FAULTY, status=1).out
    assert tenant.requests("CommandExecute") == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-program", "no-such-program"),
        (shlex.join([sys.executable, "-c", "exit('no ' + 'licence')"]), "no licence"),
    ],
)
def test_a_server_that_does_not_start_is_named(tenant, cli, write, command, cause):
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    assert cause in cli("record", "--server", command, status=2).out


@pytest.mark.parametrize(
    "step", ["get_entity_metadata, args: {params: {profile: acme}}", "switch_wms_profile, args: {profile: acme}"]
)
def test_a_replay_cannot_reach_a_tenant_through_the_servers_own_profiles(tenant, cli, write, step):
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", *FAULTY)
    tenant.seen.clear()
    write("scenarios/one.yaml", f"steps: [{{call: {step}}}, {{call: get_entity_metadata}}]")
    cli("run", "--server", shlex.join([*WMSDIAG, "serve"]), status=1)
    assert tenant.seen == []


def test_a_scenario_that_was_not_selected_needs_no_cassette(cli, write):
    for name in ("ours", "theirs"):
        write(f"scenarios/{name}.yaml", "steps: [{call: get_entity_metadata}]")
    chosen = ["scenarios/theirs.yaml", "--server", shlex.join([*WMSDIAG, "serve"])]
    cli("record", *chosen, "--profile", "demo")
    assert "1 passed, 0 failed" in cli("run", *chosen).out


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("call: count_wms_entities, args: {entity_type: Alias}, expect: {result: {total: -1}}", "result.total differs"),
        ("call: count_wms_entities, args: {entity_type: Item}, expect: {error: unknown_field}", "unknown_entity"),
    ],
)
def test_a_wrong_value_or_error_of_another_server_fails(cli, write, step, complaint):
    write("scenarios/one.yaml", f"steps: [{{{step}}}]")
    assert complaint in cli("record", "--profile", "demo", "--server", shlex.join([*WMSDIAG, "serve"]), status=1).out


@pytest.mark.parametrize(
    ("step", "named"),
    [
        ("call: get_entity_metadata, expect: {result: {total: 3}}", "result.total is missing"),
        ("call: get_entity_metadata, expect: {items: {unique: name}}", "no list of items"),
        ("call: get_entity_metadata, expect: {requests: 7}", "number of requests"),
        ("call: get_entity_schema, expect: {error: unknown_entity}", "The error has another code"),
    ],
)
def test_what_the_servers_shapes_keep_from_being_checked_is_named_and_fails_once_the_scenario_is_its_own(
    tenant, cli, write, step, named
):
    write("scenarios/one.yaml", f"steps: [{{{step}}}]")
    cli("record", *FAULTY)
    out = cli("run", *FAULTY, "--strict", status=1).out
    assert "0 passed, 0 failed, 1 not compared" in out
    assert "not checked: step 1." in out
    assert named in out
    write("scenarios/one.yaml", f"server: Faulty\nsteps: [{{{step}}}]")
    assert "0 passed, 1 failed" in cli("run", *FAULTY, status=1).out


def test_another_servers_bug_is_a_known_failure_by_the_text_of_its_error(tenant, cli, write):
    step = "call: get_entity_schema, symptom: {error: any, contains: status code 500}"
    write("scenarios/one.yaml", f"server: faulty\nsteps: [{{{step}, known_failure: true}}]")
    assert "1 known to fail" in cli("record", *FAULTY).out


def test_a_scenario_is_played_only_on_the_server_that_it_names(tenant, cli, write):
    write("scenarios/any.yaml", "steps: [{call: get_entity_metadata}]")
    write("scenarios/legacy.yaml", "server: legacy\nsteps: [{call: its_own_tool}]")
    assert "this one calls itself 'faulty'" in cli("record", *FAULTY, "--strict").out
    cli("record")
    out = cli("run", "--strict").out
    assert "it is for the server legacy. Play it with --server." in out
    assert "1 passed, 0 failed, 1 skipped" in out
    cli("run", "any", "--strict")
    assert "Nothing was replayed" in cli("run", "legacy", status=1).out
