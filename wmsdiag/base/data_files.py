"""A user's CSV file or workbook, as a tool asks a backend for it and as the backend gives it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class FileQuestion:
    """Which file a tool wants, and how it will read it. A recording needs the latter to know what to mask."""

    # As the caller wrote it.
    file: str
    # The name that the metadata has for the entity that the file is compared with.
    entity: str
    # By the file's column, as the caller wrote it: the field that it stands for, such as `Product.Code`.
    keys: dict[str, str]
    values: dict[str, str]
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None


@dataclass(frozen=True)
class DataFile:
    """A file's raw bytes."""

    # Its path below the workspace, with forward slashes. Results and messages use it, since it names no user's folder.
    name: str
    content: bytes
