"""Runs the saved queries that have `check`. Their rows are a finding."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from wmsdiag.analysis.checks.model import MAX_EXAMPLES, Finding, Omission, Report
from wmsdiag.base.calls import child_call, side_by_side
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.plurals import counted
from wmsdiag.linq import guard, tree
from wmsdiag.tools.budget import Page
from wmsdiag.tools.queries import ExpressionArguments, call_query_api
from wmsdiag.tools.saved.binding import bind
from wmsdiag.tools.saved.query_file import BadFile, SavedQuery
from wmsdiag.tools.session import Session
from wmsdiag.wms.catalog import Entity

_PARTIAL_TABLE = "The dump has only some of the rows."
# After these, a row that is found in a part of a table would be found in the whole table too.
_ROW_BY_ROW = ("Where", "Select", "OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending", "ToList", "ToArray")


def saved_checks(session: Session) -> list[SavedQuery | BadFile]:
    """Returns the workspace's checks, and the bad files that may have been meant as checks."""
    checks = []
    for each in session.pool.queries.read():
        if each.may_be_check if isinstance(each, BadFile) else each.check:
            checks.append(each)
    return checks


async def check_saved(
    session: Session,
    checks: Sequence[SavedQuery | BadFile],
    only: Entity | None,
    now: Callable[[], datetime],
    *,
    are_named: bool,
) -> Report:
    """Runs those of the checks that start at the `only` entity, or all. If they `are_named`, none is passed over."""
    report = Report()
    jobs = []
    for check in checks:
        if isinstance(check, BadFile):
            error = ToolError("invalid_configuration", check.problem)
            report.omissions.append(Omission(check.name, check.path, check.problem, error))
        elif only is None or check.table.casefold() in (only.name.casefold(), only.table_name.casefold()):
            jobs.append(partial(_run, session, check, now))
        elif are_named:
            reason = f"It reads {check.table}. Leave entity_type out."
            report.omissions.append(Omission(check.name, only.name, reason))
    for outcome in await side_by_side(jobs):
        report.add(outcome)
    return report


async def _run(session: Session, query: SavedQuery, now: Callable[[], datetime]) -> Report:
    name = query.table
    try:
        with child_call() as child:
            name = (await session.catalog.resolve(query.table)).name
            _require_defaults(query)
            count, examples = await _rows(session, await bind(session, query, {}, now))
            # That is about pages, and a finding has only examples.
            child.warnings = [each for each in child.warnings if each.code != "unordered_expression"]
    except ToolError as error:
        if error.code == "cassette_miss":
            raise
        if error.code == "not_in_dump":
            return Report(omissions=[Omission(query.name, name, "Not in the dump.")])
        return Report(omissions=[Omission(query.name, name, clip(error.message, 300), error)])
    report = Report()
    for gap in child.gaps:
        report.omissions.append(Omission(query.name, name, clip(gap.text, 200) or _PARTIAL_TABLE))
    if not child.gaps:
        report.checked[query.name] = [name]
    if count and query.check and (not child.gaps or (_judges_each_row_alone(query) and not child.may_have_missed_rows)):
        what = f"{query.description.rstrip('.')}: {counted(count, 'row')}."
        report.findings.append(Finding(query.name, query.check, name, None, what, count, examples, query.name, {}))
    return report


def _require_defaults(query: SavedQuery) -> None:
    required = [name for name, parameter in query.parameters.items() if parameter.is_required]
    if required:
        message = f"{query.path}: a check is run without arguments. Give a `default` to: {', '.join(required)}."
        raise ToolError("invalid_configuration", message)


async def _rows(session: Session, expression: str) -> tuple[int, Sequence[Object]]:
    """Returns how many rows the expression gives, and the first few. Where there are no more, one query does."""
    page = await call_query_api.handler(session, ExpressionArguments(expression=expression, limit=MAX_EXAMPLES))
    assert isinstance(page, Page)
    if not page.more:
        return len(page.items), page.items
    counted = await call_query_api.handler(
        session, ExpressionArguments(expression=f"{guard.checked(expression)}.Count()")
    )
    assert isinstance(counted, dict)
    return counted["value"], page.items


def _judges_each_row_alone(query: SavedQuery) -> bool:
    """False if rows that a dump lacks could clear a row, as they can in a search for orders without lines."""
    _, calls = tree.chain(query.template.root)
    tables = [node for node in query.template.root.walk() if tree.table_name(node)]
    return len(tables) == 1 and all(call.method in _ROW_BY_ROW for call in calls)
