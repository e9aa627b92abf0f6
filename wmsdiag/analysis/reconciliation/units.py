"""Recognises two quantities that are probably the same one in different units."""

from wmsdiag.analysis.reconciliation.ledger import Number, size_of

# The sizes of cases and layers, and the steps between metric units.
_USUAL_RATIOS = frozenset({6, 10, 12, 20, 24, 25, 36, 48, 50, 100, 144, 1000})
# A quantity divides another by chance about once in as many times as it is large. So any other ratio counts only if
# the smaller quantity is at least this. Twice as much is more often a row counted twice.
_LEAST_QUANTITY = 10
_LEAST_RATIO = 3


def unit_ratio(first: Number, second: Number) -> int | None:
    """Returns how many times the one quantity is the other, if that looks like a mistake in the unit."""
    if first * second <= 0:
        return None
    smaller, larger = sorted((size_of(first), size_of(second)))
    if larger % smaller:
        return None
    ratio = int(larger // smaller)
    if ratio in _USUAL_RATIOS or (ratio >= _LEAST_RATIO and smaller >= _LEAST_QUANTITY):
        return ratio
    return None
