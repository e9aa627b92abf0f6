"""Compares JSON values exactly, and sums up those that a snapshot does not spell out."""

import hashlib
import json
from typing import Any

from wmsdiag.base.jsontext import Object


def canonical(value: Any) -> str:
    """Returns a text that only equal values share. In Python itself, true equals 1."""
    return json.dumps(value, sort_keys=True)


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:16]


def cells_of(row: Any) -> Object:
    """Returns a row's cells by column. A row that is a bare value has one column, which has no name."""
    return row if isinstance(row, dict) else {"": row}


def of_columns(rows: list[Any]) -> dict[str, str]:
    """Returns a digest of each column's cells in their order. A missing cell is not a null."""
    table = [cells_of(row) for row in rows]
    digests = {}
    for name in dict.fromkeys(name for cells in table for name in cells):
        digests[name] = digest([[cells[name]] if name in cells else [] for cells in table])
    return digests


def of_rows(rows: list[Any]) -> list[str]:
    """Returns a few digits for each row. They are enough to find a row that changed, and prove nothing."""
    return [digest(row)[:4] for row in rows]
