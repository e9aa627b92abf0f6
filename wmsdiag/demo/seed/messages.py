"""Makes the messages that the ERP has sent: an order for each of today's, and ten days of other traffic."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from wmsdiag.demo.model import NOW, StoredTable
from wmsdiag.demo.seed import NEW_PRODUCT
from wmsdiag.demo.seed.masters import PRODUCTS
from wmsdiag.demo.seed.operations import ORDERS, ordered_at
from wmsdiag.demo.seed.tables import number, pick, table

_DAYS = 10
_EACH_DAY = 16
# The importer was restarted with these products half read, and never took them up again.
_LEFT_BEHIND = (NEW_PRODUCT, "P-0042", "P-0043")
_RESTARTED_AT = datetime(2026, 8, 20, 14, 5)


class _Message(NamedTuple):
    """One message from the ERP."""

    received_at: datetime
    type: str
    payload: str
    is_processed: bool = True


def seed_messages() -> dict[str, StoredTable]:
    rows = [_row(f"MSG-{n:04}", message) for n, message in enumerate(sorted(_messages()), 1)]
    columns = "Code Type Status Payload CreatedAt:DateTime ProcessedAt:DateTime?"
    return table("ErpMessage", "ErpMessages", columns, rows)


def _messages() -> Iterator[_Message]:
    for order in ORDERS:
        yield _order(ordered_at(order) - timedelta(seconds=20), order)
    for index in range(_DAYS * _EACH_DAY):
        day = NOW.replace(hour=5) - timedelta(days=_DAYS - index // _EACH_DAY)
        at = day + timedelta(minutes=45 * (index % _EACH_DAY), seconds=number(f"message {index}", 1800))
        if index % 5:
            yield _order(at, f"SO-{800 + index:04}")
        else:
            yield _Message(at, "Item", _item(pick(f"item {index}", PRODUCTS[:30])))
    for index, product in enumerate(_LEFT_BEHIND):
        yield _Message(_RESTARTED_AT + timedelta(seconds=index), "Item", _item(product), is_processed=False)


def _order(at: datetime, order: str) -> _Message:
    return _Message(at, "ShippingOrder", f"<ShippingOrder><SorCode>{order}</SorCode></ShippingOrder>")


def _item(product: str) -> str:
    return f"<Item><ItemCode>{product}</ItemCode></Item>"


def _row(code: str, message: _Message) -> tuple[Any, ...]:
    if not message.is_processed:
        return code, message.type, "Processing", message.payload, message.received_at, None
    processed_at = message.received_at + timedelta(seconds=2 + number(f"processing {code}", 15))
    return code, message.type, "Processed", message.payload, message.received_at, processed_at
