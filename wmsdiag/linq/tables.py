"""What an expression is built on: a table and its typed fields."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import closest, did_you_mean

IDENTIFIER = re.compile(r"[^\W\d]\w{0,199}")


@dataclass(frozen=True)
class Field:
    """A field of a table, with what is known of its type. Tenants, dumps and the demo all describe fields so."""

    name: str
    # As the Metadata API spells it, or None when nothing is known.
    data_type: str | None = None
    is_key: bool = False
    # None for these two means that the Metadata API did not say.
    required: bool | None = None
    length: int | None = None


@dataclass(frozen=True)
class Table:
    """A table that can be queried, and its fields."""

    name: str
    # Empty when neither the Metadata API nor a row could tell. Field names are then sent as they are given.
    fields: tuple[Field, ...]
    # The fields of other tables that one query reads through links. They are no part of a row.
    linked: tuple["LinkedField", ...] = ()

    @property
    def field_names(self) -> list[str]:
        return [field.name for field in self.fields]

    def field(self, name: str) -> Field:
        for linked in self.linked:
            if linked.name == name:
                return linked
        if not self.fields:
            return Field(name)
        fields = {field.name: field for field in self.fields}
        return fields[resolve_field(name, fields, self.name)]


class Step(Protocol):
    """The way from a row to the one row of another table that it points to."""

    @property
    def table(self) -> Table: ...

    def match(self, row: str, depth: int) -> str:
        """Writes the condition on `subqueries.row_at(depth)`. No two rows meet it for the same `row`."""


@dataclass(frozen=True, kw_only=True)
class LinkedField(Field):
    """A field of the row that some steps lead to. Its name is its path, such as `Location.Zone.Code`."""

    steps: tuple[Step, ...]
    end: Field


def stored_in(table: Table, field: Field) -> tuple[Table, Field]:
    """Returns the table that has a field's values, and what the field is there."""
    if isinstance(field, LinkedField):
        return field.steps[-1].table, field.end
    return table, field


def resolve_field(name: str, names: Collection[str], owner: str) -> str:
    """Returns the one of the names that is meant, in any case. Raises `unknown_field` if none is, or several are."""
    if name in names:
        return name
    matches = [candidate for candidate in names if candidate.casefold() == name.casefold()]
    if len(matches) == 1:
        return matches[0]
    suggestions = closest(name, names)
    message = f"{owner} has no field {clip(name, 80)!r}.{did_you_mean(suggestions)} "
    raise ToolError("unknown_field", f"{message}Its fields: {clip(', '.join(names), 1000)}.", suggestions)
