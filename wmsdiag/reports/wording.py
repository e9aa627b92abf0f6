"""What several reports say in the same words."""

from collections import Counter, defaultdict
from dataclasses import replace

from wmsdiag.base.jsontext import clip
from wmsdiag.harness.results import Change, Exercised, Problem, RunResult, ScenarioResult, Status

_MAX_REASON_LENGTH = 400
_COLUMNS: tuple[Status, ...] = ("passed", "failed", "degraded", "outdated", "not compared", "skipped")


def verdict(run: RunResult) -> str:
    """Sums up the run in a word or two. It never says `passed` above a scenario that is in doubt."""
    if run.exit_status:
        return "failed"
    statuses = {scenario.status for scenario in run.scenarios}
    for status in ("degraded", "outdated", "not compared"):
        if status in statuses:
            return status
    return "passed"


def tenants(run: RunResult) -> list[str]:
    """The profiles of the tenants that were asked, or whose recordings were replayed."""
    return run.tenants or sorted({scenario.tenant for scenario in run.scenarios if scenario.tenant})


def source(run: RunResult) -> str:
    if not (names := ", ".join(tenants(run))):
        return ""
    if run.command == "record --check":
        return f"Checked live against {names}."
    if run.command == "record":
        return f"Recorded live on {names}."
    return f"Replayed offline from recordings of {names}."


def inference(scenario: ScenarioResult) -> str:
    if not (steps := scenario.inferred_steps):
        return ""
    return (
        f"inferred: step {', '.join(map(str, steps))} sent requests that no tenant saw, and was answered from recorded "
        "ones of the same meaning or from a dump. Record it again to confirm that."
    )


def outdated(scenario: ScenarioResult) -> list[str]:
    """A line for each command that the outdated steps need."""
    numbers = defaultdict(list)
    for result in scenario.steps:
        if result.status == "outdated":
            numbers[result.problems[0].what].append(str(result.step.number))
    return [f"outdated: step {', '.join(steps)}. {what}" for what, steps in numbers.items()]


def unchecked(scenario: ScenarioResult) -> list[str]:
    """A line for each expectation that another server's answer could neither meet nor break."""
    lines = []
    for result in scenario.steps:
        lines += [f"not checked: step {result.step.number}. {_in_a_line(each)}" for each in result.unchecked]
    if lines:
        lines.append("To check those, write the step for this server's answers, and name the server in `server`.")
    return lines


def drift(change: Change) -> str:
    place = f" in step {change.step}" if change.step else ""
    return f"{change.kind} drift{place}: {change.what}"


def strictness(run: RunResult) -> str:
    if not run.strict or not (count := sum(scenario.is_doubtful for scenario in run.scenarios)):
        return ""
    return (
        f"--strict fails the run on scenarios that are outdated, inferred, skipped, not compared or degraded: {count}."
    )


def upgrade_advice(run: RunResult) -> str:
    if not (count := sum(scenario.needs_upgrade for scenario in run.scenarios)):
        return ""
    return (
        f"Cassettes that may hold secrets, because they have not been through today's privacy policy: {count}. "
        "The report leaves their data out until you run `wmsdiag upgrade`."
    )


def coverage(group: Exercised) -> str:
    line = f"Coverage of {group.group}: {len(group.covered)} of {len(group.covered) + len(group.missing)}."
    return f"{line} Not exercised: {', '.join(group.missing)}." if group.missing else line


def faults(run: RunResult) -> str:
    if run.command != "run --faults":
        return ""
    injected = [fault for scenario in run.scenarios for fault in scenario.faults]
    counts = Counter(fault.outcome for fault in injected)
    line = f"Faults injected: {len(injected)}. {counts['loud']} loud, {counts['same']} same, {counts['silent']} silent"
    if counts["internal_error"]:
        line += f", {counts['internal_error']} with an internal_error"
    if by_miss := sum(fault.by_miss for fault in injected):
        line += f". Of the loud, {by_miss} only led to a request that the cassette lacks"
    return f"{line}."


def customer_table(run: RunResult) -> list[list[str]]:
    """A row of counts for each customer, below a header. No rows if the run was not for customers."""
    customers = sorted({each.customer for each in run.scenarios if each.customer} | run.unreachable.keys())
    if not customers:
        return []
    rows = [["customer", *_COLUMNS, "result"]]
    for customer in customers:
        own = replace(run, scenarios=[each for each in run.scenarios if each.customer == customer])
        counts = Counter("failed" if each.failed else each.status for each in own.scenarios)
        result = verdict(replace(own, problems=[], unreachable={}))
        if counts["skipped"] == len(own.scenarios):
            result = "skipped"
        rows.append([customer, *(str(counts[status]) for status in _COLUMNS), run.unreachable.get(customer, result)])
    return rows


def origin_notice(run: RunResult) -> str:
    """Says which cassettes are not a live tenant's."""
    origins = [scenario.origin for scenario in run.scenarios if scenario.origin]
    sources = {
        "demo": "the made-up demo tenant, which says nothing about a real warehouse",
        "simulated": "a simulated tenant, which says nothing about a real warehouse",
        "dump": "a dump, which says nothing about how a tenant's API answers",
    }
    sentences = []
    for origin, source in sources.items():
        if count := origins.count(origin):
            subject = "Every cassette" if count == len(origins) else f"{count} of the {len(origins)} cassettes"
            verb = "comes" if count in (1, len(origins)) else "come"
            sentences.append(f"{subject} in this run {verb} from {source}.")
    return " ".join(sentences)


def reason(scenario: ScenarioResult) -> str:
    """Says in one line why a scenario did not pass, or is in doubt."""
    if scenario.status == "passed":
        return inference(scenario)
    causes = []
    # With drift and a failed step, the drift is the cause and the step its symptom.
    if scenario.failed:
        causes += [f"Contract drift: {change.what}" for change in scenario.drift if change.kind == "contract"]
    causes += _step_reasons(scenario, "failed" if scenario.status == "degraded" else scenario.status)
    for number, lines in scenario.snapshot_diffs.items():
        first_change = lines.split("\n")[0].lstrip("-+~ ")
        causes.append(f"The snapshot differs in step {number}: {first_change}")
    causes += [problem.what for problem in scenario.problems]
    first = next(iter(causes + scenario.notes), "")
    return clip(" ".join(first.split()), _MAX_REASON_LENGTH)


def _step_reasons(scenario: ScenarioResult, status: Status) -> list[str]:
    reasons = []
    for result in scenario.steps:
        if result.status == status:
            problems = [*result.problems, *result.unchecked]
            cause = _in_a_line(problems[0]) if problems else status
            reasons.append(f"Step {result.step.number}, {result.step.call}: {cause}")
    return reasons


def _in_a_line(problem: Problem) -> str:
    if not problem.expected and not problem.actual:
        return problem.what
    return f"{problem.what} Expected {clip(problem.expected, 100)}, got {problem.actual}"
