"""`wmsdiag call`."""

import asyncio
import json
import os
import sys
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.backends.live import chosen_profile, workspace_pool
from wmsdiag.base import jsontext, yamltext
from wmsdiag.base.calls import current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.cli.consent import terminal_consent
from wmsdiag.cli.destination import Destination, Format
from wmsdiag.cli.options import HERE, ConfigOption, ProfileOption, WorkspaceOption, YesOption, tell
from wmsdiag.config.loading import load_config
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.anomalies import Anomalies
from wmsdiag.tools.anomalies import report_anomaly
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.registry import TOOLS, Outcome, Toolbox


def call(
    tool: Annotated[str, typer.Argument(help="A name from `wmsdiag tools`.")],
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Its arguments.")] = None,
    json_object: Annotated[str | None, typer.Option("--json", help="Its arguments as a JSON object.")] = None,
    report: Annotated[
        str | None, typer.Option(metavar="SUMMARY", help="Save the call as an anomaly, and say what is wrong with it.")
    ] = None,
    expect: Annotated[
        str | None, typer.Option(metavar="JSON", help="With --report: the right behaviour, in scenario syntax.")
    ] = None,
    format_: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: a table at a terminal, and else JSON."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .xlsx, .csv or .json file, with personal data masked.")
    ] = None,
    reads_all: Annotated[
        bool, typer.Option("--all", help="Read every page. Exits 3 if the answer is still incomplete.")
    ] = False,
    profile: ProfileOption = None,
    yes: YesOption = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Call one tool, and show its result as a table or as JSON, or write it to a file.

    With --report it prints what report_anomaly gives for that call: the paths of a scenario, a cassette and a report.
    """
    arguments = _arguments(pairs or [], json_object)
    reported = _report_arguments(report, expect)
    destination = Destination.chosen(format_, output)
    if reported and (reads_all or output):
        raise InputError("--report saves one call as a client makes it. Leave out --all and --output.")
    writes = tool in TOOLS and TOOLS[tool].writes
    if writes and output:
        raise InputError(f"{tool} is sent only once, so its reply must not depend on a file. Leave out --output.")
    destination.require_writable(_file_read(arguments, workspace))
    settings = load_config(workspace, config_path)
    named = arguments.get("profile")
    if not profile and isinstance(named, str):
        profile = named
    clock = Clock()
    toolbox = Toolbox(workspace_pool(settings, chosen_profile(settings, profile), clock))
    new_call = partial(toolbox.new_call, consent=terminal_consent(yes=yes))

    async def as_a_client() -> Outcome:
        async with aclosing(toolbox.pool) as pool:
            if reported:
                anomalies = Anomalies(Runner(Workspace(workspace.resolve())), pool)
                pool.reporter = anomalies.report
                toolbox.observers.append(anomalies.remember)
            outcome = await toolbox.call(tool, arguments, new_call())
            if not reported or outcome.error_code in NOT_REPLAYABLE:
                return outcome
            about_it = reported | {"call_id": outcome.value["call_id"]}
            return await toolbox.call(report_anomaly.name, about_it, toolbox.new_call())

    if destination.is_json_for_a_client and not reads_all:
        outcome = asyncio.run(as_a_client())
        _print_json(outcome.value)
        raise typer.Exit(int(outcome.failed))

    # Here, so that `serve` does not wait for them.
    from wmsdiag.cli.progress_bar import ProgressBar
    from wmsdiag.reports.rows.answer import Answer
    from wmsdiag.reports.rows.collecting import Collector

    # A bar would draw over the question that confirms a command.
    bar = ProgressBar(is_wanted=reads_all and not writes)

    async def progressed(message: str) -> None:
        bar.say(message)
        if reads_all:
            current_call.get().started = clock.monotonic()

    async def for_a_person() -> Answer | Outcome:
        async with aclosing(toolbox.pool):
            call = new_call(progress=progressed, has_budget=False, is_written=destination.is_written)
            return await Collector(toolbox, bar.reading, reads_all=reads_all).call(tool, arguments, call)

    try:
        answer = asyncio.run(as_a_client() if reported else for_a_person())
        if isinstance(answer, Outcome) and answer.failed:
            bar.stop()
            _show_error(answer, destination)
            raise typer.Exit(1)
        if isinstance(answer, Outcome):
            answer = Answer(report_anomaly.name, {}, answer.value)
        destination.deliver(answer, clock.now(), bar)
    finally:
        bar.stop()
    if reads_all and not answer.is_whole:
        raise typer.Exit(3)


def _print_json(value: jsontext.Object) -> None:
    if sys.stdout.isatty():
        print(jsontext.pretty(value), end="")
    else:
        # As an MCP client gets it, but safe in a pipe whose code page cannot carry every character.
        only_ascii = sys.stdout.encoding.lower() != "utf-8"
        print(jsontext.visible(json.dumps(value, ensure_ascii=only_ascii, separators=(",", ":"))))


def _show_error(outcome: Outcome, destination: Destination) -> None:
    if destination.is_json_for_a_client:
        _print_json(outcome.value)
        return
    for warning in outcome.value["warnings"]:
        tell(f"wmsdiag: warning: {warning}")
    tell(f"wmsdiag: {outcome.error_code}: {outcome.error_message}")
    if "http" in outcome.value["error"]:
        tell("--format json, without --output, also shows the request and the reply.")
    if destination.path:
        tell(f"Nothing was written to {destination.path}.")


def _file_read(arguments: jsontext.Object, workspace: Path) -> Path | None:
    """Returns the file that a tool such as reconcile_file is to read."""
    name = unwrapped(arguments).get("file")
    if not isinstance(name, str):
        return None
    return workspace / os.path.normpath(name.replace("\\", "/"))


def _report_arguments(summary: str | None, expect: str | None) -> jsontext.Object | None:
    """The arguments of report_anomaly without the id. They are checked before the call, which may be a command."""
    if summary is None:
        if expect is not None:
            raise InputError("--expect goes with --report. Say there what is wrong with the answer.")
        return None
    if not summary.strip():
        raise InputError("--report needs a summary: what is wrong with the answer, in a sentence.")
    if expect is None:
        return {"summary": summary}
    try:
        # YAML reads JSON too, and what is left of it when a shell drops the quotes.
        stated = yamltext.load(expect).value
        if not isinstance(stated, dict):
            raise InputError('--expect must be an object, such as {"result": {"total": 3}}.')
        validate(Expect, stated, noun="key")
    except (yamltext.YamlError, Invalid) as error:
        raise InputError(f"--expect: {error}") from None
    return {"summary": summary, "expect": stated}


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
