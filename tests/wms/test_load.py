"""Large replies and cancelled calls."""

import asyncio
import cProfile
import json
import pstats
import threading

import pytest

from tests.support.processes import call, served

COUNT = ("count_wms_entities", {"entity_type": "Container"})
EXPRESSION = "Context.Containers.Select(x => new { x.Code })"


def one_row_with_a_list(length):
    lines = [{"Number": number, "Note": "a line"} for number in range(length)]
    return json.dumps({"Table": {"Rows": [{"Values": {"Code": "C1", "Lines": lines}}]}}).encode()


def test_the_work_of_shortening_a_list_grows_no_faster_than_the_list(tenant, acme):
    def function_calls(length):
        tenant.answer("QueryExecute", 200, one_row_with_a_list(length), times=1)
        with cProfile.Profile() as profile:
            result = acme.ok("call_query_api", expression=EXPRESSION)
        assert result["truncated"]
        assert len(json.dumps(result, separators=(",", ":"), ensure_ascii=False)) <= 25_000
        return pstats.Stats(profile).total_calls

    function_calls(2000)
    assert function_calls(24_000) < 12 * function_calls(2000)


def test_the_deadline_covers_reading_a_large_reply(tenant, acme):
    def at_the_last_moment(connection):
        acme.clock.seconds = 45
        connection.reply(200, one_row_with_a_list(200_000))

    tenant.on("QueryExecute", at_the_last_moment)
    assert "took too long to read" in acme.error("call_query_api", expression=EXPRESSION)["message"]


@pytest.mark.anyio
async def test_pings_are_answered_while_a_large_reply_is_read(tenant):
    sent, body = threading.Event(), one_row_with_a_list(600_000)

    def reply(connection):
        connection.reply(200, body)
        sent.set()

    tenant.on("QueryExecute", reply)
    async with served(mode="legacy") as client:
        large = asyncio.create_task(call(client, "call_query_api", expression=EXPRESSION))
        await asyncio.to_thread(sent.wait)
        for _ in range(5):
            await client.session.send_ping()
        assert not large.done()
        assert (await large)["truncated"]


def test_cancelled_calls_keep_their_places_among_the_four_requests(tenant, acme):
    four, go_on = threading.Barrier(5, timeout=30), threading.Event()

    def hold(connection):
        four.wait()
        go_on.wait()
        connection.reply(200, 1)

    async def cancel_four_and_call_again():
        calls = [asyncio.create_task(acme.call(*COUNT)) for _ in range(4)]
        await asyncio.to_thread(four.wait)
        for each in calls:
            each.cancel()
        await asyncio.wait(calls)
        # The fifth call began so long ago that it has little time left to wait for its turn.
        readings = iter([-44.7])
        acme.clock.monotonic = lambda: next(readings, 0)
        fifth = await acme.call(*COUNT)
        go_on.set()
        return fifth, await acme.call(*COUNT)

    tenant.on("QueryScalar", hold, times=4)
    fifth, after_the_replies = acme.run(cancel_four_and_call_again())
    assert "was not sent: 4 slow requests" in fifth["error"]["message"]
    assert after_the_replies["total"] == 130
    assert len(tenant.requests("QueryScalar")) == 5


def test_a_huge_error_still_leads_with_its_cause(tenant, acme):
    tenant.answer("QueryScalar", 500, {"Message": "The pool is exhausted.", "StackTrace": "at Wms.Run()\n" * 200_000})
    assert "The pool is exhausted." in acme.error(COUNT[0], **COUNT[1])["message"]
