"""A row that a trace has reached."""

from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.linq.tables import Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relation, codes_of, key_of


@dataclass(frozen=True, eq=False)
class RelatedRow:
    """A whole row, and how it was reached."""

    entity: Entity
    table: Table
    values: Object
    # A parent is pointed to by `origin`, and a child points to it. A mention has the code, but not as its own.
    kind: Literal["match", "mention", "parent", "child"]
    depth: int = 0
    relation: Relation | None = None
    origin: "RelatedRow | None" = None

    @property
    def identifiers(self) -> list[str]:
        """The row's code and then its key, leaving out either if the row has none."""
        fields = codes_of(self.entity, self.table)[:1]
        if key := key_of(self.entity, self.table):
            fields.append(key)
        identifiers = []
        for field in fields:
            value = member(self.values, field.name)
            if value not in (None, "") and str(value) not in identifiers:
                identifiers.append(str(value))
        return identifiers

    def __str__(self) -> str:
        if not self.identifiers:
            return self.entity.name
        return f"{self.entity.name} {clip(self.identifiers[0], 80)}"
