"""What several commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording.policy import announcement

WorkspaceOption = Annotated[
    Path,
    typer.Option(
        "--workspace", envvar="WMSDIAG_WORKSPACE", help="The folder with scenarios/, cassettes/ and queries/."
    ),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config", envvar="WMSDIAG_CONFIG", help="Default: wmsdiag.toml in the workspace, else in your config folder."
    ),
]
ProfileOption = Annotated[
    str | None,
    typer.Option("--profile", help="A tenant, or dump:NAME. `demo` is built in and made up. Default: the config's."),
]
YesOption = Annotated[bool, typer.Option("--yes", help="Confirm commands without being asked.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 picks a free one.")]
HERE = Path()


def workspace_at(root: Path, *, for_other_server: bool = False) -> Workspace:
    if not root.is_dir():
        raise InputError(f"The workspace {root} is not a folder. Create it with `wmsdiag init {root}`.")
    return Workspace(root.resolve(), for_other_server)


def tell(message: str) -> None:
    """Prints a message on stderr, because stdout is for results or for the protocol."""
    print(printable(message), file=sys.stderr)


def tell_about_recording(name: str, profile: Profile) -> None:
    if message := announcement(name, profile):
        tell(message)
