"""Reads both sides, compares them, and says what the answer rests on."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal, localcontext
from heapq import nsmallest

from wmsdiag.analysis.reconciliation.context import warn_of_mixed_scopes
from wmsdiag.analysis.reconciliation.differences import CHANGES, NO_CHANGES, Differences
from wmsdiag.analysis.reconciliation.file_side import FileSide
from wmsdiag.analysis.reconciliation.ledger import EXACT
from wmsdiag.analysis.reconciliation.pairing import Pairing, paired
from wmsdiag.analysis.reconciliation.wms_side import Selection, WmsSide, read_wms_side
from wmsdiag.analysis.searching.no_match import why_no_match
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object
from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.date_filters import in_rows_time
from wmsdiag.wms.enumerations import read_filtered
from wmsdiag.wms.linked_fields import LinkedTable, SchemaReader

_EXAMPLES = 10


@dataclass(frozen=True)
class Terms:
    """What a file is compared with, and how."""

    entity: Entity
    linked: LinkedTable
    keys: Sequence[Field]
    values: Sequence[Field]
    filters: Sequence[Filter]
    tolerance: Decimal


@dataclass(frozen=True)
class Reconciliation:
    """The differences, and what a result says before them."""

    terms: Terms
    about: Object
    differences: Differences
    hint: str | None


async def reconcile(
    reader: SchemaReader, terms: Terms, file: FileSide, *, redact: Callable[[str], str], now: Callable[[], float]
) -> Reconciliation:
    """Compares the two sides. Any gap that the current call has by then counts as a gap in the WMS's side."""
    client = reader.client
    table = terms.linked.table
    call = current_call.get()

    async def read(conditions: Sequence[Condition]) -> WmsSide:
        sent = await in_rows_time(client, table, conditions)
        return await read_wms_side(client, Selection(table, sent, terms.keys, terms.values), file, now)

    with closing(file.ledger), localcontext(EXACT):
        side = await read_filtered(client, table, terms.filters, read)
        await terms.linked.report_undecided(client, side.selection.conditions)
        is_partial = bool(call.gaps)
        await warn_of_mixed_scopes(reader, terms.entity, side.selection)
        pairing = await paired(reader, terms.entity, side, file)
        differences = Differences(
            pairing, terms.values, terms.tolerance, is_partial=is_partial, is_hidden=bool(side.hidden)
        )
        about = {
            "counts": _counts(differences, is_hidden=bool(side.hidden)),
            "totals": _totals(differences, side, file, is_partial=is_partial),
            "rows": {"file": file.rows, "wms": side.rows},
            "not_compared": _not_compared(differences),
            "notes": _notes(file, pairing),
            "file": file.about,
            **terms.linked.about(),
        }
    hint = _hint(differences)
    if not side and not is_partial:
        call.warn("no_rows", f"No row of {table.name} was there to compare, so all of the file is `file_only`.")
        if terms.filters:
            hint = f"No row matches the filters. {await why_no_match(client, table, terms.filters, redact)}".strip()
    return Reconciliation(terms, about, differences, hint)


def _counts(differences: Differences, *, is_hidden: bool) -> Object:
    """Returns the number of keys of each kind, which is null where none could be told."""
    counts: Object = {}
    for name in (*CHANGES, *NO_CHANGES):
        counts[name] = None if is_hidden else differences.counts[name]
    if differences.is_partial:
        counts["file_only"] = None
    counts["not_compared"] = sum(map(len, differences.not_compared.values()))
    return counts


def _totals(differences: Differences, side: WmsSide, file: FileSide, *, is_partial: bool) -> Object:
    in_wms = differences.shown_sums(side.totals)
    difference = differences.shown_sums([one - other for one, other in zip(file.totals, side.totals, strict=True)])
    for field in side.selection.values:
        if field in side.hidden:
            in_wms[field.name] = None
        if field in side.hidden or is_partial:
            difference[field.name] = None
    return {"file": differences.shown_sums(file.totals), "wms": in_wms, "difference": difference}


def _not_compared(differences: Differences) -> list[Object]:
    """Lists the keys that were set aside, by reason, and adds a gap if there are any."""
    entries = []
    for reason, keys in differences.not_compared.items():
        if keys:
            examples = [differences.shown_key(key) for key in nsmallest(_EXAMPLES, keys)]
            entries.append({"reason": reason.value, "count": len(keys), "examples": examples})
    if count := sum(map(len, differences.not_compared.values())):
        text = f"{count:,} of the keys could not be compared: see `not_compared`."
        current_call.get().add_gap(Gap("keys_not_compared", text, keeps_total=any(differences.counts.values())))
    return entries


def _notes(file: FileSide, pairing: Pairing) -> list[Object]:
    """Says what was skipped or normalised. What could make the answer wrong is a warning too."""
    notes: list[Object] = []
    for note in file.notes:
        notes.append({"what": note.what, "count": note.count, "lines": note.lines})
        if note.is_doubtful:
            current_call.get().warn(f"file_{note.kind}", f"{note.what} The first is line {note.lines[0]}.")
    if file.repeats:
        notes.append({"what": "Rows that repeat a key were added to its sum.", "count": file.repeats})
    for (name, ignored), count in sorted(pairing.normalised.items()):
        notes.append({"what": f"Values of {name} were matched by ignoring {ignored}.", "count": count})
    for name in pairing.by_day:
        notes.append({"what": f"{name} was compared by day, since the file has no times."})
    return notes


def _hint(differences: Differences) -> str | None:
    counts = differences.counts
    in_both = counts["differs"] + counts["equal"] + counts["within_tolerance"]
    if counts["file_only"] and counts["wms_only"] and not in_both:
        return (
            "No key of the file is among the WMS's, so a column is probably mapped to the wrong field. Compare the "
            "keys of both sides, and look for a code of the file with search_wms_data."
        )
    if counts["like_unit_mistakes"]:
        return f"Differences that look like a unit mistake have a `ratio`: {counts['like_unit_mistakes']:,} in all."
    return None
