"""What the checks found, what they looked at, and what they did not."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, compact

Severity = Literal["error", "warning"]

# Among findings of one severity, those of an earlier check come first.
BUILT_IN = ("stopped", "new_errors", "failed", "stuck", "negatives", "orphans", "duplicates", "slower")
LOG_CHECKS = ("stopped", "new_errors", "slower")
MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong."""

    check: str
    severity: Severity
    # Both are None for a finding in the logs.
    entity: str | None
    field: str | None
    # A whole sentence for a person, with the evidence.
    what: str
    # How many rows or log entries `tool` lists.
    count: int
    examples: Sequence[Any]
    tool: str
    arguments: Object
    # Tells it from the check's other findings on the same field, as a state or a log pattern does. It has no count.
    subject: str = ""
    # For a finding in the logs: the file that its example is from.
    log: str | None = None
    # True if `count` rises and falls by itself, as that of a sliding period does.
    count_drifts: bool = False
    # For a slowdown: how long it takes now. That shows whether it has grown, and `count` does not.
    duration: float | None = None
    # Selects such rows on any day, where the call may only name those of today.
    expression: str | None = None

    @property
    def id(self) -> str:
        """A name that the same trouble has on any day."""
        digest = hashlib.sha256(compact([self.entity, self.field, self.subject]).encode(errors="replace"))
        return f"{self.check}-{digest.hexdigest()[:8]}"

    @property
    def place(self) -> str:
        """Where it is, such as `Task.Status`."""
        if self.check in LOG_CHECKS:
            return "the logs"
        return ".".join(filter(None, [self.entity, self.field])) or "the rows"

    def shown(self) -> Object:
        return {
            "id": self.id,
            "check": self.check,
            "severity": self.severity,
            "entity": self.entity,
            "field": self.field,
            "what": self.what,
            "count": self.count,
            "examples": list(self.examples[:MAX_EXAMPLES]),
            "call": {"tool": self.tool, "arguments": self.arguments},
        }


@dataclass(frozen=True)
class Omission:
    """Something that a check did not look at, or only in part."""

    check: str
    # An entity, `Entity.Field`, a log file or "the logs".
    name: str
    reason: str
    # The error that kept it from being checked. None if it was left out on purpose, as past a limit.
    error: ToolError | None = None


@dataclass
class Report:
    """The outcome of some checks."""

    findings: list[Finding] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    # For each check: the entities or logs that it looked at.
    checked: dict[str, list[str]] = field(default_factory=dict)

    def add(self, other: "Report") -> None:
        self.findings += other.findings
        self.omissions += other.omissions
        for check, names in other.checked.items():
            self.checked.setdefault(check, []).extend(names)

    def worst_first(self) -> list[Finding]:
        """Sorts by severity, then by check, with a workspace's own checks first, and then by count."""

        def rank(finding: Finding) -> tuple[bool, int, int]:
            place = BUILT_IN.index(finding.check) if finding.check in BUILT_IN else -1
            return finding.severity != "error", place, -finding.count

        return sorted(self.findings, key=rank)

    def not_checked(self) -> list[Object]:
        """Gives one item for all that the same checks left out for the same reason, with failures first."""
        checks_of: dict[tuple[bool, str, str], list[str]] = {}
        for each in dict.fromkeys(self.omissions):
            checks_of.setdefault((each.error is not None, each.reason, each.name), []).append(each.check)
        names_of: dict[tuple[bool, str, tuple[str, ...]], list[str]] = {}
        for (failed, reason, name), checks in checks_of.items():
            names_of.setdefault((failed, reason, tuple(checks)), []).append(name)
        items: list[Object] = []
        for (failed, reason, same_checks), names in names_of.items():
            items.append(
                {
                    "checks": list(same_checks),
                    "reason": reason,
                    "failed": failed,
                    "count": len(names),
                    "entities": names,
                }
            )
        # The longest lists go last, where the size budget cuts.
        return sorted(items, key=lambda item: (not item["failed"], item["count"]))
