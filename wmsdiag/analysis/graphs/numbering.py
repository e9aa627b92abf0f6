"""Gives a graph's nodes numbers, in an order that does not depend on how it was read.

The libraries work on numbers, and their results depend on the order of both the nodes and the edges.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from wmsdiag.analysis.graphs.graph import Graph, Node

# This is far coarser than the arithmetic's error, so that equal nodes tie on every platform.
_DECIMALS = 8

# The score of each node, the highest first.
Ranks = dict[Node, float]
# The numbers of an edge's two nodes, and its weight.
NumberedEdge = tuple[int, int, float]


def numbered(graph: Graph) -> tuple[list[Node], Iterable[NumberedEdge]]:
    """Returns the sorted nodes, whose places are their numbers, and the sorted edges between those numbers."""
    import numpy  # It is slow to import, so it is kept out of start-up.

    edges = graph.unsorted_edges
    # Looking nodes up is most of the work. So each end is numbered as it comes, and renumbered in an array.
    as_they_come: defaultdict[Node, int] = defaultdict(itertools.count().__next__)
    sources = numpy.fromiter([as_they_come[edge.source] for edge in edges], int)
    targets = numpy.fromiter([as_they_come[edge.target] for edge in edges], int)
    weights = numpy.fromiter((edge.count * edge.confidence for edge in edges), float)

    # As plain tuples, the nodes sort faster.
    nodes = sorted(as_they_come, key=tuple)
    places = numpy.argsort([as_they_come[node] for node in nodes])
    sources = places[sources]
    targets = places[targets]
    order = numpy.argsort(sources * len(nodes) + targets)
    return nodes, zip(sources[order].tolist(), targets[order].tolist(), weights[order].tolist(), strict=True)


def undirected(graph: Graph) -> tuple[list[Node], list[NumberedEdge]]:
    """Returns the same as `numbered`, with the two directions between each pair of nodes added up."""
    nodes, edges = numbered(graph)
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for source, target, weight in edges:
        weights[min(source, target), max(source, target)] += weight
    return nodes, [(one, other, weight) for (one, other), weight in weights.items()]


def ranked(nodes: list[Node], scores: Iterable[tuple[int, float]]) -> Ranks:
    """Orders nodes by the scores of their numbers. Ties go by number, which is by name."""
    rounded = {number: round(score, _DECIMALS) for number, score in scores}
    order = sorted(sorted(rounded), key=rounded.__getitem__, reverse=True)
    return {nodes[number]: rounded[number] for number in order}
