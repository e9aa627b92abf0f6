"""Made-up logs that show how a summary groups entries and finds trends. They are no part of the demo's story."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice, product

_DAY = datetime(2026, 8, 20)
_EXCEPTIONS = """\
ERROR Import failed
System.AggregateException: One or more errors occurred ---> Erp.ImportException: Row 7 is bad
 ---> System.FormatException: Not a date   at System.DateTime.Parse(String s)
 ---> System.OverflowException: Too large
   at Erp.Rows2.Read(Int32 status 5)
   at Erp.Importer.Run()
ERROR Save failed
Db.SaveException: See the inner exception
 ---> Db.SqlException (2627): Duplicate key
ERROR Save failed
Db.SaveException: See the inner exception
 ---> Db.SqlException (1205): Duplicate key
ERROR Sync failed
Erp.SyncException: Gave up
 ---> Erp.SyncException: Tried again
 ---> Erp.SyncException: The queue is full
 ---> Erp.SyncException: First try
ERROR Sync failed
Erp.SyncException: Gave up
 ---> Erp.SyncException: Tried again
 ---> Erp.SyncException: The queue is full
 ---> Erp.SyncException: Second try
ERROR Sync failed
Erp.SyncException: Gave up
 ---> Erp.SyncException: Tried again
 ---> Erp.SyncException: The queue is locked
ERROR Unhandled Rf.LostException: Terminal 7 is gone
   at Rf.Link1.Send()
ERROR Unhandled Rf.LostException: Terminal 8 is gone
   at Rf.Link2.Send()
ERROR The printer said:
  Out of paper
ERROR The host said:
  <Fault>Busy</Fault>
ERROR The job threw:
Jobs.StoppedException: Cancelled
fail: Rf.Gateway[13]
      => ConnectionId:7
      No terminal answers
      within the time allowed
WARN Wms.Plc1 - No answer
WARN Wms.Plc2 - No answer
WARN Erp - "The order is on hold"
WARN The ERP responded 503
WARN The ERP responded 404
WARN The ERP returned 250 rows
ERROR 42
"""
# What happens in the two hours before a change, and in the hour after it.
_RATES = {
    "Up by half": (40, 30),
    "Up by under half": (60, 44),
    "Down by a third": (66, 22),
    "Few and up": (2, 4),
    "Too few to rise": (2, 3),
    "Few and down": (10, 1),
    "Too few to fall": (9, 1),
}


def cause_samples() -> dict[str, str]:
    return {
        "demo:causes": _text(_causes()),
        "demo:exceptions": _text(_stamped(_EXCEPTIONS.splitlines())),
        "demo:payload": _text(_stamped(_payload())),
        "demo:values": _text(_values()),
        "demo:rates": _text(_rates()),
    }


def rotated_logs() -> dict[str, str]:
    """A log that has nothing from 07:00 to 10:00, with two copies that overlap, beside an older and a newer log."""
    return {
        "app.log": _log(10, 12, {"Even": 16, "Doubled": 30, "Thinner": 6, "Rare": 1}),
        "app.log.1": _log(6, 7, {"Even": 4, "Doubled": 2, "Thinner": 10, "Rare": 9}),
        "archive/app.2026-08-20.log": _log(5, 6.5, {"Even": 8, "Doubled": 4, "Thinner": 8, "Rare": 9}),
        "erp.log": _log(0, 12, {"Slow": 12}),
        "jobs.log": _log(4, 11, {"Late": 21}),
        "rf.log": _log(10.5, 11.5, {"Lost": 2}),
    }


def _causes() -> Iterator[str]:
    for index, user in enumerate(("ana", "luis", "marta", "jordi", "claire", "hugo")):
        at = f"2026-08-20 09:0{index}:00,000 [7]"
        yield f"{at} WARN Login failed for user {user}"
        yield f"{at} WARN Badge of {user} is worn"
        yield f"{at} WARN Session user={user} host={user[::-1]} expired"
        yield f"{at} WARN Conveyor stopped, reason: {('jam', 'heat', 'door', 'sensor', 'button', 'air')[index]}"
        yield f"{at} WARN Wave was {('cancelled', 'released', 'split', 'paused', 'closed', 'merged')[index]}"
        if index < 4:
            yield f"{at} WARN Zone {('north', 'south', 'east', 'west')[index]} is slow"
        yield f"{at} ERROR Print failed with 0x8007000{5 + index % 2} after {index} tries"
        yield f"{at} ERROR Job {index} failed\nSystem.AggregateException: Failed ---> Db.LockException: Row {index}"
        yield "   at System.Threading.Tasks.Task.Wait()"
        yield f"   at Jobs.{('Purge', 'Count')[index % 2]}.<Run>d__{index}.Go()"


def _payload() -> Iterator[str]:
    """An entry whose exception follows 9 KB of XML, and one whose first line is long."""
    yield "ERROR The order was refused"
    yield from (f"  <Line Number='{number}' Note='{'n' * 420}' />" for number in range(20))
    yield "Erp.RefusedException: Unknown customer"
    yield "   at Erp.Orders.Accept()"
    yield f"WARN Unknown products {' '.join(_words(120))}"


def _values() -> Iterator[str]:
    """Each message with as many words in one place as it takes to show a value there, or with one too few."""
    counts = {
        "Dock {} jams": 5,
        "Gate {} jams": 4,
        "Bad label: {}": 20,
        "Bad weight: {}": 19,
        "{} hangs": 20,
        "Halt, reason={}": 20,
        "Stop, reason={}": 19,
        "Lost host {}": 2,
        "Lost zone={}": 2,
        "Bad password for {} from here": 2,
        "Bad password for {} in there": 2,
        "Wms.{} - Down": 20,
        "Slow GET {}": 5,
        "Tote {} took lane one": 5,
        "Tote bab took lane {}": 5,
        "Cart {} took aisle two": 5,
    }
    for message, count in counts.items():
        yield from (f"2026-08-20 09:00 WARN {message.format(word)}" for word in _words(count))
    for hour, names in ((9, ("Ahmed", "Mohamed")), (10, ("Ahmed", "Irving", "Zoe"))):
        yield from (f"2026-08-20 {hour:02}:00 ERROR No badge for user {name}" for name in names)
    yield from (f"2026-08-20 10:00 ERROR No stock of {product}" for product in ("P-1", "tape"))


def _rates() -> Iterator[str]:
    before = _spread(8, 10, {message: counts[0] for message, counts in _RATES.items()})
    after = _spread(10, 11, {message: counts[1] for message, counts in _RATES.items()})
    yield "2026-08-20 08:00:00 INFO Started"
    yield from before
    yield "2026-08-20 10:00:00 ERROR Stopped for the upgrade"
    yield from after
    yield "2026-08-20 11:00:00 INFO Still running"


def _log(first_hour: float, last_hour: float, counts: dict[str, int]) -> str:
    first, last = (_DAY + timedelta(hours=hour) for hour in (first_hour, last_hour))
    return _text([f"{first} INFO Opened", *_spread(first_hour, last_hour, counts), f"{last} INFO Closed"])


def _spread(first_hour: float, last_hour: float, counts: dict[str, int]) -> list[str]:
    """So many warnings with each message, evenly between two hours."""
    lines = []
    for message, count in counts.items():
        for index in range(count):
            hour = first_hour + (last_hour - first_hour) * (index + 0.5) / count
            lines.append(f"{_DAY + timedelta(seconds=round(hour * 3600))} WARN {message}")
    return sorted(lines)


def _stamped(lines: Iterable[str]) -> Iterator[str]:
    """Puts a time before each line that starts with a level."""
    for second, line in enumerate(lines):
        if line.startswith(("ERROR", "WARN", "fail:")):
            yield f"{_DAY + timedelta(hours=9, seconds=second)} {line}"
        else:
            yield line


def _words(count: int) -> list[str]:
    """Words that mean nothing: bab, bak, bam."""
    return ["".join(letters) for letters in islice(product("bgkmvz", "aeiou", "bkmvz"), count)]


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
