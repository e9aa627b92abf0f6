"""index.html: one page with no script and no outside resource, so that it can be mailed or kept as a CI artifact."""

import json
from collections import Counter
from datetime import UTC, datetime
from functools import cache, partial

import jinja2

from wmsdiag import __version__
from wmsdiag.harness.results import RunResult, ScenarioResult
from wmsdiag.reports import excerpts, wording

_ORDER = (
    *("failed", "unreadable", "degraded", "outdated", "not compared"),
    *("known failure", "draft", "skipped", "passed"),
)
_MAX_REQUESTS = 12
# Characters for the bodies of the failed scenarios, and as many again for those of the rest.
_ALLOWANCE = 400_000
_MIN_ROOM = 120
_MAX_ROOM = 6_000


def render(run: RunResult, now: datetime) -> str:
    scenarios = sorted(run.scenarios, key=_urgency)
    failed = [each for each in scenarios if each.failed]
    others = [each for each in scenarios if not each.failed]
    return template("page.html").render(
        run=run,
        now=now.astimezone(UTC),
        version=__version__,
        counts=Counter(each.status for each in scenarios),
        groups=[(failed, _room(failed)), (others, _room(others))],
        most_requests=_MAX_REQUESTS,
        wording=wording,
    )


def _urgency(scenario: ScenarioResult) -> tuple[bool, int, bool]:
    """Sorts failures and alarming drift first, then by status."""
    is_alarming = scenario.status == "degraded" or any(change.kind == "contract" for change in scenario.drift)
    return not (scenario.failed or is_alarming), _ORDER.index(scenario.status), not scenario.drift


def _room(scenarios: list[ScenarioResult]) -> int:
    """The characters that one body may take: the longer the run, the fewer."""
    bodies = sum(1 + min(len(step.traffic), _MAX_REQUESTS) for each in scenarios for step in each.steps)
    return min(max(_ALLOWANCE // (bodies or 1), _MIN_ROOM), _MAX_ROOM)


@cache
def template(name: str) -> jinja2.Template:
    """A template in which every value stays text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        # Only plain text: a subclass of str is a macro's markup, whose parts were made legible already.
        finalize=lambda value: excerpts.legible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clipped=excerpts.clipped,
        outline=excerpts.outline,
        json=partial(json.dumps, ensure_ascii=False),
        figure="{:,}".format,
    )
    return environment.get_template(name)
