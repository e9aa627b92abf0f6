"""Communities are held to graphs whose answer is known, and to the definition of modularity."""

import json
import random
from collections import Counter
from itertools import combinations, pairwise

import pytest

from wmsdiag.analysis.graphs.communities import communities
from wmsdiag.analysis.graphs.graph import Edge, Graph, Node


def modularity(pairs, groups):
    """The share of rows inside the groups, less the share expected if their ends were paired at random."""
    score = 0
    for group in map(set, groups):
        inside = sum(one in group and other in group for one, other in pairs)
        ends = sum((one in group) + (other in group) for one, other in pairs)
        score += inside / len(pairs) - (ends / (2 * len(pairs))) ** 2
    return score


def found_in(pairs, confidence=1.0):
    edges = [Edge(Node(one), Node(other), count, confidence) for (one, other), count in Counter(pairs).items()]
    partition = communities(Graph("flow", edges))
    return [[node.name for node in members] for members in partition.communities], partition.modularity


def zoned_pairs(seed, zones, size, rows):
    """Three rows in four stay in their zone, which is the first letter of a name."""
    dice = random.Random(seed)
    pairs = []
    for _ in range(rows):
        start = dice.choice(zones)
        end = start if dice.random() < 0.75 else dice.choice(zones)
        pairs.append((f"{start}{dice.randrange(size)}", f"{end}{dice.randrange(size)}"))
    return pairs


@pytest.mark.parametrize("seed", range(3))
def test_zones_are_found_and_their_modularity_is_that_of_the_definition(hops, acme, seed):
    pairs = zoned_pairs(seed, "ABC", size=6, rows=300)

    result = acme.ok("analyze_graph", analysis="communities", flow=hops(pairs))

    groups = [item["members"] for item in result["items"]]
    assert sorted(map(sorted, groups)) == [[f"{zone}{number}" for number in range(6)] for zone in "ABC"]
    assert result["modularity"] == pytest.approx(modularity(pairs, groups), abs=1e-6)


def test_two_triangles_and_a_bridge_have_a_modularity_of_5_in_14():
    groups, score = found_in([*combinations("abc", 2), *combinations("xyz", 2), ("c", "x")])

    assert groups == [["a", "b", "c"], ["x", "y", "z"]]
    assert score == round(5 / 14, 6)


def test_a_large_sparse_graph_is_divided_as_well_as_it_was_planted():
    zones = "ABCDEFGHIJKLMNOPQRST"
    pairs = zoned_pairs(1, zones, size=150, rows=15_000)
    planted = [[f"{zone}{number}" for number in range(150)] for zone in zones]

    assert found_in(pairs)[1] > modularity(pairs, planted) - 0.005


@pytest.mark.parametrize("seed", range(5))
def test_each_node_is_in_one_community_and_each_community_is_connected(seed):
    dice = random.Random(seed)
    pairs = [(str(dice.randrange(300)), str(int(300 * dice.random() ** 3))) for _ in range(450)]

    groups, _ = found_in(pairs)

    assert sorted(name for group in groups for name in group) == sorted({name for pair in pairs for name in pair})
    for group in map(set, groups):
        inside = [set(pair) for pair in pairs if set(pair) <= group]
        reached = {min(group)}
        for _ in group:
            reached = reached.union(*(pair for pair in inside if pair & reached))
        assert reached == group


@pytest.mark.timeout(30)
def test_a_grid_in_which_many_moves_tie_is_divided_in_finite_time():
    """With these names and exactly equal weights, networkx never ends."""
    numbers = "17 21 4 14, 10 8 19 24, 16 1 20 6, 13 26 22 15, 3 5 23 7, 11 0 27 25, 12 9 18 2"
    rows = [row.split() for row in numbers.split(",")]
    pairs = [pair for line in [*rows, *zip(*rows, strict=True)] for pair in pairwise(line)]

    groups, score = found_in(pairs, confidence=0.7)

    assert score == pytest.approx(modularity(pairs, groups), abs=1e-6)
    assert score > 0.45


def test_every_process_finds_the_same_communities(hops, wmsdiag, monkeypatch):
    flow = hops([(f"N{number}", f"N{(number + step) % 40}") for number in range(40) for step in (1, 2)])
    answers = []
    for hash_seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        printed = wmsdiag("call", "analyze_graph", "analysis=communities", f"flow={json.dumps(flow)}")
        answers.append(json.loads(printed)["items"])

    assert answers[0] == answers[1]
