"""`serve`."""

import asyncio
import os
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag import config
from wmsdiag.cli.options import HERE, ConfigOption, PortOption, ProfileOption, WorkspaceOption, tell
from wmsdiag.clock import Clock
from wmsdiag.errors import InputError
from wmsdiag.harness.anomalies import Anomalies
from wmsdiag.harness.journal import Journal, build_finished
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scribe import Scribe
from wmsdiag.harness.workspace import Workspace
from wmsdiag.replay import storage
from wmsdiag.replay.player import Player
from wmsdiag.replay.tap import Traffic
from wmsdiag.tools.registry import Toolbox
from wmsdiag.tools.session import Desk
from wmsdiag.wiring.live import chosen_profile, live_desk, profiles_of
from wmsdiag.wiring.replayed import replay_desk


def serve(
    profile: ProfileOption = None,
    replay: Annotated[Path | None, typer.Option(metavar="CASSETTE", help="Answer from a cassette, offline.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Save this conversation as a new scenario.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Serve Streamable HTTP at /mcp instead of stdio.")] = False,
    host: Annotated[str, typer.Option(help="With --http. Beyond loopback, set WMSDIAG_HTTP_TOKEN.")] = "127.0.0.1",
    port: PortOption = 8765,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Run the MCP server."""
    traffic = Traffic()
    if replay and profile:
        raise InputError("Pass --profile or --replay, not both: a cassette brings its own profiles.")
    if not workspace.is_dir():
        tell(f"The workspace {workspace} does not exist. It will be made when there is something to save.")
    if replay:
        # A client starts the server in a folder of its own choosing.
        replay = replay if replay.exists() else workspace / replay
        advice = "This server only replays a recording. Ask what was recorded, or start it with --profile."
        desk = replay_desk(Player(storage.load(replay), advice, by_step=False), traffic)
    else:
        settings = config.load(workspace, config_path)
        # With several customers and no default, none is active until a call names one.
        undecided = settings.profiles and not (profile or settings.default)
        desk = live_desk(
            profiles_of(settings), None if undecided else chosen_profile(settings, profile), traffic, Clock()
        )
    desk.switchable = not http
    runner = Runner(Workspace(workspace.resolve()))
    asyncio.run(_serve(desk, traffic, runner, (host, port) if http else None, record=record))


async def _serve(
    desk: Desk, traffic: Traffic, runner: Runner, address: tuple[str, int] | None, *, record: bool
) -> None:
    for message in await build_finished(runner):
        tell(message)
    scribe = Scribe(desk.profiles)
    anomalies = Anomalies(runner, traffic, scribe)
    desk.reporter = anomalies.report
    toolbox = Toolbox(desk, observers=[anomalies.remember])
    journal = Journal(runner, traffic, scribe, desk.active) if record else None
    if journal:
        toolbox.observers.append(journal.add)
        for notice in filter(None, map(scribe.notice, desk.profiles)):
            tell(notice)
    try:
        is_closed = await _speak(toolbox, address)
    finally:
        if journal:
            journal.close()
            for message in await build_finished(runner):
                tell(message)
    if not is_closed:
        # The SDK's thread that reads stdin cannot be interrupted, and would hold the process open.
        os._exit(0)
    await desk.aclose()


async def _speak(toolbox: Toolbox, address: tuple[str, int] | None) -> bool:
    """Serves until the client leaves or a signal comes. Returns whether the transport has closed."""
    from wmsdiag.listening import serving, until_stopped
    from wmsdiag.server import app, transports

    server = app.create(toolbox)
    if address:
        http_app = transports.http_app(server, address[0], os.environ.get(transports.TOKEN_VARIABLE))
        async with serving(http_app, *address) as url:
            await until_stopped(lambda: tell(f"Listening on {url}/mcp"))
        return True
    stopped, talking = asyncio.create_task(until_stopped()), asyncio.create_task(transports.over_stdio(server))
    await asyncio.wait([stopped, talking], return_when=asyncio.FIRST_COMPLETED)
    if talking.done():
        talking.result()
    return talking.done()
