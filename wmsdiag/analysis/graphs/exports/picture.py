"""Draws the picture, as one HTML page with no script and no outside resource."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import jinja2

from wmsdiag.analysis.graphs.exports.document import SURE, EdgeRow, Export, Files, NodeRow, encoded
from wmsdiag.analysis.graphs.exports.layout.columns import in_columns
from wmsdiag.analysis.graphs.exports.layout.geometry import BOX_HEIGHT, Connection, Curve, Point, Rectangle
from wmsdiag.analysis.graphs.exports.layout.page import lay_out
from wmsdiag.analysis.graphs.exports.layout.springs import with_springs
from wmsdiag.base.jsontext import printable

# Labels are in a 12-pixel monospace font, so their widths are known without measuring.
_CHARACTER_WIDTH = 7.25
_PADDING = 14
_MAX_LABEL = 42
_HUES = (212, 38, 140, 285, 0, 180, 70, 325, 250, 105)
_MAX_COUNTS = 8


@dataclass(frozen=True)
class _DrawnNode:
    """A node as the box that shows it."""

    node: NodeRow
    label: str
    # The number of neighbours that are not drawn, such as " +3".
    more: str

    @property
    def width(self) -> int:
        cells = 0
        for character in self.label + self.more:
            is_wide = unicodedata.east_asian_width(character) in ("W", "F")
            cells += 2 if is_wide else 1
        return round(cells * _CHARACTER_WIDTH + _PADDING)


@dataclass(frozen=True)
class _DrawnLine:
    """The one or two edges between two nodes, as the line that shows them."""

    edges: list[EdgeRow]
    ends: Connection
    curve: Curve

    @property
    def count(self) -> int:
        return sum(edge.count for edge in self.edges)

    @property
    def is_doubtful(self) -> bool:
        return all(edge.is_doubtful for edge in self.edges)

    @property
    def path(self) -> str:
        start, *others = (f"{x},{y}" for x, y in self.curve)
        return f"M{start}C{' '.join(others)}"

    def spots(self) -> list[Point]:
        """Returns points along the line, those nearest to its middle first."""
        spots = []
        for first in range(0, len(self.curve) - 3, 3):
            xs, ys = zip(*self.curve[first : first + 4], strict=True)
            for step in range(1, 8):
                spots.append(Point(_bezier(xs, step / 8), _bezier(ys, step / 8)))
        start = self.curve[0]
        end = self.curve[-1]
        if self.ends.source == self.ends.target:
            return [max(spots).moved(_count_width(self.count) / 2 + 3, 0)]
        return sorted(spots, key=lambda spot: abs(math.dist(spot, start) - math.dist(spot, end)))


def as_html(export: Export) -> Files:
    boxes = [_box(node, export.hidden_neighbours.get(node.id)) for node in export.nodes]
    heaviest_first = sorted(export.edges, key=lambda edge: -edge.weight)
    connections = _connections(export.nodes, heaviest_first)
    method = with_springs if export.is_flow else in_columns
    drawing = lay_out([box.width for box in boxes], list(connections), method)

    lines = []
    for (connection, edges), curve in zip(connections.items(), drawing.curves, strict=True):
        lines.append(_DrawnLine(edges, connection, curve))
    # The busiest lines are drawn last, over the others.
    lines.sort(key=lambda line: line.count)
    busiest = max((line.count for line in lines), default=1)
    traffic: Counter[str] = Counter()
    for edge in export.edges:
        traffic.update({edge.source: edge.count, edge.target: edge.count})
    kinds = Counter(node.type for node in export.nodes)
    page = _template().render(
        export=export,
        drawing=drawing,
        boxes=boxes,
        box_height=BOX_HEIGHT,
        lines=lines,
        counts=_count_labels(lines, boxes, drawing.centres),
        traffic=traffic,
        edges=heaviest_first,
        kinds=kinds,
        hues={kind: _HUES[number % len(_HUES)] for number, kind in enumerate(sorted(kinds, reverse=True))},
        thickness=lambda count: round(0.6 + 4.4 * (count / busiest) ** 0.75, 1),
        sure=SURE,
    )
    return {".html": encoded(page)}


def _box(node: NodeRow, hidden_neighbours: int | None) -> _DrawnNode:
    label = printable(node.name).replace("\n", " ")
    if len(label) > _MAX_LABEL:
        # The middle is cut out, because names of one family differ at the end.
        label = f"{label[: _MAX_LABEL // 2]}…{label[1 - _MAX_LABEL // 2 :]}"
    more = f" +{hidden_neighbours:,}" if hidden_neighbours else ""
    return _DrawnNode(node, label, more)


def _connections(nodes: list[NodeRow], edges: list[EdgeRow]) -> dict[Connection, list[EdgeRow]]:
    """Joins the edges between the same two nodes into one connection, which has the direction of the first."""
    numbers = {node.id: number for number, node in enumerate(nodes)}
    by_pair = defaultdict(list)
    for edge in edges:
        by_pair[edge.pair].append(edge)
    connections = {}
    for between in by_pair.values():
        first = between[0]
        connections[Connection(numbers[first.source], numbers[first.target], is_two_way=len(between) > 1)] = between
    return connections


def _count_labels(
    lines: list[_DrawnLine], boxes: list[_DrawnNode], centres: list[Point]
) -> list[tuple[_DrawnLine, Point]]:
    """Returns where to write the counts of the busiest lines. A count that would be partly covered is left out."""
    taken = [Rectangle.of_box(centre, box.width) for centre, box in zip(centres, boxes, strict=True)]
    labels = []
    for line in reversed(lines[-_MAX_COUNTS:]):
        for spot in line.spots():
            area = Rectangle.of_box(spot, _count_width(line.count))
            if not any(area.overlaps(other) for other in taken):
                taken.append(area)
                labels.append((line, spot))
                break
    return labels


def _count_width(count: int) -> float:
    return len(f"{count:,}") * _CHARACTER_WIDTH + 4


def _bezier(values: Sequence[float], t: float) -> float:
    """Returns one coordinate of a cubic Bézier segment, at the share `t` of its way."""
    a, b, c, d = values
    return round((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d, 1)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = "{:,}".format
    return environment.get_template("picture.html")
