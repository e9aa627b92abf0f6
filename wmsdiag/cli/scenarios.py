"""What `run` and `record` share: their options, and playing the selected scenarios."""

import os
import shlex
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.cli import output
from wmsdiag.cli.options import workspace_at
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult
from wmsdiag.harness.runner import Runner

Paths = Annotated[
    list[Path] | None, typer.Argument(metavar="[PATH]...", help="Scenario files or folders. Default: all.")
]
Update = Annotated[bool, typer.Option("--update", help="Accept changed snapshots.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Also fail on anything outdated, inferred, skipped, not compared or degraded.")
]
Server = Annotated[str | None, typer.Option(metavar="COMMAND", help="Play against this stdio MCP server instead.")]
Env = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="A variable for --server. {url} is the proxy's address.")
]


def runner_for(root: Path, server: str | None, env: list[str] | None) -> Runner:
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


def selected(runner: Runner, paths: list[Path] | None, outcome: RunResult) -> list[str]:
    names = runner.workspace.select(paths or [])
    if paths and not names:
        outcome.problems.append(Problem(f"There is no scenario in {', '.join(map(str, paths))}."))
    return names


async def play_all(plays: Sequence[Callable[[], Awaitable[ScenarioResult]]], outcome: RunResult) -> None:
    for number, play in enumerate(plays, start=1):
        outcome.scenarios.append(result := await play())
        output.scenario(result, number, len(plays))
