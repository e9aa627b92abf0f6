"""check-junit.xml: a suite for each customer. It is red exactly when the command's status is not 0."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement

from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base.jsontext import clip
from wmsdiag.reports import junit
from wmsdiag.reports.checks import console, wording
from wmsdiag.reports.excerpts import legible

_NAMES_SHOWN = 3


def render(triages: Sequence[Triage]) -> str:
    suites = []
    for triage in triages:
        cases = list(_cases(triage))
        suite = Element("testsuite", junit.totals(f"wmsdiag check {triage.profile}", cases), hostname=triage.profile)
        suite.extend(cases)
        if remarks := [each for each in (triage.notice, *triage.warnings) if each]:
            SubElement(suite, "system-out").text = legible("\n".join(remarks))
        suites.append(suite)
    every_case = [case for suite in suites for case in suite.iter("testcase")]
    root = Element("testsuites", junit.totals("wmsdiag check", every_case))
    root.extend(suites)
    return junit.document(root)


def _cases(triage: Triage) -> Iterator[Element]:
    for finding in triage.news:
        yield _finding_case(triage, finding, "failure", finding.severity)
    for finding in triage.known:
        yield _finding_case(triage, finding, "skipped", "accepted")
    if not triage.has_looked:
        case = _case(triage, "the profile can be checked")
        SubElement(case, "error", type="not checked", message=wording.NOTHING_CHECKED)
        yield case
    for item in triage.not_checked:
        case = _case(triage, f"not checked: {wording.left_out(item, _NAMES_SHOWN)}")
        tag = "error" if item["failed"] else "skipped"
        outcome = SubElement(case, tag, type="not checked", message=legible(item["reason"]))
        outcome.text = legible(wording.left_out(item, item["count"]))
        yield case
    yield from _passed_cases(triage)


def _passed_cases(triage: Triage) -> Iterator[Element]:
    """Yields a case for each check that found nothing. Its name claims no more than the check looked at."""
    with_findings = {finding.check for finding in triage.report.findings}
    with_omissions = {omission.check for omission in triage.report.omissions}
    for check, names in triage.report.checked.items():
        if names and check not in with_findings:
            case = _case(triage, f"{check}, in what was checked" if check in with_omissions else check)
            SubElement(case, "system-out").text = f"Entities or logs checked: {len(names):,}."
            yield case


def _finding_case(triage: Triage, finding: Finding, tag: str, kind: str) -> Element:
    # The name has no count, so that a CI server follows the finding from run to run.
    case = _case(triage, f"{finding.check} in {finding.place} ({finding.id})")
    message = f"{wording.amount(finding)}. {finding.what} {wording.history(triage, finding)}".rstrip()
    SubElement(case, tag, type=kind, message=legible(message)).text = console.details(triage, finding)
    return case


def _case(triage: Triage, name: str) -> Element:
    return Element("testcase", classname=triage.profile, name=clip(legible(name), 200), time="0")
