"""What every format writes: two tables, and the notes that a reader needs to trust them."""

from dataclasses import dataclass, field
from typing import NamedTuple

# The content of each file, by the end of its name.
Files = dict[str, bytes]
# The confidence below which an edge is drawn dashed.
SURE = 0.8


class NodeRow(NamedTuple):
    """A node. Its id is unique and printable, and is its name wherever that is both."""

    id: str
    name: str
    type: str


class EdgeRow(NamedTuple):
    """An edge between two ids."""

    source: str
    target: str
    weight: float
    count: int  # type: ignore[assignment]
    confidence: float

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < SURE


@dataclass(frozen=True)
class Document:
    """The part of a graph that is exported, with nothing secret or masked left in it."""

    title: str
    # Where the data is from, and what is missing.
    notes: list[str]
    nodes: list[NodeRow]
    edges: list[EdgeRow]
    is_flow: bool
    # The id of the node that it is the neighbourhood of.
    centre: str | None = None
    # For each node that has any: how many of its neighbours are not among `nodes`.
    hidden_neighbours: dict[str, int] = field(default_factory=dict)


def encoded(text: str) -> bytes:
    """UTF-8, with half a surrogate pair spelt out."""
    return text.encode(errors="backslashreplace")
