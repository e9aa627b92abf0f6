"""Loading a cassette and replaying every request in it, through an httpx client on both sides.

vcrpy matches on method, path and body, and is sampled on evenly spread requests.
"""

import asyncio
import json
from functools import partial
from statistics import fmean

import httpx
import vcr

from benchmarks.measuring import Row, medians, seconds, shown
from wmsdiag.base.calls import Call, current_call
from wmsdiag.privacy import identities
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Exchange, Request, Response
from wmsdiag.recording.player import Player, ReplayTransport

PATH = "/ApplicationService/api/QueryExecute"
HEADERS = {"content-type": "application/json"}
SAMPLES = 20


def query(number):
    codes = " || ".join(f'x.Code == "C-{number:05}-{each:02}"' for each in range(70))
    return json.dumps(
        {"Application": "EasyWMS", "QueryType": 0, "Expression": f"Context.Containers.Where(x => {codes})"}
    )


def write(path, queries):
    requests = [Request("POST", PATH, body, HEADERS["content-type"], "query") for body in queries]
    entries = [
        Exchange(each, Response(200, str(number), HEADERS), step=1, profile="bench")
        for number, each in enumerate(requests)
    ]
    storage.save(Cassette("bench", {"bench": RecordedSettings()}, entries), path)


async def ask(client, queries, numbers):
    for number in numbers:
        response = await client.post(identities.URL + PATH, content=queries[number], headers=HEADERS)
        assert response.text == str(number)


def ours(path, queries):
    async def replay():
        current_call.set(Call(1))
        transport = ReplayTransport(Player(storage.load(path), "", by_step=True), "bench")
        await ask(httpx.AsyncClient(transport=transport), queries, range(len(queries)))

    with asyncio.Runner() as loop:
        return seconds(lambda: loop.run(replay())) / len(queries)


def stock(path, queries):
    """All 5,000 would take most of an hour, so an even sample stands for them."""
    client = httpx.AsyncClient(verify=False, trust_env=False)
    cassette = vcr.VCR(serializer="json", record_mode="none", match_on=["method", "path", "body"]).use_cassette(path)
    loading = seconds(cassette.__enter__)
    try:
        numbers = range(len(queries) // SAMPLES // 2, len(queries), len(queries) // SAMPLES)
        return loading / len(queries) + seconds(lambda: asyncio.run(ask(client, queries, numbers))) / SAMPLES
    finally:
        cassette.__exit__(None, None, None)


def measure(folder):
    queries = [query(number) for number in range(5000)]
    write(many := folder / "many.json", queries)
    write(few := folder / "few.json", queries[:100])

    def as_many_of_few():
        return fmean(ours(few, queries[:100]) for _ in range(50))

    large, small, theirs = medians(
        partial(ours, many, queries), as_many_of_few, partial(stock, many, queries), rounds=3
    )
    work = "Load and replay 5,000 queries of 2 KB, per request"
    faster = theirs / large
    yield Row(work, shown(large), f"stock vcrpy: {shown(theirs)}", f"{faster:,.0f}x faster", "1,000x", faster >= 1000)
    yield Row(
        "The same", shown(large), f"100 queries: {shown(small)}", f"{large / small:.2f}x", "flat", large / small <= 1.25
    )
