"""Remembers a server's recent calls, so that one can become a scenario after the fact."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wmsdiag.backends.recording import with_background
from wmsdiag.base import yamltext
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.harness import answers, checks
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.behaviour import NOT_PLAYED, Behaviour
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE, Step
from wmsdiag.harness.symptoms import symptom_of
from wmsdiag.incidents import anomaly_files
from wmsdiag.incidents.calls import REPORTING_TOOL, raw_call
from wmsdiag.recording.calls import PrivateCall
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.data_files.side_calls import why_not_kept
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recorder
from wmsdiag.tools.budget import size
from wmsdiag.tools.registry import MAX_TRAFFIC, Finished, ToolTable
from wmsdiag.tools.session import SessionPool

MAX_CALLS = 200
MAX_CHARACTERS = 64_000_000
_NOT_REPRODUCED = "The recording does not reproduce the answer"
_CHECK_IT = "Check it with `wmsdiag run`."


class Anomalies:
    """A server's recent calls, any of which can be reported."""

    def __init__(self, runner: Runner, pool: SessionPool) -> None:
        self._runner = runner
        self._pool = pool
        self._policy = RecordingPolicy(pool.profiles, pool.secrets, ToolTable(pool.queries))
        # By call_id, each with its size in characters.
        self._recent: OrderedDict[str, tuple[Finished, int]] = OrderedDict()
        self._characters = 0
        # The ids of those that the policy has not seen. It waits for a report, so that other calls are not slowed.
        self._unobserved: set[str] = set()

    async def remember(self, finished: Finished) -> None:
        if finished.tool == REPORTING_TOOL:
            return
        call_id = finished.outcome.value["call_id"]
        characters = _characters(finished)
        self._recent[call_id] = (finished, characters)
        self._unobserved.add(call_id)
        self._characters += characters
        while len(self._recent) > MAX_CALLS or (self._characters > MAX_CHARACTERS and len(self._recent) > 1):
            self._observe(next(iter(self._recent)))
            _, (_, freed) = self._recent.popitem(last=False)
            self._characters -= freed

    async def report(self, call_id: str, summary: str, expect: Object | None) -> Object:
        finished = self._recall(call_id)
        profile = finished.outcome.profile
        _require_unmet(expect, finished)
        await finished.call.complete_interactions()
        for each in self._recent:
            self._observe(each)
        self._policy.account.clear()
        recorder = Recorder(self._policy, profile)
        raw = replace(raw_call(finished), behaviours={"expect": expect or {}})
        recorder.add(await with_background(raw, self._pool, self._policy))
        recording = recorder.recording()
        (call,) = recording.calls
        if reason := why_not_kept(call.interactions):
            raise ToolError("invalid_argument", reason)
        cassette = recording.part([call], profile).cassette()
        step, replayed = await self._as_step(call, cassette)
        doubts = list(_doubts(finished, replayed))
        for warning in doubts:
            current_call.get().warn("anomaly_doubtful", warning)
        summary = " ".join(self._policy.text(summary).split())
        if not cassette.is_made_up and (notice := self._policy.notice()):
            current_call.get().warn("customer_data", notice)
        return anomaly_files.write(self._runner, summary, step, cassette, replayed, doubts, self._pool.config)

    async def _as_step(self, call: PrivateCall, cassette: Cassette) -> tuple[Object, StepResult]:
        """Returns the step of a reported call, and its replay. The symptom is that replay's, so it is masked too."""
        step: Object = {"call": call.tool, "args": call.args}
        # That a call should not fail goes without saying.
        if call.behaviours["expect"] or call.error:
            step["expect"] = call.behaviours["expect"]
        unmarked = await self._replay(step, cassette)
        if unmarked.step.expect is not None and unmarked.status == "passed":
            message = (
                "Redacted and masked, the call meets this expect, so it would prove nothing. State it another way."
            )
            raise ToolError("invalid_argument", message)
        if unmarked.outcome.error_code not in NOT_PLAYED:
            behaviour = Behaviour(unmarked.outcome, unmarked.requests, unmarked.size)
            step["symptom"] = symptom_of(behaviour, unmarked.step.expect)
        step["known_failure"] = True
        return step, await self._replay(step, cassette)

    async def _replay(self, step: Object, cassette: Cassette) -> StepResult:
        scenario = scenarios.parse(yamltext.dump({"steps": [step]}), "anomaly", "The call", self._pool.queries)
        (replayed,) = await self._runner.replay(scenario, cassette)
        return replayed

    def _observe(self, call_id: str) -> None:
        """Shows the policy a call, because the one that is reported may quote its data."""
        if call_id in self._unobserved:
            self._unobserved.remove(call_id)
            # If the masking key is unusable, a report will say so.
            with suppress(InputError):
                self._policy.observe(raw_call(self._recent[call_id][0]))

    def _recall(self, call_id: str) -> Finished:
        if call_id not in self._recent:
            latest = ", ".join(f"{key} ({each.tool})" for key, (each, _) in list(self._recent.items())[-5:])
            raise ToolError(
                "unknown_call",
                f"No call {clip(call_id, 40)!r} is remembered: this server keeps up to {MAX_CALLS} since it started. "
                f"Repeat the call, and report its new call_id. The latest: {latest or 'none'}.",
            )
        finished, _ = self._recent[call_id]
        if finished.call.has_dropped_traffic:
            raise ToolError(
                "invalid_argument",
                f"That call rests on over {MAX_TRAFFIC // 1_000_000} MB of replies, which a server does not keep. "
                "Use capture_incident: a dump holds a dictionary of any size.",
            )
        if (code := finished.outcome.error_code) in NOT_REPLAYABLE:
            raise ToolError("invalid_argument", f"That call failed with {code}, which a scenario cannot reproduce.")
        return finished


def _characters(finished: Finished) -> int:
    traffic = sum(each.characters for each in finished.call.interactions)
    return traffic + len(compact([finished.arguments, finished.outcome.value]))


def _require_unmet(expect: Object | None, finished: Finished) -> None:
    try:
        step = Step(1, finished.tool, expect=validate(Expect, expect or {}, noun="key"))
    except Invalid as invalid:
        code = "unknown_parameter" if invalid.unknown else "invalid_argument"
        raise ToolError(code, f"expect: {invalid}", invalid.suggestions) from None
    outcome = finished.outcome
    if expect and not checks.judge(step, outcome, finished.call.interactions, size(outcome.value)).problems:
        raise ToolError("invalid_argument", "That call already meets this expect. State what it should have done.")


def _doubts(finished: Finished, replayed: StepResult) -> Iterator[str]:
    """Yields each reason to check the new scenario by hand."""
    live = finished.outcome
    offline = replayed.outcome
    expect = replayed.step.expect
    if expect is None:
        yield "No expect was given, so any other answer will count as the fix. Add one to the scenario."
    elif not live.failed and (unknown := sorted((expect.result or {}).keys() - live.value.keys())):
        yield f"expect.result names {unknown[0]!r}, which results lack.{did_you_mean(closest(unknown[0], live.value))}"
    if live.error_code != offline.error_code:
        yield f"{_NOT_REPRODUCED}: offline, the call gives {offline.error_code or 'success'} instead. {_CHECK_IT}"
    elif differing := answers.differences(live, offline, through_policy=True):
        causes = "masking, an excerpt of a large log, or a log that has changed since"
        yield f"{_NOT_REPRODUCED}: offline, {', '.join(differing)} differ. That can come from {causes}. {_CHECK_IT}"
