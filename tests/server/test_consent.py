import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import mcp
import pytest
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitResult, ErrorData

from tests.support.processes import ERAS, HELLO, WMSDIAG, call, listening, served
from wmsdiag.config import audit

pytestmark = pytest.mark.anyio

NAME = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"
UNLOCK = {"command_name": NAME, "properties": {"LocationCode": "A-03-02", "SideCall": "a\u202eb"}}
YES = {"confirm": ElicitResult(action="accept", content={"confirm": True})}


@pytest.fixture(autouse=True)
def globex(tenant, start_tenant, write):
    other, writes = start_tenant("GLOBEX"), 'writes = "confirm"'
    write("wmsdiag.toml", 'default_profile = "acme"\n' + tenant.profile(extra=writes) + other.profile("globex", writes))
    return other


def answering(answer):
    async def callback(context, params):
        return answer

    return callback


@pytest.mark.parametrize("era", ERAS)
async def test_what_was_shown_goes_to_the_tenant_that_was_shown(tenant, globex, era):
    shown = []

    async def switch_and_accept(context, params):
        shown.append(params.message)
        await call(client, "switch_wms_profile", profile="globex")
        return ElicitResult(action="accept", content={"confirm": True})

    async with served(mode=era, elicitation_callback=switch_and_accept) as client:
        result = await call(client, "execute_command", **UNLOCK)

    (message,) = shown
    for part in ("Profile: acme", f"Tenant: ACME at {tenant.url}", NAME, '"LocationCode": "A-03-02"', "a\\u202eb"):
        assert part in message
    ((sent,),) = (seen.json for seen in tenant.requests("CommandExecute"))
    assert (result["profile"], sent["Properties"], globex.seen) == ("acme", UNLOCK["properties"], [])


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize(
    ("callback", "reason"),
    [
        (answering(ElicitResult(action="decline")), "declined"),
        (answering(ElicitResult(action="cancel")), "cancelled"),
        (answering(ElicitResult(action="accept", content={"confirm": False})), "did not tick"),
        (answering(ElicitResult(action="accept", content={})), "did not tick"),
        (None, "cannot ask"),
    ],
)
async def test_without_a_yes_nothing_is_sent(tenant, isolated, era, callback, reason):
    async with served(mode=era, elicitation_callback=callback) as client:
        error = (await call(client, "execute_command", **UNLOCK))["error"]
    assert (error["code"], reason in error["message"], tenant.seen) == ("write_refused", True, [])
    (line,) = next(isolated.rglob("audit.jsonl")).read_text(encoding="utf-8").splitlines()
    assert reason in line


async def test_a_client_that_fails_to_ask_has_not_agreed(tenant):
    async with served(mode="legacy", elicitation_callback=answering(ErrorData(code=-1, message="No dialog"))) as client:
        assert "No dialog" in (await call(client, "execute_command", **UNLOCK))["error"]["message"]
    assert tenant.seen == []


async def test_one_yes_is_good_for_one_command_as_it_was_shown(tenant):
    async with served(elicitation_callback=answering(None)) as client:

        async def send(arguments=UNLOCK, **round_trip):
            return await client.session.call_tool("execute_command", arguments, allow_input_required=True, **round_trip)

        # An answer to a question that was never asked only gets the question.
        state = (await send(input_responses=YES)).request_state
        with pytest.raises(MCPError):
            await send(UNLOCK | {"properties": {}}, input_responses=YES, request_state=state)
        assert tenant.seen == []
        assert not (await send(input_responses=YES, request_state=state)).is_error
        again = await send(input_responses=YES, request_state=state)
    assert again.structured_content["error"]["code"] == "write_refused"
    assert len(tenant.requests("CommandExecute")) == 1


@pytest.mark.parametrize("responses", [None, {}, {"other": YES["confirm"]}])
async def test_a_retry_without_the_answer_is_asked_again(tenant, responses):
    async with served(elicitation_callback=answering(None)) as client:

        async def send(**round_trip):
            return await client.session.call_tool("execute_command", UNLOCK, allow_input_required=True, **round_trip)

        first = await send()
        second = await send(input_responses=responses, request_state=first.request_state)
        assert (second.input_requests, tenant.seen) == (first.input_requests, [])
        assert not (await send(input_responses=YES, request_state=second.request_state)).is_error
        assert (await send(input_responses=YES, request_state=first.request_state)).is_error
    assert len(tenant.requests("CommandExecute")) == 1


@pytest.mark.parametrize("era", ERAS)
async def test_a_person_can_be_asked_over_http(tenant, era):
    with listening("serve", "--http", "--no-token") as (url, _):
        async with mcp.Client(url, mode=era, elicitation_callback=answering(YES["confirm"])) as client:
            await call(client, "execute_command", **UNLOCK)
    assert len(tenant.data.commands) == 1


def events():
    return [json.loads(line)["event"] for line in audit.path().read_text(encoding="utf-8").splitlines()]


CANCELLED = ["refused: Nothing was sent: the confirmation was cancelled."]


@pytest.mark.parametrize("era", ERAS)
async def test_a_question_that_the_client_abandons_is_audited(tenant, era):
    asked = asyncio.Event()

    async def never_answer(context, params):
        asked.set()
        await asyncio.Event().wait()

    async with served(mode=era, elicitation_callback=never_answer) as client:
        waiting = asyncio.create_task(call(client, "execute_command", **UNLOCK))
        await asked.wait()
        waiting.cancel()
        await asyncio.wait([waiting])
    assert (events(), tenant.seen) == (CANCELLED, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows terminates a process without telling it.")
def test_a_question_that_is_open_when_the_server_is_terminated_is_audited(tenant):
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO | {"capabilities": {"elicitation": {}}}},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "execute_command", "arguments": UNLOCK}},
    ]
    with subprocess.Popen([*WMSDIAG, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            answer = server.stdout.readline() if "id" in message else ""
        assert "elicitation/create" in answer
        server.terminate()
        server.wait()
    assert (events(), tenant.seen) == (CANCELLED, [])


@contextmanager
def asked_at_a_terminal():
    """Runs the command on a terminal. Yields the process, its question and the keyboard."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [*WMSDIAG, "call", "execute_command", "--json", json.dumps(UNLOCK)]
    with (
        os.fdopen(keyboard, "wb", buffering=0) as keys,
        os.fdopen(terminal, "rb") as stdin,
        subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
    ):
        question = b""
        while not question.endswith(b"[y/N]: "):
            more = process.stderr.read1()
            assert more, question
            question += more
        yield process, question.decode(), keys
        assert b"Traceback" not in process.communicate()[1]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_question_at_the_terminal_is_audited(tenant, name):
    with asked_at_a_terminal() as (process, _, _):
        process.send_signal(getattr(signal, name))
    assert (process.returncode, events(), tenant.seen) == (130, CANCELLED, [])


async def test_after_an_unknown_outcome_every_way_of_asking_says_so_in_a_new_process(tenant, wmsdiag):
    async def decline(context, params):
        shown.append(params.message)
        return ElicitResult(action="decline")

    command = ["call", "execute_command", "--json", json.dumps(UNLOCK), "--yes"]
    tenant.answer("CommandExecute", 504, times=1)
    assert "This is a repeat" not in wmsdiag(*command, status=1)
    with asked_at_a_terminal() as (_, question, keys):
        keys.write(b"n\n")
    shown = [question]
    async with served(elicitation_callback=decline) as client:
        await call(client, "execute_command", **UNLOCK)
    shown.append(wmsdiag(*command))
    assert ["This is a repeat" in text and "outcome is unknown" in text for text in shown] == [True] * 3

    with asked_at_a_terminal() as (_, question, keys):
        keys.write(b"y\n")
    assert ("This is a repeat" in question, len(tenant.data.commands)) == (False, 2)
