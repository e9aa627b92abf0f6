"""Counts the rows that the sources of an expression give together. `shapes` explains sources and ties."""

import math
from collections.abc import Hashable

from wmsdiag.linq.shapes import SourceSet, Ties


class SourceSizes:
    """The sources found so far, each with its nominal number of rows and the sources that it is tied to."""

    def __init__(self) -> None:
        self._sizes: dict[Hashable, float] = {}
        self._tied: dict[Hashable, set[Hashable]] = {}

    def add(self, size: float, name: Hashable = None) -> SourceSet:
        """Returns a set of one new source. Two that are given the same name are the same source."""
        source = name or len(self._sizes)
        self._sizes[source] = float(max(size, 1))
        self._tied.setdefault(source, set())
        return frozenset({source})

    def tie(self, ties: Ties, narrowed: SourceSet) -> None:
        """Notes those of the ties that involve one of the narrowed sources."""
        for pair in ties:
            if pair & narrowed:
                for source in pair:
                    self._tied[source] |= pair

    def tied_to(self, sources: SourceSet, candidates: SourceSet) -> SourceSet:
        """Returns the candidates that are tied to any of the sources."""
        return frozenset(each for each in candidates if self._tied[each] & sources)

    def rows(self, sources: SourceSet) -> float:
        """Returns how many combinations of rows there are. Tied sources count as the largest of them."""
        sizes = []
        remaining = set(sources)
        while remaining:
            matched = [remaining.pop()]
            for source in matched:
                found = self._tied[source] & remaining
                remaining -= found
                matched.extend(found)
            sizes.append(max(self._sizes[source] for source in matched))
        return math.prod(sizes)

    def rows_for_each(self, around: SourceSet, sources: SourceSet) -> float:
        """Returns how many rows the sources give for one row of the sources around them."""
        return max(1, self.rows(around | sources) / self.rows(around))
