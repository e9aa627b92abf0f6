"""All 232 entities: the ones with real data, and the long tail around them."""

import re
from collections.abc import Iterator
from functools import cache

from wmsdiag.demo.model import StoredTable
from wmsdiag.demo.seed.masters import seed_masters
from wmsdiag.demo.seed.messages import seed_messages
from wmsdiag.demo.seed.movements import seed_movements
from wmsdiag.demo.seed.operations import seed_operations
from wmsdiag.demo.seed.parameters import seed_parameters
from wmsdiag.demo.seed.tables import number, past, table, words

# Each of these also has a Type, a History and a Rule.
_FAMILIES = words(
    "Adjustment Appointment Carrier Conveyor Count CrossDock Delivery Dock Document Equipment Incident Inspection "
    "Kit Label Load Lock Lot Movement Notification Owner Package Printer Putaway Receipt Replenishment Reservation "
    "Return Route Shift Shipment Shuttle Sorter Station Supplier Transfer Vehicle Wave Workstation Yard Zone"
)
_SINGLES = words(
    "ItemGroup StockItem Aisle Rack Address Contact Country Currency Language Calendar Holiday User UserGroup Role "
    "Permission Terminal Scale Seal Manifest Invoice Tariff CostCenter Barcode SerialNumber Batch Box Trolley "
    "Forklift StackerCrane Elevator PickingList PackingList ShipmentTemplate ShipmentLine ReceiptLine TransferLine "
    "InboundOrderLine CountLine KitComponent HazardClass TemperatureRange ReasonCode JobExecution "
    "AuditEntry Attachment Sequence StockStatus StorageStrategy ProductCategory"
)
# No plural rule gives these: only the Metadata API knows them.
_IRREGULAR = (
    ("UnitOfMeasure", "UnitsOfMeasure"),
    ("BillOfLading", "BillsOfLading"),
    ("Person", "People"),
    ("Criterion", "Criteria"),
    ("Shelf", "Shelves"),
    ("Inventory", "Inventory"),
    ("AbcAnalysis", "AbcAnalyses"),
    ("Kpi", "KpiView"),
)


def seed_entities() -> dict[str, StoredTable]:
    """Returns tables that the caller may change. Copying the rows takes far less time than making them again."""
    entities = {}
    for name, entity in _entities().items():
        entities[name] = StoredTable(entity.table_name, list(entity.fields), [dict(row) for row in entity.rows])
    return entities


@cache
def _entities() -> dict[str, StoredTable]:
    entities = seed_masters() | seed_operations() | seed_messages() | seed_parameters()
    entities |= seed_movements(entities["Container"].rows)
    for name, table_name in _tail():
        if name in entities:
            continue
        codes = [f"{name.upper()}-{index + 1}" for index in range(number(name, 4))]
        rows = [(code, f"Demo {name}", True, past(code)) for code in codes]
        entities |= table(name, table_name, "Code Description? IsActive:Boolean CreatedAt:DateTime", rows)
    return dict(sorted(entities.items()))


def _tail() -> Iterator[tuple[str, str]]:
    yield from _IRREGULAR
    families = [family + suffix for family in _FAMILIES for suffix in ("", "Type", "History", "Rule")]
    for name in (*families, *_SINGLES):
        ending = "es" if name.endswith(("s", "x", "ch")) else "s"
        yield name, re.sub("(?<![aeiou])y$", "ie", name) + ending
