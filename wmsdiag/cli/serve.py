"""`wmsdiag serve`."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wmsdiag.backends.live import chosen_profile, profiles_of, workspace_pool
from wmsdiag.backends.replay import exploring_pool
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.base.importing import without_collection
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    PortOption,
    ProfileOption,
    WorkspaceOption,
    tell,
    tell_about_recording,
)
from wmsdiag.config.loading import Config, load_config
from wmsdiag.config.profiles import DEMO, Settings
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.anomalies import Anomalies
from wmsdiag.incidents.conversations import Conversation, build_abandoned
from wmsdiag.recording import storage
from wmsdiag.server import extension
from wmsdiag.tools.registry import Toolbox, queries_of
from wmsdiag.tools.session import SessionPool

if TYPE_CHECKING:
    from wmsdiag.server.http_access import HttpAccess


def serve(
    profile: ProfileOption = None,
    replay: Annotated[Path | None, typer.Option(metavar="CASSETTE", help="Answer from a cassette, offline.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Save this conversation as a new scenario.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Serve Streamable HTTP at /mcp instead of stdio.")] = False,
    host: Annotated[str, typer.Option(help="With --http. Beyond loopback, set WMSDIAG_HTTP_TOKEN.")] = "127.0.0.1",
    port: PortOption = 8765,
    no_token: Annotated[
        bool, typer.Option("--no-token", help="With --http on loopback: let every user of this machine in.")
    ] = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
    # The desktop extension's host shows nothing of a server that exits but "Connection closed".
    in_extension: Annotated[bool, typer.Option("--desktop-extension", hidden=True)] = False,
) -> None:
    """Run the MCP server."""
    if replay and profile:
        raise InputError("Pass --profile or --replay, not both: a cassette brings its own profiles.")
    if no_token and not http:
        raise InputError("--no-token goes with --http. Over stdio there is no token.")
    if not workspace.is_dir():
        tell(f"The workspace {workspace} does not exist. It will be made when there is something to save.")
    if replay:
        # A client starts the server in a folder of its own choosing.
        if not replay.exists():
            replay = workspace / replay
        advice = "This server only replays a recording. Ask what was recorded, or start it with --profile."
        pool = exploring_pool(storage.load(replay), advice)
        pool.workspace = workspace
        pool.queries = queries_of(workspace)
    elif in_extension:
        pool = _extension_pool(workspace, config_path, profile)
    else:
        pool = _configured_pool(load_config(workspace, config_path), profile)
    pool.switchable = not http
    runner = Runner(Workspace(workspace.resolve()))
    access = None
    if http:
        from wmsdiag.server.http_access import http_access  # It loads uvicorn, which other commands do not need.

        access = http_access(host, port, no_token=no_token)
    asyncio.run(_serve(pool, runner, access, config_path, record=record))


def _configured_pool(settings: Config, profile: str | None) -> SessionPool:
    # With several customers and no default, none is active until a call names one.
    undecided = len(profiles_of(settings).keys() - {DEMO}) > 1 and not (profile or settings.default)
    if undecided:
        return workspace_pool(settings, None, Clock())
    return workspace_pool(settings, chosen_profile(settings, profile), Clock())


def _extension_pool(workspace: Path, config_path: Path | None, profile: str | None) -> SessionPool:
    """Builds the pool of the configured profiles, or else one with only the demo tenant and advice on what to set."""
    try:
        return _configured_pool(extension.load_settings(workspace, config_path), profile)
    except InputError as error:
        # The demo is not made active: a question about a real warehouse must not get made-up rows.
        pool = workspace_pool(Config({}, None, Settings(), workspace, workspace), None, Clock())
        pool.setup_advice = extension.setup_advice(error.message)
        tell(pool.setup_advice)
        return pool


async def _serve(
    pool: SessionPool, runner: Runner, access: "HttpAccess | None", config_path: Path | None, *, record: bool
) -> None:
    anomalies = Anomalies(runner, pool)
    pool.reporter = anomalies.report
    toolbox = Toolbox(pool, observers=[anomalies.remember])
    conversation = Conversation(runner, pool) if record else None
    if conversation:
        toolbox.observers.append(conversation.add)
        for name, profile in pool.profiles.items():
            tell_about_recording(name, profile)
    # Building can take longer than a client waits for its first answer.
    builder = threading.Thread(target=_build_abandoned, args=[runner, config_path], daemon=True)
    try:
        is_closed = await _speak(toolbox, access, on_start=builder.start)
    finally:
        if conversation:
            for message in await conversation.close():
                tell(message)
    builder.join()
    if not is_closed:
        # The SDK's thread that reads stdin cannot be interrupted, and would hold the process open.
        os._exit(0)
    await pool.aclose()


def _build_abandoned(runner: Runner, config_path: Path | None) -> None:
    for message in asyncio.run(build_abandoned(runner, config_path)):
        tell(message)


async def _speak(toolbox: Toolbox, access: "HttpAccess | None", on_start: Callable[[], None]) -> bool:
    """Serves until the client leaves or a signal comes. Returns whether the transport has closed."""
    with without_collection():
        from wmsdiag.base.listening import serving, until_stopped
        from wmsdiag.server import app, transports
        from wmsdiag.server.consent import Asker

    asker = Asker()
    server = app.create(toolbox, asker)
    on_start()
    async with aclosing(asker):
        if access:
            async with serving(transports.http_app(server, access), access.host, access.port) as url:
                await until_stopped(lambda: tell(f"{access.notice}\nListening on {url}/mcp"))
            return True
        stopped = asyncio.create_task(until_stopped())
        talking = asyncio.create_task(transports.over_stdio(server))
        await asyncio.wait([stopped, talking], return_when=asyncio.FIRST_COMPLETED)
    if talking.done():
        talking.result()
    return talking.done()
