"""The content that every format writes: two tables, and the notes that a reader needs to trust them."""

from dataclasses import dataclass, field
from typing import NamedTuple

# The content of each file, by the end of its name.
Files = dict[str, bytes]
# An edge with a lower confidence is drawn dashed.
SURE = 0.8


class NodeRow(NamedTuple):
    """A node. Its id is unique and printable, and equals its name unless the name is not."""

    id: str
    name: str
    type: str


class EdgeRow(NamedTuple):
    """An edge between two nodes, which are given by their ids."""

    source: str
    target: str
    weight: float
    count: int  # type: ignore[assignment]
    confidence: float

    @property
    def pair(self) -> frozenset[str]:
        """The two ends in no order. A picture draws the edges of one pair as one line."""
        return frozenset((self.source, self.target))

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < SURE


@dataclass(frozen=True)
class Export:
    """The part of a graph that is written to files. Its secrets are already redacted, and its values masked."""

    title: str
    # These say where the data is from, and what is missing.
    notes: list[str]
    nodes: list[NodeRow]
    edges: list[EdgeRow]
    is_flow: bool
    # The id of the node whose neighbourhood was asked for.
    centre: str | None = None
    # How many neighbours of a node are not among `nodes`. A node with none is left out.
    hidden_neighbours: dict[str, int] = field(default_factory=dict)


def encoded(text: str) -> bytes:
    """Returns the text in UTF-8. Half a surrogate pair, which UTF-8 cannot hold, is spelt out as an escape."""
    return text.encode(errors="backslashreplace")
