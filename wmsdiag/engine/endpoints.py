"""What the reading endpoints answer. A request of the wrong shape raises ValueError, which is HTTP 400."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Protocol

from starlette.exceptions import HTTPException

from wmsdiag.base.jsontext import Object
from wmsdiag.engine import evaluate
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.engine.tables import SqlTable


class Warehouse(Protocol):
    """The data behind an offline tenant. Any method may refuse with a ToolError, which reaches the caller as it is."""

    @property
    def now(self) -> datetime:
        """The server's local time, with its offset if that is known."""

    def tables(self, application: str) -> Mapping[str, SqlTable] | None:
        """Returns every entity's table by the entity's name, or None if there is no such application."""

    def reading(self, application: str, tables: Sequence[SqlTable]) -> AbstractContextManager[sqlite3.Connection]:
        """Opens a connection that holds the tables which a query names. It is called before the query is compiled.

        An app runs its queries one at a time, in a thread that has the caller's context.
        """

    def elements(self, application: str, tenant: str, kind: str, page: slice) -> list[Any] | None:
        """Returns a page of the dictionary, or None if there is no such kind."""


def entities(warehouse: Warehouse, sent: Object) -> list[Object]:
    tables = _tables(warehouse, sent.get("applicationName"))
    return [{"Name": name, "TableName": table.table_name} for name, table in tables.items()]


def fields(warehouse: Warehouse, sent: Object) -> list[Object]:
    tables = _tables(warehouse, sent.get("applicationName"))
    name = text_of(sent, "entityName")
    if name not in tables:
        raise QueryError(Fault.NO_ENTITY, name)
    return [
        {
            "Name": column.name,
            "DataType": column.data_type,
            "IsPrimaryKey": column.is_key,
            "IsRequiered": column.required,
            "Lenght": column.length,
        }
        for column in tables[name].columns
    ]


def query(warehouse: Warehouse, sent: Any, deadline: QueryDeadline) -> Object:
    expression, tables = _query(warehouse, sent)
    page = page_of(sent.get("Take"), sent.get("Skip"))
    with warehouse.reading(sent["Application"], _tables_read(tables, expression)) as connection:
        rows = evaluate.rows(connection, tables, expression, page, warehouse.now, deadline)
    return {"Table": {"Rows": [_wrapped(row) for row in rows]}}


def _wrapped(row: Any) -> Object:
    if isinstance(row, dict):
        return {"Values": row}
    return {"Values": {"Value": row}}


def scalar(warehouse: Warehouse, sent: Any, deadline: QueryDeadline) -> Object:
    expression, tables = _query(warehouse, sent)
    with warehouse.reading(sent["Application"], _tables_read(tables, expression)) as connection:
        return {"Value": evaluate.scalar(connection, tables, expression, warehouse.now, deadline)}


def dictionary(warehouse: Warehouse, sent: Any, kind: str) -> Object:
    match sent:
        case [str(application), str(tenant), take, skip]:
            elements = warehouse.elements(application, tenant, kind, page_of(take, skip))
            if elements is None:
                raise HTTPException(404)
            return {"entities": elements}
    raise ValueError(sent)


def _query(warehouse: Warehouse, sent: Any) -> tuple[str, Mapping[str, SqlTable]]:
    expression = text_of(sent, "Expression")
    tables = _tables(warehouse, sent.get("Application"))
    if sent.get("QueryType", 0) != 0:
        raise QueryError(Fault.NOT_READING)
    if sent.get("Select"):
        raise QueryError(Fault.SELECT_PARAMETER)
    return expression, tables


def _tables_read(tables: Mapping[str, SqlTable], expression: str) -> list[SqlTable]:
    return list(evaluate.tables_read(tables, expression).values())


def _tables(warehouse: Warehouse, application: object) -> Mapping[str, SqlTable]:
    tables = warehouse.tables(application) if isinstance(application, str) else None
    if tables is None:
        raise QueryError(Fault.NO_APPLICATION, application or "")
    return tables


def text_of(sent: Any, key: str) -> str:
    value = sent.get(key) if isinstance(sent, dict) else None
    if not isinstance(value, str):
        raise ValueError(key)
    return value


def page_of(take: Any, skip: Any) -> slice:
    for count in (take, skip):
        if count is not None and not (type(count) is int and 0 <= count < 2**31):
            raise ValueError(count)
    start = skip or 0
    if take is None:
        return slice(start, None)
    return slice(start, start + take)
