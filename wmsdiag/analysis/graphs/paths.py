"""The best path between two nodes, within a number of hops."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from wmsdiag.analysis.graphs.graph import Edge, Graph, Node

Cost = Literal["strongest", "cheapest", "combined"]


class Hop(NamedTuple):
    """An edge, with how far it can be relied on."""

    edge: Edge
    # Its confidence. In a flow, its share of the rows that leave its source.
    strength: float


class Path(NamedTuple):
    """Hops that follow each other."""

    hops: tuple[Hop, ...] = ()
    # The product of its hops' strengths.
    strength: float = 1.0
    # The sum of 1 / (confidence * count).
    length: float = 0.0

    def then(self, hop: Hop) -> "Path":
        return Path((*self.hops, hop), self.strength * hop.strength, self.length + 1 / hop.edge.weight)


def best_path(graph: Graph, source: Node, target: Node, cost: Cost, max_hops: int) -> Path | None:
    """Runs Bellman-Ford for `max_hops` rounds.

    Dijkstra keeps only the best way to each node, which may have too many hops left to reach the target.
    """
    leaving = _leaving(graph)
    best = {source: Path()}
    improved = dict(best)
    for _ in range(max_hops):
        # Each round extends only the paths of the round before, so that it adds one hop and no more.
        latest, improved = improved, {}
        for node, path in latest.items():
            for hop in leaving[node]:
                end, longer = hop.edge.target, path.then(hop)
                if end not in best or _order(longer, cost) < _order(best[end], cost):
                    best[end] = improved[end] = longer
    return best.get(target)


def fewest_hops(graph: Graph, source: Node, target: Node) -> int | None:
    """None if there is no path of any length."""
    leaving = _leaving(graph)
    seen, reached, hops = {source}, {source}, 0
    while reached and target not in reached:
        reached = {hop.edge.target for node in reached for hop in leaving[node]} - seen
        seen |= reached
        hops += 1
    return hops if reached else None


def _leaving(graph: Graph) -> defaultdict[Node, list[Hop]]:
    totals: Counter[Node] = Counter()
    for edge in graph.edges:
        totals[edge.source] += edge.count
    leaving = defaultdict(list)
    for edge in graph.edges:
        strength = edge.count / totals[edge.source] if graph.kind == "flow" else edge.confidence
        leaving[edge.source].append(Hop(edge, strength))
    return leaving


def _order(path: Path, cost: Cost) -> tuple[float, float, tuple[Hop, ...]]:
    """The best path comes first. The last ties go by name."""
    match cost:
        case "strongest":
            return -path.strength, len(path.hops), path.hops
        case "cheapest":
            return len(path.hops), -path.strength, path.hops
        case "combined":
            return path.length, len(path.hops), path.hops
