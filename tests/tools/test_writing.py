import json

import pytest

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
