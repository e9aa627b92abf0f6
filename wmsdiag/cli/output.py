"""Shows a run as it goes, and leaves its reports however it ends."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import indent

import typer

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError, ToolError, WmsdiagError
from wmsdiag.base.jsontext import printable
from wmsdiag.cli.options import tell
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult
from wmsdiag.harness.runner import Runner
from wmsdiag.reports import console

# One cause often fails every step of a scenario.
_MAX_STEPS = 5


@contextmanager
def reported(runner: Runner, run: RunResult) -> Iterator[RunResult]:
    """Yields the run to fill in, and exits with its status."""
    try:
        yield run
    except WmsdiagError as error:
        progress("")
        # Without a new report, an earlier green one would pass for this run's.
        # A tool's message may quote the tenant, and has not been through the privacy policy.
        cause = error.code if isinstance(error, ToolError) else error.message
        run.problems.append(Problem(f"The run stopped: {cause}"))
        _write_reports(runner, run)
        raise
    for problem in run.problems:
        typer.secho(printable(problem.what), fg="red")
    if overview := console.overview(run):
        print(overview)
    _write_reports(runner, run)
    print(console.totals(run))
    raise typer.Exit(run.exit_status)


def scenario(result: ScenarioResult, number: int, total: int) -> None:
    progress("")
    colour = "yellow"
    if result.failed:
        colour = "red"
    elif result.status == "passed" and not result.is_doubtful:
        colour = "green"
    status = typer.style(f"{result.status:13}", fg=colour)
    typer.echo(f"[{number:{len(str(total))}}/{total}] {status} {printable(result.label)}")
    if details := console.details(result, _MAX_STEPS):
        print(indent(details, "    "))


def progress(message: str) -> None:
    """Shows progress on one line that rewrites itself, if stderr is a terminal."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"{printable(message)[:width]:{width}}", end="\r", file=sys.stderr, flush=True)


def patient_call(clock: Clock, label: str = "") -> Call:
    """Returns a call that may take any time in all, because its timeout starts again whenever it progresses."""

    async def progressed(message: str) -> None:
        progress(label + message)
        current_call.get().started = clock.monotonic()

    return Call(1, progress=progressed, started=clock.monotonic())


def _write_reports(runner: Runner, run: RunResult) -> None:
    # Imported here, so that `serve` does not wait for jinja2.
    from wmsdiag.reports import latest

    try:
        if page := latest.write(runner.workspace, run, runner.clock.now()):
            print(f"Report: {printable(str(page))}")
    except InputError as error:
        tell(f"wmsdiag: warning: the reports are not up to date. {error.message}")
