"""What the tenant's data is made of."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

APPLICATION = "EasyWMS"
NOW = datetime(2026, 8, 24, 12)

Row = dict[str, Any]


@dataclass
class Column:
    name: str
    data_type: str
    is_key: bool = False
    required: bool = False


@dataclass
class StoredTable:
    table_name: str
    fields: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
