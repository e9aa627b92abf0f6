"""The demo's data, as the offline tenant reads it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from wmsdiag.demo.model import APPLICATION, NOW, YARD, StoredTable, VisitStatus
from wmsdiag.demo.seed.yard import seed_yard_dictionary, seed_yard_entities
from wmsdiag.demo.tenant import Tenant
from wmsdiag.engine import tables as stored
from wmsdiag.engine.tables import SqlTable
from wmsdiag.linq.tables import Field

PAGE_CAP = 500

_ENUMERATIONS = {VisitStatus.__name__: tuple((each.value, each.name) for each in VisitStatus)}


@dataclass
class DemoWarehouse:
    """Copies a query's tables into SQLite as they are at that moment, so that any change to the tenant shows."""

    tenant: Tenant
    now = NOW

    def tables(self, application: str) -> dict[str, SqlTable] | None:
        if application not in (APPLICATION, YARD):
            return None
        tables = {}
        for number, (name, entity) in enumerate(self._entities(application).items()):
            fields = tuple(map(_as_described, entity.fields))
            tables[name] = SqlTable(entity.table_name, f"t{number}", fields, _ENUMERATIONS)
        return tables

    @contextmanager
    def reading(self, application: str, tables: Sequence[SqlTable]) -> Iterator[sqlite3.Connection]:
        rows = {entity.table_name: entity.rows for entity in self._entities(application).values()}
        with closing(stored.connect(None, read_only=False)) as connection:
            for table in tables:
                names = [column.name for column in table.columns]
                stored.create(connection, table)
                stored.insert(connection, table, ({n: row.get(n) for n in names} for row in rows[table.table_name]))
            yield connection

    def elements(self, application: str, tenant: str, kind: str, page: slice) -> list[Any] | None:
        kinds = seed_yard_dictionary() if application == YARD else self.tenant.dictionary
        if kind not in kinds:
            return None
        if application not in (APPLICATION, YARD) or tenant != self.tenant.name:
            return []
        return kinds[kind][page][:PAGE_CAP]

    def _entities(self, application: str) -> dict[str, StoredTable]:
        return seed_yard_entities() if application == YARD else self.tenant.entities


@lru_cache(maxsize=1000)
def _as_described(field: Field) -> Field:
    """The field as the demo's Metadata API gives it, which always states a length and whether it is required."""
    length = 255 if field.data_type == "String" else 0
    return replace(field, required=bool(field.required), length=length)
