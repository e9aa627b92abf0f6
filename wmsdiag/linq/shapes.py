"""What can be told of a value from the expression alone, without the tenant's types or rows."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

# Nominal sizes. Only how they multiply matters.
FIELD_CHARACTERS = 100
_NAME_CHARACTERS = 50

# Each stands for one pass over a table, a group or a list.
Sources = frozenset[Hashable]
# Pairs of sources whose rows are matched by a key.
Ties = frozenset[Sources]


@dataclass(frozen=True)
class Shape:
    """A plain value, an object with `members`, or a sequence with an `element`."""

    characters: int = FIELD_CHARACTERS
    # The sources whose rows it can tell apart, as a key. A constant has none.
    origins: Sources = frozenset()
    # The name of the field that it was read from, if any.
    name: str = ""
    # For a condition: what is matched whenever it is true.
    ties: Ties = frozenset()
    members: Mapping[str, "Shape"] = field(default_factory=dict)
    element: "Shape | None" = None
    # For a sequence: it has a row for each combination of these.
    sources: Sources = frozenset()
    # For a list that is written out, or cut to a few rows: the number of its items.
    listed: int | None = None

    @property
    def row(self) -> "Shape":
        return self.element or Shape()

    @property
    def holds_rows(self) -> bool:
        """Whether it is, or contains, a sequence whose length depends on the tenant's data."""
        if self.element and (self.listed is None or self.element.holds_rows):
            return True
        return any(member.holds_rows for member in self.members.values())

    def originating_in(self, sources: Sources) -> "Shape":
        """The same value, as a part of the rows of other sources."""
        members = {name: member.originating_in(sources) for name, member in self.members.items()}
        return replace(self, origins=sources if self.origins else frozenset(), members=members)


def sequence(element: Shape, sources: Sources, listed: int | None = None) -> Shape:
    return Shape(element.characters * (listed or 1), element=element, sources=sources, listed=listed)


def anonymous(members: Mapping[str, Shape]) -> Shape:
    characters = sum(_NAME_CHARACTERS + member.characters for member in members.values())
    return Shape(characters, origins_of(members.values()), members=members)


def origins_of(shapes: Iterable[Shape]) -> Sources:
    return frozenset(origin for shape in shapes for origin in shape.origins)


def either(one: Shape, other: Shape) -> Shape:
    """A value that may be the one or the other."""
    members = {**one.members, **other.members}
    for name in one.members.keys() & other.members.keys():
        members[name] = either(one.members[name], other.members[name])
    element = one.element or other.element
    if one.element and other.element:
        element = either(one.element, other.element)
    lengths = [each.listed for each in (one, other) if each.element]
    return Shape(
        max(one.characters, other.characters, anonymous(members).characters),
        one.origins | other.origins,
        members=members,
        element=element,
        sources=one.sources | other.sources,
        listed=None if None in lengths else max(filter(None, lengths), default=0),
    )


def matching(one: Shape, other: Shape) -> Ties:
    """What it ties together that two values are equal."""
    left, right = one.origins - other.origins, other.origins - one.origins
    return frozenset(frozenset((a, b)) for a in left for b in right)
