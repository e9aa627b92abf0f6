"""Ranks a graph's nodes, and finds its communities. The libraries are slow to import, so each is loaded on use."""

import importlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from wmsdiag.analysis.graphs.graph import Graph, Node
from wmsdiag.base.errors import ToolError

# Far coarser than the arithmetic's error, so that equal nodes tie on every platform.
_DECIMALS = 8
# For the change of all scores together in one step. rustworkx's default can leave an error of a tenth.
_TOLERANCE = 1e-10
_MAX_ITERATIONS = 1000
# A small graph can afford more iterations, and a long chain needs them.
_MAX_EDGE_VISITS = 20_000_000
_SEED = 1

# Two nodes by their places among the sorted nodes, and a weight.
_Link = tuple[int, int, float]
# The score of each node, the highest first.
Ranks = dict[Node, float]


class Partition(NamedTuple):
    """A graph's communities, the largest first. In each, those most tied to the other members come first."""

    communities: list[list[Node]]
    modularity: float


def pagerank(graph: Graph) -> Ranks:
    """Follows edges by their weight, with a damping of 0.85. The scores add up to 1."""
    rustworkx = _library("rustworkx")
    nodes, links = _numbered(graph)
    directed = rustworkx.PyDiGraph()
    directed.extend_from_weighted_edge_list(links)
    scores = rustworkx.pagerank(directed, weight_fn=float, tol=_TOLERANCE / len(nodes), max_iter=_MAX_ITERATIONS)
    return _ranked(nodes, scores.items())


def eigenvector(graph: Graph) -> Ranks:
    """Ranks the largest connected part only, and ignores direction.

    Otherwise the scores would be zeros that mean nothing: all but one part's, or nearly all of an acyclic graph's.
    """
    rustworkx = _library("rustworkx")
    nodes, links = _undirected(graph)
    whole = rustworkx.PyGraph()
    whole.extend_from_weighted_edge_list(links)
    largest = max(rustworkx.connected_components(whole), key=lambda part: (len(part), -min(part)))
    members = sorted(largest)
    places = {member: place for place, member in enumerate(members)}
    links = [(places[one], places[other], weight) for one, other, weight in links if one in places]

    # rustworkx iterates on A + I, which swings for ever on a star or a tree unless A's eigenvalue is near 1.
    squares: defaultdict[int, float] = defaultdict(float)
    for one, other, weight in links:
        squares[one] += weight * weight
        squares[other] += weight * weight
    scale = math.sqrt(max(squares.values()))
    part = rustworkx.PyGraph()
    part.extend_from_weighted_edge_list([(one, other, weight / scale) for one, other, weight in links])
    iterations = max(_MAX_ITERATIONS, _MAX_EDGE_VISITS // len(links))
    try:
        scores = rustworkx.eigenvector_centrality(
            part, weight_fn=float, tol=_TOLERANCE / math.sqrt(len(members)), max_iter=iterations
        )
    except rustworkx.FailedToConverge:
        message = "The eigenvector did not converge, as on a long chain or with two nearly equal centres. Use pagerank."
        raise ToolError("invalid_argument", message) from None
    return _ranked(nodes, ((members[place], score) for place, score in scores.items()))


def communities(graph: Graph) -> Partition:
    """Runs Leiden with a fixed seed, and ignores direction."""
    nodes, links = _undirected(graph)
    named = [(str(one), str(other), weight) for one, other, weight in links]
    _, found = _library("graspologic_native").leiden(named, seed=_SEED, iterations=2)
    community_of = [found[str(place)] for place in range(len(nodes))]

    inner_weight = [0.0] * len(nodes)
    degrees: defaultdict[int, float] = defaultdict(float)
    for one, other, weight in links:
        degrees[community_of[one]] += weight
        degrees[community_of[other]] += weight
        if community_of[one] == community_of[other]:
            inner_weight[one] += weight
            inner_weight[other] += weight
    total = math.fsum(degrees.values())
    modularity = math.fsum(inner_weight) / total - math.fsum((degree / total) ** 2 for degree in degrees.values())

    members = defaultdict(list)
    for place in sorted(range(len(nodes)), key=lambda place: -round(inner_weight[place], _DECIMALS)):
        members[community_of[place]].append(nodes[place])
    # Adding zero turns -0.0 into 0.0.
    return Partition(sorted(members.values(), key=lambda each: (-len(each), each[0])), round(modularity, 6) + 0.0)


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ToolError(
            "invalid_configuration",
            f"This analysis needs {name}, which cannot be imported ({error}). Run `pip install {name}`. It has no "
            "build for Windows on ARM: there, install wmsdiag with an x64 Python.",
        ) from None


def _numbered(graph: Graph) -> tuple[list[Node], Iterable[_Link]]:
    """The sorted nodes, and the sorted edges between their places. The libraries' results depend on both orders."""
    numpy, edges = _library("numpy"), graph.unsorted_edges
    # Looking nodes up is most of the work, so each end is looked up once, and renumbered in an array.
    numbers: defaultdict[Node, int] = defaultdict(itertools.count().__next__)
    sources = numpy.fromiter([numbers[edge.source] for edge in edges], int)
    targets = numpy.fromiter([numbers[edge.target] for edge in edges], int)
    weights = numpy.fromiter((edge.count * edge.confidence for edge in edges), float)
    # As plain tuples they sort faster.
    nodes = sorted(numbers, key=tuple)
    places = numpy.argsort([numbers[node] for node in nodes])
    ends = places[sources], places[targets]
    order = numpy.argsort(ends[0] * len(nodes) + ends[1])
    return nodes, zip(*(column[order].tolist() for column in (*ends, weights)), strict=True)


def _undirected(graph: Graph) -> tuple[list[Node], list[_Link]]:
    """Like `_numbered`, with the two directions of each pair added up."""
    nodes, links = _numbered(graph)
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for source, target, weight in links:
        weights[min(source, target), max(source, target)] += weight
    return nodes, [(one, other, weight) for (one, other), weight in weights.items()]


def _ranked(nodes: list[Node], scores: Iterable[tuple[int, float]]) -> Ranks:
    """The nodes are sorted, so ties go by name."""
    rounded = {place: round(score, _DECIMALS) for place, score in scores}
    order = sorted(sorted(rounded), key=rounded.__getitem__, reverse=True)
    return {nodes[place]: rounded[place] for place in order}
