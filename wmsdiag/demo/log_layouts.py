"""Small, made-up logs in the layouts that the demo tenant's own files do not have. They are no part of its story."""

from collections.abc import Iterator
from datetime import datetime, timedelta

_TEXT = """\
2026-08-20 15:30:28.9876|13|ERROR|App|With a thread
2026-08-20 15:30:29.9876||WARN|App|With an empty thread
[2026-08-20 16:23:40,343] [7] ERROR In brackets
ERROR 2026-08-20 16:23:41 The level first
2026-08-20 16:23:42,001 - Picking - WARN - Between dashes
2026-08-20 16:23:43,001 - The level last - WARN
20.08.2026-16:23:44.430 [EROR] With dots
20/08/2026 4:24:02 PM [FATL] In the afternoon
2026/08/21 12:05 AM W3SVC ERROR After midnight
20260821 09.15.02 |E| A letter
21-Aug-2026 09:15:03 (12) Warning: With the month's name
Fri Aug 21 09:15:04 2026 level=error As C writes it
2026-02-30 09:15:05 ERROR On no such day
2026-08-21 09:15:06 INFO No ERROR here
"""
_JSON = r"""{"@t":"2026-08-20T09:00:00.1234567Z","@mt":"Order {Order} released","Order":"SO-1001"}
{"@t":"2026-08-20T09:00:01Z","@l":"Error","@mt":"Pick failed","@x":"System.IO.IOException: EOF\r\n   at Rf.Read()"}
{ "time": "2026-08-20 09:00:02.5000", "level": "WARN", "logger": "Erp", "message": "Exp\u00e9dition lente" }
{"time":"2026-08-20 09:00:03","level":"Fatal","exception":{"Type":"Db.DownException","Message":"No server"}}
{"time":"2026-08-20 09:00:03.5","level":"Warn","message":"A raw	tab"}
{"time":"2026-08-20 09:00:03.6","level":"Warn","event":"Other keys"}
2026-08-20 09:00:04 ERROR Written as text
{"time":"2026-08-20 09:00:05","level":"ERR
"""
_CSV = """\
time;thread;message;level
2026-08-20 09:00:00.0000;7;Started;Info
2026-08-20 09:00:01.0000;7;"Order SO-1001 failed; error; will retry";Warn
2026-08-20 09:00:02.0000;9;"Order SO-1002 failed; error; will retry";Warn
2026-08-20 09:00:03.0000;9;Error;"Export failed
System.TimeoutException: No answer
   at Erp.Exporter.Send()"
2026-08-20 09:00:05.0000;E;Import failed;Warn
System.IO.IOException: After the row
2026-08-20 09:00:06 WARN Written as text; with 2 cells
"""
_SQL_SERVER = """\
2026-08-20 09:00:00.10 Server      The error log has been reinitialized.
2026-08-20 09:00:01.10 Logon       Error: 18456, Severity: 14, State: 8.
2026-08-20 09:00:01.10 Logon       Login failed for user 'wms'. [CLIENT: 192.0.2.7]
2026-08-20 09:00:02.10 spid51      Error: 824, Severity: 20, State: 2.
2026-08-20 09:00:02.10 spid9s      2 I/O requests taking longer than 15 seconds were seen.
2026-08-20 09:00:03.10 spid52      Error: 50000, Severity: 10, State: 1.
2026-08-20 09:00:04.10 spid53      Error: 1205, Severity: 11, State: 51.
2026-08-20 09:00:05.10 Backup      Database backed up.
"""
_ORACLE = """\
2026-08-20T09:00:00.123456+02:00
Thread 1 advanced to log sequence 42
2026-08-20T09:00:01.123456+02:00
Archived Log entry 7 added
ORA-00060: Deadlock detected
Thu Aug 20 09:00:02 2026
ORA-01555 caused by SQL statement below
select 1 from dual
2026-08-20T09:00:03.123456+02:00
Checkpoint not complete
"""
_HTTPERR = """\
#Software: Microsoft HTTP API 2.0
#Fields: date time c-ip cs-method cs-uri sc-status s-siteid s-reason s-queuename
2026-08-20 09:00:00 192.0.2.7 - - - - Timer_ConnectionIdle -
2026-08-20 09:00:01 192.0.2.7 POST /api/QueryExecute?page=a 503 1 AppOffline Wms
2026-08-20 09:00:02 192.0.2.7 POST /api/QueryExecute?page=b 503 1 QueueFull Wms
2026-08-20 09:00:03 192.0.2.7 POST /api/QueryExecute - 1 Connection_Dropped Wms
"""
# With colour codes, lines that end in CR, and the NULs of a crash.
_CONSOLE = (
    "\0" * 7
    + "2026-08-20 09:00:00 \x1b[32minfo\x1b[0m: Host.Lifetime[0]\r      Started\r"
    + "2026-08-20 09:00:01 \x1b[31mfail\x1b[0m: Rf.Gateway[13]\r      Terminal 7 was lo\0\0\0\0"
    + "2026-08-20 09:05:00 crit: Host.Lifetime[0]\r      Restarted\0 after a crash\r"
)
_TIMELESS = (
    "INFO Started\nINFO Ready\nERROR Export failed\n  ERROR in the payload\nwarn: Slow\n[09:15:02 ERR] Only a clock\n"
)
_PREFIXED = "wms-app-01 Picking 2026-08-20 09:00:00 INFO Started\nwms-app-01 Picking 2026-08-20 09:00:01 ERROR Failed\n"
_OWN = "260820 090000 <NOTA> Cinta en marcha\n260820 090001 <AVISO> Cinta 2 parada\n260820 090002 <Error> Sin aire\n"
_OWN_WITH_MESSAGE = """\
PLC 03/04/2026 09:00:00 ATENCIÓN Cinta 2 parada (turno 1)
PLC 03/04/2026 09:00:01 NOTA Cinta en marcha (turno 1)
2026-04-03 09:00:02 ERROR Sin aire
"""
_DOUBTFUL = """\
2026-08-20 09:00:00.1|Error|INFO|A logger named Error
2026-08-20 09:00:01 [E] WARN  Plc - A thread named E
2026-08-20 09:00:02.1|ERROR|INFO|A logger named INFO
2026-08-20 09:00:03 Error INFO|A message that starts with INFO
2026-08-20 09:00:04 [ERR] INFO  Plc - A message that quotes another
2026-08-20 9:05 WARN No seconds
2026-08-20 12:30:15 PM WARN After noon
20261120 09:00:05 WARN In November
1 dic 2026 09:00:06 WARN In December
20/08 09:00:07 No year
09:00:08 is a clock in a message
"""
_MIXED = "2026-08-20 09:00:00 INFO Converted to the new layout\n"


def _night() -> Iterator[str]:
    """Six hours of a busy log, in which the clock goes back from 03:00 to 02:00."""
    for index in range(720):
        at = datetime(2025, 10, 26) + timedelta(seconds=30 * index, hours=-1 if index >= 360 else 0)
        yield f"{at},000 [7] INFO  Telegram {index} answered"
        if index % 20 == 0:
            yield f"{at},100 [7] WARN  Plc - Steady"
        if index % (4 if index >= 480 else 60) == 1:
            yield f"{at},200 [7] WARN  Plc - Rising"
        if index % (60 if index >= 480 else 8) == 2:
            yield f"{at},300 [7] WARN  Plc - Falling"
        if index == 500:
            yield f"{at},400 [7] ERROR Plc - Memory dump"
            yield from (f"   {row:04}{' 00 FF' * 30}" for row in range(400))


def layout_samples() -> dict[str, str]:
    return {
        "demo:layouts": _TEXT,
        "demo:json": _JSON,
        "demo:csv": _CSV,
        "demo:sql-server": _SQL_SERVER,
        "demo:oracle": _ORACLE,
        "demo:httperr": _HTTPERR,
        "demo:console": _CONSOLE,
        "demo:timeless": _TIMELESS,
        "demo:prefixed": _PREFIXED,
        "demo:own-layout": _OWN,
        "demo:own-message": _OWN_WITH_MESSAGE,
        "demo:doubtful": _DOUBTFUL,
        "demo:ambiguous-dates": "03/04/2026 09:00:00 ERROR Export failed\n",
        "demo:month-first": "03/04/2026 09:00:00 ERROR Export failed\n03/13/2026 09:00:00 INFO Fine\n",
        "demo:mixed-layouts": _MIXED + "".join(f"Event {number} of the new kind\n" for number in range(20)),
        "demo:hidden-error": _MIXED + "@1787216400 ERROR Export failed\n",
        "demo:night": "".join(f"{line}\n" for line in _night()),
    }
