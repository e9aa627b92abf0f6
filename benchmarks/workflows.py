"""Searching workflows that are already loaded."""

import asyncio
from dataclasses import replace
from functools import partial

import httpx

from benchmarks.measuring import Row, medians, seconds, shown
from wmsdiag import config
from wmsdiag.clock import Clock
from wmsdiag.demo.app import create_app
from wmsdiag.demo.tenant import Tenant
from wmsdiag.replay.tap import Traffic
from wmsdiag.tools.registry import Toolbox
from wmsdiag.tools.session import Desk
from wmsdiag.wiring.live import live_link, profiles_of
from wmsdiag.wiring.tapping import tapped


def warm_search(loop, folder, count, requests):
    """A timer for the search, which adds the number of its requests to `requests`."""
    tenant, traffic, profiles = Tenant(), Traffic(), profiles_of(config.load(folder))
    seeds = tenant.dictionary["Workflow"][:4000]
    tenant.dictionary["Workflow"] = [seeds[n % 4000] | {"name": f"{seeds[n % 4000]['name']}{n}"} for n in range(count)]
    link = replace(live_link("demo", profiles["demo"], Clock()), transport=httpx.ASGITransport(create_app(tenant)))
    toolbox = Toolbox(Desk(profiles, "demo", lambda name: tapped(link, name, profiles[name], traffic), {}))

    def search(counts):
        call = toolbox.new_call()
        assert loop.run(toolbox.call("search_workflows", {"query": "picking"}, call)).value["count"]
        counts.append(len(traffic.of(call)))

    search([])
    return partial(seconds, partial(search, requests))


def measure(folder):
    requests = []
    with asyncio.Runner() as loop:
        large, small = medians(*(warm_search(loop, folder, count, requests) for count in (40_000, 4000)), rounds=51)
    ours, ratio = f"{shown(large)}, {sum(requests)} requests", large / small
    work, met = "Warm `search_workflows` on 40,000", ratio <= 10 and not any(requests)
    yield Row(work, ours, f"4,000: {shown(small)}", f"{ratio:.1f}x", "no request; linear", met)
