"""Writes records as the rows of a schema, with the flaws that real data has."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import UUID

from tests.simulator.case import Case
from tests.simulator.tenant.database import Database
from tests.simulator.warehouse.clocks import Clocks
from tests.simulator.warehouse.concepts import TIME_TYPES
from tests.simulator.warehouse.schema import has_empty_ids
from tests.simulator.warehouse.story import Story

EMPTY_VALUES = {"Guid": UUID(int=0), "Int32": 0, "Int64": 0, "String": ""}


@dataclass
class RowWriter:
    case: Case
    story: Story
    entities: dict
    clocks: Clocks
    database: Database
    generation: int
    _written: dict = field(default_factory=dict)

    def row(self, record):
        if record not in self._written:
            self._written[record] = self._new_row(record)
        return self._written[record]

    def id_of(self, record):
        id_type = self.entities[record.concept].id.type
        if id_type == "Guid":
            random = self.case.random(f"id {self.generation} of {record.concept} {record.serial}")
            return UUID(int=random.getrandbits(128), version=4)
        if id_type == "String":
            # Nobody could tell such an id from a code, so every copy has the same.
            return f"K{record.serial}"
        # Each table counts by itself, so one number is the id of many things. Another copy has them in another order.
        shuffle = self.case.random(f"ids of {record.concept}").randint(1, 7) if self.generation else 0
        number = ((record.serial - 1) ^ shuffle) + 1
        return 2**53 + number if id_type == "Int64" else number

    def _new_row(self, record):
        entity = self.entities[record.concept]
        row = {}
        if entity.id:
            row[entity.id.name] = self.id_of(record)
        if entity.code:
            row[entity.code.name] = record.code
        for link in entity.links.values():
            row |= self._link_cells(record, link)
        for fact, column in entity.facts.items():
            row[column.name] = record.facts[fact]
            if self.story.concepts[record.concept].facts[fact] in TIME_TYPES:
                row[column.name] = self._time_cell(column, record.facts[fact])
        for extra, column in entity.extras.items():
            row[column.name] = f"<{record.serial}>" if extra == "label" else f'{{"rack": {record.serial}}}'
        return row

    def _time_cell(self, column, instant):
        if instant:
            return self.clocks.in_row(instant)
        if not column.is_required:
            return None
        placeholder = datetime(self.case.pick("placeholder_year", [1, 1753, 1900]), 1, 1)
        return placeholder.replace(tzinfo=UTC) if column.type == "DateTimeOffset" else placeholder

    def _link_cells(self, record, link):
        parent = link.parent_of(record)
        if parent is None:
            return {column.name: EMPTY_VALUES[column.type] if column.is_required else None for column in link.columns}
        cells = {}
        if link.type:
            cells[link.type.name] = self._type_name(self.entities[parent.concept])
        if link.id:
            cells[link.id.name] = str(self.id_of(parent)) if link.id.type == "String" else self.id_of(parent)
        if link.code:
            cells[link.code.name] = parent.code
        # A thing with a code of its own may have its links in its key, where they are always filled in well.
        if link.code and not self.story.concepts[record.concept].code and not link.completes:
            cells |= self._flaws(record, link, parent)
        return cells

    def _type_name(self, entity):
        names = {
            "entity": entity.name,
            "upper": entity.name.upper(),
            "table": entity.table_name,
            "class": f"Acme.Wms.Model.{entity.name}",
        }
        return names[self.case.pick("type_names", ["entity", *names])]

    def _flaws(self, record, link, parent):
        """Returns cells that are badly filled in, but from which the parent can still be told."""
        cells = {}
        if record.serial % 3 == 1:
            if link.id and has_empty_ids(self.case):
                cells[link.id.name] = EMPTY_VALUES[link.id.type]
            if link.code.type == "String":
                cells[link.code.name] = self._respelt(parent.code)
        elif link.id and parent.concept == "pallet" and self.case.has("stale_codes", 0.25):
            # The pallets were labelled again, and the row still has a code that is now the first one's.
            cells[link.code.name] = self.story.records["pallet"][0].code
        return cells

    def _respelt(self, code):
        """Returns a code in another spelling that the database holds equal."""
        if self.database.ignores_case and self.case.has("codes_in_lower_case", 0.2):
            code = code.lower()
        if self.database.is_sql_server and self.case.has("padded_codes", 0.15):
            code = code.ljust(12)
        return code
