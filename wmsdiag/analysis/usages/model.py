"""The nodes and edges of the dependencies."""

from typing import Literal, NamedTuple

from wmsdiag.wms.dictionary import Element

ENTITY = "Entity"
PARAMETER = "Parameter"
# The type of what is looked for and names nothing.
TEXT = "Text"
# For the `not_scanned` of an answer that does without them.
NO_RELATIONS = "the relations between entities, which find_usages adds"

Evidence = Literal["id", "table", "relation", "name", "text", "shared_name", "word"]
# An order of trust, and not measured probabilities.
CONFIDENCE: dict[Evidence, float] = {
    "id": 1.0,
    "table": 0.9,
    "relation": 0.8,
    "name": 0.7,
    "text": 0.5,
    "shared_name": 0.4,
    "word": 0.3,
}


class Node(NamedTuple):
    """An element with all its versions, an entity or a parameter."""

    name: str
    element_type: str


class Edge(NamedTuple):
    """The best evidence that one node uses another. `Dependencies.locate` gives its path and snippet."""

    user: Node
    used: Node
    evidence: Evidence
    # How often that evidence occurs.
    occurrences: int
    # What was found, in lower case. For a relation, its two fields.
    spelling: str
    # The version of the user that has it. None for a relation.
    element: Element | None

    @property
    def confidence(self) -> float:
        return CONFIDENCE[self.evidence]
