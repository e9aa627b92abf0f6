"""The shapes that a layout is made of. Lengths are in pixels, and y grows downwards."""

import math
from dataclasses import dataclass
from typing import NamedTuple

BOX_HEIGHT = 22
# A line stops this far from a box, to leave room for its arrowhead.
ARROW_LENGTH = 8
# A line from a box to itself reaches this far to the right of it.
LOOP_WIDTH = 28
# The width that a browser's window can be expected to show.
PAGE_WIDTH = 1300


class Point(NamedTuple):
    """A position in the picture."""

    x: float
    y: float

    def moved(self, right: float, down: float) -> "Point":
        return Point(self.x + right, self.y + down)

    def towards(self, other: "Point", distance: float) -> "Point":
        """Returns the point at `distance` from this one, on the straight way to the other."""
        share = distance / math.dist(self, other)
        return self.moved((other.x - self.x) * share, (other.y - self.y) * share)


# A start, and then three points for each cubic Bézier segment: its two controls and its end.
Curve = list[Point]


class Rectangle(NamedTuple):
    """An area whose sides are parallel to the axes."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of_box(cls, centre: Point, width: float) -> "Rectangle":
        return cls(centre.x - width / 2, centre.y - BOX_HEIGHT / 2, centre.x + width / 2, centre.y + BOX_HEIGHT / 2)

    @classmethod
    def around(cls, points: list[Point]) -> "Rectangle":
        xs = [point.x for point in points]
        ys = [point.y for point in points]
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def corners(self) -> list[Point]:
        return [Point(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]

    def grown(self, margin: float) -> "Rectangle":
        return Rectangle(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def overlaps(self, other: "Rectangle") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def is_crossed_by(self, start: Point, end: Point) -> bool:
        """True if the straight line between the two points passes through the inside."""
        if not self.overlaps(Rectangle.around([start, end])):
            return False
        sides = []
        for corner in self.corners:
            sides.append((end.x - start.x) * (corner.y - start.y) - (end.y - start.y) * (corner.x - start.x))
        return min(sides) < 0 < max(sides)


class Connection(NamedTuple):
    """A line between two boxes, which are given by their numbers. Two boxes have at most one."""

    source: int
    target: int
    is_two_way: bool


@dataclass(frozen=True)
class Placement:
    """The centre of each box, and the curve of each connection from its source to its target."""

    centres: dict[int, Point]
    curves: dict[Connection, Curve]


def straight(start: Point, end: Point) -> Curve:
    """Returns the three points that continue a curve from `start` to `end` in a straight line."""
    return [start, end, end]
