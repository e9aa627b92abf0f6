"""Finds the shortest way for a line around the boxes between its ends, and rounds its corners."""

import math
from collections.abc import Mapping
from itertools import combinations, pairwise

import networkx

from wmsdiag.analysis.graphs.exports.layout.geometry import (
    ARROW_LENGTH,
    BOX_HEIGHT,
    Connection,
    Curve,
    Point,
    Rectangle,
    straight,
)

# A line turns this far from a box, and rounding the turn brings it nearer by at most `_CUT`.
_CLEARANCE = 11
_CUT = 6
# With this much between any two boxes, there is always a way, and room for two arrowheads.
MIN_DISTANCE = 2 * _CLEARANCE + 8


def route(connection: Connection, centres: Mapping[int, Point], widths: Mapping[int, float]) -> Curve:
    """Returns a curve from the edge of the source's box to the target's, which passes through no other box."""
    source, target, is_two_way = connection
    others = []
    for box, centre in centres.items():
        if box not in (source, target):
            others.append(Rectangle.of_box(centre, widths[box]).grown(_CLEARANCE))
    way = _way_around(centres[source], centres[target], others)

    start = _edge_of_box(way[0], way[1], widths[source])
    if is_two_way:
        start = start.towards(way[1], ARROW_LENGTH)
    end = _edge_of_box(way[-1], way[-2], widths[target]).towards(way[-2], ARROW_LENGTH)
    return _rounded([start, *way[1:-1], end])


def _way_around(start: Point, end: Point, boxes: list[Rectangle]) -> list[Point]:
    """Returns the shortest way that crosses no box. Few boxes matter, so each is considered only once it is hit."""
    way = [start, end]
    obstacles: list[Rectangle] = []
    while hit := [box for box in boxes if any(_blocks(box, *leg) for leg in pairwise(way))]:
        obstacles.extend(hit)
        turns = [corner for obstacle in obstacles for corner in obstacle.corners]
        in_sight = networkx.Graph()
        for one, other in combinations([start, end, *turns], 2):
            if not any(_blocks(obstacle, one, other) for obstacle in obstacles):
                in_sight.add_edge(one, other, weight=math.dist(one, other))
        way = networkx.dijkstra_path(in_sight, start, end)
    return way


def _blocks(box: Rectangle, start: Point, end: Point) -> bool:
    # A way runs along sides and through corners, which must not count in spite of rounding errors.
    return box.grown(-0.01).is_crossed_by(start, end)


def _edge_of_box(centre: Point, outside: Point, width: float) -> Point:
    """Returns where the straight line from a box's centre to a point outside leaves the box."""
    times_as_far = max(abs(outside.x - centre.x) / (width / 2), abs(outside.y - centre.y) / (BOX_HEIGHT / 2))
    return centre.towards(outside, math.dist(centre, outside) / times_as_far)


def _rounded(way: list[Point]) -> Curve:
    """Returns a curve that follows the way. The slighter a turn is, the wider is its arc."""
    curve = [way[0]]
    for before, turn, after in zip(way, way[1:], way[2:], strict=False):
        reach = min(math.dist(before, turn), math.dist(turn, after)) / 2
        # The middle of the arc lies halfway between the turn and the middle of the arc's chord.
        start = turn.towards(before, reach)
        end = turn.towards(after, reach)
        cut = math.dist(turn, Point((start.x + end.x) / 2, (start.y + end.y) / 2)) / 2
        if cut > _CUT:
            reach *= _CUT / cut
        curve.extend(straight(curve[-1], turn.towards(before, reach)))
        curve.extend([turn.towards(before, reach / 3), turn.towards(after, reach / 3), turn.towards(after, reach)])
    curve.extend(straight(curve[-1], way[-1]))
    return curve
