"""Runs a whole comparison."""

import asyncio
from collections.abc import Sequence

from wmsdiag.analysis.comparison.elements import compare_dictionary
from wmsdiag.analysis.comparison.hidden import HiddenValues, shown
from wmsdiag.analysis.comparison.parameters import compare_parameters, learn_parameters
from wmsdiag.analysis.comparison.reach import add_reach
from wmsdiag.analysis.comparison.report import Report, Section
from wmsdiag.analysis.comparison.rows import compare_rows
from wmsdiag.analysis.comparison.schema import compare_schema
from wmsdiag.analysis.comparison.sides import NoSuchEntity, Sides, Unavailable
from wmsdiag.base.calls import current_call
from wmsdiag.base.jsontext import map_strings
from wmsdiag.base.tasks import gathered
from wmsdiag.wms.parameters import OVERRIDES

# Large bodies take long to compare, so the dictionary goes last, where no request is left to miss its deadline.
_PARTS = {"parameters": compare_parameters, "schema": compare_schema, "dictionary": compare_dictionary}


async def compare(
    sides: Sides,
    what: Sequence[str],
    entities: Sequence[str],
    *,
    query: str = "",
    limit: int,
    max_rows: int | None,
    is_written: bool,
) -> Report:
    """Compares the parts named in `what` and the rows of `entities`, or with neither, all three parts.

    Each section keeps its first `limit` differences. A table of more than `max_rows` is not compared.
    A report that `is_written` to a file has personal data masked. A tool's answer shows a tenant's as it is.
    """
    await gathered(side.log_in() for side in sides)
    profiles = [side.client.profile for side in sides]
    if not is_written:
        profiles = [each.model_copy(update={"mask_personal": each.mask_personal and each.is_copy}) for each in profiles]
    await asyncio.to_thread(sides[0].secrets.load)
    hidden = HiddenValues(profiles, sides[0].secrets)
    # Rows go first: what they show to be customer data is then masked wherever else it is quoted.
    of_rows = []
    for name in dict.fromkeys([await _entity_name(sides, name) for name in entities]):
        of_rows.append(section := Section(f"rows of {name}", limit))
        if name == OVERRIDES:
            await learn_parameters(sides, hidden)
        try:
            await compare_rows(sides, name, section, hidden, query, max_rows)
        except Unavailable as reason:
            section.skip("every row", str(reason))
    sections = []
    for part, compare_part in _PARTS.items():
        if part in what or not (what or entities):
            sections.append(section := Section(part, limit))
            try:
                await compare_part(sides, section, hidden, query)
            except Unavailable as reason:
                section.skip("all of it", str(reason))
    failures = {error.code for side in sides for error in side.failures}
    not_scanned = [shown(hidden.policy.without_secrets(gap)) for gap in await add_reach(sides, sections)]
    report = Report(sides[0].name, sides[1].name, sections + of_rows, bool(failures), not_scanned)
    for section in report.sections:
        _apply_policy(section, hidden, names_are_data=section.title not in ("dictionary", "schema"))
    # A tenant's error may quote anything. And both were read at once, so their warnings came in no set order.
    call = current_call.get()
    call.reword(lambda text: shown(hidden.text(text)))
    call.warnings.sort(key=lambda each: each.text)
    _warn(report, query, failures)
    return report


async def _entity_name(sides: Sides, name: str) -> str:
    """The entity's own spelling. Raises unknown_entity if neither side has it."""
    errors = []
    for side in sides:
        try:
            entity, _ = await side.table(name)
        except NoSuchEntity as absence:
            errors.append(absence.error)
        except Unavailable:
            return name
        else:
            return entity.name
    raise errors[0]


def _apply_policy(section: Section, hidden: HiddenValues, *, names_are_data: bool) -> None:
    def label(text: str) -> str:
        return shown(hidden.text(text) if names_are_data else hidden.policy.without_secrets(text))

    for index, each in enumerate(section.differences):
        before, after = map_strings([each.before, each.after], lambda text: shown(hidden.text(text)))
        section.differences[index] = each._replace(
            name=label(each.name), path=label(each.path), before=before, after=after
        )
    for affected in (*section.ignored.values(), *section.not_compared.values()):
        affected.names = [label(name) for name in affected.names]


def _warn(report: Report, query: str, failures: set[str]) -> None:
    call = current_call.get()
    if report.before == report.after:
        call.warn("same_profile", f"Both sides are {report.before}, so this shows only what can be compared.")
    gaps = [each for each in report.sections if each.not_compared]
    if gaps:
        count = sum(affected.count for each in gaps for affected in each.not_compared.values())
        titles = ", ".join(each.title for each in gaps)
        call.warn(
            "not_compared", f"Not everything was compared in: {titles} ({count:,} gaps). What was not may still differ."
        )
    for section in report.sections:
        if not section.counts and not section.not_compared:
            cause = "no name holds every word of the query" if query else "both sides have none"
            call.warn("nothing_compared", f"Nothing was compared in {section.title}: {cause}.")
    if "unreachable" in failures:
        call.warn(
            "tenant_stopped",
            "A tenant stopped answering, or time ran out. Try again, compare less at once, or raise `timeout`.",
        )
