"""Finds the communities of a graph by Louvain's method. The same graph always gives the same ones."""

import math
import random
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from wmsdiag.analysis.graphs.graph import Graph, Node
from wmsdiag.analysis.graphs.numbering import NumberedEdge, ranked, undirected

if TYPE_CHECKING:
    import networkx

# The method depends on luck, so it is tried several times, as far as the size of the graph allows.
_MAX_TRIES = 10
_MAX_EDGES_TRIED = 20_000
# networkx can move nodes back and forth for ever between communities that tie. So no two weights are quite equal.
_JITTER = 1e-6
_MAX_SWEEPS = 20


class Partition(NamedTuple):
    """A graph's communities, the largest first. Each starts with the members that are most tied to the others."""

    communities: list[list[Node]]
    modularity: float


def communities(graph: Graph) -> Partition:
    """Divides the graph into connected communities, and ignores direction."""
    import networkx  # It is slow to import, so it is kept out of start-up.

    # Numbers hash alike in every process and names do not, so the order of the library's sets is always the same.
    nodes, edges = undirected(graph)
    network = networkx.Graph()
    network.add_weighted_edges_from(edges)
    jittered = networkx.Graph()
    jittered.add_weighted_edges_from(_jittered(edges))

    best: list[set[int]] = []
    best_modularity = -math.inf
    tries = max(1, min(_MAX_TRIES, _MAX_EDGES_TRIED // len(edges)))
    for seed in range(tries):
        found = []
        for members in _divided(jittered, seed):
            # A community falls apart if the node that held it together has moved to another.
            found.extend(networkx.connected_components(network.subgraph(members)))
        modularity = round(networkx.community.modularity(network, found), 6)
        if modularity > best_modularity:
            best = found
            best_modularity = modularity

    ordered = []
    for members in best:
        ties = network.subgraph(members).degree(weight="weight")
        ordered.append(list(ranked(nodes, ties)))
    ordered.sort(key=lambda community: (-len(community), community[0]))
    # Adding zero turns -0.0 into 0.0.
    return Partition(ordered, best_modularity + 0.0)


def _jittered(edges: list[NumberedEdge]) -> list[NumberedEdge]:
    dice = random.Random(0)
    return [(one, other, weight * (1 + _JITTER * dice.random())) for one, other, weight in edges]


def _divided(network: "networkx.Graph", seed: int) -> list[set[int]]:
    """Runs Louvain's method, and then again inside each community, because it never parts what it has once joined."""
    import networkx

    total = network.size(weight="weight")
    parts = []
    for members in _refined(network, networkx.community.louvain_communities(network, seed=seed)):
        inside = network.subgraph(members).copy()
        if not inside.edges:
            parts.append(members)
            continue
        # At this resolution, a gain in the community's own modularity is about a gain in the whole graph's.
        size = sum(degree for _, degree in network.degree(members, weight="weight")) / 2
        resolution = size**2 / (inside.size(weight="weight") * total)
        parts.extend(networkx.community.louvain_communities(inside, resolution=resolution, seed=seed))
    return _refined(network, parts)


def _refined(network: "networkx.Graph", found: list[set[int]]) -> list[set[int]]:
    """Moves each node to the community where it adds the most modularity, until none moves.

    Louvain's method moves only whole groups after its first round, so on a large graph it leaves many a node with
    the neighbour that it happened to join first.
    """
    degrees = dict(network.degree(weight="weight"))
    total = sum(degrees.values())
    homes = {node: number for number, members in enumerate(found) for node in members}
    sizes = [sum(degrees[node] for node in members) for members in found]
    for _ in range(_MAX_SWEEPS):
        before = dict(homes)
        for node, neighbours in network.adjacency():
            sizes[homes[node]] -= degrees[node]
            ties = defaultdict(float, {homes[node]: 0.0})
            for neighbour, edge in neighbours.items():
                if neighbour != node:
                    ties[homes[neighbour]] += edge["weight"]
            gains = {home: tie - sizes[home] * degrees[node] / total for home, tie in ties.items()}
            homes[node] = max(gains, key=gains.__getitem__)
            sizes[homes[node]] += degrees[node]
        if homes == before:
            break

    refined = defaultdict(set)
    for node, home in homes.items():
        refined[home].add(node)
    return list(refined.values())
