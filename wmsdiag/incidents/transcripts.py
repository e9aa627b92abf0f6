"""Turns the tool calls of a Cowork or Claude Code transcript into a scenario. Nothing that was said is kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base import files, jsontext, yamltext
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.replacing import UNSTEADY_NAME
from wmsdiag.base.text import decode_lines
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.harness import scenario
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.calls import REPORTING_TOOL
from wmsdiag.logs.matching import Matcher
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.player import Player
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.logs import LogSearchArguments
from wmsdiag.tools.registry import TOOLS, Toolbox

MAX_MEGABYTES = 256
_SWITCH = "switch_wms_profile"
_REFUSALS = ("unknown_parameter", "invalid_argument", "unsafe_expression")
# What a client puts in place of a result that it will not pass on.
_TOO_LARGE = re.compile(r"exceeds (the )?maximum allowed|output too large|<persisted-output>", re.IGNORECASE)
_OURS_ALONE = re.compile(r"wms|mecalux|entity|_ad_|query_api|system_param|workflow_categories", re.IGNORECASE)
# `record` declines a command whose step expects this.
_NEVER_SENT = {"error": "write_refused"}
_MAX_LISTED = 20
_NO_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass
class _Call:
    """One tool call, and what became of it."""

    tool: str
    args: Object
    server: str
    time: datetime
    failed: bool = False
    oversized: bool = False
    # For a command that the transcript shows to have run: the profile that it ran on, if that is known.
    ran_on: str | None = None

    @property
    def is_command(self) -> bool:
        return TOOLS[self.tool].writes

    @property
    def profile(self) -> str | None:
        with suppress(ToolError):
            return getattr(TOOLS[self.tool].parse(self.args), "profile", None)
        return None


@dataclass
class _Transcript:
    """The calls found so far, and what was passed over."""

    # By tool_use id.
    calls: dict[object, _Call] = field(default_factory=dict)
    others: dict[object, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    _file: str = ""
    _time: datetime = _NO_TIME

    def start_file(self, label: str) -> None:
        """Names the file that the next lines are from. Lines without a time keep that of the last line with one."""
        self._file = label

    def add(self, number: int, line: str) -> None:
        try:
            record = jsontext.loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            self.unreadable.append(f"{self._file}{number}")
        elif record.get("type") == "assistant":
            self._time = _time_of(record) or self._time
            for block in _blocks(jsontext.member(record.get("message"), "content"), "tool_use"):
                self._add_call(number, block)
        elif record.get("type") == "user":
            for block in _blocks(jsontext.member(record.get("message"), "content"), "tool_result"):
                self._add_result(block)

    def _add_call(self, number: int, block: Object) -> None:
        name = block.get("name")
        if not isinstance(name, str):
            self.unreadable.append(f"{self._file}{number}")
            return
        tool = name.rpartition("__")[2]
        args = {} if block.get("input") is None else block["input"]
        # A call without an id is like no other.
        key = block["id"] if isinstance(block.get("id"), str) else object()
        if tool not in TOOLS or tool == REPORTING_TOOL:
            self.others.setdefault(key, name)
        elif isinstance(args, dict) and scenario.can_hold({"args": args}):
            self.calls.setdefault(key, _Call(tool, args, _server(name), self._time))
        else:
            self.unreadable.append(f"{self._file}{number}")

    def _add_result(self, block: Object) -> None:
        if isinstance(key := block.get("tool_use_id"), str) and (call := self.calls.get(key)):
            content = block.get("content")
            parts = [content, *(each.get("text") for each in _blocks(content, "text"))]
            text = "".join(part for part in parts if isinstance(part, str))
            # Further on, the same words are more likely a log's than the client's.
            call.oversized |= len(text) > ReplaySettings().max_result_chars or bool(_TOO_LARGE.search(text[:300]))
            call.failed |= block.get("is_error") is True
            if call.is_command:
                call.ran_on = _recipient(call, text)

    def drop_namesakes(self) -> None:
        """Drops the calls to other servers' tools that are named like ours, such as a shell's execute_command."""
        ours = {call.server for call in self.calls.values() if _OURS_ALONE.search(f"{call.server} {call.tool}")}
        has_other_tools = {_server(name) for name in self.others.values()}
        for key, call in list(self.calls.items()):
            has_strange_arguments = call.is_command and call.args.keys() - TOOLS[call.tool].model.model_fields.keys()
            if call.server not in ours and (call.server in has_other_tools or has_strange_arguments):
                self.others[key] = f"mcp__{call.server}__{call.tool}"
                del self.calls[key]

    def skipped(self) -> Iterator[str]:
        if counts := Counter(self.others.values()).most_common():
            yield f"Skipped other tools: {_listed([f'{clip(name, 80)} ({count})' for name, count in counts])}."
        if self.unreadable:
            yield f"Skipped unreadable lines: {_listed(list(dict.fromkeys(self.unreadable)))}."


async def import_transcript(path: Path, workspace: Workspace) -> list[str]:
    """Writes the scenario, and returns what to tell the user."""
    # A name that starts with a dot would be hidden from `record`.
    name = path.stem.lstrip(".") or "transcript"
    if (target := workspace.scenario(name)).exists():
        raise InputError(f"{target}: exists. Rename the transcript or that scenario, and import again.")
    transcript = _read(path)
    transcript.drop_namesakes()
    calls, on_profiles = _for_one_profile(sorted(transcript.calls.values(), key=lambda call: call.time))
    if not calls:
        problem = (
            "holds no call to a wmsdiag tool, so nothing was written. Pass a .jsonl transcript that used them, "
            "in UTF-8 or in UTF-16 with a byte order mark."
        )
        raise InputError(" ".join([f"{path}: {problem}", *transcript.skipped(), *on_profiles]))
    steps = [_step(call, await _refusal(call)) for call in calls]
    text = yamltext.dump({"title": f"{scenario.IMPORTED_TITLE} {jsontext.portable(path.name)}", "steps": steps})
    if len(text.encode()) > scenario.MAX_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: its calls exceed a scenario's limit of {scenario.MAX_MEGABYTES} MB. Split it.")
    files.write_text(target, text)
    return [
        f"Wrote {len(steps)} steps to {workspace.shown(target)}.",
        *transcript.skipped(),
        *on_profiles,
        *_remarks(calls, steps),
        f'Next: `wmsdiag record "{workspace.shown(target)}" --profile PROFILE`.',
    ]


def _read(path: Path) -> _Transcript:
    """Reads the transcript, and those of its subagents, which are in a folder of the same name."""
    transcript = _Transcript()
    for each in (path, *sorted((path.with_suffix("") / "subagents").rglob("*.jsonl"))):
        transcript.start_file("" if each == path else f"{each.name}:")
        for number, line in enumerate(_lines(each), start=1):
            if line.strip():
                transcript.add(number, line)
    return transcript


def _lines(path: Path) -> list[str]:
    """Decodes line by line, so that a character that was cut in two spoils only its own line."""
    pieces = decode_lines(files.read_bytes(path, megabytes=MAX_MEGABYTES))
    return re.split(r"\r\n?|\n", "".join(piece.text for piece in pieces))


def _recipient(command: _Call, result: str) -> str | None:
    """The profile that a command's result shows it to have run on.

    There is none if it was declined, refused, cancelled or failed, nor if the profile's name stands for no one tenant.
    """
    answer = jsontext.loads_or_text(result)
    if command.failed or not isinstance(answer, dict) or "error" in answer or "command_name" not in answer:
        return None
    profile = answer.get("profile", command.profile)
    if isinstance(profile, str) and profile != UNSTEADY_NAME:
        return profile
    return None


def _time_of(record: Object) -> datetime | None:
    with suppress(TypeError, ValueError):
        time = datetime.fromisoformat(record.get("timestamp", ""))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _server(name: str) -> str:
    return name.rpartition("__")[0].rpartition("__")[2]


def _blocks(content: Any, kind: str) -> list[Object]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def _for_one_profile(calls: list[_Call]) -> tuple[list[_Call], list[str]]:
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
        return calls, [f"It uses several profiles: {_listed(names)}. {advice}"]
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


async def _refusal(call: _Call) -> str | None:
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


def _step(call: _Call, refusal: str | None) -> Object:
    step: Object = {"call": call.tool}
    if call.args:
        step["args"] = call.args
    if refusal:
        step["expect"] = {"error": refusal}
    if call.is_command and call.ran_on and not refusal:
        step["args"] = {**unwrapped(call.args), "profile": call.ran_on}
    elif call.is_command and not refusal:
        step["expect"] = dict(_NEVER_SENT)
        step["note"] = "It is never sent: the transcript does not show that it ran, or on which profile."
    # A client marks a result that it refuses as an error too.
    elif call.oversized:
        step["note"] = "In the transcript, its result was oversized."
    elif call.failed:
        step["note"] = "In the transcript, this call failed."
    return step


def _remarks(calls: list[_Call], steps: list[Object]) -> Iterator[str]:
    """What the user should know of the steps: one sentence for each kind, with the steps that it is about."""
    numbers = defaultdict(list)
    for number, (call, step) in enumerate(zip(calls, steps, strict=True), start=1):
        for remark in _remarks_on(call, step):
            numbers[remark].append(f"step {number}")
    for remark, concerned in numbers.items():
        yield remark.format(_listed(concerned))


def _remarks_on(call: _Call, step: Object) -> Iterator[str]:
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


def _listed(items: Sequence[object]) -> str:
    text = ", ".join(map(str, items[:_MAX_LISTED]))
    if len(items) > _MAX_LISTED:
        text += f" and {len(items) - _MAX_LISTED} more"
    return text
