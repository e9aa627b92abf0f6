"""results.json, for scripts. Keys are spelt out here so that a change to the result classes cannot change the file."""

from collections import Counter
from typing import get_args

from wmsdiag.base.jsontext import Object, clip, portable, pretty
from wmsdiag.harness.results import FaultOutcome, Problem, RunResult, ScenarioResult, Status, StepResult
from wmsdiag.reports import wording

# Goes up when a key is removed or changes its meaning, not when one is added.
FORMAT_VERSION = 1
_MAX_TEXT_LENGTH = 2_000


def render(run: RunResult) -> str:
    counts = Counter(scenario.status for scenario in run.scenarios)
    document: Object = {
        "format_version": FORMAT_VERSION,
        "command": run.command,
        "ok": not run.exit_status,
        "verdict": wording.verdict(run),
        "strict": run.strict,
        "tenants": wording.tenants(run),
        "unreachable": run.unreachable,
        "totals": {status: counts[status] for status in get_args(Status)},
        "problems": _problems(run.problems),
        "scenarios": [_scenario(scenario) for scenario in run.scenarios],
    }
    if run.coverage:
        document["coverage"] = {each.group: {"covered": each.covered, "missing": each.missing} for each in run.coverage}
    if run.command == "run --faults":
        outcomes = Counter(fault.outcome for scenario in run.scenarios for fault in scenario.faults)
        document["faults"] = {outcome: outcomes[outcome] for outcome in get_args(FaultOutcome)}
    return pretty(portable(document))


def _scenario(scenario: ScenarioResult) -> Object:
    return {
        "name": scenario.name,
        "title": scenario.title,
        "path": scenario.path,
        "status": scenario.status,
        "origin": scenario.origin,
        "tenant": scenario.tenant,
        "customer": scenario.customer,
        "seconds": round(scenario.seconds, 3),
        "problems": _problems(scenario.problems),
        "changed_snapshot_steps": list(scenario.snapshot_diffs),
        "drift": [
            {"kind": change.kind, "step": change.step, "what": clip(change.what, _MAX_TEXT_LENGTH)}
            for change in scenario.drift
        ],
        "notes": scenario.notes,
        "faults": [
            {"step": each.step, "request": clip(each.request, 300), "fault": each.fault, "outcome": each.outcome}
            for each in scenario.faults
        ],
        "steps": [_step(step) for step in scenario.steps],
    }


def _step(result: StepResult) -> Object:
    return {
        "number": result.step.number,
        "call": result.step.call,
        "status": result.status,
        "verdict": result.verdict,
        "inferred": result.is_inferred,
        "error": result.outcome.error_code,
        "requests": len(result.requests),
        "size": result.size,
        "budget": result.outcome.budget,
        "problems": _problems(result.problems),
        "unchecked": _problems(result.unchecked),
    }


def _problems(problems: list[Problem]) -> list[Object]:
    return [
        {
            "what": clip(problem.what, _MAX_TEXT_LENGTH),
            "expected": clip(problem.expected, _MAX_TEXT_LENGTH),
            "actual": clip(problem.actual, _MAX_TEXT_LENGTH),
        }
        for problem in problems
    ]
