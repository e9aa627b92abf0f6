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
from wmsdiag.base.plurals import counted
from wmsdiag.cli import output
from wmsdiag.cli.options import tell
from wmsdiag.cli.recounting import recount
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.ownership import owner_of
from wmsdiag.harness.workspace import Workspace
from wmsdiag.privacy.policy import Policy
from wmsdiag.recording.interactions import exchanges
from wmsdiag.recording.private_calls import private_replies
from wmsdiag.reports.checks.private import private_triage, with_private_ids
from wmsdiag.tools.checking import CheckArguments, report_of, require_past
from wmsdiag.tools.saved.query_file import SavedQuery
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
            for name in names:
                self._require_past(name)
            for number, name in enumerate(names, 1):
                triaged.append(await self._triage(name, f"[{number}/{len(names)}] {name}"))
        return triaged

    def _require_past(self, name: str) -> None:
        current_call.set(output.patient_call(self._clock, ""))
        try:
            session = self._pool.session(name)
            now = session.backend.local_time()
        except Exception:
            # Its triage will meet the same error and report it, without stopping the other profiles.
            return
        try:
            require_past(session, self._since, now)
        except ToolError as error:
            raise InputError(f"--{error.message}") from None

    async def _triage(self, name: str, label: str) -> Triaged:
        saved = self._pool.queries.read()
        expressions = {each.name: str(each.template.root) for each in saved if isinstance(each, SavedQuery)}
        call = output.patient_call(self._clock, f"{label}: ")
        report = await self._report(name, call)
        gaps = [gap.text for gap in call.gaps if gap.text]
        report.omissions += _untold(gaps, report)
        warnings = [each.text for each in call.warnings if each.text not in gaps]

        profile = self._pool.profiles[name]
        # The demo has no identity to replace, and its tenant's code is a word of its logs.
        is_private = not profile.has_made_up_data or profile.mask or profile.mask_personal
        policy = self._policy(name, call, [profile] if is_private else [])
        report = with_private_ids(report, policy)
        raw = self._with_accepted(Triage(name, self._pool.notices.get(name, ""), self._since, report, warnings))
        if raw.gone:
            report.add(await recount(raw, self._pool.session(name)))
        private = self._stored(private_triage(raw, policy, expressions))
        unmasked = private_triage(raw, self._policy(name, call, []), expressions)
        return Triaged(private, replace(private, report=unmasked.report))

    def _policy(self, name: str, call: Call, profiles: Sequence[Profile]) -> Policy:
        """Returns a policy that has learnt from the call's replies the schema, and the values that a text may quote."""
        self._pool.secrets.load()
        policy = Policy(profiles, self._pool.secrets)
        traffic = exchanges([*call.interactions, *call.cached], logins=False)
        private_replies(policy, list(traffic), {name: contract_with(self._pool.profiles[name].endpoints)})
        return policy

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

    def _with_accepted(self, triage: Triage) -> Triage:
        """Sets a triage against its profile's accepted findings."""
        name = triage.profile
        if not triage.has_looked:
            return triage
        if self._is_of_another_tenant(name):
            warning = (
                f"What {accepted.FILE_NAME} has for {name} is of another tenant, so it is neither applied nor changed. "
                "If the tenant has only moved, delete its `fingerprint` there."
            )
            return replace(triage, warnings=[*triage.warnings, warning])
        own = self._accepted.get(name, Accepted()).model_copy(update={"fingerprint": self._fingerprint(name)})
        return replace(triage, accepted=own, gone_before=self._gone.get(name, Accepted()))

    def _fingerprint(self, name: str) -> str | None:
        return owner_of(name, self._pool.profiles[name]).fingerprint

    def _is_of_another_tenant(self, name: str) -> bool:
        return self._accepted.get(name, Accepted()).fingerprint not in (None, self._fingerprint(name))

    def _stored(self, triage: Triage) -> Triage:
        """Stores what is gone and, with --accept, what was found. Returns the triage as it then stands."""
        name = triage.profile
        if not triage.has_looked or self._is_of_another_tenant(name):
            return triage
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
