"""`run` and `record`."""

import asyncio
import gc
import os
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag import config
from wmsdiag.calls import Proposal, refusal
from wmsdiag.cli import showing
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    ProfileOption,
    WorkspaceOption,
    YesOption,
    tell,
    terminal_consent,
    workspace_at,
)
from wmsdiag.errors import InputError, ToolError
from wmsdiag.harness.journal import build_finished
from wmsdiag.harness.recorder import Recorder
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scribe import Scribe
from wmsdiag.harness.takes import Tenant
from wmsdiag.wiring.live import chosen_profile, profiles_of

Paths = Annotated[
    list[Path] | None, typer.Argument(metavar="[PATH]...", help="Scenario files or folders. Default: all.")
]
Update = Annotated[bool, typer.Option("--update", help="Accept changed snapshots.")]
Server = Annotated[str | None, typer.Option(metavar="COMMAND", help="Play against this stdio MCP server instead.")]
Env = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="A variable for --server. {url} is the proxy's address.")
]


def run(
    paths: Paths = None,
    update: Update = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: Annotated[Path | None, typer.Option("--config", hidden=True)] = None,
) -> None:
    """Replay scenarios offline. Needs no config and no credentials."""
    runner = _runner(workspace, server, env)
    with showing.reported(runner, "run") as outcome:
        for message in asyncio.run(build_finished(Runner(workspace_at(workspace)))):
            tell(message)
        asyncio.run(_play_all(runner, paths, outcome, partial(runner.run, update=update)))
        outcome.problems += runner.folder_problems({each.name for each in outcome.scenarios}, update=update)


def record(
    paths: Paths = None,
    profile: ProfileOption = None,
    check: Annotated[bool, typer.Option("--check", help="Write no cassette. Fail on contract drift only.")] = False,
    missing: Annotated[bool, typer.Option("--missing", help="Fetch only what the cassettes lack.")] = False,
    update: Update = False,
    yes: YesOption = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Run scenarios on one tenant, write their cassettes, and report drift."""
    if check and (missing or update):
        raise InputError("--check writes nothing, so it cannot go with --missing or --update.")
    runner = _runner(workspace, server, env)
    with showing.reported(runner, "record --check" if check else "record") as outcome:
        settings = config.load(workspace, config_path)
        name, profiles = chosen_profile(settings, profile), profiles_of(settings)
        consent = _no_commands if check else terminal_consent(yes=yes)
        recorder = Recorder(runner, Tenant(runner, name, profiles[name], consent, showing.progress, profiles))
        if notice := Scribe(profiles).notice(name):
            tell(notice)
        named = runner.workspace.select(files) if (files := [each for each in paths or () if each.suffix]) else []
        play = partial(recorder.record, check=check, missing=missing, update=update, named=named)
        try:
            asyncio.run(_play_all(runner, paths, outcome, play))
        except ToolError as error:
            message = f"Recording stopped, and the remaining cassettes are as they were. {error.message}"
            raise ToolError(error.code, message) from None
        if all(scenario.status == "skipped" for scenario in outcome.scenarios) and not outcome.problems:
            outcome.problems.append(Problem("Nothing was recorded: there is no scenario, or every one was skipped."))


async def _no_commands(proposal: Proposal) -> None:
    raise refusal("--check never sends a command.")


def _runner(root: Path, server: str | None, env: list[str] | None) -> Runner:
    if server is None:
        if env:
            raise InputError("--env is for the server that --server starts. Pass --server too.")
        return Runner(workspace_at(root))
    from wmsdiag.harness.other_server import OtherServer

    if bad := next((pair for pair in env or () if "=" not in pair[1:]), None):
        raise InputError(f"--env {bad!r} should be KEY=VALUE, such as WMS_URL={{url}}.")
    try:
        # On Windows a backslash is part of a path, not an escape.
        command = shlex.split(server.replace("\\", "\\\\") if os.name == "nt" else server)
    except ValueError as error:
        advice = "Put a path that has a space or an apostrophe in double quotes."
        raise InputError(f"--server cannot be read as a command line: {error}. {advice}") from None
    if not command:
        raise InputError('--server needs a command, such as "node server.js".')
    variables = dict(pair.split("=", 1) for pair in env or ())
    return Runner(workspace_at(root, for_other_server=True), OtherServer(command, variables))


async def _play_all(
    runner: Runner, paths: list[Path] | None, outcome: RunResult, play: Callable[[str], Awaitable[ScenarioResult]]
) -> None:
    names = runner.workspace.select(paths or [])
    if paths and not names:
        outcome.problems.append(Problem(f"There is no scenario in {', '.join(map(str, paths))}."))
    for number, name in enumerate(names, start=1):
        outcome.scenarios.append(result := await play(name))
        showing.scenario(result, number, len(names))
        # Results are kept for the report. Left to the collector, each would be looked at again for every later one.
        gc.collect()
        gc.freeze()
