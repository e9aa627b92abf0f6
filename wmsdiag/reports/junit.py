"""junit.xml: one test case for each scenario and each workspace problem. It is red exactly when the run is."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from wmsdiag.base.jsontext import clip
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult
from wmsdiag.reports import console
from wmsdiag.reports.excerpts import clipped, legible
from wmsdiag.reports.wording import reason, tenants

_MAX_DETAILS_LENGTH = 20_000


def render(run: RunResult) -> str:
    cases = [*(_scenario_case(each, run) for each in run.scenarios), *map(_problem_case, run.problems)]
    attributes = totals(f"wmsdiag {run.command}", cases)
    attributes["time"] = f"{sum(scenario.seconds for scenario in run.scenarios):.3f}"
    root = Element("testsuites", attributes)
    SubElement(root, "testsuite", attributes, hostname=legible(", ".join(tenants(run)))).extend(cases)
    return document(root)


def totals(name: str, cases: list[Element]) -> dict[str, str]:
    """Returns the attributes of a suite that has these cases."""
    attributes = {"name": name, "tests": str(len(cases))}
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        attributes[attribute] = str(sum(case.find(tag) is not None for case in cases))
    return attributes


def document(root: Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _scenario_case(scenario: ScenarioResult, run: RunResult) -> Element:
    name = legible(scenario.label)
    path = legible(scenario.path)
    case = Element("testcase", classname="scenarios", name=name, file=path, time=f"{scenario.seconds:.3f}")
    message = legible(reason(scenario))
    details = clipped(console.details(scenario), _MAX_DETAILS_LENGTH)
    if run.is_failed_by(scenario):
        tag = "error" if scenario.status == "unreadable" else "failure"
        kind = "inferred" if scenario.status == "passed" else scenario.status
        SubElement(case, tag, type=kind, message=message).text = details
        return case
    if scenario.status != "passed":
        SubElement(case, "skipped", type=scenario.status, message=message)
    if details:
        SubElement(case, "system-out").text = details
    return case


def _problem_case(problem: Problem) -> Element:
    what = legible(problem.what)
    case = Element("testcase", classname="workspace", name=clip(what, 200), time="0")
    SubElement(case, "failure", type="failed", message=what).text = what
    return case
