"""What can be told of a value from the expression alone, without the tenant's types or rows.

A *source* is one pass over a table, a group or a list. Two sources are *tied* if their rows are matched by a key.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

# Nominal sizes. Only how they multiply matters.
FIELD_CHARACTERS = 100
_NAME_CHARACTERS = 50

SourceSet = frozenset[Hashable]
# Each is a pair of sources.
Ties = frozenset[SourceSet]


@dataclass(frozen=True)
class ValueShape:
    """A plain value, an object with `members`, or a sequence with an `element`."""

    characters: int = FIELD_CHARACTERS
    # The sources from whose rows it was computed, and for which it can serve as a key. A constant has none.
    origins: SourceSet = frozenset()
    # The name of the field that it was read from, if any.
    name: str = ""
    # For a condition: the sources that are tied whenever it is true.
    ties: Ties = frozenset()
    members: Mapping[str, "ValueShape"] = field(default_factory=dict)
    element: "ValueShape | None" = None
    # For a sequence: it has a row for each combination of these.
    sources: SourceSet = frozenset()
    # For a list that is written out, or cut to a few rows: the number of its items.
    listed: int | None = None

    @property
    def row(self) -> "ValueShape":
        return self.element or ValueShape()

    @property
    def holds_rows(self) -> bool:
        """True if it is, or contains, a sequence whose length depends on the tenant's data."""
        if self.element and (self.listed is None or self.element.holds_rows):
            return True
        return any(member.holds_rows for member in self.members.values())

    def originating_in(self, sources: SourceSet) -> "ValueShape":
        """Returns the same value as if it had been computed from the rows of these sources."""
        members = {name: member.originating_in(sources) for name, member in self.members.items()}
        if not self.origins:
            return replace(self, members=members)
        return replace(self, origins=sources, members=members)


def sequence(element: ValueShape, sources: SourceSet, listed: int | None = None) -> ValueShape:
    return ValueShape(element.characters * (listed or 1), element=element, sources=sources, listed=listed)


def anonymous(members: Mapping[str, ValueShape]) -> ValueShape:
    characters = sum(_NAME_CHARACTERS + member.characters for member in members.values())
    return ValueShape(characters, origins_of(members.values()), members=members)


def origins_of(shapes: Iterable[ValueShape]) -> SourceSet:
    return frozenset(origin for shape in shapes for origin in shape.origins)


def either(one: ValueShape, other: ValueShape) -> ValueShape:
    """Returns the shape of a value that may be the one or the other."""
    members = {**one.members, **other.members}
    for name in one.members.keys() & other.members.keys():
        members[name] = either(one.members[name], other.members[name])
    element = one.element or other.element
    if one.element and other.element:
        element = either(one.element, other.element)
    lengths = [each.listed for each in (one, other) if each.element]
    listed = None
    if None not in lengths:
        listed = max(filter(None, lengths), default=0)
    return ValueShape(
        max(one.characters, other.characters, anonymous(members).characters),
        one.origins | other.origins,
        members=members,
        element=element,
        sources=one.sources | other.sources,
        listed=listed,
    )


def matching(one: ValueShape, other: ValueShape) -> Ties:
    """Returns the sources that are tied by the condition that two values are equal."""
    left = one.origins - other.origins
    right = other.origins - one.origins
    return frozenset(frozenset((a, b)) for a in left for b in right)
