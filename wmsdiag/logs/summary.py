"""Groups entries by what their messages have in common."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wmsdiag.logs.blocks import forward
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts import LEVELS, Entries, EntryFilter, LogEntry
from wmsdiag.logs.lines import MAX_LINE_LENGTH, join, marker, split
from wmsdiag.logs.questions import Answer, Level, Summary
from wmsdiag.logs.scan import Item, LogScan

MAX_GROUPS = 5000
_MAX_PATTERN_LENGTH = 300
_VALUE = re.compile(
    r"""(?<!\w) (?: "[^"]*" | '[^']*' | «[^»]*» ) (?!\w)    # quoted, but not between two apostrophes
    | \b [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} \b   # a GUID
    | (?<![\w-]) (?=[\w-]*\d) [\w-]+ (?:[.,:]\d+)*          # a number, or a code with a digit in it
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class _Group:
    """The entries that share a level and a pattern: their count, their time span and an example."""

    level: Level | None
    pattern: str
    first: str
    count: int = 0
    # The latest entry is the example.
    last: str = ""
    file: str = ""
    line: int = 0
    example: str = ""
    cut: int = 0

    def add(self, entry: LogEntry, file: LogFile, line: int, text: str) -> bool:
        """Counts the entry, and says whether it became the example."""
        self.count += 1
        self.first = min(self.first, entry.time)
        if entry.time < self.last or (entry.time == self.last and file.name != self.file):
            return False
        self.last, self.file, self.line, self.example, self.cut = (
            entry.time,
            file.name,
            file.content.line_number(line),
            text,
            0,
        )
        return True

    def continue_example(self, text: str) -> None:
        if len(self.example) < MAX_LINE_LENGTH:
            self.example += f"\n{text}"
        else:
            self.cut += len(text) + 1

    def to_item(self) -> Item:
        return {
            "level": self.level,
            "pattern": self.pattern,
            "count": self.count,
            "first": self.first,
            "last": self.last,
            "file": self.file,
            "line": self.line,
            "example": self.example + marker(self.cut),
        }


def summarize(scan: LogScan, files: Sequence[LogFile], question: Summary) -> Answer:
    question = replace(question, level=question.level or "warning")
    groups: dict[tuple[Level | None, str], _Group] = {}
    for file in files:
        illustrated: _Group | None = None
        for number, line, entry in _accepted_lines(scan, file, question):
            if entry is None:
                if illustrated:
                    illustrated.continue_example(line.decode())
                continue
            illustrated = None
            key = entry.level, _pattern(entry)
            if key not in groups and len(groups) < MAX_GROUPS:
                groups[key] = _Group(*key, first=entry.time)
            if key not in groups:
                advice = "narrow the call with file, since or level"
                scan.warn(f"Only the first {MAX_GROUPS} patterns found were counted; {advice}", total_known=False)
            elif groups[key].add(entry, file, number, line.decode()):
                illustrated = groups[key]
    ranked = sorted(groups.values(), key=lambda group: (-group.count, -LEVELS.index(group.level), group.pattern))
    return scan.answer((group.to_item() for group in ranked[question.offset :]), question.limit, len(ranked))


def _accepted_lines(scan: LogScan, file: LogFile, question: Summary) -> Iterator[tuple[int, bytes, LogEntry | None]]:
    """Each line with its number, and the entry that it starts, if any."""
    entries, wanted = Entries(), EntryFilter(question)
    for number, line in enumerate(split(join(scan.read(file, forward(file)))), 1):
        started = entries.read(line)
        if wanted.accepts(entries.current):
            yield number, line, started
    if wanted.layout_unknown:
        scan.warn_of_layout(file)


def pattern_of(line: str) -> str:
    """The pattern of the entry that a line starts, or else the line."""
    entry = Entries().read(line.encode())
    return _pattern(entry) if entry else line


def _pattern(entry: LogEntry) -> str:
    general = " ".join(_VALUE.sub("<*>", entry.message.decode()).split())
    return f"{general[:_MAX_PATTERN_LENGTH]} {entry.status}".strip()
