"""`wmsdiag diff`."""

import asyncio
from contextlib import aclosing, suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from wmsdiag.backends.live import chosen_profile, live_pool, profiles_of, secrets_of
from wmsdiag.base import files
from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import printable
from wmsdiag.cli import output
from wmsdiag.cli.options import HERE, ConfigOption, WorkspaceOption, tell, workspace_at
from wmsdiag.config.loading import load_config
from wmsdiag.tools.comparing import compared
from wmsdiag.tools.session import SessionPool

if TYPE_CHECKING:
    from wmsdiag.analysis.comparison.report import Report

# For each section of the page.
_MAX_DIFFERENCES = 2000


class ComparedPart(StrEnum):
    """What --what takes."""

    PARAMETERS = "parameters"
    DICTIONARY = "dictionary"
    SCHEMA = "schema"


def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="A profile: a tenant, `demo` or `dump:NAME`.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The profile to compare it with.")],
    what: Annotated[
        list[ComparedPart] | None,
        typer.Option("--what", case_sensitive=False, help="Repeatable. Default: all three, or none with --entity."),
    ] = None,
    entities: Annotated[
        list[str] | None, typer.Option("--entity", help="Compare this entity's rows, matched by code. Repeatable.")
    ] = None,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Compare two profiles, and write the differences to a page. Exit 0 for none, 1 for some, 3 if it cannot tell."""
    # Here, so that `serve` does not wait for jinja2.
    from wmsdiag.reports import comparison

    page = workspace_at(workspace).reports / "latest" / "diff.html"
    settings = load_config(workspace, config_path)
    clock = Clock()
    names = [chosen_profile(settings, name) for name in (before, after) if name]
    if len(names) < 2:
        raise InputError("A profile's name is empty. Give two, such as `wmsdiag diff preprod prod`.")
    # If this comparison fails, an earlier page must not pass for its result.
    with suppress(OSError):
        page.unlink()
    # Replies are not kept for a recording, since those to a large table would fill the memory.
    profiles = profiles_of(settings)
    pool = live_pool(profiles, before, clock, secrets_of(profiles), is_recorded=False)
    call = output.patient_call(clock)
    try:
        report = asyncio.run(_compare(pool, call, after, what or [], entities or []))
    except ToolError as error:
        if error.code == "unknown_entity":
            raise InputError(error.message) from None
        raise
    finally:
        output.progress("")
    notices = [f"{name}: {notice}" for name in dict.fromkeys(names) if (notice := pool.notices.get(name))]
    warnings = [*notices, *(each.text for each in call.warnings)]
    print(printable(comparison.text(report, warnings)))
    try:
        files.write_text(page, comparison.page(report, warnings, clock.now()))
        print(f"Report: {printable(str(page))}")
    except InputError as error:
        tell(f"wmsdiag: warning: there is no page. {error.message}")
    print(f"{printable(before)} and {printable(after)}: {report.verdict}.")
    if report.total:
        raise typer.Exit(1)
    if report.is_inconclusive:
        raise typer.Exit(3)


async def _compare(
    pool: SessionPool, call: Call, other: str, what: list[ComparedPart], entities: list[str]
) -> "Report":
    current_call.set(call)
    async with aclosing(pool):
        return await compared(pool.session(None), other, what, entities, limit=_MAX_DIFFERENCES, is_written=True)
