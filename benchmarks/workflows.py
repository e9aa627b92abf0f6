"""Searching workflows that are already loaded."""

import asyncio
from dataclasses import replace
from functools import partial

import httpx

from benchmarks.measuring import Row, medians, seconds, shown
from wmsdiag.backends.live import live_backend, profiles_of, secrets_of
from wmsdiag.backends.recording import recording
from wmsdiag.base.clock import Clock
from wmsdiag.config.loading import load_config
from wmsdiag.demo.app import create_app
from wmsdiag.demo.tenant import Tenant
from wmsdiag.tools.registry import Toolbox
from wmsdiag.tools.session import SessionPool


def toolbox_on(tenant, folder):
    """Each of its calls keeps its interactions."""
    profiles = profiles_of(load_config(folder))
    demo = profiles["demo"]
    secrets = secrets_of(profiles)
    backend = replace(live_backend(demo, secrets, Clock()), transport=httpx.ASGITransport(create_app(tenant)))
    return Toolbox(SessionPool(profiles, "demo", lambda name: recording(backend, name, demo), secrets, {}))


def warm_search(loop, folder, count, requests):
    """A timer for the search, which adds the number of its requests to `requests`."""
    tenant = Tenant()
    seeds = tenant.dictionary["Workflow"][:4000]
    tenant.dictionary["Workflow"] = [seeds[n % 4000] | {"name": f"{seeds[n % 4000]['name']}{n}"} for n in range(count)]
    toolbox = toolbox_on(tenant, folder)

    def search(counts):
        call = toolbox.new_call()
        assert loop.run(toolbox.call("search_workflows", {"query": "picking"}, call)).value["count"]
        counts.append(len(call.interactions))

    search([])
    return partial(seconds, partial(search, requests))


def measure(folder):
    requests = []
    with asyncio.Runner() as loop:
        large, small = medians(*(warm_search(loop, folder, count, requests) for count in (40_000, 4000)), rounds=51)
    ours, ratio = f"{shown(large)}, {sum(requests)} requests", large / small
    work, met = "Warm `search_workflows` on 40,000", ratio <= 10 and not any(requests)
    yield Row(work, ours, f"4,000: {shown(small)}", f"{ratio:.1f}x", "no request; linear", met)
