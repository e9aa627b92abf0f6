"""Reads the tool calls of a Cowork or Claude Code transcript."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from wmsdiag.base import files, jsontext
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.replacing import UNSTEADY_NAME
from wmsdiag.base.text import decode_lines
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.harness import scenario
from wmsdiag.incidents.calls import REPORTING_TOOL
from wmsdiag.tools.registry import TOOLS

MAX_MEGABYTES = 256
# What a client puts in place of a result that it will not pass on.
_TOO_LARGE = re.compile(r"exceeds (the )?maximum allowed|output too large|<persisted-output>", re.IGNORECASE)
_OURS_ALONE = re.compile(r"wms|mecalux|entity|_ad_|query_api|system_param|workflow_categories", re.IGNORECASE)
_MAX_LISTED = 20
_NO_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass
class TranscriptCall:
    """One tool call, and what became of it."""

    tool: str
    args: Object
    server: str
    time: datetime
    result: str = ""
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
class Transcript:
    """The calls found so far, and what was passed over."""

    # By tool_use id.
    calls: dict[object, TranscriptCall] = field(default_factory=dict)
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
            self.calls.setdefault(key, TranscriptCall(tool, args, _server(name), self._time))
        else:
            self.unreadable.append(f"{self._file}{number}")

    def _add_result(self, block: Object) -> None:
        if isinstance(key := block.get("tool_use_id"), str) and (call := self.calls.get(key)):
            content = block.get("content")
            parts = [content, *(each.get("text") for each in _blocks(content, "text"))]
            text = "".join(part for part in parts if isinstance(part, str))
            call.result = text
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
            yield f"Skipped other tools: {listed([f'{clip(name, 80)} ({count})' for name, count in counts])}."
        if self.unreadable:
            yield f"Skipped unreadable lines: {listed(list(dict.fromkeys(self.unreadable)))}."


def read_transcript(path: Path) -> Transcript:
    """Reads the transcript, and those of its subagents, which are in a folder of the same name."""
    transcript = Transcript()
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


def _recipient(command: TranscriptCall, result: str) -> str | None:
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


def listed(items: Sequence[object]) -> str:
    text = ", ".join(map(str, items[:_MAX_LISTED]))
    if len(items) > _MAX_LISTED:
        text += f" and {len(items) - _MAX_LISTED} more"
    return text
