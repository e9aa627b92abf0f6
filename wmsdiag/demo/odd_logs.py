"""The demo tenant's awkward log files: other encodings, long lines and damage. They are no part of its story."""

import codecs
import gzip
from collections.abc import Iterator
from datetime import UTC, timedelta

from wmsdiag.demo.log_archives import Archive, archives, long_samples
from wmsdiag.demo.log_causes import cause_samples
from wmsdiag.demo.log_layouts import layout_samples
from wmsdiag.demo.model import NOW
from wmsdiag.logs.files import SkippedPath
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder

_CONVEYOR = """\
2026-08-21 07:00:00.0000|TRACE|Plc|Telegram \x02LIFE\x03 received
2026-08-21 07:00:01.0000|DEBUG|Plc|Cinta nº 2 en marcha
2026-08-21 07:59:59.9999|INFO|Plc|Último bulto del turno
2026-08-21 08:00:00.0000|WARN|Plc|Fotocélula 'entrada norte' tapada 12 s
2026-08-21 08:00:00.5000|INFO|Plc|Fotocélula libre
2026-08-21 08:00:59.2500|WARN|Plc|Fotocélula 'salida' tapada 7.5 s
2026-08-21 08:01:00.0000|INFO|Plc|Fotocélula libre
2026-08-21 23:59:59.5000|FATAL|Plc|Parada de emergencia
System.IO.IOException: El autómata cerró la conexión
2026-08-22 00:00:00.0000|INFO|Plc|Rearme
"""
_SCALE = """\
2026-08-21 08:00:30.000 +02:00 [INF] Waage bereit
2026-08-21 08:02:00.000 +02:00 [INF] Größe geprüft
"""
_TERMINALS = """\
2026-08-20 06:00:00,100 [4] INFO  Rf - Terminal RF-03 connected
2026-08-20 06:00:05,200 [4] INFO  Rf - Terminal RF-07 connected
"""
# The site was restarted with other columns.
_WEB = """\
#Software: Microsoft Internet Information Services 10.0
#Date: 2026-08-19 05:00:00
#Fields: date time cs-method cs-uri-stem sc-status
2026-08-19 05:00:01 GET /SmartUI/ 200
2026-08-19 05:00:02 GET /favicon.ico 404
2026-08-19 05:00:03 GET /SmartUI/login 302
#Date: 2026-08-19 09:30:00
#Fields: time sc-status cs-method cs-uri-stem
09:30:01 503 GET /SmartUI/
09:30:02 101 GET /SmartUI/events
09:30:03 200 GET /SmartUI/
"""
_INSTALLER = """\
=== Setup started: 18/08/2026 22:00:03 ===
Step 1: Copying files
Step 2: The service did not start (error 1920)
=== Setup ended: 18/08/2026 22:01:10 ===
"""
# Summer time ends, and a crash leaves NULs.
_CLOCK_CHANGE = """\
2025-10-26 02:59:00.1234567|ERROR|Jobs|Job 1 timed out
   at Jobs.Run()

2025-10-26 02:59:00.1234567|ERROR|Jobs|Job 2 timed out
   at Jobs.Run()
2025-10-26 02:01:00.0000000|ERROR|Jobs|Job 3 timed out
   at Jobs.Run()
\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0
2025-10-26 02:02:00.0000000 Service restarted
#1 Jobs.Main()
2025-10-26 02:03:00.0000000|INFO|Jobs|Job 4 started
"""


def older_files() -> tuple[MemoryFile, ...]:
    return (
        _file("Conveyor/gateway.log", 2, codecs.BOM_UTF16_LE + _written(_CONVEYOR, "utf-16-le")),
        _file("Scales/scale.log", 3, _written(_SCALE, "utf-16-be")),
        _file("RF/gateway.log", 4, _written(_TERMINALS.rstrip(), "utf-8-sig")),
        _file("Printing/labels.log", 4, _labels()),
        # IIS reserves space with NULs.
        _file("IIS/W3SVC1/u_ex260819.log", 5, _written(_WEB) + bytes(64)),
    )


def troubled_folder(name: str | None) -> MemoryFolder | None:
    """What a question about the file `name` finds, if that names a trouble.

    These files are not listed, as they would put a warning or their bulk into every answer.
    """
    if name is None or not name.startswith("demo:"):
        return None
    content = MemoryContent(_written(_TERMINALS))
    skipped: list[SkippedPath] = []
    failure = None
    match name:
        case "demo:offline":
            return MemoryFolder("", failure="The network path was not found")
        case "demo:dropped":
            failure = "The network name is no longer available"
        case "demo:denied":
            skipped = [SkippedPath(f"Site{number:02}", "Access is denied") for number in range(1, 13)]
        case "demo:link":
            skipped = [SkippedPath("Current", None)]
        case "demo:locked":
            content.failure = "The file is being used by another process"
        case "demo:damaged":
            content.data = gzip.compress(content.data, compresslevel=0, mtime=0)[:-4]
        case "demo:unknown-layout":
            content.data = _written(_INSTALLER)
        case "demo:clock-change":
            content.data = _written(_CLOCK_CHANGE)
        case "demo:wide-lines":
            content.data = _written(_telegrams())
        case "demo:long-line":
            content.data = codecs.BOM_UTF16_LE + _written(_message_dump(), "utf-16-le")
        case "demo:binary":
            content.data = b"MDMP" + bytes(range(32)) * 4
        case "demo:empty":
            return MemoryFolder("")
        case _ if name in (samples := layout_samples() | cause_samples()):
            content.data = _written(samples[name])
        case _ if name in (long := long_samples()):
            content.data = long[name]
        case _ if (archive := name.partition("/")[0]) in archives():
            return MemoryFolder("", list(_members(archive, archives()[archive])))
        case _:
            return None
    file = MemoryFile(name, len(content.data), NOW.replace(tzinfo=UTC), content)
    return MemoryFolder("", [file, *skipped], failure)


def _members(name: str, archive: Archive) -> Iterator[MemoryFile]:
    for member, content in archive.files.items():
        data = _written(content) if isinstance(content, str) else content
        yield MemoryFile(f"{name}/{member}", len(data), archive.modified.replace(tzinfo=UTC), MemoryContent(data))


def _file(name: str, days_old: int, data: bytes) -> MemoryFile:
    modified = NOW.replace(tzinfo=UTC) - timedelta(days=days_old)
    return MemoryFile(name, len(data), modified, MemoryContent(data))


def _written(text: str, codec: str = "utf-8") -> bytes:
    return text.replace("\n", "\r\n").encode(codec)


def _labels() -> bytes:
    """A print service that logs a whole label on one line, and went from cp1252 to UTF-8 in an upgrade."""
    fields = "".join(f"^FO20,{row * 30}^FDLigne {row:03}^FS" for row in range(1, 181))
    trace = "".join(f"   à Mecalux.Demo.Printing.Spooler.Retry(Int32 attempt) ligne {row}\n" for row in range(1, 36))
    before = (
        "2026-08-20 09:00:00,000 [7] INFO  Printing - Étiquette imprimée, coût 0,02 €\n"
        f"2026-08-20 09:05:00,000 [7] DEBUG Printing - ^XA{fields}^XZ\n"
        "2026-08-20 09:05:01,000 [7] WARN  Printing - Ruban épuisé sur PRN-02\n"
        f"2026-08-20 09:05:02,000 [7] DEBUG Printing - Abandon\n{trace}"
    )
    after = "2026-08-20 11:00:00,000 [9] INFO  Printing - Étiquette imprimée après la mise à jour\n"
    return _written(before, "cp1252") + _written(after)


def _telegrams() -> str:
    """Lines of 1,988 to 2,001 characters, each with its result near its end."""
    starts = (f"2026-08-23 03:00:{second:02}.0000|TRACE|Plc|Buffer " for second in range(14))
    return "".join(f"{start:0<{1900 + index}} result={index:02} {'F' * 77}\n" for index, start in enumerate(starts))


def _message_dump() -> str:
    """A trace that ends in the middle of a message of over half a megabyte, all on one line."""
    items = "".join(f'<Item Code="P-{number:05}" Unit="UN" />' for number in range(1, 8001))
    return (
        "2026-08-23 02:00:00.0000|INFO|Importer|Import started\n"
        "2026-08-23 02:00:01.0000|WARN|Importer|The message is large\n"
        "2026-08-23 02:00:09.0000|ERROR|Importer|The message was rejected\n"
        "System.Xml.XmlException: Unexpected end of file\n"
        f"<Items>{items}<Ite"
    )
