"""Runs a scenario once for each fault, and judges what the tools made of it."""

from collections.abc import Collection
from typing import NamedTuple

from wmsdiag.base.jsontext import clip
from wmsdiag.harness import answers
from wmsdiag.harness.faults import data_files, log_files, replies, side_calls
from wmsdiag.harness.faults.injection import Injector
from wmsdiag.harness.faults.model import Fault
from wmsdiag.harness.faults.replays import Outcomes, PartialReplays, WholeReplays
from wmsdiag.harness.results import FaultOutcome, FaultResult, ScenarioResult, StepResult
from wmsdiag.harness.runner import Runner

_MAX_PROBLEMS = 10


class _Judgement(NamedTuple):
    """The worst that any step made of a fault."""

    outcome: FaultOutcome
    # The step that was silent or crashed.
    step: int | None = None
    # True if nothing but a cassette miss made it loud.
    by_miss: bool = False


async def run_with_faults(runner: Runner, name: str) -> ScenarioResult:
    """Runs a scenario as it is, then once for each fault. A silent outcome fails it."""
    result = await runner.run(name)
    if not result.steps or any(each.outcome.error_code == "cassette_miss" for each in result.steps):
        return result
    started = runner.clock.monotonic()
    scenario = runner.load(name)
    cassette = runner.cassette_for(result)
    assert cassette
    injector = Injector(cassette)
    replays: WholeReplays | PartialReplays
    if runner.workspace.for_other_server:
        replays = WholeReplays(scenario, injector, runner.perform)
    else:
        replays = PartialReplays(scenario, injector)
    baseline, given = await replays.undisturbed()
    varying = _varying_keys(result.steps, baseline)
    faults = [
        *replies.faults_in(given, injector.contracts),
        *log_files.faults_in(given, result.steps),
        *data_files.faults_in(given),
        *side_calls.faults_in(given, result.steps, runner.workspace.scenario(name)),
    ]
    problems = []
    for fault in sorted(faults, key=lambda fault: fault.place.step):
        judged = _judge(baseline, await replays.with_fault(fault), varying)
        result.faults.append(FaultResult(fault.place.step, fault.subject, fault.name, judged.outcome, judged.by_miss))
        if judged.step:
            problems.append(_problem(fault, judged))
    for problem in problems[:_MAX_PROBLEMS]:
        result.fail(problem)
    if len(problems) > _MAX_PROBLEMS:
        result.fail(f"And {len(problems) - _MAX_PROBLEMS} more, which reports/latest/results.json lists.")
    result.seconds += runner.clock.monotonic() - started
    return result


def _varying_keys(results: list[StepResult], baseline: Outcomes) -> set[str]:
    """The keys that differ between two undisturbed runs, such as a time, and so say nothing about a fault."""
    varying = set()
    for result in results:
        varying.update(answers.differences(result.outcome, baseline[result.step.number]))
    return varying


def _judge(baseline: Outcomes, outcomes: Outcomes, varying: Collection[str]) -> _Judgement:
    signals = set()
    for number, new in outcomes.items():
        old = baseline[number]
        is_same = old.error_code == new.error_code and all(key in varying for key in answers.differences(old, new))
        if new.error_code == "internal_error" and not is_same:
            return _Judgement("internal_error", number)
        if set(new.warnings) - set(old.warnings):
            signals.add("warning")
        elif new.failed and not is_same:
            signals.add(str(new.error_code))
        elif not is_same:
            return _Judgement("silent", number)
    if signals:
        return _Judgement("loud", by_miss=signals == {"cassette_miss"})
    return _Judgement("same")


def _problem(fault: Fault, judged: _Judgement) -> str:
    is_request = fault.subject == fault.place.key
    where = f"in reply to {fault.subject}" if is_request else f"({fault.subject})"
    text = f"{judged.outcome}: step {fault.place.step} with {fault.name} {clip(where, 300)}"
    if judged.step != fault.place.step:
        text += f". It shows in step {judged.step}, which relies on that reply."
    return text
