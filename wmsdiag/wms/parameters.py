"""Where a tenant keeps its system parameters, and how they are read with each warehouse's overrides."""

from collections import defaultdict
from dataclasses import dataclass

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build
from wmsdiag.linq.tables import Table
from wmsdiag.wms.catalog import Catalog
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import codes_of

PARAMETERS = "Parameter"
OVERRIDES = "ParamValue"
# Both tables are read whole, into memory.
MAX_ROWS = 50_000

_KEY = "Id"
_LINK = "ParameterId"
_PAGE_SIZE = 1000


@dataclass(frozen=True)
class SystemParameter:
    """A parameter's row, and the rows that override it in some warehouse."""

    row: Object
    # None if the overrides could not be read.
    overrides: list[Object] | None


def id_of(parameter: Object) -> str:
    return str(member(parameter, _KEY))


def overridden_id(override: Object) -> str:
    """Returns the id of the parameter that a row of overrides belongs to, as `id_of` spells it."""
    return str(member(override, _LINK))


async def read_parameters(client: Client, catalog: Catalog) -> tuple[Table, list[SystemParameter]]:
    """Reads every parameter with its overrides. If only the overrides cannot be read, that is a gap and no error."""
    table = await catalog.table(await catalog.resolve(PARAMETERS))
    rows = await _all_rows(client, table, _KEY)
    overrides = await _overrides_by_id(client, catalog)
    if overrides is None:
        return table, [SystemParameter(row, None) for row in rows]
    return table, [SystemParameter(row, overrides[id_of(row)]) for row in rows]


async def read_codes(client: Client, catalog: Catalog) -> list[str]:
    """Reads the code of every parameter."""
    entity = await catalog.resolve(PARAMETERS)
    table = await catalog.table(entity)
    code_fields = codes_of(entity, table)
    if not code_fields:
        raise ToolError("unknown_field", f"{table.name} has no field that looks like a code.")
    field = code_fields[0].name
    codes = [member(row, field) for row in await _all_rows(client, table, field)]
    return [str(code) for code in codes if code]


async def _overrides_by_id(client: Client, catalog: Catalog) -> defaultdict[str, list[Object]] | None:
    try:
        table = await catalog.table(await catalog.resolve(OVERRIDES))
        rows = await _all_rows(client, table, _LINK)
    except ToolError as error:
        if not isinstance(error, RequestError) and error.code != "unknown_entity":
            raise
        text = f"The warehouses' overrides could not be read, so only defaults show. {error.message}"
        current_call.get().add_gap(Gap("overrides_unread", text, keeps_total=True))
        return None
    overrides = defaultdict(list)
    for row in rows:
        overrides[overridden_id(row)].append(row)
    return overrides


async def _all_rows(client: Client, table: Table, needed_field: str) -> list[Object]:
    rows = await client.rows(build.rows(table, (), ()), take=MAX_ROWS, fields=[needed_field], page_size=_PAGE_SIZE)
    if len(rows) == MAX_ROWS:
        raise ToolError(
            "unexpected_response", f"{table.name} has over {MAX_ROWS:,} rows. Use query_wms_entities on it."
        )
    return rows
