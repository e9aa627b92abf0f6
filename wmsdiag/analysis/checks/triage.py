"""Sets what the checks found on one profile against what has been accepted for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from http import HTTPStatus
from typing import Literal

from wmsdiag.analysis.checks.accepted import Acceptance, Accepted
from wmsdiag.analysis.checks.model import Finding, Omission, Report
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object
from wmsdiag.logs.summary.series import series_name
from wmsdiag.wms import untranslatable

Standing = Literal["new", "grown", "worse", "back", "accepted"]

# What moves by itself has grown if it is this many times what was accepted, and for a count also this much more.
_FACTOR = 2
_MARGIN = 10
# These checks report rows only while there are few of them.
_OF_EXCEPTIONS = ("stuck", "negatives", "orphans", "duplicates")
_NOTHING_TO_LOOK_AT = "There was nothing to look at."


@dataclass(frozen=True)
class Triage:
    """One profile's report, with what was accepted before."""

    profile: str
    # The sentence that says that the data is the demo's or a dump's. It is empty for a live tenant.
    notice: str
    since: str
    report: Report
    warnings: list[str] = field(default_factory=list)
    # For each finding's id: what it is about, in a few words that hold no row.
    topics: Mapping[str, str] = field(default_factory=dict)
    accepted: Accepted = field(default_factory=Accepted)
    # The accepted findings that an earlier run saw to be gone.
    gone_before: Accepted = field(default_factory=Accepted)

    def standing(self, finding: Finding) -> Standing:
        acceptance = self.accepted.findings.get(finding.id)
        if acceptance is None:
            return "new"
        if self._was_gone(finding.id):
            return "back"
        if _has_grown(finding, acceptance):
            return "grown"
        if finding.severity == "error" and acceptance.severity == "warning":
            return "worse"
        return "accepted"

    @cached_property
    def news(self) -> list[Finding]:
        """The findings to report, worst first."""
        return [each for each in self.report.worst_first() if self.standing(each) != "accepted"]

    @cached_property
    def known(self) -> list[Finding]:
        """The findings to keep quiet, worst first."""
        return [each for each in self.report.worst_first() if self.standing(each) == "accepted"]

    @cached_property
    def gone(self) -> dict[str, Acceptance]:
        """The accepted findings that were looked for, and are gone."""
        found = {each.id for each in self.report.findings}
        return {key: each for key, each in self.accepted.findings.items() if key not in found and self._looked_for(key)}

    @cached_property
    def not_checked(self) -> list[Object]:
        """The items of `Report.not_checked`, in which a refusal that has been accepted is no failure."""
        omissions = []
        for each in self.report.omissions:
            if _is_lasting(each) and each.check in self.accepted.refused.get(each.name, ()):
                omissions.append(replace(each, reason=f"Always refused, as accepted. {each.reason}", error=None))
            else:
                omissions.append(each)
        heard_of = {each.check for each in omissions} | {each.check for each in self.report.findings}
        for check, names in self.report.checked.items():
            if not names and check not in heard_of:
                omissions.append(Omission(check, "the profile", _NOTHING_TO_LOOK_AT))
        return Report(omissions=omissions).not_checked()

    @property
    def has_looked(self) -> bool:
        """True if any check looked at anything."""
        return bool(self.report.findings) or any(self.report.checked.values())

    @property
    def has_failed(self) -> bool:
        """True if nothing was looked at, or an error kept something from being checked. A limit is no error."""
        return not self.has_looked or any(item["failed"] for item in self.not_checked)

    @property
    def has_lasting_refusals(self) -> bool:
        """True if --accept would do away with a failure."""
        refusals = filter(_is_lasting, self.report.omissions)
        return self.has_looked and any(each.check not in self.accepted.refused.get(each.name, ()) for each in refusals)

    def all_gone(self) -> Accepted:
        """Returns what the next run must know to tell that a finding is back."""
        earlier = {key: each for key, each in self.accepted.findings.items() if self._was_gone(key)}
        return Accepted(findings=earlier | self.gone)

    def accepting(self, today: date) -> "Triage":
        """Returns the triage with all that it found accepted. What it could not look at stays as it was."""
        if not self.has_looked:
            return self
        findings = {key: each for key, each in self.accepted.findings.items() if key not in self.gone}
        still_gone = {key: each for key, each in findings.items() if self._was_gone(key)}
        for finding in self.report.findings:
            still_gone.pop(finding.id, None)
            if self.standing(finding) != "accepted" or self._has_shrunk(finding):
                findings[finding.id] = self._acceptance(finding, today)
        changes = {"findings": dict(sorted(findings.items())), "refused": self._refused()}
        accepted = self.accepted.model_copy(update=changes)
        return replace(self, accepted=accepted, gone_before=Accepted(findings=still_gone))

    def _acceptance(self, finding: Finding, today: date) -> Acceptance:
        earlier = self.accepted.findings.get(finding.id)
        rows = {"expression": finding.expression} if finding.expression else finding.arguments
        return Acceptance(
            about=self.topics[finding.id],
            severity=finding.severity,
            count=finding.count,
            duration=finding.duration and float(f"{finding.duration:.3g}"),
            log=finding.log,
            since=self.since if finding.log else None,
            accepted=today.isoformat(),
            note=earlier.note if earlier else None,
            rows=rows if self._can_be_recounted(finding) else None,
        )

    def _can_be_recounted(self, finding: Finding) -> bool:
        """Returns False if masking has taken away its call, or the words that its id is made of."""
        has_subject = self.topics[finding.id].partition(": ")[2] == finding.subject
        return finding.check in _OF_EXCEPTIONS and finding.tool != "run_checks" and has_subject

    def _refused(self) -> dict[str, list[str]]:
        pairs = {(each.name, each.check) for each in self.report.omissions if _is_lasting(each)}
        for name, checks in self.accepted.refused.items():
            pairs |= {(name, check) for check in checks if name not in self.report.checked.get(check, ())}
        refused: dict[str, list[str]] = {}
        for name, check in sorted(pairs):
            refused.setdefault(name, []).append(check)
        return refused

    def _has_shrunk(self, finding: Finding) -> bool:
        is_lower = finding.count < self.accepted.findings[finding.id].count
        return is_lower and not finding.count_drifts and self._looked_for(finding.id)

    def _was_gone(self, key: str) -> bool:
        """Returns False if someone has accepted the finding anew since it was seen to be gone."""
        then = self.gone_before.findings.get(key)
        return then is not None and then.accepted == self.accepted.findings[key].accepted

    def _looked_for(self, key: str) -> bool:
        """Returns whether this run looked at all that an accepted finding could be in."""
        check = key.rpartition("-")[0]
        acceptance = self.accepted.findings[key]
        looked_at = self.report.checked.get(check, [])
        left_out = {each.name for each in self.report.omissions if each.check == check}
        if acceptance.place in left_out:
            return False
        if acceptance.log:
            # A log's file has another name each time that it rolls.
            whole = set(map(series_name, looked_at)) - set(map(series_name, left_out))
            return acceptance.since == self.since and series_name(acceptance.log) in whole
        return acceptance.place.partition(".")[0] in set(looked_at) - left_out


def _has_grown(finding: Finding, acceptance: Acceptance) -> bool:
    if finding.duration and acceptance.duration:
        return finding.duration >= acceptance.duration * _FACTOR
    if finding.count_drifts:
        return finding.count >= max(acceptance.count * _FACTOR, acceptance.count + _MARGIN)
    return finding.count > acceptance.count


def _is_lasting(omission: Omission) -> bool:
    """Returns whether the tenant refused a query for what it asks, as it will on every run."""
    error = omission.error
    if not isinstance(error, RequestError) or error.endpoint not in ("query", "scalar", "fields"):
        return False
    return error.http["status"] == HTTPStatus.FORBIDDEN or untranslatable.is_about_a_field(error)
