"""The findings as plain text, for the terminal and JUnit."""

from collections.abc import Sequence

from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base.jsontext import clip, printable
from wmsdiag.reports.checks import wording

_MAX_OMISSIONS = 8
_NAMES_SHOWN = 3
_MAX_REASON = 300


def heading(finding: Finding) -> str:
    return _line(f"{finding.check} in {finding.place}: {wording.amount(finding)}")


def details(triage: Triage, finding: Finding, options: Sequence[str] = ()) -> str:
    """Returns what to show below a finding's heading. `options` go into its command."""
    lines = [finding.what, wording.history(triage, finding)]
    lines += [f"  {example}" for example in wording.examples(finding)]
    lines.append(f"{wording.purpose(finding)}: {wording.command(triage, finding, options)}")
    return "\n".join(_line(line) for line in lines if line)


def remainder(triage: Triage) -> str:
    """Returns what follows the findings: what is accepted, what is gone, and what was not checked."""
    known = []
    for finding in triage.known:
        known += [f"{heading(finding)}. {wording.history(triage, finding)}", f"  {clip(finding.what, _MAX_REASON)}"]
    gone = [f"{key}, {each.about}" for key, each in triage.gone.items()]
    failed = []
    skipped = []
    for item in triage.not_checked:
        line = f"{wording.left_out(item, _NAMES_SHOWN)}: {clip(item['reason'], _MAX_REASON)}"
        if item["failed"]:
            failed.append(line)
        else:
            skipped.append(line)
    lines = _section("Accepted", known) + _section("No longer found", gone)
    lines += _section("Could not be checked", _first(failed)) + _section("Not checked", _first(skipped))
    if triage.has_looked:
        lines.append(f"Entities or logs checked: {wording.checked(triage)}.")
    else:
        lines.append(wording.NOTHING_CHECKED)
    lines += [f"Warning: {warning}" for warning in triage.warnings]
    return "\n".join(map(_line, [*lines, *wording.advice(triage)]))


def _section(title: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    return [f"{title}:", *(f"  {line}" for line in lines)]


def _first(lines: list[str]) -> list[str]:
    if len(lines) <= _MAX_OMISSIONS:
        return lines
    return [*lines[:_MAX_OMISSIONS], f"… and {len(lines) - _MAX_OMISSIONS:,} more, which the page lists."]


def _line(text: str) -> str:
    """Keeps a tenant's text on its line, where it cannot pass for one of ours."""
    return printable(text).replace("\n", "\\n")
