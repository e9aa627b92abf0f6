"""The tools, called in this process."""

import asyncio
from datetime import UTC, datetime

from wmsdiag.backends.live import workspace_pool
from wmsdiag.base.clock import Clock
from wmsdiag.config.loading import load_config
from wmsdiag.tools.registry import Toolbox


class FakeClock(Clock):
    """Moves only when slept on, or when a test sets `seconds`."""

    def __init__(self):
        self.seconds = 0.0
        self.slept = []

    def monotonic(self):
        return self.seconds

    def now(self):
        return datetime(2026, 8, 24, 12, tzinfo=UTC)

    async def sleep(self, seconds):
        self.slept.append(seconds)
        self.seconds += seconds


class Tools:
    def __init__(self, workspace, active):
        self.clock = FakeClock()
        self.toolbox = Toolbox(workspace_pool(load_config(workspace), active, self.clock), self.clock)
        self._loop = asyncio.Runner()
        self.run = self._loop.run

    async def call(self, tool, arguments, **details):
        return (await self.toolbox.call(tool, arguments, self.toolbox.new_call(**details))).value

    def ok(self, tool, /, **arguments):
        value = self.run(self.call(tool, arguments))
        assert "error" not in value, value
        return value

    def error(self, tool, /, **arguments):
        value = self.run(self.call(tool, arguments))
        assert "error" in value, value
        return value["error"]

    def pages(self, tool, /, **arguments):
        pages = [self.ok(tool, **arguments)]
        while pages[-1]["next_offset"] is not None:
            pages.append(self.ok(tool, **arguments, offset=pages[-1]["next_offset"]))
        return pages

    def close(self):
        self.run(self.toolbox.pool.aclose())
        self._loop.close()
