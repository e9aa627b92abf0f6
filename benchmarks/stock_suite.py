"""What a team would write without our runner: the same tools and checks, under pytest with stock vcrpy."""

import asyncio
import json
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import vcr

from wmsdiag.calls import Call
from wmsdiag.harness import scenario, snapshots
from wmsdiag.harness.runner import with_our_tools
from wmsdiag.replay import standins
from wmsdiag.replay.cassette import Cassette, Recorded
from wmsdiag.replay.player import Player
from wmsdiag.replay.tap import Tap, Traffic
from wmsdiag.tools.session import Desk
from wmsdiag.wiring.replayed import replay_desk

SSL_CONTEXT = httpx.create_ssl_context()
STOCK = vcr.VCR(serializer="json", record_mode="none", match_on=["method", "path", "query", "body"])


def desk_on_httpx(traffic):
    """The stand-in profile of a replay, on the real transport that vcrpy patches."""
    stand_in = replay_desk(Player(Cassette("demo", {"demo": Recorded()}, []), "", by_step=True), traffic)
    transport = Tap(httpx.AsyncHTTPTransport(verify=SSL_CONTEXT), traffic, "demo", standins.URL)
    link = replace(stand_in.session(None).link, transport=transport)
    return Desk(stand_in.profiles, "demo", lambda name: link, stand_in.notices)


@pytest.mark.parametrize("name", sorted(path.stem for path in Path("scenarios").glob("*.yaml")))
def test_scenario(name):
    loaded, traffic = scenario.load(Path(f"scenarios/{name}.yaml"), name), Traffic()
    with STOCK.use_cassette(f"cassettes/{name}.json"):
        steps = asyncio.run(with_our_tools(loaded, desk_on_httpx(traffic), traffic, lambda step: Call(step.number)))
    assert [step.problems for step in steps] == [[]] * len(steps)
    assert snapshots.take(steps) == json.loads(Path(f"scenarios/__snapshots__/{name}.json").read_bytes())
