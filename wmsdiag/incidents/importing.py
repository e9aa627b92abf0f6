"""Turns the tool calls of a transcript into a scenario. Of what was said, only the reports of anomalies are kept."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from itertools import takewhile
from pathlib import Path

from wmsdiag.base import files, jsontext, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.plurals import counted
from wmsdiag.base.zones import Zones
from wmsdiag.harness import scenario
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.filing import ScenarioFile
from wmsdiag.incidents.steps import (
    NEVER_SENT,
    REFUSALS,
    SWITCH,
    listed,
    make_private,
    private_text,
    refusal_of,
    relative_times,
    what_is_hidden,
)
from wmsdiag.incidents.transcripts import TranscriptCall, read_transcript
from wmsdiag.incidents.trials import Trials
from wmsdiag.incidents.verdicts import headline
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.registry import ToolTable


async def import_transcript(
    path: Path, workspace: Workspace, policy: RecordingPolicy, zones: Zones, trials: Trials | None
) -> AsyncIterator[str]:
    """Writes the scenario, plays it if there are `trials`, and yields what to tell the user."""
    tools = ToolTable(workspace.queries)
    transcript = read_transcript(path, tools.current())
    calls, on_profiles = _for_one_profile(transcript.in_order())
    if not calls:
        problem = (
            "holds no call to a wmsdiag tool, so nothing was written. Pass a .jsonl transcript that used them, "
            "in UTF-8 or in UTF-16 with a byte order mark."
        )
        raise InputError(" ".join([f"{path}: {problem}", *transcript.skipped(), *on_profiles]))
    steps = []
    for call in calls:
        policy.observe_result(jsontext.loads_or_text(call.result))
        call.args = call.pinned_args(zones)
        refusal = await refusal_of(call.tool, call.args, tools)
        steps.append(_step(call, refusal.error_code if refusal else None))
    make_private(steps, policy)
    # A name that starts with a dot would be hidden from `record`.
    file = ScenarioFile(workspace, policy.text(path.stem).lstrip(".") or "transcript")
    if (target := workspace.scenario(file.name)).exists():
        raise InputError(f"{target}: exists. Rename the transcript or that scenario, and import again.")
    title = f"{scenario.IMPORTED_TITLE} {jsontext.portable(policy.text(path.stem) + path.suffix)}"
    content = {"title": title, "steps": steps}
    if len(yamltext.dump(content).encode()) > scenario.MAX_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: its calls exceed a scenario's limit of {scenario.MAX_MEGABYTES} MB. Split it.")
    file.write(content)
    yield f"Wrote {counted(len(steps), 'step')} to {file.shown}."
    for message in (*transcript.skipped(), *on_profiles, *_remarks(calls, steps), *what_is_hidden(policy)):
        yield message
    if trials is None:
        yield f'Next: `wmsdiag record "{file.shown}" --profile PROFILE`.'
        return
    trial = await trials.play(file)
    for number, judgement in trial.steps.items():
        step = steps[number - 1]
        yield private_text(headline(judgement.word, f"Step {number}, {step['call']}. {step.get('note', '')}"), policy)
    if not trial.steps:
        yield headline(trial.judgement.word, title)
    for entry in (*file.to_do, *trial.remarks):
        yield f"    {entry}"


def _for_one_profile(calls: list[TranscriptCall]) -> tuple[list[TranscriptCall], list[str]]:
    """Drops the profile from calls that all went to one, so that they can be recorded under any name for it.

    Returns the calls to keep, and what to tell the user.
    """
    named = set()
    for call in calls:
        is_failed_switch = call.tool == SWITCH and call.failed
        if call.profile and not is_failed_switch:
            named.add(call.profile)
    names = sorted(named)
    if len(names) > 1:
        advice = (
            "Split it into one scenario for each, without `profile` arguments or switches: `record` skips it as is."
        )
        return calls, [f"It uses several profiles: {listed(names)}. {advice}"]
    if not any(call.profile for call in calls):
        return calls, []
    before_a_switch = takewhile(lambda call: call.tool != SWITCH, calls)
    if names and any(call.declared.reaches_tenant and not call.profile for call in before_a_switch):
        advice = f"If those reached another tenant, remove them. Then record it with --profile {names[0]}."
        return calls, [f"It names the profile {names[0]}, but some calls went to whichever was the default. {advice}"]
    kept = [call for call in calls if call.tool != SWITCH]
    for call in kept:
        if call.profile:
            call.args = {key: value for key, value in unwrapped(call.args).items() if key != "profile"}
    only = f"It names one profile, {names[0]}" if names else "Its switches of profile all failed"
    return kept, [f"{only}, so `profile` arguments and switches were dropped: `record --profile` chooses the tenant."]


def _step(call: TranscriptCall, refusal: str | None) -> Object:
    step: Object = {"call": call.tool}
    if call.args:
        step["args"] = call.args
    if refusal:
        step["expect"] = {"error": refusal}
    if call.is_command and call.ran_on and not refusal:
        step["args"] = {**unwrapped(call.args), "profile": call.ran_on}
        step["note"] = scenario.RAN_NOTE
    elif call.is_command and not refusal:
        step["expect"] = dict(NEVER_SENT)
        step["note"] = "It is never sent: the transcript does not show that it ran, or on which profile."
    # A client marks a result that it refuses as an error too.
    elif call.oversized:
        step["note"] = "In the transcript, its result was oversized."
    elif call.failed:
        step["note"] = "In the transcript, this call failed."
    if not call.is_command and (call.report is not None or not refusal):
        step |= _as_anomaly(call)
        if call.report is not None and not call.expect:
            step.pop("expect", None)
    return step


def _as_anomaly(call: TranscriptCall) -> Object:
    """The keys of a step whose answer was wrong. Only wmsdiag's own wrong answers are sure to come again."""
    keys: Object = {}
    if call.expect:
        keys["expect"] = call.expect
    if (fault := call.fault) and scenario.can_hold(fault.symptom):
        keys["symptom"] = fault.symptom
        if call.answer:
            keys["known_failure"] = True
    if call.report is not None:
        summary = " ".join(str(call.report.get("summary", "")).split())
        keys["note"] = jsontext.portable(f"{scenario.IMPORTED_NOTE} it was reported: {summary}")
    return keys


def _remarks(calls: list[TranscriptCall], steps: list[Object]) -> Iterator[str]:
    """Tells the user what to know of the steps, in one sentence for each kind of remark."""
    numbers = defaultdict(list)
    for number, (call, step) in enumerate(zip(calls, steps, strict=True), start=1):
        for remark in _remarks_on(call, step):
            numbers[remark].append(f"step {number}")
    for remark, concerned in numbers.items():
        yield remark.format(listed(concerned))


def _remarks_on(call: TranscriptCall, step: Object) -> Iterator[str]:
    if relative_times(call.args):
        yield "A time counts from when it is recorded, because the transcript does not say when it was asked: {}."
    if call.report is not None:
        yield "Reported with report_anomaly: {}."
    elif call.oversized:
        yield "Oversized in the transcript: {}."
    elif call.failed:
        yield "Failed in the transcript: {}."
    if step.get("expect") == NEVER_SENT:
        yield (
            "execute_command changes data, and is never sent where the transcript does not show that it ran, or on "
            "which profile: {}. To send one, delete its `expect` and add a `profile` to its arguments."
        )
    elif call.report is None and step.get("expect", {}).get("error") in REFUSALS:
        yield "Expected to fail, because wmsdiag refuses the arguments: {}."
    elif call.is_command:
        yield (
            "execute_command changes data: {}. It ran before, and `record` asks to send it again, only on the profile "
            "that its step names. To send nothing, give the step `expect: {{error: write_refused}}`."
        )
