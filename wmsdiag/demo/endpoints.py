"""What each endpoint answers. A request of the wrong shape raises ValueError, which is HTTP 400."""

from typing import Any

from starlette.exceptions import HTTPException

from wmsdiag.demo.csharp import evaluate
from wmsdiag.demo.faults import CompileError, DotNetError
from wmsdiag.demo.model import APPLICATION, YARD, Row, StoredTable
from wmsdiag.demo.seed.yard import seed_yard_dictionary, seed_yard_entities, seed_yard_index
from wmsdiag.demo.tenant import Tenant

PAGE_CAP = 500
YARD_SEARCH_CAP = 3
UNLOCK_LOCATION = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"

_INDEXED = (
    *("Container", "Product", "Stock", "Location", "Task", "OutboundOrder", "OutboundOrderLine"),
    *("InboundOrder", "Alias", "ContainerType", "Warehouse", "Customer"),
)


def entities(tenant: Tenant, sent: Row) -> list[Row]:
    tables = _tables(tenant, sent.get("applicationName"))
    return [{"Name": name, "TableName": entity.table_name} for name, entity in tables.items()]


def fields(tenant: Tenant, sent: Row) -> list[Row]:
    tables = _tables(tenant, sent.get("applicationName"))
    name = _text(sent, "entityName")
    if name not in tables:
        raise DotNetError("ArgumentException", f"L'entité '{name}' est introuvable.")
    return [
        {
            "Name": field.name,
            "DataType": field.data_type,
            "IsPrimaryKey": field.is_key,
            "IsRequiered": field.required,
            "Lenght": 255 if field.data_type == "String" else 0,
        }
        for field in tables[name].fields
    ]


def query(tenant: Tenant, sent: Any) -> Row:
    rows = evaluate.rows(*_query(tenant, sent), _page(sent.get("Take"), sent.get("Skip")))
    return {"Table": {"Rows": [{"Values": row if isinstance(row, dict) else {"Value": row}} for row in rows]}}


def scalar(tenant: Tenant, sent: Any) -> Row:
    return {"Value": evaluate.scalar(*_query(tenant, sent))}


def search(tenant: Tenant, sent: Any) -> Row:
    wanted = _text(sent, "Query").casefold()
    page = _page(sent.get("Take"), sent.get("Skip"))
    if sent.get("Application") == YARD:
        documents = [each for each in seed_yard_index() if wanted in each["Text"].casefold()]
        return {"TotalDocuments": len(documents), "Documents": documents[page][:YARD_SEARCH_CAP]}
    documents = [
        {"EntityName": name, "Id": row.get("Id"), "Code": row.get("Code")}
        for name, entity in tenant.entities.items()
        if tenant.indexed and name in _INDEXED
        for row in entity.rows
        if any(isinstance(value, str) and wanted in value.casefold() for value in row.values())
    ]
    return {"TotalDocuments": len(documents), "Documents": documents[page]}


def dictionary(tenant: Tenant, sent: Any, kind: str) -> Row:
    is_yard = isinstance(sent, list) and sent[:1] == [YARD]
    kinds = seed_yard_dictionary() if is_yard else tenant.dictionary
    if kind not in kinds:
        raise HTTPException(404)
    match sent:
        case [application, name, take, skip]:
            elements = kinds[kind] if application in (APPLICATION, YARD) and name == tenant.name else []
            return {"entities": elements[_page(take, skip)][:PAGE_CAP]}
    raise ValueError(sent)


def command(tenant: Tenant, sent: Any) -> list[Row]:
    if not isinstance(sent, list):
        raise ValueError(sent)
    tenant.commands.extend(sent)
    return [_execute(tenant, each) for each in sent]


def _execute(tenant: Tenant, command: Any) -> Row:
    name = _text(command, "Name")
    if name != UNLOCK_LOCATION:
        raise DotNetError("TypeLoadException", f"Impossible de charger le type '{name}'.")
    properties = command.get("Properties")
    code = properties.get("LocationCode") if isinstance(properties, dict) else None
    location = next((row for row in tenant.entities["Location"].rows if row["Code"] == code), None)
    if location is None:
        raise DotNetError("ArgumentException", f"LocationCode : l'emplacement '{code or ''}' est introuvable.")
    location.update(IsLocked=False, LockReason=None, LockedAt=None)
    return {"Id": command.get("Id"), "Succeeded": True}


def _query(tenant: Tenant, sent: Any) -> tuple[str, dict[str, StoredTable]]:
    expression = _text(sent, "Expression")
    tables = _tables(tenant, sent.get("Application"))
    if sent.get("QueryType", 0) != 0:
        raise DotNetError("NotSupportedException", "Seul le modèle Reading peut être interrogé.")
    if sent.get("Select"):
        raise CompileError("Impossible de déduire les arguments de type pour la méthode 'Queryable.Select'")
    return expression, tables


def _tables(tenant: Tenant, application: object) -> dict[str, StoredTable]:
    if application == APPLICATION:
        return tenant.entities
    if application == YARD:
        return seed_yard_entities()
    raise DotNetError("ArgumentException", f"L'application '{application or ''}' est introuvable.")


def _text(sent: Any, key: str) -> str:
    value = sent.get(key) if isinstance(sent, dict) else None
    if not isinstance(value, str):
        raise ValueError(key)
    return value


def _page(take: Any, skip: Any) -> slice:
    if not all(count is None or (type(count) is int and 0 <= count < 2**31) for count in (take, skip)):
        raise ValueError(take, skip)
    if take is None:
        return slice(skip, None)
    return slice(skip, (skip or 0) + take)
