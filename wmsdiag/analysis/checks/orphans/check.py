"""Finds the rows that point to nothing, where nearly all others resolve."""

from collections.abc import AsyncIterator
from dataclasses import replace

from wmsdiag.analysis.checks.filled import is_in_use
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.listing import Offenders, listed
from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.orphans.purges import after_purge
from wmsdiag.analysis.checks.orphans.queries import Pointers
from wmsdiag.analysis.checks.orphans.references import Lookup, references_of
from wmsdiag.analysis.checks.tally import Tally, is_exception
from wmsdiag.linq import build
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.literals import Kind
from wmsdiag.wms.relations import link_kind

_MAX_SHARE = 0.1
# Where more of the target's codes repeat, each warehouse or owner has its own.
_MAX_SHARE_OF_REPEATS = 0.02
_TOO_MANY = (
    "Many of its rows point to nothing, so it may be no link. If it is one, state it in the profile's `relations`."
)


async def orphans(inspection: Inspection) -> AsyncIterator[Finding]:
    """One query shows whether any reference dangles, and only those that do are asked about further."""
    tally = Tally(inspection)
    in_use = tuple(is_in_use(inspection))
    rough = [Pointers(inspection.table, each, in_use, is_rough=True) for each in await references_of(inspection)]
    await tally.ask((each.reference.field, [each.orphan_count]) for each in rough)
    suspects = []
    for each in rough:
        field = each.reference.field
        read = each.reference.entities_read
        if partial := sorted(entity.name for entity in read if entity.table_name in tally.partial_tables):
            inspection.skip(field, f"The dump has only some rows of {' and '.join(partial)}, to which it points.")
        elif tally.knows(field) and tally[each.orphan_count]:
            suspects.append(each)
    await tally.ask((each.reference.field, _questions(each)) for each in suspects)
    for suspect in suspects:
        if finding := await _judged(inspection, tally, suspect):
            yield finding


def _questions(pointers: Pointers) -> list[str]:
    """Returns all that it usually takes to judge a reference."""
    questions = [*_counts(pointers), replace(pointers, is_rough=False).orphan_count]
    if scoped := _scoped_lookup(pointers):
        questions += [replace(pointers, is_scoped=False).orphan_count, *_counts_of_codes(scoped)]
    return questions


def _counts(pointers: Pointers) -> list[str]:
    return [pointers.row_count, pointers.orphan_count, pointers.missing_count]


async def _judged(inspection: Inspection, tally: Tally, rough: Pointers) -> Finding | None:
    reference = rough.reference
    pointers = await _refined(tally, rough)
    if pointers is None or not tally[pointers.orphan_count]:
        return None
    newer = await after_purge(inspection, tally, pointers)
    recent = newer or pointers
    if not await tally.ask_about(reference.field, *_counts(recent)) or not tally[recent.orphan_count]:
        return None
    if await _is_trouble(tally, recent):
        return await _finding(inspection, tally, recent, is_after_purge=newer is not None)
    if 2 * tally[recent.orphan_count] <= tally[recent.row_count]:
        if not reference.relation.is_tentative:
            inspection.skip(reference.field, _TOO_MANY)
        return None
    # The link was inferred wrongly. If that was an id of another system, the code beside it may still be a link.
    if rest := reference.without_first_field():
        return await _judged(inspection, tally, replace(rough, reference=rest))
    return None


async def _refined(tally: Tally, rough: Pointers) -> Pointers | None:
    """Leaves out words for "none" if some rows have them, and the scope if it does not matter."""
    field = rough.reference.field
    if not await tally.ask_about(field, *_questions(rough)):
        return None
    pointers = rough
    exact = replace(rough, is_rough=False)
    if tally[exact.orphan_count] != tally[rough.orphan_count]:
        pointers = exact
        if tally[exact.orphan_count] and not await tally.ask_about(field, *_questions(exact)):
            return None
    if tally[pointers.orphan_count]:
        pointers = _with_right_scope(tally, pointers)
    if tally[pointers.orphan_count] and not await tally.ask_about(field, *_counts(pointers)):
        return None
    return pointers


def _scoped_lookup(pointers: Pointers) -> Lookup | None:
    return next((lookup for lookup in pointers.reference.lookups if lookup.scopes), None)


def _counts_of_codes(lookup: Lookup) -> tuple[str, str]:
    """Counts the target's codes that repeat, and all its codes."""
    codes = f"{build.source(lookup.entity.table_name)}.GroupBy(x => {member_of(lookup.relation.target_field)})"
    return f"{codes}.Count(g => g.Count() > 1)", f"{codes}.Count()"


def _with_right_scope(tally: Tally, pointers: Pointers) -> Pointers:
    """Keeps to the row's own warehouse only if codes are reused. Otherwise a row found elsewhere has just moved."""
    scoped = _scoped_lookup(pointers)
    if scoped is None:
        return pointers
    unscoped = replace(pointers, is_scoped=False)
    repeated, codes = (tally[each] for each in _counts_of_codes(scoped))
    elsewhere = tally[pointers.orphan_count] - tally[unscoped.orphan_count]
    is_reused = not is_exception(repeated, codes, _MAX_SHARE_OF_REPEATS)
    if is_reused and is_exception(elsewhere, tally[pointers.row_count], _MAX_SHARE):
        return pointers
    return unscoped


async def _is_trouble(tally: Tally, pointers: Pointers) -> bool:
    relation = pointers.reference.relation
    orphans = tally[pointers.orphan_count]
    total = tally[pointers.row_count]
    if not relation.is_inferred or is_exception(orphans, total, _MAX_SHARE):
        return True
    # One deleted product may leave many rows. A code or a number that many rows share may mean "none", unlike a GUID.
    if link_kind(relation.field) is not Kind.GUID or 2 * orphans >= total:
        return False
    if not await tally.ask_about(relation.field, pointers.value_count):
        return False
    return is_exception(tally[pointers.missing_count], tally[pointers.value_count], _MAX_SHARE)


async def _finding(inspection: Inspection, tally: Tally, pointers: Pointers, *, is_after_purge: bool) -> Finding:
    reference = pointers.reference
    relation = reference.relation
    count = tally[pointers.orphan_count]
    total = tally[pointers.row_count]
    missing = tally[pointers.missing_count]
    lookup = reference.fields[reference.field][0]
    scopes = [*lookup.columns, *lookup.scopes] if pointers.is_scoped else list(lookup.columns)
    verb = "points" if count == 1 else "point"
    what = f"{count:,} of {total:,} {inspection.entity.name} rows {verb} by {relation.field.name}"
    what += f" to no {relation.target.name}"
    if scopes:
        what += f" with their {' and '.join(scope.field.name for scope in scopes)}"
    if count > 1:
        what += ", all with the same value" if missing == 1 else f", with {missing:,} different values"
    what += "."
    if is_after_purge:
        what += " Older rows are left out, since their targets seem to have been purged."
    fields = [reference.field, *(scope.field for scope in scopes)]
    if relation.type_field:
        fields.append(relation.type_field)
    ordered = pointers.orphans + build.ordering(inspection.table)
    shorter = replace(pointers, reference=reference.by_first_field()).orphans
    offenders = Offenders(pointers.orphans, ordered, shorter, count, missing, fields, also_shown=list(reference.fields))
    finding = await listed(inspection, tally, offenders)
    return finding(
        check="orphans",
        severity="warning" if relation.is_tentative else "error",
        what=what,
        subject=relation.target.name if reference.of_type else "",
    )
