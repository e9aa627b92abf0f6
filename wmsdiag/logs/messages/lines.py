"""Writes an ERP message as entries of a log, and reads such an entry back.

An entry is one line, in parts between bars: a time and a level, the file, the type, and then each field by its name.

    2026-08-24 09:15:02 INFO | out/SOC0120260824091502000.xml | SOC ShippingOrderStatusChange | SorCode=SO-1 | Status=…

Its level is a warning if the file is damaged. The type is then followed by a colon and by what is wrong.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple, Self

from wmsdiag.logs.layouts.plain import LogEntry, Timeless
from wmsdiag.logs.messages.names import MessageName
from wmsdiag.logs.messages.records import Contents, Field, Record

_BAR = " | "
# Ends the record's own code and status.
_DOUBLE_BAR = " || "
# A longer record goes on in further entries, so that no result has to cut one.
_MAX_LENGTH = 1800
_CONTINUED = " (continued)"
_LINE = re.compile(
    r"(?P<start>(?:[\d:+. -]+ )?(?:INFO|WARN)) \| (?P<file>[^|\n]+) \| (?P<heading>[A-Z]{3}[^|\n]*?)"
    r"(?: \| (?P<keys>[^\n]*?) \|\|)?(?: \| |(?<=\|\|) |$)(?P<rest>[^\n]*)"
)
_FIELD = re.compile(r"(?<=\| )([^\s=|]+)=([^|\n]*?)(?= \||$)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class MessageLine(NamedTuple):
    """One entry of a log of messages."""

    file: str
    # Such as `SOC ShippingOrderStatusChange`.
    type: str
    problem: str | None
    # The record's own code and its status.
    code: str | None
    status: str | None
    # With those two.
    fields: list[Field]

    @classmethod
    def parse(cls, line: str) -> Self | None:
        """Returns None for a line that is no such entry, or has lost its start."""
        found = _LINE.match(line)
        if found is None:
            return None
        kind, _, problem = found["heading"].removesuffix(_CONTINUED).partition(": ")
        fields = [Field(*each) for each in _FIELD.findall(line, found.end("heading"))]
        key_count = found["keys"].count(_BAR) + 1 if found["keys"] else 0
        code, status, *_ = [*(field.value for field in fields[:key_count]), None, None]
        return cls(found["file"], kind, problem or None, code, status, fields)


@dataclass(frozen=True)
class MessageLayout(Timeless):
    """The layout of a log of messages."""

    @property
    def trouble(self) -> bytes:
        return rb"WARN \| "

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        """Returns the type with the status or the problem, which is what a summary groups messages by."""
        line = MessageLine.parse(text.decode(errors="replace").rstrip("\n"))
        if line is None:
            return text
        status = line.status and f"Status={line.status}"
        return " ".join(filter(None, [line.type, status, line.problem])).encode()


def written(file: str, name: MessageName, contents: Contents) -> bytes:
    """Returns the entries for one message. There is one even if nothing in it could be read."""
    level = "WARN" if contents.problem else "INFO"
    time = name.time or _update_date(contents)
    start = f"{time.isoformat(' ', 'seconds')} {level}" if time else level
    lines: list[str] = []
    for record in contents.records or [Record("", [])]:
        heading = f"{name.type} {record.element}".rstrip()
        if contents.problem:
            heading += f": {contents.problem}"
        lines += _entries(_BAR.join([start, in_a_line(file), heading]), record)
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def in_a_line(text: str) -> str:
    """Returns a value or a file's name as an entry has it, with no line break and no bar."""
    if not text.isprintable():
        text = " ".join(_CONTROLS.sub(" ", text).split())
    return text.strip().replace("|", "¦")


def with_values_changed(text: str, change: Callable[[str, Field], str]) -> str:
    """Gives each field of the messages in a text the value `change(type, field)`. Other lines stay as they are."""
    if "INFO | " not in text and "WARN | " not in text:
        return text

    def changed(kind: str, labelled: dict[int, str], field: re.Match[str]) -> str:
        value = change(kind, Field(field[1], field[2]))
        if value == field[2] and field.start() in labelled:
            value = change(kind, Field(labelled[field.start()], value))
        return f"{field[1]}={value}"

    lines = text.split("\n")
    for number, line in enumerate(lines):
        if found := _LINE.match(line):
            kind = found["heading"].removesuffix(_CONTINUED).partition(": ")[0]
            lines[number] = _FIELD.sub(partial(changed, kind, _labelled_paths(line)), line)
    return "\n".join(lines)


def _labelled_paths(line: str) -> dict[int, str]:
    """Returns, by where each `Value` of an entry starts, the path that the `Name` or `Key` beside it gives it."""
    fields = list(_FIELD.finditer(line))
    paths = {}
    used = set()
    for place, field in enumerate(fields):
        for other in fields[max(place - 1, 0) : place + 2]:
            if other.start() not in used and _is_label(other[1], field[1]):
                paths[field.start()] = field[1][: -len("Value")] + other[2]
                used.add(other.start())
                break
    return paths


def _is_label(path: str, value_path: str) -> bool:
    above, is_value, rest = value_path.lower().rpartition("value")
    return bool(is_value) and not rest and path.lower() in (f"{above}name", f"{above}key")


def _entries(start: str, record: Record) -> Iterator[str]:
    parts = [f"{_BAR}{field.path}={in_a_line(field.value)}" for field in record.fields]
    keys = "".join(parts[: record.key_count])
    taken: list[str] = []
    length = 0
    mark = ""
    for place, part in enumerate(parts[record.key_count :], record.key_count):
        is_full = taken and len(start) + len(keys) + length + len(part) > _MAX_LENGTH
        if is_full and not _is_label(record.fields[place - 1].path, record.fields[place].path):
            yield _entry(start + mark, keys, taken)
            taken = []
            length = 0
            mark = _CONTINUED
        taken.append(part)
        length += len(part)
    yield _entry(start + mark, keys, taken)


def _entry(start: str, keys: str, parts: list[str]) -> str:
    rest = "".join(parts)
    if not keys:
        return start + rest
    return (start + keys + _DOUBLE_BAR + rest.removeprefix(_BAR)).rstrip()


def _update_date(contents: Contents) -> datetime | None:
    """Returns the time that a message states, for one whose name has none."""
    for record in contents.records:
        for field in record.fields:
            if field.path == "UpdateDate":
                with suppress(ValueError):
                    return datetime.fromisoformat(field.value.strip())
    return None
