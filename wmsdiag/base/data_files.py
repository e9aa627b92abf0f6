"""A user's CSV file or workbook, as a tool asks a backend for it and as the backend gives it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class StoredField:
    """The field that a column stands for, in the table that has its values: `Product.Code` is Code in Products."""

    table: str
    name: str
    data_type: str | None = None


@dataclass(frozen=True)
class FileQuestion:
    """Which file a tool wants, and how it will read it. A recording needs the latter to know what to mask."""

    # As the caller wrote it.
    file: str
    # The TableName of the entity that the file is compared with.
    table: str
    # By the file's column, as the caller wrote it.
    keys: dict[str, StoredField]
    values: dict[str, StoredField]
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None


@dataclass(frozen=True)
class DataFile:
    """A file's raw bytes."""

    # Its path below the workspace, with forward slashes. Results and messages use it, since it names no user's folder.
    name: str
    content: bytes
