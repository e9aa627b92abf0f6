"""How logging libraries write an entry.

A layout is a function of an entry, the time to show and a date form, which returns the entry's lines.
"""

import csv
import io
import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.simulator.logs.entries import LEVELS

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_RULE = "-" * 40

ISO = "{t:%Y-%m-%d %H:%M:%S}"
_AMERICAN = "{t.month}/{t.day}/{t:%Y} {hour12}:{t:%M:%S} {half}"
_EUROPEAN = "{t:%d/%m/%Y %H:%M:%S}"
_SPANISH = "{t:%d/%m/%Y} {t.hour}:{t:%M:%S}"
_GERMAN = "{t:%d.%m.%Y %H:%M:%S}"
# What .NET writes for a date in the server's culture.
_CULTURES = (_AMERICAN, _EUROPEAN, _SPANISH, _GERMAN)
_ANY_FORM = (
    ISO,
    ISO,
    ISO,
    *_CULTURES,
    "{t:%Y/%m/%d %H:%M:%S}",
    "{t:%d} {month} {t:%Y %H:%M:%S}",
    "{t:%d/%m/%y %H:%M:%S}",
    "{t:%d.%m.%y %H:%M:%S}",
    "{t:%m/%d/%y %H:%M:%S}",
    "{t:%y-%m-%d %H:%M:%S}",
    "{t:%d}-{month}-{t:%y %H:%M:%S}",
)


@dataclass(frozen=True)
class Layout:
    """One way to write a log."""

    lines: Callable
    date_forms: tuple[str, ...] = (ISO,)
    header: tuple[str, ...] = ()
    extension: str = "log"
    # Whether its times are in UTC, whatever the zone of the server.
    writes_utc: bool = False
    # Whether a reader can tell the zone: from an offset, from a Z, or because the format has only one.
    tells_zone: bool = False
    # Whether it writes milliseconds.
    has_fraction: bool = True


def _stamp(time, form):
    half = "AM" if time.hour < 12 else "PM"
    return form.format(t=time, month=_MONTHS[time.month - 1], hour12=time.hour % 12 or 12, half=half)


def _precise_stamp(time, form, separator):
    clock, blank, half = _stamp(time, form).rpartition(" ")
    fraction = f"{separator}{time.microsecond // 1000:03}"
    if half in ("AM", "PM"):
        return f"{clock}{fraction} {half}"
    return f"{clock}{blank}{half}{fraction}"


def _round_trip(time):
    return f"{time:%Y-%m-%dT%H:%M:%S.%f}0Z"


def _level(entry, words):
    return words.split()[LEVELS.index(entry.level)]


def _csv_lines(cells, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(cells)
    return text.getvalue().splitlines()


def _log4net(entry, time, form):
    level = _level(entry, "DEBUG INFO WARN ERROR FATAL")
    thread = 4 + time.second % 30
    return [f"{_precise_stamp(time, form, ',')} [{thread}] {level:<5} {entry.logger} - {entry.text}", *entry.trace]


def _nlog(entry, time, form):
    level = _level(entry, "DEBUG INFO WARN ERROR FATAL")
    return [f"{_precise_stamp(time, form, '.')}|{level}|{entry.logger}|{entry.text}", *entry.trace]


def _serilog(entry, time, form):
    level = _level(entry, "DBG INF WRN ERR FTL")
    offset = time.isoformat()[-6:]
    return [f"{_precise_stamp(time, form, '.')} {offset} [{level}] {entry.text}", *entry.trace]


def _iis(entry, time, form):
    path, _, query = entry.text.partition(" ")
    status = _level(entry, "200 200 404 500 500")
    stamp = _stamp(time, form)
    time_taken = entry.milliseconds or 15 + time.second
    return [f"{stamp} {entry.logger} {path} {query.replace(' ', '+') or '-'} 443 {status} 0 {time_taken}"]


def _compact_json(entry, time, form):
    event = {"@t": _round_trip(time), "@m": entry.text}
    if entry.level != "info":
        event["@l"] = _level(entry, "Debug Information Warning Error Fatal")
    if entry.trace:
        event["@x"] = "\r\n".join(entry.trace)
    event["SourceContext"] = entry.logger
    return [json.dumps(event, ensure_ascii=False, separators=(",", ":"))]


def _nlog_json(entry, time, form):
    event = {
        "time": _precise_stamp(time, form, "."),
        "level": _level(entry, "Debug Info Warn Error Fatal"),
        "logger": entry.logger,
        "message": entry.text,
    }
    if entry.trace:
        event["exception"] = "\r\n".join(entry.trace)
    return [json.dumps(event, ensure_ascii=False)]


def _csv(delimiter):
    def lines(entry, time, form):
        level = _level(entry, "Debug Info Warn Error Fatal")
        cells = [_precise_stamp(time, form, "."), level, entry.logger, entry.text, "\n".join(entry.trace)]
        return _csv_lines(cells, delimiter)

    header = delimiter.join(["time", "level", "logger", "message", "exception"])
    return Layout(lines, (ISO, _EUROPEAN, _GERMAN), (header,), "csv")


def _enterprise_library(entry, time, form):
    return [
        _RULE,
        f"Timestamp: {_stamp(time, form)}",
        f"Message: {entry.text}",
        *entry.trace,
        f"Category: {entry.logger}",
        "Priority: -1",
        "EventId: 1",
        f"Severity: {_level(entry, 'Verbose Information Warning Error Critical')}",
        "Title:",
        "Machine: WMS01",
        "ProcessId: 4120",
        _RULE,
    ]


def _trace_source(entry, time, form):
    level = _level(entry, "Verbose Information Warning Error Critical")
    return [
        f"{entry.logger} {level}: 0 : {entry.text}",
        *entry.trace,
        "    ProcessId=4120",
        f"    DateTime={_round_trip(time)}",
    ]


# The headings and the levels of an export in each language. Its last column has no heading.
_EVENT_VIEWER_WORDS = {
    "English": ("Level,Date and Time,Source,Event ID,Task Category", "Verbose Information Warning Error Critical"),
    "Spanish": (
        "Nivel,Fecha y hora,Origen,Id. del evento,Categoría de la tarea",
        "Detallado Información Advertencia Error Crítico",
    ),
    "French": (
        "Niveau,Date et heure,Source,ID de l'événement,Catégorie de la tâche",
        "Commentaires Information Avertissement Erreur Critique",
    ),
}


def _event_viewer(language, delimiter, extension, date_forms):
    headings, levels = _EVENT_VIEWER_WORDS[language]

    def lines(entry, time, form):
        description = "\n".join([entry.text, *entry.trace])
        return _csv_lines([_level(entry, levels), _stamp(time, form), entry.logger, "0", "-", description], delimiter)

    return Layout(lines, date_forms, (headings.replace(",", delimiter),), extension, has_fraction=False)


_IIS_HEADER = (
    "#Software: Microsoft Internet Information Services 10.0",
    "#Version: 1.0",
    "#Fields: date time cs-method cs-uri-stem cs-uri-query s-port sc-status sc-substatus time-taken",
)

LAYOUTS = {
    "log4net": Layout(_log4net, _ANY_FORM),
    "nlog": Layout(_nlog, _ANY_FORM),
    "serilog": Layout(_serilog, extension="txt", tells_zone=True),
    "iis": Layout(_iis, header=_IIS_HEADER, writes_utc=True, tells_zone=True, has_fraction=False),
    "compact json": Layout(_compact_json, extension="json", writes_utc=True, tells_zone=True),
    "nlog json": Layout(_nlog_json, extension="json"),
    "csv": _csv(","),
    "csv with semicolons": _csv(";"),
    "enterprise library": Layout(_enterprise_library, _CULTURES, writes_utc=True, tells_zone=True, has_fraction=False),
    "trace source": Layout(_trace_source, writes_utc=True, tells_zone=True),
    "event viewer csv": _event_viewer("English", ",", "csv", _CULTURES),
    "event viewer text": _event_viewer("English", "\t", "txt", _CULTURES),
    "event viewer in Spanish": _event_viewer("Spanish", ",", "csv", (_SPANISH,)),
    "event viewer in French": _event_viewer("French", "\t", "txt", (_EUROPEAN,)),
}
