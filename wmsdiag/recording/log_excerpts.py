"""Chooses the lines to record of logs that are too large to keep whole."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import groupby, islice
from typing import Any

import re2

from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.jsontext import Object
from wmsdiag.logs.blocks import count_lines
from wmsdiag.logs.deadline import ScanDeadline
from wmsdiag.logs.encoding import BREAK, as_utf8
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.lines import MAX_LINE_LENGTH
from wmsdiag.logs.questions import Answer, ListFiles, Question, Summary, Tail
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.scan import LogScan
from wmsdiag.privacy.log_text import may_be_misread

MAX_EXCERPT_BYTES = MEGABYTE
# Around a line: enough for the start of its entry and its stack trace, or for a little context.
_AROUND_CITED, _AROUND_MATCH = 30, 3
_FIRST_LINES, _LAST_LINES = 10, 2000
_MAX_MATCHES, _MAX_MATCHES_IN_A_BLOCK = 2000, 100
_MAX_BYTES_READ = 16 * MEGABYTE
# How IIS says what the columns of the following lines are.
_DIRECTIVE = "^#Fields:"
_TROUBLE = r"\b(WARN|WARNING|WRN|ERROR|ERR|SEVERE|FATAL|FTL|CRITICAL)\b"


def excerpts(scan: LogScan, question: Question, answer: Answer | None, timeout: float) -> dict[LogFile, Object]:
    """Keeps the lines that the answer cites, then those that it could have cited, then the files' ends."""
    items = answer.items if answer else []
    cited = {file: [item for item in items if item["file"] == file.name] for file in scan.scope}
    room, contents = MAX_EXCERPT_BYTES, {}
    with closing(LogScan(ScanDeadline(timeout, time.monotonic), scan.layouts)) as reading:
        for index, file in enumerate(sorted(scan.scope, key=lambda file: not cited[file])):
            lines: dict[int, bytes] = {}
            total = None
            # A tail reads no further than the files that it shows.
            if cited[file] or index == 0 or not isinstance(question, Tail):
                lines, total = _excerpt(reading, file, question, cited[file], room)
            room -= sum(map(len, lines.values()))
            is_excerpt = len(lines) != total and file not in scan.binary
            contents[file] = {"excerpt": is_excerpt, "parts": list(_parts(lines))}
    return contents


def _excerpt(
    scan: LogScan, file: LogFile, question: Question, cited: list[Object], room: int
) -> tuple[dict[int, bytes], int | None]:
    """Some lines of one file by their numbers, and how many it has if it was read to the end."""
    reader = scan.open(file)
    if reader is None:
        return {}, None
    matches, total = _find(_texts(scan, reader), _pattern(question, cited, reader))
    context = getattr(question, "context_lines", 0)
    shown = {item["line"] for item in cited if item.get("line")}
    # The cited lines go first, since long lines around them could take all the room.
    essential = [_around(line, count) for count in (0, _AROUND_CITED + context) for line in sorted(shown, reverse=True)]
    if isinstance(question, Tail):
        essential.append(range(total, total - question.offset - question.limit - _AROUND_CITED, -1))
    optional = [range(1, _FIRST_LINES + 1), *(_around(line, _AROUND_MATCH + context) for line in reversed(matches))]
    optional.append(range(total, total - _LAST_LINES, -1))
    is_complete = not scan.is_out_of_time and file not in scan.unreadable
    scan.deadline.allow_finishing()
    texts = _read(_texts(scan, reader), {number for span in (*essential, *optional) for number in span}, shown)
    misread = {number for number, text in texts.items() if may_be_misread(text.decode(errors="ignore"))}
    if reader.source.encoding.codec != "utf-8":
        texts = {number: text for number, text in texts.items() if number not in misread}
    lines = _fitting(essential, texts, room)
    # Other files need room too.
    lines |= _fitting(optional, texts, (room - sum(map(len, lines.values()))) // 3)
    return lines, total if is_complete else None


def _pattern(question: Question, cited: list[Object], reader: FileReader) -> Any:
    """Finds what the question is about by other means than the log code, whose bug may be a missed line."""
    options = re2.Options()
    options.log_errors = False
    wanted = [_DIRECTIVE]
    if not isinstance(question, ListFiles | Tail) and question.query is not None:
        wanted.append(question.query if question.regex else re2.escape(question.query))
    elif isinstance(question, Summary):
        wanted += [_TROUBLE, reader.detected.layout.trouble.decode()]
    else:
        wanted += ["^" + re2.escape(item["text"][:100]) for item in cited if item["text"].strip()]
    with suppress(re2.error, UnicodeError):
        return re2.compile(f"(?im){'|'.join(wanted)}".encode(), options)
    return re2.compile(f"(?m){_DIRECTIVE}".encode())


def _texts(scan: LogScan, reader: FileReader) -> Iterator[tuple[bytes, set[int]]]:
    """The text of each block from the first, with its lines as the file numbers them, and which of those are cut."""
    for number in range(reader.block_count):
        block = scan.attempt(reader.file, partial(reader.block, number))
        if block is None:
            return
        cut = {count_lines(block.data, 0, start) for start in block.excerpts}
        yield as_utf8(block.data.replace(BREAK, bytes(4))), cut


def _find(texts: Iterable[tuple[bytes, set[int]]], pattern: Any) -> tuple[deque[int], int]:
    """The numbers of the last lines that match, and of the file's last line."""
    matches: deque[int] = deque(maxlen=_MAX_MATCHES)
    line = 1
    for data, _ in texts:
        position = 0
        for match in islice(pattern.finditer(data), _MAX_MATCHES_IN_A_BLOCK):
            line += data.count(b"\n", position, match.start())
            position = match.start()
            matches.append(line)
        line += data.count(b"\n", position)
    return matches, line - 1


def _read(blocks: Iterable[tuple[bytes, set[int]]], numbers: set[int], shown: set[int]) -> dict[int, bytes]:
    """Each line whole or not at all: redaction comes later, and would not know a secret that was cut in two."""
    texts, pending, first, size = {}, deque(sorted(number for number in numbers if number > 0)), 1, 0
    for data, cut in blocks:
        following = first + data.count(b"\n")
        lines = data.split(b"\n") if pending and pending[0] < following else []
        while pending and pending[0] < following:
            number = pending.popleft()
            if number - first not in cut and (size <= _MAX_BYTES_READ or number in shown):
                texts[number] = lines[number - first] + b"\n"
                size += len(texts[number])
        if not pending:
            break
        first = following
    return texts


def _around(line: int, count: int) -> range:
    return range(line - count, line + count + 1)


def _fitting(spans: Iterable[range], texts: dict[int, bytes], room: int) -> dict[int, bytes]:
    """The lines of the first spans, as far as there is room."""
    lines: dict[int, bytes] = {}
    for number in (number for span in spans for number in span if number in texts):
        if number in lines:
            continue
        if len(texts[number]) <= room:
            room -= len(texts[number])
            lines[number] = texts[number]
        # One long line must not keep out the ordinary ones after it.
        elif len(texts[number]) <= MAX_LINE_LENGTH:
            break
    return lines


def _parts(lines: dict[int, bytes]) -> Iterator[Object]:
    """One part for each run of consecutive lines."""
    for _, run in groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in run]
        text = b"".join(lines[number] for number in numbers).decode(errors="ignore")
        yield {"line": numbers[0], "encoding": "utf-8", "text": text}
