"""`record` sends a command only where a person meant it to go."""

import json
import os
import sys

import pytest

COMMAND = """
steps:
  - call: execute_command
    args: {command_name: "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", properties: {LocationCode: A-03-02}}
"""
WRITES = 'writes = "confirm"'


@pytest.fixture
def globex(tenant, start_tenant, write):
    """A second customer beside acme. Both allow commands, and there is a scenario with one."""
    globex = start_tenant("GLOBEX")
    write("wmsdiag.toml", tenant.profile(extra=WRITES) + globex.profile("globex", WRITES))
    write("scenarios/one.yaml", COMMAND)
    return globex


@pytest.fixture
def writable(tenant, write):
    write("wmsdiag.toml", tenant.profile(extra=WRITES))
    write("scenarios/one.yaml", COMMAND)
    return tenant


def test_a_command_is_recorded_with_consent_and_replayed_without_asking(writable, cli, workspace, isolated):
    cli("record", "--yes")
    first, audited = (workspace / "cassettes/one.json").read_bytes(), next(isolated.rglob("audit.jsonl")).read_bytes()
    cli("run")
    assert len(writable.data.commands) == 1
    assert next(isolated.rglob("audit.jsonl")).read_bytes() == audited
    cli("record", "--yes")
    assert (workspace / "cassettes/one.json").read_bytes() == first


@pytest.mark.parametrize("arguments", [[], ["--check", "--yes"]])
def test_recorded_consent_does_not_send_a_command_again(writable, cli, arguments):
    cli("record", "--yes")
    assert "Skipped: step 1 is a command" in cli("record", *arguments, status=1).out
    assert len(writable.data.commands) == 1
    cli("run")


def test_missing_never_sends_a_command(writable, cli, workspace):
    cli("record", "--yes")
    path = workspace / "cassettes/one.json"
    path.write_bytes(path.read_bytes().replace(b"CommandExecute", b"Elsewhere"))
    assert "cannot be fetched" in cli("record", "--missing", "--yes", status=1).out
    assert len(writable.data.commands) == 1


def test_a_step_that_expects_the_refusal_is_declined_even_with_yes(writable, cli, write):
    write("scenarios/one.yaml", COMMAND + "    expect: {error: write_refused}")
    cli("record", "--yes")
    assert writable.seen == []


def sent(tenant):
    return len(tenant.requests("CommandExecute"))


@pytest.mark.parametrize("first", [[], ["--per-profile"]])
@pytest.mark.parametrize("then", [[], ["--replace"], ["--per-profile"], ["--per-profile", "--replace"], ["--missing"]])
def test_a_command_recorded_on_one_customer_is_not_sent_to_another(tenant, globex, cli, first, then):
    cli("record", "--profile", "acme", "--yes", *first)
    status = 0 if (first, then) == ([], ["--missing"]) else 1
    cli("record", "scenarios/one.yaml", "--profile", "globex", "--yes", *then, status=status)
    assert (sent(tenant), sent(globex)) == (1, 0)


def test_nor_to_another_tenant_that_has_taken_the_profiles_name(globex, cli, write):
    cli("record", "--profile", "acme", "--yes")
    write("wmsdiag.toml", globex.profile("acme", WRITES))
    assert "it was recorded on another tenant" in cli("record", "--yes", "--replace", status=1).out
    assert sent(globex) == 0


def test_yes_sends_no_command_when_several_customers_are_recorded_at_once(tenant, globex, cli, write):
    write("scenarios/rows.yaml", "steps: [{call: get_entity_metadata}]")
    said = cli("record", "--per-profile", "--yes").out
    assert "this run has several" in said
    assert "2 passed, 0 failed, 2 skipped" in said
    assert (sent(tenant), sent(globex)) == (0, 0)


def test_a_customers_recording_without_the_command_does_not_vouch_for_it(tenant, globex, cli, write):
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", "--per-profile")
    write("scenarios/one.yaml", COMMAND)
    for name in ("acme", "globex"):
        cli("record", "--per-profile", "--profile", name, "--yes", "--update", status=1)
    assert (sent(tenant), sent(globex)) == (0, 0)


def test_a_command_is_sent_again_to_its_tenant_under_any_of_its_names(writable, cli, write):
    cli("record", "--yes")
    write("wmsdiag.toml", writable.profile("madrid", WRITES))
    cli("record", "--yes")
    assert sent(writable) == 2


def test_a_command_tried_on_the_demo_is_not_sent_to_a_tenant_unasked(writable, cli, write):
    write("wmsdiag.toml", writable.profile(extra=WRITES) + f"[profiles.demo]\n{WRITES}")
    cli("record", "--profile", "demo", "--yes")
    assert "it was recorded on the demo tenant" in cli("record", "--profile", "acme", "--yes", status=1).out
    assert sent(writable) == 0


@pytest.mark.parametrize(
    "before", [COMMAND + "    expect: {error: write_refused}", "steps: [{call: list_wms_profiles}]"]
)
def test_nor_is_one_that_another_tenants_cassette_refused_or_never_had(globex, cli, write, before):
    write("scenarios/one.yaml", before)
    cli("record", "--profile", "acme")
    write("scenarios/one.yaml", COMMAND)
    assert "it was recorded on acme" in cli("record", "--profile", "globex", "--yes", "--replace", status=1).out
    assert sent(globex) == 0


def test_in_a_shared_scenario_a_cassette_vouches_only_for_the_very_command_that_it_holds(tenant, globex, cli, write):
    on_acme = ["record", "--per-profile", "--profile", "acme", "--yes"]
    cli(*on_acme)
    write("scenarios/one.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", "--per-profile", "--profile", "globex")
    write("scenarios/one.yaml", COMMAND)
    cli(*on_acme)
    write("scenarios/one.yaml", COMMAND.replace("A-03-02", "A-01-01"))
    assert "no cassette shows this command" in cli(*on_acme, status=1).out
    assert sent(tenant) == 2


@pytest.mark.parametrize(
    ("title", "note"),
    [
        ("Imported from chat.jsonl", "In the transcript, this call failed."),
        ("Imported from chat.jsonl", ""),
        ("Renamed", "In the transcript, this call failed."),
    ],
)
def test_an_imported_command_that_is_not_marked_as_having_run_is_not_sent_unasked(writable, cli, write, title, note):
    steps = COMMAND.replace("args: {", "args: {profile: acme, ")
    write("scenarios/one.yaml", f"title: {title}{steps}    note: {note}")
    assert "it may have been declined" in cli("record", "--yes", status=1).out
    assert sent(writable) == 0


def test_yes_does_not_send_a_command_from_a_report(tenant, cli, write):
    write("wmsdiag.toml", tenant.profile(extra=WRITES))
    write("scenarios/r/one.yaml", f"report: r.md{COMMAND}")
    assert "it comes from a report" in cli("record", "--yes", "--replace", status=1).out
    assert sent(tenant) == 0


@pytest.mark.parametrize("folder", ["conversations", "anomalies"])
def test_yes_does_not_repeat_a_command_from_a_conversation(tenant, cli, write, folder):
    write("wmsdiag.toml", tenant.profile(extra=WRITES))
    write(f"scenarios/{folder}/one.yaml", COMMAND)
    assert "part of a conversation" in cli("record", "--yes", "--replace", status=1).out
    assert sent(tenant) == 0


@pytest.mark.parametrize("cassette", ["damaged", "without a fingerprint"])
def test_yes_is_not_enough_if_the_cassette_cannot_show_its_tenant(tenant, globex, cli, workspace, cassette):
    cli("record", "--profile", "acme", "--yes")
    path = workspace / "cassettes/one.json"
    document = json.loads(path.read_bytes())
    del document["metadata"]["profiles"]["acme"]["fingerprint"]
    path.write_text("<<<<<<< HEAD" if cassette == "damaged" else json.dumps(document), encoding="utf-8")
    assert "which tenant" in cli("record", "--profile", "acme", "--yes", "--replace", status=1).out
    assert sent(tenant) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_a_person_at_a_terminal_can_send_it_to_another_customer(globex, cli, monkeypatch):
    import pty

    cli("record", "--profile", "acme", "--yes")
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, encoding="utf-8") as stdin:
        keys.write(b"y\n")
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "Tenant: GLOBEX" in cli("record", "--per-profile", "--profile", "globex").err
    assert sent(globex) == 1


WAS_SENT = "The command of step 1 WAS sent to acme, though one was not recorded. Recording it again sends it again."
COUNT = "  - {call: count_wms_entities, args: {entity_type: Container}}"


def test_a_skipped_scenario_says_that_its_command_was_sent(writable, cli, write):
    write("scenarios/one.yaml", COMMAND + "  - call: read_recent_logs")
    write("scenarios/two.yaml", "steps:\n" + COUNT)
    assert cli("record", "--yes").out.count(WAS_SENT) == 1


@pytest.mark.parametrize("flags", [[], ["--per-profile"]])
def test_so_does_a_run_that_stops(writable, cli, write, flags):
    write("scenarios/one.yaml", COMMAND + COUNT)
    writable.answer("/Query", 503, "busy")
    assert WAS_SENT in cli("record", "--yes", *flags, status=3).err


def test_so_does_one_that_keeps_its_old_cassette(writable, cli, write):
    write("scenarios/one.yaml", COMMAND + COUNT)
    assert "sent to" not in cli("record", "--yes").text
    writable.data.entities["Container"].rows.clear()
    assert WAS_SENT in cli("record", "--yes", status=1).out


def test_so_does_one_whose_next_command_is_refused_and_none_follows_that(writable, cli, write):
    step = COMMAND.removeprefix("\nsteps:\n")
    write("scenarios/one.yaml", f"steps:\n{step}{step}    note: In the transcript, this call failed.\n{step}")
    said = cli("record", "--yes", status=1).out
    assert WAS_SENT in said
    assert "Nothing was sent" not in said
    assert sent(writable) == 1


def test_a_command_that_stops_at_the_login_is_not_said_to_be_sent(writable, cli):
    writable.answer("token", 401, {"error": "invalid_client"})
    assert "sent to" not in cli("record", "--yes", status=3).text
