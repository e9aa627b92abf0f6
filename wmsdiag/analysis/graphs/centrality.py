"""Ranks a graph's nodes by how central they are."""

import math
from collections import defaultdict
from types import ModuleType

from wmsdiag.analysis.graphs.graph import Graph
from wmsdiag.analysis.graphs.numbering import NumberedEdge, Ranks, numbered, ranked, undirected
from wmsdiag.base.errors import ToolError

# A ranking ends when a step changes all the scores together by less. rustworkx's default can leave an error of a tenth.
_TOLERANCE = 1e-10
_MAX_ITERATIONS = 1000
# A small graph can afford more iterations, and a long chain needs them.
_MAX_EDGE_VISITS = 20_000_000


def pagerank(graph: Graph) -> Ranks:
    """Ranks the nodes by following edges by their weight, with a damping of 0.85. The scores add up to 1."""
    rustworkx = _rustworkx()
    nodes, edges = numbered(graph)
    directed = rustworkx.PyDiGraph()
    directed.extend_from_weighted_edge_list(edges)
    scores = rustworkx.pagerank(directed, weight_fn=float, tol=_TOLERANCE / len(nodes), max_iter=_MAX_ITERATIONS)
    return ranked(nodes, scores.items())


def eigenvector(graph: Graph) -> Ranks:
    """Ranks the nodes of the largest connected part, and ignores direction.

    Otherwise most scores would be zeros that mean nothing: those of the other parts, and nearly all in a graph
    without cycles.
    """
    rustworkx = _rustworkx()
    nodes, edges = undirected(graph)
    whole = rustworkx.PyGraph()
    whole.extend_from_weighted_edge_list(edges)
    members = sorted(max(rustworkx.connected_components(whole), key=lambda part: (len(part), -min(part))))
    places = {member: place for place, member in enumerate(members)}
    inside = [(places[one], places[other], weight) for one, other, weight in edges if one in places]

    part = rustworkx.PyGraph()
    part.extend_from_weighted_edge_list(_scaled_to_converge(inside))
    iterations = max(_MAX_ITERATIONS, _MAX_EDGE_VISITS // len(inside))
    try:
        scores = rustworkx.eigenvector_centrality(
            part, weight_fn=float, tol=_TOLERANCE / math.sqrt(len(members)), max_iter=iterations
        )
    except rustworkx.FailedToConverge:
        message = "The eigenvector did not converge, as on a long chain or with two nearly equal centres. Use pagerank."
        raise ToolError("invalid_argument", message) from None
    return ranked(nodes, ((members[place], score) for place, score in scores.items()))


def _rustworkx() -> ModuleType:
    """Imports the library on use, since that is slow, and since one platform lacks it."""
    try:
        import rustworkx
    except ImportError as error:
        raise ToolError(
            "invalid_configuration",
            f"This analysis needs rustworkx, which cannot be imported ({error}). Run `pip install rustworkx`. It has "
            "no build for Windows on ARM: there, install wmsdiag with an x64 Python.",
        ) from None
    return rustworkx


def _scaled_to_converge(edges: list[NumberedEdge]) -> list[NumberedEdge]:
    """Scales the weights so that the largest eigenvalue of their matrix A is near 1.

    rustworkx iterates on A + I. With a much larger eigenvalue, that swings for ever on a star or a tree.
    """
    squares: defaultdict[int, float] = defaultdict(float)
    for one, other, weight in edges:
        squares[one] += weight * weight
        squares[other] += weight * weight
    scale = math.sqrt(max(squares.values()))
    return [(one, other, weight / scale) for one, other, weight in edges]
