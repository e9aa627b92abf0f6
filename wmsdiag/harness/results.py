"""What a run found."""

from dataclasses import dataclass, field
from typing import Literal

from wmsdiag.harness.scenario import Step
from wmsdiag.recording.interactions import Exchange, Interaction, exchanges
from wmsdiag.recording.player import INFERRED
from wmsdiag.tools.registry import Outcome

# `unreadable` is a scenario or cassette file that could not be used.
Status = Literal[
    "passed", "known failure", "outdated", "skipped", "not compared", "degraded", "failed", "unreadable", "draft"
]
# What a step showed of the bug that its symptom describes.
Verdict = Literal["reproduced", "not reproduced", "fails differently", "could not run"]
# What a tool made of a broken reply: an error or a new warning, the same answer, or another one with no signal.
FaultOutcome = Literal["loud", "same", "silent", "internal_error"]


def label_of(name: str, customer: str | None) -> str:
    """A scenario's name, followed by the customer if this is a customer's recording of it."""
    return f"{name} [{customer}]" if customer else name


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
class FaultResult:
    """What came of breaking one reply in one way."""

    step: int
    request: str
    fault: str
    outcome: FaultOutcome
    # Whether it was loud only in that the tool then asked for something that the cassette lacks.
    by_miss: bool = False


@dataclass(frozen=True)
class Exercised:
    """Which members of one group, such as the filter operators, a run has exercised."""

    group: str
    covered: list[str]
    missing: list[str]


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
    # None if it was played and has no symptom.
    verdict: Verdict | None = None
    # What it states that another server's answer could neither confirm nor refute.
    unchecked: list[Problem] = field(default_factory=list)

    @property
    def requests(self) -> list[Exchange]:
        """The step's HTTP exchanges, without its logins."""
        return exchanges(self.traffic, logins=False)

    @property
    def is_inferred(self) -> bool:
        """True if it sent a request that no tenant saw, or read logs that a dump has filled in."""
        has_notice = any(each.code == INFERRED for each in self.outcome.notices)
        return has_notice or any(each.inferred_from for each in self.requests)

    def failed_unexpectedly_with(self, code: str) -> bool:
        return self.outcome.error_code == code and not self.step.awaits(code)


@dataclass
class ScenarioResult:
    """How one scenario fared."""

    name: str
    title: str
    # Of the scenario file, relative to the workspace.
    path: str
    status: Status = "passed"
    # Where the cassette came from: demo, dump or live.
    origin: str | None = None
    # The profile of the tenant that the cassette is from.
    tenant: str | None = None
    # Set if this is one customer's recording of a shared scenario.
    customer: str | None = None
    # True if its cassette may hold what today's privacy policy hides. A page then shows none of its data.
    needs_upgrade: bool = False
    # True if it is not this run's to play, because it is a draft or is for another server.
    is_set_aside: bool = False
    # True if a new recording does not replay as it went on the tenant, so that `steps` do not speak for that.
    is_unfaithful: bool = False
    steps: list[StepResult] = field(default_factory=list)
    # Those that belong to no step.
    problems: list[Problem] = field(default_factory=list)
    # By step: a few lines on how its answer differs from the snapshot.
    snapshot_diffs: dict[int, str] = field(default_factory=dict)
    drift: list[Change] = field(default_factory=list)
    # What was written or skipped, and why.
    notes: list[str] = field(default_factory=list)
    faults: list[FaultResult] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def label(self) -> str:
        return label_of(self.name, self.customer)

    @property
    def inferred_steps(self) -> list[int]:
        return [each.step.number for each in self.steps if each.is_inferred]

    @property
    def is_doubtful(self) -> bool:
        """True if it did not fail, and yet proves less than a pass. `--strict` fails on that."""
        if self.failed or self.is_set_aside:
            return False
        return self.status in ("outdated", "skipped", "not compared", "degraded") or bool(self.inferred_steps)

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "unreadable")

    def fail(self, what: str, status: Status = "failed") -> None:
        self.problems.append(Problem(what))
        self.status = status

    def skip(self, reason: object) -> None:
        self.notes.append(f"Skipped: {reason}")
        self.status = "skipped"


@dataclass
class RunResult:
    """How a whole command fared."""

    # `run`, `run --faults`, `record` or `record --check`.
    command: str
    strict: bool = False
    # The profiles of the tenants that the command was to reach.
    tenants: list[str] = field(default_factory=list)
    # By profile: the code of the error that kept a customer from being recorded.
    unreachable: dict[str, str] = field(default_factory=dict)
    coverage: list[Exercised] = field(default_factory=list)
    scenarios: list[ScenarioResult] = field(default_factory=list)
    # Of the workspace as a whole, such as orphaned files.
    problems: list[Problem] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        if any(scenario.status == "unreadable" for scenario in self.scenarios):
            return 2
        if self.unreachable:
            return 3
        if self.problems or any(map(self.is_failed_by, self.scenarios)):
            return 1
        return 0

    @property
    def has_played_nothing(self) -> bool:
        return all(scenario.status in ("skipped", "draft") for scenario in self.scenarios)

    def is_failed_by(self, scenario: ScenarioResult) -> bool:
        return scenario.failed or (self.strict and scenario.is_doubtful)
