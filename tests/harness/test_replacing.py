"""When `record` may replace a cassette: whose it is, whether it is evidence, and whether the new one is as good."""

import json
import shlex
import shutil

import pytest

from tests.support.processes import WMSDIAG
from wmsdiag import __version__

ALIASES = "steps: [{call: query_wms_entities, args: {entity_type: Alias}}]"
CONTAINERS = "steps: [{call: count_wms_entities, args: {entity_type: Container}}]"
BOTH = ALIASES.removesuffix("]") + ", " + CONTAINERS.removeprefix("steps: [")
ENTRY = "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n"
DEADLOCK = {"Message": "The transaction was deadlocked."}


@pytest.fixture
def files(workspace):
    """The content of every cassette and snapshot."""
    return lambda: {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.json")}


@pytest.fixture
def needs_replace(cli, files):
    """Asserts that `record` keeps the files and names --replace, which then rewrites them. Returns the refusal."""

    def needs_replace(*arguments, status=1, status_with_replace=0):
        before = files()
        refusal = cli("record", *arguments, status=status).out
        assert files() == before
        assert "--replace" in refusal
        assert "Wrote" not in refusal
        assert "Wrote cassettes/" in cli("record", *arguments, "--replace", status=status_with_replace).out
        assert files() != before
        return refusal

    return needs_replace


@pytest.fixture
def recorded(tenant, cli, write):
    write("scenarios/one.yaml", ALIASES)
    cli("record")
    tenant.seen.clear()
    return tenant


@pytest.fixture
def unidentified(recorded, workspace):
    """A cassette without a fingerprint, as release 0.1.0 wrote them."""
    path = workspace / "cassettes/one.json"
    document = json.loads(path.read_bytes())
    del document["metadata"]["profiles"]["acme"]["fingerprint"]
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def test_ordinary_changes_of_data_are_recorded_plainly(recorded, cli, files):
    before = files()
    cli("record")
    assert files() == before
    del recorded.data.entities["Alias"].rows[1:]
    assert "1 passed" in cli("record").out
    assert all(content != before[path] for path, content in files().items())


@pytest.mark.parametrize("arguments", [[], ["scenarios/one.yaml"], ["--update"]])
def test_a_passing_server_error_does_not_replace_a_good_cassette(recorded, needs_replace, arguments):
    recorded.answer("QueryExecute", 500, DEADLOCK)
    refusal = needs_replace(*arguments, status_with_replace=1)
    assert "step 1 now fails with http_error" in refusal
    assert "0 passed, 1 failed" in refusal


@pytest.mark.parametrize(
    ("status", "body", "described"),
    [(500, DEADLOCK, "HTTP 500"), (404, "Gone", "HTTP 404"), (200, "<p>Back soon</p>", "a reply that is not JSON")],
)
def test_nor_does_an_error_that_the_tool_goes_on_without(recorded, cli, files, status, body, described):
    before = files()
    recorded.answer("EntityProperties", status, body)
    refusal = cli("record", "--update", status=1).out
    assert f"EntityProperties now gives {described}" in refusal
    assert "The step failed" not in refusal
    assert files() == before


def test_an_expected_error_is_not_replaced_by_one_of_another_cause(tenant, cli, write, needs_replace):
    tenant.answer("QueryScalar", 500, {"Message": "Access is denied."}, times=2)
    step = "call: call_query_api, args: {expression: Context.Alias.Count()}, expect: {error: http_error}"
    write("scenarios/one.yaml", f"steps: [{{{step}}}]")
    cli("record")
    cli("record")
    tenant.answer("QueryScalar", 500, DEADLOCK)
    assert "now gives HTTP 500" in needs_replace("--update")


@pytest.mark.parametrize("scenario", [ALIASES, CONTAINERS])
@pytest.mark.parametrize("arguments", [[], ["--per-profile"], ["--update"]])
def test_an_emptied_table_does_not_replace_one_with_rows(tenant, cli, write, needs_replace, scenario, arguments):
    write("scenarios/one.yaml", scenario)
    cli("record", *arguments)
    tenant.data.entities["Alias"].rows.clear()
    tenant.data.entities["Container"].rows.clear()
    assert "had rows, and now has none" in needs_replace(*arguments)


def query(expression):
    return f"{{call: call_query_api, args: {{expression: 'Context.Containers{expression}'}}}}"


def page(limit, offset=0):
    return f"{{call: query_wms_entities, args: {{entity_type: Container, limit: {limit}, offset: {offset}}}}}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (page(3), page(4)),
        (page(3), "{call: list_wms_profiles}, " + page(4)),
        (query(".OrderBy(c => c.Code).Take(3)"), query(".OrderByDescending(c => c.Height).Take(3)")),
        (query(".Where(c => c.Code != null && c.Height > 0).Take(3)"), query(".Count(x => x.Height > 0)")),
    ],
)
def test_nor_does_it_if_the_step_was_edited_without_a_new_condition(tenant, cli, write, needs_replace, before, after):
    write("scenarios/one.yaml", f"steps: [{before}]")
    cli("record")
    write("scenarios/one.yaml", f"steps: [{after}]")
    tenant.data.entities["Container"].rows.clear()
    assert "Containers had rows, and now has none" in needs_replace("--update")


@pytest.mark.parametrize(
    "after",
    [
        query(".Where(c => c.Height < 0).Take(3)"),
        f"{page(3)}, {page(3, offset=9000)}",
        page(3, offset=9000).replace("}}", "}, expect: {result: {items: []}}}"),
    ],
)
def test_a_new_condition_or_a_page_past_the_end_may_find_nothing(tenant, cli, write, after):
    write("scenarios/one.yaml", f"steps: [{page(3)}]")
    cli("record")
    write("scenarios/one.yaml", f"steps: [{after}]")
    assert "1 passed" in cli("record", "--update").out


def test_nor_does_one_of_several_tables_that_a_step_reads(tenant, cli, write, needs_replace):
    write("scenarios/one.yaml", "steps: [{call: trace_code, args: {code: SO-1042}}]")
    cli("record")
    tenant.data.entities["Task"].rows.clear()
    assert "Tasks had rows, and now has none" in needs_replace()


def test_another_servers_cassette_is_kept_in_the_same_way(tenant, cli, write, files):
    server = ["--server", shlex.join([*WMSDIAG, "serve"])]
    write("scenarios/one.yaml", ALIASES)
    cli("record", *server)
    before = files()
    tenant.data.entities["Alias"].rows.clear()
    assert "Alias had rows, and now has none" in cli("record", *server, status=1).out
    assert files() == before


def test_what_a_step_was_edited_to_expect_is_no_loss(recorded, cli, write):
    recorded.data.entities["Alias"].rows.clear()
    write("scenarios/one.yaml", ALIASES.replace("}}]", "}, expect: {result: {items: []}}}]"))
    assert "1 passed" in cli("record", "--update").out


def test_a_better_recording_replaces_one_with_an_error(tenant, cli, write):
    write("scenarios/one.yaml", ALIASES)
    tenant.answer("QueryExecute", 500, DEADLOCK)
    cli("record", status=1)
    tenant.rules.clear()
    assert "1 passed" in cli("record").out


def test_missing_does_not_add_a_passing_error_for_good(recorded, cli, write, files):
    before = files()
    write("scenarios/one.yaml", BOTH)
    recorded.answer("QueryScalar", 500, DEADLOCK)
    assert "step 2 now fails with http_error" in cli("record", "--missing", status=1).out
    assert files() == before


@pytest.fixture
def logged(tenant, cli, write):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["share", "plc"]'))
    write("share/app.log", ENTRY)
    write("plc/plc.log", ENTRY)
    write("scenarios/logs.yaml", "steps: [{call: read_recent_logs}, {call: get_entity_metadata}]")
    write("scenarios/rows.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record")
    return tenant


@pytest.mark.parametrize("lost", [["share", "plc"], ["plc"]])
def test_a_log_share_that_is_down_costs_no_recording_and_stops_no_other(logged, cli, workspace, files, lost):
    before = files()
    for folder in lost:
        shutil.rmtree(workspace / folder)
    said = cli("record", "--update", status=1).out
    assert "cassettes/logs.json was kept" in said
    assert "1 passed, 1 failed" in said
    assert files() == before
    del logged.data.entities["Alias"]
    assert "0 passed, 2 failed" in cli("record", "--check", status=1).out


def test_a_log_folder_that_is_emptied_is_a_loss_and_a_log_that_rolls_is_not(logged, cli, workspace, needs_replace):
    (workspace / "plc/plc.log").rename(workspace / "plc/plc-2.log")
    cli("record", "logs")
    (workspace / "plc/plc-2.log").unlink()
    assert "the log folder plc had files" in needs_replace("logs")


def test_a_tenant_that_never_had_logs_skips_the_scenarios_that_read_them(tenant, cli, write):
    write("scenarios/logs.yaml", "steps: [{call: read_recent_logs}]")
    write("scenarios/rows.yaml", ALIASES)
    cli("record", "--profile", "demo")
    said = cli("record").out
    assert "Skipped: step 1 reads logs" in said
    assert "1 passed, 0 failed, 1 skipped" in said


@pytest.mark.parametrize("profile", ["acme", "demo"])
@pytest.mark.parametrize(
    ("name", "text", "what"),
    [
        ("conversations/one", ALIASES, "a recorded conversation"),
        ("moved", "title: A conversation of 2026-08-24 at 09:15 UTC\n" + ALIASES, "a recorded conversation"),
        ("anomalies/one", ALIASES, "the evidence of a reported anomaly"),
        ("one", ALIASES.replace("}}]", "}, known_failure: true}]"), "the evidence of a known failure"),
    ],
)
def test_evidence_is_kept_even_if_its_file_is_named(tenant, cli, write, name, text, what, profile):
    arguments = ["record", write(f"scenarios/{name}.yaml", text), "--profile", profile]
    cli(*arguments)
    tenant.seen.clear()
    refusal = cli(*arguments, status=1).out
    assert f"was kept, because it is {what}" in refusal
    assert tenant.seen == []
    assert "Wrote cassettes/" in cli(*arguments, "--replace").out


@pytest.mark.parametrize("arguments", [[], ["--per-profile"]])
@pytest.mark.parametrize("damage", ["<<<<<<< HEAD\n{}", "{}\n=======\n", ""])
def test_a_damaged_cassette_is_kept_for_mending(tenant, cli, write, workspace, needs_replace, damage, arguments):
    write("scenarios/one.yaml", ALIASES)
    cli("record", *arguments)
    path = next(workspace.glob("cassettes/**/one.json"))
    path.write_text(damage.format(path.read_text(encoding="utf-8")), encoding="utf-8")
    assert "it is damaged" in needs_replace(*arguments, status=2)


@pytest.fixture(params=["another name", "another address", "another code"])
def other(request, recorded, start_tenant, write):
    """A tenant other than the recorded one, configured as the only profile."""
    if request.param == "another code":
        recorded.data.name = "GLOBEX"
        write("wmsdiag.toml", recorded.profile())
        return recorded
    other = start_tenant()
    write("wmsdiag.toml", other.profile("globex" if request.param == "another name" else "acme"))
    return other


def test_another_tenants_cassette_is_kept_whatever_the_profiles_are_called(other, cli, needs_replace):
    assert "was kept, because it comes from" in cli("record", status=1).out
    assert other.seen == []
    assert "compares two tenants" in cli("record", "--check").out
    needs_replace("scenarios/one.yaml")


@pytest.mark.parametrize("flags", [[], ["--replace"]])
def test_missing_never_mixes_two_tenants(other, cli, write, flags):
    write("scenarios/one.yaml", BOTH)
    assert "tenants must not be mixed" in cli("record", "--missing", *flags, status=1).out
    assert other.seen == []


def test_missing_does_not_mix_a_real_tenant_into_demo_data(tenant, cli, write):
    write("scenarios/one.yaml", ALIASES)
    cli("record", "--profile", "demo")
    write("scenarios/one.yaml", BOTH)
    assert "tenants must not be mixed" in cli("record", "--missing", status=1).out


def test_a_colleagues_name_for_the_tenant_on_another_machine_is_the_same_tenant(
    recorded, start_tenant, cli, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "colleague"))
    theirs = recorded.profile("madrid").replace(recorded.url, recorded.url + "/")
    write("wmsdiag.toml", theirs + start_tenant("GLOBEX").profile("acme"))
    assert "Wrote cassettes/one.json" in cli("record", "--profile", "madrid").out


def test_the_demo_gives_way_to_a_real_tenant_and_not_the_other_way_round(tenant, cli, write, needs_replace):
    write("scenarios/one.yaml", ALIASES)
    cli("record", "--profile", "demo")
    tenant.data.entities["Alias"].rows.clear()
    assert "1 passed" in cli("record").out
    assert "it comes from acme" in needs_replace("--profile", "demo")


def test_a_cassette_without_a_fingerprint_goes_by_name_and_a_copy_is_kept(unidentified, cli, workspace):
    original = unidentified.read_bytes()
    assert ".wmsdiag/replaced/cassettes/one.json keeps it" in cli("record").out
    assert (workspace / ".wmsdiag/replaced/cassettes/one.json").read_bytes() == original
    assert "keeps it" not in cli("record").out


def test_under_another_name_only_the_person_can_say_whose_it_is(unidentified, recorded, cli, write):
    write("wmsdiag.toml", recorded.profile("madrid"))
    write("scenarios/one.yaml", BOTH)
    assert "nothing to show which tenant that was" in cli("record", status=1).out
    assert "If that was madrid, say so by adding --replace" in cli("record", "--missing", status=1).out
    assert recorded.seen == []
    assert "Fetched 1 missing" in cli("record", "--missing", "--replace", "--update").out
    assert "fingerprint" not in unidentified.read_text(encoding="utf-8")


@pytest.mark.parametrize("before", ["nothing", "the demo", "other steps"])
def test_a_check_with_nothing_to_compare_fails(tenant, cli, write, before):
    write("scenarios/one.yaml", ALIASES)
    if before != "nothing":
        cli("record", "--profile", "demo" if before == "the demo" else "acme")
    if before == "other steps":
        write("scenarios/one.yaml", CONTAINERS)
    assert "Nothing was compared for acme" in cli("record", "--check", status=1).out


def test_so_does_a_check_of_several_customers_if_one_was_never_recorded(tenant, start_tenant, cli, write):
    write("scenarios/one.yaml", ALIASES)
    cli("record", "--per-profile")
    write("wmsdiag.toml", tenant.profile() + start_tenant("GLOBEX").profile("globex"))
    said = cli("record", "--per-profile", "--check", status=1).out
    assert "Nothing was compared for globex" in said
    assert "Nothing was compared for acme" not in said


def test_an_emptied_table_does_not_replace_the_rows_of_an_outdated_step(tenant, cli, write, workspace, needs_replace):
    step = "{call: count_wms_entities, args: {entity_type: Container, filters: {field: Height, op: gt, value: 0}}}"
    write("scenarios/one.yaml", f"steps: [{step}]")
    cli("record")
    path = workspace / "cassettes/one.json"
    text = path.read_text(encoding="utf-8").replace("x.Height >", "x.Height.Value >")
    path.write_text(text.replace(f'"{__version__}"', '"0.1.0"'), encoding="utf-8")
    assert "1 outdated" in cli("run").out
    tenant.data.entities["Container"].rows.clear()
    assert "Containers had rows, and now has none" in needs_replace("--update")
