"""Repeatable pseudo-random values, and a short way to write a table."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, TypeVar
from uuid import UUID

from wmsdiag.demo.model import NOW, StoredTable
from wmsdiag.linq.tables import Field

T = TypeVar("T")


def number(label: str, below: int) -> int:
    return int.from_bytes(sha256(label.encode()).digest()[:16]) % below


def pick(label: str, choices: Sequence[T]) -> T:
    return choices[number(label, len(choices))]


def guid(kind: str, code: str) -> UUID:
    return UUID(int=number(f"{kind}/{code}", 2**128), version=4)


def past(label: str, days: int = 60) -> datetime:
    """A moment before yesterday noon."""
    return NOW - timedelta(days=1, seconds=number(label, days * 86400))


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def table(name: str, table_name: str, columns: str, rows: Iterable[Sequence[Any]]) -> dict[str, StoredTable]:
    """An entity with the columns `Code Weight:Decimal?`: a String unless typed, and required unless marked `?`.

    The key `Id` comes from the first column.
    """
    fields = [Field("Id", "Guid", is_key=True, required=True)]
    for column in columns.split():
        field_name, _, data_type = column.removesuffix("?").partition(":")
        fields.append(Field(field_name, data_type or "String", required=not column.endswith("?")))
    names = [field.name for field in fields]
    stored = [dict(zip(names, (guid(name, str(row[0])), *row), strict=True)) for row in rows]
    # A database promises no order, so a client that pages without sorting must not get one by luck.
    stored.sort(key=lambda row: row["Id"].node)
    return {name: StoredTable(table_name, fields, stored)}
