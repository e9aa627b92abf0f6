"""`wmsdiag login`."""

import sys
from typing import Annotated

import typer

from wmsdiag.backends.live import tenant_profile
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.base.text import decode
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, tell
from wmsdiag.config import credentials, grants, trust
from wmsdiag.config.loading import load_config


def login(
    profile: Annotated[str, typer.Argument(help="A profile of the config.")],
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Store a profile's password and client secret in the OS keyring."""
    settings = load_config(workspace, config_path)
    _, chosen = tenant_profile(settings, profile, "log in to")
    if chosen.is_made_up:
        raise InputError("The demo tenant needs no login.")
    variables = chosen.secret_variables
    if all(variables.values()):
        names = " and ".join(str(variable) for variable in variables.values())
        raise InputError(f"{profile} reads its secrets from {names}, not the keyring.")
    credentials.require_keyring()
    uses = trust.keyring_uses(chosen)
    # An endpoint may have an address of its own, which the question alone would not show.
    for line in dict.fromkeys(trust.describe(use) for use in uses):
        tell(f"The profile {profile} in {settings.path} will {line}.")
    answers = {}
    for secret, variable in variables.items():
        if not variable:
            answers[secret] = _ask(f"{secret.replace('_', ' ').capitalize()} for {chosen.username} at {chosen.url}")
    for secret, value in answers.items():
        credentials.store(chosen, secret, value)
    grants.record(uses)
    print(f"Stored in the OS keyring. Try it with `wmsdiag doctor --profile {profile}`.")


def _ask(question: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(printable(question), hide_input=True))
    # Windows takes a pipe for its code page, which would quietly garble a secret that comes as UTF-8.
    line = decode(sys.stdin.buffer.readline(), sys.stdin.encoding).text.rstrip("\r\n")
    if not line:
        raise InputError(
            f"{question}: nothing came on standard input. Run this at a terminal, or pipe one secret a line."
        )
    return line
