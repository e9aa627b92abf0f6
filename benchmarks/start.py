"""From starting the process to the answer to its first tools/list.

The empty server uses the same SDK.
"""

import json
import subprocess
import sys
import time
from functools import partial

from benchmarks.measuring import WMSDIAG, Row, medians, shown

EMPTY = """
import asyncio
import mcp_types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def list_tools(ctx, params):
    return mcp_types.ListToolsResult(tools=[])

async def main():
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

asyncio.run(main())
"""
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def first_list(arguments, folder):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    started = time.perf_counter()
    with subprocess.Popen(arguments, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        send(id=1, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        assert "tools" in json.loads(server.stdout.readline())["result"]
        return time.perf_counter() - started


def measure(folder):
    servers = [*WMSDIAG, "serve", "--profile", "demo"], [sys.executable, "-c", EMPTY]
    ours, theirs = medians(*(partial(first_list, each, folder) for each in servers), rounds=15)
    work, ratio = "`serve`, start to first `tools/list`", ours / theirs
    yield Row(work, shown(ours), f"an empty server: {shown(theirs)}", f"{ratio:.2f}x", "1.3x", ratio <= 1.3)
