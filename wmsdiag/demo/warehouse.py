"""The demo's data, as the offline tenant reads it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from wmsdiag.demo.model import APPLICATION, NOW, YARD, StoredTable, VisitStatus
from wmsdiag.demo.seed.yard import seed_yard_dictionary, seed_yard_entities
from wmsdiag.demo.tenant import Tenant
from wmsdiag.engine import tables as stored
from wmsdiag.engine.tables import SqlTable, StoredColumn

PAGE_CAP = 500


@dataclass
class DemoWarehouse:
    """Copies a query's tables into SQLite as they are at that moment, so that any change to the tenant shows."""

    tenant: Tenant
    now = NOW

    def tables(self, application: str) -> dict[str, SqlTable] | None:
        if application not in (APPLICATION, YARD):
            return None
        return {
            name: SqlTable(
                entity.table_name,
                f"t{number}",
                tuple(_column(each.name, each.data_type, each.is_key, each.required) for each in entity.fields),
            )
            for number, (name, entity) in enumerate(self._entities(application).items())
        }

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
def _column(name: str, data_type: str, is_key: bool, required: bool) -> StoredColumn:
    members = tuple((each.value, each.name) for each in VisitStatus) if data_type == VisitStatus.__name__ else ()
    return StoredColumn(name, data_type, is_key, required, 255 if data_type == "String" else 0, members)
