"""Checks that a run on a tenant is fit to be stored, whatever was stored before."""

from wmsdiag.harness import answers
from wmsdiag.harness.live_run import LiveRun, ScenarioSkipped
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.scenario import Scenario
from wmsdiag.logs import remarks
from wmsdiag.recording.data_files.side_calls import why_not_kept


def difference_in_replay(run: LiveRun, result: ScenarioResult) -> str | None:
    """Describes the first step for which the new cassette does not give what the tenant gave.

    Each step must give the tenant's error code, `total` and `count`, or the cassette would test another answer.
    """
    replayed = {each.step.number: each.outcome for each in result.steps}
    statuses = {each.step.number: each.status for each in result.steps}
    cause = "the answer depends on a value that is redacted or masked"
    advice = "Ask for something else, or hide less with `mask` and `mask_personal`."
    for live in run.steps:
        number = live.step.number
        was = live.outcome
        now = replayed[number]
        if reason := why_not_kept(each for each in run.cassette.interactions if each.step == number):
            return f"step {number} would not replay. {reason}"
        key = answers.lost_in_replay(was, now)
        if key == "error" or now.error_code == "cassette_miss":
            return (
                f"step {number} gave {was.error_code or 'success'} on the tenant but {now.error_code or 'success'} "
                f"in replay. This happens when {cause}. {advice}"
            )
        if key:
            return (
                f"step {number} gave {key} {was.value.get(key)} on the tenant but {now.value.get(key)} in replay. "
                f"If a log grew meanwhile, try again. It also happens when {cause}. {advice}"
            )
        if live.status in ("passed", "known failure") and statuses[number] == "failed":
            stated = "its `expect`" if live.status == "passed" else "its known failure"
            return (
                f"step {number} meets {stated} on the tenant but not in replay. This happens when it expects a "
                "part of a value that is redacted or masked. Expect the whole value, or something else."
            )
        is_of_an_excerpt = any(each.code == remarks.EXCERPT_TOO_SMALL.code for each in now.warnings)
        if is_of_an_excerpt and live.status == "failed" and statuses[number] != "failed":
            return (
                f"step {number} fails on the tenant but not in replay, which has only an excerpt of the logs. "
                "Point log_dirs at a folder with under 2 MB of logs that show it, and record again."
            )
    return None


def require_logs(run: LiveRun) -> None:
    """Skips a scenario that reads logs where there are none, so that the others can still be recorded."""
    for live in run.steps:
        if live.failed_unexpectedly_with("logs_unavailable") and not live.step.known_failure:
            raise ScenarioSkipped(f"step {live.step.number} reads logs. {run.error_of(live)}")


def require_dumped(run: LiveRun) -> None:
    """Skips a scenario that asks a dump for something it does not hold."""
    for live in run.steps:
        if live.failed_unexpectedly_with("not_in_dump"):
            raise ScenarioSkipped(f"step {live.step.number} needs more than the dump has. {run.error_of(live)}")


def require_shareable(scenario: Scenario, run: LiveRun, *, is_new: bool) -> None:
    """Skips a shared scenario that does not fit this customer."""
    for live in run.steps:
        # An entity that this customer once had is drift instead.
        if is_new and live.failed_unexpectedly_with("unknown_entity"):
            lack = f"step {live.step.number} needs an entity that this customer lacks."
            raise ScenarioSkipped(f"{lack} {run.error_of(live)}")
    if run.scenario.text != scenario.text:
        raise ScenarioSkipped("it holds a value that this customer masks, and other customers share its file.")
