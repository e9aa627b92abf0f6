"""The demo's interface files: those of the order that is stuck, and of the one before it, which was confirmed."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from wmsdiag.demo.model import NOW
from wmsdiag.demo.seed import ORDER
from wmsdiag.demo.seed.operations import ordered_at, pickings
from wmsdiag.logs.memory import MemoryContent, MemoryFile

_SHIPPED_ORDER = "SO-1041"


def message_files() -> Iterator[MemoryFile]:
    for order, started in ((_SHIPPED_ORDER, NOW - timedelta(minutes=17)), (ORDER, NOW - timedelta(seconds=572))):
        yield _file("Import/SOR", ordered_at(order) - timedelta(seconds=20), "ShippingOrder", _order(order))
        yield _status_change(order, "Released", ordered_at(order) + timedelta(minutes=2, seconds=3))
        yield _status_change(order, "Working", started)
    yield _file(
        "Export/SOF", NOW - timedelta(minutes=1), "ShippingOrderFinalization", f"<SorCode>{_SHIPPED_ORDER}</SorCode>"
    )


def _order(order: str) -> str:
    lines = ""
    for work in pickings():
        if work.order == order:
            quantity = f"<LneQuantity><LneQtyOrder>{work.quantity}</LneQtyOrder></LneQuantity>"
            lines += f"<Line><LneItemCode>{work.product}</LneItemCode>{quantity}</Line>"
    return f"<SorCode>{order}</SorCode><Lines>{lines}</Lines>"


def _status_change(order: str, status: str, at: datetime) -> MemoryFile:
    return _file("Export/SOC", at, "ShippingOrderStatusChange", f"<SorCode>{order}</SorCode><Status>{status}</Status>")


def _file(start: str, at: datetime, element: str, fields: str) -> MemoryFile:
    record = f"<{element}><Site>MAD1</Site>{fields}</{element}>"
    text = f'<?xml version="1.0" encoding="utf-8"?><{element}s xmlns="urn:wms-schema">{record}</{element}s>'
    data = text.encode("utf-8-sig")
    name = f"Interface/{start}01{at:%Y%m%d%H%M%S}000.xml"
    return MemoryFile(name, len(data), at.replace(tzinfo=UTC), MemoryContent(data, is_message=True))
