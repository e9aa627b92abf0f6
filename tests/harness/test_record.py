import json
import shutil
from pathlib import Path

import pytest

from tests.support.tenant import PASSWORD

RELEASED = Path(__file__).parents[1] / "released/25a2fd8"

COUNT = "  - {call: count_wms_entities, args: {entity_type: %s}, expect: {result: {total: %d}}}\n"


@pytest.mark.parametrize(
    "step", ["switch_wms_profile, args: {profile: globex}", "list_log_files, args: {params: {profile: globex}}"]
)
def test_record_reaches_the_chosen_tenant_and_no_other(tenant, start_tenant, cli, write, step):
    write("wmsdiag.toml", tenant.profile() + (other := start_tenant("GLOBEX")).profile("globex"))
    write("scenarios/one.yaml", f"steps: [{{call: {step}}}, {{call: get_entity_metadata}}]")
    assert "it names the profile globex" in cli("record", "--profile", "acme", status=1).out
    assert other.seen == []


def test_missing_fetches_only_what_is_lacking_and_keeps_the_old_data(tenant, cli, write):
    entities = tenant.data.entities
    first = "steps:\n" + COUNT % ("Product", len(entities["Product"].rows))
    write("scenarios/one.yaml", first)
    cli("record")
    del entities["Product"].rows[1:], entities["Alias"].rows[2:]
    tenant.seen.clear()
    assert "Nothing is missing" in cli("record", "--missing").out
    assert tenant.seen == []

    write("scenarios/one.yaml", first + COUNT % ("Alias", 2))
    write("wmsdiag.toml", tenant.profile("a-colleagues-name-for-it"))
    cli("record", "--missing", "--update")

    assert [seen.path.rpartition("/")[2] for seen in tenant.seen] == ["token", "QueryScalarExecute"]
    tenant.stop()
    cli("run")


def test_a_snapshot_that_locks_no_answers_is_renewed_only_with_update(tenant, cli, write):
    write("scenarios/one.yaml", "steps: [{call: query_wms_entities, args: {entity_type: Alias}}]")
    cli("record")
    old = json.dumps({"steps": [{"step": 1, "call": "query_wms_entities", "shape": {}, "truncated": False}]})
    snapshot = write("scenarios/__snapshots__/one.json", old)
    cli("run")
    rows = tenant.data.entities["Alias"].rows
    rows += [rows[0] | {"Code": f"NEW{number}"} for number in range(200)]
    assert "locks no answers, so today's answers are unproven" in cli("record", status=1).out
    cli("record", status=1)
    assert snapshot.read_text(encoding="utf-8") == old
    cli("record", "--update")
    cli("run")


def test_an_outdated_cassette_does_not_vouch_for_a_new_snapshot(tenant, cli, write, workspace):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/app.log", "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n")
    write("scenarios/logs.yaml", "steps: [{call: list_log_files}]")
    cli("record")
    before = (snapshot := workspace / "scenarios/__snapshots__/logs.json").read_bytes()
    shutil.copy(RELEASED / "cassettes/logs.json", workspace / "cassettes")
    write("logs/other.log", "2026-08-24 09:15:03,123 [14] ERROR Db - Timeout\n")
    assert "did not pass on its old cassette" in cli("record", status=1).out
    cli("record", status=1)
    assert snapshot.read_bytes() == before
    cli("record", "--update")
    write("logs/third.log", "2026-08-24 09:15:04,123 [14] ERROR Db - Timeout\n")
    cli("record")


def test_missing_fetches_the_logs_that_an_earlier_releases_cassette_lacks(tenant, cli, write, workspace):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/app.log", "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n")
    write("scenarios/logs.yaml", "steps: [{call: list_log_files, expect: {contains: app.log}}]")
    (workspace / "cassettes").mkdir()
    shutil.copy(RELEASED / "cassettes/logs.json", workspace / "cassettes")
    cli("record", "--missing")
    cli("run", "--strict")


def test_a_recording_that_replays_another_total_is_not_written(tenant, cli, write, workspace):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/app.log", "2026-08-24 09:15:02,123 [14] ERROR Db - Refused zoe@customer.example\n")
    write("scenarios/one.yaml", json.dumps({"steps": [{"call": "search_logs", "args": {"query": "zoe"}}]}))
    assert "step 1 gave total 1 on the tenant but 0 in replay" in cli("record", status=1).out
    assert not (workspace / "cassettes/one.json").exists()
    assert "1 degraded" in cli("record", "--check", status=1).out


@pytest.mark.parametrize("profile", ["acme", "demo"])
def test_a_step_that_was_never_recorded_is_not_compared_and_missing_fetches_it(tenant, cli, write, profile):
    page = "  - {call: query_wms_entities, args: {entity_type: Container, limit: %d, offset: %d}}\n"
    write("scenarios/one.yaml", "steps:\n" + page % (20, 0))
    cli("record", "--profile", profile)
    write("scenarios/one.yaml", "steps:\n" + page % (20, 0) + page % (3, 4))
    assert "inferred: step 2" in cli("run", "--update").out
    assert "Step 2 was not compared" in cli("record", "--profile", profile, "--check", "--strict", status=1).out
    assert "Fetched 1 missing answer." in cli("record", "--profile", profile, "--missing").out
    cli("run", "--strict")
    cli("record", "--profile", profile, "--check", "--strict")


def test_missing_keeps_the_answers_of_an_inferred_step_that_has_its_own(tenant, cli, write):
    scenario = "steps: [{call: call_query_api, args: {expression: 'Context.Containers.Max(%s => %s.Height)'}}]"
    write("scenarios/one.yaml", scenario % ("x", "x"))
    cli("record")
    write("scenarios/one.yaml", scenario % ("y", "y"))
    tenant.seen.clear()
    out = cli("record", "--missing").out
    assert ("Step 1 stays inferred" in out, "Nothing is missing" in out, tenant.seen) == (True, False, [])


def test_an_excerpt_of_a_large_log_may_replay_another_total(tenant, cli, write):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/app.log", "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n" * 50_000 + f"Timeout {PASSWORD}\n")
    write("scenarios/one.yaml", "steps: [{call: search_logs, args: {query: Timeout}}]")
    assert "1 passed" in cli("record").out


CUSTOMERS = "steps:\n  - {call: query_wms_entities, args: {entity_type: Customer}}\n"
ALIASES = "  - {call: count_wms_entities, args: {entity_type: Alias}}\n"


@pytest.mark.parametrize("added", ["", ALIASES])
def test_missing_carries_the_snapshot_over_to_a_new_mask(tenant, cli, write, workspace, added):
    write("scenarios/one.yaml", CUSTOMERS)
    cli("record")
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    write("scenarios/one.yaml", CUSTOMERS + added)
    assert "Wrote scenarios/__snapshots__/one.json" in cli("record", "--missing").out
    assert (
        tenant.data.entities["Customer"].rows[0]["Name"].encode() not in (workspace / "cassettes/one.json").read_bytes()
    )
    cli("run", "--strict")


def test_missing_does_not_lock_a_step_that_differed_before(tenant, cli, write, workspace):
    write("scenarios/one.yaml", CUSTOMERS)
    cli("record")
    snapshot = workspace / "scenarios/__snapshots__/one.json"
    snapshot.write_bytes(snapshot.read_bytes().replace(b'"Customers"', b'"Clients"'))
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    write("scenarios/one.yaml", CUSTOMERS + ALIASES)
    assert "table_name was" in cli("record", "--missing", status=1).out
    cli("run", status=1)


def test_missing_says_so_if_the_whole_cassette_is_another_tenants(tenant, start_tenant, cli, write):
    write("wmsdiag.toml", tenant.profile() + start_tenant("GLOBEX").profile("globex"))
    write("scenarios/one.yaml", CUSTOMERS)
    cli("record", "--profile", "acme")
    said = cli("record", "--profile", "globex", "--missing").out
    assert "Nothing was fetched from globex: the cassette comes from acme." in said


def test_two_profiles_are_refused_before_either_is_reached(tenant, cli, write):
    write("scenarios/one.yaml", CUSTOMERS)
    said = cli("record", "--profile", "demo", "--profile", "acme", "--per-profile", status=2).err
    assert "takes one --profile" in said
    assert tenant.seen == []
