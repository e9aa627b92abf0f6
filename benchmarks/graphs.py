"""PageRank from a list of named edges in no order, beside networkx at the same tolerance."""

import random
import time

import networkx

from benchmarks.measuring import Row, medians, shown
from wmsdiag.analysis.graphs.centrality import pagerank
from wmsdiag.analysis.graphs.graph import Edge, Graph, Node

NODES, EDGES = 50_000, 500_000


def weighted_pairs():
    """As in a real graph, a few nodes are the target of most edges."""
    generator = random.Random(1)
    names = [f"Workflow{number}" for number in range(NODES)]
    counts = {}
    while len(counts) < EDGES:
        counts[generator.choice(names), names[int(NODES * generator.random() ** 3)]] = generator.randint(1, 9)
    return [(source, target, count) for (source, target), count in counts.items()]


def measure(folder):
    pairs, scores = weighted_pairs(), {}
    # Each side starts from the edges in the form that it takes.
    nodes = {name: Node(name) for pair in pairs for name in pair[:2]}
    edges = [Edge(nodes[source], nodes[target], count) for source, target, count in pairs]

    def ours():
        return {node.name: score for node, score in pagerank(Graph("flow", edges)).items()}

    def theirs():
        graph = networkx.DiGraph()
        graph.add_weighted_edges_from(pairs)
        return networkx.pagerank(graph, tol=1e-10 / NODES, max_iter=1000)

    def timer(job):
        def cpu_seconds():
            started = time.process_time()
            scores[job] = job()
            return time.process_time() - started

        return cpu_seconds

    own, other = medians(timer(ours), timer(theirs), rounds=5)
    assert max(abs(scores[ours][name] - score) for name, score in scores[theirs].items()) < 1e-8
    work = "PageRank on 50,000 nodes and 500,000 edges, building included, in CPU time"
    yield Row(work, shown(own), f"networkx: {shown(other)}", f"{other / own:.1f}x faster", "3x", other / own >= 3)
