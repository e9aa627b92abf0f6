"""`wmsdiag import`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.jsontext import printable
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, workspace_at
from wmsdiag.config.loading import load_config


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Cowork or Claude Code transcript, in JSON Lines.")],
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Turn a transcript's tool calls into a scenario, ready for `record`."""
    from wmsdiag.incidents.importing import import_transcript

    destination = workspace_at(workspace)
    configured = load_config(workspace, config_path).profiles
    for message in asyncio.run(import_transcript(file, destination, configured)):
        print(printable(message))
