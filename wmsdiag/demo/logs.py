"""The demo tenant's log files, in each layout a real host may have. They tell the same story as its data."""

import gzip
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache

from wmsdiag.demo.messages import message_files
from wmsdiag.demo.model import NOW
from wmsdiag.demo.seed import CONTAINER, DEPLOYED_AT, LOCATION, ORDER, PARAMETER, PRODUCT, TASK, WORKFLOW
from wmsdiag.demo.seed.operations import pickings
from wmsdiag.demo.seed.tables import guid, number
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder
from wmsdiag.logs.questions import Question

_START = NOW - timedelta(hours=5)
_LOCKED_AT = datetime(2026, 8, 23, 16, 42, 10)
_DEPLOYMENT_TRACE = (
    "System.NullReferenceException: Object reference not set to an instance of an object.",
    "   at Mecalux.Demo.Outbound.CarrierRules.Match(OutboundOrder order) in C:\\build\\src\\CarrierRules.cs:line 42",
    "   at Mecalux.Demo.Workflows.ScriptActivity.Execute(WorkflowContext context)",
)
_ASSIGNMENT_TRACE = (
    f"Mecalux.Demo.Outbound.StockAssignmentException: No stock of product {PRODUCT} can be assigned to order {ORDER}: "
    f"1 candidate was found and 1 was discarded (container {CONTAINER}, location {LOCATION} is locked)",
    *(
        f"   at Mecalux.Demo.{area}.{name}.{method}(WorkflowContext context, CancellationToken cancellationToken) "
        f"in C:\\build\\src\\Mecalux.Demo\\{area}\\{name}.cs:line {line}"
        for area, name, method, line in (
            ("Outbound", "StockAssigner", "FilterCandidates", 214),
            ("Outbound", "StockAssigner", "Assign", 88),
            ("Workflows", "ScriptActivity", "Execute", 57),
            ("Workflows", "WorkflowRunner", "Run", 131),
        )
    ),
)


def folder(question: Question) -> MemoryFolder:
    """Returns the demo's log folder. To a question about the file `demo:offline`, it is a share that is down."""
    if getattr(question, "file", None) == "demo:offline":
        return MemoryFolder("", failure="The network path was not found")
    return MemoryFolder("", files())


@cache
def files() -> tuple[MemoryFile, ...]:
    return (
        _file("ApplicationService/application.log", NOW, _application()),
        _file("ApplicationService/archive/application.2026-08-23.log.gz", NOW - timedelta(hours=12), _yesterday()),
        _file("ApplicationService/archive/application.2026-08-22.log.gz", NOW - timedelta(hours=36), _quiet_day()),
        _file("Scheduler/jobs.log", NOW - timedelta(minutes=14), _jobs()),
        _file("Integration/erp.log", NOW - timedelta(minutes=10), _erp()),
        _file("EasySts/sts-20260824.log", NOW - timedelta(minutes=20), _logins()),
        _file("IIS/W3SVC1/u_ex260824.log", NOW - timedelta(minutes=5), _web()),
        *message_files(),
    )


def _file(name: str, modified: datetime, lines: Iterator[str]) -> MemoryFile:
    data = "".join(f"{line}\r\n" for line in lines).encode()
    if name.endswith(".gz"):
        # It is stored uncompressed, because builds of zlib compress to different sizes.
        data = gzip.compress(data, compresslevel=0, mtime=0)
    return MemoryFile(name, len(data), modified.replace(tzinfo=UTC), MemoryContent(data))


def _log4net(at: datetime, level: str, logger: str, text: str) -> str:
    thread = 10 + number(f"thread {at}", 30)
    milliseconds = number(f"milliseconds {at}", 1000)
    return f"{at:%Y-%m-%d %H:%M:%S},{milliseconds:03} [{thread}] {level:5} Mecalux.Demo.{logger} - {text}"


def _application() -> Iterator[str]:
    """Yields the application log: picking goes on, and the failed task is tried again after each pick.

    A deployment ends one warning and brings a new error, whose first line is like that of the old one.
    """
    finished = [work for work in pickings() if work.status == "Finished"]
    for attempt, work in enumerate(finished, 1):
        at = _START + timedelta(seconds=210 * attempt)
        if at - timedelta(seconds=210) < DEPLOYED_AT <= at:
            yield _log4net(DEPLOYED_AT, "INFO", "Host", "Service restarted after the deployment of version 2026.8.2")
        source = f"product {work.product} from container {work.container} on location {work.location}"
        events = [
            ("INFO", "Tasks.TaskDispatcher", f"Task {work.task} of order {work.order} was given to {work.operator}"),
            ("INFO", "Outbound.PickingService", f"Task {work.task} picked {work.quantity} units of {source}"),
            ("DEBUG", "Workflows.WorkflowRunner", f"Picking_ConfirmTask instance {guid('Run', work.task)} ended"),
            ("INFO", "Jobs.RetryFailedTasksJob", f"Starting workflow {WORKFLOW} for task {TASK}, attempt {attempt}"),
            ("DEBUG", "Configuration.ParameterReader", f"{PARAMETER} is false in warehouse MAD1 (default value)"),
            ("ERROR", "Workflows.WorkflowRunner", f"Workflow {WORKFLOW} failed for task {TASK} of order {ORDER}"),
        ]
        for second, event in enumerate(events):
            yield _log4net(at + timedelta(seconds=second), *event)
        yield from _ASSIGNMENT_TRACE
        later = at + timedelta(seconds=30)
        if at < DEPLOYED_AT and attempt % 6 == 0:
            yield _log4net(later, "WARN", "Printing.LabelCache", f"The label cache is {90 + attempt % 9}% full")
        if at > DEPLOYED_AT and attempt % 2 == 0:
            failure = f"Workflow {WORKFLOW} failed for task {work.task} of order {work.order}"
            yield _log4net(later, "ERROR", "Workflows.WorkflowRunner", failure)
            yield from _DEPLOYMENT_TRACE


def _yesterday() -> Iterator[str]:
    """Yields the rotated application log, which says who locked the location and why."""
    lock = f"Location {LOCATION} locked by supervisor01: Damaged rack beam, awaiting inspection"
    yield _log4net(_LOCKED_AT - timedelta(hours=10), "INFO", "Host", "Service started on wms.demo.example")
    yield _log4net(_LOCKED_AT - timedelta(minutes=9), "WARN", "Incidents", "operator07 reported an impact in aisle 3")
    yield _log4net(_LOCKED_AT, "WARN", "Inventory.LocationService", lock)
    yield _log4net(_LOCKED_AT + timedelta(hours=7), "INFO", "Jobs.ArchiveTasksJob", "Archived 212 finished tasks")


def _quiet_day() -> Iterator[str]:
    """Yields the application log of a morning on which nothing went wrong, and the label cache filled up as ever."""
    for index in range(1, 41):
        at = _START - timedelta(days=2) + timedelta(minutes=7 * index)
        task = f"T-3{index:03}"
        yield _log4net(
            at, "INFO", "Tasks.TaskDispatcher", f"Task {task} of order SO-{940 + index // 2:04} was given to operator03"
        )
        if index % 3 == 0:
            yield _log4net(
                at + timedelta(seconds=30), "WARN", "Printing.LabelCache", f"The label cache is {90 + index % 9}% full"
            )


def _jobs() -> Iterator[str]:
    """Yields the log of two jobs that run day and night. The deployment stops one, and slows the other's query."""
    at = NOW - timedelta(days=2, hours=5, minutes=55)
    while at <= NOW - timedelta(minutes=15):
        if at < DEPLOYED_AT:
            yield f"{at}.0000|INFO|Jobs|ReplenishmentJob created {number(f'replenished {at}', 7) + 2} tasks"
        milliseconds = 60 + number(f"stock query {at}", 50)
        if at > DEPLOYED_AT:
            milliseconds *= 40
        yield f"{at + timedelta(seconds=5)}.0000|INFO|Jobs|Query GetAvailableStock took {milliseconds} ms"
        at += timedelta(minutes=10)


def _erp() -> Iterator[str]:
    """Yields the log of the ERP exporter, in which every eighth export times out."""
    for index in range(1, 30):
        stamp = f"{_START + timedelta(minutes=10 * index - 1):%Y-%m-%d %H:%M:%S}.{number(f'erp {index}', 10000):04}"
        if index % 8:
            yield f"{stamp}|INFO|Mecalux.Demo.Erp.Exporter|Sent {number(f'sent {index}', 9) + 2} stock movements"
        else:
            yield f"{stamp}|ERROR|Mecalux.Demo.Erp.Exporter|Export to https://erp.demo.example/stock failed, will retry"
            yield "System.Net.WebException: Le délai d'attente de l'opération a expiré"
            yield "   à System.Net.HttpWebRequest.GetResponse()"
            yield "   à Mecalux.Demo.Erp.Exporter.Send(ErpMessage message)"


def _logins() -> Iterator[str]:
    """Yields the log of the login service, in which every sixth session cannot be saved."""
    for index in range(1, 15):
        stamp = f"{_START + timedelta(minutes=20 * index - 1):%Y-%m-%d %H:%M:%S}.{number(f'sts {index}', 1000):03}"
        user = ("operator03", "operator07", "operator12")[index % 3]
        if index % 6:
            yield f"{stamp} +00:00 [INF] Session renewed for {user} on terminal RF-{user[-2:]}"
        else:
            yield f"{stamp} +00:00 [ERR] The session of {user} could not be saved"
            yield "System.TimeoutException: The session store did not answer within 5000 ms"
            yield "   at Mecalux.Demo.Sts.SessionStore.Save(Session session)"


def _web() -> Iterator[str]:
    """Yields the IIS log, in which every fifteenth request is a command that fails."""
    yield "#Software: Microsoft Internet Information Services 10.0"
    yield "#Version: 1.0"
    yield f"#Date: {_START}"
    yield "#Fields: date time cs-method cs-uri-stem s-port cs-username cs-host sc-status sc-substatus time-taken"
    for index in range(1, 60):
        path = "QueryExecute"
        status = 200
        if index % 15 == 0:
            path = "CommandExecute"
            status = 500
        request = f"POST /ApplicationService/api/{path} 443 operator07 wms.demo.example {status} 0"
        yield f"{_START + timedelta(minutes=5 * index)} {request} {12 + number(f'web {index}', 400)}"
