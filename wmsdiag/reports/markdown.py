"""summary.md, for a CI job summary. Text that is not ours goes only in code, where Markdown reads no link or tag."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from wmsdiag.harness.results import Problem, RunResult, ScenarioResult, Status
from wmsdiag.reports import console, wording
from wmsdiag.reports.excerpts import clipped, legible

Item = TypeVar("Item")

# All ten sections together stay well under GitHub's limit of 1 MB.
_SECTION_BYTES = 80_000
_MAX_BLOCK_LENGTH = 5_000
_MAX_LINE_LENGTH = 500


def render(run: RunResult) -> str:
    def with_status(status: Status) -> list[ScenarioResult]:
        return [each for each in run.scenarios if each.status == status]

    failed = [each for each in run.scenarios if each.failed]
    drifted = [each for each in run.scenarios if each.drift]
    drifted.sort(key=lambda each: all(change.kind == "data" for change in each.drift))
    parts = [
        f"# wmsdiag {run.command}: {wording.verdict(run)}",
        f"**{console.totals(run)}**",
        _sentence(wording.source(run)),
        wording.origin_notice(run),
        _block(console.overview(run)) if console.overview(run) else "",
        *_section("Failures", failed, _details),
        *_section("Problems in the workspace", run.problems, _problem),
        *_section("Drift", drifted, _drift),
        *_section("Degraded", with_status("degraded"), _details),
        *_section("Outdated", with_status("outdated"), _details),
        *_section("Not compared", with_status("not compared"), _reason),
        *_section("Inferred", [each for each in with_status("passed") if each.inferred_steps], _reason),
        *_section("Known failures", with_status("known failure"), _reason),
        *_section("Drafts", with_status("draft"), _reason),
        *_section("Skipped", with_status("skipped"), _reason),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(heading: str, items: Sequence[Item], show: Callable[[Item], str]) -> Iterator[str]:
    if items:
        yield f"## {heading}"
    room = _SECTION_BYTES
    for index, text in enumerate(map(show, items)):
        if (room := room - len(text.encode())) < 0:
            yield f"And {len(items) - index:,} more: see `index.html`."
            return
        yield text


def _details(scenario: ScenarioResult) -> str:
    title = "" if scenario.title == scenario.name else f"{scenario.title}\n\n"
    return f"### {_span(scenario.label)}\n\n{_block(title + console.details(scenario))}"


def _drift(scenario: ScenarioResult) -> str:
    changes = sorted(scenario.drift, key=lambda change: change.kind == "data")
    return f"### {_span(scenario.label)}\n\n" + _block("\n".join(map(wording.drift, changes)))


def _problem(problem: Problem) -> str:
    return f"- {_span(problem.what)}"


def _reason(scenario: ScenarioResult) -> str:
    return f"- **{_span(scenario.label)}**: {_span(wording.reason(scenario))}"


def _sentence(text: str) -> str:
    """Returns plain text as it is, and text that Markdown might read as markup in a code span."""
    return text if re.fullmatch(r"([A-Za-z0-9 ,-]*\.)?", text) else _span(text)


def _span(text: str) -> str:
    text = legible(clipped(" ".join(text.split()), _MAX_LINE_LENGTH))
    return f"`{text}`" if "`" not in text else f"{_fence(text)} {text} {_fence(text)}"


def _block(text: str) -> str:
    text = legible(clipped(text, _MAX_BLOCK_LENGTH))
    return f"{_fence(text)}text\n{text}\n{_fence(text)}"


def _fence(text: str) -> str:
    """Returns a code fence that is longer than any run of backticks in the text, which so cannot close it."""
    return "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
