"""Comparing two profiles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from wmsdiag.base.calls import Gap, Remark, current_call
from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.capturing import source_of
from wmsdiag.tools.declaration import returns_rows, tool
from wmsdiag.tools.session import Session

if TYPE_CHECKING:
    from wmsdiag.analysis.comparison.report import Report
    from wmsdiag.analysis.comparison.sides import Side

# A call has one deadline, and a server keeps its replies for report_anomaly.
_MAX_ROWS = 50_000
_NAMES_SHOWN = 2


class CompareArguments(ListArguments):
    """The arguments of compare_profiles."""

    other: str = Field(min_length=1, description="The profile of `after`.")
    what: list[Literal["parameters", "dictionary", "schema"]] = Field(
        [], description="Default: all three, or none if entity_type is given."
    )
    entity_type: str | None = Field(None, description="Compares its rows, matched by code.")
    query: Annotated[str | None, Holds.TEXT] = Field(None, description="Only names or codes with all its words.")


@returns_rows("items")
@tool
async def compare_profiles(session: Session, args: CompareArguments) -> Page:
    """Find what differs between two tenants or dumps: parameters, AD elements such as workflows, the schema, or rows.
    Ids and times of saving do not count. Mind `not_compared`.

    Not for one tenant: use get_system_parameters. Example: {"other": "preprod"}
    """
    entities = [args.entity_type] if args.entity_type else []
    end = args.offset + args.limit
    # A comparison often follows a deployment, which a cache would hide. Later pages go on with what the first one read.
    if args.offset == 0:
        session.forget()
        session.pool.session(args.other).forget()
    is_written = current_call.get().is_written
    report = await compared(
        session, args.other, args.what, entities, query=args.query or "", limit=end, is_written=is_written
    )
    items = [{"what": each.title, **found._asdict()} for each in report.sections for found in each.differences]
    hint = None if report.total else f"{report.verdict.capitalize()}."
    if any(each["reach"] is not None for each in items):
        hint = "`reach` counts the elements found to use an item, directly or not. find_usages lists them."
    return Page(items[args.offset : end], args.offset, end < report.total, report.total, _about(report), hint)


async def compared(
    session: Session,
    other: str,
    what: Sequence[str],
    entities: Sequence[str],
    *,
    query: str = "",
    limit: int,
    is_written: bool,
) -> "Report":
    """Compares a session's profile with another of its pool. A report that `is_written` may be of any size."""
    # Here, so that `serve` does not wait for them.
    from wmsdiag.analysis.comparison.compare import compare

    pool = session.pool
    second = pool.session(other)
    if second is not session and (notice := pool.notices.get(other)):
        current_call.get().notices.add(Remark("origin", f"{other}: {notice}"))
    sides = (_side(session), _side(second))
    max_rows = None if is_written else _MAX_ROWS
    report = await compare(sides, what, entities, query=query, limit=limit, max_rows=max_rows, is_written=is_written)
    if any(section.not_compared for section in report.sections):
        current_call.get().add_gap(Gap("not_compared", keeps_total=True))
    return report


def _side(session: Session) -> "Side":
    from wmsdiag.analysis.comparison.sides import Side
    from wmsdiag.dumps.scratch import read_whole

    # A dump gives each page a timeout of its own. Here the pages share their call's.
    source = replace(source_of(session), now=lambda: current_call.get().started)
    read = partial(read_whole, source)
    return Side(
        source.name,
        source.client,
        source.catalog,
        source.dictionary,
        session.scanner,
        source.secrets,
        read,
        session.backend.now,
    )


def _about(report: "Report") -> Object:
    sections = report.sections
    return {
        "other": report.after,
        "counts": {each.title: each.counts for each in sections},
        "not_compared": [
            f"{each.title}: {reason} ({affected.listed(_NAMES_SHOWN)})"
            for each in sections
            for reason, affected in each.not_compared.items()
        ],
        "ignored": [f"{each.title}: {', '.join(each.ignored_briefly())}" for each in sections if each.ignored],
        "not_scanned": report.not_scanned,
    }
