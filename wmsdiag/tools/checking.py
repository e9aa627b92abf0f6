"""What is wrong with a warehouse, found with no symptom to start from."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from functools import cache, partial

from pydantic import Field, field_validator

from wmsdiag.analysis.checks.logs import check_logs
from wmsdiag.analysis.checks.model import BUILT_IN, LOG_CHECKS, Omission, Report
from wmsdiag.analysis.checks.running import ROW_CHECKS, check_rows
from wmsdiag.base.calls import Gap, current_call, side_by_side
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import unknown_name
from wmsdiag.base.windows import Window, checked, start_of
from wmsdiag.config.profiles import DumpProfile, LogWindow
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import returns_rows, tool
from wmsdiag.tools.logs import read_logs
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.saved.checks import check_saved, saved_checks
from wmsdiag.tools.session import Session
from wmsdiag.wms.catalog import Entity


class CheckArguments(ListArguments):
    """The arguments of run_checks."""

    checks: list[str] = Field([], description=f"Of {', '.join(BUILT_IN)} and saved checks. Default: all.")
    entity_type: str | None = Field(None, description="Only this entity, and no logs.")
    since: str = Field("1d", description="Logs from then on are compared with those before.")

    @field_validator("since")
    @classmethod
    def _as_time(cls, text: str) -> str:
        return checked(text, is_end=False)


@returns_rows("items")
@tool
async def run_checks(session: Session, args: CheckArguments) -> Page:
    """Start here with no symptom: finds what is abnormal in rows and logs, worst first, each with the `call` that
    lists it. `not_checked` names what was left out.

    Not for one order or container: use trace_code. Example: {}
    """
    report = await report_of(session, args)
    errors = []
    for omission in report.omissions:
        # A saved check that fails may be the fault of its file, and is no reason for the call to fail.
        if omission.error and (omission.check in BUILT_IN or omission.error.code in ("unreachable", "auth_failed")):
            errors.append(omission.error)
    if errors and not report.findings and not any(report.checked.values()):
        raise errors[0]
    if any(omission.error for omission in report.omissions):
        current_call.get().warn(
            "check_failed", "Some checks could not run, so findings may be missing: see not_checked."
        )
    if report.omissions:
        current_call.get().add_gap(Gap("not_checked", keeps_total=True))
    about = {
        "checked": {name: len(looked_at) for name, looked_at in report.checked.items()},
        "not_checked": report.not_checked(),
    }
    items = [finding.shown() for finding in report.worst_first()]
    return Page.of(items, args.offset, args.limit, about=about, hint=_hint(report))


async def report_of(session: Session, args: CheckArguments) -> Report:
    """Runs the checks, and returns all that they found, whatever the page."""
    saved = saved_checks(session)
    names = _chosen(args.checks, list(dict.fromkeys([*BUILT_IN, *(each.name for each in saved)])))
    only = await session.catalog.resolve(args.entity_type) if args.entity_type else None
    jobs: list[Callable[[], Awaitable[Report]]] = []
    # A look at the clock is recorded, so there is at most one.
    now = cache(session.backend.local_time)
    if of_files := [each for each in saved if each.name in names]:
        jobs.append(partial(check_saved, session, of_files, only, now, are_named=bool(args.checks)))
    if of_rows := [name for name in names if name in ROW_CHECKS]:
        jobs.append(partial(_check_rows, session, of_rows, only, now))
    of_logs = [name for name in names if name in LOG_CHECKS]
    if of_logs and only is None:
        require_past(session, args.since, now())
        jobs.append(partial(_check_logs, session, of_logs, args.since))
    elif of_logs and args.checks:
        raise ToolError("invalid_argument", f"{of_logs[0]} checks the logs, and no entity. Leave out entity_type.")
    report = Report(checked={name: [] for name in names})
    for part in await side_by_side(jobs):
        report.add(part)
    return report


def require_past(session: Session, since: str, now: datetime) -> None:
    """Refuses a `since` that is later than the profile's present, which for a dump is when it was taken."""
    zones = session.profile.zones
    present = start_of("now", now, zones).time
    if start_of(since, now, zones).time.minus(present) > timedelta():
        message = f"since is in the future: for {session.name} it is {present.clock:%Y-%m-%d %H:%M}."
        raise ToolError("invalid_argument", f"{message} Give a time such as 1d or today.")


def _chosen(asked: Sequence[str], known: Sequence[str]) -> list[str]:
    spellings = {name.casefold(): name for name in known}
    for name in asked:
        if name.casefold() not in spellings:
            raise ToolError("invalid_argument", *unknown_name("check", clip(name, 80), known))
    return list(dict.fromkeys(spellings[name.casefold()] for name in asked)) or list(known)


async def _check_rows(
    session: Session, checks: Sequence[str], only: Entity | None, now: Callable[[], datetime]
) -> Report:
    try:
        return await check_rows(entity_reader(session, Window()), checks, only, now)
    except RequestError as error:
        # The logs may well say why the tenant does not answer.
        return Report(omissions=[Omission(check, "every entity", clip(error.message, 300), error) for check in checks])


async def _check_logs(session: Session, checks: Sequence[str], since: str) -> Report:
    profile = session.profile
    dumped = profile.contents.logs if isinstance(profile, DumpProfile) and profile.contents else None
    read = partial(read_logs, session, timeout=profile.timeout)
    return await check_logs(read, checks, since, dumped or LogWindow())


def _hint(report: Report) -> str | None:
    if report.findings:
        return None
    if report.omissions:
        return "Nothing was found in what was checked. That says nothing of what not_checked lists."
    return "Nothing was found."
