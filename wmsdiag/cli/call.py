"""`wmsdiag call`."""

import asyncio
import json
import sys
from contextlib import aclosing
from typing import Annotated

import typer

from wmsdiag.backends.live import chosen_profile, workspace_pool
from wmsdiag.base import jsontext, yamltext
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.cli.consent import terminal_consent
from wmsdiag.cli.options import HERE, ConfigOption, ProfileOption, WorkspaceOption, YesOption
from wmsdiag.config.loading import load_config
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.anomalies import Anomalies
from wmsdiag.tools.anomalies import report_anomaly
from wmsdiag.tools.registry import Outcome, Toolbox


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
    profile: ProfileOption = None,
    yes: YesOption = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Call one tool, and print its result or error as JSON.

    With --report it prints what report_anomaly gives for that call: the paths of a scenario, a cassette and a report.
    """
    arguments = _arguments(pairs or [], json_object)
    reported = _report_arguments(report, expect)
    settings = load_config(workspace, config_path)
    named = arguments.get("profile")
    if not profile and isinstance(named, str):
        profile = named
    active = chosen_profile(settings, profile)

    async def main() -> Outcome:
        async with aclosing(workspace_pool(settings, active, Clock())) as pool:
            toolbox = Toolbox(pool)
            if reported:
                anomalies = Anomalies(Runner(Workspace(workspace.resolve())), pool)
                pool.reporter = anomalies.report
                toolbox.observers.append(anomalies.remember)
            outcome = await toolbox.call(tool, arguments, toolbox.new_call(consent=terminal_consent(yes=yes)))
            if not reported or outcome.error_code in NOT_REPLAYABLE:
                return outcome
            about_it = reported | {"call_id": outcome.value["call_id"]}
            return await toolbox.call(report_anomaly.name, about_it, toolbox.new_call())

    outcome = asyncio.run(main())
    if sys.stdout.isatty():
        print(jsontext.pretty(outcome.value), end="")
    else:
        # As an MCP client gets it, but safe in a pipe whose code page cannot carry every character.
        only_ascii = sys.stdout.encoding.lower() != "utf-8"
        print(jsontext.visible(json.dumps(outcome.value, ensure_ascii=only_ascii, separators=(",", ":"))))
    raise typer.Exit(int(outcome.failed))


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
