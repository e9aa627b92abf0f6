"""Chooses the part of a graph to export, and notes what that leaves out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from wmsdiag.analysis.graphs.exports.document import Document, EdgeRow

STEPS = 2
# More cannot be read in one picture. A line is one edge, or the two between the same nodes.
MAX_NODES, MAX_LINES = 60, 100

# Nodes, each with the neighbour through which it was chosen.
Chosen = dict[str, str | None]
# For each node, the weight of its edges with each neighbour.
Neighbours = defaultdict[str, defaultdict[str, float]]


def for_programs(whole: Document) -> Document:
    """The whole graph, or the whole neighbourhood of its centre."""
    if whole.centre is None:
        return whole
    chosen = _around(whole, whole.centre)
    return _part(whole, chosen, _among(whole, chosen), _neighbourhood_notes(whole, chosen))


def for_people(whole: Document) -> Document:
    """As much as can be read in a picture: the nodes nearest to the centre, or else those with the heaviest edges."""
    if whole.centre is None:
        chosen, notes = _heaviest(whole), []
        if len(chosen) < len(whole.nodes):
            notes.append(
                f"Left out: {len(whole.nodes) - len(chosen):,} of {len(whole.nodes):,} nodes. Those with the heaviest "
                "edges are drawn. Pass `around` to see another part, or take a format for programs, such as graphml."
            )
    else:
        near = _around(whole, whole.centre)
        chosen, notes = dict(islice(near.items(), MAX_NODES)), _neighbourhood_notes(whole, near)
        if len(chosen) < len(near):
            direct = sum(node not in chosen for node, origin in near.items() if origin == whole.centre)
            notes.append(
                f"Left out: {len(near) - len(chosen):,} of those {len(near):,} nodes, {direct:,} of them direct "
                "neighbours. The nearest and heaviest are drawn. A format for programs, such as graphml, has all."
            )
    edges = _among(whole, chosen)
    drawn = _main_edges(edges, chosen)
    if len(drawn) < len(edges):
        notes.append(f"Left out: {len(edges) - len(drawn):,} light edges of the {len(edges):,} between these nodes.")
    return _part(whole, chosen, drawn, notes)


def _around(whole: Document, centre: str) -> Chosen:
    """What leads to the centre and what it leads to, nearest first, each with the node that it was reached from."""
    forwards = _neighbours((edge.source, edge.target, edge.weight) for edge in whole.edges)
    backwards = _neighbours((edge.target, edge.source, edge.weight) for edge in whole.edges)
    found: Chosen = {centre: None}
    for rings in zip(_rings(backwards, centre), _rings(forwards, centre), strict=True):
        for node, origin in _in_turns(ring.items() for ring in rings):
            found.setdefault(node, origin)
    return found


def _rings(neighbours: Neighbours, centre: str) -> Iterator[dict[str, str]]:
    """The nodes that each step reaches, each with the one that it was reached from."""
    origins = [centre]
    for _ in range(STEPS):
        ring: dict[str, str] = {}
        for node, origin in _in_turns([(node, each) for node in _by_weight(neighbours[each])] for each in origins):
            ring.setdefault(node, origin)
        yield ring
        origins = list(ring)


def _by_weight(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _in_turns(lists: Iterable[Iterable[tuple[str, str]]]) -> list[tuple[str, str]]:
    """The first of each list, then the second of each, so that a cut leaves something of every list."""
    placed = [each for items in lists for each in enumerate(items)]
    return [item for _, item in sorted(placed, key=lambda each: each[0])]


def _heaviest(whole: Document) -> Chosen:
    """The nodes with the most weight on their edges. One that would stand alone brings its heaviest neighbour."""
    neighbours = _undirected(whole)
    weights = {node.id: sum(neighbours[node.id].values()) for node in whole.nodes}
    chosen: Chosen = {}
    for node in _by_weight(weights):
        if node in chosen:
            continue
        others = _by_weight(neighbours[node])
        partner = next((other for other in others if other in chosen), None)
        if partner is None and others:
            partner = max(others, key=weights.__getitem__)
        newcomers = {node, partner or node} - chosen.keys()
        if len(chosen) + len(newcomers) > MAX_NODES:
            break
        chosen[node] = partner
        chosen.setdefault(partner or node, None)
    return chosen


def _main_edges(edges: list[EdgeRow], chosen: Chosen) -> list[EdgeRow]:
    """The edges by which the nodes were chosen, and then the heaviest."""
    weights: defaultdict[frozenset[str], float] = defaultdict(float)
    for edge in edges:
        weights[frozenset((edge.source, edge.target))] += edge.weight
    needed = set(map(frozenset, chosen.items()))
    lines = set(sorted(weights, key=lambda line: (line not in needed, -weights[line]))[:MAX_LINES])
    return [edge for edge in edges if frozenset((edge.source, edge.target)) in lines]


def _neighbourhood_notes(whole: Document, near: Chosen) -> list[str]:
    if len(near) == len(whole.nodes):
        return []
    return [
        f"The neighbourhood is what leads to {whole.centre} and what it leads to, within {STEPS} steps: "
        f"{len(near):,} of the graph's {len(whole.nodes):,} nodes."
    ]


def _part(whole: Document, chosen: Chosen, edges: list[EdgeRow], notes: list[str]) -> Document:
    neighbours = _undirected(whole)
    hidden = {node: count for node in chosen if (count := len(neighbours[node].keys() - chosen.keys()))}
    nodes = [node for node in whole.nodes if node.id in chosen]
    return replace(whole, nodes=nodes, edges=edges, notes=[*whole.notes, *notes], hidden_neighbours=hidden)


def _among(whole: Document, chosen: Chosen) -> list[EdgeRow]:
    return [edge for edge in whole.edges if edge.source in chosen and edge.target in chosen]


def _undirected(whole: Document) -> Neighbours:
    forwards = [(edge.source, edge.target, edge.weight) for edge in whole.edges]
    return _neighbours([*forwards, *((target, source, weight) for source, target, weight in forwards)])


def _neighbours(edges: Iterable[tuple[str, str, float]]) -> Neighbours:
    neighbours: Neighbours = defaultdict(lambda: defaultdict(float))
    for source, target, weight in edges:
        if source != target:
            neighbours[source][target] += weight
    return neighbours
