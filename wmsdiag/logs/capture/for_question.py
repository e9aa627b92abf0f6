"""Chooses what a cassette keeps of the log folders for one question.

Logs are kept whole if they are small, and as excerpts if not. Of any other file it keeps only the lines that the
answer needed, and the name only if the answer shows it.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.windows import depends_on_now
from wmsdiag.base.zones import Zones
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import remarks
from wmsdiag.logs.answering import Logs, answer_from
from wmsdiag.logs.capture.excerpts import ExcerptTaker, parts_of
from wmsdiag.logs.capture.recorded import files_in, logs_of, question_of, stored_remarks
from wmsdiag.logs.capture.runs import runs_of, stored_original
from wmsdiag.logs.capture.whole import MAX_WHOLE_BYTES, whole_copies
from wmsdiag.logs.deadline import OutOfTime, ScanDeadline
from wmsdiag.logs.files import LogFile, SkippedPath
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.questions import Answer, ListFiles, Question, Tail
from wmsdiag.logs.recognition import is_named_like_a_log
from wmsdiag.logs.scan import NO_ZONES, LogScan

# Recorded files are in memory, so this is never reached.
_REPLAY_SECONDS = 600
# So few ERP messages are kept whole, as a log is. Of more, only those that the answer needed.
_MAX_WHOLE_MESSAGE_BYTES = 32 * 1024


@dataclass(frozen=True)
class QuestionCapture:
    """Copies the files behind an answer. `scan` is the one that read them, and `answer` is None if it failed."""

    scan: LogScan
    question: Question
    answer: Answer | None
    now: datetime
    timeout: float

    def at_once(self) -> Object | None:
        """Returns what the cassette holds, or None if there is too much to read while the caller waits."""
        size = 0
        for file in self.scan.scope:
            reader = self.scan.readers.get(file)
            is_other_file = file in self.scan.binary or (reader is not None and not reader.is_log)
            if not is_other_file or self._may_need_lines_of(file):
                size += file.size
        if size > MAX_WHOLE_BYTES:
            return None
        logs = self._logs()
        copies = self._whole(logs)
        if copies is None:
            return None
        return self._stored(logs, copies)

    def in_full(self) -> Object:
        """Returns what the cassette holds. An excerpt takes two passes over its file."""
        logs = self._logs()
        return self._stored(logs, self._whole(logs) or {})

    def _new_scan(self) -> LogScan:
        deadline = ScanDeadline(self.timeout, time.monotonic)
        return LogScan(deadline, self.scan.layouts, redact=self.scan.redact, zones=self.scan.zones)

    def _logs(self) -> list[LogFile]:
        """Returns the files in the question's scope that are logs."""
        logs = []
        with closing(self._new_scan()) as reading:
            for file in self.scan.scope:
                if self._is_log(file, reading):
                    logs.append(file)
        return logs

    def _is_log(self, file: LogFile, reading: LogScan) -> bool:
        if is_named_like_a_log(file.name):
            return True
        if is_message_log(file.name):
            is_whole = not file.content.is_partial and file.content.left_out_remarks is None
            return is_whole and file.size <= _MAX_WHOLE_MESSAGE_BYTES
        reader = self.scan.readers.get(file) or reading.open(file)
        return reader is not None and reader.is_log

    def _may_need_lines_of(self, file: LogFile) -> bool:
        """Returns whether a file that is not a log may have lines that belong in the answer, found or not."""
        if file in self.scan.contributors:
            return True
        if file not in self.scan.readers or isinstance(self.question, ListFiles | Tail):
            return False
        return self.question.query is not None and not self.question.has_filters

    def _whole(self, logs: list[LogFile]) -> dict[LogFile, Object] | None:
        """Returns the whole of each log, or None if they are too large or too slow to read."""
        if sum(file.size for file in logs if file not in self.scan.binary) > MAX_WHOLE_BYTES:
            return None
        # A dump's files are copies already, whose lines must keep the numbers of the originals.
        dumped = [file for file in logs if file.content.is_renumbered]
        originals = [file for file in logs if not file.content.is_renumbered]
        with closing(self._new_scan()) as reading:
            deadline = reading.deadline
            try:
                copies = whole_copies(originals, deadline.tick, deadline.map)
            except (OutOfTime, TimeoutError):
                return None
            if copies is None:
                return None
            for file in dumped:
                copies[file] = {"parts": parts_of(chain.from_iterable(runs_of(reading, file)))}
            return None if reading.is_out_of_time else copies

    def _excerpts(self, files: list[LogFile]) -> dict[LogFile, Object]:
        if isinstance(self.question, ListFiles):
            return {}
        items = self.answer.items if self.answer else []
        cited = {item["file"] for item in items}
        copies: dict[LogFile, Object] = {}
        with closing(self._new_scan()) as reading:
            taker = ExcerptTaker(reading, self.question, items)
            for file in sorted(files, key=lambda file: file.name not in cited):
                # A tail reads no further than the files that it shows.
                if isinstance(self.question, Tail) and copies and file not in self.scan.contributors:
                    copies[file] = {"excerpt": file not in self.scan.binary, "parts": []}
                else:
                    copies[file] = taker.take(file)
        return copies

    def _stored(self, logs: list[LogFile], whole: dict[LogFile, Object]) -> Object:
        known_logs = set(logs)
        others = [file for file in self.scan.scope if file not in known_logs]
        to_excerpt = [file for file in logs if file not in whole]
        to_excerpt += [file for file in others if self._may_need_lines_of(file)]
        copies = whole | self._excerpts(to_excerpt)
        for file in others:
            if not copies.get(file, {}).get("parts"):
                copies[file] = self._without_text(file)
            elif copies[file]["excerpt"]:
                copies[file]["left_out"] = True
        for file, copy in copies.items():
            if "parts" in copy:
                copy.update(stored_original(file.content.original))
            if file.content.excerpt_remark and "parts" in copy:
                copy |= {"excerpt": True, "warnings": [file.content.excerpt_remark.code]}
        stored = self._listing(copies)
        if depends_on_now(self.question):
            stored["now"] = self.now.isoformat(timespec="seconds")
        if self.answer and (hidden := stored_remarks(self.answer)):
            stored["hidden_text"] = hidden
        self._check_excerpts(stored)
        return stored

    def _without_text(self, file: LogFile) -> Object:
        """Returns what stands for a file that is not a log and gave nothing, so that a replay warns of it alike."""
        if file in self.scan.binary or file in self.scan.unreadable:
            return {"parts": []}
        codes = [remark.code for remark in self.scan.remarks_about(file.name)]
        if file in self.scan.contributors:
            # Its lines could not be read a second time, or did not fit.
            codes.append(remarks.LEFT_OUT.code)
        return {"left_out": True, "warnings": codes}

    def _listing(self, copies: dict[LogFile, Object]) -> Object:
        folders = []
        unnamed = 0
        for folder, found, failure in self.scan.listings:
            files = []
            skipped = []
            for each in found:
                if isinstance(each, SkippedPath):
                    skipped.append({"name": each.name, "cause": each.cause})
                elif self._needs_name(each, copies.get(each, {})):
                    files.append(self._listed(each) | copies.get(each, {}))
                else:
                    unnamed += 1
            folders.append({"label": folder.label, "failure": failure, "files": files, "skipped": skipped})
        if unnamed:
            return {"folders": folders, "unnamed_files": unnamed}
        return {"folders": folders}

    def _listed(self, file: LogFile) -> Object:
        return {
            "name": file.name,
            "size": file.size,
            "modified": file.modified.isoformat(),
            "binary": file in self.scan.binary,
            "failure": self.scan.unreadable.get(file),
        }

    def _needs_name(self, file: LogFile, copy: Object) -> bool:
        # An error may suggest any name, and a dump lists them all.
        if self.answer is None or isinstance(self.question, ListFiles):
            return True
        is_asked_for = bool(self.question.file and copy)
        is_plainly_named = is_named_like_a_log(file.name) or is_message_log(file.name)
        return is_asked_for or is_plainly_named or "parts" in copy or bool(copy.get("warnings"))

    def _check_excerpts(self, stored: Object) -> None:
        """Puts the question to the copy, and notes with each excerpt how far a replay can be trusted."""
        excerpts = [file for file in files_in(stored) if file.get("excerpt")]
        if not excerpts or self.answer is None:
            return
        replayed = _answer_or_none(self._new_scan(), logs_of(stored, is_own_question=True), self.question)
        for excerpt in excerpts:
            if replayed is None or _found(replayed) != _found(self.answer):
                excerpt["warnings"] = [remarks.EXCERPT_TOO_SMALL.code]
            elif replayed != self.answer:
                excerpt.setdefault("warnings", [remarks.EXCERPT.code])


def without_unneeded(
    asked: Object, stored: Object, layouts: Sequence[LogLayout], zones: Zones = NO_ZONES
) -> tuple[Object, list[str]]:
    """Takes out of recorded folders what a new recording would not keep of the files that are not logs.

    Returns the folders, and the names of the files that lost text.
    """
    question = question_of(asked)
    if question is None or stored.get("unnamed_files") or any(file.get("left_out") for file in files_in(stored)):
        return stored, []
    logs = logs_of(stored, is_own_question=True)
    scan = LogScan(ScanDeadline(_REPLAY_SECONDS, time.monotonic), layouts, zones=zones)
    answer = _answer_or_none(scan, logs, question)
    cleaned = QuestionCapture(scan, question, answer, logs.now, _REPLAY_SECONDS).in_full()
    originals = {(file["name"], file["size"]): file for file in files_in(stored)}
    for folder in cleaned["folders"]:
        for place, file in enumerate(folder["files"]):
            # A log stays exactly as it was recorded.
            is_unread = file["failure"] and not file.get("parts")
            if "parts" in file and not file.get("left_out") and not is_unread:
                folder["files"][place] = originals[file["name"], file["size"]]
    kept = files_in(cleaned)
    names = [file["name"] for file in files_in(stored) if file.get("parts") and file not in kept]
    if not names:
        return stored, []
    return cleaned, names


def _found(answer: Answer) -> tuple[object, ...]:
    return answer.items, answer.total, answer.messages


def _answer_or_none(scan: LogScan, logs: Logs, question: Question) -> Answer | None:
    try:
        return answer_from(scan, logs, question)
    except ToolError:
        return None
