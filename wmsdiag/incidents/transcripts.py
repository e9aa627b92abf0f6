"""Reads the tool calls of a Cowork or Claude Code transcript."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from wmsdiag.base import files, jsontext
from wmsdiag.base.errors import ERROR_CODES
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.replacing import UNSTEADY_NAME
from wmsdiag.base.text import decode_lines
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.base.zones import Zones
from wmsdiag.harness import scenario
from wmsdiag.harness.behaviour import Behaviour
from wmsdiag.harness.expectations import ANY_ERROR, Expect
from wmsdiag.harness.symptoms import symptom_of
from wmsdiag.incidents import steps
from wmsdiag.incidents.calls import REPORTING_TOOL
from wmsdiag.incidents.prose.observations import Account, Observation, observation_of
from wmsdiag.incidents.prose.sizes import BUDGET, CLIENT_REFUSAL
from wmsdiag.incidents.steps import listed
from wmsdiag.tools.arguments import unwrapped
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.registry import Outcome

MAX_MEGABYTES = 256
_OURS_ALONE = re.compile(r"wms|mecalux|entity|_ad_|query_api|system_param|workflow_categories", re.IGNORECASE)
_NO_FAULT_OF_THE_TOOL = (*scenario.NOT_REPLAYABLE, "unreachable", "auth_failed", "write_refused")
_NO_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass
class TranscriptCall:
    """One tool call, and what became of it."""

    declared: Tool
    args: Object
    server: str
    time: datetime
    result: str = ""
    failed: bool = False
    oversized: bool = False
    # For a command that the transcript shows to have run: the profile that it ran on, if that is known.
    ran_on: str | None = None

    # The arguments of the report_anomaly call that reported it.
    report: Object | None = None

    @property
    def tool(self) -> str:
        return self.declared.name

    @property
    def is_command(self) -> bool:
        return self.declared.writes

    @property
    def profile(self) -> str | None:
        return steps.profile_in(self.declared, self.args)

    @cached_property
    def answer(self) -> Object | None:
        """Its result or error, if that is wmsdiag's own and whole. Another server's has no call_id."""
        answer = jsontext.loads_or_text(self.result)
        return answer if isinstance(answer, dict) and isinstance(answer.get("call_id"), str) else None

    @property
    def call_id(self) -> str | None:
        return self.answer["call_id"] if self.answer else None

    def pinned_args(self, zones: Zones) -> Object:
        """Its arguments with the times that they stood for when it was made, if the transcript tells when."""
        return self.args if self.time == _NO_TIME else steps.pinned(self.args, self.time, zones)

    @property
    def expect(self) -> Object | None:
        """The right behaviour that was reported with it, unless its answer meets that."""
        stated = (self.report or {}).get("expect")
        stated = jsontext.loads_or_text(stated) if isinstance(stated, str) else stated
        if not self._behaviour or not isinstance(stated, dict):
            return None
        try:
            expect = validate(Expect, stated, noun="key")
        except Invalid:
            return None
        return stated if self._behaviour.unmet(expect) else None

    @property
    def fault(self) -> Observation | None:
        """What was wrong with its answer: it was reported, was an error, was too large, or had empty objects."""
        behaviour = self._behaviour
        if behaviour and self.report is not None:
            # The transcript does not hold the requests.
            of_answer = {key: value for key, value in (self.expect or {}).items() if key not in ("sent", "requests")}
            symptom = symptom_of(behaviour, validate(Expect, of_answer, noun="key"))
            return Observation("error" if behaviour.outcome.failed else "values", symptom)
        if self.oversized and len(self.result) > BUDGET:
            return Observation("size", {"min_chars": BUDGET + 1})
        if behaviour and behaviour.outcome.failed:
            is_passing = behaviour.outcome.error_code in _NO_FAULT_OF_THE_TOOL
            return None if is_passing else Observation("error", behaviour.error_as_symptom)
        if self.failed and not self.oversized:
            return Observation("error", {"error": ANY_ERROR})
        shown = observation_of(Account(self.tool, self.args, self.result))
        return shown if shown and shown.kind == ("size" if self.oversized else "empty objects") else None

    @property
    def _behaviour(self) -> Behaviour | None:
        if self.answer is None:
            return None
        error = self.answer.get("error")
        is_error = isinstance(error, dict) and error.get("code") in ERROR_CODES and "message" in error
        return Behaviour(Outcome(self.answer, is_error, BUDGET), [], len(self.result))


@dataclass
class Transcript:
    """The calls found so far, and what was passed over."""

    tools: Mapping[str, Tool]
    # By tool_use id.
    calls: dict[object, TranscriptCall] = field(default_factory=dict)
    others: dict[object, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    # The arguments of the report_anomaly calls.
    reports: dict[object, Object] = field(default_factory=dict)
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
        if tool not in self.tools or tool == REPORTING_TOOL:
            self.others.setdefault(key, name)
            if tool == REPORTING_TOOL and isinstance(args, dict):
                self.reports[key] = dict(unwrapped(args))
        elif isinstance(args, dict) and scenario.can_hold({"args": args}):
            self.calls.setdefault(key, TranscriptCall(self.tools[tool], args, _server(name), self._time))
        else:
            self.unreadable.append(f"{self._file}{number}")

    def _add_result(self, block: Object) -> None:
        if isinstance(key := block.get("tool_use_id"), str) and (call := self.calls.get(key)):
            content = block.get("content")
            parts = [content, *(each.get("text") for each in _blocks(content, "text"))]
            text = "".join(part for part in parts if isinstance(part, str))
            call.result = text
            # Further on, the same words are more likely a log's than the client's.
            call.oversized |= len(text) > BUDGET or bool(CLIENT_REFUSAL.search(text[:300]))
            call.failed |= block.get("is_error") is True
            if call.is_command:
                call.ran_on = _recipient(call, text)

    def in_order(self) -> list[TranscriptCall]:
        return sorted(self.calls.values(), key=lambda call: call.time)

    def attach_reports(self) -> None:
        """Gives each reported call its report. One whose call is not in the transcript stays among the skipped."""
        by_id = {call.call_id: call for call in self.calls.values() if call.call_id}
        for key, report in self.reports.items():
            if call := by_id.get(str(report.get("call_id"))):
                call.report = report
                del self.others[key]

    def drop_namesakes(self) -> None:
        """Drops the calls to other servers' tools that are named like ours, such as a shell's execute_command."""
        ours = {call.server for call in self.calls.values() if _OURS_ALONE.search(f"{call.server} {call.tool}")}
        has_other_tools = {_server(name) for name in self.others.values()}
        for key, call in list(self.calls.items()):
            has_strange_arguments = call.is_command and call.args.keys() - call.declared.model.model_fields.keys()
            if call.server not in ours and (call.server in has_other_tools or has_strange_arguments):
                self.others[key] = f"mcp__{call.server}__{call.tool}"
                del self.calls[key]

    def skipped(self) -> Iterator[str]:
        if counts := Counter(self.others.values()).most_common():
            yield f"Skipped other tools: {listed([f'{clip(name, 80)} ({count})' for name, count in counts])}."
        if self.unreadable:
            yield f"Skipped unreadable lines: {listed(list(dict.fromkeys(self.unreadable)))}."


def read_transcript(path: Path, tools: Mapping[str, Tool]) -> Transcript:
    """Reads the transcript, and those of its subagents, which are in a folder of the same name."""
    transcript = Transcript(tools)
    for each in (path, *sorted((path.with_suffix("") / "subagents").rglob("*.jsonl"))):
        transcript.start_file("" if each == path else f"{each.name}:")
        for number, line in enumerate(_lines(each), start=1):
            if line.strip():
                transcript.add(number, line)
    transcript.drop_namesakes()
    transcript.attach_reports()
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
