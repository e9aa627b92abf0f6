"""What the steps of a report and of a transcript both go through: a check without a tenant, and the privacy policy."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base import windows
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.zones import Zones
from wmsdiag.logs.matching import Matcher
from wmsdiag.privacy.identities import HOST
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.player import Player
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.logs import LogSearchArguments
from wmsdiag.tools.registry import Outcome, Toolbox, ToolTable

SWITCH = "switch_wms_profile"
# The errors of a call whose arguments wmsdiag does not take.
REFUSALS = ("unknown_parameter", "invalid_argument", "unsafe_expression")
# `record` declines a command whose step expects this.
NEVER_SENT = {"error": "write_refused"}

# What names a machine or a person by its form alone, and what stands for it.
_PRIVATE_FORMS = {
    re.compile(r"(?<=://)(?:[^\s/]*@)?(?:\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)*)(?::\d+)?"): HOST,
    re.compile(r"(?<![\w\\:])(\\{2,4})[\w.-]+(?=\\)"): rf"\1{HOST}",
    re.compile(
        r"(?<![\w@.-])(?:[a-z\d-]+\.)+(?:com|net|org|fr|es|eu|io|uk|mx|local|lan|internal|intra|corp|example)"
        r"(?![\w(-]|\.\w)"
    ): HOST,
    re.compile(r"(?<![\w.])(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+(?!\.?\d)"): HOST,
    re.compile(r"((?::\\+Users\\+|(?<!\w)/(?:Users|home)/))[^\\/\s`\"']+"): r"\1USER",
    re.compile(r"(?<![\w.+-])(?:\+\d{1,3}(?:[ .]?\d){9,10}|0[1-9](?:[ .]\d\d){4})(?!\d)"): "PHONE",
}
_MAX_LISTED = 20


async def refusal_of(tool: str, args: Object, tools: ToolTable) -> Outcome | None:
    """Returns the error with which wmsdiag refuses a call's arguments, if it does. No tenant is asked."""
    name = profile_in(tools[tool], args) or "imported"
    toolbox = Toolbox(replay_pool(Player(Cassette(name, {name: RecordedSettings()}, []), "", by_step=False)))
    toolbox.pool.queries = tools.queries
    outcome = await toolbox.call(tool, args, toolbox.new_call())
    if outcome.error_code in REFUSALS:
        return outcome
    try:
        # A pattern is checked by the log source, which a cassette replaces.
        if isinstance(parsed := tools[tool].parse(args), LogSearchArguments):
            Matcher(parsed.query, regex=parsed.regex)
    except ToolError as error:
        return Outcome({"error": error.to_json()}, failed=True, budget=outcome.budget)
    return None


def profile_in(tool: Tool, args: Object) -> str | None:
    with suppress(ToolError):
        return getattr(tool.parse(args), "profile", None)
    return None


def relative_times(args: Object) -> dict[str, str]:
    """The arguments such as `since: yesterday`, whose meaning depends on when the call is made."""
    given = unwrapped(args)
    return {name: given[name] for name in windows.BOUNDS if windows.is_relative(str(given.get(name)))}


def pinned(args: Object, now: datetime, zones: Zones) -> Object:
    """Returns the arguments with each relative time as it was meant at `now`."""
    times = {name: windows.pinned(name, text, now, zones) for name, text in relative_times(args).items()}
    return {**unwrapped(args), **times} if times else args


def make_private(steps: Sequence[Object], policy: RecordingPolicy) -> None:
    """Puts the steps through the policy. Their tenant is unknown, so every profile's masks apply."""
    private = []
    for step in steps:
        behaviours: dict[str, Object] = {key: step[key] for key in ("expect", "symptom") if key in step}
        error = step.get("expect", {}).get("error")
        raw = RawCall(
            profile=None,
            interactions=[],
            tool=step["call"],
            args=step.get("args", {}),
            behaviours=behaviours,
            error=error if error in REFUSALS else None,
        )
        private.append(policy.apply(raw))
    for step, each in zip(steps, private, strict=True):
        # Once more, because an early call may quote a value that only a later one shows to be private.
        again = policy.again(each)
        if again.args:
            step["args"] = again.args
        step.update(again.behaviours)
        for behaviour in again.behaviours.values():
            if "error" in behaviour and "contains" in behaviour:
                behaviour["contains"] = [private_text(text, policy) for text in behaviour["contains"]]
    for step in steps:
        if "note" in step:
            step["note"] = private_text(step["note"], policy)


def private_text(text: str, policy: RecordingPolicy) -> str:
    """Returns a report's words as they may be stored. Its tenant may be in no config, so hosts go by their form."""
    text = policy.error(text)
    for form, placeholder in _PRIVATE_FORMS.items():
        text = form.sub(placeholder, text)
    return text


def what_is_hidden(policy: RecordingPolicy) -> Iterator[str]:
    if policy.account.masked:
        yield f"Masked: {listed(sorted(policy.account.masked))}. On this machine, `record` sends the real values."
    if policy.account.redacted:
        yield f"Redacted as secrets: {listed(sorted(policy.account.redacted))}. A step with REDACTED is not sent."


def listed(items: Sequence[object]) -> str:
    text = ", ".join(map(str, items[:_MAX_LISTED]))
    if len(items) > _MAX_LISTED:
        text += f" and {len(items) - _MAX_LISTED} more"
    return text
