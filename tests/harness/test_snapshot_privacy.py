"""A snapshot holds text, so nothing that the privacy policy hides may reach it."""

import json

import pytest

from tests.support.tenant import CLIENT_SECRET
from tests.support.tracing import stored_table

CONTACTS = "steps: [{call: query_wms_entities, args: {entity_type: Contact}}]"
PRIVATE = ("Made Up", "customer.example", "made-up-key")


@pytest.fixture
def snapshot(tenant, write, workspace):
    rows = [(n, f"CT-{n}", f"Made Up {n}", f"c{n}@customer.example", f"made-up-key-{n}") for n in range(1, 26)]
    columns = "Id:Int32 Code:String FullName:String Email:String ApiKey:String"
    tenant.data.entities["Contact"] = stored_table("Contacts", columns, rows)
    write("scenarios/one.yaml", CONTACTS)
    return workspace / "scenarios/__snapshots__/one.json"


@pytest.fixture
def mask_names(tenant, write):
    return lambda: write("wmsdiag.toml", tenant.profile(extra='mask = ["Contact.FullName"]'))


def found_in(path, values=PRIVATE):
    return [value for value in values if value in path.read_text(encoding="utf-8")]


def test_its_rows_are_masked_and_redacted(snapshot, mask_names, cli):
    mask_names()
    cli("record")
    assert found_in(snapshot, (*PRIVATE, "CT-1", "masked-", "REDACTED")) == ["CT-1", "masked-", "REDACTED"]


def test_a_tenants_error_loses_its_identities_and_secrets(snapshot, tenant, write, cli):
    tenant.answer("/Query", 500, {"Message": f"{tenant.url} refused {CLIENT_SECRET} of c1@customer.example"})
    write("scenarios/one.yaml", CONTACTS.replace("}}]", "}, expect: {error: http_error}}]"))
    cli("record")
    assert found_in(snapshot, (*PRIVATE, "127.0.0.1", "s3cret", "refused")) == ["refused"]


@pytest.mark.parametrize("typed", ["c1@customer.example", "Server=erp;Password=made-up-key-1;"])
def test_an_argument_typed_after_the_recording_is_hidden_alike_on_every_machine(
    cli, write, workspace, monkeypatch, tmp_path, typed
):
    step = "steps: [{call: get_ad_elements, args: {element_type: '%s'}, expect: {error: invalid_argument}}]"
    write("scenarios/one.yaml", step % "Nothing")
    cli("record", "--profile", "demo")
    write("scenarios/one.yaml", step % typed)
    cli("run", "--update")
    snapshot = workspace / "scenarios/__snapshots__/one.json"
    assert (found_in(snapshot), len(found_in(snapshot, ("MASKED", "REDACTED")))) == ([], 1)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "another-machine"))
    assert "Wrote" not in cli("run", "--update").out


def test_recording_again_applies_a_new_mask_to_it(snapshot, mask_names, cli):
    cli("record")
    assert found_in(snapshot) == ["Made Up"]
    mask_names()
    cli("record")
    assert found_in(snapshot) == []


@pytest.mark.parametrize("flags", [(), ("--missing",), ("--update",)])
def test_a_snapshot_that_record_does_not_renew_gets_the_new_mask_too(snapshot, mask_names, cli, write, stored, flags):
    aliased = "{call: call_query_api, args: {expression: 'Context.Contacts.Select(x => new { x.Id, N = x.FullName })'}}"
    steps = CONTACTS.replace("}}]", f"}}}}, {aliased}]")
    write("scenarios/one.yaml", steps)
    cli("record")
    snapshot.write_bytes(snapshot.read_bytes().replace(b'"CT-2"', b'"CT-0"'))
    write("scenarios/one.yaml", steps.replace("}},", "}, expect: {requests: 99}},"))
    mask_names()

    out = cli("record", *flags, status=1).out

    assert "Made Up" not in out + stored()
    assert 'Code was "CT-0" and is now "CT-2"' in out
    assert "step 2: call_query_api" not in out


@pytest.mark.parametrize("state", ["passing", "differing", "orphaned"])
def test_upgrade_applies_a_new_mask_to_it_and_keeps_its_verdict(snapshot, mask_names, cli, workspace, state):
    cli("record")
    if state == "differing":
        snapshot.write_bytes(snapshot.read_bytes().replace(b'"CT-2"', b'"CT-0"'))
    elif state == "orphaned":
        (workspace / "scenarios/one.yaml").unlink()
        (workspace / "cassettes/one.json").unlink()
    mask_names()
    cli("upgrade")
    assert found_in(snapshot, (*PRIVATE, "CT-1")) == ["CT-1"]
    assert "Nothing to upgrade" in cli("upgrade").out
    out = cli("run", status=0 if state == "passing" else 1).out
    assert ('Code was "CT-0" and is now "CT-2"' in out) == (state == "differing")


def test_upgrade_locks_nothing_that_it_did_not(snapshot, mask_names, cli):
    cli("record")
    document = json.loads(snapshot.read_bytes())
    (step,) = document["steps"]
    del step["warnings"], step["result"]["total"]
    snapshot.write_text(json.dumps(document), encoding="utf-8")
    mask_names()
    cli("upgrade")
    (step,) = json.loads(snapshot.read_bytes())["steps"]
    assert ("warnings" in step, "total" in step["result"], step["result"]["count"]) == (False, False, 25)
