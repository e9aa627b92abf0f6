"""Finds the best path between two nodes, within a number of hops."""

from collections import Counter, defaultdict, deque
from typing import Literal, NamedTuple

from wmsdiag.analysis.graphs.graph import Edge, Graph, Node

Cost = Literal["strongest", "cheapest", "combined"]


class Hop(NamedTuple):
    """An edge, with how far it can be relied on."""

    edge: Edge
    # Its confidence. In a flow, its share of the rows that leave its source.
    strength: float


class GraphPath(NamedTuple):
    """A way through the graph, in which each hop starts where the last one ended."""

    hops: tuple[Hop, ...] = ()
    # The product of its hops' strengths.
    strength: float = 1.0
    # The sum of 1 / (confidence * count).
    length: float = 0.0

    def then(self, hop: Hop) -> "GraphPath":
        return GraphPath((*self.hops, hop), self.strength * hop.strength, self.length + 1 / hop.edge.weight)


def best_path(graph: Graph, source: Node, target: Node, cost: Cost, max_hops: int) -> GraphPath | None:
    """Returns the best path of at most `max_hops` hops, or None if there is none.

    This is Bellman-Ford's method. Dijkstra's keeps only the best way to each node, and that may have used too
    many hops to go on to the target.
    """
    leaving = _leaving(graph)
    best = {source: GraphPath()}
    improved = dict(best)
    for _ in range(max_hops):
        # Each round extends only the paths of the round before, so that it adds one hop and no more.
        latest = improved
        improved = {}
        for node, path in latest.items():
            for hop in leaving[node]:
                end = hop.edge.target
                longer = path.then(hop)
                if end not in best or _order(longer, cost) < _order(best[end], cost):
                    best[end] = longer
                    improved[end] = longer
    return best.get(target)


def fewest_hops(graph: Graph, source: Node, target: Node) -> int | None:
    """Returns the number of hops in the shortest path, or None if there is no path of any length."""
    leaving = _leaving(graph)
    hops = {source: 0}
    waiting = deque([source])
    while waiting:
        node = waiting.popleft()
        for hop in leaving[node]:
            if hop.edge.target not in hops:
                hops[hop.edge.target] = hops[node] + 1
                waiting.append(hop.edge.target)
    return hops.get(target)


def _leaving(graph: Graph) -> defaultdict[Node, list[Hop]]:
    """Returns the hops that start at each node."""
    totals: Counter[Node] = Counter()
    for edge in graph.edges:
        totals[edge.source] += edge.count
    leaving = defaultdict(list)
    for edge in graph.edges:
        strength = edge.confidence
        if graph.kind == "flow":
            strength = edge.count / totals[edge.source]
        leaving[edge.source].append(Hop(edge, strength))
    return leaving


def _order(path: GraphPath, cost: Cost) -> tuple[float, float, tuple[Hop, ...]]:
    """Returns a key by which the best path sorts first. Paths that are equally good sort by name."""
    match cost:
        case "strongest":
            return -path.strength, len(path.hops), path.hops
        case "cheapest":
            return len(path.hops), -path.strength, path.hops
        case "combined":
            return path.length, len(path.hops), path.hops
