"""`wmsdiag record`."""

import asyncio
import dataclasses
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from wmsdiag.backends.live import chosen_profile, profiles_of
from wmsdiag.base.calls import Proposal, refusal
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.cli import output
from wmsdiag.cli.consent import terminal_consent
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    WorkspaceOption,
    YesOption,
    tell,
)
from wmsdiag.cli.scenarios import Env, Paths, Server, Strict, Update, play_all, runner_for, selected
from wmsdiag.config.loading import load_config
from wmsdiag.harness.commands import CommandGate
from wmsdiag.harness.live_run import LiveRunner
from wmsdiag.harness.record import RecordCommand
from wmsdiag.harness.results import Problem, RunResult
from wmsdiag.harness.runner import Runner


def record(
    paths: Paths = None,
    given_profiles: Annotated[
        list[str] | None,
        typer.Option(
            "--profile", help="One tenant, or dump:NAME. `demo` is built in and made up. Default: the config's."
        ),
    ] = None,
    per_profile: Annotated[
        bool, typer.Option("--per-profile", help="Keep a recording for each configured profile, or for --profile.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Write no cassette. Fail on contract drift only.")] = False,
    strict: Strict = False,
    missing: Annotated[
        bool, typer.Option("--missing", help="Add only what the cassettes lack, from their tenant or a dump of it.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Also replace a cassette that is better, evidence, damaged or another tenant's."
        ),
    ] = False,
    update: Update = False,
    yes: YesOption = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Run scenarios on a tenant, write their cassettes, and report drift."""
    if check and (missing or update or replace):
        raise InputError("--check writes nothing, so it cannot go with --missing, --update or --replace.")
    profile = _sole_profile(given_profiles or [])
    runner = runner_for(workspace, server, env)
    with output.reported(runner, RunResult("record --check" if check else "record", strict)) as outcome:
        settings = load_config(workspace, config_path)
        profiles = profiles_of(settings)
        if per_profile and settings.profiles and not profile:
            outcome.tenants = list(settings.profiles)
        else:
            outcome.tenants = [chosen_profile(settings, profile)]
        if per_profile and profiles[outcome.tenants[0]].is_copy:
            raise InputError("--per-profile keeps recordings of customers' tenants. For a dump, leave it out.")
        consent = _no_commands if check else terminal_consent(yes=yes)
        commands = CommandGate(
            consent=consent,
            runner=runner,
            is_unasked=yes and not check,
            has_several_tenants=len(outcome.tenants) > 1,
        )
        names = selected(runner, paths, outcome)
        files = [each for each in paths or () if each.suffix]
        named = runner.workspace.select(files) if files else []
        for tenant in outcome.tenants:
            own_runner = runner
            own_names = names
            if per_profile:
                own_runner = dataclasses.replace(runner, workspace=runner.workspace.of(tenant))
                own_names = _shared(runner, names, tenant)
            live = LiveRunner(own_runner, tenant, profiles[tenant], commands, output.progress, profiles)
            command = RecordCommand(
                live=live, check=check, missing=missing, update=update, replace=replace, named=named
            )
            try:
                _record_all(command, own_names, outcome)
            finally:
                # These are left if the run stopped in the middle of a scenario.
                for warning in live.unrecorded_commands:
                    tell(f"wmsdiag: warning: {warning}")
                    outcome.problems.append(Problem(warning))
                if command.written and not profiles[tenant].is_made_up:
                    tell(f"The recordings of {tenant}: {live.account.describe(profiles[tenant].mask)}")
        if outcome.has_played_nothing and not outcome.problems:
            cause = "there is no scenario, or every one was skipped or is a draft"
            outcome.problems.append(Problem(f"Nothing was recorded: {cause}."))


def _sole_profile(given: list[str]) -> str | None:
    if len(set(given)) > 1:
        raise InputError(
            f"`record` takes one --profile, and was given {' and '.join(given)}. Run it once for each, or pass "
            "--per-profile without --profile to record every configured profile."
        )
    return next(iter(given), None)


def _record_all(command: RecordCommand, names: list[str], outcome: RunResult) -> None:
    """Records the scenarios on one tenant. With --per-profile, one that cannot be reached does not stop the rest."""
    try:
        asyncio.run(play_all([partial(command.record, name) for name in names], outcome))
    except ToolError as error:
        message = f"Recording stopped, and the remaining cassettes are as they were. {error.message}"
        if (customer := command.runner.workspace.customer) is None:
            raise ToolError(error.code, message) from None
        output.progress("")
        tell(f"wmsdiag: {customer}: {message}")
        outcome.unreachable[customer] = error.code
        # Only the code goes into reports: secrets in a tenant's own words are not redacted yet.
        outcome.problems.append(Problem(f"The run stopped for {customer}: {error.code}"))
        return
    if command.check and not command.compared:
        advice = "No scenario that was played has an earlier recording of it. Record once without --check."
        outcome.problems.append(Problem(f"Nothing was compared for {command.live.name}. {advice}"))


def _shared(runner: Runner, names: list[str], customer: str) -> list[str]:
    """The scenarios that can be recorded for this customer."""
    others = set()
    for name in names:
        # One that cannot be read stays, to be reported.
        with suppress(InputError):
            if not runner.shares(runner.load(name), customer):
                others.add(name)
    if others:
        reason = "because they are conversations, name another profile or hold a known failure"
        tell(f"Left out for {customer}, {reason}: {len(others)}.")
    return [name for name in names if name not in others]


async def _no_commands(proposal: Proposal) -> None:
    raise refusal("--check never sends a command.")
