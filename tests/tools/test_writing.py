import json
import stat
import sys

import pytest

from wmsdiag.base.calls import refusal
from wmsdiag.config import audit

NAME = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"
COMMAND = {"command_name": NAME, "properties": {"LocationCode": "A-03-02", "Reason.Code": "007", "Quantity": "5"}}


@pytest.fixture
def writer(tenant, write, open_tools):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"\ntimeout = 1'))
    return open_tools()


def confirmed(tools, arguments=COMMAND, thinking=0):
    async def agree(proposal):
        tools.clock.seconds += thinking

    return tools.run(tools.call("execute_command", arguments, consent=agree))


def audited():
    return [json.loads(line) for line in audit.path().read_text(encoding="utf-8").splitlines()]


def test_by_default_no_consent_is_enough(tenant, acme):
    assert confirmed(acme)["error"]["code"] == "write_refused"
    assert tenant.seen == []
    assert audited()[0]["event"].startswith("refused")


def test_a_confirmed_command_is_sent_as_given_and_audited(tenant, writer):
    assert confirmed(writer, thinking=300)["command_name"] == NAME
    ((sent,),) = (seen.json for seen in tenant.requests("CommandExecute"))
    assert (sent["Name"], sent["Properties"]) == (NAME, COMMAND["properties"])
    assert [(line["event"], line["tenant"], line["command"]) for line in audited()] == [
        ("confirmed", "ACME", NAME),
        ("done", "ACME", NAME),
    ]


@pytest.mark.parametrize("arguments", [{"command_name": NAME}, COMMAND | {"properties": None}, {"arguments": COMMAND}])
def test_nothing_is_inferred_for_a_write(tenant, writer, arguments):
    assert confirmed(writer, arguments)["error"]["code"] in ("invalid_argument", "unknown_parameter")
    assert tenant.seen == []


def test_an_expired_token_does_not_cost_the_command(tenant, writer):
    writer.ok("get_entity_metadata")
    tenant.data.tokens.clear()
    assert "error" not in confirmed(writer)
    assert len(tenant.requests("CommandExecute")) == 1


@pytest.mark.parametrize(
    ("fault", "unknown"),
    [
        (lambda connection: connection.stall(), True),
        (lambda connection: connection.reset(), True),
        (lambda connection: connection.reply(504), True),
        (lambda connection: connection.reply(200, "<html><title>Sign in</title>"), True),
        (lambda connection: connection.reply(503, headers={"Retry-After": "0"}), True),
        (lambda connection: connection.reply(500, "<title>Request timed out</title>"), True),
        (lambda connection: connection.reply(500, {"Message": "The location is in use"}), False),
        (lambda connection: connection.reply(401), False),
    ],
)
def test_a_command_is_never_retried_and_an_unknown_outcome_is_called_so(tenant, writer, fault, unknown):
    tenant.on("CommandExecute", fault)
    assert ("outcome is unknown" in confirmed(writer)["error"]["message"]) == unknown
    assert ("outcome is unknown" in audited()[-1]["event"]) == unknown
    assert len(tenant.requests("CommandExecute")) == 1


def test_a_command_that_cannot_be_audited_is_not_sent(tenant, writer):
    audit.path().mkdir(parents=True)
    assert "audit log" in confirmed(writer)["error"]["message"]
    assert tenant.seen == []


@pytest.mark.parametrize("allowed", [True, False])
def test_the_audit_log_holds_no_secret(tenant, write, open_tools, allowed):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"' if allowed else ""))
    properties = {"Note": f"use {tenant.data.password}", "User.Password": "1234", "Code": "A-03-02"}
    confirmed(open_tools(), {"command_name": NAME, "properties": properties})
    assert audited()[0]["properties"] == {"Note": "use REDACTED", "User.Password": "REDACTED", "Code": "A-03-02"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists in place of modes.")
def test_an_audit_log_that_others_could_read_becomes_private_and_a_torn_line_spoils_no_other(writer):
    audit.path().parent.mkdir(parents=True, exist_ok=True)
    audit.path().write_text('{"time": "2026')
    audit.path().chmod(0o644)
    confirmed(writer)
    torn, *lines = audit.path().read_text().splitlines()
    assert (torn, [json.loads(line)["event"] for line in lines]) == ('{"time": "2026', ["confirmed", "done"])
    assert stat.S_IMODE(audit.path().stat().st_mode) == 0o600


def test_what_a_reply_with_status_200_says_is_what_is_audited_and_answered(tenant, writer):
    replies = {
        "failed": [
            [{"Id": "1", "Succeeded": False, "Message": "In use"}],
            {"success": "false"},
            {"IsSuccess": 0},
            {"HasErrors": True},
            {"Errors": {"$values": [{"Code": "E1"}]}},
            {"Success": True, "Results": [{"ErrorMessage": "In use"}]},
            {"d": {"Status": "Failed"}},
            {"Data": {"ErrorCode": 17}},
            {"Result": "KO"},
            {"Message": "An error has occurred.", "ExceptionType": "System.InvalidOperationException"},
            {"title": "Conflict", "status": 409},
            "Error: the location is in use",
            "System.InvalidOperationException: in use",
            "false",
        ],
        "done": [
            "",
            "true",
            "OK",
            {"Success": True, "Errors": [], "ErrorCode": 0, "Exception": None, "HasErrors": False},
            {"Succeeded": True, "Data": {"Status": "Rejected", "ErrorMessage": "Of the row that was changed"}},
        ],
        "answered": [{"Id": 7}, {"Status": 2}, {"Errors": []}, {"Location": {"Error": "Its own"}}, "17"],
        "unknown": ['[{"Succeeded": tr'],
    }
    for event, bodies in replies.items():
        for body in bodies:
            tenant.answer("CommandExecute", 200, body, times=1)
            result = confirmed(writer)
            assert audited()[-1]["event"].partition(":")[0] == event, body
            assert result.get("error", {}).get("code") == ("command_failed" if event == "failed" else None), body
            if event in ("answered", "unknown"):
                assert "Check the data" in " ".join(result["warnings"]), body


def prompt(tools, arguments=COMMAND):
    shown = []

    async def decline(proposal):
        shown.append(str(proposal))
        raise refusal("the person declined.")

    tools.run(tools.call("execute_command", arguments, consent=decline))
    return shown[0]


def test_only_a_repeat_of_the_same_change_on_the_same_tenant_is_called_one(tenant, start_tenant, write, open_tools):
    writes = 'writes = "confirm"'
    profiles = [tenant.profile("acme", writes), tenant.profile("alias", writes), start_tenant().profile("test", writes)]
    write("wmsdiag.toml", "".join(profiles))
    tools = open_tools()
    secret = COMMAND | {"properties": {"Password": "new-password"}}
    tenant.answer("CommandExecute", 504, times=2)
    confirmed(tools)
    confirmed(tools, secret)
    respelt = {"quantity": 5, "Reason.Code": "007", "LocationCode": "A-03-02"}
    repeats = [COMMAND, secret, COMMAND | {"properties": respelt}, COMMAND | {"profile": "alias"}]
    others = [COMMAND | {"profile": "test"}, COMMAND | {"properties": respelt | {"quantity": 6}}]
    assert ["outcome is unknown" in prompt(tools, each) for each in repeats + others] == [True] * 4 + [False] * 2

    # It may have been refused because the first one had run.
    tenant.answer("CommandExecute", 500, {"Message": "It is not locked"}, times=1)
    confirmed(tools)
    assert "outcome is unknown" in prompt(tools)
    confirmed(tools)
    assert "outcome is unknown" not in prompt(tools)


def test_a_command_whose_process_was_killed_has_an_unknown_outcome_but_one_that_failed_has_not(tenant, writer):
    tenant.answer("CommandExecute", 500, {"Message": "In use"})
    confirmed(writer)
    assert "outcome is unknown" not in prompt(writer)
    audit.path().write_text(audit.path().read_text().splitlines(keepends=True)[0])
    assert "sent at 2026-08-24T12:00:00+00:00, and its outcome is unknown" in prompt(writer)


def test_the_question_shows_the_address_that_the_command_would_go_to(tenant, write, open_tools):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"\nendpoints.command.url = "https://other.example"'))
    assert "Tenant: ACME at https://other.example" in prompt(open_tools())
