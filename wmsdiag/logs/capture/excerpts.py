"""Chooses the lines that a cassette keeps of a large log, or of a file that is not a log."""

import sys
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import re2

from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.jsontext import Object
from wmsdiag.logs.capture.runs import MAX_HEADER_LENGTH, Run, header_of, joined, runs_of, stored_original
from wmsdiag.logs.counting import count_newlines
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.lines import MAX_LINE_LENGTH
from wmsdiag.logs.messages.markup import pattern_for_markup
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.questions import Search, Summary, Tail
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan

MAX_EXCERPT_BYTES = MEGABYTE
# Enough lines for the start of an entry and its stack trace.
_AROUND_CITED = 30
_AROUND_MATCH = 3
_FIRST_LINES = 10
_LAST_LINES = 2000
_MAX_MATCHES = 2000
# In a large file, taking every match of a common word would use up the time.
_MIN_MATCHES_IN_A_BLOCK = 100
_MAX_BYTES_READ = 16 * MEGABYTE
# How IIS says what the columns of the following lines are.
_DIRECTIVE = "^#Fields:"
_TROUBLE = r"\b(WARN|WARNING|WRN|ERROR|ERR|SEVERE|FATAL|FTL|CRITICAL)\b"


@dataclass
class _Survey:
    """What a first pass over a file found."""

    # The numbers of the last lines that match.
    matches: deque[int]
    last_line: int = 0
    line_count: int = 0
    first_line: str = ""


@dataclass
class ExcerptTaker:
    """Takes the excerpts for one question, which share MAX_EXCERPT_BYTES."""

    scan: LogScan
    question: Tail | Search | Summary
    # The items of the answer.
    items: Sequence[Object]
    room: int = MAX_EXCERPT_BYTES

    def take(self, file: LogFile) -> Object:
        """Returns what a cassette holds of the file."""
        reader = self.scan.open(file)
        if reader is None:
            return {"excerpt": file not in self.scan.binary, "parts": []}
        cited = [item for item in self.items if item["file"] == file.name]
        shown = sorted((item["line"] for item in cited if item.get("line")), reverse=True)
        survey = self._survey(reader, cited)
        was_read_to_its_end = not self.scan.is_out_of_time and file not in self.scan.unreadable
        if reader.is_log:
            essential, optional = self._of_a_log(shown, survey)
        elif is_message_log(file.name):
            essential = self._of_messages(shown, survey, len(cited))
            optional = []
        else:
            essential = self._of_another_file(shown, survey, len(cited))
            optional = []
        self.scan.deadline.allow_finishing()
        lines = _read(self._runs(file), sorted(set(chain(*essential, *optional))), set(shown))
        kept: dict[int, Run] = {}
        self.room -= _fill(kept, essential, lines, self.room)
        # Other files need room too.
        self.room -= _fill(kept, optional, lines, self.room // 3)
        is_whole = was_read_to_its_end and len(kept) == survey.line_count
        is_whole &= not (file.content.excerpt_remark or file.content.is_partial)
        copy: Object = {"excerpt": not is_whole, "parts": parts_of(joined(sorted(kept.values())))}
        if (reader.is_log or is_message_log(file.name)) and not is_whole:
            copy |= stored_original(reader.original)
        if kept and 1 not in kept and survey.first_line and not is_message_log(file.name):
            # For the privacy policy, which takes it out again: it may name the columns of the lines that are kept.
            copy["first_line"] = survey.first_line
        return copy

    def _of_a_log(self, shown: list[int], survey: _Survey) -> tuple[list[range], list[range]]:
        """Returns the lines that the answer cites with their entries, and then others that it could have cited."""
        context = self._context_lines
        # The cited lines go first, since long lines around them could take all the room.
        essential = _around(shown, 0) + _around(shown, _AROUND_CITED + context)
        if isinstance(self.question, Tail):
            essential.append(_last(self.question.offset + self.question.limit + _AROUND_CITED, survey))
        optional = [range(1, _FIRST_LINES + 1)]
        optional += _around(reversed(survey.matches), _AROUND_MATCH + context)
        optional.append(_last(_LAST_LINES, survey))
        return essential, optional

    def _of_messages(self, shown: list[int], survey: _Survey, cited_count: int) -> list[range]:
        """Returns the entries of ERP messages that the answer shows or that match, and none as their context."""
        if not isinstance(self.question, Tail):
            return _around(shown, 0) + _around(reversed(survey.matches), 0)
        if not self.question.has_filters:
            return self._of_another_file(shown, survey, cited_count)
        # The entry before those that are shown tells whether there are more.
        return _around(reversed(survey.matches), 1)

    def _of_another_file(self, shown: list[int], survey: _Survey, cited_count: int) -> list[range]:
        """Returns only the lines that the answer shows, and those that match."""
        if isinstance(self.question, Tail) and not self.question.has_filters:
            # The line before those that are shown tells whether there are more.
            return [_last(self.question.offset + cited_count + 1, survey)]
        return _around(shown, 0) + _around(shown, self._context_lines) + _around(reversed(survey.matches), 0)

    @property
    def _context_lines(self) -> int:
        return self.question.context_lines if isinstance(self.question, Search) else 0

    def _runs(self, file: LogFile) -> Iterator[Run]:
        return chain.from_iterable(runs_of(self.scan, file))

    def _survey(self, reader: FileReader, cited: list[Object]) -> _Survey:
        pattern = self._pattern(reader, cited)
        most = max(_MAX_MATCHES // max(reader.block_count, 1), _MIN_MATCHES_IN_A_BLOCK)
        survey = _Survey(deque(maxlen=_MAX_MATCHES))
        for run in self._runs(reader.file):
            line = run.line
            counted = 0
            if line == 1:
                survey.first_line = header_of(run.text[:MAX_HEADER_LENGTH].decode(errors="ignore"))
            for match in islice(pattern.finditer(run.text), most):
                line += run.text.count(b"\n", counted, match.start())
                counted = match.start()
                survey.matches.append(line)
            count = count_newlines(run.text)
            survey.line_count += count
            survey.last_line = run.line + count - 1
        return survey

    def _pattern(self, reader: FileReader, cited: list[Object]) -> Any:
        """Finds what the question is about by other means than the log code, whose bug may be a missed line."""
        question = self.question
        wanted = [_DIRECTIVE]
        if not isinstance(question, Tail) and question.query is not None:
            literal = pattern_for_markup(question.query) or re2.escape(question.query)
            wanted.append(question.query if question.regex else literal)
        elif isinstance(question, Summary):
            wanted += [_TROUBLE, reader.detected.layout.trouble.decode()]
        else:
            wanted += ["^" + re2.escape(item["text"][:100]) for item in cited if item["text"].strip()]
        if question.messages == "apart" and is_message_log(reader.file.name):
            wanted.append(reader.detected.layout.trouble.decode())
        options = re2.Options()
        options.log_errors = False
        options.never_nl = True
        try:
            # To the end of the line, so that each line counts once.
            return re2.compile(f"(?im)(?:{'|'.join(wanted)}).*".encode(), options)
        except (re2.error, UnicodeError):
            return re2.compile(f"(?m){_DIRECTIVE}".encode())


def parts_of(runs: Iterable[Run]) -> list[Object]:
    return [{"line": run.line, "encoding": "utf-8", "text": sys.intern(run.text.decode())} for run in runs]


def _around(lines: Iterable[int], count: int) -> list[range]:
    return [range(line - count, line + count + 1) for line in lines]


def _last(count: int, survey: _Survey) -> range:
    return range(survey.last_line, max(survey.last_line - count, 0), -1)


def _read(runs: Iterable[Run], numbers: list[int], shown: set[int]) -> dict[int, Run]:
    """Reads each of these lines whole or not at all, since a later redaction would miss a secret that was cut."""
    lines: dict[int, Run] = {}
    size = 0
    for run in runs:
        if not numbers or run.line > numbers[-1]:
            break
        wanted = numbers[bisect_left(numbers, run.line) : bisect_left(numbers, run.line + count_newlines(run.text))]
        if run.is_cut or not wanted:
            continue
        texts = run.text.split(b"\n")
        for number in wanted:
            if size <= _MAX_BYTES_READ or number in shown:
                lines[number] = Run(number, texts[number - run.line] + b"\n")
                size += len(lines[number].text)
    return lines


def _fill(kept: dict[int, Run], ranges: Iterable[range], lines: dict[int, Run], room: int) -> int:
    """Adds the lines of the first ranges to `kept` as far as there is room, and returns how much they took."""
    used = 0
    for number in chain(*ranges):
        if number in kept or number not in lines:
            continue
        size = len(lines[number].text)
        if used + size <= room:
            used += size
            kept[number] = lines[number]
        # One long line must not keep out the ordinary ones after it.
        elif size <= MAX_LINE_LENGTH:
            break
    return used
