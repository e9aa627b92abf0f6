"""Counts the rows of accepted findings again, before `wmsdiag check` says that they are gone.

A check reports exceptions, so it falls silent when a trouble spreads until it is the rule.
"""

from wmsdiag.analysis.checks.accepted import Acceptance
from wmsdiag.analysis.checks.model import Finding, Omission, Report
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.validation import Invalid, validate
from wmsdiag.tools.queries import CountArguments, ExpressionArguments, call_query_api, count_wms_entities
from wmsdiag.tools.session import Session

_STILL_THERE = "Such rows are still there, though they no longer stand out from the others."


async def recount(triage: Triage, session: Session) -> Report:
    """Returns a finding for each accepted one that the checks no longer report, and that still has rows."""
    report = Report()
    for key, acceptance in triage.gone.items():
        if acceptance.rows is None:
            continue
        check = key.rpartition("-")[0]
        try:
            count = await _count(session, acceptance.rows)
        except (ToolError, Invalid) as error:
            reason = f"The rows of {key} could not be counted. If that lasts, delete its accepted entry. {error}"
            report.omissions.append(Omission(check, acceptance.place, reason, ToolError("invalid_argument", reason)))
            continue
        if count:
            report.findings.append(_finding(check, acceptance, acceptance.rows, count))
    return report


async def _count(session: Session, rows: Object) -> int:
    if "expression" in rows:
        arguments = validate(ExpressionArguments, {"expression": f"{rows['expression']}.Count()"}, noun="key")
        result = await call_query_api.handler(session, arguments)
        key = "value"
    else:
        selection = {name: rows.get(name) for name in ("entity_type", "filters")}
        result = await count_wms_entities.handler(session, validate(CountArguments, selection, noun="key"))
        key = "total"
    assert isinstance(result, dict)
    return int(result[key])


def _finding(check: str, acceptance: Acceptance, rows: Object, count: int) -> Finding:
    entity, _, field = acceptance.place.partition(".")
    return Finding(
        check=check,
        severity=acceptance.severity,
        entity=entity,
        field=field,
        what=_STILL_THERE,
        count=count,
        examples=[],
        tool="call_query_api" if "expression" in rows else "query_wms_entities",
        arguments=rows,
        subject=acceptance.about.partition(": ")[2],
    )
