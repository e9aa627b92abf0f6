"""The sentences that the console, the page and JUnit share."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from typing import Any

from wmsdiag.analysis.checks.model import LOG_CHECKS, MAX_EXAMPLES, Finding
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.base.plurals import counted
from wmsdiag.tools.checking import run_checks

NOTHING_CHECKED = "Nothing could be looked at."
_MAX_VALUE = 200
# What PowerShell reads even after `--%`, and what cmd.exe would if the command were pasted there.
_WINDOWS_SYNTAX = re.compile(r"[%|&<>^!]")


def worst_first(triages: Sequence[Triage]) -> list[Triage]:
    """Sorts the customers: those that could not be looked at, and then by their new errors and warnings."""

    def rank(triage: Triage) -> tuple[bool, int, int, bool]:
        errors = sum(each.severity == "error" for each in triage.news)
        return triage.has_looked, -errors, -len(triage.news), not triage.has_failed

    return sorted(triages, key=rank)


def verdict(triages: Sequence[Triage]) -> str:
    """Sums up one customer or several. It says that nothing is wrong only of what was checked."""
    if not any(triage.has_looked for triage in triages):
        return "could not be checked"
    severities = Counter(finding.severity for triage in triages for finding in triage.news)
    text = " and ".join(counted(severities[each], each) for each in ("error", "warning") if severities[each])
    if not text:
        text = "nothing new" if any(triage.known for triage in triages) else "nothing found"
        if any(triage.not_checked or triage.has_failed for triage in triages):
            text += " in what was checked"
    if any(triage.has_failed for triage in triages):
        text += ", and some checks could not be run"
    return text


def tone(triages: Sequence[Triage]) -> str:
    """Returns `good` only if everything was looked at."""
    has_errors = any(finding.severity == "error" for triage in triages for finding in triage.news)
    if has_errors or any(triage.has_failed for triage in triages):
        return "bad"
    if any(triage.news or triage.not_checked for triage in triages):
        return "warn"
    return "good"


def amount(finding: Finding) -> str:
    if finding.check == "stopped":
        return "its last entry" if finding.count == 1 else f"its last {finding.count:,} entries"
    if finding.check in LOG_CHECKS:
        return counted(finding.count, "entry", "entries")
    return counted(finding.count, "row")


def history(triage: Triage, finding: Finding) -> str:
    """Says how a finding compares with what was accepted. It is empty for a new one."""
    standing = triage.standing(finding)
    if standing == "new":
        return ""
    acceptance = triage.accepted.findings[finding.id]
    count = f"{acceptance.count:,}"
    if acceptance.duration:
        count = f"a duration of {acceptance.duration:,g}"
    if acceptance.since not in (None, triage.since):
        count += f" (with --since {acceptance.since})"
    sentences = {
        "grown": f"It has grown from {count}, which was accepted on {acceptance.accepted}.",
        "worse": f"It was accepted as a warning on {acceptance.accepted}, and is now an error.",
        "back": f"It was accepted at {count} on {acceptance.accepted}, was gone, and is back.",
        "accepted": f"Accepted at {count} on {acceptance.accepted}.",
    }
    return f"{sentences[standing]} {acceptance.note or ''}".rstrip()


def examples(finding: Finding) -> list[str]:
    """Returns each example as text: a row on one line, and a log entry as it was written."""
    lines = []
    for example in finding.examples[:MAX_EXAMPLES]:
        if isinstance(example, dict):
            lines.append("  ".join(f"{name}={_cell(each)}" for name, each in example.items()))
        else:
            lines.append(str(example))
    return lines


def purpose(finding: Finding) -> str:
    """Says what the finding's command does."""
    if finding.tool == run_checks.name:
        return "See it unmasked"
    return "List them"


def command(triage: Triage, finding: Finding, options: Sequence[str] = ()) -> str:
    """Returns the command that makes a finding's call, for a POSIX shell or, on Windows, for PowerShell."""
    arguments = "".join(char if char.isprintable() else _escaped(char) for char in compact(finding.arguments))
    words = [finding.tool, "--profile", triage.profile, *options, "--json"]
    if os.name != "nt":
        return f"wmsdiag call {shlex.join([*words, arguments])}"
    arguments = _WINDOWS_SYNTAX.sub(lambda found: _escaped(found[0]), arguments)
    # Without `--%`, Windows PowerShell drops the quotes inside an argument.
    return f"wmsdiag call --% {subprocess.list2cmdline([*words, arguments])}"


def checked(triage: Triage) -> str:
    """Says how much each check looked at."""
    return ", ".join(f"{check} {len(names):,}" for check, names in triage.report.checked.items())


def left_out(item: Object, most: int) -> str:
    """Names the checks and up to `most` of the entities of an item of `not_checked`."""
    names = ", ".join(item["entities"][:most])
    if item["count"] > most:
        names += f" and {item['count'] - most:,} more"
    return f"{', '.join(item['checks'])} on {names}"


def advice(triage: Triage) -> list[str]:
    """Says what --accept would change, apart from the findings."""
    lines = []
    if triage.gone:
        lines.append("Run --accept to drop what is no longer found, so that every machine reports it if it returns.")
    if triage.has_lasting_refusals:
        lines.append("The tenant will refuse some of these queries every time. After --accept they fail no run.")
    return lines


def _cell(value: Any) -> str:
    """A text keeps its quotes, which show a space at its end."""
    return clip(compact(value), _MAX_VALUE)


def _escaped(char: str) -> str:
    """Spells a character of a JSON string as an escape."""
    if char.isascii():
        return f"\\u{ord(char):04x}"
    return json.dumps(char)[1:-1]
