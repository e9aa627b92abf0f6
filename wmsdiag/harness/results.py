"""What a run found."""

from dataclasses import dataclass, field
from typing import Literal

from wmsdiag.harness.scenario import Step
from wmsdiag.recording.interactions import Exchange, Interaction, exchanges
from wmsdiag.tools.registry import Outcome

# `unreadable` is a scenario or cassette file that could not be used.
Status = Literal["passed", "known failure", "skipped", "failed", "unreadable"]


@dataclass(frozen=True)
class Problem:
    """Something that is wrong, with what was expected and what came, if those can be shown."""

    what: str
    expected: str = ""
    actual: str = ""


@dataclass(frozen=True)
class Change:
    """A difference between two recordings. `contract` drift breaks tools; `data` drift is a warehouse at work."""

    kind: Literal["contract", "data"]
    step: int | None
    what: str


@dataclass(frozen=True)
class StepResult:
    """What one step answered, and how that was judged."""

    step: Step
    outcome: Outcome
    traffic: list[Interaction]
    # Of the result, in characters.
    size: int
    problems: list[Problem]
    status: Status

    @property
    def requests(self) -> list[Exchange]:
        """Logins aside."""
        return exchanges(self.traffic, logins=False)

    def failed_unexpectedly_with(self, code: str) -> bool:
        return self.outcome.error_code == code and self.step.expected_error != code


@dataclass
class ScenarioResult:
    """How one scenario fared."""

    name: str
    title: str
    # Of the scenario file, relative to the workspace.
    path: str
    status: Status = "passed"
    # Of the cassette: demo or live.
    origin: str | None = None
    steps: list[StepResult] = field(default_factory=list)
    # Those that belong to no step.
    problems: list[Problem] = field(default_factory=list)
    # By step: a unified diff from the stored snapshot to this run's.
    snapshot_diffs: dict[int, str] = field(default_factory=dict)
    drift: list[Change] = field(default_factory=list)
    # What was written or skipped, and why.
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "unreadable")

    def fail(self, what: str, status: Status = "failed") -> None:
        self.problems.append(Problem(what))
        self.status = status


@dataclass
class RunResult:
    """How a whole command fared."""

    # `run`, `record` or `record --check`.
    command: str
    scenarios: list[ScenarioResult] = field(default_factory=list)
    # Of the workspace as a whole, such as orphaned files.
    problems: list[Problem] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        if any(scenario.status == "unreadable" for scenario in self.scenarios):
            return 2
        return int(bool(self.problems) or any(scenario.failed for scenario in self.scenarios))
