"""Each side's secrets and masks, in results, pages and recordings of one call that reads two profiles."""

import json

import pytest

from tests.support.comparing import changes, row
from tests.support.processes import call, served
from tests.support.tenant import PASSWORD
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.privacy.pseudonyms import PSEUDONYM

BETAS_PASSWORD = "only-beta-knows-this"
HIDDEN = ("Harbour", "Quayside", "Peñalara", BETAS_PASSWORD, "p@ss", "127.0.0.1")
ARGUMENTS = {"other": "beta", "what": ["parameters"], "entity_type": "Customer"}


@pytest.fixture
def private(pair, write, workspace, monkeypatch):
    """Only beta masks names. Each tenant holds the other's password in a parameter."""
    pair.configure(beta='mask = ["Name"]')
    before, _, after = (workspace / "wmsdiag.toml").read_text().rpartition("TEST_PASSWORD")
    write("wmsdiag.toml", f"{before}BETAS_PASSWORD{after}")
    monkeypatch.setenv("BETAS_PASSWORD", BETAS_PASSWORD)
    pair.beta.data.password = BETAS_PASSWORD
    pair.keep_only("Customer")
    row(pair.beta, "Customer", Code="CU-004").update(Name="Quayside Foods", Address="c/o Quayside Foods")
    row(pair.acme, "Parameter", Code=PARAMETER)["DefaultValue"] = f"user=a;password={BETAS_PASSWORD}"
    row(pair.beta, "Parameter", Code=PARAMETER)["DefaultValue"] = f"user=b;password={PASSWORD}"
    return pair


def test_what_one_side_hides_is_hidden_on_both_and_still_compared(private, cli, stored):
    result = private.open_tools().ok("compare_profiles", **ARGUMENTS)
    parameter, name, address = changes(result)
    assert parameter[3:] == ("user=a;password=REDACTED", "user=b;password=REDACTED")
    assert all(PSEUDONYM.fullmatch(each) for each in name[3:])
    assert address[4] == f"c/o {name[4]}"
    ran = cli("diff", "acme", "beta", "--what", "parameters", "--entity", "Customer", status=1)
    assert name[4] in stored()
    assert not [each for each in HIDDEN if each in json.dumps(result, ensure_ascii=False) + ran.text + stored()]


def test_a_cut_through_a_long_text_leaves_no_part_of_a_secret(private):
    for tenant, end in ((private.acme, "1"), (private.beta, "2")):
        row(tenant, "Parameter", Code=PARAMETER)["DefaultValue"] = f"{'x' * 300}{BETAS_PASSWORD}{' ' * 30}{end}"
    (item,) = private.compare(what=["parameters"])["items"]
    assert item["after"] == f"…xxREDACTED{' ' * 30}2"


def test_a_warning_about_one_side_holds_no_secret_of_the_other(private):
    private.acme.answer("/Workflow/", 500, {"Message": f"The link failed with {BETAS_PASSWORD}."})
    assert "The link failed with REDACTED" in private.compare(what=["dictionary"])["warnings"][0]


@pytest.mark.parametrize("hidden", ["REDACTED", "masked-0123456789ab"])
def test_a_value_that_came_hidden_is_not_compared(pair, hidden):
    row(pair.beta, "Customer", Code="CU-004")["Name"] = hidden
    result = pair.compare(entity_type="Customer")
    assert result["items"] == []
    assert result["not_compared"] == ["rows of Customer: Name is masked or holds a secret (CU-004)"]


def test_rows_are_not_called_added_or_removed_when_codes_came_masked(pair):
    row(pair.beta, "Customer", Code="CU-004")["Code"] = "masked-0123456789ab"
    result = pair.compare(entity_type="Customer")
    assert (result["items"], result["counts"]) == ([], {"rows of Customer": {"equal": 5, "not_fully_compared": 2}})


def test_record_reaches_a_second_tenant_only_for_a_named_file_and_it_replays(private, cli, write, stored, replayed):
    steps = [{"call": "compare_profiles", "args": ARGUMENTS, "expect": {"result": {"total": 3}}}] * 2
    path = write("scenarios/both.yaml", json.dumps({"steps": steps}))
    assert "name its file" in cli("record", status=1).text
    assert private.beta.seen == []

    assert "Masked: Customer.Address, Customer.Name." in cli("record", path).text
    assert "drift" not in cli("record", path, "--check").out

    private.acme.stop()
    private.beta.stop()
    cli("run", "--strict")
    assert "beta: This is replayed from a recording, not live data." in replayed("both")[0]["warnings"]
    assert not [each for each in HIDDEN if each in stored()]


@pytest.mark.anyio
async def test_a_recorded_conversation_and_an_anomaly_hold_both_sides(private, cli, stored, workspace):
    async with served("--record") as client:
        await call(client, "get_entity_schema", profile="beta", entity_type="Customer")
        result = await call(client, "compare_profiles", **ARGUMENTS)
        expect = {"result": {"total": 0}}
        report = await call(client, "report_anomaly", call_id=result["call_id"], summary="They differ", expect=expect)
    # Only the two passwords, which the recording lacks, can no longer be compared.
    assert "offline, not_compared, truncated differ" in str(report["warnings"])
    private.acme.stop()
    private.beta.stop()
    assert "0 failed" in cli("run").out
    assert len(list(workspace.glob("cassettes/*/*.json"))) == 2
    assert "cassette_miss" not in stored()
    assert not [each for each in HIDDEN if each in stored()]


def test_a_recording_keeps_a_difference_in_an_elements_tenant_and_names_no_tenant(pair, cli, write, stored, replayed):
    members = {"Own": ("acme", "BETA"), "Other": ("Nordwind", "Südwind"), "Copied": ("ACME", "ACME")}
    for side, tenant in enumerate((pair.acme, pair.beta)):
        tenant.data.dictionary["Workflow"] = [
            {"id": name, "name": name, "version": 1, "Call": {"Tenant": values[side]}}
            for name, values in members.items()
        ]
    arguments = {"other": "beta", "what": ["dictionary"], "query": "Workflow"}
    path = write("scenarios/both.yaml", json.dumps({"steps": [{"call": "compare_profiles", "args": arguments}]}))

    cli("record", path)

    [result] = replayed("both")
    assert [(each["name"], each["path"]) for each in result["items"]] == [("Workflow Other", "Call/Tenant")]
    assert "Workflow Copied" in " ".join(result["not_compared"])
    assert not [each for each in ("ACME", "BETA", "Nordwind", "dwind") if each in stored()]
