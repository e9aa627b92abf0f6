"""Lays out each connected part of a picture by itself, and sets the parts in rows on one page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import networkx

from wmsdiag.analysis.graphs.exports.layout.geometry import (
    ARROW_LENGTH,
    LOOP_WIDTH,
    PAGE_WIDTH,
    Connection,
    Curve,
    Placement,
    Point,
    Rectangle,
)

_MARGIN = 16

# Lays out one connected part, given the width of each box and the connections, the heaviest first.
Method = Callable[[Mapping[int, float], Sequence[Connection]], Placement]


@dataclass(frozen=True)
class Drawing:
    """The size of a picture, with a centre for each box and a curve for each connection, in their given order."""

    width: int
    height: int
    centres: list[Point]
    curves: list[Curve]


def lay_out(widths: Sequence[float], connections: Sequence[Connection], method: Method) -> Drawing:
    """Returns a drawing in which no two boxes overlap and no line passes through a box."""
    centres: dict[int, Point] = {}
    curves: dict[Connection, Curve] = {}
    corner = Point(0, 0)
    width = 0.0
    height = 0.0
    for boxes in _connected_parts(len(widths), connections):
        own_widths = {box: widths[box] for box in boxes}
        own_connections = [each for each in connections if each.source in own_widths]
        part = _with_loops(own_widths, own_connections, method)
        bounds = _bounds(part, own_widths)
        if corner.x + bounds.width > max(PAGE_WIDTH, width):
            corner = Point(0, height)
        shift = corner.moved(-bounds.left, -bounds.top)
        for box, centre in part.centres.items():
            centres[box] = _shifted(centre, shift)
        for connection, curve in part.curves.items():
            curves[connection] = [_shifted(point, shift) for point in curve]
        corner = corner.moved(bounds.width, 0)
        width = max(width, corner.x)
        height = max(height, corner.y + bounds.height)
    return Drawing(
        width=round(width),
        height=round(height),
        centres=[centres[box] for box in range(len(widths))],
        curves=[curves[connection] for connection in connections],
    )


def _connected_parts(boxes: int, connections: Sequence[Connection]) -> list[list[int]]:
    """Returns the boxes of each part, the largest part first."""
    graph = networkx.empty_graph(boxes)
    graph.add_edges_from((each.source, each.target) for each in connections)
    parts = [sorted(part) for part in networkx.connected_components(graph)]
    return sorted(parts, key=len, reverse=True)


def _with_loops(widths: Mapping[int, float], connections: Sequence[Connection], method: Method) -> Placement:
    """Lays out one part. A method is not given the lines from a box to itself, as they fit between any two boxes."""
    loops = [each for each in connections if each.source == each.target]
    if len(widths) == 1:
        part = Placement(dict.fromkeys(widths, Point(0, 0)), {})
    else:
        part = method(widths, [each for each in connections if each not in loops])
    for loop in loops:
        side = part.centres[loop.source].moved(widths[loop.source] / 2, 0)
        part.curves[loop] = [
            side.moved(0, -7),
            side.moved(LOOP_WIDTH, -16),
            side.moved(LOOP_WIDTH + ARROW_LENGTH, 12),
            side.moved(ARROW_LENGTH, 7),
        ]
    return part


def _bounds(part: Placement, widths: Mapping[int, float]) -> Rectangle:
    points = []
    for box, centre in part.centres.items():
        points.extend(Rectangle.of_box(centre, widths[box]).corners)
    for curve in part.curves.values():
        points.extend(curve)
    return Rectangle.around(points).grown(_MARGIN)


def _shifted(point: Point, shift: Point) -> Point:
    return Point(round(point.x + shift.x, 1), round(point.y + shift.y, 1))
