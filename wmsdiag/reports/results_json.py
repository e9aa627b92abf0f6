"""results.json, for scripts. Keys are spelt out here so that a change to the result classes cannot change the file."""

from collections import Counter
from typing import get_args

from wmsdiag.base.jsontext import Object, clip, portable, pretty
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult, Status, StepResult

# Goes up when a key is removed or changes its meaning, not when one is added.
FORMAT_VERSION = 1
_LONGEST_TEXT = 2_000


def render(run: RunResult) -> str:
    counts = Counter(scenario.status for scenario in run.scenarios)
    document = {
        "format_version": FORMAT_VERSION,
        "command": run.command,
        "ok": not run.exit_status,
        "totals": {status: counts[status] for status in get_args(Status)},
        "problems": _problems(run.problems),
        "scenarios": [_scenario(scenario) for scenario in run.scenarios],
    }
    return pretty(portable(document))


def _scenario(scenario: ScenarioResult) -> Object:
    return {
        "name": scenario.name,
        "title": scenario.title,
        "path": scenario.path,
        "status": scenario.status,
        "origin": scenario.origin,
        "seconds": round(scenario.seconds, 3),
        "problems": _problems(scenario.problems),
        "changed_snapshot_steps": list(scenario.snapshot_diffs),
        "drift": [
            {"kind": change.kind, "step": change.step, "what": clip(change.what, _LONGEST_TEXT)}
            for change in scenario.drift
        ],
        "notes": scenario.notes,
        "steps": [_step(step) for step in scenario.steps],
    }


def _step(result: StepResult) -> Object:
    return {
        "number": result.step.number,
        "call": result.step.call,
        "status": result.status,
        "error": result.outcome.error_code,
        "requests": len(result.requests),
        "size": result.size,
        "budget": result.outcome.budget,
        "problems": _problems(result.problems),
    }


def _problems(problems: list[Problem]) -> list[Object]:
    return [
        {
            "what": clip(problem.what, _LONGEST_TEXT),
            "expected": clip(problem.expected, _LONGEST_TEXT),
            "actual": clip(problem.actual, _LONGEST_TEXT),
        }
        for problem in problems
    ]
