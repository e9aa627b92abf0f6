"""Answers searches and commands, which a dump cannot. A request of the wrong shape raises ValueError."""

from typing import Any

from wmsdiag.demo.faults import DotNetError
from wmsdiag.demo.model import YARD, Row
from wmsdiag.demo.seed.yard import seed_yard_index
from wmsdiag.demo.tenant import Tenant
from wmsdiag.engine.endpoints import page_of, text_of

YARD_SEARCH_CAP = 3
UNLOCK_LOCATION = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"

_INDEXED = (
    *("Container", "Product", "Stock", "Location", "Task", "OutboundOrder", "OutboundOrderLine"),
    *("InboundOrder", "Alias", "ContainerType", "Warehouse", "Customer"),
)


def search(tenant: Tenant, sent: Any) -> Row:
    wanted = text_of(sent, "Query").casefold()
    page = page_of(sent.get("Take"), sent.get("Skip"))
    if sent.get("Application") == YARD:
        documents = [each for each in seed_yard_index() if wanted in each["Text"].casefold()]
        return {"TotalDocuments": len(documents), "Documents": documents[page][:YARD_SEARCH_CAP]}
    documents = []
    if tenant.indexed:
        documents = _documents_with(tenant, wanted)
    return {"TotalDocuments": len(documents), "Documents": documents[page]}


def _documents_with(tenant: Tenant, wanted: str) -> list[Row]:
    """Returns a search hit for each row of an indexed entity that holds the text, which must be case-folded."""
    documents = []
    for name, entity in tenant.entities.items():
        if name not in _INDEXED:
            continue
        for row in entity.rows:
            if any(isinstance(value, str) and wanted in value.casefold() for value in row.values()):
                documents.append({"EntityName": name, "Id": row.get("Id"), "Code": row.get("Code")})
    return documents


def command(tenant: Tenant, sent: Any) -> list[Row]:
    if not isinstance(sent, list):
        raise ValueError(sent)
    tenant.commands.extend(sent)
    return [_execute(tenant, each) for each in sent]


def _execute(tenant: Tenant, command: Any) -> Row:
    name = text_of(command, "Name")
    if name != UNLOCK_LOCATION:
        raise DotNetError("TypeLoadException", f"Impossible de charger le type '{name}'.")
    properties = command.get("Properties")
    code = None
    if isinstance(properties, dict):
        code = properties.get("LocationCode")
    for location in tenant.entities["Location"].rows:
        if location["Code"] == code:
            location.update(IsLocked=False, LockReason=None, LockedAt=None)
            return {"Id": command.get("Id"), "Succeeded": True}
    raise DotNetError("ArgumentException", f"LocationCode : l'emplacement '{code or ''}' est introuvable.")
