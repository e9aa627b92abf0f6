"""`wmsdiag check`."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.backends.live import chosen_profile, profiles_of, workspace_pool
from wmsdiag.base import windows
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, tell, workspace_at
from wmsdiag.cli.triaging import Triager
from wmsdiag.config.loading import Config, load_config
from wmsdiag.reports.checks import console, wording

_COLOURS = {"error": "red", "warning": "yellow", "bad": "red", "warn": "yellow", "good": "green"}


def check(
    given_profiles: Annotated[
        list[str] | None,
        typer.Option("--profile", help="A tenant, `demo` or dump:NAME. Repeatable. Default: the config's."),
    ] = None,
    all_profiles: Annotated[bool, typer.Option("--all-profiles", help="Check every configured tenant.")] = False,
    since: Annotated[str, typer.Option(metavar="TIME", help="Compare the logs from then on with those before.")] = "1d",
    accept: Annotated[bool, typer.Option("--accept", help="Keep what is found now quiet until it grows.")] = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Find what is wrong with a warehouse. Exit 0 for nothing new, 1 for something, 3 if it could not be checked."""
    # Here, so that `serve` does not wait for jinja2.
    from wmsdiag.reports.checks import latest

    folders = workspace_at(workspace)
    latest.remove(folders)
    settings = load_config(workspace, config_path)
    names = _chosen(settings, given_profiles or [], all_profiles=all_profiles)
    clock = Clock()
    triager = Triager(workspace_pool(settings, None, clock), folders, clock, _checked_time(since), accepts=accept)
    outcomes = asyncio.run(triager.triage_all(names))
    triages = wording.worst_first([each.private for each in outcomes])
    # The files go first, so that a closed pipe does not lose them.
    page = None
    try:
        page = latest.write(folders, triages, clock.now())
    except InputError as error:
        tell(f"wmsdiag: warning: there is no page. {error.message}")
    # What does not go to a terminal ends in a file, such as the log of a CI job.
    if sys.stdout.isatty():
        _print(wording.worst_first([each.unmasked for each in outcomes]), _options(workspace, config_path))
    else:
        _print(triages, _options(workspace, config_path))
    if page:
        print(f"Report: {printable(str(page))}")
    for triage in triages:
        typer.secho(f"{triage.profile}: {wording.verdict([triage])}.", fg=_COLOURS[wording.tone([triage])])
    if any(triage.has_failed for triage in triages):
        raise typer.Exit(3)
    if any(triage.news for triage in triages):
        raise typer.Exit(1)


def _chosen(settings: Config, given: list[str], *, all_profiles: bool) -> list[str]:
    if "" in given:
        raise InputError("--profile is empty. Give a profile's name, or leave the option out.")
    names: list[str] = []
    if all_profiles:
        if not settings.profiles:
            raise InputError(f"--all-profiles found no tenant. Add a profile to {settings.path}.")
        names += settings.profiles
    profiles = profiles_of(settings)
    for name in given:
        # A dump that cannot be opened is reported like a tenant that is down, so that it does not stop the others.
        names.append(name if name in profiles else chosen_profile(settings, name))
    return list(dict.fromkeys(names)) or [chosen_profile(settings, None)]


def _checked_time(since: str) -> str:
    try:
        return windows.checked(since, is_end=False)
    except ValueError as error:
        raise InputError(f"--since: {error}.") from None


def _options(workspace: Path, config_path: Path | None) -> list[str]:
    """Returns the options that another command needs to reach the same profiles."""
    options = []
    if workspace != HERE:
        options += ["--workspace", str(workspace)]
    if config_path:
        options += ["--config", str(config_path)]
    return options


def _print(triages: Sequence[Triage], options: Sequence[str]) -> None:
    for triage in triages:
        typer.secho(printable(f"{triage.profile}  {triage.notice}".rstrip()), bold=True)
        for finding in triage.news:
            severity = typer.style(f"{finding.severity:8}", fg=_COLOURS[finding.severity])
            typer.echo(f"\n{severity}{console.heading(finding)}")
            print(indent(console.details(triage, finding, options), " " * 8))
        print(f"\n{console.remainder(triage)}\n")
