"""Logs that hold one JSON object a line."""

import json
import re
from dataclasses import dataclass
from typing import Any

from wmsdiag.base.jsontext import walk
from wmsdiag.logs import levels
from wmsdiag.logs.durations import DURATION_KEY, stated_in
from wmsdiag.logs.encoding import as_utf8
from wmsdiag.logs.layouts.plain import EntryLayout, LogEntry, line_at
from wmsdiag.logs.summary.names import NAMING_KEY
from wmsdiag.logs.times import find_time

_TIME_KEYS = ("@t", "time", "timestamp", "@timestamp", "date", "datetime", "longdate", "ts")
LEVEL_KEYS = ("@l", "level", "loglevel", "log.level", "severity", "lvl")
_LOGGER_KEYS = ("logger", "category", "sourcecontext")
_MESSAGE_KEYS = ("@m", "message", "renderedmessage", "@mt", "messagetemplate", "msg")
# A place for a member in a message's template, such as `{Elapsed:0.00}`.
_HOLE = re.compile(rb"\{[@$]?(\w+)(?:[:,][^{}]*)?\}")
_TIMED_HOLE = re.compile(rb"\} ?(?:ms|s|sec|seconds|milliseconds)\b")
_EXCEPTION_KEY = re.compile("@x|exception|error|stack")


@dataclass(frozen=True)
class JsonLines(EntryLayout):
    """One JSON object a line, as NLog, Serilog and Microsoft's console logger write them."""

    def entry_at(self, data: bytes, start: int) -> LogEntry | None:
        if not data.startswith(b"{", start):
            return super().entry_at(data, start)
        values = _json_object(line_at(data, start))
        # Serilog leaves out the level Information.
        level = _text_of(values, LEVEL_KEYS) or (b"info" if "@t" in values else b"")
        return LogEntry(find_time(_text_of(values, _TIME_KEYS), self.date_order), levels.level_of(level))

    def starts_entry(self, data: bytes, start: int) -> bool:
        return data.startswith(b"{", start) or super().starts_entry(data, start)

    def message(self, text: bytes, entry: LogEntry) -> bytes:
        values = _json_object(text.partition(b"\n")[0])
        logger = _text_of(values, _LOGGER_KEYS)
        message = _with_duration(_text_of(values, _MESSAGE_KEYS), values)
        exception = _flat([value for key, value in values.items() if _EXCEPTION_KEY.search(key)]).encode(
            errors="replace"
        )
        if not (message or exception):
            # Under keys that are not known. In their quotes, all its texts would be taken for values.
            others = [value for key, value in values.items() if key not in (*_TIME_KEYS, *LEVEL_KEYS)]
            return _flat(others).replace("\n", " ").encode(errors="replace") or super().message(text, entry)
        return b"%s\n%s" % (b" - ".join(filter(None, [logger, message])), exception)


def _with_duration(message: bytes, values: dict[str, Any]) -> bytes:
    """Writes a duration that is only in a member into the message, with the members that say what was run."""
    members = {}
    for holder in (*(each for each in values.values() if isinstance(each, dict)), values):
        for key, value in holder.items():
            if isinstance(value, str | int | float):
                members[key.lower().encode(errors="replace")] = str(value).encode(errors="replace")
    timed = [key for key in members if DURATION_KEY.fullmatch(key)]
    if not message or not (timed or _TIMED_HOLE.search(message)):
        return message

    def filled(hole: re.Match[bytes]) -> bytes:
        value = members.get(hole[1].lower(), hole[0])
        return value if value[:1].isdigit() or hole[0] == value else b'"%s"' % value

    first, newline, rest = _HOLE.sub(filled, message).partition(b"\n")
    for key, value in members.items():
        if NAMING_KEY.fullmatch(key.decode()) and value not in first and not value.isdigit():
            first += b' %s="%s"' % (key, value)
    if timed and not stated_in(first):
        first += b" %s=%s" % (timed[0], members[timed[0]])
    return first + newline + rest


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        values = json.loads(as_utf8(line).rstrip(b"\r,"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else {}


def _text_of(values: dict[str, Any], keys: tuple[str, ...]) -> bytes:
    return _flat(next((values[key] for key in keys if values.get(key)), "")).encode(errors="replace")


def _flat(value: Any) -> str:
    """The texts in a value, one to a line. An exception's type is joined to its message, as .NET prints them."""
    # `walk` gives the last text first.
    texts = "\n".join(reversed([each for each in walk(value) if isinstance(each, str)]))
    return re.sub(r"(?m)^([\w.]+Exception)\n(?=\S)", r"\1: ", texts)
