"""Sets boxes in columns, so that lines run from left to right. This suits dependencies, which have few cycles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import fast_sugiyama
import networkx

from wmsdiag.analysis.graphs.exports.layout.geometry import (
    ARROW_LENGTH,
    BOX_HEIGHT,
    Connection,
    Curve,
    Placement,
    Point,
    straight,
)

_ROW = BOX_HEIGHT + 6
# The height of the lane in which a line passes a column.
_LANE = 9
_MIN_GAP = 32
_MAX_GAP = 80
# The ends of lines are spread over this much of a box's side.
_SIDE = 12


class _Slot(NamedTuple):
    """The place of a box in a column, or of a line that passes the column."""

    column: int
    y: float


class _Column(NamedTuple):
    """Where a column starts and ends."""

    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def in_columns(widths: Mapping[int, float], connections: Sequence[Connection]) -> Placement:
    """Lays out a connected graph. A line bends only between columns, where there is no box to cross."""
    pairs = _without_cycles(connections)
    slots, ways = _slots(list(widths), pairs)
    columns = _columns(widths, slots, ways)
    centres = {box: Point(columns[slot.column].middle, slot.y) for box, slot in slots.items()}
    heights = _heights(ways)
    curves = {}
    for connection, (left, right), way, ys in zip(connections, pairs, ways, heights, strict=True):
        start = centres[left].x + widths[left] / 2
        end = centres[right].x - widths[right] / 2
        is_forwards = connection.source == left
        if connection.is_two_way or not is_forwards:
            start += ARROW_LENGTH
        if connection.is_two_way or is_forwards:
            end -= ARROW_LENGTH
        curve = _curve(start, end, [columns[slot.column] for slot in way], ys)
        if not is_forwards:
            curve.reverse()
        curves[connection] = curve
    return Placement(centres, curves)


def _without_cycles(connections: Sequence[Connection]) -> list[tuple[int, int]]:
    """Returns the left and the right box of each connection. The lightest one of a cycle runs backwards."""
    graph = networkx.DiGraph()
    pairs = []
    for source, target, _ in connections:
        graph.add_nodes_from((source, target))
        if networkx.has_path(graph, target, source):
            pairs.append((target, source))
        else:
            pairs.append((source, target))
        graph.add_edge(*pairs[-1])
    return pairs


def _slots(boxes: list[int], pairs: list[tuple[int, int]]) -> tuple[dict[int, _Slot], list[list[_Slot]]]:
    """Returns the slot of each box, and for each pair its way: the slots from its left box to its right one."""
    # The library numbers its lanes from the number of boxes on, so the boxes must be numbered from 0.
    edges = [(boxes.index(left), boxes.index(right)) for left, right in pairs]
    [(positions, _, _, steps)] = fast_sugiyama.from_edges(edges, vertex_spacing=_ROW, dummy_size=_LANE)
    # It draws from the top down, with y growing upwards.
    levels = sorted({y for _, (_, y) in positions}, reverse=True)
    slots = {int(vertex): _Slot(levels.index(y), x) for vertex, (x, y) in positions}
    following = defaultdict(list)
    for vertex, successor in steps or ():
        following[int(vertex)].append(int(successor))

    ways = {}
    for first in range(len(boxes)):
        for second in following[first]:
            way = [first, second]
            while way[-1] >= len(boxes):
                way.extend(following[way[-1]])
            ways[first, way[-1]] = [slots[vertex] for vertex in way]
    return {box: slots[vertex] for vertex, box in enumerate(boxes)}, [ways[edge] for edge in edges]


def _columns(widths: Mapping[int, float], slots: dict[int, _Slot], ways: list[list[_Slot]]) -> list[_Column]:
    """Makes each column as wide as its widest box, and each gap wider the steeper its lines are."""
    widest: defaultdict[int, float] = defaultdict(float)
    for box, slot in slots.items():
        widest[slot.column] = max(widest[slot.column], widths[box] + 2 * ARROW_LENGTH + 2)
    steepest: defaultdict[int, float] = defaultdict(float)
    for way in ways:
        for slot, following in pairwise(way):
            steepest[slot.column] = max(steepest[slot.column], abs(following.y - slot.y))

    columns = []
    left = 0.0
    for number in range(max(widest) + 1):
        columns.append(_Column(left, left + widest[number]))
        left = columns[-1].right + min(_MAX_GAP, _MIN_GAP + steepest[number] / 10)
    return columns


def _heights(ways: list[list[_Slot]]) -> list[list[float]]:
    """Returns each way's y in each of its columns. Lines that share a side of a box are spread along it."""
    heights = [[slot.y for slot in way] for way in ways]
    for end, next_to_end in ((0, 1), (-1, -2)):
        sharing = defaultdict(list)
        for way, ys in zip(ways, heights, strict=True):
            sharing[way[end]].append((way[next_to_end].y, ys))
        for lines in sharing.values():
            lines.sort(key=lambda line: line[0])
            for number, (_, ys) in enumerate(lines):
                ys[end] += _SIDE * (number - (len(lines) - 1) / 2) / len(lines)
    return heights


def _curve(start: float, end: float, columns: list[_Column], ys: list[float]) -> Curve:
    """Returns a curve that is level in each column, and swings from one height to the next between two."""
    curve = [Point(start, ys[0])]
    for (column, y), (next_column, next_y) in pairwise(zip(columns, ys, strict=True)):
        curve.extend(straight(curve[-1], Point(column.right, y)))
        middle = (column.right + next_column.left) / 2
        curve.extend([Point(middle, y), Point(middle, next_y), Point(next_column.left, next_y)])
    curve.extend(straight(curve[-1], Point(end, ys[-1])))
    return curve
