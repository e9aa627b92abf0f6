"""A row that a trace has reached."""

from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.jsontext import clip
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.relations import EntityRow, OwnFields, Relation, is_empty


@dataclass(eq=False)
class RelatedRow(EntityRow):
    """A whole row, and how it was reached."""

    own: OwnFields
    # The same for this row whichever query gave it, and different for every other row of its entity.
    key: str
    # A parent is pointed to by `origin`, and a child points to it. A mention has the code, but not as its own.
    # A bearing row points to a parent and tells of its state, as a lock does.
    kind: Literal["match", "mention", "parent", "child", "bearing"]
    relation: Relation | None = None
    origin: "RelatedRow | None" = None
    # The fields that tell it from other rows with its code, if there are any.
    scope: tuple[Field, ...] = ()

    @property
    def table(self) -> Table:
        return self.own.table

    @property
    def depth(self) -> int:
        return self.origin.depth + 1 if self.origin else 0

    @property
    def start(self) -> "RelatedRow":
        """The row with the traced code from which this one was reached."""
        return self.origin.start if self.origin else self

    @property
    def identifiers(self) -> list[str]:
        """The row's code and then its key, leaving out either if the row has none."""
        identifiers = []
        for field in filter(None, [*self.own.codes[:1], self.own.key]):
            value = self.value(field)
            if not is_empty(value) and str(value) not in identifiers:
                identifiers.append(str(value))
        return identifiers

    def __str__(self) -> str:
        parts = [self.entity.name]
        if self.identifiers:
            parts.append(clip(self.identifiers[0], 80))
        if self.scope:
            values = ", ".join(f"{field.name}={clip(str(self.value(field)), 80)}" for field in self.scope)
            parts.append(f"[{values}]")
        return " ".join(parts)
