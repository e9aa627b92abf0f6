"""Where a tenant keeps its system parameters, and how they are read."""

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import build
from wmsdiag.linq.tables import Table
from wmsdiag.wms.client import Client

PARAMETERS = "Parameter"
OVERRIDES = "ParamValue"
# Both tables are read whole, into memory.
MAX_ROWS = 50_000
_ROWS_PER_READ = 1000


async def all_rows(client: Client, table: Table, needed_field: str) -> list[Object]:
    rows: list[Object] = []
    while len(rows) < MAX_ROWS:
        page = await client.rows(build.rows(table, (), ()), take=_ROWS_PER_READ, skip=len(rows), fields=[needed_field])
        rows += page
        if len(page) < _ROWS_PER_READ:
            return rows
    raise ToolError("unexpected_response", f"{table.name} has over {len(rows):,} rows. Use query_wms_entities on it.")
