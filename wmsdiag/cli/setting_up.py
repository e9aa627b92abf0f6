"""`init` and `login`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag import config, credentials
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption
from wmsdiag.errors import InputError
from wmsdiag.harness import starter
from wmsdiag.wiring.live import chosen_profile


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: the workspace.")] = None,
    workspace: WorkspaceOption = HERE,
) -> None:
    """Make a workspace with the shipped scenarios."""
    starter.create(root := folder or workspace)
    print(f"Made a workspace in {root.resolve()}. Its cassettes come from the made-up demo tenant.")
    print("Next, in that folder: `wmsdiag run`. To connect a tenant, see wmsdiag.example.toml.")


def login(
    profile: Annotated[str, typer.Argument(help="A profile of the config.")],
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Store a profile's password and client secret in the OS keyring."""
    settings = config.load(workspace, config_path)
    if chosen_profile(settings, profile) == config.DEMO:
        raise InputError("The demo tenant needs no login.")
    chosen = settings.profiles[profile]
    needed = credentials.needed(chosen)
    if all(needed.values()):
        raise InputError(
            f"{profile} reads its secrets from {' and '.join(map(str, needed.values()))}, not the keyring."
        )
    credentials.require_keyring()
    answers = {
        secret: _ask(f"{secret.replace('_', ' ').capitalize()} for {chosen.username} at {chosen.url}")
        for secret, variable in needed.items()
        if not variable
    }
    for secret, value in answers.items():
        credentials.store(chosen, secret, value)
    print(f"Stored in the OS keyring. Try it with `wmsdiag doctor --profile {profile}`.")


def _ask(question: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(question, hide_input=True))
    if not (line := _decoded(sys.stdin.buffer.readline()).rstrip("\r\n")):
        raise InputError(
            f"{question}: nothing came on standard input. Run this at a terminal, or pipe one secret a line."
        )
    return line


def _decoded(line: bytes) -> str:
    """Windows takes a pipe for its code page, which would quietly garble a secret that comes as UTF-8."""
    for encoding in ("utf-8-sig", sys.stdin.encoding):
        with suppress(UnicodeDecodeError):
            return line.decode(encoding)
    raise InputError("Standard input is not UTF-8 text. Pipe UTF-8, or run this at a terminal.")
