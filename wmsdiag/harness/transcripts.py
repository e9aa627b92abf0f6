"""Turns the tool calls of a Cowork or Claude Code transcript into a scenario. Nothing that was said is kept."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from wmsdiag import files, jsontext, yamltext
from wmsdiag.config import Behaviour
from wmsdiag.errors import InputError, ToolError
from wmsdiag.harness import scenario
from wmsdiag.harness.workspace import Workspace
from wmsdiag.jsontext import Object, clip
from wmsdiag.logs.matching import Matcher
from wmsdiag.replay.cassette import Cassette, Recorded
from wmsdiag.replay.player import Player
from wmsdiag.replay.tap import Traffic
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.logs import LogSearchArguments
from wmsdiag.tools.registry import TOOLS, Toolbox
from wmsdiag.wiring.replayed import replay_desk

MOST_MEGABYTES = 256
_SWITCH = "switch_wms_profile"
_REFUSALS = ("unknown_parameter", "invalid_argument", "unsafe_expression")
# What a client puts in place of a result that it will not pass on.
_TOO_LARGE = re.compile(r"exceeds (the )?maximum allowed|output too large|<persisted-output>", re.IGNORECASE)
_OURS_ALONE = re.compile(r"wms|mecalux|entity|_ad_|query_api|system_param|workflow_categories", re.IGNORECASE)
_MOST_LISTED = 20


@dataclass
class _Call:
    tool: str
    args: Object
    server: str
    failed: bool = False
    oversized: bool = False

    @property
    def profile(self) -> str | None:
        with suppress(ToolError):
            return getattr(TOOLS[self.tool].parse(self.args), "profile", None)
        return None


@dataclass
class _Transcript:
    # By tool_use id.
    calls: dict[object, _Call] = field(default_factory=dict)
    others: dict[object, str] = field(default_factory=dict)
    unreadable: list[int] = field(default_factory=list)

    def add(self, number: int, line: bytes) -> None:
        try:
            record = jsontext.loads(line.decode("utf-8-sig"))
        except ValueError:
            record = None
        if not isinstance(record, dict):
            self.unreadable.append(number)
        elif record.get("type") == "assistant":
            for block in _blocks(jsontext.member(record.get("message"), "content"), "tool_use"):
                self._add_call(number, block)
        elif record.get("type") == "user":
            for block in _blocks(jsontext.member(record.get("message"), "content"), "tool_result"):
                self._add_result(block)

    def _add_call(self, number: int, block: Object) -> None:
        name, args = block.get("name"), {} if block.get("input") is None else block["input"]
        key = block["id"] if isinstance(block.get("id"), str) else object()
        if not isinstance(name, str):
            self.unreadable.append(number)
        elif (tool := name.rpartition("__")[2]) not in TOOLS or tool == "report_anomaly":
            self.others.setdefault(key, name)
        elif isinstance(args, dict) and _fits_a_scenario(args):
            self.calls.setdefault(key, _Call(tool, args, _server(name)))
        else:
            self.unreadable.append(number)

    def _add_result(self, block: Object) -> None:
        if isinstance(key := block.get("tool_use_id"), str) and (call := self.calls.get(key)):
            content = block.get("content")
            parts = [content, *(each.get("text") for each in _blocks(content, "text"))]
            text = "".join(part for part in parts if isinstance(part, str))
            # Further on, the same words are more likely a log's than the client's.
            call.oversized |= len(text) > Behaviour().max_result_chars or bool(_TOO_LARGE.search(text[:300]))
            call.failed |= block.get("is_error") is True

    def drop_namesakes(self) -> None:
        """Other servers have an execute_command or a search_logs too, and their arguments are not ours to keep."""
        ours = {call.server for call in self.calls.values() if _OURS_ALONE.search(f"{call.server} {call.tool}")}
        has_other_tools = {_server(name) for name in self.others.values()}
        for key, call in list(self.calls.items()):
            takes_others = (
                call.args.keys() - TOOLS[call.tool].model.model_fields.keys() if TOOLS[call.tool].writes else ()
            )
            if call.server not in ours and (call.server in has_other_tools or takes_others):
                self.others[key] = f"mcp__{call.server}__{self.calls.pop(key).tool}"

    def skipped(self) -> Iterator[str]:
        if counts := Counter(self.others.values()).most_common():
            yield f"Skipped other tools: {_listed([f'{clip(name, 80)} ({count})' for name, count in counts])}."
        if self.unreadable:
            yield f"Skipped unreadable lines: {_listed(sorted(set(self.unreadable)))}."


async def import_transcript(path: Path, workspace: Workspace) -> list[str]:
    """Writes the scenario, and returns what to tell the user."""
    # A name that starts with a dot would be hidden from `record`.
    name = path.stem.lstrip(".") or "transcript"
    if (target := workspace.scenario(name)).exists():
        raise InputError(f"{target}: exists. Rename the transcript or that scenario, and import again.")
    transcript = _Transcript()
    for number, line in enumerate(_lines(path), start=1):
        if line.strip():
            transcript.add(number, line)
    transcript.drop_namesakes()
    calls, on_profiles = _for_one_profile(list(transcript.calls.values()))
    if not calls:
        problem = "holds no call to a wmsdiag tool, so nothing was written. Pass a .jsonl transcript that used them."
        raise InputError(" ".join([f"{path}: {problem}", *transcript.skipped(), *on_profiles]))
    steps = [_step(call, await _refusal(call)) for call in calls]
    text = yamltext.dump({"title": f"Imported from {jsontext.portable(path.name)}", "steps": steps})
    if len(text.encode()) > scenario.MOST_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: its calls exceed a scenario's limit of {scenario.MOST_MEGABYTES} MB. Split it.")
    files.write_text(target, text)
    return [
        f"Wrote {len(steps)} steps to {workspace.shown(target)}.",
        *transcript.skipped(),
        *on_profiles,
        *_remarks(calls, steps),
        f'Next: `wmsdiag record "{workspace.shown(target)}" --profile PROFILE`.',
    ]


def _lines(path: Path) -> list[bytes]:
    """Still as bytes, so that a character that was cut in two spoils only its own line."""
    data = files.read_bytes(path, megabytes=MOST_MEGABYTES)
    if (encoding := files.unicode_encoding(data)).startswith("utf-16"):
        data = data.decode(encoding, "replace").encode()
    return data.removeprefix("\ufeff".encode()).splitlines()


def _server(name: str) -> str:
    return name.rpartition("__")[0].rpartition("__")[2]


def _blocks(content: Any, kind: str) -> list[Object]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def _fits_a_scenario(args: Object) -> bool:
    """Not if they are nested too deeply, or hold half a surrogate pair."""
    document = {"steps": [{"args": args}]}
    try:
        return bool(yamltext.load(yamltext.dump(document)).value == document)
    except (ValueError, RecursionError):
        return False


def _for_one_profile(calls: list[_Call]) -> tuple[list[_Call], list[str]]:
    """`record` skips a scenario that names any profile but the one it records."""
    names = sorted({name for call in calls if not (call.tool == _SWITCH and call.failed) and (name := call.profile)})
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
    """The tool runs on an empty cassette, so it gets as far as it can without a tenant."""
    name = call.profile or "imported"
    toolbox = Toolbox(replay_desk(Player(Cassette(name, {name: Recorded()}, []), "", by_step=False), Traffic()))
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
    # A client marks a result that it refuses as an error too.
    note = "its result was oversized" if call.oversized else "this call failed" if call.failed else None
    parts = {
        "args": call.args,
        "expect": refusal and {"error": refusal},
        "note": note and f"In the transcript, {note}.",
    }
    return {"call": call.tool} | {key: part for key, part in parts.items() if part}


def _remarks(calls: list[_Call], steps: list[Object]) -> Iterator[str]:
    remarks = {
        "Failed in the transcript: {}.": [call.failed and not call.oversized for call in calls],
        "Oversized in the transcript: {}.": [call.oversized for call in calls],
        "Expected to fail, because wmsdiag refuses the arguments: {}.": ["expect" in step for step in steps],
        "execute_command changes data: {}. `record` asks to send it again, or skips the scenario if the profile allows "
        "no writes. Delete the step, or give it `expect: {{error: write_refused}}` so that nothing is sent.": [
            TOOLS[call.tool].writes for call in calls
        ],
    }
    for remark, applies in remarks.items():
        if numbers := [f"step {number}" for number, does in enumerate(applies, start=1) if does]:
            yield remark.format(_listed(numbers))


def _listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more
