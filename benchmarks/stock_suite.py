"""What a team would write without our runner: the same tools and checks, under pytest with stock vcrpy."""

import asyncio
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import vcr

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Call
from wmsdiag.harness import scenario, snapshot_files, snapshots
from wmsdiag.harness.runner import with_our_tools
from wmsdiag.privacy import identities
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.player import Player
from wmsdiag.recording.transport import RecordingTransport
from wmsdiag.tools.session import SessionPool

SSL_CONTEXT = httpx.create_ssl_context()
STOCK = vcr.VCR(serializer="json", record_mode="none", match_on=["method", "path", "query", "body"])


def pool_on_httpx():
    """The profile of a replay, on the real transport that vcrpy patches."""
    replay = replay_pool(Player(Cassette("demo", {"demo": RecordedSettings()}, []), "", by_step=True))
    transport = RecordingTransport(httpx.AsyncHTTPTransport(verify=SSL_CONTEXT), "demo", identities.URL)
    backend = replace(replay.session(None).backend, transport=transport)
    return SessionPool(replay.profiles, "demo", lambda name: backend, replay.secrets, replay.notices)


@pytest.mark.parametrize("name", sorted(path.stem for path in Path("scenarios").glob("*.yaml")))
def test_scenario(name):
    loaded = scenario.load(Path(f"scenarios/{name}.yaml"), name)
    with STOCK.use_cassette(f"cassettes/{name}.json"):
        steps = asyncio.run(with_our_tools(loaded, pool_on_httpx(), lambda step: Call(step.number)))
    assert [step.problems for step in steps] == [[]] * len(steps)
    assert snapshots.take(steps, {}) == snapshot_files.read(Path(f"scenarios/__snapshots__/{name}.json"))
