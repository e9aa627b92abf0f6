"""Makes the day's work: containers, stock, orders and tasks."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from wmsdiag.demo.model import NOW, StoredTable
from wmsdiag.demo.seed import CONTAINER, LOCATION, NEW_PRODUCT, ORDER, PRODUCT, TASK, WORKFLOW
from wmsdiag.demo.seed.masters import CUSTOMERS, LOCATIONS, LOCKED, OPERATORS, PRODUCTS
from wmsdiag.demo.seed.tables import guid, number, past, pick, table

_CONTAINERS = tuple(f"C-{n:05}" for n in range(1, 131))
_STORED = _CONTAINERS[:120]
ORDERS = tuple(f"SO-{n}" for n in range(1001, 1049))
# No task picks from these two.
_WITH_NEW_PRODUCT = "C-00113"
_OVERDRAWN = "C-00112"
_ORDER_DATE = datetime(2026, 8, 24, 6, 10)

Values = tuple[Any, ...]


class Picking(NamedTuple):
    """An order line with the task that picks it."""

    task: str
    order: str
    line: int
    container: str

    @property
    def product(self) -> str:
        return _product(self.container)

    @property
    def location(self) -> str:
        return _location(self.container)

    @property
    def quantity(self) -> int:
        return 1 + number(f"quantity {self.task}", 24)

    @property
    def operator(self) -> str:
        return pick(f"operator {self.task}", OPERATORS[:3])

    @property
    def status(self) -> str:
        if self.task == TASK:
            return "Error"
        return "Pending" if self.order > ORDER else "Finished"


def pickings() -> list[Picking]:
    """Returns two lines for each order. Only the story's task picks from the container on the locked location."""
    reachable = [code for code in _STORED if code != CONTAINER]
    work = []
    for order in ORDERS:
        for line, task in enumerate((f"T-4{order[-3:]}", f"T-5{order[-3:]}"), 1):
            container = CONTAINER if task == TASK else pick(f"source {task}", reachable)
            work.append(Picking(task, order, line, container))
    return work


def seed_operations() -> dict[str, StoredTable]:
    work = pickings()
    return {
        **table(
            "Container",
            "Containers",
            "Code ContainerTypeCode LocationId:Guid? LocationCode? Status Weight:Decimal? Height:Int32? "
            "TrackingNumber:Int64 IsMixed:Boolean Comment? CreatedAt:DateTime CreatedBy ClosedAt:DateTime?",
            map(_container, _CONTAINERS),
        ),
        **table(
            "Stock",
            "Stocks",
            "Code ProductId:Guid ProductCode ContainerId:Guid ContainerCode Quantity:Decimal Lot? "
            "ExpiresAt:DateTime? Status",
            map(_stock, _STORED),
        ),
        **table(
            "OutboundOrder",
            "OutboundOrders",
            "Code CustomerId:Guid CustomerCode WarehouseCode Status Priority:Int32 CreatedAt:DateTime CreatedBy "
            "ShippedAt:DateTime?",
            map(_order, ORDERS),
        ),
        **table(
            "OutboundOrderLine",
            "OutboundOrderLines",
            "Code OutboundOrderId:Guid OutboundOrderCode LineNumber:Int32 ProductId:Guid ProductCode "
            "Quantity:Decimal PickedQuantity:Decimal",
            map(_line, work),
        ),
        **table(
            "Task",
            "Tasks",
            "Code Type Status OutboundOrderCode? ProductCode ContainerCode LocationCode WorkflowName AssignedTo? "
            "ErrorMessage? CreatedAt:DateTime",
            map(_task, work),
        ),
        **table(
            "InboundOrder",
            "InboundOrders",
            "Code SupplierName WarehouseCode Status ExpectedAt:DateTime CreatedBy",
            map(_inbound_order, range(1, 13)),
        ),
    }


def _product(container: str) -> str:
    if container == CONTAINER:
        return PRODUCT
    if container == _WITH_NEW_PRODUCT:
        return NEW_PRODUCT
    others = [code for code in PRODUCTS if code != PRODUCT]
    return others[int(container[2:]) % len(others)]


def _location(container: str) -> str:
    if container == CONTAINER:
        return LOCATION
    free = [code for code in LOCATIONS if code not in LOCKED]
    return pick(f"location {container}", free)


def _container(code: str) -> Values:
    stored = code in _STORED
    created = past(f"created {code}")
    return (
        code,
        pick(f"type {code}", ("EUR", "EUR", "HALF", "TOTE")),
        guid("Location", _location(code)) if stored else None,
        _location(code) if stored else None,
        "Stored" if stored else pick(f"status {code}", ("Empty", "InTransit", "Shipped")),
        Decimal(500 + number(f"weight {code}", 45000)).scaleb(-2) if stored else None,
        pick(f"height {code}", (None, 400, 950, 1200, 1650)),
        # One tracking number is past 2^53, so a reader that goes through floats loses its last digit.
        2**53 + 1 if code == _CONTAINERS[0] else 4_000_000_000 + number(f"tracking {code}", 10**9),
        number(f"mixed {code}", 8) == 0,
        pick(
            f"comment {code}", (None, None, None, None, "", "Film déchiré", "Revisión de calidad", 'Marked "fragile"')
        ),
        created,
        pick(f"creator {code}", OPERATORS),
        created + timedelta(minutes=35, milliseconds=250) if number(f"closed {code}", 3) else None,
    )


def _stock(container: str) -> Values:
    product = _product(container)
    has_lot = number(f"lot {container}", 4) > 0
    return (
        f"ST-{container[2:]}",
        guid("Product", product),
        product,
        guid("Container", container),
        container,
        Decimal(-6 if container == _OVERDRAWN else 100 + number(f"stock {container}", 380)),
        f"L26{number(f'lot code {container}', 1000):03}" if has_lot else None,
        datetime(2027, 1, 1) + timedelta(days=number(f"expiry {container}", 365)) if has_lot else None,
        "Available",
    )


def ordered_at(order: str) -> datetime:
    return _ORDER_DATE + timedelta(minutes=7 * (int(order[3:]) - int(ORDER[3:])))


def _order(code: str) -> Values:
    customer = pick(f"customer {code}", CUSTOMERS)[0]
    if code < ORDER:
        status = "Shipped"
    elif code == ORDER:
        status = "Picking"
    else:
        status = "Released"
    return (
        code,
        guid("Customer", customer),
        customer,
        "MAD1",
        status,
        1 + number(f"priority {code}", 5),
        ordered_at(code),
        "erp.interface",
        NOW - timedelta(seconds=number(f"shipped {code}", 300)) if code < ORDER else None,
    )


def _line(work: Picking) -> Values:
    return (
        f"{work.order}/{work.line}",
        guid("OutboundOrder", work.order),
        work.order,
        work.line,
        guid("Product", work.product),
        work.product,
        Decimal(work.quantity),
        Decimal(work.quantity if work.status == "Finished" else 0),
    )


def _task(work: Picking) -> Values:
    return (
        work.task,
        "Picking",
        work.status,
        work.order,
        work.product,
        work.container,
        work.location,
        WORKFLOW,
        work.operator if work.status == "Finished" else None,
        "No stock could be assigned" if work.status == "Error" else None,
        ordered_at(work.order) + timedelta(minutes=2),
    )


def _inbound_order(index: int) -> Values:
    return (
        f"PO-{2000 + index}",
        pick(f"supplier {index}", ("Conservas del Cantábrico Demo SA", "Torréfaction Modèle SAS", "Sample Mills Ltd")),
        "MAD1",
        "Received" if index < 9 else "Expected",
        NOW + timedelta(days=index - 8, hours=-3),
        "erp.interface",
    )
