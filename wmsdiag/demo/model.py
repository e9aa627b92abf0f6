"""What the tenant's data is made of."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any

APPLICATION = "EasyWMS"
YARD = "DemoYard"
NOW = datetime(2026, 8, 24, 12)

Row = dict[str, Any]


class VisitStatus(IntEnum):
    """A .NET enumeration. Rows show its number, and `ToString` gives its name."""

    Expected = 0
    Docked = 1
    Left = 2


@dataclass
class Column:
    """A column of a stored table, as the Metadata API describes it."""

    name: str
    data_type: str
    is_key: bool = False
    required: bool = False


@dataclass
class StoredTable:
    """One entity's columns and rows."""

    table_name: str
    fields: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
