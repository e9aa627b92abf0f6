"""analyze_graph's ranks, paths and periods, held to networkx, which computes none of them in the product."""

import math
import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise

import networkx
import pytest

from tests.support.exports import READERS, exported
from tests.support.tracing import stored_table, warned
from wmsdiag.analysis.graphs import flows
from wmsdiag.demo.seed import PARAMETER


def random_pairs(seed):
    """Three clusters, a few moves between them, some loops and a dead end."""
    dice = random.Random(seed)
    inside = [(f"{zone}{dice.randrange(6)}", f"{zone}{dice.randrange(6)}") for zone in "ABC" for _ in range(60)]
    return [*inside, ("A0", "B1"), ("B2", "C3"), ("C4", "A5"), ("A1", "B3"), ("C0", "Dock")]


def reference(pairs, kind):
    graph = kind()
    for pair, count in Counter(pairs).items():
        graph.add_edge(*pair, weight=count + graph.get_edge_data(*pair, {}).get("weight", 0))
    return graph


def scores(result):
    return {item["name"]: item["score"] for item in result["items"]}


@pytest.mark.parametrize("seed", range(3))
def test_ranks_are_those_of_networkx(hops, acme, seed):
    flow = hops(pairs := random_pairs(seed))
    directed, undirected = reference(pairs, networkx.DiGraph), reference(pairs, networkx.Graph)
    ranks = scores(acme.ok("analyze_graph", analysis="pagerank", flow=flow))
    assert ranks == pytest.approx(networkx.pagerank(directed, tol=1e-13, max_iter=1000), abs=1e-7)
    assert list(ranks.values()) == sorted(ranks.values(), reverse=True)

    expected = networkx.eigenvector_centrality(undirected, weight="weight", tol=1e-13, max_iter=100_000)
    assert scores(acme.ok("analyze_graph", analysis="eigenvector", flow=flow)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("cost", ["strongest", "cheapest", "combined"])
def test_a_path_is_the_best_of_all_within_max_hops(hops, acme, cost):
    flow = hops(pairs := random_pairs(7))
    graph = reference(pairs, networkx.DiGraph)

    def price(path):
        counts = [graph.edges[pair]["weight"] for pair in pairwise(path)]
        strength = math.prod(
            count / graph.out_degree(node, "weight") for count, node in zip(counts, path, strict=False)
        )
        return {"strongest": -strength, "cheapest": len(path), "combined": sum(1 / each for each in counts)}[cost]

    for max_hops in (2, 5, 6, 7):
        arguments = {"source": "A2", "target": "C1", "cost": cost, "max_hops": max_hops}
        result = acme.ok("analyze_graph", analysis="path", flow=flow, **arguments)
        prices = list(map(price, networkx.all_simple_paths(graph, "A2", "C1", cutoff=max_hops)))
        assert result["found"] == bool(prices)
        if prices:
            assert price(result["path"]) == pytest.approx(min(prices))
    assert result["found"]


@pytest.mark.parametrize("analysis", ["pagerank", "eigenvector", "communities"])
def test_the_order_of_the_rows_changes_nothing(hops, acme, analysis):
    ring = [(f"N{number}", f"N{(number + 1) % 12}") for number in range(12)]
    first, second = (acme.ok("analyze_graph", analysis=analysis, flow=hops(each)) for each in (ring, ring[::-1]))
    assert first["items"] == second["items"]


def test_the_tenant_groups_the_rows_and_a_cut_graph_says_so(tenant, hops, acme, monkeypatch):
    monkeypatch.setattr(flows, "MAX_EDGES", 2)
    flow = hops([("A", "B")] * 3 + [("B", "C")] * 2 + [("C", "D")])
    result = acme.ok("analyze_graph", analysis="pagerank", flow=flow)
    assert (set(scores(result)), result["truncated"]) == ({"A", "B", "C"}, True)
    assert "the 2 heaviest pairs, which have 5 of 6 rows" in warned(result)
    assert all("GroupBy" in each or each.endswith("Count()") for each in tenant.expressions())


def test_periods_are_compared_by_rate(tenant, acme):
    # Four days of baseline, and one after it.
    counts = {"new": (0, 40), "gone": (160, 0), "stable": (160, 40), "rising": (40, 40), "falling": (400, 20)}
    start, rows = datetime(2026, 8, 1), []
    for name, (before, after) in counts.items():
        times = [start + timedelta(days=4) * n / before for n in range(before)]
        times += [start + timedelta(days=4 + (n + 0.5) / after) for n in range(after)]
        rows += [(len(rows) + n, "Dock", name, time) for n, time in enumerate(times)]
    tenant.data.entities["Hop"] = stored_table("Hops", "Id:Int32 Origin:String Goal:String At:DateTime", rows)
    flow = {"entity_type": "Hop", "from_field": "Origin", "to_field": "Goal"}
    items = acme.ok("analyze_graph", analysis="compare_periods", flow=flow, baseline_until="2026-08-04")["items"]
    assert {each["target"]: (each["trend"], each["baseline_count"], each["count"]) for each in items} == {
        name: (name, *each) for name, each in counts.items()
    }
    assert acme.ok("analyze_graph", analysis="pagerank", flow=flow, since="2026-08-05")["rows"] == 140


def test_the_demos_dependencies_are_ranked_as_their_export_is_by_networkx(demo):
    result = demo.ok("export_graph", format="graphml")
    graph = networkx.read_graphml(result["paths"][0])
    graph.remove_nodes_from(list(networkx.isolates(graph)))
    expected = sorted(networkx.pagerank(graph, tol=1e-13, max_iter=1000).values(), reverse=True)[:50]
    assert list(scores(demo.ok("analyze_graph", analysis="pagerank")).values()) == pytest.approx(expected, abs=1e-7)


def test_each_export_of_a_neighbourhood_has_its_users_and_says_what_was_not_scanned(demo):
    for format_ in READERS:
        read = exported(demo, format_, around=PARAMETER)
        assert ("Outbound_AssignStock", PARAMETER) in read.edges
        assert format_ == "csv" or "WorkstationJob" in read.notes
