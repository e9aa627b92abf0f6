"""`wmsdiag allow`."""

import sys
from typing import Annotated

import typer

from wmsdiag.backends.live import tenant_profile
from wmsdiag.base.errors import InputError
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, tell
from wmsdiag.config import grants, trust
from wmsdiag.config.loading import load_config


def allow(
    profile: Annotated[str, typer.Argument(help="A profile of the config.")],
    yes: Annotated[bool, typer.Option("--yes", help="Allow it without being asked.")] = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Let a workspace's profile send your secrets to its addresses, and read its log folders."""
    settings = load_config(workspace, config_path)
    _, chosen = tenant_profile(settings, profile, "allow")
    uses = trust.not_yet_allowed(chosen)
    if not uses:
        print(f"All that {profile} asks for is allowed already.")
        return
    tell(f"The profile {profile} in {settings.path} wants to:")
    for line in dict.fromkeys(trust.describe(use) for use in uses):
        tell(f"  {line}")
    if not yes and not sys.stdin.isatty():
        raise InputError("Nothing was allowed: there is no terminal to ask at. Pass --yes if all of that is right.")
    if not yes and not typer.confirm("Allow it?", default=False, err=True):
        raise InputError("Nothing was allowed.")
    grants.record(uses)
    print(f"Allowed. To take it back, delete its lines from {grants.path()}")
