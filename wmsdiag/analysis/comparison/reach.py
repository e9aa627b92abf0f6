"""Says of each difference in the configuration how many elements it can reach."""

import asyncio
import re
from collections.abc import Sequence

from wmsdiag.analysis.comparison.report import Section
from wmsdiag.analysis.comparison.sides import Side, Sides
from wmsdiag.analysis.usages.dependencies import Dependencies
from wmsdiag.analysis.usages.model import ENTITY, NO_RELATIONS, PARAMETER, Component
from wmsdiag.base.calls import aside
from wmsdiag.base.errors import ToolError
from wmsdiag.base.tasks import gathered

# What tells apart the versions of an element, or two entities of one name.
_QUALIFIER = re.compile(r" \([^()]*\)$")


async def add_reach(sides: Sides, sections: Sequence[Section]) -> list[str]:
    """Counts what uses each changed item on either side, directly or not. Returns what was not scanned for that."""
    if not any(section.differences for section in sections):
        return []
    scanned = await gathered(map(_references, sides))
    both = [each for each in scanned if each]
    for section in sections:
        await asyncio.to_thread(_count, section, both)
    gaps = [each.not_scanned if each else ["no element could be read"] for each in scanned]
    shared = [gap for gap in gaps[0] if gap in gaps[1]]
    own = [f"{side.name}: {gap}" for side, each in zip(sides, gaps, strict=True) for gap in each if gap not in shared]
    if any(section.title == "schema" and section.differences for section in sections):
        shared.append(NO_RELATIONS)
    return shared + own


async def _references(side: Side) -> Dependencies | None:
    # The differences stand without it.
    async with side.reading("the references"):
        try:
            with aside():
                return await side.scanner.references()
        except ToolError as error:
            if error.code == "cassette_miss":
                raise
    return None


def _count(section: Section, both: list[Dependencies]) -> None:
    known = {node for each in both for node in each.nodes}
    nodes = {}
    for name in {each.name for each in section.differences}:
        for node in (_node(section, _QUALIFIER.sub("", name)), _node(section, name)):
            if node in known:
                nodes[name] = node
    reached: dict[str, set[Component]] = {name: set() for name in nodes}
    for side, other in zip(both, reversed(both), strict=True):
        # What uses an item that its own side lacks is what that change has broken.
        dangling = side.dangling(set(nodes.values()).difference(side.nodes), other)
        for name, node in nodes.items():
            reached[name] |= side.reachable(dangling.get(node) or side.users_of([node])) - {node}
    counts = {name: len(each) for name, each in reached.items()}
    section.differences = [each._replace(reach=counts.get(each.name)) for each in section.differences]


def _node(section: Section, name: str) -> Component:
    if section.title == "dictionary":
        kind, _, rest = name.partition(" ")
        return Component(rest, kind)
    return Component(name, PARAMETER if section.title == "parameters" else ENTITY)
