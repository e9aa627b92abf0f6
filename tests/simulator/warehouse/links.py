"""Which records a trace should reach, worked out from the true links."""

from dataclasses import dataclass

from tests.simulator.warehouse.schema import Link
from tests.simulator.warehouse.story import Record


@dataclass(frozen=True)
class Step:
    """One way in which a record is reached."""

    # None for a record that the trace starts from.
    origin: Record | None = None
    link: Link | None = None
    is_upward: bool = False


def reach(records, parents_of, starts, depth):
    """Returns the records within `depth` links of the starts, each with the steps that first reach it.

    From a start and its descendants the links are followed both ways. From a parent they are followed only upwards,
    and to its holds, even past `depth`.
    """
    children = {}
    for record in records:
        for link, parent in parents_of(record):
            children.setdefault(parent, []).append((link, record))
    reached = {record: [Step()] for record in starts}
    descendants = list(starts)
    ancestors = []
    parents = []
    for _ in range(depth):
        downward = {}
        upward = {}
        for origin in descendants:
            for link, child in children.get(origin, []):
                downward.setdefault(child, []).append(Step(origin, link))
        for origin in [*descendants, *ancestors]:
            for link, parent in parents_of(origin):
                upward.setdefault(parent, []).append(Step(origin, link, is_upward=True))
        for record in [*downward, *upward]:
            reached.setdefault(record, downward.get(record, []) + upward.get(record, []))
        descendants = list(downward)
        ancestors = list(upward)
        parents += upward
    for origin in parents:
        for link, child in children.get(origin, []):
            if child.concept == "hold":
                reached.setdefault(child, [Step(origin, link)])
    return reached
