"""`wmsdiag init`."""

from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.cli.options import HERE, WorkspaceOption
from wmsdiag.harness import starter


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: the workspace.")] = None,
    workspace: WorkspaceOption = HERE,
) -> None:
    """Make a workspace with the shipped scenarios."""
    starter.create(root := folder or workspace)
    print(f"Made a workspace in {root.resolve()}. Its cassettes come from the made-up demo tenant.")
    print("Next, in that folder: `wmsdiag run`. To connect a tenant, see wmsdiag.example.toml.")
