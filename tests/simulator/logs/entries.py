"""What a log says: the kinds of message, and each entry with its true instant."""

from dataclasses import dataclass
from datetime import datetime

LEVELS = ("debug", "info", "warning", "error", "fatal")


@dataclass(frozen=True)
class Message:
    """One kind of message. All its entries have the same cause."""

    level: str
    logger: str
    # `{task}` becomes a code that only one entry has, and `{number}` and `{place}` become values that change.
    template: str
    # Words that are in every entry of this kind, and in no other entry.
    phrase: str
    exception: str = ""
    # The same for messages that differ only by an error code.
    family: str = ""


@dataclass(frozen=True)
class Entry:
    """One entry of a log."""

    instant: datetime
    level: str
    text: str
    logger: str = "Wms.Host"
    # The lines of an exception with its stack trace.
    trace: tuple[str, ...] = ()
    message: Message | None = None
    # The code that only this entry has.
    task: str = ""
    # True if it was written after entries that happened later.
    is_late: bool = False
    # How long the operation took, for a layout that has a column for it.
    milliseconds: int | None = None


def is_at_least(level, lowest):
    return LEVELS.index(level) >= LEVELS.index(lowest)


ROUTINE = (
    Message("info", "Wms.Scheduler", "Heartbeat {task} sent to the master node", "Heartbeat"),
    Message("info", "Wms.Picking", "Confirmed pick {task} of {number} units at {place}", "Confirmed pick"),
    Message("info", "Sga.Entradas", "Recepción {task} cerrada en el muelle {number}", "Recepción"),
    Message("debug", "Wms.Cache", "Refreshed lookup {task} in {number} ms", "Refreshed lookup"),
    # These have a level's word or a time in their text, and are neither trouble nor of that time.
    Message("info", "Wms.Import", "Batch {task} ended with 0 errors, ERROR queue is empty", "queue is empty"),
    Message("info", "Wms.Lots", "Lot of {task} is valid until 2031-01-15 00:00:00", "is valid until"),
)

TROUBLE = (
    Message(
        "error",
        "Wms.Data.UnitOfWork",
        "Commit of {task} was chosen as the deadlock victim",
        "deadlock victim",
        "System.Data.SqlClient.SqlException: Rerun the transaction.",
    ),
    Message(
        "error",
        "Wms.Waves.Planner",
        "Wave planning aborted for {task}",
        "planning aborted",
        "System.NullReferenceException: Object reference not set to an instance of an object.",
    ),
    Message(
        "error",
        "Wms.Erp.Sender",
        "Export of {task} got no reply after {number} ms",
        "got no reply",
        "System.TimeoutException: The operation has timed out.",
    ),
    Message("error", "Sga.Ubicaciones", "Ubicación {place} bloqueada para la tarea {task}", "Ubicación"),
    Message("error", "Sge.Expedition", "Étiquette refusée pour le colis {task}", "Étiquette refusée"),
    Message("error", "Wms.Stock", 'Reservation {task} exceeds stock, "available" is {number}', "exceeds stock"),
    Message("warning", "Wms.Printing", "Printer is out of labels, job {task} waits", "out of labels"),
    Message("warning", "Wms.Scales", "Weight of {task} is off by {number} g at {place}", "is off by"),
    Message("warning", "Lvs.Foerderer", "Behälter {task} steht quer; Stau bei {place}", "steht quer"),
    Message("warning", "Wms.Radio", "Terminal lost its session during {task}", "lost its session"),
    Message(
        "fatal",
        "Wms.Host",
        "Worker crashed while running {task}",
        "Worker crashed",
        "System.OutOfMemoryException: Insufficient memory to continue.",
    ),
)


def _family(logger, template, codes):
    return tuple(Message("error", logger, template.replace("CODE", code), code, family=template) for code in codes)


# The messages of a family differ only by an error code, and are different troubles.
FAMILIES = (
    _family("Wms.Plc", "PLC fault CODE while moving {task}", ("E101", "E999")),
    _family("Wms.Cranes", "Crane stopped with alarm CODE during {task}", ("AL-2040", "AL-7315")),
    _family("Wms.Carriers", "Carrier rejected {task} with error CODE", ("ERR_4012", "ERR_5530")),
    _family("Sga.Transelevador", "Fallo CODE al extraer {task}", ("F0x17", "F0x42")),
)

# What a web server logs. The logger is the method, and the level decides the status.
ROUTINE_REQUESTS = (
    Message("info", "GET", "/health/ping task={task}", "/health/ping"),
    Message("info", "POST", "/mobile/scan task={task}&qty={number}", "/mobile/scan"),
)
FAILED_REQUESTS = (
    Message("error", "POST", "/api/shipments/close task={task}", "/shipments/close"),
    Message("error", "POST", "/api/counts/approve task={task}", "/counts/approve"),
    Message("warning", "GET", "/api/labels/preview task={task}", "/labels/preview"),
)
