"""Makes a scenario of an anomaly. What the report does not give is never filled in: it becomes a draft's to-do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from typing import Literal

from wmsdiag.base import windows
from wmsdiag.base.jsontext import Object
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.base.zones import Zones
from wmsdiag.harness import checks, scenario
from wmsdiag.harness.expectations import Expect
from wmsdiag.harness.scenario import Step
from wmsdiag.incidents import matching, steps, verdicts
from wmsdiag.incidents.prose.findings import ReportedCall
from wmsdiag.incidents.prose.report import Anomaly
from wmsdiag.incidents.transcripts import TranscriptCall
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.registry import TOOLS, ToolTable

_ADD_A_SYMPTOM = (
    "Give the step a `symptom`: what the wrong answer has, such as `{contains: TEXT}` or `{result: {total: 0}}`."
)


@dataclass
class Drafted:
    """The steps of an anomaly's scenario, and what a person has to know or to do."""

    anomaly: Anomaly
    steps: list[Object] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # Why it is not played for as long as it is a draft.
    verdict: Literal["no call", "could not run"] = "could not run"


@dataclass(frozen=True)
class Drafter:
    """Makes the scenarios of one report."""

    written_on: date | None
    # The calls of the transcripts that were given beside the report.
    made: Sequence[TranscriptCall]
    zones: Zones
    tools: ToolTable

    async def draft(self, anomaly: Anomaly) -> Drafted:
        drafted = Drafted(anomaly)
        completed = [self._completed(call, drafted) for call in self._calls(anomaly)]
        calls = _without_sole_profile(completed, drafted, self.tools)
        has_fault = any(call.observation and call.args is not None for call in calls)
        has_call = any(not call.is_control and (call.args is not None or call.problem) for call in calls)
        for call in calls:
            is_mention = call.args is None and not call.problem
            if is_mention and has_call and not call.observation:
                continue
            step = _step(call)
            problem = await _obstacle(call, step, self.tools)
            is_aside = call.is_control or (has_fault and (is_mention or not call.observation))
            if problem and is_aside:
                drafted.remarks.append(f"Line {call.line}: left out, as the fault is not in it. {problem}")
                continue
            drafted.steps.append(step)
            if problem:
                drafted.to_do.append(f"Line {call.line}: {problem}")
            elif is_aside and not call.is_control:
                drafted.remarks.append(
                    f"Line {call.line}: no fault of {call.tool} could be read. It only has to succeed."
                )
        if not has_call:
            drafted.verdict = "no call"
            if not drafted.to_do:
                drafted.to_do.append(f"Line {anomaly.line}: no call that went wrong is given. Add it to `steps`.")
        elif not any("known_failure" in step for step in drafted.steps):
            drafted.to_do.append(f"{verdicts.NO_SYMPTOM} line {anomaly.line}. {_ADD_A_SYMPTOM}")
        elif not has_fault and not any(call.problem for call in calls):
            drafted.verdict = "no call"
        return drafted

    def _calls(self, anomaly: Anomaly) -> list[ReportedCall]:
        if anomaly.calls:
            return anomaly.calls
        made = matching.unnamed_call(anomaly.observation, anomaly.text, self.made)
        if made is None:
            return []
        fault = anomaly.observation if anomaly.observation and anomaly.observation.is_plainly_wrong else None
        return [ReportedCall(made.tool, anomaly.line, None, known=made.args, observation=fault, told=anomaly.told)]

    def _completed(self, call: ReportedCall, drafted: Drafted) -> ReportedCall:
        """Adds what a transcript shows of the call, and pins its relative times."""
        if call.args is not None:
            made = matching.same_call(call, self.made)
        elif made := matching.described_call(call, drafted.anomaly.text, self.made):
            drafted.remarks.append(f"Line {call.line}: the arguments of {call.tool} come from the transcript.")
            call = replace(call, args=made.args, known=made.args, problem="").read_again()
        if call.args is None:
            return call
        args = call.args
        if made:
            args = made.pinned_args(self.zones)
            if not call.observation and not call.is_control:
                call = replace(call, observation=made.fault, expect=made.expect)
        if self.written_on:
            noon = datetime.combine(self.written_on, time(12), UTC)
            times = steps.relative_times(args)
            days = {name: text for name, text in times.items() if windows.names_a_day(text)}
            args = {**unwrapped(args), **steps.pinned(days, noon, Zones())} if days else args
        for name, text in steps.relative_times(args).items():
            cause = "gives no time of day" if self.written_on else "states no date"
            drafted.remarks.append(
                f"Line {call.line}: `{name}: {text}` counts from when it is recorded, because the report {cause}."
            )
        return replace(call, args=args)


def _without_sole_profile(calls: list[ReportedCall], drafted: Drafted, tools: ToolTable) -> list[ReportedCall]:
    """Drops the report's name for its tenant, which --profile chooses. Calls that compare two keep theirs."""
    names = {steps.profile_in(tools[call.tool], call.args or {}) for call in calls if call.tool in tools} - {None}
    if len(names) != 1 or any(call.tool == steps.SWITCH and call.observation for call in calls):
        return calls
    drafted.remarks.append(f"Its profile, {names.pop()}, is left out: --profile chooses the tenant.")
    kept = []
    for call in calls:
        if call.tool != steps.SWITCH:
            args = call.args and {key: value for key, value in unwrapped(call.args).items() if key != "profile"}
            kept.append(replace(call, args=args))
    return kept


def _step(call: ReportedCall) -> Object:
    step: Object = {"call": call.tool}
    if args := call.known if call.args is None else call.args:
        step["args"] = args
    rule = call.observation.rule if call.observation else None
    if call.tool in TOOLS and TOOLS[call.tool].writes:
        step["expect"] = dict(steps.NEVER_SENT)
    elif rule:
        step["expect"] = {"items": rule}
        step["known_failure"] = True
    elif call.expect:
        step["expect"] = call.expect
    if call.observation and not rule and _is_statable(call.observation.symptom):
        step["symptom"] = call.observation.symptom
        step["known_failure"] = True
    return step if scenario.can_hold(step) else {"call": call.tool}


def _is_statable(symptom: Object) -> bool:
    try:
        validate(Expect, symptom, noun="key")
    except Invalid:
        return False
    return True


async def _obstacle(call: ReportedCall, step: Object, tools: ToolTable) -> str | None:
    """Says why a step cannot be played as it is, and what to do."""
    if call.tool not in tools:
        return f"wmsdiag has no tool {call.tool}.{did_you_mean(closest(call.tool, tools)[:2])} Call one that it has."
    if call.problem:
        return f"{call.tool} cannot be read: {call.problem}. Complete its `args`."
    if call.args is None:
        return f"{call.tool} is named without its arguments. Add its `args`, if it had any."
    if call.args and "args" not in step:
        return f"The arguments of {call.tool} are too large or odd for a scenario. Shorten them."
    if tools[call.tool].writes:
        return f"{call.tool} changes data, and is never sent. To send it, delete its `expect` and add a `profile`."
    if refusal := await steps.refusal_of(call.tool, call.args, tools):
        stated = {key: validate(Expect, step[key], noun="key") for key in ("expect", "symptom") if key in step}
        played = Step(1, call.tool, call.args, expect=stated.get("expect"), symptom=stated.get("symptom"))
        if not verdicts.is_about_its_error(checks.judge(played, refusal, [], 0)):
            advice = f"Mend them or, if that is the right answer, add `expect: {{error: {refusal.error_code}}}`."
            return f"wmsdiag refuses the arguments of {call.tool}. {refusal.error_cause} {advice}"
    return None
