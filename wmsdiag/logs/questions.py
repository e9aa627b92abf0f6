"""What the log tools ask, and what they are answered."""

from dataclasses import dataclass, field
from typing import Any, Literal

Level = Literal["trace", "debug", "info", "warning", "error", "fatal"]


@dataclass(frozen=True, kw_only=True)
class ListFiles:
    """Asks for the log files. Items, newest first: `file`, `size`, `modified`."""

    offset: int
    limit: int


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The page and the filters that every question about the files' contents has."""

    offset: int
    limit: int
    file: str | None = None
    # Inclusive bounds, `YYYY-MM-DDTHH:MM:SS[.ffffff]`, compared with the time as the log writes it.
    since: str | None = None
    until: str | None = None
    # This level and above.
    level: Level | None = None


@dataclass(frozen=True, kw_only=True)
class Tail(Reading):
    """Asks for the last lines. Items, newest first: `file`, `text`."""


@dataclass(frozen=True, kw_only=True)
class Search(Reading):
    """Asks for the lines that match a query. Items, newest first: `file`, `line`, `text`, `before`, `after`."""

    query: str
    regex: bool = False
    context_lines: int = 0


@dataclass(frozen=True, kw_only=True)
class Summary(Reading):
    """Asks for the entries, grouped by pattern.

    Items, most frequent first: `level`, `pattern`, `count`, `first`, `last`, `file`, `line`, `example`.
    """


Question = ListFiles | Tail | Search | Summary


@dataclass(frozen=True)
class Answer:
    """One page of items, in answer to a question."""

    items: list[dict[str, Any]]
    # None when unknown, as after running out of time.
    total: int | None
    # Whether items follow these, at `offset + len(items)`.
    more: bool
    # Whether anything else was left out: a line cut short, a file not reached.
    partial: bool = False
    warnings: list[str] = field(default_factory=list)
