"""`wmsdiag import`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wmsdiag.backends.live import chosen_profile, profiles_of
from wmsdiag.base.calls import Proposal, refusal
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.base.zones import Zones
from wmsdiag.cli import output
from wmsdiag.cli.consent import terminal_consent
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, tell, tell_about_recording, workspace_at
from wmsdiag.config.loading import load_config
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.commands import CommandGate
from wmsdiag.harness.live_run import LiveRunner
from wmsdiag.harness.record import RecordCommand
from wmsdiag.harness.stored_recordings import StoredPolicies
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording.policy import RecordingPolicy

if TYPE_CHECKING:
    from wmsdiag.incidents.trials import Trials

_TRANSCRIPT_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NOT_TEXT = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".html", ".htm", ".xlsx")


def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="A report in Markdown or text, a Cowork or Claude Code transcript (.jsonl), or both.",
        ),
    ],
    profile: Annotated[
        str | None,
        typer.Option("--profile", help="Record on this tenant, or dump:NAME, and print a verdict on each anomaly."),
    ] = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Turn a report's anomalies, or a transcript's tool calls, into scenarios and verdicts."""
    from wmsdiag.incidents.importing import import_transcript
    from wmsdiag.incidents.report_import import ReportImport

    report, transcripts = _sorted_out(paths)
    destination = workspace_at(workspace)
    settings = load_config(workspace, config_path)
    policies = StoredPolicies(settings.profiles, destination.queries)
    policy = policies.new(policies.any_profile)
    tenants = list(settings.profiles.values())
    trials = None
    if profile is not None:
        profiles = profiles_of(settings)
        name = chosen_profile(settings, profile)
        tenants = [profiles[name]]
        trials = _trials(destination, name, profiles, policy)
        tell_about_recording(name, profiles[name])
    known = {tenant.zones for tenant in tenants}
    zones = known.pop() if len(known) == 1 else Zones()

    async def main() -> None:
        if report:
            messages = ReportImport(destination, policy, zones, trials).run(report, transcripts)
        else:
            messages = import_transcript(transcripts[0], destination, policy, zones, trials)
        async for message in messages:
            output.progress("")
            print(printable(message))

    asyncio.run(main())
    if trials and trials.outage:
        tell(f"wmsdiag: {trials.outage.message}")
        raise typer.Exit(2 if trials.outage.code == "invalid_configuration" else 3)


def _sorted_out(paths: list[Path]) -> tuple[Path | None, list[Path]]:
    """Returns the report, if there is one, and the transcripts."""
    transcripts = [path for path in paths if path.suffix.lower() in _TRANSCRIPT_SUFFIXES]
    reports = [path for path in paths if path not in transcripts]
    if len(reports or transcripts) > 1:
        raise InputError("`import` takes one report, with any transcripts of it, or one transcript. Run it for each.")
    if reports and reports[0].suffix.lower() in _NOT_TEXT:
        raise InputError(f"{reports[0]}: only Markdown and plain text are read. Save it as .md or .txt.")
    return next(iter(reports), None), transcripts


def _trials(workspace: Workspace, name: str, profiles: dict[str, Profile], policy: RecordingPolicy) -> "Trials":
    from wmsdiag.incidents.trials import DraftRunner, Trials

    runner = DraftRunner(workspace)

    async def decline(proposal: Proposal) -> None:
        raise refusal("its cassette is kept, so it is not sent again.")

    def command(*, check: bool) -> RecordCommand:
        consent = decline if check else terminal_consent(yes=False)
        gate = CommandGate(consent=consent, runner=runner, is_unasked=False, has_several_tenants=False)
        live = LiveRunner(runner, name, profiles[name], gate, output.progress, profiles)
        return RecordCommand(live=live, check=check, missing=False, update=False, replace=False, named=())

    return Trials(command(check=False), command(check=True), policy)
