import gzip
import json
import os
from urllib.parse import parse_qsl

import httpx
import pytest
import vcr
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.fixtures.shipped import copy_to
from tests.support.processes import listening
from tests.support.tenant import CLIENT_SECRET, PASSWORD

COUNT = "{call: count_wms_entities, args: {entity_type: Alias}}"


@pytest.fixture
def cassette(workspace, write):
    write("scenarios/one.yaml", f"steps: [{COUNT}]")
    return workspace / "cassettes/one.json"


def expecting(write, expect):
    write("scenarios/one.yaml", f"steps: [{COUNT[:-1]}, expect: {expect}}}]")


def test_everything_recorded_on_a_socket_replays_with_the_tenant_stopped(tenant, cli, write, workspace):
    tenant.data.entities["Container"].rows[0]["Comment"] = "Only on this tenant"
    write("logs/wms.log", "2026-08-24 09:15:02,123 [14] ERROR Picking - failed\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    copy_to(workspace, with_simulated=False)
    shipped = len(list(workspace.glob("scenarios/**/*.yaml")))
    # Two others name the demo profile, or have settings for it.
    demo_only = len(list(workspace.glob("scenarios/demo/*.yaml"))) + 2

    assert f"{shipped - demo_only} passed, 0 failed, {demo_only} skipped" in cli("record").out
    first = {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.json")}
    tenant.on("/AD/", lambda connection: (tenant.data.tokens.clear(), connection.pass_on()), times=1)
    assert "drift" not in cli("record").out
    assert [path for path, content in first.items() if path.read_bytes() != content] == []

    tenant.stop()
    (workspace / "wmsdiag.toml").unlink()
    (workspace / "logs/wms.log").unlink()
    assert f"{shipped} passed, 0 failed" in cli("run").out


def test_a_miss_shows_the_closest_request_the_difference_and_the_command(tenant, cli, write, cassette):
    cli("record")
    write("scenarios/one.yaml", f"steps: [{COUNT.replace('Alias', 'Product')}]")
    out = cli("run", status=1).out
    assert "error cassette_miss" in out
    assert 'Closest: POST /ApplicationService/api/QueryScalarExecute {"Application": "EasyWMS"' in out
    assert "Differs: 'Alias' is now 'Products'" in out
    assert "`wmsdiag record scenarios/one.yaml --profile PROFILE`" in out


def test_each_step_gets_its_own_answer_to_the_same_request(tenant, cli, write):
    for total in (1, 2):
        tenant.answer("QueryScalar", 200, total, times=1)
    steps = [f"{COUNT[:-1]}, expect: {{result: {{total: {total}}}}}}}" for total in (1, 2)]
    write("scenarios/one.yaml", f"steps: [{', '.join(steps)}]")
    cli("record")
    cli("run")


@pytest.mark.parametrize(
    ("fault", "expect"),
    [
        (lambda c: c.stall(), "{error: unreachable, contains: timed out}"),
        (lambda c: c.reset(), "{error: unreachable, contains: The connection broke}"),
        (lambda c: c.reply(200, gzip.compress(b"41"), {"Content-Encoding": "gzip"}), "{result: {total: 41}}"),
        (lambda c: c.reply(200, "41".encode("utf-16")), "{result: {total: 41}}"),
        (lambda c: c.reply(500, "Délai €".encode("cp1252")), "{error: http_error, contains: Délai €}"),
        (
            lambda c: c.reply(500, "Błąd".encode("cp1250"), {"Content-Type": "text/plain; charset=windows-1250"}),
            "{error: http_error, contains: Błąd}",
        ),
        (lambda c: c.reply(500, bytes(range(256))), "{error: http_error}"),
    ],
)
def test_failures_and_encodings_record_and_replay(tenant, cli, write, fault, expect):
    write("wmsdiag.toml", tenant.profile(extra="timeout = 1.4"))
    tenant.on("QueryScalar", fault)
    expecting(write, expect)
    cli("record")
    tenant.stop()
    cli("run")


def test_a_refused_connection_records_and_replays(tenant, cli, write):
    tenant.stop()
    expecting(write, "{error: unreachable, contains: Could not connect}")
    cli("record")
    cli("run")


def test_only_the_last_attempt_of_a_retried_read_is_kept(tenant, cli, cassette):
    tenant.answer("QueryScalar", 503, times=1)
    cli("record")
    assert {each["response"]["status"]["code"] for each in json.loads(cassette.read_bytes())["interactions"]} == {200}


@pytest.mark.parametrize(
    "trouble",
    [
        lambda tenant: tenant.stop(),
        lambda tenant: setattr(tenant.data, "password", "changed"),
        lambda tenant: tenant.answer("oauth", 200, "<html>Sign in</html>"),
        lambda tenant: tenant.answer("oauth", 500),
        lambda tenant: tenant.answer("QueryScalar", 503, headers={"Retry-After": "600"}),
        lambda tenant: tenant.answer("Metadata", 502, headers={"Retry-After": "600"}),
    ],
)
def test_a_recording_that_fails_on_login_or_the_network_leaves_the_old_one(tenant, cli, cassette, write, trouble):
    write("scenarios/two.yaml", f"steps: [{COUNT}]")
    cli("record")
    before = cassette.read_bytes()
    tenant.seen.clear()
    trouble(tenant)
    assert "Recording stopped" in cli("record", status=3).err
    assert cassette.read_bytes() == before
    assert sorted(path.name for path in cassette.parent.iterdir()) == ["one.json", "two.json"]
    assert len(tenant.requests("oauth")) <= 1


def test_made_up_data_never_replaces_a_real_recording(tenant, cli, cassette):
    cli("record")
    before = cassette.read_bytes()
    assert "made-up data would replace it" in cli("record", "--profile", "demo", status=1).out
    assert cassette.read_bytes() == before


@given(
    rows=st.lists(
        st.dictionaries(
            st.text(min_size=1, max_size=5),
            st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=10),
            min_size=1,
            max_size=3,
        ),
        max_size=3,
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_replayed_result_equals_the_live_one(tenant, acme, cli, write, workspace, replayed, rows, encoding):
    tenant.rules.clear()
    page = json.dumps(rows, ensure_ascii=False).encode(encoding, "backslashreplace")
    tenant.on("GenericSearch", lambda connection: connection.reply(200, [] if connection.seen.json["Skip"] else page))
    write("scenarios/one.yaml", "steps: [{call: generic_search, args: {query: a}}]")
    cli("record", "--update", "--replace")
    live, (offline,) = acme.ok("generic_search", query="a"), replayed("one")
    assert offline | {"call_id": live["call_id"], "warnings": []} == live


def log_in_and_count(url, username, password, tenant):
    """A client that knows nothing of wmsdiag."""
    with httpx.Client(base_url=url, trust_env=False) as client:
        form = {"grant_type": "password", "username": username, "password": password, "tenant_code": tenant}
        token = client.post("/EasySts/oauth/token", data=form, auth=("support-client", CLIENT_SECRET)).json()
        client.headers["Authorization"] = f"Bearer {token['access_token']}"
        client.get("/ApplicationService/api/Metadata/Entities", params={"applicationName": "EasyWMS"})
        for skip in (0, 2):
            client.post("/AD/api/Event/GetByApplication", json=["EasyWMS", tenant, 500, skip])
        query = {"QueryType": 0, "Expression": "Context.Alias.Count()", "Application": "EasyWMS"}
        return client.post("/ApplicationService/api/QueryScalarExecute", json=query).json()["Value"]


@pytest.fixture
def two_steps(tenant, write):
    tenant.data.dictionary = {"Event": [{"name": "Démarré"}, {"name": "Stopped"}]}
    events = "{call: get_ad_elements, args: {element_type: Event}, expect: {contains: Démarré}}"
    write("scenarios/one.yaml", f"steps: [{COUNT}, {events}]")


def test_stock_vcrpy_replays_our_cassette(tenant, cli, two_steps):
    cli("record")
    tenant.stop()
    stock = vcr.VCR(serializer="json", record_mode="none", match_on=["method", "path", "query", "body"])
    with stock.use_cassette("cassettes/one.json") as played:
        assert log_in_and_count(tenant.url, "USER", "REDACTED", "TENANT") == len(tenant.data.entities["Alias"].rows)
    assert played.all_played


@pytest.mark.parametrize("serializer", ["json", "yaml"])
def test_we_replay_and_upgrade_a_cassette_of_stock_vcrpy(tenant, cli, two_steps, stored, serializer):
    if serializer == "yaml":
        tenant.on("/AD/", lambda c: c.reply(200, gzip.compress(c.ask_tenant().content), {"Content-Encoding": "gzip"}))
    with vcr.VCR(serializer=serializer).use_cassette(f"cassettes/one.{serializer}"):
        log_in_and_count(tenant.url, "admin", PASSWORD, "ACME")
    tenant.stop()
    assert "1 passed" in cli("run", "--update").out
    assert f"cassettes/one.{serializer}" in cli("upgrade").out.partition("held secrets")[2]
    assert [token for token in tenant.data.tokens if token in stored()] == []
    assert "1 passed" in cli("run").out


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "damaged cassette (it is empty)"),
        (lambda text: text[:500], "damaged cassette"),
        (lambda text: "[1]", "damaged cassette"),
        (lambda text: text.replace('"status"', '"state"'), "'status' is missing"),
        (lambda text: text.replace('"step": 1', '"step": "one"'), "a step is not a number"),
        (lambda text: text.replace('"writes": "never"', '"writes": "yes"'), "writes: should be"),
        (
            lambda text: text.replace('"format_version": 2', '"format_version": 3'),
            "version 3, and this wmsdiag reads up to 2",
        ),
        (lambda text: "interactions: !!python/object/apply:os.getcwd []", "damaged cassette"),
        (
            lambda text: "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases expand",
        ),
        (lambda text: text.replace('"step": 1', '"step": "1"'), "interactions[0].response.step: "),
        (lambda text: text.replace('"code": 200', '"code": "OK"'), "interactions[0].response.status.code: should be"),
        (lambda text: text.replace('"format_version": 2', '"format_version": "2"'), "metadata.format_version: should"),
        (lambda text: text.replace(": 25000", ': "25000"'), "metadata.profiles.demo.max_result_chars: should be"),
        (lambda text: '{"a":' * 100_000, "damaged cassette"),
        (lambda text: text.replace('"code": 200', '"code": 1e999'), "damaged cassette"),
    ],
)
def test_a_bad_cassette_is_a_named_error_that_stops_no_other_scenario(cli, write, cassette, damage, cause):
    write("scenarios/two.yaml", f"steps: [{COUNT}]")
    cli("record", "--profile", "demo")
    cassette.write_text(damage(cassette.read_text(encoding="utf-8")), encoding="utf-8")
    out = cli("run", status=2).out
    assert cause in out
    assert "one.json: " in out
    assert "1 passed, 1 failed" in out


def test_a_cassette_over_the_limit_is_refused_unread(cli, cassette):
    cassette.parent.mkdir()
    with cassette.open("wb") as file:
        file.truncate(257 * 2**20)
    assert "over the limit of 256 MB" in cli("run", status=2).out


def test_a_cassette_that_windows_holds_for_a_moment_is_still_written(cli, cassette, monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "Access is denied")]

    def held_once(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", held_once)
    cli("record", "--profile", "demo")
    assert (refusals, cassette.exists()) == ([], True)


def test_recording_mends_a_damaged_cassette_but_spares_a_newer_one(cli, write, cassette):
    write("cassettes/one.json", "{")
    cli("record", "--profile", "demo", "--replace")
    newer = write("cassettes/one.json", '{"metadata": {"format_version": 3}}').read_bytes()
    cli("record", "--profile", "demo", "--replace", status=2)
    assert cassette.read_bytes() == newer


def as_aiohttp(request, response):
    is_json = request["body"] and request["body"][0] in "[{"
    request["body"] = json.loads(request["body"]) if is_json else dict(parse_qsl(request["body"] or "")) or None
    request["headers"] = {}


def as_older_httpx(request, response):
    response |= {"status_code": response.pop("status")["code"], "content": response.pop("body")["string"]}
    response["http_version"] = "HTTP/1.1"


def as_tornado(request, response):
    response["headers"] = list(response["headers"].items())


@pytest.mark.parametrize("rewrite", [as_aiohttp, as_older_httpx, as_tornado])
def test_we_replay_the_forms_of_vcrpys_other_clients(tenant, cli, two_steps, workspace, rewrite):
    with vcr.VCR().use_cassette(path := workspace / "cassettes/one.yaml"):
        log_in_and_count(tenant.url, "admin", PASSWORD, "ACME")
    tenant.stop()
    document = yaml.safe_load(path.read_bytes())
    for each in document["interactions"]:
        rewrite(each["request"], each["response"])
    path.write_text(yaml.dump(document), encoding="utf-8")
    with vcr.VCR(record_mode="none").use_cassette(path) as loaded:
        assert len(loaded) == len(document["interactions"])
    assert "1 passed" in cli("run", "--update").out


def test_a_binary_request_of_stock_vcrpy_matches_itself(tenant):
    tenant.answer("/blob", 200, "found")
    with vcr.VCR().use_cassette("blob.yaml"):
        httpx.post(f"{tenant.url}/blob", content=b"\x1f\x8b\x81\xff")
    with listening("proxy", "--replay", "blob.yaml") as (url, _):
        assert httpx.post(f"{url}/blob", content=b"\x1f\x8b\x81\xff").text == "found"
