"""What several reports say in the same words."""

from wmsdiag.base.jsontext import clip
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult, Status

_LONGEST_REASON = 300


def verdict(run: RunResult) -> str:
    return "failed" if run.exit_status else "passed"


def demo_notice(run: RunResult) -> str:
    origins = [scenario.origin for scenario in run.scenarios if scenario.origin]
    if not (count := origins.count("demo")):
        return ""
    subject = "Every cassette" if count == len(origins) else f"{count} of the {len(origins)} cassettes"
    verb = "comes" if count in (1, len(origins)) else "come"
    return f"{subject} in this run {verb} from the made-up demo tenant, which says nothing about a real warehouse."


def is_excused(scenario: ScenarioResult) -> bool:
    """Whether it passed with a failed step, as under `record --check`."""
    return not scenario.failed and any(step.status == "failed" for step in scenario.steps)


def reason(scenario: ScenarioResult) -> str:
    """Why it did not pass, in one line."""
    if scenario.status == "passed":
        return ""
    drift = [f"Contract drift: {change.what}" for change in scenario.drift if change.kind == "contract"]
    problems = [problem.what for problem in scenario.problems]
    # With drift and a failed step, the drift is the cause and the step its symptom.
    causes = [*(drift if scenario.failed else ()), *_step_reasons(scenario, scenario.status), *problems]
    return clip(" ".join(next(iter(causes + scenario.notes), "").split()), _LONGEST_REASON)


def _step_reasons(scenario: ScenarioResult, status: Status) -> list[str]:
    return [
        f"Step {each.step.number}, {each.step.call}: {_in_a_line(each.problems[0]) if each.problems else status}"
        for each in scenario.steps
        if each.status == status
    ]


def _in_a_line(problem: Problem) -> str:
    if not problem.expected and not problem.actual:
        return problem.what
    return f"{problem.what} Expected {clip(problem.expected, 100)}, got {problem.actual}"
