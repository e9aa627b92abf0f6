"""The server's log files."""

import asyncio
import math
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import map_strings
from wmsdiag.base.windows import checked
from wmsdiag.config.profiles import Level
from wmsdiag.logs import remarks
from wmsdiag.logs.answering import read
from wmsdiag.logs.questions import Answer, ListFiles, Question, Search, Summary, Tail
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import MAX_PAGE, Limit, ListArguments, TenantArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.hidden_log_text import HiddenTextCheck
from wmsdiag.tools.session import Session
from wmsdiag.wms.coverage import DumpGap

# Where a dump answers, these gaps also make the result's `coverage` partial.
_LACKING_IN_A_DUMP = (remarks.LEFT_OUT.code, remarks.CUT_IN_DUMP.code, remarks.HIDDEN_TEXT)
# Skipped lines are held in memory while files are merged.
_MAX_OFFSET = 100_000
LogOffset = Annotated[int, Field(ge=0, le=_MAX_OFFSET, description="A next_offset.")]


class WindowArguments(TenantArguments):
    """A stretch of time."""

    since: str | None = Field(None, description="Local, or with an offset: 2026-08-24T09:15, 2h (ago), yesterday.")
    until: str | None = Field(None, description="Inclusive.")

    @field_validator("since", "until", "baseline_until", check_fields=False)
    @classmethod
    def _as_time(cls, text: str | None, info: ValidationInfo) -> str | None:
        return None if text is None else checked(text, is_end=info.field_name != "since")


class ReadingArguments(WindowArguments):
    """Which entries of the logs to read."""

    file: Annotated[str | None, Holds.TEXT] = Field(None, description="From list_log_files. Default: all.")
    level: Level | None = Field(None, description="This and above.")
    offset: LogOffset = 0

    def reading(self) -> dict[str, Any]:
        return self.model_dump(include={"file", "since", "until", "level", "offset"})


@tool
async def list_log_files(session: Session, args: ListArguments) -> Page:
    """List the WMS server's log files, newest first, with size and last change.

    Not for content: use read_recent_logs or search_logs. Example: {}
    """
    return await _ask(session, ListFiles(offset=args.offset, limit=args.limit))


class TailArguments(ReadingArguments):
    """The arguments of read_recent_logs."""

    count: int = Field(100, ge=1, le=1000, description="How many lines: the limit.")


@tool
async def read_recent_logs(session: Session, args: TailArguments) -> Page:
    """Read the newest lines of a log file, by default the one with the newest entry, oldest first. `offset` goes
    further back. With since or until, files are merged by time.

    Not for a text: use search_logs. Example: {"count": 60}
    """
    return await _ask(session, Tail(limit=args.count, **args.reading()), reverse=True)


class LogSearchArguments(ReadingArguments):
    """The arguments of search_logs."""

    query: Annotated[str, Holds.TEXT] = Field(
        min_length=1, max_length=1000, description="Text or pattern to search, in any case."
    )
    regex: bool = Field(False, description="query is an RE2 pattern.")
    max_results: int = Field(50, ge=1, le=1000, description="The limit on matches.")
    context_lines: int = Field(2, ge=0, le=50, description="On each side of a match.")
    group: str | None = Field(None, description="From a summary's `search`: one hit for each of its entries.")


@tool
async def search_logs(session: Session, args: LogSearchArguments) -> Page:
    """Find log lines that hold a text, newest first, with their context and the total of matches.

    Not for an overview: use summarize_logs. Example: {"query": "SO-1042"}
    """
    wanted = args.model_dump(include={"query", "regex", "context_lines", "group"})
    return await _ask(session, Search(limit=args.max_results, **wanted, **args.reading()), focus=args.query)


class SummaryArguments(ReadingArguments):
    """The arguments of summarize_logs."""

    query: Annotated[str | None, Holds.TEXT] = Field(
        None, max_length=1000, description="Only entries that hold this text, of any level by default."
    )
    regex: bool = Field(False, description="query is an RE2 pattern.")
    baseline_until: str | None = Field(None, description="Such as a deployment. Counts what follows, with trends.")
    limit: Limit = 20


@tool
async def summarize_logs(session: Session, args: SummaryArguments) -> Page:
    """Group the logs' warnings and errors by cause, with a timeline. Each group has an example and `search`: the
    search_logs arguments for its entries. With baseline_until, what slowed (any level) or is new comes first.

    Not for single lines: use search_logs. Example: {"since": "yesterday", "baseline_until": "today 10:00"}
    """
    wanted = args.model_dump(include={"query", "regex", "baseline_until"})
    return await _ask(session, Summary(limit=args.limit, **wanted, **args.reading()))


async def _ask(session: Session, question: Question, **details: Any) -> Page:
    # `call --all` asks for many pages' worth at once, and each has a timeout.
    pages = math.ceil(min(question.limit, _MAX_OFFSET) / MAX_PAGE)
    answer = await read_logs(session, question, session.profile.timeout * pages)
    return Page(
        answer.items, question.offset, answer.more, answer.total, about=answer.about, hint=answer.hint, **details
    )


async def read_logs(session: Session, question: Question, timeout: float, *, is_known_text: bool = False) -> Answer:
    """Answers a question without secrets, and passes its warnings and gaps on to the call.

    `is_known_text` says that the query was taken from rows, and so is no value that the logs hide.
    """
    backend = session.backend
    call = current_call.get()
    logs = backend.logs(question)
    # Logs need no login, so the profile's secrets may not be known yet.
    await asyncio.to_thread(backend.secrets.load)
    redact = backend.secrets.redact_log
    loop = asyncio.get_running_loop()

    async def report(message: str) -> None:
        await call.progress(message)

    check = None
    if isinstance(question, Search | Summary) and not is_known_text:
        check = HiddenTextCheck(session, logs, question, logs.clock() + timeout)
    answer = await read(
        logs,
        question,
        timeout=timeout,
        layouts=session.profile.log_layouts or (),
        zones=session.profile.zones,
        redact=redact,
        watch=check.watch if check else None,
        progress=lambda message: asyncio.run_coroutine_threadsafe(report(message), loop),
        review=check.review if check else None,
        has_size_cap=call.has_budget,
    )
    for remark in answer.remarks:
        if isinstance(remark, Gap) and remark.code in _LACKING_IN_A_DUMP:
            call.add_gap(DumpGap(remark.code, remark.text, remark.keeps_total))
        elif isinstance(remark, Gap):
            call.add_gap(remark)
        else:
            call.warn(remark.code, remark.text)
    items = [map_strings(item, redact) for item in answer.items]
    return replace(answer, items=items, messages=[map_strings(each, redact) for each in answer.messages])
