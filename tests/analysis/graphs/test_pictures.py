"""The geometry of a picture, as read from its SVG: boxes stand clear, and each line joins its own two."""

import json
import random
import re
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from tests.support.exports import Page
from wmsdiag.analysis.graphs.exports.document import EdgeRow, Export, NodeRow
from wmsdiag.analysis.graphs.exports.picture import as_html

MOVES = {"entity_type": "Movement", "from_field": "FromLocationCode", "to_field": "ToLocationCode"}
DICE = random.Random(1)
SHAPES = {
    "a loop alone": [("a", "a")],
    "cycles and loops": [*pairwise("abcdeab"), *pairwise("cxyc"), ("b", "b"), ("y", "y"), ("d", "c")],
    "a hub": [("hub", f"leaf {number}") for number in range(59)],
    "every pair": list(combinations("abcdefghijklmn", 2)),
    "many parts": [(f"from {number}", f"to {number}") for number in range(30)],
    "long names": [(f"{number}{'x' * 9 * number}", "倉庫" * (1 + 7 * (number % 3))) for number in range(12)],
    "sixty at random": sorted({(f"L-{DICE.randrange(60)}", f"L-{DICE.randrange(60)}") for _ in range(100)}),
}


def numbers(text):
    return [float(each) for each in re.findall(r"-?[\d.]+", text)]


class Picture:
    """Has each box as its centre and width, and each line as the numbers of its boxes and points along it."""

    def __init__(self, path):
        self.boxes = []
        self.lines = []
        for tag, attributes, parent, _ in Page(path).elements:
            if attributes.get("id") == "graph":
                self.width, self.height = numbers(attributes["viewbox"])[2:]
            elif tag == "rect":
                self.boxes.append((complex(*numbers(parent["transform"])), float(attributes["width"])))
            elif attributes.get("class") == "line" and "edge" in parent.get("class", ""):
                source, target = map(int, numbers(parent["class"]))
                self.lines.append((source, target, self._points(numbers(attributes["d"]))))

    @staticmethod
    def _points(coordinates):
        controls = list(map(complex, coordinates[::2], coordinates[1::2]))
        points = []
        for first in range(0, len(controls) - 1, 3):
            a, b, c, d = controls[first : first + 4]
            steps = 1 + int(abs(d - a) / 5)
            for t in (step / steps for step in range(steps + 1)):
                points.append((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)
        return points

    def distance(self, point, box):
        """How far the point is outside the box. It is negative inside."""
        centre, width = self.boxes[box]
        return max(abs(point.real - centre.real) - width / 2, abs(point.imag - centre.imag) - 11)

    def check(self):
        for (one, width), (other, other_width) in combinations(self.boxes, 2):
            assert abs(one.real - other.real) > (width + other_width) / 2 or abs(one.imag - other.imag) > 22
        for centre, width in self.boxes:
            assert width / 2 < centre.real < self.width - width / 2
            assert 11 < centre.imag < self.height - 11
        for source, target, points in self.lines:
            assert -0.2 < self.distance(points[0], source) < 8.2
            # The arrowhead fills the gap at the end.
            assert 0 < self.distance(points[-1], target) < 8.2
            assert all(0 < point.real < self.width and 0 < point.imag < self.height for point in points)
            for box in set(range(len(self.boxes))) - {source, target}:
                assert min(self.distance(point, box) for point in points) > 1


def drawn(pairs, folder, *, is_flow):
    nodes = [NodeRow(name, name, "Workflow") for name in sorted({name for pair in pairs for name in pair})]
    edges = [EdgeRow(source, target, 1, 1, 1) for source, target in dict.fromkeys(pairs)]
    (folder / "page.html").write_bytes(as_html(Export("Title", [], nodes, edges, is_flow))[".html"])
    return Picture(folder / "page.html")


@pytest.mark.parametrize("is_flow", [True, False], ids=["flow", "dependencies"])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_box_overlaps_another_and_no_line_crosses_a_box(shape, is_flow, tmp_path):
    picture = drawn(SHAPES[shape], tmp_path, is_flow=is_flow)

    assert len(picture.lines) == len(set(map(frozenset, SHAPES[shape])))
    picture.check()


@pytest.mark.parametrize("arguments", [{"flow": MOVES}, {"around": "Container"}], ids=["flow", "dependencies"])
def test_the_same_holds_in_the_demo_s_pictures(demo, arguments):
    picture = Picture(demo.ok("export_graph", format="html", **arguments)["paths"][0])

    assert len(picture.boxes) > 50
    picture.check()


def test_users_stand_to_the_left_of_what_they_use(tmp_path):
    picture = drawn([*pairwise("dcba"), ("d", "a")], tmp_path, is_flow=False)

    a, b, c, d = (centre.real for centre, _ in picture.boxes)
    assert d < c < b < a


@pytest.mark.parametrize("pairs", [list(pairwise(map(str, range(40)))), SHAPES["many parts"]], ids=["chain", "parts"])
def test_a_flow_fits_the_width_of_a_window(pairs, tmp_path):
    assert drawn(pairs, tmp_path, is_flow=True).width < 1400


@pytest.mark.parametrize("argument", [f"flow={json.dumps(MOVES)}", "around=Container"], ids=["flow", "dependencies"])
def test_every_process_draws_the_same_picture(cli, wmsdiag, argument):
    command = ["call", "export_graph", "format=html", argument, "--profile", "demo"]

    path = Path(cli(*command).json["paths"][0])
    wmsdiag(*command)

    assert list(path.parent.glob("*.html")) == [path]
