"""`doctor`."""

import asyncio
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wmsdiag import config
from wmsdiag.cli.options import HERE, ConfigOption, ProfileOption, WorkspaceOption, tell
from wmsdiag.clock import Clock
from wmsdiag.errors import InputError
from wmsdiag.jsontext import printable
from wmsdiag.wiring.live import chosen_profile, profiles_of

if TYPE_CHECKING:
    from wmsdiag.harness.doctor.findings import Finding

_MADE_UP = "The demo tenant is made up, and built from the same assumptions: this confirms nothing about a real one."


def doctor(
    profile: ProfileOption = None,
    save: Annotated[
        Path | None, typer.Option(metavar="CASSETTE", help="Write the traffic, redacted, to this new file.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="CASSETTE", help="Check offline, against a `wmsdiag proxy` recording.")
    ] = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Check the wire contract on a tenant, reading only, and suggest settings where it is wrong."""
    from wmsdiag.harness.doctor.findings import totals

    if save and against:
        raise InputError("--against reaches no tenant, so there is nothing to --save. Pass one of them.")
    if save and save.exists():
        raise InputError(f"{save}: exists. Choose another name, or delete it first.")
    if against and not profile:
        findings = _compare(against, None)
    else:
        settings = config.load(workspace, config_path)
        profile = chosen_profile(settings, profile)
        chosen = profiles_of(settings)[profile]
        findings = _compare(against, chosen) if against else asyncio.run(_examine(profile, chosen, save))
    print(totals(findings))
    if any(finding.settings and finding.status for finding in findings):
        table = f"[profiles.{profile or 'NAME'}]"
        print(f"Paste the settings under {table}, in place of any of the same name, and run `wmsdiag doctor` again.")
    raise typer.Exit(max(finding.status for finding in findings))


async def _examine(name: str, profile: config.Profile, save: Path | None) -> "list[Finding]":
    from wmsdiag.harness.capture import Capture
    from wmsdiag.harness.doctor.checkup import examine
    from wmsdiag.harness.doctor.patient import Patient
    from wmsdiag.harness.scribe import Scribe

    patient, scribe, findings = Patient(name, profile, Clock()), Scribe({name: profile}), []
    # Before the login, so that a file that cannot be written does not cost one.
    capture = Capture(save, name, scribe) if save else None
    if name == config.DEMO:
        print(_MADE_UP)
    try:
        async with aclosing(patient.link.transport):
            async for finding in examine(patient):
                print(finding.text(patient.client.scrubber))
                findings.append(finding)
    finally:
        if capture:
            await capture.add(patient.entries)
            print(printable(f"Saved {await capture.close()} exchanges in {save}."))
            if notice := scribe.notice(name):
                tell(notice)
    return findings


def _compare(path: Path, profile: config.Profile | None) -> "list[Finding]":
    from wmsdiag.harness.doctor.comparison import compare
    from wmsdiag.replay import storage
    from wmsdiag.replay.entries import exchanges

    cassette = storage.load(path)
    if not (recorded := exchanges(cassette.entries)):
        raise InputError(f"{path}: holds no request. Point a working client at `wmsdiag proxy --record`, and use it.")
    if cassette.origin == "demo":
        print(_MADE_UP)
    own = cassette.profiles.get(cassette.profile or recorded[0].profile or "", config.Behaviour())
    try:
        findings = list(compare(recorded, profile or own))
    except RecursionError:
        raise InputError(f"{path}: holds a request that is nested too deeply. Record the client again.") from None
    for finding in findings:
        print(finding.text())
    return findings
