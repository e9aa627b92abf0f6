"""The server's log files."""

import asyncio
import re
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from wmsdiag.base.calls import current_call
from wmsdiag.base.jsontext import Object, map_strings
from wmsdiag.logs.questions import Answer, Level, ListFiles, Question, Search, Summary, Tail
from wmsdiag.logs.reader import read
from wmsdiag.logs.summary import pattern_of
from wmsdiag.privacy.declarations import Holds
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.tools.arguments import Limit, ListArguments, OptionalName, TenantArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.session import Session

_MOMENT = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?)?")
# Skipped lines are held in memory while files are merged.
LogOffset = Annotated[int, Field(ge=0, le=100_000, description="How many to skip: the last next_offset.")]


class ReadingArguments(TenantArguments):
    """Which entries of the logs to read."""

    file: Annotated[OptionalName[str], Holds.TEXT] = Field(
        None, description="A name from list_log_files. Default: all, newest first."
    )
    since: OptionalName[str] = Field(None, description="From 2026-08-24 or 2026-08-24T09:15, in the log's own time.")
    until: OptionalName[str] = Field(None, description="Up to and including this day or time.")
    level: OptionalName[Level] = Field(None, description="This level and above.")
    offset: LogOffset = 0

    @field_validator("since", "until")
    @classmethod
    def _as_moment(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is None:
            return None
        if not (match := _MOMENT.fullmatch(text)):
            raise ValueError(f"{text!r} should be 2026-08-24 or 2026-08-24T09:15:00, in the log's time, without a zone")
        moment = datetime.fromisoformat(text)
        if info.field_name == "until" and not match[4]:
            # The whole of the day, minute or second that was named.
            if not match[2]:
                moment = moment.replace(hour=23, minute=59)
            if not match[3]:
                moment = moment.replace(second=59)
            moment = moment.replace(microsecond=999_999)
        return moment.isoformat()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until. Swap them")
        return self

    def reading(self) -> dict[str, Any]:
        return self.model_dump(include={"file", "since", "until", "level", "offset"})


@tool
async def list_log_files(session: Session, args: ListArguments) -> Page:
    """List the WMS server's log files, newest first, with size and time of last change.

    Not for their content: use read_recent_logs or search_logs. Example: {}
    """
    return await _ask(session, ListFiles(offset=args.offset, limit=args.limit))


class TailArguments(ReadingArguments):
    """The arguments of read_recent_logs."""

    count: int = Field(100, ge=1, le=1000, description="How many lines to read: the limit.")


@tool
async def read_recent_logs(session: Session, args: TailArguments) -> Page:
    """Read the last lines of a log file, by default the newest file, in the order they were written. `offset` goes
    further back.

    Not for finding a text: use search_logs. Example: {"count": 60}
    """
    return await _ask(session, Tail(limit=args.count, **args.reading()), reverse=True)


class LogSearchArguments(ReadingArguments):
    """The arguments of search_logs."""

    query: Annotated[str, Holds.TEXT] = Field(
        min_length=1, max_length=1000, description="The text or pattern to search for, in any case."
    )
    regex: bool = Field(False, description="Read query as an RE2 regular expression.")
    max_results: int = Field(50, ge=1, le=1000, description="The limit on matches.")
    context_lines: int = Field(2, ge=0, le=50, description="How many lines before and after each match.")


@tool
async def search_logs(session: Session, args: LogSearchArguments) -> Page:
    """Find log lines that hold a text, newest first, with their context and the total of matches.

    Not for an overview of what goes wrong: use summarize_logs. Example: {"query": "SO-1042", "context_lines": 5}
    """
    wanted = args.model_dump(include={"query", "regex", "context_lines"})
    return await _ask(session, Search(limit=args.max_results, **wanted, **args.reading()), focus=args.query)


class SummaryArguments(ReadingArguments):
    """The arguments of summarize_logs."""

    limit: Limit = 20


@tool
async def summarize_logs(session: Session, args: SummaryArguments) -> Page:
    """Group the logs' warnings and errors by message pattern, most frequent first: count, first and last time, and
    one example with its stack trace.

    Not for one order or container: use search_logs. Example: {"since": "2026-08-24", "level": "error"}
    """
    return await _ask(session, Summary(limit=args.limit, **args.reading()))


async def _ask(session: Session, question: Question, **details: Any) -> Page:
    backend = session.backend
    logs = backend.logs(question)
    if isinstance(logs, Answer):
        answer = logs
    else:
        answer = await read(logs, question, timeout=session.profile.timeout)
    for warning in answer.warnings:
        current_call.get().warn(warning)
    # Logs need no login, so the profile's secrets may not be known yet.
    await asyncio.to_thread(backend.secrets.load)
    items = [_redacted(item, backend.secrets) for item in answer.items]
    return Page(items, question.offset, answer.more, answer.total, partial=answer.partial, **details)


def _redacted(item: Object, secrets: Secrets) -> Object:
    redacted: Object = map_strings(item, secrets.redact_error)
    if "pattern" in item:
        first_line = redacted["example"].partition("\n")[0]
        # A pattern has lost the digits of a secret, and would show the rest.
        if first_line not in item["example"]:
            redacted["pattern"] = pattern_of(first_line)
    return redacted
