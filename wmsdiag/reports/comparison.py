"""A comparison of two profiles, for the console and as a page."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from wmsdiag import __version__
from wmsdiag.analysis.comparison.report import OUTCOMES, Difference, Report, Section
from wmsdiag.base.jsontext import clip, compact, pretty
from wmsdiag.reports import html
from wmsdiag.wms.contract import REDACTED

_MAX_LINES = 50
_NAMES_SHOWN = 3


def text(report: Report, warnings: Sequence[str]) -> str:
    lines = [f"{section.title}: {_counts(section)}" for section in report.sections]
    for section in report.sections:
        if details := list(_details(section)):
            lines += ["", section.title, *(f"  {line}".replace("\n", "\\n") for line in details)]
    if report.not_scanned:
        lines += ["", "A change may reach more. Not scanned:", *(f"  {gap}" for gap in report.not_scanned)]
    return "\n".join([*lines, "", *(f"Warning: {warning}" for warning in warnings)])


def page(report: Report, warnings: Sequence[str], now: datetime) -> str:
    return html.template("diff.html").render(
        report=report, warnings=warnings, now=now.astimezone(UTC), version=__version__, outcomes=OUTCOMES, shown=_shown
    )


def _counts(section: Section) -> str:
    counts = [f"{count:,} {outcome.replace('_', ' ')}" for outcome, count in section.counts.items()]
    return ", ".join(counts) or "nothing compared"


def _details(section: Section) -> Iterator[str]:
    yield from map(_line, section.differences[:_MAX_LINES])
    if section.total > _MAX_LINES:
        yield f"… and {section.total - _MAX_LINES:,} more. The page has the first {len(section.differences):,}."
    for reason, affected in section.not_compared.items():
        yield f"Not compared: {reason} ({affected.listed(_NAMES_SHOWN)})"
    if section.ignored:
        yield f"Ignored: {', '.join(section.ignored_briefly())}"


def _line(difference: Difference) -> str:
    place = clip(f"{difference.name} {difference.path}".rstrip(), 300)
    before = clip(compact(difference.before), 200)
    after = clip(compact(difference.after), 200)
    reach = "" if difference.reach is None else f" (reaches {difference.reach:,})"
    if difference.change == "added":
        return f"+ {place}: {after}{reach}"
    if difference.change == "removed":
        return f"- {place}: {before}{reach}"
    if before == after and REDACTED in before:
        return f"~ {place}: a secret differs in {before}{reach}"
    return f"~ {place}: {before} -> {after}{reach}"


def _shown(value: Any) -> str:
    """A text keeps its quotes, which tell "5" from 5 and show a space at its end, unless it has several lines."""
    if isinstance(value, str) and "\n" in value:
        return value
    return pretty(value).rstrip("\n")
