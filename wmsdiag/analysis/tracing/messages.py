"""Puts the ERP's messages on the timeline of a trace, each as an event of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from wmsdiag.analysis.tracing.events import Rank, TimelineEvent
from wmsdiag.analysis.tracing.log_names import whole_words
from wmsdiag.analysis.tracing.sequence import WrittenTime
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.times import Time
from wmsdiag.logs.matching import Matcher
from wmsdiag.logs.messages.finding import firsts_and_lasts
from wmsdiag.logs.messages.lines import MessageLine
from wmsdiag.logs.messages.names import message_name
from wmsdiag.logs.messages.records import Field

_MAX_TEXT_LENGTH = 200
# The fields that say what a record asks for or reports. The others are found by reading its file.
_TELLING = re.compile(r"(?:^Operation|^Priority|Date|(?<!Zip)(?<!Postal)(?<!Post)Code|Qty(?!Allow)[A-Za-z]*)$")


@dataclass
class _Message:
    """The records of one file that name a traced row."""

    time: str | None
    lines: list[MessageLine] = field(default_factory=list)
    # The other files that hold the same message.
    copies: list[str] = field(default_factory=list)


def message_events(entries: Sequence[Object], names: Sequence[str]) -> list[TimelineEvent]:
    """Returns an event for each message among the entries, in their order. `names` has the traced code first."""
    matcher = Matcher(whole_words(names), regex=True)
    by_file: dict[str, _Message] = {}
    for entry in entries:
        line = MessageLine.parse(entry["text"])
        # The search has also matched the names of files and of fields.
        if line and _naming(line.fields, matcher):
            by_file.setdefault(line.file, _Message(entry["time"])).lines.append(line)
    messages = _without_copies(by_file)
    events = [_event(message, names, matcher) for message in messages]
    kinds = []
    for message in messages:
        own = _own_lines(message.lines, names) or message.lines
        kinds.append(frozenset((line.type, line.status, line.code, line.problem) for line in own))
    ends = firsts_and_lasts(kinds)
    return [event if place in ends else event._replace(rank=Rank.ENTRY) for place, event in enumerate(events)]


def _naming(fields: Sequence[Field], matcher: Matcher) -> list[Field]:
    values = "".join(f"{each.value}\n" for each in fields).encode()
    places = {values.count(b"\n", 0, start) for start in matcher.lines(values)}
    return [each for place, each in enumerate(fields) if place in places]


def _without_copies(by_file: dict[str, _Message]) -> list[_Message]:
    """Takes files with one name, prefix and suffix aside, for one message if they say the same."""
    originals: dict[tuple[str, str], _Message] = {}
    for file, message in by_file.items():
        name = message_name(file)
        said = repr([line._replace(file="") for line in message.lines])
        original = originals.setdefault((name.stem if name else file, said), message)
        if original is not message:
            original.copies.append(file)
    return list(originals.values())


def _event(message: _Message, names: Sequence[str], matcher: Matcher) -> TimelineEvent:
    own = _own_lines(message.lines, names)
    line = (own or message.lines)[0]
    # A file may take one order through several statuses. That of another order is never shown.
    statuses = dict.fromkeys(each.status for each in own if each.status)
    shown: Object = {"time": message.time, "message": line.type, "status": ", ".join(statuses) or None}
    fields: list[Field] = []
    # A long record goes on in further entries, which repeat its code.
    for code, entries in groupby(own or message.lines, _code_field):
        rest = [one for each in entries for one in each.fields[len(code) :]]
        fields += code
        fields += [one for one in rest if _TELLING.search(one.path)] if own else _naming(rest, matcher)
    shown |= {"text": _text(fields), "file": line.file}
    if message.copies:
        shown["also_in"] = message.copies
    if line.problem:
        shown["problem"] = line.problem
    rank = Rank.MESSAGE if own or line.problem else Rank.ENTRY
    time = WrittenTime(Time.parse(message.time), None, "log_timezone") if message.time else None
    return TimelineEvent(time, rank, shown)


def _code_field(line: MessageLine) -> list[Field]:
    return line.fields[:1] if line.code else []


def _own_lines(lines: Sequence[MessageLine], names: Sequence[str]) -> list[MessageLine]:
    """Returns the records whose own code is the first of the names that any of them has."""
    for name in names:
        own = [line for line in lines if line.code and line.code.casefold() == name.strip().casefold()]
        if own:
            return own
    return []


def _text(fields: Sequence[Field]) -> str:
    """Lists as many whole fields as fit. Half a value could no longer be found and masked."""
    parts: list[str] = []
    for each in fields:
        part = f"{each.path.rpartition('.')[2]}={each.value}"
        if parts and len(" | ".join([*parts, part])) > _MAX_TEXT_LENGTH:
            return " | ".join([*parts, "…"])
        parts.append(part)
    return clip(" | ".join(parts), 2 * _MAX_TEXT_LENGTH)
