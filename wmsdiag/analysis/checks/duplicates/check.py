"""Finds repeats in a field that is otherwise unique, in the whole table or within each warehouse or owner."""

import math
from collections.abc import AsyncIterator

from wmsdiag.analysis.checks.duplicates.fields import Role, candidates_of
from wmsdiag.analysis.checks.duplicates.queries import Grouping
from wmsdiag.analysis.checks.duplicates.study import MIN_VALUES, TOO_MANY, Study
from wmsdiag.analysis.checks.filled import is_in_use
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.listing import Offenders, listed
from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.tally import Tally

# A value in more rows than both of these may be a default.
_MAX_COPIES = 10
_MAX_SHARE_OF_COPIES = 0.05
# In a larger table, a sample first shows which fields are worth a pass over all the rows.
_LARGE_TABLE = 5_000
_DEFAULT = "One of its values is in so many rows that it may be a default. Count the rows with group_by to see it."


async def duplicates(inspection: Inspection) -> AsyncIterator[Finding]:
    """One query shows whether any field has repeats, and only those that may be unique are asked about further."""
    rows = await inspection.row_count()
    if rows == 1:
        return
    tally = Tally(inspection)
    studies = _studies(inspection, tally, rows)
    if rows > _LARGE_TABLE:
        await tally.ask((each.field, each.sample_questions()) for each in studies)
        studies = [each for each in studies if tally.knows(each.field) and each.is_unique_in_sample()]
    # The unique values of a large table are counted only in the fields that have repeats.
    await tally.ask((each.field, each.first_questions(with_singles=rows <= _LARGE_TABLE)) for each in studies)
    studies = [each for each in studies if tally.knows(each.field) and each.has_repeats()]
    await tally.ask((each.field, each.first_questions(with_singles=True)) for each in studies)
    studies = [each for each in studies if tally.knows(each.field)]
    for study in studies:
        if study.may_have_default():
            inspection.skip(study.field, _DEFAULT)
    studies = [each for each in studies if each.is_worth_more()]
    await tally.ask((each.field, each.scope_questions()) for each in studies)
    for study in studies:
        if not tally.knows(study.field):
            continue
        grouping = await study.broken_grouping()
        if study.doubt:
            inspection.skip(study.field, study.doubt)
        if grouping and (finding := await _finding(inspection, tally, study, grouping)):
            yield finding


def _studies(inspection: Inspection, tally: Tally, rows: int) -> list[Study]:
    in_use = tuple(is_in_use(inspection))
    max_copies = max(_MAX_COPIES, math.floor(_MAX_SHARE_OF_COPIES * rows))
    studies = []
    for each in candidates_of(inspection):
        if each.role is Role.UNKNOWN and rows <= MIN_VALUES:
            continue
        max_rows = None if each.names_the_row else max_copies
        studies.append(Study(tally, each, Grouping(inspection.table, each.field, in_use, max_rows, each.within), rows))
    return studies


async def _finding(inspection: Inspection, tally: Tally, study: Study, grouping: Grouping) -> Finding | None:
    field = study.field
    if not await tally.ask_about(field, grouping.duplicate_count):
        return None
    count = tally[grouping.duplicate_count]
    repeats = tally[grouping.repeat_count]
    singles = tally[grouping.single_count]
    if count > max(singles, 2 * repeats):
        inspection.skip(field, TOO_MANY)
        return None
    what = f"{count:,} {inspection.entity.name} rows share their {field.name} with another"
    if grouping.scope:
        what += f" of the same {' and '.join(each.name for each in grouping.scope)}"
    if grouping.is_text and not grouping.is_exact:
        what += ", ignoring case, spaces and leading zeros"
    what += f". {repeats:,} {'value repeats' if repeats == 1 else 'values repeat'}, and {singles:,} are unique."
    offenders = Offenders(
        expression=grouping.duplicates,
        ordered=grouping.duplicates + grouping.ordering,
        shorter=grouping.duplicates_and_placeholders,
        row_count=count,
        value_count=repeats,
        fields=[field, *grouping.scope],
    )
    finding = await listed(inspection, tally, offenders)
    return finding(
        check="duplicates", severity="error" if study.candidate.role.is_surely_unique else "warning", what=what
    )
