"""`wmsdiag run`."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.cli import output
from wmsdiag.cli.options import HERE, WorkspaceOption, tell, workspace_at
from wmsdiag.cli.scenarios import Env, Paths, Server, Strict, Update, play_all, runner_for, selected
from wmsdiag.harness import pairing
from wmsdiag.harness.results import Problem, RunResult
from wmsdiag.harness.runner import Runner
from wmsdiag.incidents.conversations import build_abandoned
from wmsdiag.tools.registry import ToolTable


def run(
    paths: Paths = None,
    update: Update = False,
    strict: Strict = False,
    faults: Annotated[
        bool, typer.Option("--faults", help="Also replay with each reply broken in turn. Fail on a silent outcome.")
    ] = False,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="Show which tools, arguments, operators and error codes were exercised.")
    ] = False,
    profile: Annotated[
        str | None, typer.Option("--profile", help="Only this customer's recordings, from `record --per-profile`.")
    ] = None,
    server: Server = None,
    env: Env = None,
    workspace: WorkspaceOption = HERE,
    config_path: Annotated[Path | None, typer.Option("--config", envvar="WMSDIAG_CONFIG", hidden=True)] = None,
) -> None:
    """Replay scenarios offline. Needs no config and no credentials."""
    from wmsdiag.harness.coverage import measure
    from wmsdiag.harness.faults.running import run_with_faults

    if faults and update:
        raise InputError("--faults changes no file but the report, so it cannot go with --update.")
    runner = runner_for(workspace, server, env)
    with output.reported(runner, RunResult("run --faults" if faults else "run", strict)) as outcome:
        if not faults:
            for message in asyncio.run(build_abandoned(Runner(workspace_at(workspace)), config_path)):
                tell(message)
        recordings = _recordings(runner, selected(runner, paths, outcome), profile)
        play = run_with_faults if faults else partial(Runner.run, update=update)
        asyncio.run(play_all([partial(play, *recording) for recording in recordings], outcome))
        if update and not paths and not profile:
            for path in pairing.delete_orphaned_snapshots(runner):
                tell(f"Deleted {runner.workspace.shown(path)}, whose scenario is gone.")
        played = {each.label for each in outcome.scenarios}
        outcome.problems += pairing.problems(runner, played)
        if outcome.has_played_nothing and not outcome.problems:
            outcome.problems.append(Problem("Nothing was replayed: every scenario was skipped or is a draft."))
        if faults and not any(each.faults for each in outcome.scenarios) and not outcome.exit_status:
            outcome.problems.append(Problem("No fault was injected: these scenarios hold no HTTP reply, log or file."))
        if coverage:
            steps = [step for each in outcome.scenarios for step in each.steps]
            outcome.coverage = measure(steps, ToolTable(runner.workspace.queries).current().values())


def _recordings(runner: Runner, names: list[str], customer: str | None) -> list[tuple[Runner, str]]:
    """Pairs each scenario's name with a runner, once for each of its recordings that was asked for."""
    customers = [str(each.customer) for each in runner.workspace.customers]
    if customer and customer not in customers:
        advice = f"Record them with `wmsdiag record --per-profile --profile {customer}`."
        raise InputError(f"{unknown_name('customer', customer, customers)[0]} It has no recordings. {advice}")
    recordings = [(each, name) for name in names for each in runner.runners_for(name)]
    return [(each, name) for each, name in recordings if customer in (None, each.workspace.customer)]
