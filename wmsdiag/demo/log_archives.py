"""Made-up zip archives of small logs, each a case at the edge of what is understood. They are no part of the story."""

import codecs
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from wmsdiag.demo.log_causes import rotated_logs

_INFO = "2026-08-20 09:00:00 INFO Started\n"
_WARNING = "2026-08-20 09:00:01 WARN Slow\n"
_JSON = '{"time":"2026-08-20 09:00:02","level":"Error","message":"Down"}\n'


class Archive(NamedTuple):
    """When an archive was last written (UTC), and its files. A text is in UTF-8."""

    modified: datetime
    files: dict[str, str] | dict[str, bytes]


def archives() -> dict[str, Archive]:
    noon = datetime(2026, 8, 20, 12)
    return {
        "demo:rotated.zip": Archive(noon, rotated_logs()),
        "demo:dates.zip": Archive(datetime(2026, 4, 4, 13, 30), _dates()),
        "demo:mixed.zip": Archive(noon, _mixed()),
        "demo:hiding.zip": Archive(noon, _hiding()),
        "demo:encodings.zip": Archive(noon, _encodings()),
    }


def _dates() -> dict[str, str]:
    """Files that settle the order of day and month, each in its own way, and some that do not."""
    days = {
        "above-12.log": ("01/02/2026", "13/02/2026"),
        "app-2026-06-05.log": ("05/06/2026",),
        "app-20260506.log": ("05/06/2026",),
        "dotted.log": ("01.02.2026",),
        "equal.log": ("05/05/2026",),
        "stated.log": ("01/02/2026",),
        "twelfth.log": ("01/12/2026",),
        "written-3-april.log": ("04/03/2026",),
        "written-later.log": ("02/04/2026",),
    }
    files = {name: "".join(f"{day} 09:00:00 ERROR Down\n" for day in own) for name, own in days.items()}
    files["in-message.log"] = "01/02/2026 09:00:00 ERROR Due on 01/13/2026 10:00\n"
    return files


def _mixed() -> dict[str, str]:
    """Files with lines of two layouts. The name says which one the file is read in."""
    sql_server = "2026-08-20 09:00:03.10 spid51      Login failed\n"
    prefixed = "wms-01 Rf 2026-08-20 09:00:04 ERROR Lost\n"
    row = "7,Error,2026-08-20 09:00:05,Jammed\n"
    return {
        "csv.log": row * 2 + _INFO,
        "json.log": _INFO * 2 + _JSON,
        "oracle.log": _INFO + "2026-08-20 09:00:06\nORA-00060: Deadlock\n" * 2,
        "plain-with-csv.log": _INFO * 2 + row,
        "plain-with-json.log": _INFO * 3 + _JSON,
        "plain-with-oracle.log": _INFO + "2026-08-20 09:00:06\nORA-00060: Deadlock\n",
        "plain-with-prefixed.log": _INFO + prefixed,
        "plain-with-sql-server.log": _INFO + sql_server,
        "plain-with-two-lines.log": "2026-08-20 09:00:07\nINFO Started\n",
        "sql-server.log": _INFO + sql_server * 2,
    }


def _hiding() -> dict[str, str]:
    """Entries that may hide others, and under `clear` their like that do not."""
    events = [f"Event {number}\n" for number in range(26)]
    return {
        "clear/few-lines.log": _WARNING + "".join(events[:18]),
        "clear/header.log": f"[Header]\n{''.join(events[:20])}{_WARNING}",
        "clear/mention.log": _WARNING + "The PLC said ERROR\nRetry at 10:00\n",
        "clear/payload.log": "\n" + _WARNING + "".join(events) + "<Line />\n" * 3,
        "clock.log": _WARNING + "at 09:00 ERROR Down\n",
        "joined.log": "2026-08-20 09:00:00 INFO Sta2026-08-20 09:00:01 ERROR Down\n",
        "json.log": _WARNING * 3 + _JSON,
        "lines.log": _WARNING + "".join(events[:19]),
        "unhandled.log": _INFO + "Unhandled exception. Out of memory\n",
    }


def _encodings() -> dict[str, bytes]:
    text = "2026-08-20 09:00:00 INFO Début\n2026-08-20 09:00:01 WARN Arrêt\n"
    return {
        "be-mark.log": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "be-nuls.log": bytes(6) + text.encode("utf-16-be"),
        "controls.log": f"WARN Arrêt \x01\x04\x05{'.' * 86}\n".encode(),
        "cr.log": "INFO Début\rWARN Arrêt".encode("cp1252"),
        "decomposed.log": text.replace("ê", "e\u0302").encode(),
        "dump.bin": bytes(range(32)),
        "empty.log": b"",
        "le-cr-nuls.log": bytes(4100) + text.replace("\n", "\r").encode("utf-16-le"),
        "nuls.log": f"{_INFO}\0\0\0\0{_WARNING[:-1]}\0\0\0 Arrêt\0\0\0\0\n".encode(),
    }


def long_samples() -> dict[str, bytes]:
    """Files that are read in several blocks."""
    return {
        "demo:errorlog": codecs.BOM_UTF16_LE + "".join(_errorlog()).encode("utf-16-le"),
        "demo:iis": "".join(_iis()).encode(),
        "demo:months": "".join(_months()).encode(),
    }


def _errorlog() -> Iterator[str]:
    """SQL Server's, in which every error takes two lines."""
    for minute in range(60):
        start = f"2026-08-20 09:{minute:02}:00.10 Logon       "
        yield f"{start}Error: 18456, Severity: 14, State: 8.\r\n{start}Login failed for user 'wms'.\r\n"


def _iis() -> Iterator[str]:
    """The columns change within the first 8 KB, and the rows that follow rely on that."""
    yield "#Fields: date time cs-method cs-uri-stem cs-uri-query sc-status\r\n"
    for minute in range(120):
        at = datetime(2026, 8, 20, 9) + timedelta(minutes=minute)
        status = 500 if minute % 10 == 9 else 200
        request = f"GET /api/stock filter={'x' * 30}"
        if minute == 70:
            yield "#Date: 2026-08-20 10:10:00\r\n#Fields: time sc-status cs-method cs-uri-stem cs-uri-query\r\n"
        yield f"{at} {request} {status}\r\n" if minute < 70 else f"{at:%H:%M:%S} {status} {request}\r\n"


def _months() -> Iterator[str]:
    """Month first, which only its middle shows. A banner fills its first 4 KB, and its clock starts unset."""
    yield from (f"  {'*' * 200}\n" for _ in range(21))
    yield "01/01/2000 12:00:00 AM INFO The clock is not set\n"
    for index in range(120):
        at = datetime(2026, 1, 8) + timedelta(hours=6 * index)
        yield f"{at:%m/%d/%Y %I:%M:%S} {'AM' if at.hour < 12 else 'PM'} WARN Shift {index} is short\n"
        if index == 60:
            yield "23-Jan-2026 01:00:00 A line of another program\n"
