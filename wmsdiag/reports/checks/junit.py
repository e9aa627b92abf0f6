"""check-junit.xml: a suite for each customer. It is red exactly when the command's status is not 0."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement

from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.review import Review
from wmsdiag.base.jsontext import clip
from wmsdiag.reports import junit
from wmsdiag.reports.checks import console, wording
from wmsdiag.reports.excerpts import legible

_NAMES_SHOWN = 3


def render(reviews: Sequence[Review]) -> str:
    suites = []
    for review in reviews:
        cases = list(_cases(review))
        suite = Element("testsuite", junit.totals(f"wmsdiag check {review.profile}", cases), hostname=review.profile)
        suite.extend(cases)
        if remarks := [each for each in (review.notice, *review.warnings) if each]:
            SubElement(suite, "system-out").text = legible("\n".join(remarks))
        suites.append(suite)
    every_case = [case for suite in suites for case in suite.iter("testcase")]
    root = Element("testsuites", junit.totals("wmsdiag check", every_case))
    root.extend(suites)
    return junit.document(root)


def _cases(review: Review) -> Iterator[Element]:
    for finding in review.news:
        yield _finding_case(review, finding, "failure", finding.severity)
    for finding in review.known:
        yield _finding_case(review, finding, "skipped", "accepted")
    if not review.has_looked:
        case = _case(review, "the profile can be checked")
        SubElement(case, "error", type="not checked", message=wording.NOTHING_CHECKED)
        yield case
    for item in review.not_checked:
        case = _case(review, f"not checked: {wording.left_out(item, _NAMES_SHOWN)}")
        tag = "error" if item["failed"] else "skipped"
        outcome = SubElement(case, tag, type="not checked", message=legible(item["reason"]))
        outcome.text = legible(wording.left_out(item, item["count"]))
        yield case
    yield from _passed_cases(review)


def _passed_cases(review: Review) -> Iterator[Element]:
    """Yields a case for each check that found nothing. Its name claims no more than the check looked at."""
    with_findings = {finding.check for finding in review.report.findings}
    with_omissions = {omission.check for omission in review.report.omissions}
    for check, names in review.report.checked.items():
        if names and check not in with_findings:
            case = _case(review, f"{check}, in what was checked" if check in with_omissions else check)
            SubElement(case, "system-out").text = f"Entities or logs checked: {len(names):,}."
            yield case


def _finding_case(review: Review, finding: Finding, tag: str, kind: str) -> Element:
    # The name has no count, so that a CI server follows the finding from run to run.
    case = _case(review, f"{finding.check} in {finding.place} ({finding.id})")
    message = f"{wording.amount(finding)}. {finding.what} {wording.history(review, finding)}".rstrip()
    SubElement(case, tag, type=kind, message=legible(message)).text = console.details(review, finding)
    return case


def _case(review: Review, name: str) -> Element:
    return Element("testcase", classname=review.profile, name=clip(legible(name), 200), time="0")
