"""Places boxes and routes lines with Graphviz, which is given only numbers and never a name."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wmsdiag.base.errors import ToolError

BOX_HEIGHT = 22
_POINTS_AN_INCH = 72
_MARGIN = 12
_COLUMNS = {"rankdir": "LR", "nodesep": 0.09, "ranksep": 0.9}
_SPRINGS = {"overlap": "false", "sep": "+12", "esep": "+4", "splines": "true", "start": 1}
# Graphviz keeps its state in globals.
_LOCK = threading.Lock()


class Point(NamedTuple):
    """In pixels, from the top left."""

    x: float
    y: float


class Connection(NamedTuple):
    """A line between two boxes, by their positions in the list of widths."""

    source: int
    target: int
    is_two_way: bool


@dataclass(frozen=True)
class Layout:
    """The centre of each box, and each line as the points of cubic Bézier curves, which stop short for arrowheads."""

    width: float
    height: float
    centres: list[Point]
    curves: list[list[Point]]


def lay_out(widths: Sequence[float], connections: Sequence[Connection], *, in_columns: bool) -> Layout:
    """In columns, lines run from left to right. Otherwise, boxes that are connected lie close together."""
    try:
        import pygraphviz
    except ImportError:
        message = "The format html needs pygraphviz, which has no build for Windows on ARM. Use mermaid for a picture."
        raise ToolError("invalid_configuration", message) from None

    with _LOCK:
        graph = pygraphviz.AGraph(directed=True, strict=False, **(_COLUMNS if in_columns else _SPRINGS))
        graph.node_attr.update(shape="box", fixedsize="true", height=BOX_HEIGHT / _POINTS_AN_INCH)
        graph.edge_attr.update(arrowsize=0.7, len=1.6)
        for number, width in enumerate(widths):
            graph.add_node(number, label="", width=width / _POINTS_AN_INCH)
        for source, target, is_two_way in connections:
            graph.add_edge(source, target, dir="both" if is_two_way else "forward")
        graph.layout("dot" if in_columns else "neato")
        return _read(graph, len(widths), connections)


def _read(graph: Any, boxes: int, connections: Sequence[Connection]) -> Layout:
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return Point(round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1))

    centres = [point(graph.get_node(number).attr["pos"]) for number in range(boxes)]
    curves = []
    for source, target, _ in connections:
        points = graph.get_edge(source, target).attr["pos"].split()
        curves.append([point(each) for each in points if not each.startswith(("s,", "e,"))])
    return Layout(round(right - left + 2 * _MARGIN), round(top - bottom + 2 * _MARGIN), centres, curves)
