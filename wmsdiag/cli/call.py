"""`wmsdiag call`."""

import asyncio
import json
import sys
from contextlib import aclosing
from typing import Annotated

import typer

from wmsdiag.backends.live import chosen_profile, workspace_pool
from wmsdiag.base import jsontext
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.cli.consent import terminal_consent
from wmsdiag.cli.options import HERE, ConfigOption, ProfileOption, WorkspaceOption, YesOption
from wmsdiag.config.loading import load_config
from wmsdiag.tools.registry import Outcome, Toolbox


def call(
    tool: Annotated[str, typer.Argument(help="A name from `wmsdiag tools`.")],
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Its arguments.")] = None,
    json_object: Annotated[str | None, typer.Option("--json", help="Its arguments as a JSON object.")] = None,
    profile: ProfileOption = None,
    yes: YesOption = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Call one tool, and print its result or error as JSON."""
    arguments = _arguments(pairs or [], json_object)
    settings = load_config(workspace, config_path)
    named = arguments.get("profile")
    if not profile and isinstance(named, str):
        profile = named
    active = chosen_profile(settings, profile)

    async def main() -> Outcome:
        async with aclosing(workspace_pool(settings, active, Clock())) as pool:
            toolbox = Toolbox(pool)
            return await toolbox.call(tool, arguments, toolbox.new_call(consent=terminal_consent(yes=yes)))

    outcome = asyncio.run(main())
    if sys.stdout.isatty():
        print(jsontext.pretty(outcome.value), end="")
    else:
        # As an MCP client gets it, but safe in a pipe whose code page cannot carry every character.
        only_ascii = sys.stdout.encoding.lower() != "utf-8"
        print(jsontext.visible(json.dumps(outcome.value, ensure_ascii=only_ascii, separators=(",", ":"))))
    raise typer.Exit(int(outcome.failed))


def _arguments(pairs: list[str], json_object: str | None) -> jsontext.Object:
    try:
        arguments = jsontext.loads(json_object) if json_object is not None else {}
    except ValueError as error:
        raise InputError(f"--json is not JSON ({error}). If your shell drops the quotes, use KEY=VALUE.") from None
    if not isinstance(arguments, dict):
        raise InputError('--json must be an object, such as {"entity_type": "Container"}.')
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{pair!r} should be KEY=VALUE.")
        if key in arguments:
            raise InputError(f"{key} is given twice.")
        arguments[key] = value
    return arguments
