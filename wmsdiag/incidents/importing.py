"""Turns the tool calls of a transcript into a scenario. Nothing that was said is kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base import files, jsontext, yamltext
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.config.profiles import Profile
from wmsdiag.harness import scenario
from wmsdiag.harness.stored_recordings import StoredPolicies
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.transcripts import TranscriptCall, listed, read_transcript
from wmsdiag.logs.matching import Matcher
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.player import Player
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.logs import LogSearchArguments
from wmsdiag.tools.registry import TOOLS, Toolbox

_SWITCH = "switch_wms_profile"
_REFUSALS = ("unknown_parameter", "invalid_argument", "unsafe_expression")
# `record` declines a command whose step expects this.
_NEVER_SENT = {"error": "write_refused"}


async def import_transcript(path: Path, workspace: Workspace, configured: Mapping[str, Profile]) -> list[str]:
    """Writes the scenario, and returns what to tell the user."""
    transcript = read_transcript(path)
    transcript.drop_namesakes()
    calls, on_profiles = _for_one_profile(sorted(transcript.calls.values(), key=lambda call: call.time))
    if not calls:
        problem = (
            "holds no call to a wmsdiag tool, so nothing was written. Pass a .jsonl transcript that used them, "
            "in UTF-8 or in UTF-16 with a byte order mark."
        )
        raise InputError(" ".join([f"{path}: {problem}", *transcript.skipped(), *on_profiles]))
    policies = StoredPolicies(configured)
    policy = policies.new(policies.any_profile)
    steps = await _private_steps(calls, policy)
    # A name that starts with a dot would be hidden from `record`.
    name = policy.text(path.stem).lstrip(".") or "transcript"
    if (target := workspace.scenario(name)).exists():
        raise InputError(f"{target}: exists. Rename the transcript or that scenario, and import again.")
    title = f"{scenario.IMPORTED_TITLE} {jsontext.portable(policy.text(path.stem) + path.suffix)}"
    text = yamltext.dump({"title": title, "steps": steps})
    if len(text.encode()) > scenario.MAX_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: its calls exceed a scenario's limit of {scenario.MAX_MEGABYTES} MB. Split it.")
    files.write_text(target, text)
    return [
        f"Wrote {len(steps)} steps to {workspace.shown(target)}.",
        *transcript.skipped(),
        *on_profiles,
        *_remarks(calls, steps),
        *_what_is_hidden(policy),
        f'Next: `wmsdiag record "{workspace.shown(target)}" --profile PROFILE`.',
    ]


async def _private_steps(calls: list[TranscriptCall], policy: RecordingPolicy) -> list[Object]:
    """Turns a transcript's calls into steps. Its tenant is unknown, so every profile's masks apply."""
    for call in calls:
        policy.observe_result(jsontext.loads_or_text(call.result))
    steps = []
    private = []
    for call in calls:
        refusal = await _refusal(call)
        steps.append(_step(call, refusal))
        raw = RawCall(profile=None, interactions=[], tool=call.tool, args=steps[-1].get("args", {}), error=refusal)
        private.append(policy.apply(raw))
    for step, each in zip(steps, private, strict=True):
        if each.args:
            # Once more, because an early call may quote a value that only a later one shows to be private.
            step["args"] = policy.again(each).args
    return steps


def _what_is_hidden(policy: RecordingPolicy) -> Iterator[str]:
    if policy.account.masked:
        yield f"Masked: {listed(sorted(policy.account.masked))}. On this machine, `record` sends the real values."
    if policy.account.redacted:
        yield f"Redacted as secrets: {listed(sorted(policy.account.redacted))}. A step with REDACTED is not sent."


def _for_one_profile(calls: list[TranscriptCall]) -> tuple[list[TranscriptCall], list[str]]:
    """Drops the profile from calls that all went to one, so that they can be recorded under any name for it.

    Returns the calls to keep, and what to tell the user.
    """
    named = set()
    for call in calls:
        is_failed_switch = call.tool == _SWITCH and call.failed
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
    before_a_switch = takewhile(lambda call: call.tool != _SWITCH, calls)
    if names and any(TOOLS[call.tool].reaches_tenant and not call.profile for call in before_a_switch):
        advice = f"If those reached another tenant, remove them. Then record it with --profile {names[0]}."
        return calls, [f"It names the profile {names[0]}, but some calls went to whichever was the default. {advice}"]
    kept = [call for call in calls if call.tool != _SWITCH]
    for call in kept:
        if call.profile:
            call.args = {key: value for key, value in unwrapped(call.args).items() if key != "profile"}
    only = f"It names one profile, {names[0]}" if names else "Its switches of profile all failed"
    return kept, [f"{only}, so `profile` arguments and switches were dropped: `record --profile` chooses the tenant."]


async def _refusal(call: TranscriptCall) -> str | None:
    """The code of the error with which wmsdiag refuses the call's arguments, if it does. No tenant is asked."""
    name = call.profile or "imported"
    toolbox = Toolbox(replay_pool(Player(Cassette(name, {name: RecordedSettings()}, []), "", by_step=False)))
    code = (await toolbox.call(call.tool, call.args, toolbox.new_call())).error_code
    if code in _REFUSALS:
        return code
    try:
        # A pattern is checked by the log source, which a cassette replaces.
        if isinstance(args := TOOLS[call.tool].parse(call.args), LogSearchArguments):
            Matcher(args.query, regex=args.regex)
    except ToolError as error:
        return error.code
    return None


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
        step["expect"] = dict(_NEVER_SENT)
        step["note"] = "It is never sent: the transcript does not show that it ran, or on which profile."
    # A client marks a result that it refuses as an error too.
    elif call.oversized:
        step["note"] = "In the transcript, its result was oversized."
    elif call.failed:
        step["note"] = "In the transcript, this call failed."
    return step


def _remarks(calls: list[TranscriptCall], steps: list[Object]) -> Iterator[str]:
    """Tells the user what to know of the steps, in one sentence for each kind of remark."""
    numbers = defaultdict(list)
    for number, (call, step) in enumerate(zip(calls, steps, strict=True), start=1):
        for remark in _remarks_on(call, step):
            numbers[remark].append(f"step {number}")
    for remark, concerned in numbers.items():
        yield remark.format(listed(concerned))


def _remarks_on(call: TranscriptCall, step: Object) -> Iterator[str]:
    if call.oversized:
        yield "Oversized in the transcript: {}."
    elif call.failed:
        yield "Failed in the transcript: {}."
    if step.get("expect") == _NEVER_SENT:
        yield (
            "execute_command changes data, and is never sent where the transcript does not show that it ran, or on "
            "which profile: {}. To send one, delete its `expect` and add a `profile` to its arguments."
        )
    elif "expect" in step:
        yield "Expected to fail, because wmsdiag refuses the arguments: {}."
    elif call.is_command:
        yield (
            "execute_command changes data: {}. It ran before, and `record` asks to send it again, only on the profile "
            "that its step names. To send nothing, give the step `expect: {{error: write_refused}}`."
        )
