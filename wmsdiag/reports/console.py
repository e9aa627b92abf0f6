"""Results as plain text, for the terminal, pytest and JUnit."""

from collections import Counter
from textwrap import indent

from wmsdiag.base.jsontext import clip, compact, printable
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult, StepResult

_MAX_REQUESTS = 12
_MAX_DATA_CHANGES = 10


def details(result: ScenarioResult) -> str:
    """All that is worth saying beyond the scenario's status."""
    lines = []
    for step in result.steps:
        diff = result.snapshot_diffs.get(step.step.number)
        if step.status == "failed" or diff:
            lines += [f"step {step.step.number}: {step.step.call} ({result.path}:{step.step.line})"]
            lines += [indent("\n".join(_step_lines(step, diff)), "  ")]
    played = {step.step.number for step in result.steps}
    lines += [
        f"step {n} is gone:\n{indent(diff, '  ')}" for n, diff in result.snapshot_diffs.items() if n not in played
    ]
    data = [change for change in result.drift if change.kind == "data"]
    for change in [each for each in result.drift if each.kind == "contract"] + data[:_MAX_DATA_CHANGES]:
        lines.append(f"{change.kind} drift{f' in step {change.step}' if change.step else ''}: {change.what}")
    if len(data) > _MAX_DATA_CHANGES:
        lines.append(f"data drift: {len(data) - _MAX_DATA_CHANGES} more changes")
    return printable("\n".join([*lines, *(problem.what for problem in result.problems), *result.notes]))


def totals(run: RunResult) -> str:
    counts = Counter(scenario.status for scenario in run.scenarios)
    parts = [f"{counts['passed']} passed", f"{counts['failed'] + counts['unreadable']} failed"]
    extra = {"known to fail": counts["known failure"], "skipped": counts["skipped"]}
    parts += [f"{count} {label}" for label, count in extra.items() if count]
    return ", ".join(parts) + (f"; problems in the workspace: {len(run.problems)}" if run.problems else "")


def _step_lines(step: StepResult, diff: str | None) -> list[str]:
    lines = [f"args: {clip(compact(step.step.args), 500)}"]
    for problem in step.problems:
        lines += _problem_lines(problem)
    if diff:
        lines += ["snapshot (- stored, + now):", indent(diff, "  ")]
    lines.append("requests:" if step.requests else "requests: none answered")
    for exchange in step.requests[:_MAX_REQUESTS]:
        lines.append(f"  {clip(exchange.key, 600)} -> {exchange.response.failure or exchange.response.status}")
    if len(step.requests) > _MAX_REQUESTS:
        lines.append(f"  and {len(step.requests) - _MAX_REQUESTS} more")
    return lines


def _problem_lines(problem: Problem) -> list[str]:
    if not problem.expected and not problem.actual:
        return [problem.what]
    actual = problem.actual.replace("\n", "\n" + " " * 12)
    return [problem.what, f"  expected: {problem.expected}", f"  actual:   {actual}"]
