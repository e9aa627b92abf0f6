"""`run` and `record`."""

import asyncio
import os
import shlex
import shutil
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from wmsdiag import config
from wmsdiag.calls import Proposal, refusal
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    ProfileOption,
    WorkspaceOption,
    YesOption,
    tell,
    terminal_consent,
    workspace_at,
)
from wmsdiag.errors import InputError, ToolError
from wmsdiag.harness import console
from wmsdiag.harness.journal import build_finished
from wmsdiag.harness.recorder import Recorder
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scribe import Scribe
from wmsdiag.harness.takes import Tenant
from wmsdiag.jsontext import printable
from wmsdiag.wiring.live import chosen_profile, profiles_of

Paths = Annotated[
    list[Path] | None, typer.Argument(metavar="[PATH]...", help="Scenario files or folders. Default: all.")
]
Update = Annotated[bool, typer.Option("--update", help="Accept changed snapshots.")]
Server = Annotated[str | None, typer.Option(metavar="COMMAND", help="Play against this stdio MCP server instead.")]
Env = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="A variable for --server. {url} is the proxy's address.")
]


def run(
    paths: Paths = None,
    update: Update = False,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: Annotated[Path | None, typer.Option("--config", hidden=True)] = None,
) -> None:
    """Replay scenarios offline. Needs no config and no credentials."""
    runner, outcome = _runner(workspace, server, env), RunResult("run")

    async def main() -> None:
        for message in await build_finished(Runner(workspace_at(workspace))):
            tell(message)
        names = await _play_all(runner, paths, outcome, lambda name: runner.run(name, update=update))
        outcome.problems += runner.folder_problems(set(names), update=update)

    asyncio.run(main())
    _finish(runner, outcome)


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
    runner, settings = _runner(workspace, server, env), config.load(workspace, config_path)
    name, profiles = chosen_profile(settings, profile), profiles_of(settings)
    consent = _no_commands if check else terminal_consent(yes=yes)
    recorder = Recorder(runner, Tenant(runner, name, profiles[name], consent, _progress))
    outcome = RunResult("record --check" if check else "record")
    if notice := Scribe(profiles).notice(name):
        tell(notice)
    try:
        asyncio.run(
            _play_all(
                runner, paths, outcome, lambda each: recorder.record(each, check=check, missing=missing, update=update)
            )
        )
    except ToolError as error:
        _progress("")
        error.message = f"Recording stopped, and the remaining cassettes are as they were. {error.message}"
        outcome.problems.append(Problem(f"Recording stopped with {error.code}."))
        _write_reports(runner, outcome)
        raise
    if all(scenario.status == "skipped" for scenario in outcome.scenarios) and not outcome.problems:
        outcome.problems.append(Problem(f"Nothing was recorded: no scenario in {runner.workspace.scenarios} could be."))
    _finish(runner, outcome)


async def _no_commands(proposal: Proposal) -> None:
    raise refusal("--check never sends a command.")


def _runner(root: Path, server: str | None, env: list[str] | None) -> Runner:
    if server is None:
        if env:
            raise InputError("--env is for the server that --server starts. Pass --server too.")
        return Runner(workspace_at(root))
    from wmsdiag.harness.other_server import OtherServer

    if bad := next((pair for pair in env or () if "=" not in pair[1:]), None):
        raise InputError(f"--env {bad!r} should be KEY=VALUE, such as WMS_URL={{url}}.")
    try:
        # On Windows a backslash is part of a path, not an escape.
        command = shlex.split(server.replace("\\", "\\\\") if os.name == "nt" else server)
    except ValueError as error:
        raise InputError(f"--server cannot be read as a command line: {error}.") from None
    if not command:
        raise InputError('--server needs a command, such as "node server.js".')
    variables = dict(pair.split("=", 1) for pair in env or ())
    return Runner(workspace_at(root, for_other_server=True), OtherServer(command, variables))


async def _play_all(
    runner: Runner, paths: list[Path] | None, outcome: RunResult, play: Callable[[str], Awaitable[ScenarioResult]]
) -> list[str]:
    names = runner.workspace.select(paths or [])
    if paths and not names:
        outcome.problems.append(Problem(f"There is no scenario in {', '.join(map(str, paths))}."))
    for index, name in enumerate(names, start=1):
        outcome.scenarios.append(result := await play(name))
        _progress("")
        colour = "red" if result.failed else "green" if result.status == "passed" else "yellow"
        place = f"[{index:{len(str(len(names)))}}/{len(names)}]"
        typer.echo(f"{place} {typer.style(f'{result.status:13}', fg=colour)} {printable(name)}")
        if details := console.details(result):
            print(indent(details, "    "))
    return names


def _progress(message: str) -> None:
    """One line that rewrites itself, where someone is watching."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"{printable(message)[:width]:{width}}", end="\r", file=sys.stderr, flush=True)


def _write_reports(runner: Runner, outcome: RunResult) -> None:
    # Here, so that `serve` does not wait for jinja2.
    from wmsdiag.harness import reports

    try:
        if page := reports.write(runner.workspace, outcome, runner.clock.now()):
            print(f"Report: {printable(str(page))}")
    except InputError as error:
        tell(f"wmsdiag: warning: the reports are not up to date. {error.message}")


def _finish(runner: Runner, outcome: RunResult) -> None:
    for problem in outcome.problems:
        typer.secho(printable(problem.what), fg="red")
    _write_reports(runner, outcome)
    print(console.totals(outcome))
    raise typer.Exit(outcome.exit_status)
