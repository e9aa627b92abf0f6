"""Chooses the part of a graph to export, and notes what that leaves out."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Literal

from wmsdiag.analysis.graphs.exports.document import EdgeRow, Export

STEPS = 2
# More cannot be read in one picture. A line is one edge, or the two between the same nodes.
MAX_NODES = 60
MAX_LINES = 100

# The chosen nodes, each with the neighbour through which it was chosen, if there is one.
Chosen = dict[str, str | None]
# For each node, the weight of its edges with each of its neighbours.
Neighbours = defaultdict[str, defaultdict[str, float]]
# A node, and the neighbour from which it was reached.
Reached = tuple[str, str]


def for_programs(whole: Export) -> Export:
    """Returns the whole graph, or the whole neighbourhood of its centre."""
    if whole.centre is None:
        return whole
    chosen = _neighbourhood(whole, whole.centre)
    return _part(whole, chosen, _edges_among(whole, chosen), _neighbourhood_notes(whole, chosen))


def for_people(whole: Export) -> Export:
    """Returns as much as can be read in a picture: the nodes nearest to the centre, or else the heaviest."""
    if whole.centre is None:
        chosen = _heaviest(whole)
        notes = []
        if len(chosen) < len(whole.nodes):
            notes.append(
                f"Left out: {len(whole.nodes) - len(chosen):,} of {len(whole.nodes):,} nodes. Those with the heaviest "
                "edges are drawn. Pass `around` to see another part, or take a format for programs, such as graphml."
            )
    else:
        near = _neighbourhood(whole, whole.centre)
        chosen = dict(islice(near.items(), MAX_NODES))
        notes = _neighbourhood_notes(whole, near)
        if len(chosen) < len(near):
            direct = sum(node not in chosen for node, origin in near.items() if origin == whole.centre)
            notes.append(
                f"Left out: {len(near) - len(chosen):,} of those {len(near):,} nodes, {direct:,} of them direct "
                "neighbours. The nearest and heaviest are drawn. A format for programs, such as graphml, has all."
            )
    edges = _edges_among(whole, chosen)
    drawn = _main_edges(edges, chosen)
    if len(drawn) < len(edges):
        notes.append(f"Left out: {len(edges) - len(drawn):,} light edges of the {len(edges):,} between these nodes.")
    return _part(whole, chosen, drawn, notes)


def _neighbourhood(whole: Export, centre: str) -> Chosen:
    """Returns the nodes that lead to the centre and those that it leads to, the nearest first."""
    steps_back = _steps(_neighbours(whole, "backwards"), centre)
    steps_on = _steps(_neighbours(whole, "forwards"), centre)
    found: Chosen = {centre: None}
    for back, on in zip(steps_back, steps_on, strict=True):
        for node, origin in _in_turns([back, on]):
            found.setdefault(node, origin)
    return found


def _steps(neighbours: Neighbours, centre: str) -> list[list[Reached]]:
    """Returns the nodes that are reached at each step from the centre, the heaviest first."""
    steps = []
    origins = [centre]
    for _ in range(STEPS):
        from_each_origin = []
        for origin in origins:
            from_each_origin.append([(node, origin) for node in _heaviest_first(neighbours[origin])])
        reached: dict[str, str] = {}
        for node, origin in _in_turns(from_each_origin):
            reached.setdefault(node, origin)
        steps.append(list(reached.items()))
        origins = list(reached)
    return steps


def _heaviest_first(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _in_turns(lists: list[list[Reached]]) -> list[Reached]:
    """Takes the first of each list, then the second of each, and so on, so that a cut leaves some of every list."""
    merged: list[Reached] = []
    for turn in zip_longest(*lists):
        merged.extend(filter(None, turn))
    return merged


def _heaviest(whole: Export) -> Chosen:
    """Returns the nodes with the most weight on their edges. One that would stand alone brings a neighbour."""
    neighbours = _neighbours(whole, "both ways")
    weights = {node.id: sum(neighbours[node.id].values()) for node in whole.nodes}
    chosen: Chosen = {}
    for node in _heaviest_first(weights):
        if node in chosen:
            continue
        others = _heaviest_first(neighbours[node])
        partner = next((other for other in others if other in chosen), None)
        newcomers: Chosen = {node: partner}
        if partner is None and others:
            partner = max(others, key=weights.__getitem__)
            newcomers = {node: partner, partner: None}
        if len(chosen) + len(newcomers) > MAX_NODES:
            break
        chosen.update(newcomers)
    return chosen


def _main_edges(edges: list[EdgeRow], chosen: Chosen) -> list[EdgeRow]:
    """Returns the edges by which the nodes were chosen, and as many of the heaviest others as fit in a picture."""
    weights: defaultdict[frozenset[str], float] = defaultdict(float)
    for edge in edges:
        weights[edge.pair] += edge.weight
    needed = {frozenset((node, origin)) for node, origin in chosen.items()}
    pairs = sorted(weights, key=lambda pair: (pair not in needed, -weights[pair]))
    drawn = set(pairs[:MAX_LINES])
    return [edge for edge in edges if edge.pair in drawn]


def _neighbourhood_notes(whole: Export, near: Chosen) -> list[str]:
    if len(near) == len(whole.nodes):
        return []
    return [
        f"The neighbourhood is what leads to {whole.centre} and what it leads to, within {STEPS} steps: "
        f"{len(near):,} of the graph's {len(whole.nodes):,} nodes."
    ]


def _part(whole: Export, chosen: Chosen, edges: list[EdgeRow], notes: list[str]) -> Export:
    neighbours = _neighbours(whole, "both ways")
    hidden = {}
    for node in chosen:
        left_out = neighbours[node].keys() - chosen.keys()
        if left_out:
            hidden[node] = len(left_out)
    nodes = [node for node in whole.nodes if node.id in chosen]
    return replace(whole, nodes=nodes, edges=edges, notes=[*whole.notes, *notes], hidden_neighbours=hidden)


def _edges_among(whole: Export, chosen: Chosen) -> list[EdgeRow]:
    return [edge for edge in whole.edges if edge.source in chosen and edge.target in chosen]


def _neighbours(whole: Export, direction: Literal["forwards", "backwards", "both ways"]) -> Neighbours:
    """Follows the edges in a direction. A node is not its own neighbour."""
    edges = [edge for edge in whole.edges if edge.source != edge.target]
    neighbours: Neighbours = defaultdict(lambda: defaultdict(float))
    if direction != "backwards":
        for edge in edges:
            neighbours[edge.source][edge.target] += edge.weight
    if direction != "forwards":
        for edge in edges:
            neighbours[edge.target][edge.source] += edge.weight
    return neighbours
