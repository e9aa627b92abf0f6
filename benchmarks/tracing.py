"""A trace on a tenant whose entities have ten times the fields.

A third of the added fields look like codes, a third like ids and a third like events. The tenant's own time is
included.
"""

import asyncio
import time
from datetime import datetime, timedelta
from functools import partial

from benchmarks.measuring import Row, medians, shown
from benchmarks.workflows import toolbox_on
from wmsdiag.demo.tenant import StoredTable, Tenant
from wmsdiag.linq.tables import Field

NARROW = 30
WIDE = 300
OTHER_ENTITIES = 16
LINES = 12
START = datetime(2026, 8, 20)
# Many look like links or events, since those are what a trace has to think about.
PADDING = (("Attribute{}Code", "String", "A"), ("Extra{}Id", "Int32", 1), ("Step{}At", "DateTime", START))


def table(name, columns, rows, width):
    fields = [Field(*each.split(":"), is_key=index == 0) for index, each in enumerate(columns.split())]
    names = [field.name for field in fields]
    padding = {}
    for number in range(width - len(fields)):
        pattern, data_type, value = PADDING[number % len(PADDING)]
        fields.append(Field(pattern.format(number), data_type))
        padding[pattern.format(number)] = value
    return StoredTable(name, fields, [dict(zip(names, row, strict=True)) | padding for row in rows])


def tenant_with(width):
    numbers = range(1, LINES + 1)
    lines = [(number, "SO-1", f"SKU-{number}") for number in numbers]
    picks = [(number, number, START + timedelta(minutes=number)) for number in numbers]
    tenant = Tenant()
    tenant.entities = {
        "Order": table("Orders", "Id:Int32 Code:String", [(1, "SO-1")], width),
        "OrderLine": table("OrderLines", "Id:Int32 OrderCode:String ProductCode:String", lines, width),
        "Product": table("Products", "Id:Int32 Code:String", [(number, f"SKU-{number}") for number in numbers], width),
        "Pick": table("Picks", "Id:Int32 OrderLineId:Int32 PickedAt:DateTime", picks, width),
    }
    for number in range(OTHER_ENTITIES):
        tenant.entities[f"List{number}"] = table(f"Lists{number}", "Id:Int32 Code:String", [], width)
    return tenant


def cold_trace(tenant, folder):
    """Returns the CPU seconds of one trace with empty caches, the tenant's own included."""
    toolbox = toolbox_on(tenant, folder)
    started = time.process_time()
    result = asyncio.run(toolbox.call("trace_code", {"code": "SO-1", "entity_type": "Order"}, toolbox.new_call())).value
    assert result["total"] == 1 + 3 * LINES
    return time.process_time() - started


def measure(folder):
    narrow, wide = medians(*(partial(cold_trace, tenant_with(width), folder) for width in (NARROW, WIDE)), rounds=3)
    work = f"A first trace on {OTHER_ENTITIES + 4} entities of {WIDE} fields, in CPU time"
    yield Row(
        work, shown(wide), f"{NARROW} fields: {shown(narrow)}", f"{wide / narrow:.1f}x", "10x", wide <= 10 * narrow
    )
