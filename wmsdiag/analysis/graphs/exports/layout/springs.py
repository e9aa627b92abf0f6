"""Sets connected boxes close together, in any direction. This suits flows, which are full of hubs and cycles."""

import math
import random
from collections.abc import Mapping, Sequence
from itertools import combinations, count
from statistics import fmean

import networkx

from wmsdiag.analysis.graphs.exports.layout.geometry import (
    BOX_HEIGHT,
    PAGE_WIDTH,
    Connection,
    Placement,
    Point,
    Rectangle,
)
from wmsdiag.analysis.graphs.exports.layout.routing import MIN_DISTANCE, route

_SEED = 1
_ROUNDS = 40
_SHORTEST_LINE = 92
# Each line of a hub is longer by this much for each of the others, so that its neighbours fit around it.
_ROOM_FOR_A_LINE = 3
# The width of box that suits a layout which is as wide as it is high.
_USUAL_WIDTH = 50
_TURNS = 18

# A position is a complex number here, x + yj, which makes distances and rotations plain arithmetic.
_Positions = dict[int, complex]


def with_springs(widths: Mapping[int, float], connections: Sequence[Connection]) -> Placement:
    """Lays out a connected graph, and routes each line around the boxes in its way."""
    positions = _relaxed(connections)
    positions = _fitted_to_page(positions, widths)
    _separate(positions, widths)
    centres = {box: Point(position.real, position.imag) for box, position in positions.items()}
    return Placement(centres, {connection: route(connection, centres, widths) for connection in connections})


def _relaxed(connections: Sequence[Connection]) -> _Positions:
    """Returns positions whose distances are close to those along the lines.

    This minimises stress by stochastic gradient descent: each round moves each pair towards its distance, by a
    step that shrinks from round to round.
    """
    graph = networkx.Graph([(each.source, each.target) for each in connections])
    # The more lines there are for each box, the longer they must be to be told apart.
    crowding = math.sqrt(max(1, len(connections) / len(graph)))
    for one, other, attributes in graph.edges(data=True):
        busier_end = max(graph.degree[one], graph.degree[other])
        attributes["weight"] = crowding * (_SHORTEST_LINE + _ROOM_FOR_A_LINE * busier_end)
    distances = dict(networkx.all_pairs_dijkstra_path_length(graph))
    pairs = [(one, other, distances[one][other]) for one, other in combinations(graph, 2)]
    longest = max(distance for _, _, distance in pairs)

    dice = random.Random(_SEED)
    positions = {box: complex(dice.random(), dice.random()) * longest for box in graph}
    # The first step is enough to set the farthest pair right, and the last hardly moves the nearest.
    first_step = longest**2
    last_step = _SHORTEST_LINE**2 / 20
    for number in range(_ROUNDS):
        step = first_step * (last_step / first_step) ** (number / (_ROUNDS - 1))
        dice.shuffle(pairs)
        for one, other, distance in pairs:
            between = positions[other] - positions[one]
            excess = between - between / (abs(between) or 1) * distance
            move = excess / 2 * min(step / distance**2, 1)
            positions[one] += move
            positions[other] -= move
    return positions


def _fitted_to_page(positions: _Positions, widths: Mapping[int, float]) -> _Positions:
    """Turns the layout to be as low as the page's width allows, and stretches it sideways if its boxes are wide."""
    stretch = math.sqrt(max(1, fmean(widths.values()) / _USUAL_WIDTH))
    candidates = []
    for number in range(_TURNS):
        angle = math.pi * number / _TURNS
        candidate = {}
        for box, position in positions.items():
            turned = position * complex(math.cos(angle), math.sin(angle))
            candidate[box] = complex(turned.real * stretch, turned.imag)
        candidates.append(candidate)

    def cost(candidate: _Positions) -> tuple[float, float]:
        bounds = Rectangle.around([Point(each.real, each.imag) for each in candidate.values()])
        return max(PAGE_WIDTH, bounds.width + max(widths.values())), bounds.height

    return min(candidates, key=cost)


def _separate(positions: _Positions, widths: Mapping[int, float]) -> None:
    """Pushes boxes apart until there is room for a line between any two."""
    for number in count(1):
        is_crowded = False
        for one, other in combinations(positions, 2):
            between = positions[other] - positions[one]
            lacks_across = (widths[one] + widths[other]) / 2 + MIN_DISTANCE - abs(between.real)
            lacks_down = BOX_HEIGHT + MIN_DISTANCE - abs(between.imag)
            if lacks_across <= 0 or lacks_down <= 0:
                continue
            is_crowded = True
            if lacks_across < lacks_down:
                push = complex(math.copysign(lacks_across / 2 + 1, between.real), 0)
            else:
                push = complex(0, math.copysign(lacks_down / 2 + 1, between.imag))
            positions[one] -= push
            positions[other] += push
        if not is_crowded:
            return
        # Boxes that go on pushing each other back need more room in all.
        if number % 10 == 0:
            for box in positions:
                positions[box] *= 1.05
