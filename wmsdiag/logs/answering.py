"""Answers a question from log folders, live or recorded, within a timeout."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import PureWindowsPath
from typing import NamedTuple

from wmsdiag.base.calls import Remark
from wmsdiag.base.errors import ToolError
from wmsdiag.base.times import Time
from wmsdiag.base.windows import Window, window_of
from wmsdiag.base.zones import Zones
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import remarks
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.files import Folder, LogFile, pick
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.memory import MemoryContent
from wmsdiag.logs.messages.lines import MessageLine
from wmsdiag.logs.messages.markup import has_markup, pattern_for_markup
from wmsdiag.logs.messages.names import is_message_log, message_name
from wmsdiag.logs.questions import Answer, ListFiles, Question, Reading, Review, Search, Summary, Tail, Watch
from wmsdiag.logs.scan import NO_ZONES, Item, LogScan, is_event_log
from wmsdiag.logs.source import encoding_of
from wmsdiag.logs.times import to_the_second

_ABOUT_MESSAGES = (
    "`ERP messages` stands for a folder's message files. Read or search it as a log: each entry names its own file."
)


@dataclass(frozen=True)
class Logs:
    """The folders and the clocks that a backend gives for one question."""

    folders: Sequence[Folder]
    # The local time that `2h` and `yesterday` count from.
    now: datetime
    # Seconds, for the timeout.
    clock: Callable[[], float] = time.monotonic
    indexes: Indexes = field(default_factory=Indexes)
    # True for a recording that was made for another question, whose text has been through the privacy policy since.
    is_explored: bool = False
    # For a recording of this very question: what was then said of hidden text.
    recorded_remarks: Sequence[remarks.LogRemark] | None = None
    # For a recording backend: told what was scanned, and the answer if there was one.
    after_reading: Callable[[LogScan, Answer | None], Awaitable[None]] | None = None


class _Stretch(NamedTuple):
    """The earliest and the latest instant that a file's entries can be."""

    file: LogFile
    start: datetime
    end: datetime


async def read(
    logs: Logs,
    question: Question,
    *,
    timeout: float,
    layouts: Sequence[LogLayout] = (),
    zones: Zones = NO_ZONES,
    redact: Callable[[str], str] = str,
    watch: Watch | None = None,
    progress: Callable[[str], object] = str,
    review: Callable[[Answer], Awaitable[Answer]] | None = None,
    has_size_cap: bool = True,
) -> Answer:
    """Answers the question without blocking the event loop. `progress` is called from another thread.

    `review` may change the answer before a recording is told of it.
    """
    deadline = ScanDeadline(timeout, logs.clock)
    scan = LogScan(deadline, layouts, logs.indexes, progress, redact, zones, has_size_cap=has_size_cap)
    answer = None
    try:
        answer = await asyncio.to_thread(answer_from, scan, logs, question, watch)
        if review:
            answer = await review(answer)
        return replace(answer, items=[_with_own_file(item) for item in answer.items])
    except asyncio.CancelledError:
        scan.deadline.is_cancelled = True
        raise
    finally:
        # After a failure too: a crash on a log is worth recording.
        if logs.after_reading and not scan.deadline.is_cancelled:
            await logs.after_reading(scan, answer)


def _with_own_file(item: Item) -> Item:
    """Makes an item from a log of messages cite the message's file. Its line in that log would mean nothing there."""
    line = MessageLine.parse(item.get("text") or item.get("example") or "")
    if line is None or not is_message_log(item["file"]):
        return item
    item = item | {"file": line.file}
    if "line" in item:
        item["line"] = None
    return item


def answer_from(scan: LogScan, logs: Logs, question: Question, watch: Watch | None = None) -> Answer:
    """Does the reading on the calling thread, and closes the scan."""
    with closing(scan):
        return scan.until_steady(partial(_answer, scan, logs, question, watch))


def _answer(scan: LogScan, logs: Logs, question: Question, watch: Watch | None) -> Answer:
    files = scan.find_files(logs.folders)
    if not files:
        scan.warn(remarks.NO_FILES)
    if isinstance(question, ListFiles):
        return _list_files(scan, files, question)
    scan.scope = _scope(scan, files, question)
    for file in scan.scope:
        if file.content.excerpt_remark:
            scan.warn(file.content.excerpt_remark, file.name)
    if isinstance(question, Review):
        # Imported here, so that `serve` starts without it.
        from wmsdiag.logs.review.reviewing import review

        answer = review(scan, question, logs.now)
    else:
        answer = _read(scan, question, window_of(question, logs.now, scan.zones), watch)
    if question.file and len(scan.scope) == 1 and scan.binary:
        raise ToolError("unknown_file", _why_not_a_log(scan.scope[0]))
    scan.check_for_doubles()
    scan.check_for_garbage()
    return replace(answer, remarks=[]).with_remarks([*scan.remarks, *(logs.recorded_remarks or ())])


def _why_not_a_log(file: LogFile) -> str:
    if is_event_log(file):
        return f"{file.name} is a binary event log. Export it {remarks.EXPORT_EVENTS}."
    return f"{file.name} is binary, not a log. list_log_files gives the logs."


def _scope(scan: LogScan, files: list[LogFile], question: Reading) -> list[LogFile]:
    """Returns the files that the question is about."""
    # The checks compare a log with its usual flow, which messages do not have.
    if isinstance(question, Review) or question.messages == "unread":
        files = [file for file in files if not is_message_log(file.name)]
    if question.file is None:
        return files
    if _names_a_message(question, files):
        return [file for file in files if is_message_log(file.name)]
    names = pick(question.file, [file.name for file in files], [remark.text for remark in scan.remarks])
    return [file for file in files if file.name in names]


def _names_a_message(question: Reading, files: Sequence[LogFile]) -> bool:
    is_named_so = message_name((question.file or "").replace("\\", "/")) is not None
    return is_named_so and any(is_message_log(file.name) for file in files)


def _read_messages(scan: LogScan, question: Tail | Search | Summary, window: Window) -> None:
    """Reads the ERP messages that the question can be about."""
    from wmsdiag.logs.messages.gathering import Wanted, read_messages
    from wmsdiag.logs.selection import Selection

    if _names_a_message(question, scan.scope):
        read_messages(scan, Wanted(Selection(Window()), file=question.file))
        if not any(isinstance(file.content, MemoryContent) and file.content.data for file in scan.scope):
            name = PureWindowsPath(question.file or "").name
            problem = f"Unknown ERP message {name!r}. search_logs finds messages by any part of their names."
            raise ToolError("unknown_file", " ".join([problem, *(remark.text for remark in scan.remarks)]))
    elif isinstance(question, Tail) and not question.has_filters:
        read_messages(scan, Wanted(Selection(window), newest=question.offset + question.limit + 1))
    else:
        read_messages(scan, Wanted(Selection(window)))


def _sought(scan: LogScan, query: str, *, regex: bool) -> tuple[str, bool]:
    """Returns what to search for, and whether it is a pattern. The entries of ERP messages have no markup."""
    if not has_markup(query) or not any(is_message_log(file.name) for file in scan.scope):
        return query, regex
    if not regex and (pattern := pattern_for_markup(query)):
        return pattern, True
    scan.warn(remarks.NO_MARKUP)
    return query, regex


def _read(scan: LogScan, asked: Tail | Search | Summary, window: Window, watch: Watch | None) -> Answer:
    # Imported here, so that `serve` starts without them.
    from wmsdiag.logs.lookout import Lookout
    from wmsdiag.logs.matching import Matcher
    from wmsdiag.logs.messages.finding import find_messages
    from wmsdiag.logs.search import search
    from wmsdiag.logs.selection import Selection
    from wmsdiag.logs.summary.summarizing import summarize
    from wmsdiag.logs.sweep import Sweep
    from wmsdiag.logs.tail import tail

    question = replace(asked, **window.shown("microseconds"))  # type: ignore[arg-type]
    if any(is_message_log(file.name) for file in scan.scope):
        _read_messages(scan, question, window)
    matcher = None
    lookout = None
    level = question.level
    if not isinstance(question, Tail) and question.query is not None:
        query, regex = _sought(scan, question.query, regex=question.regex)
        matcher = Matcher(query, regex=regex)
        lookout = Lookout(watch, matcher) if watch else None
    elif isinstance(question, Summary):
        level = level or "warning"
    sweep = Sweep(scan, Selection(window, level), matcher, lookout)
    match question:
        case Tail():
            answer = tail(sweep, scan.scope, question)
        case Search():
            answer = search(sweep, scan.scope, question)
        case Summary(messages="apart"):
            message_logs = [file for file in scan.scope if is_message_log(file.name)]
            messages = find_messages(Sweep(scan, sweep.selection, matcher, lookout), message_logs)
            answer = summarize(sweep, [file for file in scan.scope if file not in message_logs], question)
            answer = replace(answer, messages=messages)
        case Summary():
            answer = summarize(sweep, scan.scope, question)
    covered = sweep.coverage(scan.scope)
    if covered and not answer.items and not sweep.selection.overlaps(*covered):
        text = f"The logs run from {to_the_second(covered[0])} to {to_the_second(covered[1])}, outside the window"
        scan.warn(Remark("log_outside_window", text))
    if not scan.zones.is_one_clock:
        # A tail shows the lines of a few files, and so also says that those of the others are older.
        _warn_of_unknown_order(scan, scan.scope if isinstance(question, Tail) else scan.contributors)
    return replace(answer, about=window.shown() | answer.about, watched=lookout.samples if lookout else [])


def _warn_of_unknown_order(scan: LogScan, compared: Collection[LogFile]) -> None:
    """Names the logs whose zone is not known, where that could change their order with a log whose zone is."""
    known = []
    unknown = []
    for file in scan.scope:
        reader = scan.relevant_reader(file) if file in compared else None
        if reader and reader.coverage:
            first, last = map(Time.parse, reader.coverage)
            stretch = _Stretch(file, first.span(None)[0], last.span(None)[1])
            if first.offset is None or last.offset is None:
                unknown.append(stretch)
            if first.offset is not None or last.offset is not None:
                known.append(stretch)
    for one in unknown:
        for other in known:
            is_shown = one.file in scan.contributors or other.file in scan.contributors
            if is_shown and one.start <= other.end and other.start <= one.end:
                scan.warn(remarks.ORDER_IN_DOUBT, one.file.name)
                break


def _list_files(scan: LogScan, files: Sequence[LogFile], question: ListFiles) -> Answer:
    for file, encoding in scan.each(files, partial(encoding_of, tick=scan.deadline.tick)):
        if encoding is None and scan.is_out_of_time:
            scan.warn(remarks.NOT_SEEN_TO_BE_TEXT, file.name)
    items = [
        {"file": file.name, "size": file.size, "modified": f"{file.modified:%Y-%m-%dT%H:%M:%SZ}"}
        for file in files
        if file not in scan.binary
    ]
    answer = scan.answer(items[question.offset :], question.limit, len(items))
    if any(is_message_log(item["file"]) for item in answer.items):
        return replace(answer, hint=_ABOUT_MESSAGES)
    return answer
