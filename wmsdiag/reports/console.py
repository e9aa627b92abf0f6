"""Results as plain text, for the terminal, pytest and JUnit."""

from collections import Counter
from textwrap import indent

from wmsdiag.base.jsontext import clip, compact, printable
from wmsdiag.harness.results import Problem, RunResult, ScenarioResult, StepResult
from wmsdiag.reports import wording

_MAX_REQUESTS = 12
_MAX_CHANGES_OF_A_KIND = 10
_MAX_PROBLEMS = 20


def details(result: ScenarioResult, max_steps: int | None = None) -> str:
    """Returns the text to print below a scenario's status. Failed steps beyond `max_steps` are only named."""
    lines = []
    failed = [step for step in result.steps if step.status == "failed" or result.snapshot_diffs.get(step.step.number)]
    for step in failed[:max_steps]:
        lines += [f"step {step.step.number}: {step.step.call} ({result.path}:{step.step.line})"]
        lines += [indent("\n".join(_step_lines(step, result.snapshot_diffs.get(step.step.number))), "  ")]
    if max_steps and (rest := [str(step.step.number) for step in failed[max_steps:]]):
        lines.append(f"These steps fail too, and the report shows how: {', '.join(rest)}")
    lines += wording.outdated(result)
    lines += wording.unchecked(result)
    played = {step.step.number for step in result.steps}
    for number, diff in result.snapshot_diffs.items():
        if number not in played:
            lines.append(f"step {number} is gone:\n{indent(diff, '  ')}")
    for kind in ("contract", "data"):
        changes = [change for change in result.drift if change.kind == kind]
        lines += map(wording.drift, changes[:_MAX_CHANGES_OF_A_KIND])
        if len(changes) > _MAX_CHANGES_OF_A_KIND:
            lines.append(f"{kind} drift: {len(changes) - _MAX_CHANGES_OF_A_KIND} more changes")
    lines += [problem.what for problem in result.problems[:_MAX_PROBLEMS]]
    if len(result.problems) > _MAX_PROBLEMS:
        lines.append(f"and {len(result.problems) - _MAX_PROBLEMS} more problems")
    return printable("\n".join(filter(None, [*lines, wording.inference(result), *result.notes])))


def totals(run: RunResult) -> str:
    counts = Counter(scenario.status for scenario in run.scenarios)
    parts = [f"{counts['passed']} passed", f"{counts['failed'] + counts['unreadable']} failed"]
    extra = {
        "known to fail": counts["known failure"],
        "outdated": counts["outdated"],
        "skipped": counts["skipped"],
        "in draft": counts["draft"],
        "not compared": counts["not compared"],
        "degraded": counts["degraded"],
        "with inferred steps": sum(bool(scenario.inferred_steps) for scenario in run.scenarios),
    }
    parts += [f"{count} {label}" for label, count in extra.items() if count]
    line = ", ".join(parts)
    if run.problems:
        line += f"; other problems: {len(run.problems)}"
    return line


def overview(run: RunResult) -> str:
    """Returns what to say of the run as a whole, above its totals."""
    rows = wording.customer_table(run)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    for group in run.coverage:
        lines.append(wording.coverage(group))
    lines += [wording.faults(run), wording.strictness(run), wording.upgrade_advice(run)]
    return printable("\n".join(filter(None, lines)))


def _step_lines(step: StepResult, diff: str | None) -> list[str]:
    lines = [f"args: {clip(compact(step.step.args), 500)}"]
    for problem in step.problems:
        lines += _problem_lines(problem)
    if diff:
        lines += ["snapshot:", indent(diff, "  ")]
    # Its requests are those that the cassette has, so they explain nothing of a changed answer.
    if step.status != "failed":
        return lines
    lines.append("requests:" if step.requests else "requests: none answered")
    for exchange in step.requests[:_MAX_REQUESTS]:
        lines.append(f"  {clip(exchange.key, 600)} -> {exchange.summary}")
    if len(step.requests) > _MAX_REQUESTS:
        lines.append(f"  and {len(step.requests) - _MAX_REQUESTS} more")
    return lines


def _problem_lines(problem: Problem) -> list[str]:
    if not problem.expected and not problem.actual:
        return [problem.what]
    actual = problem.actual.replace("\n", "\n" + " " * 12)
    return [problem.what, f"  expected: {problem.expected}", f"  actual:   {actual}"]
