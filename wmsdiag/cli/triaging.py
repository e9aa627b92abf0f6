"""Runs the checks on one profile after another for `wmsdiag check`, and keeps the accepted findings up to date."""

import logging
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from wmsdiag.analysis.checks import accepted
from wmsdiag.analysis.checks.accepted import Accepted
from wmsdiag.analysis.checks.model import Omission, Report
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base import files
from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError, ToolError, WmsdiagError
from wmsdiag.cli import output
from wmsdiag.cli.options import tell
from wmsdiag.harness.ownership import owner_of
from wmsdiag.harness.workspace import Workspace
from wmsdiag.privacy.policy import Policy
from wmsdiag.recording.interactions import exchanges
from wmsdiag.reports.checks.private import private_triage
from wmsdiag.reports.checks.wording import counted
from wmsdiag.tools.checking import CheckArguments, report_of
from wmsdiag.tools.session import SessionPool
from wmsdiag.wms.contract import contract_with

_PROFILE = "the profile"


class Triaged(NamedTuple):
    """One profile's triage as it may be written, and with only its secrets taken out."""

    private: Triage
    unmasked: Triage


class Triager:
    """Triages profiles. Whatever goes wrong with one becomes part of its triage."""

    def __init__(self, pool: SessionPool, workspace: Workspace, clock: Clock, since: str, *, accepts: bool) -> None:
        """Raises InputError if the accepted findings cannot be read, before any tenant is asked."""
        self._pool = pool
        self._clock = clock
        self._since = since
        self._accepts = accepts
        self._accepted_path = workspace.root / accepted.FILE_NAME
        # It is kept apart, because a run without --accept changes no file that is committed.
        self._gone_path = workspace.private / "gone-findings.yaml"
        self._accepted = accepted.read(self._accepted_path)
        self._gone = accepted.read(self._gone_path)

    async def triage_all(self, names: Sequence[str]) -> list[Triaged]:
        triaged = []
        async with aclosing(self._pool):
            for number, name in enumerate(names, 1):
                triaged.append(await self._triage(name, f"[{number}/{len(names)}] {name}"))
        return triaged

    async def _triage(self, name: str, label: str) -> Triaged:
        call = output.patient_call(self._clock, f"{label}: ")
        report = await self._report(name, call)
        gaps = [gap.text for gap in call.gaps if gap.text]
        report.omissions += _untold(gaps, report)
        warnings = [each.text for each in call.warnings if each.text not in gaps]
        raw = Triage(name, self._pool.notices.get(name, ""), self._since, report, warnings)

        profile = self._pool.profiles[name]
        self._pool.secrets.load()
        traffic = exchanges([*call.interactions, *call.cached], logins=False)
        contract = contract_with(profile.endpoints)
        unmasked = private_triage(raw, Policy([], self._pool.secrets), traffic, contract)
        private = unmasked
        # The demo has no identity to replace, and its tenant's code is a word of its logs.
        if not profile.has_made_up_data or profile.mask or profile.mask_personal:
            private = private_triage(raw, Policy([profile], self._pool.secrets), traffic, contract)
        private = self._with_accepted(private, owner_of(name, profile).fingerprint)
        return Triaged(private, replace(private, report=unmasked.report))

    async def _report(self, name: str, call: Call) -> Report:
        current_call.set(call)
        try:
            await call.progress("Starting")
            return await report_of(self._pool.session(name), CheckArguments(since=self._since))
        except WmsdiagError as error:
            reason = error.message
        except Exception as error:
            logging.getLogger(__name__).debug("The checks of %s failed", name, exc_info=True)
            reason = f"wmsdiag itself failed: {type(error).__name__}: {error}."
        finally:
            output.progress("")
        return Report(omissions=[Omission("every check", _PROFILE, reason, ToolError("internal_error", reason))])

    def _with_accepted(self, triage: Triage, fingerprint: str | None) -> Triage:
        """Sets a triage against its profile's accepted findings, and stores what has changed."""
        name = triage.profile
        own = self._accepted.get(name, Accepted())
        if not triage.has_looked:
            return triage
        if own.fingerprint not in (None, fingerprint):
            warning = (
                f"What {accepted.FILE_NAME} has for {name} is of another tenant, so it is neither applied nor changed. "
                "If the tenant has only moved, delete its `fingerprint` there."
            )
            return replace(triage, warnings=[*triage.warnings, warning])
        own = own.model_copy(update={"fingerprint": fingerprint})
        triage = replace(triage, accepted=own, gone_before=self._gone.get(name, Accepted()))
        if self._accepts:
            changes = f"{counted(len(triage.news), 'finding')} accepted, {len(triage.gone):,} dropped"
            triage = triage.accepting(self._clock.now().astimezone().date())
            accepted.update(self._accepted_path, {name: triage.accepted})
            tell(f"{name}: {changes}, in {self._accepted_path}.")
        if triage.all_gone() != self._gone.get(name, Accepted()):
            try:
                files.private_folder(self._gone_path.parent)
                accepted.update(self._gone_path, {name: triage.all_gone()})
            except InputError as error:
                tell(f"wmsdiag: warning: what is gone will not be remembered. {error.message}")
        return triage


def _untold(gaps: Sequence[str], report: Report) -> list[Omission]:
    """Returns an omission for each gap that no check has named, such as one in the list of entities."""
    told = tuple(each.reason.removesuffix("…") for each in report.omissions)
    return [Omission("some checks", _PROFILE, text) for text in gaps if not text.startswith(told)]
