"""The picture: one HTML page with no script and no outside resource."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import jinja2

from wmsdiag.analysis.graphs.exports.document import SURE, Document, EdgeRow, Files, NodeRow, encoded
from wmsdiag.analysis.graphs.exports.layout import BOX_HEIGHT, Connection, Point, lay_out
from wmsdiag.base.jsontext import printable

# Of a 12-pixel monospace font, whose widths are known without measuring.
_CHARACTER_WIDTH = 7.25
_PADDING = 14
_MAX_LABEL = 42
_HUES = (212, 38, 140, 285, 0, 180, 70, 325, 250, 105)
_MAX_FIGURES = 8


@dataclass(frozen=True)
class _Box:
    """A node as it is drawn."""

    node: NodeRow
    label: str
    # Such as " +3", for neighbours that are not drawn.
    more: str

    @property
    def width(self) -> int:
        cells = sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in self.label + self.more)
        return round(cells * _CHARACTER_WIDTH + _PADDING)


@dataclass(frozen=True)
class _Line:
    """The one or two edges between two nodes, as they are drawn."""

    edges: list[EdgeRow]
    ends: Connection
    curve: list[Point]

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
        """Points along the line, those nearest to its middle first."""
        spots = []
        for first in range(0, len(self.curve) - 3, 3):
            xs, ys = zip(*self.curve[first : first + 4], strict=True)
            spots += [Point(_bezier(xs, step / 8), _bezier(ys, step / 8)) for step in range(1, 8)]
        start, end = self.curve[0], self.curve[-1]
        return sorted(spots, key=lambda spot: abs(math.dist(spot, start) - math.dist(spot, end)))


def as_html(document: Document) -> Files:
    boxes = [_box(node, document.hidden_neighbours.get(node.id)) for node in document.nodes]
    numbers = {node.id: number for number, node in enumerate(document.nodes)}
    pairs: defaultdict[frozenset[str], list[EdgeRow]] = defaultdict(list)
    heaviest_first = sorted(document.edges, key=lambda edge: -edge.weight)
    for edge in heaviest_first:
        pairs[frozenset((edge.source, edge.target))].append(edge)
    connections = [Connection(numbers[one.source], numbers[one.target], bool(back)) for one, *back in pairs.values()]
    layout = lay_out([box.width for box in boxes], connections, in_columns=not document.is_flow)
    lines = sorted(map(_Line, pairs.values(), connections, layout.curves), key=lambda line: line.count)
    busiest = max((line.count for line in lines), default=1)
    traffic: Counter[str] = Counter()
    for edge in document.edges:
        traffic.update({edge.source: edge.count, edge.target: edge.count})
    kinds = Counter(node.type for node in document.nodes)
    page = _template().render(
        document=document,
        layout=layout,
        boxes=boxes,
        box_height=BOX_HEIGHT,
        lines=lines,
        figures=_figures(lines, boxes, layout.centres),
        traffic=traffic,
        edges=heaviest_first,
        kinds=kinds,
        hues={kind: _HUES[number % len(_HUES)] for number, kind in enumerate(sorted(kinds, reverse=True))},
        thickness=lambda count: round(0.6 + 4.4 * (count / busiest) ** 0.75, 1),
        sure=SURE,
    )
    return {".html": encoded(page)}


def _box(node: NodeRow, hidden_neighbours: int | None) -> _Box:
    label = printable(node.name).replace("\n", " ")
    if len(label) > _MAX_LABEL:
        # Names of one family differ at the end.
        label = f"{label[: _MAX_LABEL // 2]}…{label[1 - _MAX_LABEL // 2 :]}"
    return _Box(node, label, f" +{hidden_neighbours:,}" if hidden_neighbours else "")


def _figures(lines: list[_Line], boxes: list[_Box], centres: list[Point]) -> list[tuple[_Line, Point]]:
    """Where to write the counts of the busiest lines. A count that would be partly covered is not written."""
    taken: list[tuple[Point, float]] = [(centre, box.width) for centre, box in zip(centres, boxes, strict=True)]
    figures = []
    for line in reversed(lines[-_MAX_FIGURES:]):
        width = len(f"{line.count:,}") * _CHARACTER_WIDTH + 4
        for spot in line.spots():
            if all(abs(spot.x - at.x) > (width + other) / 2 or abs(spot.y - at.y) > BOX_HEIGHT for at, other in taken):
                taken.append((spot, width))
                figures.append((line, spot))
                break
    return figures


def _bezier(values: Sequence[float], t: float) -> float:
    a, b, c, d = values
    return round((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)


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
