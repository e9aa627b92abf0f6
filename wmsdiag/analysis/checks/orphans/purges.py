"""Recognises history whose old targets were purged: its orphans are the oldest rows, and the newer rows resolve."""

from dataclasses import replace
from datetime import timedelta

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.orphans.queries import Pointers
from wmsdiag.analysis.checks.tally import Tally
from wmsdiag.base.calls import aside, current_call
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter, Not
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.tables import Field
from wmsdiag.wms.event_fields import Likelihood, ranked_dates, real_time
from wmsdiag.wms.relations.words import LINE, STOCK

# Fewer may be the oldest by chance, or by one mistake.
_MIN_ROWS = 5
_MIN_SHARE = 0.01
_MIN_TARGETS = 3
_MIN_AGE = timedelta(days=2)
# How many times commoner orphans must be among the old rows than among the rest.
_MIN_CONTRAST = 8
# The old rows are at least as many as the orphans. These shares of the others are tried as well.
_STEPS = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)


async def after_purge(inspection: Inspection, tally: Tally, pointers: Pointers) -> Pointers | None:
    """Returns the rows that are newer than a purge, or None if the orphans show none."""
    total = tally[pointers.row_count]
    orphans = tally[pointers.orphan_count]
    age = _field_of_age(inspection, pointers)
    if age is None or min(orphans, total - orphans) < max(_MIN_ROWS, _MIN_SHARE * total):
        return None
    if tally[pointers.missing_count] < _MIN_TARGETS:
        return None
    oldest_first = f"{pointers.rows}.OrderBy(x => {member_of(age)})"
    counts = {}
    for step in _STEPS:
        old = orphans + round(step * (total - orphans))
        counts[old] = f"{oldest_first}.Take({old}).Count(x => {pointers.dangles})"
    if not await tally.ask_about(pointers.reference.field, *counts.values()):
        return None

    def contrast(old: int) -> float:
        purged = tally[counts[old]]
        if purged < _MIN_ROWS:
            return 0
        # One more orphan is assumed among the rest, since a few rows may have none by chance.
        return (purged / old) / ((max(orphans - purged, 0) + 1) / (total - old))

    old = max(counts, key=contrast)
    if contrast(old) < _MIN_CONTRAST:
        return None
    last = await inspection.scalar(f"{oldest_first}.Take({old}).Max(x => {member_of(age)})")
    if age != pointers.reference.field:
        time = real_time(last)
        if time is None or inspection.now().replace(tzinfo=None) - time.clock < _MIN_AGE:
            return None
    with aside():
        is_newer = build.all_of(inspection.table, [Not([Filter(field=age.name, op="le", value=last)])])
        # Advice on a filter's offset is for callers, and this time is the row's own.
        current_call.get().warnings.clear()
    return replace(pointers, tests=(*pointers.tests, is_newer))


def _field_of_age(inspection: Inspection, pointers: Pointers) -> Field | None:
    """Returns the time of a row or, failing that, the serial number that it points to.

    Stock is never history, and a line is purged together with its order.
    """
    relation = pointers.reference.relation
    name = set(inspection.link_map.own_fields(inspection.entity).bare_name)
    target_name = set(inspection.link_map.own_fields(relation.target).bare_name)
    if name <= STOCK or (name & LINE and name - LINE == target_name):
        return None
    for date in ranked_dates(inspection.table, [], None):
        if date.likelihood is not Likelihood.NO_EVENT:
            return date.field
    is_serial = relation.target_field == inspection.link_map.own_fields(relation.target).key
    if is_serial and relation.is_by_number and not relation.is_tentative:
        return relation.field
    return None
