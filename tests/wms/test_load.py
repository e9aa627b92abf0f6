"""Large replies."""

import asyncio
import cProfile
import json
import pstats
import threading

import pytest

from tests.support.processes import call, served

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


def test_a_huge_error_still_leads_with_its_cause(tenant, acme):
    tenant.answer("QueryScalar", 500, {"Message": "The pool is exhausted.", "StackTrace": "at Wms.Run()\n" * 200_000})
    assert "The pool is exhausted." in acme.error("count_wms_entities", entity_type="Container")["message"]
