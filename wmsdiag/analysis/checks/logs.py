"""Runs the checks of the logs, which share one pass over them."""

from collections.abc import Awaitable, Callable, Sequence

from wmsdiag.analysis.checks.model import Finding, Omission, Report
from wmsdiag.base.calls import child_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.config.profiles import LogWindow
from wmsdiag.logs.questions import Answer, Review
from wmsdiag.logs.remarks import FAILURES, NO_FOLDER

_ALL = "the logs"
_NO_LOGS = "No log with times in it was found in the last four weeks. Check log_dirs, and see list_log_files."


async def check_logs(
    read: Callable[[Review], Awaitable[Answer]], checks: Sequence[str], since: str, held: LogWindow
) -> Report:
    """Compares the logs from `since` on with those before. `held` says where a dump's logs were cut."""
    question = Review(
        offset=0,
        limit=1,
        since=since,
        until="now",
        checks=" ".join(checks),
        held_since=held.since,
        held_until=held.until,
    )
    try:
        with child_call() as child:
            answer = await read(question)
    except ToolError as error:
        if error.code not in ("logs_unavailable", "not_in_dump"):
            raise
        # Logs that were never set up or dumped have not failed.
        cause = None if error.code == "not_in_dump" or error.message == NO_FOLDER else error
        return Report(omissions=[Omission(check, _ALL, clip(error.message, 300), cause) for check in checks])

    report = Report([_finding(item) for item in answer.items], checked=answer.about["checked"])
    for each in answer.about["not_checked"]:
        report.omissions.append(_omission(**each))
    of_files = tuple(each.reason.removesuffix(".") for each in report.omissions)
    for gap in child.gaps:
        if gap.text and not gap.text.startswith(of_files):
            reason = clip(gap.text, 300)
            report.omissions += [_omission(check, _ALL, reason, failed=gap.code in FAILURES) for check in checks]
    if not (report.omissions or any(report.checked.values())):
        report.omissions += [Omission(check, _ALL, _NO_LOGS) for check in checks]
    return report


def _omission(check: str, name: str, reason: str, *, failed: bool) -> Omission:
    return Omission(check, name, reason, ToolError("logs_unavailable", f"{name}: {reason}") if failed else None)


def _finding(item: Object) -> Finding:
    return Finding(
        check=item["check"],
        severity=item["severity"],
        entity=None,
        field=None,
        what=item["what"],
        count=item["count"],
        examples=item["examples"],
        tool="search_logs",
        arguments=item["search"],
        subject=item["subject"],
        log=item["file"],
        count_drifts=True,
        duration=item.get("duration"),
    )
