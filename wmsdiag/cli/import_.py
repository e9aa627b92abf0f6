"""`wmsdiag import`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.jsontext import printable
from wmsdiag.cli.options import HERE, WorkspaceOption, workspace_at


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Cowork or Claude Code transcript, in JSON Lines.")],
    workspace: WorkspaceOption = HERE,
    config_path: Annotated[Path | None, typer.Option("--config", hidden=True)] = None,
) -> None:
    """Turn a transcript's tool calls into a scenario, ready for `record`."""
    from wmsdiag.incidents.transcripts import import_transcript

    for message in asyncio.run(import_transcript(file, workspace_at(workspace))):
        print(printable(message))
