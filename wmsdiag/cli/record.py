"""`wmsdiag record`."""

import asyncio
from functools import partial
from typing import Annotated

import typer

from wmsdiag.backends.live import chosen_profile, profiles_of
from wmsdiag.base.calls import Proposal, refusal
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.cli import output
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    ProfileOption,
    WorkspaceOption,
    YesOption,
    tell_about_recording,
    terminal_consent,
)
from wmsdiag.cli.scenarios import Env, Paths, Server, Update, play_all, runner_for
from wmsdiag.config.profiles import load_config
from wmsdiag.harness.live_run import LiveRunner
from wmsdiag.harness.record import RecordCommand
from wmsdiag.harness.results import Problem


def record(
    paths: Paths = None,
    profile: ProfileOption = None,
    check: Annotated[bool, typer.Option("--check", help="Write no cassette. Fail on contract drift only.")] = False,
    missing: Annotated[bool, typer.Option("--missing", help="Fetch only what the cassettes lack.")] = False,
    update: Update = False,
    yes: YesOption = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Run scenarios on one tenant, write their cassettes, and report drift."""
    if check and (missing or update):
        raise InputError("--check writes nothing, so it cannot go with --missing or --update.")
    runner = runner_for(workspace, server, env)
    with output.reported(runner, "record --check" if check else "record") as outcome:
        settings = load_config(workspace, config_path)
        name, profiles = chosen_profile(settings, profile), profiles_of(settings)
        consent = _no_commands if check else terminal_consent(yes=yes)
        live = LiveRunner(runner, name, profiles[name], consent, output.progress, settings.profiles)
        tell_about_recording(name, profiles[name])
        named = runner.workspace.select(files) if (files := [each for each in paths or () if each.suffix]) else []
        play = partial(RecordCommand(runner, live).record, check=check, missing=missing, update=update, named=named)
        try:
            asyncio.run(play_all(runner, paths, outcome, play))
        except ToolError as error:
            message = f"Recording stopped, and the remaining cassettes are as they were. {error.message}"
            raise ToolError(error.code, message) from None
        if all(scenario.status == "skipped" for scenario in outcome.scenarios) and not outcome.problems:
            outcome.problems.append(Problem("Nothing was recorded: there is no scenario, or every one was skipped."))


async def _no_commands(proposal: Proposal) -> None:
    raise refusal("--check never sends a command.")
