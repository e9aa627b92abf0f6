"""`wmsdiag run`."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.cli import output
from wmsdiag.cli.options import (
    HERE,
    WorkspaceOption,
    tell,
    workspace_at,
)
from wmsdiag.cli.scenarios import Env, Paths, Server, Update, play_all, runner_for
from wmsdiag.harness.runner import Runner
from wmsdiag.incidents.conversations import build_abandoned


def run(
    paths: Paths = None,
    update: Update = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: Annotated[Path | None, typer.Option("--config", hidden=True)] = None,
) -> None:
    """Replay scenarios offline. Needs no config and no credentials."""
    runner = runner_for(workspace, server, env)
    with output.reported(runner, "run") as outcome:
        for message in asyncio.run(build_abandoned(Runner(workspace_at(workspace)))):
            tell(message)
        asyncio.run(play_all(runner, paths, outcome, partial(runner.run, update=update)))
        outcome.problems += runner.folder_problems({each.name for each in outcome.scenarios}, update=update)
